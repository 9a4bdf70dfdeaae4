"""Plots of a classifier's errors: outcomes, the confusion matrix and the ROC curve."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.ticker import PercentFormatter
from numpy.typing import ArrayLike

from labcore.locale import format_count, format_plural, format_text
from labcore.plots import marks, style
from labcore.plots.arguments import group_by_class, require_fit, require_two_classes
from labcore.plots.classifiers import (
    compute_log_posterior,
    configure_axes,
    draw_decision_regions,
    select_projection,
)
from labcore.plots.display import set_alt_text
from labcore.stats.classifier import Classifier, select_most_probable
from labcore.stats.evaluation import ConfusionMatrix, ROCCurve, roc_curve
from labcore.stats.inputs import as_sample
lazy from labcore.stats.validation import LeaveOneOut

MAX_ANNOTATED_CLASSES = 15  # with more, a cell of the confusion matrix is too small for its count


def outcomes(fit: Classifier, X: ArrayLike, y: ArrayLike, ax: Axes | None = None) -> Axes:
    """Plot the rows in four colours, by true and predicted class. Markers show the true class.

    Args:
        fit: Two-class result of `lda`, or of `qda` on two variables.
        X: Rows to draw, (n, k). A DataFrame's columns are matched by name.
        y: True labels, (n,), or the name of a column of `X`.
        ax: Target axes. By default, those of a new figure.

    Returns:
        The axes that hold the plot.
    """
    require_fit(fit, "outcomes", "lda", "qda")
    require_two_classes(fit, "outcomes", "decision_regions")
    projection = select_projection(fit, "outcomes")
    correct, misclassified = [], []
    for index, rows in enumerate(group_by_class(fit, X, y)):
        predicted = select_most_probable(fit.predict_proba(rows)) if len(rows) else np.zeros(0)
        correct.append(projection.project_rows(rows[predicted == index]))
        misclassified.append(projection.project_rows(rows[predicted != index]))
    groups, error_count = [*correct, *misclassified], sum(map(len, misclassified))
    # Errors are emphasised, unless there are enough of them to hide the other points.
    size, edge_width = (7.5, 0.5) if error_count <= 200 else (5, 0)
    emphasis = {"alpha": 1, "markeredgecolor": style.FOREGROUND, "markeredgewidth": edge_width}
    styles = [style.class_style(0), style.class_style(1)] + [
        style.class_style(index, size) | emphasis | {"color": colour}
        for index, colour in enumerate((style.PURPLE, style.GREEN))
    ]
    ax = style.ensure_axes(ax, (6.8, 4.2))
    configure_axes(ax, projection, groups)
    draw_decision_regions(ax, fit, projection)
    marks.draw_points(ax, groups, styles)

    names = list(map(style.plain, fit.classes))
    labels = [f"{names[i]} → {names[j]}" for i, j in ((0, 0), (1, 1), (0, 1), (1, 0))]
    handles = [
        Line2D([], [], label=f"{label} ({format_count(len(rows))})", **properties)
        for label, rows, properties in zip(labels, groups, styles, strict=True)
    ]
    style.legend(ax, handles, title=format_text("true → predicted (rows)"))
    alt = format_plural(
        "The four outcomes in four colours: "
        "{error_count} of {count} row falls on the wrong side of the boundary.",
        "The four outcomes in four colours: "
        "{error_count} of {count} rows fall on the wrong side of the boundary.",
        sum(map(len, groups)),
        error_count=error_count,
    )
    return set_alt_text(ax, alt)


def confusion(matrix: ConfusionMatrix | LeaveOneOut | ArrayLike, ax: Axes | None = None) -> Axes:
    """Plot counts by true class (rows) and predicted class, shaded by share of the true class.

    Args:
        matrix: Result of `confusion_matrix` or `leave_one_out`, or counts, (classes, classes).
        ax: Target axes. By default, those of a new figure.

    Returns:
        The axes that hold the plot.
    """
    matrix = _as_confusion_matrix(getattr(matrix, "confusion", matrix))
    counts, class_count = matrix.counts, len(matrix.classes)
    height = min(2.4 + 0.45 * class_count, 8)
    ax = style.ensure_axes(ax, (height + 0.8, height))
    share = counts / counts.sum(axis=1, keepdims=True).clip(1)
    ax.imshow(share, cmap="Blues", vmin=-0.12, vmax=1.15, interpolation="nearest")
    if class_count <= MAX_ANNOTATED_CLASSES:
        for (i, j), count in np.ndenumerate(counts):
            colour = "white" if share[i, j] > 0.65 else style.FOREGROUND if count else style.GREY
            ax.text(j, i, format_count(int(count)), ha="center", va="center", color=colour)
    ticks = range(0, class_count, 1 + class_count // 40)
    names = [style.plain(matrix.classes[i]) for i in ticks]
    rotation: dict[str, Any] = {"rotation": 40, "ha": "right", "rotation_mode": "anchor"}
    labels_overlap = max(map(len, names)) * class_count > 9 * height
    ax.set_xticks(ticks, names, **rotation if labels_overlap else {})
    ax.set_yticks(ticks, names)
    totals = {"errors": counts.sum() - counts.trace(), "total": counts.sum(), "rate": matrix.error}
    ax.set_title(format_text("{errors:,} of {total:,} wrong: {rate:.1%}", **totals))
    ax.set(xlabel=format_text("predicted class"), ylabel=format_text("true class"))
    ax.tick_params(length=0)
    ax.spines[:].set_visible(False)
    alt = format_plural(
        "Confusion matrix of {count} class, with {errors:,} of {total:,} wrong: {rate:.1%}.",
        "Confusion matrix of {count} classes, with {errors:,} of {total:,} wrong: {rate:.1%}.",
        class_count,
        **totals,
    )
    return set_alt_text(ax, alt)


def _as_confusion_matrix(matrix: Any) -> ConfusionMatrix:
    if isinstance(matrix, ConfusionMatrix):
        return matrix
    table = as_sample(matrix, "matrix")
    counts = table.values
    row_count, column_count = counts.shape
    if row_count != column_count or (counts % 1).any() or counts.min() < 0 or not counts.any():
        raise ValueError(
            format_text(
                "matrix is not a square table of counts. From labels, make one with "
                "labcore.confusion_matrix(true, predicted)."
            )
        )
    row_names = [] if table.index is None else list(map(str, table.index))
    if table.named and sorted(row_names) == sorted(table.names):
        counts = counts[[row_names.index(name) for name in table.names]]
    classes = np.array(table.names if table.named else range(row_count))
    return ConfusionMatrix(classes, counts.astype(int))


def roc(
    fit: Classifier | ROCCurve,
    X: ArrayLike | None = None,
    y: ArrayLike | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Plot a ROC curve, with the second class as the positive one.

    Args:
        fit: Result of `roc_curve`, or two-class result of `lda` or `qda`. A dot marks a model's
            own threshold.
        X: For a model, the rows to evaluate it on, (n, k).
        y: For a model, the true labels, (n,), or the name of a column of `X`.
        ax: Target axes. By default, those of a new figure.

    Returns:
        The axes that hold the plot.
    """
    operating_point = None
    if isinstance(fit, ROCCurve):
        curve = fit
    else:
        require_fit(fit, "roc", "lda", "qda", "roc_curve")
        require_two_classes(fit, "roc", "confusion")
        if X is None or y is None:
            raise ValueError(format_text("roc needs X and y for a model. Call roc(fit, X, y)."))
        groups = group_by_class(fit, X, y)
        if not all(map(len, groups)):
            raise ValueError(
                format_text("A ROC curve needs rows of both classes, and y holds one. Add rows.")
            )
        log_odds = [np.diff(compute_log_posterior(fit, rows))[:, 0] for rows in groups]
        curve = roc_curve(np.repeat([0, 1], list(map(len, groups))), np.concatenate(log_odds))
        operating_point = [np.mean(class_odds > 0) for class_odds in log_odds]
    ax = style.ensure_axes(ax, (6.8, 4.0))
    ax.plot([0, 1], [0, 1], color=style.GREY, linestyle=":", label=format_text("guessing"))
    label = format_text("area {area:.3f}", area=curve.area)
    ax.plot(curve.false_positive_rate, curve.true_positive_rate, color=style.BLUE, label=label)
    if operating_point:
        ax.plot(*operating_point, "o", color=style.RED, label=format_text("the model's threshold"))
    negative, positive = map(style.plain, fit.classes)
    ax.set(
        xlabel=format_text("{negative} taken for {positive}", negative=negative, positive=positive),
        ylabel=format_text("{positive} found", positive=positive),
        aspect="equal",
    )
    ax.xaxis.set_major_formatter(PercentFormatter(1))
    ax.yaxis.set_major_formatter(PercentFormatter(1))
    style.legend(ax)
    alt = format_text(
        "ROC curve for finding class {positive}, with area {area:.3f}.",
        positive=fit.classes[1],
        area=curve.area,
    )
    return set_alt_text(ax, alt)
