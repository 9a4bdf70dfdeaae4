"""One graded Moodle class for all tests of the marking page. Bob is two days late."""

import shutil

import pytest
from classroom import CENTRING, NotebookBuilder, write_files

from labcore.grading import grade_class
from labcore.workbook.course_file import load_course

COURSE_FILE = """
exercises = [1]

[deadline]
due = 2027-03-01T18:00:00+03:00
penalty_per_day = 0.1

[defence]
points = 4
"""
WORKSHEET = """\
Identifier,Full name,Email address,Status,Grade,Maximum grade,Grade can be changed,\
Last modified (submission),Last modified (grade),Feedback comments
Participant 1,Ann,a@example.com,Submitted for grading,,30.00,Yes,"Monday, 1 March 2027, 9:15 AM",-,
Participant 2,Bob,b@example.com,Submitted for grading,,30.00,Yes,"Wednesday, 3 March 2027, 9:00 AM",-,
Participant 3,Eve,e@example.com,Submitted for grading,,30.00,Yes,"Monday, 1 March 2027, 9:15 AM",-,
"""  # noqa: E501
MARKUP = '<script>document.title = "run"</script><img src=x onerror="document.title = \'run\'">'


@pytest.fixture(scope="session")
def grade_moodle_class(tmp_path_factory):
    """Return a function that grades the class into a directory."""
    notebooks = {
        "Ann_1": NotebookBuilder("Ann", 3).set_answer("The plane keeps $q = 0.846$."),
        "Bob_2": NotebookBuilder("Bob", 7).set_answer("It keeps 84.6% of the variance."),
        "Eve_3": NotebookBuilder("Eve", 5)
        .set_answer(f"See {MARKUP}")
        .replace_text(CENTRING, f"return X - X.mean()  # {MARKUP}"),
    }
    files = {f"class/{name}_assignsubmission_file/01.ipynb": n for name, n in notebooks.items()}
    files |= {"course.toml": COURSE_FILE, "worksheet.csv": WORKSHEET}
    root = write_files(tmp_path_factory.mktemp("moodle"), files)
    course = load_course(root / "course.toml")
    return lambda output_directory: grade_class(
        root / "class", output_directory, root / "worksheet.csv", unconfined=True, course=course
    )


@pytest.fixture(scope="session")
def copy_results(grade_moodle_class, tmp_path_factory):
    """Return a function that returns a new copy of the unmarked results."""
    original = tmp_path_factory.mktemp("original") / "grades"
    grade_moodle_class(original)
    return lambda: shutil.copytree(original, tmp_path_factory.mktemp("copy") / "grades")
