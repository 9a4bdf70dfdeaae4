"""Structure correlations, tests of discriminants and variables, and recall, compared with R."""

import json

import numpy as np
import pytest
from scipy import stats
from stats.cases import REFERENCE_DIRECTORY, R, assert_close, assert_close_up_to_sign

from labcore import LabcoreWarning, confusion_matrix, lda, leave_one_out

EXPECTED = json.loads((REFERENCE_DIRECTORY / "interpretation.json").read_text())


@pytest.fixture(params=list(EXPECTED))
def case(request):
    expected = R.get(request.param, {}) | EXPECTED[request.param]
    return np.array(expected["X"]), np.array(expected["y"]), expected


def test_structure_and_canonical_correlations_match_r(case):
    X, y, expected = case
    model = lda(X, y)
    assert_close_up_to_sign(model.structure, np.array(expected["structure"]))
    assert_close((model.structure * model.standardized_scaling).sum(axis=0), 1)  # the same signs
    assert_close(model.canonical_correlations, expected["canonical_correlations"])


def test_sequential_wilks_tests_match_r_and_the_exact_last_test(case):
    X, y, expected = case
    tests = lda(X, y).sequential_wilks
    assert_close([test.statistic for test in tests], expected["sequential_lambda"])
    # One discriminant is left, so F is that of a regression with the squared correlation as R².
    (n, k), h, r = X.shape, len(tests), expected["canonical_correlations"][-1]
    dof = k - h + 1, n - k - 1
    f = r**2 / (1 - r**2) * dof[1] / dof[0]
    assert tests[-1].dof == dof
    np.testing.assert_allclose([tests[-1].f, tests[-1].p_value], [f, stats.f.sf(f, *dof)])


def test_variable_tests_match_anova_in_r(case):
    X, y, expected = case
    tests = lda(X, y).variable_tests
    np.testing.assert_allclose(np.c_[tests.f, tests.p_value], expected["alone"], rtol=1e-7)
    actual = np.c_[tests.f_to_remove, tests.p_value_to_remove]
    np.testing.assert_allclose(actual, expected["to_remove"], rtol=1e-7)


def test_recall_and_error_interval_match_r(case):
    X, y, expected = case
    result = leave_one_out(X, y)
    assert_close(result.recall, expected["recall"])
    assert_close(result.error_interval, expected["error_interval"])


def test_interval_at_no_errors_and_at_no_correct_predictions():
    bound = 0.025 ** (1 / 4)
    assert_close(confusion_matrix(list("aabb"), list("aabb")).error_interval, [0, 1 - bound])
    result = confusion_matrix(list("aabb"), list("bcaa"))
    assert_close(result.error_interval, [bound, 1])
    np.testing.assert_equal(result.recall, [0, 0, np.nan])


@pytest.mark.parametrize("unit", [1e-200, 1e200])
def test_interpretation_ignores_units_and_excluded_columns(case, unit):
    X, y, _ = case
    expected = lda(X, y)
    with pytest.warns(LabcoreWarning):
        model = lda(np.c_[X, np.full(len(X), 36.6), X[:, 0] + X[:, 1]] * unit, y)
    assert_close(model.structure[:-1], np.vstack([expected.structure, 0 * expected.share]))
    np.testing.assert_allclose(model.variable_tests.f[:-1], [*expected.variable_tests.f, np.nan])
    f_to_remove = [*expected.variable_tests.f_to_remove, np.nan, np.nan]
    np.testing.assert_allclose(model.variable_tests.f_to_remove, f_to_remove)
