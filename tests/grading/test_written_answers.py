"""A written answer is found wherever the student has put it, in each form of a notebook."""

import jupytext
import nbformat
import pytest
from classroom import (
    COURSE,
    EXERCISE_NAMES,
    NotebookBuilder,
    get_task_label,
    read_gradebook,
    read_sheet_row,
    requires_sandbox,
    write_files,
)
from nbconvert import PythonExporter

from labcore.grading import grade_class
from labcore.workbook.identity import read_identity
from labcore.workbook.notebook_io import read_notebook
from labcore.workbook.parsing import identify_exercise, parse_sections

SCRIPT_FORMATS = {
    "light": lambda builder: jupytext.writes(nbformat.from_dict(builder.notebook), "py:light"),
    "exported": lambda builder: PythonExporter().from_notebook_node(
        nbformat.from_dict(builder.notebook)
    )[0],
    "trailing spaces": lambda builder: builder.to_script().replace(b"\n", b" \n"),
}


def parse_answers(directory, name, content):
    notebook = read_notebook(write_files(directory, {name: content}) / name)
    assert read_identity(notebook) == ("Студент 01", 7)
    sections = parse_sections(notebook, identify_exercise(notebook, COURSE))
    return {key: section.answer.split() for key, section in sections.items()}


@pytest.mark.parametrize("solved", [True, False], ids=["solved", "blank"])
@pytest.mark.parametrize("exercise", EXERCISE_NAMES)
@pytest.mark.parametrize("form", SCRIPT_FORMATS)
def test_a_script_holds_the_same_answers_as_its_notebook(tmp_path, form, exercise, solved):
    builder = NotebookBuilder("Студент 01", 7, exercise, solved)
    assert parse_answers(tmp_path, "a.py", SCRIPT_FORMATS[form](builder)) == parse_answers(
        tmp_path, "a.ipynb", builder
    )


def test_an_answer_typed_between_the_questions(tmp_path):
    builder = NotebookBuilder("Студент 01", 7, solved=False)
    builder.replace_text("each factor?", "each factor?\n\n   Faithful.\n").replace_text(
        "report?", "report? Scaled."
    )
    assert parse_answers(tmp_path, "a.ipynb", builder)["conclusion"] == ["Faithful.", "Scaled."]


def test_another_wording_of_the_task_is_no_answer(tmp_path):
    builder = NotebookBuilder("Студент 01", 7, solved=False).replace_text(
        "How faithful", "How true"
    )
    assert parse_answers(tmp_path, "a.ipynb", builder)["conclusion"] == []


@requires_sandbox
def test_an_answer_in_a_code_cell_is_pending(tmp_path):
    def build_notebook(source):
        return NotebookBuilder(solved=False).insert_cells(source, before="**Answer ")

    files = {
        "x/a.ipynb": build_notebook("# It is faithful."),
        "y/a.ipynb": build_notebook("lab.hint('conclusion')"),
    }
    output_directory = tmp_path / "out"
    grade_class(write_files(tmp_path / "in", files), output_directory)
    assert [
        row[get_task_label("conclusion")] for row in read_gradebook(output_directory).values()
    ] == ["pending", "0"]
    assert "It is faithful." in read_sheet_row(output_directory, "x", "conclusion")["answer"]
