"""Reading a given file in an exercise's cell."""

import numpy as np
import pandas as pd
import pytest
from IPython.core.interactiveshell import InteractiveShell

from labcore.workbook import given

X, Y = np.random.RandomState(0).normal(size=(2, 9, 3)).round(3)


def create_table(values, **columns):
    return pd.DataFrame(values, columns=["a", "b", "c"]).assign(**columns)


def write_sheets(path, **tables):
    with pd.ExcelWriter(path) as writer:
        for name, table in tables.items():
            table.to_excel(writer, sheet_name=name, index=False)


@pytest.fixture(autouse=True)
def enter_exercises(tmp_path, monkeypatch):
    for name in ("exercises", "notebooks"):
        (tmp_path / name).mkdir()
    monkeypatch.chdir(tmp_path / "exercises")


@pytest.mark.parametrize(
    "call", ["given.read_sample('none.csv')", "given.read_samples('x.csv')", "read_table('e.csv')"]
)
def test_notebook_shows_an_error_as_one_line(call, capsys, tmp_path):
    create_table(X).to_csv("x.csv", index=False)
    (tmp_path / "exercises/e.csv").touch()
    shell = InteractiveShell.instance()
    shell.user_ns.update(given=given, read_table=given.read_table)
    error = shell.run_cell(call).error_in_exec
    InteractiveShell.clear_instance()
    assert capsys.readouterr().out.splitlines() == [str(error)]


def test_empty_cell_is_named_as_the_sheet_shows_it_and_the_remedy_works():
    table = create_table(X)
    table.loc[5, "b"] = np.nan
    table.to_excel("x.xlsx", index=False, startrow=3, startcol=1)
    with pytest.raises(ValueError, match="cell C10 .* dropna=True"):
        given.read_sample("x.xlsx")
    np.testing.assert_array_equal(given.read_sample("x.xlsx", dropna=True), np.delete(X, 5, 0))
    np.testing.assert_array_equal(given.read_sample("x.xlsx", ["b"]), X[:, [0, 2]])


def test_empty_label_is_named_by_its_line_in_a_text_file():
    create_table(X, group=[*"xxxyy", "", *"yyy"]).to_csv("x.csv", index=False)
    with pytest.raises(ValueError, match="row 7 .* 'group'"):
        given.read_samples("x.csv", "group")
    assert [len(each) for each in given.read_samples("x.csv", "group", dropna=True)] == [3, 5]


@pytest.mark.parametrize("directory", ["exercises", "notebooks", "."])
def test_uploaded_file_is_found_in_any_directory_of_the_workspace(tmp_path, directory):
    create_table(X).to_csv(tmp_path / directory / "x.csv", index=False)
    np.testing.assert_array_equal(given.read_sample("x.csv"), X)


def test_two_samples_are_read_from_two_files_or_sheets_with_columns_matched_by_name():
    first, second = create_table(X), create_table(Y)[["c", "a", "b"]]
    first.to_csv("x.csv", index=False)
    second.to_csv("y.csv", index=False)
    write_sheets("two.xlsx", notes=pd.DataFrame({"text": ["Read me"]}), x=first, y=second)
    write_sheets("three.xlsx", y=second, x=first, z=first)
    np.testing.assert_array_equal(given.read_samples(["x.csv", "y.csv"], "group"), [X, Y])
    np.testing.assert_array_equal(given.read_samples("two.xlsx", "group"), [X, Y])
    np.testing.assert_array_equal(given.read_samples("three.xlsx", sheet=["x", "y"]), [X, Y])
    with pytest.raises(ValueError, match=r"sheet=\['y', 'x'\]"):
        given.read_samples("three.xlsx", "group")
    second.rename(columns={"c": "d"}).to_csv("y.csv", index=False)
    with pytest.raises(ValueError, match="y.csv has 'd'"):
        given.read_samples(["x.csv", "y.csv"], "group")


def test_sheets_that_each_hold_two_groups_are_not_taken_for_two_samples():
    table = create_table(X, group=[*"xxxxyyyyy"])
    write_sheets("variants.xlsx", first=table, second=table)
    with pytest.raises(ValueError, match="sheet='first'"):
        given.read_samples("variants.xlsx", "group")


@pytest.mark.parametrize(
    ("name", "codes"),
    [
        ("g", [1, 2] * 9),
        ("batch", np.repeat([10, 20, 30, 40, 50, 60], 3)),
        ("Сорт", [*range(6)] * 3),
    ],
)
def test_group_code_is_a_measurement_only_on_request(name, codes):
    values = np.vstack([X, Y])
    create_table(values, **{name: codes}).to_csv("x.csv", index=False)
    with pytest.raises(ValueError, match=rf"keep=\['{name}'\]"):
        given.read_sample("x.csv")
    np.testing.assert_array_equal(given.read_sample("x.csv", [name]), values)
    np.testing.assert_array_equal(given.read_sample("x.csv", keep=[name])[:, 3], codes)


def test_ratings_are_measurements():
    create_table(np.random.RandomState(0).randint(1, 6, (40, 3))).to_csv("x.csv", index=False)
    assert given.read_sample("x.csv").shape == (40, 3)
