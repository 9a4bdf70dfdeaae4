"""The grading pipeline: read_submissions, evaluate_notebook, compute_scores, publish_results.

The imports are lazy, so that the fork server loads its libraries while this process loads its own.
"""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from labcore.grading.summary import Summary, abbreviate_names, warn_rarely_started
from labcore.locale import Message, format_text, get_language, use_language, validate_language
lazy from labcore.execution.launcher import Launcher, LaunchMode, can_fork
lazy from labcore.execution.sandbox import get_sandbox_error, require_private_paths
lazy from labcore.grading.attempts import evaluate_attempts, list_attempts
lazy from labcore.grading.cache import compute_release_digest, read_state, write_state
lazy from labcore.grading.class_check import require_same_class
lazy from labcore.grading.identities import save_class
lazy from labcore.grading.mark_store import STORE_FILE, MarkStore, open_mark_store
lazy from labcore.grading.migration import upgrade_format_1
lazy from labcore.grading.publication import (
    compute_course_digest,
    prepare_publication,
    publish_results,
)
lazy from labcore.grading.results.publisher import lock_results
lazy from labcore.grading.runs import get_points_by_task_id
lazy from labcore.grading.sheet_import import SHEET_FILE, import_rows, read_sheet
lazy from labcore.grading.students import (
    StudentRecord,
    build_student_record,
    select_started_exercises,
)
lazy from labcore.submissions.models import STATE_DIRECTORY, SubmittedClass
lazy from labcore.submissions.reader import read_submissions
lazy from labcore.submissions.roster import Roster, read_roster
lazy from labcore.submissions.uploads import LmsState
lazy from labcore.workbook.course import Course, load_default_course
lazy from labcore.workbook.course_file import load_course
lazy from labcore.workbook.digests import compute_digest, compute_file_digest


def grade_class(
    source: Path | str,
    out: Path | str,
    roster: Path | str | None = None,
    timeout: float = 30,
    unconfined: bool = False,
    exercises: Sequence[str | int] = (),
    course: Course | None = None,
    language: str | None = None,
) -> Summary:
    """Grade a class, running only the notebooks that are new or changed.

    Args:
        source: A directory, a zip or one notebook.
        out: The directory of results.
        roster: A table of students and their variants.
        timeout: The time limit of one cell, in seconds.
        unconfined: Whether to run students' code without the sandbox.
        exercises: The numbers of the exercises that count; by default, those that the course
            lists, or else all that were started.
        course: The exercises and their points; by default, the course file that last graded
            `out`, or else the shipped course.
        language: The language of the instructor's files, which `out` remembers; by default,
            that of `find_results_language`.

    Returns:
        The counts and warnings to print.

    Raises:
        ValueError: An argument, the marking sheet or the mark store is invalid, the sandbox is
            unavailable, or `out` holds another class.
    """
    paths = Path(source), Path(out), Path(roster) if roster else None
    with use_language(validate_language(language or find_results_language(out, course))):
        return _grade_class(*paths, timeout, unconfined, exercises, course, language)


def _grade_class(
    source: Path,
    out: Path,
    roster_path: Path | None,
    timeout: float,
    unconfined: bool,
    exercises: Sequence[str | int],
    course: Course | None,
    chosen_language: str | None,
) -> Summary:
    _validate_arguments(source, out, unconfined)
    unconfined_mode: LaunchMode = "forked" if can_fork() else "spawned"
    with Launcher(unconfined_mode if unconfined else "sandboxed", "screen") as launcher:
        if not unconfined:
            paths = source, out, roster_path, launcher.temporary_directory
            require_private_paths(filter(None, paths))
        if not (out / "gradebook.csv").exists():  # a rerun may need no kernel
            launcher.start_fork_server()
        state_directory = out / STATE_DIRECTORY
        course = course or _read_remembered_course(out)
        counted = course.select_exercises(exercises) if exercises else course
        counted_names = {exercise.name for exercise in counted.exercises}
        class_list = read_roster(roster_path) if roster_path else None
        if class_list is None:
            _reject_omitted_worksheet(out)
        submitted = _read_class(source, course, launcher.temporary_directory, class_list, out)
        attempts = [
            [a for a in list_attempts(submission) if a.notebook.exercise.name in counted_names]
            for submission in submitted.students
        ]
        all_attempts = [attempt for group in attempts for attempt in group]
        runs, run_count = evaluate_attempts(
            launcher, course, all_attempts, timeout, state_directory, prepare_publication
        )

    student_runs = [{attempt: runs[attempt] for attempt in group} for group in attempts]
    if is_inferred := not (exercises or course.lists_exercises):
        counted = select_started_exercises(course, student_runs)
    records = [
        build_student_record(counted, *pair, has_roster=class_list is not None)
        for pair in zip(submitted.students, student_runs, strict=True)
    ]
    with lock_results(state_directory), open_mark_store(state_directory) as store:
        # Only now, since marks may have been typed while the notebooks ran.
        sheet_digest, warnings = _import_marks(store, out, course)
        previous = store.read_students(with_work=False)
        student_ids = save_class(
            store,
            records,
            [exercise.name for exercise in counted.exercises],
            course_paths=_list_course_paths(course, out),
            course_digest=compute_course_digest(counted),
            chosen_language=chosen_language or store.read_setting("chosen_language"),
            language=get_language(),
            lms=submitted.lms.to_json(),
            skipped_files=[(file.name, file.reason.to_json()) for file in submitted.skipped_files],
        )
        current = dict(zip(student_ids, records, strict=True))
        stored = store.read_students(with_work=False)
        warnings += _warn_missing_students(source, previous, current)
        warnings += _warn_about_roster(course, submitted, class_list)
        warnings += warn_rarely_started(counted, records) if is_inferred else ()
        summary = publish_results(out, store, counted, lambda: stored | current, sheet_digest)
    summary = replace(summary, warnings=(*warnings, *summary.warnings))
    return replace(summary, run_count=run_count, cached_count=len(runs) - run_count)


def _list_course_paths(course: Course, output_directory: Path) -> list[str]:
    """Return the course file's path from `output_directory`, which may move, and from the root."""
    if course.path is None:
        return []
    path, directory = course.path.resolve(), output_directory.resolve()
    is_same_drive = path.drive == directory.drive
    return [os.path.relpath(path, directory) if is_same_drive else str(path), str(path)]


def _load_stored_course(store: MarkStore, output_directory: Path) -> Course:
    """Return the course of the latest `grade_class`, as its file is now."""
    if not (names := store.read_setting("course_paths")):
        return load_default_course()
    for name in names:
        if (path := (output_directory / name).resolve()).is_file():
            return load_course(path)
    raise ValueError(
        format_text(
            "{directory} was graded by the course {path}, which no longer exists. Restore it, or "
            "run labcore grade with --course.",
            directory=output_directory,
            path=names[-1],
        )
    )


def _has_mark_store(output_directory: Path) -> bool:
    # In a first run, the first test avoids imports that would delay the fork server.
    return output_directory.is_dir() and (output_directory / STATE_DIRECTORY / STORE_FILE).exists()


def _read_remembered_course(output_directory: Path) -> Course:
    if not _has_mark_store(output_directory):
        return load_default_course()
    with open_mark_store(output_directory / STATE_DIRECTORY) as store:
        return _load_stored_course(store, output_directory)


def find_results_language(output_directory: Path | str, course: Course | None = None) -> str:
    """Return the language of the instructor's files in `output_directory`.

    That is the `language` last passed to `grade_class`, else that of `course` or of the
    remembered course file, else that of the latest results, else the current one.
    """
    language = get_language()
    if _has_mark_store(Path(output_directory)):
        state_directory = Path(output_directory) / STATE_DIRECTORY
        with suppress(ValueError), open_mark_store(state_directory) as store:  # reported later
            if chosen_language := store.read_setting("chosen_language"):
                return str(chosen_language)
            language = store.read_setting("language", language)
            course = course or _load_stored_course(store, Path(output_directory))
    return course.language if course and course.path else language


def _reject_omitted_worksheet(output_directory: Path) -> None:
    """Raise a `ValueError` if Moodle's worksheet was the roster: its penalties would vanish."""
    if not _has_mark_store(output_directory):
        return
    with open_mark_store(output_directory / STATE_DIRECTORY) as store:
        lms = LmsState.from_json(store.read_setting("lms", {}))
    if lms.has_worksheet:
        raise ValueError(
            format_text(
                "{directory} was graded with Moodle's grading worksheet, which gives the class and "
                "its lateness. Pass it, or a newer download, as --roster. Nothing was changed.",
                directory=output_directory,
            )
        )


def _create_no_results_error(output_directory: Path) -> ValueError:
    return ValueError(
        format_text(
            "{directory} holds no results for this course and release. Run labcore grade first.",
            directory=output_directory,
        )
    )


def _select_counted_exercises(store: MarkStore, course: Course) -> Course:
    names = {exercise.name for exercise in course.exercises}
    return course.select_exercises(names.intersection(store.read_counted_exercises()))


def read_results_course(output_directory: Path | str) -> Course:
    """Return the course that graded `output_directory`, with only the exercises that count.

    Raises:
        ValueError: The directory holds no results.
    """
    state_directory = Path(output_directory) / STATE_DIRECTORY
    if not _has_mark_store(Path(output_directory)):
        raise _create_no_results_error(Path(output_directory))
    with open_mark_store(state_directory) as store:
        course = _load_stored_course(store, Path(output_directory))
        return _select_counted_exercises(store, course)


def republish_results(
    output_directory: Path | str, course: Course | None = None, *, skips_sheet: bool = False
) -> Summary:
    """Import the marking sheet, and score and publish the stored class. No notebook is run.

    Args:
        output_directory: The `out` of an earlier `grade_class`.
        course: The exercises and their points; by default, those that graded the class.
        skips_sheet: Whether to leave the export of the marking sheet for a later call.

    Returns:
        The counts and warnings to print.

    Raises:
        ValueError: The directory holds no stored class, or one with other tasks than `course`.
    """
    output_directory = Path(output_directory)
    state_directory = output_directory / STATE_DIRECTORY
    error = _create_no_results_error(output_directory)
    if not _has_mark_store(output_directory):
        raise error
    with (
        use_language(find_results_language(output_directory, course)),
        lock_results(state_directory),
        open_mark_store(state_directory) as store,
    ):
        course = _select_counted_exercises(
            store, course or _load_stored_course(store, output_directory)
        )
        sheet_digest, warnings = _import_marks(store, output_directory, course)

        def read_records() -> dict[str, StudentRecord]:
            records = store.read_students()
            if not any(record.is_current for record in records.values()) or any(
                task.key not in attempt.run.tasks
                for record in records.values()
                for exercise in course.exercises
                if (attempt := record.attempts.get(exercise.name))
                for task in exercise.tasks
            ):
                raise error
            return records

        summary = publish_results(
            output_directory, store, course, read_records, sheet_digest, skips_sheet
        )
    return replace(summary, warnings=(*warnings, *summary.warnings))


def _validate_arguments(source: Path, output_directory: Path, unconfined: bool) -> None:
    if not source.exists():
        raise ValueError(
            format_text(
                "SOURCE={source} does not exist. Name the directory or zip of submissions.",
                source=source,
            )
        )
    if source.resolve() == output_directory.resolve() or output_directory.is_file():
        raise ValueError(
            format_text(
                "--out={output_directory} must be a directory other than SOURCE={source}.",
                output_directory=output_directory,
                source=source,
            )
        )
    if not unconfined and (reason := get_sandbox_error()):
        raise ValueError(
            format_text(
                "Students' code cannot be confined here. {reason} With --unconfined it runs with "
                "all your own rights: it can read, change and send any file of yours.",
                reason=reason,
            )
        )


def _read_class(
    source: Path, course: Course, temporary_directory: Path, roster: Roster | None, out: Path
) -> SubmittedClass:
    """Stage 1: call `read_submissions` with the parse cache of `out`, and refuse another class."""
    cache_path = out / STATE_DIRECTORY / "files.json"
    key = compute_digest(compute_release_digest(), [exercise.name for exercise in course.exercises])
    cache = read_state(cache_path).get(key, {})
    submissions = read_submissions(
        source, course, temporary_directory, roster=roster, excluded_paths=[out], parse_cache=cache
    )
    require_same_class(submissions.students, source, out)
    write_state(cache_path, {key: cache})
    return submissions


def _import_marks(
    store: MarkStore, output_directory: Path, course: Course
) -> tuple[str | None, list[Message]]:
    """Import the marking sheet. Return its digest, or None if it is absent, and warnings."""
    upgrade_format_1(store, output_directory / STATE_DIRECTORY)
    path = output_directory / SHEET_FILE
    warnings = [
        Message(
            "sheet_copy_ignored",
            "Marks are read from marking.xlsx only, and not from {name}.",
            name=copy.name,
        )
        for copy in sorted(set(output_directory.glob("marking*")) - {path})
    ]
    if not path.exists():
        return None, warnings
    if (digest := compute_file_digest(path)) != store.read_sheet_digest():
        warnings += import_rows(store, read_sheet(path), get_points_by_task_id(course))
    return digest, warnings


def _warn_about_roster(
    course: Course, submitted: SubmittedClass, roster: Roster | None
) -> Iterator[Message]:
    """Warn of a class list without variants, and of a penalty without submission times."""
    lms = submitted.lms
    if roster and not (roster.pins_variants or roster.lms):
        yield Message(
            "roster_without_variants",
            "The roster has no column headed “variant”, so it pins no variants.",
        )
    has_times = lms.is_canvas or any(s.submitted_time or s.is_late for s in submitted.students)
    if course.deadline and course.deadline.penalty_per_day and not has_times:
        yield Message(
            "lateness_unknown",
            "No penalty for lateness applies, since no time of submission is known. Pass Moodle's "
            "grading worksheet as --roster.",
        )


def _warn_missing_students(
    source: Path, previous: dict[str, StudentRecord], current: dict[str, StudentRecord]
) -> Iterator[Message]:
    """Warn of students with work in the `previous` class and none in the `current` one."""
    if names := [
        record.name
        for id, record in previous.items()
        if record.is_current and record.signature.content_digests
        if not (id in current and current[id].signature.content_digests)
    ]:
        yield Message(
            "students_missing",
            "Graded last time, but not found in {source}: {names} ({count} in all). To add late "
            "work, put it in one directory with the earlier work or zip, and grade that directory.",
            source=str(source),
            names=abbreviate_names(names, 3),
            count=len(names),
        )
