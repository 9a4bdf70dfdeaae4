"""The rubrics in force: the shipped items, with the instructor's edits, in the course's points."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from labcore.grading.runs import get_task_id
from labcore.locale import use_language
from labcore.workbook.course import Course
from labcore.workbook.task import Exercise, Task
lazy from labcore.workbook.model_answers import RubricItem, get_rubric

type RubricItems = tuple[RubricItem, ...]


@dataclass(frozen=True)
class RubricEdit:
    """The instructor's changes to one item. None keeps the shipped value.

    Attributes:
        text: The description, in Markdown.
        share: The points as a fraction of the task's points. Negative for a deduction.
        is_removed: Whether the item no longer counts.
    """

    text: str | None = None
    share: float | None = None
    is_removed: bool = False


def _build_rubric(exercise: Exercise, task: Task, edits: Mapping[str, RubricEdit]) -> RubricItems:
    shipped = get_rubric(exercise, task).items if task.is_manual else ()
    items = {item.id: item for item in shipped}
    for item_id, edit in edits.items():
        item = items.get(item_id, RubricItem(item_id, 0, ""))
        points = item.points if edit.share is None else edit.share * task.points
        items[item_id] = RubricItem(
            item_id, points, "" if edit.is_removed else edit.text or item.text
        )
    return tuple(item for item in items.values() if item.text)


def translate_rubric(
    exercise: Exercise, task: Task, items: RubricItems, language: str
) -> RubricItems:
    """Return `items` in `language`. An item that the instructor has worded stays as written."""
    if not (items and task.is_manual):
        return items
    shipped_texts = {item.id: item.text for item in get_rubric(exercise, task).items}
    with use_language(language):
        translations = {item.id: item.text for item in get_rubric(exercise, task).items}
    return tuple(
        replace(item, text=translations.get(item.id, item.text))
        if shipped_texts.get(item.id) == item.text
        else item
        for item in items
    )


def build_rubrics(
    course: Course, edits: Mapping[str, Mapping[str, RubricEdit]]
) -> dict[str, RubricItems]:
    """Return each task's rubric by task id, given `MarkStore.read_rubric_edits()`."""
    return {
        task_id: _build_rubric(exercise, task, edits.get(task_id, {}))
        for exercise in course.exercises
        for task in exercise.tasks
        for task_id in [get_task_id(exercise.name, task.key)]
    }
