"""The plots' artists, compared with independently computed values."""

import itertools

import numpy as np
import pandas as pd
import pytest
from matplotlib.path import Path
from matplotlib.text import Annotation, Text

import labcore
from labcore import plots
from labcore.plots import display, marks, style

RNG = np.random.default_rng(0)
X3, Y3 = RNG.normal(size=(40, 3)) * [5, 1, 2], RNG.normal(size=(30, 3)) + 3


def find_lines(ax, marker):
    return [line for line in ax.lines if line.get_marker() == marker]


def get_points(ax, marker):
    return find_lines(ax, marker)[0].get_xydata()


def get_legend_labels(ax):
    return [text.get_text() for text in ax.get_legend().get_texts()]


def test_modelir_shows_the_three_planes_of_the_samples_in_its_first_panel():
    figure = labcore.modelir(n=(30, 50), rng=3)
    ax_3d, *planes = figure.axes
    X, Y = (np.transpose(find_lines(ax_3d, marker)[0].get_data_3d()) for marker in "*s")
    assert (X.shape, Y.shape) == ((30, 3), (50, 3))
    factors = labcore.factor1(np.vstack([X, Y])), labcore.discr0(X, Y), labcore.discr1(X, Y)
    for ax, (c, d, *_) in zip(planes, factors, strict=True):
        assert get_points(ax, "*") == pytest.approx(X @ np.transpose([c, d]))
        assert get_points(ax, "s") == pytest.approx(Y @ np.transpose([c, d]))
        assert ax.get_aspect() == 1


def test_modelir_defaults_to_the_labs_parameters():
    ax_3d = labcore.modelir(n=2000, rng=0).axes[0]
    X, Y = (np.array(find_lines(ax_3d, marker)[0].get_data_3d()) for marker in "*s")
    assert [*X.mean(axis=1), *Y.mean(axis=1)] == pytest.approx([0, -2, 0, 0, 2, 0], abs=0.1)
    assert np.cov(X)[0] == pytest.approx([1.3010, -0.5100, -0.2305], abs=0.1)
    assert np.cov(Y)[0] == pytest.approx([0.6813, -0.2308, -0.4326], abs=0.1)


@pytest.mark.parametrize("k", [2, 5])
def test_modelir_takes_any_dimension(k):
    figure = labcore.modelir(np.zeros(k), np.eye(k), np.ones(k), np.eye(k), rng=0)
    assert [ax.name == "3d" for ax in figure.axes] == [k > 2, False, False, False]


def test_3d_clouds_have_one_scale_and_replace_2d_axes():
    figure, (left, right) = style.subplots(1, 2)
    ax = plots.clouds(X3, Y3, ax=left)
    extents = np.ptp([ax.get_xlim(), ax.get_ylim(), ax.get_zlim()], axis=1)
    assert extents / extents[0] == pytest.approx(ax.get_box_aspect() / ax.get_box_aspect()[0])
    assert figure.axes == [right, ax]


def test_plane_ignores_the_length_of_a_direction():
    ax = plots.plane(X3, Y3, [0, 0, 7], [-0.1, 0, 0])
    assert get_points(ax, "s") == pytest.approx(Y3[:, [2, 0]] * [1, -1])


def test_scree_shows_the_eigenvalues_shares():
    ax = plots.scree(labcore.pca(X3))
    values = np.linalg.eigvalsh(np.cov(X3.T))[::-1]
    assert [bar.get_height() for bar in ax.patches] == pytest.approx(values / values.sum())
    assert ax.lines[0].get_ydata()[-1] == pytest.approx(1)


def test_biplot_arrows_follow_the_correlations_and_no_names_overlap():
    wine = labcore.load_dataset("wine")
    fit = labcore.pca(wine.drop(columns="cultivar"), standardize=True)
    ax = plots.biplot(fit, wine[wine.columns[::-1]], "cultivar")
    tips = [text.xy for text in ax.texts if isinstance(text, Annotation)]
    names = [text for text in ax.texts if not isinstance(text, Annotation)]
    scores = fit.transform(wine)[:, :2].T
    expected = np.array([np.corrcoef(wine[name.get_text()], scores)[0, 1:] for name in names])
    assert np.array(tips) == pytest.approx(expected * tips[0][0] / expected[0, 0])
    ax.figure.draw_without_rendering()
    boxes = [name.get_window_extent() for name in names]
    assert len(boxes) == 13
    assert not any(one.overlaps(other) for one, other in itertools.combinations(boxes, 2))


def test_the_discriminant_plane_of_two_classes_separates_along_its_first_axis_only(pair):
    fit = labcore.lda(pair, "species")
    ax = plots.discriminant_plane(fit, pair, "species")
    first, second = get_points(ax, "*"), get_points(ax, "s")
    assert second.mean(axis=0) - first.mean(axis=0) == pytest.approx([fit.mahalanobis, 0])
    within = np.vstack([first - first.mean(axis=0), second - second.mean(axis=0)])
    assert within.T @ within / (len(pair) - 2) == pytest.approx(np.eye(2), abs=1e-9)


def test_an_ellipse_holds_95_per_cent_of_its_class():
    S, ax = [[4, 1.5], [1.5, 1]], style.ensure_axes(None)
    marks.draw_ellipse(ax, np.array([1, 2]), np.array(S), "black")
    inside = Path(ax.lines[0].get_xydata()).contains_points(labcore.modl([1, 2], S, 20000, 0))
    assert inside.mean() == pytest.approx(0.95, abs=0.005)


def test_the_threshold_is_where_the_posteriors_are_equal(pair):
    fit = labcore.lda(pair, "species", priors=[0.05, 0.95])
    threshold = plots.projection_histograms(fit, pair, "species").lines[-1].get_xdata()[0]
    low, high = fit.transform(fit.means)[:, 0]
    row = fit.means[0] + (threshold - low) / (high - low) * (fit.means[1] - fit.means[0])
    assert fit.predict_proba([row])[0] == pytest.approx([0.5, 0.5])


@pytest.mark.parametrize(
    ("method", "columns"), [("lda", [0, 1]), ("qda", [0, 3]), ("lda", range(4))]
)
def test_every_row_lies_in_the_region_of_its_predicted_class(penguins, method, columns):
    table = penguins.iloc[:, [*columns, 4]].sort_values("species")
    fit = getattr(labcore, method)(table, "species")
    ax = plots.decision_regions(fit, table, "species")
    points = np.vstack([get_points(ax, marker) for marker in "*s^"])
    for label, region in zip(fit.classes, ax.patches, strict=True):
        inside = sum(Path(ring).contains_points(points) for ring in region.get_path().to_polygons())
        assert (inside % 2 == (fit.predict(table) == label)).all()


def test_outcomes_counts_and_colours_all_four(pair):
    table = pair[["bill_depth_mm", "flipper_length_mm", "species"]]
    fit = labcore.lda(table, "species")
    ax = plots.outcomes(fit, table, "species")
    counts = pd.crosstab(table.species, fit.predict(table)).stack()
    assert set(get_legend_labels(ax)) == {
        f"{true} → {predicted} ({n})" for (true, predicted), n in counts.items()
    }
    assert len({line.get_color() for line in ax.lines}) == 4


def test_a_class_keeps_its_marker_when_another_is_absent(penguins):
    gentoo = penguins[penguins.species == "Gentoo"]
    ax = plots.discriminant_plane(labcore.lda(penguins, "species"), gentoo, "species")
    assert [len(get_points(ax, marker)) for marker in "*s^"] == [0, 0, len(gentoo)]


def test_confusion_has_true_classes_in_rows():
    true, predicted = list("aaab"), list("abbb")
    crosstab = pd.crosstab(np.array(true), np.array(predicted))
    for matrix in (labcore.confusion_matrix(true, predicted), crosstab[::-1], [[1, 2], [0, 1]]):
        cells = {text.get_position(): text.get_text() for text in plots.confusion(matrix).texts}
        assert cells == {(0, 0): "1", (1, 0): "2", (0, 1): "0", (1, 1): "1"}


def test_roc_has_the_mann_whitney_area_and_marks_the_rule(pair):
    table = pair[["flipper_length_mm", "species"]]
    fit = labcore.lda(table, "species")
    _, curve, dot = plots.roc(fit, table, "species").lines
    low, high = (rows.flipper_length_mm.to_numpy() for _, rows in table.groupby("species"))
    area = (np.sign(high[:, None] - low).mean() + 1) / 2
    assert np.trapezoid(curve.get_ydata(), curve.get_xdata()) == pytest.approx(area)
    rates = [np.mean(fit.predict(rows) == "Chinstrap") for rows in (low, high)]
    assert dot.get_xydata()[0] == pytest.approx(rates)


def test_of_100_000_points_a_rare_class_and_the_outliers_are_kept():
    X, Y = RNG.normal(size=(100_000, 2)), RNG.normal(size=(20, 2))
    X[777] = [40, 0]
    ax = plots.clouds(X, Y)
    assert len(get_points(ax, "*")) < 4100
    assert (len(get_points(ax, "s")), get_points(ax, "*").max()) == (20, 40)
    assert ax.texts[0].get_text().endswith("of 100,020 points shown")


MARKUP_TABLE = pd.DataFrame(X3[:, :2], columns=[r"$\oops$", "цена, $ <b>"]).assign(
    y=["_$^$", "$_$"] * 20
)
MARKUP_COLUMNS = MARKUP_TABLE.drop(columns="y")
PLOT_ARGUMENTS = {
    "scree": lambda: (labcore.pca(MARKUP_COLUMNS),),
    "biplot": lambda: (labcore.pca(MARKUP_COLUMNS), MARKUP_TABLE, "y"),
    "confusion": lambda: (labcore.leave_one_out(MARKUP_TABLE, "y"),),
    "clouds": lambda: (MARKUP_COLUMNS, MARKUP_COLUMNS + 1),
    "plane": lambda: (MARKUP_COLUMNS, MARKUP_COLUMNS + 1, [1, 0], [0, 1], r"$\oops$"),
} | dict.fromkeys(
    ["discriminant_plane", "projection_histograms", "decision_regions", "outcomes", "roc"],
    lambda: (labcore.lda(MARKUP_TABLE, "y"), MARKUP_TABLE, "y"),
)


@pytest.mark.parametrize("name", PLOT_ARGUMENTS)
def test_a_plot_draws_in_the_given_axes_with_labels_alt_text_and_names_as_text(name):
    figure, ax = style.subplots()
    assert getattr(plots, name)(*PLOT_ARGUMENTS[name](), ax=ax) is ax
    assert ax.get_xlabel() and ax.get_ylabel()
    assert len(display.get_alt_text(figure)) > 30
    image = display.render_figure(figure)  # raises if a name is parsed as a formula
    assert len(display.encode_palette_png(image)) < 40_000
    assert name == "scree" or any("$" in text.get_text() for text in figure.findobj(Text))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda t: plots.scree(X3), r"labcore\.pca.*ndarray"),
        (lambda t: plots.biplot(labcore.pca(X3[:, 0]), X3[:, 0]), "at least 2 variables"),
        (lambda t: plots.clouds(X3[:, :1], Y3[:, :1]), "2 or 3 variables"),
        (lambda t: plots.clouds(X3, Y3 * np.nan), "Y has a missing value"),
        (
            lambda t: plots.plane(X3, Y3, [1, 0], [0, 1, 0]),
            "c must be a non-zero vector of length 3",
        ),
        (lambda t: plots.roc(labcore.lda(t, "species"), t, "species"), "needs two classes"),
        (lambda t: plots.decision_regions(labcore.qda(t, "species"), t, "species"), "two columns"),
        (lambda t: plots.decision_regions(labcore.lda(t, "species"), t, "kind"), "no column named"),
        (lambda t: plots.discriminant_plane(labcore.lda(t, "species"), t[:2], [1, 2]), "y holds"),
        (lambda t: plots.roc(labcore.lda(X3, [0, 1] * 20)), "needs X and y"),
        (lambda t: plots.confusion([0, 1, 1]), "confusion_matrix"),
        (lambda t: labcore.modelir(rng="seven"), "rng must be a seed"),
        (lambda t: labcore.modelir(n=(1, 2, 3)), "pair of sizes"),
        (lambda t: labcore.modelir(S_x=-np.eye(3)), "not a covariance"),
    ],
)
def test_bad_input_names_the_cause_and_leaves_no_empty_figure(penguins, call, message):
    with pytest.raises(ValueError, match=message):
        call(penguins)
    assert not display.plt.get_fignums()
