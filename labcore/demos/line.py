"""Demo of projection on a line: the directions of most variance and of best separation differ."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from labcore import ports
from labcore.demos.widget import Demo
from labcore.locale import Message, format_text
from labcore.plots import marks, style
from labcore.plots.demos.scene import Scene, Slider, add_panel, draw_readout
from labcore.plots.samples import read_samples, require_variable_count
from labcore.stats.inputs import Array

ANGLE_STEP = 0.5  # degrees
ANGLES = np.arange(0, 180 + ANGLE_STEP, ANGLE_STEP)
MAX_STD_RATIO = 10  # above it, the curves' peaks are narrower than a few slider steps
ANGLE_LABEL = Message("angle_label", "angle of the line, °")


def compute_slider_angle(c: Array) -> float:
    """Return the element of `ANGLES` that is nearest to the angle of `c`, (2,)."""
    return round(np.degrees(np.arctan2(c[1], c[0])) % 180 / ANGLE_STEP) * ANGLE_STEP


def evaluate_quadratic_form(matrix: Array, c: Array) -> Array:
    """Return cᵀ·matrix·c, (m,), for each column of `c`, (2, m)."""
    return (c * (matrix @ c)).sum(axis=0)


class ProjectionScene(Scene):
    question = Message(
        "projection_question",
        "Is the direction in which the points spread most the best for telling X from Y?",
    )
    alt = Message(
        "projection_alt",
        "Two clouds on a line that turns, their histograms, the variance and Fisher's ratio.",
    )
    controls = {"angle": Slider(ANGLE_LABEL, 75.0, 0, 180, ANGLE_STEP)}

    def __init__(self, X: ArrayLike | None, Y: ArrayLike | None) -> None:
        self.simulated = X is None and Y is None
        self.names: tuple[str, ...] = ("x1", "x2")
        if not self.simulated:
            self.X, self.Y, self.names = read_samples(X, Y)
            require_variable_count(self.names, 2, "turn_the_line")
            std = np.vstack([self.X, self.Y]).std(axis=0)
            if std.max() > MAX_STD_RATIO * std.min() > 0:
                self.X, self.Y = ports.standardize(self.X, self.Y)
                self.names = tuple(
                    format_text("{name}, standardised", name=name) for name in self.names
                )

    def sample(self, seed: int) -> None:
        if self.simulated:
            generator, S = np.random.default_rng(seed), [[3.2, 1.7], [1.7, 1.25]]
            self.X = ports.modl([0.3, -0.9], S, 80, generator)
            self.Y = ports.modl([-0.3, 0.9], S, 80, generator)
        X, Y = self.X, self.Y
        rows = np.vstack([X, Y])
        pca_angle = compute_slider_angle(ports.factor1(rows)[0])
        lda_angle = compute_slider_angle(ports.discr1(X, Y)[0])
        self.presets = {
            Message("max_variance", "Most variance: PCA"): {"angle": pca_angle},
            Message("max_separation", "Best separation: discriminant"): {"angle": lda_angle},
        }
        self.centre = rows.mean(axis=0)
        self.radius = 1.04 * np.linalg.norm(rows - self.centre, axis=1).max()
        self.bin_edges = np.linspace(-self.radius, self.radius, 37)
        self.centred_groups = [X - self.centre, Y - self.centre]
        self.subsamples = marks.subsample_groups(self.centred_groups)

        c, m = marks.compute_unit_vector(ANGLES).T, Y.mean(axis=0) - X.mean(axis=0)
        W = (len(X) - 2) * np.cov(X.T) + (len(Y) - 2) * np.cov(Y.T)
        self.variances = evaluate_quadratic_form(np.cov(rows.T), c)
        self.fisher_ratios = (m @ c) ** 2 / evaluate_quadratic_form(W / (len(rows) - 4), c)

    def compute_histograms(self, angle: float) -> list[Array]:
        """Return each sample's bin counts of the scores on the line at `angle` degrees."""
        c = marks.compute_unit_vector(angle)
        return [np.histogram(rows @ c, self.bin_edges)[0] for rows in self.centred_groups]

    def lay_out(self, figure: Figure) -> None:
        low, high = self.centre - self.radius, self.centre + self.radius
        xlabel, ylabel = map(style.plain, self.names)
        self.scatter_ax = ax = add_panel(figure, 72, 56, 420, 420, xlabel=xlabel, ylabel=ylabel)
        ax.set(xlim=(low[0], high[0]), ylim=(low[1], high[1]))
        ax.locator_params(nbins=5)
        styles = [style.class_style(index) | {"alpha": 0.5} for index in (0, 1)]
        marks.draw_points(ax, [self.X, self.Y], styles)
        options: dict[str, Any] = {"loc": "lower center", "bbox_to_anchor": (0.5, 1), "ncols": 2}
        handles = style.create_class_handles("XY")
        ax.legend(handles=handles, frameon=False, borderaxespad=0, **options)

        probe_angles = [*ANGLES[::20], *(preset["angle"] for preset in self.presets.values())]
        max_count = max(np.max(self.compute_histograms(angle)) for angle in probe_angles)
        self.histogram_ax = add_panel(figure, 560, 34, 330, 180, title=format_text("Projections"))
        self.histogram_ax.set(xlim=self.bin_edges[[0, -1]], ylim=(0, 1.22 * max_count))
        self.histogram_ax.set_ylabel(format_text("rows"))

        self.curves = []
        for top, title, colour, curve in (
            (275, format_text("Variance"), style.PRINCIPAL, self.variances),
            (420, format_text("Fisher's ratio"), style.DISCRIMINANT, self.fisher_ratios),
        ):
            ax = add_panel(figure, 560, top, 330, 84, title=title, xlim=(0, 180))
            ax.set(ylim=(0, 1.15 * curve.max()), xticks=range(0, 181, 45))
            ax.yaxis.set_major_formatter("{x:.3g}")
            ax.plot(ANGLES, curve, color=colour, linewidth=2)
            self.curves.append((ax, curve, colour))
        ax.set_xlabel(str(ANGLE_LABEL))

    def draw(self, angle: float) -> None:
        c = marks.compute_unit_vector(angle)
        tail, tip = self.centre - self.radius * c, self.centre + self.radius * c
        marks.draw_arrow(self.scatter_ax, tail, tip, style.FOREGROUND)
        rug_style = {"linestyle": "none", "marker": (2, 0, angle), "markersize": 5}
        for index, rows in enumerate(self.subsamples):
            rows = rows[:: 1 + len(rows) // 300]
            offset = (index - 0.5) * 0.045 * self.radius * np.array([-c[1], c[0]])
            projections = self.centre + np.outer(rows @ c, c) + offset
            colour = style.get_class_colour(index)
            marks.draw_line(self.scatter_ax, *projections.T, color=colour, **rug_style)
        marks.draw_histograms(self.histogram_ax, self.compute_histograms(angle), self.bin_edges)
        dot_style = {"marker": "o", "markeredgecolor": style.FOREGROUND, "clip_on": False}
        for ax, curve, colour in self.curves:
            value = np.interp(angle, ANGLES, curve)
            marks.draw_line(ax, angle, value, color=colour, **dot_style)
            draw_readout(ax, f"{value:.2f}" if 0.1 < curve.max() < 1e4 else f"{value:.2e}")


def turn_the_line(X: ArrayLike | None = None, Y: ArrayLike | None = None) -> Demo:
    """Return a demo that projects two samples on a rotating line.

    Variables whose standard deviations differ more than tenfold are standardised, and labelled so.

    Args:
        X: First sample, (n1, 2). If both are omitted, the samples are simulated.
        Y: Second sample, (n2, 2).
    """
    return Demo(ProjectionScene(X, Y))
