"""The lessons' claims about a figure or about other software that no cell's output verifies."""

from statistics import NormalDist

import matplotlib.pyplot as plt
import numpy as np
import pytest
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

import labcore
from labcore.data.datasets import load_arrays
from labcore.plots import illustrations
from labcore.plots.illustrations.classification import compute_split_errors, simulate_test_errors
from labcore.plots.illustrations.questions import compute_retained_shares
from labcore.ports import lab_parameters

SMALL_SAMPLE = np.array([[41.0, 15], [43, 17], [44, 17], [45, 19], [47, 17]])
PENGUINS, _, SPECIES = load_arrays("penguins")


def standardize_two_species():
    return labcore.standardize(PENGUINS[SPECIES == "Adelie"], PENGUINS[SPECIES == "Chinstrap"])


def count_min_errors(X, Y, direction):
    """Return the error count of the best threshold on the scores along `direction`."""
    x, y = X @ direction, Y @ direction
    counts = [np.sum(x > t) + np.sum(y <= t) for t in [*x, *y]]
    return min(min(counts), len(x) + len(y) - max(counts))


def test_1_5_two_factors_lose_an_eighth_and_two_variables_a_half():
    Z = labcore.standardize(PENGUINS)
    assert 1 - labcore.factor1(Z)[2] == pytest.approx(0.12, abs=0.005)
    assert compute_retained_shares(Z, np.eye(4)[:, 1:3])[0] == pytest.approx(0.5)


def test_2_1_the_discriminant_separates_and_the_principal_factor_does_not():
    X, Y = standardize_two_species()
    assert count_min_errors(X, Y, labcore.factor1(np.vstack([X, Y]))[0]) > 50
    assert count_min_errors(X, Y, labcore.discr0(X, Y)[0]) <= 5


def test_2_2_the_tilted_line_separates_and_the_vertical_one_does_not():
    X, Y = SMALL_SAMPLE, SMALL_SAMPLE + [0, 3]
    assert count_min_errors(X, Y, [0, 1]) > 0
    assert count_min_errors(X, Y, [np.cos(np.radians(112)), np.sin(np.radians(112))]) == 0


def test_2_7_error_count_on_each_plane():
    X, Y = standardize_two_species()
    rows, y = np.vstack([X, Y]), np.repeat([0, 1], [len(X), len(Y)])
    planes = [rows @ np.transpose(f[:2]) for f in (labcore.factor1(rows), labcore.discr0(X, Y))]
    fits = [LinearDiscriminantAnalysis().fit(scores, y) for scores in planes]
    assert [np.sum(fit.predict(s) != y) for fit, s in zip(fits, planes, strict=True)] == [13, 5]
    x_weight, y_weight = fits[1].coef_[0]
    assert abs(y_weight) < 0.01 * x_weight  # the boundary is vertical


def test_2_7_with_two_variables_the_share_is_always_one():
    X, Y = standardize_two_species()
    assert labcore.discr0(X[:, 1:3], Y[:, 1:3])[2] == pytest.approx(1)


def test_3_1_the_ellipse_holds_95_percent():
    a, S = np.array([44.0, 17]), np.array([[5.0, 2], [2, 2]])
    X = np.random.default_rng(0).multivariate_normal(a, S, 5000)
    figure = illustrations.against_ellipse({"right": X}, a, S)
    outline = figure.axes[0].lines[-1].get_path()
    plt.close(figure)
    assert outline.contains_points(X).mean() == pytest.approx(0.95, abs=0.01)


def test_3_4_the_standard_errors_are_those_of_repeated_samples():
    S, n = np.array([[5.0, 2], [2, 2]]), 20
    samples = np.random.default_rng(0).multivariate_normal([0, 0], S, (4000, n))
    std = np.std([np.cov(sample, rowvar=False) for sample in samples], axis=0)
    formula = np.sqrt((np.outer(np.diag(S), np.diag(S)) + S**2) / (n - 1))
    np.testing.assert_allclose(std, formula, rtol=0.05)


def test_3_6_covariances_are_opposite_rotations_of_one_diagonal_matrix():
    _, S_x, _, S_y = lab_parameters()
    P = np.linalg.eigh([[1, 0.5, 0.4], [0.5, 1, 0.3], [0.4, 0.3, 1]]).eigenvectors
    P, Q = P * np.sign(P[0]), np.diag([1, 2, 0.1])
    np.testing.assert_allclose([S_x, S_y], [P.T @ Q @ P, P @ Q @ P.T])


def test_4_3_the_bayes_error_is_a_little_below_the_normal_tail():
    error = labcore.bayes_error([6, 6], [2, 2], [[1.5, 0.3], [0.3, 1.5]], p=0.4)
    assert f"{error:.2%}" == "1.71%"
    assert error < NormalDist().cdf(-4.216 / 2) < 1.1 * error


def test_4_5_qda_has_lower_error_only_with_different_covariances_and_enough_rows():
    equal, different = (simulate_test_errors(8, ratio, [16, 256]) for ratio in (1, 2))
    assert np.all(equal[:, 0] < equal[:, 1])
    assert different[0, 0] < different[0, 1]
    assert different[1, 0] > different[1, 1]


def test_4_6_leave_one_out_is_unbiased_and_the_training_error_is_not():
    X, _, y = load_arrays("breast_cancer")
    training, loo_errors, test_errors = compute_split_errors(
        X, y, training_size=50, split_count=100
    ).T
    assert np.mean(training == 0) > 0.8
    assert test_errors.mean() > 0.1
    assert loo_errors.mean() == pytest.approx(test_errors.mean(), abs=0.02)


def test_4_8_scikit_learn_gives_half_of_the_maximum_likelihood_rule():
    X, y = PENGUINS[SPECIES != "Gentoo"], SPECIES[SPECIES != "Gentoo"]
    reference = LinearDiscriminantAnalysis().fit(X, y)
    b, c = labcore.lda(X, y, estimator="mle").rule
    np.testing.assert_allclose(
        [*reference.coef_[0], *reference.intercept_], [*b / 2, c / 2], rtol=1e-8
    )


def test_5_2_any_plane_keeps_one_share_of_variance_and_of_distances():
    plane = np.linalg.qr(np.random.default_rng(0).standard_normal((4, 2))).Q
    variance, distances = compute_retained_shares(labcore.standardize(PENGUINS), plane)
    assert 0 < variance < 0.88
    assert distances == pytest.approx(variance)
