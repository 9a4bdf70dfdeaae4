"""Moodle's worksheet and Canvas's gradebook as rosters, and the files that they import."""

import csv
import io
import json
from datetime import datetime, timedelta, timezone

import pytest
from classroom import NotebookBuilder

from labcore.submissions.roster import read_roster
from labcore.submissions.uploads import (
    LmsGrade,
    LmsState,
    build_canvas_import,
    fill_moodle_worksheet,
    list_feedback_entries,
)
from labcore.submissions.worksheet import parse_worksheet_time

ZONE = timezone(timedelta(hours=3))
WORK = NotebookBuilder()
HEADERS = {
    "en": "Identifier,Full name,Email address,Status,Grade,Maximum grade,"
    "Last modified (submission),Last modified (grade),Feedback comments,Group",
    "ru": "Идентификатор,Полное имя,Адрес электронной почты,Статус,Оценка,Максимальная оценка,"
    "Последнее изменение (ответ),Последнее изменение (оценка),Отзыв в виде комментария,Группы",
}
CELLS = {
    "en": ("Participant ", "20.00", "Monday, 1 March 2027, 6:05 PM"),
    "ru": ("Участник", "20,00", "понедельник, 1 марта 2027, 18:05"),
}
PARTICIPANTS = {
    "1": ("Ann O'Lee", "Team_A"),
    "2": ("Олег Ли", "Бригада 2"),
    "3": ("Олег Ли", "Team_A"),
    "4": ("Bob Ray", "Default group"),
}
UPLOADS = {
    f"{prefix}_assignsubmission_file/a.ipynb": WORK
    for prefix in ("Ann OLee_1", "Олег Ли_3", "Олег Ли_2")
}


def write_roster(directory, rows):
    with (directory / "roster.csv").open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file).writerows(rows)
    return read_roster(directory / "roster.csv")


def build_worksheet(language="en", has_groups=False):
    prefix, maximum, time = CELLS[language]
    rows = [HEADERS[language].split(",")]
    for number, (name, group) in PARTICIPANTS.items():
        graded_time, comment = (time, "Earlier") if number == "2" else ("-", "")
        cells = [prefix + number, name, f"s{number}@example.com", "Status -  - ", "", maximum]
        rows.append([*cells, "-" if number == "4" else time, graded_time, comment, group])
    return [row if has_groups else row[:-1] for row in rows]


def parse_csv(content):
    return list(csv.reader(io.StringIO(content.decode("utf-8-sig"))))


def restore_state(result):
    return LmsState.from_json(json.loads(json.dumps(result.lms.to_json())))


@pytest.mark.parametrize("language", HEADERS)
def test_worksheet_is_matched_by_id_and_filled_in(read_source, tmp_path, language):
    rows = build_worksheet(language)
    result = read_source(UPLOADS, roster=write_roster(tmp_path, rows))
    time = datetime(2027, 3, 1, 18, 5)
    assert [
        (each.display_name, each.identity.lms_id, each.identity.email, each.submitted_time)
        for each in result.students
    ] == [
        ("Ann O'Lee", "1", "s1@example.com", time),
        ("Олег Ли (2)", "2", "s2@example.com", time),
        ("Олег Ли (3)", "3", "s3@example.com", time),
        ("Bob Ray", "4", "s4@example.com", None),
    ]
    assert "Ли_3_" in str(result.students[2].notebooks[0].file.path)
    lms = restore_state(result)
    assert list_feedback_entries(lms) == {
        "Ann O Lee_1_assignsubmission_file_feedback.html": ("1",),
        "Олег Ли 2_2_assignsubmission_file_feedback.html": ("2",),
        "Олег Ли 3_3_assignsubmission_file_feedback.html": ("3",),
    }
    grades = {"1": LmsGrade(8.25, 11, "1 < 2"), "2": LmsGrade(11, 11)}
    rows[1][4], rows[1][8] = "15", "1 &lt; 2"
    rows[2][4], rows[2][7] = "20", "2027-03-01T18:05:00+03:00"
    assert parse_csv(fill_moodle_worksheet(lms, grades, ZONE)) == rows[:3]
    assert build_canvas_import(lms, grades, "Lab") is None


@pytest.mark.parametrize(
    ("grade", "expected"),
    [
        (LmsGrade(-1, 11, "-1 for lateness"), ["0", "<p>-1 for lateness</p>"]),
        (LmsGrade(12, 11, 'a\\"\nb\\'), ["20", 'a&#92;"<br>b&#92;']),
        (LmsGrade(1e-9, 11, "=1"), ["0", "<p>=1</p>"]),
        (LmsGrade(1, 3), ["6.67", "-"]),
    ],
)
def test_cells_are_written_as_moodle_parses_them(grade, expected):
    rows = build_worksheet()
    rows[1][1] = "=Ann\\"
    _, row = parse_csv(fill_moodle_worksheet(LmsState(rows), {"1": grade}, None))
    assert [row[1], row[4], row[-1]] == ["'=Ann\\ ", *expected]


def test_worksheet_with_a_scale_is_not_filled_in():
    rows = build_worksheet()
    rows[0][5] = "Scale"
    with pytest.raises(ValueError) as error:
        fill_moodle_worksheet(LmsState(rows), {"1": LmsGrade(1, 1)}, None)
    assert error.value.args[0].id == "worksheet_without_maximum"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Friday, 7 May 2027, 12:05 AM", (5, 7, 0, 5)),
        ("Friday, May 7, 2027, 12:05\u202fPM", (5, 7, 12, 5)),
        ("пятница, 7 мая 2027, 09:15", (5, 7, 9, 15)),
        ("2027-12-22 11:00", (12, 22, 11, 0)),
    ],
)
def test_worksheet_times(text, expected):
    assert parse_worksheet_time(text) == datetime(2027, *expected)


def test_separators_in_multiline_comments_do_not_change_the_columns(tmp_path):
    rows = build_worksheet()
    for row in rows[1:]:
        row[-1] = "a;\nb; c\nd; e\nf; g"
    assert write_roster(tmp_path, rows).lms_state.worksheet == rows


def test_unreadable_submission_time_is_rejected(tmp_path):
    rows = build_worksheet()
    rows[2][6] = "Montag, 1 März 2027, 18:05"
    with pytest.raises(ValueError, match="row 3"):
        write_roster(tmp_path, rows)


def test_group_submission_credits_every_member(read_source, tmp_path):
    prefixes = ("Team A_2", "Бригада 2_1", "Default group")
    files = {f"{prefix}_assignsubmission_file/{prefix[0]}.ipynb": WORK for prefix in prefixes}
    result = read_source(files, roster=write_roster(tmp_path, build_worksheet("ru", True)))
    assert [
        (s.identity.lms_id, s.team, s.notebooks[0].file.name.stem) for s in result.students
    ] == [
        ("1", "Team_A", "T"),
        ("2", "Бригада 2", "Б"),
        ("3", "Team_A", "T"),
        ("4", "Default group", "D"),
    ]
    assert len({each.identity.name for each in result.students}) == 4
    assert list_feedback_entries(restore_state(result)) == {
        "Team A_2_assignsubmission_file_feedback.html": ("1", "3"),
        "Бригада 2_1_assignsubmission_file_feedback.html": ("2",),
    }


def test_copies_of_a_group_submission_are_matched_by_id(read_source, tmp_path):
    prefixes = ("Team A-Ann OLee_1", "Team A-Олег Ли_3")
    files = {f"{prefix}_assignsubmission_file_/a.ipynb": WORK for prefix in prefixes}
    result = read_source(files, roster=write_roster(tmp_path, build_worksheet("en", True)))
    assert [each.team for each in result.students] == ["Team_A", "", "Team_A", ""]


def test_blind_marking(read_source, tmp_path):
    roster = write_roster(tmp_path, [[row[0], *row[3:]] for row in build_worksheet()])
    files = {f"Participant_{n}_assignsubmission_file/a.ipynb": WORK for n in (2, 4)}
    students = read_source(files, roster=roster).students
    assert [each.is_empty for each in students] == [True, False, True, False]


def test_worksheet_of_another_assignment_is_rejected(read_source, tmp_path):
    roster = write_roster(tmp_path, build_worksheet())
    with pytest.raises(ValueError, match=r"roster\.csv"):
        read_source({"Team A_1_assignsubmission_file/a.ipynb": WORK}, roster=roster)


def test_namesake_with_an_unlisted_id_takes_no_row(read_source, tmp_path):
    files = {**UPLOADS, "Bob Ray_9_assignsubmission_file/a.ipynb": WORK}
    *_, absent, other = read_source(
        files, roster=write_roster(tmp_path, build_worksheet())
    ).students
    assert absent.is_empty and (other.roster_name, other.identity.lms_id) == (None, None)


CANVAS_UPLOADS = {"leeann_LATE_12_901_a.ipynb": WORK, "leeann_13_902_a.ipynb": WORK}


@pytest.mark.parametrize(
    ("assignments", "expected"),
    [
        (["PCA (45)"], ["PCA (45)", "50", "25"]),
        (["Quiz (44)", "Lab (45)"], ["Lab (45)", "50", "25"]),
        (["Quiz (44)", "PCA (45)"], ["Lab", "11", "5.5"]),
    ],
)
def test_canvas_gradebook(read_source, tmp_path, assignments, expected):
    blanks = [""] * len(assignments)
    rows = [
        ["Student", "ID", "SIS Login ID", "Section", *assignments, "Current Score"],
        ["", "", "", "", *["Manual Posting"] * len(assignments), ""],
        ["    Points Possible", "", "", "", *["50.00"] * len(assignments), "(read only)"],
        ["Lee, Ann", "13", "b@example.com", "S2", *blanks, ""],
        ["Lee, Ann", "12", "alee", "S1", *blanks, ""],
        ["Student, Test", "99", "", "S1", *blanks, ""],
    ]
    result = read_source(CANVAS_UPLOADS, roster=write_roster(tmp_path, rows))
    assert [
        (s.display_name, s.identity.email, s.identity.group, s.is_late) for s in result.students
    ] == [
        ("Lee, Ann (13)", "b@example.com", "S2", False),
        ("Lee, Ann (12)", "", "S1", True),
    ]
    content = build_canvas_import(restore_state(result), {"12": LmsGrade(5.5, 11)}, "Lab")
    assert parse_csv(content) == [
        ["Student", "ID", "Section", expected[0]],
        ["Points Possible", "", "", expected[1]],
        ["Lee, Ann", "12", "S1", expected[2]],
    ]


def test_exports_without_a_roster_still_have_their_uploads(read_source):
    lms = read_source(CANVAS_UPLOADS, as_zip=True).lms
    assert parse_csv(build_canvas_import(lms, {"13": LmsGrade(1, 2)}, "Lab"))[2][1:] == [
        "13",
        "",
        "1",
    ]
    lms = read_source(UPLOADS).lms
    assert sorted(list_feedback_entries(lms).values()) == [("1",), ("2",), ("3",)]
    assert fill_moodle_worksheet(lms, {}, None) is None


def test_namesakes_in_a_class_list_are_matched_by_variant(read_source, tmp_path):
    roster = write_roster(
        tmp_path, [["ФИО", "Группа", "Вариант"], ["Ли", "1", "5"], ["Ли", "2", "6"]]
    )
    students = read_source({"Ли/a.ipynb": NotebookBuilder("", 6)}, roster=roster).students
    assert [(s.display_name, s.is_empty) for s in students] == [("Ли (1)", True), ("Ли (2)", False)]


@pytest.mark.parametrize(
    ("language", "heading", "status"),
    [
        (
            "en",
            "Due date",
            "2 days late - Extension granted until: Friday, 5 March 2027, 6:00 PM - ",
        ),
        ("ru", "Последний срок сдачи", "Ответ - Продлено до: пятница, 5 марта 2027, 18:00 -  - "),
    ],
)
def test_an_extension_or_an_override_is_the_students_deadline(
    read_source, tmp_path, language, heading, status
):
    rows, override = build_worksheet(language), CELLS[language][2]
    for row, cell in zip(rows, [heading, override, override, "", "-"], strict=True):
        row.append(cell)
    rows[1][3] = status
    students = read_source(UPLOADS, roster=write_roster(tmp_path, rows)).students
    expected = [datetime(2027, 3, 5, 18), datetime(2027, 3, 1, 18, 5), None, None]
    assert [student.extended_due for student in students] == expected
