"""Finding a projection of a sample among a panel's points, in any order, sign and scale."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice, permutations, product
from typing import NamedTuple

import numpy as np
lazy from scipy.spatial import KDTree

POINT_TOLERANCE = 0.02  # in standard deviations of an axis
MAX_SUBSETS = 50

# For each axis, the scores of the rows: (n,), or (n, m) if any combination of m columns is right.
type Projection = Sequence[np.ndarray]


class Points(NamedTuple):
    """The points of one panel, in drawing order.

    Attributes:
        coordinates: Shape (N, 2) or (N, 3).
        artists: The index of the call that drew each point, of shape (N,).
        styles: The ids of each point's marker, face colour and edge colour, of shape (N, 3).
    """

    coordinates: np.ndarray
    artists: np.ndarray
    styles: np.ndarray


def _group_indices(keys: np.ndarray) -> list[np.ndarray]:
    """Return the indices of each distinct row of `keys`."""
    groups = defaultdict(list)
    for index, key in enumerate(keys.tolist()):
        groups[tuple(key)].append(index)
    return [np.array(indices) for indices in groups.values()]


def _generate_subsets(points: Points, row_count: int) -> Iterator[np.ndarray]:
    """Yield sets of `row_count` indices that may be the sample, without marks such as a centre.

    A set is consecutive artists, or one or two groups with a common artist, marker or style.
    """
    boundaries = {0, *np.flatnonzero(np.diff(points.artists)) + 1, len(points.artists)}
    for start in sorted(boundaries):
        if start + row_count in boundaries:
            yield np.arange(start, start + row_count)
    if len(points.artists) <= row_count:
        return
    groups_by_size = defaultdict(list)
    for keys in (points.artists[:, None], points.styles[:, :1], points.styles):
        for group in _group_indices(keys):
            groups_by_size[len(group)].append(group)
    yield from groups_by_size.get(row_count, ())
    for size, groups in groups_by_size.items():
        for first, second in product(groups, groups_by_size.get(row_count - size, ())):
            if first[0] < second[0]:
                yield np.concatenate([first, second])


def _standardize_columns(matrix: np.ndarray) -> np.ndarray:
    return (matrix - matrix.mean(axis=0)) / matrix.std(axis=0)


def _fit_axes(actual: np.ndarray, bases: Sequence[np.ndarray]) -> np.ndarray:
    """Return each column of `actual` projected on its orthonormal basis, and standardised."""
    columns = [basis @ (column @ basis) for column, basis in zip(actual.T, bases, strict=True)]
    return _standardize_columns(np.column_stack(columns))


def _is_near(actual: np.ndarray, expected: np.ndarray) -> bool:
    return bool(np.abs(actual - expected).max() <= POINT_TOLERANCE)


def _match_rows(
    actual: np.ndarray, bases: Sequence[np.ndarray], first_size: int
) -> np.ndarray | None:
    """Return the index in the standardised `actual` of each row of `bases`, or None."""
    # The usual orders are the sample's own, and the second sample before the first.
    indices = np.arange(len(actual))
    for order in (indices, np.roll(indices, first_size)):
        if _is_near(actual[order], _fit_axes(actual[order], bases)):
            return order
    ranks = np.argsort(np.argsort(bases[0][:, 0]))
    for sign in (1, -1):
        expected = _fit_axes(actual[np.argsort(sign * actual[:, 0])[ranks]], bases)
        # Ranks may swap close points, so nearest neighbours decide, after a cheap necessary test.
        if _is_near(np.sort(actual, axis=0), np.sort(expected, axis=0)):
            order = KDTree(actual).query(expected)[1]
            reverse_order = KDTree(expected).query(actual)[1]
            if _is_near(actual[order], expected) and _is_near(actual, expected[reverse_order]):
                return order
    return None


def find_projection(points: Points, projection: Projection, first_size: int) -> np.ndarray | None:
    """Return the index in `points` of each row of `projection`, or None if it is not drawn.

    Args:
        points: A panel's points.
        projection: The expected scores. The axes may be drawn in any order.
        first_size: The number of leading rows that belong to the first sample.
    """
    if points.coordinates.shape[1] != len(projection):
        return None
    bases = [np.linalg.qr(np.column_stack([each - each.mean(axis=0)])).Q for each in projection]
    for subset in islice(_generate_subsets(points, len(bases[0])), MAX_SUBSETS):
        actual = _standardize_columns(points.coordinates[subset])
        if not np.isfinite(actual).all() or np.linalg.matrix_rank(actual, 1e-6) < len(bases):
            continue
        for axes in permutations(range(len(bases))):
            if (order := _match_rows(actual[:, axes], bases, first_size)) is not None:
                return subset[order]
    return None


def are_samples_distinguished(styles: np.ndarray, first_size: int) -> bool:
    """Return whether a column of `styles` has one value before `first_size` and another after."""
    first, second = np.split(styles, [first_size])
    is_uniform = (first == first[0]).all(axis=0) & (second == second[0]).all(axis=0)
    return bool(np.any(is_uniform & (first[0] != second[0])))
