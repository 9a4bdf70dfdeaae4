"""Seeded random tables, written in every supported layout and read back."""

# A case reads best on one line.
# ruff: noqa: E501

import gzip
import itertools

import numpy as np
import pandas as pd
import pyreadstat
import pytest
import scipy.io
from small_table import NUMBERS, TABLE, assert_equals_table, expect_table_error

from labcore.data.tables import delimited, read_cells, read_table

NAMES = ["% fat", "x1", "x2", "1 year", "110m.hurdle", "Масса детали", "x.1", "2019 г.", "width"]
SEPARATORS = [(",", "."), (";", ","), (";", "."), ("\t", ","), ("\t", "."), ("|", "."), (" ", ".")]


def generate_table(rng):
    row_count, column_count = rng.choice([6, 40, 700]), rng.integers(2, 5)
    values = rng.normal(rng.uniform(-50, 50, column_count), 9, (row_count, column_count)).round(2)
    values[2:-1][rng.random((row_count - 3, column_count)) < 0.03] = np.nan
    table = pd.DataFrame(values, columns=rng.choice(NAMES, column_count, replace=False).tolist())
    table.insert(rng.integers(1, column_count + 1), "count", rng.integers(10, 99, row_count))
    return table.assign(Группа=rng.choice(["годен", "брак", "два слова"], row_count))


def format_layout(table, rng):
    """Return the file's bytes and the options that it needs, with each feature on at random."""
    sep, decimal = SEPARATORS[rng.integers(len(SEPARATORS))]
    index_label = rng.choice(["none", "", "row.names", "№", "omitted"])
    marker = rng.choice(["NA", "?", "-999", "lost", *([] if sep == " " else [""])])
    lines = (
        table.rename(lambda i: i + 1)
        .to_csv(
            sep=sep,
            decimal=decimal,
            na_rep=marker,
            index=index_label != "none",
            index_label=False if index_label == "omitted" or sep == " " else str(index_label),
        )
        .splitlines()
    )
    trailing_start = rng.choice([0, 1, len(lines)])
    lines[trailing_start:] = [line + sep for line in lines[trailing_start:]]
    for line in rng.choice(["", "# checked, twice", sep * 3, "-----"], rng.integers(3)):
        lines.insert(rng.integers(2, len(lines)), line)
    lines = [*["Вариант 7", ""] * rng.integers(2), *lines, *["", "Signed"] * rng.integers(2)]
    text = rng.choice(["\n", "\r\n", "\r"]).join(lines)
    content = text.encode(rng.choice(["utf-8", "utf-8-sig", "utf-16", "cp1251"]))
    options = {"missing": [str(marker)]} if marker in ("-999", "lost") else {}
    return gzip.compress(content) if rng.random() < 0.1 else content, options


@pytest.mark.parametrize("first_seed", range(0, 150, 30))
def test_random_text_file_reads_back(tmp_path, first_seed, monkeypatch):
    monkeypatch.setattr(delimited, "MIN_CHUNK_BYTES", 5000)  # so that long files take two threads
    for seed in range(first_seed, first_seed + 30):
        rng = np.random.default_rng(seed)
        table = generate_table(rng)
        content, options = format_layout(table, rng)
        (tmp_path / "data").write_bytes(content)
        actual = read_table(tmp_path / "data", **options)
        pd.testing.assert_frame_equal(actual, table, check_exact=True, obj=f"seed {seed}")


@pytest.mark.parametrize("seed", range(6))
def test_random_sheet_reads_back(tmp_path, seed):
    rng = np.random.default_rng(seed)
    table = generate_table(rng)
    offsets = {"startrow": seed, "startcol": seed % 3, "index": seed % 2 == 1}
    table.to_excel(tmp_path / "data.xlsx", na_rep=rng.choice(["", "NA"]), **offsets)
    pd.testing.assert_frame_equal(read_table(tmp_path / "data.xlsx"), table, check_exact=True)


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("day,a\n1,5.5,\n2,3.5,\n", pd.DataFrame({"day": [1, 2], "a": [5.5, 3.5]})),
        (",2019,2020\nu,5,7\nv,9,8\n", pd.DataFrame({"2019": [5, 9], "2020": [7, 8]}, ["u", "v"])),
        ("a,b\nu,1.5,3\nu,2.5,7\n", pd.DataFrame({"x1": ["u", "u"], "a": [1.5, 2.5], "b": [3, 7]})),
        (",x1\n1.5,5\n2.5,3\n", pd.DataFrame({"x1 (2)": [1.5, 2.5], "x1": [5, 3]})),
        ('1.5  8\t"a b"\n2.5  4\t"c"\n', pd.DataFrame([[1.5, 8, "a b"], [2.5, 4, "c"]], columns=["x1", "x2", "x3"])),
        ("长度,类别\n5.2,合格\n4.7,次品\n".encode("gbk"), pd.DataFrame({"长度": [5.2, 4.7], "类别": ["合格", "次品"]})),
        ("№;x1;x2\n1;2;3\n2;5;4\n".encode("cp1251"), pd.DataFrame({"x1": [2, 5], "x2": [3, 4]})),
    ],
)  # fmt: skip
def test_header_keeps_its_names(tmp_path, content, expected):
    (tmp_path / "data").write_bytes(content if isinstance(content, bytes) else content.encode())
    pd.testing.assert_frame_equal(read_table(tmp_path / "data"), expected)


@pytest.mark.parametrize(
    ("first", "middle", "expected"),
    [
        ("1 234,5", "2 000,25", 2000.25),
        ("1,234.5", "38,4", 38.4),
        ("1,234.5", "0,125", 0.125),
        ("1,234.5", "1234,567", 1234.567),
        ("7", "2,5", 2.5),
        ("7", "−2", -2),
    ],
)
def test_number_in_another_format_than_the_sample(tmp_path, first, middle, expected):
    cells = [*[first] * 400, middle, *[first] * 400]
    (tmp_path / "data").write_text("a;b\n" + "".join(f"{cell};x\n" for cell in cells))
    assert read_table(tmp_path / "data").a[400] == expected


def test_ambiguous_number_outside_the_sample(tmp_path):
    (tmp_path / "data").write_text("a;b\n" + "7;1\n" * 400 + "1.234;1\n" + "7;1\n" * 400)
    with expect_table_error("ambiguous_number", row=402):
        read_table(tmp_path / "data")


@pytest.mark.parametrize("body", ["5,2;3\r\n", "5,2;setosa\r\n" * 3000], ids=["short", "long"])
@pytest.mark.parametrize(
    ("header", "encoding"),
    [
        ("Длина;Вид", "cp1251"), ("№;x", "cp1251"), ("Х1;Х2", "cp1251"), ("T, °С;P", "cp1251"), ("L, мм;m, г", "cp1251"),
        ("Długość;Szerokość", "cp1250"), ("Länge;Größe", "cp1252"), ("Μήκος;Ομάδα", "cp1253"), ("长度;类别", "gbk"),
    ],
)  # fmt: skip
def test_header_is_decoded_whatever_the_body(tmp_path, header, encoding, body):
    (tmp_path / "data").write_bytes(f"{header}\r\n{body}".encode(encoding))
    assert read_cells(tmp_path / "data")[0] == header.split(";")


@pytest.mark.parametrize("index", [50, 117, 118, 400, 499, 979, 999])
@pytest.mark.parametrize("note", ["two\nlines", "one\n\nblank", "a\n# b\nc"])
def test_cell_of_several_lines_in_a_long_file(tmp_path, monkeypatch, index, note):
    monkeypatch.setattr(delimited, "MIN_CHUNK_BYTES", 1000)
    table = pd.DataFrame({"a": np.arange(1000) % 7 + 0.5, "note": "plain"})
    table.loc[index, "note"] = note
    (tmp_path / "data").write_bytes(table.to_csv(index=False).replace("\n", "\r\n").encode())
    actual = read_table(tmp_path / "data", locate=True)
    pd.testing.assert_frame_equal(actual, table)
    expected = np.arange(2, 1002) + note.count("\n") * (np.arange(1000) > index)
    assert actual.attrs["row_numbers"] == expected.tolist()


def test_two_stray_quotes_in_a_long_file_enclose_no_rows(tmp_path):
    lines = ["a,b,g", *["1.5,2,u"] * 1000]
    lines[400], lines[405] = '1.5,2,"u', '1.5,2,u"'
    (tmp_path / "data").write_text("\n".join(lines))
    with expect_table_error("unclosed_quote", row=401):
        read_table(tmp_path / "data")


@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
def test_unnamed_column_with_one_value_outside_the_sample(tmp_path, suffix):
    table = pd.DataFrame({"a": np.arange(500) % 7 + 0.5, "": None, "b": 2.5})
    table.loc[300, ""] = "note"
    write = table.to_csv if suffix == "csv" else table.to_excel
    write(path := tmp_path / f"data.{suffix}", index=False)
    assert read_table(path).x2.dropna().to_dict() == {300: "note"}


def test_list_with_a_stray_semicolon(tmp_path):
    (tmp_path / "data").write_text("Name,Note\nStudent 01,&nbsp;\nStudent 02,x\n")
    assert read_cells(tmp_path / "data")[1] == ["Student 01", "&nbsp;"]


def write_arff(table, path):
    attributes = [f"@attribute {name} real" for name in table.columns[:-1]]
    header = ["% parts", "@RELATION parts", *attributes, "@attribute group {a,b}", "@data", ""]
    path.write_text("\n".join(header) + table.to_csv(header=False, index=False))


WRITERS = {
    "ARFF": write_arff,
    "Stata": lambda table, path: table.astype({"group": "category"}).to_stata(path, write_index=False),
    "SPSS": lambda table, path: pyreadstat.write_sav(table, str(path)),
    "gzip": lambda table, path: table.to_csv(path, index=False, compression="gzip"),
}  # fmt: skip


@pytest.mark.parametrize("format_name", WRITERS)
def test_other_formats_and_their_truncated_files(tmp_path, format_name):
    path = tmp_path / "data"
    WRITERS[format_name](TABLE, path)
    assert_equals_table(read_table(path))
    path.write_bytes(path.read_bytes()[:60])
    with expect_table_error("format_unreadable", format=format_name):
        read_table(path)


@pytest.mark.parametrize(
    ("content", "format_name"),
    [(b"Octave-1-L\0\1", "Octave binary"), (gzip.compress(b"RDX3\nX\n"), "R data"), (b'[{"a": 1}]', "JSON")],
    ids=["Octave", "R", "JSON"],
)  # fmt: skip
def test_refusal_names_the_format(tmp_path, content, format_name):
    (tmp_path / "data.mat").write_bytes(content)
    with expect_table_error("unsupported_format", format=format_name):
        read_table(tmp_path / "data.mat")


@pytest.mark.parametrize(
    ("labels", "oned_as"),
    list(itertools.product([np.repeat([1.0, 2], 4), TABLE.group.to_numpy(object)], ["row", "column"])),
)  # fmt: skip
def test_matrix_with_its_label_vector(tmp_path, labels, oned_as):
    scipy.io.savemat(tmp_path / "data.mat", {"y": labels, "X": NUMBERS}, oned_as=oned_as)
    table = read_table(tmp_path / "data.mat")
    np.testing.assert_array_equal(table.drop(columns="y"), NUMBERS)
    assert table.y.tolist() == labels.tolist()


def test_matlab_7_3():
    path = f"{scipy.io.matlab.__path__[0]}/tests/data/testhdf5_7.4_GLNX86.mat"  # MATLAB wrote it
    np.testing.assert_allclose(read_table(path), [np.arange(9) * np.pi / 4])
