"""Reading the roster: a class list, Moodle's grading worksheet or Canvas's gradebook."""

import csv
import re
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path

from labcore.locale import format_text
from labcore.submissions.lms import Lms
from labcore.submissions.models import StudentIdentity
from labcore.submissions.names import split_words
from labcore.submissions.uploads import LmsState
from labcore.submissions.worksheet import (
    find_worksheet_columns,
    parse_extension_time,
    parse_participant_id,
    parse_worksheet_time,
)
lazy from labcore.data.tables import read_cells
lazy from labcore.data.variants import parse_variant_number

# A heading is matched after `split_words` and concatenation: in lower case, with й as и.
FULL_NAME_HEADING = re.compile(
    r"students?|student(full)?name|fullname|фио.*|студент(ы|ка)?|обучающиися|фамилия(имя|ио).*"
    r"|полноеимя"
)
NAME_PART_HEADING = re.compile(
    r"(first|last|family|given|middle|sur|fore)?name|patronymic|фамилия|имя|отчество"
)
VARIANT_HEADING = re.compile(r"(no|n|номер)?(variant|вариант|var$|вар$).*")
EMAIL_HEADING = re.compile(r"e?mail(address)?|(адрес)?(электронн..|эл)?почт[аы]")
GROUP_HEADING = re.compile(r"groups?|groupname|team|групп[аы]|бригада")
CANVAS_ASSIGNMENT_HEADING = re.compile(r".+ \(\d+\)")
# A line of dashes, a row of totals, and the second header row and test student of Canvas.
NON_STUDENT_NAME = re.compile(r"|(total|итого|всего)( .*)?|points possible|student test")
MAX_HEADER_ROW = 30


@dataclass(frozen=True)
class Roster:
    """The class list.

    Attributes:
        path: The file that it was read from.
        students: The rows, in the file's order.
        pins_variants: Whether the file has a column of variants.
        lms: The system whose ids the rows have, if any.
        lms_state: What the LMS's import file needs of this file.
        submitted_times: The times in Moodle's worksheet, by participant number.
        due_times: Likewise the students' own deadlines, from extensions and overrides.
        has_teams: Whether it is the worksheet of a group assignment.
    """

    path: Path
    students: tuple[StudentIdentity, ...]
    pins_variants: bool
    lms: Lms | None = None
    lms_state: LmsState = field(default_factory=LmsState)
    submitted_times: dict[str, datetime] = field(default_factory=dict)
    due_times: dict[str, datetime] = field(default_factory=dict)
    has_teams: bool = False


@dataclass(frozen=True)
class _Header:
    row_index: int
    name_columns: list[int]
    variant_column: int | None
    lms: Lms | None
    columns: dict[str, int]  # the other columns, by field


@dataclass(frozen=True)
class _Row:
    number: int
    cells: list[str]
    student: StudentIdentity


def read_roster(path: Path) -> Roster:
    """Return the roster in the text table or spreadsheet at `path`.

    Raises:
        ValueError: The file has no column of names or no student, lists a student twice, or has an
            invalid variant, id or time.
    """
    table = _read_table(path)
    header = _find_header(table, path.name)
    rows = [
        _Row(index + 1, cells, student)
        for index, cells in enumerate(table)
        if index > header.row_index and cells != table[header.row_index]
        if (student := _parse_student(cells, header, path.name, index + 1))
    ]
    students = tuple(row.student for row in rows)
    _validate_students(students, path.name)
    roster = Roster(path, students, header.variant_column is not None, header.lms)
    if header.lms is Lms.CANVAS:
        return replace(roster, lms_state=_build_canvas_state(table, header, rows))
    if header.lms is None:
        return roster
    worksheet = [table[header.row_index], *(row.cells for row in rows)]
    return replace(
        roster,
        lms_state=LmsState(worksheet),
        submitted_times=_read_times(rows, header, path.name, "submitted_time"),
        # An extension replaces the override, as in Moodle.
        due_times=_read_times(rows, header, path.name, "due_time")
        | _read_times(rows, header, path.name, "status", parse_extension_time),
        has_teams="group" in header.columns,
    )


def _parse_student(
    cells: list[str], header: _Header, file_name: str, row_number: int
) -> StudentIdentity | None:
    name = " ".join(" ".join(cells[column] for column in header.name_columns).split())
    fields = {name: cells[column].strip() for name, column in header.columns.items()}
    variant_text = "" if header.variant_column is None else cells[header.variant_column].strip()
    if not name and variant_text:
        raise ValueError(
            format_text(
                "{file}, row {row} has a variant but no name. Add it, or delete the row.",
                file=file_name,
                row=row_number,
            )
        )
    if NON_STUDENT_NAME.fullmatch(" ".join(split_words(name))):
        return None
    identifier, lms_id = fields.get("identifier", "").removesuffix(".0"), None
    if header.lms:
        lms_id = parse_participant_id(identifier) if header.lms is Lms.MOODLE else identifier
        if not (lms_id and lms_id.isdecimal()):
            raise ValueError(
                format_text(
                    "{file}, row {row}: {text!r} is not a student's id. Download the file again.",
                    file=file_name,
                    row=row_number,
                    text=identifier,
                )
            )
    login = fields.get("login", "")
    email = fields.get("email") or (login if "@" in login else "")
    variant = _parse_variant(variant_text, file_name, row_number)
    group = fields.get("group") or fields.get("section", "")
    return StudentIdentity(name, lms_id, variant, email, group)


def _read_table(path: Path) -> list[list[str]]:
    """Return the cells: verbatim for Moodle's own download, which is written back."""
    with suppress(OSError, UnicodeError, csv.Error):
        with path.open(encoding="utf-8-sig", newline="") as file:
            reader = csv.reader(file)
            header = next(reader, [])
            rows = list(reader) if find_worksheet_columns(header) else []
        if rows and all(len(row) == len(header) for row in rows):
            return [header, *rows]
    return read_cells(path)


def _read_times(
    rows: list[_Row],
    header: _Header,
    file_name: str,
    field_name: str,
    parse_time: Callable[[str], datetime | None] = parse_worksheet_time,
) -> dict[str, datetime]:
    times = {}
    for row in rows if field_name in header.columns else ():
        text = row.cells[header.columns[field_name]]
        try:
            if time := parse_time(text):
                times[str(row.student.lms_id)] = time
        except ValueError:
            raise ValueError(
                format_text(
                    "{file}, row {row}: the time in {text!r} cannot be read. Download "
                    "the worksheet again, or write the time as in 2027-03-01 18:00.",
                    file=file_name,
                    row=row.number,
                    text=text,
                )
            ) from None
    return times


def _build_canvas_state(table: list[list[str]], header: _Header, rows: list[_Row]) -> LmsState:
    headings = table[header.row_index]
    points = next((row for row in table if "Points Possible" in row), [""] * len(headings))
    return LmsState(
        canvas_students={
            str(row.student.lms_id): [row.student.name, row.cells[header.columns["section"]]]
            for row in rows
        },
        canvas_assignments={
            heading: text
            for heading, text in zip(headings, points, strict=True)
            if CANVAS_ASSIGNMENT_HEADING.fullmatch(heading) and text != "(read only)"
        },
    )


def _find_other_columns(row: list[str]) -> tuple[Lms | None, dict[str, int]]:
    """Return the LMS that wrote the header `row`, and the columns besides name and variant."""
    patterns = {"email": EMAIL_HEADING, "group": GROUP_HEADING}
    columns = {name: i for name, form in patterns.items() for i in _find_columns(row, form)[:1]}
    if worksheet_columns := find_worksheet_columns(row):
        return Lms.MOODLE, columns | worksheet_columns
    headings = [cell.lower() for cell in row]
    if {"id", "section"} <= {*headings} and {"student", "lastname"} & {*headings}:
        fields = {"identifier": "id", "section": "section", "login": "sis login id"}
        indexes = {name: headings.index(text) for name, text in fields.items() if text in headings}
        return Lms.CANVAS, columns | indexes
    return None, columns


def _find_columns(row: list[str], heading: re.Pattern[str]) -> list[int]:
    return [i for i, cell in enumerate(row) if heading.fullmatch("".join(split_words(cell)))]


def _find_header(rows: list[list[str]], file_name: str) -> _Header:
    headers = []
    for row_index, row in enumerate(rows[:MAX_HEADER_ROW]):
        full_name_columns = _find_columns(row, FULL_NAME_HEADING)
        name_columns = full_name_columns[:1] or _find_columns(row, NAME_PART_HEADING)
        variant_columns = _find_columns(row, VARIANT_HEADING)
        if len(variant_columns) > 1:
            raise ValueError(
                format_text(
                    "{file} has more than one column of variants. Keep one.", file=file_name
                )
            )
        lms, columns = _find_other_columns(row)
        if lms is Lms.MOODLE:  # with blind marking, the identifier is the only name
            name_columns = name_columns or [columns["identifier"]]
        if name_columns:
            variant_column = next(iter(variant_columns), None)
            headers.append(_Header(row_index, name_columns, variant_column, lms, columns))
    if not headers:
        raise ValueError(
            format_text(
                "{file} has no column of students' names. Head one column “student” and, to pin "
                "the variants, another “variant”.",
                file=file_name,
            )
        )
    # A title above the header may also read "Students".
    return max(headers, key=lambda header: (bool(header.lms), header.variant_column is not None))


def _parse_variant(text: str, file_name: str, row_number: int) -> int | None:
    try:
        return parse_variant_number(re.sub(r"[.,]0+$", "", text)) if text else None
    except ValueError:
        raise ValueError(
            format_text(
                "{file}, row {row}: the variant {text!r} is not a whole number. Correct it, or "
                "leave it empty.",
                file=file_name,
                row=row_number,
                text=text,
            )
        ) from None


def _validate_students(students: tuple[StudentIdentity, ...], file_name: str) -> None:
    if not students:
        raise ValueError(
            format_text(
                "{file} lists no students. Add a row for each under the header.", file=file_name
            )
        )
    keys = [each.lms_id or (split_words(each.name), each.group, each.email) for each in students]
    key_counts = Counter(keys)
    for student, key in zip(students, keys, strict=True):
        if key_counts[key] > 1:
            raise ValueError(
                format_text(
                    "{file} lists {name} twice. Delete one row or, for namesakes, add a suffix to "
                    "each name, there and in the name of each one's directory.",
                    file=file_name,
                    name=student.name,
                )
            )
