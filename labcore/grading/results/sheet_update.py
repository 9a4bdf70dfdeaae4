"""The update in place of a marking sheet to which the instructor has added cells or sheets.

No cell moves, so the instructor's formulas stay valid. New rows are appended. This is several times
slower than a fresh export.
"""

import io
import re
import warnings
from collections.abc import Iterator, Mapping
from pathlib import Path

from python_calamine import CalamineWorkbook
lazy from openpyxl import load_workbook
lazy from openpyxl.cell import Cell as SheetCell
lazy from openpyxl.drawing.image import Image
lazy from openpyxl.drawing.spreadsheet_drawing import AnchorMarker, TwoCellAnchor
lazy from openpyxl.styles import Alignment, Font, PatternFill
lazy from openpyxl.utils import get_column_letter
lazy from openpyxl.utils.units import pixels_to_EMU, pixels_to_points
lazy from openpyxl.worksheet.worksheet import Worksheet

from labcore.grading.results.gradebook import Cell
from labcore.grading.results.sheet_layout import COLUMN_WIDTHS, Row, compute_row_layout
from labcore.grading.sheet_import import REQUIRED_COLUMNS, get_row_key, truncate_cell

HEADINGS = frozenset(heading for widths in COLUMN_WIDTHS.values() for heading in widths)
# Control characters, and text that reads as the escape of one.
_NEEDS_ESCAPE = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")


def has_own_content(path: Path) -> bool:
    """Return whether the workbook at `path` has a sheet, a column or a row that no export has."""
    with CalamineWorkbook.from_path(path) as workbook:
        for title in workbook.sheet_names:
            if title not in COLUMN_WIDTHS:
                return True
            sheet = workbook.get_sheet_by_name(title, load_merged_cells=False)
            header, *rows = sheet.to_python() or [[]]
            if (
                "id" not in header
                or not HEADINGS.issuperset(header)
                or len(set(header)) < len(header)
            ):
                return True
            index = header.index("id")
            if any(not get_row_key(str(row[index])) and any(row) for row in rows):
                return True
    return False


def _write_cell(cell: SheetCell, value: Cell) -> None:
    if isinstance(value, str):
        cell.value = (
            _NEEDS_ESCAPE.sub(lambda m: f"_x{ord(m[0]):04X}_", truncate_cell(value)) or None
        )
        cell.data_type = "s" if value else "n"  # never a formula
    else:
        cell.value = value


class _Table:
    """The part of a worksheet that the export owns: the columns with its headings."""

    def __init__(self, sheet: Worksheet, header_index: int, state_directory: Path) -> None:
        self.sheet, self.header_index, self.state_directory = sheet, header_index, state_directory
        cells = reversed(sheet[header_index])  # the leftmost of two equal headings is the export's
        headings = {str(cell.value).strip().casefold(): cell.column for cell in cells}
        self.columns = {name: index for name, index in headings.items() if name in HEADINGS}
        self.last_index = sheet.max_row

    def list_rows(self) -> Iterator[tuple[int, tuple[str, ...]]]:
        """Yield the 1-based index and the key of each exported row."""
        for index in range(self.header_index + 1, self.last_index + 1):
            if key := get_row_key(str(self.sheet.cell(index, self.columns["id"]).value)):
                yield index, key

    def remove_figures(self, row_indices: set[int]) -> None:
        """Remove the images that an export put into these rows."""
        columns = {self.columns.get("figures"), self.columns.get("answer")}
        self.sheet._images[:] = [  # openpyxl has no public way to remove an image
            image
            for image in self.sheet._images
            if not (marker := getattr(image.anchor, "_from", None))
            or marker.row + 1 not in row_indices
            or marker.col + 1 not in columns
        ]

    def append_row(self) -> int:
        """Format an empty row below all others, and return its index."""
        self.last_index += 1
        for heading, column in self.columns.items():
            cell = self.sheet.cell(self.last_index, column)
            cell.alignment = Alignment(vertical="top", wrap_text=heading != "id")
            if heading in ("mark", "comment"):
                cell.fill, cell.number_format = PatternFill("solid", "FFF9E0"), "@"
        if reference := self.sheet.auto_filter.ref:
            self.sheet.auto_filter.ref = re.sub(r"\d+$", str(self.last_index), reference)
        return self.last_index

    def write_row(self, index: int, row: Row, widths: Mapping[str, int]) -> None:
        """Replace the export's cells and figures in the row at `index`."""
        for heading in self.columns.keys() & widths.keys():
            _write_cell(self.sheet.cell(index, self.columns[heading]), row.cells.get(heading, ""))
        if row.page_path:
            self.sheet.cell(index, self.columns["student"]).hyperlink = row.page_path
        height, placements = compute_row_layout(row, widths)
        self.sheet.row_dimensions[index].height = pixels_to_points(height)
        for figure, heading, scale, y_offset in placements:
            if heading in self.columns:
                corners = (
                    (4, y_offset),
                    (4 + scale * figure.width, y_offset + scale * figure.height),
                )
                markers = (
                    AnchorMarker(
                        self.columns[heading] - 1, pixels_to_EMU(x), index - 1, pixels_to_EMU(y)
                    )
                    for x, y in corners
                )
                image = Image(io.BytesIO(figure.get_path(self.state_directory).read_bytes()))
                self.sheet.add_image(image, TwoCellAnchor("twoCell", *markers))


def _find_header_index(sheet: Worksheet) -> int | None:
    for index, values in enumerate(sheet.iter_rows(values_only=True), start=1):
        if {str(value).strip().casefold() for value in values} >= REQUIRED_COLUMNS:
            return index
    return None


def _write_header(sheet: Worksheet, widths: Mapping[str, int]) -> None:
    for column, (heading, width) in enumerate(widths.items(), start=1):
        sheet.cell(1, column, heading).font = Font(bold=True)
        sheet.column_dimensions[get_column_letter(column)].width = width
    sheet.freeze_panes = "C2"


def update_workbook(path: Path, sheets: Mapping[str, list[Row]], state_directory: Path) -> bytes:
    """Return the workbook at `path` with the rows of `sheets`, which are indexed by title.

    A row that is no longer exported stays as it is, with the instructor's cells.
    """
    with warnings.catch_warnings(action="ignore"):  # about extensions that openpyxl drops
        workbook = load_workbook(path, rich_text=True)
    rows = {
        get_row_key(str(row.cells["id"])): (title, row) for title in sheets for row in sheets[title]
    }
    tables: dict[str, _Table] = {}
    written_keys: set[tuple[str, ...]] = set()
    for sheet in workbook.worksheets:
        if header_index := _find_header_index(sheet):
            table = tables[sheet.title] = _Table(sheet, header_index, state_directory)
            keys = {index: key for index, key in table.list_rows() if key in rows}
            table.remove_figures(set(keys))
            for index, key in keys.items():
                table.write_row(index, rows[key][1], COLUMN_WIDTHS[rows[key][0]])
            written_keys.update(keys.values())
    for key, (title, row) in rows.items():
        if key not in written_keys:
            if title not in tables:
                _write_header(sheet := workbook.create_sheet(title), COLUMN_WIDTHS[title])
                tables[title] = _Table(sheet, 1, state_directory)
            tables[title].write_row(tables[title].append_row(), row, COLUMN_WIDTHS[title])
    buffer = io.BytesIO()
    workbook.save(buffer)
    return buffer.getvalue()
