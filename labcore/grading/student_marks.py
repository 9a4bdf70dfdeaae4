"""The marks of a whole student, as the marking sheet presents them."""

from dataclasses import dataclass

from labcore.grading.marks import (
    ADJUSTMENT_ID,
    DAYS_LATE_ID,
    DEFENCE_ID,
    WAIVER_ID,
    Mark,
    MarkKey,
    parse_points,
)
from labcore.grading.scoring import StudentGrades
from labcore.locale import Message, PluralMessage


@dataclass(frozen=True)
class StudentMark:
    """A mark that belongs to no task. `points` is None unless `mark` is valid."""

    key: MarkKey
    label: Message
    instruction: Message
    mark: Mark
    points: float | None
    max_points: float


def list_student_marks(student: StudentGrades) -> list[StudentMark]:
    """Return the adjustment, and the defence, the days late and the waiver where they apply."""
    marks = []
    if max_points := student.max_defence_points:
        label = Message("defence_label", "Oral defence")
        text = Message("defence_help", "Type a number from 0 to {points:g}.", points=max_points)
        key, points = MarkKey(student.id, DEFENCE_ID), student.defence_points
        marks.append(StudentMark(key, label, text, student.defence, points, max_points))
    if student.has_lateness_to_set:
        label = Message("days_late_label", "Days late")
        text = Message(
            "days_late_help", "Type the number of days begun since the deadline, or 0 if none."
        )
        key, mark = MarkKey(student.id, DAYS_LATE_ID), student.days_late_mark
        marks.append(StudentMark(key, label, text, mark, student.days_late, 0))
    if student.penalty_rate or not student.waiver.is_empty:
        label = Message("waiver_label", "Waiver of the late penalty")
        text = PluralMessage(
            "waiver_help",
            "Late by {count} day. Type 1 to waive the penalty, and the reason as the comment.",
            "Late by {count} days. Type 1 to waive the penalty, and the reason as the comment.",
            count=student.days_late or 0,
        )
        key, value = MarkKey(student.id, WAIVER_ID), parse_points(student.waiver.text)
        marks.append(
            StudentMark(key, label, text, student.waiver, value if value in (0, 1) else None, 1)
        )
    label = Message("adjustment_label", "Adjustment")
    text = Message(
        "adjustment_help", "Type points such as 2 or -1.5, and the reason as the comment."
    )
    key = MarkKey(student.id, ADJUSTMENT_ID)
    return [*marks, StudentMark(key, label, text, student.adjustment_mark, student.adjustment, 0)]
