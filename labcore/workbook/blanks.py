"""Annotating a solution with numbers and markers, and deriving its blank exercise."""

import re

lazy from nbformat import NotebookNode

from labcore.locale import Message, format_text
from labcore.workbook.editions import split_at_heading
from labcore.workbook.markers import (
    ANSWER_LABEL,
    NOTEBOOK_FORMAT,
    TASK_HEADING,
    Marker,
    append_marker,
    compute_checksum,
    find_markers,
    strip_markers,
)
from labcore.workbook.notebook_edition import format_task_heading
from labcore.workbook.parsing import get_sources
from labcore.workbook.task import Exercise

SOLUTION_BLOCK = re.compile(
    r"^(?P<indent> *)# BEGIN SOLUTION: (?P<stub>[^\n]+)\n.*?^ *# END SOLUTION$",
    re.MULTILINE | re.DOTALL,
)
RUBRIC_LABEL = "**Rubric.**"  # identifies a rubric that has no marker yet
PLACEHOLDER = Message(
    "answer_placeholder", "Double-click here and replace this sentence with your answer."
)


def _infer_marker(source: str, exercise: Exercise, task_key: str, cell_index: int) -> Marker:
    """Return the marker of a solution's Markdown cell that follows the task `task_key`."""
    existing = next(iter(find_markers(source)), None)
    kind = existing.kind if existing else None
    if existing and kind in ("task", "part", "given"):
        return existing
    if heading := TASK_HEADING.match(source):
        keys = {task.title: task.key for task in exercise.tasks}
        return Marker("task", keys.get(heading["title"], heading["title"]))
    if cell_index == 0:
        return Marker("exercise", exercise.name, str(NOTEBOOK_FORMAT))
    if kind == "answer" or ANSWER_LABEL.match(source):
        return Marker("answer", task_key, compute_checksum(f"*{PLACEHOLDER}*"))
    if kind == "rubric" or source.startswith(RUBRIC_LABEL):
        return Marker("rubric", task_key)
    words = re.findall(r"\w+", source.partition("\n")[0].lower())[:5]
    if source.startswith("## "):
        return Marker("part", "_".join(words) or "part")
    if task_key and "lab.hint(" in source and "\n" not in strip_markers(source):
        return Marker("hint", task_key)
    return Marker("given", "_".join(words) or "text")


def annotate_solution(solution: NotebookNode, exercise: Exercise) -> None:
    """Write markers, and each task's number, title and points, into `solution` in place.

    Raises:
        ValueError: The headings are not the tasks of `exercise` in order, a task is not
            checked, or an answer or rubric is outside every task.
    """
    marked_cells, task_key = [], ""
    for index, cell in enumerate(solution.cells):
        if cell.cell_type == "markdown":
            marker = _infer_marker(cell.source, exercise, task_key, index)
            task_key = marker.id if marker.kind == "task" else task_key
            marked_cells.append((cell, marker))
    _validate_tasks(solution, exercise, [marker for _, marker in marked_cells])
    for cell, marker in marked_cells:
        text = strip_markers(cell.source)
        if marker.kind == "answer":
            number = exercise.get_task_number(exercise.get_task(marker.id))
            label = format_text("**Answer {number}.**", number=number)
            answer = re.sub(r"\A\*\*[^*\n]+\*\*", "", text).strip()
            cell.source = f"{label}\n{marker}\n{answer}".strip()
            continue
        if marker.kind == "task":
            heading = format_task_heading(exercise, exercise.get_task(marker.id))
            text = heading + split_at_heading(text, marker)[1]
        cell.source = append_marker(text, marker)


def _validate_tasks(solution: NotebookNode, exercise: Exercise, markers: list[Marker]) -> None:
    actual_keys = [marker.id for marker in markers if marker.kind == "task"]
    expected_keys = [task.key for task in exercise.tasks]
    if actual_keys != expected_keys:
        raise ValueError(
            format_text(
                "solutions/{name}.py has headings for {actual}, but the tasks defined are "
                "{expected}. Give each task one cell that starts "
                "'### Task 0.0 · Title (0 points)'.",
                name=exercise.name,
                actual=actual_keys,
                expected=expected_keys,
            )
        )
    if not all(marker.id for marker in markers):
        raise ValueError(
            format_text(
                "solutions/{name}.py has an answer or a rubric before its first task. "
                "Move it below its task's heading.",
                name=exercise.name,
            )
        )
    code = "\n".join(get_sources(solution, "code"))
    for task in exercise.automatic_tasks:
        if (call := f'lab.check("{task.key}")') not in code:
            raise ValueError(
                format_text("Add {call} to solutions/{name}.py.", call=call, name=exercise.name)
            )


def create_blank_cells(solution: NotebookNode) -> list[NotebookNode]:
    """Return the cells of an annotated `solution` with stubs and placeholders, and no rubrics.

    Raises:
        ValueError: A solution block is malformed, and would remain in the exercise.
    """
    cells, comment = [], format_text("# your code")
    for cell in solution.cells:
        source = SOLUTION_BLOCK.sub(rf"\g<indent>\g<stub>  {comment}", cell.source)
        if re.search(r"(BEGIN|END) +SOLUTION", source, re.IGNORECASE):
            raise ValueError(
                format_text(
                    "A solution would be left in the exercise. Put it between the lines "
                    "'# BEGIN SOLUTION: <stub>' and '# END SOLUTION':\n{source}",
                    source=cell.source,
                )
            )
        marker = find_markers(source)[0] if cell.cell_type == "markdown" else None
        if marker and marker.kind == "answer":
            source = f"{source.partition('\n')[0]}\n{marker}\n*{PLACEHOLDER}*"
        if not (marker and marker.kind == "rubric"):
            cells.append(NotebookNode(cell, source=source))
    return cells
