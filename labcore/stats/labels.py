"""Class labels of any type, encoded as an array of classes and an integer code per row."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Any, TypeGuard

import numpy as np
from numpy.typing import ArrayLike, NDArray
lazy import pandas as pd

from labcore.locale import format_plural, format_text
from labcore.stats.inputs import (
    PandasObject,
    Sample,
    TableLike,
    as_sample,
    is_missing,
    is_pandas,
)
from labcore.stats.messages import format_list, format_quoted_list
from labcore.stats.scatter import LABEL_CHUNK_SIZE, Group

MAX_CLASSES = 1000

type LabelsLike = ArrayLike | Iterable[Hashable] | Hashable  # a scalar is a column name
type Labels = np.ndarray  # of the labels' own dtype
type Codes = NDArray[np.int16]


@dataclass(frozen=True, eq=False)
class LabelledSample:
    """A sample whose row i belongs to the class `classes[codes[i]]`.

    Attributes:
        sample: The n observations.
        classes: The unique labels, shape (g,).
        codes: Index into `classes` of each row, shape (n,).
    """

    sample: Sample
    classes: Labels
    codes: Codes

    def get_groups(self) -> list[Group]:
        """Return one `Group` per class, in the order of `classes`."""
        return [Group(self.sample, self.codes, code) for code in range(len(self.classes))]


def as_labelled(X: TableLike, y: LabelsLike, *, check_finite: bool = True) -> LabelledSample:
    """Validate a table and its class labels.

    Args:
        X: Observations, shape (n, k).
        y: Labels of shape (n,), or the name of the column of `X` that holds them.
        check_finite: As in `as_sample`.

    Returns:
        The `sample` without its label column, the `classes` (g,) and the `codes` (n,).
    """
    if isinstance(y, str) or not isinstance(y, Iterable):
        X, y = _split_label_column(X, y)
    sample = as_sample(X, check_finite=check_finite)
    classes, codes = encode(y)
    if len(codes) != len(sample.values):
        raise ValueError(
            format_plural(
                "X has {count} row and y has length {length}. Pass one label per row.",
                "X has {count} rows and y has length {length}. Pass one label per row.",
                len(sample.values),
                length=len(codes),
            )
        )
    require_same_order(X, y, "X", "y")
    return LabelledSample(sample, classes, codes)


def encode(y: LabelsLike, argument_name: str = "y") -> tuple[Labels, Codes]:
    """Encode labels as indices into an array of classes.

    Args:
        y: Labels of any hashable type, shape (n,) or (n, 1).
        argument_name: Name of `y` in error messages.

    Returns:
        classes: The unique labels, shape (g,): sorted, or in a pandas Categorical's own order.
        codes: Index into `classes` of each label, shape (n,).

    Raises:
        ValueError: If a label is missing, or there are more than `MAX_CLASSES` classes.
    """
    if is_pandas(y, "DataFrame") and y.shape[1] == 1:
        y = y.iloc[:, 0]
    categorical = hasattr(getattr(y, "dtype", None), "categories")
    if is_pandas(y, "Series") and not categorical and len(y) <= MAX_CLASSES:
        unique_labels, codes = _factorize(y.tolist(), argument_name)  # faster than pandas
    elif hasattr(y, "factorize"):
        codes, uniques = y.factorize()
        unique_labels = uniques.tolist()
    else:
        unique_labels, codes = _factorize(_flatten_labels(y, argument_name), argument_name)
    _require_class_limit(len(unique_labels), argument_name)
    missing = [is_missing(label) for label in unique_labels]
    if any(missing) or (hasattr(y, "factorize") and -1 in codes):  # pandas' code for missing
        i = int(np.array([*missing, True])[codes].argmax())
        raise ValueError(
            format_text(
                "{name} has a missing label in row {row}. Fill it in, or drop such rows: X = "
                "X.dropna(), or X[keep] and {name}[keep] with keep = pd.notna({name}).",
                name=argument_name,
                row=y.index[i] if is_pandas(y, "Series") else i,
            )
        )
    ordered = uniques.sort_values().tolist() if categorical else sort_labels(unique_labels)
    if ordered != unique_labels or codes.dtype != np.int16:
        codes = get_label_codes(unique_labels, ordered).take(codes)
    return as_classes(ordered), codes.astype(np.int16, copy=False)


def sort_labels(labels: list[Any]) -> list[Any]:
    """Sort `labels`; if they are not comparable, numbers first and then the rest as text."""
    try:
        return sorted(labels)
    except TypeError:
        return sorted(labels, key=lambda x: (0, x, "") if isinstance(x, Real) else (1, 0, str(x)))


def as_classes(labels: list[Any]) -> Labels:
    """Convert g unique `labels` to an array of shape (g,) that preserves the type of each."""
    if len({str(label) for label in labels}) < len(labels):
        raise ValueError(
            format_text(
                "Some labels differ only in type, as 1 and '1' do: {labels}. Convert all of them "
                "to numbers or all to text.",
                labels=format_list(map(repr, labels)),
            )
        )
    if len({type(label) for label in labels}) == 1 and isinstance(labels[0], Real | np.bool_):
        return np.array(labels)
    return np.fromiter(labels, dtype=object, count=len(labels))


def get_label_codes(labels: Sequence[Hashable], classes: Sequence[Hashable]) -> Codes:
    """Return the index in `classes` of each of the n `labels`, shape (n,)."""
    code_by_label = {label: code for code, label in enumerate(classes)}
    return np.fromiter(map(code_by_label.__getitem__, labels), dtype=np.int16, count=len(labels))


def require_same_order(
    first: pd.DataFrame | LabelsLike,
    second: pd.DataFrame | LabelsLike,
    first_name: str,
    second_name: str,
) -> None:
    """Raise a ValueError if two pandas objects have the same row labels in different orders.

    Rows are paired by position, which would contradict such indexes. `first_name` and
    `second_name` are the names of the arguments in the error message.
    """
    if not (_has_row_index(first) and _has_row_index(second)):
        return
    first_index, second_index = first.index, second.index
    if (
        not first_index.equals(second_index)
        and first_index.isin(second_index).all()
        and second_index.isin(first_index).all()
    ):
        raise ValueError(
            format_text(
                "{first} and {second} have the same index in a different order. Pass "
                "{second}.loc[{first}.index] to pair rows by index, or {second}.to_numpy() to "
                "pair them by position.",
                first=first_name,
                second=second_name,
            )
        )


def _has_row_index(data: object) -> TypeGuard[PandasObject]:
    return hasattr(data, "iloc")


def _split_label_column(X: TableLike, name: object) -> tuple[pd.DataFrame, pd.Series]:
    if not is_pandas(X, "DataFrame"):
        raise ValueError(
            format_text(
                "y={name!r} is a column name, but only a DataFrame has named columns. Pass one "
                "label per row.",
                name=name,
            )
        )
    columns = X.columns.tolist()
    if name not in columns:
        raise ValueError(
            format_text(
                "X has no column named {name!r}. Set y to one of {columns}, or to one label per "
                "row.",
                name=name,
                columns=format_quoted_list(columns),
            )
        )
    if columns.count(name) > 1:
        raise ValueError(
            format_text(
                "X has several columns named {name!r}. Rename them, or set y to one label per row.",
                name=name,
            )
        )
    features = X.copy(deep=False)
    return features, features.pop(name)


def _flatten_labels(y: LabelsLike, argument_name: str) -> Labels | list[Any]:
    if isinstance(y, str | Mapping | set) or not isinstance(y, Iterable):
        raise ValueError(
            format_text(
                "{name} must be a list of labels, not a {type}.",
                name=argument_name,
                type=type(y).__name__,
            )
        )
    if not hasattr(y, "shape"):
        return list(y)
    labels = np.asarray(y)
    if labels.ndim == 0 or labels.size not in labels.shape:
        raise ValueError(
            format_text(
                "{name} has shape {shape}. Pass one column, with one label per row.",
                name=argument_name,
                shape=labels.shape,
            )
        )
    if hasattr(y, "mask") and isinstance(y, np.ndarray):
        return np.ma.ravel(y).tolist()  # with None where masked
    return labels.ravel().tolist() if labels.dtype.kind in "OT" else labels.ravel()


def _factorize(
    labels: Labels | list[Any], argument_name: str
) -> tuple[list[Any], NDArray[np.integer]]:
    """Return the unique labels in arbitrary order, and the index of each label among them."""
    if isinstance(labels, list):
        try:
            unique_labels = list(dict.fromkeys(labels))
        except TypeError:  # a column vector, such as [[1], [2]]
            if any(np.size(label) != 1 for label in labels):
                raise ValueError(
                    format_text(
                        "{name} contains lists. Pass one scalar label per row.", name=argument_name
                    )
                ) from None
            return _factorize([np.asarray(label).item() for label in labels], argument_name)
        # Every NaN is a distinct key, so many missing labels can exceed the limit.
        if len(unique_labels) > MAX_CLASSES and any(map(is_missing, unique_labels)):
            return _factorize(
                [None if is_missing(label) else label for label in labels], argument_name
            )
        _require_class_limit(len(unique_labels), argument_name)
        builtin_labels = [
            x.item() if isinstance(x, np.number | np.str_ | np.bool_) else x for x in unique_labels
        ]
        return builtin_labels, get_label_codes(labels, unique_labels)
    if labels.dtype.kind == "i" and 0 < len(labels) <= MAX_CLASSES:
        unique = set(labels.tolist())
        if unique == set(range(len(unique))):  # the labels are their own codes
            return sorted(unique), labels.astype(np.int16)
    # Sorting all labels is slow, and a strided subsample usually contains every class.
    for step in (1 + len(labels) // 1009, 1):
        distinct = _find_unique_labels(labels[::step])
        _require_class_limit(len(distinct), argument_name)
        codes, complete = np.empty(len(labels), dtype=np.int16), True
        for start in range(0, len(labels), LABEL_CHUNK_SIZE):
            chunk = labels[start : start + LABEL_CHUNK_SIZE]
            chunk_codes = distinct[:-1].searchsorted(chunk)
            codes[start : start + LABEL_CHUNK_SIZE] = chunk_codes
            complete = complete and (step == 1 or bool((distinct.take(chunk_codes) == chunk).all()))
        if complete:
            break
    return list(distinct) if labels.dtype.kind in "mM" else distinct.tolist(), codes


def _find_unique_labels(labels: Labels) -> Labels:
    if labels.dtype.kind in "biuU":  # with few unique values, a set is faster than a sort
        return np.array(sorted(set(labels.tolist())), dtype=labels.dtype)
    return np.unique(labels)


def _require_class_limit(count: int, argument_name: str) -> None:
    if count > MAX_CLASSES:
        raise ValueError(
            format_text(
                "{name} has more than {limit} different labels, which is the limit. Check that it "
                "contains classes, not measurements or identifiers.",
                name=argument_name,
                limit=MAX_CLASSES,
            )
        )
