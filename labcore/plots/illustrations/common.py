"""Layout and drawing helpers that several illustrations share."""

from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import ArrayLike, NDArray

from labcore.locale import format_text
from labcore.plots import marks, style
from labcore.stats.inputs import Array

DOT_STYLE = {"linestyle": "none", "marker": "o", "markeredgewidth": 0, "color": style.BLUE}


def create_panel_row(
    count: int, alt: str, height: float, **options: Any
) -> tuple[Figure, NDArray[Any]]:
    """Return a figure `height` inches tall, and its row of axes as an array of shape (count,)."""
    size = (min(2.4 + 3.3 * count, 9.0), height)
    figure, axes = style.subplots(1, count, alt=alt, size=size, squeeze=False, **options)
    figure.set_layout_engine("compressed")  # keeps the titles of equal-aspect axes in the figure
    return figure, axes[0]


def label_bill_axes(ax: Axes, centred: bool = False) -> None:
    """Label the axes as a penguin's bill length and depth."""
    if centred:
        ax.set(xlabel=format_text("centred length, mm"), ylabel=format_text("centred depth, mm"))
    else:
        ax.set(xlabel=format_text("bill length, mm"), ylabel=format_text("bill depth, mm"))


def draw_origin_lines(ax: Axes) -> None:
    """Draw a horizontal and a vertical line through the origin."""
    ax.axhline(0, color=style.LIGHT_GREY, linewidth=1, zorder=0)
    ax.axvline(0, color=style.LIGHT_GREY, linewidth=1, zorder=0)


def draw_projections(
    ax: Axes, rows: Array, origin: Array, direction: Array, class_index: int = 0
) -> None:
    """Draw `rows`, (n, 2), projected on the line through `origin` along the unit `direction`."""
    projections = origin + np.outer((rows - origin) @ direction, direction)
    colour = style.get_class_colour(class_index)
    ax.axline(tuple(origin), tuple(origin + direction), color=style.FOREGROUND, lw=1, zorder=1)
    for segment in np.stack([rows, projections], axis=1):
        ax.plot(*segment.T, color=colour, linewidth=0.8, alpha=0.6)
    ax.plot(*projections.T, "o", color=colour, markerfacecolor="white", markersize=5)
    ax.plot(*rows.T, **style.class_style(class_index, 7))


def draw_class_scores(ax: Axes, scores: Array, labels: ArrayLike) -> list[Artist]:
    """Draw two columns of `scores`, (n, ≥ 2), by `labels`, (n,), and return the legend handles."""
    labels = np.asarray(labels)
    classes = np.unique(labels)
    marks.draw_points(ax, [scores[labels == label, :2] for label in classes])
    ax.set_aspect("equal", adjustable="datalim")
    return style.create_class_handles(classes)
