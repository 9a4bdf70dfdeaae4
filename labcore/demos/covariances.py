"""Demo of LDA against QDA, as one class's covariance departs from the other's."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from labcore.demos.widget import Demo
from labcore.locale import Message, format_text
from labcore.plots import marks, style
from labcore.plots.classifiers import build_identity_projection, draw_decision_regions
from labcore.plots.demos.scene import Scene, Slider, add_panel
from labcore.stats.classifier import Classifier
from labcore.stats.inputs import Array
from labcore.stats.linear import lda
from labcore.stats.quadratic import qda

MAX_TRAINING_ROWS = 200  # of each class
TEST_ROW_COUNT = 5000  # of each class; the true error is estimated on them
AXIS_LIMITS = (-6, 6)


def compute_covariance_root(axis_ratio: float, degrees: float) -> Array:
    """Return R, (2, 2), that maps the unit circle to a rotated ellipse of the same area."""
    cos, sin = marks.compute_unit_vector(degrees)
    return np.diag([axis_ratio**0.5, axis_ratio**-0.5]) @ [[cos, sin], [-sin, cos]]


def compute_error_rate(fit: Classifier, groups: list[Array]) -> float:
    """Return the share of misclassified rows in two classes' `groups` of equal size."""
    return float(np.mean([fit.predict_proba(rows)[:, j] < 0.5 for j, rows in enumerate(groups)]))


class CovarianceScene(Scene):
    question = Message(
        "covariance_question",
        "QDA can draw every boundary that LDA can, and more. Can it ever do worse?",
    )
    alt = Message(
        "covariance_alt",
        "The regions of LDA and of QDA for one sample, with their training and true errors.",
    )
    controls = {
        "stretch": Slider(Message("stretch_label", "stretch of Y"), 6.0, 1, 8, 0.1),
        "rotation": Slider(Message("rotation_label", "turn of Y, °"), 30, 0, 180, 5, "d"),
        "size": Slider(Message("size_label", "size of Y"), 1.0, 0.3, 2.5, 0.05, ".2f"),
        "distance": Slider(Message("distance_label", "distance"), 1.0, 0, 5, 0.1),
        "n": Slider(
            Message("class_size_label", "rows in each class"), 100, 4, MAX_TRAINING_ROWS, 1, "d"
        ),
    }
    presets = {
        Message("unequal_covariances", "Unequal covariances"): {},
        Message("equal_covariances", "Equal covariances"): {"stretch": 1.0, "distance": 2.0},
        Message("equal_few_rows", "Equal, and few rows"): {"stretch": 1.0, "distance": 2.0, "n": 5},
        Message("concentric", "One inside the other"): {"stretch": 1, "size": 2.5, "distance": 0},
    }

    def sample(self, seed: int) -> None:
        generator = np.random.default_rng(seed)
        self.training_noise = generator.standard_normal((2, MAX_TRAINING_ROWS, 2))
        self.test_noise = generator.standard_normal((2, TEST_ROW_COUNT, 2))

    def lay_out(self, figure: Figure) -> None:
        self.panels = []
        for left, title in ((92, "LDA"), (532, "QDA")):
            ax = add_panel(figure, left, 30, 360, 360, title=title, xlim=AXIS_LIMITS)
            ax.set(ylim=AXIS_LIMITS, xticks=[-4, 0, 4], yticks=[-4, 0, 4], ylabel="x2")
            ax.set_xlabel("x1", loc="right", labelpad=-9)
            ax.spines[:].set_position(("outward", 0.5))  # or the regions would cover them
            error_ax = add_panel(figure, left + 25, 450, 335, 72, title=format_text("Error"))
            error_ax.set(xlim=(0, 0.7), ylim=(1.5, -0.5), xticks=[0, 0.2, 0.4, 0.6])
            error_ax.set_yticks([0, 1], [format_text("training"), format_text("true")])
            error_ax.xaxis.set_major_formatter(PercentFormatter(1))
            self.panels.append((ax, error_ax))
        options: dict[str, Any] = {"loc": "lower right", "bbox_to_anchor": (1, 1), "ncols": 2}
        options |= {"borderpad": 0, "borderaxespad": 0.2, "handletextpad": 0}
        ax.legend(handles=style.create_class_handles("XY"), frameon=False, **options)

    def draw(self, stretch: float, rotation: float, size: float, distance: float, n: int) -> None:
        means = np.array([[-distance / 2, 0], [distance / 2, 0]])[:, None]
        roots = np.array([np.eye(2), size * compute_covariance_root(stretch, rotation)])
        groups = list(means + self.training_noise[:, :n] @ roots)
        test_groups = list(means + self.test_noise @ roots)
        rows, labels = np.vstack(groups), np.repeat([0, 1], n)
        lda_fit, qda_fit = lda(rows, labels), qda(rows, labels)
        fits = ((lda_fit, [lda_fit.covariance] * 2), (qda_fit, list(qda_fit.covariances)))
        for (ax, error_ax), (fit, covariances) in zip(self.panels, fits, strict=True):
            draw_decision_regions(ax, fit, build_identity_projection(fit), grid_size=56)
            marks.draw_points(ax, groups, size=0.85 if n > 30 else 1.2)
            for index, (mean, covariance) in enumerate(zip(fit.means, covariances, strict=True)):
                marks.draw_ellipse(ax, mean, covariance, style.get_class_colour(index))
            errors = [compute_error_rate(fit, groups), compute_error_rate(fit, test_groups)]
            marks.draw_bars(error_ax, errors, [style.GREY, style.RED])
            for position, error in enumerate(errors):
                x = min(error + 0.01, 0.6)
                marks.draw_text(error_ax, x, position, f"{error:.1%}", va="center", size=10.5)


def lda_against_qda() -> Demo:
    """Return a demo of LDA and QDA on one simulated sample.

    X is N(a, I). The controls stretch, rotate and scale the covariance of Y.
    """
    return Demo(CovarianceScene())
