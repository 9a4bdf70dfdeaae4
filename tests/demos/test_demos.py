"""The demos without a browser: every slider's extremes, and the result that each preset shows."""

import itertools
import re
import subprocess
import sys
from functools import cache, partial

import jupytext
import numpy as np
import pandas as pd
import pytest
from matplotlib.text import Text

import labcore
from labcore import demos
from labcore.demos import rotating
from labcore.demos.frame_renderer import FrameRenderer
from labcore.demos.widget import Demo
from labcore.plots import marks
from labcore.plots.demos.scene import WIDTH, Choice, Scene, Slider, add_panel
from labcore.workbook.locations import LESSONS

pytestmark = pytest.mark.filterwarnings("error")  # a warning would be printed below the frame

DEMO_NAMES = sorted(set(demos.__all__) - {"rotating_clouds"})


@cache
def get_demo(name):
    return getattr(demos, name)()


def configure_demo(name, preset=None, **values):
    demo = get_demo(name)
    presets = {None: {}} | {label.id: values for label, values in demo.scene.presets.items()}
    demo.set_values(demo.scene.get_defaults() | presets[preset] | values)
    assert preset is None or preset in demo.actions
    return demo


def get_frame_image(demo):
    return demo.renderer.layers[WIDTH].image


def get_frame_text(demo):
    return " | ".join(a.get_text() for a in demo.renderer.get_frame_artists() if type(a) is Text)


def get_frame_numbers(demo):
    return [float(match) for match in re.findall(r"(?<!\w)-?\d+\.?\d*", get_frame_text(demo))]


def get_limits(control):
    if isinstance(control, Slider):
        return control.limits
    return (0, len(control.options) - 1) if isinstance(control, Choice) else (False, True)


def generate_extreme_values(demo):
    """Yield each control at each limit, then at most 32 combinations of all controls' limits."""
    limits = {name: get_limits(control) for name, control in demo.scene.controls.items()}
    yield from ({name: value} for name, pair in limits.items() for value in pair)
    corners = list(itertools.product(*limits.values()))
    for index in np.random.default_rng(0).permutation(len(corners))[:32]:
        yield dict(zip(limits, corners[index], strict=True))


@pytest.mark.parametrize("name", DEMO_NAMES)
def test_extreme_values_raise_nothing_keep_axis_limits_and_leave_no_stale_artist(name):
    demo = configure_demo(name)
    first = demo.frame["image"]
    limits = [ax.viewLim.bounds for ax in demo.renderer.figure.axes]
    for values in generate_extreme_values(demo):
        assert "nan" not in get_frame_text(configure_demo(name, **values))
        assert [ax.viewLim.bounds for ax in demo.renderer.figure.axes] == limits
    assert configure_demo(name).frame["image"] == first  # so the sample has not changed either


@pytest.mark.parametrize("name", DEMO_NAMES)
def test_a_frame_is_independent_of_previous_frames(name):
    reference_scene = getattr(demos, name)().scene
    for values in list(generate_extreme_values(get_demo(name)))[::7]:
        demo = configure_demo(name, **values)
        expected = FrameRenderer(reference_scene).render_frame(demo.values)
        assert get_frame_image(demo) == expected, values


def test_an_interrupted_frame_leaves_no_stale_artist(monkeypatch):
    def raise_interrupt(*_):
        raise KeyboardInterrupt

    first = configure_demo("units").frame["image"]
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr("labcore.plots.marks.draw_bars", raise_interrupt)
        configure_demo("units", factor=1000)
    assert configure_demo("units").frame["image"] == first


@pytest.mark.parametrize("name", DEMO_NAMES)
def test_every_control_changes_the_frame(name):
    first = configure_demo(name).frame["image"]
    for key, control in get_demo(name).scene.controls.items():
        demo = configure_demo(name)
        value = max(get_limits(control), key=lambda limit: abs(limit - control.value))
        demo.set_values({key: value})
        assert demo.frame["image"] != first, key


@pytest.mark.parametrize(
    "name", ["turn_the_line", "four_panels", "lda_against_qda", "too_few_rows"]
)
def test_new_sample_changes_the_frame_and_not_the_controls(name):
    demo = getattr(demos, name)()
    first, values = demo.frame["image"], demo.values
    demo.actions["new_sample"]()
    assert demo.frame["image"] != first
    assert demo.values == values


def test_a_preset_renders_one_frame():
    demo, frames = configure_demo("four_panels"), []
    demo.observe(frames.append, "frame")
    demo.actions["printed_discr1"]()
    assert len(frames) == 1


def test_the_lines_presets_are_the_two_optima_of_the_users_own_data(pair):
    X, Y = (rows.iloc[:, :2] for _, rows in pair.groupby("species"))
    demo = demos.turn_the_line(X, Y[Y.columns[::-1]])
    assert "new_sample" not in demo.actions
    assert demo.scene.scatter_ax.get_xlabel() == "bill_length_mm"
    demo.actions["max_variance"]()
    assert get_frame_numbers(demo)[0] == pytest.approx(
        labcore.pca(pair.iloc[:, :2]).variances[0], abs=0.01
    )
    demo.actions["max_separation"]()
    distance = labcore.lda(pair.iloc[:, :2], pair.species).mahalanobis
    assert get_frame_numbers(demo)[1] == pytest.approx(distance**2, rel=0.005)


def test_the_line_finds_the_optimum_of_variables_in_different_units(pair):
    table = pair[["bill_length_mm", "body_mass_g", "species"]]
    demo = demos.turn_the_line(*(rows.iloc[:, :2] for _, rows in table.groupby("species")))
    demo.actions["max_separation"]()
    distance = labcore.lda(table, "species").mahalanobis
    assert get_frame_numbers(demo)[1] == pytest.approx(distance**2, rel=0.005)
    assert demo.scene.scatter_ax.get_ylabel() == "body_mass_g, standardised"


def test_the_printed_listings_show_their_errors():
    *_, angle = get_frame_numbers(configure_demo("four_panels", "printed_discr1"))
    assert angle > 60
    numbers = get_frame_numbers(configure_demo("four_panels", "printed_modl"))
    actual, expected, *_ = numbers[9:]  # after the tick labels of the box
    assert (actual, expected) == (pytest.approx(3.81, rel=0.25), 1.09)
    assert "No three variables" in get_frame_text(
        configure_demo("four_panels", r12=0.9, r13=0.9, r23=-0.9)
    )


def test_pca_misses_the_gap_that_the_discriminant_finds():
    def compute_gap(ax):
        X, Y = (line.get_xydata() for line in ax.lines)
        return abs((Y.mean(axis=0) - X.mean(axis=0)) / X.std(axis=0)).max()

    principal, total, centres = map(
        compute_gap, configure_demo("four_panels", "pca_misses_gap").scene.plane_axes
    )
    assert principal < 0.5 < 4 < min(total, centres)


def test_the_threshold_is_bayes():
    assert get_frame_numbers(configure_demo("priors_and_threshold", "distant_means"))[:2] == [
        6,
        0.2,
    ]
    threshold, error, bayes_error, _ = get_frame_numbers(
        configure_demo("priors_and_threshold", "rare_class")
    )
    assert threshold == pytest.approx(3.5 + 2 * np.log(9) / 3, abs=0.005)
    assert error == bayes_error == round(100 * labcore.bayes_error(5, 2, 2, p=0.1), 1)
    threshold, error, *_ = get_frame_numbers(
        configure_demo("priors_and_threshold", "midpoint_threshold")
    )
    assert threshold == pytest.approx(3.5, abs=0.02)
    assert error > 2 * bayes_error


def test_qda_error_is_lower_for_unequal_covariances_and_higher_on_few_rows():
    def get_true_errors(preset):
        return get_frame_numbers(configure_demo("lda_against_qda", preset))[1::2]

    for preset in ("unequal_covariances", "concentric"):
        linear, quadratic = get_true_errors(preset)
        assert linear > quadratic + 8
    linear, quadratic = get_true_errors("equal_few_rows")
    assert quadratic > linear + 5
    bayes = 100 * labcore.bayes_error(0, 2, 1)
    assert get_true_errors("equal_covariances") == pytest.approx([bayes, bayes], abs=1.5)


def test_a_unit_moves_the_scores_of_covariance_pca_alone():
    def get_scores(preset):
        axes = configure_demo("units", preset).scene.score_axes
        return [np.vstack([a.get_path().vertices for a in [*ax.lines, *ax.patches]]) for ax in axes]

    same = map(np.allclose, get_scores("grams"), get_scores("kilograms"), strict=True)
    assert list(same) == [False, True, True]


def test_units_takes_many_variables_with_any_names():
    table = labcore.load_dataset("breast_cancer").rename(columns={"worst_area": "$a^$"})
    X, Y = (rows.iloc[:, :-1] for _, rows in table.groupby("diagnosis"))
    demo = demos.units(X, Y)
    for values in generate_extreme_values(demo):
        demo.set_values(values)
    demo.set_values({"variable": table.columns.get_loc("$a^$")})
    assert r"\$a^\$" in get_frame_text(demo)


def test_units_writes_a_name_of_two_lines_on_two_lines():
    def count_red_lines(name):
        rows = np.random.default_rng(0).normal(size=(2, 30, 2))
        demo = demos.units(*(pd.DataFrame(part, columns=["age", name]) for part in rows))
        names = np.asarray(get_frame_image(demo), int)[322:502, :140]
        has_red = (names[..., 0] - names[..., 2] > 100).any(axis=1)
        return np.diff(has_red).sum() // 2

    assert (count_red_lines("arm mass"), count_red_lines("arm\nmass")) == (1, 2)


def test_training_error_is_biased_on_few_rows():
    training, loo_error, true, *_ = get_frame_numbers(configure_demo("too_few_rows", "pure_noise"))
    assert (training, true) == (0, 50)
    assert loo_error > 35
    bayes = 100 * labcore.bayes_error(0, 2, 1)
    assert get_frame_numbers(configure_demo("too_few_rows", "enough_rows"))[:3] == pytest.approx(
        [bayes] * 3, abs=5
    )


@pytest.mark.parametrize("k", [9, 10])
def test_too_few_rows_shows_a_notice_exactly_where_leave_one_out_is_undefined(k):
    for n in (5, 6, 7):
        assert ("Too few" in get_frame_text(configure_demo("too_few_rows", k=k, n=n))) == (
            2 * n - 3 < k
        )


def test_facing_a_plane_shows_its_first_factor_from_left_to_right():
    X, Y = np.random.default_rng(1).normal(size=(2, 50, 3)) * [3, 1, 2]
    Y += [1, 4, 0]
    scene = demos.rotating_clouds(pd.DataFrame(X, columns=list("abc")), Y).scene
    assert scene["names"] == ("a", "b", "c")
    scales = np.ptp(scene["clouds"][0], axis=0) / np.ptp(X, axis=0)
    assert scales == pytest.approx([scales[0]] * 3, rel=1e-3)
    factors = labcore.factor1(np.vstack([X, Y])), labcore.discr0(X, Y)
    for plane, (c, d, _) in zip(scene["planes"], factors, strict=True):
        *angles, roll = plane["view"]
        right, up = rotating.compute_screen_basis(*angles)
        assert np.cos(np.radians(roll)) * right + np.sin(np.radians(roll)) * up == pytest.approx(c)
        assert np.cross(right, up) @ np.transpose([d, *plane["corners"]]) == pytest.approx([0] * 5)


@pytest.mark.parametrize(
    ("name", "shapes", "message"),
    [
        ("turn_the_line", [(9, 3), (9, 3)], "needs 2 variables"),
        ("rotating_clouds", [(9, 2), (9, 2)], "needs 3 variables"),
        ("units", [(9, 3), (9, 2)], "same variables"),
        ("units", [(9, 3)], "Y is missing"),
    ],
)
def test_invalid_samples_are_rejected(name, shapes, message):
    with pytest.raises(ValueError, match=message):
        getattr(demos, name)(*map(np.random.default_rng(0).random, shapes))


def test_a_static_plot_loads_no_widgets():
    code = "import sys, labcore; labcore.modelir(); sys.exit('ipywidgets' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_a_request_is_answered_by_one_message(monkeypatch):
    demo, messages = configure_demo("turn_the_line"), []
    monkeypatch.setattr(demo.comm, "send", lambda data, buffers: messages.append(data))
    demo._handle_request(demo, {"id": "first", "values": {"angle": 2}}, [])
    assert [message["state"] for message in messages] == [{"frame": demo.frame}]
    assert (demo.frame["requestId"], demo.frame["values"]) == ("first", {"angle": 2})


def test_a_failed_frame_is_reported_to_the_browser():
    demo = configure_demo("units")
    with pytest.raises(IndexError):
        demo._handle_request(demo, {"id": "first", "values": {"variable": 9}}, [])
    assert (demo.frame["requestId"], demo.frame["hasFailed"]) == ("first", True)
    assert "hasFailed" not in configure_demo("units").frame


@pytest.mark.parametrize("name", ["four_panels", "too_few_rows"])
def test_a_larger_frame_is_the_same_picture_and_leaves_the_draft_unchanged(name):
    demo = configure_demo(name)
    first, draft = demo.frame["image"], get_frame_image(demo).copy()
    large = demo.renderer.render_frame(demo.values, 1371)
    assert large.size == (1371, 842)
    thumbnails = [np.asarray(image.resize((57, 35)), int) for image in (draft, large)]
    assert abs(np.subtract(*thumbnails)).max() < 40  # markers snap to whole pixels
    assert configure_demo(name).frame["image"] == first


@pytest.mark.parametrize("printed", [False, True])
def test_points_stay_inside_the_box_whose_labels_give_their_scale(printed):
    values = {"lambda1": 3, "lambda2": 3, "lambda3": 3, "distance": 8, "n1": 300, "n2": 300}
    ax = configure_demo("four_panels", printed=printed, **values).scene.ax_3d
    X, Y = (np.transpose(line.get_data_3d()) for line in ax.lines)
    assert len(X) == len(Y) == 300
    assert (abs(np.vstack([X, Y])) <= [ax.get_xlim()[1], ax.get_ylim()[1], ax.get_zlim()[1]]).all()
    scale = float(ax.texts[5].get_text()) / ax.get_yticks()[2]
    assert scale * (Y - X)[:, 1].mean() == pytest.approx(8, abs=0.6)


def test_shrinkage_lowers_the_true_error_and_fits_more_variables_than_rows():
    def get_errors(**values):
        return get_frame_numbers(configure_demo("too_few_rows", **values))[:3]

    assert get_errors(k=35, shrinkage=True)[2] < get_errors(k=35)[2] - 10
    for n, k in itertools.product((3, 10), (1, 2, 40)):
        assert len(get_errors(n=n, k=k, distance=0, shrinkage=True)) == 3
        assert f"N = {2 * n}" in get_frame_text(get_demo("too_few_rows"))


def test_a_demo_cell_without_arguments_runs_in_an_empty_namespace(monkeypatch):
    calls = []
    for name in demos.__all__:
        monkeypatch.setattr(demos, name, partial(calls.append, name))
    for path in LESSONS.glob("*.py"):
        for cell in jupytext.read(path).cells:
            if cell.cell_type == "code" and re.search(r"demos\.\w+\(\)", cell.source):
                exec(cell.source, {})
    assert set(calls) == set(demos.__all__)


def test_a_custom_scene_may_use_plain_strings():
    class CustomScene(Scene):
        question, alt = "Where?", "A threshold."
        controls = {"x": Slider("position", 0.2, 0, 1, 0.1)}
        presets = {"Right": {"x": 0.9}}

        def lay_out(self, figure):
            self.ax = add_panel(figure, 50, 50, 400, 400)

        def draw(self, x):
            marks.draw_threshold(self.ax, x)

    demo = Demo(CustomScene())
    demo.actions["Right"]()
    assert dict(demo.description["controls"])["x"]["label"] == "position"
    assert [list(line.get_xdata()) for line in demo.scene.ax.lines] == [[0.9, 0.9]]
