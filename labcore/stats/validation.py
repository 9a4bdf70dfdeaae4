"""Leave-one-out cross-validation in closed form.

Removing a row x from a class of nⱼ rows moves that mean by −u/(nⱼ − 1), where u = x − x̄ⱼ, and takes
a·uuᵀ from the scatter S, where a = nⱼ/(nⱼ − 1). By the Sherman–Morrison formula, for any v,

    vᵀ(S − a·uuᵀ)⁻¹v = vᵀS⁻¹v + a·(uᵀS⁻¹v)² / ratio,    ratio = 1 − a·uᵀS⁻¹u,

and det S is multiplied by `ratio`. So one fit yields all n predictions.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from labcore.locale import format_text
from labcore.stats.classifier import compute_posterior, select_most_probable
from labcore.stats.evaluation import ConfusionMatrix, count_predictions
from labcore.stats.inputs import Array, TableLike
from labcore.stats.labels import Codes, Labels, LabelsLike
from labcore.stats.options import require_choice
from labcore.stats.priors import PriorsLike
from labcore.stats.quadratic import compute_squared_distances
from labcore.stats.results import Result, Summary
from labcore.stats.scatter import compute_class_scatter, compute_scatter, get_block_size
from labcore.stats.shrinkage import ShrinkageLike, compute_shrunk_whitener
from labcore.stats.training import ClassEstimates, estimate_classes
from labcore.stats.whitening import compute_within_whitener, require_variation_within

MIN_DETERMINANT_RATIO = 1e-4  # below it the update loses precision, so the model is refitted
MAX_BATCH_ELEMENT_COUNT = 2**20  # bounds the memory of a stack of k×k matrices

# Maps centred rows (n, k) and their class codes (n,) to log scores (g, n) and `ratio` (n,).
type Scorer = Callable[[Array, Codes], tuple[Array, Array]]


@dataclass(frozen=True, eq=False, repr=False)
class LeaveOneOut(Result):
    """The classification of each row by the model fitted to all other rows.

    Attributes:
        names: The k variable names.
        method: "lda" or "qda".
        classes: The class labels, shape (g,).
        posterior: Posterior probabilities, shape (n, g).
        predicted: Predicted labels, shape (n,).
        confusion: Confusion matrix of the true labels and `predicted`.
    """

    names: tuple[str, ...]
    method: str
    classes: Labels
    posterior: Array
    predicted: Labels
    confusion: ConfusionMatrix

    @property
    def error(self) -> float:
        """The fraction of misclassified rows."""
        return self.confusion.error

    @property
    def recall(self) -> Array:
        """The fraction of each class's rows that were classified correctly, shape (g,)."""
        return self.confusion.recall

    @property
    def error_interval(self) -> tuple[float, float]:
        """A 95% interval for `error`. It is approximate, since the n models share their rows."""
        return self.confusion.error_interval

    def _build_summary(self) -> Summary:
        title = format_text("Leave-one-out for {method}", method=self.method.upper())
        return self.confusion._build_summary()._replace(title=title)


def leave_one_out(
    X: TableLike,
    y: LabelsLike,
    method: str = "lda",
    priors: PriorsLike | None = None,
    shrinkage: ShrinkageLike = None,
) -> LeaveOneOut:
    """Classify each row by a model fitted without it, as `CV=TRUE` in R's MASS does.

    Args:
        X: Observations, shape (n, k).
        y: Labels of shape (n,), or the name of the column of `X` that holds them.
        method: "lda" or "qda", with unbiased covariance estimates.
        priors: As in `lda`. The priors of the full sample apply to every row.
        shrinkage: As in `lda`, for that method only. "auto" is estimated once, from all rows.

    Returns:
        The `posterior` (n, g), the `predicted` labels (n,), and their `error` rate.

    Raises:
        ValueError: If the model cannot be fitted to the sample, or to the sample less one row.

    Examples:
        >>> leave_one_out([0, 1, 2, 6, 7, 8, 9, 10], list("aaaabbbb")).error
        0.125
    """
    require_choice(method, "method", "lda", "qda")
    if method == "qda" and shrinkage is not None:
        raise ValueError(format_text("shrinkage applies to method='lda' only. Leave it out."))
    estimates = estimate_classes(X, y, priors, "unbiased", method == "qda", shrinkage)
    make_scorer = _make_linear_scorer if method == "lda" else _make_quadratic_scorer
    score_rows = (_make_shrunk_scorer if estimates.shrinkage else make_scorer)(estimates)
    data, scatter = estimates.data, estimates.scatter
    values, block_size = data.sample.values, get_block_size(data.sample.values)
    posterior = np.empty((len(values), len(data.classes)))
    for start in range(0, len(values), block_size):
        block = slice(start, start + block_size)
        centered = values[block] / scatter.unit - scatter.origin
        with np.errstate(divide="ignore", invalid="ignore"):
            scores, ratio = score_rows(centered, data.codes[block])
        for i in (ratio < MIN_DETERMINANT_RATIO).nonzero()[0].tolist():
            scores[:, i] = _score_by_refitting(estimates, start + i, method)
        posterior[block] = compute_posterior(scores + np.log(estimates.priors)[:, None]).T
    predicted = select_most_probable(posterior)
    confusion = count_predictions(data.classes, data.codes, predicted)
    return LeaveOneOut(
        data.sample.names, method, data.classes, posterior, data.classes[predicted], confusion
    )


def _make_linear_scorer(estimates: ClassEstimates) -> Scorer:
    k, counts = estimates.whitener.shape[1], estimates.scatter.counts
    if estimates.divisor <= k:
        raise ValueError(
            format_text(
                "There are too few rows to leave one out: k = {k} variables in {g} classes "
                "require at least {minimum}. Add rows, select fewer columns, or pass "
                "shrinkage='auto'.",
                k=k,
                g=len(counts),
                minimum=k + len(counts) + 1,
            )
        )
    # This whitens the scatter S, so that uᵀS⁻¹v is the dot product of the whitened u and v.
    whitener = estimates.whitener / np.sqrt(estimates.divisor)
    centers = estimates.scatter.offsets @ whitener

    def score_rows(rows: Array, codes: Codes) -> tuple[Array, Array]:
        whitened = rows @ whitener
        u, a = whitened - centers[codes], (counts / (counts - 1))[codes]
        ratio = 1 - a * _dot_rows(u, u)
        distances = np.empty((len(centers), len(rows)))
        for j, center in enumerate(centers):
            v = whitened - center
            distances[j] = _dot_rows(v, v) + a * _dot_rows(u, v) ** 2 / ratio
        distances[codes, np.arange(len(rows))] *= a**2  # x minus its class's updated mean is a·u
        return -(estimates.divisor - 1) * distances / 2, ratio

    return score_rows


def _make_shrunk_scorer(estimates: ClassEstimates) -> Scorer:
    """The diagonal target changes with each row too, so this update has full rank."""
    scatter, retained, gamma = estimates.scatter, estimates.retained, estimates.shrinkage
    counts, k = scatter.counts, int(retained.sum())
    if scatter.residuals is not None:  # k > n: a ratio of 0 has every row refitted
        return lambda rows, codes: (np.zeros((len(counts), len(rows))), np.zeros(len(rows)))
    deviations = np.sqrt(scatter.squares[retained])
    S = scatter.within[retained][:, retained] / deviations / deviations[:, None]
    centers = scatter.offsets[:, retained] / deviations
    multipliers = 1 - gamma + gamma * np.eye(k)

    def score_batch(rows: Array, codes: Codes) -> tuple[Array, Array]:
        v = rows[:, None, retained] / deviations - centers  # (n, g, k)
        true_class, a = (np.arange(len(rows)), codes), (counts / (counts - 1))[codes, None]
        u = v[true_class]
        v[true_class] *= a
        ratio = (1 - a * u * u).min(axis=1)  # of the variance that changes most
        u[ratio < MIN_DETERMINANT_RATIO] = 0  # refitted by the caller
        updated = (S - (a * u)[:, :, None] * u[:, None, :]) * multipliers
        distances = (v.mT * np.linalg.solve(updated, v.mT)).sum(axis=1)
        return -(estimates.divisor - 1) * distances / 2, ratio

    def score_rows(rows: Array, codes: Codes) -> tuple[Array, Array]:
        size = max(MAX_BATCH_ELEMENT_COUNT // (k * (k + len(counts))), 1)
        starts = range(0, len(rows), size)
        batches = (score_batch(rows[i : i + size], codes[i : i + size]) for i in starts)
        scores, ratios = zip(*batches, strict=True)
        return np.vstack(scores).T, np.concatenate(ratios)

    return score_rows


def _make_quadratic_scorer(estimates: ClassEstimates) -> Scorer:
    k = estimates.whitener.shape[1]
    estimates.require_class_sizes(k + 2)
    whiteners, log_determinants = estimates.compute_class_whiteners()

    def score_rows(rows: Array, codes: Codes) -> tuple[Array, Array]:
        distances = compute_squared_distances(rows, estimates.scatter.offsets, whiteners)
        scores = -(log_determinants[:, None] + distances) / 2
        # Only the row's own class changes.
        true_class, n = (codes, np.arange(len(rows))), estimates.scatter.counts[codes]
        a, leverage = n / (n - 1), distances[true_class] / (n - 1)
        ratio = 1 - a * leverage
        log_determinant = log_determinants[codes] + np.log(ratio) + k * np.log((n - 1) / (n - 2))
        scores[true_class] = -(log_determinant + (n - 2) * a**2 * leverage / ratio) / 2
        return scores, ratio

    return score_rows


def _score_by_refitting(estimates: ClassEstimates, i: int, method: str) -> Array:
    """Return the log densities (g,) of row `i` under a model explicitly refitted without it.

    This is needed if the row accounts for nearly all variance in some direction, which at most
    about k rows per class can. A column that is redundant without the row is excluded.
    """
    sample, codes = estimates.data.sample, estimates.data.codes.copy()
    codes[i] = -1
    g, divisor = len(estimates.priors), estimates.divisor - 1
    try:
        if estimates.shrinkage:
            others = replace(sample, values=np.delete(sample.values, i, axis=0))
            scatter = compute_class_scatter(others, np.delete(codes, i), g, allow_wide=True)
            retained = require_variation_within(scatter, sample, estimates.retained)
            H = compute_shrunk_whitener(scatter, retained, estimates.shrinkage, divisor)
        else:
            groups = [group._replace(codes=codes) for group in estimates.data.get_groups()]
            scatter = compute_scatter(groups, keep_group_matrices=method == "qda")
            covariance = scatter.within / divisor
            H, retained = compute_within_whitener(covariance, scatter, sample, estimates.retained)
            H = H[:, retained]
        refit = replace(estimates, scatter=scatter, retained=retained, whitener=H)
        pooled = np.broadcast_to(refit.whitener, (g, *refit.whitener.shape))
        whiteners, log_determinants = (
            refit.compute_class_whiteners() if method == "qda" else (pooled, 0.0)
        )
    except ValueError as cause:
        raise ValueError(
            format_text(
                "Without row {row}, the model cannot be fitted. {cause}",
                row=sample.format_row(i),
                cause=cause,
            )
        ) from None
    row = sample.values[[i]] / scatter.unit - scatter.origin
    distances = compute_squared_distances(row, scatter.offsets, whiteners)[:, 0]
    return -(log_determinants + distances) / 2


def _dot_rows(u: Array, v: Array) -> Array:
    return np.einsum("ik,ik->i", u, v)
