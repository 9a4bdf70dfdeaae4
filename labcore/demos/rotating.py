"""Demo of two 3-D samples with their principal and discriminant planes, rotated by dragging.

The browser renders the rotation (`rotating.js`), so it never waits for the kernel.
"""

from pathlib import Path
from typing import Any

import anywidget
import numpy as np
import traitlets
from matplotlib import pyplot as plt
from matplotlib.patches import Patch
from numpy.typing import ArrayLike

from labcore import ports
from labcore.demos.snapshot import display_with_snapshot
from labcore.locale import format_text
from labcore.plots import marks, style
from labcore.plots.display import DISPLAY_DPI, render_figure
from labcore.plots.samples import read_samples, require_variable_count
from labcore.stats.inputs import Array

INITIAL_VIEW = (40.0, -20.0)  # elevation and azimuth in degrees
SNAPSHOT_SIZE = (6.4, 4.2)  # inches


def compute_screen_basis(elevation: float, azimuth: float) -> Array:
    """Return the screen's right and up directions, (2, 3), for view angles in degrees."""
    e, a = np.radians([elevation, azimuth])
    return np.array(
        [[-np.sin(a), np.cos(a), 0], [-np.sin(e) * np.cos(a), -np.sin(e) * np.sin(a), np.cos(e)]]
    )


def compute_plane_geometry(rows: Array, c: Array, d: Array) -> dict[str, Any]:
    """Describe the plane of `c` and `d`, both (3,), for `rotating.js`.

    Returns:
        `corners`, (4, 3), of the rectangle that covers the projections of the centred `rows`, and
        `view`: the elevation, azimuth and roll that face the plane with `c` pointing right.
    """
    orthogonal = d - (d @ c) * c
    basis = np.array([c, orthogonal / np.linalg.norm(orthogonal)])
    corners = np.array([[1, 1], [-1, 1], [-1, -1], [1, -1]]) * abs(rows @ basis.T).max(axis=0)
    x, y, z = np.cross(*basis)
    elevation, azimuth = np.degrees([np.arctan2(z, np.hypot(x, y)), np.arctan2(y, x)])
    screen_x, screen_y = compute_screen_basis(elevation, azimuth) @ c
    roll = np.degrees(np.arctan2(screen_y, screen_x))
    return {"corners": (corners @ basis).tolist(), "view": [elevation, azimuth, roll]}


def build_scene_state(X: Array, Y: Array, names: tuple[str, ...]) -> dict[str, Any]:
    """Return the JSON state of `rotating.js`, with the rows centred and scaled to a unit ball."""
    rows = np.vstack([X, Y])
    centre = rows.mean(axis=0)
    principal_factors, discriminant_factors = ports.factor1(rows)[:2], ports.discr0(X, Y)[:2]
    radius = np.linalg.norm(rows - centre, axis=1).max()
    scaled_rows = (rows - centre) / radius
    subsamples = marks.subsample_groups([X, Y])
    return {
        "clouds": [((sample - centre) / radius).round(4).tolist() for sample in subsamples],
        "colours": style.CLASS_COLOURS[:2],
        "note": marks.format_subsample_note(sum(map(len, subsamples)), len(rows)),
        "planes": [
            {
                "name": format_text("principal plane"),
                "buttonLabel": format_text("Face the principal plane"),
                "colour": style.PRINCIPAL,
                **compute_plane_geometry(scaled_rows, *principal_factors),
            },
            {
                "name": format_text("discriminant plane"),
                "buttonLabel": format_text("Face the discriminant plane"),
                "colour": style.DISCRIMINANT,
                **compute_plane_geometry(scaled_rows, *discriminant_factors),
            },
        ],
        "names": names,
        "view": [*INITIAL_VIEW, 0],
        "resetLabel": format_text("First view"),
        "alt": format_text(
            "Sample X in blue stars and sample Y in orange squares, in space, "
            "with the principal plane in green and the discriminant one in purple."
        ),
        "question": format_text(
            "Drag to turn the clouds. "
            "From where do they look widest, and from where farthest apart?"
        ),
    }


class RotatingClouds(anywidget.AnyWidget):
    """The widget of `rotating_clouds`. `scene` is the result of `build_scene_state`."""

    _esm = Path(__file__).with_name("rotating.js").read_text()
    _css = Path(__file__).with_name("widget.css").read_text()
    scene = traitlets.Dict().tag(sync=True)

    def _ipython_display_(self) -> None:
        # 2-D axes with an explicit projection render much faster than 3-D axes.
        alt = self.scene["alt"]
        figure = style.create_figure(alt, SNAPSHOT_SIZE)
        plt.close(figure)
        figure.set_layout_engine("none")
        ax = figure.add_axes((0, 0, 1, 1), aspect="equal", adjustable="datalim")
        ax.set_axis_off()
        projection = compute_screen_basis(*INITIAL_VIEW).T
        handles = style.create_class_handles("XY")
        for plane in self.scene["planes"]:
            properties = {"facecolor": (plane["colour"], 0.16), "edgecolor": plane["colour"]}
            ax.fill(*(plane["corners"] @ projection).T, **properties)
            handles.append(Patch(label=plane["name"], **properties))
        for tip, name in zip(projection, self.scene["names"], strict=True):
            ax.plot([0, 0.9 * tip[0]], [0, 0.9 * tip[1]], color=style.GREY, linewidth=1)
            ax.text(tip[0], tip[1], style.plain(name), ha="center", va="center", zorder=4)
        marks.draw_points(ax, [rows @ projection for rows in self.scene["clouds"]])
        ax.margins(0.12)
        ax.legend(handles=handles, loc="lower center", ncols=4, frameon=False, handletextpad=0.4)
        width = round(SNAPSHOT_SIZE[0] * DISPLAY_DPI)
        display_with_snapshot(self, render_figure(figure), alt, width)


def rotating_clouds(X: ArrayLike | None = None, Y: ArrayLike | None = None) -> RotatingClouds:
    """Return a rotatable view of two samples, with the planes of `factor1` and `discr0`.

    Args:
        X: First sample, (n1, 3). If both are omitted, the samples are simulated with
            `ports.lab_parameters`.
        Y: Second sample, (n2, 3).
    """
    if X is None and Y is None:
        a_x, S_x, a_y, S_y = ports.lab_parameters()
        generator = np.random.default_rng(0)
        X, Y = ports.modl(a_x, S_x, 100, generator), ports.modl(a_y, S_y, 100, generator)
    X, Y, names = read_samples(X, Y)
    require_variable_count(names, 3, "rotating_clouds")
    return RotatingClouds(scene=build_scene_state(X, Y, names))
