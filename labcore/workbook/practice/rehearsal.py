"""`labcore.practice`: a problem, a check of the answer, and the worked solution."""

import math
from dataclasses import dataclass
from fractions import Fraction
from random import Random

lazy import numpy as np
lazy from IPython.core.getipython import get_ipython
lazy from IPython.display import display

from labcore.data.errors import hide_traceback
from labcore.locale import format_text
from labcore.workbook.practice.generator import GENERATORS, generate_problem
from labcore.workbook.practice.problem import Problem, Vector

TOLERANCE = 0.01  # of a number, and of the sine of a direction's angle: two decimals suffice
SEED_COUNT = 100_000


@dataclass(frozen=True)
class MarkdownOutput:
    """Text that a notebook typesets and a terminal prints."""

    text: str

    def __repr__(self) -> str:
        return self.text

    def _repr_markdown_(self) -> str:
        return self.text


@dataclass(frozen=True, repr=False)
class Verdict(MarkdownOutput):
    """The result of a check, which is true if every answer is right.

    Attributes:
        results: Whether each given answer is right, by name.
        is_complete: Whether every answer was given.
    """

    results: dict[str, bool]
    is_complete: bool

    def __bool__(self) -> bool:
        return self.is_complete and all(self.results.values())


def _parse_number(value: object) -> float:
    """Return a number, or the value of text such as "3/4", "0,75" or "75%"."""
    if not isinstance(value, str):
        return float(np.asarray(value, dtype=float).item())
    text = "".join(value.split()).replace(",", ".").replace("−", "-")
    return float(Fraction(text.removesuffix("%"))) / (100 if text.endswith("%") else 1)


def _is_right(name: str, value: object, expected: float | Vector) -> bool:
    try:
        if not isinstance(expected, tuple):
            return abs(_parse_number(value) - expected) < TOLERANCE
        entries = np.asarray(value, dtype=object).ravel()
        vector = [_parse_number(entry) for entry in entries]
        product = math.sumprod(vector, expected)
    except TypeError, ValueError, ArithmeticError:
        parameters = {"name": name, "value": value}
        raise ValueError(
            format_text(
                "{name}={value!r} is not a direction. Give a list of {count} numbers.",
                count=len(expected),
                **parameters,
            )
            if isinstance(expected, tuple)
            else format_text(
                "{name}={value!r} is not a number. Give one such as 0.75 or 3/4.", **parameters
            )
        ) from None
    length_product = math.hypot(*vector) * math.hypot(*expected)
    return abs(product) > length_product * math.sqrt(1 - TOLERANCE**2)


def _get_execution_count() -> int | None:
    return getattr(get_ipython(), "execution_count", None)


class Rehearsal:
    """One practice problem. `labcore.practice(question, seed)` gives the same one again."""

    def __init__(self, question: int, seed: int, problem: Problem) -> None:
        self.question, self.seed, self._problem = question, seed, problem
        self._execution_count = _get_execution_count()

    def _format_call(self) -> str:
        arguments = (
            f"{name}=[{', '.join(['...'] * len(answer))}]"
            if isinstance(answer, tuple)
            else f"{name}=..."
            for name, answer in self._problem.answers.items()
        )
        return f"problem.check({', '.join(arguments)})"

    def __repr__(self) -> str:
        return format_text(
            "**A problem on control question {question}.** {statement}\n\n"
            "Work it out on paper, to two decimals. Then run `{call}` in a new cell.",
            question=self.question,
            statement=self._problem.statement,
            call=self._format_call(),
        )

    def _ipython_display_(self) -> None:
        text = repr(self)
        if _get_execution_count() == self._execution_count:  # `practice` has just displayed it
            text = format_text(
                "To check it, first store it: `{call}`.",
                call=f"problem = labcore.practice({self.question}, seed={self.seed})",
            )
        display(MarkdownOutput(text))

    @hide_traceback()
    def check(self, *values: object, **named_values: object) -> Verdict:
        """Check some or all of the answers, given in the problem's order or by name.

        A number is right to two decimals. A direction may have any length and either sign.

        Raises:
            ValueError: An answer has an unknown name, or is not a number or a direction.
        """
        expected = self._problem.answers
        given = dict(zip(expected, values, strict=False)) | named_values
        if len(given) < len(values) + len(named_values) or given.keys() - expected.keys():
            raise ValueError(
                format_text("This problem is checked with {call}.", call=self._format_call())
            )
        results = {
            name: _is_right(name, value, expected[name])
            for name, value in given.items()
            if not any(entry is ... for entry in np.asarray(value, dtype=object).flat)
        }
        lines = [
            format_text("○ `{name}` is not answered.", name=name)
            if name not in results
            else format_text("✓ `{name}` is right.", name=name)
            if results[name]
            else format_text("✗ `{name}` is not right yet.", name=name)
            for name in expected
        ]
        lines.append(format_text("`problem.show_solution()` shows the working."))
        return Verdict("  \n".join(lines), results, len(results) == len(expected))

    def show_solution(self) -> None:
        """Display the worked solution."""
        text = format_text("**Solution.** {solution}", solution=self._problem.solution)
        display(MarkdownOutput(text))


@hide_traceback()
def practice(question: int | None = None, seed: int | None = None) -> Rehearsal:
    """Display a new pencil-and-paper problem of the kind that is set at the oral defence.

    Args:
        question: The number of a control question, from 1 to 6. By default, a random one.
        seed: With `question`, selects the problem. By default, each call gives a new one.

    Returns:
        The problem, whose `check` judges an answer and whose `show_solution` explains it.
    """
    seed = Random().randrange(SEED_COUNT) if seed is None else int(seed)
    question = Random(seed).choice(list(GENERATORS)) if question is None else question
    rehearsal = Rehearsal(question, seed, generate_problem(question, Random(f"{question} {seed}")))
    display(MarkdownOutput(repr(rehearsal)))
    return rehearsal
