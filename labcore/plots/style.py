"""The style that all figures share: colours, markers, axes and legends."""

from collections.abc import Iterable, Sequence
from typing import Any

from matplotlib import pyplot as plt
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from labcore.plots.display import AccessibleFigure

# Okabe and Ito's colour-blind-safe palette.
BLUE, ORANGE, GREEN, PURPLE = "#0072B2", "#E69F00", "#009E73", "#CC79A7"
RED, SKY_BLUE = "#D55E00", "#56B4E9"
FOREGROUND, GREY, LIGHT_GREY = "#222222", "#777777", "#DDDDDD"

CLASS_COLOURS = (BLUE, ORANGE, GREEN, PURPLE, SKY_BLUE, RED, FOREGROUND)
CLASS_MARKERS = ("*", "s", "^", "o", "D", "v", "P", "X")  # X is drawn with stars, Y with squares
PRINCIPAL, DISCRIMINANT = GREEN, PURPLE  # colours of the two types of direction

_MARKER_SCALES = {"*": 1.7, "s": 0.9, "D": 0.85, "o": 1.0}  # equalise the markers' apparent areas


def get_class_colour(index: int) -> str:
    """Return the hex colour of class `index`."""
    return CLASS_COLOURS[index % len(CLASS_COLOURS)]


def class_style(index: int, size: float = 5.0) -> dict[str, Any]:
    """Return the keyword arguments with which `ax.plot` draws the points of a class.

    Args:
        index: Zero-based index of the class, which selects the marker and the colour.
        size: Marker size in points.
    """
    marker = CLASS_MARKERS[index % len(CLASS_MARKERS)]
    return {
        "linestyle": "none",
        "marker": marker,
        "markersize": size * _MARKER_SCALES.get(marker, 1.15),
        "markeredgewidth": 0,
        "color": get_class_colour(index),
    }


def plain(name: object) -> str:
    """Return `str(name)` with each `$` escaped, so that matplotlib parses no formula in it."""
    return str(name).replace("$", r"\$")


def create_figure(alt: str, size: tuple[float, float]) -> AccessibleFigure:
    """Return an empty pyplot figure with the alt text `alt`. `size` is in inches."""
    figure = plt.figure(figsize=size, layout="constrained", FigureClass=AccessibleFigure)
    assert isinstance(figure, AccessibleFigure)
    figure.alt = alt
    return figure


def hide_spines(ax: Axes) -> Axes:
    """Hide the top and right spines of `ax`, and return it."""
    ax.spines[["top", "right"]].set_visible(False)
    return ax


def subplots(
    rows: int = 1,
    columns: int = 1,
    *,
    alt: str = "",
    size: tuple[float, float] | None = None,
    **options: Any,
) -> tuple[AccessibleFigure, Any]:
    """Create a figure with alt text and a grid of axes.

    Args:
        rows: Row count of the grid.
        columns: Column count of the grid.
        alt: Alt text. By default, the joined alt texts of the plots drawn in the figure.
        size: Width and height in inches. By default, derived from the grid.
        **options: Passed to `Figure.subplots`.

    Returns:
        The figure, and its axes or an array of axes, as from `plt.subplots`.
    """
    figure = create_figure(alt, size or (min(2.4 + 3.6 * columns, 9.6), 0.6 + 3.4 * rows))
    axes = figure.subplots(rows, columns, **options)
    for ax in figure.axes:
        hide_spines(ax)
    return figure, axes


def ensure_axes(ax: Axes | None, size: tuple[float, float] | None = None) -> Axes:
    """Return `ax` or, if it is None, the axes of a new figure of `size` inches."""
    return subplots(size=size)[1] if ax is None else ax


def create_class_handles(names: Iterable[object]) -> list[Artist]:
    """Return a legend handle for each class name, with a marker of fixed size."""
    return [Line2D([], [], label=plain(name), **class_style(i, 7)) for i, name in enumerate(names)]


def legend(ax: Axes, keys: Sequence[Artist] | None = None, title: str | None = None) -> None:
    """Add a legend outside the data: beside a figure's only axes, and otherwise below `ax`.

    Args:
        ax: Axes that the legend describes.
        keys: Legend handles. By default, the labelled artists of `ax`.
        title: Title of the legend.
    """
    handles = ax.get_legend_handles_labels()[0] if keys is None else keys
    labels = [str(handle.get_label()) for handle in handles]
    options: dict[str, Any] = {"frameon": False, "handletextpad": 0.4, "handlelength": 1.6}
    if len(ax.figure.axes) == 1:
        column_count = 1 + len(handles) // 16
        options |= {"loc": "upper left", "bbox_to_anchor": (1, 1)}
    else:
        column_count = max(1, 44 // (max(map(len, labels), default=0) + 6))
        options |= {"loc": "upper center", "bbox_to_anchor": (0.5, 0)}
        options |= {"borderaxespad": 3.3, "columnspacing": 1.0}
    ax.legend(handles, labels, title=title, ncols=column_count, **options)


def add_figure_legend(figure: Figure, handles: Sequence[Artist]) -> None:
    """Add a one-row legend of `handles` below all axes of `figure`."""
    figure.legend(handles=handles, loc="outside lower center", ncols=len(handles), frameon=False)
