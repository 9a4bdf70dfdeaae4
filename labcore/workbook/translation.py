"""The translatable texts of the package and of the notebooks, and translated notebooks."""

import io
import re
import tokenize
from collections.abc import Iterator, Mapping
from copy import deepcopy
from pathlib import Path

lazy from nbformat import NotebookNode

from labcore.locale.catalogues import Sources, TextId, extract_texts
from labcore.workbook.course import Course
from labcore.workbook.editions import split_at_heading
from labcore.workbook.markers import ANSWER_LABEL, find_markers, strip_markers

# Each text goes to the first catalogue that uses it. The student edition omits "grading".
_CATALOGUE_PATTERNS = {
    "library": r"locale|files|data|stats|ports|as_printed|estimators",
    "figures": r"plots|demos",
    "tasks": r"workbook/(tasks|checks|practice)",
    "workbook": r"workbook/(?!blanks|build|model_answers)|rendering|execution|reports/(?!answer)",
    "commands": r"cli/(?!grade|key|mark|release)|run\.py",
    "grading": r"",
}
_WORD = re.compile(r"(?<![\w.])[A-Za-z][a-z]{2,}(?![\w(])| of ")
_DIRECTIVE = re.compile(r"(BEGIN|END) SOLUTION|NBVAL_|noqa|fmt:")
_IMPORT_LINE = re.compile(
    r"^(?:import labcore|from labcore\b.*)\n?(?:(?:import|from) .*\n?)*", re.M
)
_SIBLING_LINK = re.compile(r"\]\(\.\./(notebooks|exercises)/")


def _get_task_texts(course: Course) -> Iterator[str]:
    """Yield the plain strings of the task definitions."""
    for exercise in course.exercises:
        yield exercise.title
        for task in exercise.tasks:
            yield from (task.title, *task.hints, *getattr(task.check, "options", ()))
            yield from getattr(task.check, "outputs", {}).values()
            yield from (mistake.message for mistake in getattr(task.check, "mistakes", ()))


def collect_package_texts(package: Path, course: Course) -> dict[str, Sources]:
    """Return the texts of the source in `package` and of `course`'s tasks, by catalogue name."""
    paths = sorted(path for path in package.rglob("*") if path.suffix in (".py", ".html", ".j2"))
    remaining = {path.relative_to(package).as_posix(): path for path in paths}
    if (script := package.with_name("run.py")).exists():
        remaining[script.name] = script
    catalogues: dict[str, Sources] = {}
    seen: set[TextId] = set()
    for name, pattern in _CATALOGUE_PATTERNS.items():
        sources: Sources = {}
        if name == "tasks":
            sources |= dict.fromkeys(_get_task_texts(course), "workbook/tasks")
        for source in [source for source in remaining if re.match(pattern, source)]:
            for text in extract_texts(remaining.pop(source)):
                sources.setdefault(text, source)
        catalogues[name] = {text: source for text, source in sources.items() if text not in seen}
        seen.update(sources)
    return catalogues


def _find_code_spans(source: str) -> Iterator[tuple[int, int]]:
    """Yield the offsets of the text of each comment and string literal that holds a word."""
    line_offsets = [0, *(match.end() for match in re.finditer("\n", source)), len(source)]
    depth = start = 0
    for token in tokenize.generate_tokens(io.StringIO(source).readline):
        if token.type == tokenize.ENDMARKER:
            return
        begin, end = (line_offsets[row - 1] + column for row, column in (token.start, token.end))
        if token.type == tokenize.FSTRING_START:
            depth, start = depth + 1, start if depth else end
        elif token.type == tokenize.FSTRING_END:
            depth -= 1
            if not depth and _WORD.search(re.sub(r"\{[^{}]*\}", "", source[start:begin])):
                yield start, begin
        elif depth or not _WORD.search(token.string):
            continue
        elif token.type == tokenize.COMMENT and not _DIRECTIVE.search(token.string):
            # The call in "# stuck? lab.hint(…)" is code.
            yield end - len(token.string.lstrip("# ")), begin + len(token.string.split(" lab.")[0])
        elif token.type == tokenize.STRING and not re.search(r"lab\.\w+\($", source[:begin]):
            quote = re.match(r"\w*(\"{3}|'{3}|.)", token.string)
            yield (begin + quote.end(), end - len(quote[1])) if quote else (begin, end)


def _find_spans(cell: NotebookNode) -> list[tuple[int, int]]:
    """Return the offsets of the texts of `cell`. Task headings and labels are generated."""
    if cell.cell_type == "code":
        return list(_find_code_spans(cell.source))
    text, marker = strip_markers(cell.source), next(iter(find_markers(cell.source)), None)
    if marker and marker.kind == "task":
        text = split_at_heading(text, marker)[1].strip()
    elif marker and marker.kind == "answer":
        text = ANSWER_LABEL.sub("", text).strip()
    start = cell.source.rindex(text)
    return [(start, start + len(text))] if text else []


def collect_notebook_texts(notebook: NotebookNode, source: str) -> Sources:
    """Return the Markdown, comments and string literals of `notebook`, whose path is `source`."""
    texts = (cell.source[start:end] for cell in notebook.cells for start, end in _find_spans(cell))
    return dict.fromkeys(texts, source)


def translate_notebook(
    notebook: NotebookNode, translations: Mapping[str, str], language: str
) -> NotebookNode:
    """Return a copy of `notebook` for the subdirectory `language`. Untranslated text is kept.

    Its code selects `language` after importing labcore, which also records it for the grader.
    """
    translated, is_selected = deepcopy(notebook), False
    for cell in translated.cells:
        for start, end in reversed(_find_spans(cell)):
            text = cell.source[start:end]
            cell.source = cell.source[:start] + translations.get(text, text) + cell.source[end:]
        if cell.cell_type == "markdown":
            cell.source = _SIBLING_LINK.sub(rf"](../../\1/{language}/", cell.source)
        elif imports := _IMPORT_LINE.search(cell.source):
            name = "labcore." if imports[0].startswith("import") else ""
            if is_selected and not name:  # a cell with `import labcore` may be run on its own
                continue
            line = f'{name}set_language("{language}")'
            before, after = cell.source[: imports.end()].rstrip(), cell.source[imports.end() :]
            before += "" if name else "\nfrom labcore import set_language"
            cell.source, is_selected = f"{before}\n\n{line}\n{after}".rstrip(), True
    return translated
