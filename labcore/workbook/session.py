"""The `lab` object of an exercise: the student's data, checks, hints and progress."""

import copy
import inspect
import linecache
import os
from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from IPython.core.getipython import get_ipython
from IPython.display import display

from labcore.data.variants import Variant, parse_variant_number
from labcore.locale import Message, format_text
from labcore.workbook import probe
from labcore.workbook.assessment import Assessment, get_answer_names
from labcore.workbook.checks.formatting import format_arrays
from labcore.workbook.checks.function import Function
from labcore.workbook.course import load_default_course
from labcore.workbook.feedback import RichOutput, render_hint, render_progress, render_result
from labcore.workbook.history import CellHistory, ScriptHistory, record_history
from labcore.workbook.kernel_data import create_received_variant
from labcore.workbook.results import Status
from labcore.workbook.task import Exercise, Json
from labcore.workbook.write_guard import forbid_writes
lazy from labcore.workbook.course_file import find_course

LATEST_LAB_KEY = "labcore_lab"  # in `shell.meta`, which IPython provides for extensions

_RERUN_ADVICE = Message(
    "advice_rerun", "(If you have since changed the task's cell, run it again.)"
)


class FailedCheckError(AssertionError):
    """A check has failed under nbval."""


def _is_grading() -> bool:
    """Return whether the grader runs the notebook. It sends its own requests after the cells."""
    return os.environ.get("LABCORE_GRADING") == "1"


def _display_result(output: RichOutput, passed: bool) -> None:
    """Display `output`. Under nbval, which detects only exceptions, a failure raises instead."""
    if not passed and "PYTEST_VERSION" in os.environ:
        raise FailedCheckError(output.text)
    display(output)


class Lab:
    """One exercise, open in a notebook.

    Attributes:
        data: The samples and parameters of the student's variant.
    """

    def __init__(
        self,
        exercise: Exercise,
        variant: Variant,
        namespace: probe.Namespace,
        history: CellHistory | None,
    ) -> None:
        """`history` is None where checks and hints are skipped: in the grader, and in a replay."""
        self.data = variant
        self._variant = copy.deepcopy(variant)  # the student may mutate `data`
        self._exercise, self._namespace, self._history = exercise, namespace, history
        self._hint_counts: Counter[str] = Counter()

    def __repr__(self) -> str:
        title = Message("exercise_title", self._exercise.title)
        return format_text("{title}, variant {number}", title=title, number=self.data.number)

    def _answer_requests(self, requests: list[Json]) -> list[Any]:
        if "replay" not in requests[0]:
            return probe.answer_requests(self._namespace, requests)
        with forbid_writes():  # a replay must not overwrite what the student's cells have saved
            return probe.answer_requests(self._namespace, requests)

    def _create_assessment(self, history: CellHistory) -> Assessment:
        program = history.build_program()
        stale_keys = [
            task.key
            for task in self._exercise.automatic_tasks
            if history.is_stale(program, get_answer_names(task), isinstance(task.check, Function))
        ]
        return Assessment(
            self._exercise,
            self._variant,
            program,
            self._answer_requests,
            stale_keys=stale_keys,
            stale_names=history.find_stale_names(program),
        )

    def check(self, key: str) -> None:
        """Display whether the task with this `key` passes, and the diagnosis if it does not."""
        if self._history is None:
            return
        task = self._exercise.get_task(key)
        if task.check is None:
            print(
                format_text(
                    "Your instructor marks this answer. `labcore check` tells if it is still empty."
                )
            )
            return
        result = self._create_assessment(self._history).assess_task(task)
        if task.check.result_variables and result.status is Status.FAILED:
            result = replace(result, messages=(*result.messages, _RERUN_ADVICE))
        _display_result(render_result(self._exercise, task, result), result.status is Status.PASSED)

    def hint(self, key: str) -> None:
        """Display the next hint of the task with this `key`. The first follows the last."""
        if self._history is None:
            return
        task = self._exercise.get_task(key)
        display(render_hint(self._exercise, task, self._hint_counts[key] % len(task.hints)))
        self._hint_counts[key] += 1

    def progress(self) -> None:
        """Display a table of the tasks and points. Every task is checked again."""
        if self._history is None:
            return
        results = self._create_assessment(self._history).assess_tasks()
        tasks = (task for task in self._exercise.automatic_tasks if task.is_marked)
        passed = all(results[task.key].is_right for task in tasks)
        _display_result(render_progress(self._exercise, results), passed)

    def show(self, **values: Any) -> None:
        """Print each keyword's name and rounded value. A value that is `...` is skipped."""
        for name, value in values.items():
            try:
                print(format_arrays({name: np.real_if_close(value)}))
            except TypeError, ValueError:  # not numeric, which the check reports
                if value is not Ellipsis:
                    print(f"  {name} = {value!r}")


def open_exercise(exercise: str, variant: int | str, name: str = "") -> Lab:
    """Open an exercise in the calling notebook, whose global variables the checks then read.

    Args:
        exercise: The exercise's name, such as "01_principal_factors".
        variant: The student's variant number.
        name: The student's name, which is printed.

    Returns:
        The object with the variant's `data` and the methods `check`, `hint`, `progress`, `show`.

    Raises:
        ValueError: `exercise` is unknown, or `variant` is not a variant number.
    """
    current_frame: Any = inspect.currentframe()
    caller, number = current_frame.f_back, parse_variant_number(variant)
    if _is_grading():
        course = load_default_course()
        data = create_received_variant(number) or Variant(number)
    else:
        course = find_course(Path.cwd())
        data = course.create_variant(number)
    if exercise not in (each.name for each in course.exercises):
        course = load_default_course()  # an exercise that is not set can still be practised
    opened, history, shell = course.get_exercise(exercise), None, None
    if not _is_grading() and probe.REPLAY_FLAG not in caller.f_globals:
        shell, source = get_ipython(), "".join(linecache.getlines(caller.f_code.co_filename))
        if shell:
            history = record_history(shell, source)
        elif caller.f_locals.get("__name__") == "__main__":
            history = ScriptHistory(source, caller)
        else:
            history = CellHistory()
        history.answers = [get_answer_names(task) for task in opened.automatic_tasks]
    lab = Lab(opened, data, caller.f_globals, history)
    if shell:
        shell.meta[LATEST_LAB_KEY] = lab  # the notebook may reuse the name `lab`
    print(f"{lab}, {name}" if name else lab)
    return lab
