"""`labcore start` and the workspace that it creates."""

import io
import json

import pytest

from labcore.cli import main
from labcore.workbook import workspace
from labcore.workbook.course import load_default_course
from labcore.workbook.identity import read_identity
from labcore.workbook.locations import COURSE_ROOT
from labcore.workbook.notebook_io import read_notebook
from labcore.workbook.parsing import identify_exercise, parse_sections

COURSE = load_default_course()


def run_start(directory, *options):
    return main(["start", str(directory), "--no-launch", *options])


def read_files(directory):
    return {path: path.read_bytes() for path in directory.rglob("*") if path.is_file()}


def test_workspace_has_pairs_with_identity_and_without_solutions(tmp_path):
    name = 'Студент "01" \\1 #2'
    assert run_start(tmp_path, "--name", name, "--variant", "012") == 0
    expected_names = {"notebooks", "exercises", "labcore.json", ".labcore"}
    assert {path.name for path in tmp_path.iterdir()} == expected_names
    assert (tmp_path / workspace.FIRST_LESSON).exists()
    paths = list((tmp_path / "exercises").iterdir())
    assert len(paths) == 2 * len(COURSE.exercises)
    for path in paths:
        notebook = read_notebook(path)
        assert read_identity(notebook) == (name, 12)
        assert identify_exercise(notebook, COURSE).name == path.stem
        sections = parse_sections(notebook, COURSE.get_exercise(path.stem)).values()
        assert not any(section.answer or section.cells for section in sections)
        assert not any(word in path.read_text() for word in ("SOLUTION", "Rubric"))


def test_start_prompts_once_and_never_overwrites(tmp_path, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO("\nStudent 01\n0\n"))
    assert run_start(tmp_path) == 0
    (tmp_path / "exercises/01_principal_factors.py").write_text("my work")
    (tmp_path / "exercises/01_principal_factors.ipynb").unlink()
    (tmp_path / "notebooks/00_start_here.ipynb").write_text("my notes")
    before = read_files(tmp_path)
    for path in (tmp_path / "exercises").glob("02*"):
        path.unlink()
    assert run_start(tmp_path) == 0
    assert read_files(tmp_path) == before


@pytest.mark.parametrize(
    ("options", "expected_error"),
    [
        (["--name", "Student 02", "--variant", "4"], "belongs to Student 01"),
        (["--variant", "three"], "whole number"),
    ],
)
def test_conflicting_identity_is_rejected_without_changes(
    tmp_path, capsys, options, expected_error
):
    run_start(tmp_path, "--name", "Student 01", "--variant", "3")
    before = read_files(tmp_path)
    assert run_start(tmp_path, *options) == 1
    assert expected_error in capsys.readouterr().err
    assert read_files(tmp_path) == before


def test_start_corrects_the_variant_and_the_name_and_keeps_the_work(tmp_path):
    run_start(tmp_path, "--name", "Studnet", "--variant", "3")
    script = tmp_path / "exercises/01_principal_factors.py"
    text = script.read_text().replace("VARIANT = 3", "VARIANT: int = 3")
    script.write_text(text.replace("return ...", "return 'my work'", 1))
    assert run_start(tmp_path, "--variant", "4") == 0
    assert run_start(tmp_path, "--name", "Student 01") == 0
    for path in tmp_path.glob("exercises/02*"):
        path.unlink()
    assert run_start(tmp_path) == 0
    paths = list((tmp_path / "exercises").iterdir())
    assert {read_identity(read_notebook(path)) for path in paths} == {("Student 01", 4)}
    assert sum("my work" in path.read_text() for path in paths) == 2


def test_reset_restores_one_blank_and_keeps_every_old_copy(tmp_path):
    run_start(tmp_path, "--name", "Student 01", "--variant", "3")
    before = read_files(tmp_path / "exercises")
    for reference, suffix in [("2", ".ipynb"), ("exercises/02_discriminant_factors.py", ".py")]:
        path = tmp_path / f"exercises/02_discriminant_factors{suffix}"
        path.write_text(path.read_text().replace("return ...", f"return work{suffix}_", 1))
        assert main(["reset", reference, str(tmp_path)]) == 0
        assert read_files(tmp_path / "exercises") == before
    backups = b"".join(read_files(tmp_path / "backups").values())
    assert b"work.ipynb_" in backups and b"work.py_" in backups
    assert main(["reset", "9", str(tmp_path)]) == 1
    assert main(["reset", "2", str(tmp_path / "notebooks")]) == 1


def test_closed_stdin_error_names_the_option(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr("sys.stdin", io.StringIO())
    assert run_start(tmp_path / "lab", "--name", "Student 01") == 1
    assert "--variant" in capsys.readouterr().err
    assert not (tmp_path / "lab").exists()


def test_checkout_is_rejected_as_workspace(capsys):
    assert run_start(COURSE_ROOT, "--name", "Student 01", "--variant", "1") == 1
    assert "own sources" in capsys.readouterr().err


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_format1_settings_are_read_in_any_unicode_encoding(tmp_path, monkeypatch, encoding):
    stored = '{"format": 1, "student": "Студент 01", "variant": "5", "group": "Б-1"}'
    (tmp_path / "labcore.json").write_text(stored, encoding=encoding)
    (tmp_path / "exercises").mkdir()
    monkeypatch.chdir(tmp_path / "exercises")
    assert main(["start", "--no-launch"]) == 0
    assert json.loads((tmp_path / "labcore.json").read_bytes()) == json.loads(stored)


def test_workspace_has_only_the_exercises_of_its_course(tmp_path):
    workspace.prepare_workspace(COURSE.select_exercises([3]), tmp_path, "Student 01", 1)
    assert {path.stem for path in (tmp_path / "exercises").iterdir()} == {"03_simulation"}
