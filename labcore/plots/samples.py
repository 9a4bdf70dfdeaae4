"""Plots of two samples, X in stars and Y in squares: in their variables, and on two factors."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from mpl_toolkits.mplot3d import Axes3D
from numpy.typing import ArrayLike

from labcore.locale import format_plural, format_text
from labcore.plots import marks, style
from labcore.plots.display import set_alt_text
from labcore.stats.inputs import Array, as_numbers, as_samples

VIEW_ANGLES = (22.0, -24.0)  # elevation and azimuth in degrees; the second variable is horizontal


def read_samples(X: ArrayLike | None, Y: ArrayLike | None) -> tuple[Array, Array, tuple[str, ...]]:
    """Return `X`, (n1, k), and `Y`, (n2, k), finite and in one column order, and the k names."""
    if X is None or Y is None:
        name = "X" if X is None else "Y"
        raise ValueError(format_text("{name} is missing. Give a table for each class.", name=name))
    first, second = as_samples([X, Y], ["X", "Y"])
    first.require_finite()
    second.require_finite()
    return first.values, second.values, (first if first.named else second).names


def require_variable_count(names: Sequence[str], expected_count: int, function_name: str) -> None:
    """Raise `ValueError` unless there are `expected_count` variable `names`."""
    if len(names) != expected_count:
        raise ValueError(
            format_plural(
                "{function} needs {count} variable, and X and Y have {actual_count}. Select that "
                "many columns, or plot two factors with labcore.plots.plane(X, Y, c, d).",
                "{function} needs {count} variables, and X and Y have {actual_count}. Select that "
                "many columns, or plot two factors with labcore.plots.plane(X, Y, c, d).",
                expected_count,
                function=function_name,
                actual_count=len(names),
            )
        )


def _ensure_3d_axes(ax: Axes) -> Axes3D:
    """Return `ax` if it is 3-D, and otherwise replace it by 3-D axes at the same position."""
    if ax.name == "3d":
        return ax
    figure, position = ax.figure, ax.get_subplotspec() or ax.get_position()
    ax.remove()
    add_axes: Any = figure.add_subplot if ax.get_subplotspec() else figure.add_axes
    return add_axes(position, projection="3d")


def configure_3d_axes(
    ax: Axes3D, low: Array, high: Array, names: Sequence[str], zoom: float = 0.95
) -> None:
    """Label `ax` with `names`, and cover the box from `low` to `high`, both (3,), on one scale."""
    extents = np.maximum(high - low, 0.4 * ((high - low).max() or 1.0))
    for axis, name, centre, extent in zip("xyz", names, (low + high) / 2, extents, strict=True):
        ax.set(**{f"{axis}lim": (centre - extent / 2, centre + extent / 2)})
        getattr(ax, f"set_{axis}label")(style.plain(name), labelpad=1)
        getattr(ax, f"{axis}axis").set_pane_color("#EAEAEA", 1.0)
    ax.set_box_aspect(extents, zoom=zoom)
    ax.set_proj_type("ortho")
    ax.view_init(*VIEW_ANGLES)
    ax.locator_params(nbins=5, steps=[1, 2, 5], prune="both")
    ax.tick_params(pad=-1)


def draw_clouds(ax: Axes, X: Array, Y: Array, names: Sequence[str]) -> Axes:
    """Draw `X` and `Y` in their 2 or 3 variables. Return `ax`, or its 3-D replacement."""
    if len(names) == 3:
        ax = _ensure_3d_axes(ax)
        rows = np.vstack([X, Y])
        configure_3d_axes(ax, rows.min(axis=0), rows.max(axis=0), names)
    else:
        ax.set(xlabel=style.plain(names[0]), ylabel=style.plain(names[1]))
        ax.set_aspect("equal", adjustable="datalim")
    marks.draw_points(ax, [X, Y])
    return ax


def draw_plane(ax: Axes, X: Array, Y: Array, c: Array, d: Array, size: float = 1.0) -> None:
    """Draw the scores of `X`, (n1, k), and `Y`, (n2, k), on `c` and `d`, both (k,)."""
    factors = np.column_stack([c, d])
    marks.draw_points(ax, [X @ factors, Y @ factors], size=size)


def label_plane(ax: Axes, title: str) -> None:
    """Set `title`, and label the axes as the factors c and d."""
    ax.set(
        xlabel=format_text("first factor, c"), ylabel=format_text("second factor, d"), title=title
    )


def clouds(X: ArrayLike, Y: ArrayLike, ax: Axes | None = None) -> Axes:
    """Plot two samples in their own variables, with one scale on all axes.

    Args:
        X: First sample, (n1, k), where k is 2 or 3.
        Y: Second sample, (n2, k).
        ax: Target axes, replaced by 3-D ones if k is 3. By default, those of a new figure.

    Returns:
        The axes that hold the plot.
    """
    X, Y, names = read_samples(X, Y)
    if len(names) not in (2, 3):
        raise ValueError(
            format_text(
                "clouds needs 2 or 3 variables, and X and Y have {actual_count}. Select that many "
                "columns, or plot two factors with labcore.plots.plane(X, Y, c, d).",
                actual_count=len(names),
            )
        )
    ax = draw_clouds(style.ensure_axes(ax), X, Y, names)
    style.legend(ax, style.create_class_handles("XY"))
    alt = format_text(
        "Sample X in blue stars and sample Y in orange squares, against {names}.",
        names=", ".join(names),
    )
    return set_alt_text(ax, alt)


def plane(
    X: ArrayLike, Y: ArrayLike, c: ArrayLike, d: ArrayLike, title: str = "", ax: Axes | None = None
) -> Axes:
    """Plot the projections of two samples on two directions.

    Args:
        X: First sample, (n1, k).
        Y: Second sample, (n2, k).
        c: Direction of the horizontal axis, (k,). It is scaled to unit length.
        d: Direction of the vertical axis, (k,). It is scaled to unit length.
        title: Title of the plot, as plain text.
        ax: Target axes. By default, those of a new figure.

    Returns:
        The axes that hold the plot.
    """
    X, Y, names = read_samples(X, Y)
    c, d = _as_unit_vector(c, "c", len(names)), _as_unit_vector(d, "d", len(names))
    ax = style.ensure_axes(ax)
    draw_plane(ax, X, Y, c, d)
    label_plane(ax, style.plain(title))
    # Oblique factors do not preserve angles, so their equal aspect is kept only while legible.
    min_extent, max_extent = sorted(ax.dataLim.size)
    if abs(c @ d) < 1e-6 or max_extent < 10 * min_extent:
        ax.set_aspect("equal", adjustable="datalim")
    style.legend(ax, style.create_class_handles("XY"))
    alt = format_text(
        "Sample X in blue stars and sample Y in orange squares, on the plane of two factors."
    )
    return set_alt_text(ax, f"{title}: {alt}" if title else alt)


def _as_unit_vector(vector: ArrayLike, name: str, variable_count: int) -> Array:
    direction = as_numbers(vector, name)
    if len(direction) != variable_count or not direction.any():
        raise ValueError(
            format_text(
                "{name} must be a non-zero vector of length {variable_count}. Got length {length} "
                "and norm {norm:g}. Give one coefficient for each column.",
                name=name,
                variable_count=variable_count,
                length=len(direction),
                norm=np.linalg.norm(direction),
            )
        )
    return direction / np.linalg.norm(direction)
