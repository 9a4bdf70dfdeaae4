"""What release 340089e stored still opens: a workspace, submissions, and marked results."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import openpyxl
import pytest
from classroom import (
    COURSE,
    FIRST,
    edit_sheet_row,
    get_task_label,
    read_feedback,
    read_gradebook,
    read_sheet_row,
)

from labcore.execution.sandbox import get_sandbox_error
from labcore.execution.workspace_check import check_workspace
from labcore.grading import grade_class
from labcore.workbook.results import Status

ARCHIVE = Path(__file__).parent / "released" / "340089e.zip"
STUDENT_A, STUDENT_B = "Student A", "Студент Б"


@pytest.fixture
def root(tmp_path):
    shutil.unpack_archive(ARCHIVE, tmp_path)
    return tmp_path


def regrade(root):
    return grade_class(root / "submissions", root / "grades", unconfined=bool(get_sandbox_error()))


def read_sheet_marks(path):
    marks = {}
    for sheet in openpyxl.load_workbook(path):
        header, *rows = sheet.values
        for row in (dict(zip(header, row, strict=True)) for row in rows):
            # The id's first four fields include the version of the work.
            if sheet.title != "Students":  # format 1 has no such sheet
                marks[*row["id"].split("/")[:4]] = row["mark"], row["comment"], row["recheck"]
    return marks


@pytest.mark.parametrize("deleted_file", [None, "marking.xlsx", ".labcore/marks.json"])
def test_results_regrade_to_the_same_gradebook_marks_and_comments(root, deleted_file):
    grades = root / "grades"
    expected_gradebook = (grades / "gradebook.csv").read_bytes()
    expected_marks = read_sheet_marks(grades / "marking.xlsx")
    entries = json.loads((grades / ".labcore/marks.json").read_bytes())["marks"]
    assert len(entries) == 12
    for name in filter(None, ["gradebook.csv", deleted_file]):
        (grades / name).unlink()
    for expected_run_count in (4, 0):
        summary = regrade(root)
        assert (summary.run_count, summary.warnings) == (expected_run_count, ())
        assert (grades / "gradebook.csv").read_bytes() == expected_gradebook
        assert read_sheet_marks(grades / "marking.xlsx") == expected_marks
        for entry in entries:
            assert f"{entry['comment']}</p>" in read_feedback(grades, entry["student"])


def test_edits_that_the_release_had_not_imported_are_applied_once(root):
    grades, label = root / "grades", get_task_label("conclusion")
    released_sheet = (grades / "marking.xlsx").read_bytes()
    edit_sheet_row(grades, STUDENT_A, "conclusion", mark="0,5")
    edit_sheet_row(grades, STUDENT_A, "factor1", mark=1, comment="New")
    edit_sheet_row(grades, STUDENT_B, "centre", mark=None)
    edited_sheet = (grades / "marking.xlsx").read_bytes()
    (root / "submissions" / STUDENT_A).rename(root / "submissions" / "Renamed")
    assert [warning.id for warning in regrade(root).warnings] == ["marks_withdrawn"]
    rows = read_gradebook(grades)
    assert list(rows) == ["Renamed", STUDENT_B]
    assert [rows["Renamed"][name] for name in (label, "score", "status")] == [
        "0.5",
        "22.5",
        "graded",
    ]
    assert rows[STUDENT_B][get_task_label("centre")] == "1"
    assert read_sheet_row(grades, "Renamed", "factor1")["comment"] == "New"

    edit_sheet_row(grades, "Renamed", "conclusion", mark=2)
    regrade(root)
    expected_rows = read_gradebook(grades)
    assert expected_rows["Renamed"][label] == "2"
    for content in (edited_sheet, released_sheet):
        (grades / "marking.xlsx").write_bytes(content)
        regrade(root)
        assert read_gradebook(grades) == expected_rows


def test_the_workspace_checks_and_reports(root):
    workspace = root / "my-lab"
    results = {result.exercise.name: result for result in check_workspace(COURSE, workspace)}
    assert list(results) == [exercise.name for exercise in COURSE.exercises]
    assert {(result.student, result.variant) for result in results.values()} == {(STUDENT_A, 3)}
    assert [name for name, result in results.items() if result.passed] == [
        FIRST,
        "05_control_questions",
    ]
    assert results[FIRST].task_results["conclusion"].status is Status.PENDING

    command = [sys.executable, "-m", "labcore", "report", workspace]
    subprocess.run(command, stdin=subprocess.DEVNULL, check=True)
    report = (workspace / "report.html").read_text()
    assert STUDENT_A in report and "Ответ 1.8." in report and "Ответ 5.12." in report
