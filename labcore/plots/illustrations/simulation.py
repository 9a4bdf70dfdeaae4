"""Lesson 3: from standard normal noise to a sample with a given covariance."""

from collections.abc import Mapping

import numpy as np
from matplotlib.figure import Figure

from labcore.locale import format_plural, format_text
from labcore.plots import marks, style
from labcore.plots.illustrations.common import (
    DOT_STYLE,
    create_panel_row,
    draw_origin_lines,
    label_bill_axes,
)
from labcore.stats.inputs import Array
from labcore.stats.pencil import solve_eigenproblem

REPEAT_COUNT = 20  # samples averaged for each point of an error curve


def against_ellipse(attempts: Mapping[str, Array], a: Array, S: Array) -> Figure:
    """Return a figure of each sample with the 95% ellipse of N(a, S).

    Args:
        attempts: Simulated bill lengths and depths, (n, 2), by panel title.
        a: Target mean, (2,).
        S: Target covariance, (2, 2).
    """
    alt = format_text(
        "Simulated points and the ellipse that they should fill: {titles}.",
        titles="; ".join(attempts),
    )
    height = 3.0 if len(attempts) > 1 else 3.6
    figure, axes = create_panel_row(len(attempts), alt, height, sharey=True)
    half_range = 4.5 * np.sqrt(np.diag(S))
    xlim, ylim = np.transpose([a - half_range, a + half_range])
    for ax, (title, X) in zip(axes, attempts.items(), strict=True):
        ax.plot(*X.T, markersize=3, alpha=0.5, **DOT_STYLE)
        marks.draw_ellipse(ax, a, S, style.FOREGROUND)
        ax.set(xlim=xlim, ylim=ylim, title=title, aspect="equal")
        label_bill_axes(ax)
        ax.label_outer()
    return figure


def stretch_and_turn(Z: Array, S: Array) -> Figure:
    """Return a figure of noise, scaled by the roots of the eigenvalues of `S`, and then rotated.

    Args:
        Z: Standard normal sample, (n, 2).
        S: Target covariance, (2, 2).
    """
    alt = format_text("A round cloud is stretched along the horizontal axis, and then turned.")
    figure, axes = create_panel_row(3, alt, 3.0, sharey=True)
    eigenvalues, V = solve_eigenproblem(S)
    c = V[:, 0] * np.sign(V[0, 0])
    scaling, rotation = np.diag(np.sqrt(eigenvalues)), np.array([c, [-c[1], c[0]]])
    transforms = (
        (format_text("noise, $Z$"), np.eye(2)),
        (format_text(r"stretched, $Z\Lambda^{1/2}$"), scaling),
        (format_text(r"turned, $Z\Lambda^{1/2}V^\mathsf{T}$"), scaling @ rotation),
    )
    for ax, (title, R) in zip(axes, transforms, strict=True):
        draw_origin_lines(ax)
        ax.plot(*(Z @ R).T, markersize=3, alpha=0.35, **DOT_STYLE)
        marks.draw_ellipse(ax, np.zeros(2), R.T @ R, style.FOREGROUND)
        for axis in R:
            marks.draw_arrow(ax, (0, 0), 2.4 * axis, style.RED, 2)
        ax.set(xlim=(-8, 8), ylim=(-6, 6), aspect="equal", title=title)
        ax.set_xlabel(format_text("first column"))
    axes[0].set_ylabel(format_text("second column"))
    return figure


def error_by_size(roots: Mapping[str, Array], S: Array) -> Figure:
    """Return a figure of the largest error in the covariance of Z·R against the row count of Z.

    Args:
        roots: Candidate root R, (k, k), by legend label.
        S: Target covariance, (k, k).
    """
    alt = format_text(
        "On logarithmic axes, the error of the right root falls steadily and the other levels off."
    )
    figure, ax = style.subplots(alt=alt, size=(6.8, 3.6))
    rng = np.random.default_rng(0)
    sizes = np.geomspace(10, 10**5, 9).astype(int)
    noise_covariances = np.array(
        [np.cov(rng.standard_normal((len(S), n))) for n in np.repeat(sizes, REPEAT_COUNT)]
    )
    for index, (name, R) in enumerate(roots.items()):
        errors = np.abs(R.T @ noise_covariances @ R - S).max(axis=(1, 2))
        properties = style.class_style(index, 6) | {"linestyle": "-"}
        ax.loglog(sizes, errors.reshape(-1, REPEAT_COUNT).mean(axis=1), label=name, **properties)
    label = format_text(r"slope of $1/\sqrt{n}$")
    ax.loglog(sizes, 3 / np.sqrt(sizes), ":", color=style.GREY, label=label)
    ax.set_xlabel(format_text("number of rows, n"))
    ax.set_ylabel(format_text("largest error in the covariance"))
    title = format_plural(
        "Average of {count} sample of each size",
        "Average of {count} samples of each size",
        REPEAT_COUNT,
    )
    ax.set_title(title, size="medium")
    style.legend(ax)
    return figure
