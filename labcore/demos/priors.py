"""Demo of priors and the threshold, for two univariate normal classes with known parameters."""

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter
from scipy.special import ndtr

from labcore.demos.widget import Demo
from labcore.locale import Message, format_text
from labcore.plots import marks, style
from labcore.plots.demos.scene import Scene, Slider, add_panel, draw_readout
from labcore.stats.gaussian import bayes_rule
from labcore.stats.inputs import Array

MEAN_MINUS, VARIANCE = 2.0, 2.0
GRID = np.linspace(-4, 16, 201)


def compute_upper_tail(thresholds: Array, mean: float) -> Array:
    """Return the probability that N(mean, VARIANCE) exceeds each of `thresholds`."""
    return ndtr((mean - thresholds) / np.sqrt(VARIANCE))


class ThresholdScene(Scene):
    question = Message(
        "threshold_question",
        "Class +1 becomes rare. Which way should the threshold move, and who pays for it?",
    )
    alt = Message(
        "threshold_alt",
        "Two densities with a threshold and shaded errors, the total error, and the ROC curve.",
    )
    simulated = False
    controls = {
        "p": Slider(Message("prior_label", "prior p of class +1"), 0.5, 0.02, 0.98, 0.01, ".2f"),
        "mean": Slider(Message("mean_label", "mean of class +1"), 5.0, 4, 10, 0.1),
        "offset": Slider(Message("offset_label", "push the threshold by"), 0.0, -3, 3, 0.05, ".2f"),
    }
    presets = {
        Message("equal_priors", "Equal priors"): {},
        Message("rare_class", "A rare class"): {"p": 0.1},
        Message("midpoint_threshold", "Rare, but cut halfway"): {"p": 0.1, "offset": -1.45},
        Message("distant_means", "Means 10 and 2"): {"mean": 10.0},
    }

    def lay_out(self, figure: Figure) -> None:
        xlim = GRID[[0, -1]]
        self.density_ax = add_panel(figure, 78, 34, 812, 190, title=format_text("Prior × density"))
        self.density_ax.set(xlim=xlim, ylim=(0, 0.3), xlabel="x")
        self.density_ax.set(xticks=range(-4, 17, 2), yticks=[0, 0.1, 0.2])
        handles = style.create_class_handles([format_text("class −1"), format_text("class +1")])
        anchor = (0.53, 1.012)
        figure.legend(
            handles=handles, loc="upper center", ncols=2, frameon=False, bbox_to_anchor=anchor
        )
        self.error_ax = add_panel(figure, 78, 310, 470, 195, title=format_text("Error"))
        self.error_ax.set(xlim=xlim, ylim=(-0.02, 1), xlabel=format_text("threshold"))
        self.error_ax.set(xticks=range(-4, 17, 4), yticks=[0, 0.5, 1])
        self.roc_ax = add_panel(figure, 685, 310, 195, 195, title="ROC")
        self.roc_ax.set(xlabel=format_text("−1 taken for +1"), ylabel=format_text("+1 found"))
        self.roc_ax.set(xticks=[0, 0.5, 1], yticks=[0, 0.5, 1])
        self.roc_ax.set(xlim=(-0.03, 1.03), ylim=(-0.03, 1.03))
        self.roc_ax.plot([0, 1], [0, 1], color=style.LIGHT_GREY)
        for axis in (self.error_ax.yaxis, self.roc_ax.xaxis, self.roc_ax.yaxis):
            axis.set_major_formatter(PercentFormatter(1))

    def draw(self, p: float, mean: float, offset: float) -> None:
        b, c = bayes_rule(mean, MEAN_MINUS, VARIANCE, p)
        bayes_threshold = -c / b[0]
        threshold = bayes_threshold + offset
        ax, x = self.density_ax, np.union1d(GRID, threshold)
        classes = ((MEAN_MINUS, 1 - p, x >= threshold), (mean, p, x <= threshold))
        for index, (centre, prior, is_error) in enumerate(classes):
            density = prior * marks.compute_normal_density(x, centre, np.sqrt(VARIANCE))
            colour = style.get_class_colour(index)
            marks.draw_line(ax, x, density, color=colour, linewidth=2)
            marks.draw_line(ax, centre, density.max(), **style.class_style(index, 7))
            marks.draw_area(ax, x[is_error], density[is_error], colour, alpha=0.5)
        marks.draw_threshold(ax, threshold)
        draw_readout(ax, format_text("threshold {threshold:z.2f}", threshold=threshold))

        def compute_rates(thresholds: Array) -> tuple[Array, Array, Array]:
            """Return the false positive, true positive and error rates."""
            fpr, tpr = (compute_upper_tail(thresholds, centre) for centre in (MEAN_MINUS, mean))
            return fpr, tpr, (1 - p) * fpr + p * (1 - tpr)

        fpr, tpr, errors = compute_rates(x)
        index = int(x.searchsorted(threshold))
        dot_style = {"marker": "o", "color": style.RED, "markersize": 8, "clip_on": False}
        for ax, curve_x, curve_y in ((self.error_ax, x, errors), (self.roc_ax, fpr, tpr)):
            marks.draw_line(ax, curve_x, curve_y, color=style.GREY, linewidth=2)
            marks.draw_line(ax, curve_x[index], curve_y[index], **dot_style)
        readout = format_text(
            "{error:.1%}, and the least is {bayes_error:.1%}",
            error=errors[index],
            bayes_error=compute_rates(bayes_threshold)[2],
        )
        draw_readout(self.error_ax, readout)
        draw_readout(self.roc_ax, format_text("finds {rate:.0%}", rate=tpr[index]))


def priors_and_threshold() -> Demo:
    """Return a demo of the Bayes threshold between N(2, 2) and a class of the same variance."""
    return Demo(ThresholdScene())
