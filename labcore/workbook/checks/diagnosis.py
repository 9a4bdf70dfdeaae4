"""Diagnosis of a wrong answer, by comparison with the outputs of each known mistake."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from labcore.locale import Message
from labcore.workbook.checks.errors import CheckError, StudentCodeError
from labcore.workbook.checks.expected import (
    ExpectedValue,
    as_expected,
    coerce_shape,
    compare_outputs,
)

# From a task's inputs to one expected value, or to a tuple with one for each output.
type Solution = Callable[..., Any]


class Mistake:
    """A known mistake.

    Args:
        name: Its stable id in the task.
        section: The lesson's section that explains it, such as "1.3".
        message: The diagnosis that the student reads.
        *solutions: Solutions that make it. Each returns None for an output that it leaves open.
    """

    def __init__(self, name: str, section: str, message: str, *solutions: Solution) -> None:
        self.name, self.section, self.message, self.solutions = name, section, message, solutions

    def create_error(self, details: tuple[Message, ...] = (), fraction: float = 0) -> CheckError:
        """Return the error that reports this mistake, with the partial credit `fraction`."""
        diagnosis = Message("known_mistake", self.message)
        return CheckError(
            diagnosis, details=details, mistake=self.name, section=self.section, fraction=fraction
        )


@dataclass(frozen=True)
class Mismatch:
    """A wrong answer on `inputs`: `actual[index]` does not match `expected`."""

    inputs: Sequence[object]
    actual: list[np.ndarray]
    index: int
    expected: ExpectedValue


def compute_outputs(solution: Solution, inputs: Sequence[object]) -> tuple[ExpectedValue, ...]:
    """Return `solution(*inputs)` as a tuple, even if it has one output."""
    result = solution(*inputs)
    return result if isinstance(result, tuple) else (result,)


def find_mismatch(
    solutions: Iterable[Solution],
    inputs: Sequence[object],
    actual: list[np.ndarray],
    tolerance: float,
) -> Mismatch | None:
    """Compare the outputs in `actual` with those of each right solution on `inputs`.

    Returns:
        None if a solution matches. Otherwise the first mismatch with the solution that matches
        the most leading outputs.
    """
    mismatches = []
    for solution in solutions:
        expected = compute_outputs(solution, inputs)
        matches = compare_outputs(expected, actual, tolerance)
        if all(matches):
            return None
        index = matches.index(False)
        mismatches.append(Mismatch(inputs, actual, index, expected[index]))
    return max(mismatches, key=lambda mismatch: mismatch.index)


def _reproduces_mismatch(solution: Solution, mismatch: Mismatch, tolerance: float) -> bool:
    try:
        outputs = compute_outputs(solution, mismatch.inputs)
    except ValueError:  # the student's code raised nothing on these inputs
        return False
    return outputs[mismatch.index] is not None and all(
        compare_outputs(outputs, mismatch.actual, tolerance)
    )


def find_mistake(
    mistakes: Iterable[Mistake], mismatches: Sequence[Mismatch], tolerance: float
) -> Mistake | None:
    """Return the first of `mistakes` that reproduces all of `mismatches`, or None."""
    for mistake in mistakes:
        if all(
            any(_reproduces_mismatch(each, mismatch, tolerance) for each in mistake.solutions)
            for mismatch in mismatches
        ):
            return mistake
    return None


def find_mistake_by_exception(
    mistakes: Iterable[Mistake], inputs: Sequence[object], student_error: StudentCodeError
) -> Mistake | None:
    """Return the first of `mistakes` that raises the student's exception on `inputs`, or None."""
    for mistake in mistakes:
        for solution in mistake.solutions:
            try:
                solution(*inputs)
            except ValueError as error:
                # NumPy appends the output's shape to the text when the operator is in place.
                if str(error) in student_error.exception_text:
                    return mistake
    return None


def describe_mismatch(mismatch: Mismatch, outputs: Mapping[str, str]) -> tuple[Message, ...]:
    """Return the diagnosis of a `mismatch` that no known mistake reproduces.

    Args:
        mismatch: The wrong output.
        outputs: The description of each output, by name.
    """
    name, description = list(outputs.items())[mismatch.index]
    actual, shape = mismatch.actual[mismatch.index], as_expected(mismatch.expected).shape
    if coerce_shape(actual, shape) is None:
        diagnosis = _describe_shape(name, actual.shape, shape)
    elif np.isfinite(actual).all():
        diagnosis = Message("wrong_value", "Your `{name}` has the wrong value.", name=name)
    else:
        return (
            Message(
                "not_finite",
                "`{name}` holds NaN or infinity: look for a division by 0 or a negative under a "
                "root.",
                name=name,
            ),
        )
    return diagnosis, Message(
        "required_output",
        "What it must be: {description}.",
        description=Message("output_description", description),
    )


def _describe_shape(name: str, actual: tuple[int, ...], expected: tuple[int, ...]) -> Message:
    if not expected:
        return Message(
            "not_scalar",
            "`{name}` has shape {actual}, but here it should be a single number.",
            name=name,
            actual=str(actual),
        )
    return Message(
        "wrong_shape",
        "`{name}` has shape {actual}, but here it should have shape {expected}.",
        name=name,
        actual=str(actual),
        expected=str(expected),
    )
