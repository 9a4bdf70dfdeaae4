"""A covariance matrix shrunk towards its diagonal: Σ(γ) = (1 − γ)·Σ̂ + γ·diag Σ̂.

It is invertible for any γ > 0, however few the rows. The computation is in standardised variables,
where the target is the identity, so no result depends on units.
"""

from numbers import Real
from typing import Literal

import numpy as np

from labcore.locale import format_text
from labcore.stats.inputs import Array, Mask
from labcore.stats.labels import LabelledSample
from labcore.stats.scatter import Scatter

type ShrinkageLike = float | Literal["auto"] | None

MIN_SHRINKAGE = 1e-10  # below it, rounding error in Σ̂ outweighs the added diagonal


def validate_shrinkage(shrinkage: object) -> None:
    """Raise a ValueError unless `shrinkage` is None, "auto", 0, or from `MIN_SHRINKAGE` to 1."""
    if isinstance(shrinkage, Real) and not isinstance(shrinkage, bool):
        if shrinkage == 0 or MIN_SHRINKAGE <= float(shrinkage) <= 1:
            return
    elif shrinkage is None or (isinstance(shrinkage, str) and shrinkage == "auto"):
        return
    raise ValueError(
        format_text(
            "shrinkage must be 'auto', 0, or a number from {minimum:g} to 1, not {value!r}.",
            minimum=MIN_SHRINKAGE,
            value=shrinkage,
        )
    )


def _compute_weights(scatter: Scatter, varying: Mask) -> Array:
    """Return the factors (k,) that give W a unit diagonal, and 0 for a constant column."""
    return varying / np.sqrt(np.where(varying, scatter.squares, 1))


def estimate_shrinkage(data: LabelledSample, scatter: Scatter, varying: Mask) -> float:
    """Estimate γ by the formula of Ledoit and Wolf (2004), from the standardised residuals.

    γ is the sampling variance of the correlations over their sum of squares, and at most 1.

    Args:
        data: The n rows and their classes.
        scatter: Their means and scatter.
        varying: Mask of the non-constant columns, shape (k,).

    Returns:
        γ, from 0 to 1.
    """
    weights = _compute_weights(scatter, varying)
    if scatter.residuals is None:
        gram = scatter.within * weights * weights[:, None]
    else:  # ZZᵀ has the same sum of squares as ZᵀZ
        Z = scatter.residuals * weights
        gram = Z @ Z.T
    fourth_moment = 0.0
    for group, offset in zip(data.get_groups(), scatter.offsets, strict=True):
        for block in group.iterate_blocks():
            Z = (block / scatter.unit - scatter.origin - offset) * weights
            fourth_moment += ((Z * Z).sum(axis=1) ** 2).sum()
    squared_norm = (gram * gram).sum()
    variance, distance = fourth_moment - squared_norm / scatter.n, squared_norm - varying.sum()
    if distance < MIN_SHRINKAGE or variance < MIN_SHRINKAGE * distance:
        return 0.0
    return min(float(variance / distance), 1.0)


def compute_shrunk_whitener(
    scatter: Scatter, varying: Mask, shrinkage: float, divisor: int
) -> Array:
    """Whiten Σ(γ) on the only subspace that a linear rule uses: Σ(γ)⁻¹ times the mean differences.

    Args:
        scatter: Means and scatter of g classes.
        varying: Mask of the non-constant columns, shape (k,).
        shrinkage: γ, above 0.
        divisor: Turns the scatter matrix into Σ̂.

    Returns:
        H of shape (k, m), m ≤ g − 1, with HᵀΣ(γ)H = I and HHᵀ·d = Σ(γ)⁻¹·d for a mean difference d.
    """
    weights = _compute_weights(scatter, varying)
    differences = (scatter.offsets[1:] - scatter.offsets[0]) * weights
    reduced_basis = np.linalg.qr(differences[:, varying].T).Q
    Q = np.zeros((len(weights), reduced_basis.shape[1]))
    Q[varying] = reduced_basis
    if scatter.residuals is None:
        correlations = scatter.within * weights * weights[:, None]
        solved = np.linalg.solve((1 - shrinkage) * correlations + shrinkage * np.eye(len(Q)), Q)
    else:  # Woodbury's identity needs an n×n matrix in place of the k×k one
        Z = scatter.residuals * (weights * np.sqrt(1 - shrinkage))
        gram = Z @ Z.T + shrinkage * np.eye(len(Z))
        solved = (Q - Z.T @ np.linalg.solve(gram, Z @ Q)) / shrinkage
    H = np.linalg.solve(np.linalg.cholesky(Q.T @ solved), solved.T).T
    return H * weights[:, None] * np.sqrt(divisor)
