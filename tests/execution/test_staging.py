"""The files that a kernel sees, in `check` and in `grade`."""

import errno
import os
import shutil
import subprocess
import sys
from pathlib import PurePosixPath
from types import SimpleNamespace
from unittest.mock import Mock

import nbformat
import pytest
from classroom import NotebookBuilder, build_zip, read_feedback, requires_sandbox, write_files

from labcore.execution.notebook_runner import NotebookRunner
from labcore.execution.staging import stage_files
from labcore.execution.workspace_files import list_workspace_files

FILES = {"data.csv": "1", "tables/deep.csv": "2", "again.csv": "old", "again-1.csv": "3"}
EXPRESSIONS = {
    "open('data.csv').read()": "1",
    "open('../data/data.csv').read()": "1",
    "open('deep.csv').read()": "2",
    "open('/content/data.csv').read()": "1",
    "open('/content/drive/MyDrive/lab/' + 'data' + '.csv').read()": "1",
    "open(f'/content/{name}').read()": "1",
    "open(r'C:\\Users\\ann\\lab\\tables\\deep.csv').read()": "2",
    "open('/home/ann/lab/data.csv').read()": "1",
    "open('tables' + '/deep.csv').read()": "2",
    "open('/content/new.txt', 'w').write('a') and open('new.txt').read()": "a",
    "os.makedirs('../../figures') or os.path.isdir('../../figures')": "True",
    "'/home/ann/absent.csv'": "/home/ann/absent.csv",
    "'/contents'": "/contents",
}


def create_notebook(*sources):
    return nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(text) for text in sources])


def stage_directory(tmp_path, notebook, files):
    source = write_files(tmp_path / "in", files)
    paths = {PurePosixPath(name): source / name for name in files}
    return stage_files(tmp_path, notebook, PurePosixPath("lab.ipynb"), paths)


def test_paths_of_the_author_reach_the_staged_copies(launcher, tmp_path):
    with (
        stage_directory(tmp_path, create_notebook(*EXPRESSIONS), FILES) as staged,
        staged.record_used_files() as used_files,
        NotebookRunner(launcher, staged.writable_directory, staged.working_directory, 30) as runner,
    ):
        runner.run_cell("import os; name = 'data.csv'")
        outputs = {text: runner.run_cell(f"print({text})").outputs[0] for text in EXPRESSIONS}
    assert {text: out.get("text", "").strip() for text, out in outputs.items()} == EXPRESSIONS
    assert used_files == [tmp_path / "in/data.csv", tmp_path / "in/tables/deep.csv"]
    assert [path.name for path in tmp_path.iterdir()] == ["in"]


def test_no_quoted_path_places_a_copy_outside_the_staging_directory(tmp_path):
    notebook = create_notebook(*(f"'{'../' * depth}data.csv'" for depth in range(5)))
    with stage_directory(tmp_path, notebook, FILES) as staged:
        assert all(
            path.resolve().is_relative_to(staged.writable_directory) for path in staged.sources
        )
    assert not (tmp_path / "data.csv").exists()


def test_only_a_workspace_gives_the_files_that_its_notebook_does_not_name(tmp_path):
    files = {"named.csv": "", "other.csv": "", "helpers.py": "", "b.ipynb": "", ".git/config": ""}
    root = write_files(tmp_path.resolve() / "own", {**files, "b/labcore.json": "{}"})
    if sys.platform != "win32":
        (root / "link.csv").symlink_to(write_files(tmp_path, {"secret": "1"}) / "secret")
    arguments = root, root / "a.ipynb", create_notebook("'named.csv', 'link.csv', '../x.csv'")
    write_files(tmp_path, {"x.csv": ""})
    assert set(map(str, list_workspace_files(*arguments))) == {"named.csv", "helpers.py"}
    (root / "exercises").mkdir()
    assert set(map(str, list_workspace_files(*arguments))) == {
        "named.csv",
        "other.csv",
        "helpers.py",
    }


def test_failed_copy_is_an_error_only_if_the_disk_is_full(tmp_path, monkeypatch):
    with stage_directory(tmp_path, create_notebook("'data.csv/data.csv'"), FILES) as staged:
        assert (staged.working_directory / "data.csv").read_text() == "1"
    monkeypatch.setattr(shutil, "copyfile", Mock(side_effect=OSError(errno.ENOSPC, "")))
    with pytest.raises(OSError), stage_directory(tmp_path, create_notebook(), FILES):
        pass


def test_cell_that_fails_on_a_full_disk_is_not_charged_to_the_student(runner, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=0))
    with pytest.raises(OSError, match="is full"):
        runner.run_cell("raise OSError(28, 'No space left on device')")


@requires_sandbox
def test_non_ascii_names_in_an_ascii_locale(tmp_path):
    notebook = NotebookBuilder(solved=False).insert_cells(
        "raise KeyError(open('замер.csv').read())"
    )
    archive = build_zip({"Иванов/работа.ipynb": notebook, "Иванов/замер.csv": "λ=42"})
    write_files(tmp_path, {"class.zip": archive})
    environment = {**os.environ, "LC_ALL": "C", "PYTHONUTF8": "0"}
    command = [sys.executable, "-m", "labcore", "grade", "class.zip"]
    subprocess.run(command, cwd=tmp_path, env=environment, check=True, capture_output=True)
    assert "λ=42" in read_feedback(tmp_path / "grades", "Иванов")
