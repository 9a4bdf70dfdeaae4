"""Detection of a table's margins: a row of totals, and a column of row names or numbers."""

import re

import numpy as np
lazy import pandas as pd

from labcore.data.tables.cells import TableError
from labcore.data.tables.columns import Column

_TOTAL_LABEL = re.compile(r"((grand |sub)?totals?|sum|итого?|всего|сумма|σύνολο|σ)\b.{0,20}", re.I)
_MEAN_LABEL = re.compile(
    r"(mean|average|avg|median|std|sd|среднее( значение)?|ско|дисперсия)[.:]?", re.I
)
_INDEX_NAME = re.compile(
    r"|unnamed: 0|\.\.\.1|index|id|row[ ._]?names|#|(№|номер)( .*)?|.*п/п", re.I
)
_COUNTER_NAME = re.compile(
    r"n[or]?\.?|n°|i|num(ber)?|row|obs(ervation)?|case|sample|α/α|образец|опыт", re.I
)


def reject_labelled_total(column: Column) -> None:
    """Raise `TableError` for "Total" in any row, or "Mean" in the last three: it may be a class."""
    for index, cell in enumerate(map(str, column.unique_cells)):
        if _TOTAL_LABEL.fullmatch(cell) or (
            _MEAN_LABEL.fullmatch(cell) and column.get_row_number(index) in column.row_numbers[-3:]
        ):
            raise TableError(
                "labelled_total",
                "Row {row} is marked {label!r}, so it may not be an observation. Pass "
                "skip=[{row}] to omit it, or skip=[] to keep it.",
                row=column.get_row_number(index),
                label=cell,
            )


def reject_computed_total(table: pd.DataFrame, last_row: int) -> None:
    """Raise `TableError` if the last row is the rounded sum or mean of the other rows."""
    arrays = (column.to_numpy() for _, column in table.items() if column.dtype.kind in "if")
    columns = [values for values in arrays if np.isfinite(values[-1])]
    if len(table) < 5 or not columns:
        return
    is_sum = all(np.isclose(v[-1], np.nansum(v[:-1]), rtol=1e-4, atol=0) for v in columns)
    if is_sum and any(abs(v[-1]) > 1.5 * np.nanmax(np.abs(v[:-1]), initial=0) for v in columns):
        raise TableError(
            "sum_row",
            "Row {row} is the sum of the rows above it, so it may not be an "
            "observation. Pass skip=[{row}] to omit it, or skip=[] to keep it.",
            row=last_row,
        )
    if sum(values[-1] % 1 > 0 for values in columns) > 1 and all(map(_ends_with_mean, columns)):
        raise TableError(
            "mean_row",
            "Row {row} is the mean of the rows above it, so it may not be an "
            "observation. Pass skip=[{row}] to omit it, or skip=[] to keep it.",
            row=last_row,
        )


def _ends_with_mean(values: np.ndarray) -> bool:
    above = values[:-1][np.isfinite(values[:-1])]
    return len(above) > 1 and bool(abs(values[-1] - above.mean()) < 0.01 * above.std(ddof=1))


def extract_index(table: pd.DataFrame, heading: str | None, index: bool | None) -> pd.DataFrame:
    """Make the first column the index if it names the rows. `heading` is its name in the file."""
    first, rest = table.iloc[:, 0], table.iloc[:, 1:]
    unit_steps = np.diff(first) == 1 if first.dtype.kind == "i" else np.array([False])
    is_counter = bool(unit_steps.all()) and first.iloc[0] in (0, 1)
    if index is None and table.shape[1] > 1:
        if heading is None and is_counter and len(first) > 3:
            raise TableError(
                "ambiguous_index",
                "The first column has no name and holds consecutive integers. Pass index=True if "
                "they are row numbers, or index=False if they are measurements.",
            )
        if heading is not None and _INDEX_NAME.fullmatch(heading) and first.dtype.kind != "f":
            # The index of concatenated DataFrames restarts from 0.
            index = is_counter or first.is_unique or float(unit_steps.mean()) > 0.6
        else:
            index = is_counter and bool(_COUNTER_NAME.fullmatch(heading or ""))
    if index and not is_counter:
        return rest.set_axis(pd.Index(first).rename(heading or None))
    return rest if index else table
