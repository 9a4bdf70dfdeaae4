"""Linear discriminant analysis: normal classes that share one covariance matrix."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from labcore.locale import format_text
from labcore.stats.classifier import Classifier
from labcore.stats.gaussian import compute_error_at_distance, compute_linear_rule
from labcore.stats.inference import (
    VariableTests,
    Wilks,
    compute_variable_tests,
    compute_wilks_test,
    solve_class_pencil,
)
from labcore.stats.inputs import Array, TableLike, as_new_rows
from labcore.stats.labels import LabelsLike
from labcore.stats.pencil import compute_shares, orient_vectors, rank_by_least_scatter, solve_pencil
from labcore.stats.priors import PriorsLike
from labcore.stats.results import Summary, Table, format_number, format_percent, make_labels
from labcore.stats.scatter import MAX_VARIABLES, project_rows
from labcore.stats.shrinkage import ShrinkageLike
from labcore.stats.training import estimate_classes
from labcore.stats.whitening import require_distinct_means

MAX_ACCURATE_SCORE = 1e4  # differences of larger log scores lose precision


@dataclass(frozen=True, eq=False, repr=False)
class LDA(Classifier):
    """A fitted linear discriminant analysis, with m = min(g − 1, k) discriminants.

    Attributes:
        shrinkage: The γ that was used, or 0.
    """

    shrinkage: float
    _whitener: Array  # of the pooled covariance, in the scatter's units
    _divisor: int

    @cached_property
    def _discriminants(self) -> tuple[Array, Array]:
        """The √λ (m,) and the eigenvectors (k, m). Prediction needs neither."""
        scatter, g = self._scatter, len(self.priors)
        between = scatter.compute_between_root(self.priors) * scatter.unit
        whitener = self._whitener / scatter.unit[:, None]
        count = min(g - 1, whitener.shape[1])
        singular_values, vectors = solve_pencil(between, whitener, count, [rank_by_least_scatter])
        if g > 2:
            vectors = orient_vectors(vectors)
        elif between[1] @ vectors[:, 0] < 0:  # point from classes[0] towards classes[1]
            vectors = 0.0 - vectors
        return singular_values[:count], vectors

    @property
    def scaling(self) -> Array:
        """Coefficients, shape (k, m). The scores have unit variance within classes."""
        return self._discriminants[1]

    @property
    def share(self) -> Array:
        """Each discriminant's fraction of the between-class scatter, shape (m,)."""
        return compute_shares(self._discriminants[0])

    @property
    def covariance(self) -> Array:
        """The pooled within-class covariance matrix, after any shrinkage, shape (k, k)."""
        scatter = self._scatter
        if len(self.names) > MAX_VARIABLES:
            raise ValueError(
                format_text(
                    "The covariance matrix of {k} variables is too large: the limit is {limit}. "
                    "Use .transform(X) for the scores, and .structure to interpret them.",
                    k=len(self.names),
                    limit=MAX_VARIABLES,
                )
            )
        W = scatter.within if scatter.residuals is None else scatter.residuals.T @ scatter.residuals
        shrunk = (1 - self.shrinkage) * W + self.shrinkage * np.diag(scatter.squares)
        return self._unscale_covariance(shrunk / self._divisor)

    @property
    def standardized_scaling(self) -> Array:
        """`scaling` times each variable's within-class standard deviation, shape (k, m)."""
        variances = self._scatter.squares / self._divisor
        return self.scaling * (np.sqrt(variances) * self._scatter.unit)[:, None]

    @property
    def structure(self) -> Array:
        """Pooled within-class correlations of the variables with the discriminants, shape (k, m).

        Unlike a coefficient, each shows what its variable does alone. A constant variable has 0.
        """
        scatter = self._scatter
        directions = self.scaling * scatter.unit[:, None]
        products = scatter.multiply_within(directions)
        squares = np.where(scatter.compute_total_deviations() > 0, scatter.squares, np.inf)
        return products / np.sqrt(squares)[:, None] / np.sqrt((directions * products).sum(axis=0))

    @property
    def canonical_correlations(self) -> Array:
        """√(λ/(1 + λ)), shape (m,). Its square is the between-class share of the variance."""
        values = self._get_pencil("canonical_correlations")[0][: len(self.share)]
        return np.sqrt(values / (1 + values))

    @property
    def sequential_wilks(self) -> tuple[Wilks, ...]:
        """m tests. Test j is of "no discriminant after the first j separates the class means"."""
        values, _ = self._get_pencil("sequential_wilks")
        return tuple(compute_wilks_test(self._scatter, values, j) for j in range(len(self.share)))

    @cached_property
    def variable_tests(self) -> VariableTests:
        """Each variable's own F test, and its F to remove."""
        pencil = None if self.shrinkage else self._pencil
        return compute_variable_tests(self._scatter, self.names, pencil)

    @cached_property
    def _pencil(self) -> tuple[Array, Array]:
        return solve_class_pencil(self._scatter, self._whitener / math.sqrt(self._divisor))

    def _get_pencil(self, attribute_name: str) -> tuple[Array, Array]:
        if self.shrinkage:
            raise ValueError(
                format_text(
                    ".{name} is not defined with shrinkage={shrinkage:g}. Fit lda without it, or "
                    "assess the model with leave_one_out(X, y, shrinkage=...).",
                    name=attribute_name,
                    shrinkage=self.shrinkage,
                )
            )
        return self._pencil

    @cached_property
    def wilks(self) -> Wilks:
        """Wilks' lambda, det W / det T, with the p-value of "all class means are equal"."""
        return compute_wilks_test(self._scatter, self._get_pencil("wilks")[0])

    @property
    def rule(self) -> tuple[Array, float]:
        """For two classes, b (k,) and c of the rule that predicts `classes[1]` if bᵀx + c > 0."""
        midpoint = self._scatter.origin + self._scatter.offsets.mean(axis=0)
        difference = self._get_mean_difference("rule")
        b, c = compute_linear_rule(midpoint, difference, self._whitener, self.priors[1])
        return b / self._scatter.unit, c

    @property
    def mahalanobis(self) -> float:
        """For two classes, the distance Δ between the means: Δ² = (x̄₂ − x̄₁)ᵀΣ̂⁻¹(x̄₂ − x̄₁)."""
        return math.hypot(*(self._get_mean_difference("mahalanobis") @ self._whitener))

    @property
    def theoretical_error(self) -> float:
        """For two classes, the rule's error if the estimates were the true parameters."""
        self._get_mean_difference("theoretical_error")
        return compute_error_at_distance(self.mahalanobis, self.priors[1])

    def transform(self, X: TableLike) -> Array:
        """Project observations on the discriminants.

        Args:
            X: Observations, as in `predict_proba`.

        Returns:
            Scores of shape (n, m), centred on the prior-weighted mean of the classes.
        """
        sample = as_new_rows(X, self.names, self._named)
        scatter = self._scatter
        center = self.priors @ scatter.offsets * scatter.unit
        return (
            project_rows(sample, scatter.origin * scatter.unit, self.scaling)
            - center @ self.scaling
        )

    def _get_mean_difference(self, attribute_name: str) -> Array:
        if len(self.classes) != 2:
            raise ValueError(
                format_text(
                    ".{name} is defined for two classes, and this model has {count}. Fit lda to "
                    "the rows of two classes, or use .predict(X).",
                    name=attribute_name,
                    count=len(self.classes),
                )
            )
        return self._scatter.offsets[1] - self._scatter.offsets[0]

    @cached_property
    def _whitened_means(self) -> Array:
        """The class means in whitened coordinates, where distance is Mahalanobis distance."""
        return self._scatter.offsets @ self._whitener

    @cached_property
    def _linear_forms(self) -> tuple[Array | None, Array, Array]:
        """An origin o, slopes Σ⁻¹(μⱼ − o) and constants −(μⱼ − o)ᵀΣ⁻¹(μⱼ − o)/2."""
        slopes = self._whitened_means @ self._whitener.T / self._scatter.unit
        constants = -(self._whitened_means**2).sum(axis=1) / 2
        origin = self._scatter.origin * self._scatter.unit
        if (abs(slopes) @ abs(origin)).max() > MAX_ACCURATE_SCORE:
            return origin, slopes, constants
        return None, slopes, constants - slopes @ origin  # near zero, o need not be subtracted

    def _compute_log_scores(self, rows: Array) -> Array:
        origin, slopes, constants = self._linear_forms
        scores = slopes @ (rows if origin is None else rows - origin).T + constants[:, None]
        if len(constants) > 2 and constants.min() < -10 * MAX_ACCURATE_SCORE:
            # A distant class makes all scores large, so compute them relative to the nearest class.
            nearest = self._whitened_means[scores.argmax(axis=0)]
            whitened = (rows / self._scatter.unit - self._scatter.origin) @ self._whitener
            for j, center in enumerate(self._whitened_means):
                scores[j] = ((center - nearest) * (whitened - (center + nearest) / 2)).sum(axis=1)
        return scores + np.log(self.priors)[:, None]

    def _build_discriminant_table(self, labels: list[str]) -> Table:
        caption, share = format_text("Share of the separation"), format_text("share")
        if self.shrinkage:
            return Table(caption, labels, [share], self.share[:, None])
        tests = [(test.statistic, test.f, test.p_value) for test in self.sequential_wilks]
        values = np.column_stack([self.share, self.canonical_correlations, tests])
        columns = [share, format_text("canonical correlation"), format_text("Wilks' lambda")]
        caption = format_text("Share of the separation, and the test of this and all later ones")
        return Table(caption, labels, [*columns, "F", "p"], values, [1, 1, 0.01, 10, 0.01])

    def _build_summary(self) -> Summary:
        labels, deviations = make_labels("LD", len(self.share)), self._compute_deviations()[:, None]
        scale, standardized = 1 / np.where(deviations, deviations, 1), self.standardized_scaling
        tables = [
            *self._build_class_tables(),
            Table(format_text("Coefficients"), self.names, labels, self.scaling, scale),
            Table(format_text("Standardised coefficients"), self.names, labels, standardized),
            Table(format_text("Structure correlations"), self.names, labels, self.structure),
            *self.variable_tests._build_summary().tables,
            self._build_discriminant_table(labels),
        ]
        if self.shrinkage:
            shrinkage = format_number(self.shrinkage, self.shrinkage)
            notes = [format_text("Shrinkage {shrinkage}", shrinkage=shrinkage)]
        else:
            notes = [repr(self.wilks)]
        if len(self.classes) == 2:
            notes += [
                format_text(
                    "Mahalanobis distance {distance}, theoretical error {error}",
                    distance=format_number(self.mahalanobis),
                    error=format_percent(self.theoretical_error),
                ),
                format_text(
                    "LD1 points from {first} towards {second}",
                    first=self.classes[0],
                    second=self.classes[1],
                ),
            ]
        title = self._format_title(format_text("Linear discriminant analysis"))
        return Summary(title, tables, notes)


def lda(
    X: TableLike,
    y: LabelsLike,
    priors: PriorsLike | None = None,
    estimator: str = "unbiased",
    shrinkage: ShrinkageLike = None,
) -> LDA:
    """Fit a linear discriminant analysis, as `lda` in R's MASS does.

    Args:
        X: Observations, shape (n, k).
        y: Labels of g classes, shape (n,), or the name of the column of `X` that holds them.
        priors: Prior probabilities: a dict or Series keyed by class, or a sequence in the order
            of `classes`. By default, the class proportions.
        estimator: The pooled scatter is divided by n − g for "unbiased", and by n for "mle".
        shrinkage: γ from 0 to 1, or "auto" for the Ledoit–Wolf estimate. The covariances between
            variables are multiplied by 1 − γ, which permits more variables than rows.

    Returns:
        The fitted model. Constant and collinear columns get weight 0, with a `LabcoreWarning`.

    Raises:
        ValueError: If an argument is invalid, there are too few rows, the class means are equal,
            or a direction varies between the classes but not within them.

    Examples:
        >>> model = lda([[1], [3], [9], [11]], [-1, -1, +1, +1])
        >>> b, c = model.rule
        >>> print(f"threshold {-c / b[0]:.1f}", model.predict([[5], [7]]))
        threshold 6.0 [-1  1]
    """
    estimates = estimate_classes(X, y, priors, estimator, shrinkage=shrinkage)
    require_distinct_means(estimates.scatter)
    return LDA(
        names=estimates.data.sample.names,
        classes=estimates.data.classes,
        priors=estimates.priors,
        estimator=estimator,
        shrinkage=estimates.shrinkage,
        _named=estimates.data.sample.named,
        _scatter=estimates.scatter,
        _whitener=estimates.whitener,
        _divisor=estimates.divisor,
    )
