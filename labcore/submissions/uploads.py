"""The files that Moodle and Canvas import, as pure functions of a stored state and the scores."""

import csv
import html
import io
import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from datetime import tzinfo
from typing import Self

from labcore.locale import Message
from labcore.submissions.worksheet import (
    find_worksheet_columns,
    parse_participant_id,
    parse_worksheet_time,
)
from labcore.workbook.task import Json

FORMULA_PREFIXES = ("=", "+", "-", "@")
POINTS = re.compile(r"\d+([.,]\d+)?")


@dataclass(frozen=True)
class LmsState:
    """What the LMS's files need of SOURCE and the roster. The default is for a class with no LMS.

    Attributes:
        worksheet: The rows of Moodle's worksheet, with the header first.
        feedback_entries: The recipients' LMS ids, by entry name in Moodle's feedback zip.
        canvas_students: Each student's name and section, by Canvas's user id.
        canvas_assignments: The text of Points Possible, by the heading `Title (id)`.
    """

    worksheet: list[list[str]] = field(default_factory=list)
    feedback_entries: dict[str, list[str]] = field(default_factory=dict)
    canvas_students: dict[str, list[str]] = field(default_factory=dict)
    canvas_assignments: dict[str, str] = field(default_factory=dict)

    @property
    def has_worksheet(self) -> bool:
        """Whether the roster is Moodle's worksheet."""
        return bool(self.worksheet)

    @property
    def is_moodle(self) -> bool:
        """Whether there is anything to upload to Moodle."""
        return bool(self.worksheet or self.feedback_entries)

    @property
    def is_canvas(self) -> bool:
        """Whether there is anything to upload to Canvas."""
        return bool(self.canvas_students)

    def to_json(self) -> Json:
        """Return the JSON form that `from_json` reads."""
        return asdict(self)

    @classmethod
    def from_json(cls, record: Json) -> Self:
        """Return the state that `to_json` serialised."""
        return cls(**record)


@dataclass(frozen=True)
class LmsGrade:
    """A final `score` out of `max_score`, and a `comment` in plain text."""

    score: float
    max_score: float
    comment: str = ""


def fill_moodle_worksheet(
    lms: LmsState, grades: Mapping[str, LmsGrade], zone: tzinfo | None
) -> bytes | None:
    """Return the instructor's worksheet with `grades` scaled to its maximum, or None without one.

    Args:
        lms: The state of the class.
        grades: The final grades by LMS id. The other students' rows are left out.
        zone: The time zone of the worksheet's times. With None, Moodle assumes its server's.

    Raises:
        ValueError: The worksheet has no maximum grade. The argument is a `Message`.
    """
    if not lms.worksheet:
        return None
    header, *rows = lms.worksheet
    columns = find_worksheet_columns(header)
    # Moodle ignores comments in the first column, and erases a comment whose cell is empty.
    indexes = sorted(range(len(header)), key=lambda index: index != columns["identifier"])
    if "comment" in columns and not any(grade.comment for grade in grades.values()):
        indexes.remove(columns["comment"])
    filled_rows = [header]
    for row in rows:
        if grade := grades.get(parse_participant_id(row[columns["identifier"]]) or ""):
            filled_rows.append(_fill_row(row, columns, grade, zone))
    return _format_csv([row[index] for index in indexes] for row in filled_rows)


def _fill_row(
    row: list[str], columns: dict[str, int], grade: LmsGrade, zone: tzinfo | None
) -> list[str]:
    max_grade = _parse_points(row[columns["max_grade"]]) if "max_grade" in columns else None
    if max_grade is None:
        raise ValueError(
            Message(
                "worksheet_without_maximum",
                "Moodle's worksheet has no maximum grade, so it cannot be filled in. Set the "
                "assignment's grade type to Point, and download the worksheet again.",
            )
        )
    cells = [_escape_formula(cell) for cell in row]
    cells[columns["grade"]] = _format_scaled_score(grade, max_grade)
    # Moodle rejects a row as stale unless it can parse this time, which in Russian it cannot.
    with suppress(ValueError):
        if graded_time := parse_worksheet_time(row[columns["graded_time"]]):
            cells[columns["graded_time"]] = graded_time.replace(tzinfo=zone).isoformat()
    if "comment" in columns:
        comment = html.escape(grade.comment.strip(), quote=False).replace("\n", "<br>")
        comment = (comment or row[columns["comment"]].strip()).replace("\\", "&#92;")
        is_formula = comment.startswith(FORMULA_PREFIXES)
        cells[columns["comment"]] = f"<p>{comment}</p>" if is_formula else comment
    # Moodle's parser reads a backslash before a quote as an escape.
    return [re.sub(r'\\(?="|\Z)', r"\\ ", cell) for cell in cells]


def name_feedback_entry(name: str, lms_id: str) -> str:
    """Return the name in Moodle's feedback zip of the page for the student or group `lms_id`."""
    # Moodle splits the name at underscores, and skips one that begins with "." or "~".
    label = " ".join(re.findall(r"[^\W_]+", name))[:60] or lms_id
    return f"{label}_{lms_id}_assignsubmission_file_feedback.html"


def list_feedback_entries(lms: LmsState) -> dict[str, tuple[str, ...]]:
    """Return the recipients' LMS ids by entry name. A group's entry reaches all its members."""
    return {name: tuple(lms_ids) for name, lms_ids in lms.feedback_entries.items()}


def build_canvas_import(lms: LmsState, grades: Mapping[str, LmsGrade], title: str) -> bytes | None:
    """Return Canvas's gradebook import file, or None if the class is not from Canvas.

    Args:
        lms: The state of the class.
        grades: The final grades by LMS id. The other students' rows are left out.
        title: The assignment to fill in, unless the gradebook has only one. The scores are scaled
            to its points. If there is no such assignment, it is the heading of a new one.
    """
    if not lms.canvas_students:
        return None
    headings = [name for name in lms.canvas_assignments if name.rpartition(" (")[0] == title]
    headings = headings or list(lms.canvas_assignments)
    heading = headings[0] if len(headings) == 1 else title
    max_grade = _parse_points(lms.canvas_assignments.get(heading, ""))
    max_grade = max_grade or max((grade.max_score for grade in grades.values()), default=0)
    rows = [["Student", "ID", "Section", _escape_formula(heading)]]
    if max_grade:
        rows.append(["Points Possible", "", "", _format_points(max_grade)])
    for lms_id, cells in lms.canvas_students.items():
        if grade := grades.get(lms_id):
            name, section = map(_escape_formula, cells)
            rows.append([name, lms_id, section, _format_scaled_score(grade, max_grade)])
    return _format_csv(rows)


def _parse_points(text: str) -> float | None:
    return float(text.replace(",", ".")) if POINTS.fullmatch(text.strip()) else None


def _format_points(points: float) -> str:
    return f"{points:.5f}".rstrip("0").removesuffix(".")


def _format_scaled_score(grade: LmsGrade, max_grade: float) -> str:
    """Moodle reads a signed grade as 0, and skips one above `max_grade`."""
    share = max(0.0, grade.score / grade.max_score) if grade.max_score else 0.0
    return _format_points(min(round(share * max_grade, 2), max_grade))


def _escape_formula(cell: str) -> str:
    return f"'{cell}" if cell.startswith(FORMULA_PREFIXES) and cell != "-" else cell


def _format_csv(rows: Iterable[Sequence[str]]) -> bytes:
    buffer = io.StringIO()
    csv.writer(buffer, lineterminator="\n").writerows(rows)
    return buffer.getvalue().encode("utf-8-sig")
