"""Quadratic discriminant analysis: normal classes, each with its own covariance matrix."""

from dataclasses import dataclass

import numpy as np

from labcore.locale import format_text
from labcore.stats.classifier import Classifier
from labcore.stats.inputs import Array, TableLike
from labcore.stats.labels import LabelsLike
from labcore.stats.priors import PriorsLike
from labcore.stats.results import Summary, Table
from labcore.stats.training import estimate_classes


@dataclass(frozen=True, eq=False, repr=False)
class QDA(Classifier):
    """A fitted quadratic discriminant analysis."""

    _whiteners: Array  # (g, k, rank), in the scatter's units
    _log_determinants: Array  # (g,)
    _divisors: Array  # (g,)

    @property
    def covariances(self) -> Array:
        """The covariance matrix of each class, shape (g, k, k)."""
        return self._unscale_covariance(
            self._scatter.group_matrices / self._divisors[:, None, None]
        )

    def _compute_log_scores(self, rows: Array) -> Array:
        """Return ln pⱼ − (ln det Σⱼ + (x − μⱼ)ᵀΣⱼ⁻¹(x − μⱼ))/2."""
        scatter = self._scatter
        centered = rows - scatter.origin * scatter.unit
        if (scatter.unit != 1).any():
            centered /= scatter.unit
        distances = compute_squared_distances(centered, scatter.offsets, self._whiteners)
        return (np.log(self.priors) - self._log_determinants / 2)[:, None] - distances / 2

    def _build_summary(self) -> Summary:
        variances = self._scatter.group_matrices.diagonal(axis1=1, axis2=2).T / self._divisors
        scale = self._compute_deviations()[:, None]
        deviations = np.sqrt(abs(variances)) * self._scatter.unit[:, None] * (scale > 0)
        caption = format_text("Class standard deviations")
        table = Table(caption, self.names, self.classes, deviations, scale)
        title = self._format_title(format_text("Quadratic discriminant analysis"))
        return Summary(title, [*self._build_class_tables(), table])


def qda(
    X: TableLike, y: LabelsLike, priors: PriorsLike | None = None, estimator: str = "unbiased"
) -> QDA:
    """Fit a quadratic discriminant analysis, as `qda` in R's MASS does.

    Args:
        X: Observations, shape (n, k). Each class requires nⱼ > k rows.
        y: Labels of g classes, shape (n,), or the name of the column of `X` that holds them.
        priors: Prior probabilities, as in `lda`.
        estimator: A class's scatter is divided by nⱼ − 1 for "unbiased", and by nⱼ for "mle".

    Returns:
        The fitted model. Constant and collinear columns get weight 0, with a `LabcoreWarning`.

    Raises:
        ValueError: If an argument is invalid, or the covariance matrix of a class is singular.

    Examples:
        >>> model = qda([-1, 0, 1, -10, 0, 10], ["narrow"] * 3 + ["wide"] * 3)
        >>> model.predict([-5, 0, 5]).tolist()
        ['wide', 'narrow', 'wide']
    """
    estimates = estimate_classes(X, y, priors, estimator, keep_group_matrices=True)
    whiteners, log_determinants = estimates.compute_class_whiteners()
    return QDA(
        names=estimates.data.sample.names,
        classes=estimates.data.classes,
        priors=estimates.priors,
        estimator=estimator,
        _named=estimates.data.sample.named,
        _scatter=estimates.scatter,
        _whiteners=whiteners,
        _log_determinants=log_determinants,
        _divisors=estimates.class_divisors,
    )


def compute_squared_distances(rows: Array, means: Array, whiteners: Array) -> Array:
    """Compute the squared Mahalanobis distances (x − μⱼ)ᵀΣⱼ⁻¹(x − μⱼ) = ‖Hⱼᵀ(x − μⱼ)‖².

    Args:
        rows: The points x, shape (n, k).
        means: The class means μⱼ, shape (g, k).
        whiteners: The whiteners Hⱼ of the Σⱼ, shape (g, k, rank).

    Returns:
        Shape (g, n).
    """
    distances = np.empty((len(means), len(rows)))
    for j, (mean, whitener) in enumerate(zip(means, whiteners, strict=True)):
        whitened = whitener.T @ rows.T
        whitened -= (mean @ whitener)[:, None]
        distances[j] = np.einsum("ki,ki->i", whitened, whitened)
    return distances
