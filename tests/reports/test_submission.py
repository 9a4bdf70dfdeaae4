"""`labcore submit`, in a workspace with given data."""

import io
import zipfile

import nbformat
import pytest
from classroom import write_files
from courses import generate_values, run_labcore, start_workspace, write_course
from students import write_solution

from labcore.workbook.course_file import load_course
from labcore.workbook.manifest import MANIFEST_FILENAME, Manifest
from labcore.workbook.pair_sync import save_pair

FIRST, SECOND = "01_principal_factors", "02_discriminant_factors"
COURSE = """
exercises = [1, 2]
[title]
institution = "Example University"
[points.01]
wine = 0
"""


@pytest.fixture
def workspace(tmp_path, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO())
    assert start_workspace(tmp_path / "lab", write_course(tmp_path, COURSE, [7, 8])) == 0
    return tmp_path / "lab"


def test_archive_has_the_work_and_only_the_files_that_it_uses(workspace, capsys):
    path = workspace / f"exercises/{FIRST}.ipynb"
    replacements = [
        ("return X - X.mean(axis=0)", "return helpers.subtract_mean(X)"),
        ("def centre(X):", "import helpers\nopen('../input/used.txt').read()\ndef centre(X):"),
        ("wine = wine_table.to_numpy()", "wine = wine_table.to_numpy()[:9]"),  # fails at 0 points
        ("<!-- task: conclusion -->", "<!-- task: conclusion -->\n![sketch](my%20sketch.svg)"),
    ]
    write_solution(path, replacements)
    (workspace / f"exercises/{SECOND}.py").unlink()
    (workspace / f"exercises/{SECOND}.ipynb").unlink()
    used_files = {
        "exercises/helpers.py": "def subtract_mean(X):\n    return X - X.mean(axis=0)",
        "exercises/my sketch.svg": "<svg/>",
        "input/used.txt": "",
    }
    write_files(workspace, used_files | {"exercises/unused.csv": "", "private.txt": ""})
    assert run_labcore("submit", workspace) == 0

    with zipfile.ZipFile(workspace / "submission.zip") as archive:
        files = {name: archive.read(name) for name in archive.namelist()}
    name = f"exercises/{FIRST}.ipynb"
    assert files.keys() == {name, *used_files, "report.html", MANIFEST_FILENAME}
    assert files[name] == path.read_bytes()
    edition = load_course(workspace.parent).edition
    expected = Manifest("Student 01", 7, edition, frozendict({FIRST: name}))
    assert Manifest.from_bytes(files[MANIFEST_FILENAME]) == expected
    report = files["report.html"].decode()
    assert "Example University" in report and f"{generate_values(7)[0, 0]:.2f}" in report
    assert "training sample" not in report and "Gaussian classifier" not in report
    output = capsys.readouterr().out
    assert "8 of 8 points" in output
    unfinished = output.partition("Unfinished:")[2]
    assert "Exercise 02" in unfinished
    assert "another edition" in unfinished  # the solution has no edition marker
    assert "Exercise 04" not in unfinished and "Task 1.7" not in unfinished


def test_started_notebooks_of_two_variants_are_refused(workspace, capsys):
    for name, variant in ((FIRST, 7), (SECOND, 8)):
        notebook = nbformat.read(path := workspace / f"exercises/{name}.ipynb", 4)
        for cell in notebook.cells:
            cell.source = cell.source.replace("VARIANT = 7", f"VARIANT = {variant}")
            cell.source += "\n\nMy answer." if "<!-- answer:" in cell.source else ""
        save_pair(notebook, path)
    assert run_labcore("submit", workspace) == 1
    assert f"{SECOND}: 8" in capsys.readouterr().err
    assert not (workspace / "submission.zip").exists()


def test_output_must_be_a_zip(tmp_path, capsys):
    (path := tmp_path / "work.ipynb").write_text("my work")
    assert run_labcore("submit", tmp_path, "--output", path) == 1
    assert "--output" in capsys.readouterr().err and path.read_text() == "my work"
