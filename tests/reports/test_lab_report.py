"""The content of the lab report. The solutions' stored outputs substitute for a run."""

import re
from dataclasses import replace

import docx
import nbformat
import pytest
from bs4 import BeautifulSoup
from documents import count_figures, requires_pandoc
from nbformat.v4 import new_code_cell, new_markdown_cell, new_output

from labcore.data.variants import Variant
from labcore.locale import Message
from labcore.rendering.page_style import STYLE_DIRECTORY
from labcore.reports.lab_report import write_report
from labcore.reports.title_page import TITLE_FIELDS
from labcore.workbook.course import Course, load_default_course
from labcore.workbook.locations import BLANK_EXERCISES, SOLUTIONS
from labcore.workbook.results import ExerciseResult, Status, TaskResult

WIDGET_MIME_TYPE = "application/vnd.jupyter.widget-view+json"
COURSE = load_default_course()
TASKS = [task for exercise in COURSE.exercises for task in exercise.tasks]


def build_result(exercise, directory):
    notebook = nbformat.read(directory / f"{exercise.name}.ipynb", as_version=4)
    notebook.cells = [cell for cell in notebook.cells if "**Rubric.**" not in cell.source]

    def build_task_result(task):
        if directory == BLANK_EXERCISES:
            return TaskResult(Status.NOT_STARTED)
        return TaskResult(Status.PENDING) if task.is_manual else TaskResult(Status.PASSED, 1)

    task_results = {task.key: build_task_result(task) for task in exercise.tasks}
    return ExerciseResult(exercise, "Student 01", 7, notebook, task_results)


def get_reason_ids(warnings):
    return [warning.reason.id for warning in warnings]


@pytest.fixture
def solved_results():
    return [build_result(exercise, SOLUTIONS) for exercise in COURSE.exercises]


@pytest.fixture
def render_report(tmp_path):
    def render(results, details=None, course=COURSE):
        warnings = write_report(course, results, details or {}, tmp_path / "report.html")
        return BeautifulSoup((tmp_path / "report.html").read_bytes(), "html.parser"), warnings

    return render


def test_finished_report_has_every_part(render_report, solved_results):
    details = {key: f"<{key}> {{Ω}}" for key in TITLE_FIELDS}
    page, warnings = render_report(solved_results, details)
    assert warnings == []
    assert not page.select(".unfinished")
    cover = page.select_one(".cover").text
    assert all(text in cover for text in [*details.values(), "Variant: 7"])
    headings = [heading.text for heading in page.select("h1, h2")]
    assert headings == [link.text for link in page.select(".contents a")]
    assert [h.text.partition(" ")[2] for h in page.select("h2")] == [t.title for t in TASKS]
    cells = [cell for result in solved_results for cell in result.notebook.cells]
    task_cells = [cell for cell in cells if "labcore.demos" not in cell.source]
    assert len(page.select("figure img")) == count_figures(task_cells) > 0
    assert len(page.select(".label")) == sum(task.is_manual for task in TASKS)
    assert f"{Variant(7).sample[0, 0]:.2f}" in page.table.text
    points = sum(task.points for task in TASKS if not task.is_manual)
    assert f"{points} of {points} points" in page.text
    for omitted in (
        "lab.check",
        "lab.hint",
        "lab.progress",
        "open_exercise",
        "# your code",
        "<!--",
    ):
        assert omitted not in page.text


def test_every_task_of_blank_workspace_is_unfinished(render_report):
    results = [build_result(exercise, BLANK_EXERCISES) for exercise in COURSE.exercises]
    page, warnings = render_report(results)
    assert len(page.select(".unfinished")) == len(TASKS)
    assert get_reason_ids(warnings) == [
        "answer_missing" if task.is_manual else "task_not_started" for task in TASKS
    ]
    assert "Student: Student 01" in page.text
    assert "Double-click" not in page.text


def test_each_kind_of_unfinished_work_is_listed(render_report, solved_results):
    first, second, *others, _ = solved_results
    diagnosis, detail = Message("wrong_axis", "Use `axis=0`."), Message("arrays", "DETAIL")
    failure = {first.exercise.tasks[0].key: TaskResult(Status.FAILED, 0, (diagnosis,), (detail,))}
    first = replace(first, task_results=first.task_results | failure)
    second = replace(second, variant=8, problems=(Message("cell_error", "A cell failed."),))
    page, warnings = render_report([first, second, *others])
    expected_ids = ["conflicting_variants", "check_failed", "cell_error", "notebook_missing"]
    assert get_reason_ids(warnings) == expected_ids
    assert warnings[0].reason.parameters == {"numbers": "7, 8"}
    assert [warning.location.parameters["number"] for warning in warnings[1:]] == ["1.1", 2, 5]
    assert "Use axis=0." in page.select(".unfinished")[1].text
    assert "DETAIL" not in page.text


def test_missing_variant_is_listed(render_report, solved_results):
    _, warnings = render_report([replace(result, variant=None) for result in solved_results])
    assert get_reason_ids(warnings) == ["no_variant"]


def test_course_determines_exercises_and_points(render_report, solved_results):
    result = solved_results[0]
    tasks = tuple(replace(task, points=1.5) for task in result.exercise.tasks)
    course = Course((replace(result.exercise, tasks=tasks),))
    half_credit = {tasks[0].key: TaskResult(Status.FAILED, 0.5)}
    result = replace(result, task_results=result.task_results | half_credit)
    page, warnings = render_report([result, solved_results[1]], course=course)
    assert get_reason_ids(warnings) == ["check_failed"]
    assert len(page.select("h2")) == len(tasks)
    scores = [cell.text for cell in page.select("table")[-1].select("td:last-child")]
    assert scores == [
        "0.75 / 1.5",
        *("– / 1.5" if task.is_manual else "1.5 / 1.5" for task in tasks[1:]),
    ]


def test_demo_appears_as_static_image_only(render_report, solved_results):
    cells = [cell for result in solved_results for cell in result.notebook.cells]
    outputs = [output for cell in cells for output in cell.get("outputs", [])]
    views = [output.data for output in outputs if WIDGET_MIME_TYPE in output.get("data", {})]
    assert views
    for view in views:
        del view[WIDGET_MIME_TYPE]  # as `evaluate_notebook` does
    page, _ = render_report(solved_results)
    assert not [view for view in views if view["text/plain"] in page.text]


def test_cells_outside_tasks_are_included(render_report, solved_results):
    output = new_output("stream", text="seen 42\n")
    cells = [new_markdown_cell(r"My idea: $\oops$"), new_code_cell("try_it()", outputs=[output])]
    solved_results[0].notebook.cells += cells
    page, warnings = render_report(solved_results)
    assert all(text in page.text for text in ("Further work", "My idea", "try_it()", "seen 42"))
    assert get_reason_ids(warnings) == ["invalid_formula"]
    assert str(warnings[0]) == r"Exercise 01: A formula is shown as typed: $\oops$"


@requires_pandoc
def test_every_role_has_pdf_and_docx_style(solved_results, tmp_path):
    details = dict.fromkeys(TITLE_FIELDS, "text")
    for name in ("report.pdf", "report.docx"):  # Typst fails on a role without a function
        warnings = write_report(COURSE, solved_results[:1], details, tmp_path / name)
        assert set(get_reason_ids(warnings)) == {"notebook_missing"}
    styles = (STYLE_DIRECTORY / "reference/word/styles.xml").read_text()
    used_ids = set(docx.Document(tmp_path / "report.docx").element.xpath(".//w:pStyle/@w:val"))
    assert {"cover-institution", "unfinished"} <= used_ids
    assert used_ids <= set(re.findall(r'w:styleId="([^"]+)"', styles))


def test_first_cell_is_included_only_with_added_code(render_report, solved_results):
    for result, addition in zip(solved_results, ["def helper(): ...", "# a note"], strict=False):
        cell = next(cell for cell in result.notebook.cells if "open_exercise" in cell.source)
        cell.source = cell.source.replace('NAME = ""', 'NAME = "Student 01"') + f"\n{addition}"
    page, _ = render_report(solved_results)
    assert "def helper()" in page.text
    assert page.text.count("open_exercise") == 1


def test_task_up_for_review_has_no_score(render_report, solved_results):
    result = solved_results[0]
    task = result.exercise.tasks[0]
    result.task_results[task.key] = TaskResult.for_review(Message("missing_package", "Absent."))
    page, warnings = render_report(solved_results)
    assert get_reason_ids(warnings) == ["missing_package"]
    assert page.select("table")[-1].select_one("td:last-child").text == f"– / {task.points}"
