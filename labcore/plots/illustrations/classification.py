"""Lesson 4: classification rules for two normal classes."""

from collections.abc import Sequence

import numpy as np
from matplotlib.artist import Artist
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from labcore.locale import format_text
from labcore.plots import marks, style
from labcore.plots.classifiers import decision_regions
from labcore.plots.illustrations.common import create_panel_row
from labcore.stats.inputs import Array
from labcore.stats.linear import lda
from labcore.stats.quadratic import qda
from labcore.stats.validation import leave_one_out

REPEAT_COUNT = 60  # training samples averaged for each point of a learning curve


def _create_signed_class_handles() -> list[Artist]:
    return style.create_class_handles([format_text("class −1"), format_text("class +1")])


def two_densities(mean_plus: float, mean_minus: float, variance: float) -> Figure:
    """Return a figure of two normal densities and the midpoint of their means.

    Args:
        mean_plus: Mean of class +1, the larger one.
        mean_minus: Mean of class −1.
        variance: Variance of each class.
    """
    midpoint, std = (mean_plus + mean_minus) / 2, np.sqrt(variance)
    alt = format_text(
        "Two bell curves around {mean_minus:g} and {mean_plus:g}. They cross at {midpoint:g}.",
        mean_minus=mean_minus,
        mean_plus=mean_plus,
        midpoint=midpoint,
    )
    figure, ax = style.subplots(alt=alt, size=(6.6, 3.0))
    x = np.linspace(mean_minus - 4 * std, mean_plus + 4 * std, 300)
    classes = ((mean_minus, format_text("healthy, $f_-$")), (mean_plus, format_text("ill, $f_+$")))
    for index, (mean, label) in enumerate(classes):
        density = marks.compute_normal_density(x, mean, std)
        marks.draw_area(ax, x, density, style.get_class_colour(index), alpha=0.3)
        ax.plot(x, density, color=style.get_class_colour(index))
        ax.text(mean, 1.05 * density.max(), label, ha="center")
    marks.draw_threshold(ax, midpoint)
    ax.set(xlabel=format_text("result of the test, x"), ylabel=format_text("density"))
    ax.set_ylim(0, 1.2 * density.max())
    ax.locator_params(axis="x", nbins=12, steps=[1, 2, 10])
    return figure


def labelled_sample(X: Array, y: Array) -> Figure:
    """Return a scatter plot of two classes.

    Args:
        X: Rows, (n, 2).
        y: Labels −1 and +1, (n,).
    """
    alt = format_text(
        "Two clouds that touch: class −1 at the lower left, and class +1 at the upper right."
    )
    figure, ax = style.subplots(alt=alt, size=(5.8, 4.2))
    marks.draw_points(ax, [X[y == -1], X[y == 1]])
    ax.set(xlabel="x1", ylabel="x2", aspect="equal")
    style.legend(ax, _create_signed_class_handles())
    return figure


def linear_and_quadratic(X: Array, y: Array) -> Figure:
    """Return a figure of the decision regions of LDA and of QDA for one sample.

    Args:
        X: Rows, (n, 2).
        y: Labels −1 and +1, (n,).
    """
    alt = format_text(
        "LDA cuts the plane with a straight line. QDA draws a closed curve round the tight class."
    )
    figure, axes = create_panel_row(2, alt, 4.2)
    for ax, title, fit in zip(axes, ("LDA", "QDA"), (lda(X, y), qda(X, y)), strict=True):
        decision_regions(fit, X, y, ax=ax)
        ax.get_legend().remove()
        ax.set_title(title)
    style.add_figure_legend(figure, _create_signed_class_handles())
    return figure


def simulate_test_errors(k: int, variance_ratio: float, sizes: Sequence[int]) -> Array:
    """Return the mean test errors of LDA and QDA, (len(sizes), 2), for each training class size.

    The classes are N(0, I) and N(m, variance_ratio·I) in `k` variables, with |m| = 2.5.
    """
    rng = np.random.default_rng(0)

    def simulate_sample(n: int) -> tuple[Array, Array]:
        minus, plus = rng.standard_normal((2, n, k))
        plus = plus * np.sqrt(variance_ratio) + 2.5 / np.sqrt(k)
        return np.vstack([minus, plus]), np.repeat([-1, 1], n)

    def measure_errors(n: int) -> list[float]:
        training, (X, y) = simulate_sample(n), simulate_sample(300)
        return [np.mean(method(*training).predict(X) != y) for method in (lda, qda)]

    return np.mean([[measure_errors(n) for _ in range(REPEAT_COUNT)] for n in sizes], axis=1)


def learning_curves(k: int, variance_ratios: Sequence[float]) -> Figure:
    """Return a figure of the test errors of LDA and QDA against the training size.

    Args:
        k: Number of variables.
        variance_ratios: Ratio of the two classes' covariances, one for each panel.
    """
    alt = format_text(
        "Errors fall as rows are added. QDA passes LDA only when the covariances differ."
    )
    figure, axes = create_panel_row(len(variance_ratios), alt, 3.6, sharey=True)
    sizes = [k * multiple for multiple in (2, 4, 8, 16, 32)]
    for ax, ratio in zip(axes, variance_ratios, strict=True):
        lda_errors, qda_errors = simulate_test_errors(k, ratio, sizes).T
        handles = ax.plot(sizes, lda_errors, "o-", color=style.GREEN, label="LDA")
        handles += ax.plot(sizes, qda_errors, "^--", color=style.RED, label="QDA")
        factor = "" if ratio == 1 else f"{ratio:g}"
        ax.set(xscale="log", title=rf"$\Sigma_+ = {factor}\Sigma_-$")
        ax.set_xticks(sizes, map(str, sizes))
        ax.set_xlabel(format_text("training rows in each class"))
        ax.minorticks_off()
    axes[0].set_ylabel(format_text("error on new data"))
    axes[0].yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    axes[0].locator_params(axis="y", steps=[1, 2, 5, 10])
    style.add_figure_legend(figure, handles)
    return figure


def compute_split_errors(X: Array, y: Array, training_size: int, split_count: int) -> Array:
    """Return LDA's training, leave-one-out and test errors, (split_count, 3), on random splits."""
    rng = np.random.default_rng(0)
    errors = []
    for _ in range(split_count):
        is_training = rng.permutation(len(X)) < training_size
        is_error = lda(X[is_training], y[is_training]).predict(X) != y
        loo_error = leave_one_out(X[is_training], y[is_training]).error
        errors.append([is_error[is_training].mean(), loo_error, is_error[~is_training].mean()])
    return np.array(errors)


def three_errors(X: Array, y: Array, rows: int, repeats: int) -> Figure:
    """Return a strip plot of LDA's training, leave-one-out and test errors on random splits.

    Args:
        X: Rows, (n, k).
        y: Labels, (n,).
        rows: Size of each training sample. The other rows are the test sample.
        repeats: Number of splits.
    """
    alt = format_text(
        "Training errors crowd at zero. Leave-one-out errors scatter widely round the fresh ones."
    )
    figure, ax = style.subplots(alt=alt, size=(7.2, 2.8))
    errors = compute_split_errors(X, y, rows, repeats)
    means = errors.mean(axis=0)
    for index, colour in enumerate((style.GREY, style.GREEN, style.RED)):
        positions = index + np.linspace(-0.28, 0.28, repeats)
        ax.plot(errors[:, index], positions, "o", color=colour, ms=4, alpha=0.5, markeredgewidth=0)
        ax.plot([means[index]] * 2, [index - 0.4, index + 0.4], color=style.FOREGROUND, linewidth=2)
    labels = [
        format_text("training: {error:.1%}", error=means[0]),
        format_text("leave-one-out: {error:.1%}", error=means[1]),
        format_text("fresh rows: {error:.1%}", error=means[2]),
    ]
    ax.set_yticks(range(3), labels)
    ax.set(xlabel=format_text("error (each bar marks the mean)"), ylim=(2.6, -0.6))
    ax.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    return figure
