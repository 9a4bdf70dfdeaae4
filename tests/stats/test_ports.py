"""The ports and the printed listings, against Octave and against their definitions."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import scipy.linalg
from hypothesis import given, settings
from hypothesis import strategies as st
from stats.cases import (
    OCTAVE,
    assert_close,
    assert_close_up_to_sign,
    generate_samples,
    make_axis_points,
)

from labcore import LabcoreWarning, as_printed, discr0, discr1, factor1, modl, standardize
from labcore.ports import cloud_covariances, lab_parameters

FACTOR_FUNCTIONS = {
    "factor1": lambda X, Y: factor1(np.vstack([X, Y])),
    "discr0": discr0,
    "discr0_covariance": lambda X, Y: discr0(X, Y, weights="covariance"),
    "discr1": discr1,
}
DISCRIMINANTS = ["discr0", "discr0_covariance", "discr1"]


def assert_factors_close(actual, expected, tolerance=1e-8):
    assert_close(np.hstack(actual), np.hstack(expected), tolerance)


def compute_angle(u, v):
    return np.degrees(np.arccos(min(abs(u @ v), 1)))


@pytest.mark.parametrize("name", DISCRIMINANTS)
@pytest.mark.parametrize("case", OCTAVE)
def test_matches_octave(case, name):
    X, Y, expected = (OCTAVE[case][key] for key in ("X", "Y", name))
    c, d, *r = FACTOR_FUNCTIONS[name](X, Y)
    assert_close_up_to_sign(c, expected["c"])
    assert c @ (np.mean(Y, axis=0) - np.mean(X, axis=0)) > 0
    assert d[abs(d).argmax()] > 0
    if "d" in expected:
        assert_close_up_to_sign(d, expected["d"])
    if r:
        assert_close(r[0], sum(expected["eigenvalues"][:2]) / sum(expected["eigenvalues"]))


@pytest.mark.parametrize("case", OCTAVE)
def test_printed_discr1_matches_octave(case):
    X, Y, expected = (OCTAVE[case][key] for key in ("X", "Y", "discr1_as_printed"))
    c, d = as_printed.discr1(X, Y)
    assert_close_up_to_sign(c, expected["c"])
    # Octave's own d is accurate only to the rounding error of λ₁ divided by the gap λ₂ − λ₃.
    first, second, third = expected["eigenvalues"][:3]
    assert_close_up_to_sign(d, expected["d"], 2.2e-16 * first / (second - third))


def test_factor1_gives_the_leading_eigenvectors():
    X, _ = generate_samples(0, 40, 5, 6)
    values, vectors = np.linalg.eigh(np.cov(X.T))
    c, d, q = factor1(X)
    assert_close_up_to_sign(np.column_stack([c, d]), vectors[:, [-1, -2]])
    assert_close(q, values[-2:].sum() / values.sum())
    assert type(q) is float and c.flags.writeable
    with pytest.raises(ValueError, match="too few rows"):
        factor1(X[:2])


@settings(derandomize=True, max_examples=60, deadline=None, database=None)
@given(
    seed=st.integers(0, 10**6),
    k=st.integers(2, 7),
    n1=st.integers(12, 30),
    extra_rows=st.sampled_from([0, 0, 1, 17]),
    power=st.integers(-200, 200),
    shift=st.floats(-1e4, 1e4),
)
def test_factors_are_invariant_to_row_order_shift_and_common_scale(
    seed, k, n1, extra_rows, power, shift
):
    X, Y = generate_samples(seed, n1, n1 + extra_rows, k)
    rng = np.random.default_rng(seed)
    transformed = [(rng.permutation(Z) + shift * np.arange(k)) * 10.0**power for Z in (X, Y)]
    for compute_factors in FACTOR_FUNCTIONS.values():
        assert_factors_close(compute_factors(*transformed), compute_factors(X, Y))


@pytest.mark.parametrize("name", FACTOR_FUNCTIONS)
@pytest.mark.parametrize(
    "X, Y",
    [
        (make_axis_points(1, 1, 1), make_axis_points(1, 1, 1) + [1, 1, 1]),
        (make_axis_points(1, 2, 3), make_axis_points(1, 2, 3) + [1, -2, 0]),
        (make_axis_points(1, 1, 2, 1), make_axis_points(1, 2, 1, 1) + [3, 0, 0, 0]),
        (make_axis_points(1, 1, 1), np.vstack([make_axis_points(2, 2, 2)] * 2) + [0, 0, 5]),
    ],
    ids=["spheres", "copies", "swapped variances", "unequal spheres"],
)
def test_symmetric_samples_have_unique_factors(name, X, Y):
    rng = np.random.default_rng(0)
    for _ in range(5):
        unit, shift = rng.uniform(0.1, 9), rng.normal(0, 50, X.shape[1])
        transformed = [rng.permutation(Z) * unit + shift for Z in (X, Y)]
        assert_factors_close(FACTOR_FUNCTIONS[name](*transformed), FACTOR_FUNCTIONS[name](X, Y))


@pytest.mark.parametrize("gap", [1, 1e6])
def test_equal_sizes_select_the_largest_variance_difference(gap):
    X, Y = generate_samples(3, 25, 25, 5)
    Y += gap
    tied = scipy.linalg.null_space([Y.mean(axis=0) - X.mean(axis=0)])
    A, B = (tied.T @ np.cov(Z.T) @ tied for Z in (X, Y))
    values, vectors = scipy.linalg.eigh(B - A, A + B)
    expected = tied @ vectors[:, abs(values).argmax()]
    assert_close_up_to_sign(discr0(X, Y)[1], expected / np.linalg.norm(expected))
    assert_close(discr0(Y, X)[1], discr0(X, Y)[1])


@pytest.mark.parametrize("name", DISCRIMINANTS)
@pytest.mark.parametrize("n2", [20, 33])
def test_mixed_units_rescale_the_weights(name, n2):
    X, Y = generate_samples(1, 20, n2, 4)
    units = np.array([1e-150, 1, 1e150, 1e-20])
    actual, expected = FACTOR_FUNCTIONS[name](X * units, Y * units), FACTOR_FUNCTIONS[name](X, Y)
    for j in range(1 if name == "discr1" else 2):  # the d of discr1 is defined by unit length
        restored = actual[j] * units
        assert_close(restored / restored[0], expected[j] / expected[j][0])


@pytest.mark.parametrize("name", FACTOR_FUNCTIONS)
def test_constant_column_has_zero_weight(name):
    X, Y = generate_samples(2, 20, 31, 3)
    with pytest.warns(LabcoreWarning, match="'x2'"):
        c, d, *share = FACTOR_FUNCTIONS[name](*(np.insert(Z, 1, 36.6, axis=1) for Z in (X, Y)))
    assert c[1] == d[1] == 0
    assert_factors_close([np.delete(c, 1), np.delete(d, 1), *share], FACTOR_FUNCTIONS[name](X, Y))


@pytest.mark.parametrize("name", FACTOR_FUNCTIONS)
def test_large_offset_preserves_precision(name):
    X, Y = (np.round(10 * Z) for Z in generate_samples(2, 20, 31, 3))
    assert_factors_close(
        FACTOR_FUNCTIONS[name](X + 1e13, Y + 1e13), FACTOR_FUNCTIONS[name](X, Y), 1e-12
    )


@pytest.mark.parametrize("port", [discr0, discr1])
@pytest.mark.parametrize(
    "corrupt, message",
    [
        (lambda X, Y: (X, Y[:, :2]), "X has 3 columns and Y has 2"),
        (lambda X, Y: (X, np.vstack([Y, [1, np.nan, 1]])), r"Y has a missing .*'x2'.*row 20"),
        (lambda X, Y: (X, Y[:3]), "Y has too few rows.*n - k = 0"),
        (lambda X, Y: (X[:, 0], Y[:, 0]), "at least 2 variables"),
        (lambda X, Y: (X[:0], Y), "X is empty"),
        (lambda X, Y: [np.c_[Z, Z[:, 0] - Z[:, 1]] for Z in (X, Y)], "singular.*Drop column 'x4'"),
        (lambda X, Y: (np.c_[X, [0.1] * 20], np.c_[Y, [0.7] * 20]), "'x4'.*by itself"),
        (lambda X, Y: (X - X.mean(axis=0), Y - Y.mean(axis=0)), "nothing separates the centres"),
    ],
)
def test_invalid_samples_are_rejected(port, corrupt, message):
    with pytest.raises(ValueError, match=message):
        port(*corrupt(*generate_samples(0, 20, 20, 3)))


def test_covariance_weights_allow_a_small_sample():
    X, Y = generate_samples(0, 20, 3, 3)
    vectors = scipy.linalg.eigh(np.cov(np.vstack([X, Y]).T), np.cov(X.T) + np.cov(Y.T))[1]
    expected = vectors[:, [-1, -2]] / np.linalg.norm(vectors[:, [-1, -2]], axis=0)
    assert_close_up_to_sign(np.column_stack(discr0(X, Y, "covariance")[:2]), expected)
    with pytest.raises(ValueError, match="'scatter' or 'covariance'"):
        discr0(X, Y, "cov")


def test_frames_are_matched_by_name():
    X, Y = (pd.DataFrame(Z, columns=list("abc")) for Z in generate_samples(0, 20, 25, 3))
    assert_factors_close(discr0(X, Y[list("cab")]), discr0(X.to_numpy(), Y.to_numpy().tolist()))
    with pytest.raises(ValueError, match="only one of them has 'c', 'z'"):
        discr1(X, Y.rename(columns={"c": "z"}))


def test_standardize_uses_one_scale():
    samples = [*generate_samples(0, 20, 25, 3), np.ones((1, 3))]
    scale = np.vstack(samples).std(axis=0, ddof=1)
    assert_close(np.vstack(standardize(*samples)), np.vstack(samples) / scale)
    assert_close(standardize(samples[0] * [1e-200, 1, 1e200]).std(axis=0, ddof=1), [1, 1, 1])
    with pytest.warns(LabcoreWarning, match="'x2'"):
        assert_close(standardize([[1, 36.6], [2, 36.6], [3, 36.6]])[0], [1, 36.6])


def test_lab_parameters_match_reference_values():
    a_x, S_x, a_y, S_y = lab_parameters()
    assert_close([a_x, a_y], [[0, -2, 0], [0, 2, 0]])
    assert_close([S_x[0], S_y[0]], [[1.3010, -0.5100, -0.2305], [0.6813, -0.2308, -0.4326]], 5e-5)
    assert_close(cloud_covariances(0, 0, 0), [np.diag([1, 2, 0.1])] * 2)
    for S in cloud_covariances(0.5, 0.5, 0.5, (3, 0, 1)):
        assert_close(np.linalg.eigvalsh(S), [0, 1, 3])
    with pytest.raises(ValueError, match="No three variables"):
        cloud_covariances(0.9, 0.9, -0.9)


def test_modl_applies_the_symmetric_root():
    a, S = lab_parameters()[:2]
    expected = a + np.random.default_rng(5).standard_normal((7, 3)) @ scipy.linalg.sqrtm(S)
    assert_close(modl(a, S, 7, rng=5), expected)
    assert_close(modl(a[:, None], S.tolist(), 7.0, np.random.default_rng(5)), expected)
    assert modl(10, 2, 7).shape == (7, 1)
    assert (modl(a, S, 7) != modl(a, S, 7)).all()


def test_modl_matches_names():
    a, S = (pd.Series([1, 2], list("ab")), pd.DataFrame([[9, 1], [1, 4]], list("ba"), list("ba")))
    assert_close(modl(a, S, 3, 0), modl([1, 2], [[4, 1], [1, 9]], 3, 0))


def test_modl_is_continuous_in_the_covariance():
    for perturbation in 1e-9, -1e-9:
        assert_close(
            modl([0] * 3, np.diag([1, 1 + perturbation, 1]), 50, 0), modl([0] * 3, np.eye(3), 50, 0)
        )


@pytest.mark.parametrize("units", [[1, 1, 1], [1e-150, 1e150, 1], [1e9, 1, 1e-9]])
def test_modl_has_the_covariance_in_any_units(units):
    S = lab_parameters()[1]
    X = modl([0] * 3, S * np.outer(units, units), 20, 0)
    root = np.linalg.lstsq(np.random.default_rng(0).standard_normal((20, 3)), X / units)[0]
    assert_close(root.T @ root, S)


def test_rank_one_covariance_gives_collinear_draws():
    X = modl([0, 0, 0, 5], np.outer([1, 2, -3, 0], [1, 2, -3, 0]), 500, 0)
    assert_close(X, np.outer(X[:, 0], [1, 2, -3, 0]) + [0, 0, 0, 5], 1e-13)
    assert_close(X[:, 0].std(), 1, 0.1)


@pytest.mark.parametrize(
    "overrides, message",
    [
        ({"S": [[1, 2], [2, 1]]}, "not positive semi-definite"),
        ({"S": [[1e-30, 2], [2, 1e30]]}, "not positive semi-definite"),
        ({"S": [[0, 1e-20], [1e-20, 1]]}, "not positive semi-definite"),
        ({"S": [[1, 0], [0, -1]]}, r"S\[1, 1\] is negative"),
        ({"S": [[1, 0.5], [0.2, 1]]}, "not symmetric"),
        ({"S": [[1, 0], [0, np.nan]]}, "NaN"),
        ({"S": [1, 1]}, "np.diag"),
        ({"a": [0, np.inf]}, "a has a missing or infinite"),
        ({"n": 2.5}, "must be an integer"),
        ({"n": -1}, "at least 0"),
        ({"n": 10**12}, "limit"),
        ({"rng": "one"}, "seed"),
    ],
)
def test_modl_rejects_invalid_input(overrides, message):
    with pytest.raises(ValueError, match=message):
        modl(**{"a": [0, 0], "S": np.eye(2), "n": 5} | overrides)


def test_the_printed_modl_has_the_wrong_variances():
    a, S = lab_parameters()[:2]
    np.testing.assert_allclose(
        as_printed.modl(a, S, 200_000, 0).var(axis=0), [0.10, 1.18, 3.81], rtol=0.02
    )


def test_printed_discriminants_depend_on_origin_units_and_row_order():
    X, Y = (np.array(OCTAVE["unequal_sizes"][key]) for key in "XY")
    assert compute_angle(as_printed.discr1(X, Y)[0], as_printed.discr1(X + 50, Y + 50)[0]) > 20
    assert compute_angle(as_printed.discr1(X, Y)[1], as_printed.discr1(X / 1e4, Y / 1e4)[1]) > 1
    assert_factors_close(as_printed.discr0(X, Y), discr0(X, Y))
    X, Y = generate_samples(0, 20, 20, 5)
    shuffled = map(np.random.default_rng(0).permutation, [X] * 10)
    first, *others = (as_printed.discr0(Z, Y)[1] for Z in shuffled)
    assert max(compute_angle(first, d) for d in others) > 20


def test_computation_does_not_import_matplotlib_pandas_or_scipy():
    code = (
        "import sys, labcore; X = labcore.modl([0, 0], [[1, 0], [0, 1]], 9, 0);"
        "labcore.discr0(X, X + 1); repr(labcore.pca(X)); labcore.lda(X, list('aaaabbbbb')).rule;"
        "print(sorted({'matplotlib', 'pandas', 'scipy'} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", code]).strip() == b"[]"
