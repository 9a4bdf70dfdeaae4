"""Conversion of each kind of cell output."""

import pandas as pd
import pytest
from bs4 import BeautifulSoup
from nbformat.v4 import new_code_cell, new_output

from labcore.rendering.document import Document
from labcore.reports.cells import MAX_COLUMN_COUNT, MAX_LINE_LENGTH, add_cell
from labcore.workbook.course import load_default_course
from labcore.workbook.feedback import render_hint, render_result
from labcore.workbook.results import Status, TaskResult


def render_outputs(*outputs):
    document = Document("Title")
    add_cell(document, new_code_cell("run()", outputs=list(outputs)), "Caption")
    page = BeautifulSoup(document.render_html(), "html.parser")
    page.select_one("pre.python").decompose()
    return page, [warning.id for warning in document.pop_warnings()]


def build_display(text, html):
    return new_output("display_data", {"text/plain": text, "text/html": html})


def test_hints_and_check_results_are_omitted_whatever_their_text():
    exercise = load_default_course().exercises[0]
    task = exercise.tasks[0]
    callouts = (
        render_hint(exercise, task, 0),
        render_result(exercise, task, TaskResult(Status.FAILED)),
    )
    page, warning_ids = render_outputs(*(build_display("Задача", each.html) for each in callouts))
    assert (page.text.strip(), warning_ids) == ("", [])


def test_student_output_that_resembles_check_result_is_kept():
    page, _ = render_outputs(build_display("Task 1.2: mine", "<b>Task 1.2: mine</b>"))
    assert page.text.strip() == "Task 1.2: mine"


def test_stream_chunks_are_joined_and_progress_bar_shows_final_state():
    chunks = ["10%\r", "100%\nto", "tal\r\n"]
    page, _ = render_outputs(*(new_output("stream", text=chunk) for chunk in chunks))
    assert [block.text for block in page.select("pre")] == ["100%\ntotal"]


def test_long_output_keeps_first_and_last_lines():
    text = "\n".join([*map(str, range(199)), "x" * (MAX_LINE_LENGTH + 7)])
    lines = render_outputs(new_output("stream", text=text))[0].pre.text.split("\n")
    assert lines[:100] + lines[101:-1] == list(map(str, [*range(100), *range(180, 199)]))
    assert " 80 " in lines[100]
    assert lines[-1].startswith("x" * MAX_LINE_LENGTH + "[… 7 ")


@pytest.mark.parametrize(("column_count", "is_table"), [(2, True), (MAX_COLUMN_COUNT + 1, False)])
def test_wide_table_is_shown_as_text(column_count, is_table):
    frame = pd.DataFrame([[123.25] * column_count])
    page, _ = render_outputs(build_display(frame.to_string(), frame.to_html()))
    assert bool(page.table) == is_table
    assert page.text.count("123.25") == column_count


@pytest.mark.parametrize(
    "bundle", [{"image/svg+xml": "<svg/>"}, {"image/png": "AAAA", "text/plain": "<Figure>"}]
)
def test_unsupported_output_warns(bundle):
    assert render_outputs(new_output("display_data", bundle))[1] == ["unsupported_output"]


@pytest.mark.parametrize(
    "location", ["/home/a b/lab/helpers.py", r"C:\Users\A B\lab\helpers.py", "<ipython-input-1>"]
)
def test_warning_loses_its_location(location):
    chunks = [location, ":3: UserWarning: 1/2 of x/y/z in '/home/a/data.csv'\n"]
    outputs = [new_output("stream", name="stderr", text=chunk) for chunk in chunks]
    page, _ = render_outputs(*outputs, new_output("stream", text="/a/b"))
    assert page.pre.text == "UserWarning: 1/2 of x/y/z in 'data.csv'\n/a/b"


def test_error_loses_its_directories():
    error = new_output("error", ename="OSError", evalue=r"'C:\\lab\\x.csv'", traceback=[])
    assert render_outputs(error)[0].pre.text == "OSError: 'x.csv'"
