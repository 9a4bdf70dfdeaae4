"""The automatic marks that a regrade has changed."""

from collections.abc import Mapping
from dataclasses import dataclass

from labcore.grading.marks import parse_points
from labcore.grading.scoring import StudentGrades, TaskGrade
from labcore.locale import SOURCE_LANGUAGE, use_language
from labcore.workbook.results import Status

type PointsTable = dict[str, dict[str, float | None]]  # by student id, and then by task id


@dataclass(frozen=True)
class ChangedMark:
    """One task's points in the previous results and now. None is pending."""

    student: str
    task: str
    before: float | None
    after: float | None


def _get_automatic_points(grade: TaskGrade) -> float | None:
    return None if grade.run.result.status is Status.PENDING else grade.automatic_points


def collect_automatic_points(students: list[StudentGrades]) -> PointsTable:
    """Return the points that the checks award, whatever the instructor has marked."""
    return {
        student.id: {grade.key.task_id: _get_automatic_points(grade) for grade in student.tasks}
        for student in students
    }


def convert_gradebook(
    rows: Mapping[str, Mapping[str, str]], students: list[StudentGrades]
) -> PointsTable:
    """Return the points in the gradebook's `rows` by name, for results in format 1."""
    with use_language(SOURCE_LANGUAGE):  # that of every format-1 heading
        return {
            student.id: {
                g.key.task_id: parse_points(row[g.label]) for g in student.tasks if g.label in row
            }
            for student in students
            if (row := rows.get(student.record.name))
        }


def find_changed_marks(previous: PointsTable, students: list[StudentGrades]) -> list[ChangedMark]:
    """Return the automatic marks that differ from `previous`, unless the instructor's count."""
    return [
        ChangedMark(student.record.name, grade.label, before, grade.points)
        for student in students
        if (row := previous.get(student.id))
        for grade in student.tasks
        if grade.key.task_id in row and not (grade.mark.is_marked or grade.is_excused)
        if (before := row[grade.key.task_id]) != grade.points
        if grade.points is not None or before == 0 or not grade.task.is_manual
    ]
