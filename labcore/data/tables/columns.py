"""Inference of a column's type: numbers or text."""

import re

import numpy as np
lazy import pandas as pd
lazy from pandas.api.extensions import ExtensionArray

from labcore.data.tables.cells import Cell, TableError, convert_cell, format_cell
from labcore.data.tables.numerals import MISSING_LABELS, Numeral, is_number, is_text, parse_numeral
from labcore.locale import Message

_NUMBER_WITH_UNIT = re.compile(
    r"([$€£₽]?) ?([-+−]?\d[\d.,\s]{0,30}?)(\s?)((?:[%‰°$€£₽]|[^\W\d_])[^\s\d]{0,7})?"
)
_DATE = re.compile(r"\d{4}-\d\d-\d\d.*|\d\d?[.-][^\W\d]{3}|[^\W\d]{3}[.-]\d\d")
_DATE_HINT = Message("converted_to_date", "A spreadsheet may have turned the number into a date.")


def split_unit(cell: Cell) -> tuple[str, str] | None:
    """Return ("38.4", "mm") for 38.4 mm. A label such as 1a or 2nd has no unit."""
    match = _NUMBER_WITH_UNIT.fullmatch(cell) if isinstance(cell, str) else None
    if not match or not is_number(match[2]):
        return None
    unit = match[1] + (match[4] or "")
    is_label = unit.isalpha() and match[2].isdigit() and not match[3]
    return (match[2], unit) if unit and not is_label else None


class Column:
    """A column of the body. Unless a library has read it as numbers, each unique cell is parsed."""

    def __init__(self, name: str, cells: pd.Series, row_numbers: np.ndarray) -> None:
        self.name, self.unit, self.row_numbers, self._cells = name, "", row_numbers, cells
        self.unique_cells: list[Cell] = []
        self.numerals: list[Numeral | None] | None = None  # None for a text column
        if cells.dtype.kind not in "iuf":
            self._codes, uniques = cells.factorize(use_na_sentinel=False)
            self.unique_cells = ["" if x != x else convert_cell(x) for x in uniques.tolist()]

    def get_row_number(self, index: int) -> int:
        """Return the number of the first row that holds `unique_cells[index]`."""
        return int(self.row_numbers[np.argmax(self._codes == index)])

    def parse_cells(self, missing: frozenset[str], verbatim: bool) -> None:
        """Set `numerals` and `unit`. Raise `TableError` for text among measurements."""
        cells = self.unique_cells
        self._na_labels = {"", *missing, *(() if verbatim else MISSING_LABELS)}
        if verbatim:
            return
        numerals = [*map(parse_numeral, cells)]
        texts = [i for i, cell in enumerate(cells) if is_text(cell) and cell not in missing]
        quantities = {i: parts for i in texts if (parts := split_unit(cells[i]))}
        units = {unit for _, unit in quantities.values()}
        if len(quantities) == len(texts) and len(units) == 1 and not any(numerals):
            for i, (digits, _) in quantities.items():
                numerals[i] = parse_numeral(digits)
            self.unit, texts = units.pop(), []
        if texts:  # measurements have fractions or are mostly numbers, unlike labels 1, 2a, 2b
            counts = np.bincount(self._codes)
            if (
                any(number.value % 1 > 0 for number in numerals if number)
                or any(not digits.isdigit() for digits, _ in quantities.values())
                or counts[[*map(bool, numerals)]].sum() >= counts[texts].sum()
            ):
                raise self._build_text_error(min(texts, key=quantities.__contains__))
        elif any(numerals) or self._na_labels.issuperset(cells):
            self.numerals = [None if cells[i] in missing else n for i, n in enumerate(numerals)]

    def compute_values(
        self, roles: dict[str, str], missing: frozenset[str]
    ) -> np.ndarray | ExtensionArray:
        """Return numbers or strings. `roles` is the result of `infer_separator_roles`."""
        if not self.unique_cells:
            values = self._cells.to_numpy(float)
        elif self.numerals is not None:
            unique_values = [self._resolve_value(i, n, roles) for i, n in enumerate(self.numerals)]
            values = np.take(unique_values, self._codes)
        else:
            labels = [None if c in self._na_labels else format_cell(c) for c in self.unique_cells]
            return pd.array(labels, dtype="str").take(self._codes)
        if codes := [number.value for text in missing if (number := parse_numeral(text))]:
            values = np.where(np.isin(values, codes), np.nan, values)  # such as -999
        is_integral = values[0].is_integer() and (values == values.round()).all()  # as a group is
        return values.astype(np.int64) if is_integral and abs(values).max() <= 2**53 else values

    def _resolve_value(self, index: int, number: Numeral | None, roles: dict[str, str]) -> float:
        if number is None:
            return np.nan
        if number.ambiguous is None or roles.get(number.ambiguous) == "decimal":
            return number.value
        if number.ambiguous in roles:
            return float(round(number.value * 1000))
        raise TableError(
            "ambiguous_number",
            "{cell!r} in row {row}, column {column!r}, may be {fraction:g} or {integer}. Pass "
            "decimal={separator!r} for the first, or decimal={other!r} for the second.",
            cell=format_cell(self.unique_cells[index]),
            row=self.get_row_number(index),
            column=self.name,
            fraction=number.value,
            integer=round(number.value * 1000),
            separator=number.ambiguous,
            other="." if number.ambiguous == "," else ",",
        )

    def _build_text_error(self, index: int) -> TableError:
        text, row = format_cell(self.unique_cells[index])[:60], self.get_row_number(index)
        hint: Message | str = ""
        if _DATE.fullmatch(text):
            hint = _DATE_HINT
        elif split_unit(text):
            hint = Message("mixed_units", "The column's values do not all have the same unit.")
        elif row == self.row_numbers[0]:
            hint = Message(
                "possible_header", "If the row holds the column names, pass header={row}.", row=row
            )
        return TableError(
            "not_a_number",
            "{cell!r} in row {row}, column {column!r}, is not a number. Correct it, or "
            "pass missing=[{cell!r}] to read it as a missing value, skip=[{row}] to "
            "omit the row, or text=[{column!r}] if the column holds labels. {hint}",
            cell=text,
            row=row,
            column=self.name,
            hint=hint,
        )
