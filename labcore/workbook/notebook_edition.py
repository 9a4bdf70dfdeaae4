"""What a course changes in a notebook's text: the points, the links and the edition marker."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

lazy import nbformat
lazy from nbformat import NotebookNode

from labcore.locale import Message, format_text
from labcore.workbook.digests import compute_digest
from labcore.workbook.editions import load_format1_editions
from labcore.workbook.markers import ANSWER_LABEL, MARKER, TASK_HEADING, Marker, find_markers
from labcore.workbook.parsing import collect_markers
from labcore.workbook.task import Exercise, Task, format_points
lazy from labcore.data.variants import Variant

EXERCISE_LINK = re.compile(r"\[(?P<text>[^\]\n]+)\]\((?:\.\./)+exercises/(?P<name>\w+)\.ipynb\)")


def _compute_edition_id(task_keys: Iterable[str], given_digest: str) -> str:
    return compute_digest(sorted(task_keys), given_digest)[:8]


@dataclass(frozen=True)
class NotebookEdition:
    """The edition that one exercise notebook was issued in.

    Attributes:
        id: A digest of the tasks and the given data, or "" if the notebook has no edition marker.
        task_keys: The tasks that the notebook's markers name.
    """

    id: str
    task_keys: tuple[str, ...]

    def get_absent_keys(self, exercise: Exercise) -> tuple[str, ...]:
        """Return the keys of the tasks of `exercise` that the notebook never held."""
        issued_keys = set(self.task_keys)
        if not self.id:  # issued in format 1, or the marker was deleted
            format1_edition = load_format1_editions().get(exercise.name)
            if format1_edition is None:
                return ()
            issued_keys.update(format1_edition.task_keys.values())
        return tuple(task.key for task in exercise.tasks if task.key not in issued_keys)

    def is_current(self, exercise: Exercise, variant: Variant) -> bool:
        """Return whether the notebook was issued with these tasks and this given data."""
        expected = _compute_edition_id((task.key for task in exercise.tasks), variant.given_digest)
        matches_id = self.id == expected if self.id else not variant.given_digest
        return matches_id and not self.get_absent_keys(exercise)


def read_edition(notebook: NotebookNode) -> NotebookEdition:
    """Return the edition that the markers of `notebook` record."""
    markers = collect_markers(notebook)
    edition = next((marker for marker in markers if marker.kind == "edition"), None)
    keys = [marker.id for marker in markers if marker.kind == "task"]
    keys = [*(edition.value.split(",") if edition else ()), *keys]
    return NotebookEdition(edition.id if edition else "", tuple(dict.fromkeys(filter(None, keys))))


def format_task_heading(exercise: Exercise, task: Task) -> str:
    """Return the Markdown heading of `task`, with its number and points."""
    return format_text(
        "### Task {number} · {title} ({points})",
        number=exercise.get_task_number(task),
        title=Message("task_title", task.title),
        points=format_points(task.points),
    )


def apply_points(notebook: NotebookNode, exercise: Exercise) -> None:
    """Write each task's number and points into its heading and its answer's label, in place."""
    tasks = {task.key: task for task in exercise.tasks}
    for cell in notebook.cells:
        marker = next(iter(find_markers(cell.source)), None)
        if cell.cell_type != "markdown" or not marker or not (task := tasks.get(marker.id)):
            continue
        if marker.kind == "task" and (heading := TASK_HEADING.match(cell.source)):
            cell.source = format_task_heading(exercise, task) + cell.source[heading.end() :]
        elif marker.kind == "answer" and (label := ANSWER_LABEL.match(cell.source)):
            start, end = label.span("number")
            cell.source = cell.source[:start] + exercise.get_task_number(task) + cell.source[end:]


def apply_course(notebook: NotebookNode, exercise: Exercise, variant: Variant) -> None:
    """Write the points of `exercise` and the edition marker into `notebook`, in place."""
    apply_points(notebook, exercise)
    keys = [task.key for task in exercise.tasks]
    edition = Marker("edition", _compute_edition_id(keys, variant.given_digest), ",".join(keys))
    for kind, prefix in (("edition", ""), ("exercise", "\\g<0>\n")):
        for cell in notebook.cells:
            for match in MARKER.finditer(cell.source if cell.cell_type == "markdown" else ""):
                if match["kind"] == kind:
                    text = f"{match.expand(prefix)}{edition}"
                    cell.source = cell.source[: match.start()] + text + cell.source[match.end() :]
                    return
    marker_cell = nbformat.v4.new_markdown_cell(str(edition))  # the title cell has no marker
    notebook.cells.insert(0, marker_cell)


def unlink_exercises(notebook: NotebookNode, set_names: Iterable[str]) -> None:
    """Replace each link to an exercise that is not in `set_names` with its text, in place."""
    names = set(set_names)

    def replace_link(link: re.Match[str]) -> str:
        if link["name"] in names:
            return link[0]
        return format_text("{link_text} (not set in this course)", link_text=link["text"])

    for cell in notebook.cells:
        if cell.cell_type == "markdown":
            cell.source = EXERCISE_LINK.sub(replace_link, cell.source)
