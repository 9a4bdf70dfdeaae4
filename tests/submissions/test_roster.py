"""Reading the roster, and matching it with the submissions."""

import openpyxl
import pytest
from classroom import NotebookBuilder

from labcore.submissions.models import StudentIdentity
from labcore.submissions.roster import read_roster

STUDENTS = (
    StudentIdentity("Студент Первый", variant=7),
    StudentIdentity("Student Two", variant=12),
)


def parse_roster(directory, text, encoding="utf-8"):
    path = directory / "roster.csv"
    path.write_bytes(text.encode(encoding))
    return read_roster(path)


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("student,variant\nСтудент Первый,7\nStudent Two,12\n", "utf-8"),
        ("VARIANT\tFull Name\r\n007\tСтудент  Первый\r\n\r\n12.0\tStudent Two\r\n", "utf-16"),
        ("Группа 1;;\n№;Ф.И.О.;№ варианта\n1;Студент Первый;7\n2;Student Two;12\n", "cp1251"),
        ("Фамилия;Имя;Вариант\nСтудент;Первый;7\nStudent;Two;12\nИтого:;;2\n", "utf-8-sig"),
        ("Students,,\nFirst name,Last name,Variant\nСтудент,Первый,7\nStudent,Two,12\n", "utf-8"),
    ],
)
def test_text_roster(tmp_path, text, encoding):
    assert parse_roster(tmp_path, text, encoding).students == STUDENTS


def test_spreadsheet_roster(tmp_path):
    workbook = openpyxl.Workbook()
    workbook.active.append(["Студент", "Вариант"])
    for student in STUDENTS:
        workbook.active.append([student.name, student.variant])
    workbook.save(tmp_path / "roster.xlsx")
    assert read_roster(tmp_path / "roster.xlsx").students == STUDENTS


@pytest.mark.parametrize(
    ("text", "pattern"),
    [
        ("who,which\nStudent A,1\n", "no column of students' names"),
        ("student,variant\nStudent A,seven\n", "row 2: the variant 'seven'"),
        ("student,variant\nStudent A,1\nSTUDENT  a,2\n", "twice"),
        ("student,variant\n", "lists no students"),
        ("student,variant\nStudent A,1\n,2\n", "row 3 has a variant but no name"),
        ("student,variant,var\nStudent A,1,2\n", "more than one column of variants"),
    ],
)
def test_error_message_names_the_cause(tmp_path, text, pattern):
    with pytest.raises(ValueError, match=pattern):
        parse_roster(tmp_path, text)


@pytest.mark.parametrize(
    ("directory_name", "typed_name", "expected"),
    [
        ("ЧЕТВЕРТЫЙ студент", "", "Студент Четвёртый Заочный"),
        ("Четвёртый С.З.", "", "Студент Четвёртый Заочный"),
        ("twostudent", "", "Student Two"),
        ("two_student", "Student 10", "Student Two"),
        ("u4711", "student two", "Student Two"),
        ("Student", "", None),
        ("Student 1", "", None),
        ("Student 01", "", None),
    ],
)
def test_name_matching(read_class, tmp_path, directory_name, typed_name, expected):
    roster = parse_roster(tmp_path, "name\nСтудент Четвёртый Заочный\nStudent Two\nStudent 10\n")
    files = {f"{directory_name}/a.ipynb": NotebookBuilder(typed_name)}
    assert read_class(files, roster=roster)[directory_name].roster_name == expected


def test_roster_pins_variants_and_adds_absent_students(read_class, tmp_path):
    roster = parse_roster(tmp_path, "student,variant\nStudent 02,2\nStudent 01,1\nStudent 03,3\n")
    names = ("01 student", "Student 02", "Auditor")
    submissions = read_class(
        {f"{name}/a.ipynb": NotebookBuilder() for name in names}, roster=roster
    )
    assert [
        (name, submission.roster_name, submission.identity.variant, submission.is_empty)
        for name, submission in submissions.items()
    ] == [
        ("Student 02", "Student 02", 2, False),
        ("01 student", "Student 01", 1, False),
        ("Student 03", "Student 03", 3, True),
        ("Auditor", None, None, False),
    ]
