"""The report that `labcore grade` prints, and its warnings."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from labcore.locale import Message, PluralMessage, format_plural, format_text
lazy from labcore.grading.changes import ChangedMark
lazy from labcore.grading.scoring import StudentGrades
lazy from labcore.grading.student_marks import list_student_marks
lazy from labcore.grading.students import StudentRecord
lazy from labcore.submissions.models import SkippedFile
lazy from labcore.workbook.course import Course
lazy from labcore.workbook.task import Json

MAX_PRINTED_WARNINGS = 12
MAX_PRINTED_CHANGES = 12
MAX_PRINTED_NAMES = 12
CHANGES_FILE = "changes.csv"
SIMILARITY_FILE = "similarity.csv"

type ChangedMarks = tuple[ChangedMark, ...]  # a dataclass would resolve the lazy import


@dataclass(frozen=True)
class Summary:
    """The outcome of grading a class. `str(summary)` formats it.

    Attributes:
        output_directory: The directory of results.
        student_count: The number of rows in the gradebook.
        exercise_names: The exercises that count.
        pending_count: The number of marks that are missing or invalid.
        warnings: What the instructor should look at.
        run_count: The number of notebooks that were run.
        cached_count: The number of notebooks whose run was cached.
        course_path: The course's file, if any.
        changed_marks: The automatic marks that differ from the previous results.
        upload_names: The files for the LMS in `output_directory`, in the order of upload.
        omissions: The name of each student who is not in those files, with the reason.
        similar_pair_count: The number of rows in `SIMILARITY_FILE`.
    """

    output_directory: Path
    student_count: int
    exercise_names: tuple[str, ...]
    pending_count: int
    warnings: tuple[Message, ...]
    run_count: int = 0
    cached_count: int = 0
    course_path: Path | None = None
    changed_marks: ChangedMarks = ()
    upload_names: tuple[str, ...] = ()
    omissions: tuple[tuple[str, Message], ...] = ()
    similar_pair_count: int = 0

    def to_json(self) -> Json:
        """Return the JSON form of the fields that an unchanged rerun repeats."""
        return {
            "counts": [self.student_count, self.pending_count, self.similar_pair_count],
            "exercises": self.exercise_names,
            "warnings": [warning.to_json() for warning in self.warnings],
            "uploads": self.upload_names,
            "omissions": [(name, reason.to_json()) for name, reason in self.omissions],
        }

    @classmethod
    def from_json(cls, record: Json, output_directory: Path, course_path: Path | None) -> Self:
        """Return the summary that `to_json` serialised."""
        student_count, pending_count, similar_pair_count = record["counts"]
        return cls(
            output_directory,
            student_count,
            tuple(record["exercises"]),
            pending_count,
            tuple(map(Message.from_json, record["warnings"])),
            course_path=course_path,
            upload_names=tuple(record["uploads"]),
            omissions=tuple((name, Message.from_json(m)) for name, m in record["omissions"]),
            similar_pair_count=similar_pair_count,
        )

    def __str__(self) -> str:
        directory, names = self.output_directory, ", ".join(self.exercise_names)
        warnings = [str(warning) for warning in self.warnings[:MAX_PRINTED_WARNINGS]]
        if omitted_count := len(self.warnings) - len(warnings):
            warnings.append(format_text("{count} more: see the class page.", count=omitted_count))
        lines = [
            format_text(
                "Students: {students}. Notebooks run: {run}; unchanged: {cached}.",
                students=self.student_count,
                run=self.run_count,
                cached=self.cached_count,
            ),
            format_text("Exercises counted: {names}", names=names)
            if names
            else format_text("Exercises counted: none"),
            format_text("Course: {path}", path=self.course_path)
            if self.course_path
            else format_text("Course: the default one. Name your own with --course."),
            *(f"  ! {warning}" for warning in warnings),
            *self._format_changes(),
            format_text("Gradebook      {path} and .csv", path=directory / "gradebook.xlsx"),
            format_text("Class page     {path}", path=directory / "class.html"),
            format_text("Feedback       {path}", path=directory / "feedback"),
            format_text("Defence sheets {path}", path=directory / "defence"),
            format_plural(
                "Similarity     {path}: {count} flagged pair",
                "Similarity     {path}: {count} flagged pairs",
                self.similar_pair_count,
                path=directory / SIMILARITY_FILE,
            ),
        ]
        lines.append(format_text("Marking sheet  {path}", path=directory / "marking.xlsx"))
        if self.pending_count:
            lines.append(
                format_text(
                    "{count} to mark: run `labcore mark {directory}`, or fill in the sheet and "
                    "run this again.",
                    count=self.pending_count,
                    directory=directory,
                )
            )
        return "\n".join([*lines, *self.format_uploads()])

    def _format_changes(self) -> Iterator[str]:
        if self.changed_marks:
            yield format_plural(
                "{count} automatic mark has changed ({path}):",
                "{count} automatic marks have changed ({path}):",
                len(self.changed_marks),
                path=self.output_directory / CHANGES_FILE,
            )
        for change in self.changed_marks[:MAX_PRINTED_CHANGES]:
            before, after = (
                format_text("pending") if points is None else f"{points:g}"
                for points in (change.before, change.after)
            )
            yield f"    {change.student}, {change.task}: {before} -> {after}"
        if len(self.changed_marks) > MAX_PRINTED_CHANGES:
            yield "    …"

    def format_uploads(self) -> Iterator[str]:
        """Yield the lines that name the files for the LMS, and the students who are left out."""
        actions = {
            "moodle/grades.csv": format_text("in Moodle, with “Upload grading worksheet”"),
            "moodle/feedback.zip": format_text(
                "in Moodle, with “Upload multiple feedback files in a zip”"
            ),
            "canvas/grades.csv": format_text("in Canvas, with the gradebook's “Import”"),
        }
        if self.upload_names:
            yield format_text("Upload, in this order:")
        for number, name in enumerate(self.upload_names, start=1):
            yield f"  {number}. {self.output_directory / name}: {actions[name]}"
        for reason in dict.fromkeys(reason for _, reason in self.omissions):
            names = [name for name, other in self.omissions if other == reason]
            yield format_text(
                "Left out of the LMS files ({reason}): {names} ({count} in all)",
                reason=reason,
                names=abbreviate_names(names, MAX_PRINTED_NAMES),
                count=len(names),
            )


def abbreviate_names(names: list[str], max_count: int) -> str:
    """Join the first `max_count` of `names`, with an ellipsis for any others."""
    return ", ".join(names[:max_count] + ["…"] * (len(names) > max_count))


def warn_about_files(skipped_files: list[SkippedFile]) -> Iterator[Message]:
    """Yield a count of the skipped files, and the names of those that may be someone's work."""
    if count := sum(file.reason.id != "skipped_hidden" for file in skipped_files):
        yield PluralMessage(
            "files_skipped",
            "{count} file or directory was skipped. The class page gives the reason.",
            "{count} files or directories were skipped. The class page gives the reasons.",
            count=count,
        )
    if names := [file.name for file in skipped_files if file.reason.id == "skipped_no_owner"]:
        yield Message(
            "files_without_owner",
            "Attributed to no student: {names}",
            names=abbreviate_names(names, 3),
        )


def warn_rarely_started(course: Course, records: list[StudentRecord]) -> Iterator[Message]:
    """Yield a warning for each exercise that under half have started: it raises every maximum."""
    for exercise in course.exercises:
        column = [record.attempts.get(exercise.name) for record in records if record.attempts]
        started_count = sum(bool(attempt and attempt.run.started_count) for attempt in column)
        if 2 * started_count < len(column):
            yield Message(
                "rarely_started",
                "{exercise} counts for all, but only {started} of {total} began it. If it was not "
                "set, name those that were with --exercises.",
                exercise=exercise.name,
                started=started_count,
                total=len(column),
            )


def warn_about_grades(students: list[StudentGrades], near_copy_count: int) -> Iterator[Message]:
    """Yield the warnings about invalid marks, changed work, near-copies and flags."""
    for student in students:
        for grade in student.pending_tasks:
            if grade.mark.text:
                yield Message(
                    "invalid_mark",
                    "{student}, {task}: {text!r} is not a mark from 0 to {points:g}. The task "
                    "stays pending.",
                    student=student.record.name,
                    task=grade.label,
                    text=grade.mark.text,
                    points=grade.mark.out_of or grade.task.points,
                )
        for row in list_student_marks(student):
            if row.mark.text and row.points is None:
                yield Message(
                    "invalid_student_mark",
                    "{student}, {task}: {text!r} is not valid, and stays pending. {instruction}",
                    student=student.record.name,
                    task=row.label,
                    text=row.mark.text,
                    instruction=row.instruction,
                )
    if count := sum(grade.needs_recheck for student in students for grade in student.tasks):
        yield Message(
            "work_changed",
            "Marked work has changed since: {count} in the sheet's recheck column.",
            count=count,
        )
    if near_copy_count:
        yield Message(
            "near_copies",
            "Near-copies among written answers: {count} in the sheet's flag column.",
            count=near_copy_count,
        )
    for student in students:
        name, labels = student.record.name, (str(flag.label) for flag in student.record.flags)
        if flags := "; ".join([*student.format_reviews(), *labels]):
            yield Message("student_flags", "{student}: {flags}", student=name, flags=flags)
