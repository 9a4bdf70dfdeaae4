"""Lesson 2: directions that separate two samples."""

from collections.abc import Mapping, Sequence

import numpy as np
import scipy.linalg
from matplotlib.figure import Figure

from labcore.locale import format_text
from labcore.plots import marks, samples, style
from labcore.plots.illustrations.common import create_panel_row, draw_projections, label_bill_axes
from labcore.stats.inputs import Array


def shadows(X: Array, Y: Array, directions: Mapping[str, Array], names: Sequence[str]) -> Figure:
    """Return a figure of both samples' score histograms, with a panel for each direction.

    Args:
        X: First sample, (n1, k).
        Y: Second sample, (n2, k).
        directions: Direction, (k,), by panel title.
        names: Names of the two samples.
    """
    first, second = names
    alt = format_text(
        "Histograms of {first} and {second} along: {titles}.",
        first=first,
        second=second,
        titles="; ".join(directions),
    )
    figure, axes = create_panel_row(len(directions), alt, 3.3, sharey=True)
    centre = np.vstack([X, Y]).mean(axis=0)
    for ax, (title, direction) in zip(axes, directions.items(), strict=True):
        class_scores = [(sample - centre) @ direction for sample in (X, Y)]
        edges = np.histogram_bin_edges(np.concatenate(class_scores), 24)
        counts = [np.histogram(scores, edges)[0] for scores in class_scores]
        marks.draw_histograms(ax, counts, edges)
        ax.set(title=title, xlabel=format_text("score"))
    axes[0].set(ylabel=format_text("number of birds"), ylim=(0, 1.1 * axes[0].get_ylim()[1]))
    style.add_figure_legend(figure, style.create_class_handles(names))
    return figure


def two_projections(X: Array, Y: Array, degrees: Sequence[float]) -> Figure:
    """Return a figure of two small samples projected on a line, with a panel for each angle.

    Args:
        X: Bill lengths and depths of the first sample, (n1, 2).
        Y: Those of the second sample, (n2, 2).
        degrees: Angles between the line and the x axis.
    """
    alt = format_text(
        "Two groups projected on a vertical line, where they overlap, and on a tilted line."
    )
    figure, axes = create_panel_row(len(degrees), alt, 4.6, sharey=True)
    centre = np.vstack([X, Y]).mean(axis=0)
    for ax, angle in zip(axes, degrees, strict=True):
        direction = marks.compute_unit_vector(angle)
        for index, sample in enumerate((X, Y)):
            draw_projections(ax, sample, centre, direction, index)
        title = format_text(
            "{angle:g}°: centres {distance:.1f} apart, variance {variance:.1f}",
            angle=angle,
            distance=(Y.mean(axis=0) - X.mean(axis=0)) @ direction,
            variance=np.var(X @ direction, ddof=1),
        )
        ax.set_title(title)
        ax.set(xlim=centre[0] + [-4.5, 4.5], ylim=centre[1] + [-4.2, 4.2], aspect="equal")
        label_bill_axes(ax)
        ax.label_outer()
    style.add_figure_legend(figure, style.create_class_handles("XY"))
    return figure


def touching_curves(B: Array, A: Array) -> Figure:
    """Return a figure of the ellipse cᵀAc = 1 and level curves of cᵀBc, the highest tangent to it.

    Args:
        B: Matrix of the maximised form, (2, 2).
        A: Positive definite matrix of the constraint, (2, 2).
    """
    alt = format_text(
        "A dark ellipse crosses several level curves, and touches the highest one at the best c."
    )
    figure, ax = style.subplots(alt=alt, size=(6.6, 4.2))
    eigenvalues, eigenvectors = scipy.linalg.eigh(B, A)
    maximum, maximiser = eigenvalues[-1], eigenvectors[:, -1] * np.sign(eigenvectors[1, -1])
    circle = marks.compute_unit_vector(np.arange(361))

    def compute_level_curve(matrix: Array, level: float) -> Array:
        return circle.T * np.sqrt(level / np.sum(circle @ matrix * circle, axis=1))

    for level in maximum * np.array([0.2, 0.45, 0.7]):
        (lower_curve,) = ax.plot(*compute_level_curve(B, level), color=style.GREY, linewidth=0.8)
    lower_curve.set_label(format_text(r"lower levels of $c^\mathsf{T} B c$"))
    (ellipse,) = ax.plot(*compute_level_curve(A, 1), color=style.FOREGROUND, linewidth=2)
    ellipse.set_label(r"$c^\mathsf{T} A c = 1$")
    (top_curve,) = ax.plot(*compute_level_curve(B, maximum), "--", color=style.DISCRIMINANT, lw=2)
    top_curve.set_label(rf"$c^\mathsf{{T}} B c = {maximum:.2f}$")
    marks.draw_arrow(ax, (0, 0), maximiser, style.DISCRIMINANT, 2)
    ax.annotate(format_text("the best $c$"), maximiser, (2, 8), textcoords="offset points")
    ax.set(xlabel="$c_1$", ylabel="$c_2$", aspect="equal")
    ax.margins(0.1)
    style.legend(ax, [ellipse, top_curve, lower_curve])
    return figure


def planes(
    X: Array, Y: Array, factors: Mapping[str, tuple[Array, Array]], names: Sequence[str]
) -> Figure:
    """Return a figure of both samples' scores, with a panel for each pair of factors.

    Args:
        X: First sample, (n1, k).
        Y: Second sample, (n2, k).
        factors: Directions c and d, both (k,), by panel title.
        names: Names of the two samples.
    """
    first, second = names
    alt = format_text(
        "{first} and {second} on the plane of: {titles}.",
        first=first,
        second=second,
        titles="; ".join(factors),
    )
    figure, axes = create_panel_row(len(factors), alt, 4.0 if len(factors) < 3 else 3.6)
    centre = np.vstack([X, Y]).mean(axis=0)
    for ax, (title, (c, d)) in zip(axes, factors.items(), strict=True):
        samples.draw_plane(ax, X - centre, Y - centre, c, d)
        samples.label_plane(ax, title)
        ax.set_aspect("equal", adjustable="datalim")
    style.add_figure_legend(figure, style.create_class_handles(names))
    return figure
