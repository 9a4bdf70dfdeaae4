"""The cell and row types, the error and the size limits that all formats share."""

from collections.abc import Iterable
from typing import NamedTuple

from labcore.locale import Message, Parameter, format_text

MAX_BYTES = 250 * 2**20  # of a file, and of a workbook's uncompressed content
MAX_CELLS = 30_000_000
MAX_COLUMNS = 20_000

type Cell = str | float  # a float is a spreadsheet's numeric cell


class Row(NamedTuple):
    """One row of a file."""

    number: int  # from 1, as an editor or a spreadsheet shows it
    cells: list[Cell]


class TableError(ValueError):
    """A file is unreadable as a table, or is ambiguous. `message.id` identifies the cause."""

    file_name = ""

    def __init__(self, id: str, template: str, /, **parameters: Parameter) -> None:
        super().__init__(id, template)
        self.message = Message(id, template, **parameters)

    def __str__(self) -> str:
        text = str(self.message).rstrip()  # a trailing hint may be empty
        name = self.file_name
        return format_text("{file}: {message}", file=name, message=text) if name else text


class IrregularRowsError(Exception):
    """The sample does not describe the other rows, so every row must be sampled."""


def convert_cell(value: object) -> Cell:
    """Return a value that calamine or pandas has read as a float or a stripped string."""
    if isinstance(value, int | float):
        return str(value).upper() if isinstance(value, bool) else float(value)
    return str(getattr(value, "value", value)).strip().replace("\r\n", "\n")  # #N/A is an enum


def format_cell(cell: Cell) -> str:
    """Return `cell` as a spreadsheet displays it: 7 rather than 7.0."""
    return cell if isinstance(cell, str) else f"{cell:.15g}"


def count_nonempty(cells: Iterable[Cell]) -> int:
    """Return the number of non-empty `cells`."""
    return sum(cell != "" for cell in cells)


def validate_size(byte_count: int) -> None:
    """Raise `TableError` if `byte_count` exceeds `MAX_BYTES`."""
    if byte_count > MAX_BYTES:
        raise TableError(
            "file_too_large",
            "The file holds {megabytes:.0f} MB, and the limit is {max_megabytes} MB. "
            "Save a part of it, or load it with pandas.",
            megabytes=byte_count / 2**20,
            max_megabytes=MAX_BYTES >> 20,
        )


def validate_shape(row_count: int, column_count: int) -> None:
    """Raise `TableError` if the shape exceeds `MAX_CELLS` or `MAX_COLUMNS`."""
    if row_count * column_count > MAX_CELLS or column_count > MAX_COLUMNS:
        raise TableError(
            "table_too_large",
            "The table spans {row_count:,} × {column_count:,} cells, and the limits are "
            "{max_cells:,} cells and {max_columns:,} columns. Delete stray cells far "
            "from the table, or save a part of it.",
            row_count=row_count,
            column_count=column_count,
            max_cells=MAX_CELLS,
            max_columns=MAX_COLUMNS,
        )
