"""Evaluate a student's notebooks as the grader does, on a copy of their files."""

from collections import defaultdict
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path, PurePosixPath

lazy from nbformat import NotebookNode

from labcore.execution.launcher import Launcher, LaunchMode, can_fork
from labcore.execution.ownership import is_own_workspace
from labcore.execution.sandbox import get_sandbox_error
from labcore.execution.staging import find_imported_names, stage_files
from labcore.execution.workspace_files import find_root, is_workspace, list_workspace_files
from labcore.locale import Message, format_text
from labcore.workbook.course import Course
from labcore.workbook.digests import NOTEBOOK_SUFFIXES, is_notebook_candidate
from labcore.workbook.task import Exercise

# These load after the fork server has started.
lazy from labcore.execution.evaluation import RunConfig, evaluate_notebook
lazy from labcore.workbook.identity import read_identity
lazy from labcore.workbook.notebook_edition import read_edition
lazy from labcore.workbook.pair_selection import select_half
lazy from labcore.workbook.parsing import identify_exercise
lazy from labcore.workbook.results import ExerciseResult, Status

type _Notebook = NotebookNode  # in a dataclass field, the name itself would resolve the import
type _Result = ExerciseResult

_OTHER_EDITION = Message(
    "other_edition",
    "This notebook is from another edition of the course, with other tasks or data. Starting the "
    "latest release with `labcore start` updates it, and keeps your work.",
)
_FILES_WITHHELD = Message(
    "files_withheld",
    "The notebook ran without the files beside it, which may be someone else's. Put it and its "
    "own files in a directory of their own, and name that directory.",
)


@dataclass(frozen=True)
class _Job:
    path: Path
    notebook: _Notebook
    exercise: Exercise
    pair_problems: tuple[Message, ...]


@dataclass(frozen=True)
class CheckedNotebook:
    """The run of one exercise.

    Attributes:
        path: The notebook or script that was run.
        result: Its result.
        used_files: The student's other files that it opened or imported.
    """

    path: Path
    result: _Result
    used_files: tuple[Path, ...]


def _select_launch_mode(root: Path, unconfined: bool) -> LaunchMode:
    if not unconfined:
        if not (reason := get_sandbox_error()):
            return "sandboxed"
        if not is_own_workspace(root):
            raise ValueError(
                format_text(
                    "{path} is not recorded as your own workspace, and its code cannot be "
                    "confined here. {reason} With --unconfined it runs with all your own rights: "
                    "it can read, change and send any file of yours.",
                    path=root,
                    reason=reason,
                )
            )
    return "forked" if can_fork() else "spawned"


def _find_pairs(path: Path) -> list[list[Path]]:
    """Return the notebook files at `path`, grouped into jupytext pairs."""
    if not path.exists():
        raise ValueError(
            format_text(
                "There is no {path}. Name your workspace or one of its notebooks.", path=path
            )
        )
    if path.is_file():
        files = {path, *(path.with_suffix(suffix) for suffix in NOTEBOOK_SUFFIXES)}
        return [sorted(file for file in files if file.is_file())]
    directory = path / "exercises" if (path / "exercises").is_dir() else path
    pairs = defaultdict(list)
    for file in sorted(directory.iterdir()):
        if file.suffix.lower() in NOTEBOOK_SUFFIXES and file.is_file() and file.name[0] != ".":
            pairs[file.stem].append(file)
    return list(pairs.values())


def _read_pair(course: Course, pair: list[Path]) -> _Job | None:
    """Return the job for the half of `pair` that counts, or None if it holds no exercise."""
    try:
        selection = select_half(*pair[:2])
    except ValueError:  # if ignored, the check could pass with an exercise skipped
        if any(is_notebook_candidate(path, path.suffix.lower()) for path in pair):
            raise
        return None
    exercise = identify_exercise(selection.notebook, course)
    problems = (selection.problem,) if selection.problem else ()
    return _Job(selection.path, selection.notebook, exercise, problems) if exercise else None


def _run_job(
    launcher: Launcher, course: Course, timeout: float, root: Path, is_shared: bool, job: _Job
) -> CheckedNotebook:
    _, variant = read_identity(job.notebook)
    name = PurePosixPath("" if job.path.parent.resolve() == root else "exercises", job.path.name)
    nearby_files = list_workspace_files(root, job.path, job.notebook)
    files = {} if is_shared else nearby_files
    with (
        stage_files(launcher.temporary_directory, job.notebook, name, files) as staged,
        staged.record_used_files() as used_files,
    ):
        directories = staged.writable_directory, staged.working_directory
        config = RunConfig(*directories, variant, 0, timeout, course)
        result = evaluate_notebook(launcher, job.notebook, job.exercise, config)
    notes = (_FILES_WITHHELD,) if is_shared and nearby_files and result.problems else ()
    result = replace(result, problems=(*job.pair_problems, *result.problems, *notes))
    if (
        variant is not None
        and course.has_variant(variant)
        and not read_edition(job.notebook).is_current(job.exercise, course.get_variant(variant))
    ):
        result = replace(result, problems=(_OTHER_EDITION, *result.problems))
    return CheckedNotebook(job.path, result, tuple(used_files))


def _select_version(versions: list[CheckedNotebook]) -> CheckedNotebook:
    """Return the version with the most started tasks. The newest file wins a tie."""
    started_counts = {
        version.path: sum(
            task.status is not Status.NOT_STARTED for task in version.result.task_results.values()
        )
        for version in versions
    }
    checked = max(versions, key=lambda v: (started_counts[v.path], v.path.stat().st_mtime))
    selected, result = checked.path, checked.result
    others = [path for path in started_counts if path != selected]
    if not others:
        return checked
    if all(started_counts[path] < started_counts[selected] for path in others):
        reason = Message(
            "more_tasks_started",
            "These results are for {file}, which has more tasks begun.",
            file=selected.name,
        )
    else:
        reason = Message(
            "saved_last", "These results are for {file}, which was saved last.", file=selected.name
        )
    problem = Message(
        "versions_differ",
        "{file} differs from {others}. {reason} Hand in that file.",
        file=selected.name,
        others=", ".join(path.name for path in others),
        reason=reason,
    )
    return replace(checked, result=replace(result, problems=(problem, *result.problems)))


def check_notebooks(
    course: Course, path: Path, timeout: float = 30, unconfined: bool = False
) -> list[CheckedNotebook]:
    """Run each exercise notebook at `path` from the top in a new kernel, without saving it.

    Args:
        course: The exercises to look for.
        path: A workspace, a directory of notebooks or one notebook.
        timeout: Seconds of CPU time allowed per cell.
        unconfined: Whether to run the code without the sandbox, whoever owns it.

    Returns:
        One result per exercise found, in the course's order.

    Raises:
        ValueError: `path` holds no exercise, or a notebook with no readable file in its pair; or
            there is no sandbox, and the workspace is not the user's own.
    """
    pairs = _find_pairs(path := Path(path))
    root = find_root(path)
    with Launcher(_select_launch_mode(root, unconfined), "print") as launcher:
        launcher.start_fork_server()
        jobs = [job for pair in pairs if (job := _read_pair(course, pair))]
        imported = {name for job in jobs for name in find_imported_names(job.notebook)}
        jobs = [  # a helper module may define an exercise's functions
            job
            for job in jobs
            if job.path.stem not in imported or is_notebook_candidate(job.path, job.path.suffix)
        ]
        # As in `grade`, the files beside loose notebooks may be anyone's.
        authors = {read_identity(job.notebook)[0] for job in jobs} - {""}
        is_shared = not is_workspace(root) and (path.is_file() or len(authors) > 1)
        run_job = partial(_run_job, launcher, course, timeout, root, is_shared)
        results = {checked.path: checked for checked in launcher.run_jobs(run_job, jobs)}
    if not results:
        raise ValueError(
            format_text(
                "No exercise was found in {path}. Name your workspace (the directory that contains "
                "exercises/) or one of the notebooks in exercises/.",
                path=path,
            )
        )
    versions: dict[str, list[CheckedNotebook]] = defaultdict(list)
    for job in jobs:
        versions[job.exercise.name].append(results[job.path])
    names = (exercise.name for exercise in course.exercises)
    return [_select_version(versions[name]) for name in names if name in versions]


def check_workspace(
    course: Course, path: Path, timeout: float = 30, unconfined: bool = False
) -> list[ExerciseResult]:
    """Return the results of `check_notebooks`, which takes the same arguments."""
    return [checked.result for checked in check_notebooks(course, path, timeout, unconfined)]
