"""Builders of submissions from the solutions, and readers of a results directory."""

import csv
import io
import json
import zipfile

import openpyxl
import pytest

from labcore.execution.sandbox import get_sandbox_error
from labcore.locale import use_language
from labcore.workbook.course import load_default_course
from labcore.workbook.languages import get_translated_path
from labcore.workbook.locations import BLANK_EXERCISES, SOLUTIONS

COURSE = load_default_course()
EXERCISE_NAMES = [exercise.name for exercise in COURSE.exercises]
FIRST, SECOND = "01_principal_factors", "02_discriminant_factors"
CENTRING = "return X - X.mean(axis=0)"

requires_sandbox = pytest.mark.skipif(bool(get_sandbox_error()), reason=str(get_sandbox_error()))


def get_automatic_points(exercise=FIRST):
    return sum(task.points for task in COURSE.get_exercise(exercise).automatic_tasks)


def get_task_label(key, exercise=FIRST):
    exercise = COURSE.get_exercise(exercise)
    task = exercise.get_task(key)
    return f"{exercise.get_task_number(task)} {task.title}"


class NotebookBuilder:
    """An editable copy of a shipped notebook. An edit raises if its target text is absent."""

    def __init__(self, name="", variant=1, exercise=FIRST, solved=True, language="en"):
        with use_language(language):
            directory = SOLUTIONS if solved else BLANK_EXERCISES
            path = get_translated_path(directory / f"{exercise}.ipynb")
        self.notebook = json.loads(path.read_bytes())
        for cell in self.cells:
            cell["source"] = "".join(cell["source"])
        self.cells[:] = [cell for cell in self.cells if "<!-- rubric:" not in cell["source"]]
        self.replace_text('NAME = ""', f"NAME = {name!r}")
        self.replace_text("VARIANT = 0", f"VARIANT = {variant}")

    @property
    def cells(self):
        return self.notebook["cells"]

    def find_cell_index(self, text):
        return next(index for index, cell in enumerate(self.cells) if text in cell["source"])

    def replace_text(self, old, new):
        cell = self.cells[self.find_cell_index(old)]
        cell["source"] = cell["source"].replace(old, new)
        return self

    def insert_cells(self, *sources, before="def factor1"):
        for source in sources:
            cell = {"cell_type": "code", "metadata": {}, "source": source, "outputs": []}
            self.cells.insert(self.find_cell_index(before), {**cell, "execution_count": None})
        return self

    def set_answer(self, text):
        """Replace the first written answer."""
        cell = self.cells[self.find_cell_index("**Answer ")]
        cell["source"] = f"{cell['source'].split('.**')[0]}.** {text}"
        return self

    def to_bytes(self):
        return json.dumps(self.notebook).encode()

    def to_script(self):
        def format_cell(cell):
            if cell["cell_type"] == "code":
                return f"# %%\n{cell['source']}"
            lines = (f"# {line}".rstrip() for line in cell["source"].split("\n"))
            return "\n".join(["# %% [markdown]", *lines])

        return ("\n\n".join(map(format_cell, self.cells)) + "\n").encode()


def encode_content(content):
    if isinstance(content, NotebookBuilder):
        return content.to_bytes()
    return content.encode() if isinstance(content, str) else content


def write_files(directory, files):
    for name, content in files.items():
        (directory / name).parent.mkdir(parents=True, exist_ok=True)
        (directory / name).write_bytes(encode_content(content))
    return directory


def build_zip(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, encode_content(content))
    return buffer.getvalue()


def read_gradebook(output_directory):
    with (output_directory / "gradebook.csv").open(encoding="utf-8-sig", newline="") as file:
        return {row["student"]: row for row in csv.DictReader(file)}


def read_feedback(output_directory, student):
    return (output_directory / "feedback" / f"{student}.html").read_text()


def find_sheet_cells(workbook, student, key):
    for sheet in workbook:
        header, *rows = sheet.iter_rows()
        for row in rows:
            cells = {heading.value: cell for heading, cell in zip(header, row, strict=True)}
            if (cells["student"].value, cells["question"].value) == (student, get_task_label(key)):
                return cells
    raise LookupError((student, key))


def read_sheet_row(output_directory, student, key):
    workbook = openpyxl.load_workbook(output_directory / "marking.xlsx")
    cells = find_sheet_cells(workbook, student, key)
    return {heading: cell.value for heading, cell in cells.items()}


def edit_sheet_row(output_directory, student, key, **values):
    workbook = openpyxl.load_workbook(output_directory / "marking.xlsx")
    for heading, value in values.items():
        find_sheet_cells(workbook, student, key)[heading].value = value
    workbook.save(output_directory / "marking.xlsx")
