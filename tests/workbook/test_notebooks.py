"""Running an exercise: in a notebook, under plain nbval and under `labcore check`."""

import re
import runpy
import subprocess
import sys

import numpy as np
import pytest
from kernel_session import open_kernel_session, read_code_cells
from students import COURSE, execute_cell, write_solution

from labcore.cli import main
from labcore.data.variants import Variant
from labcore.locale import Message
from labcore.workbook import session
from labcore.workbook.feedback import render_result
from labcore.workbook.locations import BLANK_EXERCISES, SOLUTIONS
from labcore.workbook.notebook_io import read_notebook
from labcore.workbook.results import Status, TaskResult
from labcore.workbook.workspace import prepare_workspace

SECOND = "02_discriminant_factors.ipynb"
SWAPPED_ARGUMENTS = ("solve_pencil(T, W)", "solve_pencil(W, T)")


@pytest.fixture
def outputs(monkeypatch):
    """The outputs that the checks would display in JupyterLab."""
    displayed = []
    monkeypatch.delenv("PYTEST_VERSION")
    monkeypatch.setattr(session, "display", displayed.append)
    monkeypatch.setattr("matplotlib.pyplot.show", lambda: None)
    return displayed


def run_all_cells(path, *replacements):
    namespace = {}
    for cell in read_notebook(path).cells:
        for old, new in replacements:
            cell.source = cell.source.replace(old, new)
        if cell.cell_type == "code":
            execute_cell(cell.source, namespace)
    return namespace


def create_exercise(directory, variant=12):
    prepare_workspace(COURSE, directory, "Student 01", variant)
    return directory / "exercises" / SECOND


@pytest.mark.parametrize("name", [exercise.name for exercise in COURSE.exercises])
def test_blank_exercise_runs_without_errors(name, outputs):
    run_all_cells(BLANK_EXERCISES / f"{name}.ipynb")
    *checks, progress = outputs
    assert len(checks) == len(COURSE.get_exercise(name).automatic_tasks)
    assert all(": not started (0 of" in check.text for check in checks)
    assert "Checked automatically: 0 of" in progress.text


@pytest.mark.parametrize("name", [exercise.name for exercise in COURSE.exercises])
def test_the_model_solution_earns_full_marks_on_another_variant(name, outputs):
    run_all_cells(SOLUTIONS / f"{name}.py", ("VARIANT = 0", "VARIANT = 2026123"))
    assert re.search(r"automatically: (\d+) of \1 points", outputs[-1].text)


def test_hints_cycle_through_three_levels(outputs):
    lab = run_all_cells(BLANK_EXERCISES / SECOND)["lab"]
    for _ in range(4):
        lab.hint("discr1")
    levels = [output.text.splitlines()[0].split(": ")[1].split(" (")[0] for output in outputs[-4:]]
    assert levels == ["a nudge", "the formula", "a worked step", "a nudge"]
    with pytest.raises(ValueError, match="Choose one of: scatter_matrices"):
        lab.hint("2.4")


def test_changing_the_data_does_not_change_the_right_answer(outputs):
    run_all_cells(SOLUTIONS / SECOND, ("lab.data.pair", "lab.data.pair; X[:, 0] *= 2"))
    assert "Task 2.5: not yet right" in outputs[4].text


REASSIGNMENT = ("scale = np.vstack", "c = d = figure = 0\nscale = np.vstack")


def test_reassigning_a_variable_later_keeps_the_points(tmp_path):
    with open_kernel_session() as kernel:
        results = kernel.run_cells(read_code_cells(2, REASSIGNMENT)).progress_results
    tasks = COURSE.get_exercise(2).automatic_tasks
    assert sum(task.points * results[task.key].fraction for task in tasks) == 11
    assert main(["check", str(write_solution(create_exercise(tmp_path), [REASSIGNMENT]))]) == 0


def test_reassigning_a_variable_later_in_a_plain_script_keeps_the_points(outputs, tmp_path):
    script = write_solution(create_exercise(tmp_path), [REASSIGNMENT]).with_suffix(".py")
    runpy.run_path(script, run_name="__main__")
    assert "11 of 11 points" in outputs[-1].text


def test_result_text_is_html_escaped():
    exercise = COURSE.get_exercise(1)
    result = TaskResult(
        Status.FAILED, 0, (Message("text", "`<b>` is wrong"),), (Message("text", "<script>"),)
    )
    html = render_result(exercise, exercise.tasks[0], result).html
    assert "<code>&lt;b&gt;</code>" in html and "<script>" not in html


def test_tasks_1_and_2_run_on_a_given_file(tmp_path, monkeypatch, outputs):
    X, Y = Variant(3).pair
    rows = [";".join(map(str, [*row, group])) for group, A in (("да", X), ("нет", Y)) for row in A]
    header = ";".join([*"uvwxyz"[: X.shape[1]], "Group"])
    monkeypatch.chdir(tmp_path)
    (tmp_path / "given.csv").write_text("\n".join([header, *rows]).replace(".", ","), "cp1251")
    replacements = ('DATA_FILE = ""', 'DATA_FILE = "given.csv"'), ("VARIANT = 0", "VARIANT = 3")

    second = run_all_cells(SOLUTIONS / SECOND, *replacements)
    np.testing.assert_allclose(second["given_c"], second["c"])
    first = run_all_cells(SOLUTIONS / "01_principal_factors.py", *replacements)
    assert first["given_q"] == pytest.approx(first["factor1"](np.vstack([X, Y]))[2])
    with pytest.raises(ValueError, match="GROUP names the column 'kind', but the file has 'u'"):
        run_all_cells(SOLUTIONS / SECOND, *replacements, ('GROUP = "group"', 'GROUP = "kind"'))


def test_plain_nbval_passes_only_the_solved_notebook(tmp_path):
    write_solution(create_exercise(tmp_path / "solved"))
    write_solution(create_exercise(tmp_path / "wrong"), [SWAPPED_ARGUMENTS])
    create_exercise(tmp_path / "untouched")
    notebooks = [f"{state}/exercises/{SECOND}" for state in ("solved", "wrong", "untouched")]
    command = [sys.executable, "-m", "pytest", "--nbval-lax", "-v", *notebooks]
    output = subprocess.run(command, cwd=tmp_path, capture_output=True).stdout.decode(
        errors="replace"
    )
    outcomes = re.findall(r"^(\w+)[/\\]exercises.* (PASSED|FAILED)", output, re.MULTILINE)
    assert ("solved", "PASSED") in outcomes
    assert {state for state, outcome in outcomes if outcome == "FAILED"} == {"wrong", "untouched"}


def test_check_passes_a_solved_notebook(tmp_path, capsys):
    assert main(["check", str(write_solution(create_exercise(tmp_path)))]) == 0
    stdout = capsys.readouterr().out
    assert "11 of 11 points" in stdout and "still empty" not in stdout


def test_check_diagnoses_a_workspace_and_lists_empty_answers(tmp_path, capsys):
    write_solution(create_exercise(tmp_path), [SWAPPED_ARGUMENTS])
    assert main(["check", str(tmp_path)]) == 1
    stdout = capsys.readouterr().out
    assert "have changed places" in stdout
    assert "Written answers still empty: 1.8, 3.6, 4.7, 5.2," in stdout


def test_check_reports_an_undefined_name(tmp_path, capsys):
    assert (
        main(
            ["check", str(write_solution(create_exercise(tmp_path), [("import scipy.linalg", "")]))]
        )
        == 1
    )
    assert "name 'scipy' is not defined" in capsys.readouterr().out
