"""Demo of overfitting: the training error is biased downwards, and leave-one-out is not."""

from typing import Literal

import numpy as np
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import PercentFormatter
from scipy.special import ndtr

from labcore.demos.widget import Demo
from labcore.locale import Message, format_text
from labcore.plots import marks, style
from labcore.plots.demos.scene import Scene, Slider, Switch, add_panel, draw_notice, draw_readout
from labcore.stats.gaussian import compute_error_at_distance
from labcore.stats.inputs import Array
from labcore.stats.linear import lda
from labcore.stats.validation import leave_one_out

MAX_ROWS, MAX_VARIABLES = 150, 40
BIN_EDGES = np.linspace(-6, 6, 41)


def compute_min_class_size(k: int) -> int:
    """Return the least n for which 2n − 1 rows give a full-rank pooled covariance, (k, k)."""
    return max((k + 4) // 2, 3)


class OverfittingScene(Scene):
    question = Message(
        "overfitting_question",
        "A rule makes no mistake on the rows that it was fitted to. How good is it?",
    )
    alt = Message(
        "overfitting_alt",
        "LDA's scores on its own rows and on new ones, "
        "with training, leave-one-out and true error.",
    )
    controls = {
        "n": Slider(Message("class_size_label", "rows in each class"), 20, 3, MAX_ROWS, 1, "d"),
        "k": Slider(Message("variable_count_label", "variables"), 30, 1, MAX_VARIABLES, 1, "d"),
        "distance": Slider(Message("distance_label", "distance"), 2.0, 0, 4, 0.1),
        "shrinkage": Switch(Message("shrinkage_label", "shrinkage")),
    }
    presets = {
        Message("few_variables", "Few variables"): {"k": 2},
        Message("many_variables", "Nearly as many as rows"): {"k": 35},
        Message("pure_noise", "Pure noise"): {"k": 35, "distance": 0.0},
        Message("enough_rows", "Enough rows"): {"k": 35, "n": MAX_ROWS},
    }

    def sample(self, seed: int) -> None:
        self.noise = np.random.default_rng(seed).standard_normal((2, MAX_ROWS, MAX_VARIABLES))

    def lay_out(self, figure: Figure) -> None:
        self.training_ax = add_panel(figure, 42, 34, 410, 195, title=format_text("Its own rows"))
        self.test_ax = add_panel(figure, 42, 305, 410, 195, title=format_text("New rows"))
        self.test_ax.set_xlabel(format_text("distance from the rule's boundary"))
        for ax, y_max in ((self.training_ax, 1.2), (self.test_ax, 0.5)):
            ax.set(xlim=BIN_EDGES[[0, -1]], ylim=(0, y_max), yticks=[])
            ax.set_ylabel(format_text("share of rows"))
            marks.draw_threshold(ax, 0, linewidth=1)
        handles = style.create_class_handles("XY")
        self.training_ax.legend(handles=handles, loc="upper right", frameon=False, handletextpad=0)
        self.error_ax = add_panel(figure, 545, 34, 355, 410, title=format_text("Error"))
        labels = [format_text("training"), format_text("leave-one-out"), format_text("true")]
        self.error_ax.set(xlim=(-0.6, 2.6), ylim=(0, 0.8), xticks=range(3), xticklabels=labels)
        self.error_ax.tick_params(axis="x", labelsize=9, length=0, pad=5)
        self.error_ax.yaxis.set_major_formatter(PercentFormatter(1))
        label = format_text("the best that any rule can do")
        handle = Line2D([], [], color=style.FOREGROUND, linestyle="--", label=label)
        figure.legend(handles=[handle], loc="lower right", frameon=False, borderaxespad=0.1)

    def draw(self, n: int, k: int, distance: float, shrinkage: bool) -> None:
        if not shrinkage and n < (minimum := compute_min_class_size(k)):
            notice = format_text(
                "Too few rows: with k = {k},\neach class needs {minimum},\nor turn shrinkage on",
                k=k,
                minimum=minimum,
            )
            for ax in (self.training_ax, self.test_ax, self.error_ax):
                draw_notice(ax, notice)
            return
        means = np.outer([-0.5, 0.5], distance * np.eye(k)[0])
        groups = means[:, None] + self.noise[:, :n, :k]
        rows, labels = groups.reshape(-1, k), np.repeat([0, 1], n)
        intensity: Literal["auto"] | None = "auto" if shrinkage else None
        b, c = lda(rows, labels, shrinkage=intensity).rule

        def compute_signed_distance(points: Array) -> Array:
            return (points @ b + c) / np.linalg.norm(b)

        scores = compute_signed_distance(groups)
        counts = np.array([np.histogram(class_scores, BIN_EDGES)[0] for class_scores in scores])
        marks.draw_histograms(self.training_ax, list(counts / counts.max()), BIN_EDGES)
        # The population has covariance I, so along any unit vector each class is N(centre, 1).
        centres, x = compute_signed_distance(means), np.linspace(BIN_EDGES[0], BIN_EDGES[-1], 121)
        for index, (centre, is_error) in enumerate(zip(centres, (x >= 0, x <= 0), strict=True)):
            density = marks.compute_normal_density(x, centre, 1)
            colour = style.get_class_colour(index)
            marks.draw_line(self.test_ax, x, density, color=colour, linewidth=2)
            marks.draw_area(self.test_ax, x[is_error], density[is_error], colour, alpha=0.5)

        errors = (
            np.mean([scores[0] > 0, scores[1] <= 0]),
            leave_one_out(rows, labels, shrinkage=intensity).error,
            ndtr(centres * [1, -1]).mean(),
        )
        ax, bayes_error = self.error_ax, compute_error_at_distance(distance, 0.5)
        marks.draw_bars(ax, errors, (style.GREY, style.GREEN, style.RED), vertical=True)
        marks.draw_line(ax, [-1, 3], [bayes_error] * 2, linestyle="--", color=style.FOREGROUND)
        for index, error in enumerate(errors):
            marks.draw_text(ax, index, -0.115, f"{error:.0%}", ha="center", size=13, weight="bold")
        draw_readout(ax, f"N = {2 * n}, k = {k}")


def too_few_rows() -> Demo:
    """Return a demo of LDA on two classes N(a, I) whose means differ in the first variable only."""
    return Demo(OverfittingScene())
