"""Means and scatter matrices, computed in the one pass over the data that every method needs.

The scatter matrix of a group is Σ (x − x̄)(x − x̄)ᵀ = (n − 1)·Σ̂. The formula XᵀX − n·x̄x̄ᵀ suffers
catastrophic cancellation when the data lie far from the origin, and centring a copy doubles the
memory. So a provisional mean (the shift) is subtracted from one block of rows at a time, and the
result is corrected for it at the end.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from labcore.locale import format_text
from labcore.stats.inputs import Array, Sample

MAX_VARIABLES = 5000
BLOCK_ELEMENT_COUNT = 120_000  # a block of this size fits in the CPU cache
MAX_SMALL_SAMPLE_SIZE = 30_000  # n·(k + g) below which the number of NumPy calls sets the time
LABEL_CHUNK_SIZE = 2**16  # labels scanned per step, which bounds the size of index arrays

_ONES = np.ones(20_000)  # its length is the maximum row count of a block


class Group(NamedTuple):
    """The rows of `sample` where `codes == code`, or all rows if `codes` is None."""

    sample: Sample
    codes: NDArray[np.int16] | None = None
    code: int = 0

    def iterate_blocks(self) -> Iterator[Array]:
        """Yield the group's rows in blocks of at most `get_block_size` rows."""
        values = self.sample.values
        block_size = get_block_size(values)
        if self.codes is None:
            for start in range(0, len(values), block_size):
                yield values[start : start + block_size]
            return
        for chunk_start in range(0, len(values), LABEL_CHUNK_SIZE):
            codes = self.codes[chunk_start : chunk_start + LABEL_CHUNK_SIZE]
            rows = (codes == self.code).nonzero()[0]
            if chunk_start:
                rows += chunk_start
            for start in range(0, len(rows), block_size):
                yield _take_rows(values, rows[start : start + block_size])


@dataclass(frozen=True, eq=False)
class Scatter:
    """Sizes, means and scatter matrices of g groups, with each column divided by its `unit`.

    Attributes:
        counts: Row count of each group, shape (g,).
        unit: Shape (k,). It is 1 unless the column's squares would overflow or underflow.
        origin: A point near the first group, shape (k,).
        offsets: Means minus `origin`, shape (g, k), so that their differences are accurate.
        within: Sum of the groups' scatter matrices, shape (k, k).
        group_matrices: Those matrices, shape (g, k, k), or (0, k, k) unless requested.
        rounding_error: Bound on the rounding error of one value of each column, shape (k,).
        residuals: The rows minus their groups' means, shape (n, k), or None. If they are kept,
            `within` is not formed, and is empty.
    """

    counts: NDArray[np.int64]
    unit: Array
    origin: Array
    offsets: Array
    within: Array
    group_matrices: Array
    rounding_error: Array
    residuals: Array | None = None

    @cached_property
    def squares(self) -> Array:
        """The diagonal of the within-group scatter matrix, shape (k,)."""
        if self.residuals is None:
            return abs(self.within.diagonal())
        return np.einsum("ij,ij->j", self.residuals, self.residuals)

    def multiply_within(self, vectors: Array) -> Array:
        """Return the within-group scatter matrix times `vectors` (k, m)."""
        if self.residuals is None:
            return self.within @ vectors
        return self.residuals.T @ (self.residuals @ vectors)

    @cached_property
    def n(self) -> int:
        """The number of rows in all groups."""
        return sum(self.counts.tolist())

    @property
    def means(self) -> Array:
        """The groups' means, (g, k), in the data's own units."""
        return (self.origin + self.offsets) * self.unit

    def compute_between_root(self, weights: Array | NDArray[np.int64]) -> Array:
        """Return a root of the between-group scatter matrix.

        Args:
            weights: Weight wⱼ of each group, shape (g,).

        Returns:
            R of shape (g, k) with RᵀR = Σ wⱼ·(x̄ⱼ − x̄)(x̄ⱼ − x̄)ᵀ, where x̄ is the weighted mean.
        """
        mean = weights.dot(self.offsets) / sum(weights.tolist())
        return np.sqrt(weights)[:, None] * (self.offsets - mean)

    def compute_total_deviations(self) -> Array:
        """Return each column's standard deviation over all groups, shape (k,); 0 if constant."""
        squares = self.squares + (self.compute_between_root(self.counts) ** 2).sum(axis=0)
        deviations = np.sqrt(np.maximum(squares, 0) / (self.n - 1))
        return np.where(deviations > self.rounding_error, deviations, 0.0)


def compute_scatter(groups: Sequence[Group], keep_group_matrices: bool = False) -> Scatter:
    """Compute the means and scatter matrices of groups of rows.

    Args:
        groups: g non-empty groups of the same k variables.
        keep_group_matrices: Whether to store each group's scatter matrix as well as their sum.

    Returns:
        The groups' `Scatter`.

    Raises:
        ValueError: If a value is NaN or infinite, or k exceeds `MAX_VARIABLES`.
    """
    _require_variable_limit(len(groups[0].sample.names))
    accumulate = partial(_accumulate_groups, groups, keep_group_matrices)
    return _accumulate_in_safe_units(accumulate, [group.sample for group in groups])


def compute_class_scatter(
    sample: Sample, codes: NDArray[np.int16], class_count: int, allow_wide: bool = False
) -> Scatter:
    """Compute the pooled scatter of the classes of one sample, by the method that suits its shape.

    Args:
        sample: Observations, shape (n, k).
        codes: The class of each row, shape (n,).
        class_count: g. Every class has a row.
        allow_wide: Whether to keep the residuals in place of a k×k matrix if k > n.

    Returns:
        The classes' `Scatter`, without their own matrices.
    """
    n, k = sample.values.shape
    is_wide = allow_wide and k > n
    if not is_wide and n * (k + class_count) > MAX_SMALL_SAMPLE_SIZE:
        return compute_scatter([Group(sample, codes, code) for code in range(class_count)])
    if not (is_wide and n <= MAX_VARIABLES):
        _require_variable_limit(k)
    accumulate = partial(_accumulate_residuals, sample, codes, class_count, is_wide)
    return _accumulate_in_safe_units(accumulate, [sample])


def _require_variable_limit(k: int) -> None:
    if k > MAX_VARIABLES:
        raise ValueError(
            format_text(
                "There are {k} variables, and the limit is {limit}. Check that rows are "
                "observations, or select fewer columns. With up to {limit} rows, pca and "
                "lda(X, y, shrinkage='auto') take more.",
                k=k,
                limit=MAX_VARIABLES,
            )
        )


def _accumulate_in_safe_units(
    accumulate: Callable[[Array | None], Scatter], samples: list[Sample]
) -> Scatter:
    with np.errstate(all="ignore"):
        scatter = accumulate(None)
        if all(1e-100 < squares < 1e100 for squares in scatter.squares.tolist()):
            return scatter
        # Slow path: a NaN, a constant column, or squares that overflow or underflow.
        unit = compute_safe_units(set(samples))
        return scatter if (unit == 1).all() else accumulate(unit)


def _accumulate_residuals(
    sample: Sample, codes: NDArray[np.int16], class_count: int, is_wide: bool, unit: Array | None
) -> Scatter:
    """Centre all classes at once, in a copy of the rows."""
    values = sample.values if unit is None else sample.values / unit
    indices = codes.astype(np.intp)
    k, counts = values.shape[1], np.bincount(indices, minlength=class_count)
    averaging = np.diag(1 / counts).take(indices, axis=1)  # (g, n)
    shifts = averaging.dot(values)
    residuals = values - shifts.take(indices, axis=0)
    corrections = averaging.dot(residuals)
    residuals -= corrections.take(indices, axis=0)
    return Scatter(
        counts,
        np.ones(k) if unit is None else unit,
        origin=shifts[0],
        offsets=shifts - shifts[0] + corrections,
        within=np.empty((0, 0)) if is_wide else residuals.T.dot(residuals),
        group_matrices=np.empty((0, k, k)),
        rounding_error=sample.precision * abs(shifts).max(axis=0),
        residuals=residuals if is_wide else None,
    )


def compute_safe_units(samples: set[Sample]) -> Array:
    """Return a divisor per column, shape (k,), that keeps its squares in floating-point range.

    It is 1 for ordinary magnitudes and otherwise a power of two, so the division is exact.
    """
    maxima = [np.maximum(s.values.max(axis=0), -s.values.min(axis=0)) for s in samples]
    magnitude = np.max(maxima, axis=0)
    if not np.isfinite(magnitude).all():
        for sample in sorted(samples, key=lambda sample: sample.argument_name):
            sample.require_finite()
    exponent = np.frexp(magnitude)[1] - 1
    return np.where(abs(exponent) > 100, np.ldexp(1.0, exponent), 1.0)


def get_block_size(values: Array) -> int:
    """Return the row count of one block of `values` (n, k), with a minimum for efficient BLAS."""
    min_row_count = 4096 if values.flags.f_contiguous else 1500  # a DataFrame is column-major
    return min(max(BLOCK_ELEMENT_COUNT // values.shape[1], min_row_count), len(_ONES))


def project_rows(sample: Sample, origin: Array, directions: Array) -> Array:
    """Return `(sample.values - origin) @ directions`, shape (n, m), without a centred copy.

    Raises:
        ValueError: If a value is NaN or infinite.
    """
    values, block_size = sample.values, get_block_size(sample.values)
    scores = np.empty((len(values), directions.shape[1]))
    is_finite = True
    with np.errstate(invalid="ignore"):
        for start in range(0, len(values), block_size):
            block = slice(start, start + block_size)
            np.matmul(values[block] - origin, directions, out=scores[block])
            is_finite = is_finite and bool(np.isfinite(scores[block, 0]).all())
    if not is_finite:
        sample.require_finite()
    return scores


def _accumulate_groups(
    groups: Sequence[Group], keep_group_matrices: bool, unit: Array | None
) -> Scatter:
    k = len(groups[0].sample.names)
    counts = np.empty(len(groups), dtype=np.int64)
    shifts, corrections = np.empty((len(groups), k)), np.empty((len(groups), k))
    within = np.zeros((k, k))
    group_matrices = np.empty((len(groups) if keep_group_matrices else 0, k, k))
    for j, group in enumerate(groups):
        blocks = group.iterate_blocks()
        if unit is not None:
            blocks = (block / unit for block in blocks)
        counts[j], shifts[j], corrections[j], scatter = _accumulate_blocks(blocks)
        within += scatter
        if keep_group_matrices:
            group_matrices[j] = scatter
    origin = shifts[0]
    precision = np.maximum(groups[0].sample.precision, groups[-1].sample.precision)
    rounding_error = precision * abs(shifts + corrections).max(axis=0)
    offsets = shifts - origin + corrections
    unit = np.ones(k) if unit is None else unit
    return Scatter(counts, unit, origin, offsets, within, group_matrices, rounding_error)


def _accumulate_blocks(blocks: Iterator[Array]) -> tuple[int, Array, Array, Array]:
    """Return the row count, the shift, the mean minus the shift, and the scatter matrix."""
    block = next(blocks)
    n = len(block)
    shift = _sum_columns(block) / n
    deviations = buffer = block - shift
    subtract = n < 1500 or not _is_near_zero(shift, deviations)
    if not subtract:
        shift, deviations = np.zeros_like(shift), block
    sums, products = _sum_columns(deviations), deviations.T.dot(deviations)
    for block in blocks:
        if len(block) > len(buffer):
            buffer = np.empty_like(block)
        deviations = np.subtract(block, shift, out=buffer[: len(block)]) if subtract else block
        n += len(block)
        sums += _sum_columns(deviations)
        products += deviations.T @ deviations
    correction = sums / n
    products -= n * (correction[:, None] * correction)
    return n, shift, correction, products


def _is_near_zero(mean: Array, deviations: Array) -> bool:
    """Return whether every mean is within a few deviations of 0, so that no shift is needed."""
    subsample = deviations[:: len(deviations) // 50]
    return bool(((4 * abs(subsample) > abs(mean)).sum(axis=0) > len(subsample) / 3).all())


def _sum_columns(block: Array) -> Array:
    """Return `block.sum(axis=0)` by a matrix product, which is several times faster."""
    return _ONES[: len(block)] @ block


def _take_rows(values: Array, rows: NDArray[np.intp]) -> Array:
    """Return `values[rows]` by the fastest method for the memory layout."""
    if values.flags.c_contiguous:
        return values.take(rows, axis=0)
    if values.flags.f_contiguous:
        return values.T.take(rows, axis=1).T
    return values[rows]
