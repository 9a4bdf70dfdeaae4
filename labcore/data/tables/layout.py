"""Location of the table in a file's rows, between the titles and the footer."""

import re
from itertools import zip_longest
from typing import NamedTuple

from labcore.data.tables.cells import Row, TableError, count_nonempty, format_cell
from labcore.data.tables.header import find_header, locate_header
from labcore.data.tables.numerals import is_number, is_text
from labcore.data.tables.sampling import NumericColumns, get_modal_width, has_row_names
from labcore.data.tables.text import WHITESPACE
from labcore.locale import Message

HEAD_ROW_COUNT, TAIL_ROW_COUNT = 120, 20  # the sample of a long file
TYPICAL_ROW_COUNT = 100  # the non-empty rows that show what is typical of the table

_HORIZONTAL_RULE = re.compile(r":?[-–—=_]+:?")  # also matches a dash for "no unit"
_COMMENT = re.compile(r"[#%](?![A-ZА-Я/0]+[!?]|N/A|Н/Д)")  # but not a spreadsheet's #DIV/0!
_COMMA_HINT = Message(
    "decimal_commas", "If its commas are decimal separators, save the file with semicolons."
)
_SPACE_HINT = Message(
    "unquoted_spaces", "Write NA for a missing value, and quote text that contains spaces."
)
_ROW_HINT = Message("correct_row", "Correct the row or the header.")


class Layout(NamedTuple):
    """The column names and the data rows."""

    names: list[str] | None  # one for each column, "" where the header has none; None: no header
    body: list[Row]  # the sampled rows, all of length `width`
    width: int


def find_layout(rows: list[Row], sep: str | None, header: int | bool | None) -> Layout:
    """Split the rows into header and body. `sep` is None for a spreadsheet."""
    if not (rows := _remove_comments([row for row in rows if not _is_blank(row)], header)):
        raise TableError("empty_file", "The file is empty.")
    numeric = NumericColumns(head := rows[:TYPICAL_ROW_COUNT])
    start, end = find_header(head, numeric, sep) if header is None else locate_header(rows, header)
    names, body = _join_header_rows(rows[start:end]), rows[end:]
    if not body:
        raise TableError("no_data_rows", "The file has no rows of data under its header.")
    if not numeric and len(re.findall(r"[\d.]+[ \t,;]", f"{body[-1].cells[0]} ")) > 1:
        raise TableError(
            "unsplit_cell",
            "Row {row} has several numbers in one cell. Pass the separator as sep=, or, "
            "in a spreadsheet, split them with Data > Text to Columns.",
            row=body[-1].number,
        )
    body = _remove_footer(body, numeric)
    width = get_modal_width(head := body[:TYPICAL_ROW_COUNT])
    while names and width > len(names) and not any(count_nonempty(c[width - 1 :]) for _, c in body):
        width -= 1  # a separator at the end of each row, and perhaps of the header
        names = names if names[-1] else names[:-1]
    if names is not None and len(names) == width - 1 and has_row_names(head, sep):
        names = ["", *names]  # R's write.table writes no heading for the row names
    if names is not None and (sep != WHITESPACE or len(names) < width):
        width = len(names)
    _validate_widths(body, width, sep)
    padded_rows = [Row(number, (cells + [""] * width)[:width]) for number, cells in body]
    if names is not None and len(names) != width:
        raise TableError(
            "header_width_mismatch",
            "Row {row} has the wrong number of column names: {name_count}, expected "
            "{column_count}. Put quotation marks round names with spaces.",
            row=rows[start].number,
            name_count=len(names),
            column_count=width,
        )
    return Layout(names, padded_rows, width)


def _is_blank(row: Row) -> bool:
    return all(cell == "" or _HORIZONTAL_RULE.fullmatch(str(cell)) for cell in row.cells)


def _is_comment(row: Row) -> bool:
    if not _COMMENT.match(first := str(row.cells[0])):
        return False
    return first[1:2] in ("", " ") or not any(map(is_number, row.cells[1:]))  # "#1" may name a row


def is_ignorable(row: Row) -> bool:
    """Return whether `row` is empty, a horizontal rule, or a comment."""
    return _is_blank(row) or _is_comment(row)


def _remove_comments(rows: list[Row], header: int | None) -> list[Row]:
    """Remove rows that start with # or %, except a header: `savetxt`'s "# x", or "% fat"."""
    other_rows = [row for row in rows if not _is_comment(row)]
    if len(other_rows) in (0, len(rows)):
        return rows
    width = get_modal_width(other_rows[:TYPICAL_ROW_COUNT])
    wide_rows = (row for row in other_rows if count_nonempty(row.cells) > min(width / 2, width - 1))
    first = next(wide_rows, other_rows[0])
    leading_comments = [row for row in rows if row.number < first.number and _is_comment(row)]
    explicit_header = [row for row in leading_comments if row.number == header]
    for number, cells in explicit_header or leading_comments[-1:]:
        if len(cells) > width and cells[0] in ("#", "%"):
            cells = cells[1:]
        cells = [re.sub(r"^# +", "", str(cells[0])), *cells[1:]]
        count = count_nonempty(cells)
        is_full = len(cells) == width or count == count_nonempty(first.cells) > 1
        is_name = count > 1 and str(cells[0]).startswith("% ") and len(cells) >= width - 2
        if number == header or (is_full or is_name) and not any(map(is_number, cells)):
            return sorted([Row(number, cells), *other_rows])
    return other_rows


def _remove_footer(body: list[Row], numeric: NumericColumns) -> list[Row]:
    """Remove trailing text-only rows, such as a source or a signature."""
    end = len(body)
    while numeric and end > 1 and not numeric.count_types(body[end - 1])[0]:
        end -= 1
    for i, (number, cells) in enumerate(body[end:], end):
        is_single = count_nonempty(cells) == 1 < count_nonempty(body[0].cells)
        # A single string in a label column is an observation whose values are missing.
        is_note = is_single and (len(cells) == 1 or numeric.count_types(body[i])[1] > 0)
        follows_gap = number > body[i - 1].number + 1
        if (is_note or follows_gap) and any(map(is_text, cells[: min(numeric) + 1])):
            return body[:i]
    return body


def _join_header_rows(header_rows: list[Row]) -> list[str] | None:
    """Return the column names, with any units appended: "length, mm"."""
    rows = ([" ".join(format_cell(cell).split()) for cell in row.cells] for row in header_rows)
    names = [", ".join(filter(None, dict.fromkeys(parts))) for parts in zip_longest(*rows)]
    return names if header_rows else None


def _validate_widths(body: list[Row], width: int, sep: str | None) -> None:
    for number, cells in body:
        if count_nonempty(cells[width:]) or (sep == WHITESPACE and len(cells) < width):
            raise TableError(
                "row_width_mismatch",
                "Row {row} has the wrong number of cells: {cell_count}, expected "
                "{column_count}. {hint} To omit the row, pass skip=[{row}].",
                row=number,
                cell_count=len(cells),
                column_count=width,
                hint={",": _COMMA_HINT, WHITESPACE: _SPACE_HINT}.get(sep or "", _ROW_HINT),
            )
