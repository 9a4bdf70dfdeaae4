"""Typed marks reach the results and are never lost; a rerun does only what is needed."""

import os
import shutil
import signal
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path

import openpyxl
import psutil
import pytest
from classroom import (
    COURSE,
    FIRST,
    SECOND,
    NotebookBuilder,
    edit_sheet_row,
    get_automatic_points,
    get_task_label,
    read_feedback,
    read_gradebook,
    read_sheet_row,
    requires_sandbox,
    write_files,
)

from labcore.execution.provisioner import is_running
from labcore.grading import grade_class, republish_results
from labcore.grading.mark_store import open_mark_store
from labcore.grading.marks import MarkKey
from labcore.grading.results import marking_sheet
from labcore.workbook.course import Course
from labcore.workbook.course_file import load_course

pytestmark = requires_sandbox

ONE, TWO, WRITTEN = "Student 01", "Student 02", "conclusion"
EXIT_TIMEOUT_SECONDS = 60  # below the 90 s after which the backstop ends a sleeping cell


@pytest.fixture(scope="module")
def graded_class(tmp_path_factory):
    root = tmp_path_factory.mktemp("graded")
    files = {
        f"{ONE}/a.ipynb": NotebookBuilder("", 1).set_answer("Mine."),
        f"{TWO}/a.ipynb": NotebookBuilder("", 2),
    }
    grade_class(write_files(root / "in", files), root / "out")
    return root


@pytest.fixture
def output_directory(graded_class, tmp_path):
    shutil.copytree(graded_class, tmp_path, dirs_exist_ok=True)
    return tmp_path / "out"


def regrade(output_directory, **options):
    return grade_class(output_directory.parent / "in", output_directory, **options)


def get_warnings(summary):
    return {warning.id: warning.parameters for warning in summary.warnings}


def read_points(output_directory, student=ONE, key=WRITTEN):
    return read_gradebook(output_directory)[student][get_task_label(key)]


def test_an_unchanged_rerun_runs_and_writes_nothing(output_directory):
    results = [path for path in output_directory.rglob("*.*") if ".labcore" not in path.parts]
    before = [path.stat().st_mtime_ns for path in results]
    summary = regrade(output_directory)
    assert (summary.run_count, summary.cached_count, summary.pending_count, len(results)) == (
        0,
        2,
        2,
        9,
    )
    assert [path.stat().st_mtime_ns for path in results] == before


def test_a_late_submission_is_the_only_one_run(output_directory):
    write_files(output_directory.parent / "in", {f"{ONE}/b.ipynb": NotebookBuilder("", 5, SECOND)})
    summary = regrade(output_directory)
    assert (summary.run_count, summary.cached_count) == (1, 2)
    assert "variants differ" in read_gradebook(output_directory)[ONE]["status"]


def test_grading_late_work_alone_warns_of_missing_students(output_directory):
    late = write_files(
        output_directory.parent / "late", {"Student 03/a.ipynb": NotebookBuilder("", 3)}
    )
    warning = get_warnings(grade_class(late, output_directory))["students_missing"]
    assert warning == {"source": str(late), "names": f"{ONE}, {TWO}", "count": 2}
    (late / "Student 03").rename(late / "Student 04")
    assert "students_missing" not in get_warnings(grade_class(late, output_directory))


def test_a_rarely_started_exercise_gets_a_warning(output_directory):
    write_files(
        output_directory.parent / "in", {"Student 03/a.ipynb": NotebookBuilder("", 3, SECOND)}
    )
    (warning,) = (w for w in regrade(output_directory).warnings if w.id == "rarely_started")
    assert warning.parameters == {"exercise": SECOND, "started": 1, "total": 3}
    assert "rarely_started" not in get_warnings(regrade(output_directory, exercises=[1, 2]))


def test_marks_comments_and_overrides_reach_gradebook_and_feedback(output_directory):
    edit_sheet_row(output_directory, ONE, WRITTEN, mark="1,5", comment="Say <why>.")
    edit_sheet_row(output_directory, ONE, "factor1", mark=0)
    for _ in range(2):
        regrade(output_directory)
        row = read_gradebook(output_directory)[ONE]
        assert (float(row["score"]), row["status"]) == (get_automatic_points() - 2 + 1.5, "graded")
        assert "Say &lt;why&gt;." in read_feedback(output_directory, ONE)
    assert read_points(output_directory, TWO) == "pending"

    edit_sheet_row(output_directory, ONE, "factor1", mark=None)
    assert get_warnings(regrade(output_directory))["marks_withdrawn"] == {"count": 1}
    assert read_points(output_directory, key="factor1") == "2"


@pytest.mark.parametrize("typed", ["good", 3, -1, "nan"])
def test_an_invalid_mark_is_kept_reported_and_pending(output_directory, typed):
    edit_sheet_row(output_directory, ONE, WRITTEN, mark=typed)
    assert get_warnings(regrade(output_directory))["invalid_mark"]["text"] == str(typed)
    assert (
        read_points(output_directory),
        read_sheet_row(output_directory, ONE, WRITTEN)["mark"],
    ) == ("pending", str(typed))


def test_mark_cells_have_the_text_format(output_directory):
    for sheet in openpyxl.load_workbook(output_directory / "marking.xlsx"):
        (marks,) = (column[1:] for column in sheet.columns if column[0].value == "mark")
        assert {cell.number_format for cell in marks} == {"@"}


def test_points_are_aligned_with_their_headings(output_directory):
    header, *rows = openpyxl.load_workbook(output_directory / "gradebook.xlsx").active.rows
    for row in rows:
        assert [c.alignment.horizontal for c in row] == [c.alignment.horizontal for c in header]
        assert all(cell.alignment.horizontal for cell in row if cell.data_type == "n")


def test_a_sorted_sheet_with_moved_columns_and_private_notes(output_directory):
    edit_sheet_row(output_directory, ONE, WRITTEN, mark=1)
    workbook = openpyxl.load_workbook(output_directory / "marking.xlsx")
    header, *rows = workbook["Figures"].values
    del workbook["Figures"]
    sheet = workbook.create_sheet("Mine")
    for row in [(), (*header, "private"), *((*row, "note") for row in reversed(rows))]:
        sheet.append(row[::-1])
    workbook.save(output_directory / "marking.xlsx")
    saved_content = (output_directory / "marking.xlsx").read_bytes()
    regrade(output_directory)
    assert (read_points(output_directory), read_points(output_directory, TWO)) == ("1", "pending")
    assert [path.read_bytes() for path in (output_directory / ".labcore/backups").iterdir()] == [
        saved_content
    ]


@pytest.mark.parametrize("deleted_file", ["marking.xlsx", ".labcore/marks.sqlite"])
def test_either_copy_of_the_marks_restores_the_other(output_directory, deleted_file):
    edit_sheet_row(output_directory, ONE, WRITTEN, mark=1, comment="Kept")
    regrade(output_directory)
    (output_directory / deleted_file).unlink()
    regrade(output_directory)
    assert (
        read_points(output_directory),
        read_sheet_row(output_directory, ONE, WRITTEN)["comment"],
    ) == ("1", "Kept")


def test_a_deleted_row_is_restored_with_its_mark(output_directory):
    edit_sheet_row(output_directory, ONE, WRITTEN, mark=1)
    regrade(output_directory)
    workbook = openpyxl.load_workbook(output_directory / "marking.xlsx")
    workbook["Figures"].delete_rows(2)
    workbook.save(output_directory / "marking.xlsx")
    regrade(output_directory)
    assert read_sheet_row(output_directory, ONE, WRITTEN)["mark"] == 1


def test_a_corrupt_sheet_is_not_overwritten(output_directory):
    (output_directory / "marking.xlsx").write_bytes(b"half a file")
    with pytest.raises(ValueError, match="marking.xlsx cannot be read"):
        regrade(output_directory)
    assert (output_directory / "marking.xlsx").read_bytes() == b"half a file"


def test_a_sheet_that_excel_holds_open_is_imported_but_not_replaced(output_directory, monkeypatch):
    def replace_file(path, target):
        if target.name == "marking.xlsx":
            raise PermissionError(13, "in use by another process")
        os.replace(path, target)  # noqa: PTH105

    monkeypatch.setattr(Path, "replace", replace_file)
    for mark, expected in [(1, "1"), (2, "2"), (1, "1"), (None, "pending")]:
        edit_sheet_row(output_directory, ONE, WRITTEN, mark=mark)
        assert get_warnings(regrade(output_directory))["file_in_use"] == {"name": "marking.xlsx"}
        assert read_points(output_directory) == expected


def test_a_mark_saved_during_the_export_is_kept(output_directory, monkeypatch):
    render_workbook = marking_sheet._render_workbook

    def render_during_save(*args):
        edit_sheet_row(output_directory, TWO, WRITTEN, mark=2)
        return render_workbook(*args)

    edit_sheet_row(output_directory, ONE, WRITTEN, mark=1)
    with monkeypatch.context() as patch:
        patch.setattr(marking_sheet, "_render_workbook", render_during_save)
        regrade(output_directory)
    regrade(output_directory)
    assert (read_points(output_directory), read_points(output_directory, TWO)) == ("1", "2")


@pytest.mark.parametrize("cells", [{"recheck": None}, {"mark": 2}])
def test_a_changed_answer_keeps_its_mark_and_needs_a_recheck(output_directory, cells):
    edit_sheet_row(output_directory, ONE, WRITTEN, mark=1)
    write_files(
        output_directory.parent / "in",
        {f"{ONE}/a.ipynb": NotebookBuilder("", 1).set_answer("Better.")},
    )
    for _ in range(2):
        regrade(output_directory)
        assert (read_points(output_directory), read_gradebook(output_directory)[ONE]["status"]) == (
            "1",
            "pending: 1 to recheck",
        )
    assert read_sheet_row(output_directory, ONE, WRITTEN)["answer"] == "Better."
    edit_sheet_row(output_directory, ONE, WRITTEN, **cells)
    regrade(output_directory)
    assert read_gradebook(output_directory)[ONE]["status"] == "graded"


def test_a_mark_with_a_decimal_comma_does_not_settle_its_own_recheck(output_directory):
    edit_sheet_row(output_directory, ONE, WRITTEN, mark="1,5")
    write_files(
        output_directory.parent / "in",
        {f"{ONE}/a.ipynb": NotebookBuilder("", 1).set_answer("Better.")},
    )
    regrade(output_directory)
    regrade(output_directory)
    assert read_gradebook(output_directory)[ONE]["status"] == "pending: 1 to recheck"


def test_marks_outlive_a_file_that_disappears_and_returns(output_directory):
    edit_sheet_row(output_directory, ONE, WRITTEN, mark=1)
    (output_directory.parent / "in" / ONE).rename(output_directory.parent / "away")
    regrade(output_directory)
    assert (
        "the files are gone" in read_gradebook(output_directory)[ONE]["status"]
        and read_points(output_directory) == "1"
    )
    (output_directory.parent / "away").rename(output_directory.parent / "in" / ONE)
    assert regrade(output_directory).run_count == 0
    assert (read_points(output_directory), read_gradebook(output_directory)[ONE]["status"]) == (
        "1",
        "graded",
    )


def test_marks_follow_a_student_whom_a_roster_renames(output_directory):
    edit_sheet_row(output_directory, ONE, WRITTEN, mark=1)
    write_files(output_directory.parent, {"roster.csv": f"student,variant\nEvening {ONE},1\n"})
    regrade(output_directory, roster=output_directory.parent / "roster.csv")
    assert read_points(output_directory, f"Evening {ONE}") == "1"
    assert {page.stem for page in (output_directory / "feedback").iterdir()} == {
        f"Evening {ONE}",
        TWO,
    }


@pytest.mark.parametrize("has_roster", [False, True], ids=["no roster", "roster"])
def test_marks_follow_a_directory_that_is_renamed(output_directory, has_roster):
    write_files(
        output_directory.parent, {"roster.csv": f"student,variant\n{TWO},2\nStudent 03,1\n"}
    )
    roster = output_directory.parent / "roster.csv" if has_roster else None
    regrade(output_directory, roster=roster)
    edit_sheet_row(output_directory, ONE, WRITTEN, mark=1)
    (output_directory.parent / "in" / ONE).rename(output_directory.parent / "in" / "Student 03")
    for _ in range(2):
        regrade(output_directory, roster=roster)
        assert list(read_gradebook(output_directory)) == [TWO, "Student 03"]
        assert (
            read_points(output_directory, "Student 03"),
            read_gradebook(output_directory)["Student 03"]["status"],
        ) == ("1", "graded")


@pytest.mark.parametrize(
    "new_answers", [["Another."], ["Mine.", "Mine."]], ids=["other", "ambiguous"]
)
def test_marks_move_to_a_new_student_only_on_a_unique_match(output_directory, new_answers):
    edit_sheet_row(output_directory, ONE, WRITTEN, mark=1)
    shutil.rmtree(output_directory.parent / "in" / ONE)
    for number, answer in enumerate(new_answers):
        write_files(
            output_directory.parent / "in",
            {f"New {number}/a.ipynb": NotebookBuilder("", 1).set_answer(answer)},
        )
    regrade(output_directory)
    assert (read_points(output_directory), read_points(output_directory, "New 0")) == (
        "1",
        "pending",
    )


def test_regrading_repeats_even_unseeded_draws(tmp_path):
    noisy = NotebookBuilder().replace_text(
        "X - X.mean(axis=0)", "X + np.random.default_rng().random()"
    )
    source = write_files(tmp_path / "in", {f"{ONE}/a.ipynb": noisy})
    for name in ("first", "second"):
        grade_class(source, tmp_path / name)
    assert "<pre>" in read_feedback(tmp_path / "first", ONE)  # it shows what the function returned
    assert read_feedback(tmp_path / "first", ONE) == read_feedback(tmp_path / "second", ONE)


@pytest.mark.parametrize("signal_name", ["SIGINT", "SIGKILL"])
def test_an_interrupted_run_leaves_no_process_and_keeps_what_it_finished(tmp_path, signal_name):
    files = {
        "a/a.ipynb": NotebookBuilder(),
        "b/a.ipynb": NotebookBuilder().insert_cells("import time; time.sleep(1000)"),
    }
    source, output_directory = write_files(tmp_path / "in", files), tmp_path / "out"
    main = "import sys, labcore.cli; sys.exit(labcore.cli.main())"
    command = [sys.executable, "-c", main, "grade", source, "--out", output_directory]
    with psutil.Popen(
        command, stderr=subprocess.PIPE, env={**os.environ, "TMPDIR": tmp_path}
    ) as run:
        while run.poll() is None and not list(output_directory.glob(".labcore/runs/*.json")):
            time.sleep(0.05)
        children = run.children(recursive=True)
        run.send_signal(getattr(signal, signal_name))
        assert b"Traceback" not in run.communicate(timeout=EXIT_TIMEOUT_SECONDS)[1]
    deadline = time.monotonic() + EXIT_TIMEOUT_SECONDS
    while any(map(is_running, children)) and time.monotonic() < deadline:
        time.sleep(0.05)
    assert children and not any(map(is_running, children))
    assert len(list(output_directory.glob(".labcore/runs/*"))) == 1

    write_files(source, {"b/a.ipynb": NotebookBuilder("", 2)})
    summary = grade_class(source, output_directory)
    assert (summary.run_count, summary.cached_count) == (1, 1)


def set_mark(output_directory, mark, student=ONE, **cells):
    """Type and import a mark. Return the sheet as it was saved."""
    edit_sheet_row(output_directory, student, WRITTEN, mark=mark, **cells)
    content = (output_directory / "marking.xlsx").read_bytes()
    republish_results(output_directory)
    return content


def test_an_older_copy_of_the_sheet_erases_nothing_and_adds_its_own_edits(output_directory):
    sheet_path = output_directory / "marking.xlsx"
    first_export = sheet_path.read_bytes()
    set_mark(output_directory, 1, comment="Kept")
    sheet_path.write_bytes(first_export)
    set_mark(output_directory, 2, TWO)
    assert (read_points(output_directory), read_points(output_directory, TWO)) == ("1", "2")
    assert read_sheet_row(output_directory, ONE, WRITTEN)["comment"] == "Kept"


@pytest.mark.parametrize(("later_mark", "expected"), [(2, "2"), (None, "pending")])
def test_importing_an_edit_twice_does_not_undo_a_later_one(output_directory, later_mark, expected):
    edited_copy = set_mark(output_directory, 1)
    unedited_copy = (output_directory / "marking.xlsx").read_bytes()
    set_mark(output_directory, later_mark)
    for content in (edited_copy, unedited_copy):
        (output_directory / "marking.xlsx").write_bytes(content)
        republish_results(output_directory)
        assert read_points(output_directory) == expected


def test_the_sheet_and_another_editor_change_one_mark(output_directory):
    def update_store(**changes):
        with open_mark_store(output_directory / ".labcore") as store:
            key = MarkKey(next(iter(store.read_students())), f"{FIRST}/{WRITTEN}")
            store.update_mark(key, "page", **changes)
            return store.read_history(key)

    set_mark(output_directory, 1)
    update_store(text="2")
    edit_sheet_row(output_directory, ONE, WRITTEN, comment="Good")
    assert "edit_conflict" not in get_warnings(republish_results(output_directory))
    assert read_points(output_directory) == "2"

    update_store(text="0")
    edit_sheet_row(output_directory, ONE, WRITTEN, mark=0.5)
    conflict = get_warnings(republish_results(output_directory))["edit_conflict"]
    assert (conflict["old"], conflict["new"], read_points(output_directory)) == ("0", "0.5", "0.5")
    assert [
        (change.source, change.mark.text, change.mark.comment) for change in update_store()
    ] == [
        ("sheet", "1", ""),
        ("page", "2", ""),
        ("sheet", "2", "Good"),
        ("page", "0", "Good"),
        ("sheet", "0.5", "Good"),
    ]


@pytest.mark.parametrize(
    "comment", ["007", "=1+1", "a\r\nb\tc ", "_x000D_ \x07", "😀" * 20_000], ids=range(5)
)
def test_an_exported_comment_is_not_imported_as_an_edit(output_directory, comment):
    with open_mark_store(output_directory / ".labcore") as store:
        key = MarkKey(next(iter(store.read_students())), f"{FIRST}/{WRITTEN}")
        store.update_mark(key, "page", comment=comment)
        republish_results(output_directory)
        store.update_mark(key, "page", comment="Later")
        republish_results(output_directory)
        assert store.read_mark(key).comment == "Later"


def test_duplicated_rows_with_different_marks_import_nothing(output_directory):
    edit_sheet_row(output_directory, TWO, WRITTEN, mark=1)
    workbook = openpyxl.load_workbook(output_directory / "marking.xlsx")
    for mark in (1, 2):
        row = read_sheet_row(output_directory, ONE, WRITTEN) | {"mark": mark}
        workbook["Figures"].append(list(row.values()))
    workbook.save(output_directory / "marking.xlsx")
    with pytest.raises(ValueError, match=ONE):
        republish_results(output_directory)
    with open_mark_store(output_directory / ".labcore") as store:
        assert store.read_marks() == {}


def test_republishing_needs_neither_the_source_nor_the_cached_runs(output_directory):
    names = ["gradebook.csv", "class.html", f"feedback/{ONE}.html"]
    edit_sheet_row(output_directory, ONE, WRITTEN, mark=1)
    regrade(output_directory)
    expected = [(output_directory / name).read_bytes() for name in names]
    for directory in ("../in", ".labcore/runs", "feedback"):
        shutil.rmtree(output_directory / directory)
    for name in names[:2]:
        (output_directory / name).unlink()
    assert republish_results(output_directory).pending_count == 1
    assert [(output_directory / name).read_bytes() for name in names] == expected
    with pytest.raises(ValueError, match="labcore grade"):
        republish_results(output_directory / "feedback")


def test_other_points_rescore_without_a_run_or_a_recheck(output_directory):
    exercise = COURSE.get_exercise(FIRST)
    tasks = tuple(replace(task, points=2.5 * task.points) for task in exercise.tasks)
    course = Course((replace(exercise, tasks=tasks),))
    edit_sheet_row(output_directory, ONE, "factor1", mark=5)
    edit_sheet_row(output_directory, ONE, WRITTEN, mark=0)
    assert regrade(output_directory, course=course).run_count == 0
    assert regrade(output_directory, course=course, timeout=29).run_count == 2
    row = read_gradebook(output_directory)[ONE]
    assert (float(row["score"]), row["status"]) == (2.5 * get_automatic_points(), "graded")


def test_a_course_file_is_remembered_and_a_notebook_of_another_edition_is_flagged(output_directory):
    path = output_directory.parent / "course.toml"
    path.write_text("exercises = [1, 2]\n[points.01]\ncentre = 0.5\n")
    notebook = NotebookBuilder("", 2)
    notebook.cells[0]["source"] += "\n<!-- edition: 0123abcd tasks=centre -->\nAn older title."
    write_files(output_directory.parent / "in", {f"{TWO}/a.ipynb": notebook})
    assert regrade(output_directory, course=load_course(path)).run_count == 1
    for publish in (regrade, republish_results):
        (output_directory / "gradebook.csv").unlink()
        assert publish(output_directory).exercise_names == (FIRST, SECOND)
        assert read_points(output_directory, key="centre") == "0.5"
    rows = read_gradebook(output_directory).values()
    assert ["another edition" in row["status"] for row in rows] == [False, True]


def test_a_lost_store_does_not_settle_a_recheck(output_directory):
    set_mark(output_directory, 1)
    write_files(
        output_directory.parent / "in", {f"{ONE}/a.ipynb": NotebookBuilder().set_answer("Better.")}
    )
    regrade(output_directory)
    (output_directory / ".labcore/marks.sqlite").unlink()
    regrade(output_directory)
    assert read_gradebook(output_directory)[ONE]["status"] == "pending: 1 to recheck"
