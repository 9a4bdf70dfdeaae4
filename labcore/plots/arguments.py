"""Validation of a plot's arguments (fit, X, y), and their conversion to the rows of each class."""

from collections.abc import Hashable, Iterable, Sequence
from typing import Any

from numpy.typing import ArrayLike

from labcore.locale import format_text
from labcore.stats.classifier import Classifier
from labcore.stats.inputs import Array, as_new_rows, is_pandas
from labcore.stats.labels import as_labelled, require_same_order
from labcore.stats.messages import format_quoted_list
from labcore.stats.principal import PCA


def require_fit(fit: object, function_name: str, *method_names: str) -> None:
    """Raise `ValueError` unless `fit` is the result of one of `method_names`, such as "pca"."""
    if type(fit).__name__.lower() not in method_names:
        raise ValueError(
            format_text(
                "{function} needs the result of one of these calls: {calls}. "
                "Got fit of type {type_name}. Fit a model first, and pass the result.",
                function=function_name,
                calls=", ".join(f"labcore.{name}(...)" for name in method_names),
                type_name=type(fit).__name__,
            )
        )


def require_two_classes(fit: Classifier, function_name: str, alternative_name: str) -> None:
    """Raise `ValueError`, which suggests `alternative_name`, unless `fit` has two classes."""
    if len(fit.classes) != 2:
        raise ValueError(
            format_text(
                "{function} needs two classes, and fit has {class_count}. "
                "Fit the model to the rows of two classes, or use {alternative}.",
                function=function_name,
                class_count=len(fit.classes),
                alternative=alternative_name,
            )
        )


def read_rows(fit: PCA | Classifier, X: ArrayLike) -> Array:
    """Return `X` as a finite (n, k) array, with its columns in the order of `fit.names`."""
    sample = as_new_rows(X, fit.names, fit._named)
    sample.require_finite()
    return sample.values


def group_by_label(fit: PCA | Classifier, X: ArrayLike, y: ArrayLike) -> dict[Hashable, Array]:
    """Map each label in `y`, or in the column of `X` named `y`, to its rows, (n_label, k)."""
    if is_pandas(X, "DataFrame") and isinstance(y, str | int):
        table: Any = X
        if y not in table.columns:
            raise ValueError(
                format_text(
                    "X has no column named {y!r}. Set y to one of {columns}.",
                    y=y,
                    columns=format_quoted_list(table.columns),
                )
            )
        X, y = table.drop(columns=y), table[y]
    require_same_order(X, y, "X", "y")
    data = as_labelled(read_rows(fit, X), y)
    return {label: data.sample.values[data.codes == j] for j, label in enumerate(data.classes)}


def group_by_class(fit: Classifier, X: ArrayLike, y: ArrayLike) -> list[Array]:
    """Return the rows of each of `fit.classes`, so that a class keeps its marker in every plot.

    A class that is absent from `y` gets an array of shape (0, k).
    """
    groups = group_by_label(fit, X, y)
    if unknown_labels := [label for label in groups if label not in fit.classes.tolist()]:
        raise ValueError(
            format_text(
                "y holds {labels}, but fit.classes is {classes}. "
                "Drop those rows, or fit the model to them too.",
                labels=format_quoted_list(unknown_labels),
                classes=format_quoted_list(fit.classes),
            )
        )
    empty_group = next(iter(groups.values()))[:0]
    return [groups.get(label, empty_group) for label in fit.classes]


def get_component_indices(components: Sequence[int], available_count: int) -> list[int]:
    """Return the zero-based indices of `components`, two different numbers counted from 1."""
    numbers = list(components) if isinstance(components, Iterable) else []
    valid = all(number in range(1, available_count + 1) for number in numbers)
    if not valid or len(numbers) != 2 or numbers[0] == numbers[1]:
        raise ValueError(
            format_text(
                "components={components!r} must be two different numbers from 1 to {maximum}, "
                "such as (1, 2).",
                components=components,
                maximum=available_count,
            )
        )
    return [int(number) - 1 for number in numbers]
