"""The lab's listings with their errors (slips) preserved, for experiments only.

Arguments, and the order, length and sign of the results, are as in `labcore.ports`, so the slip is
the only difference. The slips are numbered as in docs/mathematics.md.
"""

import numpy as np
from numpy.typing import ArrayLike

from labcore import ports
from labcore.stats.gaussian import as_population, compute_symmetric_root
from labcore.stats.inputs import Array, TableLike
from labcore.stats.pencil import solve_eigenproblem, solve_pencil
from labcore.stats.two_samples import analyze_two_samples

REGULARIZATION = 1e-5


def modl(a: ArrayLike, S: TableLike, n: int, rng: ports.SeedLike = None) -> Array:
    """Draw a sample with slip 1: the noise is scaled by the eigenvalues Q of S, in ascending order.

    Args:
        a: Mean, shape (k,).
        S: Intended covariance matrix, shape (k, k).
        n: Number of observations.
        rng: A seed, a NumPy Generator, or None for an unseeded generator.

    Returns:
        A sample of shape (n, k) whose population covariance is √S·Q²·√S instead of S.
    """
    (mean,), covariance = as_population({"a": a}, S, "S")
    noise = ports.modl(np.zeros_like(mean), np.eye(len(mean)), n, rng)
    return mean + noise * np.linalg.eigvalsh(covariance) @ compute_symmetric_root(covariance)


def discr0(X: TableLike, Y: TableLike) -> tuple[Array, Array, float]:
    """Compute the factors with slip 4: for n₁ = n₂, the tie λ₂ = λ₃ = … is not broken.

    Rounding error then determines d, which differs between computers.

    Args:
        X: First sample, shape (n₁, k).
        Y: Second sample, shape (n₂, k).

    Returns:
        c and d of shape (k,), and the r of `ports.discr0`, which the listing never assigns.
    """
    pair = analyze_two_samples(X, Y)
    a, b, root = pair.decompose_total_scatter()
    root = root @ pair.whitener
    values, rotation = solve_eigenproblem(a * (b * np.eye(pair.k) + root.T @ root))
    c, d = pair.select_factors(pair.whitener @ rotation)
    return c, d, float(values[:2].sum() / values.sum())


def discr1(X: TableLike, Y: TableLike) -> tuple[Array, Array]:
    """Compute the factors with slips 2 and 3: m = n₁·x̄ − n₂·ȳ, and a fixed ε = 1e-5.

    Args:
        X: First sample, shape (n₁, k).
        Y: Second sample, shape (n₂, k).

    Returns:
        c and d of shape (k,). Through m they depend on the origin, and through ε on the units.
    """
    pair = analyze_two_samples(X, Y)
    (n1, n2), (mean_x, mean_y) = pair.scatter.counts, pair.scatter.means
    m = n1 * mean_x - n2 * mean_y
    root = np.vstack([m, np.sqrt(REGULARIZATION) * np.eye(len(m))])  # of mmᵀ + εI
    return pair.select_factors(solve_pencil(root, pair.whitener, 2)[1])
