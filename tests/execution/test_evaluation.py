"""`evaluate_notebook`: problems, timeouts and untrusted text in the results."""

import json
from unittest.mock import Mock

import pytest
from classroom import CENTRING, COURSE, FIRST, NotebookBuilder, write_files

from labcore.execution.evaluation import MAX_CELL_ERRORS, RunConfig, evaluate_notebook
from labcore.workbook import assessment
from labcore.workbook.notebook_io import read_notebook
from labcore.workbook.results import Status


@pytest.fixture
def evaluate_builder(launcher, tmp_path):
    def evaluate_builder(builder, variant=1, timeout=30):
        notebook = read_notebook(write_files(tmp_path, {"a.ipynb": builder}) / "a.ipynb")
        config = RunConfig(tmp_path, tmp_path, variant, 0, timeout)
        return evaluate_notebook(launcher, notebook, COURSE.get_exercise(FIRST), config)

    return evaluate_builder


def test_exception_text_cannot_imitate_a_timeout(evaluate_builder):
    cell = "raise ValueError('The code did not finish in 2 s.')"
    result = evaluate_builder(NotebookBuilder().insert_cells(cell))
    assert result.passed and not result.timed_out
    assert [problem.parameters["failure"].id for problem in result.problems] == ["exception"]


def test_cell_timeout_is_recorded_beyond_the_listed_errors(evaluate_builder):
    cells = ["1 / 0"] * MAX_CELL_ERRORS + ["while True: pass"]
    builder = NotebookBuilder(solved=False).insert_cells(*cells)
    result = evaluate_builder(builder, variant=None, timeout=2)
    expected = ["variant_missing", *["cell_error"] * MAX_CELL_ERRORS, "more_cell_errors"]
    assert [problem.id for problem in result.problems] == expected
    assert result.timed_out


def test_function_timeout_fails_its_task(evaluate_builder):
    cell = "def centre(X):\n    while True: pass"
    builder = NotebookBuilder(solved=False).insert_cells(cell, before="lab.progress")
    result = evaluate_builder(builder, timeout=2)
    task_result = result.task_results["centre"]
    assert result.timed_out and task_result.status is Status.FAILED
    assert [message.id for message in task_result.messages] == ["probe_failed", "timeout"]
    assert task_result.format_details() == "while True: pass"


def test_name_errors_are_retried(evaluate_builder):
    result = evaluate_builder(NotebookBuilder().insert_cells("c = b", "b = a", "a = 1"))
    (problem,) = result.problems
    assert (problem.id, problem.parameters["count"]) == ("cells_out_of_order", 2)
    assert not result.passed
    assert all(result.task_results[task.key].is_right for task in result.exercise.automatic_tasks)


def test_lone_surrogates_do_not_reach_the_results(evaluate_builder):
    builder = NotebookBuilder().replace_text(CENTRING, "raise ValueError('a' + chr(0xD800))")
    result = evaluate_builder(builder)
    records = [item.to_json() for item in (*result.task_results.values(), *result.problems)]
    assert b"a?" in json.dumps(records, ensure_ascii=False).encode()


def test_exception_while_judging_a_reply_fails_the_task(evaluate_builder, monkeypatch):
    monkeypatch.setattr(assessment, "judge_task", Mock(side_effect=RecursionError))
    result = evaluate_builder(NotebookBuilder(solved=False))
    assert result.task_results["centre"].message_id == "unreadable_reply"
