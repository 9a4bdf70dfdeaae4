"""Attribution of files to students, for the directories and zips that instructors have."""

import json
import unicodedata

import pytest
from classroom import SECOND, NotebookBuilder, build_zip, write_files

from labcore.submissions import notebooks, unpacking
from labcore.submissions.limits import SizeLimit


def count_notebooks(submissions):
    return {name: len(submission.notebooks) for name, submission in submissions.items()}


def get_file_names(files):
    return [str(file.name) for file in files]


A, B = NotebookBuilder("Student A", 1), NotebookBuilder("Student B", 2)
LAYOUTS = {
    "subdirectories": ({"x y/a.ipynb": A, "Студент/deep/er/b.ipynb": B}, {"x y": 1, "Студент": 1}),
    "similar names": ({"A B/a.ipynb": A, "b a/a.ipynb": A}, {"A B": 1, "b a": 1}),
    "one name typed three ways": (
        {f"x/{n}.ipynb": NotebookBuilder(n) for n in ("Student Alpha", "S. Alpha", "alpha")},
        {"x": 3},
    ),
    "a wrapper of unnamed files": (
        {"all/x.ipynb": NotebookBuilder("", 1), "all/y.ipynb": NotebookBuilder("", 2)},
        {"x": 1, "y": 1},
    ),
    "not Canvas": (
        {"lab_1_2027_a.ipynb": A, "lab_1_2027_b.ipynb": B},
        {"Student A": 1, "Student B": 1},
    ),
    "one subdirectory": (
        {"x/a.ipynb": A, "x/b.ipynb": NotebookBuilder("Student A", 1, SECOND)},
        {"x": 2},
    ),
    "one zipped workspace": ({"x/my-lab/exercises/a.ipynb": A}, {"x": 1}),
    "a wrapper": (
        {"all/x/a.ipynb": NotebookBuilder(), "all/y/a.ipynb": NotebookBuilder()},
        {"x": 1, "y": 1},
    ),
    "a wrapper of loose files": (
        {"all/1.ipynb": A, "all/2.ipynb": B},
        {"Student A": 1, "Student B": 1},
    ),
    "groups": (
        {f"g{n // 3}/s{n}/a.ipynb": NotebookBuilder(f"Student {n}") for n in range(6)},
        {f"s{n}": 1 for n in range(6)},
    ),
    "loose, named inside": (
        {
            "01_principal_factors.ipynb": A,
            "01_principal_factors (1).ipynb": B,
            "z.ipynb": NotebookBuilder("student a", 1, SECOND),
        },
        {"Student A": 2, "Student B": 1},
    ),
    "loose, unnamed": (
        {
            "s01.ipynb": NotebookBuilder(),
            "s01_final.ipynb": NotebookBuilder(),
            "s02_lab1.py": NotebookBuilder().to_script(),
        },
        {"s01": 2, "s02": 1},
    ),
    "loose, by variant": (
        {"s_v1.ipynb": NotebookBuilder("", 1), "s_v2.ipynb": NotebookBuilder("", 2)},
        {"s_v1": 1, "s_v2": 1},
    ),
    "loose, a classmate's NAME": (
        {"student_a.ipynb": A, "other.ipynb": A},
        {"Student A": 1, "other": 1},
    ),
    "students' zips": (
        {"x.zip": build_zip({"a.ipynb": A}), "my-lab.zip": build_zip({"b.ipynb": B})},
        {"x": 1, "Student B": 1},
    ),
    "Moodle": (
        {
            "Студент Первый_101_assignsubmission_file_/a.ipynb": A,
            "Student B_102_assignsubmission_file/w.zip": build_zip(
                {"in.zip": build_zip({"b.ipynb": B})}
            ),
            "Student B_102_assignsubmission_onlinetext/onlinetext.html": "<p>Done</p>",
            "Student C_103_assignsubmission_file_lab 1.ipynb": A,
        },
        {"Студент Первый": 1, "Student B": 1, "Student C": 1},
    ),
    "Moodle namesakes": (
        {f"Student A_{n}_assignsubmission_file/a.ipynb": A for n in (1, 2)},
        {"Student A (1)": 1, "Student A (2)": 1},
    ),
    "Canvas": (
        {
            "astudent_11_9001_lab_1-1.ipynb": A,
            "bstudent_LATE_12_9002_w.zip": build_zip({"b.ipynb": B}),
        },
        {"astudent": 1, "bstudent": 1},
    ),
    "an export in the directory": (
        {"export.zip": build_zip({"Student A_1_assignsubmission_file/a.ipynb": A}), "y/b.ipynb": B},
        {"Student A": 1, "y": 1},
    ),
    "unrelated files": (
        {
            "x/a.ipynb.json": A,
            "x/.ipynb_checkpoints/a-checkpoint.ipynb": A,
            "x/lesson.ipynb": '{"cells": []}',
            "x/helper.py": "x = 1",
            "__MACOSX/x/._a.ipynb": "\0\5",
            "notes.txt": "remember",
            ".DS_Store": "",
        },
        {"x": 1},
    ),
}


@pytest.mark.parametrize("as_zip", [False, True], ids=["directory", "zip"])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_layouts(read_class, layout, as_zip):
    files, expected = LAYOUTS[layout]
    submissions = read_class(files, as_zip)
    assert count_notebooks(submissions) == expected
    assert not any(submission.errors for submission in submissions.values())


@pytest.mark.parametrize(
    ("layout", "expected"),
    [
        ("Moodle namesakes", {"Student A (1)": "1", "Student A (2)": "2"}),
        ("Canvas", {"astudent": "11", "bstudent": "12"}),
        ("an export in the directory", {"Student A": "1", "y": None}),
    ],
)
def test_identity_has_the_lms_id(read_class, layout, expected):
    submissions = read_class(LAYOUTS[layout][0])
    assert {name: value.identity.lms_id for name, value in submissions.items()} == expected


def test_duplicate_name_is_reported_to_the_instructor_only(read_class):
    submission = read_class({"student_a.ipynb": A, "other.ipynb": A})["other"]
    assert [note.id for note in submission.instructor_notes] == ["duplicate_student_name"]
    assert not submission.notes


@pytest.mark.parametrize(
    ("name", "encoded"),
    [
        ("Студент Первый", "Студент Первый".encode("cp866")),
        ("Студент Первый", unicodedata.normalize("NFD", "Студент Первый").encode()),
        ("Étudiant deuxième", "Étudiant deuxième".encode("cp850")),
    ],
    ids=["Russian Windows", "macOS", "French Windows"],
)
def test_member_names_without_an_encoding_flag(read_class, name, encoded):
    placeholder = "#" * len(encoded)
    archive = build_zip({f"{placeholder}\\a.ipynb": A}).replace(placeholder.encode(), encoded)
    assert count_notebooks(read_class(archive, as_zip=True)) == {name: 1}


def test_member_paths_cannot_leave_the_scratch_directory(read_class, tmp_path):
    names = ["../../up.txt", f"{tmp_path}/absolute.txt", "..\\..\\back.txt", "C:drive.txt"]
    archive = build_zip({"a.ipynb": A, **dict.fromkeys(names, "x")})
    data_files = read_class({"x/w.zip": archive})["x"].data_files
    assert len(data_files) == len(names)
    for file in data_files:
        assert file.path.is_relative_to(tmp_path / "scratch")
        assert not file.name.is_absolute() and ".." not in file.name.parts
    assert not list(tmp_path.rglob("*.txt"))


def test_symlinks_results_and_environments_are_excluded(read_class, tmp_path):
    write_files(tmp_path, {"secret.csv": "1", "class/x/a.ipynb": A})
    (tmp_path / "class/x/data.csv").symlink_to(tmp_path / "secret.csv")
    excluded = {"out/a.ipynb": A, "old/.labcore/x": "", "old/a.ipynb": A, "env/pyvenv.cfg": ""}
    submissions = read_class(excluded)
    assert count_notebooks(submissions) == {"x": 1} and not submissions["x"].data_files


@pytest.mark.parametrize("name", ["Ann Lee", "results"])
def test_loose_notebook_gets_no_loose_file_whatever_name_it_gives(read_class, name):
    names = ["ann_lee_7.csv", "results.csv", "roster.csv", "lee.xlsx", "Student B.csv"]
    notebook = NotebookBuilder(name).insert_cells(f"{names}, 'b.py'", "import answers")
    tables = dict.fromkeys([*names, "Ann Lee (comments).csv", "answers.py"], "1")
    submission = read_class({"a.ipynb": notebook, "b.py": B.to_script(), **tables})[name]
    assert get_file_names(submission.data_files) == []
    assert [note.id for note in submission.instructor_notes] == ["loose_file_withheld"] * 6


def test_content_digest_is_equal_for_a_jupytext_pair(read_class):
    edited = NotebookBuilder("Student A", 1).set_answer("Another answer")
    files = {"x/a.ipynb": A, "x/a.py": A.to_script(), "y/a.ipynb": A, "y/b.py": edited.to_script()}
    digest_counts = {
        name: len({notebook.content_digest for notebook in submission.notebooks})
        for name, submission in read_class(files).items()
    }
    assert digest_counts == {"x": 1, "y": 2}


def build_nested_zip(depth):
    return build_zip({"inner.zip": build_nested_zip(depth - 1)} if depth > 1 else {})


BAD_FILES = {
    "empty": ("a.ipynb", b"", "notebook_unreadable"),
    "nested": ("a.ipynb", b"[" * 100_000, "notebook_unreadable"),
    "cell type": ("a.ipynb", A.to_bytes().replace(b'"code"', b'"Code"'), "notebook_unreadable"),
    "cp1251": ("a.py", A.to_script() + "# ы".encode("cp1251"), "notebook_unreadable"),
    "not a zip": ("a.zip", b"PK and no more", "archive_unreadable"),
    "truncated zip": ("a.zip", build_zip({"a.ipynb": A})[:-200], "archive_unreadable"),
    "nested zips": ("a.zip", build_nested_zip(4), "archive_too_deep"),
    "many files": (
        "a.zip",
        build_zip(dict.fromkeys(map(str, range(2001)), "")),
        "size_limit_exceeded",
    ),
    "rar": ("a.rar", b"Rar!", "archive_unsupported"),
}


@pytest.mark.parametrize(("name", "content", "error_id"), BAD_FILES.values(), ids=BAD_FILES)
def test_bad_file_is_an_error_of_one_student(read_class, name, content, error_id):
    submissions = read_class({f"x/{name}": content, "y/b.ipynb": B})
    (error,) = submissions["x"].errors
    assert error.id == error_id and error.parameters["name"] in str(error)
    assert count_notebooks(submissions) == {"x": 0, "y": 1}


def test_unreadable_file_in_a_group_archive_is_reported_and_renames_nobody(read_class):
    archive = build_zip({"all/x/a.ipynb": A, "all/y/b.ipynb": B, "z.ipynb": ""})
    submissions = read_class({"group.zip": archive})
    assert count_notebooks(submissions) == {"x": 1, "y": 1, "z": 0}
    assert [error.id for error in submissions["z"].errors] == ["notebook_unreadable"]


def test_three_levels_of_zips_are_extracted(read_class):
    archive = build_zip({"b.zip": build_zip({"c.zip": build_zip({"a.ipynb": A})})})
    assert count_notebooks(read_class({"x/a.zip": archive, "y/b.ipynb": B})) == {"x": 1, "y": 1}


def test_data_files_over_the_limit_are_dropped_with_a_note(read_class):
    tables = {f"x/{index}.csv": "" for index in range(2001)}
    submission = read_class({"x/a.ipynb": A, **tables})["x"]
    (note,) = submission.notes
    assert (note.id, note.parameters["max_file_count"]) == ("data_limit_exceeded", 2000)
    assert len(submission.notebooks) == 1 and not submission.data_files


def test_export_over_the_limit_is_rejected_before_extraction(read_class, monkeypatch, tmp_path):
    monkeypatch.setattr(unpacking, "CLASS_LIMIT", SizeLimit(megabytes=1, file_count=10))
    with pytest.raises(ValueError, match="10 files and 1 MB"):
        read_class({"x/zeros": bytes(2**21)}, as_zip=True)
    assert not list((tmp_path / "scratch").iterdir())


def test_source_without_an_exercise_is_rejected(read_class):
    with pytest.raises(ValueError, match=r"\.ipynb or \.py"):
        read_class({"x/notes.txt": "text"})


def test_parse_cache_replaces_parsing_and_evicts_removed_files(read_class, monkeypatch, tmp_path):
    files, cache = {"x/a.ipynb": A, "y/b.ipynb": B, "z/c.ipynb": ""}, {}
    read_class(files, parse_cache=cache)
    (tmp_path / "class/y/b.ipynb").unlink()
    expected = read_class({})
    cache = json.loads(json.dumps(cache))
    monkeypatch.setattr(notebooks, "read_notebook", None)
    assert read_class({}, parse_cache=cache) == expected
    assert len(cache) == 2
