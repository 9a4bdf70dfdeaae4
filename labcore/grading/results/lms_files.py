"""The files to upload to Moodle and Canvas. Only students whose score is final are in them."""

import zipfile
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from labcore.grading.results.pages import render_group_feedback
from labcore.grading.results.publisher import Publisher
from labcore.grading.scoring import StudentGrades, format_number
from labcore.locale import Message, format_text, use_language
from labcore.submissions.uploads import (
    LmsGrade,
    LmsState,
    build_canvas_import,
    fill_moodle_worksheet,
    list_feedback_entries,
)
from labcore.workbook.course import Course

MOODLE_GRADES, MOODLE_FEEDBACK = "moodle/grades.csv", "moodle/feedback.zip"
CANVAS_GRADES = "canvas/grades.csv"


@dataclass(frozen=True)
class Uploads:
    """What goes back to the LMS.

    Attributes:
        file_names: The files' paths in the results directory, in the order of upload.
        omissions: The name of each student who is left out, with the reason.
    """

    file_names: tuple[str, ...] = ()
    omissions: tuple[tuple[str, Message], ...] = ()


def _find_omission_reason(student: StudentGrades) -> Message | None:
    if not student.record.identity.lms_id:
        return Message("omitted_without_id", "no id in the LMS")
    if not student.is_final:
        return Message("omitted_pending", "marks pending")
    if not (student.record.attempts or student.has_instructor_points):
        return Message("omitted_without_work", "no work graded")
    is_unreadable = any(flag.label.id == "unreadable_file" for flag in student.record.flags)
    lacks_exercise = any(grades.attempt is None for grades in student.exercises)
    if is_unreadable and lacks_exercise and not student.adjustment_mark.text:
        return Message("omitted_unreadable", "an unreadable file may hold a missing exercise")
    return None


def _format_comment(student: StudentGrades) -> str:
    score, maximum = format_number(student.score), format_number(student.max_score)
    with use_language(student.record.language):
        total = format_text("{score} of {maximum} points.", score=score, maximum=maximum)
        return " ".join([total, *student.format_corrections()])


def _build_feedback_entries(
    publisher: Publisher, lms: LmsState, ready: Mapping[str, StudentGrades]
) -> Iterator[tuple[str, list[StudentGrades]]]:
    """Yield the name and the recipients of each entry whose recipients are all `ready`."""
    for name, lms_ids in list_feedback_entries(lms).items():
        if not (lms_ids and set(lms_ids) <= ready.keys()):
            continue
        members = [ready[lms_id] for lms_id in lms_ids]
        marks = {tuple((g.points, g.mark.comment, g.mark.items) for g in m.tasks) for m in members}
        if len(marks) == 1:
            yield name, members
        else:
            publisher.warnings.append(
                Message(
                    "group_marks_differ",
                    "The marks or comments of {names} differ, and Moodle gives a group one file. "
                    "Send each their page from feedback/.",
                    names=", ".join(member.record.name for member in members),
                )
            )


def _publish_feedback_zip(
    publisher: Publisher, entries: Mapping[str, list[StudentGrades]], page_paths: Mapping[str, str]
) -> None:
    def write_zip(path: Path) -> None:
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            for name, members in entries.items():
                if len(members) == 1:
                    page = (publisher.output_directory / page_paths[members[0].id]).read_bytes()
                else:
                    page = render_group_feedback(members, publisher.state_directory)
                archive.writestr(name, page)

    digests = {
        name: [publisher.get_content_digest(page_paths[member.id]) for member in members]
        for name, members in entries.items()
    }
    publisher.publish_stream(MOODLE_FEEDBACK, digests, write_zip)


def publish_lms_files(
    publisher: Publisher,
    course: Course,
    lms: LmsState,
    students: list[StudentGrades],
    page_paths: Mapping[str, str],
) -> Uploads:
    """Write each file that has a student to hold. The pages at `page_paths` must be published."""
    if not (lms.is_moodle or lms.is_canvas):
        return Uploads()
    ready, omissions = {}, []
    for student in (student for student in students if student.record.is_current):
        if reason := _find_omission_reason(student):
            omissions.append((student.record.name, reason))
        else:
            ready[student.record.identity.lms_id or ""] = student
    uploads = Uploads(omissions=tuple(omissions))
    if not ready:
        return uploads
    grades = {id: LmsGrade(s.score, s.max_score, _format_comment(s)) for id, s in ready.items()}
    due = course.deadline and course.deadline.due
    title = course.title.get("lab") or format_text("Principal components and discriminant analysis")
    tables = {CANVAS_GRADES: build_canvas_import(lms, grades, title)}
    try:
        tables[MOODLE_GRADES] = fill_moodle_worksheet(lms, grades, due.tzinfo if due else None)
    except ValueError as error:
        publisher.warnings.append(error.args[0])
    if lms.is_moodle and not lms.has_worksheet:
        publisher.warnings.append(
            Message(
                "worksheet_needed",
                "For a file of grades that Moodle imports, download the assignment's grading "
                "worksheet and pass it as --roster, before you upload any feedback.",
            )
        )
    file_names = []
    for name, content in tables.items():
        if content:
            publisher.publish_file(name, content, content.__bytes__)
            file_names.append(name)
    if entries := dict(_build_feedback_entries(publisher, lms, ready)):
        _publish_feedback_zip(publisher, entries, page_paths)
        file_names.append(MOODLE_FEEDBACK)
    return replace(uploads, file_names=tuple(file_names))
