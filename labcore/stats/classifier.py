"""The base class of the classifiers: from log scores to posteriors and predicted classes."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from labcore.locale import format_plural, format_text
from labcore.stats.inputs import Array, TableLike, as_new_rows
from labcore.stats.labels import Labels
from labcore.stats.results import Result, Table
from labcore.stats.scatter import Scatter, get_block_size

POSTERIOR_TIE_TOLERANCE = 1e-10  # closer posteriors are equal, and the first class is predicted
MAX_STANDARD_SCORE = 1e50  # beyond it, the posterior depends only on a row's direction


@dataclass(frozen=True, eq=False, repr=False)
class Classifier(Result):
    """A Gaussian classifier of g classes on k variables.

    Attributes:
        names: The k variable names.
        classes: The class labels, shape (g,).
        priors: Prior probabilities, shape (g,).
        estimator: "unbiased" or "mle".
    """

    names: tuple[str, ...]
    classes: Labels
    priors: Array
    estimator: str
    _named: bool
    _scatter: Scatter

    @property
    def counts(self) -> NDArray[np.int64]:
        """The row count of each class, shape (g,)."""
        return self._scatter.counts.copy()

    @property
    def means(self) -> Array:
        """The class means, shape (g, k)."""
        return self._scatter.means

    def predict_proba(self, X: TableLike) -> Array:
        """Compute the posterior probability of each class.

        Args:
            X: Observations of shape (n, k), or (k,) for one. If the model was fitted to a
                DataFrame, the columns of a DataFrame are selected by name.

        Returns:
            Shape (n, g), with columns in the order of `classes`. Each row sums to 1.
        """
        sample = as_new_rows(X, self.names, self._named)
        values, block_size = sample.values, get_block_size(sample.values)
        posterior, is_validated = np.empty((len(values), len(self.classes))), False
        for start in range(0, len(values), block_size):
            rows = values[start : start + block_size]
            with np.errstate(all="ignore"):
                scores = self._compute_log_scores(rows)
                if not np.isfinite(scores).all():
                    if not is_validated:
                        sample.require_finite()
                    is_validated, overflowed = True, ~np.isfinite(scores).all(axis=0)
                    clamped = self._clamp_outliers(rows[overflowed])
                    scores[:, overflowed] = self._compute_log_scores(clamped)
                posterior[start : start + block_size] = compute_posterior(scores).T
        return posterior

    def predict(self, X: TableLike) -> Labels:
        """Predict the most probable class. A tie resolves to the first of `classes`.

        Args:
            X: Observations, as in `predict_proba`.

        Returns:
            Class labels, shape (n,).
        """
        return self.classes[select_most_probable(self.predict_proba(X))]

    def _compute_log_scores(self, rows: Array) -> Array:
        """Return ln(prior × density), shape (g, n), up to a term common to all classes."""
        raise NotImplementedError

    def _clamp_outliers(self, rows: Array) -> Array:
        """Move rows whose scores overflow towards the data, preserving their direction."""
        center, deviations = self.means[0], self._compute_deviations()
        direction = rows / 2 - center / 2
        direction /= abs(direction).max(axis=1, keepdims=True)
        direction /= np.where(deviations > 0, deviations, np.inf)
        direction /= abs(direction).max(axis=1, keepdims=True)
        return center + MAX_STANDARD_SCORE * direction * deviations

    def _compute_deviations(self) -> Array:
        return self._scatter.compute_total_deviations() * self._scatter.unit

    def _unscale_covariance(self, covariance: Array) -> Array:
        return covariance * self._scatter.unit * self._scatter.unit[:, None]

    def _format_title(self, method_name: str) -> str:
        sizes = {"method": method_name, "n": self._scatter.n, "g": len(self.classes)}
        if self.estimator == "mle":
            return format_plural(
                "{method}: {n} rows, {count} variable, {g} classes, maximum-likelihood estimates",
                "{method}: {n} rows, {count} variables, {g} classes, maximum-likelihood estimates",
                len(self.names),
                **sizes,
            )
        return format_plural(
            "{method}: {n} rows, {count} variable, {g} classes",
            "{method}: {n} rows, {count} variables, {g} classes",
            len(self.names),
            **sizes,
        )

    def _build_class_tables(self) -> list[Table]:
        class_rows = np.array([self.counts.tolist(), self.priors.tolist()], dtype=object).T
        columns = [format_text("rows"), format_text("prior")]
        scale = self._compute_deviations()[:, None]
        return [
            Table(format_text("Classes"), self.classes, columns, class_rows),
            Table(format_text("Class means"), self.names, self.classes, self.means.T, scale),
        ]


def compute_posterior(log_scores: Array) -> Array:
    """Return the softmax over classes of `log_scores`, shape (g, n), without overflow."""
    weights = np.exp(log_scores - log_scores.max(axis=0))
    return weights / weights.sum(axis=0)


def select_most_probable(posterior: Array) -> NDArray[np.intp]:
    """Return the index of the first maximum in each row of `posterior` (n, g), shape (n,)."""
    threshold = posterior.max(axis=1, keepdims=True) - POSTERIOR_TIE_TOLERANCE
    return (posterior >= threshold).argmax(axis=1)
