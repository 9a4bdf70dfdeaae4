"""The lab's MATLAB routines, with the errors of the printed listings corrected.

Rows are observations. Every direction has unit length. A discriminant c points from X towards Y;
in any other direction the entry of largest magnitude is positive.
"""

from typing import overload

import numpy as np
from numpy.typing import ArrayLike

from labcore.locale import format_plural, format_text
from labcore.stats.gaussian import as_population, compute_symmetric_root
from labcore.stats.inputs import Array, TableLike, as_numbers, as_sample, as_samples
from labcore.stats.messages import emit_warning
from labcore.stats.options import as_count
from labcore.stats.pencil import (
    break_ties,
    compute_shares,
    rank_by_least_scatter,
    solve_eigenproblem,
    solve_pencil,
)
from labcore.stats.principal import compute_principal_axes
from labcore.stats.scatter import Group, compute_scatter
from labcore.stats.two_samples import analyze_two_samples, require_two_variables

type SeedLike = int | np.random.Generator | None

MAX_SAMPLE_ELEMENTS = 10**9  # 8 GB of float64


def factor1(X: TableLike) -> tuple[Array, Array, float]:
    """Compute the two principal factors: the leading eigenvectors of the covariance matrix.

    Args:
        X: Observations, shape (n, k) with n ≥ 3 and k ≥ 2.

    Returns:
        c: First factor, shape (k,).
        d: Second factor, shape (k,).
        q: Their share of the variance, (λ₁ + λ₂)/Σλ.

    Examples:
        >>> c, d, q = factor1([[3, 0, 0], [-3, 0, 0], [0, 2, 0], [0, -2, 0], [0, 0, 1], [0, 0, -1]])
        >>> c.round(3).tolist(), d.round(3).tolist(), round(q, 3)
        ([1.0, 0.0, 0.0], [0.0, 1.0, 0.0], 0.929)
    """
    sample = as_sample(X, check_finite=False)
    require_two_variables(len(sample.names))
    if len(sample.values) < 3:
        raise ValueError(
            format_text(
                "X has too few rows: at least 3 points are required to span a plane. Add rows."
            )
        )
    axes = compute_principal_axes(sample)
    c, d = axes.directions[:, :2].T.copy()
    return c, d, _compute_leading_share(axes.deviations)


def discr0(X: TableLike, Y: TableLike, weights: str = "scatter") -> tuple[Array, Array, float]:
    """Compute two discriminant factors: the leading eigenvectors of T·v = λ·W·v.

    T = (N − k)·Σ̂ of all N = n₁ + n₂ rows. If n₁ = n₂, then λ₂ = λ₃ = …, and d is the direction
    of that eigenspace in which the variances of the two samples differ most.

    Args:
        X: First sample, shape (n₁, k).
        Y: Second sample, shape (n₂, k).
        weights: "scatter" for W = (n₁ − k)·Σ̂₁ + (n₂ − k)·Σ̂₂, or "covariance" for W = Σ̂₁ + Σ̂₂.

    Returns:
        c: First factor, shape (k,), pointing from X towards Y.
        d: Second factor, shape (k,).
        r: Their share, (λ₁ + λ₂)/Σλ.

    Raises:
        ValueError: If a sample is too small, W is singular, or the means are equal.

    Examples:
        >>> X = np.array([[1, 0], [-1, 0], [0, 1], [0, -1]])
        >>> c, d, r = discr0(X, X + [3, 4])
        >>> c.round(3).tolist(), d.round(3).tolist(), r
        ([0.6, 0.8], [0.8, -0.6], 1.0)
    """
    pair = analyze_two_samples(X, Y, weights)
    a, b, root = pair.decompose_total_scatter()  # T = a·(b·W + rootᵀ·root)
    tie_rules = [pair.rank_by_variance_difference, rank_by_least_scatter]
    singular_values, vectors = solve_pencil(root, pair.whitener, 2, tie_rules)
    c, d = pair.select_factors(vectors)
    return c, d, _compute_leading_share(np.sqrt(a * (b + singular_values**2)))


def discr1(X: TableLike, Y: TableLike) -> tuple[Array, Array]:
    """Compute two discriminant factors from the difference of the means, m = ȳ − x̄.

    They are the leading eigenvectors of (mmᵀ + εI)·v = λ·W·v as ε → 0, with the W of `discr0`.
    Every vector orthogonal to m has λ = 0 in the limit, and εI selects d among them.

    Args:
        X: First sample, shape (n₁, k) with n₁ > k.
        Y: Second sample, shape (n₂, k) with n₂ > k.

    Returns:
        c: The unit vector along W⁻¹m, shape (k,).
        d: The unit vector orthogonal to m that minimises dᵀWd, shape (k,).

    Raises:
        ValueError: If a sample is too small, W is singular, or the means are equal.

    Examples:
        >>> X = np.array([[1, 0], [-1, 0], [0, 2], [0, -2]])
        >>> [v.round(3).tolist() for v in discr1(X, X + [3, 16])]
        [[0.6, 0.8], [0.983, -0.184]]
    """
    pair = analyze_two_samples(X, Y)
    _, vectors = solve_pencil(pair.m[None], pair.whitener, 2, [rank_by_least_scatter])
    return pair.select_factors(vectors)


def modl(a: ArrayLike, S: TableLike, n: int, rng: SeedLike = None) -> Array:
    """Draw a sample from N(a, S) as X = a + Z·R, with R the symmetric root of S.

    Args:
        a: Mean, shape (k,), or a scalar if k is 1.
        S: Covariance matrix, shape (k, k), or a scalar variance. It may be singular.
        n: Number of observations.
        rng: A seed, a NumPy Generator, or None for an unseeded generator.

    Returns:
        The sample, shape (n, k).

    Raises:
        ValueError: If `S` is not symmetric and positive semi-definite.

    Examples:
        >>> modl([0, 10], [[1, 0.5], [0.5, 2]], 100, rng=1).shape
        (100, 2)
    """
    (mean,), covariance = as_population({"a": a}, S, "S")
    n = as_count(n, "n", minimum=0)
    if n * len(mean) > MAX_SAMPLE_ELEMENTS:
        raise ValueError(
            format_text(
                "n={n} would exceed the limit of {limit:,} values per sample. Lower n.",
                n=n,
                limit=MAX_SAMPLE_ELEMENTS,
            )
        )
    try:
        generator = np.random.default_rng(rng)
    except TypeError, ValueError:
        raise ValueError(
            format_text(
                "rng must be a seed (a non-negative integer), a Generator or None, not {rng!r}.",
                rng=rng,
            )
        ) from None
    return mean + generator.standard_normal((n, len(mean))) @ compute_symmetric_root(covariance)


@overload
def standardize(X: TableLike, /) -> Array: ...
@overload
def standardize(X: TableLike, Y: TableLike, /, *others: TableLike) -> tuple[Array, ...]: ...
def standardize(*samples: TableLike) -> Array | tuple[Array, ...]:
    """Divide each variable by its standard deviation over all the samples together.

    The mean is not subtracted, and the common scale preserves the samples' relative positions.

    Args:
        *samples: One or more tables of shapes (nⱼ, k).

    Returns:
        An array for one sample, or a tuple of arrays for several, with the shapes of the input.
        A constant column is not scaled, and causes a `LabcoreWarning`.

    Examples:
        >>> X, Y = standardize([[0, 0], [2, 10]], [[4, 20]])
        >>> Y.round(3).tolist()
        [[2.0, 2.0]]
    """
    if not samples:
        raise ValueError(
            format_text(
                "At least one sample is required. Call standardize(X) or standardize(X, Y)."
            )
        )
    argument_names = ["X", "Y", *(f"X{i + 1}" for i in range(2, len(samples)))]
    converted = as_samples(samples, argument_names[: len(samples)])
    scatter = compute_scatter([Group(sample) for sample in converted])
    if scatter.n < 2:
        raise ValueError(
            format_text("X has 1 row, and a standard deviation requires at least 2. Add rows.")
        )
    scale = scatter.compute_total_deviations() * scatter.unit
    if not scale.all():
        emit_warning(
            format_plural(
                "Constant column {columns} is not scaled.",
                "Constant columns {columns} are not scaled.",
                int((scale == 0).sum()),
                columns=converted[0].format_columns(scale == 0),
            )
        )
    scaled = tuple(sample.values / np.where(scale > 0, scale, 1) for sample in converted)
    return scaled if len(scaled) > 1 else scaled[0]


def cloud_covariances(
    r12: float = 0.5, r23: float = 0.3, r13: float = 0.4, eigenvalues: ArrayLike = (1, 2, 0.1)
) -> tuple[Array, Array]:
    """Construct the covariance matrices of the two samples of `modelir`.

    P holds the eigenvectors of a 3×3 correlation matrix by ascending eigenvalue, each with a
    positive first non-zero entry, and Q = diag(eigenvalues).

    Args:
        r12: Correlation of variables 1 and 2.
        r23: Correlation of variables 2 and 3.
        r13: Correlation of variables 1 and 3.
        eigenvalues: Non-negative eigenvalues of both results, shape (3,).

    Returns:
        S_x: PᵀQP, shape (3, 3).
        S_y: PQPᵀ, shape (3, 3).
    """
    r12, r23, r13 = as_numbers([r12, r23, r13], "(r12, r23, r13)")
    Q = np.diag(as_numbers(eigenvalues, "eigenvalues"))
    if len(Q) != 3 or Q.min() < 0:
        raise ValueError(format_text("eigenvalues are variances: pass three non-negative numbers."))
    correlation = np.array([[1, r12, r13], [r12, 1, r23], [r13, r23, 1]])
    negated_eigenvalues, P = solve_eigenproblem(-correlation)  # negation reverses the order
    if negated_eigenvalues[0] > 1e-10:
        raise ValueError(
            format_text(
                "No three variables have the correlations r12 = {r12:g}, r23 = {r23:g} and r13 = "
                "{r13:g}: their matrix has a negative eigenvalue. Reduce the magnitude of one of "
                "them.",
                r12=r12,
                r23=r23,
                r13=r13,
            )
        )
    P = break_ties(negated_eigenvalues, P)
    P *= np.sign(P[(abs(P) > 1e-9).argmax(axis=0), range(3)])
    S_x, S_y = P.T @ Q @ P, P @ Q @ P.T
    return (S_x + S_x.T) / 2, (S_y + S_y.T) / 2


def lab_parameters() -> tuple[Array, Array, Array, Array]:
    """Return the default population parameters of `modelir`.

    Returns:
        a_x, S_x, a_y, S_y: The mean (3,) and covariance matrix (3, 3) of X, then those of Y.

    Examples:
        >>> lab_parameters()[1][0].round(4).tolist()
        [1.301, -0.51, -0.2305]
    """
    S_x, S_y = cloud_covariances()
    return np.array([0.0, -2.0, 0.0]), S_x, np.array([0.0, 2.0, 0.0]), S_y


def _compute_leading_share(singular_values: Array) -> float:
    return 1 - float(compute_shares(singular_values)[2:].sum())
