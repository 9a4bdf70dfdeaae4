"""The lab's figure: two simulated samples in four panels."""

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from labcore import ports
from labcore.locale import format_plural, format_text
from labcore.plots import style
from labcore.plots.samples import draw_clouds, draw_plane, label_plane
from labcore.stats.inputs import as_numbers


def modelir(
    a_x: ArrayLike | None = None,
    S_x: ArrayLike | None = None,
    a_y: ArrayLike | None = None,
    S_y: ArrayLike | None = None,
    n: int | tuple[int, int] = 100,
    rng: int | np.random.Generator | None = None,
) -> Figure:
    """Simulate X from N(a_x, S_x) and Y from N(a_y, S_y), and plot them in four panels.

    Each omitted mean or covariance is that of `ports.lab_parameters`.

    Args:
        a_x: Mean of X, (k,).
        S_x: Covariance of X, (k, k).
        a_y: Mean of Y, (k,).
        S_y: Covariance of Y, (k, k).
        n: Row count of each sample, or a pair of row counts.
        rng: Seed or generator. By default, each call simulates different samples.

    Returns:
        A 2×2 figure: the samples in their first three variables, then on the planes of `factor1`
        (of both samples together), `discr0` and `discr1`.
    """
    arguments = zip((a_x, S_x, a_y, S_y), ports.lab_parameters(), strict=True)
    a_x, S_x, a_y, S_y = (default if value is None else value for value, default in arguments)
    sizes = as_numbers(n, "n")
    if len(sizes) > 2:
        raise ValueError(
            format_text(
                "n has length {length}. Give one size, or a pair of sizes.", length=len(sizes)
            )
        )
    ports.modl(a_x, S_x, 0, rng)  # validates rng, and consumes no random numbers
    generator = np.random.default_rng(rng)
    X = ports.modl(a_x, S_x, sizes[0], generator)
    Y = ports.modl(a_y, S_y, sizes[-1], generator)
    *scatter_factors, r = ports.discr0(X, Y)
    *principal_factors, q = ports.factor1(np.vstack([X, Y]))
    planes = (
        (format_text("factor1: principal, q = {q:.2f}", q=q), principal_factors),
        (format_text("discr0: total scatter, r = {r:.2f}", r=r), scatter_factors),
        (format_text("discr1: centres"), ports.discr1(X, Y)),
    )

    alt = format_text(
        "Sample X in blue stars and sample Y in orange squares, in four panels: "
        "in space, and on the planes of factor1, discr0 and discr1."
    )
    figure = style.create_figure(alt, (8.4, 7.0))
    names = [f"x{j + 1}" for j in range(min(X.shape[1], 3))]
    ax = draw_clouds(figure.add_subplot(2, 2, 1), X[:, :3], Y[:, :3], names)
    ax.set_title(format_text("The two clouds"))
    for index, (title, (c, d)) in enumerate(planes, start=2):
        ax = style.hide_spines(figure.add_subplot(2, 2, index))
        draw_plane(ax, X, Y, c, d)
        label_plane(ax, title)
        ax.set_aspect("equal", adjustable="datalim")
    handles = style.create_class_handles(
        format_plural("{name}, {count} row", "{name}, {count} rows", len(sample), name=name)
        for name, sample in (("X", X), ("Y", Y))
    )
    style.add_figure_legend(figure, handles)
    return figure
