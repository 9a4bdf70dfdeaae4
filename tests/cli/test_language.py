"""How a command selects its language, and what a workspace and a results directory remember."""

import re
import subprocess
import sys

import pytest
from classroom import FIRST, SECOND, NotebookBuilder, read_feedback, read_gradebook, write_files
from courses import run_labcore, start_workspace, write_course

from labcore.cli import COMMANDS
from labcore.locale import format_text, get_language, use_language
from labcore.workbook.course import load_default_course
from labcore.workbook.locations import COURSE_ROOT
from labcore.workbook.notebook_io import normalize_cells, read_notebook
from labcore.workbook.parsing import parse_sections, read_language

START_OPTIONS = ("--name", "Student 01", "--variant", 7, "--no-launch")
COURSE = load_default_course()


def is_russian(text):
    return bool(re.search("[а-я]{4}", text))


def read_exercise_language(workspace, name):
    notebook = read_notebook(workspace / f"exercises/{name}.py")
    return read_language(notebook, COURSE.get_exercise(name))


@pytest.mark.parametrize(
    "arguments",
    [["--help"], *([name, "--help"] for name in COMMANDS), [], ["chek"], ["grade"], ["key", "-x"]],
    ids=" ".join,
)
def test_help_and_usage_errors_are_translated(arguments, capsys):
    with pytest.raises(SystemExit):
        run_labcore("--language", "ru", *arguments)
    text = "".join(capsys.readouterr())
    assert is_russian(text)
    assert re.findall(r"\b(?:usage|options|error|the|of|argument|default)\b", text) == []
    assert get_language() == "en"


def test_english_loads_no_catalogue():
    script = (
        "import sys, labcore.cli; "
        "sys.addaudithook(lambda event, args: event == 'open' and print(args[0], file=sys.stderr));"
        "labcore.cli.main(['key', '1'])"
    )
    paths = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stderr
    assert "answer_key" in paths and not re.search(r"\.[mp]o$|babel", paths, re.MULTILINE)


def test_run_script_speaks_the_language_before_labcore_is_installed():
    script = (
        "import runpy, sys, venv, subprocess, hashlib, gettext; sys.version_info = (3, 11, 0); "
        "runpy.run_path('run.py', run_name='__main__')"
    )
    command = [sys.executable, "-c", script, "start", "--language=ru"]
    message = subprocess.run(command, cwd=COURSE_ROOT, capture_output=True, text=True).stderr
    assert is_russian(message) and "3.11" in message


def test_text_without_a_translation_appears_as_written():
    with use_language("ru"):
        assert format_text("My own task on {x, y}") == "My own task on {x, y}"


def test_workspace_remembers_its_language_and_its_links_resolve(tmp_path, capsys):
    assert run_labcore("start", tmp_path, "--language", "ru", *START_OPTIONS) == 0
    for path in tmp_path.glob("[ne]*s/*.*"):
        assert is_russian(text := path.read_text())
        for target in re.findall(r"\]\(([\w./]+\.ipynb)", text):
            assert (path.parent / target).exists(), (path.name, target)
    for exercise in COURSE.exercises:
        notebook = read_notebook(tmp_path / f"exercises/{exercise.name}.ipynb")
        for section in parse_sections(notebook, exercise).values():
            assert section.is_located and not section.answer and not section.cells
    capsys.readouterr()
    assert run_labcore("reset", 2, tmp_path) == 0
    assert is_russian(capsys.readouterr().out)
    assert read_exercise_language(tmp_path, SECOND) == "ru"


def test_language_is_read_from_the_headings_if_the_call_is_deleted():
    builder = NotebookBuilder(language="ru").replace_text('labcore.set_language("ru")', "")
    assert read_language(normalize_cells(builder.cells), COURSE.get_exercise(FIRST)) == "ru"


def test_notebook_outside_a_workspace_is_checked_in_its_language(tmp_path, capsys):
    write_files(tmp_path, {"mine.ipynb": NotebookBuilder(language="ru")})
    assert run_labcore("check", tmp_path / "mine.ipynb") == 0
    assert is_russian(capsys.readouterr().out.splitlines()[-1])


def test_changing_the_language_keeps_edited_notebooks_through_a_later_release(tmp_path, capsys):
    course_path = write_course(tmp_path, 'language = "ru"\nexercises = [1, 2]')
    assert start_workspace(workspace := tmp_path / "lab", course_path) == 0
    script = workspace / f"exercises/{FIRST}.py"
    script.write_text(script.read_text().replace("return ...", "return mine", 1))
    capsys.readouterr()
    assert run_labcore("start", workspace, "--language", "en", "--no-launch") == 0
    output = capsys.readouterr().out
    assert re.findall(r"\w+(?=\.ipynb)", output) == [FIRST] and "What is new" not in output
    assert not any(is_russian(path.read_text()) for path in workspace.glob("notebooks/0[0-4]*.py"))

    write_course(tmp_path, 'language = "ru"\nexercises = [1, 2]\n[points.01]\ncentre = 5')
    assert start_workspace(workspace, course_path) == 0
    assert not is_russian(capsys.readouterr().out)
    assert "return mine" in script.read_text() and "(5 баллов)" in script.read_text()
    assert [read_exercise_language(workspace, name) for name in (FIRST, SECOND)] == ["ru", "en"]


def test_results_remember_their_language_and_a_change_alters_no_mark(tmp_path, capsys):
    write_files(tmp_path, {"class/Ann/01.ipynb": NotebookBuilder("Ann")})
    arguments = "grade", tmp_path / "class", "--out", (out := tmp_path / "grades"), "--unconfined"
    pages, marks = [], []
    for options, expected in (([], False), (["--language=ru"], True), ([], True)):
        assert run_labcore(*arguments, *options) == 0
        assert is_russian(capsys.readouterr().out) == expected
        assert is_russian((out / "class.html").read_text()) == expected
        pages.append(read_feedback(out, "Ann"))
        marks.append(read_gradebook(out)["Ann"]["score"])
    assert len(set(pages)) == len(set(marks)) == 1
    assert not (out / "changes.csv").exists()
