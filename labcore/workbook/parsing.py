"""Parsing a student's notebook: its exercise, and the content of each task.

Nothing here depends on file names, metadata, cell ids or the language of the text.
"""

import json
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

lazy from nbformat import NotebookNode

from labcore.locale import SOURCE_LANGUAGE, get_language
from labcore.workbook.editions import Edition, load_editions, restore_markers, split_at_heading
from labcore.workbook.languages import read_selected_language
from labcore.workbook.locations import BLANK_EXERCISES
from labcore.workbook.markers import (
    ANSWER_LABEL,
    TASK_HEADING,
    Marker,
    compute_checksum,
    find_markers,
    split_at_markers,
)
from labcore.workbook.task import Exercise, Task
lazy from labcore.workbook.course import Course

CHECK_LINE = re.compile(r"^lab\.(check|hint|progress)\(.*\n?", re.MULTILINE)
OPEN_CALL = re.compile(r"open_exercise\(\s*[\"'](\w+)")
LEADING_BOLD = re.compile(r"\A\s*\*\*[^*\n]+\*\*")
NUMBERED_BOLD = re.compile(r"^ *\*\*[^*\d\n]{1,40} \d+\.\d+[.:]?\*\*", re.MULTILINE)
ITALIC_SPAN = re.compile(r"(?=(\*[^*\n]+\*))")  # a lookahead, since candidates overlap
GIVEN_FILE_CELL = re.compile(r"^if DATA_FILE\b", re.MULTILINE)
SETUP_LINE = re.compile(
    r"\s*(#.*)?|(NAME|VARIANT)\b[^;]*|(lab = [\w.]*open_exercise|[\w.]*set_language)\([^;]*"
)
MIN_MATCH_SCORE = 2

type _Cell = NotebookNode  # in a field, the name itself would resolve the import

type Cells = list[NotebookNode]  # a dataclass would resolve the lazy import in an annotation


@dataclass
class Section:
    """One task's part of a notebook.

    Attributes:
        task: The task.
        statement: The shipped statement in the current language, in Markdown, without its heading.
        cells: The student's code and notes, without checks, hints and markers.
        answer: The text of a written answer.
        attachments: The images pasted into `answer`.
        rubric: The marking guidance, which only a solution has.
        is_located: For a written task, False if `answer` is empty but may be elsewhere: its cell
            is missing, or there is text that belongs to no task or is labelled ambiguously. For
            any other task, whether its heading is present.
    """

    task: Task
    statement: str
    cells: Cells = field(default_factory=list)
    answer: str = ""
    attachments: dict[str, dict] = field(default_factory=dict)
    rubric: str = ""
    is_located: bool = True


class _Fragment(NamedTuple):
    """A copy of a cell without its given text."""

    key: str | None  # of the task that it is labelled for
    heading_key: str | None  # of the task that it is under
    cell: _Cell
    is_rubric: bool = False


def get_sources(notebook: NotebookNode, cell_type: str) -> list[str]:
    """Return the sources of the cells of `cell_type`."""
    return [cell.source for cell in notebook.cells if cell.cell_type == cell_type]


def collect_markers(notebook: NotebookNode) -> list[Marker]:
    """Return the markers of all Markdown cells, in order."""
    return find_markers("\n".join(get_sources(notebook, "markdown")))


def find_exercise_names(notebook: NotebookNode) -> set[str]:
    """Return the names that the code opens, or else those in "exercise" markers."""
    return set(OPEN_CALL.findall("\n".join(get_sources(notebook, "code")))) or {
        marker.id for marker in collect_markers(notebook) if marker.kind == "exercise"
    }


def match_exercise(
    notebook: NotebookNode,
    task_keys: Mapping[str, Collection[str]],
    heading_keys: Mapping[str, Collection[str]],
) -> str | None:
    """Return the name of the exercise that matches best, or None below `MIN_MATCH_SCORE`.

    Args:
        notebook: The notebook. Naming an exercise scores 2, and each task found scores 1.
        task_keys: The keys of each candidate's tasks, by exercise name.
        heading_keys: The keys whose headings `notebook` has, by exercise name.
    """
    code = "\n".join(get_sources(notebook, "code"))
    code_keys = set(re.findall(r"^(?:lab\.check\([\"']|def )(\w+)", code, re.MULTILINE))
    names = find_exercise_names(notebook)
    scores = {
        name: sum(key in code_keys or key in heading_keys[name] for key in keys)
        + 2 * (name in names)
        for name, keys in task_keys.items()
    }
    best_name = max(scores, key=scores.__getitem__, default=None)
    return best_name if best_name and scores[best_name] >= MIN_MATCH_SCORE else None


def identify_exercise(notebook: NotebookNode, course: Course) -> Exercise | None:
    """Return the exercise of `course` that `notebook` holds, or None."""
    exercises = {exercise.name: exercise for exercise in course.exercises}
    # Exercises share keys such as "conclusion", so those outside the course must compete too.
    task_keys: dict[str, Collection[str]] = {
        path.stem: load_editions(path.stem)[0].task_keys.values()
        for path in sorted(BLANK_EXERCISES.glob("*.ipynb"))
    }
    task_keys |= {name: [task.key for task in each.tasks] for name, each in exercises.items()}
    marked_keys = {marker.id for marker in collect_markers(notebook) if marker.kind == "task"}
    name = match_exercise(notebook, task_keys, dict.fromkeys(task_keys, marked_keys))
    return exercises.get(name or "")


def read_language(notebook: NotebookNode, exercise: Exercise) -> str:
    """Return the language that the code of `notebook` selects, or else that of its headings."""
    headings = filter(None, map(TASK_HEADING.match, get_sources(notebook, "markdown")))
    titles = {heading["title"] for heading in headings}
    edition = max(
        load_editions(exercise.name),
        key=lambda edition: len(titles & edition.task_keys.keys()),
        default=None,
    )
    return read_selected_language(notebook) or (edition.language if edition else SOURCE_LANGUAGE)


def find_task_key(notebook: NotebookNode, cell_index: int) -> str | None:
    """Return the key of the task that the cell is under, or None if it is outside every task."""
    for cell in reversed(notebook.cells[: cell_index + 1]):
        if cell.cell_type == "code" and GIVEN_FILE_CELL.search(cell.source):
            return None
        for marker in reversed(find_markers(cell.source) if cell.cell_type == "markdown" else []):
            if marker.kind in ("task", "part"):
                return marker.id if marker.kind == "task" else None
    return None


def parse_sections(notebook: NotebookNode, exercise: Exercise) -> dict[str, Section]:
    """Return a section for each task of `exercise`, by key, even if `notebook` lacks the task."""
    editions = load_editions(exercise.name)
    preferred_editions = [each for each in editions if each.language == get_language()] or editions
    texts = preferred_editions[0].texts if editions else {}
    sections = {
        task.key: Section(task, texts.get(f"task:{task.key}", "")) for task in exercise.tasks
    }
    fragments = list(_iterate_student_cells(notebook, exercise))
    notes = [each for each in fragments if each.cell.cell_type == "markdown" and not each.is_rubric]
    written_keys = {task.key for task in exercise.tasks if task.is_manual}
    answered_keys = {note.key for note in notes if note.key == note.heading_key}
    for key, heading_key, cell, is_rubric in fragments:
        if key in answered_keys and heading_key in written_keys and not is_rubric:
            key = heading_key  # a copy of another task's answer cell, with its label unchanged
        if key not in sections:
            continue
        section = sections[key]
        if is_rubric:
            section.rubric = cell.source
        elif cell.cell_type == "code" or not section.task.is_manual:
            section.cells.append(cell)
        elif cell.source not in (section.answer, *section.answer.split("\n\n")):
            section.answer = f"{section.answer}\n\n{cell.source}".strip()
            section.attachments.update(cell.get("attachments", {}))
    sources = restore_markers(get_sources(notebook, "markdown"), editions)
    markers = {(marker.kind, marker.id) for marker in find_markers("\n".join(sources))}
    for key, section in sections.items():
        if not section.task.is_manual:
            section.is_located = ("task", key) in markers
        elif not section.answer:
            number = exercise.get_task_number(section.task)
            section.is_located = ("answer", key) in markers and not any(
                _may_hold_answer(note, key, number) for note in notes
            )
    return sections


def _may_hold_answer(note: _Fragment, key: str, number: str) -> bool:
    """Return whether `note` is outside every task, under the task `key`, or has its label."""
    label = rf"^\W*[^\d\n]{{0,40}}(?<![\d.]){re.escape(number)}[.:)*]"
    return (
        note.key is None
        or note.heading_key == key
        or re.search(rf"{label}(?!\d)", note.cell.source, re.MULTILINE) is not None
    )


def find_further_cells(notebook: NotebookNode, exercise: Exercise) -> list[NotebookNode]:
    """Return what the student added outside every task, without checks, hints and markers."""
    checksums = _get_given_checksums(load_editions(exercise.name))
    given_ids = {cell.id for cell in notebook.cells if compute_checksum(cell.source) in checksums}
    keys = {task.key for task in exercise.tasks}
    return [
        cell
        for key, _, cell, _ in _iterate_student_cells(notebook, exercise)
        if key not in keys and cell.id not in given_ids and "open_exercise(" not in cell.source
    ]


def find_edited_setup_cells(notebook: NotebookNode, exercise: Exercise) -> list[NotebookNode]:
    """Return the cells that open the exercise, if the student has added code to them."""
    blank_path = BLANK_EXERCISES / f"{exercise.name}.ipynb"  # a student edition has no .py
    blank_cells = json.loads(blank_path.read_bytes())["cells"] if blank_path.exists() else ()
    given_lines = {line for cell in blank_cells for line in "".join(cell["source"]).splitlines()}
    keys = {task.key for task in exercise.tasks}
    return [
        cell
        for key, _, cell, _ in _iterate_student_cells(notebook, exercise)
        if key not in keys
        and "open_exercise(" in cell.source
        and not all(map(SETUP_LINE.fullmatch, set(cell.source.splitlines()) - given_lines))
    ]


def _get_given_checksums(editions: Sequence[Edition]) -> set[str]:
    return {checksum for edition in editions for checksum in edition.checksums}


def _iterate_student_cells(notebook: NotebookNode, exercise: Exercise) -> Iterator[_Fragment]:
    """Yield what the student wrote, in order."""
    editions = load_editions(exercise.name)
    checksums = _get_given_checksums(editions)
    sources = restore_markers(get_sources(notebook, "markdown"), editions)
    placeholders = _find_placeholders(sources, editions)
    remaining_sources = iter(sources)
    keys = {task.key for task in exercise.tasks}
    current_key: str | None = None
    current_number = None
    for cell in notebook.cells:
        if cell.cell_type == "code":
            if GIVEN_FILE_CELL.search(cell.source):
                current_key = None
            code = CHECK_LINE.sub("", cell.source.strip()).strip()
            if code and (compute_checksum(cell.source) not in checksums or cell.get("outputs")):
                yield _Fragment(current_key, current_key, type(cell)(cell, source=code))
            continue
        source = next(remaining_sources)
        if not find_markers(source) and compute_checksum(source) in checksums:
            continue
        key = current_key
        for text, marker in split_at_markers(source):
            if marker is None:
                fragments = [(key, text)]
            elif marker.kind in ("answer", "rubric"):
                # A cell copied from another task keeps that task's marker, but is relabelled.
                label = ANSWER_LABEL.match(text)
                is_current = label and label["number"] == current_number
                key = current_key if is_current or marker.id not in keys else marker.id
                fragments = [(key, _strip_label(text, marker))]
            else:
                prefix, body = split_at_heading(text, marker)
                previous_key = key
                if marker.kind in ("task", "part", "exercise"):
                    key = current_key = marker.id if marker.kind == "task" else None
                    heading = TASK_HEADING.match(text)
                    current_number = heading["number"] if heading else None
                # Text above a heading opens the cell's own task, unless cells were merged.
                is_own = marker.kind == "task" and source.startswith(text)
                fragments = [
                    (key if is_own else previous_key, prefix),
                    (key, _extract_typed_text(body, marker, editions)),
                ]
            for fragment_key, fragment in fragments:
                for placeholder in placeholders:
                    fragment = fragment.replace(placeholder, "")
                if fragment := fragment.strip():
                    is_rubric = marker is not None and marker.kind == "rubric"
                    heading_key = current_key if fragment_key == key else fragment_key
                    copy = type(cell)(cell, source=fragment)
                    yield _Fragment(fragment_key, heading_key, copy, is_rubric)


def _find_placeholders(sources: Sequence[str], editions: Sequence[Edition]) -> set[str]:
    """Return the editions' placeholders, and the italic spans whose checksum a marker holds."""
    placeholders = {edition.placeholder for edition in editions}
    for source in sources:
        if checksums := {marker.value for marker in find_markers(source) if marker.value}:
            spans = ITALIC_SPAN.findall(source)
            placeholders.update(span for span in spans if compute_checksum(span) in checksums)
    return placeholders


def _strip_label(text: str, marker: Marker) -> str:
    """Remove the bold label from the `text` before an "answer" or "rubric" marker."""
    if marker.kind == "rubric" or LEADING_BOLD.fullmatch(text.rstrip()):
        return LEADING_BOLD.sub("", text)
    return NUMBERED_BOLD.sub("", text, count=1)


def _extract_typed_text(text: str, marker: Marker, editions: Sequence[Edition]) -> str:
    """Return what was typed into the given `text`. An unknown wording counts as given text."""
    wordings = (edition.texts.get(f"{marker.kind}:{marker.id}") for edition in editions)
    candidates = (_subtract_lines(text, wording) for wording in wordings if wording is not None)
    typed_text = min((each for each in candidates if each is not None), key=len, default=None)
    if typed_text is None:
        is_hint = marker.kind == "hint"
        return re.sub(r"(?m)^.*lab\.hint\(.*$", "", text) if is_hint else ""
    label = ANSWER_LABEL.match(typed_text)
    if label and any(label["word"] == edition.answer_word for edition in editions):
        return typed_text[label.end() :]
    return typed_text


def _subtract_lines(text: str, given_text: str) -> str | None:
    """Return the paragraphs of `text` around the lines of `given_text`; None if one is absent."""
    paragraphs = []
    for line in filter(None, map(str.strip, given_text.split("\n"))):
        prefix, separator, text = text.partition(line)
        if not separator:
            return None
        paragraphs.append(prefix.strip())
    return "\n\n".join(filter(None, [*paragraphs, text.strip()]))
