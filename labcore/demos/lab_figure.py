"""Demo of the lab's four panels, with its parameters and a switch to the printed listings."""

import math

import numpy as np
from matplotlib.figure import Figure
from mpl_toolkits.mplot3d import Axes3D

from labcore import as_printed, ports
from labcore.demos.widget import Demo
from labcore.locale import Message, format_text
from labcore.plots import marks, style
from labcore.plots.demos.scene import Scene, Slider, Switch, add_panel, draw_notice, draw_readout
from labcore.plots.samples import configure_3d_axes, draw_plane
from labcore.stats.inputs import Array

PANEL_POSITIONS = {"factor1": (528, 32), "discr0": (62, 312), "discr1": (528, 312)}  # left, top
BOX_LIMITS, BOX_TICK = np.array([3.5, 6.0, 3.5]), 3


class LabFigureScene(Scene):
    ax_3d: Axes3D
    question = Message(
        "lab_figure_question",
        "Bring the centres together. Which plane is the first to lose sight of the two clouds?",
    )
    alt = Message(
        "lab_figure_alt", "Two clouds in space, and on the planes of factor1, discr0 and discr1."
    )
    controls = {
        "r12": Slider("r₁₂", 0.5, -0.9, 0.9, 0.05, ".2f"),
        "r23": Slider("r₂₃", 0.3, -0.9, 0.9, 0.05, ".2f"),
        "r13": Slider("r₁₃", 0.4, -0.9, 0.9, 0.05, ".2f"),
        "lambda1": Slider(Message("lambda1_label", "λ₁ in Q"), 1.0, 0.05, 3, 0.05, ".2f"),
        "lambda2": Slider(Message("lambda2_label", "λ₂ in Q"), 2.0, 0.05, 3, 0.05, ".2f"),
        "lambda3": Slider(Message("lambda3_label", "λ₃ in Q"), 0.1, 0.05, 3, 0.05, ".2f"),
        "distance": Slider(Message("distance_label", "distance"), 4.0, 0, 8, 0.1),
        "shift": Slider(Message("shift_label", "shift"), 0.0, 0, 30, 0.5),
        "n1": Slider("n₁", 100, 10, 300, 5, "d"),
        "n2": Slider("n₂", 100, 10, 300, 5, "d"),
        "printed": Switch(Message("as_printed_label", "as printed, with the slips")),
    }
    presets = {
        Message("lab_parameters", "The lab's own"): {},
        Message("pca_misses_gap", "PCA misses the gap"): (
            {"r12": 0.0, "r23": 0.0, "r13": 0.0, "distance": 1.8}
            | {"lambda1": 3.0, "lambda2": 0.1, "lambda3": 3.0}
        ),
        Message("printed_modl", "Slip in modl: the spread"): {"printed": True},
        Message("printed_discr1", "Slip in discr1: the origin"): (
            {"printed": True, "lambda1": 1.0, "lambda2": 1.0, "lambda3": 1.0}
            | {"distance": 5.0, "shift": 30.0, "n1": 200, "n2": 50}
        ),
    }

    def sample(self, seed: int) -> None:
        # With a seed for each sample, a larger n appends rows and changes no existing one.
        self.seeds = (2 * seed, 2 * seed + 1)

    def lay_out(self, figure: Figure) -> None:
        self.ax_3d = add_panel(figure, 100, 3, 280, 280, projection="3d")
        configure_3d_axes(self.ax_3d, -BOX_LIMITS, BOX_LIMITS, ("x1", "x2", "x3"), zoom=1.12)
        ticks = [-BOX_TICK, 0, BOX_TICK]
        self.ax_3d.set(xticks=ticks, yticks=ticks, zticks=ticks)
        self.ax_3d.tick_params(labelsize=8, pad=-3, labelcolor="none")  # see `draw_box`
        for axis in (self.ax_3d.xaxis, self.ax_3d.yaxis, self.ax_3d.zaxis):
            axis.labelpad = -4
        figure.legend(handles=style.create_class_handles("XY"), loc="upper left", frameon=False)
        self.plane_axes = []
        for title, (left, top) in PANEL_POSITIONS.items():
            ax = add_panel(figure, left, top, 368, 207, title=title, xlim=(-8, 8), ylim=(-4.5, 4.5))
            ax.set(xticks=range(-6, 7, 3), yticks=[-3, 0, 3])
            ax.set_ylabel("d", rotation=0, labelpad=8)
            ax.set_xlabel("c", labelpad=-2)
            self.plane_axes.append(ax)

    def draw_box(self, X: Array, Y: Array) -> None:
        """Draw `X` and `Y`, both (n, 3), scaled down to fit the box, and tick labels to match."""
        ax = self.ax_3d
        tick = max(BOX_TICK, math.ceil(BOX_TICK * (abs(np.vstack([X, Y])) / BOX_LIMITS).max()))
        for axis in (ax.xaxis, ax.yaxis, ax.zaxis):
            for mark, text in zip(axis.majorTicks, (f"−{tick}", "0", f"{tick}"), strict=False):
                x, y = mark.label1.get_position()
                marks.draw_text(ax, x, y, text, ha="center", va="top", size=8)
        marks.draw_points(ax, [rows * BOX_TICK / tick for rows in (X, Y)], size=0.7)

    def draw(
        self, *, distance: float, shift: float, n1: int, n2: int, printed: bool, **parameters: float
    ) -> None:
        eigenvalues = [parameters.pop(name) for name in ("lambda1", "lambda2", "lambda3")]
        try:
            S_x, S_y = ports.cloud_covariances(**parameters, eigenvalues=eigenvalues)
        except ValueError:
            for ax in self.plane_axes:
                draw_notice(ax, format_text("No three variables have\nthese correlations"))
            return
        routines = as_printed if printed else ports
        midpoint, offset = np.array([shift, 0, 0]), np.array([0, distance / 2, 0])
        X = routines.modl(midpoint - offset, S_x, n1, self.seeds[0])
        Y = routines.modl(midpoint + offset, S_y, n2, self.seeds[1])
        *principal_factors, q = ports.factor1(np.vstack([X, Y]))
        *scatter_factors, r = ports.discr0(X, Y)  # the printed d is rounding error, and flickers
        centre_factors = routines.discr1(X, Y)
        cosine = min(abs(centre_factors[0] @ ports.discr1(X, Y)[0]), 1)

        X, Y = X - midpoint, Y - midpoint  # centred, because the axis limits are fixed
        self.draw_box(X, Y)
        planes = (principal_factors, scatter_factors, centre_factors)
        for ax, (c, d) in zip(self.plane_axes, planes, strict=True):
            draw_plane(ax, X, Y, c, d, size=0.8)
        draw_readout(self.plane_axes[0], f"q = {q:.2f}")
        draw_readout(self.plane_axes[1], f"r = {r:.2f}")
        transform = self.ax_3d.transAxes
        if shift:
            text = format_text("shift {shift:g}", shift=shift)
            self.ax_3d.text2D(-0.33, 0.62, text, transform=transform)
        if printed:
            text = format_text("c is {angle:.0f}° off", angle=np.degrees(np.arccos(cosine)))
            draw_readout(self.plane_axes[2], text, style.RED)
            text = format_text(
                "variance of x3 in X: {actual:.2f}, asked for {expected:.2f}",
                actual=X[:, 2].var(ddof=1),
                expected=S_x[2, 2],
            )
            self.ax_3d.text2D(0, 0.95, text, transform=transform, color=style.RED, size=9.5)


def four_panels() -> Demo:
    """Return a demo of the figure of `modelir`. The control "shift" moves both samples along x1."""
    return Demo(LabFigureScene())
