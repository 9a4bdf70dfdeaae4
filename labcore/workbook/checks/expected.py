"""Comparison of a student's output with an expected value.

An expected value is an array, compared entry by entry, or an `Expected` that accepts a set of
arrays, such as every multiple of a direction.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

# The relative tolerances admit rounded intermediate results. A rounded output gets its own
# rounding error in addition.
FUNCTION_TOLERANCE = 1e-3
VALUE_TOLERANCE = 2e-3
EXACT_TOLERANCE = 1e-6  # separates a right value from a known mistake that is close to it
ROUNDING_ERROR = 0.5e-3  # at three decimals, the fewest that are accepted
MAX_RELATIVE_ROUNDING_ERROR = 0.05  # of a direction, so that a very short vector does not match all


@dataclass(frozen=True)
class Expected:
    """A set of acceptable arrays.

    Attributes:
        shape: Their shape.
        predicate: Takes an array of that shape and a relative tolerance, and tests membership.
        example: One member, for the answer key.
    """

    shape: tuple[int, ...]
    predicate: Callable[[np.ndarray, float], bool | np.bool_]
    example: np.ndarray | None = None


type ExpectedValue = Expected | ArrayLike


class UpToScale(tuple):
    """Outputs that are equivalent when all are multiplied by one positive number."""


def is_close(
    actual: np.ndarray, expected: np.ndarray, tolerance: float, absolute_tolerance: float = 0
) -> bool:
    """Return whether the arrays differ by at most `tolerance` × the largest `expected` entry.

    `absolute_tolerance` is added to that bound. NaN matches NaN, since a mistake's solution may
    return it.
    """
    is_number = ~np.isnan(expected)
    max_difference = tolerance * np.abs(expected).max(initial=0, where=is_number)
    is_near = np.abs(actual - expected) <= max_difference + absolute_tolerance
    return bool(np.where(is_number, is_near, np.isnan(actual)).all())


def _is_in_span(vector: np.ndarray, basis: np.ndarray, max_angle: float) -> bool:
    """Return whether `vector` is non-zero and within `max_angle` of the columns' span."""
    basis = basis / np.linalg.norm(basis, axis=0)
    basis = np.linalg.qr(basis).Q if basis.shape[1] > 1 else basis
    residual = vector - basis @ (basis.T @ vector)
    return bool(np.linalg.norm(residual) < max_angle * np.linalg.norm(vector))


def along(basis: np.ndarray, slack: float = 0) -> Expected:
    """Return the expectation of a direction of any sign and non-zero length.

    Args:
        basis: A vector of shape (k,), or a matrix of shape (k, m) whose columns span the answers.
        slack: The least angular tolerance, in radians.
    """
    columns = basis.reshape(len(basis), -1)
    unit_vector = columns[:, 0] / np.linalg.norm(columns[:, 0])
    return Expected(
        unit_vector.shape,
        lambda actual, tolerance: _is_in_span(actual, columns, max(tolerance, slack)),
        unit_vector,
    )


def expect_shape(*shape: int) -> Expected:
    """Return the expectation of any array of this `shape`."""
    return Expected(shape, lambda actual, tolerance: True)


def has_independent_columns(matrix: np.ndarray) -> bool:
    """Return whether the columns of `matrix` are finite and linearly independent."""
    normalized = matrix / np.linalg.norm(matrix, axis=0)
    return bool(np.isfinite(normalized).all() and np.linalg.svdvals(normalized)[-1] > 1e-4)


def as_expected(value: ExpectedValue) -> Expected:
    """Return `value` as an `Expected`. An array accepts the arrays that are close to it."""
    if isinstance(value, Expected):
        return value
    array = np.asarray(value)
    return Expected(
        array.shape, lambda actual, tolerance: is_close(actual, array, tolerance), array
    )


def coerce_shape(actual: np.ndarray, shape: tuple[int, ...]) -> np.ndarray | None:
    """Return `actual` in `shape`, or None if incompatible. A row or a column is a vector."""
    is_vector = len(shape) < 2 and actual.squeeze().ndim < 2 and actual.size == np.prod(shape)
    return actual.reshape(shape) if is_vector or actual.shape == shape else None


def _infer_rounding_error(array: np.ndarray) -> float:
    """Return the largest error of an entry if `array` is rounded to 3 to 6 decimals, or else 0."""
    entries = array.flat[:100]
    for extra_decimals in range(4):
        if (abs(entries - entries.round(3 + extra_decimals)) <= 1e-14 * abs(entries)).all():
            return ROUNDING_ERROR / 10**extra_decimals
    return 0


def _compute_relative_error(array: np.ndarray, rounding_error: float) -> float:
    """Return a bound on the relative change that rounding makes in `array` or in its square."""
    if not rounding_error or not array.any():
        return 0
    relative_error = 2 * rounding_error * np.sqrt(array.size) / np.linalg.norm(array)
    return min(float(relative_error), MAX_RELATIVE_ROUNDING_ERROR)


def matches_expected(
    expected: ExpectedValue, actual: np.ndarray, tolerance: float, rounding_error: float = 0
) -> bool:
    """Return whether `expected` accepts `actual`.

    Args:
        expected: The right value or values.
        actual: The student's value.
        tolerance: The relative tolerance.
        rounding_error: The additional absolute tolerance of each entry of `actual`.
    """
    if not isinstance(expected, Expected):
        array = np.asarray(expected)
        reshaped = coerce_shape(actual, array.shape)
        return reshaped is not None and is_close(reshaped, array, tolerance, rounding_error)
    reshaped = coerce_shape(actual, expected.shape)
    tolerance += _compute_relative_error(actual, rounding_error)
    try:
        return reshaped is not None and bool(expected.predicate(reshaped, tolerance))
    except np.linalg.LinAlgError:  # `actual` holds NaN, or is singular
        return False


def compare_outputs(
    expected: Sequence[ExpectedValue | None], actual: Sequence[np.ndarray], tolerance: float
) -> list[bool]:
    """Return whether each output in `actual` matches. None in `expected` accepts anything."""
    # Zeros alone do not count as rounded, or they would match any answer in small units.
    is_zero = not any(output.any() for output in actual)
    errors = [0 if is_zero else _infer_rounding_error(output) for output in actual]
    if isinstance(expected, UpToScale):
        tolerance += _compute_relative_error(actual[0], errors[0]) / 2
        scale = np.linalg.norm(expected[0]) / np.linalg.norm(actual[0])
        actual = [output * scale for output in actual]
        errors = [min(error * scale, 10 * error) for error in errors]
    return [
        expected_output is None or matches_expected(expected_output, output, tolerance, error)
        for expected_output, output, error in zip(expected, actual, errors, strict=True)
    ]
