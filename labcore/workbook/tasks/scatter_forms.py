"""Right and mistaken forms of the discriminant problem, for the tasks of exercise 02."""

from collections.abc import Callable
from functools import partial

import numpy as np

from labcore.workbook.checks.diagnosis import Mistake, Solution
from labcore.workbook.checks.expected import Expected, along
from labcore.workbook.tasks.spectra import Spectrum, compute_spectrum, expect_eigenvector

# From a sample's shape (n, k) to the multiplier of its covariance matrix.
type Weight = Callable[[int, int], float]

LAB_WEIGHTS: tuple[Weight, ...] = (lambda n, k: n - k, lambda n, k: 1)

# A regularised `discr1` only approximates its limit, so these tolerances are wide.
ANGLE_TOLERANCE = 0.01  # radians
LIMIT_TIE_TOLERANCE = 0.1  # relative difference between eigenvalues


def _compute_scatter(X: np.ndarray, weight: Weight) -> np.ndarray:
    return weight(*X.shape) * np.cov(X.T)


def compute_within_scatter(X: np.ndarray, Y: np.ndarray, weight: Weight) -> np.ndarray:
    """Return W (k, k), the sum of the weighted covariances of `X` (n₁, k) and `Y` (n₂, k)."""
    return _compute_scatter(X, weight) + _compute_scatter(Y, weight)


def compute_total_scatter(
    X: np.ndarray, Y: np.ndarray, weight: Weight = LAB_WEIGHTS[0]
) -> np.ndarray:
    """Return T (k, k), the weighted covariance of the rows of `X` and `Y` stacked."""
    return _compute_scatter(np.vstack([X, Y]), weight)


def compute_mean_difference(X: np.ndarray, Y: np.ndarray) -> np.ndarray:
    """Return m = ȳ − x̄, of shape (k,)."""
    return Y.mean(axis=0) - X.mean(axis=0)


def compute_total_spectrum(X: np.ndarray, Y: np.ndarray, weight: Weight) -> Spectrum:
    """Return the spectrum of Tv = λWv, where `weight` applies to W."""
    return compute_spectrum(compute_total_scatter(X, Y), compute_within_scatter(X, Y, weight))


def expect_limit_factors(m: np.ndarray, W: np.ndarray) -> tuple[Expected, Expected]:
    """Accept the two leading directions of (mmᵀ + εI)v = λWv as ε → 0."""
    complement = np.linalg.svd(m[None, :]).Vh[1:].T
    values, vectors = compute_spectrum(np.eye(len(m) - 1), complement.T @ W @ complement)
    second = expect_eigenvector(
        (values, complement @ vectors), 0, LIMIT_TIE_TOLERANCE, ANGLE_TOLERANCE
    )
    return along(np.linalg.solve(W, m), ANGLE_TOLERANCE), second


def expect_orthogonal_vector(m: np.ndarray) -> Expected:
    """Accept any non-zero vector that is orthogonal to `m`."""
    unit = m / np.linalg.norm(m)
    return Expected(
        m.shape, lambda d, tolerance: abs(d @ unit) < ANGLE_TOLERANCE * np.linalg.norm(d)
    )


def bind_lab_weights(solution: Solution) -> tuple[Solution, ...]:
    """Return `solution` with its `weight` argument bound to each of `LAB_WEIGHTS`."""
    return tuple(partial(solution, weight=weight) for weight in LAB_WEIGHTS)


def _add_transposed_covariances(X: np.ndarray, Y: np.ndarray) -> None:
    """Raise the student's broadcasting error, which the first case's unequal sizes cause."""
    np.add(np.cov(X), np.cov(Y))
    raise ValueError("X and Y have equal row counts, so this mistake is undetectable.")


def build_weight_mistakes(solution: Solution) -> tuple[Mistake, ...]:
    """Return the mistakes in W, for a `solution` with a `weight` argument."""
    return (
        Mistake(
            "n − 1 weights",
            "2.2",
            "You weight each covariance matrix by n − 1, as many books do. This lab's scatter "
            "matrices use n − k, where k is the number of variables.",
            partial(solution, weight=lambda n, k: n - 1),
        ),
        Mistake(
            "n weights",
            "2.2",
            "You weight each covariance matrix by its number of rows n. The lab's weight is n − k, "
            "where k is the number of variables.",
            partial(solution, weight=lambda n, k: n),
        ),
        Mistake(
            "covariance of the transpose",
            "0.5",
            "Your covariance matrices have a row for each observation, so they differ in size. "
            "`np.cov` takes each row for a variable unless you pass `rowvar=False`.",
            _add_transposed_covariances,
        ),
    )
