"""Reference values and samples that the tests of the mathematics share."""

import json
from pathlib import Path

import numpy as np
import pandas as pd

REFERENCE_DIRECTORY = Path(__file__).parent / "reference"
OCTAVE = json.loads((REFERENCE_DIRECTORY / "octave.json").read_text())
R = json.loads((REFERENCE_DIRECTORY / "r.json").read_text())


def load_reference_data(name):
    return np.array(R[name]["X"]), np.array(R[name]["y"])


def load_iris_frame():
    X, y = load_reference_data("iris")
    return pd.DataFrame(X, columns=["sl", "sw", "pl", "pw"]).assign(species=y)


def generate_samples(seed, n1, n2, k):
    rng = np.random.default_rng(seed)
    mixing = np.eye(k) + rng.uniform(-0.5, 0.5, (2, k, k)) / k**0.5
    return rng.normal(size=(n1, k)) @ mixing[0], 1.5 * rng.normal(size=(n2, k)) @ mixing[1] + 1


def make_axis_points(*lengths):
    """Return the points ±length on each axis: a sample with mean 0 and a diagonal covariance."""
    return np.vstack([np.diag(lengths), -np.diag(lengths)]).astype(float)


def assert_close(actual, expected, tolerance=1e-8):
    np.testing.assert_allclose(actual, expected, rtol=0, atol=tolerance, equal_nan=False)


def assert_close_up_to_sign(actual, expected, tolerance=1e-8):
    assert_close(actual * np.sign((actual * expected).sum(axis=0)), expected, tolerance)
