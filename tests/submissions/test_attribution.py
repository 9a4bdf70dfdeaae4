"""Everyone gets their own row, and every file is attributed or skipped with its reason."""

import io
import json
import os
import random
import sys
import tarfile
from collections import Counter

import pytest
from classroom import (
    COURSE,
    FIRST,
    SECOND,
    NotebookBuilder,
    build_zip,
    encode_content,
    write_files,
)

from labcore.submissions.reader import read_submissions
from labcore.submissions.roster import read_roster
from labcore.workbook.locations import LESSONS
from labcore.workbook.manifest import MANIFEST_FILENAME, Manifest

HELPERS = "def centre(X):\n    return X\n\n\ndef covariance(X):\n    return X\n"


def build_notebook(name="", variant=1, exercise=FIRST, code=""):
    """Return a one-cell notebook that is recognised as `exercise`."""
    source = f"NAME = {name!r}\nVARIANT = {variant}\nlab = open_exercise({exercise!r})\n{code}"
    return json.dumps({"cells": [{"cell_type": "code", "source": source}]})


def build_tar(files, mode="w:gz"):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode=mode) as archive:
        for name, content in files.items():
            entry = tarfile.TarInfo(name)
            if content is None:
                entry.type, entry.linkname = tarfile.SYMTYPE, "a.ipynb"
            entry.size = len(data := encode_content(content or b""))
            archive.addfile(entry, io.BytesIO(data))
    return buffer.getvalue()


def build_submit_zip(name, variant, typed_name=""):
    manifest = Manifest(name, variant, "1a2b", frozendict({FIRST: "exercises/a.ipynb"}))
    notebook = build_notebook(typed_name, "unreadable()")
    return build_zip({MANIFEST_FILENAME: manifest.to_bytes(), "exercises/a.ipynb": notebook})


def list_files(submission):
    notebooks = [notebook.file for notebook in submission.notebooks]
    return [*notebooks, *submission.data_files, *submission.other_notebooks]


def get_skip_reasons(result):
    return {file.name: file.reason.id for file in result.skipped_files}


ANN, BOB = build_notebook("Ann Lee", 1), build_notebook("Bob Ray", 2)
CY, DI = build_notebook("Cy Dunn", 3), build_notebook("Di Fox", 4)
IVAN = build_notebook("Иван Петров", 5)
EXPORT = build_zip(
    {
        "Иван Петров_7_assignsubmission_file/a.ipynb": IVAN,
        "Bob Ray_8_assignsubmission_file/a.ipynb": BOB,
    }
)
# The files, and each row's number of files.
LAYOUTS = {
    "Canvas's form with one file id": (
        {"lr1_101_2026_Lee.ipynb": ANN, "lr1_101_2026_Ray.ipynb": BOB},
        {"Ann Lee": 1, "Bob Ray": 1},
    ),
    "Canvas's form with one user id": (
        {"pca_101_1_Lee.ipynb": ANN, "pca_101_2_Ray.ipynb": BOB},
        {"Ann Lee": 1, "Bob Ray": 1},
    ),
    "data in Canvas's form": (
        {"x/a.ipynb": ANN, "x/sample_7_101_a.csv": "", "x/pair_8_102_b.csv": "", "y/a.ipynb": BOB},
        {"x": 3, "y": 1},
    ),
    "Canvas's names": (
        {
            "петровиван_LATE_12_5001_01_a.ipynb": IVAN,
            "team_a_13_5002_01_a.ipynb": ANN,
            "team_a_13_5009_data.csv": "1",
            "team_2_19_5010_a.ipynb": BOB,
            "raybob_14_text.html": "1",
            "raybob2_15_link.html": "1",
            "poecy_16_77_01_a.ipynb": CY,
            "lab1_17_5005_a.ipynb": DI,
        },
        {"team_a": 2}
        | dict.fromkeys(["петровиван", "team_2", "raybob", "raybob2", "poecy", "lab1"], 1),
    ),
    "anonymous Canvas": (
        {
            "anon_aB3xZ_5001_a.ipynb": ANN,
            "anon_aB3xZ_5002_data.csv": "1",
            "LATE_anon_77abc_5003_a.ipynb": build_notebook(),
        },
        {"Ann Lee": 2, "77abc": 1},
    ),
    "groups of two and one": (
        {"g1/Ann Lee/a.ipynb": ANN, "g1/Bob Ray/a.ipynb": BOB, "g2/Cy Dunn/a.ipynb": CY},
        {"Ann Lee": 1, "Bob Ray": 1, "Cy Dunn": 1},
    ),
    "a group of two on one variant": (
        {"g/Lee/a.ipynb": ANN, "g/Ray/a.ipynb": build_notebook("Bob Ray", 1), "x/a.ipynb": CY},
        {"Lee": 1, "Ray": 1, "x": 1},
    ),
    "a group of two without names": (
        {f"{name}/a.ipynb": build_notebook("", n) for n, name in enumerate(["x", "g/y", "g/z"])},
        {"x": 1, "y": 1, "z": 1},
    ),
    "namesakes in two groups": (
        {
            "g1/Lee/a.ipynb": ANN,
            "g1/Ray/a.ipynb": BOB,
            "g2/Lee/a.ipynb": build_notebook("Ann Lee", 9),
            "g2/Fox/a.ipynb": DI,
        },
        {"Lee (g1)": 1, "Lee (g2)": 1, "Ray": 1, "Fox": 1},
    ),
    "one student in two exports": (
        {
            f"{n}.zip": build_zip({f"Ann Lee_{n}_assignsubmission_file/a.ipynb": notebook})
            for n, notebook in enumerate([ANN, build_notebook("Lee Ann", 1, SECOND)], 1)
        },
        {"Ann Lee": 2},
    ),
    "a classmate's notebook": (
        {"Ann Lee/a.ipynb": BOB, "Ann Lee/b.ipynb": ANN, "Ann Lee/x.csv": "", "Ray/a.ipynb": BOB},
        {"Ann Lee": 2, "Ann Lee (Bob Ray)": 1, "Ray": 1},
    ),
    **{
        f"late work in {name}": (
            {"export.zip": EXPORT, f"{name}/b.ipynb": build_notebook("Петров Иван", 5, SECOND)},
            {"Иван Петров": 2, "Bob Ray": 1},
        )
        for name in ("Петров И", "петров_late", "Petrov Ivan", "late/Петров")
    },
    **{
        f"a near-namesake's copy in {name}": (
            {"export.zip": EXPORT, f"{name}/b.ipynb": notebook},
            {"Иван Петров": 1, "Bob Ray": 1, name: 1},
        )
        for name, notebook in {
            "Петрова": build_notebook("Иван Петров", 5, SECOND),
            "Иван Питров": build_notebook("Петров Иван", 5, SECOND),
            "Petrova": IVAN,
            "Петров И": IVAN,
        }.items()
    },
    "a late copy of a classmate's work": (
        {"export.zip": EXPORT, "Сидоров/b.ipynb": IVAN},
        {"Иван Петров": 1, "Bob Ray": 1, "Сидоров": 1},
    ),
    "a late namesake": (
        {"export.zip": EXPORT, "Петров/b.ipynb": build_notebook("Олег Петров", 6)},
        {"Иван Петров": 1, "Bob Ray": 1, "Петров": 1},
    ),
    "a late namesake under the same name": (
        {"export.zip": EXPORT, "Bob Ray/b.ipynb": build_notebook("Robert Ray", 6)},
        {"Иван Петров": 1, "Bob Ray (8)": 1, "Bob Ray (6)": 1},
    ),
    "tar archives": (
        {
            "x.tar.gz": build_tar({"./a.ipynb": ANN, "./data.csv.gz": "1"}),
            "y.tar": build_tar({"w.zip": build_zip({"a.ipynb": BOB})}, "w"),
            "Ли.tar.xz": build_tar({"Ян/a.ipynb": CY}, "w:xz"),
        },
        {"x": 2, "y": 1, "Ли": 1},
    ),
    "manifests": (
        {
            "download (3).zip": build_submit_zip("Ann Lee", 1, "Somebody"),
            "ray.zip": build_submit_zip("Bob Ray", 2),
            "copier.zip": build_submit_zip("Bob Ray", 2),
        },
        {"Ann Lee": 2, "Bob Ray": 2, "copier": 2},
    ),
    "a workspace": (
        {"exercises/a.ipynb": ANN, "exercises/x.csv": "", "data/y.csv": "", ".labcore/x": ""},
        {"Ann Lee": 3},
    ),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_layouts(read_class, layout):
    files, expected = LAYOUTS[layout]
    assert {name: len(list_files(each)) for name, each in read_class(files).items()} == expected


@pytest.mark.parametrize(
    ("classmate", "note_id"),
    [("Олег Петров", "late_work_separate"), ("Олег Ли", "late_work_joined")],
)
def test_late_work_joins_only_the_one_student_whom_its_name_fits(
    read_class, tmp_path, classmate, note_id
):
    path = write_files(tmp_path, {"r.csv": f"student\nИван Петров\nBob Ray\n{classmate}\n"})
    files = {"export.zip": EXPORT, "Петров/b.ipynb": build_notebook("Иван Петров", 5, SECOND)}
    students = read_class(files, roster=read_roster(path / "r.csv"))
    (student,) = (each for each in students.values() if each.is_outside_lms)
    assert [note.id for note in student.instructor_notes] == [note_id]
    assert (student is students["Иван Петров"]) == (note_id == "late_work_joined")


def test_canvas_names_give_the_id_and_lateness(read_class):
    submissions = read_class(LAYOUTS["Canvas's names"][0])
    assert {each.identity.lms_id for each in submissions.values()} == {
        *["12", "13", "14", "15", "16", "17", "19"]
    }
    assert [name for name, each in submissions.items() if each.is_late] == ["петровиван"]


def test_manifest_gives_the_name_variant_and_edition(read_class):
    (notebook,) = read_class(build_submit_zip("Ann Lee", 7), as_zip=True)["Ann Lee"].notebooks
    assert (notebook.student_name, notebook.variant, notebook.edition) == ("Ann Lee", 7, "1a2b")


@pytest.mark.parametrize("as_zip", [False, True], ids=["directory", "zip"])
def test_checkout_has_only_the_students_own_attempt(read_source, as_zip):
    skipped = {
        "x/solutions": (f"/{FIRST}.ipynb", "skipped_checkout"),
        "x/tests": ("/other.ipynb", "skipped_checkout"),
        "x/labcore": ("/__init__.py", "skipped_checkout"),
        "x/env": ("/pyvenv.cfg", "skipped_environment"),
        "x/my-lab/backups": ("/a.ipynb", "skipped_backups"),
        "x/my-lab/.labcore": ("/a.ipynb", "skipped_hidden"),
        f"y/solutions/{FIRST}.ipynb": ("", "skipped_checkout"),
        "results.csv": ("", "skipped_no_owner"),
    }
    files = {name + suffix: BOB for name, (suffix, _) in skipped.items()}
    files |= {"results.csv": "1", "x/my-lab/exercises/a.ipynb": ANN, "y/exercises/a.ipynb": CY}
    result = read_source({**files, f"z/solutions/{FIRST}.ipynb": DI}, as_zip)
    assert [[n.student_name for n in each.notebooks] for each in result.students] == [
        ["Ann Lee"],
        ["Cy Dunn"],
        ["Di Fox"],
    ]
    assert get_skip_reasons(result) == {name: reason for name, (_, reason) in skipped.items()}


@pytest.mark.parametrize("directory", ["x/", ""])
def test_helper_module_is_data(read_class, directory):
    notebook = build_notebook(code="from helpers import centre")
    files = {f"{directory}x.ipynb": notebook, f"{directory}helpers.py": HELPERS}
    (submission,) = read_class(files).values()
    assert [str(each.file.name) for each in submission.notebooks] == ["x.ipynb"]
    assert [str(file.name) for file in submission.data_files] == ["helpers.py"]


def test_script_of_functions_is_an_attempt_only_without_a_notebook(read_class):
    submissions = read_class({"x/f.py": HELPERS, "y/f.py": HELPERS, "y/a.ipynb": ANN})
    assert [str(n.file.name) for s in submissions.values() for n in s.notebooks] == [
        "f.py",
        "a.ipynb",
    ]


def test_lesson_with_the_students_functions_is_no_attempt(read_class):
    title = json.loads((LESSONS / f"{FIRST}.ipynb").read_bytes())["cells"][0]
    lesson = json.dumps({"cells": [title, {"cell_type": "code", "source": HELPERS}]})
    submission = read_class({"x/lesson.ipynb": lesson, "x/a.ipynb": ANN})["x"]
    assert (len(submission.notebooks), len(submission.other_notebooks)) == (1, 1)


def test_only_one_half_of_a_pair_counts(read_source):
    solved, blank = NotebookBuilder("Ann Lee"), NotebookBuilder(variant=0, solved=False)
    edited = NotebookBuilder("Ann Lee").set_answer("Another answer")
    result = read_source(
        {
            "x_1_901_a.ipynb": blank,
            "x_1_902_a.py": solved.to_script(),
            "y/a.ipynb": solved,
            "y/a.py": edited.to_script(),
        }
    )
    (x,), (y,) = (each.notebooks for each in result.students)
    assert (x.file.suffix, x.pair_conflict) == (".py", None)
    assert (y.file.suffix, y.pair_conflict.id) == (".ipynb", "pair_conflict")
    expected = {"x_1_901_a.ipynb": "skipped_outdated_half", "y/a.py": "pair_conflict"}
    assert get_skip_reasons(result) == expected


def test_tar_as_source_skips_links(tmp_path):
    source = tmp_path / "class.tgz"
    source.write_bytes(build_tar({"x/a.ipynb": ANN, "x/link.csv": None, "../y/a.ipynb": BOB}))
    result = read_submissions(source, COURSE, tmp_path)
    assert [each.identity.name for each in result.students] == ["x", "y"]
    assert get_skip_reasons(result) == {"x/link.csv": "skipped_link"}


def test_truncated_tar_is_an_error_of_one_student(read_class):
    submissions = read_class({"x.tar.gz": build_tar({"a.ipynb": ANN})[:60], "y/a.ipynb": BOB})
    assert [error.id for error in submissions["x"].errors] == ["archive_unreadable"]


def test_short_cp866_names_are_decoded_together(read_class):
    archive = build_zip({f"###/{FIRST}.ipynb": ANN, "###/@@.csv": "1"})
    archive = archive.replace(b"###/", "ЛР1/".encode("cp866")).replace(
        b"@@.", "В7.".encode("cp866")
    )
    (file,) = read_class({"x/w.zip": archive})["x"].data_files
    assert str(file.name) == "ЛР1/В7.csv"


@pytest.mark.skipif(sys.platform != "linux", reason="Other systems reject such names.")
def test_undecodable_directory_names_stay_distinct(read_class):
    names = (os.fsdecode(name.encode("cp866")) for name in ("Ли", "Ян"))
    assert len(read_class({f"{name}/a.ipynb": build_notebook() for name in names})) == 2


FIRST_NAMES, SURNAMES = ["Ann", "Bob", "Олег", "Пётр"], ["Lee", "O'Ray", "Иванов", "Ли"]
CONTAINERS = ("directory", "zip", "tar", "loose", "moodle", "canvas")
ARCHIVE_SIGNATURES = (b"PK", b"\x1f\x8b")


def generate_student(rng, name, number, container):
    """Return the files of one student. Each has the text `owner=NUMBER;`."""
    tag, surname = f"owner={number};", name.split()[1]
    files = {
        f"{exercise}.ipynb": build_notebook(name, number, exercise, f"import helpers  # {tag}")
        for exercise in rng.choice([[FIRST], [SECOND], [FIRST, SECOND]])
    }
    if container == "loose":
        return {f"lr1_101_2026_{name}_{file_name}": text for file_name, text in files.items()}
    extras = {"data.csv": tag, "helpers.py": f"{HELPERS}# {tag}", ".DS_Store": tag}
    files |= dict(rng.sample(list(extras.items()), rng.randint(0, 3)))
    if container in ("zip", "tar"):
        suffix, build = (".zip", build_zip) if container == "zip" else (".tar.gz", build_tar)
        return {name + suffix: build(files)}
    files.pop(".DS_Store", None)
    if container == "canvas":
        prefix = "".join(filter(str.isalpha, name.lower())) + rng.choice(["", "_LATE"])
        return {
            f"{prefix}_{number}_{number}0{index}_{file_name}": text
            for index, (file_name, text) in enumerate(files.items())
        }
    if container == "moodle":
        directory = f"{name}_{number}_assignsubmission_file"
    else:
        directory = rng.choice([name, name.upper(), f"{surname} {name[0]}"])
        directory += rng.choice(["", "/my-lab/exercises"])
    return {f"{directory}/{file_name}": text for file_name, text in files.items()}


def generate_class(rng):
    """Return the files of up to three groups, with namesakes across them, and the student count."""
    files, student_count, group_count = {}, 0, rng.randint(1, 3)
    for group_index in range(group_count):
        containers = rng.choice([CONTAINERS[:4], *([each] for each in CONTAINERS)])
        names = rng.sample([f"{a} {b}" for a in FIRST_NAMES for b in SURNAMES], rng.randint(2, 5))
        group_files = {"results.csv": "owner=0;"} if rng.random() < 0.5 else {}
        for name in names:
            student_count += 1
            group_files |= generate_student(rng, name, student_count, rng.choice(containers))
        if rng.random() < 0.3:
            files[f"group{group_index}.zip"] = build_zip(group_files)
        else:
            prefix = f"group{group_index}/" if group_count > 1 else ""
            files |= {prefix + name: content for name, content in group_files.items()}
    return files, student_count


@pytest.mark.parametrize("seed", range(30))
def test_each_generated_student_has_one_row_with_only_their_files(tmp_path, seed):
    files, student_count = generate_class(random.Random(seed))
    source = write_files(tmp_path / "class", files)
    scratch_directory = tmp_path / "scratch"
    scratch_directory.mkdir()
    result = read_submissions(source, COURSE, scratch_directory)
    owners = [
        {file.path.read_text().partition("owner=")[2].partition(";")[0] for file in list_files(s)}
        for s in result.students
    ]
    assert sorted(map(sorted, owners)) == sorted([str(n + 1)] for n in range(student_count))
    assert len({each.identity.name for each in result.students}) == student_count

    # Only the instructor's table and hidden files are skipped, and every other file has one row.
    skipped_names = Counter(file.name.rpartition("/")[2] for file in result.skipped_files)
    assert skipped_names.keys() <= {"results.csv", ".DS_Store"}
    paths = [path for path in tmp_path.rglob("*") if path.is_file()]
    texts = {p: text for p in paths if not (text := p.read_bytes()).startswith(ARCHIVE_SIGNATURES)}
    assert skipped_names["results.csv"] == list(texts.values()).count(b"owner=0;")
    attributed_paths = [file.path for each in result.students for file in list_files(each)]
    assert sorted(attributed_paths) == sorted(p for p, text in texts.items() if text != b"owner=0;")

    exercise = result.students[0].notebooks[0].exercise
    other = read_submissions(source, COURSE.select_exercises([exercise.name]), scratch_directory)
    assert [each.identity for each in other.students] == [each.identity for each in result.students]
