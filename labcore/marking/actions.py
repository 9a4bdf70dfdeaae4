"""The changes that the page can make. Each runs in one transaction, on an up-to-date state.

An action says what to change ("select this item"), not what the whole mark becomes, so that it
never reverts a change that another tab or the sheet has made since the screen was rendered.
"""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from labcore.grading.mark_store import MarkStore
from labcore.grading.marks import (
    ADJUSTMENT_ID,
    DAYS_LATE_ID,
    DEFENCE_ID,
    STUDENT_MARK_IDS,
    WAIVER_ID,
    Mark,
    MarkKey,
    parse_day_count,
    parse_points,
)
from labcore.grading.rubrics import build_rubrics
from labcore.grading.scoring import TaskGrade
from labcore.locale import format_text
from labcore.marking.state import ClassState
from labcore.workbook.model_answers import get_rubric

MAX_TEXT_LENGTH = 10_000


@dataclass(frozen=True)
class ActionRequest:
    """One posted action. `source` identifies the tab, and `fields` are the form's values."""

    state: ClassState
    store: MarkStore
    source: str
    fields: Mapping[str, str]

    def get_text(self, name: str) -> str:
        """Return the field without surrounding whitespace, or "" if it is absent."""
        text = self.fields.get(name, "").replace("\r\n", "\n").strip()
        if len(text) > MAX_TEXT_LENGTH:
            raise ValueError(
                format_text("Shorten the text to {limit} characters.", limit=MAX_TEXT_LENGTH)
            )
        return text

    def get_grade(self) -> TaskGrade:
        """Return the grade that the fields `student` and `task` name."""
        return self.state.get_grade(self.get_text("student"), self.get_text("task"))

    def update_points(self, **changes: Any) -> None:
        """Change the mark, and bind it to the version of the work that was on the screen."""
        key, version = self.get_grade().key, self.get_text("version")
        self.store.update_mark(key, self.source, version=version, **changes)

    def update_student_mark(self, pseudo_task_id: str, **changes: Any) -> None:
        """Change one of the `STUDENT_MARK_IDS` of the field `student`."""
        key = MarkKey(self.state.get_student(self.get_text("student")).id, pseudo_task_id)
        self.store.update_mark(key, self.source, **changes)


@dataclass(frozen=True)
class ActionResult:
    """A notice to show, and the screen to open with its parameters, if not the current one."""

    notice: str = ""
    screen: tuple[str, dict[str, str]] | None = None


def split_paragraphs(comment: str) -> list[str]:
    """Return the paragraphs of `comment`, each of which can be reused."""
    return [paragraph.strip() for paragraph in re.split(r"\n\s*\n", comment) if paragraph.strip()]


def _parse_bounded(text: str, minimum: float, maximum: float) -> float:
    magnitude = parse_points(text[1:].strip() if text.startswith(("-", "−", "+")) else text)
    if magnitude is not None:
        points = -magnitude if text.startswith(("-", "−")) else magnitude
        if minimum <= points <= maximum:
            return points + 0  # never -0.0
    raise ValueError(
        format_text(
            "Type a number from {minimum:g} to {maximum:g}.", minimum=minimum, maximum=maximum
        )
    )


def _format_decimal(points: float) -> str:
    return f"{points:f}".rstrip("0").removesuffix(".")


def _list_full_marks_items(grade: TaskGrade) -> list[str]:
    """Return the shipped positive items, and as many added ones as full marks still need."""
    shipped_ids = {item.id for item in get_rubric(grade.exercise, grade.task).items}
    item_ids, total = [], 0.0
    for item in grade.rubric:
        if item.points > 0 and (item.id in shipped_ids or round(total, 6) < grade.task.points):
            item_ids.append(item.id)
            total += item.points
    return item_ids


def select_item(request: ActionRequest) -> None:
    """Select or deselect the rubric item `item`. Typed points give way to the items."""
    grade, item_id = request.get_grade(), request.get_text("item")
    item = next((item for item in grade.rubric if item.id == item_id), None)
    if item is None:
        raise ValueError(format_text("This item was removed from the rubric. Choose another."))
    selected = set(grade.mark.items or ())
    if grade.mark.items is None and item.points < 0:  # a deduction starts from full marks
        selected.update(_list_full_marks_items(grade))
    selected = selected | {item_id} if request.get_text("selected") else selected - {item_id}
    request.update_points(items=tuple(sorted(selected)), text="")


def give_full_marks(request: ActionRequest) -> None:
    """Select the items of a complete answer, or type the maximum if the rubric has none."""
    grade = request.get_grade()
    if item_ids := _list_full_marks_items(grade):
        request.update_points(items=tuple(sorted(item_ids)), text="")
    else:
        points = grade.task.points
        request.update_points(items=None, text=_format_decimal(points), out_of=points)


def give_zero(request: ActionRequest) -> None:
    """Record that no item is met."""
    grade = request.get_grade()
    if any(item.points > 0 for item in grade.rubric):
        request.update_points(items=(), text="")
    else:
        request.update_points(items=None, text="0", out_of=grade.task.points)


def set_points(request: ActionRequest) -> None:
    """Type `points`, which override the items and the check. An empty field removes them."""
    maximum = request.get_grade().task.points
    if text := request.get_text("points"):
        text = _format_decimal(_parse_bounded(text, 0, maximum))
    request.update_points(text=text, out_of=maximum)


def clear_mark(request: ActionRequest) -> None:
    """Remove the points and the selection, and keep the comment."""
    request.update_points(items=None, text="")


def keep_mark(request: ActionRequest) -> None:
    """Confirm the mark for work that has changed since it was given."""
    request.update_points()


def set_comment(request: ActionRequest) -> None:
    """Replace the comment. Paragraphs stored since the screen showed `base` are kept."""
    grade, comment = request.get_grade(), request.get_text("comment")
    known = split_paragraphs(request.get_text("base")) + split_paragraphs(comment)
    unseen = [text for text in split_paragraphs(grade.mark.comment) if text not in known]
    comment = "\n\n".join([*unseen, comment]).strip()
    request.store.update_mark(grade.key, request.source, comment=comment)


def select_comment(request: ActionRequest) -> None:
    """Add the paragraph `text` to the comment, or remove it."""
    grade, text = request.get_grade(), request.get_text("text")
    paragraphs = [other for other in split_paragraphs(grade.mark.comment) if other != text]
    paragraphs += [text] if request.get_text("selected") else []
    request.store.update_mark(grade.key, request.source, comment="\n\n".join(paragraphs))


def _update_rubric(request: ActionRequest, item_id: str | None, **changes: Any) -> None:
    """Edit an item, unless that would switch marks between counting up and counting down."""
    grade, state = request.get_grade(), request.state
    task_id = grade.key.task_id
    request.store.update_rubric_item(task_id, item_id, request.source, **changes)
    rubric = build_rubrics(state.course, request.store.read_rubric_edits())[task_id]
    # With no item selected, a mark is the value that its rubric counts from.
    before, after = (replace(grade, mark=Mark(items=()), rubric=r) for r in (grade.rubric, rubric))
    marks = (other.mark for other in state.get_grades(task_id).values())
    if before.points != after.points and any(m.items is not None and not m.text for m in marks):
        raise ValueError(
            format_text(
                "A rubric of only deductions counts down from full marks, and any other counts up "
                "from 0. This change would reverse the marks given so far, so clear them first."
            )
        )


def save_item(request: ActionRequest) -> ActionResult:
    """Add an item, or change the `text` and `points` of `item` where they were edited."""
    grade, item_id = request.get_grade(), request.get_text("item") or None
    text, maximum = " ".join(request.get_text("text").split()), grade.task.points
    if not text:
        raise ValueError(format_text("Describe the item. Students read it in their feedback."))
    changes: dict[str, Any] = {}
    if text != request.get_text("base_text"):
        changes["text"] = text
    if (points := request.get_text("points")) != request.get_text("base_points") or not item_id:
        changes["share"] = _parse_bounded(points, -maximum, maximum) / maximum
    if changes:
        _update_rubric(request, item_id, **changes)
    return ActionResult(format_text("The rubric is saved, and every mark follows it."))


def remove_item(request: ActionRequest) -> ActionResult:
    """Remove `item` from the rubric. Undo restores it with its selections."""
    _update_rubric(request, request.get_text("item"), is_removed=True)
    return ActionResult(format_text("The item is removed. Undo restores it."))


def set_waiver(request: ActionRequest) -> None:
    """Waive the late penalty, or reinstate it."""
    request.update_student_mark(WAIVER_ID, text="1" if request.get_text("selected") else "")


def set_days_late(request: ActionRequest) -> None:
    """Type the number of `days` late. An empty field restores the LMS's."""
    if (text := request.get_text("days")) and parse_day_count(text) is None:
        raise ValueError(format_text("Type a whole number of days, from 0 to 999."))
    request.update_student_mark(DAYS_LATE_ID, text=text)


def set_adjustment(request: ActionRequest) -> None:
    """Add signed `points` to the score, with a `reason`. Empty `points` remove both."""
    text, reason = request.get_text("points"), ""
    if text:
        maximum = request.state.get_student(request.get_text("student")).max_score
        text = _format_decimal(_parse_bounded(text, -maximum, maximum))
        if not (reason := request.get_text("reason")):
            raise ValueError(format_text("Give a reason for the adjustment."))
    request.update_student_mark(ADJUSTMENT_ID, text=text, comment=reason)


def set_defence(request: ActionRequest) -> None:
    """Type the `points` of the oral defence. An empty field removes them."""
    maximum = request.state.course.defence_points
    if text := request.get_text("points"):
        text = _format_decimal(_parse_bounded(text, 0, maximum))
    request.update_student_mark(DEFENCE_ID, text=text, out_of=maximum)


def undo_change(request: ActionRequest) -> ActionResult:
    """Revert this tab's latest change, and open the screen that shows it."""
    change = request.store.undo_change(request.source)
    if change is None:
        return ActionResult(format_text("This tab has nothing to undo."))
    if change.student_id is None:
        return ActionResult(format_text("The change to the rubric is undone."))
    screen = ("answer", {"task": change.task_id, "student": change.student_id})
    if change.task_id in STUDENT_MARK_IDS:
        screen = ("student", {"student": change.student_id})
    return ActionResult(format_text("The change is undone."), screen)


ACTIONS: dict[str, Callable[[ActionRequest], ActionResult | None]] = {
    action.__name__: action
    for action in (
        *(select_item, give_full_marks, give_zero, set_points, clear_mark, keep_mark),
        *(set_comment, select_comment, save_item, remove_item),
        *(set_waiver, set_days_late, set_adjustment, set_defence, undo_change),
    )
}
