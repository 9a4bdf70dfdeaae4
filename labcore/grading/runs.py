"""The stored form of a notebook's run: results, written answers and figures."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Self

lazy from nbformat import NotebookNode

from labcore.grading.figures import Figure, save_figure
from labcore.locale import SOURCE_LANGUAGE, Message
from labcore.workbook.course import Course, load_default_course
from labcore.workbook.digests import compute_digest
from labcore.workbook.results import ExerciseResult, Status, TaskResult
from labcore.workbook.task import Exercise, Json
lazy from labcore.workbook.judge import judge_written_answer
lazy from labcore.workbook.parsing import Section, parse_sections, read_language

MAX_FIGURES_PER_TASK = 8
NO_VERSION = "none"  # of a task that was not submitted


@lru_cache(maxsize=1024)  # most results recur throughout a class, and then share one object
def _load_result(text: str) -> TaskResult:
    return TaskResult.from_json(json.loads(text))


@dataclass(frozen=True)
class TaskRun:
    """One task of a run.

    Attributes:
        result: The automatic result.
        answer: The written answer, in Markdown.
        figures: The images in the task's section.
        version: A digest of the work. A mark that was given for another version needs a recheck.
        code: The student's code cells in the task's section.
    """

    result: TaskResult
    answer: str = ""
    figures: tuple[Figure, ...] = ()
    version: str = NO_VERSION
    code: str = ""

    @property
    def is_started(self) -> bool:
        """Whether the student has attempted the task."""
        return self.result.status is not Status.NOT_STARTED

    def to_json(self) -> Json:
        """Return the JSON form that `from_json` reads."""
        figures = [vars(figure) for figure in self.figures]
        return {**vars(self), "result": self.result.to_json(), "figures": figures}

    @classmethod
    def from_json(cls, record: Json) -> Self:
        """Return the record that `to_json` serialised."""
        figures = tuple(Figure(**figure) for figure in record["figures"])
        result = _load_result(json.dumps(record["result"]))
        return cls(result, record["answer"], figures, record["version"], record["code"])


@dataclass(frozen=True)
class NotebookRun:
    """An `ExerciseResult` without its notebook.

    Attributes:
        tasks: The tasks by key.
        problems: Errors outside the checks.
        timed_out: Whether a time limit was exceeded.
        is_current_edition: Whether the notebook was issued with the course's tasks and data.
        absent_keys: The tasks that its edition never held.
        language: The language of the notebook.
    """

    tasks: dict[str, TaskRun]
    problems: tuple[Message, ...] = ()
    timed_out: bool = False
    is_current_edition: bool = True
    absent_keys: tuple[str, ...] = ()
    language: str = SOURCE_LANGUAGE

    @property
    def started_count(self) -> int:
        """The number of tasks that the student has attempted."""
        return sum(task.is_started for task in self.tasks.values())

    def to_json(self) -> Json:
        """Return the JSON form that `from_json` reads."""
        tasks = {key: task.to_json() for key, task in self.tasks.items()}
        return {**vars(self), "tasks": tasks, "problems": [m.to_json() for m in self.problems]}

    @classmethod
    def from_json(cls, record: Json) -> Self:
        """Return the record that `to_json` serialised."""
        tasks = {key: TaskRun.from_json(task) for key, task in record["tasks"].items()}
        problems, keys = map(Message.from_json, record["problems"]), tuple(record["absent_keys"])
        flags = record["timed_out"], record["is_current_edition"]
        return cls(tasks, tuple(problems), *flags, keys, record["language"])


def get_task_id(exercise_name: str, task_key: str) -> str:
    """Return the id of a task in the mark store and the marking sheet."""
    return f"{exercise_name}/{task_key}"


def get_points_by_task_id(course: Course) -> dict[str, float]:
    """Return the maximum points of each task of `course`."""
    return {
        get_task_id(e.name, task.key): task.points for e in course.exercises for task in e.tasks
    }


def _iterate_images(cells: list[NotebookNode]) -> Iterator[tuple[Json, str]]:
    """Yield the MIME bundle and the alt text of each image output."""
    for output in (output for cell in cells for output in cell.get("outputs", ())):
        if {"image/png", "image/jpeg"} & output.get("data", {}).keys():
            yield output["data"], output["metadata"].get("image/png", {}).get("alt", "")


def _compute_version(
    exercise: Exercise, sections: dict[str, Section], key: str, fraction: float
) -> str:
    """Return the digest that marks are stored with. A change to its inputs outdates every mark."""
    section = sections[key]
    keys = (key, *section.task.figures_from)
    code = [cell.source for other_key in keys for cell in sections[other_key].cells]
    # The default points, so that the version does not depend on a course's points.
    default_points = (
        task.points
        for default in load_default_course().exercises
        for task in default.tasks
        if (default.name, task.key) == (exercise.name, key)
    )
    points = float(fraction * next(default_points, 1))
    number = int(points) if points.is_integer() else points  # JSON distinguishes 2 from 2.0
    return compute_digest(section.answer, section.attachments, code, number)[:8]


def record_run(result: ExerciseResult, state_directory: Path) -> NotebookRun:
    """Return the stored form of `result`, and save its figures in `state_directory`."""
    sections = parse_sections(result.notebook, result.exercise)
    figure_keys = {key for task in result.exercise.tasks for key in task.figures_from}
    assigned = [image for key in figure_keys for image in _iterate_images(sections[key].cells)]
    unassigned = [i for i in _iterate_images(result.notebook.cells) if i not in assigned]
    tasks = {}
    for key, section in sections.items():
        task_result, answer = result.task_results[key], section.answer
        if section.task.is_manual and not answer and section.cells:
            # An answer in a comment or a string literal still has to be marked.
            answer = "```\n{}\n```".format("\n\n".join(cell.source for cell in section.cells))
            task_result = judge_written_answer(answer)
        images = [(bundle, "") for bundle in section.attachments.values()]
        images += _iterate_images(section.cells)
        if key in figure_keys and not images and task_result.status is not Status.NOT_STARTED:
            images = unassigned  # the cell was moved, or the task's heading deleted
        figures = (save_figure(state_directory, *image) for image in images[:MAX_FIGURES_PER_TASK])
        tasks[key] = TaskRun(
            task_result,
            answer,
            tuple(filter(None, figures)),
            _compute_version(result.exercise, sections, key, task_result.fraction),
            "\n\n".join(cell.source.strip() for cell in section.cells if cell.cell_type == "code"),
        )
    language = read_language(result.notebook, result.exercise)
    return NotebookRun(tasks, result.problems, result.timed_out, language=language)
