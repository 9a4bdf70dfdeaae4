"""One description of a task serves the notebook's check, the grader, the key and the report."""

from dataclasses import dataclass
from typing import Any, Protocol

lazy import numpy as np

from labcore.locale import Message, format_plural, format_text
lazy from labcore.data.variants import Variant

type Json = dict[str, Any]


class Check(Protocol):
    """Builds requests for the student's kernel, and judges the replies outside it.

    Both steps get a generator in the same state, and so build the same inputs.
    """

    @property
    def result_variables(self) -> tuple[str, ...]:
        """The notebook variables that hold the answer. Empty if the answer is a function."""

    def build_requests(self, variant: Variant, rng: np.random.Generator) -> list[Json]:
        """Return the calls to make and the variables to read in the kernel."""

    def judge_replies(
        self, variant: Variant, rng: np.random.Generator, replies: list[Json]
    ) -> Message:
        """Return a confirmation, or raise a `CheckError` with the diagnosis."""

    def compute_answers(self, variant: Variant) -> dict[str, object]:
        """Return the right values by variable name, or {} if `variant` does not determine them."""


@dataclass(frozen=True)
class Task:
    """One task of an exercise.

    Attributes:
        key: The stable id, unique in its exercise. Notebooks and the mark store hold it.
        title: The heading's text, which may be reworded.
        points: The maximum mark.
        section: The lesson's section that teaches it, such as "1.3".
        hints: A nudge, the formula and a worked step. Code may follow a hint's first blank line.
        check: The automatic check, or None for a written answer that the instructor marks.
        figures_from: Keys of the tasks whose figures are marked with this written answer.
        depends_on: Keys of the earlier tasks whose functions or values an answer may use. If this
            task fails, it is judged again as if they, and their own dependencies, were right.
    """

    key: str
    title: str
    points: float
    section: str
    hints: tuple[str, str, str]
    check: Check | None = None
    figures_from: tuple[str, ...] = ()
    depends_on: tuple[str, ...] = ()

    @property
    def is_manual(self) -> bool:
        """Whether the instructor marks the task."""
        return self.check is None

    @property
    def is_marked(self) -> bool:
        """Whether the task counts. One with 0 points is optional, and never reported as missing."""
        return self.points > 0


@dataclass(frozen=True)
class Exercise:
    """One notebook's tasks. `name` is its stable id and file stem, and starts with its number."""

    name: str
    title: str
    tasks: tuple[Task, ...]

    @property
    def number(self) -> int:
        """The number that students see."""
        return int(self.name[:2])

    @property
    def automatic_tasks(self) -> tuple[Task, ...]:
        """The tasks that have a check."""
        return tuple(task for task in self.tasks if not task.is_manual)

    def get_task_number(self, task: Task) -> str:
        """Return the number that students see, such as "2.3"."""
        return f"{self.number}.{[other.key for other in self.tasks].index(task.key) + 1}"

    def get_dependencies(self, task: Task) -> list[Task]:
        """Return the tasks that `task` depends on, directly or not, in the exercise's order."""
        keys = set(task.depends_on)
        for other in reversed(self.tasks):
            if other.key in keys:
                keys.update(other.depends_on)
        return [other for other in self.tasks if other.key in keys]

    def get_task(self, key: str) -> Task:
        """Return the task with this `key`, or raise a `ValueError` that lists the keys."""
        for task in self.tasks:
            if task.key == key:
                return task
        raise ValueError(
            format_text(
                "{exercise} has no task {key!r}. Choose one of: {keys}.",
                exercise=self.name,
                key=key,
                keys=", ".join(task.key for task in self.tasks),
            )
        )


def format_points(points: float) -> str:
    """Return a number of points with its unit."""
    return format_plural("{count:g} point", "{count:g} points", points)
