"""Validation of arrays, lists and DataFrames, and their conversion to float64 with column names.

pandas is imported lazily and used only in type aliases, so array input never loads it.
"""

import sys
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from numbers import Real
from typing import Any, TypeGuard

import numpy as np
from numpy.typing import ArrayLike, NDArray
lazy import pandas as pd

from labcore.locale import format_plural, format_text
from labcore.stats.messages import format_list, format_quoted_list

type Array = NDArray[np.float64]
type Mask = NDArray[np.bool_]
type TableLike = ArrayLike | pd.DataFrame
type PandasObject = pd.DataFrame | pd.Series | pd.Index
type RowLabels = pd.Index

EPSILON = float(np.finfo(np.float64).eps)


@dataclass(frozen=True, eq=False)
class Sample:
    """n observations of k variables.

    Attributes:
        values: Shape (n, k). It may be the caller's array, so it must not be modified.
        names: The k column names.
        named: False if `names` are the generated x1, x2, ...
        precision: Machine epsilon of the input's dtype: a scalar, or shape (k,).
        argument_name: Name of the argument in error messages.
        index: Row labels, if the input was a DataFrame.
    """

    values: Array
    names: tuple[str, ...]
    named: bool
    precision: float | Array
    argument_name: str = "X"
    index: RowLabels | None = None

    def format_column(self, j: int) -> str:
        """Return the quoted name of column `j`, with its index if the name is generated."""
        if self.named:
            return repr(self.names[j])
        return format_text("{name!r} (index {index})", name=self.names[j], index=j)

    def format_columns(self, mask: Mask) -> str:
        """Return the list of the columns that `mask`, of shape (k,), selects."""
        return format_list(self.format_column(int(j)) for j in np.flatnonzero(mask))

    def format_row(self, i: int) -> str:
        """Return the DataFrame's label of row `i`, or else `i`."""
        return str(i if self.index is None else self.index[i])

    def require_finite(self) -> None:
        """Raise a ValueError that locates the first NaN or infinity, if there is one."""
        finite = np.isfinite(self.values)
        if finite.all():
            return
        i, j = divmod(int(finite.argmin()), finite.shape[1])
        X = self.argument_name
        if self.index is None:
            code = f"keep = np.isfinite({X}).all(axis=1); {X} = {X}[keep]"
        elif np.isinf(self.values).any():
            code = f"{X} = {X}.replace([np.inf, -np.inf], np.nan).dropna()"
        else:
            code = f"{X} = {X}.dropna()"
        location = {"name": X, "column": self.format_column(j), "row": self.format_row(i)}
        if np.isnan(self.values[i, j]):
            cause = format_text(
                "{name} has a missing value (NaN) in column {column}, row {row}.", **location
            )
        else:
            cause = format_text(
                "{name} has an infinite value in column {column}, row {row}.", **location
            )
        remedy = format_text(
            "Correct it, or drop such rows ({count} in total) and their labels, if any: {code}",
            count=(~finite.all(axis=1)).sum(),
            code=code,
        )
        raise ValueError(f"{cause} {remedy}")


def is_pandas(data: object, class_name: str) -> TypeGuard[PandasObject]:
    """Return whether `data` is an instance of `pandas.<class_name>`, without importing pandas."""
    return isinstance(data, getattr(sys.modules.get("pandas"), class_name, ()))


def is_missing(value: object) -> bool:
    """Return whether the scalar `value` is None, NaN, NaT or `pandas.NA`."""
    if value is None or type(value).__name__ == "NAType":
        return True
    return bool(value != value)


def as_sample(X: TableLike, argument_name: str = "X", *, check_finite: bool = True) -> Sample:
    """Validate a table and convert it to a `Sample`.

    Args:
        X: Array, list of rows or DataFrame of shape (n, k). Shape (n,) is one variable.
        argument_name: Name of `X` in error messages.
        check_finite: If False, skip the pass that detects NaN and infinity. The caller must then
            call `Sample.require_finite` if its own sums are not finite.

    Returns:
        The float64 `values`, of shape (n, k), and the column `names`.

    Raises:
        ValueError: If `X` is empty, is not a table, or has a non-numeric or non-finite value.
    """
    if is_pandas(X, "Series"):
        X = X.to_numpy() if X.name is None else X.to_frame()
    convert = _convert_frame if is_pandas(X, "DataFrame") else _convert_array
    sample = convert(X, argument_name)
    if not sample.values.size:
        n, k = sample.values.shape
        raise ValueError(
            format_text(
                "{name} is empty: its shape is ({n}, {k}). Check the selection or filter that "
                "produced it.",
                name=argument_name,
                n=n,
                k=k,
            )
        )
    if check_finite:
        sample.require_finite()
    return sample


def as_samples(samples: Sequence[TableLike], argument_names: Sequence[str]) -> list[Sample]:
    """Convert several tables of the same variables, without checking for NaN or infinity.

    Args:
        samples: Tables of shapes (nⱼ, k). The columns of DataFrames are matched by name.
        argument_names: Name of each table in error messages.

    Returns:
        One `Sample` per table, in the column order of the first that has column names.
    """
    converted = [
        as_sample(X, name, check_finite=False)
        for X, name in zip(samples, argument_names, strict=True)
    ]
    first = next((sample for sample in converted if sample.named), converted[0])
    return [_align_columns(first, sample) for sample in converted]


def as_new_rows(X: TableLike, names: tuple[str, ...], named: bool) -> Sample:
    """Convert the input of a fitted model, without checking for NaN or infinity.

    Args:
        X: Shape (n, k), or (k,) for one row.
        names: The k variables to which the model was fitted.
        named: Whether `names` came from a DataFrame. If so, and `X` is one too, its columns are
            selected by name.

    Returns:
        A `Sample` of shape (n, k).
    """
    k = len(names)
    if is_pandas(X, "Series") and (k > 1 or names[0] in X.index):
        X = X.to_numpy() if is_pandas(X.index, "RangeIndex") else X.to_frame().T
    if is_pandas(X, "DataFrame"):
        X = _select_columns(X, names) if named else X
    elif k > 1 and _as_array(X, "X").shape == (k,):
        X = [X]
    sample = as_sample([X] if isinstance(X, Real) else X, check_finite=False)
    if len(sample.names) != k:
        raise ValueError(
            format_plural(
                "X has {count} column, but the model was fitted to {k}: {names}. Pass one row per "
                "observation, with those columns.",
                "X has {count} columns, but the model was fitted to {k}: {names}. Pass one row "
                "per observation, with those columns.",
                len(sample.names),
                k=k,
                names=format_quoted_list(names),
            )
        )
    return sample


def as_numbers(values: ArrayLike, argument_name: str) -> Array:
    """Convert a scalar, row or column to a vector of finite numbers.

    Args:
        values: A scalar, or shape (k,), (1, k) or (k, 1).
        argument_name: Name of `values` in error messages.

    Returns:
        A float64 array of shape (k,).
    """
    if not isinstance(values, Real) and _as_array(values, argument_name).ndim == 0:
        raise ValueError(
            format_text(
                "{name} must be a list of numbers, not {values!r}.",
                name=argument_name,
                values=values,
            )
        )
    table = as_sample(
        [values] if isinstance(values, Real) else values, argument_name, check_finite=False
    )
    if min(table.values.shape) > 1:
        raise ValueError(
            format_text(
                "{name} has shape {shape}. Pass a flat list of numbers.",
                name=argument_name,
                shape=table.values.shape,
            )
        )
    vector = table.values.ravel()
    if not np.isfinite(vector).all():
        raise ValueError(
            format_text(
                "{name} has a missing or infinite value (NaN or inf) at index {index}. Pass "
                "finite numbers.",
                name=argument_name,
                index=np.isfinite(vector).argmin(),
            )
        )
    return vector


def _select_columns(frame: pd.DataFrame, names: tuple[str, ...]) -> pd.DataFrame:
    present = _get_column_names(frame, "X")
    if present == names:
        return frame
    indices = {name: j for j, name in enumerate(present)}
    if missing := [name for name in names if name not in indices]:
        raise ValueError(
            format_text(
                "X lacks the columns {columns}, to which the model was fitted. Add or rename "
                "them, or pass X.to_numpy() to match the columns by position.",
                columns=format_quoted_list(missing),
            )
        )
    return frame.take([indices[name] for name in names], axis=1)


def _align_columns(first: Sample, other: Sample) -> Sample:
    if first.named and other.named and first.names != other.names:
        if unmatched := sorted(set(first.names) ^ set(other.names)):
            raise ValueError(
                format_text(
                    "{first} and {other} have different columns: only one of them has {columns}. "
                    "Select or rename columns so that they match.",
                    first=first.argument_name,
                    other=other.argument_name,
                    columns=format_quoted_list(unmatched),
                )
            )
        order = [other.names.index(name) for name in first.names]
        precision = np.broadcast_to(other.precision, len(order))[order]
        return replace(other, values=other.values[:, order], names=first.names, precision=precision)
    if len(first.names) != len(other.names):
        raise ValueError(
            format_plural(
                "{first} has {count} column and {other} has {other_count}. Pass the same "
                "variables in both, with one row per observation.",
                "{first} has {count} columns and {other} has {other_count}. Pass the same "
                "variables in both, with one row per observation.",
                len(first.names),
                first=first.argument_name,
                other=other.argument_name,
                other_count=len(other.names),
            )
        )
    return other


def _get_column_names(frame: pd.DataFrame, argument_name: str) -> tuple[str, ...]:
    names = tuple(map(str, frame.columns.tolist()))
    if len(set(names)) < len(names):
        duplicates = [name for name, count in Counter(names).items() if count > 1]
        raise ValueError(
            format_text(
                "{name} has several columns named {columns}. Rename or drop them.",
                name=argument_name,
                columns=format_quoted_list(duplicates),
            )
        )
    return names


def _convert_frame(frame: pd.DataFrame, argument_name: str) -> Sample:
    dtypes = frame.dtypes.tolist()
    precision = np.array([_get_precision(dtype) for dtype in dtypes])
    names = _get_column_names(frame, argument_name)
    sample = Sample(np.empty((0, 0)), names, True, precision, argument_name, frame.index)
    if all(isinstance(dtype, np.dtype) and dtype.kind in "biuf" for dtype in dtypes):
        return replace(sample, values=frame.to_numpy(np.float64))
    values = np.empty(frame.shape, order="F")
    for j, (_, column) in enumerate(frame.items()):
        if column.dtype.kind in "biuf":  # nullable types too
            values[:, j] = column.to_numpy(np.float64, na_value=np.nan)
        elif column.dtype.name == "category":
            cause = format_text(
                "In {name}, column {column} holds categories, but real numbers are required.",
                name=argument_name,
                column=sample.format_column(j),
            )
            raise _make_type_error(sample, j, cause)
        else:
            values[:, j] = _convert_cells(column.tolist(), sample, j)
    return replace(sample, values=values)


def _convert_array(X: TableLike, argument_name: str) -> Sample:
    cells = _as_array(X, argument_name)
    if cells.ndim not in (1, 2):
        raise ValueError(
            format_text(
                "{name} must be a table, but has the type {type} and {count} dimensions. Pass an "
                "array, a list of rows or a DataFrame, with one row per observation; "
                "read_table(path) reads one from a file.",
                name=argument_name,
                type=type(X).__name__,
                count=cells.ndim,
            )
        )
    cells = cells[:, None] if cells.ndim == 1 else cells
    names = tuple([f"x{j + 1}" for j in range(cells.shape[1])])
    if cells.dtype.kind in "biuf":
        values = cells.astype(float, copy=False)
        return Sample(values, names, False, _get_precision(cells.dtype), argument_name)
    sample = Sample(np.empty(cells.shape), names, False, EPSILON, argument_name)
    for j, column in enumerate(cells.T):
        sample.values[:, j] = _convert_cells(list(column), sample, j)
    return sample


def _as_array(X: TableLike, argument_name: str) -> np.ndarray:
    if type(X) is np.ndarray:
        return X
    if hasattr(X, "mask") and isinstance(X, np.ndarray):  # masked cells are missing
        return np.where(np.ma.getmaskarray(X), np.nan, np.asarray(X))
    try:
        cells = np.asarray(X)
    except ValueError:
        raise ValueError(
            format_text(
                "The rows of {name} differ in length. Each row must have the same number of "
                "values.",
                name=argument_name,
            )
        ) from None
    # One string makes NumPy convert all elements to strings, which would hide the invalid one.
    return np.asarray(X, dtype=object) if cells.dtype.kind in "US" else cells


def _convert_cells(cells: list[Any], sample: Sample, j: int) -> list[float]:
    """Convert the Python objects in column `j` to floats, with NaN for missing values."""
    numeric = Real | Decimal | np.bool_
    invalid = [i for i, x in enumerate(cells) if not (isinstance(x, numeric) or is_missing(x))]
    if not invalid:
        return [np.nan if is_missing(cell) else float(cell) for cell in cells]
    # In a column of numeric strings, the cell with letters is what prevented parsing.
    i = next((i for i in invalid if any(map(str.isalpha, str(cells[i])))), invalid[0])
    details = {
        "name": sample.argument_name,
        "column": sample.format_column(j),
        "row": sample.format_row(i),
        "value": str(cells[i])[:40],
    }
    if isinstance(cells[i], str):
        cause = format_text(
            "In {name}, column {column} holds text ({value!r} in row {row}), but real numbers are "
            "required.",
            **details,
        )
    else:
        cause = format_text(
            "In {name}, column {column} holds {type} values ({value!r} in row {row}), but real "
            "numbers are required.",
            type=type(cells[i]).__name__,
            **details,
        )
    raise _make_type_error(sample, j, cause)


def _make_type_error(sample: Sample, j: int, cause: str) -> ValueError:
    """Return the error for the non-numeric column `j`: the sentence `cause`, then a remedy."""
    if sample.named:
        remedy = format_text(
            "If it is a measurement, convert it to numbers; otherwise remove it with "
            "{name}.drop(columns={column!r}).",
            name=sample.argument_name,
            column=sample.names[j],
        )
    else:
        remedy = format_text("If it is a measurement, convert it to numbers; otherwise remove it.")
    return ValueError(f"{cause} {remedy}")


def _get_precision(dtype: np.dtype) -> float:
    if dtype.kind == "f" and dtype.itemsize < 8:
        return float(np.finfo(f"f{dtype.itemsize}").eps)
    return EPSILON
