"""Lesson 5: the experiments behind the control questions."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter
from numpy.typing import ArrayLike
from scipy.spatial.distance import pdist
lazy from pandas import DataFrame

from labcore.locale import format_text
from labcore.plots import style
from labcore.plots.illustrations.common import DOT_STYLE, create_panel_row, draw_class_scores
from labcore.stats.factors import factor_analysis
from labcore.stats.inputs import Array
from labcore.stats.principal import pca


def compute_retained_shares(X: Array, basis: Array) -> tuple[float, float]:
    """Return the shares of variance and of squared distances on the orthonormal `basis`, (k, 2)."""
    scores = X @ basis
    variance_share = scores.var(axis=0).sum() / X.var(axis=0).sum()
    return variance_share, pdist(scores, "sqeuclidean").sum() / pdist(X, "sqeuclidean").sum()


def random_planes(X: Array, count: int) -> Figure:
    """Return a figure of the shares that random planes and the principal plane retain.

    Args:
        X: Rows, (n, k).
        count: Number of random planes.
    """
    alt = format_text(
        "Each plane is a point. All lie on the diagonal, with the principal plane at the top."
    )
    figure, ax = style.subplots(alt=alt, size=(6.4, 4.0))
    bases = np.linalg.qr(np.random.default_rng(0).standard_normal((count, X.shape[1], 2))).Q
    shares = np.array([compute_retained_shares(X, basis) for basis in bases])
    ax.plot(*shares.T, markersize=5, alpha=0.35, label=format_text("random planes"), **DOT_STYLE)
    max_shares = compute_retained_shares(X, pca(X).directions[:, :2])
    ax.plot(*max_shares, "^", ms=10, color=style.PRINCIPAL, label=format_text("principal plane"))
    ax.set_xlabel(format_text("share of the variance kept"))
    ax.set_ylabel(format_text("share of the squared distances kept"))
    ax.set(xlim=(0, 1), ylim=(0, 1), aspect="equal")
    style.legend(ax)
    return figure


def maps(coordinates: Mapping[str, Array], labels: ArrayLike) -> Figure:
    """Return a figure of several embeddings of the same rows, marked by class.

    Args:
        coordinates: Embedding, (n, ≥ 2), by panel title. Its first two columns are drawn.
        labels: Class of each row, (n,).
    """
    alt = format_text("The same birds on several maps: {titles}.", titles="; ".join(coordinates))
    figure, axes = create_panel_row(len(coordinates), alt, 3.8)
    for ax, (title, rows) in zip(axes, coordinates.items(), strict=True):
        handles = draw_class_scores(ax, rows, labels)
        ax.set_title(title)
        ax.set(xlabel=format_text("first coordinate"), ylabel=format_text("second coordinate"))
    style.add_figure_legend(figure, handles)
    return figure


def three_methods(tables: Mapping[str, DataFrame]) -> Figure:
    """Return bar charts of covariance PCA, correlation PCA and a three-factor model.

    Args:
        tables: Two tables, (n, k), with the same columns, by legend label.
    """
    alt = format_text(
        "Three bar charts over the variables, each with a bar before and after a change of unit."
    )
    figure, axes = create_panel_row(3, alt, 4.6, sharey=True)
    axes[0].set(title=format_text("Covariance PCA"), xlabel=format_text("first direction"))
    axes[1].set(title=format_text("Correlation PCA"), xlabel=format_text("first direction"))
    axes[2].set(title=format_text("Factor analysis"), xlabel=format_text("uniqueness"))
    for index, (name, table) in enumerate(tables.items()):
        results = (
            pca(table).directions[:, 0],
            pca(table, standardize=True).directions[:, 0],
            factor_analysis(table, 3).uniquenesses,
        )
        positions = np.arange(table.shape[1])
        properties = {
            "color": style.get_class_colour(index),
            "hatch": "////" * index,
            "label": name,
        }
        for ax, values in zip(axes, results, strict=True):
            ax.barh(
                positions + 0.4 * index - 0.2,
                values,
                0.4,
                edgecolor="white",
                linewidth=0,
                **properties,
            )
            ax.axvline(0, color=style.GREY, linewidth=0.6)
    axes[0].set_yticks(positions, table.columns)
    axes[0].invert_yaxis()
    style.add_figure_legend(figure, axes[0].get_legend_handles_labels()[0])
    return figure


def error_by_threshold(plus: Array, minus: Array, priors: Sequence[float]) -> Figure:
    """Return a figure of the error of the rule "+1 above t" against t, with a curve for each prior.

    Args:
        plus: Scores of class +1, (n1,).
        minus: Scores of class −1, (n2,).
        priors: Prior probabilities of class +1.
    """
    alt = format_text(
        "An error curve for each prior. As the prior falls, its lowest point moves to the right."
    )
    figure, ax = style.subplots(alt=alt, size=(7.2, 3.8))
    thresholds = np.linspace(minus.mean(), plus.mean() + plus.std(), 400)
    false_negative_rate = np.searchsorted(np.sort(plus), thresholds) / len(plus)
    false_positive_rate = 1 - np.searchsorted(np.sort(minus), thresholds) / len(minus)
    for index, p in enumerate(priors):
        errors = p * false_negative_rate + (1 - p) * false_positive_rate
        min_index = errors.argmin()
        label = format_text("p = {p:g}: lowest near {t:.1f}", p=p, t=thresholds[min_index])
        properties = style.class_style(index, 7) | {"linestyle": "-", "markevery": [min_index]}
        ax.plot(thresholds, errors, label=label, **properties)
    ax.set(xlabel=format_text("threshold, t"), ylabel=format_text("error"), ylim=(0, 0.4))
    ax.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    style.legend(ax)
    return figure
