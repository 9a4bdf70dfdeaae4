"""The steps that `discr0` and `discr1` share: forming W, whitening it, and orienting c and d."""

from dataclasses import dataclass

import numpy as np

from labcore.locale import format_text
from labcore.stats.inputs import Array, TableLike, as_samples
from labcore.stats.options import require_choice
from labcore.stats.pencil import (
    TIE_TOLERANCE,
    compute_matrix_root,
    normalize_columns,
    orient_vectors,
    solve_eigenproblem,
)
from labcore.stats.scatter import Group, Scatter, compute_scatter
from labcore.stats.whitening import (
    compute_within_whitener,
    find_varying_columns,
    require_distinct_means,
    require_independent_columns,
)


@dataclass(frozen=True, eq=False)
class TwoSamples:
    """Samples X and Y of n₁ and n₂ rows, and W = w₁·S₁ + w₂·S₂ from their scatter matrices S."""

    scatter: Scatter
    weights: Array  # w₁ and w₂
    _whitener: Array  # in the scatter's units; zero rows for constant columns

    @property
    def k(self) -> int:
        """The number of non-constant variables."""
        return self._whitener.shape[1]

    @property
    def whitener(self) -> Array:
        """H with HᵀWH = I."""
        return self._whitener / self.scatter.unit[:, None]

    @property
    def m(self) -> Array:
        """The difference of the means, ȳ − x̄."""
        return (self.scatter.offsets[1] - self.scatter.offsets[0]) * self.scatter.unit

    def decompose_total_scatter(self) -> tuple[float, float, Array]:
        """Return scalars a and b and a matrix R of k + 1 rows such that T = a·(b·W + RᵀR).

        The scatter of all rows is S₁ + S₂ + (n₁n₂/N)·mmᵀ. Subtracting a multiple of W does not
        change the eigenvectors, and for n₁ = n₂ the remainder is exactly a multiple of mmᵀ.
        """
        (n1, n2), N = self.scatter.counts.tolist(), self.scatter.n
        b = 1 / self.weights.max()
        min_index = self.weights.argmin()
        excess_weight = (self.weights.max() - self.weights.min()) * b
        excess = excess_weight * self.scatter.group_matrices[min_index]
        excess_root = compute_matrix_root(excess) * self.scatter.unit
        return (N - self.k) / (N - 1), b, np.vstack([np.sqrt(n1 * n2 / N) * self.m, excess_root])

    def rank_by_variance_difference(self, tied: Array) -> tuple[Array, Array]:
        """A `TieRule`: descending |vᵀ(Σ̂₂ − Σ̂₁)v| / vᵀWv; if equal, the positive one first."""
        v = tied * self.scatter.unit[:, None]
        scatter_x, scatter_y = (
            w * v.T @ S @ v for w, S in zip(self.weights, self.scatter.group_matrices, strict=True)
        )
        differences, rotation = solve_eigenproblem(scatter_y - scatter_x)
        # Adding 1 makes differences at the level of rounding error compare as equal.
        scores = 1 + abs(differences) + 10 * TIE_TOLERANCE * (differences > 10 * TIE_TOLERANCE)
        order = np.argsort(-scores, kind="stable")
        return scores[order], rotation[:, order]

    def select_factors(self, vectors: Array) -> tuple[Array, Array]:
        """Return the first two columns of `vectors` as unit vectors c and d, with cᵀm ≥ 0."""
        c, d = orient_vectors(normalize_columns(vectors[:, :2])).T.copy()
        terms = c * self.m
        return (0.0 - c if terms.sum() < -TIE_TOLERANCE * abs(terms).sum() else c), d


def analyze_two_samples(X: TableLike, Y: TableLike, weights: str = "scatter") -> TwoSamples:
    """Validate two samples, and form and whiten their within-sample matrix W.

    Args:
        X: First sample, shape (n₁, k).
        Y: Second sample, shape (n₂, k).
        weights: "scatter" for W = (n₁ − k)·Σ̂₁ + (n₂ − k)·Σ̂₂, or "covariance" for W = Σ̂₁ + Σ̂₂.

    Returns:
        The samples' scatter, with a whitener of W.

    Raises:
        ValueError: If a sample is too small, W is singular, or the means are equal.
    """
    require_choice(weights, "weights", "scatter", "covariance")
    samples = as_samples([X, Y], ["X", "Y"])
    named_sample = max(samples, key=lambda sample: sample.named)
    scatter = compute_scatter([Group(sample) for sample in samples], keep_group_matrices=True)
    varying = find_varying_columns(scatter, named_sample)
    k, n = int(varying.sum()), scatter.counts
    require_two_variables(k)
    argument_name, row_count = "XY"[n.argmin()], int(n.min())
    if weights == "scatter" and row_count <= k:
        raise ValueError(
            format_text(
                "{name} has too few rows: with n = {n} and k = {k}, its weight n - k = {weight} "
                "is not positive. Each sample requires more rows than variables: add rows or "
                "select fewer columns, and check that rows are observations.",
                name=argument_name,
                n=row_count,
                k=k,
                weight=row_count - k,
            )
        )
    if row_count < 2:
        raise ValueError(
            format_text(
                "{name} has 1 row, and a covariance requires at least 2. Add rows.",
                name=argument_name,
            )
        )
    w = (n - k if weights == "scatter" else 1) / (n - 1)
    total_weight = w @ (n - 1)
    W = w[0] * scatter.group_matrices[0] + w[1] * scatter.group_matrices[1]
    H, independent = compute_within_whitener(W / total_weight, scatter, named_sample, varying)
    require_independent_columns(varying & ~independent, named_sample)
    require_distinct_means(scatter)
    return TwoSamples(scatter, w, H[:, independent] / np.sqrt(total_weight))


def require_two_variables(k: int) -> None:
    """Raise a ValueError if the variable count `k` is less than 2."""
    if k < 2:
        raise ValueError(
            format_text(
                "Two factors require at least 2 variables (non-constant columns), and there is 1. "
                "Pass a table with one row per observation and one column per variable."
            )
        )
