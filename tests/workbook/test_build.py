"""Generated files follow their sources, by content."""

import os
import re
import shutil
import subprocess
import sys
from dataclasses import replace

import nbformat
import pytest

from labcore.workbook.build import build_notebooks, find_stale_files
from labcore.workbook.course import load_default_course
from labcore.workbook.locations import COURSE_ROOT
from labcore.workbook.markers import NOTEBOOK_FORMAT
from labcore.workbook.pairs import write_pair

COURSE = load_default_course()
NAME = "05_control_questions"


@pytest.fixture
def root(tmp_path):
    for directory in ("solutions", "exercises"):
        (tmp_path / directory).mkdir()
        for path in (COURSE_ROOT / directory).glob(f"{NAME}.*"):
            shutil.copy(path, tmp_path / directory)
    return tmp_path


def replace_in_file(path, old, new):
    """Replace `old` and keep the modification time, as a checkout may."""
    text, times = path.read_text(), path.stat()
    assert old in text
    path.write_text(text.replace(old, new))
    os.utime(path, ns=(times.st_atime_ns, times.st_mtime_ns))


def test_nothing_in_the_checkout_is_stale():
    assert find_stale_files(COURSE, COURSE_ROOT) == []


@pytest.mark.parametrize("directory", ["solutions", "exercises"])
@pytest.mark.parametrize("suffix", [".py", ".ipynb"])
def test_edit_to_any_file_makes_its_pair_stale(root, directory, suffix):
    replace_in_file(root / directory / f"{NAME}{suffix}", "six questions", "seven questions")
    assert root / directory / f"{NAME}.py" in find_stale_files(COURSE, root)


def test_blank_lines_between_cells_are_no_change(root):
    replace_in_file(root / "exercises" / f"{NAME}.py", "\n\n# %%\n", "\n\n\n# %%\n")
    assert find_stale_files(COURSE, root) == []


def test_code_edited_in_both_files_still_needs_new_outputs(root):
    for suffix in (".py", ".ipynb"):
        replace_in_file(
            root / "solutions" / f"{NAME}{suffix}", "axis_choice = 2", "axis_choice = 1"
        )
    assert find_stale_files(COURSE, root) == [root / "solutions" / f"{NAME}.py"]


def test_new_prose_reaches_the_exercise_and_keeps_the_outputs(root):
    def read_outputs():
        cells = nbformat.read(root / "solutions" / f"{NAME}.ipynb", 4).cells
        return [cell.get("outputs") for cell in cells]

    before = read_outputs()
    replace_in_file(root / "solutions" / f"{NAME}.py", "six questions", "seven questions")
    assert len(list(build_notebooks(COURSE, root))) == 2 and find_stale_files(COURSE, root) == []
    assert "seven questions" in (root / "exercises" / f"{NAME}.ipynb").read_text()
    assert read_outputs() == before


def test_an_edit_to_the_notebook_alone_is_not_overwritten(root):
    replace_in_file(root / "solutions" / f"{NAME}.ipynb", "six questions", "seven questions")
    with pytest.raises(ValueError, match="has edits that"):
        list(build_notebooks(COURSE, root))


def test_a_mistyped_delimiter_cannot_leak_a_solution(root):
    replace_in_file(
        root / "solutions" / f"{NAME}.py", "# BEGIN SOLUTION: axis_choice", "# BEGIN SOLUTION axis"
    )
    with pytest.raises(ValueError, match="would be left in the exercise"):
        list(build_notebooks(COURSE, root))


def test_an_exercise_without_a_solution_is_stale(root):
    orphan = shutil.copy(root / "exercises" / f"{NAME}.py", root / "exercises" / "old.py")
    assert find_stale_files(COURSE, root) == [orphan]


def test_the_manuals_example_adds_a_task(tmp_path):
    manual = (COURSE_ROOT / "docs" / "authors.md").read_text()
    definition, cells = (
        re.search(rf"```{kind}\n(.*?)```", manual, re.DOTALL)[1] for kind in ("python", "py")
    )
    for directory in ("labcore", "solutions"):
        shutil.copytree(COURSE_ROOT / directory, tmp_path / directory)
    tasks = tmp_path / "labcore/workbook/tasks/principal.py"
    replace_in_file(tasks, "EXERCISE = ", f"{definition}\nEXERCISE = ")
    replace_in_file(tasks, "FACTOR1, VARIANT", "FACTOR1, TOTAL_VARIANCE, VARIANT")
    before = "# %% [markdown]\n# ## Use it"
    replace_in_file(tmp_path / "solutions/01_principal_factors.py", before, f"{cells}\n{before}")
    wrong_answer = (
        "import labcore; total_variance = lambda X: X.std(axis=0, ddof=1).sum()\n"
        "labcore.open_exercise('01_principal_factors', 1).check('total_variance')"
    )
    options = {
        "cwd": tmp_path,
        "env": {**os.environ, "PYTHONPATH": str(tmp_path)},
    }
    subprocess.run([sys.executable, "-m", "labcore", "build", "01"], check=True, **options)
    process = subprocess.run([sys.executable, "-c", wrong_answer], capture_output=True, **options)

    exercise = (tmp_path / "exercises/01_principal_factors.py").read_text()
    assert "Task 1.5 · Total variance (1 point)" in exercise and "**Answer 1.9.**" in exercise
    assert "Task 1.5: passed" in (tmp_path / "solutions/01_principal_factors.ipynb").read_text()
    assert b"standard deviations" in process.stderr


def test_solution_without_markers_builds_the_shipped_files(root):
    script = root / "solutions" / f"{NAME}.py"
    text = re.sub(r"\n# <!-- answer: .*\n# ", " ", script.read_text())
    script.write_text(re.sub(r"#\n# <!-- .*\n", "", text))
    assert not re.search(r"<!-- (?!item:)", script.read_text())  # authors write the ids of items
    for path in (root / "exercises").iterdir():
        path.unlink()
    list(build_notebooks(COURSE, root))
    paths = sorted(path.relative_to(root) for path in root.glob("*/*"))
    assert len(paths) == 4
    for path in paths:
        assert (root / path).read_text() == (COURSE_ROOT / path).read_text()
    assert f"<!-- exercise: {NAME} format={NOTEBOOK_FORMAT} -->" in script.read_text()


def test_retitled_task_is_found_by_its_marker(root):
    exercise = COURSE.get_exercise(NAME)
    tasks = (replace(exercise.tasks[0], title="Другое (имя)"), *exercise.tasks[1:])
    course = replace(COURSE, exercises=(replace(exercise, tasks=tasks),))
    list(build_notebooks(course, root))
    assert "5.1 · Другое (имя) (1 point)\n" in (root / "exercises" / f"{NAME}.py").read_text()
    assert find_stale_files(course, root) == []


def test_written_scripts_pass_ruff_format(tmp_path):
    for index, path in enumerate(COURSE_ROOT.glob("[ens]*s/*.ipynb")):
        write_pair(nbformat.read(path, 4), tmp_path / str(index))
    assert list(tmp_path.glob("*.py"))
    command = ["ruff", "format", "--diff", "--config", COURSE_ROOT / "pyproject.toml"]
    subprocess.run([sys.executable, "-m", *command, *tmp_path.glob("*.py")], check=True)
