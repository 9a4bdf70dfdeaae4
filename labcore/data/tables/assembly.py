"""Conversion of a text file or a sheet to a DataFrame."""

from collections import Counter
from dataclasses import dataclass

lazy import pandas as pd

from labcore.data.tables.cells import IrregularRowsError, TableError, count_nonempty
from labcore.data.tables.columns import Column
from labcore.data.tables.delimited import DelimitedFile
from labcore.data.tables.layout import find_layout
from labcore.data.tables.margins import extract_index, reject_computed_total, reject_labelled_total
from labcore.data.tables.numerals import NumberFormat, infer_separator_roles, is_text, parse_numeral
from labcore.data.tables.sheets import Sheet


@dataclass(frozen=True)
class ReadOptions:
    """The arguments of `read_table` that control how cells are parsed."""

    decimal: str | None
    header: int | bool | None
    index: bool | None
    skip: frozenset[int] | None
    missing: frozenset[str]
    text: frozenset[str]
    locate: bool


def assemble_table(source: DelimitedFile | Sheet, options: ReadOptions) -> pd.DataFrame:
    """Infer the layout from the sample of `source`, and return its whole table."""
    skip, sep = options.skip or (), source.sep
    rows = [row for row in source.sample if row.number not in skip]
    layout = find_layout(rows, sep, options.header)
    headings = layout.names or [""] * layout.width
    sampled = [set(cells) for cells in zip(*(row.cells for row in layout.body), strict=True)]
    indices = [j for j, cells in enumerate(sampled) if headings[j] or count_nonempty(cells)]
    names = dict(zip(indices, _make_unique_names([headings[j] for j in indices]), strict=True))
    plain_numerals = {
        j: [*filter(None, map(parse_numeral, sampled[j] - options.missing))]
        for j, name in names.items()
        if name not in options.text and not any(map(is_text, sampled[j] - options.missing))
    }
    number_format = NumberFormat.infer(plain_numerals, sep, options.decimal, options.missing)
    body, row_numbers = source.read_columns(layout, skip, number_format)
    columns = [Column(names.get(j, ""), cells, row_numbers) for j, cells in enumerate(body)]
    if any(count_nonempty(column.unique_cells) for column in columns if not column.name):
        raise IrregularRowsError
    columns = [columns[j] for j in indices]
    if unknown := options.text.difference(names.values()):
        raise TableError(
            "unknown_text_columns",
            "text= names {unknown}, but the columns are {columns}.",
            unknown=str(sorted(unknown)),
            columns=str([*names.values()]),
        )
    if options.skip is None:
        for column in columns:
            reject_labelled_total(column)
    numerals = [number for group in plain_numerals.values() for number in group]
    for column in columns:
        column.parse_cells(options.missing, verbatim=column.name in options.text)
        numerals += filter(None, column.numerals or ())
    roles = infer_separator_roles(numerals, sep, options.decimal)
    labels = _make_unique_names([f"{c.name}, {c.unit}" if c.unit else c.name for c in columns])
    values = (column.compute_values(roles, options.missing) for column in columns)
    table = pd.DataFrame(dict(zip(labels, values, strict=True)), copy=False)
    table = extract_index(table, headings[indices[0]] if layout.names else None, options.index)
    if layout.names is None:
        table.columns = _make_unique_names([""] * table.shape[1])
    if options.skip is None:
        reject_computed_total(table, int(row_numbers[-1]))
    if options.locate:
        table.attrs["row_numbers"] = row_numbers.tolist()
    if options.locate and sep is None:  # from the right, since the first column may be the index
        letters = [_format_column_letter(j) for j in indices[-table.shape[1] :]]
        table.attrs["column_letters"] = dict(zip(table.columns, letters, strict=True))
    return table


def _format_column_letter(index: int) -> str:
    """Return a spreadsheet's name of the column `index`, from 0: A, …, Z, AA, …"""
    return (_format_column_letter(index // 26 - 1) if index > 25 else "") + chr(65 + index % 26)


def _make_unique_names(headings: list[str]) -> list[str]:
    """Return x1, x2, … for empty headings, and "mass (2)" for a second "mass"."""
    names: dict[str, None] = {}
    repeat_counts: Counter[str] = Counter()
    given_names = set(headings)
    for j, heading in enumerate(headings, 1):
        name = base = heading or f"x{j}"
        while name in names or (name != heading and name in given_names):
            repeat_counts[base] += 1
            name = f"{base} ({repeat_counts[base] + 1})"
        names[name] = None
    return list(names)
