"""Demo of the effect of one variable's unit on three methods."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import ArrayLike, NDArray

from labcore import ports
from labcore.data.datasets import load_arrays
from labcore.demos.widget import Demo
from labcore.locale import Message, format_plural, format_text
from labcore.plots import marks, style
from labcore.plots.demos.scene import Choice, Scene, Slider, add_panel
from labcore.plots.samples import read_samples
from labcore.stats.inputs import Array
from labcore.stats.principal import pca

MAX_BARS = 6
MAX_NAME_LENGTH = 14  # characters
SCORE_LIMITS = (-3.6, 3.6)  # in standard deviations of the first score
BIN_EDGES = np.linspace(*SCORE_LIMITS, 31)
PANEL_LEFT_EDGES, PANEL_WIDTH = (150, 405, 660), 235  # pixels


class RescalingScene(Scene):
    question = Message(
        "rescaling_question",
        "One variable is measured in a new unit. Which of the three pictures will change?",
    )
    alt = Message(
        "rescaling_alt",
        "Scores and first-factor coefficients of covariance PCA, correlation PCA and discr1.",
    )
    simulated = False

    def __init__(self, X: ArrayLike | None, Y: ArrayLike | None) -> None:
        if X is None and Y is None:
            values, _, species = load_arrays("penguins")
            self.classes = ["Adelie", "Chinstrap"]
            values[:, 3] /= 1000  # in grams, the mass would dominate the initial frame
            self.X, self.Y = (values[species == name] for name in self.classes)
            self.names: tuple[str, ...] = (
                format_text("bill length"),
                format_text("bill depth"),
                format_text("flipper"),
                format_text("mass, kg"),
            )
            self.presets = {
                Message("kilograms", "Mass in kilograms"): {},
                Message("grams", "Mass in grams"): {"factor": 1000},
                Message("microns", "Bill length in microns"): {"variable": 0, "factor": 1000},
            }
        else:
            self.X, self.Y, self.names = read_samples(X, Y)
            self.classes = ["X", "Y"]
            self.presets = {
                Message("as_measured", "As measured"): {},
                "÷ 1000": {"factor": 0.001},
                "× 1000": {"factor": 1000},
            }
        self.rows = np.vstack([self.X, self.Y])
        variable_label = Message("variable_label", "variable")
        factor_label = Message("factor_label", "multiplied by")
        self.controls = {
            "variable": Choice(variable_label, self.names, len(self.names) - 1),
            "factor": Slider(factor_label, 1.0, -3, 3, 0.05, ".0f", logarithmic=True),
        }
        self.bar_count = min(len(self.names), MAX_BARS)
        self.max_count = np.max(self.compute_histograms(self.rows, ports.discr1(self.X, self.Y)[0]))

    def split_samples(self, stacked: Array) -> list[Array]:
        """Split an array of n1 + n2 rows into those of X and those of Y."""
        return np.split(stacked, [len(self.X)])

    def compute_histograms(self, rows: Array, c: Array) -> list[NDArray[np.intp]]:
        """Return each sample's bin counts of the standardised scores of `rows` on `c`, (k,)."""
        scores = (rows - rows.mean(axis=0)) @ c
        groups = self.split_samples(scores / scores.std())
        return [np.histogram(group, BIN_EDGES)[0] for group in groups]

    def lay_out(self, figure: Figure) -> None:
        titles = (
            format_text("Covariance PCA"),
            format_text("Correlation PCA"),
            format_text("Discriminant"),
        )
        self.score_axes, self.coefficient_axes = [], []
        for left, title in zip(PANEL_LEFT_EDGES, titles, strict=True):
            ax = add_panel(figure, left, 32, PANEL_WIDTH, PANEL_WIDTH, title=title, xticks=[])
            ax.set(xlim=SCORE_LIMITS, ylim=SCORE_LIMITS, yticks=[])
            ax.set_xlabel(format_text("first factor"))
            self.score_axes.append(ax)
        self.score_axes[0].set_ylabel(format_text("second factor"))
        self.score_axes[2].set_ylim(0, 1.25 * self.max_count)
        self.score_axes[2].spines["left"].set_visible(False)
        for left in PANEL_LEFT_EDGES:
            ax = add_panel(figure, left, 322, PANEL_WIDTH, 180, xlim=(-1.1, 1.1), xticks=[-1, 0, 1])
            ax.set(ylim=(self.bar_count - 0.5, -0.5), yticks=[])
            ax.set_xlabel(format_text("its coefficients"))
            ax.spines["left"].set_position(("data", 0))
            self.coefficient_axes.append(ax)
        if self.bar_count < len(self.names):
            label = format_plural(
                "{bar_count} of {count} coefficient",
                "{bar_count} of {count} coefficients",
                len(self.names),
                bar_count=self.bar_count,
            )
            self.coefficient_axes[0].set_xlabel(label)
        handles = style.create_class_handles(self.classes)
        options: dict[str, Any] = {"frameon": False, "handletextpad": 0, "borderaxespad": 0}
        figure.legend(handles=handles, loc="upper left", bbox_to_anchor=(-0.012, 0.95), **options)

    def draw(self, variable: int, factor: float) -> None:
        rows = self.rows.copy()
        rows[:, variable] *= factor
        directions = []
        for ax, standardize in zip(self.score_axes, (False, True), strict=False):
            fit = pca(rows, standardize)
            scores = fit.transform(rows)[:, :2] / np.sqrt(fit.variances[0])
            marks.draw_points(ax, self.split_samples(scores), size=0.75)
            share_style = {"transform": ax.transAxes, "ha": "right", "size": 10.5}
            marks.draw_text(ax, 1, 0.9, f"{fit.share[0]:.0%}", **share_style)
            directions.append(fit.directions[:, 0])
        c, _ = ports.discr1(*self.split_samples(rows))
        marks.draw_histograms(self.score_axes[2], self.compute_histograms(rows, c), BIN_EDGES)

        drawn_indices = [*range(self.bar_count - 1), max(variable, self.bar_count - 1)]
        colours = [style.RED if j == variable else style.GREY for j in drawn_indices]
        for ax, direction in zip(self.coefficient_axes, [*directions, c], strict=True):
            marks.draw_bars(ax, direction[drawn_indices], colours)
        ax = self.coefficient_axes[0]
        name_style = {"ha": "right", "va": "center", "transform": ax.get_yaxis_transform()}
        for position, j in enumerate(drawn_indices):
            name = self.names[j]
            name = name if len(name) <= MAX_NAME_LENGTH else name[: MAX_NAME_LENGTH - 1] + "…"
            colour = style.RED if j == variable else "black"
            marks.draw_text(ax, -0.02, position, style.plain(name), color=colour, **name_style)
        factor_text = f"× {factor:g}"
        factor_style = {"transform": ax.transAxes, "weight": "bold", "color": style.RED}
        marks.draw_text(ax, -0.02, -0.2, factor_text, ha="right", **factor_style)


def units(X: ArrayLike | None = None, Y: ArrayLike | None = None) -> Demo:
    """Return a demo that rescales one variable of two samples.

    Args:
        X: First sample, (n1, k), with k ≥ 2. If both are omitted, the samples are the Adelie and
            Chinstrap penguins.
        Y: Second sample, (n2, k).
    """
    return Demo(RescalingScene(X, Y))
