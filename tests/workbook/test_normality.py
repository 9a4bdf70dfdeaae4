"""The thresholds of the normality check, against SciPy's exact distributions."""

import numpy as np
import pytest
from scipy.stats import binom, chi2, norm
from students import TASKS

from labcore.data.variants import Variant
from labcore.workbook.checks.expected import matches_expected
from labcore.workbook.checks.normality import TAIL_EXPONENT, _fits_chi_squared, expect_normal_sample

ROW_COUNT = 20_000
TAIL_BOUND = np.exp(-TAIL_EXPONENT)
REJECTED_TAIL_PROBABILITY = 1e-15
ROTATION = np.array([[1, 1], [-1, 1]]) / np.sqrt(2)


def generate_whitened_sample(row_count):
    """Return a normal sample Z of shape (`row_count`, 2), with mean 0 and ZᵀZ = `row_count` I."""
    Z = np.random.default_rng(0).standard_normal((row_count, 2))
    return np.linalg.qr(Z - Z.mean(axis=0)).Q * np.sqrt(row_count)


def is_accepted(Z, alternative=None):
    expected = expect_normal_sample(np.zeros(2), np.eye(2), len(Z), alternative)
    return matches_expected(expected, Z, tolerance=0)


# Each function below sets one statistic of Z to `value`, and keeps the others within their bounds.


def set_mean(Z, value):
    return Z + np.array([value, 0])


def set_axis_squares(Z, value):
    return Z * [np.sqrt(value / np.sum(Z[:, 0] ** 2)), 1]


def set_diagonal_squares(Z, value):
    return set_axis_squares(Z, value) @ ROTATION


def set_antidiagonal_squares(Z, value):
    return set_axis_squares(Z, value) @ ROTATION.T


def set_central_count(Z, value):
    is_central = np.abs(Z) < np.sort(np.abs(Z), axis=None)[int(value)]
    return np.sign(Z) * np.where(is_central, np.abs(Z).clip(max=0.999), np.abs(Z).clip(min=1.001))


def set_difference_squares(Z, value):
    differences, sums = (Z[1::2] - Z[::2]) / np.sqrt(2), (Z[1::2] + Z[::2]) / np.sqrt(2)
    differences, sums = set_axis_squares(differences, value), set_axis_squares(sums, len(Z) - value)
    return np.hstack([sums - differences, sums + differences]).reshape(Z.shape) / np.sqrt(2)


@pytest.mark.parametrize("quantile_method", ["ppf", "isf"])
@pytest.mark.parametrize(
    ("set_statistic", "distribution"),
    [
        (set_mean, norm(scale=ROW_COUNT**-0.5)),
        (set_axis_squares, chi2(ROW_COUNT)),
        (set_diagonal_squares, chi2(ROW_COUNT)),
        (set_antidiagonal_squares, chi2(ROW_COUNT)),
        (set_central_count, binom(2 * ROW_COUNT, 2 * norm.cdf(1) - 1)),
        (set_difference_squares, chi2(ROW_COUNT // 2)),
    ],
)
def test_the_tail_bounds_hold_by_the_exact_distributions(
    set_statistic, distribution, quantile_method
):
    Z, get_quantile = generate_whitened_sample(ROW_COUNT), getattr(distribution, quantile_method)
    assert is_accepted(set_statistic(Z, get_quantile(TAIL_BOUND)))
    assert not is_accepted(set_statistic(Z, get_quantile(REJECTED_TAIL_PROBABILITY)))


@pytest.mark.parametrize("n", [1, 3, 7, 50, 100, 10_000, 20_000])
def test_the_inequalities_hold_at_every_sample_size(n):
    assert _fits_chi_squared(np.array([chi2.ppf(TAIL_BOUND, n), chi2.isf(TAIL_BOUND, n)]), n)
    margin = 2 * np.sqrt(n * TAIL_EXPONENT)
    assert chi2.cdf(n - margin, n) + chi2.sf(n + margin + 2 * TAIL_EXPONENT, n) < 2 * TAIL_BOUND
    count, margin = binom(n, 2 * norm.cdf(1) - 1), np.sqrt(TAIL_EXPONENT * n / 2)
    assert count.cdf(count.mean() - margin) + count.sf(count.mean() + margin) < 2 * TAIL_BOUND


def test_the_union_bound_of_the_sampling_task_is_below_one_in_a_million():
    cases = TASKS["03.modl"].check.cases(Variant(0), np.random.default_rng(0))
    comparison_count = sum((len(a) + 1) ** 2 for a, _, _ in cases)
    assert comparison_count * 2 * TAIL_BOUND < 1e-6


def test_duplicated_rows_and_complex_entries_are_rejected():
    Z = generate_whitened_sample(100)
    assert is_accepted(Z)
    assert not is_accepted(np.vstack([Z, Z]))
    assert not is_accepted(Z + 0.01j)


def test_the_likelihood_ratio_rejects_the_alternative_in_a_small_sample():
    Z, alternative = generate_whitened_sample(50), 0.4 * np.array([[1, 0.8], [0.8, 1]])
    sample = Z @ np.linalg.cholesky(alternative).T
    assert is_accepted(sample)
    assert is_accepted(Z, alternative)
    assert not is_accepted(sample, alternative)
