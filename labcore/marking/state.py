"""The graded class in memory. The store is the only source of truth, and this is its cache."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from labcore.grading.mark_store import MarkStore, open_mark_store
from labcore.grading.marks import Mark, MarkKey
from labcore.grading.pipeline import read_results_course
from labcore.grading.rubrics import RubricEdit, RubricItems, build_rubrics
from labcore.grading.scoring import StudentGrades, TaskGrade, compute_scores
from labcore.grading.students import StudentRecord
from labcore.locale import format_text
from labcore.submissions.models import STATE_DIRECTORY
from labcore.workbook.digests import compute_digest
from labcore.workbook.results import Status


class ClassState:
    """The scores of a results directory, as of the latest `refresh`.

    Attributes:
        output_directory: The directory of results.
        course: The course that the class was graded by.
        students: The gradebook's rows by student id.
        marks: The latest revision of every mark, in the order of their first edits.
        rubrics: The rubrics in force by task id.
        change_count: The store's change count that this state reflects.
        class_revision: Changes with the stored class and with the course's file.

    Raises:
        ValueError: The directory holds no results.
    """

    def __init__(self, output_directory: Path) -> None:
        self.output_directory = output_directory
        self.state_directory = output_directory / STATE_DIRECTORY
        self.course = read_results_course(output_directory)
        self.students: dict[str, StudentGrades] = {}
        self.marks: dict[MarkKey, Mark] = {}
        self.rubrics: dict[str, RubricItems] = {}
        self.change_count = 0
        self.class_revision: tuple[int, int] | None = None
        self._rubric_edits: dict[str, dict[str, RubricEdit]] | None = None
        self._records: dict[str, StudentRecord] = {}
        self._grades: dict[str, dict[str, TaskGrade]] = {}  # by task id, and then student id
        self._cache: dict[object, Any] = {}
        self.refresh()

    @contextmanager
    def open_transaction(self) -> Iterator[MarkStore]:
        """Yield the store with its write lock held, and with this state brought up to date."""
        with open_mark_store(self.state_directory) as store:
            self._load_class(store)
            with store.begin_transaction():
                self._load_marks(store)
                yield store

    def refresh(self) -> None:
        """Load whatever any process has changed. This takes no write lock."""
        with open_mark_store(self.state_directory) as store:
            self._load_class(store)
            self._load_marks(store)

    def _load_class(self, store: MarkStore) -> None:
        """Start afresh if `grade` has run, the course was edited, or a backup was restored."""
        revision = store.read_class_revision(), read_modified_time(self.course.path)
        if revision != self.class_revision or store.read_change_count() < self.change_count:
            self.course = read_results_course(self.output_directory)
            self._records, self.class_revision = store.read_students(), revision
            self.marks, self.change_count, self._rubric_edits, self._cache = {}, 0, None, {}

    def _load_marks(self, store: MarkStore) -> None:
        """Rescore the students whose marks have changed, or all of them if a rubric has."""
        change_count = store.read_change_count()  # first: a later change is then read again
        changed_marks, edits = store.read_marks(after=self.change_count), store.read_rubric_edits()
        self.marks |= changed_marks
        self.change_count = change_count
        changed_ids = {key.student_id for key in changed_marks} & self._records.keys()
        records = {student_id: self._records[student_id] for student_id in changed_ids}
        # A former student has a row only while a mark remains.
        if edits != self._rubric_edits or not all(r.is_current for r in records.values()):
            self.rubrics, self._rubric_edits = build_rubrics(self.course, edits), edits
            records, self.students, self._grades = self._records, {}, {}
        for student in compute_scores(self.course, records, self.marks, self.rubrics):
            self.students[student.id] = student
            for grade in student.tasks:
                self._grades.setdefault(grade.key.task_id, {})[student.id] = grade

    def get_cached[T](self, key: object, compute: Callable[[], T]) -> T:
        """Return `compute()`, which is called once for `key` until `grade` replaces the class."""
        if key not in self._cache:
            self._cache[key] = compute()
        return self._cache[key]

    def get_student(self, student_id: str) -> StudentGrades:
        """Return one row of the gradebook, or raise a `ValueError`."""
        if student_id not in self.students:
            raise ValueError(format_text("This student is not in the class. Choose another."))
        return self.students[student_id]

    def get_grades(self, task_id: str) -> dict[str, TaskGrade]:
        """Return the grades of one task by student id, or raise a `ValueError`."""
        if task_id not in self._grades:
            raise ValueError(format_text("This task is not marked in the course. Choose another."))
        return self._grades[task_id]

    def get_grade(self, student_id: str, task_id: str) -> TaskGrade:
        """Return one task of one student, or raise a `ValueError`."""
        if (grade := self.get_grades(task_id).get(self.get_student(student_id).id)) is None:
            raise ValueError(format_text("This student was not set this task. Choose another."))
        return grade

    def list_task_ids(self) -> list[str]:
        """Return the ids of the tasks that count, in the course's order."""
        return [task_id for task_id in self.rubrics if task_id in self._grades]

    def list_answers(self, task_id: str, student_id: str | None = None) -> list[TaskGrade]:
        """Return the grades of a task that merit a look, in an order that no change alters.

        The order is shuffled anew for each task, so that no student is always marked last.

        Args:
            task_id: The task.
            student_id: A student to include even if the answer is empty or has passed its check.
        """
        grades = self.get_grades(task_id)
        order = self.get_cached(
            ("order", task_id),
            lambda: sorted(self._records, key=lambda id: compute_digest(task_id, id)),
        )
        return [
            grade
            for id in order
            if (grade := grades.get(id)) and (id == student_id or _merits_review(grade))
        ]


def read_modified_time(path: Path | None) -> int:
    """Return the modification time of `path` in nanoseconds, or 0 if there is no such file."""
    try:
        return path.stat().st_mtime_ns if path else 0
    except FileNotFoundError:
        return 0


def _merits_review(grade: TaskGrade) -> bool:
    result = grade.run.result
    is_failed = result.status is Status.FAILED and not grade.task.is_manual
    return is_failed or result.status is Status.PENDING or not grade.mark.is_empty


def needs_marking(grade: TaskGrade) -> bool:
    """Return whether `grade` lacks a valid mark, or its work has changed since it was marked."""
    return grade.points is None or grade.needs_recheck
