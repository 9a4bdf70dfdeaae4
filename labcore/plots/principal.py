"""Plots of principal components."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, PercentFormatter
from matplotlib.transforms import Bbox
from numpy.typing import ArrayLike

from labcore.locale import format_plural, format_text
from labcore.plots import marks, style
from labcore.plots.arguments import get_component_indices, group_by_label, read_rows, require_fit
from labcore.plots.display import set_alt_text
from labcore.stats.inputs import Array
from labcore.stats.principal import PCA

MAX_BARS = 30
MAX_ARROWS = 15
LABEL_FONT_SIZE = 9  # points


def scree(fit: PCA, ax: Axes | None = None) -> Axes:
    """Plot each component's share of the variance as a bar, and the cumulative share as a line.

    Args:
        fit: Result of `pca`. The first 30 components are drawn.
        ax: Target axes. By default, those of a new figure.

    Returns:
        The axes that hold the plot.
    """
    require_fit(fit, "scree", "pca")
    ax = style.ensure_axes(ax, (6.0, 3.6))
    shares = fit.share[:MAX_BARS]
    positions = np.arange(1, len(shares) + 1)
    bars = ax.bar(positions, shares, color=style.BLUE, label=format_text("share"))
    (line,) = ax.plot(
        positions, shares.cumsum(), "o-", color=style.RED, ms=4, label=format_text("running total")
    )
    if len(shares) <= 8:
        for label in ax.bar_label(bars, fmt="{:.1%}", padding=6, size="small"):
            label.set_path_effects(marks.TEXT_OUTLINE)
    if len(fit.share) > MAX_BARS:
        x_label = format_text(
            "principal component (the first {drawn_count} of {total_count})",
            drawn_count=MAX_BARS,
            total_count=len(fit.share),
        )
    else:
        x_label = format_text("principal component")
    ax.set(xlabel=x_label, ylabel=format_text("share of the variance"), ylim=(0, 1.08))
    ax.set_xlim(0.4, len(shares) + 0.6)
    ax.xaxis.set_major_locator(MaxNLocator(14, integer=True, min_n_ticks=1, steps=[1, 2, 5]))
    ax.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    style.legend(ax, [bars, line])  # type: ignore[list-item]
    alt = format_text(
        "Scree plot: the leading components hold {shares} of the variance.",
        shares=", ".join(f"{share:.0%}" for share in shares[:3]),
    )
    return set_alt_text(ax, alt)


def biplot(
    fit: PCA,
    X: ArrayLike,
    y: ArrayLike | None = None,
    ax: Axes | None = None,
    *,
    components: Sequence[int] = (1, 2),
) -> Axes:
    """Plot the scores on two components, and the 15 longest loadings as arrows.

    The arrows share one scale, chosen to fill the plot.

    Args:
        fit: Result of `pca`, with at least two components.
        X: Rows to draw, (n, k). A DataFrame's columns are matched by name.
        y: Labels that select the markers, (n,), or the name of a column of `X`.
        ax: Target axes. By default, those of a new figure.
        components: The components of the x and y axes, counted from 1.

    Returns:
        The axes that hold the plot.
    """
    require_fit(fit, "biplot", "pca")
    if len(fit.share) < 2:
        raise ValueError(
            format_text("A biplot needs two components. Fit pca to at least 2 variables.")
        )
    indices = get_component_indices(components, len(fit.share))
    loadings = fit.loadings[:, indices]
    groups = {None: read_rows(fit, X)} if y is None else group_by_label(fit, X, y)
    scores = [fit.transform(rows)[:, indices] for rows in groups.values()]
    ax = style.ensure_axes(ax, (7.2, 4.4))
    marks.draw_points(ax, scores, size=0.85)

    lengths = np.linalg.norm(loadings, axis=1)
    drawn_indices = np.argsort(-lengths.round(12), kind="stable")[:MAX_ARROWS]
    max_arrow_length = 2.2 * np.sqrt(fit.variances[indices].max())
    tips = loadings[drawn_indices] * max_arrow_length / (lengths.max() or 1)
    ax.update_datalim([*(1.1 * tips), (0, 0)])
    for tip in tips:
        marks.draw_arrow(ax, (0, 0), tip, style.FOREGROUND, 1.1)
    _label_arrows(ax, tips, [fit.names[j] for j in drawn_indices])

    x_label, y_label = (
        format_text("PC{number} ({share:.1%})", number=j + 1, share=fit.share[j]) for j in indices
    )
    ax.set(xlabel=x_label, ylabel=y_label)
    ax.set_aspect("equal", adjustable="datalim")
    if len(lengths) > MAX_ARROWS:
        title = format_plural(
            "the {drawn_count} longest of {count} arrow",
            "the {drawn_count} longest of {count} arrows",
            len(lengths),
            drawn_count=MAX_ARROWS,
        )
        ax.set_title(title, loc="right", size=9)
    if y is not None:
        style.legend(ax, style.create_class_handles(groups))
    alt = format_text(
        "Biplot: the rows and variables on two components that hold {share:.0%} of the variance.",
        share=fit.share[indices].sum(),
    )
    return set_alt_text(ax, alt)


def _label_arrows(ax: Axes, tips: Array, names: Sequence[str]) -> None:
    """Draw each name at its arrow's tip, offset vertically until it overlaps no other."""
    size_in_points = np.array(ax.bbox.size) * 72 / ax.figure.dpi * 0.9  # the layout is not final
    units_per_point = (1.1 * np.array(ax.dataLim.size) / size_in_points).max()
    occupied_boxes = [Bbox([tip - units_per_point, tip + units_per_point]) for tip in tips]
    offsets = sorted(np.arange(-len(tips), len(tips) + 0.5, 0.5), key=lambda x: abs(x - 0.1))
    properties: dict[str, Any] = {"ha": "center", "va": "center", "size": LABEL_FONT_SIZE}
    properties |= {"path_effects": marks.TEXT_OUTLINE, "zorder": 4}
    for tip, name in zip(tips, names, strict=True):
        size = np.array([0.58 * len(name), 1.2]) * LABEL_FONT_SIZE * units_per_point
        signs = np.where(tip < 0, -1, 1)
        direction = tip / (np.hypot(*tip) or 1)
        preferred_centre = tip + np.clip(2 * direction, -1, 1) * (size / 2 + 3 * units_per_point)
        for offset in offsets:
            centre = preferred_centre + [0, offset * signs[1] * size[1]]
            box = Bbox([centre - size / 2, centre + size / 2])
            if not box.count_overlaps(occupied_boxes):
                break
        occupied_boxes.append(box)
        ax.update_datalim(box.corners())
        ax.text(centre[0], centre[1], style.plain(name), **properties)
        if abs(offset) >= 1:
            label_edge = centre - [signs[0] * size[0] / 2, 0]
            ax.plot(*np.transpose([tip, label_edge]), color=style.GREY, linewidth=0.6)
    ax.autoscale_view()
