"""The generalised eigenproblem A·v = λ·W·v, and the conventions that make its solution unique.

A whitener of W is a matrix H with HᵀWH = I. Putting v = H·u turns the pencil into the ordinary
problem HᵀAH·u = λ·u. Principal components are the case W = I.
"""

import math
from collections.abc import Callable, Iterator, Sequence

import numpy as np
lazy from scipy.linalg import eigh_tridiagonal
lazy from scipy.linalg.lapack import dgejsv, dormqr, dsytrd, dsytrd_lwork

from labcore.locale import format_text
from labcore.stats.inputs import Array

TIE_TOLERANCE = 1e-8  # values within this relative difference are equal
NOISE_TOLERANCE = 1e-13  # so are values that differ by this fraction of the largest value
MAX_SCALE_RATIO = 100  # a larger ratio of column scales requires the Jacobi SVD
MIN_GRAM_RATIO = 1e-10  # of the eigenvalues of RRᵀ, for the SVD of a wide R through that matrix

# Maps t tied eigenvectors (k, t) to descending scores (t,) and the rotation (t, t) for them.
type TieRule = Callable[[Array], tuple[Array, Array]]


def solve_pencil(
    root: Array,
    whitener: Array | None = None,
    count: int | None = None,
    tie_rules: Sequence[TieRule] = (),
) -> tuple[Array, Array]:
    """Solve A·v = λ·W·v for a positive semi-definite A and a positive definite W.

    The singular values of `root @ whitener` are the √λ. The small ones have twice as many correct
    digits as they would from the product HᵀAH.

    Args:
        root: R with RᵀR = A, shape (m, k).
        whitener: H with HᵀWH = I, shape (k, rank), or None for W = I.
        count: Number of eigenvectors to return; by default, all.
        tie_rules: Rules that order the eigenvectors of a repeated eigenvalue; see `break_ties`.

    Returns:
        singular_values: The √λ in descending order, shape (rank,), or (min(m, k),) for W = I.
        vectors: Eigenvectors as columns with vᵀWv = 1, shape (k, count).
    """
    if whitener is None:
        singular_values, vectors = _compute_graded_svd(root)
        return singular_values, break_ties(singular_values, vectors, count, tie_rules, noise=0)
    whitened = root.dot(whitener)
    row_count, rank = whitened.shape
    _, values, rotation = np.linalg.svd(whitened, full_matrices=row_count < rank)
    noise = NOISE_TOLERANCE * values.item(0)
    significant = [value for value in values.tolist() if value > noise]
    singular_values = np.array(significant + [0.0] * (rank - len(significant)))
    return singular_values, break_ties(singular_values, whitener.dot(rotation.T), count, tie_rules)


def solve_eigenproblem(matrix: Array) -> tuple[Array, Array]:
    """Solve the ordinary symmetric eigenproblem.

    Args:
        matrix: Symmetric, shape (k, k).

    Returns:
        values: Eigenvalues in descending order, shape (k,).
        vectors: Orthonormal eigenvectors as columns, shape (k, k).
    """
    values, vectors = np.linalg.eigh(matrix)
    return values[::-1], vectors[:, ::-1]


def solve_leading_eigenproblem(matrix: Array, count: int) -> tuple[Array, Array]:
    """Compute all eigenvalues but only the leading eigenvectors, which halves the work.

    Args:
        matrix: Symmetric, shape (k, k) with k ≥ 2. It is overwritten.
        count: Number of eigenvectors required.

    Returns:
        values: Eigenvalues in descending order, shape (k,).
        vectors: The first `count` eigenvectors and those tied with a positive one, as columns.
    """
    k = len(matrix)
    workspace_size = int(dsytrd_lwork(k, lower=1)[0])
    reflectors, diagonal, subdiagonal, tau, _ = dsytrd(
        matrix.T, lower=1, lwork=workspace_size, overwrite_a=1
    )
    values = eigh_tridiagonal(diagonal, subdiagonal, eigvals_only=True, lapack_driver="sterf")[::-1]
    for start, stop in _find_tied_ranges(values, NOISE_TOLERANCE, count):
        if count < stop and values[start] > NOISE_TOLERANCE * values[0]:
            count = stop
    _, vectors = eigh_tridiagonal(
        diagonal, subdiagonal, select="i", select_range=(k - count, k - 1)
    )
    vectors[1:] = dormqr("L", "N", reflectors[1:, :-1], tau, vectors[1:], 64 * count)[0]
    return values, vectors[:, ::-1]


def compute_matrix_root(matrix: Array) -> Array:
    """Compute a root of a matrix, with an accuracy that is independent of the variables' units.

    Args:
        matrix: Positive semi-definite, shape (k, k).

    Returns:
        R of shape (k, k) with RᵀR = `matrix`. In general it is not symmetric.
    """
    scale = np.sqrt(np.maximum(matrix.diagonal(), 0))
    divisor = np.where(scale > 0, scale, 1)
    values, vectors = solve_eigenproblem(matrix / divisor / divisor[:, None])
    values = np.where(values > 1e-15 * len(values), values, 0)
    return np.sqrt(values)[:, None] * vectors.T * scale


def break_ties(
    values: Array,
    vectors: Array,
    count: int | None = None,
    rules: Sequence[TieRule] = (),
    noise: float = NOISE_TOLERANCE,
) -> Array:
    """Select a deterministic basis for the eigenspace of each repeated eigenvalue.

    Every basis of such a subspace is valid, and the one that LAPACK returns depends on rounding
    error. `rules` are applied in order, and projections of the coordinate axes resolve the rest.

    Args:
        values: Eigenvalues in descending order, shape (m,).
        vectors: Their eigenvectors as columns, shape (k, m).
        count: Number of eigenvectors to return; by default, all.
        rules: Tie rules, by descending priority.
        noise: Values that differ by at most this fraction of the largest are equal.

    Returns:
        The first `count` eigenvectors, shape (k, count).
    """
    selected = vectors[:, :count].copy(order="K")
    for start, stop in _find_tied_ranges(values, noise, selected.shape[1]):
        required_count = min(stop, selected.shape[1]) - start
        tied = vectors[:, start:stop]
        if rules:
            scores, rotation = rules[0](tied)
            tied = break_ties(scores, tied @ rotation, required_count, rules[1:])
        else:
            tied = tied @ orthonormalize_rows(tied / abs(tied).max(), required_count)
        selected[:, start : start + required_count] = tied
    return selected


def rank_by_least_scatter(tied: Array) -> tuple[Array, Array]:
    """A `TieRule`: with vᵀWv = 1, the longest v has the least scatter per unit length."""
    _, lengths, rotation = np.linalg.svd(tied / abs(tied).max(), full_matrices=False)
    return lengths, rotation.T


def orthonormalize_rows(candidates: Array, count: int) -> Array:
    """Apply Gram–Schmidt to the rows of `candidates` (m, k), skipping linearly dependent rows.

    Returns:
        The first `count` orthonormal vectors as columns, shape (k, count).
    """
    basis = np.zeros((candidates.shape[1], count))
    residuals = candidates.copy()
    for j in range(count):
        lengths = np.linalg.norm(residuals, axis=1)
        vector = residuals[np.argmax(lengths > 1e-4 * lengths.max())]
        vector = vector - basis @ (vector @ basis)  # reorthogonalise
        basis[:, j] = normalize_columns(vector)
        residuals -= np.outer(residuals @ basis[:, j], basis[:, j])
    return basis


def orient_vectors(vectors: Array) -> Array:
    """Flip each column of `vectors` (k, m) so that its entry of largest magnitude is positive.

    Among entries within a relative 1e-6 of that magnitude, the first determines the sign.
    """
    magnitudes = abs(vectors)
    largest = (magnitudes >= (1 - 1e-6) * magnitudes.max(axis=0)).argmax(axis=0)
    signs = [math.copysign(1, vectors.item(i, j)) for j, i in enumerate(largest.tolist())]
    return vectors * signs + 0.0  # adding zero turns −0.0 into 0.0


def normalize_columns(vectors: Array) -> Array:
    """Scale each column of `vectors` (k, m) to unit length, without overflow."""
    vectors = vectors / abs(vectors).max(axis=0)
    return vectors / np.linalg.norm(vectors, axis=0)


def compute_shares(singular_values: Array) -> Array:
    """Return λ / Σλ from the descending `singular_values` √λ, shape (m,), without overflow."""
    ratios = singular_values / singular_values.item(0)
    return ratios * ratios / ratios.dot(ratios)


def _find_tied_ranges(values: Array, noise: float, count: int) -> Iterator[tuple[int, int]]:
    """Yield the index range of each run of equal descending `values` that starts before `count`."""
    value_list = values.tolist()
    absolute_tolerance = noise * max(abs(value_list[0]), abs(value_list[-1]))
    start = 0
    for i, value in enumerate(value_list, 1):
        if start >= count:
            return
        tolerance = TIE_TOLERANCE * abs(value) + absolute_tolerance
        if i == len(value_list) or value - value_list[i] > tolerance:
            if i - start > 1:
                yield start, i
            start = i


def _compute_graded_svd(root: Array) -> tuple[Array, Array]:
    """Return singular values and right singular vectors, accurate for any column scaling."""
    if root.shape[1] > 4 * len(root) and (result := _compute_wide_svd(root)):
        return result
    column_scales = abs(root).max(axis=0)
    if column_scales.max() / MAX_SCALE_RATIO <= column_scales.min():
        _, values, rotation = np.linalg.svd(root, full_matrices=False)
        return values, rotation.T
    # The standard SVD's error is relative to the largest column, and can exceed the smallest.
    is_wide = root.shape[0] < root.shape[1]
    tall = root.T if is_wide else root
    values, left, right, work, _, status = dgejsv(tall, joba=2, jobr=0, jobp=0)
    if status:
        raise np.linalg.LinAlgError(
            format_text("The eigenvectors did not converge. Standardise the data.")
        )
    return values * (work[0] / work[1]), left if is_wide else right


def _compute_wide_svd(root: Array) -> tuple[Array, Array] | None:
    """Return the same by matrix products alone, or None if `root` is too ill-conditioned.

    The eigenvectors of RRᵀ make the rows nearly orthonormal, and a second pass restores the digits
    that squaring lost.
    """
    with np.errstate(all="ignore"):
        gram = root @ root.T
    if not 1e-200 < gram.trace() < 1e200:
        return None
    values, vectors = solve_eigenproblem(gram)
    if values[-1] < MIN_GRAM_RATIO * values[0]:
        return None
    rows = (vectors / np.sqrt(values)).T @ root
    L = np.linalg.cholesky(rows @ rows.T)
    _, singular_values, rotation = np.linalg.svd(np.sqrt(values)[:, None] * L)
    return singular_values, (np.linalg.solve(L.T, rotation.T).T @ rows).T
