"""Principal components: the eigenvectors of the covariance or correlation matrix."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from labcore.locale import format_plural, format_text
from labcore.stats.inputs import EPSILON, Array, Mask, Sample, TableLike, as_new_rows, as_sample
from labcore.stats.pencil import (
    MAX_SCALE_RATIO,
    break_ties,
    compute_matrix_root,
    compute_shares,
    orient_vectors,
    orthonormalize_rows,
    solve_eigenproblem,
    solve_pencil,
)
from labcore.stats.results import Result, Summary, Table, make_labels
from labcore.stats.scatter import (
    MAX_VARIABLES,
    Group,
    compute_safe_units,
    compute_scatter,
    project_rows,
)
from labcore.stats.whitening import report_constant_columns

MIN_EIGENVALUE_RATIO = 1e-9  # for a smaller λₖ/λ₁, Σ̂ determines under seven digits of λₖ


@dataclass(frozen=True, eq=False, repr=False)
class PCA(Result):
    """The m = min(n, k) principal components of n rows and k variables, by descending variance.

    Attributes:
        names: The k variable names.
        n: Number of rows.
        standardized: Whether the correlation matrix was analysed.
        mean: Column means, shape (k,).
        scale: Standard deviations if `standardized`, otherwise ones, shape (k,).
        variances: The eigenvalues λ₁ ≥ λ₂ ≥ …, shape (m,).
        directions: Unit eigenvectors as columns, shape (k, m).
        share: λ / Σλ, shape (m,).
    """

    names: tuple[str, ...]
    n: int
    standardized: bool
    mean: Array
    scale: Array
    variances: Array
    directions: Array
    share: Array
    _named: bool

    @property
    def loadings(self) -> Array:
        """`directions` times √λ, shape (k, m): if standardised, correlations with the variables."""
        return self.directions * np.sqrt(self.variances)

    def transform(self, X: TableLike) -> Array:
        """Project observations on the components.

        Args:
            X: Observations of shape (n, k), or (k,) for one. If the model was fitted to a
                DataFrame, the columns of a DataFrame are selected by name.

        Returns:
            The scores `(X - mean) / scale @ directions`, shape (n, m).
        """
        sample = as_new_rows(X, self.names, self._named)
        return project_rows(sample, self.mean, self.directions / self.scale[:, None])

    def _build_summary(self) -> Summary:
        labels = make_labels("PC", len(self.share))
        importance = np.column_stack([self.variances, self.share, self.share.cumsum()])
        scale = np.ones_like(importance)
        scale[:, 0] = np.where(self.variances > 0, self.variances, 1)
        if self.standardized:
            title = format_plural(
                "Principal components of the correlation matrix: {n} rows, {count} variable",
                "Principal components of the correlation matrix: {n} rows, {count} variables",
                len(self.names),
                n=self.n,
            )
        else:
            title = format_plural(
                "Principal components of the covariance matrix: {n} rows, {count} variable",
                "Principal components of the covariance matrix: {n} rows, {count} variables",
                len(self.names),
                n=self.n,
            )
        columns = [format_text("variance"), format_text("share"), format_text("cumulative")]
        tables = [
            Table(format_text("Components"), labels, columns, importance, scale),
            Table(format_text("Directions"), self.names, labels, self.directions),
        ]
        return Summary(title, tables)


class PrincipalAxes(NamedTuple):
    """The mean and scale of a sample, and its standard deviation √λ along each direction."""

    mean: Array
    scale: Array
    varying: Mask  # the columns that are not constant
    deviations: Array
    directions: Array


def pca(X: TableLike, standardize: bool = False) -> PCA:
    """Compute principal components, as R's `prcomp` does. Variances use the divisor n − 1.

    Args:
        X: Observations, shape (n, k) with n ≥ 2.
        standardize: If True, analyse the correlation matrix, which is independent of units;
            otherwise the covariance matrix.

    Returns:
        The min(n, k) components. The largest entry of each direction, by magnitude, is positive.

    Raises:
        ValueError: If `X` is not a finite numeric table, or every column is constant.

    Examples:
        >>> pca([[2, 0], [-2, 0], [0, 1], [0, -1]]).share.round(2).tolist()
        [0.8, 0.2]
    """
    if standardize not in (True, False):
        raise ValueError(
            format_text("standardize must be True or False, not {value!r}.", value=standardize)
        )
    sample = as_sample(X, check_finite=False)
    mean, scale, _, deviations, directions = compute_principal_axes(sample, standardize)
    if not 1e-154 < deviations[0] < 1e154:
        raise ValueError(
            format_text(
                "The standard deviation of X is {deviation:.0e}, and its square is outside the "
                "floating-point range. Change the units, or pass standardize=True.",
                deviation=deviations[0],
            )
        )
    return PCA(
        names=sample.names,
        n=len(sample.values),
        standardized=bool(standardize),
        mean=mean,
        scale=scale,
        variances=deviations**2,
        directions=directions,
        share=compute_shares(deviations),
        _named=sample.named,
    )


def compute_principal_axes(sample: Sample, standardize: bool = False) -> PrincipalAxes:
    """Solve Σ̂·v = λ·v by the fastest method that keeps the small eigenvalues accurate.

    Args:
        sample: Observations, shape (n, k).
        standardize: Whether to divide each column by its standard deviation.

    Returns:
        m = min(n, k) axes: `deviations` of shape (m,) and `directions` of shape (k, m).
    """
    n, k = sample.values.shape
    if min(n, k) > MAX_VARIABLES:
        raise ValueError(
            format_text(
                "X has shape ({n}, {k}), and the limit is {limit} for the smaller dimension. "
                "Select fewer columns.",
                n=n,
                k=k,
                limit=MAX_VARIABLES,
            )
        )
    if n < 2:
        raise ValueError(
            format_text("X has 1 row, and a variance requires at least 2. Rows are observations.")
        )
    axes = _decompose_covariance(sample, standardize) if n > k else None
    axes = axes or _decompose_rows(sample, standardize)
    rank, count = len(axes.deviations), min(n, k)
    if rank == k:
        return axes._replace(directions=orient_vectors(axes.directions))
    report_constant_columns(axes.varying, sample)
    directions = np.zeros((k, count), order="F")
    directions[axes.varying, :rank] = axes.directions
    # The zero-variance components are tied, so derive them from the coordinate axes.
    complement = np.eye(count, k) - directions[:count] @ directions.T
    directions[:, rank:] = orthonormalize_rows(complement, count - rank)
    deviations = np.pad(axes.deviations, (0, count - rank))
    return axes._replace(deviations=deviations, directions=orient_vectors(directions))


def _decompose_covariance(sample: Sample, standardize: bool) -> PrincipalAxes | None:
    """Return the axes of the non-constant columns, or None if their Σ̂ is nearly singular."""
    scatter = compute_scatter([Group(sample)])
    covariance = scatter.within / (scatter.n - 1)
    sigma = np.sqrt(abs(covariance.diagonal()))
    varying = sigma > scatter.rounding_error
    scale = np.where(varying & standardize, sigma * scatter.unit, 1.0)
    scaled_sigma = (sigma * scatter.unit / scale)[varying].tolist()
    if not scaled_sigma:
        return None
    if len(scaled_sigma) < len(sigma):
        covariance, sigma = covariance[varying][:, varying], sigma[varying]
    if max(scaled_sigma) <= MAX_SCALE_RATIO * min(scaled_sigma):
        factor = np.divide(scaled_sigma, max(scaled_sigma)) / sigma
        values, vectors = solve_eigenproblem(covariance * factor * factor[:, None])
        if values[-1] < MIN_EIGENVALUE_RATIO * values[0]:
            return None
        deviations, vectors = np.sqrt(values) * max(scaled_sigma), break_ties(values, vectors)
    else:  # mixed units
        root = compute_matrix_root(covariance / sigma / sigma[:, None])
        if root[-1] @ root[-1] < MIN_EIGENVALUE_RATIO * (root[0] @ root[0]):
            return None
        deviations, vectors = solve_pencil(root * scaled_sigma)
    return PrincipalAxes(scatter.means[0], scale, varying, deviations, vectors)


def _decompose_rows(sample: Sample, standardize: bool) -> PrincipalAxes:
    """Return the axes of non-zero variance without forming Σ̂, which would lose the smallest.

    The centred data are themselves a root of the scatter matrix, and so is the R of their QR.
    """
    n, k = sample.values.shape
    unit = compute_safe_units({sample})
    origin = sample.values[0] / unit
    blocks = Group(sample).iterate_blocks()
    offset = sum((block / unit - origin).sum(axis=0) for block in blocks) / n
    root: Array = np.empty((0, k))
    for block in Group(sample).iterate_blocks():
        root = np.vstack([root, (block / unit - origin - offset) / np.sqrt(n - 1)])
        root = np.linalg.qr(root, mode="r") if len(root) > k else root
    mean, sigma = (origin + offset) * unit, np.linalg.norm(root, axis=0) * unit
    varying = sigma > sample.precision * abs(mean)
    if not varying.any():
        report_constant_columns(varying, sample)
    scale = np.where(varying & standardize, sigma, 1.0)
    if n <= k:  # n centred rows have rank n − 1: a reflection turns the first into zeros
        root = root[1:] - root[0] / (np.sqrt(n) + 1)
    root *= unit / scale
    deviations, vectors = solve_pencil(root if varying.all() else root[:, varying])
    noise = (EPSILON * abs(mean) + 1e-14 * sigma) / scale
    significant = deviations > noise[varying] @ abs(vectors)
    significant[0] = True
    return PrincipalAxes(mean, scale, varying, deviations[significant], vectors[:, significant])
