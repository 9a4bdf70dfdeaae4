"""The first screen: every task with the progress of its marking."""

import statistics
from dataclasses import dataclass

from labcore.grading.scoring import TaskGrade
from labcore.marking.state import ClassState, needs_marking
from labcore.marking.templating import ScreenRequest
from labcore.workbook.results import Status


@dataclass(frozen=True)
class TaskProgress:
    """One row. `grade` is any student's, for the task's label and points."""

    grade: TaskGrade
    answer_count: int
    pending_count: int
    failed_count: int
    marked_count: int
    mean_points: float | None


def _summarize_task(state: ClassState, task_id: str) -> TaskProgress:
    answers, grades = state.list_answers(task_id), state.get_grades(task_id).values()
    points = [p for grade in grades if grade.run.is_started and (p := grade.points) is not None]
    return TaskProgress(
        next(iter(grades)),
        len(answers),
        sum(map(needs_marking, answers)),
        sum(grade.run.result.status is Status.FAILED for grade in answers),
        sum(grade.mark.is_marked for grade in answers),
        statistics.fmean(points) if points else None,
    )


def build_context(request: ScreenRequest) -> dict[str, object]:
    """Return the variables of `questions.html`."""
    rows = [_summarize_task(request.state, task_id) for task_id in request.state.list_task_ids()]
    written = [row for row in rows if row.grade.task.is_manual]
    automatic = [row for row in rows if not row.grade.task.is_manual and row.answer_count]
    automatic.sort(key=lambda row: not row.pending_count)
    first_pending = next((row for row in written + automatic if row.pending_count), None)
    return {
        "written": written,
        "automatic": automatic,
        "focused": first_pending or next(iter(written + automatic), None),
        "answer_count": sum(row.answer_count for row in written),
        "pending_count": sum(row.pending_count for row in written),
        "defence_count": sum(s.defence_points is None for s in request.state.students.values()),
        "lateness_count": sum(s.needs_days_late for s in request.state.students.values()),
        "review_count": sum(row.pending_count for row in automatic),
    }
