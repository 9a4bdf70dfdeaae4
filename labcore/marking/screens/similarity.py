"""The flagged pairs, and one pair side by side."""

from collections.abc import Iterable, Set
from dataclasses import dataclass
from itertools import pairwise

from markupsafe import Markup
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from labcore.grading.scoring import TaskGrade
from labcore.grading.similarity.report import (
    SimilarityReport,
    get_mistake_id,
    load_similarity_report,
)
from labcore.locale import format_text
from labcore.marking.state import ClassState
from labcore.marking.templating import ScreenRequest
from labcore.rendering.markup import replace_unprintable
lazy from labcore.grading.similarity.course_material import load_given_code_features
lazy from labcore.grading.similarity.features import (
    WORD,
    extract_code_features,
    extract_text_features,
    locate_code_features,
)
lazy from labcore.workbook.model_answers import get_model_code, list_model_answers

MAX_LISTED_PAIRS = 500


@dataclass(frozen=True)
class _Comparison:
    """One task of both submissions as HTML, and the diagnosis if both made the same mistake."""

    label: str
    left: Markup
    right: Markup
    shared_mistake: str


def get_similarity_report(state: ClassState) -> SimilarityReport:
    """Return the report on the class, which `grade` has normally stored."""
    return state.get_cached(
        "similarity",
        lambda: load_similarity_report(list(state.students.values()), state.state_directory),
    )


def _render_code(source: str, line_numbers: Set[int]) -> Markup:
    html = highlight(source, PythonLexer(stripnl=False), HtmlFormatter(nowrap=True))
    lines = (
        f"<mark>{line}</mark>" if number in line_numbers else line
        for number, line in enumerate(html.rstrip().split("\n"), 1)
    )
    return Markup(f'<pre class="python">{"\n".join(lines)}</pre>')


def _compare_code(sources: Iterable[str]) -> list[Markup]:
    """Mark the lines that share a feature which the course's material does not show."""
    sources = [replace_unprintable(source) for source in sources]
    shared = set.intersection(*map(extract_code_features, sources)) - load_given_code_features()
    return [
        _render_code(source, {line for key, line in locate_code_features(source) if key in shared})
        for source in sources
    ]


def _render_text(text: str, bigrams: Set[str]) -> Markup:
    """Return `text` verbatim, with each run of `bigrams` marked."""
    spans: list[list[int]] = []
    for first, second in pairwise(WORD.finditer(text)):
        if f"{first[0]} {second[0]}".casefold() in bigrams:
            if spans and spans[-1][1] == first.end():
                spans[-1][1] = second.end()
            else:
                spans.append([first.start(), second.end()])
    offsets = [0, *(offset for span in spans for offset in span), len(text)]
    parts = (
        Markup("<mark>{}</mark>").format(text[start:end]) if index % 2 else text[start:end]
        for index, (start, end) in enumerate(pairwise(offsets))
    )
    return Markup('<p class="verbatim">{}</p>').format(Markup().join(parts))


def _compare_tasks(grade: TaskGrade, other: TaskGrade | None) -> _Comparison:
    """Compare `grade` with `other`, or with the solution if `other` is None."""
    if grade.task.is_manual:
        versions = [other.run.answer] if other else list_model_answers(grade.exercise, grade.task)
        bigrams = extract_text_features(grade.run.answer)
        other_text = max(versions, key=lambda text: len(extract_text_features(text) & bigrams))
        texts = [replace_unprintable(text) for text in (grade.run.answer, other_text)]
        shared = set.intersection(*map(extract_text_features, texts))
        left, right = (_render_text(text, shared) for text in texts)
        return _Comparison(grade.label, left, right, "")
    other_code = other.run.code if other else get_model_code(grade.exercise, grade.task)
    left, right = _compare_code([grade.run.code, other_code])
    is_shared = other and get_mistake_id(grade) and get_mistake_id(grade) == get_mistake_id(other)
    diagnosis = "".join(map(str, grade.run.result.messages[:1])) if is_shared else ""
    return _Comparison(grade.label, left, right, diagnosis)


def build_list_context(request: ScreenRequest) -> dict[str, object]:
    """Return the variables of `similarity.html`."""
    pairs = get_similarity_report(request.state).pairs
    return {"pairs": pairs[:MAX_LISTED_PAIRS], "pair_count": len(pairs)}


def build_pair_context(request: ScreenRequest) -> dict[str, object]:
    """Return the variables of `pair.html`, for the parameters `student`, `other` and `kind`."""
    state, parameters = request.state, request.parameters
    pairs, other_id = get_similarity_report(state).pairs, parameters.get("other") or None
    key = {parameters.get("student"), other_id}, parameters.get("kind")
    keys = [({pair.student_id, pair.other_id}, pair.kind) for pair in pairs]
    if key not in keys:
        raise ValueError(format_text("This pair is not flagged. Choose another."))
    pair = pairs[index := keys.index(key)]
    comparisons = [
        _compare_tasks(
            state.get_grade(pair.student_id, task_id),
            state.get_grade(pair.other_id, task_id) if pair.other_id else None,
        )
        for task_id in pair.task_ids
    ]
    return {
        "pair": pair,
        "comparisons": comparisons,
        "previous_pair": pairs[index - 1],
        "next_pair": pairs[(index + 1) % len(pairs)],
    }
