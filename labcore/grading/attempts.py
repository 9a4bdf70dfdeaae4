"""Stage 2: evaluate each submitted notebook, unless its run is cached."""

from collections import defaultdict
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath

lazy from tqdm import tqdm

from labcore.execution.launcher import Launcher
from labcore.execution.startup import defer_numpy_tools, preload_modules
from labcore.grading.cache import compute_release_digest, read_state, write_state
from labcore.grading.runs import NotebookRun, TaskRun, record_run
from labcore.locale import Message, format_text, use_language
from labcore.submissions.models import StudentSubmission, SubmittedFile, SubmittedNotebook
from labcore.workbook.course import Course
from labcore.workbook.digests import compute_digest, compute_file_digest, derive_seed
from labcore.workbook.results import TaskResult
lazy from labcore.execution.evaluation import RunConfig, evaluate_notebook
lazy from labcore.execution.outputs import sanitize_text
lazy from labcore.execution.staging import stage_files
lazy from labcore.workbook.notebook_edition import read_edition
lazy from labcore.workbook.notebook_io import read_notebook
lazy from labcore.workbook.parsing import read_language

# Judging needs these. They load while the fork server keeps a core busy.
PRELOADED_MODULES = ("labcore.execution.evaluation", "scipy.linalg", "PIL.PngImagePlugin")
MAX_ATTEMPTS = 5  # for each student and exercise
# tqdm's default also shows the rate, whose unit of time is not translated.
_PROGRESS_FORMAT = "{l_bar}{bar}| {n_fmt}/{total_fmt} [{elapsed}<{remaining}]"


@dataclass(frozen=True, eq=False)
class Attempt:
    """A notebook with the other inputs of its run.

    Attributes:
        notebook: The submitted notebook.
        variant: The variant to judge it on.
        data_files: The student's other files by name, oldest first.
        data_digest: A digest of their paths and contents.
    """

    notebook: SubmittedNotebook
    variant: int | None
    data_files: dict[PurePosixPath, Path]
    data_digest: str


def get_recency(file: SubmittedFile) -> tuple[float, int, str]:
    """Return a sort key by time, then by name: "lab (1)" and "lab-1" follow "lab"."""
    return file.modified_time, len(file.name.stem), str(file.name)


def list_attempts(submission: StudentSubmission) -> list[Attempt]:
    """Return the latest `MAX_ATTEMPTS` of each exercise. Files with equal cells are one attempt."""
    by_exercise: dict[str, dict[str, SubmittedNotebook]] = defaultdict(dict)
    for notebook in sorted(submission.notebooks, key=lambda n: get_recency(n.file), reverse=True):
        by_content = by_exercise[notebook.exercise.name]
        if by_content.setdefault(notebook.content_digest, notebook).file.suffix == ".py":
            by_content[notebook.content_digest] = notebook  # of a pair, prefer the .ipynb
    file_digests = {}
    for file in sorted(submission.data_files, key=get_recency):
        with suppress(OSError):
            file_digests[file] = compute_file_digest(file.path)
    data_files = {file.name: file.path for file in file_digests}
    digests = [(str(file.name), digest) for file, digest in file_digests.items()]
    attempts, pinned_variant = [], submission.identity.variant
    for by_content in by_exercise.values():
        for notebook in list(by_content.values())[:MAX_ATTEMPTS]:
            variants = [other.variant for other in (notebook, *submission.notebooks)]
            variant = next((v for v in (pinned_variant, *variants) if v is not None), None)
            directory = str(notebook.file.name.parent) if data_files else ""
            attempts.append(
                Attempt(notebook, variant, data_files, compute_digest(digests, directory))
            )
    return attempts


def _run_attempt(
    launcher: Launcher, course: Course, attempt: Attempt, timeout: float, state_directory: Path
) -> tuple[NotebookRun, bool]:
    """Return the run, and whether it may be cached."""
    notebook = read_notebook(attempt.notebook.file.path)
    for cell in notebook.cells:
        cell.source = sanitize_text(cell.source, len(cell.source))
    seed = derive_seed(attempt.data_digest) if attempt.data_files else 0
    name, files = attempt.notebook.file.name, attempt.data_files
    with stage_files(launcher.temporary_directory, notebook, name, files) as staged:
        directories = staged.writable_directory, staged.working_directory
        config = RunConfig(*directories, attempt.variant, seed, timeout, course)
        # Text that is formatted now is cached, and must not depend on the instructor's language.
        with use_language(read_language(notebook, attempt.notebook.exercise)):
            result = evaluate_notebook(launcher, notebook, attempt.notebook.exercise, config)
    edition, exercise = read_edition(notebook), attempt.notebook.exercise
    run = replace(
        record_run(result, state_directory), absent_keys=edition.get_absent_keys(exercise)
    )
    if attempt.variant is not None:
        with suppress(ValueError):  # the variant has no data, so its tasks are up for review
            is_current = edition.is_current(exercise, course.get_variant(attempt.variant))
            run = replace(run, is_current_edition=is_current)
    if run.absent_keys:
        run = replace(run, is_current_edition=False)
    return run, result.is_reproducible


def _create_failed_run(attempt: Attempt, error: Exception) -> NotebookRun:
    """Return a run whose tasks are all up for review: `error` may be the grader's fault."""
    reason = Message(
        "run_error",
        "{file} could not be run ({error}).",
        file=str(attempt.notebook.file.name),
        error=sanitize_text(f"{type(error).__name__}: {error}", 300),
    )
    task_run = TaskRun(TaskResult.for_review(reason), version=attempt.notebook.content_digest[:8])
    return NotebookRun({task.key: task_run for task in attempt.notebook.exercise.tasks})


def _get_given_digest(course: Course, variant: int | None) -> str | None:
    """Return the digest of the course's data for `variant`, or None if they cannot be read."""
    if course.data is None:
        return ""
    with suppress(ValueError):
        return course.get_variant(variant or 0).given_digest
    return None


def evaluate_attempts(
    launcher: Launcher,
    course: Course,
    attempts: list[Attempt],
    timeout: float,
    state_directory: Path,
    prepare_next_stage: Callable[[], None],
) -> tuple[dict[Attempt, NotebookRun], int]:
    """Run the `attempts` that are not cached in `state_directory`, and cache each as it ends.

    `prepare_next_stage` is called while the fork server starts, if any attempt must run.

    Returns:
        The run of every attempt, and the number of attempts that were not cached.
    """
    runs: dict[Attempt, NotebookRun] = {}
    uncached: dict[Path, list[Attempt]] = defaultdict(list)
    for attempt in attempts:
        key = compute_digest(
            attempt.notebook.content_digest,
            [task.key for task in attempt.notebook.exercise.tasks],
            attempt.data_digest,
            attempt.variant,
            _get_given_digest(course, attempt.variant),
            (compute_release_digest(), float(timeout), launcher.mode),
        )
        path = state_directory / "runs" / f"{key}.json"
        if record := read_state(path):
            runs[attempt] = NotebookRun.from_json(record)
        else:
            uncached[path].append(attempt)

    def run_job(path: Path) -> None:
        try:
            run, is_cacheable = _run_attempt(
                launcher, course, uncached[path][0], timeout, state_directory
            )
            if is_cacheable:
                write_state(path, run.to_json())
            else:
                runs.update(dict.fromkeys(uncached[path], run))
        except OSError:
            raise  # a host error, such as a full disk, must not become a student's zero
        except Exception as error:
            runs.update({a: _create_failed_run(a, error) for a in uncached[path]})

    if uncached:
        launcher.start_fork_server()
        defer_numpy_tools()
        preload_modules(PRELOADED_MODULES)
        prepare_next_stage()
        description = format_text("Grading")
        with (
            tqdm(
                total=len(uncached), desc=description, bar_format=_PROGRESS_FORMAT, smoothing=0
            ) as progress_bar,
            closing(launcher.run_jobs(run_job, uncached)) as finished_jobs,
        ):
            for _ in finished_jobs:
                progress_bar.update()
    for path, group in uncached.items():  # only now, so that memory stays flat while kernels run
        if group[0] not in runs:
            runs.update(dict.fromkeys(group, NotebookRun.from_json(read_state(path))))
    return runs, sum(map(len, uncached.values()))
