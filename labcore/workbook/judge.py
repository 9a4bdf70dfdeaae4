"""From a task to requests for the student's kernel, and from the replies to a `TaskResult`."""

import zlib

import numpy as np

from labcore.data.variants import Variant
from labcore.locale import Message
from labcore.workbook.checks.errors import CheckError, NotStartedError
from labcore.workbook.results import Status, TaskResult
from labcore.workbook.task import Json, Task


def _create_generator(task: Task, variant: Variant, seed: int) -> np.random.Generator:
    return np.random.default_rng([seed, variant.number, zlib.crc32(task.key.encode())])


def cite_section(section: str) -> Message:
    """Return the sentence that refers to a lesson's `section`, such as "1.3"."""
    return Message(
        "lesson_reference",
        "See lesson {lesson}, section {section}.",
        lesson=section.partition(".")[0],
        section=section,
    )


def build_requests(task: Task, variant: Variant, seed: int) -> list[Json]:
    """Return the requests for `probe.answer_requests`, or [] for a written answer.

    Args:
        task: The task to check.
        variant: The student's data. Not `lab.data`, which the student may mutate.
        seed: Selects the random inputs of a function.
    """
    if task.check is None:
        return []
    return task.check.build_requests(variant, _create_generator(task, variant, seed))


def judge_task(task: Task, variant: Variant, seed: int, replies: list[Json]) -> TaskResult:
    """Return the result for the untrusted `replies` to `build_requests(task, variant, seed)`.

    Raises:
        ValueError: `task` has no check.
    """
    if task.check is None:
        raise ValueError(f"Task {task.key!r} has no check. Call judge_written_answer instead.")
    rng = _create_generator(task, variant, seed)
    try:
        with np.errstate(all="ignore"):
            confirmation = task.check.judge_replies(variant, rng, replies)
    except NotStartedError as error:
        return TaskResult(Status.NOT_STARTED, messages=error.messages)
    except CheckError as error:
        credit = Message(
            "partial_credit",
            "What is right so far earns {fraction:.0%} of the points.",
            fraction=error.fraction,
        )
        messages = (*error.messages, credit) if error.fraction else error.messages
        messages += (cite_section(error.section or task.section),)
        return TaskResult(Status.FAILED, error.fraction, messages, error.details, error.mistake)
    return TaskResult(Status.PASSED, 1, (confirmation,))


def judge_written_answer(answer: str, is_located: bool = True) -> TaskResult:
    """Return the result of the written `answer` before the instructor has marked it.

    An empty answer that is not `is_located` may be elsewhere in the notebook, and is up for review.
    """
    if answer:
        message = Message("answer_pending", "Your instructor marks this answer.")
        return TaskResult(Status.PENDING, messages=(message,))
    if not is_located:
        reason = Message(
            "answer_not_located",
            "The cell for this answer cannot be found, so an instructor must look for the answer "
            "in the notebook. Write it directly under the task, in the cell with its label.",
        )
        return TaskResult.for_review(reason)
    message = Message("answer_empty", "The written answer is still empty.")
    return TaskResult(Status.NOT_STARTED, messages=(message,))
