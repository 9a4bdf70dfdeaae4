"""Drawing primitives that plots and demos share. None of them sets limits or labels.

`properties` are matplotlib's keyword arguments for the artist.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from contourpy import contour_generator
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.colors import to_rgb
from matplotlib.lines import Line2D
from matplotlib.patches import PathPatch, Polygon
from matplotlib.path import Path
from matplotlib.patheffects import AbstractPathEffect, withStroke
from matplotlib.text import Text
from numpy.typing import ArrayLike, NDArray

from labcore.locale import format_plural
from labcore.plots import style
from labcore.plots.artist_pool import acquire_artist

type Array = NDArray[Any]

MAX_POINTS = 4000  # more points would only overlap
MIN_POINTS_PER_CLASS = 200  # subsampling must not drop a rare class
TEXT_OUTLINE: list[AbstractPathEffect] = [withStroke(linewidth=2.5, foreground="white")]


def subsample_groups(groups: Sequence[Array]) -> list[Array]:
    """Return a fixed random share of each group, (n_group, k), of about `MAX_POINTS` in total.

    Each group keeps the rows that hold the minimum and the maximum of each column.
    """
    total_count = sum(map(len, groups))
    subsamples = []
    for rows in groups:
        quota = max(len(rows) * MAX_POINTS // max(total_count, 1), MIN_POINTS_PER_CLASS)
        if len(rows) > quota:
            indices = np.random.default_rng(0).choice(len(rows), quota, replace=False)
            rows = rows[np.unique([*indices, *rows.argmin(axis=0), *rows.argmax(axis=0)])]
        subsamples.append(rows)
    return subsamples


def format_subsample_note(drawn_count: int, total_count: int) -> str:
    """Return the note that says how many points are drawn, or "" if all of them are."""
    if drawn_count == total_count:
        return ""
    return format_plural(
        "{drawn_count:,} of {count:,} point shown",
        "{drawn_count:,} of {count:,} points shown",
        total_count,
        drawn_count=drawn_count,
    )


def compute_normal_density(x: Array, mean: float, std: float) -> Array:
    """Return the density of N(mean, std²) at each element of `x`."""
    return np.exp(-(((x - mean) / std) ** 2) / 2) / (std * np.sqrt(2 * np.pi))


def compute_unit_vector(degrees: ArrayLike) -> Array:
    """Return the unit vector, (2,), at an angle to the x axis, or (m, 2) for m angles."""
    radians = np.radians(np.asarray(degrees))
    return np.stack([np.cos(radians), np.sin(radians)], axis=-1)


def _has_fixed_limits(ax: Axes) -> bool:
    return not (ax.get_autoscalex_on() or ax.get_autoscaley_on())


def draw_line(ax: Axes, *coordinates: ArrayLike, **properties: Any) -> None:
    """Draw like `ax.plot`, with a pooled artist on 2-D axes whose limits are fixed."""
    if len(coordinates) == 2 and _has_fixed_limits(ax):
        acquire_artist(ax, Line2D, [], [], **properties).set_data(*np.atleast_1d(*coordinates))
    else:
        ax.plot(*coordinates, **properties)


def draw_points(
    ax: Axes,
    groups: Sequence[Array],
    styles: Sequence[dict[str, Any]] | None = None,
    size: float = 1.0,
) -> None:
    """Draw a subsampled scatter plot, whose markers shrink as their count grows.

    Args:
        ax: 2-D or 3-D axes.
        groups: Points of each class, (n_group, 2) or (n_group, 3).
        styles: Line properties for each group. By default, those of `style.class_style`.
        size: Factor applied to the marker size.
    """
    subsamples = subsample_groups(groups)
    drawn_count = sum(map(len, subsamples))
    scale = float(np.clip((300 / max(drawn_count, 1)) ** 0.25, 0.5, 1))
    for index, rows in enumerate(subsamples):
        group_style = styles[index] if styles else style.class_style(index)
        properties = {"alpha": 0.85 * scale} | group_style
        properties["markersize"] *= size * scale
        draw_line(ax, *rows.T, **properties)
    if note := format_subsample_note(drawn_count, sum(map(len, groups))):
        position: dict[str, Any] = {"xy": (1, 0), "xycoords": "axes fraction", "xytext": (0, 3)}
        position |= {"textcoords": "offset points", "ha": "right", "va": "bottom"}
        ax.annotate(note, size="small", color=style.GREY, path_effects=TEXT_OUTLINE, **position)


def draw_ellipse(
    ax: Axes, centre: Array, covariance: Array, colour: str, probability: float = 0.95
) -> None:
    """Draw the ellipse that holds `probability` of N(centre, covariance), in two dimensions."""
    variances, eigenvectors = np.linalg.eigh(covariance)
    radii = np.sqrt(-2 * np.log1p(-probability) * variances.clip(0))  # χ², 2 degrees of freedom
    angles = np.linspace(0, 2 * np.pi, 97)
    outline = centre + (np.column_stack([np.cos(angles), np.sin(angles)]) * radii) @ eigenvectors.T
    draw_line(ax, *outline.T, color=colour, linewidth=1.4)


def draw_polygon(ax: Axes, x: ArrayLike, y: ArrayLike, **properties: Any) -> None:
    """Draw like `ax.fill`, without its slow search of each edge for the data limits."""
    vertices = np.column_stack([x, y])
    acquire_artist(ax, Polygon, vertices, **properties).set_xy(vertices)
    if not _has_fixed_limits(ax):
        ax.update_datalim(vertices)


def draw_area(ax: Axes, x: Array, y: Array, colour: str, **properties: Any) -> None:
    """Fill between zero and the curve through `x` and `y`, both (n,)."""
    draw_polygon(ax, [x[0], *x, x[-1]], [0, *y, 0], color=colour, **({"linewidth": 0} | properties))


def draw_histograms(ax: Axes, heights: Sequence[Array], edges: Array) -> None:
    """Overlay each class's `heights`, (bins,), on `edges`, (bins + 1,), and mark its mean."""
    bin_centres = (edges[1:] + edges[:-1]) / 2
    for index, height in enumerate(heights):
        colour = style.get_class_colour(index)
        properties = {"facecolor": (colour, 0.45), "edgecolor": colour, "linewidth": 1.2}
        draw_polygon(ax, np.repeat(edges, 2), np.pad(np.repeat(height, 2), 1), **properties)
        if height.any():
            mean = np.average(bin_centres, weights=height)
            marker_style = style.class_style(index, 7)
            draw_line(ax, mean, 0.94, transform=ax.get_xaxis_transform(), **marker_style)


def draw_regions(ax: Axes, x: Array, y: Array, scores: Array) -> None:
    """Fill the region where each class has the highest of `scores`, (len(y), len(x), classes)."""
    ranked = np.sort(scores, axis=-1)
    for index in range(scores.shape[-1]):
        score = scores[..., index]
        # The margin over the best other class is zero on the boundary, so its contour is smooth.
        margin = score - np.where(score == ranked[..., -1], ranked[..., -2], ranked[..., -1])
        contours = contour_generator(x, y, margin, fill_type="ChunkCombinedCode")
        (vertices,), (codes,) = contours.filled(0, np.inf)  # type: ignore[misc]
        if vertices is not None:
            # Blended with white, because a transparent fill renders several times more slowly.
            tint = tuple(0.86 + 0.14 * channel for channel in to_rgb(style.get_class_colour(index)))
            properties = {"fc": tint, "ec": style.FOREGROUND, "linewidth": 1.1, "zorder": 0.5}
            acquire_artist(ax, PathPatch, None, **properties).set_path(Path(vertices, codes))


def draw_threshold(ax: Axes, x: float, **properties: Any) -> None:
    """Draw a dashed vertical line at `x`."""
    properties |= {"linestyle": "--", "color": style.FOREGROUND}
    draw_line(ax, [x, x], [0, 1], transform=ax.get_xaxis_transform(), **properties)


def draw_arrow(ax: Axes, tail: ArrayLike, tip: ArrayLike, colour: str, width: float = 1.4) -> None:
    """Draw an arrow from `tail` to `tip`, both (2,) in data coordinates."""
    arrow = {"arrowstyle": "-|>", "color": colour, "linewidth": width, "shrinkA": 0, "shrinkB": 0}
    ax.annotate("", tip, tail, arrowprops=arrow, annotation_clip=False)  # type: ignore[arg-type]


def draw_bars(
    ax: Axes, lengths: Sequence[float] | Array, colours: Sequence[str], vertical: bool = False
) -> None:
    """Draw a bar from zero for each of `lengths`, at the positions 0, 1, 2, …"""
    values = np.outer(lengths, [0, 1, 1, 0])
    positions = np.add.outer(range(len(values)), [-0.32, -0.32, 0.32, 0.32])
    vertices: Any = np.stack((positions, values) if vertical else (values, positions), axis=-1)
    acquire_artist(ax, PolyCollection, [], facecolors=colours, linewidths=0).set_verts(vertices)


def draw_text(ax: Axes, x: float, y: float, text: str, **properties: Any) -> None:
    """Draw like `ax.text`, with a pooled artist."""
    acquire_artist(ax, Text, x=x, y=y, clip_on=False, **properties).set_text(text)
