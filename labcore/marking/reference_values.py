"""The right numbers of a task for each variant of the class."""

from collections.abc import Iterator
from itertools import takewhile

import numpy as np

from labcore.data.variants import Variant
from labcore.grading.runs import get_task_id
from labcore.grading.scoring import TaskGrade
from labcore.marking.state import ClassState
from labcore.stats.gaussian import bayes_error
from labcore.workbook.task import Exercise, Task

type Values = dict[str, np.ndarray]


def list_source_tasks(exercise: Exercise, task: Task) -> list[Task]:
    """Return the automatic tasks that lead up to a written `task`, or an automatic `task` alone."""
    if not task.is_manual:
        return [task]
    index = [other.key for other in exercise.tasks].index(task.key)
    preceding = takewhile(lambda other: not other.is_manual, reversed(exercise.tasks[:index]))
    return list(preceding)[::-1]


def _compute_unchecked_values(task_id: str, variant: Variant) -> dict[str, object]:
    """Return the numbers that a model answer quotes and no check asks for."""
    match task_id:
        case "03_simulation/conclusion":
            a_x, S_x, a_y, S_y, n = variant.simulation
            variance = max(S_x.diagonal().max(), S_y.diagonal().max())
            return {"n": n, "1/√n": n**-0.5, "max √(Sⱼⱼ/n)": np.sqrt(variance / n)} | {
                "‖a_y − a_x‖": np.linalg.norm(a_y - a_x)
            }
        case "04_classification/conclusion":
            return {"bayes_error": bayes_error(*variant.population)}
        case "05_control_questions/question_6":
            return {"p": variant.population.p}
    return {}


def compute_reference_values(exercise: Exercise, task: Task, variant: Variant) -> Values:
    """Return the values, by variable name, that an answer to `task` may quote."""
    values: dict[str, object] = {}
    for source in list_source_tasks(exercise, task):
        values |= source.check.compute_answers(variant) if source.check else {}
    values |= _compute_unchecked_values(get_task_id(exercise.name, task.key), variant)
    arrays = {name: np.asarray(value) for name, value in values.items()}
    return {name: array for name, array in arrays.items() if array.dtype.kind in "iuf"}


class ValueTable:
    """One task's reference values by variant number. A variant takes milliseconds to compute.

    Attributes:
        values: The variants computed so far.
        missing_numbers: The others of the class, and variant 0, which the solutions use.
    """

    def __init__(self, state: ClassState, grade: TaskGrade) -> None:
        self._course, self._exercise, self._task = state.course, grade.exercise, grade.task
        self.values: dict[int, Values] = {}
        students = state.students.values()
        self.missing_numbers = {0, *(n for student in students for n in student.record.variants)}

    def get_values(self, number: int) -> Values:
        """Return the values of one variant, or {} if the course has no data for it."""
        if number not in self.values:
            self.missing_numbers.discard(number)
            try:
                variant = self._course.get_variant(number)
                self.values[number] = compute_reference_values(self._exercise, self._task, variant)
            except ValueError:
                self.values[number] = {}
        return self.values[number]

    def iterate_missing(self) -> Iterator[Values]:
        """Compute the missing variants, one for each step of the iteration."""
        while self.missing_numbers:
            yield self.get_values(min(self.missing_numbers))


def get_value_table(state: ClassState, grade: TaskGrade) -> ValueTable:
    """Return the table of `grade`'s task, which is kept until the class changes."""
    return state.get_cached(("values", grade.key.task_id), lambda: ValueTable(state, grade))
