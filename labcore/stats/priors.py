"""Validation of the prior probabilities of classes."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from labcore.locale import format_plural, format_text
from labcore.stats.inputs import Array, as_numbers, is_pandas
from labcore.stats.labels import Labels
from labcore.stats.messages import format_list, format_quoted_list

type PriorsLike = ArrayLike | Mapping[Any, float]


def as_priors(priors: PriorsLike | None, classes: Labels, counts: NDArray[np.int64]) -> Array:
    """Validate prior probabilities and order them by class.

    Args:
        priors: A dict or Series keyed by class, a sequence in the order of `classes`, or None
            for the class proportions.
        classes: The unique labels, shape (g,).
        counts: Row count of each class, shape (g,).

    Returns:
        Positive probabilities that sum to 1, shape (g,).
    """
    if priors is None:
        return counts.astype(float) / sum(counts.tolist())
    labels = classes.tolist()
    if is_pandas(priors, "Series"):
        unnamed = priors.index.tolist() == list(range(len(labels))) and 0 not in labels
        priors = priors.tolist() if unnamed else priors.to_dict()
    if isinstance(priors, Mapping):
        if set(priors) != set(labels):
            raise ValueError(
                format_text(
                    "priors has the keys {keys}, but the classes are {classes}. Pass one prior "
                    "per class.",
                    keys=format_list(map(repr, priors)),
                    classes=format_list(map(repr, labels)),
                )
            )
        priors = [priors[label] for label in labels]
    values = as_numbers(priors, "priors")
    if len(values) != len(labels):
        raise ValueError(
            format_plural(
                "priors has {count} value for {g} classes. Pass one per class, in a dict or in "
                "this order: {classes}.",
                "priors has {count} values for {g} classes. Pass one per class, in a dict or in "
                "this order: {classes}.",
                len(values),
                g=len(labels),
                classes=format_quoted_list(labels),
            )
        )
    if values.min() <= 0:
        raise ValueError(
            format_text(
                "priors must be positive, not zero or negative, but that of class {label!r} is "
                "{prior:g}. To exclude a class, drop its rows.",
                label=str(labels[values.argmin()]),
                prior=values.min(),
            )
        )
    if abs(values.sum() - 1) > 1e-5:
        raise ValueError(
            format_text(
                "priors must sum to 1, not {total:g}. Divide them by their sum.", total=values.sum()
            )
        )
    return values / values.sum()
