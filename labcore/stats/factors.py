"""Maximum-likelihood factor analysis: the correlation matrix as ΛΛᵀ + Ψ, with Ψ diagonal."""

import math
from dataclasses import dataclass
from functools import cache, partial
from itertools import combinations

import numpy as np
from threadpoolctl import ThreadpoolController
lazy from scipy.optimize import minimize

from labcore.locale import format_plural, format_text
from labcore.stats.inference import compute_chi2_p_value
from labcore.stats.inputs import Array, Mask, Sample, TableLike, as_sample
from labcore.stats.messages import emit_warning
from labcore.stats.options import as_count, require_choice
from labcore.stats.pencil import break_ties, orient_vectors, solve_eigenproblem
from labcore.stats.results import Result, Summary, Table, format_number, format_p_value, make_labels
from labcore.stats.scatter import Group, compute_scatter
from labcore.stats.whitening import (
    compute_whitener,
    find_varying_columns,
    require_independent_columns,
)

MIN_UNIQUENESS = 0.005  # as in R
MAX_RESTARTS = 12

_get_thread_controller = cache(ThreadpoolController)


@dataclass(frozen=True, eq=False, repr=False)
class FactorAnalysis(Result):
    """Common factors of k standardised variables, by descending explained variance.

    Attributes:
        names: The k variable names.
        n: Number of rows.
        rotation: "varimax" or None.
        loadings: Λ, shape (k, factors).
        uniquenesses: The diagonal of Ψ, the unexplained variance of each variable, shape (k,).
        share: Each factor's fraction of the total variance, shape (factors,).
        chi2: Test statistic of the hypothesis that the number of factors is sufficient.
        dof: Its degrees of freedom.
        p_value: Its p-value, or NaN if `dof` is 0.
    """

    names: tuple[str, ...]
    n: int
    rotation: str | None
    loadings: Array
    uniquenesses: Array
    share: Array
    chi2: float
    dof: int
    p_value: float

    def _build_summary(self) -> Summary:
        labels = make_labels("F", self.loadings.shape[1])
        values = np.column_stack([self.loadings, self.uniquenesses])
        sizes = {"n": self.n, "k": len(self.names)}
        if self.rotation:
            title = format_plural(
                "Factor analysis: {n} rows, {k} variables, {count} factor, varimax rotation",
                "Factor analysis: {n} rows, {k} variables, {count} factors, varimax rotation",
                len(labels),
                **sizes,
            )
        else:
            title = format_plural(
                "Factor analysis: {n} rows, {k} variables, {count} factor, no rotation",
                "Factor analysis: {n} rows, {k} variables, {count} factors, no rotation",
                len(labels),
                **sizes,
            )
        note = format_text("No test of fit: the model has no degrees of freedom")
        if self.dof:
            note = format_text(
                "Test of fit: chi-squared({dof}) = {chi2}, {p_value}",
                dof=self.dof,
                chi2=format_number(self.chi2, 10),
                p_value=format_p_value(self.p_value),
            )
        tables = [
            Table(
                format_text("Loadings"), self.names, [*labels, format_text("uniqueness")], values
            ),
            Table(
                format_text("Share of the variance"), [format_text("share")], labels, [self.share]
            ),
        ]
        return Summary(title, tables, [note])


def factor_analysis(X: TableLike, factors: int, rotation: str | None = "varimax") -> FactorAnalysis:
    """Fit a maximum-likelihood factor model to the correlation matrix, as R's `factanal` does.

    Args:
        X: Observations, shape (n, k) with n > k. The result is independent of their units.
        factors: Number of common factors.
        rotation: "varimax", or None or "none" for unrotated loadings.

    Returns:
        The `loadings` (k, factors), the `uniquenesses` (k,) and a χ² test of fit. A uniqueness
        at its lower bound (a Heywood case) causes a `LabcoreWarning`.

    Raises:
        ValueError: If columns are collinear, or the degrees of freedom would be negative.

    Examples:
        >>> noise = np.random.RandomState(0).standard_normal((5000, 5))
        >>> X = 0.8 * noise[:, :1] + 0.6 * noise[:, 1:]
        >>> factor_analysis(X, 1).loadings.round(1).ravel().tolist()
        [0.8, 0.8, 0.8, 0.8]
    """
    require_choice(rotation, "rotation", "varimax", "none", None)
    factors = as_count(factors, "factors")
    sample = as_sample(X, check_finite=False)
    correlation, varying = _compute_correlation(sample)
    n, k = len(sample.values), len(correlation)
    dof = _count_degrees_of_freedom(k, factors)

    psi = _estimate_uniquenesses(correlation, factors)
    values, vectors = _solve_reduced_problem(correlation, psi)
    factor_scales = np.sqrt(np.maximum(values[:factors] - 1, 0))
    estimated = np.sqrt(psi)[:, None] * break_ties(values, vectors, factors) * factor_scales
    if rotation == "varimax":
        estimated = _sort_factors(rotate_varimax(estimated))
    loadings, uniquenesses = np.zeros((len(varying), factors)), np.ones(len(varying))
    loadings[varying], uniquenesses[varying] = orient_vectors(estimated), psi
    if (heywood := uniquenesses < MIN_UNIQUENESS * (1 + 1e-6)).any():
        emit_warning(
            format_text(
                "A Heywood case: the uniqueness is at its lower bound, {bound}, for {columns}. "
                "The model fits the data poorly: try fewer factors.",
                bound=MIN_UNIQUENESS,
                columns=sample.format_columns(heywood),
            )
        )
    discrepancy, _ = _compute_discrepancy(np.log(psi), correlation, factors)
    chi2 = (n - 1 - (2 * k + 5) / 6 - 2 * factors / 3) * discrepancy  # Bartlett's correction
    p_value = compute_chi2_p_value(chi2, dof) if dof else math.nan
    rotation = None if rotation == "none" else rotation
    share = (estimated**2).sum(axis=0) / k
    return FactorAnalysis(
        sample.names, n, rotation, loadings, uniquenesses, share, chi2, dof, p_value
    )


def rotate_varimax(loadings: Array) -> Array:
    """Rotate factors to maximise the variance of the squared loadings, with Kaiser normalisation.

    Each pair of factors is rotated in turn by its optimal angle. That angle has a closed form, so
    unlike a gradient method the iteration cannot stop at a minimum of the criterion.

    Args:
        loadings: Shape (k, factors).

    Returns:
        The rotated loadings, of the same shape.
    """
    lengths = np.linalg.norm(loadings, axis=1, keepdims=True)
    rows = loadings / np.where(lengths > 1e-6, lengths, 1)
    for _ in range(1000):
        rotated = False
        for i, j in combinations(range(rows.shape[1]), 2):
            plane = rows[:, i] + 1j * rows[:, j]  # a rotation is a complex multiplication
            moment = (plane**4).mean() - (plane**2).mean() ** 2
            if abs(moment) - moment.real > 1e-12 or abs(moment.imag) > 1e-12:
                plane *= np.exp(-1j * np.angle(moment) / 4)
                rows[:, i], rows[:, j], rotated = plane.real, plane.imag, True
        if not rotated:
            break
    return rows * np.where(lengths > 1e-6, lengths, 1)


def _compute_correlation(sample: Sample) -> tuple[Array, Mask]:
    """Return the correlation matrix of the non-constant columns, and their mask."""
    n, k = sample.values.shape
    if n <= k:
        raise ValueError(
            format_text(
                "Factor analysis requires more rows than variables, and X has shape ({n}, {k}). "
                "Add rows or select fewer columns.",
                n=n,
                k=k,
            )
        )
    scatter = compute_scatter([Group(sample)])
    varying, covariance = find_varying_columns(scatter, sample), scatter.within / (n - 1)
    require_independent_columns(
        varying & ~compute_whitener(covariance, scatter.rounding_error)[1], sample
    )
    deviations = np.sqrt(covariance.diagonal()[varying])
    return covariance[varying][:, varying] / deviations / deviations[:, None], varying


def _count_degrees_of_freedom(k: int, factors: int) -> int:
    """Return the number of distinct correlations minus the number of free parameters."""
    dofs = [dof for q in range(1, k) if (dof := ((k - q) ** 2 - k - q) // 2) >= 0]
    if factors > len(dofs):
        if dofs:
            raise ValueError(
                format_text(
                    "Too many factors: factors={factors} for {k} variables gives negative degrees "
                    "of freedom, with more parameters than correlations. Request at most "
                    "{maximum}.",
                    factors=factors,
                    k=k,
                    maximum=len(dofs),
                )
            )
        raise ValueError(
            format_text(
                "Too many factors: with k = {k} variables, every factor model has negative "
                "degrees of freedom. Pass at least 3 variables.",
                k=k,
            )
        )
    return dofs[factors - 1]


def _solve_reduced_problem(correlation: Array, psi: Array) -> tuple[Array, Array]:
    """Solve the pencil {R, Ψ}, whose leading eigenvectors give the optimal Λ for this Ψ."""
    scale = np.sqrt(psi)
    return solve_eigenproblem(correlation / scale / scale[:, None])


def _compute_discrepancy(log_psi: Array, correlation: Array, factors: int) -> tuple[float, Array]:
    """Return Σ (λ − ln λ − 1) over the residual eigenvalues, and its gradient in ln Ψ."""
    values, vectors = _solve_reduced_problem(correlation, np.exp(log_psi))
    factor_count = int((values[:factors] > 1).sum())
    excess = np.maximum(values[factor_count:], 1e-15) - 1
    return float((excess - np.log1p(excess)).sum()), -(vectors[:, factor_count:] ** 2) @ excess


def _estimate_uniquenesses(correlation: Array, factors: int) -> Array:
    """Return the maximum-likelihood Ψ, from Jöreskog's initial value and restarts if needed."""
    k = len(correlation)
    start = (1 - factors / (2 * k)) / np.linalg.inv(correlation).diagonal()
    min_discrepancy, psi = _minimize_discrepancy(start, correlation, factors)
    # The likelihood can have several local maxima if the residual discrepancy is comparable to the
    # gain from the last factor, or a uniqueness is near 0. Each restart aligns a factor with one
    # variable.
    last_factor_gain = _minimize_discrepancy(psi, correlation, factors - 1)[0] - min_discrepancy
    if min_discrepancy > last_factor_gain / 2 or psi.min() < 2 * MIN_UNIQUENESS:
        ranked = np.argsort(start, kind="stable")
        for j in ranked[:: math.ceil(k / MAX_RESTARTS)]:
            discrepancy, candidate = _minimize_discrepancy(
                np.where(np.arange(k) == j, 0.01, start), correlation, factors
            )
            if discrepancy < min_discrepancy - 1e-9:
                min_discrepancy, psi = discrepancy, candidate
    return psi


def _minimize_discrepancy(start: Array, correlation: Array, factors: int) -> tuple[float, Array]:
    """Return the local minimum of the discrepancy reached from Ψ = `start`, and its Ψ."""
    # Referencing `minimize` loads SciPy's BLAS, which must precede the controller's creation.
    run_optimizer = partial(
        minimize,
        args=(correlation, factors),
        jac=True,
        method="L-BFGS-B",
        bounds=[(math.log(MIN_UNIQUENESS), 0)] * len(start),
        options={"ftol": 0, "gtol": 1e-9, "maxiter": 5000},
    )
    # NumPy and SciPy have separate BLAS thread pools, which contend when their calls alternate.
    with _get_thread_controller().limit(limits=1):
        solution = run_optimizer(_compute_discrepancy, np.log(start.clip(MIN_UNIQUENESS, 1)))
    if solution.status == 1:
        raise ValueError(format_text("The factor model did not converge. Try fewer factors."))
    return solution.fun, np.exp(solution.x)


def _sort_factors(loadings: Array) -> Array:
    """Sort factors by descending sum of squares, then by the index of their largest loading."""
    squares = (loadings**2).round(6)
    return loadings[:, np.lexsort([squares.argmax(axis=0), -(loadings**2).sum(axis=0).round(6)])]
