"""Parameter estimation and input validation shared by LDA, QDA and their tests."""

from dataclasses import dataclass

import numpy as np

from labcore.locale import format_plural, format_text
from labcore.stats.inputs import Array, Mask, TableLike
from labcore.stats.labels import LabelledSample, LabelsLike, as_labelled
from labcore.stats.messages import emit_warning, format_quoted_list
from labcore.stats.options import require_choice
from labcore.stats.priors import PriorsLike, as_priors
from labcore.stats.scatter import Scatter, compute_class_scatter, compute_scatter
from labcore.stats.shrinkage import (
    ShrinkageLike,
    compute_shrunk_whitener,
    estimate_shrinkage,
    validate_shrinkage,
)
from labcore.stats.whitening import (
    compute_cholesky_whitener,
    compute_log_determinant,
    compute_whitener,
    compute_within_whitener,
    find_varying_columns,
    require_variation_within,
)


@dataclass(frozen=True, eq=False)
class ClassEstimates:
    """Labelled rows, their scatter, and a whitener of the pooled covariance matrix.

    Attributes:
        data: The n rows and their g classes.
        scatter: Means and scatter matrices of the classes.
        priors: Prior probabilities, shape (g,).
        ddof: Degrees of freedom subtracted per class: 1, or 0 for `estimator="mle"`.
        retained: Mask of the columns that are neither constant nor collinear, shape (k,).
        whitener: Shape (k, rank), in the units of `scatter`; rank counts the retained columns.
            With shrinkage, as `compute_shrunk_whitener` returns it.
        shrinkage: γ of the pooled covariance matrix.
    """

    data: LabelledSample
    scatter: Scatter
    priors: Array
    ddof: int
    retained: Mask
    whitener: Array
    shrinkage: float = 0.0

    @property
    def divisor(self) -> int:
        """The divisor of the pooled scatter matrix: N − g, or N for "mle"."""
        return self.scatter.n - self.ddof * len(self.priors)

    @property
    def class_divisors(self) -> Array:
        """The divisor of each class's scatter matrix, shape (g,)."""
        return self.scatter.counts.astype(float) - self.ddof

    def compute_class_whiteners(self) -> tuple[Array, Array]:
        """Whiten the covariance matrix of each class.

        Returns:
            whiteners: Shape (g, k, rank).
            log_determinants: ln det Σⱼ over the retained columns, shape (g,).

        Raises:
            ValueError: If the covariance matrix of a class is singular.
        """
        retained, (k, rank) = self.retained, self.whitener.shape
        self.require_class_sizes(rank + 1)
        covariances = self.scatter.group_matrices / self.class_divisors[:, None, None]
        if rank < k:
            covariances = covariances[:, retained][:, :, retained]
        H = compute_cholesky_whitener(covariances, self.scatter.rounding_error[retained])
        if H is None:
            H = np.array([self._whiten_class(j, matrix) for j, matrix in enumerate(covariances)])
        return (H if rank == k else np.eye(k)[:, retained] @ H), compute_log_determinant(H)

    def _whiten_class(self, j: int, covariance: Array) -> Array:
        H, independent = compute_whitener(covariance, self.scatter.rounding_error[self.retained])
        if not independent.all():
            column_index = int(self.retained.nonzero()[0][independent.argmin()])
            raise ValueError(
                format_text(
                    "The covariance of class {label!r} is singular: within it, column {column} is "
                    "constant or a linear combination of the preceding columns. Drop that column, "
                    "or use lda, which pools the classes.",
                    label=str(self.data.classes[j]),
                    column=self.data.sample.format_column(column_index),
                )
            )
        return H

    def require_class_sizes(self, minimum: int) -> None:
        """Raise a ValueError if a class has fewer than `minimum` rows."""
        j = self.scatter.counts.argmin()
        if (count := int(self.scatter.counts[j])) < minimum:
            raise ValueError(
                format_text(
                    "Class {label!r} has too few rows to estimate its covariance: it has {count}, "
                    "and with k = {k} variables this method requires at least {minimum}. Add "
                    "rows, select fewer columns, or use lda, which pools the classes.",
                    label=str(self.data.classes[j]),
                    count=count,
                    k=self.whitener.shape[1],
                    minimum=minimum,
                )
            )


def estimate_classes(
    X: TableLike,
    y: LabelsLike,
    priors: PriorsLike | None = None,
    estimator: str = "unbiased",
    keep_group_matrices: bool = False,
    shrinkage: ShrinkageLike = None,
) -> ClassEstimates:
    """Validate the arguments of a classifier, and estimate the parameters of its classes.

    Args:
        X: Observations, shape (n, k).
        y: Labels of shape (n,), or the name of a column of `X`.
        priors: As in `lda`.
        estimator: "unbiased" or "mle".
        keep_group_matrices: Must be True for `ClassEstimates.compute_class_whiteners`.
        shrinkage: As in `lda`.

    Returns:
        The estimates. Constant and collinear columns are excluded, with a warning.
    """
    require_choice(estimator, "estimator", "unbiased", "mle")
    validate_shrinkage(shrinkage)
    data = as_labelled(X, y, check_finite=False)
    sample, g = data.sample, len(data.classes)
    if g < 2:
        raise ValueError(
            format_text(
                "y has a single class, {label!r}, and at least two are required. Add rows of "
                "another class, or analyse this one with pca.",
                label=str(data.classes[0]),
            )
        )
    if keep_group_matrices:
        scatter = compute_scatter(data.get_groups(), keep_group_matrices)
    else:
        scatter = compute_class_scatter(sample, data.codes, g, allow_wide=bool(shrinkage))
    if 1 in scatter.counts.tolist():
        raise ValueError(
            format_text(
                "Each class requires at least 2 rows, and there is only one row of {labels}. "
                "Correct the label if it is mistyped, add rows, or drop that row.",
                labels=format_quoted_list(data.classes[scatter.counts < 2]),
            )
        )
    priors = as_priors(priors, data.classes, scatter.counts)
    ddof = int(estimator == "unbiased")
    varying = find_varying_columns(scatter, sample)
    divisor = scatter.n - ddof * g
    if shrinkage:
        varying = require_variation_within(scatter, sample, varying)
        if (
            gamma := estimate_shrinkage(data, scatter, varying)
            if shrinkage == "auto"
            else shrinkage
        ):
            H = compute_shrunk_whitener(scatter, varying, gamma, divisor)
            return ClassEstimates(data, scatter, priors, ddof, varying, H, float(gamma))
        scatter = compute_class_scatter(sample, data.codes, g)
    covariance = scatter.within / divisor
    H, retained = compute_within_whitener(covariance, scatter, sample, varying)
    if np.count_nonzero(retained) < len(retained):
        H = H[:, retained]
        if (collinear := varying & ~retained).any():
            emit_warning(
                format_plural(
                    "Collinear column {columns} is a linear combination of preceding columns, and "
                    "is excluded from the analysis.",
                    "Collinear columns {columns} are linear combinations of preceding columns, "
                    "and are excluded from the analysis.",
                    int(collinear.sum()),
                    columns=sample.format_columns(collinear),
                )
            )
    return ClassEstimates(data, scatter, priors, ddof, retained, H)
