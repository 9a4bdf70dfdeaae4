"""Accuracy and error handling on ill-conditioned, degenerate and extremely scaled data."""

import tracemalloc

import numpy as np
import pytest
from sklearn.datasets import load_breast_cancer
from stats.cases import assert_close, generate_samples, load_reference_data, make_axis_points

import labcore
from labcore import LabcoreWarning, box_m, lda, leave_one_out, qda

pytestmark = pytest.mark.filterwarnings("error")

IRIS, SPECIES = load_reference_data("iris")
CODES = np.repeat([0, 1, 2], 50)


@pytest.fixture(
    params=[
        pytest.param(lambda X, y: lda(X, y).predict_proba(X), id="lda"),
        pytest.param(lambda X, y: qda(X, y).predict_proba(X), id="qda"),
        pytest.param(lambda X, y: leave_one_out(X, y).posterior, id="loo-lda"),
        pytest.param(lambda X, y: leave_one_out(X, y, "qda").posterior, id="loo-qda"),
        pytest.param(lambda X, y: abs(lda(X, y).transform(X)), id="scores"),
        pytest.param(lambda X, y: lda(X, y).wilks.f, id="wilks"),
        pytest.param(lambda X, y: box_m(X, y).chi2, id="box"),
    ]
)
def run_analysis(request):
    return request.param


@pytest.mark.parametrize("units", [0.01, 1e-150, 1e150, [1e-300, 1e300, 1e-45, 1e45]])
def test_results_are_scale_invariant(run_analysis, units):
    assert_close(run_analysis(IRIS * units, SPECIES), run_analysis(IRIS, SPECIES), 1e-10)


@pytest.mark.parametrize("offset, dtype", [(1e8, float), (1e13, float), (2000, np.float32)])
def test_results_are_translation_invariant(run_analysis, offset, dtype):
    X = np.round(10 * IRIS)  # integers, so that adding the offset is exact
    assert_close(run_analysis((X + offset).astype(dtype), SPECIES), run_analysis(X, SPECIES), 1e-10)


@pytest.mark.parametrize(
    "column, keyword",
    [
        (np.full(150, 36.6), "Constant"),
        (np.zeros(150), "Constant"),
        (np.full(150, 1.1e200), "Constant"),
        (np.tile([0.1 + 0.2, 0.3], 75), "Constant"),
        (IRIS[:, 1], "Collinear"),
        (IRIS @ [0.1, -7, 0, 3] + 1e6, "Collinear"),
        (IRIS[:, 0] * 1e-150, "Collinear"),
        (IRIS[:, 0] + 1e-9 * np.sin(np.arange(150)), "Collinear"),
    ],
)
def test_redundant_column_is_excluded_with_a_warning(run_analysis, column, keyword):
    with pytest.warns(LabcoreWarning, match=f"{keyword}.*'x5'"):
        actual = run_analysis(np.c_[IRIS, column], SPECIES)
    assert_close(actual, run_analysis(IRIS, SPECIES), 1e-10)


def test_collinearity_is_detected_despite_float32_rounding(run_analysis):
    X = (np.c_[IRIS, IRIS.sum(axis=1)] + 2000).astype(np.float32)
    with pytest.warns(LabcoreWarning, match="'x5'"):
        actual = run_analysis(X, SPECIES)
    assert_close(actual, run_analysis(X[:, :4], SPECIES))


def test_nearly_collinear_column_is_retained(run_analysis):
    extra = np.sin(np.arange(150)) + CODES
    actual = run_analysis(np.c_[IRIS, IRIS[:, 0] + 1e-4 * extra], SPECIES)
    np.testing.assert_allclose(
        actual, run_analysis(np.c_[IRIS, extra], SPECIES), rtol=1e-5, atol=1e-5
    )


@pytest.mark.parametrize("base", [0, IRIS[:, 0] - IRIS[:, 2]], ids=["alone", "combined"])
def test_perfectly_separating_column_is_rejected(run_analysis, base):
    with pytest.raises(ValueError, match="'x5'.*separates the classes by itself"):
        run_analysis(np.c_[IRIS, base + 36.6 + 0.1 * CODES], SPECIES)


@pytest.mark.parametrize(
    "rows, message",
    [
        (slice(50), "single class, 'setosa'"),
        (slice(101), "only one row of 'virginica'"),
        ([0, 5, 50, 51, 52], "too many variables.*at least 6 rows"),
    ],
)
def test_insufficient_data_is_rejected(run_analysis, rows, message):
    with pytest.raises(ValueError, match=message):
        run_analysis(IRIS[rows], SPECIES[rows])


def test_qda_error_names_the_singular_class():
    with pytest.raises(ValueError, match="'virginica' has too few rows.*use lda"):
        qda(IRIS[:104], SPECIES[:104])
    X = IRIS.copy()
    X[:50, 3] = 0.2
    with pytest.raises(ValueError, match="'setosa' is singular.*'x4'"):
        qda(X, SPECIES)


def test_qda_fits_the_breast_cancer_data():
    X, y = load_breast_cancer(return_X_y=True)
    Z, scores = X / X.std(axis=0), []
    for rows in Z[y == 0], Z[y == 1]:
        S, u = np.cov(rows.T), Z - rows.mean(axis=0)
        distance = (u * np.linalg.solve(S, u.T).T).sum(axis=1)
        scores.append(np.log(len(rows)) - (np.linalg.slogdet(S)[1] + distance) / 2)
    assert_close(qda(X, y).predict_proba(X)[:, 1], np.exp(scores[1] - np.logaddexp(*scores)))


def test_distant_classes_keep_their_covariance():
    X = np.round(10 * IRIS)
    assert_close(lda(X + 1e10 * CODES[:, None], CODES).covariance, lda(X, CODES).covariance, 1e-10)


@pytest.mark.parametrize("fit", [lda, qda])
def test_distant_class_does_not_reduce_posterior_accuracy(fit):
    X = np.round(10 * IRIS)
    transformed = X + 1e9 * (CODES == 0)[:, None]
    assert_close(
        fit(transformed, CODES).predict_proba(transformed), fit(X, CODES).predict_proba(X), 1e-6
    )


@pytest.mark.parametrize("offset", [0, 1e8])
def test_equal_means_have_no_discriminant(offset):
    X = IRIS - lda(IRIS, CODES).means[CODES] + offset
    with pytest.raises(ValueError, match="nothing separates the centres"):
        lda(X, CODES)
    assert np.mean(qda(X, CODES).predict(X) == CODES) > 0.5


@pytest.mark.parametrize(
    "centers", [np.eye(3), np.outer([0, 1, 3], [1, 1, 0])], ids=["triangle", "line"]
)
def test_tied_discriminants_ignore_row_order(centers):
    y = np.repeat([0, 1, 2], 6)
    X, rng = np.tile(make_axis_points(1, 1, 1), (3, 1)) + centers[y], np.random.default_rng(0)
    expected = lda(X, y)
    assert_close(expected.share, [0.5, 0.5] if centers[0, 0] else [1, 0])
    for order in (rng.permutation(18) for _ in range(5)):
        assert_close(lda(X[order] + rng.normal(), y[order]).scaling, expected.scaling)


@pytest.mark.parametrize("fit", [lda, qda])
def test_posterior_tie_resolves_to_the_first_class(fit):
    rng, y = np.random.default_rng(0), np.repeat(["b", "a"], 20)
    half = rng.normal(1, 1, (20, 2))
    for order in (rng.permutation(40) for _ in range(20)):
        X = np.vstack([half, -half])[order] + 0.1
        assert fit(X, y[order]).predict([0.1, 0.1]).tolist() == ["a"]


@pytest.mark.parametrize("fit", [lda, qda])
@pytest.mark.parametrize("unit", [1, 1e-150, 1e150])
def test_extreme_outliers_have_finite_posteriors(fit, unit):
    model, directions = fit(IRIS * unit, SPECIES), np.random.default_rng(0).uniform(-1, 1, (30, 4))
    expected = model.predict_proba(directions * 1e9 * unit)
    assert_close(expected.max(axis=1), 1)
    for distance in 1e200, 1.7e308:
        assert_close(model.predict_proba(directions * distance), expected)


def test_inputs_are_never_modified():
    X, Y = generate_samples(0, 30, 30, 4)
    Z, y, priors, S = np.vstack([X, Y]), np.repeat([0, 1], 30), np.array([0.3, 0.7]), np.cov(X.T)
    D = abs(Z[:, :1] - Z[:, 0])
    for array in X, Y, Z, y, priors, S, D:
        array.setflags(write=False)  # any write now raises
    outputs = [
        *labcore.standardize(X, Y),
        *labcore.discr0(X, Y)[:2],
        labcore.modl(X[0], S, 3),
        labcore.pca(Z, True).transform(Z),
        labcore.mds(D, 1).coordinates,
        leave_one_out(Z, y, "qda", priors).posterior,
        lda(Z, y, priors).priors,
        qda(Z, y).predict_proba(Z),
    ]
    assert not any(np.shares_memory(a, b) for a in outputs for b in (X, Y, Z, priors, S, D))


@pytest.mark.parametrize("fit", [lda, qda, lambda X, y: labcore.pca(X)])
def test_peak_memory_is_under_half_the_input_size(fit):
    rng = np.random.default_rng(0)
    X, y = rng.random((1_000_000, 3)), rng.integers(3, size=1_000_000)
    fit(IRIS, CODES)  # so that imports are not counted
    tracemalloc.start()
    fit(X, y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < X.nbytes / 2
