"""Plots of a fitted classifier: its scores and its decision regions."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike

from labcore.locale import format_text
from labcore.plots import marks, style
from labcore.plots.arguments import get_component_indices, group_by_class, require_fit
from labcore.plots.display import set_alt_text
from labcore.stats.classifier import Classifier
from labcore.stats.inputs import Array
from labcore.stats.linear import LDA
from labcore.stats.messages import format_list
from labcore.stats.pencil import orient_vectors, solve_eigenproblem


class Projection(NamedTuple):
    """A plane in the space of the k variables, with coordinates on it."""

    axis_labels: tuple[str, str]
    origin: Array  # (k,)
    directions: Array  # (k, 2): the row x has the coordinates (x − origin)·directions
    basis: Array  # (2, k): the coordinates u denote the row origin + u·basis

    def project_rows(self, rows: Array) -> Array:
        """Return the coordinates, (n, 2), of `rows`, (n, k)."""
        return (rows - self.origin) @ self.directions


def build_identity_projection(fit: Classifier) -> Projection:
    """Return the plane of a model that has two variables."""
    x_label, y_label = map(style.plain, fit.names)
    return Projection((x_label, y_label), np.zeros(2), np.eye(2), np.eye(2))


def build_discriminant_projection(fit: LDA, components: Sequence[int] = (1, 2)) -> Projection:
    """Return the plane of two discriminants, on which the pooled covariance is I."""
    first, second = get_component_indices(components, max(len(fit.share), 2))
    if len(fit.share) > 1:
        directions = fit.scaling
        labels = [
            format_text("LD{number} ({share:.1%})", number=j + 1, share=share)
            for j, share in enumerate(fit.share)
        ]
    else:
        directions = np.column_stack([fit.scaling, _compute_residual_direction(fit)])
        labels = [
            format_text("LD1 (all of the separation)"),
            format_text("the widest spread that is left (no separation)"),
        ]
    directions, axis_labels = directions[:, [first, second]], (labels[first], labels[second])
    return Projection(
        axis_labels, fit.priors @ fit.means, directions, directions.T @ fit.covariance
    )


def _compute_residual_direction(fit: LDA) -> Array:
    """Return the first principal direction of the standardised variables' residuals on LD1."""
    std = np.sqrt(fit.covariance.diagonal())
    inverse_std = np.where(std > 1e-12 * abs(fit.means).max(axis=0), 1 / std.clip(1e-300), 0)
    ld1 = fit.scaling[:, 0]
    ld1_correlations = fit.covariance @ ld1 * inverse_std
    correlation = fit.covariance * np.outer(inverse_std, inverse_std)
    residual_covariance = correlation - np.outer(ld1_correlations, ld1_correlations)
    variances, vectors = solve_eigenproblem(residual_covariance)
    if variances[0] < 1e-9:
        raise ValueError(
            format_text("A plane needs two variables, and fit uses one. Use projection_histograms.")
        )
    direction = orient_vectors(vectors)[:, 0]
    return (direction * inverse_std - ld1 * (ld1_correlations @ direction)) / np.sqrt(variances[0])


def select_projection(
    fit: Classifier, function_name: str, components: Sequence[int] | None = None
) -> Projection:
    """Return the plane on which `fit`'s regions are drawn. A QDA must have two variables."""
    if components is not None:
        require_fit(fit, f"{function_name}(components=...)", "lda")
    elif len(fit.names) == 2:
        return build_identity_projection(fit)
    if isinstance(fit, LDA):
        return build_discriminant_projection(fit, (1, 2) if components is None else components)
    raise ValueError(
        format_text(
            "{function} can draw qda for 2 variables, and fit has {variable_count}. "
            "Fit qda to two columns, or to the first two discriminant scores of lda.",
            function=function_name,
            variable_count=len(fit.names),
        )
    )


def configure_axes(ax: Axes, projection: Projection, groups: list[Array]) -> None:
    """Label `ax`, and fix its limits around `groups`, each of shape (n_group, 2)."""
    points = np.vstack(groups)
    low, high = points.min(axis=0), points.max(axis=0)
    half_range = np.where(high > low, 0.57 * (high - low), 1)
    # Angles are meaningful between discriminants, but not between variables in different units.
    if len(projection.origin) > 2 or half_range.max() < 3 * half_range.min():
        half_range = np.maximum(half_range, 0.6 * half_range.max())
        ax.set_aspect("equal")
    xlim, ylim = np.transpose([(low + high) / 2 - half_range, (low + high) / 2 + half_range])
    x_label, y_label = projection.axis_labels
    ax.set(xlim=xlim, ylim=ylim, xlabel=x_label, ylabel=y_label)


def draw_decision_regions(
    ax: Axes, fit: Classifier, projection: Projection, grid_size: int = 200
) -> None:
    """Fill `ax` by predicted class, evaluated on a grid of `grid_size` × `grid_size` points."""
    # The grid exceeds the limits, so that the only visible outlines are decision boundaries.
    fractions = np.linspace(-0.02, 1.02, grid_size)
    x, y = (low + (high - low) * fractions for low, high in (ax.get_xlim(), ax.get_ylim()))
    grid_points = np.stack(np.meshgrid(x, y), axis=-1).reshape(-1, 2)
    scores = compute_log_posterior(fit, projection.origin + grid_points @ projection.basis)
    marks.draw_regions(ax, x, y, scores.reshape(grid_size, grid_size, -1))


def compute_log_posterior(fit: Classifier, rows: Array) -> Array:
    """Return log posteriors, (n, classes), which do not saturate far from the boundary."""
    return np.log(fit.predict_proba(rows).clip(1e-300))


def compute_threshold(fit: LDA) -> float:
    """Return the LD1 score above which a two-class `fit` predicts its second class."""
    first, second = fit.transform(fit.means)[:, 0]
    return (first + second) / 2 + np.log(fit.priors[0] / fit.priors[1]) / (second - first)


def decision_regions(
    fit: Classifier,
    X: ArrayLike,
    y: ArrayLike,
    ax: Axes | None = None,
    *,
    components: Sequence[int] | None = None,
) -> Axes:
    """Plot the rows by true class, on a background coloured by predicted class.

    Args:
        fit: Result of `lda`, or of `qda` on two variables. An LDA of more than two variables is
            drawn on the plane of its first two discriminants.
        X: Rows to draw, (n, k). A DataFrame's columns are matched by name.
        y: True labels, (n,), or the name of a column of `X`.
        ax: Target axes. By default, those of a new figure.
        components: Another pair of discriminants of an LDA, counted from 1.

    Returns:
        The axes that hold the plot.
    """
    require_fit(fit, "decision_regions", "lda", "qda")
    projection = select_projection(fit, "decision_regions", components)
    groups = [projection.project_rows(rows) for rows in group_by_class(fit, X, y)]
    ax = style.ensure_axes(ax, (6.8, 4.2))
    configure_axes(ax, projection, groups)
    draw_decision_regions(ax, fit, projection)
    marks.draw_points(ax, groups)
    if isinstance(fit, LDA) and len(fit.share) > 2:
        title = format_text("regions where the other discriminants are zero")
        ax.set_title(title, loc="right", size=9)
    style.legend(ax, style.create_class_handles(fit.classes))
    alt = format_text(
        "The regions that {method} gives to the classes {classes}.",
        method=type(fit).__name__,
        classes=format_list(fit.classes),
    )
    return set_alt_text(ax, alt)


def discriminant_plane(
    fit: LDA,
    X: ArrayLike,
    y: ArrayLike,
    ax: Axes | None = None,
    *,
    components: Sequence[int] = (1, 2),
) -> Axes:
    """Plot the scores on two discriminants, with each class's mean and 95% ellipse.

    Args:
        fit: Result of `lda`. Two classes have one discriminant; the second axis is then the first
            principal component of the standardised variables' residuals on it.
        X: Rows to draw, (n, k). A DataFrame's columns are matched by name.
        y: True labels, (n,), or the name of a column of `X`.
        ax: Target axes. By default, those of a new figure.
        components: The discriminants of the x and y axes, counted from 1.

    Returns:
        The axes that hold the plot.
    """
    require_fit(fit, "discriminant_plane", "lda")
    projection = build_discriminant_projection(fit, components)
    groups = [projection.project_rows(rows) for rows in group_by_class(fit, X, y)]
    ax = style.ensure_axes(ax, (6.8, 4.2))
    marks.draw_points(ax, groups)
    for index, scores in enumerate(groups):
        if len(scores) > 2:
            mean = scores.mean(axis=0)
            marks.draw_ellipse(ax, mean, np.cov(scores.T), style.get_class_colour(index))
            ax.plot(*mean, "+", color=style.FOREGROUND, markersize=10)
    ax.set(xlabel=projection.axis_labels[0], ylabel=projection.axis_labels[1])
    ax.set_aspect("equal", adjustable="datalim")
    style.legend(ax, style.create_class_handles(fit.classes))
    alt = format_text(
        "The discriminant plane, with points and an ellipse for the classes {classes}.",
        classes=format_list(fit.classes),
    )
    return set_alt_text(ax, alt)


def projection_histograms(fit: LDA, X: ArrayLike, y: ArrayLike, ax: Axes | None = None) -> Axes:
    """Plot each class's scores on the first discriminant and, for two classes, the threshold.

    Args:
        fit: Result of `lda`.
        X: Rows to draw, (n, k). A DataFrame's columns are matched by name.
        y: True labels, (n,), or the name of a column of `X`.
        ax: Target axes. By default, those of a new figure.

    Returns:
        The axes that hold the plot.
    """
    require_fit(fit, "projection_histograms", "lda")
    centre = fit.priors @ fit.means
    class_scores = [(rows - centre) @ fit.scaling[:, 0] for rows in group_by_class(fit, X, y)]
    all_scores = np.concatenate(class_scores)
    edges = np.histogram_bin_edges(all_scores, int(np.clip(2 * np.sqrt(len(all_scores)), 12, 80)))
    counts = [np.histogram(scores, edges)[0] for scores in class_scores]
    ax = style.ensure_axes(ax, (6.8, 3.4))
    marks.draw_histograms(ax, counts, edges)
    handles, classes = style.create_class_handles(fit.classes), format_list(fit.classes)
    if len(fit.classes) == 2:
        threshold = compute_threshold(fit)
        marks.draw_threshold(ax, threshold)
        label = format_text("threshold {threshold:z.2f}", threshold=threshold)
        handles.append(Line2D([], [], color=style.FOREGROUND, linestyle="--", label=label))
        alt = format_text(
            "Histograms of LD1 for the classes {classes}, with the threshold {threshold:z.2f}.",
            classes=classes,
            threshold=threshold,
        )
    else:
        alt = format_text("Histograms of LD1 for the classes {classes}.", classes=classes)
    ax.autoscale_view()
    ax.set(xlabel=format_text("score on LD1"), ylabel=format_text("rows"))
    ax.set_ylim(0, 1.18 * np.max(counts))
    ax.yaxis.set_major_locator(MaxNLocator(6, integer=True, steps=[1, 2, 5]))
    style.legend(ax, handles)
    return set_alt_text(ax, alt)
