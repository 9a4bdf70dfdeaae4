"""Stages 3 and 4 over the mark store: score the stored class, and write its results."""

from collections.abc import Callable, Mapping
from dataclasses import astuple
from pathlib import Path

from labcore.execution.startup import preload_modules
from labcore.grading.cache import compute_release_digest
from labcore.grading.mark_store import MarkStore
from labcore.grading.results.publisher import Publisher
from labcore.grading.runs import get_points_by_task_id
from labcore.grading.sheet_import import SHEET_FILE
from labcore.grading.students import StudentRecord
from labcore.grading.summary import (
    CHANGES_FILE,
    SIMILARITY_FILE,
    Summary,
    warn_about_files,
    warn_about_grades,
)
from labcore.locale import Message, format_text, get_language
from labcore.submissions.models import SkippedFile
from labcore.submissions.uploads import LmsState
from labcore.workbook.course import Course
from labcore.workbook.digests import compute_digest, compute_file_digest
lazy from labcore.grading.changes import (
    ChangedMark,
    collect_automatic_points,
    convert_gradebook,
    find_changed_marks,
)
lazy from labcore.grading.results.defence import prerender_questions, publish_defence_sheets
lazy from labcore.grading.results.gradebook import (
    publish_gradebook,
    read_published_gradebook,
    render_csv,
)
lazy from labcore.grading.results.lms_files import publish_lms_files
lazy from labcore.grading.results.marking_sheet import publish_sheet
lazy from labcore.grading.results.pages import (
    create_environment,
    get_page_paths,
    publish_class_page,
    publish_feedback,
)
lazy from labcore.grading.rubrics import build_rubrics
lazy from labcore.grading.scoring import StudentGrades, compute_scores
lazy from labcore.grading.similarity.course_material import (
    load_given_code_features,
    load_given_text_features,
)
lazy from labcore.grading.similarity.report import SimilarityReport, load_similarity_report

PRELOADED_MODULES = ("xlsxwriter", "labcore.grading.results.marking_sheet")


def compute_course_digest(course: Course) -> str:
    """Return a digest of the settings of `course` that the results depend on."""
    settings = course.title, course.deadline, course.defence_points, course.edition
    return compute_digest(get_points_by_task_id(course), repr(settings))


def prepare_publication() -> None:
    """Do the part of `publish_results` that no submission affects, while a core is idle."""
    preload_modules(PRELOADED_MODULES)
    load_given_code_features()
    load_given_text_features()
    prerender_questions()
    environment = create_environment()
    for name in environment.list_templates():
        environment.get_template(name)


def score_class(
    store: MarkStore, course: Course, records: Mapping[str, StudentRecord]
) -> list[StudentGrades]:
    """Return the scores of `records`, with the marks and rubrics in `store`."""
    marks, rubric_edits = store.read_marks(), store.read_rubric_edits()
    return compute_scores(course, records, marks, build_rubrics(course, rubric_edits))


def _are_files_unedited(directory: Path, digests: Mapping[str, str]) -> bool:
    try:
        return all(compute_file_digest(directory / name) == digests[name] for name in digests)
    except OSError:
        return False


def publish_results(
    output_directory: Path,
    store: MarkStore,
    course: Course,
    read_records: Callable[[], Mapping[str, StudentRecord]],
    sheet_digest: str | None,
    skips_sheet: bool = False,
) -> Summary:
    """Score the class, and write the results that have changed.

    The caller holds `lock_results`.

    Args:
        output_directory: The directory of results.
        store: Holds the state of the class, and records that the marking sheet was replaced.
        course: The exercises that count.
        read_records: Returns the students by id. It is not called if nothing has changed.
        sheet_digest: The digest of the imported marking sheet. Any other is not overwritten.
        skips_sheet: Whether to leave the marking sheet, the slowest file, for a later call.

    Returns:
        The summary, without the counts of runs.
    """
    context_digest = compute_digest(
        compute_release_digest(), compute_course_digest(course), get_language()
    )
    state = [context_digest, store.read_change_count()]
    latest = store.read_setting("publication", {})
    if latest.get("state") == state and _are_files_unedited(output_directory, latest["files"]):
        return Summary.from_json(latest["summary"], output_directory, course.path)
    students = score_class(store, course, read_records())
    with Publisher(output_directory, context_digest) as publisher:
        summary = _publish_files(publisher, store, course, students, sheet_digest, skips_sheet)
    if not (skips_sheet or any(warning.id == "file_in_use" for warning in summary.warnings)):
        latest = {"state": state, "files": publisher.content_digests, "summary": summary.to_json()}
        store.write_setting("publication", latest)
    return summary


def _publish_similarity(publisher: Publisher, similarity: SimilarityReport) -> None:
    rows: list[list[str | float]] = [["student", "other", "kind", "score"]]
    rows += ([p.student_name, p.other_name, p.kind, p.score] for p in similarity.pairs)
    publisher.publish_file(SIMILARITY_FILE, rows, lambda: render_csv(rows))


def _publish_changes(
    publisher: Publisher, store: MarkStore, students: list[StudentGrades]
) -> list[ChangedMark]:
    """Write the automatic marks that differ from the stored ones, and store the current ones."""
    stored = previous = store.read_setting("automatic_points")
    if stored is None:
        previous = convert_gradebook(read_published_gradebook(publisher.output_directory), students)
    if changes := find_changed_marks(previous, students):
        pending = format_text("pending")
        rows = [[pending if cell is None else cell for cell in astuple(c)] for c in changes]
        content = render_csv([["student", "task", "before", "after"], *rows])
        if not publisher.publish_file(CHANGES_FILE, content, lambda: content):
            return changes  # the file is in use, so the next publication lists them again
    if (points := collect_automatic_points(students)) != stored:
        store.write_setting("automatic_points", points)
    return changes


def _publish_files(
    publisher: Publisher,
    store: MarkStore,
    course: Course,
    students: list[StudentGrades],
    sheet_digest: str | None,
    skips_sheet: bool,
) -> Summary:
    output_directory = publisher.output_directory
    similarity = load_similarity_report(students, publisher.state_directory)
    near_copies, page_paths = similarity.near_copies, get_page_paths(students)
    changes = _publish_changes(publisher, store, students)
    lms = LmsState.from_json(store.read_setting("lms", {}))
    skipped_files = [
        SkippedFile(name, Message.from_json(reason))
        for name, reason in store.read_setting("skipped_files", [])
    ]
    publish_gradebook(publisher, course, students)
    page_digests = publish_feedback(publisher, students, page_paths)
    publish_defence_sheets(publisher, students, page_paths, page_digests, similarity)
    _publish_similarity(publisher, similarity)
    uploads = publish_lms_files(publisher, course, lms, students, page_paths)
    publish_class_page(
        publisher, students, page_paths, page_digests, skipped_files, uploads.omissions
    )
    if not skips_sheet and publish_sheet(
        publisher, students, page_paths, near_copies, sheet_digest
    ):
        store.record_sheet_export(publisher.get_content_digest(SHEET_FILE))
    publisher.remove_stale_files()
    warnings = [*publisher.warnings, *warn_about_files(skipped_files)]
    return Summary(
        output_directory,
        len(students),
        tuple(exercise.name for exercise in course.exercises),
        sum(student.pending_count for student in students),
        (*warnings, *warn_about_grades(students, len(near_copies))),
        course_path=course.path,
        changed_marks=tuple(changes),
        upload_names=uploads.file_names,
        omissions=uploads.omissions,
        similar_pair_count=len(similarity.pairs),
    )
