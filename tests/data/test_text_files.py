"""Delimited text files, exported by programs or typed by hand."""

# A case reads best on one line.
# ruff: noqa: E501

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from small_table import CSV, NUMBERS, RUSSIAN, TABLE, assert_equals_table, expect_table_error

from labcore.data.tables import cells, read_cells, read_table

LINES = CSV.splitlines()


@pytest.fixture
def read_content(tmp_path):
    def read_content(content, reader=read_table, **options):
        path = tmp_path / "data.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode("utf-8"))
        return reader(path, **options)

    return read_content


def map_lines(transform):
    return "".join(f"{transform(line)}\n" for line in LINES)


EQUIVALENT_FILES = {
    "clean": CSV,
    "crlf": CSV.replace("\n", "\r\n"),
    "cr": CSV.replace("\n", "\r"),
    "bom": "\ufeff" + CSV,
    "semicolons": TABLE.to_csv(index=False, sep=";"),
    "decimal commas": TABLE.to_csv(index=False, sep=";", decimal=","),
    "quoted decimal commas": TABLE.to_csv(index=False, decimal=","),
    "tabs": TABLE.to_csv(index=False, sep="\t", decimal=","),
    "spaces": TABLE.to_csv(index=False, sep=" "),
    "spaces and decimal commas": TABLE.to_csv(index=False, sep=" ", decimal=","),
    "aligned": TABLE.to_string(index=False),
    "printed by pandas": TABLE.to_string(),
    "aligned with tabs": CSV.replace(",", "\t").replace("\t2.", "\t\t2."),
    "markdown": map_lines(lambda line: f"| {line.replace(',', ' | ')} |").replace("\n", "\n|---|---|---|---|\n", 1),
    "space after comma": CSV.replace(",", ", "),
    "excel's hint": "sep=;\n" + CSV.replace(",", ";"),
    "title": "Variant 7. Parts, measured twice\n\n" + CSV,
    "title with a number": "Variant,7,,\nDate,2026-09-01,,\n" + CSV,
    "title above spaces": "Variant 7\nMeasurements of some machine parts\n" + CSV.replace(",", " "),
    "comments": "# made by a script\n" + CSV.replace("b\n", "b\n# checked\n", 1),
    "numpy's header": "# " + CSV.replace(",", " "),
    "footer": CSV + "\nSource: the works, shop two\n",
    "empty rows": "\n,,,\n" + CSV.replace("a\n", "a\n\n") + ",,,\n",
    "empty columns": map_lines(lambda line: "," + line.replace(",", ",,", 1) + ",,"),
    "dashes for units": "\n".join([LINES[0], "-,-,-,", *LINES[1:]]),
    "pandas' index": TABLE.to_csv(),
    "pandas' index saved twice": "Unnamed: 0" + TABLE.to_csv(),
    "R's write.csv": TABLE.rename(lambda i: str(i + 1)).to_csv(quoting=2),
    "R's write.table": TABLE.rename(lambda i: str(i + 1)).to_csv(sep=" ", quoting=2, index_label=False),
    "numbered rows": TABLE.rename(lambda i: i + 1).to_csv(index_label="№ п/п"),
    "numbered with #": TABLE.rename(lambda i: i + 1).to_csv(index_label="#"),
    "exponents": TABLE.to_csv(index=False, float_format="%.8E").replace("E+02", "D+02"),
}  # fmt: skip


@pytest.mark.parametrize("content", EQUIVALENT_FILES.values(), ids=EQUIVALENT_FILES)
def test_equivalent_files_give_the_same_table(read_content, content):
    assert_equals_table(read_content(content))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1251"])
def test_russian_excel(read_content, encoding):
    content = RUSSIAN.to_csv(index=False, sep=";", decimal=",").encode(encoding)
    pd.testing.assert_frame_equal(read_content(content), RUSSIAN)


def test_explicit_encoding(read_content):
    assert list(read_content("длина;масса\n1;2".encode("koi8-r"), encoding="koi8-r")) == [
        "длина",
        "масса",
    ]


@pytest.mark.parametrize("delimiter", [" ", "\t", ",", ";"])
def test_no_header(read_content, delimiter):
    table = read_content(
        "".join(delimiter.join(f"{x: .8e}" for x in row) + "\n" for row in NUMBERS)
    )
    assert list(table) == ["x1", "x2", "x3"]
    np.testing.assert_array_equal(table, NUMBERS)


@pytest.mark.parametrize(
    ("content", "options", "expected"),
    [
        ("a;b\n1,234;2,5\n", {}, {"a": [1.234], "b": [2.5]}),
        ("a;b\n1,234;2\n", {"decimal": ","}, {"a": [1.234], "b": [2]}),
        ("a;b\n1,234;2\n", {"decimal": "."}, {"a": [1234], "b": [2]}),
        ('a,b\n"1,234",2.5\n', {}, {"a": [1234], "b": [2.5]}),
        ("a,b\n1.234,2\n", {}, {"a": [1.234], "b": [2]}),
        ("a;b\n1.234;1.234,5\n", {}, {"a": [1234], "b": [1234.5]}),
        ("a;b\n1\u00a0234,5;−2\n", {}, {"a": [1234.5], "b": [-2]}),
        ("a;b\n2,5;1\n3.5;2\n", {}, {"a": [2.5, 3.5], "b": [1, 2]}),
        ("mass\n2,5\n3,25\n", {}, {"mass": [2.5, 3.25]}),
        ("a,b\n38,4\n40,84\n", {}, {"a": [38, 40], "b": [4, 84]}),
        ("a,b\nmm,kg\n1,2\n", {}, {"a, mm": [1], "b, kg": [2]}),
        ("a,b\n1.5 mm,5%\n2 mm,7%\n", {}, {"a, mm": [1.5, 2], "b, %": [5, 7]}),
        ("a,a\n1,2\n", {}, {"a": [1], "a (2)": [2]}),
        ("a,b\n1,NA\n-,2\n3,\n", {}, {"a": [1, np.nan, 3], "b": [np.nan, 2, np.nan]}),
        ("a,b\n-999.0,lost\n1,2\n", {"missing": [-999, "lost"]}, {"a": [np.nan, 1], "b": [np.nan, 2]}),
        ("a,g\n1,-\n2,+\n3,None\n", {}, {"a": [1, 2, 3], "g": ["-", "+", "None"]}),
        ("a,g\n1,1a\n2,1b\n3,2\n", {}, {"a": [1, 2, 3], "g": ["1a", "1b", "2"]}),
        ("a,g\n1,007\n2,NA\n", {"text": "g"}, {"a": [1, 2], "g": ["007", "NA"]}),
        ("d;a\n01.02.2026;1\n02.02.2026;5\n", {}, {"d": ["01.02.2026", "02.02.2026"], "a": [1, 5]}),
        ("day,a\n1,5\n2,3\n3,9\n4,1\n", {}, {"day": [1, 2, 3, 4], "a": [5, 3, 9, 1]}),
        (",a\n1.5,5\n2.5,3\n", {}, {"x1": [1.5, 2.5], "a": [5, 3]}),
        (",0,1\n0,1.5,2\n1,2.5,3\n", {}, {"0": [1.5, 2.5], "1": [2, 3]}),
        ("1,,\n2,3,4\n5,6,7\n", {}, {"x1": [1, 2, 5], "x2": [np.nan, 3, 6], "x3": [np.nan, 4, 7]}),
        ("X = [1 2;\n3 4;\n5 7];\n", {}, {"x1": [1, 3, 5], "x2": [2, 4, 7]}),
        ("g,a,b\nu,1,2\nv,,\n", {}, {"g": ["u", "v"], "a": [1, np.nan], "b": [2, np.nan]}),
        ("bill length  bill depth\n1  2\n", {}, {"bill length": [1], "bill depth": [2]}),
        ('a,note\n1,"two\nlines"\n', {}, {"a": [1], "note": ["two\nlines"]}),
    ],
)  # fmt: skip
def test_cell_parsing(read_content, content, options, expected):
    pd.testing.assert_frame_equal(read_content(content, **options), pd.DataFrame(expected))


def test_row_names_become_the_index(read_content):
    table = read_content(",a,b\nnorth,1,2\nsouth,3,4\n")
    assert table.loc["south"].to_dict() == {"a": 3, "b": 4}


HEADERLESS_CSV = TABLE.iloc[:, :3].to_csv(index=False, header=False)
SUMS = ",".join(f"{x:.2f}" for x in NUMBERS.sum(axis=0))
MEANS = ",".join(f"{x:.3f}" for x in NUMBERS.mean(axis=0))
AMBIGUOUS = {
    "totals": (f"{CSV}{SUMS},Итого\n", "labelled_total", {"row": 10, "label": "Итого", "pattern": r"skip=\[10\]"}, {"skip": [10]}),
    "unlabelled sums": (f"{CSV}{SUMS},\n", "sum_row", {"row": 10}, {"skip": 10}),
    "unlabelled means": (f"{CSV}{MEANS},\n", "mean_row", {"row": 10}, {"skip": 10}),
    "years as names": ("2024,2025,2026\n" + HEADERLESS_CSV, "ambiguous_header", {"row": 1, "pattern": "header=1"}, {"header": 1}),
    "wavelengths": ("400.5,410.5,420.5\n" + HEADERLESS_CSV, "ambiguous_header", {"pattern": "header=1"}, {"header": 1}),
    "numbers and text as names": ("7,3.5,900,kind\n" + "\n".join(LINES[1:]), "ambiguous_header", {"pattern": "header=1"}, {"header": 1}),
    "numbered columns": ("\n".join([LINES[0], "1,2,3,4", *LINES[1:]]), "ambiguous_column_numbers", {"pattern": r"skip=\[2\]"}, {"skip": [2]}),
    "unnamed counter": (TABLE.to_csv(header=False), "ambiguous_index", {"pattern": "index=True"}, {"index": True}),
    "header twice": ("\n".join([*LINES[:5], LINES[0], *LINES[5:]]), "not_a_number", {"cell": "length", "row": 6}, {"skip": [6]}),
}  # fmt: skip


@pytest.mark.parametrize(
    ("content", "error_id", "expected", "option"), AMBIGUOUS.values(), ids=AMBIGUOUS
)
def test_option_resolves_an_ambiguous_file(read_content, content, error_id, expected, option):
    with expect_table_error(error_id, **expected):
        read_content(content)
    np.testing.assert_array_equal(read_content(content, **option).iloc[:, :3], NUMBERS)


def test_options_select_the_other_interpretation(read_content):
    assert len(read_content(AMBIGUOUS["totals"][0], skip=[])) == 9
    assert len(read_content(AMBIGUOUS["years as names"][0], header=False)) == 9
    assert read_content(AMBIGUOUS["unnamed counter"][0], index=False).shape == (8, 5)


@pytest.mark.parametrize(
    ("content", "error_id", "expected"),
    [
        ("a;b\n1,234;2\n", "ambiguous_number", {"cell": "1,234", "row": 2, "column": "a", "fraction": 1.234, "integer": 1234, "pattern": "decimal=','"}),
        ("a;b\n1.234;2,5\n", "ambiguous_number", {"fraction": 1.234, "integer": 1234}),
        ("a;b\n1,234;2.5\n", "ambiguous_number", {"fraction": 1.234, "integer": 1234}),
        ("38,4\n40,84\n", "ambiguous_separator", {}),
        (CSV.replace("2.25", "about 2"), "not_a_number", {"cell": "about 2", "row": 3, "column": "width", "pattern": "^data.csv: .*missing="}),
        (CSV.replace("31.5", "#DIV/0!"), "not_a_number", {"cell": "#DIV/0!", "row": 2}),
        (CSV.replace("31.5,2.75,880.25", "lost,lost,lost"), "not_a_number", {"cell": "lost", "row": 2}),
        (HEADERLESS_CSV.replace("31.5", "3l.5"), "not_a_number", {"cell": "3l.5", "row": 1}),
        (CSV.replace("2.25", "02.янв"), "not_a_number", {"pattern": "into a date"}),
        ("a,b\n1.5 mm,1\n2.5 cm,2\n", "not_a_number", {"pattern": "same unit"}),
        ("a,b\n<0.1,1\n<0.1,2\n0.5,3\n", "not_a_number", {"cell": "<0.1", "row": 2}),
        (CSV.replace(".", ","), "row_width_mismatch", {"row": 2, "cell_count": 7, "column_count": 4, "pattern": "semicolons"}),
        ("x,g\n38,4,a\n40,8,b\n", "row_width_mismatch", {"row": 2, "cell_count": 3}),
        (CSV.replace(",", " ").replace(" 2.25", ""), "row_width_mismatch", {"row": 3, "cell_count": 3, "pattern": "NA"}),
        (CSV.replace(",a", ',"a', 1), "unclosed_quote", {"row": 2}),
        (CSV.replace(",a", ',"a', 3).replace(',"a', ",a", 1), "unclosed_quote", {}),
        ("# Created by Octave\n# name: X\n1 2\n# name: Y\n3 4\n", "octave_text", {"pattern": "save -v7"}),
        ("<html><table>", "unsupported_format", {}),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "unsupported_format", {"format": "PNG", "pattern": "as CSV"}),
        (b"\xff\xfe\0\xd8\0\0", "decoding_failed", {"pattern": "as CSV"}),
        (map_lines(lambda line: f'"{line}"'), "unsplit_cell", {}),
        ("", "empty_file", {}),
        (LINES[0], "no_data_rows", {}),
    ],
)  # fmt: skip
def test_error_identifies_the_cause(read_content, content, error_id, expected):
    with expect_table_error(error_id, **expected):
        read_content(content)


def test_limits(read_content, monkeypatch):
    with expect_table_error("table_too_large", max_columns=20_000):
        read_content("1," * 30_000)
    monkeypatch.setattr(cells, "MAX_BYTES", 100)
    with expect_table_error("file_too_large"):
        read_content(CSV)


def test_missing_file_error_has_the_path(tmp_path):
    with pytest.raises(FileNotFoundError, match="absent.csv"):
        read_table(tmp_path / "absent.csv")


@pytest.fixture(scope="module")
def long_table():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(1500, 2)), columns=["a", "b"])
    return table.assign(count=rng.integers(0, 9, 1500), group=rng.choice(["да", "нет"], 1500))


@pytest.mark.parametrize("csv_options", [{}, {"sep": ";", "decimal": ","}, {"sep": " "}])
def test_long_file_follows_the_same_rules(read_content, long_table, csv_options):
    lines = long_table.to_csv(index=False, **csv_options).splitlines()
    lines[700:700] = ["", ""]
    content = "\n".join(["Variant 7", *lines, "", "Signed"])
    pd.testing.assert_frame_equal(read_content(content), long_table, rtol=1e-14, atol=0)


@pytest.mark.parametrize(
    ("line", "error_id", "expected"),
    [
        ("1.5,oops,1,да", "not_a_number", {"cell": "oops"}),
        ("1.5,TRUE,1,да", "not_a_number", {"cell": "TRUE"}),
        ("1,5,2,5,1,да", "row_width_mismatch", {"cell_count": 6}),
        ('1.5,2,1,"да', "unclosed_quote", {}),
        ("1.5,2,1,Total", "labelled_total", {}),
    ],
)
def test_error_in_the_middle_of_a_long_file(read_content, long_table, line, error_id, expected):
    lines = long_table.to_csv(index=False).splitlines()
    lines[800] = line
    with expect_table_error(error_id, row=801, **expected):
        read_content("\n".join(lines))
    if '"' not in line:
        assert len(read_content("\n".join(lines), skip=[801])) == 1499


@pytest.mark.parametrize("encoding", ["cp1251", "utf-8-sig", "utf-16"])
def test_long_file_with_cyrillic_only_in_the_middle(read_content, long_table, encoding):
    table = long_table.assign(group="a")
    table.loc[700:800, "group"] = "брак"
    content = table.to_csv(index=False, lineterminator="\r\n").encode(encoding)
    pd.testing.assert_frame_equal(read_content(content), table)


TOKENS = [*'0123456789,;.\t \n\n"-#', "12.5", "3,5", "a", "NA", "mm", "Total", "inf"]


@settings(max_examples=200, derandomize=True, deadline=None, database=None)
@given(st.lists(st.sampled_from(TOKENS), max_size=40).map("".join))
def test_any_text_is_parsed_or_raises_table_error(tmp_path_factory, content):
    path = tmp_path_factory.getbasetemp() / "any.txt"
    path.write_text(content, encoding="utf-8")
    try:
        assert len(read_table(path)) > 0
    except cells.TableError as error:
        assert str(error).startswith("any.txt: ")


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("Name;Book\nStudent, A.;007\n\nStudent B\n", [["Name", "Book"], ["Student, A.", "007"], ["", ""], ["Student B", ""]]),
        ("Student 01,3\nStudent 02,NA\n", [["Student 01", "3"], ["Student 02", "NA"]]),
        ("Student 01\nStudent 02\n", [["Student 01"], ["Student 02"]]),
        ("", [[]]),
    ],
)  # fmt: skip
def test_cells_as_text(read_content, content, expected):
    assert read_content(content, read_cells) == expected


def test_read_cells_does_not_import_pandas_or_scipy(tmp_path):
    (tmp_path / "data.csv").write_text(CSV)
    script = "import sys; from labcore.data.tables import read_cells; read_cells(sys.argv[1]); print(*sys.modules)"
    output = subprocess.check_output(
        [sys.executable, "-c", script, tmp_path / "data.csv"], text=True
    )
    assert {"pandas", "scipy"}.isdisjoint(output.split())
