"""Whitening of a scatter matrix, and detection of the columns that make it singular.

A column is redundant if its residual after regression on the preceding columns does not exceed
rounding error. The test is relative, so it is independent of units.
"""

import numpy as np

from labcore.locale import format_plural, format_text
from labcore.stats.inputs import Array, Mask, Sample
from labcore.stats.messages import emit_warning
from labcore.stats.scatter import Scatter

COLLINEARITY_TOLERANCE = 1e-12  # smallest fraction of a variance that a scatter matrix resolves


def compute_whitener(covariance: Array, rounding_error: Array | float = 0.0) -> tuple[Array, Mask]:
    """Compute a whitener by Gram–Schmidt orthogonalisation of the variables.

    Args:
        covariance: Σ, shape (k, k). It may be singular.
        rounding_error: Error in one value of each variable: a scalar, or shape (k,).

    Returns:
        H: Upper triangular, shape (k, k). `H[:, independent]` satisfies HᵀΣH = I, and each other
            column is a linear combination of the variables that has zero variance.
        independent: Mask of the columns that are not redundant, shape (k,).
    """
    if (H := compute_cholesky_whitener(covariance, rounding_error)) is not None:
        return H, np.ones(len(H), dtype=bool)
    noise = COLLINEARITY_TOLERANCE * abs(covariance.diagonal()) + rounding_error**2
    H, independent = np.eye(len(covariance)), np.zeros(len(covariance), dtype=bool)
    for j in range(len(H)):
        previous, combination = H[:, :j], H[:, j]
        for _ in range(2):  # the second pass removes the rounding error of the first
            combination -= previous @ (independent[:j] * (combination @ covariance @ previous))
        variance = combination @ covariance @ combination
        if variance > noise @ combination**2:
            independent[j] = True
            combination /= np.sqrt(variance)
    return H, independent


def compute_cholesky_whitener(covariances: Array, rounding_error: Array | float) -> Array | None:
    """Compute the H of `compute_whitener` as the inverse of Lᵀ, where Σ = LLᵀ.

    Args:
        covariances: Shape (k, k), or (g, k, k) for several matrices.
        rounding_error: Error in one value of each variable: a scalar, or shape (k,).

    Returns:
        H, with the shape of `covariances`, or None if any column is redundant.
    """
    try:
        H = np.linalg.inv(np.linalg.cholesky(covariances).mT)
    except np.linalg.LinAlgError:
        return None
    noise = COLLINEARITY_TOLERANCE * covariances.diagonal(axis1=-2, axis2=-1) + rounding_error**2
    return H if np.vecmat(noise, H * H).max() < 1 else None


def compute_log_determinant(H: Array) -> Array:
    """Return ln det Σ, shape (...), from the triangular whitener `H` of Σ, shape (..., k, k)."""
    return -2 * np.log(H.diagonal(axis1=-2, axis2=-1)).sum(axis=-1)


def find_varying_columns(scatter: Scatter, sample: Sample) -> Mask:
    """Return the mask of non-constant columns, shape (k,), and warn about the constant ones."""
    varying = scatter.squares > scatter.n * scatter.rounding_error**2
    if np.count_nonzero(varying) < len(varying):  # the others may still vary between the groups
        varying = scatter.compute_total_deviations() > 0
        report_constant_columns(varying, sample)
    return varying


def report_constant_columns(varying: Mask, sample: Sample) -> None:
    """Warn about the columns outside the mask `varying`; raise a ValueError if it is all False."""
    if not varying.any():
        raise ValueError(
            format_text(
                "Every column is constant: all rows are equal. Pass measurements that vary."
            )
        )
    if not varying.all():
        emit_warning(
            format_plural(
                "Constant column {columns} is excluded from the analysis.",
                "Constant columns {columns} are excluded from the analysis.",
                int((~varying).sum()),
                columns=sample.format_columns(~varying),
            )
        )


def compute_within_whitener(
    covariance: Array, scatter: Scatter, sample: Sample, varying: Mask
) -> tuple[Array, Mask]:
    """Apply `compute_whitener` to a within-group covariance matrix.

    Args:
        covariance: Shape (k, k), in the units of `scatter`.
        scatter: The groups from which `covariance` was estimated.
        sample: Source of the column names in error messages.
        varying: Mask of the non-constant columns, shape (k,).

    Returns:
        H (k, k) and the mask of independent columns (k,). The caller drops or rejects the others.

    Raises:
        ValueError: If n − g < k, or a direction varies between the groups but not within them.
    """
    n, g, k = scatter.n, len(scatter.counts), int(np.count_nonzero(varying))
    if n - g < k:
        raise ValueError(
            format_text(
                "There are too many variables for {n} rows: k = {k} variables in {g} classes "
                "require at least {minimum} rows. Add rows, select fewer columns, replace them "
                "with the first scores of pca(X), or use lda(X, y, shrinkage='auto').",
                n=n,
                k=k,
                g=g,
                minimum=k + g,
            )
        )
    H, independent = compute_whitener(covariance, scatter.rounding_error)
    if np.count_nonzero(independent) == len(H):
        return H, independent
    for j in (varying & ~independent).nonzero()[0].tolist():
        noise = (
            COLLINEARITY_TOLERANCE * scatter.compute_total_deviations() ** 2
            + scatter.rounding_error**2
        )
        if np.ptp(scatter.offsets @ H[:, j]) ** 2 > 100 * (noise @ H[:, j] ** 2):
            if covariance[j, j] <= scatter.rounding_error[j] ** 2:
                raise _build_separation_error(sample, j)
            raise ValueError(
                format_text(
                    "The within-class scatter is singular: a linear combination of column "
                    "{column} and the preceding columns is constant within each class and differs "
                    "between classes, so it separates the classes by itself. Classify by it "
                    "directly, or drop that column to analyse the others.",
                    column=sample.format_column(j),
                )
            )
    return H, independent


def require_variation_within(scatter: Scatter, sample: Sample, varying: Mask) -> Mask:
    """Return the mask (k,) of the columns of `varying` that vary within the groups.

    Raises:
        ValueError: If one of the other columns of `varying` differs between the groups.
    """
    constant = scatter.squares <= scatter.n * scatter.rounding_error**2
    separating = (
        varying & constant & (np.ptp(scatter.offsets, axis=0) > 10 * scatter.rounding_error)
    )
    if separating.any():
        raise _build_separation_error(sample, int(separating.argmax()))
    return varying & ~constant


def _build_separation_error(sample: Sample, j: int) -> ValueError:
    return ValueError(
        format_text(
            "The within-class scatter is singular: column {column} is constant within each class "
            "and differs between classes, so it separates the classes by itself. Classify by it "
            "directly, or drop it to analyse the other columns.",
            column=sample.format_column(j),
        )
    )


def require_independent_columns(redundant: Mask, sample: Sample) -> None:
    """Raise a ValueError that names the collinear columns in the mask `redundant`, if any."""
    if redundant.any():
        raise ValueError(
            format_plural(
                "The scatter matrix is singular, because some columns are collinear. Drop column "
                "{columns}, which is a linear combination of preceding columns.",
                "The scatter matrix is singular, because some columns are collinear. Drop columns "
                "{columns}, which are linear combinations of preceding columns.",
                int(redundant.sum()),
                columns=sample.format_columns(redundant),
            )
        )


def require_distinct_means(scatter: Scatter) -> None:
    """Raise a ValueError if all group means are equal to within rounding error."""
    # The first column nearly always decides, so stop at the first that differs.
    if all(
        abs(means[i] - means[0])
        <= 1e-10 * (scatter.squares[j] / scatter.n) ** 0.5 + scatter.rounding_error[j]
        for j, means in enumerate(scatter.offsets.T)
        for i in range(1, len(means))
    ):
        raise ValueError(
            format_text(
                "The class means are equal, so nothing separates the centres and there is no "
                "discriminant direction. Check that the classes were not centred separately; if "
                "they differ only in covariance, use qda."
            )
        )
