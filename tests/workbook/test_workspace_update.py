"""A later release in an existing workspace, and the edition that a notebook records."""

from dataclasses import replace

import nbformat
import pytest
from courses import generate_values, write_course, write_table

from labcore.workbook import workspace, workspace_update
from labcore.workbook.course_file import load_course
from labcore.workbook.locations import BLANK_EXERCISES
from labcore.workbook.markers import MARKER
from labcore.workbook.notebook_edition import read_edition
from labcore.workbook.notebook_io import read_notebook
from labcore.workbook.pair_selection import select_half
from labcore.workbook.pair_sync import save_pair
from labcore.workbook.parsing import find_further_cells, parse_sections

FILENAME = "01_principal_factors.ipynb"
STUDENT_CODE = "def centre(X):\n    return X - X.mean(0)"


@pytest.fixture(autouse=True)
def lessons(tmp_path, monkeypatch):
    """A lesson directory of one short lesson, which links to exercise 4."""
    directory = tmp_path / "lessons"
    write_lesson(directory, "Do [exercise 4](../exercises/04_classification.ipynb).")
    for module in (workspace, workspace_update):
        monkeypatch.setattr(module, "LESSONS", directory)
    return directory


def write_lesson(directory, text):
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_markdown_cell(text)])
    save_pair(notebook, directory / "lesson.ipynb")


def install_course(course, directory):
    workspace.prepare_workspace(course, directory, "Student 01", 7)
    news = workspace_update.update_workspace(course, directory, "Student 01", 7)
    return [message.id for message in news]


def install_without_task(course, directory, key, monkeypatch):
    """Install a release of exercise 1 that lacks the task `key`, which has three cells."""
    exercise = course.get_exercise(1)
    blank = nbformat.read(BLANK_EXERCISES / FILENAME, 4)
    index = next(i for i, cell in enumerate(blank.cells) if f"task: {key} " in cell.source)
    del blank.cells[index : index + 3]
    nbformat.write(blank, directory.parent / FILENAME)
    exercise = replace(exercise, tasks=tuple(task for task in exercise.tasks if task.key != key))
    with monkeypatch.context() as patch:
        patch.setattr(workspace, "BLANK_EXERCISES", directory.parent)
        return install_course(replace(course, exercises=(exercise,)), directory)


def write_work(path):
    notebook = nbformat.read(path, 4)
    for cell in notebook.cells:
        if cell.source.startswith("def centre"):
            cell.source = STUDENT_CODE
            cell.outputs = [nbformat.v4.new_output("stream", text="my output")]
        elif "<!-- answer:" in cell.source:
            cell.source += "\n\nMy answer."
        elif "<!-- task: wine" in cell.source:
            cell.source += "\n\nMy note."
    save_pair(notebook, path)


def read_files(directory):
    return {path: path.read_bytes() for path in directory.rglob("*") if path.is_file()}


def test_new_task_points_and_exercise_reach_a_started_notebook(tmp_path, monkeypatch):
    directory, path = tmp_path / "lab", tmp_path / "lab/exercises" / FILENAME
    old_course = load_course(write_course(tmp_path, "exercises = [1]"))
    assert install_without_task(old_course, directory, "covariance", monkeypatch) == []
    assert "exercises/04" not in (directory / "notebooks/lesson.py").read_text()
    write_work(path)
    course = load_course(write_course(tmp_path, "exercises = [1, 4]\n[points.01]\nwine = 2.5"))
    exercise, variant = course.get_exercise(1), course.get_variant(7)
    old_edition = read_edition(read_notebook(path))
    assert old_edition.get_absent_keys(exercise) == ("covariance",)
    assert not old_edition.is_current(exercise, variant)

    news = install_course(course, directory)
    assert news == ["task_added", "points_changed", "exercise_added", "lesson_updated"]
    assert "exercises/04" in (directory / "notebooks/lesson.py").read_text()
    selection = select_half(path)
    assert selection.is_in_sync and read_edition(selection.notebook).is_current(exercise, variant)
    expected = workspace.create_blank(course, exercise, "Student 01", 7)
    save_pair(expected, tmp_path / "expected.ipynb")
    write_work(tmp_path / "expected.ipynb")
    expected_cells = read_notebook(tmp_path / "expected.ipynb").cells
    assert [c.source for c in selection.notebook.cells] == [c.source for c in expected_cells]
    assert parse_sections(selection.notebook, exercise)["conclusion"].answer == "My answer."
    assert not find_further_cells(selection.notebook, exercise)
    assert "my output" in path.read_text() and "wine data (2.5 points)" in path.read_text()
    nbformat.validate(nbformat.read(path, 4))
    assert any("My answer." in backup.read_text() for backup in directory.glob("backups/*"))

    before = read_files(directory)
    assert install_course(course, directory) == []
    assert read_files(directory) == before


@pytest.mark.parametrize(("key", "is_kept"), [("centre", True), ("covariance", False)])
def test_withdrawn_task_stays_only_if_edited(tmp_path, monkeypatch, key, is_kept):
    course = load_course(write_course(tmp_path, "exercises = [1]"))
    install_course(course, tmp_path / "lab")
    write_work(path := tmp_path / "lab/exercises" / FILENAME)
    assert install_without_task(course, tmp_path / "lab", key, monkeypatch) == ["task_withdrawn"]
    assert (f"def {key}" in path.read_text()) == is_kept
    assert STUDENT_CODE in [cell.source for cell in read_notebook(path).cells]


def test_edited_lesson_and_unreadable_exercise_are_kept(tmp_path, lessons):
    course = load_course(write_course(tmp_path, "exercises = [1]"))
    install_course(course, directory := tmp_path / "lab")
    write_lesson(directory / "notebooks", "My notes.")
    write_lesson(lessons, "A new version.")
    (directory / "exercises" / FILENAME).write_text("{")
    (directory / "exercises" / FILENAME).with_suffix(".py").unlink()
    before = read_files(directory / "notebooks") | read_files(directory / "exercises")
    assert install_course(course, directory) == ["update_skipped", "lesson_kept"]
    assert read_files(directory / "notebooks") | read_files(directory / "exercises") == before


def test_edition_depends_on_own_data_but_not_on_points_or_other_variants(tmp_path):
    install_course(load_course(write_course(tmp_path, "exercises = [1]", [7])), tmp_path / "lab")
    edition = read_edition(read_notebook(tmp_path / "lab/exercises" / FILENAME))
    text = "exercises = [1]\n[points.01]\nwine = 0\n[deadline]\ndue = 2027-03-01T18:00:00Z"
    course = load_course(write_course(tmp_path, text, [7, 8]))
    assert edition.is_current(course.get_exercise(1), course.get_variant(7))
    write_table(tmp_path / "data/sample_7.csv", generate_values(1))
    course = load_course(tmp_path)
    assert not edition.is_current(course.get_exercise(1), course.get_variant(7))
    news = install_course(course, tmp_path / "lab")
    assert news == ["points_changed", "data_changed", "deadline_changed"]
    assert len(list(tmp_path.glob("lab/.labcore/course/data-*"))) == 1


@pytest.mark.parametrize("deleted_text", ["task: covariance", "<!-- "])
def test_deleting_cells_does_not_waive_a_task(tmp_path, deleted_text):
    course = load_course(write_course(tmp_path))
    notebook = workspace.create_blank(course, course.get_exercise(1), "", 7)
    notebook.cells = [cell for cell in notebook.cells if deleted_text not in cell.source]
    assert read_edition(notebook).get_absent_keys(course.get_exercise(1)) == ()


def test_course_reaches_a_notebook_without_markers(tmp_path):
    notebook = nbformat.read(BLANK_EXERCISES / FILENAME, 4)
    save_pair(notebook, path := tmp_path / "lab/exercises" / FILENAME)
    write_work(path)
    notebook = nbformat.read(path, 4)
    for cell in notebook.cells:
        cell.source = MARKER.sub("", cell.source).strip()
    save_pair(notebook, path)
    course = load_course(write_course(tmp_path, "exercises = [1]\n[points.01]\ncentre = 3", [7]))
    install_course(course, tmp_path / "lab")
    notebook, exercise = read_notebook(path), course.get_exercise(1)
    assert read_edition(notebook).is_current(exercise, course.get_variant(7))
    assert parse_sections(notebook, exercise)["conclusion"].answer == "My answer."
    assert "data (3 points)" in path.read_text() and path.read_text().count("def centre") == 1
