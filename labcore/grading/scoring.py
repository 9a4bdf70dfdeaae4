"""Stage 3: combine the runs, the course's points and the instructor's marks. Performs no I/O."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import timedelta
from functools import cached_property

from labcore.grading.marks import STUDENT_MARK_IDS, Mark, MarkKey, parse_day_count, parse_points
from labcore.grading.rubrics import RubricItems
from labcore.grading.runs import NotebookRun, TaskRun, get_task_id
from labcore.grading.students import Flag, SelectedAttempt, StudentRecord, join_with_and
from labcore.locale import Message, format_plural, format_text
from labcore.workbook.course import Course, Deadline
from labcore.workbook.results import Status, TaskResult
from labcore.workbook.task import Exercise, Task

_NO_MARK = Mark()
_NOT_SUBMITTED = TaskRun(
    TaskResult(Status.NOT_STARTED, messages=(Message("not_submitted", "Not handed in."),))
)
_NOT_ISSUED = TaskResult(
    Status.NOT_STARTED,
    messages=(Message("not_issued", "This edition of the notebook does not hold the task."),),
)
_FILES_REMOVED = Flag(
    Message("files_removed", "missing: the files are gone, the typed marks are kept")
)


def format_number(points: float) -> str:
    """Return `points` with at most two decimals."""
    return f"{round(points, 2):g}"


@dataclass(frozen=True)
class TaskGrade:
    """One task of one student.

    Attributes:
        exercise: The task's exercise.
        task: The task, with the course's points.
        key: The mark's key.
        run: The work. Its figures include those of `task.figures_from`.
        mark: The instructor's mark.
        rubric: The rubric's items in force.
        is_excused: Whether the notebook's edition never held the task, so that it does not count.
    """

    exercise: Exercise = field(repr=False)
    task: Task = field(repr=False)
    key: MarkKey
    run: TaskRun = field(repr=False)  # a page's digest takes the work from the student's record
    mark: Mark
    rubric: RubricItems = ()
    is_excused: bool = False

    @property
    def max_points(self) -> float:
        """The task's part of this student's maximum."""
        return 0 if self.is_excused else self.task.points

    @property
    def label(self) -> str:
        """The task's number and title."""
        return f"{self.exercise.get_task_number(self.task)} {format_text(self.task.title)}"

    @property
    def automatic_points(self) -> float:
        """The points that the check awards."""
        return round(self.run.result.fraction * self.task.points, 6)

    @property
    def points(self) -> float | None:
        """The points that count, or None while the mark is missing or invalid."""
        if self.mark.text:
            return self.mark.scale_points(self.task.points)
        if self.mark.items is not None:
            points = sum(item.points for item in self.rubric if item.id in self.mark.items)
            if self.rubric and all(item.points <= 0 for item in self.rubric):
                points += self.task.points  # a rubric of deductions starts from full marks
            return round(min(max(points, 0), self.task.points), 6)
        return None if self.run.result.status is Status.PENDING else self.automatic_points

    @property
    def needs_review(self) -> bool:
        """Whether the task could not be judged, marked since or not."""
        return self.run.result.review_reason is not None

    @property
    def is_overridden(self) -> bool:
        """Whether the instructor's mark replaces the result of an automatic check."""
        return self.mark.is_marked and not self.task.is_manual and self.points is not None

    @property
    def needs_recheck(self) -> bool:
        """Whether the work has changed since the instructor marked it."""
        return self.mark.needs_recheck(self.run.version)


@dataclass(frozen=True)
class ExerciseGrades:
    """One exercise of one student. `attempt` is None if it was not submitted."""

    exercise: Exercise = field(repr=False)
    attempt: SelectedAttempt | None = field(repr=False)
    tasks: tuple[TaskGrade, ...]


@dataclass(frozen=True)
class StudentGrades:
    """One row of the gradebook.

    Attributes:
        id: The student's id in the mark store.
        record: The submission.
        exercises: The exercises that count, without their tasks of 0 points.
        defence: The mark for the oral defence.
        max_defence_points: 0 if the course has no defence.
        waiver: The waiver of the late penalty.
        adjustment_mark: The points to add after the penalty, with the reason.
        days_late_mark: The number of days that the instructor has typed.
        days_late: The number of days begun since the deadline, or None if it is unknown.
        charges_lateness: Whether the course has a penalty for lateness.
        penalty_rate: The fraction of the score that lateness costs, unless it is waived.
    """

    id: str
    record: StudentRecord
    exercises: tuple[ExerciseGrades, ...]
    defence: Mark = Mark()
    max_defence_points: float = 0
    waiver: Mark = Mark()
    adjustment_mark: Mark = Mark()
    days_late_mark: Mark = Mark()
    days_late: int | None = 0
    charges_lateness: bool = False
    penalty_rate: float = 0

    @cached_property
    def tasks(self) -> list[TaskGrade]:
        """The tasks of all exercises, in order."""
        return [grade for exercise in self.exercises for grade in exercise.tasks]

    @property
    def pending_tasks(self) -> list[TaskGrade]:
        """The tasks that wait for a valid mark."""
        return [grade for grade in self.tasks if grade.points is None]

    @property
    def pending_count(self) -> int:
        """The number of missing or invalid marks, with those of the whole student."""
        is_waiver_invalid = parse_points(self.waiver.text or "0") not in (0, 1)
        values = [self.defence_points, self.adjustment, *(grade.points for grade in self.tasks)]
        return values.count(None) + is_waiver_invalid + self.needs_days_late

    @property
    def needs_days_late(self) -> bool:
        """Whether the penalty waits for the instructor to type the number of days."""
        return self.days_late is None and self.charges_lateness and not self.is_waived

    @property
    def has_lateness_to_set(self) -> bool:
        """Whether the number of days is charged, unknown or typed, so that it may be edited."""
        is_late = self.charges_lateness and self.days_late != 0
        return is_late or not self.days_late_mark.is_empty

    @property
    def is_final(self) -> bool:
        """Whether nothing is left to mark or to recheck."""
        return not (self.pending_count or any(grade.needs_recheck for grade in self.tasks))

    @property
    def has_instructor_points(self) -> bool:
        """Whether the instructor has marked a task or the defence, or adjusted the score."""
        marks = [self.defence, self.adjustment_mark, *(grade.mark for grade in self.tasks)]
        return any(mark.is_marked for mark in marks)

    @property
    def defence_points(self) -> float | None:
        """The defence's points, or None while its mark is missing or invalid."""
        if not self.max_defence_points or not (self.defence.text or self.record.attempts):
            return 0
        return self.defence.scale_points(self.max_defence_points)

    @cached_property
    def score_before_penalty(self) -> float:
        """The sum of the points so far, with the defence."""
        return round(sum(g.points or 0 for g in self.tasks) + (self.defence_points or 0), 6)

    @property
    def is_waived(self) -> bool:
        """Whether the instructor has waived the late penalty."""
        return parse_points(self.waiver.text) == 1

    @property
    def penalty(self) -> float:
        """The points that lateness costs."""
        return 0 if self.is_waived else round(self.penalty_rate * self.score_before_penalty, 6)

    @property
    def adjustment(self) -> float | None:
        """The signed points of `adjustment_mark`, or None if its text is invalid."""
        text = self.adjustment_mark.text or "0"
        points = parse_points(text[1:].lstrip() if text[0] in "+-\N{MINUS SIGN}" else text)
        return -points if points and text[0] in "-\N{MINUS SIGN}" else points

    @property
    def score(self) -> float:
        """The result so far, from 0 to `max_score`."""
        score = self.score_before_penalty - self.penalty + (self.adjustment or 0)
        return round(min(max(score, 0), self.max_score), 6)

    @property
    def max_score(self) -> float:
        """The sum of the maximum points of the tasks and the defence."""
        return round(sum(grade.max_points for grade in self.tasks) + self.max_defence_points, 6)

    def format_variants(self) -> str:
        """Return the variants that the work was judged on, or ""."""
        return str(join_with_and(self.record.variants)) if self.record.variants else ""

    def format_status(self) -> str:
        """Return the gradebook's `status`: the progress, the causes of review, and the flags."""
        unmarked = self.pending_count
        outdated = sum(grade.needs_recheck for grade in self.tasks)
        if unmarked and outdated:
            progress = format_text(
                "pending: {unmarked} to mark, {outdated} to recheck",
                unmarked=unmarked,
                outdated=outdated,
            )
        elif unmarked:
            progress = format_text("pending: {count} to mark", count=unmarked)
        elif outdated:
            progress = format_text("pending: {count} to recheck", count=outdated)
        else:
            progress = format_text("graded") if self.record.attempts else ""
        flags = (str(flag.label) for flag in self.record.flags)
        return "; ".join(filter(None, [progress, *self.format_reviews(), *flags]))

    def format_reviews(self) -> list[str]:
        """Return each reason why unmarked tasks could not be judged, with their numbers."""
        numbers_by_reason: dict[Message, list[str]] = {}
        for grade in self.pending_tasks:
            if reason := grade.run.result.review_reason:
                number = grade.exercise.get_task_number(grade.task)
                numbers_by_reason.setdefault(reason, []).append(number)
        reviews = [
            format_text("review {tasks}: {reason}", tasks=", ".join(numbers), reason=reason)
            for reason, numbers in numbers_by_reason.items()
        ]
        return reviews + [format_text("days late unknown: type them")] * self.needs_days_late

    def format_corrections(self) -> list[str]:
        """Return the sentences that tell the student of the late penalty and the adjustment."""
        sentences = []
        if self.is_waived and (self.penalty_rate or self.days_late is None):
            sentences.append(format_text("The penalty for lateness is waived."))
        elif self.penalty and self.days_late:
            sentences.append(
                format_plural(
                    "Late by {count} day: {percent}% is deducted from a score of {score}.",
                    "Late by {count} days: {percent}% is deducted from a score of {score}.",
                    self.days_late,
                    percent=format_number(100 * self.penalty_rate),
                    score=format_number(self.score_before_penalty),
                )
            )
        if self.adjustment:
            sentences.append(
                format_plural(
                    "The score is adjusted by {change:+g} point.",
                    "The score is adjusted by {change:+g} points.",
                    abs(self.adjustment),
                    change=self.adjustment,
                )
            )
        return sentences


def _count_days_late(deadline: Deadline, record: StudentRecord, mark: Mark) -> int | None:
    """Return the days typed in `mark`, or those begun since the student's deadline, or None."""
    if mark.text:
        return parse_day_count(mark.text)
    if record.is_lateness_unknown:
        return None
    if not (deadline.due and record.submitted_time):
        return 0
    due = deadline.due.replace(tzinfo=None)
    delay = record.submitted_time - max(due, record.extended_due or due)
    return max(math.ceil(delay / timedelta(days=1)), 0)


def _get_task_run(run: NotebookRun, task: Task) -> TaskRun:
    task_run = run.tasks[task.key]
    if not (task.figures_from or task_run.figures):
        return task_run
    sources = (run.tasks[key] for key in task.figures_from)
    figures = task_run.figures + tuple(f for s in sources if s.is_started for f in s.figures)
    result = task_run.result
    if task.is_manual and figures:  # a figure has to be marked even if the text is empty
        result = replace(result, status=Status.PENDING)
    return replace(task_run, result=result, figures=figures)


def _score_exercise(
    exercise: Exercise,
    student_id: str,
    record: StudentRecord,
    marks: Mapping[MarkKey, Mark],
    rubrics: Mapping[str, RubricItems],
) -> ExerciseGrades:
    attempt, grades = record.attempts.get(exercise.name), []
    for task in (task for task in exercise.tasks if task.points):
        key = MarkKey(student_id, get_task_id(exercise.name, task.key))
        run = _get_task_run(attempt.run, task) if attempt else _NOT_SUBMITTED
        mark, rubric = marks.get(key, _NO_MARK), rubrics.get(key.task_id, ())
        # Work on the task, or a mark for it, shows that the student had it after all.
        is_absent = attempt is not None and task.key in attempt.run.absent_keys
        is_excused = is_absent and not (run.answer or run.result.fraction or mark.is_marked)
        run = replace(run, result=_NOT_ISSUED) if is_excused else run
        grades.append(TaskGrade(exercise, task, key, run, mark, rubric, is_excused))
    return ExerciseGrades(exercise, attempt, tuple(grades))


def compute_scores(
    course: Course,
    students: Mapping[str, StudentRecord],
    marks: Mapping[MarkKey, Mark],
    rubrics: Mapping[str, RubricItems] = frozendict(),
) -> list[StudentGrades]:
    """Return the gradebook's rows, in the order of `students`.

    Args:
        course: The exercises that count, with their points.
        students: The records by student id. A former student has a row only while a task that
            counts has a mark or a comment.
        marks: The instructor's marks.
        rubrics: The result of `build_rubrics`.
    """
    rows, deadline = [], course.deadline or Deadline()
    for student_id, record in students.items():
        if not record.is_current:
            record = replace(record, flags=(_FILES_REMOVED,))
        exercises = (
            _score_exercise(e, student_id, record, marks, rubrics) for e in course.exercises
        )
        defence, waiver, adjustment, typed_days = (
            marks.get(MarkKey(student_id, id), _NO_MARK) for id in STUDENT_MARK_IDS
        )
        days_late = _count_days_late(deadline, record, typed_days)
        rate = round(min((days_late or 0) * deadline.penalty_per_day, deadline.max_penalty), 12)
        own_marks = defence, course.defence_points, waiver, adjustment, typed_days
        lateness = days_late, bool(deadline.penalty_per_day and deadline.max_penalty), rate
        row = StudentGrades(student_id, record, tuple(exercises), *own_marks, *lateness)
        student_marks = [defence, adjustment, *(grade.mark for grade in row.tasks)]
        if record.is_current or not all(mark.is_empty for mark in student_marks):
            rows.append(row)
    return rows


def group_by_task(students: list[StudentGrades]) -> list[list[tuple[StudentGrades, TaskGrade]]]:
    """Return, for each task in order, every student's grade."""
    rows = [[(student, grade) for grade in student.tasks] for student in students]
    return [list(column) for column in zip(*rows, strict=True)]
