"""The checks that a course must pass before it is released."""

import io
import re
from collections.abc import Iterator
from contextlib import redirect_stdout
from functools import partial
from pathlib import PurePosixPath

import numpy as np

from labcore.execution.evaluation import RunConfig, evaluate_notebook
from labcore.execution.launcher import Launcher, can_fork
from labcore.execution.staging import stage_files
from labcore.locale import Message, format_plural, format_text
from labcore.workbook.course import Course
from labcore.workbook.locations import BLANK_EXERCISES, SOLUTIONS
from labcore.workbook.notebook_edition import read_edition
from labcore.workbook.notebook_io import read_notebook
from labcore.workbook.results import Status
from labcore.workbook.task import Exercise

MAX_ROW_COUNT, MAX_COLUMN_COUNT = 2000, 30  # task 5.2 sums over all pairs of rows
MIN_RELATIVE_GAP = 1e-3  # between eigenvalues; the checks of values have this tolerance
MIN_EIGENVALUE_RATIO = 1e-10  # below it, rounding errors exceed the checks' tolerance
MAX_REPORTED_COUNT = 10
TIMEOUT_SECONDS = 30


def _find_shape_defect(X: np.ndarray) -> str | None:
    row_count, column_count = X.shape
    if 2 <= column_count <= MAX_COLUMN_COUNT and column_count < row_count <= MAX_ROW_COUNT:
        return None
    return format_text(
        "A sample has the shape {rows} × {columns}. It needs 2 to {max_columns} numeric columns, "
        "more rows than columns, and at most {max_rows} rows.",
        rows=row_count,
        columns=column_count,
        max_columns=MAX_COLUMN_COUNT,
        max_rows=MAX_ROW_COUNT,
    )


def _find_rank_defect(covariance: np.ndarray) -> str | None:
    variances = np.linalg.eigvalsh(covariance) if np.isfinite(covariance).all() else np.zeros(1)
    if variances[0] > MIN_EIGENVALUE_RATIO * variances[-1]:
        return None
    return format_text(
        "The covariance matrix is singular, or nearly so. Remove each column that is constant or "
        "is computed from the others, and use units that give the columns similar scales."
    )


def _find_plane_defect(X: np.ndarray) -> str | None:
    variances = np.linalg.eigvalsh(np.cov(X.T))[::-1][:3]
    if np.all(-np.diff(variances) > MIN_RELATIVE_GAP * variances[:-1]):
        return None
    return format_text(
        "Two of the leading eigenvalues ({values}) are equal, so the principal factors are not "
        "defined. Use other data.",
        values=", ".join(f"{value:.4g}" for value in variances),
    )


def _find_sample_defect(X: np.ndarray) -> str | None:
    return _find_shape_defect(X) or _find_rank_defect(np.cov(X.T)) or _find_plane_defect(X)


def _find_pair_defect(X: np.ndarray, Y: np.ndarray) -> str | None:
    if defect := _find_shape_defect(X) or _find_shape_defect(Y):
        return defect
    if defect := _find_rank_defect(within := np.cov(X.T) + np.cov(Y.T)):
        return defect
    difference = X.mean(axis=0) - Y.mean(axis=0)
    if difference @ np.linalg.solve(within, difference) < MIN_RELATIVE_GAP:
        return format_text(
            "The two groups have the same means, so no direction separates them. Use other data."
        )
    return _find_plane_defect(np.vstack([X, Y]))


def _list_variants(course: Course) -> list[int]:
    """Return the variants that have files of their own, or else one that reads the common files."""
    return (course.data.variant_numbers or [1]) if course.data else []


def _find_file_defects(course: Course) -> Iterator[str]:
    for number in _list_variants(course):
        try:
            variant = course.get_variant(number)
        except ValueError as error:
            yield str(error)
            continue
        for source in course.data.sources if course.data else ():
            with np.errstate(all="ignore"):
                if source.key == "sample":
                    defect = _find_sample_defect(variant.sample)
                else:
                    defect = _find_pair_defect(*variant.pair)
            if defect:
                yield source.format_error(number, defect)


def _run_solution(launcher: Launcher, course: Course, job: tuple[int, Exercise]) -> list[str]:
    """Return an error for the first task that the model solution fails on the job's variant."""
    number, exercise = job
    assert course.data
    name = PurePosixPath(f"{exercise.name}.ipynb")
    notebook = read_notebook(SOLUTIONS / name)
    for cell in notebook.cells:
        cell.source = re.sub(r"(?m)^VARIANT = .*", f"VARIANT = {number}", cell.source)
    with stage_files(launcher.temporary_directory, notebook, name, {}) as staged:
        directories = staged.writable_directory, staged.working_directory
        config = RunConfig(*directories, number, 0, TIMEOUT_SECONDS, course)
        results = evaluate_notebook(launcher, notebook, exercise, config).task_results
    used_course = course.select_exercises([exercise.name])
    paths = [
        s.require_file(number).path for s in course.data.sources if used_course.uses_data(s.key)
    ]
    return [
        format_text(
            "{paths}: The model solution of task {number} ({title}) does not pass on these data. "
            "Use other data, or set points.{exercise:02}.{key} = 0. The check says: {diagnosis}",
            paths=", ".join(map(str, paths)),
            number=exercise.get_task_number(task),
            title=Message("task_title", task.title),
            exercise=exercise.number,
            key=task.key,
            diagnosis=results[task.key].format_messages(),
        )
        for task in exercise.automatic_tasks
        if task.is_marked and results[task.key].status is not Status.PASSED
    ][:1]


def _find_failed_solutions(course: Course) -> list[str]:
    keys = [source.key for source in course.data.sources] if course.data else []
    exercises = [
        exercise
        for exercise in course.exercises
        if any(map(course.select_exercises([exercise.name]).uses_data, keys))
    ]
    if not (jobs := [(n, exercise) for n in _list_variants(course) for exercise in exercises]):
        return []
    with Launcher("forked" if can_fork() else "spawned", "screen") as launcher:
        results = launcher.run_jobs(partial(_run_solution, launcher, course), jobs)
        return sorted(error for errors in results for error in errors)


def _find_stale_exercises(course: Course) -> Iterator[str]:
    for exercise in course.exercises:
        path = BLANK_EXERCISES / f"{exercise.name}.ipynb"
        keys = read_edition(read_notebook(path)).task_keys if path.exists() else ()
        if keys != tuple(task.key for task in exercise.tasks):
            yield format_text(
                "{path} does not hold the tasks that are defined for it. Run `labcore build`.",
                path=path,
            )


def validate_course(course: Course) -> None:
    """Try every file of given data, first for degeneracy and then with the model solutions.

    Raises:
        ValueError: An exercise is not built, or a task has no well-defined answer on a file.
    """
    errors = list(dict.fromkeys([*_find_stale_exercises(course), *_find_file_defects(course)]))
    if not (errors := errors or _find_failed_solutions(course)):
        return
    lines = [format_text("The course cannot be released."), *errors[:MAX_REPORTED_COUNT]]
    if (omitted_count := len(errors) - MAX_REPORTED_COUNT) > 0:
        lines.append(format_plural("{count} more error.", "{count} more errors.", omitted_count))
    raise ValueError("\n  ".join(lines))


def describe_data(course: Course) -> Iterator[str]:
    """Yield a line on the rows and columns of each file, so that a misreading is noticed."""
    for source in course.data.sources if course.data else ():
        for number, file in source.files.items():
            with redirect_stdout(io.StringIO()) as summary:
                source.read_file(number or 0, verbose=True)
            yield f"{file.path.name}: {'; '.join(summary.getvalue().splitlines())}"
