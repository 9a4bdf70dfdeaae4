"""Shrinkage LDA, compared with its definition and with scikit-learn's Ledoit–Wolf estimate."""

import tracemalloc

import numpy as np
import pytest
from scipy.special import softmax
from sklearn.covariance import ledoit_wolf_shrinkage
from stats.cases import assert_close

from labcore import LabcoreWarning, lda, leave_one_out

SHAPES = [(24, 1), (24, 5), (24, 23), (24, 24), (24, 60)]


def generate_classes(n, k):
    rng = np.random.default_rng(k)
    y = np.minimum(np.arange(n) % 4, 2)
    X = rng.normal(size=(n, k)) + rng.normal(size=(n, 1)) + rng.normal(0, 0.3, (3, k))[y]
    return X, y


def compute_by_definition(X, y, gamma, rows, priors):
    means = np.array([X[y == j].mean(axis=0) for j in range(3)])
    pooled = (X - means[y]).T @ (X - means[y]) / (len(X) - 3)
    covariance = (1 - gamma) * pooled + gamma * np.diag(pooled.diagonal())
    v = rows[:, None] - means
    distances = (v @ np.linalg.inv(covariance) * v).sum(axis=2)
    return covariance, softmax(np.log(priors) - distances / 2, axis=1)


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("gamma", [0.01, 0.4, 1])
def test_fit_and_leave_one_out_follow_the_definition(shape, gamma):
    X, y = generate_classes(*shape)
    model, rows = lda(X, y, shrinkage=gamma), (X + X[::-1]) / 2
    covariance, posterior = compute_by_definition(X, y, gamma, rows, model.priors)
    assert_close(model.covariance, covariance)
    assert_close(model.predict_proba(rows), posterior)
    assert_close(model.scaling.T @ covariance @ model.scaling, np.eye(len(model.share)))
    residuals, k = X - model.means[y], shape[1]
    assert_close(model.structure, np.corrcoef(residuals.T, (residuals @ model.scaling).T)[:k, k:])
    expected = [
        compute_by_definition(np.delete(X, i, 0), np.delete(y, i), gamma, X[[i]], model.priors)[1]
        for i in range(len(X))
    ]
    assert_close(leave_one_out(X, y, shrinkage=gamma).posterior, np.vstack(expected))


@pytest.mark.parametrize("shape", [*SHAPES, (4000, 12)])
def test_auto_is_ledoit_wolf_in_any_units(shape):
    X, y = generate_classes(*shape)
    model = lda(X, y, shrinkage="auto")
    residuals = X - model.means[y]
    expected = ledoit_wolf_shrinkage(residuals / residuals.std(axis=0), assume_centered=True)
    assert model.shrinkage == pytest.approx(expected)
    rescaled = (X + 1e4) * np.logspace(-200, 200, shape[1])
    other = lda(rescaled, y, shrinkage="auto")
    assert_close(other.predict_proba(rescaled), model.predict_proba(X))


def test_wide_fit_forms_no_square_matrix():
    X, y = generate_classes(24, 20_000)
    tracemalloc.start()
    summary = repr(lda(X, y, shrinkage="auto"))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert "20000" in summary
    assert peak < 20 * X.nbytes  # a k×k matrix is 833 times X


@pytest.mark.parametrize("k", [5, 60])
def test_constant_and_separating_columns(k):
    X, y = generate_classes(24, k)
    padded = np.c_[np.full(24, 36.6), X]
    with pytest.warns(LabcoreWarning):
        model = lda(padded, y, shrinkage="auto")
    assert_close(model.predict_proba(padded), lda(X, y, shrinkage="auto").predict_proba(X))
    with pytest.raises(ValueError, match="separates the classes by itself"):
        lda(np.c_[X, y], y, shrinkage=0.5)
    padded[7, 0] = 40  # without row 7, the column is constant
    actual, expected = (leave_one_out(rows, y, shrinkage=0.5).posterior[7] for rows in (padded, X))
    assert_close(actual, expected)


@pytest.mark.parametrize("k", [23, 6000])
def test_refusal_of_wide_data_names_shrinkage(k):
    with pytest.raises(ValueError, match="shrinkage='auto'"):
        lda(*generate_classes(24, k))


@pytest.mark.parametrize("value", [-0.1, 1.5, np.nan, True, "yes", [0.5], 1e-300])
def test_invalid_shrinkage_is_refused(value):
    with pytest.raises(ValueError, match="shrinkage must be"):
        lda(*generate_classes(24, 5), shrinkage=value)


def test_tests_that_assume_no_shrinkage_are_refused():
    X, y = generate_classes(24, 5)
    model = lda(X, y, shrinkage=0.5)
    for name in ("wilks", "sequential_wilks", "canonical_correlations"):
        with pytest.raises(ValueError, match=name):
            getattr(model, name)
    assert_close(model.variable_tests.f, lda(X, y).variable_tests.f)
    assert np.isnan(model.variable_tests.f_to_remove).all()
    with pytest.raises(ValueError, match="method='lda'"):
        leave_one_out(X, y, "qda", shrinkage=0.5)
