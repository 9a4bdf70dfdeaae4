"""Lesson 1: from a sample to its principal axes."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import ArrayLike
lazy from pandas import DataFrame

from labcore.locale import format_text
from labcore.plots import marks, style
from labcore.plots.illustrations.common import (
    DOT_STYLE,
    create_panel_row,
    draw_class_scores,
    draw_origin_lines,
    draw_projections,
    label_bill_axes,
)
from labcore.stats.inputs import Array


def all_pairs(table: DataFrame) -> Figure:
    """Return a figure with a scatter plot for each of the six pairs of variables.

    Args:
        table: Numeric table, (n, 4).
    """
    alt = format_text(
        "Six scatter plots, one for each pair of variables. The last is a narrow rising band."
    )
    figure, axes = style.subplots(2, 3, alt=alt, size=(9.0, 5.2))
    for ax, (x_name, y_name) in zip(axes.flat, combinations(table.columns, 2), strict=True):
        ax.plot(table[x_name], table[y_name], markersize=3.5, alpha=0.6, **DOT_STYLE)
        ax.set(xlabel=x_name, ylabel=y_name)
    return figure


def centring(X: Array) -> Figure:
    """Return a figure of a sample before and after its mean is subtracted.

    Args:
        X: Bill lengths and depths, (n, 2).
    """
    alt = format_text(
        "The same points twice: around their mean, and moved so that the mean is at the origin."
    )
    figure, (original_ax, centred_ax) = create_panel_row(2, alt, 3.2)
    for ax, rows, title in ((original_ax, X, "$X$"), (centred_ax, X - X.mean(axis=0), "$X_c$")):
        mean = rows.mean(axis=0)
        ax.plot(*rows.T, **style.class_style(0, 7))
        ax.plot(*mean, "o", markersize=17, fillstyle="none", color=style.RED)
        label = format_text("mean")
        ax.annotate(label, mean, (10, -17), textcoords="offset points", color=style.RED)
        ax.set(xlim=mean[0] + [-4.5, 4.5], ylim=mean[1] + [-3, 3], aspect="equal", title=title)
        label_bill_axes(ax, centred=ax is centred_ax)
    draw_origin_lines(centred_ax)
    return figure


def projections(Xc: Array, degrees: Sequence[float]) -> Figure:
    """Return a figure of projections on a line at each angle, with the variance kept and lost.

    Args:
        Xc: Centred bill lengths and depths, (n, 2).
        degrees: Angles between the line and the x axis.
    """
    alt = format_text(
        "Points projected on several lines. The shorter the segments, the wider the projections."
    )
    figure, axes = create_panel_row(len(degrees), alt, 3.2, sharey=True)
    total_variance = Xc.var(axis=0, ddof=1).sum()
    for ax, angle in zip(axes, degrees, strict=True):
        direction = marks.compute_unit_vector(angle)
        draw_projections(ax, Xc, np.zeros(2), direction)
        variance = np.var(Xc @ direction, ddof=1)
        title = format_text(
            "{angle:g}°: kept {variance:.1f}, lost {residual:.1f}",
            angle=angle,
            variance=variance,
            residual=total_variance - variance,
        )
        ax.set(xlim=(-4, 4), ylim=(-3.5, 3.5), aspect="equal", title=title)
        label_bill_axes(ax, centred=True)
        ax.label_outer()
    return figure


def variance_by_angle(S: Array) -> Figure:
    """Return a figure of the variance cᵀSc against the angle of the unit vector c.

    Args:
        S: Covariance matrix, (2, 2).
    """
    angles = np.arange(181)
    directions = marks.compute_unit_vector(angles)
    variances = np.sum(directions @ S * directions, axis=1)
    max_angle, min_angle = variances.argmax(), variances.argmin()
    alt = format_text(
        "The variance is a wave, highest at {max_angle} degrees and lowest at {min_angle} degrees.",
        max_angle=max_angle,
        min_angle=min_angle,
    )
    figure, ax = style.subplots(alt=alt, size=(6.0, 3.2))
    ax.plot(angles, variances, color=style.PRINCIPAL, linewidth=2)
    for angle in (max_angle, min_angle):
        point = (angle, variances[angle])
        ax.plot(*point, "o", color=style.FOREGROUND)
        label = format_text("{variance:.1f} at {angle}°", variance=variances[angle], angle=angle)
        offset = (0, 9 if angle == max_angle else -17)
        ax.annotate(label, point, offset, textcoords="offset points", ha="center")
    ax.set_xlabel(format_text("angle of the line, degrees"))
    ax.set_ylabel(format_text("variance of the scores"))
    ax.set(xlim=(0, 180), ylim=(0, 1.2 * variances.max()), xticks=range(0, 181, 45))
    return figure


def principal_axes(Xc: Array, c: Array, d: Array) -> Figure:
    """Return a figure of a sample with both factors, each one standard deviation long.

    Args:
        Xc: Centred bill lengths and depths, (n, 2).
        c: First principal direction, (2,), of unit length.
        d: Second principal direction, (2,), of unit length.
    """
    alt = format_text(
        "A long arrow c runs along the cloud, and a short arrow d at a right angle to it."
    )
    figure, ax = style.subplots(alt=alt, size=(5.4, 3.6))
    draw_origin_lines(ax)
    ax.plot(*Xc.T, **style.class_style(0, 7))
    for name, factor in (("c", c), ("d", d)):
        tip = factor * np.std(Xc @ factor, ddof=1)
        ax.axline((0, 0), tuple(factor), color=style.PRINCIPAL, linewidth=0.7, linestyle=":")
        marks.draw_arrow(ax, (0, 0), tip, style.PRINCIPAL, 2.2)
        ax.annotate(f"${name}$", tip, (3, 7), textcoords="offset points", size=14)
    ax.set(xlim=(-4.5, 4.5), ylim=(-3, 3), aspect="equal")
    label_bill_axes(ax, centred=True)
    ax.set_title(format_text("Each arrow is one standard deviation long"), size="medium")
    return figure


def scores_by_group(X: ArrayLike, c: Array, d: Array, labels: ArrayLike) -> Figure:
    """Return a figure of the centred scores on two factors, marked by class.

    Args:
        X: Rows, (n, k).
        c: First direction, (k,).
        d: Second direction, (k,).
        labels: Class of each row, (n,).
    """
    alt = format_text("The scores on the two principal factors, with a marker for each species.")
    figure, ax = style.subplots(alt=alt, size=(6.8, 4.0))
    rows = np.asarray(X)
    handles = draw_class_scores(ax, (rows - rows.mean(axis=0)) @ np.column_stack([c, d]), labels)
    ax.set_xlabel(format_text("score on the first factor, c"))
    ax.set_ylabel(format_text("score on the second factor, d"))
    style.legend(ax, handles)
    return figure
