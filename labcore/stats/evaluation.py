"""Evaluation of predictions against true labels: the confusion matrix and the ROC curve."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray
lazy from scipy.special import betaincinv

from labcore.locale import format_plural, format_text
from labcore.stats.inputs import Array, as_numbers
from labcore.stats.labels import (
    Labels,
    as_classes,
    encode,
    get_label_codes,
    require_same_order,
    sort_labels,
)
from labcore.stats.messages import format_quoted_list
from labcore.stats.results import Result, Summary, Table, format_number, format_percent


@dataclass(frozen=True, eq=False, repr=False)
class ConfusionMatrix(Result):
    """Row counts by true and predicted class.

    Attributes:
        classes: The class labels, shape (g,).
        counts: Shape (g, g). `counts[i, j]` rows of `classes[i]` were predicted as `classes[j]`.
    """

    classes: Labels
    counts: NDArray[np.int64]

    @property
    def error(self) -> float:
        """The fraction of misclassified rows."""
        return float((self.counts.sum() - self.counts.trace()) / self.counts.sum())

    @property
    def recall(self) -> Array:
        """The fraction of each class's rows predicted correctly, shape (g,); NaN if it has none."""
        totals = self.counts.sum(axis=1)
        return self.counts.diagonal() / np.where(totals > 0, totals, np.nan)

    @property
    def error_interval(self) -> tuple[float, float]:
        """The 95% Clopper–Pearson interval for `error`, as R's `binom.test` gives it."""
        correct = int(self.counts.trace())
        wrong = int(self.counts.sum()) - correct
        low = float(betaincinv(wrong, correct + 1, 0.025)) if wrong else 0.0
        return low, float(betaincinv(wrong + 1, correct, 0.975)) if correct else 1.0

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> np.ndarray:
        return np.array(self.counts, dtype=dtype, copy=copy)

    def _build_summary(self) -> Summary:
        n = int(self.counts.sum())
        table = Table(
            format_text("True class (rows) by predicted"), self.classes, self.classes, self.counts
        )
        caption, column = format_text("Found in each true class"), format_text("recall")
        recall_table = Table(caption, self.classes, [column], self.recall[:, None])
        low, high = map(format_percent, self.error_interval)
        note = format_text(
            "{count} of {n} wrong: error {error} (95% interval {low} to {high})",
            low=low,
            high=high,
            count=n - self.counts.trace(),
            n=n,
            error=format_percent(self.error),
        )
        return Summary(format_text("Confusion matrix"), [table, recall_table], [note])


@dataclass(frozen=True, eq=False, repr=False)
class ROCCurve(Result):
    """The rates of the rule "predict `classes[1]` if score ≥ threshold", from (0, 0) to (1, 1).

    Attributes:
        classes: The negative and the positive label.
        false_positive_rate: Shape (m + 1,), for m unique scores.
        true_positive_rate: Shape (m + 1,).
        thresholds: Descending from infinity, shape (m + 1,).
        area: Area under the curve.
    """

    classes: Labels
    false_positive_rate: Array
    true_positive_rate: Array
    thresholds: Array
    area: float

    def _build_summary(self) -> Summary:
        return Summary(
            format_text(
                "ROC curve of {positive} against {negative}: area {area}",
                positive=self.classes[1],
                negative=self.classes[0],
                area=format_number(self.area, 0.01),
            )
        )


def confusion_matrix(true: ArrayLike, predicted: ArrayLike) -> ConfusionMatrix:
    """Count the rows by true class and predicted class.

    Args:
        true: True labels, shape (n,).
        predicted: Predicted labels, shape (n,).

    Returns:
        The `counts` (g, g) over the `classes` of both arguments, and the `error` rate.

    Examples:
        >>> result = confusion_matrix(["a", "a", "b", "b"], ["a", "b", "b", "b"])
        >>> result.counts.tolist(), result.error
        ([[1, 1], [0, 2]], 0.25)
    """
    true_classes, true_codes = encode(true, "true")
    predicted_classes, predicted_codes = encode(predicted, "predicted")
    _require_equal_lengths(len(true_codes), len(predicted_codes), "predicted")
    require_same_order(true, predicted, "true", "predicted")
    labels = true_classes.tolist()
    if extra := [label for label in predicted_classes.tolist() if label not in labels]:
        labels = sort_labels(labels + extra)
    true_codes = get_label_codes(true_classes.tolist(), labels)[true_codes]
    predicted_codes = get_label_codes(predicted_classes.tolist(), labels)[predicted_codes]
    return count_predictions(as_classes(labels), true_codes, predicted_codes)


def count_predictions(
    classes: Labels, true: NDArray[np.integer], predicted: NDArray[np.integer]
) -> ConfusionMatrix:
    """Return the confusion matrix of `true` and `predicted`: indices into `classes`, shape (n,)."""
    g = len(classes)
    counts = np.bincount(g * true.astype(np.intp) + predicted, minlength=g * g)
    return ConfusionMatrix(classes, counts.reshape(g, g))


def roc_curve(true: ArrayLike, score: ArrayLike) -> ROCCurve:
    """Compute the receiver operating characteristic of a score.

    Args:
        true: Labels of two classes, shape (n,). The second in sorted order is positive.
        score: Shape (n,), high for the positive class.

    Returns:
        The curve. Its `area` is the probability that a positive row has a higher score than a
        negative row, with ties counted as one half.

    Examples:
        >>> roc_curve([-1, -1, +1, +1], [0.1, 0.6, 0.4, 0.9]).area
        0.75
    """
    classes, codes = encode(true, "true")
    if len(classes) != 2:
        raise ValueError(
            format_text(
                "A ROC curve needs two classes, and true has {count}: {classes}. To compare one "
                "class with the rest, pass true == label.",
                count=len(classes),
                classes=format_quoted_list(classes),
            )
        )
    if np.shape(score) == (len(codes), 2):
        raise ValueError(
            format_text("score has two columns. Pass that of classes[1]: posterior[:, 1].")
        )
    scores = as_numbers(score, "score")
    _require_equal_lengths(len(codes), len(scores), "score")
    require_same_order(true, score, "true", "score")
    thresholds, threshold_indices = np.unique(scores, return_inverse=True)
    cumulative_counts = (
        np.bincount(threshold_indices[codes == j], minlength=len(thresholds))[::-1].cumsum()
        for j in (0, 1)
    )
    false_rate, true_rate = (np.append(0, count / count[-1]) for count in cumulative_counts)
    area = float(np.trapezoid(true_rate, false_rate))
    return ROCCurve(classes, false_rate, true_rate, np.append(np.inf, thresholds[::-1]), area)


def _require_equal_lengths(n: int, other_length: int, argument_name: str) -> None:
    if n != other_length or n == 0:
        raise ValueError(
            format_plural(
                "true has {count} label and {name} has {length}. Pass one of each per row.",
                "true has {count} labels and {name} has {length}. Pass one of each per row.",
                n,
                name=argument_name,
                length=other_length,
            )
        )
