"""`gradebook.csv` and `gradebook.xlsx`: a row for each student, a column for each task."""

import csv
import io
import re
from pathlib import Path

lazy import xlsxwriter
lazy from xlsxwriter.worksheet import Worksheet

from labcore.grading.results.publisher import Publisher
from labcore.grading.scoring import StudentGrades
from labcore.locale import format_text
from labcore.workbook.course import Course

COLUMNS = ("student", "variant", "score", "max_score", "status")
TEXT_COLUMNS = ("student", "status", "email", "group", "waiver", "adjustment_reason")
FORMULA_GUARD = re.compile(r"(^|;)'(?=[\s\"]*[=+@-])")  # as `_format_csv_cell` inserts it
HEADER_FORMAT = frozendict(bold=True, bg_color="#E8EDF2", bottom=1, text_wrap=True, valign="top")

type Cell = str | float


def _build_extra_columns(course: Course, students: list[StudentGrades]) -> dict[str, list[Cell]]:
    """Return the columns that follow the tasks, by heading. Each is present only if it is used."""
    columns: dict[str, list[Cell]] = {}
    identities = [student.record.identity for student in students]
    if any(identity.lms_id or identity.email or identity.group for identity in identities):
        columns["id"] = [identity.lms_id or "" for identity in identities]
        columns["email"] = [identity.email for identity in identities]
        columns["group"] = [s.record.identity.group or s.record.team for s in students]
    if course.defence_points:
        columns["defence"] = [_fill_pending(student.defence_points) for student in students]
    has_adjustment = any(student.adjustment_mark.text for student in students)
    if course.deadline or has_adjustment or any(s.days_late != 0 for s in students):
        waived, unknown = format_text("waived"), format_text("unknown")
        columns["days_late"] = [unknown if s.days_late is None else s.days_late for s in students]
        columns["score_before_penalty"] = [student.score_before_penalty for student in students]
        columns["penalty"] = [student.penalty for student in students]
        columns["waiver"] = [(s.waiver.comment or waived) if s.is_waived else "" for s in students]
        columns["adjustment"] = [_fill_pending(student.adjustment) for student in students]
        columns["adjustment_reason"] = [student.adjustment_mark.comment for student in students]
    return columns


def _fill_pending(points: float | None) -> Cell:
    return format_text("pending") if points is None else points


def _build_rows(course: Course, students: list[StudentGrades]) -> list[list[Cell]]:
    extra_columns, excused = _build_extra_columns(course, students), format_text("not set")
    labels = (grade.label for grade in students[0].tasks)
    rows: list[list[Cell]] = [[*COLUMNS, *labels, *extra_columns]]
    for student, *extra_cells in zip(students, *extra_columns.values(), strict=True):
        variants = student.record.variants
        variant = variants[0] if len(variants) == 1 else student.format_variants()
        totals = student.score, student.max_score, student.format_status()
        points = [excused if g.is_excused else _fill_pending(g.points) for g in student.tasks]
        rows.append([student.record.name, variant, *totals, *points, *extra_cells])
    return rows


def read_published_gradebook(output_directory: Path) -> dict[str, dict[str, str]]:
    """Return the rows of `gradebook.csv` by student name, or {} if it is missing or malformed."""
    try:
        with (output_directory / "gradebook.csv").open(encoding="utf-8-sig", newline="") as file:
            rows = csv.DictReader(file, restval="")
            return {FORMULA_GUARD.sub(r"\1", row["student"]): row for row in rows}
    except OSError, ValueError, KeyError, csv.Error:
        return {}


def _format_csv_cell(cell: Cell) -> str:
    """Return `cell` as text, with an apostrophe before whatever could start a formula."""
    if not isinstance(cell, str):
        return f"{cell:.15g}"
    # In locales where Excel splits at semicolons, a cell also starts after each of those.
    return re.sub(r"(^|;)(?=[\s\"]*[=+@-])", r"\1'", cell)


def render_csv(rows: list[list[Cell]]) -> bytes:
    """Return `rows` as CSV in which no text is a formula."""
    buffer = io.StringIO()
    csv.writer(buffer).writerows(map(_format_csv_cell, row) for row in rows)
    return buffer.getvalue().encode("utf-8-sig")  # Excel needs the BOM to detect UTF-8


def write_row(sheet: Worksheet, row_index: int, cells: list[Cell], *formats: object) -> None:
    """Write `cells` by their types. `Worksheet.write` always parses {=…} as a formula."""
    for column_index, (cell, cell_format) in enumerate(zip(cells, formats, strict=True)):
        if cell == "":
            sheet.write_blank(row_index, column_index, None, cell_format)
        else:
            write_cell = sheet.write_string if isinstance(cell, str) else sheet.write_number
            write_cell(row_index, column_index, cell, cell_format)


def _render_xlsx(rows: list[list[Cell]]) -> bytes:
    buffer = io.BytesIO()
    with xlsxwriter.Workbook(buffer) as workbook:
        sheet, add_format = workbook.add_worksheet("Gradebook"), workbook.add_format
        center = {"align": "center"}
        left_header, header = add_format({**HEADER_FORMAT}), add_format({**HEADER_FORMAT, **center})
        number = add_format(center)
        variant = add_format({"num_format": "0", **center})  # otherwise 15 digits show as 1E+14
        pending = add_format({"bg_color": "#FFF3C4", **center})
        pending_text = format_text("pending")
        headers = [left_header if name in TEXT_COLUMNS else header for name in rows[0]]
        write_row(sheet, 0, rows[0], *headers)
        for index, row in enumerate(rows[1:], start=1):
            formats = [
                None if name in TEXT_COLUMNS else pending if cell == pending_text else number
                for name, cell in zip(rows[0], row, strict=True)
            ]
            write_row(sheet, index, row, None, variant, *formats[2:])
        sheet.set_row(0, 62)
        for column, name in enumerate(rows[0]):
            is_task = str(name)[0].isdigit()
            width = 15 if is_task else max(len(str(row[column])) for row in rows) + 4
            sheet.set_column(column, column, min(width, 70))
        sheet.freeze_panes(1, 1)
        sheet.autofilter(0, 0, len(rows) - 1, len(rows[0]) - 1)
    return buffer.getvalue()


def publish_gradebook(publisher: Publisher, course: Course, students: list[StudentGrades]) -> None:
    """Write both forms of the gradebook."""
    rows = _build_rows(course, students)
    publisher.publish_file("gradebook.csv", rows, lambda: render_csv(rows))
    publisher.publish_file("gradebook.xlsx", rows, lambda: _render_xlsx(rows))
