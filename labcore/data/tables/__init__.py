"""The table reader, which infers a file's format and layout. docs/tables.md gives the rules.

`layout` finds the table in a bounded sample of rows. `delimited` or `sheets` then reads the body
once, and `columns` parses the cells that are not plain numbers. `assembly` runs those steps.
"""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

lazy import pandas as pd

from labcore.data.errors import hide_traceback
from labcore.data.tables import formats, sheets
from labcore.data.tables.assembly import ReadOptions, assemble_table
from labcore.data.tables.cells import IrregularRowsError, TableError, format_cell, validate_size
from labcore.data.tables.delimited import DelimitedFile
from labcore.data.tables.matlab import is_matlab_file, read_matrices
from labcore.data.tables.text import decode_text, resolve_separator, split_rows
from labcore.locale import format_text

__all__ = ["TableError", "list_data_sheets", "read_cells", "read_table"]


@hide_traceback()
def read_table(
    path: str | os.PathLike[str],
    *,
    sheet: str | int | None = None,
    matrix: str | Iterable[str] = (),
    encoding: str | None = None,
    sep: str | None = None,
    decimal: str | None = None,
    header: int | bool | None = None,
    index: bool | None = None,
    skip: int | Iterable[int] | None = None,
    missing: str | float | Iterable[str | float] = (),
    text: str | Iterable[str] = (),
    locate: bool = False,
) -> pd.DataFrame:
    """Read a text, spreadsheet, .mat, ARFF, Stata or SPSS file, with one observation in each row.

    Most files need no option. Row numbers start at 1, as in an editor or a spreadsheet.

    Args:
        path: The file. Its content determines the format.
        sheet: A spreadsheet's sheet, by name or by index from 0.
        matrix: The variable of a .mat file, or several to stack with their names as `group`.
        encoding: The encoding of a text file.
        sep: The separator of a text file. " " is any run of spaces and tabs.
        decimal: The decimal separator, "." or ",", for numbers such as 1,234.
        header: The number of the row with the column names, or False if there is none.
        index: Whether the first column holds the row names.
        skip: The numbers of the rows to omit. Any value, even [], disables the check for totals.
        missing: Additional strings or codes for a missing value, such as -999.
        text: The names of the columns to keep as strings.
        locate: Whether to put the file's "row_numbers", and a spreadsheet's "column_letters" by
            column name, into the result's `attrs`. A .mat file has neither.

    Returns:
        A table of shape (n, k), with a column of numbers or of strings for each variable.

    Raises:
        ValueError: The file is unreadable, exceeds a limit, or is ambiguous. The message names the
            row and the option that resolves the ambiguity.
        FileNotFoundError: `path` does not exist.

    Examples:
        >>> table = read_table("parts.xlsx", sheet="Variant 7")  # doctest: +SKIP
    """
    if decimal not in (None, ".", ","):
        raise TableError(
            "invalid_decimal", "decimal= must be '.' or ',', not {value}.", value=repr(decimal)
        )
    skipped_rows = None if skip is None else frozenset(map(int, _to_list(skip)))
    missing_values = frozenset(map(format_cell, _to_list(missing)))
    options = ReadOptions(
        decimal, header, index, skipped_rows, missing_values, frozenset(_to_list(text)), locate
    )
    with _read_bytes(path) as data:
        if format_name := formats.identify_format(data):
            return formats.read_format(data, format_name)
        if is_matlab_file(data, Path(path).suffix.lower()):
            return read_matrices(data, _to_list(matrix))
        for sample_all in (False, True):
            with suppress(IrregularRowsError):
                if data.startswith(sheets.SIGNATURES):
                    source = sheets.Sheet(data, sheet, numeric=True, sample_all=sample_all)
                    return assemble_table(source, options)
                return assemble_table(DelimitedFile(data, encoding, sep, sample_all), options)
        raise TableError(
            "irregular_rows",
            "The rows cannot be split into cells. Check the quotation marks, or pass sep=.",
        )


def list_data_sheets(path: str | os.PathLike[str]) -> list[str]:
    """Return the names of the sheets among which `read_table` chooses; [] for other formats."""
    with _read_bytes(path) as data:
        return sheets.list_data_sheets(data) if data.startswith(sheets.SIGNATURES) else []


@hide_traceback()
def read_cells(
    path: str | os.PathLike[str],
    *,
    sheet: str | int | None = None,
    encoding: str | None = None,
    sep: str | None = None,
) -> list[list[str]]:
    """Read a text file or spreadsheet as strings, with no detection of a header or of numbers.

    Args:
        path: The file. Its content determines the format.
        sheet: A spreadsheet's sheet, by name or by index from 0.
        encoding: The encoding of a text file.
        sep: The separator of a text file. Spaces separate cells only with " ".

    Returns:
        Rows of equal length, empty ones included, with each cell stripped of whitespace. The text
        007 stays "007", and a spreadsheet's number 7 is "7".
    """
    with _read_bytes(path) as data:
        if data.startswith(sheets.SIGNATURES):
            rows = sheets.Sheet(data, sheet, numeric=False, sample_all=True).sample
        elif format_name := formats.identify_format(data):
            raise formats.build_unsupported_error(format_name)
        else:
            rows = split_rows(*resolve_separator(decode_text(data, encoding), sep, numeric=False))
    width = max((len(row.cells) for row in rows), default=0)
    return [[*map(format_cell, cells), *[""] * (width - len(cells))] for _, cells in rows]


@contextmanager
def _read_bytes(path: str | os.PathLike[str]) -> Iterator[bytes]:
    """Yield the file's content, and add its name to a `TableError` raised in the block."""
    file = Path(path).expanduser()
    if not file.exists():
        raise FileNotFoundError(
            format_text(
                "There is no file {path}. Copy the file there, or give its full path.",
                path=file.absolute(),
            )
        )
    try:
        if not file.is_file():
            raise TableError(
                "not_a_file", "The path is not a regular file. Give the path of the table itself."
            )
        validate_size(file.stat().st_size)
        yield formats.decompress_gzip(file.read_bytes())
    except TableError as error:
        error.file_name = file.name
        raise


def _to_list(value: object) -> list:
    return list(value) if isinstance(value, Iterable) and not isinstance(value, str) else [value]
