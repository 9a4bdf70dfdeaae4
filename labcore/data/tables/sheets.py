"""Conversion of spreadsheets (xlsx, xls, ods) to rows of cells."""

import io
import re
import zipfile
from collections.abc import Collection, Iterator
from contextlib import contextmanager

import numpy as np
lazy import pandas as pd
lazy import python_calamine as calamine
lazy from python_calamine import CalamineSheet, CalamineWorkbook

from labcore.data.tables.cells import Row, TableError, convert_cell, validate_shape, validate_size
from labcore.data.tables.formats import build_unsupported_error
from labcore.data.tables.layout import HEAD_ROW_COUNT, TAIL_ROW_COUNT, Layout, is_ignorable
from labcore.data.tables.numerals import NumberFormat, is_number

SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # zip (xlsx, ods) and OLE (xls)

type SheetId = str | int | None  # a name, or an index from 0

_DIMENSION = re.compile(rb'<dimension ref="(?:\w+:)?([A-Z]{1,3})(\d+)"')


@contextmanager
def _open_workbook(data: bytes) -> Iterator[tuple[CalamineWorkbook, bool]]:
    """Yield the workbook and whether it is an ods file. Convert calamine's errors in the block."""
    try:
        is_ods = data.startswith(SIGNATURES[0]) and "content.xml" in _list_validated_parts(data)
        yield CalamineWorkbook.from_filelike(io.BytesIO(data)), is_ods
    except (calamine.CalamineError, zipfile.BadZipFile) as error:
        raise TableError(
            "spreadsheet_unreadable",
            "The file cannot be opened as a spreadsheet ({cause}). Save it again as "
            "xlsx or CSV, without a password.",
            cause=str(error),
        ) from None


def list_data_sheets(data: bytes) -> list[str]:
    """Return the names of the visible sheets with numbers or, if none has any, with text."""
    with _open_workbook(data) as (workbook, _):
        return [sheet.name for sheet in _load_candidates(workbook, True, load_merged_cells=False)]


class Sheet:
    """The cells of `sheet` or, if that is None, of the only non-empty visible sheet.

    With `numeric`, text-only sheets are ignored if another sheet has numbers.
    """

    sep = None

    def __init__(self, data: bytes, sheet: SheetId, numeric: bool, sample_all: bool) -> None:
        with _open_workbook(data) as (workbook, is_ods):
            worksheet = _select_sheet(workbook, sheet, numeric, load_merged_cells=not is_ods)
        last_row, last_column = worksheet.end or (0, 0)
        validate_shape(last_row + 1, last_column + 1)
        grid: list[list] = worksheet.to_python(skip_empty_area=False, preserve_errors=True)
        self._grid = grid
        # A cell merged down several rows, such as a group's name, belongs to each of them.
        for (top, left), (bottom, _) in [] if is_ods else worksheet.merged_cell_ranges:
            for row in grid[top + 1 : bottom + 1] if left <= last_column else ():
                row[left] = grid[top][left]
        self._used_numbers = used = [
            number
            for number, row in enumerate(grid, 1)
            if type(row[0]) is float or not is_ignorable(self._get_row(number))
        ]
        is_complete = sample_all or len(used) <= HEAD_ROW_COUNT
        head_end = len(grid) if is_complete else used[HEAD_ROW_COUNT - 1]
        numbers = sorted({*range(1, head_end + 1), *used[-TAIL_ROW_COUNT:]})
        self.sample = [*map(self._get_row, numbers)]

    def _get_row(self, number: int) -> Row:
        return Row(number, [*map(convert_cell, self._grid[number - 1])])

    def read_columns(
        self, layout: Layout, skip: Collection[int], number_format: NumberFormat
    ) -> tuple[list[pd.Series], np.ndarray]:
        """Return the body's columns, as numbers where all are plain, and its row numbers."""
        unsampled = set(self._used_numbers).difference(skip, (row.number for row in self.sample))
        numbers = sorted(unsampled.union(row.number for row in layout.body))
        rows, columns = (self._grid[number - 1] for number in numbers), []
        for j, cells in enumerate(zip(*rows, strict=True)):
            values = [np.nan if cell == "" else cell for cell in cells]
            if j in number_format.plain_indices and set(map(type, values)) <= {float, int}:
                columns.append(pd.Series(np.array(values, dtype=float)))
            else:
                columns.append(pd.Series([*map(convert_cell, cells)], dtype=object))
        return columns, np.array(numbers)


def _list_validated_parts(data: bytes) -> list[str]:
    """Return the zip's member names. Reject an oversized workbook before calamine allocates it."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        validate_size(sum(part.file_size for part in archive.infolist()))
        for name in (names := archive.namelist()):
            with archive.open(name) as part:
                if last_cell := _DIMENSION.search(part.read(4096)):
                    letters = enumerate(reversed(last_cell[1]))
                    validate_shape(int(last_cell[2]), sum((c - 64) * 26**i for i, c in letters))
    if not any(name.startswith(("xl/", "content.xml")) for name in names):
        raise build_unsupported_error("DOCX" if "word/document.xml" in names else "ZIP")
    return names


def _select_sheet(
    workbook: CalamineWorkbook, sheet: SheetId, numeric: bool, load_merged_cells: bool
) -> CalamineSheet:
    names = workbook.sheet_names
    if sheet is None and (candidates := _load_candidates(workbook, numeric, load_merged_cells)):
        if len(candidates) == 1:
            return candidates[0]
        raise TableError(
            "ambiguous_sheet",
            "The file has several sheets: {names}. Choose one, as in sheet={name!r}.",
            names=", ".join(repr(candidate.name) for candidate in candidates),
            name=candidates[0].name,
        )
    name = dict(enumerate(names)).get(sheet or 0) if isinstance(sheet, int | None) else sheet
    if name is None or name not in names:
        raise TableError(
            "unknown_sheet",
            "The file has no sheet {sheet!r}. Pass one of {names} as sheet=.",
            sheet=sheet or 0,
            names=str(names),
        )
    return workbook.get_sheet_by_name(name, load_merged_cells=load_merged_cells)


def _load_candidates(
    workbook: CalamineWorkbook, numeric: bool, load_merged_cells: bool
) -> list[CalamineSheet]:
    visible_sheets = (
        workbook.get_sheet_by_name(metadata.name, load_merged_cells=load_merged_cells)
        for metadata in workbook.sheets_metadata
        if metadata.typ == calamine.SheetTypeEnum.WorkSheet
        and metadata.visible == calamine.SheetVisibleEnum.Visible
    )
    candidates = [candidate for candidate in visible_sheets if candidate.start is not None]
    if numeric and len(candidates) > 1:
        return [*filter(_has_numbers, candidates)] or candidates
    return candidates


def _has_numbers(sheet: CalamineSheet) -> bool:
    return any(is_number(convert_cell(value)) for row in sheet.iter_rows() for value in row)
