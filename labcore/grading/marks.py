"""The instructor's input: a mark and a comment for one task of one student."""

import re
from dataclasses import dataclass
from typing import NamedTuple

from labcore.grading.runs import NO_VERSION

# Marks of a whole student use these in place of a task id.
DEFENCE_ID = "course/defence"  # `text` is the points
ADJUSTMENT_ID = "course/adjustment"  # `text` is the signed points, and `comment` the reason
WAIVER_ID = "course/waiver"  # `text` is "1" if the late penalty is waived
DAYS_LATE_ID = "course/days_late"  # `text` replaces the number of days that the LMS gives
STUDENT_MARK_IDS = (DEFENCE_ID, WAIVER_ID, ADJUSTMENT_ID, DAYS_LATE_ID)
SIGNATURE_ID = "course/signature"  # among a student's work versions, for `Signature.digest`


class MarkKey(NamedTuple):
    """Identifies a mark. `task_id` is from `runs.get_task_id`."""

    student_id: str
    task_id: str


@dataclass(frozen=True)
class Mark:
    """One revision of a mark. `Mark()` is the state before the first edit.

    Attributes:
        text: The points as typed, valid or not, or "" for no mark.
        comment: The comment for the student.
        version: The `TaskRun.version` that the mark was given for.
        revision: A random id, which cannot collide with one from another store.
        items: The ids of the selected rubric items, or None if the rubric was not used. `text`
            takes precedence.
        out_of: The task's points when `text` was typed, or None for its current points.
    """

    text: str = ""
    comment: str = ""
    version: str = NO_VERSION
    revision: str = "0"
    items: tuple[str, ...] | None = None
    out_of: float | None = None

    @property
    def is_marked(self) -> bool:
        """Whether points were typed, valid or not, or the rubric was used."""
        return bool(self.text) or self.items is not None

    @property
    def is_empty(self) -> bool:
        """Whether there is neither a mark nor a comment."""
        return not (self.is_marked or self.comment)

    def needs_recheck(self, version: str) -> bool:
        """Return whether the mark was given for other work than `version`."""
        return self.is_marked and self.version != version

    def scale_points(self, max_points: float) -> float | None:
        """Return the same share of `max_points` as `text` is of `out_of`, or None if invalid."""
        points, out_of = parse_points(self.text), self.out_of or max_points
        if points is None or points > out_of:
            return None
        return round(points * max_points / out_of, 6)


def parse_points(text: str) -> float | None:
    """Return the non-negative decimal in `text`, with a point or a comma, or else None."""
    is_decimal = re.fullmatch(r"\d+([.,]\d*)?|[.,]\d+", text)
    return float(text.replace(",", ".")) if is_decimal else None


def parse_day_count(text: str) -> int | None:
    """Return the whole number from 0 to 999 in `text`, or else None."""
    count = parse_points(text)
    return int(count) if count is not None and count.is_integer() and count < 1000 else None
