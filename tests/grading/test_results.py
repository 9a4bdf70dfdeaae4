"""Scores, and the files that are published from a stored class."""

import csv
import io
import zipfile
from dataclasses import replace
from datetime import datetime, timedelta

import openpyxl
import pytest
from classroom import (
    FIRST,
    edit_sheet_row,
    get_automatic_points,
    get_task_label,
    read_feedback,
    read_gradebook,
    read_sheet_row,
)
from stored_class import (
    FIRST_COURSE,
    WRITTEN_ID,
    build_record,
    set_points,
    store_class,
    update_mark,
)

from labcore.grading import republish_results
from labcore.grading.mark_store import UndoneChange, open_mark_store
from labcore.grading.marks import ADJUSTMENT_ID, DAYS_LATE_ID, DEFENCE_ID, WAIVER_ID
from labcore.grading.pipeline import read_results_course
from labcore.grading.publication import score_class
from labcore.grading.rubrics import build_rubrics
from labcore.locale import Message
from labcore.submissions.uploads import LmsState
from labcore.workbook.course import Deadline
from labcore.workbook.results import Status, TaskResult

AUTOMATIC, WRITTEN = get_automatic_points(), get_task_label("conclusion")
ITEMS = build_rubrics(FIRST_COURSE, {})[WRITTEN_ID]
DUE = datetime.fromisoformat("2027-03-01T18:00:00+03:00")
LATE_COURSE = replace(FIRST_COURSE, deadline=Deadline(DUE, 0.1, 0.5))


def compute_rows(directory, course=FIRST_COURSE):
    with open_mark_store(directory / ".labcore") as store:
        return {row.record.name: row for row in score_class(store, course, store.read_students())}


def compute_written_points(directory, course=FIRST_COURSE):
    return [row.tasks[-1].points for row in compute_rows(directory, course).values()]


def test_marks_follow_rubric_edits_and_undo(tmp_path):
    ids, item = store_class(tmp_path, [build_record(name) for name in "ABC"]), ITEMS[0]
    update_mark(tmp_path, ids["A"], items=[item.id])
    update_mark(tmp_path, ids["B"], items=[])
    states = [[item.points, 0, None]]
    with open_mark_store(tmp_path / ".labcore") as store:
        store.update_rubric_item(WRITTEN_ID, item.id, "page", share=0.75)
        states.append([1.5, 0, None])
        added_id = store.update_rubric_item(WRITTEN_ID, None, "page", text="Neat", share=0.5)
        states.append([1.5, 0, None])
        update_mark(tmp_path, ids["A"], items=[item.id, added_id])
        states.append([2, 0, None])  # 2.5 is clamped
        store.update_rubric_item(WRITTEN_ID, item.id, "page", is_removed=True)
        assert compute_written_points(tmp_path) == [1, 0, None]
        assert store.undo_change("another tab") is None
        for expected in [*reversed(states), [item.points, None, None], [None] * 3]:
            assert store.undo_change("page")
            assert compute_written_points(tmp_path) == expected
        assert store.undo_change("page") is None


def test_undo_skips_a_mark_that_another_editor_changed(tmp_path):
    ids = store_class(tmp_path, [build_record("A"), build_record("B")])
    for student_id in ids.values():
        update_mark(tmp_path, student_id, text="1")
    with open_mark_store(tmp_path / ".labcore") as store:
        store.update_mark(list(store.read_marks())[1], "sheet", text="2")
        assert store.undo_change("page") == UndoneChange(WRITTEN_ID, ids["A"])
    assert compute_written_points(tmp_path) == [None, 2]


def test_marks_keep_their_share_when_points_change(tmp_path):
    ids = store_class(tmp_path, [build_record("A"), build_record("B", answer="Other.")])
    update_mark(tmp_path, ids["A"], items=[ITEMS[0].id])
    republish_results(tmp_path)
    edit_sheet_row(tmp_path, "B", "conclusion", mark=1.5)  # in the sheet whose maximum is 2
    for points in (6, 1, 2):
        republish_results(tmp_path, set_points(conclusion=points, centre=0))
        rows = read_gradebook(tmp_path).values()
        assert [float(row[WRITTEN]) for row in rows] == [
            ITEMS[0].points * points / 2,
            0.75 * points,
        ]
        assert {row["status"] for row in rows} == {"graded"}
        assert all(get_task_label("centre") not in row for row in rows)
    assert compute_rows(tmp_path)["A"].tasks[-1].mark.items == (ITEMS[0].id,)


def test_a_written_task_of_zero_points_is_not_pending(tmp_path):
    store_class(tmp_path, [build_record("A")])
    row = compute_rows(tmp_path, set_points(conclusion=0))["A"]
    assert (row.is_final, row.score, row.max_score) == (True, AUTOMATIC, AUTOMATIC)


@pytest.mark.parametrize(
    ("submitted", "days", "rate"),
    [
        ("01T18:00", 0, 0),
        ("01T18:01", 1, 0.1),
        ("02T18:00", 1, 0.1),
        ("03T21:00", 3, 0.3),
        ("30T00:00", 29, 0.5),
    ],
)
def test_each_day_begun_costs_a_share_of_the_score(tmp_path, submitted, days, rate):
    time = datetime.fromisoformat(f"2027-03-{submitted}")
    extended = build_record("B", submitted_time=time, extended_due=time - timedelta(minutes=1))
    store_class(tmp_path, [build_record("A", submitted_time=time), extended])
    timed, extended = compute_rows(tmp_path, LATE_COURSE).values()
    assert (timed.days_late, timed.score) == (days, pytest.approx((1 - rate) * AUTOMATIC))
    assert extended.days_late == min(days, 1)  # an extension never shortens the course's deadline


def edit_student_marks(directory, cells_by_id):
    workbook = openpyxl.load_workbook(directory / "marking.xlsx")
    for row in workbook["Students"].iter_rows(min_row=2):
        task_id = "/".join(row[6].value.split("/")[:2])
        if task_id in cells_by_id:
            row[3].value, row[5].value = cells_by_id[task_id]
    workbook.save(directory / "marking.xlsx")


def test_defence_waiver_and_adjustment_are_typed_in_the_sheet(tmp_path):
    course = replace(LATE_COURSE, defence_points=10)
    record = build_record("A", submitted_time=datetime(2027, 3, 2))
    update_mark(tmp_path, store_class(tmp_path, [record])["A"], text="1")
    assert republish_results(tmp_path, course).pending_count == 1
    assert read_gradebook(tmp_path)["A"]["defence"] == "pending"
    edit_student_marks(tmp_path, {DEFENCE_ID: (10, None), ADJUSTMENT_ID: ("-1,5", "@Untidy")})
    republish_results(tmp_path, course)
    row, total = read_gradebook(tmp_path)["A"], AUTOMATIC + 11
    names = "score_before_penalty", "penalty", "adjustment", "score", "max_score"
    expected = [total, 0.1 * total, -1.5, 0.9 * total - 1.5, total + 1]
    assert [float(row[name]) for name in names] == pytest.approx(expected)
    assert row["adjustment_reason"] == "'@Untidy" and "@Untidy" in read_feedback(tmp_path, "A")

    edit_student_marks(tmp_path, {WAIVER_ID: ("maybe", None)})
    summary = republish_results(tmp_path, course)
    assert (summary.pending_count, summary.warnings[0].id) == (1, "invalid_student_mark")
    edit_student_marks(tmp_path, {WAIVER_ID: (1, "Ill")})
    for _ in range(2):
        assert republish_results(tmp_path, course).warnings == ()
        row = read_gradebook(tmp_path)["A"]
        assert (row["penalty"], row["waiver"], float(row["score"])) == ("0", "Ill", total - 1.5)


def test_unknown_lateness_is_pending_until_the_days_are_typed(tmp_path):
    ids = store_class(tmp_path, [build_record("A", is_lateness_unknown=True)])
    update_mark(tmp_path, ids["A"], text="0")
    assert republish_results(tmp_path).pending_count == 0  # this course has no penalty
    assert republish_results(tmp_path, LATE_COURSE).pending_count == 1
    for text, rate in [("1.5", None), (3, 0.3), (0, 0), (None, None)]:
        edit_student_marks(tmp_path, {DAYS_LATE_ID: (text, None)})
        assert republish_results(tmp_path, LATE_COURSE).pending_count == (rate is None)
        score = float(read_gradebook(tmp_path)["A"]["score"])
        assert score == pytest.approx((1 - (rate or 0)) * AUTOMATIC)


def test_a_task_that_an_edition_never_held_is_not_charged(tmp_path):
    record = build_record("A", results={"factor1": TaskResult(Status.NOT_STARTED)})
    attempt = record.attempts[FIRST]
    record.attempts[FIRST] = replace(attempt, run=replace(attempt.run, absent_keys=("factor1",)))
    store_class(tmp_path, [record])
    row = compute_rows(tmp_path, set_points(conclusion=0))["A"]
    assert row.score == row.max_score == AUTOMATIC - 2


def test_reviews_and_skipped_files_are_shown_and_changes_are_listed(tmp_path):
    store_class(tmp_path, [build_record("A"), build_record("B")])
    assert republish_results(tmp_path).changed_marks == ()
    edit_sheet_row(tmp_path, "B", "centre", mark=0)
    gradebook = tmp_path / "gradebook.csv"  # as Excel saves it in a locale with decimal commas
    gradebook.write_text(gradebook.read_text().replace(",", ";"))
    results = {
        "centre": TaskResult(Status.FAILED, 0.5),
        "factor1": TaskResult.for_review(Message("cause", "No package <x>.")),
    }
    skipped_files = [("stray <b>.txt", Message("reason", "Nobody's file.").to_json())]
    records = [build_record("A", results=results), build_record("B")]
    store_class(tmp_path, records, skipped_files=skipped_files)
    summary = republish_results(tmp_path)
    assert [tuple(vars(change).values()) for change in summary.changed_marks] == [
        ("A", get_task_label("centre"), 1, 0.5),
        ("A", get_task_label("factor1"), 2, None),
    ]
    assert len((tmp_path / "changes.csv").read_text().splitlines()) == 3
    assert "files_skipped" in {warning.id for warning in summary.warnings}
    assert "No package <x>." in read_gradebook(tmp_path)["A"]["status"]
    page = (tmp_path / "class.html").read_text()
    assert "No package &lt;x&gt;." in page and "stray &lt;b&gt;.txt" in page
    assert republish_results(tmp_path).changed_marks == ()


def test_feedback_shows_code_items_overrides_and_the_whole_answer(tmp_path):
    failed = TaskResult(Status.FAILED, messages=(Message("wrong", "Yours is not."),))
    record = build_record("A", answer="word " * 9000 + "THE END", results={"centre": failed})
    student_id = store_class(tmp_path, [record])["A"]
    update_mark(tmp_path, student_id, items=[ITEMS[0].id], comment="Use $\\lambda_1$.")
    update_mark(tmp_path, student_id, f"{FIRST}/centre", text="1")
    republish_results(tmp_path)
    page = read_feedback(tmp_path, "A")
    assert "centre = 1 &lt; 2" in page and "THE END" in page
    assert page.index("instructor decided") < page.index("<q>Yours is not.</q>")
    assert (page.count("<th>Met"), page.count("<th>Missed")) == (1, len(ITEMS) - 1)
    assert "<math" in page.split('class="comment"')[1] and "1 of 1 point<" in page


def test_own_columns_rows_and_sheets_survive_new_students_and_marks(tmp_path):
    ids = store_class(tmp_path, [build_record("B"), build_record("C")])
    republish_results(tmp_path)
    path = tmp_path / "marking.xlsx"
    workbook = openpyxl.load_workbook(path)
    sheet = workbook["Figures"]
    sheet.insert_cols(3)
    sheet["C1"], sheet["C2"], sheet["C3"], sheet["F5"] = "mine", "=F2*2", "Ask C", "=SUM(F2:F3)"
    sheet["C3"].font = openpyxl.styles.Font(italic=True)
    sheet["F2"] = 1
    workbook.create_sheet("Notes")["B2"] = "=Figures!F3"
    workbook.save(path)
    comment = "=1+1 _x000D_ \x07"
    update_mark(tmp_path, ids["C"], text="2", comment=comment)
    store_class(
        tmp_path,
        [
            build_record(name, answer=a)
            for name, a in zip("ABC", ["=A1", "Mine.", "Mine."], strict=True)
        ],
    )
    for _ in range(2):
        assert republish_results(tmp_path).warnings == ()
    workbook = openpyxl.load_workbook(path)
    sheet = workbook["Figures"]
    cells = [[sheet[f"{column}{row}"].value for column in "BCF"] for row in (2, 3, 5, 6)]
    assert cells == [
        ["B", "=F2*2", 1],
        ["C", "Ask C", 2],
        [None, None, "=SUM(F2:F3)"],
        ["A", None, None],
    ]
    assert sheet["C3"].font.italic and workbook["Notes"]["B2"].value == "=Figures!F3"
    assert (sheet["E6"].data_type, sheet["H3"].data_type) == ("s", "s")
    assert compute_rows(tmp_path)["C"].tasks[-1].mark.comment == comment
    edit_sheet_row(tmp_path, "A", "conclusion", mark=0.5)
    republish_results(tmp_path)
    assert compute_written_points(tmp_path) == [0.5, 1, 2]


def test_the_sheet_shows_rubric_marks_and_replaces_them_only_if_edited(tmp_path):
    student_id = store_class(tmp_path, [build_record("A")])["A"]
    update_mark(tmp_path, student_id, items=[ITEMS[0].id])
    republish_results(tmp_path)
    assert read_sheet_row(tmp_path, "A", "conclusion")["mark"] == ITEMS[0].points
    with open_mark_store(tmp_path / ".labcore") as store:
        store.update_rubric_item(WRITTEN_ID, ITEMS[0].id, "page", share=0.9)
    edit_sheet_row(tmp_path, "A", "conclusion", comment="Good")
    republish_results(tmp_path)
    assert compute_written_points(tmp_path) == [1.8]
    for typed, expected in [(ITEMS[0].points, ITEMS[0].points), (None, None)]:
        edit_sheet_row(tmp_path, "A", "conclusion", mark=typed)
        republish_results(tmp_path)
        assert compute_written_points(tmp_path) == [expected]


def read_csv(path):
    return list(csv.reader(io.StringIO(path.read_text("utf-8-sig"))))


def test_lms_files_hold_only_final_scores_and_are_never_stale(tmp_path):
    records = [
        build_record(name, lms_id=id, team="T" * (id > "2"))
        for id, name in zip("1234", "ABCD", strict=True)
    ]
    records.append(replace(build_record("E", lms_id="5"), attempts={}))
    header = ["Identifier", "Grade", "Maximum grade", "Last modified (grade)"]
    lms = LmsState(
        [header, *([f"Participant {id}", "", "100.00", "-"] for id in "12345")],
        {"a.html": ["1"], "b.html": ["2"], "team.html": ["3", "4"], "e.html": ["5"]},
        {id: [name, ""] for id, name in zip("12345", "ABCDE", strict=True)},
    )
    ids = store_class(tmp_path, records, lms=lms.to_json())
    assert republish_results(tmp_path).upload_names == ()
    update_mark(tmp_path, ids["A"], text="2")
    update_mark(tmp_path, ids["C"], text="2", comment="For both")
    update_mark(tmp_path, ids["C"], ADJUSTMENT_ID, text="-5.5", comment="Private")
    summary = republish_results(tmp_path)
    assert summary.upload_names[1:] == ("moodle/grades.csv", "moodle/feedback.zip")
    assert [(name, reason.id) for name, reason in summary.omissions] == [
        ("B", "omitted_pending"),
        ("E", "omitted_without_work"),
    ]
    assert [row[:2] for row in read_csv(tmp_path / "moodle/grades.csv")[1:]] == [
        ["Participant 1", "100"],
        ["Participant 3", "50"],
        ["Participant 4", "100"],
    ]
    assert [row[1] for row in read_csv(tmp_path / "canvas/grades.csv")[2:]] == ["1", "3", "4"]
    with zipfile.ZipFile(tmp_path / "moodle/feedback.zip") as archive:
        assert archive.namelist() == ["a.html", "team.html"]
        assert archive.read("a.html").decode() == read_feedback(tmp_path, "A")
        assert b"For both" in archive.read("team.html") and b"Private" not in archive.read(
            "team.html"
        )

    for name in "AD":
        update_mark(tmp_path, ids[name], text="")
    assert republish_results(tmp_path).upload_names == ()
    assert not (tmp_path / "moodle").exists() and not (tmp_path / "canvas").exists()


def test_results_find_their_course_after_both_have_moved(tmp_path):
    (tmp_path / "course.toml").write_text("[points.01]\ncentre = 7\n")
    paths = ["../course.toml", str(tmp_path / "old/course.toml")]
    store_class(tmp_path / "out", [build_record("A")], course_paths=paths)
    assert read_results_course(tmp_path / "out").exercises[0].get_task("centre").points == 7
    (tmp_path / "course.toml").unlink()
    with pytest.raises(ValueError, match="--course"):
        republish_results(tmp_path / "out")


def test_a_mark_given_during_a_publication_reaches_the_next(tmp_path, monkeypatch):
    ids = store_class(tmp_path, [build_record("A"), build_record("B")])
    republish_results(tmp_path)
    edit_sheet_row(tmp_path, "A", "conclusion", mark=1)
    with monkeypatch.context() as patch:
        patch.setattr(
            "labcore.grading.publication.publish_class_page",
            lambda *_: update_mark(tmp_path, ids["B"], text="2"),
        )
        republish_results(tmp_path)
    assert read_gradebook(tmp_path)["B"][WRITTEN] == "pending"
    summary = republish_results(tmp_path)
    assert [row[WRITTEN] for row in read_gradebook(tmp_path).values()] == ["1", "2"]
    assert republish_results(tmp_path) == summary
