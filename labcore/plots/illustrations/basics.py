"""Lesson 0: arrays, and figures made with plain matplotlib."""

import numpy as np
from matplotlib.figure import Figure

from labcore.locale import format_text
from labcore.plots import style
from labcore.plots.display import display_figure
from labcore.stats.inputs import Array


def broadcasting(matrix: Array, row: Array) -> Figure:
    """Return a figure of `matrix - row` as three grids, with the broadcast copies of `row` pale.

    Args:
        matrix: Minuend, (n, k).
        row: Subtrahend, (k,).
    """
    alt = format_text(
        "A matrix minus a vector: the vector is copied for every row, and then subtracted."
    )
    figure, axes = style.subplots(1, 3, alt=alt, size=(7.2, 2.4))
    grids = (
        (format_text("matrix {shape}", shape=matrix.shape), matrix),
        (
            format_text("vector {shape}, repeated", shape=row.shape),
            np.broadcast_to(row, matrix.shape),
        ),
        (format_text("result {shape}", shape=matrix.shape), matrix - row),
    )
    for index, (ax, (title, grid)) in enumerate(zip(axes, grids, strict=True)):
        for (i, j), value in np.ndenumerate(grid):
            is_copy = index == 1 and i > 0
            fill_colour = (style.get_class_colour(index), 0.08 if is_copy else 0.3)
            ax.bar(j, 0.92, 0.94, bottom=-i - 0.46, color=fill_colour)
            text_colour = style.GREY if is_copy else style.FOREGROUND
            ax.text(j, -i, f"{value:g}", ha="center", va="center", color=text_colour, size=12)
        ax.set_title(title)
        ax.set_axis_off()
    for ax, sign in zip(axes[1:], "−=", strict=True):
        ax.text(-0.08, 0.5, sign, transform=ax.transAxes, ha="center", va="center", size=20)
    return figure


def show(figure: Figure, alt: str) -> None:
    """Display a figure in a notebook like `plt.show()`, with alt text.

    Args:
        figure: Any matplotlib figure. It is closed afterwards.
        alt: Description for readers who cannot see the figure.
    """
    vars(figure)["alt"] = alt
    display_figure(figure)
