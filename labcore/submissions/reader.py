"""The pipeline from SOURCE to identified submissions."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from labcore.locale import Message, format_text
from labcore.submissions.grouping import group_files
from labcore.submissions.matching import build_lms_state, match_roster
from labcore.submissions.merging import build_submissions
from labcore.submissions.models import SkippedFile, SourceFile, SubmittedClass
from labcore.submissions.notebooks import parse_notebooks
from labcore.submissions.roster import Roster
from labcore.submissions.unpacking import unpack_source
from labcore.workbook.course import Course, load_default_course
from labcore.workbook.task import Json


def read_submissions(
    source: Path,
    course: Course,
    scratch_directory: Path,
    *,
    roster: Roster | None = None,
    excluded_paths: Iterable[Path] = (),
    parse_cache: dict[str, Json] | None = None,
) -> SubmittedClass:
    """Attribute each file in `source` to a student, or list it as skipped.

    Args:
        source: A directory, an archive or one notebook.
        course: Its exercises are recognised, and so are the shipped ones that it does not set.
        scratch_directory: An existing directory for extracted files. The result refers to them.
        roster: The class list. Each absent student in it gets an empty submission.
        excluded_paths: Files and directories in `source` to leave out, besides the roster.
        parse_cache: JSON records of an earlier call by the same release, updated in place.

    Raises:
        ValueError: `source` holds no exercise of `course`, is an unreadable archive, or exceeds
            the class limit; or `roster` is the worksheet of another assignment.
    """
    exercises = {each.name: each for each in (*load_default_course().exercises, *course.exercises)}
    full_course = replace(course, exercises=tuple(exercises.values()))
    excluded_paths = [*excluded_paths, *([roster.path] if roster else [])]
    files, excluded_files = unpack_source(source, scratch_directory, excluded_paths)
    cache = {} if parse_cache is None else parse_cache
    files, skipped_halves = parse_notebooks(files, full_course, cache)
    attributions = group_files(files, full_course, source.stem)
    roster_names = [row.name for row in roster.students] if roster else []
    students, skipped_data = build_submissions(attributions, roster_names)
    names = {notebook.exercise.name for student in students for notebook in student.notebooks}
    if not any(e.name in names for e in course.exercises) and not any(s.errors for s in students):
        raise ValueError(
            format_text(
                "No exercise was found in {source} that the course sets. Name the directory or zip "
                "that holds the students' notebooks, as .ipynb or .py files.",
                source=source,
            )
        )
    students.sort(key=lambda student: student.identity.name.casefold())
    students = match_roster(students, roster) if roster else students
    attributed_paths = {file.path for attribution in attributions for file in attribution.files}
    unattributed_files = (
        SkippedFile(str(file.location), _get_skip_reason(file))
        for file in files
        if file.path not in attributed_paths and not file.is_unpacked
    )
    skipped_files = [*excluded_files, *skipped_halves, *skipped_data, *unattributed_files]
    skipped_files.sort(key=lambda file: file.name)
    return SubmittedClass(students, skipped_files, build_lms_state(students, roster))


def _get_skip_reason(file: SourceFile) -> Message:
    if file.is_other_notebook:
        return Message("skipped_no_exercise", "It is a notebook that holds no exercise.")
    return Message(
        "skipped_no_owner",
        "It is in no student's directory. If it is a student's, put it in one with their notebook.",
    )
