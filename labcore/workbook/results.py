"""Typed results of a task and of an exercise. They hold fractions, so points apply at the end."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, Self

lazy from nbformat import NotebookNode

from labcore.locale import Message
from labcore.workbook.task import Exercise

type Notebook = NotebookNode  # a dataclass would resolve the lazy import in an annotation


class Status(StrEnum):
    """The stored id of a task's state. `feedback.format_status` gives its text."""

    PASSED = "passed"
    FAILED = "failed"
    NOT_STARTED = "not_started"
    PENDING = "pending"  # requires the instructor's mark


@dataclass(frozen=True)
class TaskResult:
    """The result of one task.

    Attributes:
        status: The task's state.
        fraction: The share of the task's points that it earned, from 0 to 1.
        messages: Whole sentences that form one paragraph. The first is the diagnosis.
        details: Blocks to show below the paragraph in a fixed-width font.
        mistake: The name of the recognised mistake, if any.
        review_reason: Why the task could not be judged. If set, `status` is `PENDING`, and it is
            also the first of `messages`.
        follow_through: Keys of the earlier tasks that had to be assumed right to earn `fraction`.
    """

    status: Status
    fraction: float = 0
    messages: tuple[Message, ...] = ()
    details: tuple[Message, ...] = ()
    mistake: str | None = None
    review_reason: Message | None = None
    follow_through: tuple[str, ...] = ()

    @classmethod
    def for_review(cls, reason: Message) -> Self:
        """Return the result of a task that the instructor must judge because of `reason`."""
        return cls(Status.PENDING, messages=(reason,), review_reason=reason)

    @property
    def is_right(self) -> bool:
        """Whether the task passed without follow-through."""
        return self.status is Status.PASSED and not self.follow_through

    @property
    def message_id(self) -> str | None:
        """The id of the diagnosis."""
        return self.messages[0].id if self.messages else None

    def format_messages(self) -> str:
        """Return `messages` as one paragraph of plain text, with code in backticks."""
        return " ".join(map(str, self.messages))

    def format_details(self) -> str:
        """Return `details` as preformatted text."""
        return "\n".join(map(str, self.details))

    def to_json(self) -> dict[str, Any]:
        """Return the JSON form that `from_json` reads."""
        messages = [message.to_json() for message in self.messages]
        details = [message.to_json() for message in self.details]
        reason = self.review_reason and self.review_reason.to_json()
        return {**vars(self), "messages": messages, "details": details, "review_reason": reason}

    @classmethod
    def from_json(cls, record: Mapping[str, Any]) -> Self:
        """Return the result that `to_json` serialised."""
        return cls(
            Status(record["status"]),
            record["fraction"],
            tuple(map(Message.from_json, record["messages"])),
            tuple(map(Message.from_json, record["details"])),
            record["mistake"],
            record["review_reason"] and Message.from_json(record["review_reason"]),
            tuple(record["follow_through"]),
        )


@dataclass(frozen=True)
class ExerciseResult:
    """The result of running one notebook from the top.

    Attributes:
        exercise: The exercise that the notebook holds.
        student: The notebook's `NAME`, or "".
        variant: The variant that it was judged on, or None if it names none.
        notebook: The notebook with the outputs of this run.
        task_results: A result for each of the exercise's tasks, by key.
        problems: Errors outside the checks, such as a cell that raised an exception.
        timed_out: Whether a cell or a function exceeded its time limit.
        is_reproducible: False if the wall-clock backstop ended a cell, so that the run must
            not be cached.
    """

    exercise: Exercise
    student: str
    variant: int | None
    notebook: Notebook
    task_results: dict[str, TaskResult]
    problems: tuple[Message, ...] = ()
    timed_out: bool = False
    is_reproducible: bool = True

    @property
    def passed(self) -> bool:
        """Whether every automatically checked task that counts is right, from the top."""
        if any(problem.id == "cells_out_of_order" for problem in self.problems):
            return False  # this costs no points, but plain nbval fails too
        tasks = (task for task in self.exercise.automatic_tasks if task.is_marked)
        return all(self.task_results[task.key].is_right for task in tasks)
