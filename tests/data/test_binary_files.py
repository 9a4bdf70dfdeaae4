"""Spreadsheets and .mat files."""

import datetime
import zipfile

import numpy as np
import openpyxl
import pytest
import scipy.io
from small_table import NUMBERS, TABLE, assert_equals_table, expect_table_error

from labcore.data.tables import read_cells, read_table

ROWS = [list(TABLE), *TABLE.to_numpy().tolist()]


@pytest.fixture
def write_xlsx(tmp_path):
    def write_file(merge=(), cells=None, **sheets):
        workbook = openpyxl.Workbook()
        workbook.remove(workbook.active)
        for name, rows in sheets.items():
            sheet = workbook.create_sheet(name)
            for row in rows:
                sheet.append(row)
        for cell_range in merge:
            sheet.merge_cells(cell_range)
        for coordinate, value in (cells or {}).items():
            sheet[coordinate] = value
        workbook.save(tmp_path / "data.xlsx")
        return tmp_path / "data.xlsx"

    return write_file


def test_offset_table_under_a_merged_title(write_xlsx):
    rows = [["Variant 7"], [], *([None, *row] for row in ROWS)]
    assert_equals_table(read_table(write_xlsx(data=rows, merge=["A1:E1"])))


def test_merged_group_names_and_a_header_of_two_levels(write_xlsx):
    rows = [["size", None, "mass", "group"], ["length", "width"], *ROWS[1:]]
    merge = ["A1:B1", "C1:C2", "D1:D2", "D3:D6", "D7:D10"]
    assert_equals_table(read_table(write_xlsx(data=rows, merge=merge)))


def test_text_cells_among_numeric_cells(write_xlsx):
    assert_equals_table(read_table(write_xlsx(data=ROWS, cells={"A2": "31,5", "B3": " 2.25 "})))


def test_numeric_cell_is_never_ambiguous(write_xlsx):
    assert read_table(write_xlsx(data=[["a", "b"], [1.234, "2,5"]])).loc[0, "a"] == 1.234


@pytest.mark.parametrize(
    ("value", "pattern"),
    [(datetime.date(2026, 2, 25), "into a date"), ("#DIV/0!", "#DIV/0!")],
)
def test_non_numeric_cell_is_located(write_xlsx, value, pattern):
    with expect_table_error("not_a_number", pattern, row=3, column="width"):
        read_table(write_xlsx(data=ROWS, cells={"B3": value}))


def test_sheet_selection(write_xlsx):
    assert_equals_table(read_table(write_xlsx(notes=[["Read me"]], empty=[], data=ROWS)))
    path = write_xlsx(first=[[1, 2]], second=ROWS)
    with expect_table_error("ambiguous_sheet", "sheet=", names="'first', 'second'"):
        read_table(path)
    with expect_table_error("unknown_sheet", sheet="third"):
        read_table(path, sheet="third")
    assert_equals_table(read_table(path, sheet="second"))
    assert_equals_table(read_table(path, sheet=1))


def test_oversized_sheet_is_rejected_before_allocation(write_xlsx):
    with expect_table_error("table_too_large", row_count=2**20, column_count=2**14):
        read_table(write_xlsx(data=ROWS, cells={"XFD1048576": 1}))


def test_truncated_workbook(write_xlsx):
    path = write_xlsx(data=ROWS)
    path.write_bytes(path.read_bytes()[:500])
    with expect_table_error("spreadsheet_unreadable"):
        read_table(path)


def test_ods(tmp_path):
    def format_cell(value):
        if isinstance(value, str):
            return f'<table:table-cell office:value-type="string"><text:p>{value}</text:p></table:table-cell>'  # noqa: E501
        return f'<table:table-cell office:value-type="float" office:value="{value}"/>'

    rows = "".join(
        f"<table:table-row>{''.join(map(format_cell, row))}</table:table-row>" for row in ROWS
    )
    with zipfile.ZipFile(tmp_path / "data.ods", "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr("content.xml", f'<table:table table:name="data">{rows}</table:table>')
    assert_equals_table(read_table(tmp_path / "data.ods"))


def test_cells_as_text(write_xlsx):
    path = write_xlsx(roster=[[], ["Student 01", "007", 7, 2.5, 202600123456]])
    assert read_cells(path) == [[""] * 5, ["Student 01", "007", "7", "2.5", "202600123456"]]


@pytest.fixture
def write_mat(tmp_path):
    def write_file(version="5", **variables):
        scipy.io.savemat(tmp_path / "data.mat", variables, format=version)
        return tmp_path / "data.mat"

    return write_file


@pytest.mark.parametrize("version", ["4", "5"])
def test_one_matrix(write_mat, version):
    np.testing.assert_array_equal(
        read_table(write_mat(version, A=NUMBERS, n=8, note="parts")), NUMBERS
    )


def test_samples_of_equal_width_are_stacked(write_mat):
    table = read_table(write_mat(X=NUMBERS[:4], Y=NUMBERS[4:]))
    np.testing.assert_array_equal(table[["x1", "x2", "x3"]], NUMBERS)
    assert "".join(table["group"]) == "XXXXYYYY"


@pytest.mark.parametrize("other", [np.eye(3), np.ones(3), np.ones((7, 1)), {"field": NUMBERS}])
def test_covariance_mean_or_other_variables_are_not_stacked(write_mat, other):
    path = write_mat(X=NUMBERS, other=other)
    with expect_table_error("ambiguous_matrix", r"X \(8×3 double\).*matrix='X'"):
        read_table(path)
    np.testing.assert_array_equal(read_table(path, matrix="X"), NUMBERS)


def test_unsupported_matrices(write_mat):
    with expect_table_error("complex_matrix", name="X"):
        read_table(write_mat(X=NUMBERS * 1j))
    with expect_table_error("invalid_matrix"):
        read_table(write_mat(X=NUMBERS, Y=NUMBERS.T), matrix=["X", "Y"])
    path = write_mat(X=NUMBERS)
    content = path.read_bytes()
    path.write_bytes(content[:200])
    with expect_table_error("matlab_unreadable"):
        read_table(path)
    path.write_bytes(content[:124] + b"\0\2IM" + content[128:])
    with expect_table_error("matlab_unreadable", "'-v7'"):
        read_table(path)
