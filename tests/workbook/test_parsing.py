"""Parsing finds each answer by its marker, in any wording, file form and format version."""

import re
from dataclasses import replace

import jupytext
import nbformat
import pytest
from nbconvert import PythonExporter
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from labcore.workbook.blanks import PLACEHOLDER
from labcore.workbook.course import load_default_course
from labcore.workbook.digests import get_cell_texts
from labcore.workbook.identity import read_identity
from labcore.workbook.locations import BLANK_EXERCISES, LESSONS, SOLUTIONS
from labcore.workbook.markers import MARKER, compute_checksum, strip_markers
from labcore.workbook.notebook_io import read_notebook
from labcore.workbook.parsing import (
    find_further_cells,
    find_task_key,
    identify_exercise,
    parse_sections,
)

COURSE = load_default_course()
FIRST, QUESTIONS = COURSE.get_exercise(1), COURSE.get_exercise(5)
ANSWER = "## Вывод\n\n*The share* is $q$."
ITALIC_PLACEHOLDER = f"*{PLACEHOLDER}*"
CYRILLIC = str.maketrans("abcdefghijklmnopqrstuvwxyz", "абцдефгхийклмнопщрстувшжыз")
SERIALIZERS = {
    "a.ipynb": nbformat.writes,
    "percent.py": lambda notebook: jupytext.writes(notebook, "py:percent"),
    "light.py": lambda notebook: jupytext.writes(notebook, "py:light"),
    "exported.py": lambda notebook: PythonExporter().from_notebook_node(notebook)[0],
}
all_exercises = pytest.mark.parametrize("exercise", COURSE.exercises, ids=lambda each: each.name)


def read_blank(exercise=FIRST):
    return read_notebook(BLANK_EXERCISES / f"{exercise.name}.ipynb")


def find_cell_index(notebook, text):
    return next(index for index, cell in enumerate(notebook.cells) if text in cell.source)


def replace_text(notebook, old, new):
    cell = notebook.cells[find_cell_index(notebook, old)]
    cell.source = cell.source.replace(old, new)


def round_trip(notebook, path):
    path.write_text(SERIALIZERS[path.name](nbformat.from_dict(notebook)))
    return read_notebook(path)


def parse_answers(notebook, exercise=FIRST):
    sections = parse_sections(notebook, exercise)
    return {key: section.answer for key, section in sections.items() if section.answer}


def translate_notebook(notebook):
    """Change every word but markers and inline code, with the checksum that a build would write."""

    def translate_text(text):
        return re.sub(
            r"<!--.*?-->|`.*?`|(\w+)",
            lambda match: match[1].lower().translate(CYRILLIC) if match[1] else match[0],
            text,
        )

    old, new = map(compute_checksum, (ITALIC_PLACEHOLDER, translate_text(ITALIC_PLACEHOLDER)))
    for cell in notebook.cells:
        if cell.cell_type == "markdown":
            cell.source = translate_text(cell.source).replace(old, new)
    return notebook


@all_exercises
@pytest.mark.parametrize("filename", SERIALIZERS)
def test_translated_notebook_yields_only_the_typed_answers(tmp_path, exercise, filename):
    notebook = translate_notebook(read_blank(exercise))
    blank = round_trip(notebook, tmp_path / filename)
    assert parse_answers(blank, exercise) == {}
    assert not any(
        cell.cell_type == "markdown"
        for section in parse_sections(blank, exercise).values()
        for cell in section.cells
    )
    expected = {task.key: f"Ответ на {task.key}." for task in exercise.tasks if task.is_manual}
    for key, answer in expected.items():
        notebook.cells[find_cell_index(notebook, f"answer: {key} ")].source += f" {answer}"
    notebook = round_trip(notebook, tmp_path / filename)
    assert identify_exercise(notebook, COURSE) is exercise
    assert parse_answers(notebook, exercise) == expected


@pytest.mark.parametrize("label", ["**Ответ 1.8.**", "**Your reply:**", "**Q 1.8**", ""])
def test_reworded_label_is_not_part_of_the_answer(label):
    notebook = read_blank()
    replace_text(notebook, "**Answer 1.8.**", label)
    assert parse_answers(notebook) == {}
    replace_text(notebook, ITALIC_PLACEHOLDER, "*Italic answer.*")
    assert parse_answers(notebook) == {"conclusion": "*Italic answer.*"}


@pytest.mark.parametrize("kind", ["task", "answer", "hint"])
@pytest.mark.parametrize("position", ["start", "before", "after", "end", "instead"])
def test_text_typed_around_a_marker_is_the_answer(kind, position):
    notebook = read_blank()
    cell = notebook.cells[find_cell_index(notebook, f"<!-- {kind}: conclusion")]
    marker = MARKER.search(cell.source)[0]
    cell.source = {
        "start": f"{ANSWER}\n{cell.source}",
        "before": cell.source.replace(marker, f"{ANSWER}{marker}"),
        "after": cell.source.replace(marker, f"{marker}{ANSWER}"),
        "end": f"{cell.source}\n{ANSWER}",
        "instead": cell.source.replace(marker, ANSWER),
    }[position]
    # Without its marker, an edited hint cell is the student's as a whole.
    expected = cell.source if (kind, position) == ("hint", "instead") else ANSWER
    assert parse_answers(notebook) == {"conclusion": expected}


@pytest.mark.parametrize(
    "edit", ["in_place", "overwritten", "new_cell", "moved", "duplicated", "merged", "unclosed"]
)
def test_answer_survives_cell_edits(edit):
    notebook = read_blank()
    cells, index = notebook.cells, find_cell_index(notebook, ITALIC_PLACEHOLDER)
    if edit == "new_cell":
        cells[index + 1 : index + 1] = [new_code_cell("1"), new_markdown_cell(ANSWER)]
    else:
        replace_text(notebook, ITALIC_PLACEHOLDER, ANSWER)
    match edit:
        case "overwritten":
            cells[index].source = ANSWER
        case "moved":
            cells.reverse()
        case "duplicated":
            cells.insert(index, cells[index])
        case "merged":
            merged = "\n\n".join(cell.source for cell in cells[index - 1 : index + 3])
            cells[index - 1 : index + 3] = [new_markdown_cell(merged)]
        case "unclosed":
            cells[index].source = cells[index].source.replace("-->", "")
    assert parse_answers(notebook) == {"conclusion": ANSWER}


def test_copied_answer_cell_belongs_to_the_task_that_it_is_relabelled_for():
    notebook = read_blank(QUESTIONS)
    first, second = (
        notebook.cells[find_cell_index(notebook, f"answer: question_{number} ")]
        for number in (1, 2)
    )
    second.source = first.source.replace("5.2", "5.4") + "Second."
    first.source += "First."
    assert parse_answers(notebook, QUESTIONS) == {"question_1": "First.", "question_2": "Second."}


@all_exercises
def test_deleting_any_marker_changes_no_section(exercise):
    def summarize_sections(notebook):
        sections = parse_sections(notebook, exercise).values()
        return [(each.answer, [cell.source for cell in each.cells]) for each in sections]

    notebook = read_notebook(SOLUTIONS / f"{exercise.name}.ipynb")
    expected = summarize_sections(notebook)
    for cell in notebook.cells:
        if "<!--" in (source := cell.source) and "<!-- rubric" not in source:
            cell.source = MARKER.sub("", source)
            assert summarize_sections(notebook) == expected, source
            cell.source = source


def test_renumbered_and_reworded_given_text_is_not_an_answer():
    notebook = read_blank()
    index = find_cell_index(notebook, ITALIC_PLACEHOLDER)
    heading, label, _, part = notebook.cells[index - 1 : index + 3]
    heading.source = "### Task 1.9 · Conclusion on principal factors (3 points)\nWhy?"
    label.source = strip_markers(label.source).replace("1.8", "1.9")
    part.source = "## Your progress\n\nOther words."
    assert parse_answers(notebook) == {}


def test_format1_is_upgraded_by_its_frozen_titles(tmp_path):
    stored = new_notebook(
        cells=[
            new_markdown_cell("### Task 1.1 · Centre the data (1 point)\n\nAn older statement."),
            new_code_cell('x = 1\nlab.check("centre")'),
            new_markdown_cell("### Task 1.8 · Conclusion on principal factors (2 points)"),
            new_markdown_cell(f"**Answer 1.8.** {ITALIC_PLACEHOLDER}\n{ANSWER}"),
            new_markdown_cell('Stuck? Run `lab.hint("conclusion")` in a new cell.'),
            new_markdown_cell("## If you were given a file"),
            new_markdown_cell("A note."),
        ]
    )
    notebook = round_trip(stored, tmp_path / "a.ipynb")
    retitled = replace(FIRST, tasks=tuple(replace(task, title="New") for task in FIRST.tasks))
    assert identify_exercise(notebook, COURSE) is FIRST
    assert parse_answers(notebook, retitled) == {"conclusion": ANSWER}
    assert [cell.source for cell in parse_sections(notebook, retitled)["centre"].cells] == ["x = 1"]
    assert [find_task_key(notebook, index) for index in (1, 3, 6)] == ["centre", "conclusion", None]
    assert get_cell_texts(notebook) == get_cell_texts(stored)


def test_newer_format_is_rejected(tmp_path):
    notebook = read_blank()
    replace_text(notebook, "format=2", "format=3")
    with pytest.raises(ValueError, match="a.ipynb.* 3,"):
        round_trip(notebook, tmp_path / "a.ipynb")


@all_exercises
def test_further_cells_are_those_added_outside_tasks(exercise):
    notebook = read_blank(exercise)
    assert find_further_cells(notebook, exercise) == []
    notebook.cells[-1].source += "\nA note."
    notebook.cells.append(new_code_cell("x = 1\nlab.progress()"))
    assert [cell.source for cell in find_further_cells(notebook, exercise)] == ["A note.", "x = 1"]


def test_lessons_are_not_identified_as_exercises():
    notebooks = map(read_notebook, LESSONS.glob("*.py"))
    assert {identify_exercise(notebook, COURSE) for notebook in notebooks} == {None}


def test_exercise_outside_the_course_is_not_identified_by_shared_keys():
    assert identify_exercise(read_blank(), COURSE.select_exercises([2])) is None


@pytest.mark.parametrize("prefix", ["def ", "### "])
def test_exercise_is_identified_by_functions_or_headings_alone(prefix):
    notebook = read_notebook(SOLUTIONS / "02_discriminant_factors.py")
    notebook.cells = [cell for cell in notebook.cells if cell.source.startswith(prefix)]
    assert identify_exercise(notebook, COURSE).name == "02_discriminant_factors"
    assert read_identity(notebook) == ("", None)


@pytest.mark.parametrize(
    "content", [b"", b"[]", b'{"cells": [1]}', b"\xff\xfe", b"[" * 100_000], ids=len
)
def test_corrupt_notebook_error_names_the_file(tmp_path, content):
    (tmp_path / "work.ipynb").write_bytes(content)
    with pytest.raises(ValueError, match="work.ipynb is not a readable notebook"):
        read_notebook(tmp_path / "work.ipynb")
