"""Hypothesis tests for normal classes: equal means (Wilks) and equal covariances (Box)."""

import math
from dataclasses import dataclass

import numpy as np
lazy from scipy.special import chdtrc, fdtrc

from labcore.locale import format_text
from labcore.stats.inputs import Array, TableLike
from labcore.stats.labels import LabelsLike
from labcore.stats.results import Result, Summary, Table, format_number, format_p_value
from labcore.stats.scatter import Scatter
from labcore.stats.training import estimate_classes
from labcore.stats.whitening import compute_log_determinant


@dataclass(frozen=True, eq=False, repr=False)
class Wilks(Result):
    """Wilks' test of equal class means.

    Attributes:
        statistic: Λ, near 0 if the means differ and near 1 if they do not.
        f: Rao's F, which is exact for up to three classes or two variables.
        dof: Numerator and denominator degrees of freedom of `f`.
        p_value: The p-value of `f`.
    """

    statistic: float
    f: float
    dof: tuple[int, float]
    p_value: float

    def _build_summary(self) -> Summary:
        return Summary(
            format_text(
                "Wilks' lambda {statistic}, F({dof1}, {dof2:.12g}) = {f}, {p_value}",
                statistic=format_number(self.statistic, min(self.statistic, 0.01)),
                dof1=self.dof[0],
                dof2=round(self.dof[1], 1),
                f=format_number(self.f, max(self.f, 10)),
                p_value=format_p_value(self.p_value),
            )
        )


@dataclass(frozen=True, eq=False, repr=False)
class BoxM(Result):
    """Box's test of equal covariance matrices.

    Attributes:
        names: The k variable names.
        statistic: M.
        chi2: M with Box's correction.
        dof: Degrees of freedom of `chi2`.
        p_value: A small value is evidence that the covariance matrices differ.
    """

    names: tuple[str, ...]
    statistic: float
    chi2: float
    dof: int
    p_value: float

    def _build_summary(self) -> Summary:
        note = format_text(
            "M = {statistic}, chi-squared({dof}) = {chi2}, {p_value}",
            statistic=format_number(self.statistic, 10),
            dof=self.dof,
            chi2=format_number(self.chi2, 10),
            p_value=format_p_value(self.p_value),
        )
        return Summary(format_text("Box's test of equal covariance matrices"), notes=[note])


@dataclass(frozen=True, eq=False, repr=False)
class VariableTests(Result):
    """Two F tests of each of k variables. The entries of an excluded variable are NaN.

    Attributes:
        names: The k variable names.
        f: Whether the variable's class means differ: one-way analysis of variance, shape (k,).
        dof: Numerator and denominator degrees of freedom of `f`.
        f_to_remove: Whether it adds to all the other variables, shape (k,). NaN with shrinkage.
        dof_to_remove: Degrees of freedom of `f_to_remove`.
    """

    names: tuple[str, ...]
    f: Array
    dof: tuple[int, int]
    f_to_remove: Array
    dof_to_remove: tuple[int, int]

    @property
    def p_value(self) -> Array:
        """The p-values of `f`, shape (k,)."""
        return fdtrc(*self.dof, self.f)

    @property
    def p_value_to_remove(self) -> Array:
        """The p-values of `f_to_remove`, shape (k,)."""
        return fdtrc(*self.dof_to_remove, self.f_to_remove)

    def _build_summary(self) -> Summary:
        values = np.column_stack([self.f, self.p_value, self.f_to_remove, self.p_value_to_remove])
        columns = [format_text("F alone"), "p", format_text("F to remove"), "p"]
        caption = format_text("Tests of the variables")
        table = Table(caption, self.names, columns, values, [10, 0.01, 10, 0.01])
        return Summary(format_text("Equality of the class means, by variable"), [table])


def solve_class_pencil(scatter: Scatter, whitener: Array) -> tuple[Array, Array]:
    """Solve B·v = λ·W·v for the between-class scatter B = T − W, in which priors play no part.

    Args:
        scatter: Means and scatter of the classes.
        whitener: Whitener of the within-class scatter matrix W, shape (k, rank).

    Returns:
        values: λ in descending order, shape (rank,). All after the first g − 1 are 0.
        vectors: Eigenvectors as columns with vᵀWv = 1, shape (k, rank).
    """
    _, roots, rotation = np.linalg.svd(scatter.compute_between_root(scatter.counts) @ whitener)
    roots = roots[: len(scatter.counts) - 1]
    return np.pad(roots**2, (0, len(rotation) - len(roots))), whitener @ rotation.T


def compute_wilks_test(scatter: Scatter, eigenvalues: Array, skipped_count: int = 0) -> Wilks:
    """Test that no discriminant after the first `skipped_count` separates the class means.

    Λ = Π 1/(1 + λ) over those discriminants. Over all of them, it is det W / det T.

    Args:
        scatter: Means and scatter of the classes.
        eigenvalues: λ from `solve_class_pencil`, shape (rank,).
        skipped_count: Number of leading discriminants that are taken as real.

    Returns:
        Λ, with Rao's F and its p-value.
    """
    log_lambda = -float(np.log1p(eigenvalues[skipped_count:]).sum())
    k, h = len(eigenvalues), len(scatter.counts) - 1
    p, q = k - skipped_count, h - skipped_count
    t = math.sqrt((p**2 * q**2 - 4) / (p**2 + q**2 - 5)) if p**2 + q**2 > 5 else 1.0
    dof = p * q, (scatter.n - 1 - (k + h + 1) / 2) * t - p * q / 2 + 1
    f = math.expm1(-log_lambda / t) * dof[1] / dof[0]
    return Wilks(math.exp(log_lambda), f, dof, float(fdtrc(*dof, f)))


def compute_variable_tests(
    scatter: Scatter, names: tuple[str, ...], pencil: tuple[Array, Array] | None
) -> VariableTests:
    """Test each variable alone, and given the others.

    Removing variable j divides Wilks' Λ by (T⁻¹)ⱼⱼ / (W⁻¹)ⱼⱼ, where W⁻¹ = Σ vvᵀ and
    T⁻¹ = Σ vvᵀ/(1 + λ). So no model is refitted.

    Args:
        scatter: Means and scatter of the classes.
        names: The k variable names.
        pencil: The result of `solve_class_pencil`, or None to leave out the F to remove.
    """
    h, residual_dof = len(scatter.counts) - 1, scatter.n - len(scatter.counts)
    between = (scatter.compute_between_root(scatter.counts) ** 2).sum(axis=0)
    within = np.where(scatter.compute_total_deviations() > 0, scatter.squares, np.nan)
    f_to_remove, partial_dof = np.full(len(names), np.nan), 0
    if pencil:
        values, vectors = pencil
        partial_dof, terms = residual_dof - len(values) + 1, vectors**2 / (1 + values)
        with np.errstate(invalid="ignore"):  # an excluded variable gives 0/0
            f_to_remove = terms @ values / terms.sum(axis=1) * partial_dof / h
    f = between / within * residual_dof / h
    return VariableTests(names, f, (h, residual_dof), f_to_remove, (h, partial_dof))


def box_m(X: TableLike, y: LabelsLike) -> BoxM:
    """Test whether all classes have one covariance matrix: M = Σ (nⱼ − 1)·ln(det Σ̂ / det Σ̂ⱼ).

    The test is also sensitive to non-normality.

    Args:
        X: Observations, shape (n, k). Each class requires nⱼ > k rows.
        y: Labels of shape (n,), or the name of the column of `X` that holds them.

    Returns:
        M as `statistic`, with its χ² approximation and `p_value`.

    Raises:
        ValueError: If the covariance matrix of a class is singular.

    Examples:
        >>> round(box_m([-1, 0, 1, 9, 10, 11], list("aaabbb")).p_value, 3)
        1.0
    """
    estimates = estimate_classes(X, y, keep_group_matrices=True)
    _, log_determinants = estimates.compute_class_whiteners()
    class_dofs, k, g = (
        estimates.scatter.counts - 1,
        int(estimates.retained.sum()),
        len(estimates.priors),
    )
    pooled = compute_log_determinant(estimates.whitener[estimates.retained])
    statistic = max(float(class_dofs @ (pooled - log_determinants)), 0.0)
    correction = (
        ((1 / class_dofs).sum() - 1 / class_dofs.sum())
        * (2 * k**2 + 3 * k - 1)
        / (6 * (k + 1) * (g - 1))
    )
    chi2, dof = float(statistic * (1 - correction)), k * (k + 1) * (g - 1) // 2
    return BoxM(estimates.data.sample.names, statistic, chi2, dof, compute_chi2_p_value(chi2, dof))


def compute_chi2_p_value(chi2: float, dof: int) -> float:
    """Return the probability that a χ² variable with `dof` degrees of freedom exceeds `chi2`."""
    return float(chdtrc(dof, chi2))
