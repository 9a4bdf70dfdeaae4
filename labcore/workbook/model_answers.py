"""The model answers and rubrics of the shipped solutions, in the current language."""

import re
from dataclasses import dataclass, replace

from labcore.locale import format_text, get_language, list_languages, use_language
from labcore.workbook.languages import get_translated_path
from labcore.workbook.locations import SOLUTIONS
from labcore.workbook.notebook_io import read_notebook
from labcore.workbook.parsing import Section, parse_sections
from labcore.workbook.task import Exercise, Task

# Punctuation and digits only, so that it holds in every language. An item may span lines.
_ITEM = re.compile(
    r"^[-*] +\*\*(?P<points>[-+−]?\d+(?:[.,]\d+)?)\*\* +(?P<text>(?:(?!\n[-*] |\n\n).)+?)"
    r"\s*<!-- ?item: (?P<id>\w+) ?-->",
    re.MULTILINE | re.DOTALL,
)
_ITEM_MARKER = re.compile(r"<!-- ?item:")
_sections: dict[tuple[str, ...], dict[str, Section]] = {}


@dataclass(frozen=True)
class RubricItem:
    """One criterion of a written answer.

    Attributes:
        id: Stable across rewording and translation, and unique in its rubric.
        points: What the item adds to the mark. A negative value is a deduction.
        text: The criterion, in Markdown. Students read it in their feedback.
    """

    id: str
    points: float
    text: str


@dataclass(frozen=True)
class Rubric:
    """The items of a rubric, and its remaining Markdown. A free-text rubric has only `notes`."""

    items: tuple[RubricItem, ...] = ()
    notes: str = ""

    def to_markdown(self) -> str:
        """Return the items as a list with their points, and then the notes."""
        lines = (f"- **{item.points:g}** {item.text}" for item in self.items)
        return f"{'\n'.join(lines)}\n\n{self.notes}".strip()


def parse_rubric(source: str, max_points: float) -> Rubric:
    """Parse a rubric cell without its label. An item is `- **POINTS** TEXT <!-- item: ID -->`.

    Args:
        source: The cell's Markdown.
        max_points: The task's points. The items are scaled so that the positive ones sum to it.

    Raises:
        ValueError: An item is malformed, or an id is repeated.
    """
    items = [
        RubricItem(
            match["id"],
            float(match["points"].replace(",", ".").replace("−", "-")),
            " ".join(match["text"].split()),
        )
        for match in _ITEM.finditer(source)
    ]
    notes = _ITEM.sub("", source).strip()
    has_item_without_id = items and re.search(r"(?m)^[-*] +\*\*[-+−]?\d", notes)
    if has_item_without_id or len({item.id for item in items}) != len(_ITEM_MARKER.findall(source)):
        raise ValueError(
            format_text(
                "A rubric has a malformed item or a repeated id. Write each item as "
                "'- **0.5** Text <!-- item: unique_id -->'. The rubric is: {source}",
                source=source,
            )
        )
    total = sum(item.points for item in items if item.points > 0)
    scale = max_points / total if total else 1
    scaled_items = tuple(replace(item, points=item.points * scale) for item in items)
    return Rubric(scaled_items, notes)


def _get_section(exercise: Exercise, task: Task) -> Section:
    # Not `functools.cache`: a check is not hashable.
    key = get_language(), exercise.name, *(other.key for other in exercise.tasks)
    if key not in _sections:
        solution = read_notebook(get_translated_path(SOLUTIONS / f"{exercise.name}.ipynb"))
        _sections[key] = parse_sections(solution, exercise)
    return _sections[key][task.key]


def get_statement(exercise: Exercise, task: Task) -> str:
    """Return the statement of `task` in Markdown, without its heading."""
    return _get_section(exercise, task).statement


def get_model_answer(exercise: Exercise, task: Task) -> str:
    """Return the solution's written answer in Markdown. Its numbers are those of variant 0."""
    return _get_section(exercise, task).answer


def list_model_answers(exercise: Exercise, task: Task) -> list[str]:
    """Return the result of `get_model_answer` in each available language."""
    answers = []
    for language in list_languages():
        with use_language(language):
            answers.append(get_model_answer(exercise, task))
    return answers


def get_model_code(exercise: Exercise, task: Task) -> str:
    """Return the solution's code cells for `task`, without the lines that delimit the stubs."""
    cells = _get_section(exercise, task).cells
    code = "\n\n".join(cell.source for cell in cells if cell.cell_type == "code")
    return re.sub(r"(?m)^ *# (BEGIN|END) SOLUTION.*\n?", "", code).strip()


def get_rubric(exercise: Exercise, task: Task) -> Rubric:
    """Return the solution's rubric, scaled to `task.points`. It is empty if there is none."""
    source = _get_section(exercise, task).rubric
    return parse_rubric(source, task.points)
