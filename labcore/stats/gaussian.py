"""Populations with known parameters: the root of a covariance matrix, and the Bayes rule."""

import math
from numbers import Real

import numpy as np
from numpy.typing import ArrayLike

from labcore.locale import format_text
from labcore.stats.inputs import Array, TableLike, as_numbers, as_sample, is_pandas
from labcore.stats.pencil import compute_matrix_root
from labcore.stats.whitening import compute_whitener


def as_covariance(S: TableLike, k: int, argument_name: str = "S") -> Array:
    """Validate a covariance matrix.

    Args:
        S: Shape (k, k), or a scalar if k is 1.
        k: Number of variables.
        argument_name: Name of `S` in error messages.

    Returns:
        An exactly symmetric float64 array of shape (k, k).

    Raises:
        ValueError: If `S` is not finite, symmetric and positive semi-definite.
    """
    matrix = as_sample([S] if isinstance(S, Real) else S, argument_name, check_finite=False).values
    if matrix.shape != (k, k):
        raise ValueError(
            format_text(
                "{name} has shape {shape}, but a mean of length {k} requires a square {k}x{k} "
                "covariance matrix. For independent variables, use np.diag(variances).",
                name=argument_name,
                shape=matrix.shape,
                k=k,
            )
        )
    if not np.isfinite(matrix).all():
        raise ValueError(
            format_text(
                "{name} is not a covariance matrix: it contains NaN or infinity. Pass finite "
                "numbers.",
                name=argument_name,
            )
        )
    if matrix.diagonal().min() < 0:
        j = matrix.diagonal().argmin()
        raise ValueError(
            format_text(
                "{name} is not a covariance matrix: the variance {name}[{j}, {j}] is negative, so "
                "it is not positive semi-definite. Correct that entry.",
                name=argument_name,
                j=j,
            )
        )
    scale = np.sqrt(matrix.diagonal())
    bound = np.outer(scale, scale)
    if (asymmetric := abs(matrix - matrix.T) > 1e-6 * bound).any():
        i, j = np.argwhere(asymmetric)[0]
        raise ValueError(
            format_text(
                "{name} is not a covariance matrix: it is not symmetric, since {name}[{i}, {j}] = "
                "{upper:.7g} and {name}[{j}, {i}] = {lower:.7g}. Make them equal.",
                name=argument_name,
                i=i,
                j=j,
                upper=matrix[i, j],
                lower=matrix[j, i],
            )
        )
    matrix = matrix / 2 + matrix.T / 2
    correlation = matrix / np.where(bound > 0, bound, 1)
    if matrix[bound == 0].any() or np.linalg.eigvalsh(correlation)[0] < -1e-10:
        raise ValueError(
            format_text(
                "{name} is not a covariance matrix: it is not positive semi-definite, so some "
                "direction would have a negative variance (a negative eigenvalue). Reduce the "
                "off-diagonal entries.",
                name=argument_name,
            )
        )
    return matrix


def as_population(
    means: dict[str, ArrayLike], S: TableLike, argument_name: str
) -> tuple[list[Array], Array]:
    """Validate mean vectors and their common covariance matrix.

    pandas arguments with the same labels are aligned to the order of the first mean.

    Args:
        means: Vectors of shape (k,), keyed by their names in error messages.
        S: Covariance matrix, shape (k, k).
        argument_name: Name of `S` in error messages.

    Returns:
        The list of mean vectors, and the covariance matrix.
    """
    first = next(iter(means.values()))
    if is_pandas(first, "Series"):
        names = set(first.index)
        means = {
            name: mean[first.index]
            if is_pandas(mean, "Series") and set(mean.index) == names
            else mean
            for name, mean in means.items()
        }
        if is_pandas(S, "DataFrame") and set(S.columns) == set(S.index) == names:
            S = S.loc[first.index, first.index]
    vectors = [as_numbers(mean, name) for name, mean in means.items()]
    if len({len(vector) for vector in vectors}) > 1:
        raise ValueError(
            format_text(
                "The means ({names}) differ in length. Pass the same variables in each.",
                names=", ".join(means),
            )
        )
    return vectors, as_covariance(S, len(vectors[0]), argument_name)


def compute_symmetric_root(S: Array) -> Array:
    """Compute the symmetric root P·√Λ·Pᵀ, which unlike the eigenvectors P is continuous in S.

    Rotating an accurate root into symmetry preserves small variances beside large ones.

    Args:
        S: Positive semi-definite, shape (k, k).

    Returns:
        The symmetric R of shape (k, k) with RᵀR = S.
    """
    root = compute_matrix_root(S)
    left, _, right = np.linalg.svd(root)
    return (left @ right).T @ root


def bayes_rule(
    mean_plus: ArrayLike, mean_minus: ArrayLike, covariance: TableLike, p: float = 0.5
) -> tuple[Array, float]:
    """Compute the optimal rule for two normal classes with a common covariance matrix.

    The rule predicts +1 if bᵀx + c > 0, and bᵀx + c is twice the log odds of that class.

    Args:
        mean_plus: Mean of class +1, shape (k,), or a scalar if k is 1.
        mean_minus: Mean of class −1, of the same shape.
        covariance: Positive definite, shape (k, k), or a scalar variance.
        p: Prior probability of class +1, strictly between 0 and 1.

    Returns:
        b: Coefficients, shape (k,).
        c: Intercept.

    Examples:
        >>> b, c = bayes_rule(10, 2, 2, p=0.5)
        >>> print(f"the threshold is {-c / b[0]:.1f}")
        the threshold is 6.0
    """
    plus, minus, whitener = _whiten_populations(mean_plus, mean_minus, covariance, p)
    return compute_linear_rule(plus / 2 + minus / 2, plus - minus, whitener, p)


def bayes_error(
    mean_plus: ArrayLike, mean_minus: ArrayLike, covariance: TableLike, p: float = 0.5
) -> float:
    """Compute the error probability of `bayes_rule`, which is the minimum over all rules.

    Args:
        mean_plus: Mean of class +1, shape (k,), or a scalar if k is 1.
        mean_minus: Mean of class −1, of the same shape.
        covariance: Positive definite, shape (k, k), or a scalar variance.
        p: Prior probability of class +1, strictly between 0 and 1.

    Returns:
        A probability between 0 and min(p, 1 − p).

    Examples:
        >>> round(bayes_error([6, 6], [2, 2], [[1.5, 0.3], [0.3, 1.5]], p=0.4), 4)
        0.0171
    """
    plus, minus, whitener = _whiten_populations(mean_plus, mean_minus, covariance, p)
    return compute_error_at_distance(math.hypot(*((plus - minus) @ whitener)), p)


def compute_linear_rule(
    midpoint: Array, difference: Array, whitener: Array, p: float
) -> tuple[Array, float]:
    """Compute b = 2·Σ⁻¹(μ₊ − μ₋) and c = −bᵀ(μ₊ + μ₋)/2 − 2·ln((1 − p)/p).

    This c equals μ₋ᵀΣ⁻¹μ₋ − μ₊ᵀΣ⁻¹μ₊ − 2·ln((1 − p)/p), without that form's cancellation.

    Args:
        midpoint: (μ₊ + μ₋)/2, shape (k,).
        difference: μ₊ − μ₋, shape (k,).
        whitener: H with Σ⁻¹ = HHᵀ, shape (k, rank).
        p: Prior probability of class +1.

    Returns:
        b of shape (k,), and c.
    """
    b = 2 * whitener @ (difference @ whitener)
    return b, float(-b @ midpoint) - 2 * math.log((1 - p) / p) + 0.0


def compute_error_at_distance(distance: float, p: float) -> float:
    """Return the Bayes error of two normal classes at a Mahalanobis `distance`, with prior `p`."""
    if distance == 0:
        return float(min(p, 1 - p))
    shift = math.log((1 - p) / p) / distance
    return float(
        p * _compute_normal_cdf(shift - distance / 2)
        + (1 - p) * _compute_normal_cdf(-shift - distance / 2)
    )


def _compute_normal_cdf(z: float) -> float:
    return math.erfc(-z / math.sqrt(2)) / 2


def _whiten_populations(
    plus: ArrayLike, minus: ArrayLike, covariance: TableLike, p: float
) -> tuple[Array, Array, Array]:
    if not isinstance(p, Real) or not 0 < p < 1:
        raise ValueError(
            format_text(
                "p, the prior of class +1, must lie strictly between 0 and 1, not {p!r}.", p=p
            )
        )
    means, S = as_population({"mean_plus": plus, "mean_minus": minus}, covariance, "covariance")
    scale = np.sqrt(np.where(S.diagonal() > 0, S.diagonal(), 1))[:, None]
    whitener, independent = compute_whitener(S / scale / scale.T)
    if not independent.all():
        raise ValueError(
            format_text(
                "covariance is singular: the variable at index {index} is constant or a linear "
                "combination of the preceding variables. Remove it.",
                index=independent.argmin(),
            )
        )
    return means[0], means[1], whitener / scale
