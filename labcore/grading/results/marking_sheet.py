"""Export of `marking.xlsx`, in which the instructor types. `sheet_import` reads it back."""

import errno
import hashlib
import io
import re
from collections.abc import Iterator, Mapping
from pathlib import Path

lazy import xlsxwriter

from labcore.grading.marks import MarkKey
from labcore.grading.results.gradebook import HEADER_FORMAT, Cell, write_row
from labcore.grading.results.publisher import Publisher
from labcore.grading.results.sheet_layout import COLUMN_WIDTHS, Row, compute_row_layout
from labcore.grading.runs import NO_VERSION
from labcore.grading.scoring import StudentGrades, TaskGrade, group_by_task
from labcore.grading.sheet_import import SHEET_FILE, format_row_id
from labcore.grading.similarity.report import NearCopy
from labcore.grading.student_marks import list_student_marks
from labcore.locale import format_text
from labcore.workbook.digests import compute_file_digest
from labcore.workbook.model_answers import Rubric, get_model_answer, get_rubric
lazy from labcore.grading.results.sheet_update import has_own_content, update_workbook

MAX_ANSWER_LENGTH = 16_000  # a cell holds 32,767 UTF-16 units, and a character may take two


def _format_near_copy(near_copy: NearCopy) -> str:
    sources = ", ".join(
        format_text("the model answer ({overlap:.0%})", overlap=overlap)
        if name is None
        else f"{name} ({overlap:.0%})"
        for name, overlap in near_copy.overlaps
    )
    if count := near_copy.source_count - len(near_copy.overlaps):
        return format_text("Near-copy of {sources} and {count} more", sources=sources, count=count)
    return format_text("Near-copy of {sources}", sources=sources)


def _format_flag(grade: TaskGrade, near_copy: NearCopy | None) -> str:
    sentences = []
    if grade.mark.text and grade.points is None:
        sentences = [format_text("Type a number from 0 to {points:g}.", points=grade.task.points)]
    elif grade.needs_recheck:
        sentences = [format_text("Changed: see recheck.")]
    elif grade.is_excused or (grade.needs_review and grade.points is None):
        sentences = [str(grade.run.result.messages[0])]
    elif grade.task.is_manual and not grade.mark.is_marked and grade.points is not None:
        sentences = [grade.run.result.format_messages(), format_text("Counts as 0.")]
    return " ".join(sentences + ([_format_near_copy(near_copy)] if near_copy else []))


def _shorten_answer(answer: str) -> str:
    if len(answer) <= MAX_ANSWER_LENGTH:
        return answer
    notice = format_text("[Cut short. The student's page has the whole answer.]")
    return f"{notice}\n{answer[:MAX_ANSWER_LENGTH]}"


def _build_student_rows(student: StudentGrades, page_path: str) -> Iterator[Row]:
    for row in list_student_marks(student):
        mark, signature = row.mark, student.record.signature.digest
        points = row.points if mark.text else None
        cells: dict[str, Cell] = {
            "question": str(row.label),
            "student": student.record.name,
            "instruction": str(row.instruction),
            "mark": mark.text if points is None else points,
            "max": row.max_points or "",
            "comment": mark.comment,
            "id": format_row_id(
                row.key, NO_VERSION, mark.revision, points, row.max_points, signature
            ),
        }
        yield Row(cells, (), page_path)


def _build_cells(student: StudentGrades, grade: TaskGrade) -> dict[str, Cell]:
    mark = grade.mark
    points = grade.points if mark.is_marked else None
    recheck = format_text(
        "Changed since you marked it. Give another mark, or clear this cell to keep it."
    )
    return {
        "question": grade.label,
        "student": student.record.name,
        "answer": _shorten_answer(grade.run.answer),
        "diagnosis": grade.run.result.format_messages(),
        "automatic": "" if grade.needs_review else grade.automatic_points,
        "mark": mark.text if points is None else points,
        "max": grade.task.points,
        "comment": mark.comment,
        "recheck": recheck if grade.needs_recheck else "",
        "id": format_row_id(
            grade.key,
            grade.run.version,
            mark.revision,
            points,
            grade.task.points,
            student.record.signature.digest,
        ),
    }


def _unwrap_lines(markdown: str) -> str:
    """Remove the line breaks inside paragraphs, since a cell wraps its text itself."""
    return re.sub(r"(?<=\S)\n(?![\n*$-]|\d+\.)\s*", " ", markdown)


def _build_sheets(
    students: list[StudentGrades],
    page_paths: Mapping[str, str],
    near_copies: Mapping[MarkKey, NearCopy],
) -> dict[str, list[Row]]:
    sheets: dict[str, list[Row]] = {title: [] for title in COLUMN_WIDTHS}
    for column in group_by_task(students):
        exercise, task = column[0][1].exercise, column[0][1].task
        title, guide = "Automatic", {}
        if task.is_manual:
            title = "Figures" if task.figures_from else "Answers"
            guide["model answer"] = _unwrap_lines(get_model_answer(exercise, task))
            rubric = Rubric(column[0][1].rubric, get_rubric(exercise, task).notes)
            guide["rubric"] = rubric.to_markdown()
            column.sort(key=lambda pair: not (pair[1].run.answer or pair[1].run.figures))
        for student, grade in column:
            cells = _build_cells(student, grade)
            cells["flag"] = _format_flag(grade, near_copies.get(grade.key))
            figures = grade.run.figures if task.is_manual else ()
            if grade.run.answer or figures:  # an empty answer's row stays short
                cells.update(guide)
            page_path = page_paths[student.id] if task.is_manual else None
            sheets[title].append(Row(cells, figures, page_path))
    rows = (row for s in students for row in _build_student_rows(s, page_paths[s.id]))
    sheets["Students"] = sorted(rows, key=lambda row: row.cells["question"], reverse=True)
    return {title: rows for title, rows in sheets.items() if rows}


def _render_workbook(sheets: dict[str, list[Row]], state_directory: Path) -> bytes:
    buffer = io.BytesIO()
    with xlsxwriter.Workbook(buffer, {"constant_memory": True}) as workbook:

        def add_format(**properties: object) -> object:
            base = {"valign": "top", "text_wrap": True, "border": 1, "border_color": "#CCCCCC"}
            return workbook.add_format(base | properties)

        plain, header = add_format(), workbook.add_format({**HEADER_FORMAT})
        link = add_format(font_color="#0B5CAD", underline=1)
        # The text format stops a spreadsheet from converting 50% to 0.5, a comment's minus sign to
        # a formula and, in a locale with decimal commas, 1.5 to a date.
        editable = {"bg_color": "#FFF9E0", "num_format": "@"}
        formats = {
            "automatic": add_format(align="center"),
            "max": add_format(align="center"),
            "mark": add_format(**editable, align="center"),
            "comment": add_format(**editable),
            "flag": add_format(font_color="#B4500A"),
            "id": add_format(font_color="#999999", text_wrap=False),
        }
        for title, rows in sheets.items():
            widths, sheet = COLUMN_WIDTHS[title], workbook.add_worksheet(title)
            write_row(sheet, 0, list(widths), *[header] * len(widths))
            for column_index, width in enumerate(widths.values()):
                sheet.set_column(column_index, column_index, width)
            for index, row in enumerate(rows, start=1):
                cells = [row.cells.get(heading, "") for heading in widths]
                write_row(sheet, index, cells, *(formats.get(heading, plain) for heading in widths))
                if row.page_path:
                    url = f"external:{row.page_path}"
                    sheet.write_url(index, 1, url, link, str(row.cells["student"]))
                height, placements = compute_row_layout(row, widths)
                sheet.set_row_pixels(index, height)
                for figure, heading, scale, y_offset in placements:
                    options: dict[str, object] = {
                        "x_scale": scale,
                        "y_scale": scale,
                        "x_offset": 4,
                        "y_offset": y_offset,
                    }
                    options |= {"object_position": 1, "description": figure.format_alt_text()}
                    column_index = list(widths).index(heading)
                    sheet.insert_image(
                        index, column_index, figure.get_path(state_directory), options
                    )
            sheet.ignore_errors({"number_stored_as_text": "A1:Z1048576"})
            sheet.freeze_panes(1, 2)
            sheet.set_zoom(90)
            sheet.autofilter(0, 0, len(rows), len(widths) - 1)
    return buffer.getvalue()


def publish_sheet(
    publisher: Publisher,
    students: list[StudentGrades],
    page_paths: Mapping[str, str],
    near_copies: Mapping[MarkKey, NearCopy],
    imported_digest: str | None,
) -> bool:
    """Write the marking sheet, and return whether it is up to date.

    Args:
        publisher: Writes the file.
        students: The result of `compute_scores`.
        page_paths: The feedback pages to link to, by student id.
        near_copies: The answers to flag.
        imported_digest: The digest of the file when it was imported. If the file has been saved
            since, it holds edits that the store lacks, and is treated as in use.
    """
    sheets = _build_sheets(students, page_paths, near_copies)
    path = publisher.output_directory / SHEET_FILE

    def render_unless_saved() -> bytes:
        if path.exists() and has_own_content(path):
            content = update_workbook(path, sheets, publisher.state_directory)
        else:
            content = _render_workbook(sheets, publisher.state_directory)
        if path.exists() and compute_file_digest(path) != imported_digest:
            raise PermissionError(errno.EACCES, "saved since the import")
        return content

    digest = hashlib.sha256()  # row by row, since each repeats the model answer
    for row in (row for rows in sheets.values() for row in rows):
        digest.update(repr(row).encode())
    return publisher.publish_file(SHEET_FILE, digest.hexdigest(), render_unless_saved)
