"""`check_workspace`, which backs `labcore check` and `labcore report`."""

import os
import shutil
import subprocess
import sys
from unittest.mock import Mock

import pytest
from classroom import (
    CENTRING,
    COURSE,
    FIRST,
    SECOND,
    NotebookBuilder,
    requires_sandbox,
    write_files,
)
from nbval.plugin import IPyNbCell

from labcore.cli import check as check_command
from labcore.cli import main
from labcore.cli import start as start_command
from labcore.execution import workspace_check
from labcore.execution.ownership import is_own_workspace
from labcore.execution.workspace_check import check_notebooks, check_workspace


def test_workspace_runs_through_nbval_in_its_directory_and_is_unchanged(tmp_path, monkeypatch):
    nbval_sources, runtest = [], IPyNbCell.runtest

    def record_source(item):
        nbval_sources.append(item.cell.source)
        runtest(item)

    monkeypatch.setattr(IPyNbCell, "runtest", record_source)
    first = NotebookBuilder("Student 01", 3)
    first.replace_text(CENTRING, f"{CENTRING} * len(open('one.txt').read())")
    second = NotebookBuilder(exercise=SECOND, solved=False)
    files = {"a.ipynb": second, "b.ipynb": first, "b.py": first.to_script(), "one.txt": "1"}
    write_files(tmp_path / "exercises", files)
    before = {path: path.read_bytes() for path in tmp_path.rglob("*.*")}

    solved, blank = check_workspace(COURSE, tmp_path)
    assert (solved.exercise.name, solved.student, solved.variant) == (FIRST, "Student 01", 3)
    assert solved.passed and solved.problems == () and not blank.passed
    assert not solved.timed_out
    outputs = [output for cell in solved.notebook.cells for output in cell.get("outputs", ())]
    assert any("image/png" in output.get("data", ()) for output in outputs)
    assert sum("def centre" in source for source in nbval_sources) == 1
    assert {path: path.read_bytes() for path in tmp_path.rglob("*.*")} == before


def test_dependence_on_stale_state_fails_and_names_the_line(tmp_path):
    notebook = NotebookBuilder().replace_text("X = lab.data.sample", "X = later")
    (result,) = check_workspace(COURSE, write_files(tmp_path, {"a.ipynb": notebook}) / "a.ipynb")
    assert not result.passed
    parameters = result.problems[0].parameters
    assert parameters["location"].parameters["task"] == "1.5"
    assert parameters["failure"].parameters["error"].startswith("NameError")
    assert parameters["line"].id == "error_line"
    assert parameters["line"].parameters["line"] == "X = later"


@pytest.mark.parametrize(
    ("newer", "passed", "expected_file", "expected_reason"),
    [
        (NotebookBuilder(solved=False), True, "b.py", "more_tasks_started"),
        (NotebookBuilder().replace_text("(len(X) - 1)", "len(X)"), False, "a.ipynb", "saved_last"),
    ],
)
def test_selection_between_two_copies_of_an_exercise(
    tmp_path, newer, passed, expected_file, expected_reason
):
    write_files(tmp_path, {"b.py": NotebookBuilder().to_script(), "a.ipynb": newer})
    os.utime(tmp_path / "b.py", (1e9, 1e9))
    (result,) = check_workspace(COURSE, tmp_path)
    parameters = result.problems[0].parameters
    assert result.passed == passed
    assert (parameters["file"], parameters["reason"].id) == (expected_file, expected_reason)


def test_unreadable_file_is_reported_if_its_pair_is_readable(tmp_path):
    write_files(tmp_path, {"a.py": NotebookBuilder(solved=False).to_script(), "a.ipynb": "{"})
    (result,) = check_workspace(COURSE, tmp_path)
    assert result.problems[0].id == "unreadable_file"


@pytest.mark.parametrize(
    ("files", "pattern"),
    [
        ({"a.py": "x = 1"}, "No exercise"),
        ({"a.ipynb": "{", "b.ipynb": NotebookBuilder()}, "not a readable"),
    ],
)
def test_missing_or_unreadable_exercise_is_rejected(tmp_path, files, pattern):
    with pytest.raises(ValueError, match=pattern):
        check_workspace(COURSE, write_files(tmp_path, files))


def test_import_defers_heavy_libraries_until_the_fork_server_has_started():
    script = "import sys, labcore.execution.workspace_check; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert {"numpy", "nbformat", "pytest", "zmq"}.isdisjoint(modules)


@requires_sandbox
def test_check_is_confined_and_lists_the_files_that_it_used(tmp_path):
    secret = write_files(tmp_path, {"secret.txt": "1"}) / "secret.txt"
    notebook = NotebookBuilder().replace_text(CENTRING, "return helpers.centre(X)")
    notebook.insert_cells("import helpers", f"open({str(secret)!r})", before="def centre")
    helpers = f"open('../a.csv').close()\ndef centre(X): {CENTRING}\ndef covariance(X): pass"
    files = {
        "exercises/a.ipynb": notebook,
        "exercises/helpers.py": helpers,
        "a.csv": "",
        "b.csv": "",
    }
    root = write_files(tmp_path.resolve() / "lab", files)
    (checked,) = check_notebooks(COURSE, root)
    assert checked.result.passed
    (problem,) = checked.result.problems
    assert problem.parameters["failure"].parameters["error"].startswith("PermissionError")
    assert checked.used_files == (root / "a.csv", root / "exercises/helpers.py")


def test_without_a_sandbox_only_a_recorded_workspace_runs(tmp_path, monkeypatch):
    monkeypatch.setenv("JUPYTER_DATA_DIR", str(tmp_path / "data"))
    for module in (workspace_check, check_command, start_command):
        monkeypatch.setattr(module, "get_sandbox_error", lambda: "No sandbox.")
    monkeypatch.setattr(workspace_check, "is_own_workspace", is_own_workspace)
    monkeypatch.setattr(workspace_check, "Launcher", Mock(side_effect=InterruptedError))
    own, other = tmp_path / "own", tmp_path / "own/other"
    assert main(["start", str(own), "--name", "A", "--variant", "1", "--no-launch"]) == 0
    shutil.copytree(own, other)
    assert main(["start", str(other), "--no-launch"]) == 0
    with pytest.raises(ValueError, match="--unconfined"):
        check_workspace(COURSE, other)
    for path, unconfined in ((own, False), (own / f"exercises/{FIRST}.py", False), (other, True)):
        with pytest.raises(InterruptedError):
            check_workspace(COURSE, path, unconfined=unconfined)

    monkeypatch.setattr(sys, "stdin", Mock())
    for reply in ("", "y"):
        monkeypatch.setattr("builtins.input", Mock(return_value=reply))
        check_command.confirm_ownership(other, unconfined=False)
        assert is_own_workspace(other) == bool(reply)


@requires_sandbox
def test_a_loose_notebook_gets_no_file_beside_it(tmp_path):
    def get_problems(path):
        return [str(p) for result in check_workspace(COURSE, path) for p in result.problems]

    notebook = NotebookBuilder("Student 01").insert_cells("open('results.csv')")
    write_files(tmp_path, {"a.ipynb": notebook, "results.csv": "1"})
    assert get_problems(tmp_path) == []
    error, advice = get_problems(tmp_path / "a.ipynb")
    assert "FileNotFoundError" in error and "name that directory" in advice
    write_files(tmp_path, {"b.ipynb": NotebookBuilder("Student 02", exercise=SECOND)})
    assert get_problems(tmp_path) == [error, advice]
