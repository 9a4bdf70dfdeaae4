"""Principal components, classical scaling and factor analysis."""

import subprocess
import sys
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import minimize
from scipy.spatial.distance import pdist, squareform
from scipy.stats import chi2
from stats.cases import (
    R,
    assert_close,
    assert_close_up_to_sign,
    generate_samples,
    load_iris_frame,
    load_reference_data,
    make_axis_points,
)

from labcore import LabcoreWarning, factor_analysis, mds, pca
from labcore.stats.factors import rotate_varimax

WINE = load_reference_data("wine")[0]


def generate_correlated_sample(correlation, n=200):
    """Return a sample that has exactly this correlation matrix."""
    Z = np.random.default_rng(0).normal(size=(n, len(correlation)))
    return np.linalg.qr(Z - Z.mean(axis=0))[0] @ np.linalg.cholesky(correlation).T


def generate_factor_sample(loadings):
    correlation = loadings @ loadings.T
    np.fill_diagonal(correlation, 1)
    return generate_correlated_sample(correlation)


@pytest.mark.parametrize("matrix", ["covariance", "correlation"])
@pytest.mark.parametrize("name", R)
def test_pca_matches_r(name, matrix):
    X, expected = load_reference_data(name)[0], R[name][f"pca_{matrix}"]
    result = pca(X, standardize=matrix == "correlation")
    assert_close(result.variances / expected["variances"], 1, 1e-12)
    assert_close_up_to_sign(result.directions, expected["directions"])
    assert_close(result.share, np.divide(expected["variances"], sum(expected["variances"])))
    scores = result.transform(X)
    assert_close(np.cov(scores.T), np.diag(expected["variances"]))
    assert_close(scores @ result.directions.T * result.scale + result.mean, X)


def test_loadings_of_standardised_data_are_correlations():
    result = pca(WINE, standardize=True)
    assert_close(result.loadings, np.corrcoef(WINE.T, result.transform(WINE).T)[:13, 13:])


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("offset, dtype", [(0, float), (1e8, float), (2000, np.float32)])
def test_pca_is_accurate_to_twelve_digits_on_offset_data(offset, dtype, order):
    X = (generate_samples(0, 70_000, 1, 5)[0] + offset).astype(dtype, order=order)
    exact = np.linalg.eigvalsh(np.cov((X.astype(float) - offset).T))[::-1]
    assert_close(pca(X).variances / exact, 1, 1e-12)


@pytest.mark.parametrize("k", [5, 31])
def test_small_components_are_accurate_with_mixed_units(k):
    # With units this far apart, each component is one variable less its regression on the larger.
    X = generate_samples(0, 90, 1, k)[0]
    units, order = np.logspace(150, -150, k), np.random.default_rng(0).permutation(k)
    residual = np.linalg.cholesky(np.cov(X.T)).diagonal() * units
    result = pca((X * units)[:, order])
    assert_close(result.variances / residual**2, 1)
    assert_close(result.directions, np.eye(k)[order])
    assert_close(pca(X * units, True).directions, pca(X, True).directions)


@pytest.mark.parametrize("noise", [1e-3, 1e-6, 1e-9])
def test_nearly_collinear_columns_keep_their_small_variance(noise):
    X = generate_samples(0, 50, 1, 3)[0]
    X[:, 2] = X[:, 0] + noise * X[:, 2]
    expected = np.linalg.svd(X - X.mean(axis=0), compute_uv=False) ** 2 / 49
    assert_close(pca(X).variances / expected, 1, 1e-5)


@pytest.mark.parametrize("unit", [1, 1e6])
@pytest.mark.parametrize("n, k, rank", [(30, 5, 2), (6, 40, 5), (2, 2, 1), (20, 20_000, 19)])
def test_singular_data_have_exact_zeros_and_unique_directions(n, k, rank, unit):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(n, rank)) @ rng.normal(size=(rank, k)) + 1000
    X[:, 1] *= unit
    result = pca(X)
    expected = np.linalg.svd(X - X.mean(axis=0), compute_uv=False) ** 2 / (n - 1)
    assert_close(result.variances[:rank] / expected[:rank], 1)
    assert result.variances[rank:].tolist() == [0] * (min(n, k) - rank)
    assert_close(result.directions.T @ result.directions, np.eye(min(n, k)))
    assert_close(pca(X[::-1]).directions, result.directions)


def test_repeated_eigenvalues_and_signs_ignore_row_order():
    rng, X = np.random.default_rng(0), generate_samples(0, 30, 1, 2)[0] @ [[1, 1], [0, 1]]
    for _ in range(20):
        assert_close(pca(rng.permutation(X), True).directions, np.array([[1, 1], [1, -1]]) / 2**0.5)
        assert_close(
            pca(rng.permutation(make_axis_points(3, 1, 3, 1)) + 0.1).directions,
            np.eye(4)[:, [0, 2, 1, 3]],
        )


def test_pca_of_one_variable_and_of_a_constant_column():
    assert_close(pca([1, Decimal(2), 3]).variances, [1])
    with pytest.warns(LabcoreWarning, match="'x14'"):
        result = pca(np.c_[WINE, [36.6] * 178], standardize=True)
    assert_close(result.variances, [*pca(WINE, True).variances, 0])
    assert_close(result.directions[:13, :13], pca(WINE, True).directions)


@pytest.mark.parametrize(
    "X, message",
    [([[1, 2]], "1 row"), (np.ones((5, 2)), "Every column is constant"), (WINE * 1e200, "units")],
)
def test_pca_rejects_invalid_input(X, message):
    with pytest.raises(ValueError, match=message):
        pca(X)


@pytest.mark.parametrize("unit", [1, 1e-150, 1e150])
def test_mds_of_euclidean_distances_equals_pca_scores(unit):
    X = load_reference_data("iris")[0]
    result, components = mds(pdist(X) * unit, dims=3), pca(X)
    assert_close_up_to_sign(result.coordinates / unit, components.transform(X)[:, :3])
    assert_close(result.eigenvalues[:4] / unit**2, 149 * components.variances)
    assert result.eigenvalues[4:].tolist() == [0] * 146
    assert_close(result.share, components.share[:3])


def test_cycle_graph_distances_are_not_euclidean():
    cycle = pd.DataFrame(squareform([1, 2, 1, 1, 2, 1]), list("nesw"), list("nesw"))
    result = mds(cycle.loc[list("wsne")])
    assert_close(result.eigenvalues, [2, 2, 0, -1])
    assert_close(result.coordinates, [[1, 0], [0, 1], [-1, 0], [0, -1]])
    assert result.names == tuple("nesw")
    with pytest.warns(LabcoreWarning, match="only 2 dimensions"):
        assert not mds(cycle, 3).coordinates[:, 2].any()


@pytest.mark.parametrize(
    "D, message",
    [
        (WINE, "square"),
        ([1, 2, 3, 4], "square"),
        ([1, -2, 3], "negative"),
        (np.ones((3, 3)), "diagonal"),
        (np.triu(np.ones((3, 3)), 1), "symmetric"),
        (np.zeros((3, 3)), "distinct points"),
        ([[0, 1], [1, 0]], "Lower dims"),
    ],
)
def test_mds_rejects_invalid_input(D, message):
    with pytest.raises(ValueError, match=message):
        mds(D)


def test_factor_analysis_matches_r():
    result, expected = factor_analysis(WINE, 3), R["wine"]["factor_analysis"]
    assert_close_up_to_sign(result.loadings, expected["varimax_loadings"], 1e-4)
    assert_close(result.uniquenesses, expected["uniquenesses"], 1e-4)
    assert_close([result.chi2, result.dof], [expected["chi2"], expected["dof"]], 1e-4)
    assert_close(result.p_value / chi2.sf(expected["chi2"], 42), 1, 1e-4)
    assert_close(result.share, np.mean(np.square(expected["varimax_loadings"]), axis=0), 1e-4)
    unrotated = factor_analysis(WINE, 3, rotation=None).loadings
    assert_close(unrotated @ unrotated.T, result.loadings @ result.loadings.T)
    gram_matrix = unrotated.T / result.uniquenesses @ unrotated
    assert_close(gram_matrix, np.diag(gram_matrix.diagonal()))


def test_factors_ignore_units_origin_order_and_a_constant_column():
    transformed = (WINE[::-1] + 1e4) * np.logspace(-150, 150, 13)
    with pytest.warns(LabcoreWarning, match="'x1'"):
        result = factor_analysis(np.c_[[36.6] * 178, transformed], 3)
    expected = factor_analysis(WINE, 3)
    assert_close(result.loadings, np.vstack([[0, 0, 0], expected.loadings]), 1e-6)
    assert_close([result.chi2, *result.share], [expected.chi2, *expected.share], 1e-6)


@pytest.mark.parametrize("cross_loading", [0.12, 0])
def test_varimax_separates_two_symmetric_blocks(cross_loading):
    loadings = np.repeat([[0.79, cross_loading], [cross_loading, 0.79]], 3, axis=0)
    X = generate_factor_sample(loadings)
    for rows in X, X[::-1]:
        assert_close(factor_analysis(rows, 2).loadings, loadings, 1e-6)
    stationary_point = loadings @ np.array([[1, 1], [1, -1]]) / 2**0.5
    assert_close(np.sort(abs(rotate_varimax(stationary_point))), np.sort(loadings))


def test_factor_analysis_finds_the_global_maximum():
    # One factor can explain only one of two independent blocks. The likelihood prefers that with
    # the smaller determinant, 0.0225 against 0.0267, while the usual start favours the other.
    loadings = np.repeat([[0.95, 0], [0, 0.7]], [3, 9], axis=0)
    assert_close(
        factor_analysis(generate_factor_sample(loadings), 1).loadings, loadings[:, 1:], 1e-6
    )


@pytest.mark.filterwarnings("ignore::labcore.LabcoreWarning")
@pytest.mark.parametrize("seed", range(12))
def test_overfactored_model_is_no_worse_than_random_starts(seed):
    random = np.random.RandomState(seed)
    X = random.standard_normal((1000, 1)) + random.standard_normal((1000, 8))
    R = np.corrcoef(X.T)

    def compute_discrepancy(parameters):
        loadings, uniquenesses = parameters[:16].reshape(8, 2), parameters[16:]
        ratio = np.linalg.solve(loadings @ loadings.T + np.diag(uniquenesses), R)
        return np.trace(ratio) - np.linalg.slogdet(ratio)[1] - 8

    bounds = [(-1, 1)] * 16 + [(0.005, 1)] * 8
    starts = random.uniform(0.1, 0.7, (3, 24))
    min_discrepancy = min(
        minimize(compute_discrepancy, start, bounds=bounds).fun for start in starts
    )
    actual = factor_analysis(X, 2)
    assert (
        compute_discrepancy(np.append(actual.loadings, actual.uniquenesses))
        < min_discrepancy + 1e-7
    )


def test_thread_limit_covers_the_lazily_imported_blas():
    script = (
        "import labcore, numpy, threadpoolctl; from labcore.stats import factors;"
        "labcore.factor_analysis(numpy.random.default_rng(0).normal(size=(50, 4)), 1);"
        "print(len(factors._get_thread_controller().info()), len(threadpoolctl.threadpool_info()))"
    )
    controlled_count, loaded_count = subprocess.check_output([sys.executable, "-c", script]).split()
    assert controlled_count == loaded_count


def test_heywood_warning_names_the_variable():
    with pytest.warns(LabcoreWarning, match="Heywood.*'pl'"):
        result = factor_analysis(load_iris_frame().iloc[:, :4], 1)
    assert_close(result.uniquenesses[2], 0.005)


def test_zero_degrees_of_freedom_give_nan_p_value():
    result = factor_analysis(generate_factor_sample(np.full((3, 1), 0.7)), 1)
    assert result.dof == 0 and np.isnan(result.p_value) and "No test" in repr(result)


@pytest.mark.parametrize(
    "arguments, message",
    [
        ((WINE[:, :4], 2), "negative degrees of freedom.*at most 1"),
        ((WINE[:, :4], 20), "negative degrees of freedom"),
        ((WINE[:, :2], 1), "at least 3 variables"),
        ((WINE, 0), "at least 1"),
        ((WINE[:10], 2), "more rows than variables"),
        ((np.c_[WINE, 2 * WINE[:, 3]], 2), "collinear.*'x14'"),
        ((WINE, 2, "promax"), "'varimax'"),
    ],
)
def test_factor_analysis_rejects_invalid_input(arguments, message):
    with pytest.raises(ValueError, match=message):
        factor_analysis(*arguments)


@pytest.mark.parametrize("smallest", [0.5, 1e-4, 1e-7])
def test_wide_pca_recovers_a_known_decomposition(smallest):
    rng = np.random.default_rng(0)
    left = np.linalg.qr(np.c_[np.ones(30), rng.normal(size=(30, 29))]).Q[:, 1:]
    right, deviations = np.linalg.qr(rng.normal(size=(400, 29))).Q, np.geomspace(1, smallest, 29)
    result = pca(np.sqrt(29) * (left * deviations) @ right.T)
    np.testing.assert_allclose(result.variances, [*deviations**2, 0], rtol=1e-14 / smallest)
    assert_close_up_to_sign(result.directions[:, :29], right, 1e-13 / smallest)
    assert_close(result.directions.T @ result.directions, np.eye(30), 1e-13)
