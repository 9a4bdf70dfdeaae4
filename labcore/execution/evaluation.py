"""From a notebook to its `ExerciseResult`, for `labcore check`, `report` and `grade`."""

from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

from nbformat import NotebookNode

from labcore.data.variants import Variant
from labcore.execution.cell_result import CellResult, Failure
from labcore.execution.launcher import Launcher
from labcore.execution.notebook_runner import NotebookRunner
from labcore.execution.outputs import sanitize_text
from labcore.locale import Message, Parameter, PluralMessage
from labcore.workbook.assessment import UNREADABLE_REPLY, Assessment, ProbeError, get_answer_names
from labcore.workbook.checks.figure import Figure
from labcore.workbook.checks.function import Function
from labcore.workbook.course import Course, load_default_course
from labcore.workbook.identity import read_identity
from labcore.workbook.judge import judge_written_answer
from labcore.workbook.kernel_data import build_setup_source
from labcore.workbook.packages import describe_extra_packages
from labcore.workbook.parsing import find_task_key, parse_sections
from labcore.workbook.program import Cell, Program
from labcore.workbook.results import ExerciseResult, Status, TaskResult
from labcore.workbook.task import Exercise, Json, Task

MAX_CELL_ERRORS = 12
MAX_MESSAGE_LENGTH = 5000  # characters per parameter

_VARIANT_MISSING = Message(
    "variant_missing",
    "No cell sets `VARIANT` to a whole number. Write it in the first cell, as in `VARIANT = 7`.",
)
_VARIANT_UNREADABLE = Message(
    "variant_unreadable",
    "This task depends on the variant, which cannot be read, so an instructor must judge it.",
)
_PROBE_FAILED = Message("probe_failed", "Your code was tried on new data.")
_INPUTS_MEMORISED = Message(
    "fails_on_other_inputs",
    "This function passes on the inputs of `lab.check`, but not on others. A handed-in file may "
    "hold its outputs, so an instructor must judge it.",
)
_FIGURE_VARIABLE = "_labcore_figure"


@dataclass(frozen=True)
class RunConfig:
    """The settings of one notebook's run.

    Attributes:
        writable_directory: The directory tree that a sandboxed kernel may read and write.
        working_directory: The kernel's working directory, inside `writable_directory`.
        variant: The variant to judge on. With None, the tasks that need it are up for review.
        seed: If not 0, selects further inputs on which a function that passes must pass too.
        timeout: Seconds allowed per cell and per check.
        course: Provides the variant's data.
    """

    writable_directory: Path
    working_directory: Path
    variant: int | None
    seed: int
    timeout: float
    course: Course = field(default_factory=load_default_course)


def _sanitize_parameter(value: object) -> Parameter:
    if isinstance(value, Message):
        return _sanitize_message(value)
    return value if isinstance(value, int | float) else sanitize_text(value, MAX_MESSAGE_LENGTH)


def _sanitize_message(message: Message) -> Message:
    """Return `message` with storable parameters, or raise if they do not fit its template."""
    parameters = {name: _sanitize_parameter(value) for name, value in message.parameters.items()}
    sanitized = Message.from_json({**vars(message), "parameters": parameters})
    str(sanitized)  # fail now, not when the results are published
    return sanitized


def _sanitize_result(result: TaskResult) -> TaskResult:
    try:
        return replace(
            result,
            messages=tuple(map(_sanitize_message, result.messages)),
            details=tuple(map(_sanitize_message, result.details)),
            review_reason=result.review_reason and _sanitize_message(result.review_reason),
        )
    except Exception:  # no reply may abort the grading of the other submissions
        return TaskResult(Status.FAILED, messages=(UNREADABLE_REPLY,))


def _run_probe(runner: NotebookRunner, requests: list[Json]) -> Any:
    replies, cell = runner.run_probe(requests)
    if cell.error:
        details = (Message("source_line", "{line}", line=cell.line),) if cell.line else ()
        messages = _PROBE_FAILED, cell.error.to_message()
        raise ProbeError(TaskResult(Status.FAILED, 0, messages, details))
    return replies


def _load_variant(config: RunConfig) -> tuple[Variant, Message | None]:
    """Return the data to judge on, and the problem if they are only a stand-in."""
    if config.variant is None:
        return Variant(0), _VARIANT_MISSING
    try:
        return config.course.get_variant(config.variant), None
    except ValueError as error:
        return Variant(config.variant), Message("variant_data_missing", "{error}", error=str(error))


def _build_program(notebook: NotebookNode, cells: dict[int, CellResult]) -> Program:
    def build_cell(source: str, result: CellResult) -> Cell:
        recoverable = (Failure.EXCEPTION, Failure.INPUT_REQUESTED)
        is_aborted = result.error is not None and result.error.failure not in recoverable
        return Cell(source, result.error is not None, is_aborted)

    return Program([build_cell(notebook.cells[i].source, result) for i, result in cells.items()])


def _retry_name_errors(
    runner: NotebookRunner, notebook: NotebookNode, cells: dict[int, CellResult]
) -> list[int]:
    """Rerun cells with a `NameError` until none succeeds. Return those whose error changed."""
    changed_indices = set()
    has_progressed = True
    while has_progressed:
        has_progressed = False
        for index, previous in cells.items():
            if previous.error and previous.error.exception_name == "NameError":
                cells[index] = runner.run_cell(notebook.cells[index].source)
                if cells[index].error != previous.error:
                    changed_indices.add(index)
                has_progressed |= cells[index].error is None
    return sorted(changed_indices)


def _restore_outputs(
    runner: NotebookRunner, program: Program, cells: dict[int, CellResult], tasks: list[Task]
) -> None:
    """Rerun the cells of right `tasks` that failed on an unneeded line inside a function.

    The report and the marker need their values and figures. The errors remain as problems.
    """
    indices = list(cells)
    slices = (program.compute_slice(get_answer_names(task)) for task in tasks)
    selected = {
        statement.cell_index
        for statements in slices
        if any(each.is_simplified for each in statements)
        and any(cells[indices[each.cell_index]].error for each in statements)
        for statement in statements
    }
    for cell_index in sorted(selected):
        if not program.cells[cell_index].is_aborted:
            lines = (each.code for each in program.statements if each.cell_index == cell_index)
            result = runner.run_cell("\n".join(lines))
            if (previous := cells[indices[cell_index]]).error and not result.error:
                cells[indices[cell_index]] = replace(previous, outputs=result.outputs)


def _restore_figure(
    runner: NotebookRunner,
    assessment: Assessment,
    program: Program,
    cells: dict[int, CellResult],
    task: Task,
) -> None:
    """Show the figure that earned `task` its credit, if its own cells failed before drawing it."""
    bindings = program.find_bindings(get_answer_names(task))
    indices = [list(cells)[statement.cell_index] for statement in bindings]
    index = next((index for index in indices if cells[index].error), None)
    if index is not None and assessment.export_answer(task, _FIGURE_VARIABLE):
        shown = runner.run_cell(f"__import__('IPython').display.display({_FIGURE_VARIABLE}.figure)")
        if not shown.error:
            others = [each for each in cells[index].outputs if each.output_type != "display_data"]
            cells[index] = replace(cells[index], outputs=[*others, *shown.outputs])


def _review_memorised_functions(
    exercise: Exercise, results: dict[str, TaskResult], reassessment: Assessment
) -> None:
    """Put each function up for review that passed, but fails on the inputs of `reassessment`."""
    for task in exercise.automatic_tasks:
        is_passed = isinstance(task.check, Function) and results[task.key].status is Status.PASSED
        if is_passed and reassessment.assess_task(task).status is not Status.PASSED:
            results[task.key] = TaskResult.for_review(_INPUTS_MEMORISED)


def _describe_location(notebook: NotebookNode, exercise: Exercise, index: int) -> Message:
    number = sum(cell.cell_type == "code" for cell in notebook.cells[: index + 1])
    key = find_task_key(notebook, index)
    for task in exercise.tasks:
        if task.key == key:
            return Message(
                "task_cell_location",
                "Code cell {number} (task {task})",
                number=number,
                task=exercise.get_task_number(task),
            )
    return Message("cell_location", "Code cell {number}", number=number)


def _quote_line(source: str, error_line: str) -> Message:
    if error_line:
        return Message("error_line", "Your line: `{line}`", line=error_line)
    first_line = sanitize_text(source.strip().splitlines()[0], 200)
    return Message("first_line", "It begins: `{line}`", line=first_line)


def _describe_problems(
    notebook: NotebookNode, exercise: Exercise, cells: dict[int, CellResult], retried: list[int]
) -> list[Message]:
    errors = [(index, cell.error, cell.line) for index, cell in cells.items() if cell.error]
    problems = [
        Message(
            "cell_error",
            "{location}. {failure} {line}",
            location=_describe_location(notebook, exercise, index),
            failure=error.to_message(),
            line=_quote_line(notebook.cells[index].source, line),
        )
        for index, error, line in errors[:MAX_CELL_ERRORS]
    ]
    if len(errors) > MAX_CELL_ERRORS:
        problems.append(
            PluralMessage(
                "more_cell_errors",
                "{count} more cell failed.",
                "{count} more cells failed.",
                len(errors) - MAX_CELL_ERRORS,
            )
        )
    if retried:
        problems.append(
            PluralMessage(
                "cells_out_of_order",
                "{location}. This cell needed a name that is defined further down, and ran again "
                "after the rest. Put the cells in the order in which they must run.",
                "{location}. This is the first of {count} cells that needed a name that is defined "
                "further down, and ran again after the rest. Put the cells in the order in which "
                "they must run.",
                len(retried),
                location=_describe_location(notebook, exercise, retried[0]),
            )
        )
    return problems


def evaluate_notebook(
    launcher: Launcher, notebook: NotebookNode, exercise: Exercise, config: RunConfig
) -> ExerciseResult:
    """Run `notebook` from the top in a new kernel, and judge each task of `exercise`.

    Args:
        launcher: Starts the kernel.
        notebook: The result of `read_notebook`. Its outputs are filled in place.
        exercise: The exercise that the notebook holds.
        config: The settings of the run.

    Raises:
        OSError: The kernel failed to start.
    """
    variant, variant_problem = _load_variant(config)
    with NotebookRunner(
        launcher, config.writable_directory, config.working_directory, config.timeout
    ) as runner:
        if setup_source := build_setup_source(variant):
            runner.run_cell(setup_source)
        cells = {
            index: runner.run_cell(cell.source)
            for index, cell in enumerate(notebook.cells)
            if cell.cell_type == "code" and cell.source.strip()
        }
        program = _build_program(notebook, cells)
        retried = _retry_name_errors(runner, notebook, cells)
        runner.reset_deadline()
        probe = partial(_run_probe, runner)
        assessment = Assessment(exercise, variant, program, probe)
        results = {key: _sanitize_result(each) for key, each in assessment.assess_tasks().items()}
        if config.seed:
            runner.reset_deadline()
            reassessment = Assessment(exercise, variant, program, probe, config.seed)
            _review_memorised_functions(exercise, results, reassessment)
        if any(cell.error for cell in cells.values()):
            right_tasks = [task for task in exercise.automatic_tasks if results[task.key].is_right]
            _restore_outputs(runner, program, cells, right_tasks)
            for task in (t for t in exercise.automatic_tasks if isinstance(t.check, Figure)):
                _restore_figure(runner, assessment, program, cells, task)

    for task in exercise.automatic_tasks if variant_problem else ():
        assert task.check
        is_failed = results[task.key].status is Status.FAILED
        if task.check.result_variables and is_failed and assessment.is_attempted(task):
            results[task.key] = TaskResult.for_review(_VARIANT_UNREADABLE)
    for execution_count, (index, cell) in enumerate(cells.items(), start=1):
        notebook.cells[index].update(outputs=cell.outputs, execution_count=execution_count)
    for key, section in parse_sections(notebook, exercise).items():
        if section.task.is_manual:
            results[key] = judge_written_answer(section.answer, section.is_located)
    problems = _describe_problems(notebook, exercise, cells, retried)
    problems += describe_extra_packages(exercise, program, results, config.writable_directory)
    failure_ids = {message.id for result in results.values() for message in result.messages}
    failure_ids.update(cell.error.failure for cell in cells.values() if cell.error)
    return ExerciseResult(
        exercise,
        read_identity(notebook)[0],
        config.variant,
        notebook,
        {task.key: results[task.key] for task in exercise.tasks},
        (variant_problem, *problems) if variant_problem else tuple(problems),
        timed_out=Failure.TIMEOUT in failure_ids,
        is_reproducible=runner.is_reproducible,
    )
