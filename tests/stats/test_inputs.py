"""Validation of tables, labels and priors, and the display of results."""

import dataclasses
import datetime
import pickle
import re

import numpy as np
import pandas as pd
import pytest
from stats.cases import assert_close, load_iris_frame, load_reference_data

import labcore
from labcore import lda, pca, qda
from labcore.stats.results import format_number

IRIS, SPECIES = load_reference_data("iris")
CODES = np.repeat([0, 1, 2], 50)
POSTERIOR = lda(IRIS, SPECIES).predict_proba(IRIS)
ENTRY_POINTS = {
    "pca": pca,
    "factor1": labcore.factor1,
    "discr0": lambda X: labcore.discr0(X, X),
    "standardize": labcore.standardize,
    "factor_analysis": lambda X: labcore.factor_analysis(X, 1),
    "lda": lambda X: lda(X, SPECIES),
    "leave_one_out": lambda X: labcore.leave_one_out(X, SPECIES, "qda"),
    "predict": lambda X: lda(IRIS, SPECIES).predict(X),
    "predict_proba": lambda X: qda(IRIS, SPECIES).predict_proba(X),
    "transform": lambda X: pca(IRIS).transform(X),
}


@pytest.mark.parametrize("entry_point", ENTRY_POINTS)
@pytest.mark.parametrize(
    "dtype, value, message",
    [
        (float, np.nan, r"missing value \(NaN\) in column 'pl', row 107.*dropna"),
        (float, -np.inf, "infinite value in column 'pl', row 107.*dropna"),
        ("Float64", pd.NA, "missing value.*'pl', row 107"),
        (object, None, "missing value.*'pl', row 107"),
        (object, "n/a", r"column 'pl' holds text \('n/a' in row 107\)"),
    ],
)
def test_error_locates_the_invalid_cell(entry_point, dtype, value, message):
    frame = load_iris_frame().iloc[:, :4].astype(dtype).set_axis(range(100, 250))
    frame.loc[107, "pl"] = value
    with pytest.raises(ValueError, match=message):
        ENTRY_POINTS[entry_point](frame)


@pytest.mark.parametrize(
    "X, message",
    [
        (load_iris_frame(), r"'species' holds text.*drop\(columns='species'\)"),
        (load_iris_frame().astype({"sl": "category"}), "'sl' holds categories"),
        (pd.DataFrame({"day": pd.date_range("2020", periods=3)}), "'day' holds Timestamp"),
        (load_iris_frame()[["sl", "sl"]], "several columns named 'sl'"),
        ([[1, 2], [3, "four"]], r"'x2' \(index 1\) holds text \('four' in row 1\)"),
        ([[1, 2], [3]], "differ in length"),
        (np.ma.masked_equal([[1, 2], [3, 9], [5, 6]], 9), "missing value.*'x2'.*row 1"),
        (IRIS * 1j, "complex"),
        (np.zeros((2, 2, 2)), "3 dimensions"),
        ("iris.csv", "read_table"),
        (None, "must be a table"),
        ([], "empty"),
    ],
)
def test_non_numeric_or_non_tabular_input_is_rejected(X, message):
    with pytest.raises(ValueError, match=message):
        pca(X)


@pytest.mark.parametrize("dtype", ["Int64", "Float32", "uint8", "float16", object])
def test_results_are_independent_of_column_dtype(dtype):
    frame = pd.DataFrame(np.round(10 * IRIS)).astype({0: dtype, 2: dtype})
    assert_close(lda(frame, SPECIES).predict_proba(frame), POSTERIOR)


@pytest.mark.parametrize("container", [list, tuple, pd.Series, pd.Categorical, pd.Index])
@pytest.mark.parametrize(
    "labels",
    [
        [-1, 2, 10],
        [0.5, 1.5, 2.5],
        ["Ёж", "уж", "чиж"],
        [1, 2.5, "other"],
        [datetime.date(2020, 1, day) for day in (1, 2, 3)],
    ],
    ids=str,
)
def test_label_types_are_preserved(container, labels):
    model = lda(IRIS, container([labels[code] for code in CODES]))
    assert model.classes.tolist() == labels
    assert model.predict(IRIS[[149, 0]]).tolist() == [labels[2], labels[0]]


@pytest.mark.parametrize(
    "y",
    [
        CODES[:, None],
        CODES[:, None].tolist(),
        CODES.astype(float),
        CODES.astype("datetime64[ns]"),
        SPECIES.astype(object),
        SPECIES.astype(np.dtypes.StringDType()),
        [("batch", code) for code in CODES],
        pd.DataFrame({"y": SPECIES}),
        pd.Series(CODES, dtype="Int64"),
        pd.Series(SPECIES, dtype="string"),
    ],
)
def test_labels_in_any_container(y):
    assert_close(lda(IRIS, y).predict_proba(IRIS), POSTERIOR)


def test_boolean_and_categorical_labels():
    for y in CODES == 0, pd.Series(CODES == 0, dtype="boolean"):
        predicted = lda(IRIS, y).predict(IRIS)
        assert predicted.dtype == bool and (predicted == (CODES == 0)).all()
    y = pd.Series(pd.Categorical(SPECIES, ["virginica", "unused", "setosa", "versicolor"]))
    model = lda(IRIS, y)
    assert model.classes.tolist() == ["virginica", "setosa", "versicolor"]
    assert_close(model.predict_proba(IRIS), POSTERIOR[:, [2, 0, 1]])


@pytest.mark.parametrize(
    "y, message",
    [
        ([*SPECIES[:-1], None], "missing label in row 149"),
        (np.r_[CODES[:-1], np.nan], "missing label in row 149"),
        (pd.Series([*SPECIES[:-1], None], dtype="category"), "missing label in row 149"),
        (pd.Series([*CODES[:-1], pd.NA], dtype="Int64"), "missing label in row 149"),
        ([*CODES[:-2], "1", "1"], "differ only in type"),
        (CODES[1:], "150 rows and y has length 149"),
        (np.eye(3)[CODES], "one column"),
        ("kind", "no column named 'kind'"),
        (pd.Series(SPECIES)[::-1], "different order"),
    ],
)
def test_invalid_labels_are_rejected(y, message):
    with pytest.raises(ValueError, match=message):
        lda(load_iris_frame().iloc[:, :4], y)


def test_duplicate_label_column_is_rejected():
    with pytest.raises(ValueError, match="several columns named 'species'"):
        lda(load_iris_frame()[["sl", "species", "species"]], "species")


def test_class_and_variable_limits_are_enforced():
    with pytest.raises(ValueError, match="more than 1000 different labels"):
        lda(np.arange(3000), np.arange(3000) / 7)
    with pytest.raises(ValueError, match="limit is 5000"):
        lda(np.eye(4, 5001), [0, 0, 1, 1])


@pytest.mark.parametrize("fit", [lda, qda])
def test_priors_by_name_or_position(fit):
    named = {"virginica": 0.5, "setosa": 0.2, "versicolor": 0.3}
    for priors in named, pd.Series(named), [0.2, 0.3, 0.5], pd.Series([0.2, 0.3, 0.5]):
        assert_close(fit(IRIS, SPECIES, priors).priors, [0.2, 0.3, 0.5])
    assert_close(fit(IRIS, CODES, pd.Series({2: 0.5, 0: 0.2, 1: 0.3})).priors, [0.2, 0.3, 0.5])
    for priors, message in [
        ([0.5, 0.5], "2 values for 3 classes"),
        ([-0.2, 0.6, 0.6], "negative.*'setosa'"),
        ([1, 1, 1], "sum to 1"),
        ("equal", "list of numbers"),
        ([np.nan, 0.5, 0.5], "missing"),
        ({"setosa": 0.5, "Versicolor": 0.2, "virginica": 0.3}, "'Versicolor'.*the classes are"),
    ]:
        with pytest.raises(ValueError, match=message):
            fit(IRIS, SPECIES, priors)


def test_new_rows_are_matched_by_name():
    frame = load_iris_frame()
    model, reordered = lda(frame, "species"), frame.iloc[:, ::-1]
    assert model.names == ("sl", "sw", "pl", "pw") and frame.equals(load_iris_frame())
    assert_close(model.predict_proba(reordered), POSTERIOR)
    for row in reordered.iloc[70], IRIS[70], IRIS[70].tolist():
        assert_close(model.predict_proba(row), POSTERIOR[[70]])
    assert_close(pca(frame.iloc[:, :4]).transform(reordered), pca(IRIS).transform(IRIS))
    with pytest.raises(ValueError, match="lacks the columns 'sw'"):
        model.predict(frame.drop(columns="sw"))
    with pytest.raises(ValueError, match="3 columns, but the model was fitted to 4"):
        model.predict(IRIS[:, :3])
    univariate_model = lda(frame[["pw", "species"]], "species")
    assert (
        univariate_model.predict(frame["pw"]).shape == (150,)
        and univariate_model.predict(0.1)[0] == "setosa"
    )


def fit_all_methods(X, y):
    return [
        pca(X),
        labcore.factor_analysis(X, 2),
        lda(X, y),
        lda(X, y == "0"),
        qda(X, y),
        labcore.leave_one_out(X, y),
        labcore.box_m(X, y),
        labcore.roc_curve(y == "0", np.asarray(X)[:, 0]),
    ]


@pytest.mark.filterwarnings("ignore::labcore.LabcoreWarning")
@pytest.mark.parametrize("unit", [1, 1e-9, 1e12])
def test_summaries_do_not_show_rounding_error(unit):
    X, y = load_reference_data("wine")
    X = np.c_[X[:, :7] - X[:, :7].mean(axis=0), [36.6] * 178] * unit
    for first_result, second_result in zip(
        fit_all_methods(X, y), fit_all_methods(X[::-1], y[::-1]), strict=True
    ):
        assert (
            repr(first_result) == repr(second_result)
            and first_result._repr_html_() == second_result._repr_html_()
        )
        assert (
            not re.search(r"-0\.0+\b|0x|\bnan|\binf", repr(first_result))
            and repr(first_result).isascii()
        )


def test_format_number_rounds_to_scale():
    formatted = [
        format_number(-1e-17),
        format_number(1234.56, 300),
        format_number(2e-9, 1e-9),
        format_number(1e-25, 1e-9),
    ]
    assert formatted == ["0.000", "1234.6", "2.000e-09", "0"]
    assert format_number(0.1235 + 3e-17) == format_number(0.1235 - 3e-17)


def test_summaries_are_labelled_escaped_and_truncated():
    frame = load_iris_frame().rename(columns={"sl": "<b>&"}).replace("setosa", "<i>")
    model = lda(frame[:100], "species")
    assert re.search(r"<b>& +5\.006 +5\.936", repr(model))
    html = model._repr_html_()
    assert "&lt;b&gt;&amp;" in html and "<b>" not in html and "<i>" not in html
    wide = repr(pca(np.random.default_rng(0).normal(size=(200, 100))))
    assert "first 15 of 100 rows" in wide and wide.count("\n") < 40


def test_results_are_frozen_and_picklable():
    model = lda(IRIS, SPECIES)
    with pytest.raises(dataclasses.FrozenInstanceError):
        model.priors = None
    with pytest.raises(ValueError, match="read-only"):
        model.priors[0] = 1
    assert_close(pickle.loads(pickle.dumps(model)).predict_proba(IRIS), POSTERIOR)
