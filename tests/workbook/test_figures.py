"""A figure is judged by its points, the order of its panels, its markers and its labels."""

import numpy as np
import pytest
from matplotlib.figure import Figure
from students import judge_source

from labcore.workbook.probe import get_scatter_coordinates_3d
from labcore.workbook.results import Status

PANELS = """
from matplotlib.figure import Figure
figure = Figure()
X, Y = data.pair
def add_panel(u, v, style="scatter", label="factor"):
    ax = figure.add_subplot(1, 3, len(figure.axes) + 1, xlabel=label, ylabel=label)
    Z, is_y = centre(np.r_[X, Y]), np.repeat([0, 1], [len(X), len(Y)])
    if style == "scatter":
        ax.scatter(Y @ u, Y @ v), ax.scatter(X @ u, X @ v)
    if style == "plot":
        ax.plot(X @ u, X @ v, "*"), ax.plot(Y @ u, Y @ v, "s"), ax.axhline(0)
    if style == "stacked":
        ax.scatter(Z @ u, Z @ v, c=is_y)
    if style == "shuffled":
        order = np.random.default_rng(0).permutation(len(Z))
        ax.scatter(Z[order] @ u, Z[order] @ v, c=is_y[order])
    if style == "one colour":
        ax.scatter(Z @ u, Z @ v)
    if style == "equal styles":
        ax.scatter(X @ u, X @ v, c="k"), ax.scatter(Y @ u, Y @ v, c="k")
    if style == "wrong split":
        ax.scatter(Z[:20] @ u, Z[:20] @ v), ax.scatter(Z[20:] @ u, Z[20:] @ v)
    if style == "sorted":
        ax.scatter(np.sort(Z @ u), np.sort(Z @ v), c=is_y)
    if style == "line":
        ax.plot(X @ u, X @ v), ax.plot(Y @ u, Y @ v)
    if style == "loop":
        for A, marker in (X, "*"), (Y, "s"):
            [ax.plot(x @ u, x @ v, marker) for x in A]
            ax.plot(np.mean(A @ u), np.mean(A @ v), "+")
    if style == "X twice":
        ax.scatter(X @ u, X @ v), ax.scatter(X @ u, X @ v)
    return ax
"""
PLANES = "(p1, p2, _), (c, d, _) = factor1(np.r_[X, Y]), discr0(X, Y)\n"
AXES_3D = """
X, Y = modl(*data.simulation[:2], 100, 1), modl(*data.simulation[2:4], 100, 2)
axes_3d = figure.add_subplot(1, 3, 1, projection="3d", xlabel="x", ylabel="y", zlabel="z")
"""


@pytest.mark.parametrize(
    ("source", "fraction"),
    [
        ("add_panel(p1, p2), add_panel(c, d)", 1),
        ("add_panel(p2, -p1, 'stacked'), add_panel(-c, 3 * d, 'plot')", 1),
        ("add_panel(p1, p2), add_panel(*labcore.discr0(X, Y, 'covariance')[:2])", 1),
        ("add_panel(p1, p2); figure = add_panel(c, d)", 1),
        ("add_panel(p1, p2), add_panel(c, d, 'loop')", 1),
        ("add_panel(p1, p2, 'shuffled'), add_panel(-d, c.round(3), 'shuffled')", 1),
        ("pass", 0),
        ("add_panel(*np.eye(len(c))[:2]), add_panel(*np.eye(len(c))[2:4])", 0),
        ("add_panel(p1, p2, 'sorted'), add_panel(c, d, 'sorted')", 0),
        ("add_panel(p1, p2, 'line'), add_panel(c, d, 'line')", 0),
        ("add_panel(p1, p2)", 0.5),
        ("add_panel(p1, p2), add_panel(c, c)", 0.5),
        ("add_panel(p1, p2), add_panel(c, d, 'X twice')", 0.5),
        ("add_panel(*factor1(X)[:2]), add_panel(c, d)", 0.5),
    ],
)
def test_two_planes(source, fraction):
    assert judge_source("02.planes", PANELS + PLANES + source).fraction == fraction


@pytest.mark.parametrize(
    ("source", "mistake", "fraction"),
    [
        ("add_panel(p1, p2), add_panel(c, d, label='')", "axes not labelled", 0.75),
        ("add_panel(p1, p2, label='...'), add_panel(c, d, label=' ')", "axes not labelled", 0.5),
        ("add_panel(c, d), add_panel(p1, p2)", "panels out of order", 0.5),
        ("add_panel(p1, p2), add_panel(c, d, 'one colour')", "samples not told apart", 0.75),
        ("add_panel(p1, p2), add_panel(c, d, 'equal styles')", "samples not told apart", 0.75),
        ("add_panel(p1, p2), add_panel(c, d, 'wrong split')", "samples not told apart", 0.75),
    ],
)
def test_right_points_with_a_wrong_presentation_earn_part(source, mistake, fraction):
    result = judge_source("02.planes", PANELS + PLANES + source)
    assert (result.status, result.mistake, result.fraction) == (Status.FAILED, mistake, fraction)


@pytest.mark.parametrize(
    ("source", "fraction"),
    [
        ("[ax.scatter(*z, color='C0') for z in Z], ax.scatter(0, 0, marker='+')", 1),
        ("ax.scatter(*Z[np.argsort(Z[:, 1])].T), ax.scatter(*Z[:3].T, color='r')", 1),
        ("ax.scatter(*np.sort(Z, axis=0).T)", 0),
        ("ax.scatter(Z[:, 0], np.roll(Z[:, 1], 1))", 0),
        ("ax.scatter(*Z[1:].T)", 0),
        ("ax.scatter(*Z.T, visible=False)", 0),
    ],
)
def test_points_are_compared_as_pairs(source, fraction):
    setup = "ax = figure.add_subplot(xlabel='c', ylabel='d')\n"
    setup += "Z = centre(data.sample) @ np.column_stack(factor1(data.sample)[:2])\n"
    assert judge_source("01.plane", PANELS + setup + source).fraction == fraction


@pytest.mark.parametrize("second_axis", ["np.eye(3)[0]", "p2", "c + d"])
def test_the_second_discriminant_axis_must_be_an_eigenvector(second_axis):
    source = "axes_3d.scatter(*X.T), axes_3d.scatter(*Y.T)\n"
    source += f"add_panel(p1, p2), add_panel(c, {second_axis})"
    result = judge_source("03.views", PANELS + AXES_3D + PLANES + source)
    assert result.messages[0].parameters["view"].id == "view_pair_discriminant"
    assert result.fraction == 0.75


@pytest.mark.parametrize("method", ["scatter", "plot"])
@pytest.mark.parametrize("routine", ["discr0", "discr1", "labcore.discr0"])
def test_three_views_allow_any_second_discriminant_factor(method, routine):
    source = f"axes_3d.{method}(*X.T, marker='*'), axes_3d.{method}(*Y.T, marker='s')\n"
    source += f"add_panel(p1, p2), add_panel(*{routine}(X, Y)[:2])"
    source += "\nfigure.draw_without_rendering()" * (routine == "discr0")  # sorts by depth
    result = judge_source("03.views", PANELS + AXES_3D + PLANES + source)
    assert result.status is Status.PASSED


def test_the_missing_view_is_named():
    source = PANELS + AXES_3D + PLANES + "axes_3d.scatter(*X.T), add_panel(p1, p2), add_panel(c, d)"
    (diagnosis, *_) = judge_source("03.views", source).messages
    assert (diagnosis.id, diagnosis.parameters["view"].id) == ("missing_view", "view_pair_3d")


def test_the_adapter_returns_3d_scatter_coordinates_before_and_after_drawing():
    """Fails if matplotlib changes the private attribute that the adapter reads."""
    coordinates = np.random.default_rng(0).standard_normal((3, 5))
    figure = Figure()
    collection = figure.add_subplot(projection="3d").scatter(*coordinates)
    np.testing.assert_array_equal(get_scatter_coordinates_3d(collection), coordinates)
    figure.draw_without_rendering()
    np.testing.assert_array_equal(get_scatter_coordinates_3d(collection), coordinates)
