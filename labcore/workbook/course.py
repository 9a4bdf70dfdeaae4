"""The `Course`: the exercises that are set, their points, the deadline and the given data."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path
from typing import Self

from labcore.locale import SOURCE_LANGUAGE, format_text
from labcore.workbook.course_data import GivenData, read_shared_variant, read_variant
from labcore.workbook.digests import compute_digest
from labcore.workbook.task import Exercise
lazy from labcore.data.variants import Variant
lazy from labcore.workbook.tasks import (
    classification,
    discriminant,
    principal,
    questions,
    simulation,
)

TITLE_KEYS = (
    "ministry",
    "institution",
    "department",
    "discipline",
    "lab",
    "group",
    "instructor",
    "city",
    "year",
)
# An exercise that is not listed may use any of the data.
_DATA_BY_EXERCISE = {
    1: ("sample",),
    2: ("pair",),
    3: ("simulation",),
    4: ("population", "training"),
    5: ("sample", "pair", "population"),
}


@dataclass(frozen=True)
class Deadline:
    """The table `[deadline]`.

    Attributes:
        due: The time after which work is late, with its UTC offset.
        penalty_per_day: The fraction of the score that is deducted for each day begun.
        max_penalty: The largest fraction that is deducted.
    """

    due: datetime | None = None
    penalty_per_day: float = 0
    max_penalty: float = 1

    def format_due(self) -> str:
        """Return `due` in the form "2027-03-01 18:00+03:00", or "" if it is not set."""
        return self.due.isoformat(" ", "minutes") if self.due else ""


@dataclass(frozen=True)
class Course:
    """The settings that every command receives explicitly.

    Attributes:
        exercises: The exercises that are set, in the order that students take them. Their
            tasks have the course's points.
        language: One of `list_languages()`.
        title: The lines of the report's title page, by their key in `TITLE_KEYS`.
        deadline: The due time and the late penalty.
        data: The files that replace the generated samples.
        defence_points: The maximum mark for the oral defence, or 0 if it is not marked.
        path: The file that the course was loaded from.
        lists_exercises: Whether that file names the exercises, so that each counts, begun or not.
    """

    exercises: tuple[Exercise, ...]
    language: str = SOURCE_LANGUAGE
    title: frozendict[str, str] = frozendict()
    deadline: Deadline | None = None
    data: GivenData | None = None
    defence_points: float = 0
    path: Path | None = None
    lists_exercises: bool = False

    @property
    def edition(self) -> str:
        """A digest of the tasks and the given data. Points and dates do not affect it."""
        tasks = {e.name: [task.key for task in e.tasks] for e in self.exercises}
        files = [
            (source.key, dict(source.options), number, file.digest)
            for source in (self.data.sources if self.data else ())
            for number, file in source.files.items()
        ]
        return compute_digest(tasks, files)[:8]

    def uses_data(self, name: str) -> bool:
        """Return whether an exercise of the course uses the attribute `name` of `lab.data`."""
        numbers = {exercise.number for exercise in self.exercises}
        return any(name in _DATA_BY_EXERCISE.get(number, (name,)) for number in numbers)

    def has_variant(self, number: int) -> bool:
        """Return whether no file of given data is missing for variant `number`."""
        return not self.data or all(source.find_file(number) for source in self.data.sources)

    def validate_variant(self, number: int) -> None:
        """Raise a `ValueError` that names the missing file unless `has_variant(number)`."""
        for source in self.data.sources if self.data else ():
            source.require_file(number)

    def get_variant(self, number: int) -> Variant:
        """Return the data of variant `number`. The result is cached, and must not be mutated.

        Raises:
            ValueError: A file of the variant is missing, or cannot be read.
        """
        return read_shared_variant(self.data, number)

    def create_variant(self, number: int) -> Variant:
        """Return a copy of `get_variant(number)` that the caller may mutate."""
        return read_variant(self.data, number)

    def get_exercise(self, reference: str | int) -> Exercise:
        """Return the exercise with this name ("01_principal_factors") or number (1, "01").

        Raises:
            ValueError: The course has no such exercise.
        """
        text = str(reference).strip()
        for exercise in self.exercises:
            if text in (exercise.name, str(exercise.number), f"{exercise.number:02}"):
                return exercise
        raise ValueError(
            format_text(
                "The course has no exercise {reference!r}. Choose from {names}.",
                reference=reference,
                names=", ".join(exercise.name for exercise in self.exercises),
            )
        )

    def select_exercises(self, references: Iterable[str | int]) -> Self:
        """Return the course with only the exercises in `references`, in the course's order."""
        names = {self.get_exercise(reference).name for reference in references}
        selected = (exercise for exercise in self.exercises if exercise.name in names)
        return replace(self, exercises=tuple(selected))


def load_default_course() -> Course:
    """Return the course of all the shipped exercises, with their default points."""
    modules = (principal, discriminant, simulation, classification, questions)
    return Course(tuple(module.EXERCISE for module in modules))
