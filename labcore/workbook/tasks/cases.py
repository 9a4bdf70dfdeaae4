"""Arguments for students' functions, with several dimensions, unequal sizes and non-zero means.

None is the variant's own sample, which a course may replace with data of any units and offsets.
"""

import numpy as np

from labcore.data.variants import Variant
from labcore.workbook.checks.function import Case

SMALL_X = np.array([[1.0, 4, 7], [2, 7, 5], [4, 5, 11], [3, 9, 6], [5, 5, 16]])
SMALL_Y = np.array([[6.0, 2, 9], [8, 5, 8], [5, 1, 6], [9, 3, 14], [7, 6, 9], [4, 4, 8], [3, 0, 2]])
# For its covariance, `eig` lists neither leading eigenvalue at its rank, whatever the seed.
UNSORTED_X = np.array(
    [
        [14, 8, 14, 8, 13, 8, 14, 7],
        [20, 20, 1, 2, 19, 19, 2, 2],
        [12, 13, 13, 12, 9, 8, 9, 8],
        [16, 4, 4, 17, 4, 17, 16, 5],
    ],
    dtype=float,
).T


def generate_rotation(rng: np.random.Generator, k: int) -> np.ndarray:
    """Return a random orthogonal matrix of shape (k, k)."""
    return np.linalg.qr(rng.standard_normal((k, k))).Q


def _generate_root(rng: np.random.Generator, k: int) -> np.ndarray:
    """Return a root of a covariance matrix with distinct eigenvalues and random eigenvectors."""
    deviations = 0.6 + 2 * np.arange(k) / (k - 1) + rng.uniform(0, 0.2, k)
    return deviations[:, None] * generate_rotation(rng, k)


def generate_spd_matrix(rng: np.random.Generator, k: int) -> np.ndarray:
    """Return a random symmetric positive definite matrix of shape (k, k)."""
    R = _generate_root(rng, k)
    return R.T @ R


def generate_sample(rng: np.random.Generator, n: int, k: int) -> np.ndarray:
    """Return a sample of shape (n, k), n > k, with zero mean and a random covariance.

    The noise is whitened, so that no seed gives nearly equal eigenvalues.
    """
    noise = rng.standard_normal((n, k))
    return np.linalg.qr(noise - noise.mean(axis=0)).Q * np.sqrt(n - 1) @ _generate_root(rng, k)


def one_sample(variant: Variant, rng: np.random.Generator) -> list[Case]:
    """Return the cases (X,) for a function of one sample."""
    sizes = [(12, 2), (90, 5), (40, 7)]
    samples = [generate_sample(rng, n, k) + rng.uniform(5, 30, k) for n, k in sizes]
    return [(X,) for X in (SMALL_X, UNSORTED_X, *samples)]


def _generate_sample_pair(
    rng: np.random.Generator, n1: int, n2: int, k: int
) -> tuple[np.ndarray, np.ndarray]:
    centre, offset = rng.uniform(5, 30, k), rng.uniform(4, 7) * generate_rotation(rng, k)[0]
    return generate_sample(rng, n1, k) + centre, generate_sample(rng, n2, k) + centre + offset


def build_two_sample_cases(variant: Variant, rng: np.random.Generator) -> list[Case]:
    """Return the cases (X, Y). Unequal sizes distinguish weights; equal sizes tie eigenvalues."""
    sizes = [(30, 12, 2), (45, 80, 6), (8, 25, 5), (40, 11, 7), (20, 20, 4)]
    return [
        (SMALL_X, SMALL_Y),
        *(_generate_sample_pair(rng, *size) for size in sizes),
    ]
