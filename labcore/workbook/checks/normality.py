"""A test that a sample is from N(a, S), with a proven bound on its false rejection rate.

After whitening, a right sample has independent standard normal entries. Each comparison below
then fails with probability under 2·exp(−TAIL_EXPONENT), about 6e-10, by the inequality that it
names. No task makes more than 200 of them, so a right answer fails less than once in five million.
"""

import numpy as np

from labcore.workbook.checks.expected import Expected

TAIL_EXPONENT = 22
ONE_SIGMA_PROBABILITY = 0.6826894921


def _has_zero_mean(Z: np.ndarray) -> bool:
    """Test the column means, by Chernoff's bound on the normal tail."""
    return bool(np.all(np.abs(Z.mean(axis=0)) < np.sqrt(2 * TAIL_EXPONENT / len(Z))))


def _fits_chi_squared(sums_of_squares: np.ndarray, n: int) -> bool:
    """Test both tails of χ² with `n` degrees of freedom, by Laurent and Massart's bounds."""
    excess, margin = sums_of_squares - n, 2 * np.sqrt(n * TAIL_EXPONENT)
    return bool(np.all((-margin < excess) & (excess < margin + 2 * TAIL_EXPONENT)))


def _has_unit_covariance(Z: np.ndarray) -> bool:
    """Test for variance 1 along each axis and each diagonal, which implies zero correlations."""
    products = Z.T @ Z
    axes, (i, j) = np.diag(products), np.triu_indices(len(products), 1)
    diagonals = [(axes[i] + axes[j]) / 2 + sign * products[i, j] for sign in (1, -1)]
    return _fits_chi_squared(np.concatenate([axes, *diagonals]), len(Z))


def _has_normal_central_mass(Z: np.ndarray) -> bool:
    """Test the fraction of entries within one standard deviation, by Hoeffding's bound."""
    deviation = abs(np.mean(np.abs(Z) < 1) - ONE_SIGMA_PROBABILITY)
    return bool(deviation < np.sqrt(TAIL_EXPONENT / (2 * Z.size)))


def _has_independent_rows(Z: np.ndarray) -> bool:
    """Test that rows are not duplicated, and that consecutive rows are uncorrelated."""
    differences = (Z[1::2] - Z[:-1:2]) / np.sqrt(2)
    has_unique_rows = len(np.unique(Z[:, -1])) > 0.6 * len(Z)
    return has_unique_rows and _fits_chi_squared(np.sum(differences**2, axis=0), len(differences))


def _whiten_sample(X: np.ndarray, a: np.ndarray, S: np.ndarray) -> np.ndarray:
    # The result is column-major, which makes the column sums above fast.
    H = np.linalg.inv(np.linalg.cholesky(S))
    return (H @ X.T - (H @ a)[:, None]).T


def _compute_log_likelihood(X: np.ndarray, a: np.ndarray, S: np.ndarray) -> float:
    sum_of_squares = np.sum(_whiten_sample(X, a, S) ** 2)
    return float(-(sum_of_squares + len(X) * np.linalg.slogdet(S).logabsdet) / 2)


def has_moments(X: np.ndarray, a: np.ndarray, S: np.ndarray) -> bool:
    """Return whether the sample `X` (n, k) fits the mean `a` (k,) and the covariance `S` (k, k)."""
    Z = _whiten_sample(X, a, S)
    return _has_zero_mean(Z) and _has_unit_covariance(Z)


def expect_normal_sample(
    a: np.ndarray, S: np.ndarray, n: int, alternative: np.ndarray | None = None
) -> Expected:
    """Return the expectation of `n` independent rows from N(`a`, `S`).

    Args:
        a: The mean, of shape (k,).
        S: The covariance, of shape (k, k).
        n: The number of rows.
        alternative: A covariance to reject even in a small sample, by Markov's bound on the
            likelihood ratio.
    """
    tests = (
        np.isrealobj,
        _has_zero_mean,
        _has_unit_covariance,
        _has_normal_central_mass,
        _has_independent_rows,
    )

    def is_normal_sample(X: np.ndarray, tolerance: float) -> bool:
        Z = _whiten_sample(X, a, S)
        if not all(test(Z) for test in tests):
            return False
        if alternative is None:
            return True
        log_ratio = _compute_log_likelihood(X, a, alternative) - _compute_log_likelihood(X, a, S)
        return log_ratio < TAIL_EXPONENT

    return Expected((n, len(a)), is_normal_sample)
