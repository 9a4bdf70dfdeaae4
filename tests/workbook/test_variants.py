"""Variants never change, and each is well posed."""

import hashlib

import numpy as np
import pytest

import labcore
from labcore.data.variants import Variant, parse_variant_number
from labcore.ports import lab_parameters
from labcore.workbook.tasks.classification import compute_error_estimates

PINNED = {
    0: ([16.44, 11.24, 35.19, 33.39, 12.34], "7de02b1c832f"),
    1: ([25.6, 16.97, 39.1, 35.44, 37.38], "2e0cc9874a87"),
    17: ([23.5, 11.41, 39.77, 18.1, 25.92], "7cf73c6b0662"),
    999: ([32.24, 31.51, 31.98, 27.24], "d498fe622499"),
    20261234567: ([37.07, 35.73, 14.0, 15.85, 13.6], "912007f22460"),
}


def compute_fingerprint(variant):
    parts = [variant.sample, *variant.pair, *variant.simulation, *variant.population]
    text = repr(
        [np.add(part, 0.0).tolist() for part in [*parts, *variant.training, *variant.fresh]]
    )
    return hashlib.sha256(text.encode()).hexdigest()[:12]


def compute_angle_to_principal_plane(X, Y):
    plane = np.column_stack(labcore.factor1(np.vstack([X, Y]))[:2])
    return np.degrees(np.arccos(np.linalg.norm(labcore.discr0(X, Y)[0] @ plane)))


def build_exact_sample(a, S):
    """Return rows with mean exactly `a` and covariance exactly proportional to `S`."""
    root = np.linalg.cholesky(S).T
    return a + np.sqrt(3) * np.tile(np.vstack([root, -root]), (20, 1))


@pytest.mark.parametrize("number", PINNED)
def test_variant_numbers_are_pinned(number):
    variant = Variant(number)
    assert (variant.sample[0].tolist(), compute_fingerprint(variant)) == PINNED[number]


def test_variant_0_has_the_labs_own_parameters():
    *parameters, n = Variant(0).simulation
    assert n == 100
    for actual, expected in zip(parameters, lab_parameters(), strict=True):
        np.testing.assert_allclose(actual, expected, atol=1e-12)


def test_first_thousand_variants_are_well_posed_and_instructive():
    first_rows = set()
    for number in range(1000):
        variant = Variant(number)
        first_rows.add(tuple(variant.sample[0]))
        assert 0.7 < labcore.factor1(variant.sample)[2] < 0.95, number
        X, Y = variant.pair
        assert len(X) != len(Y) and compute_angle_to_principal_plane(X, Y) > 55, number
        a_x, S_x, a_y, S_y, _ = variant.simulation
        angle = compute_angle_to_principal_plane(
            build_exact_sample(a_x, S_x), build_exact_sample(a_y, S_y)
        )
        assert angle > (55 if number else 15), number
        training_error, _, test_error = compute_error_estimates(variant)
        assert 0 < training_error < test_error < 0.4, number
    assert len(first_rows) == 1000


@pytest.mark.parametrize("value", [7, "7", " 007 ", np.int64(7)])
def test_valid_variant_number_is_parsed(value):
    assert parse_variant_number(value) == 7


@pytest.mark.parametrize("value", [-1, 2.5, "", "21-345", None, True, "9" * 16, "٣"])
def test_invalid_variant_number_is_rejected(value):
    with pytest.raises(ValueError, match="whole number.*group list"):
        parse_variant_number(value)
