"""Classical scaling: coordinates from pairwise distances."""

import math
from dataclasses import dataclass

import numpy as np

from labcore.locale import format_plural, format_text
from labcore.stats.inputs import Array, TableLike, as_sample
from labcore.stats.messages import emit_warning
from labcore.stats.options import as_count
from labcore.stats.pencil import break_ties, orient_vectors, solve_leading_eigenproblem
from labcore.stats.results import Result, Summary, Table, make_labels

MAX_POINTS = 5000


@dataclass(frozen=True, eq=False, repr=False)
class MDS(Result):
    """The result of classical scaling of n points.

    Attributes:
        names: The n point names.
        coordinates: Centred coordinates, shape (n, dims).
        eigenvalues: Descending, shape (n,). A negative one implies non-Euclidean distances.
    """

    names: tuple[str, ...]
    coordinates: Array
    eigenvalues: Array

    @property
    def share(self) -> Array:
        """λ / Σ|λ| of each retained dimension, shape (dims,)."""
        relative = self.eigenvalues / self.eigenvalues[0]
        return relative[: self.coordinates.shape[1]].clip(0) / abs(relative).sum()

    def _build_summary(self) -> Summary:
        n, dims = self.coordinates.shape
        labels, largest = make_labels("D", dims), self.eigenvalues[0]
        table = np.column_stack([self.eigenvalues[:dims], self.share])
        negative_count = int((self.eigenvalues < 0).sum())
        note = format_text("No negative eigenvalue: the distances are Euclidean")
        if negative_count:
            note = format_plural(
                "{count} negative eigenvalue: the distances are not Euclidean",
                "{count} negative eigenvalues: the distances are not Euclidean",
                negative_count,
            )
        title = format_plural(
            "Classical scaling: {n} points in {count} dimension",
            "Classical scaling: {n} points in {count} dimensions",
            dims,
            n=n,
        )
        columns = [format_text("eigenvalue"), format_text("share")]
        caption = format_text("Dimensions")
        return Summary(title, [Table(caption, labels, columns, table, [largest / 100, 1])], [note])


def mds(distances: TableLike, dims: int = 2) -> MDS:
    """Compute coordinates from distances by classical scaling, as R's `cmdscale` does.

    For Euclidean distances, the coordinates are the principal component scores, and the
    eigenvalues are n − 1 times their variances.

    Args:
        distances: Distances (not squared) of shape (n, n), or in the condensed form that SciPy's
            `pdist` returns, shape (n·(n − 1)/2,).
        dims: Number of dimensions, from 1 to n − 1.

    Returns:
        The `coordinates` (n, dims) and `eigenvalues` (n,).

    Raises:
        ValueError: If `distances` is not a distance matrix, or `dims` is out of range.

    Examples:
        >>> mds([[0, 1, 5], [1, 0, 4], [5, 4, 0]], dims=1).coordinates.round(3).tolist()
        [[-2.0], [-1.0], [3.0]]
    """
    D, names = _as_distances(distances)
    dims = as_count(dims, "dims")
    if dims >= len(D):
        raise ValueError(
            format_text(
                "dims={dims} is too large: the maximum for {n} points is {maximum}. Lower dims.",
                dims=dims,
                n=len(D),
                maximum=len(D) - 1,
            )
        )
    max_distance = D.max()
    squares = (D / max_distance) ** 2
    means = squares.mean(axis=0)
    gram_matrix = (means + means[:, None] - means.mean() - squares) / 2  # X·Xᵀ for centred X
    values, vectors = solve_leading_eigenproblem(gram_matrix, dims)
    values = np.where(abs(values) > 1e-13 * values[0], values, 0.0)
    positive_count = min(dims, int((values > 0).sum()))
    if positive_count < dims:
        emit_warning(
            format_plural(
                "The distances span only {count} dimension: the other coordinates are 0.",
                "The distances span only {count} dimensions: the other coordinates are 0.",
                positive_count,
            )
        )
    coordinates = np.zeros((len(D), dims))
    directions = orient_vectors(break_ties(values, vectors, positive_count))
    coordinates[:, :positive_count] = directions * np.sqrt(values[:positive_count])
    return MDS(names, coordinates * max_distance, values * max_distance**2)


def _as_distances(distances: TableLike) -> tuple[Array, tuple[str, ...]]:
    sample = as_sample(distances, "distances")
    D, (row_count, column_count) = sample.values, sample.values.shape
    n = (1 + math.isqrt(1 + 8 * row_count)) // 2 if column_count == 1 else row_count
    if row_count != column_count and (column_count > 1 or n * (n - 1) // 2 != row_count):
        raise ValueError(
            format_text(
                "distances must be a square matrix, not of shape {shape}. For a table of "
                "measurements X, pass scipy.spatial.distance.pdist(X).",
                shape=D.shape,
            )
        )
    if n > MAX_POINTS:
        raise ValueError(
            format_text(
                "distances has {n} points, and the limit is {limit}. Pass a subsample.",
                n=n,
                limit=MAX_POINTS,
            )
        )
    names = sample.names if sample.named and column_count > 1 else tuple(make_labels("", n))
    if column_count == 1:
        D = np.zeros((n, n))
        D[np.triu_indices(n, 1)] = sample.values[:, 0]
        D += D.T
    elif sample.index is not None:
        labels = list(map(str, sample.index))
        if sorted(labels) == sorted(names):  # order the rows like the columns
            D = D[[labels.index(name) for name in names]]
    _validate_distances(D)
    return (D + D.T) / 2, names


def _validate_distances(D: Array) -> None:
    tolerance = 1e-6 * abs(D).max()
    for invalid, message in [
        (
            np.less(D, 0),
            format_text(
                "Distances must not be negative. Pass distances, not similarities or correlations."
            ),
        ),
        (
            np.diag(D.diagonal() > tolerance),
            format_text("The diagonal must be zero. Pass distances, not similarities."),
        ),
        (
            abs(D - D.T) > tolerance,
            format_text("The matrix must be symmetric. Pass (D + D.T) / 2."),
        ),
    ]:
        if invalid.any():
            i, j = np.argwhere(invalid)[0]
            raise ValueError(f"distances[{i}, {j}] = {D[i, j]:g}. {message}")
    if not 1e-154 < D.max() < 1e154 / math.sqrt(len(D)):
        raise ValueError(
            format_text(
                "The maximum distance is {distance:g}: its square is zero or outside the "
                "floating-point range. Pass distinct points, or change the units.",
                distance=D.max(),
            )
        )
