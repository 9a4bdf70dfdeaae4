"""The check of a function that the student wrote, which calls it on several inputs."""

import importlib.util
import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from labcore.data.variants import Variant
from labcore.locale import Message, PluralMessage
from labcore.workbook.checks.credit import compute_output_credit
from labcore.workbook.checks.diagnosis import (
    Mismatch,
    Mistake,
    Solution,
    describe_mismatch,
    find_mismatch,
    find_mistake,
    find_mistake_by_exception,
)
from labcore.workbook.checks.errors import CheckError, StudentCodeError
from labcore.workbook.checks.expected import (
    EXACT_TOLERANCE,
    FUNCTION_TOLERANCE,
    has_independent_columns,
    is_close,
)
from labcore.workbook.checks.formatting import format_arrays, format_names
from labcore.workbook.checks.replies import parse_arrays, parse_reply, reject_malformed_reply
from labcore.workbook.probe import encode_array
from labcore.workbook.task import Json

# The arguments of one call: arrays and JSON scalars.
type Case = tuple[Any, ...]

PYTHON_BASICS_SECTION = "0.6"


@cache
def _find_forbidden_libraries() -> frozendict[str, str]:
    """Return the directory of each installed library that implements the tasks, by its name."""
    modules = {"labcore": "labcore", "scikit-learn": "sklearn"}
    return frozendict(
        (name, f"{Path(spec.origin).parent}{os.sep}")
        for name, module in modules.items()
        if (spec := importlib.util.find_spec(module)) and spec.origin
    )


@dataclass(frozen=True)
class Function:
    """A `Check` that the student's function matches one of the `right` solutions on every case.

    Attributes:
        name: The function's name.
        inputs: The names of its parameters.
        outputs: For each returned value's name, a noun phrase that says what it must be.
        cases: Builds the arguments of each call. The first is small enough to redo by hand.
        right: Solutions that take a case's arguments.
        mistakes: Known mistakes, whose solutions take the same arguments.
        distinct: The number of leading outputs that must be linearly independent.
        random: Whether the function also gets a generator as `rng`. The last three cases must
            then be equal. The last two get the same seed, and only their outputs may agree.
        reference: A right implementation that replaces a wrong answer for follow-through. By
            default, the first of `right` does, with the `example` of each `Expected`.
    """

    name: str
    inputs: tuple[str, ...]
    outputs: Mapping[str, str]
    cases: Callable[[Variant, np.random.Generator], list[Case]]
    right: tuple[Solution, ...]
    mistakes: tuple[Mistake, ...] = ()
    distinct: int = 0
    random: bool = False
    reference: Callable[..., Any] | None = None

    @property
    def result_variables(self) -> tuple[str, ...]:
        return ()

    def build_requests(self, variant: Variant, rng: np.random.Generator) -> list[Json]:
        cases = self.cases(variant, rng)
        seeds = rng.integers(2**32, size=len(cases)).tolist()
        seeds[-2:] = [seeds[-1]] * len(seeds[-2:])
        return [
            {
                "call": self.name,
                "arguments": [encode_array(x) if isinstance(x, np.ndarray) else x for x in case],
                "seed": seed if self.random else None,
                "output_count": len(self.outputs),
                "forbidden_directories": list(_find_forbidden_libraries().values()),
            }
            for case, seed in zip(cases, seeds, strict=True)
        ]

    def judge_replies(
        self, variant: Variant, rng: np.random.Generator, replies: list[Json]
    ) -> Message:
        cases = self.cases(variant, rng)
        with reject_malformed_reply():
            calls = list(zip(cases, replies, strict=True))
        case_outputs, mismatches = [], []
        try:
            for case, reply in calls:
                actual = self._parse_outputs(case, reply)
                case_outputs.append(actual)
                if mismatch := find_mismatch(self.right, case, actual, FUNCTION_TOLERANCE):
                    mismatches.append(mismatch)
        except CheckError:
            if not mismatches:  # a mismatch on an earlier, smaller case is more informative
                raise
        if mismatches:
            error = self._diagnose_mismatches(mismatches, cases[0])
            if len(case_outputs) == len(cases):
                answers = list(zip(cases, case_outputs, strict=True))
                error.fraction = compute_output_credit(self.right, answers, FUNCTION_TOLERANCE)
            raise error
        self._check_independence(case_outputs)
        self._check_randomness(case_outputs)
        return PluralMessage(
            "function_passed",
            "`{name}` is right on {count} input.",
            "`{name}` is right on {count} inputs of different sizes.",
            len(cases),
            name=self.name,
        )

    def compute_answers(self, variant: Variant) -> dict[str, object]:
        return {}

    def _parse_outputs(self, case: Case, reply: Json) -> list[np.ndarray]:
        """Return the outputs of one call, or raise a `CheckError` if the call is invalid."""
        try:
            values = parse_reply(reply, [self.name])
        except StudentCodeError as error:
            error.details += (self._describe_arguments(case),)
            if mistake := find_mistake_by_exception(self.mistakes, case, error):
                raise mistake.create_error(error.details) from None
            raise
        with reject_malformed_reply():
            self._check_delegation(reply["forbidden_file"])
            flags = zip(self.inputs, reply["mutated"], strict=True)
            mutated_names = [name for name, is_mutated in flags if is_mutated]
        if values == [{"type": "NoneType"}]:
            message = Message(
                "no_return",
                "`{name}` returns nothing. Assigning or printing a result does not hand it back: "
                "end the function with `return`.",
                name=self.name,
            )
            raise CheckError(message, mistake="no return", section=PYTHON_BASICS_SECTION)
        if mutated_names:
            message = Message(
                "input_mutated",
                "`{name}` changes the caller's {inputs}. `-=`, `/=` and assigning to an index "
                "overwrite the array itself; write `A = A - b` to make a new one.",
                name=self.name,
                inputs=format_names(mutated_names),
            )
            raise CheckError(message, mistake="input changed", section=PYTHON_BASICS_SECTION)
        if len(values) != len(self.outputs):
            message = PluralMessage(
                "wrong_output_count",
                "`{name}` should end with `return {outputs}`: that is {count} value, and yours "
                "gives {actual}.",
                "`{name}` should end with `return {outputs}`: that is {count} values, and yours "
                "gives {actual}.",
                len(self.outputs),
                name=self.name,
                outputs=", ".join(self.outputs),
                actual=len(values),
            )
            raise CheckError(message, section=PYTHON_BASICS_SECTION)
        return parse_arrays(values, list(self.outputs))

    def _check_delegation(self, called_file: str) -> None:
        for library, directory in _find_forbidden_libraries().items():
            if called_file.startswith(directory):
                message = Message(
                    "delegated",
                    "`{name}` hands its work to {library}, which earns nothing here: the task is "
                    "to write it yourself. NumPy, SciPy and your own earlier functions are all "
                    "allowed.",
                    name=self.name,
                    library=library,
                )
                raise CheckError(message, mistake="delegated")

    def _check_independence(self, case_outputs: list[list[np.ndarray]]) -> None:
        """Check that the first `distinct` outputs of each call are linearly independent."""
        for outputs in case_outputs if self.distinct else []:
            directions = np.column_stack([each.ravel() for each in outputs[: self.distinct]])
            if not has_independent_columns(directions):
                raise CheckError(
                    Message(
                        "collinear_outputs",
                        "{names} lie on one line when eigenvalues tie, so they span no plane.",
                        names=format_names(list(self.outputs)[: self.distinct]),
                    )
                )

    def _check_randomness(self, case_outputs: list[list[np.ndarray]]) -> None:
        """Check that the seed determines the output. The right distribution alone earns half."""
        if not self.random:
            return
        other, first, repeated = (outputs[0] for outputs in case_outputs[-3:])
        if np.array_equal(other, first):
            message = Message(
                "fixed_seed",
                "`{name}` gives the same sample on every call, so X and Y would not be "
                "independent. Fix no seed inside it: draw from the `rng` that it is given.",
                name=self.name,
            )
            raise CheckError(message, mistake="seed fixed inside", fraction=0.5)
        if not is_close(repeated, first, EXACT_TOLERANCE):
            message = Message(
                "rng_ignored",
                "`{name}` draws from the right distribution, but not from `rng`: the same seed "
                "gives two different samples, so your results cannot be repeated. Use "
                "`rng.standard_normal`, not `np.random.randn` or a new generator.",
                name=self.name,
            )
            raise CheckError(message, mistake="rng ignored", fraction=0.5)

    def _diagnose_mismatches(self, mismatches: list[Mismatch], first_case: Case) -> CheckError:
        # If no one mistake explains every output, a mistake in the first wrong output may remain.
        first_index = min(mismatch.index for mismatch in mismatches)
        for subset in (mismatches, [each for each in mismatches if each.index == first_index]):
            if mistake := find_mistake(self.mistakes, subset, FUNCTION_TOLERANCE):
                return mistake.create_error()
        mismatch = mismatches[0]
        messages = describe_mismatch(mismatch, self.outputs)
        if mismatch.inputs is not first_case:
            messages += (
                Message(
                    "first_case_passed",
                    "It is right on the smallest input, but not on the one below.",
                ),
            )
        example = Message(
            "failed_call",
            "Given\n{inputs}\n{name} returned\n{outputs}",
            name=self.name,
            inputs=format_arrays(dict(zip(self.inputs, mismatch.inputs, strict=True))),
            outputs=format_arrays(dict(zip(self.outputs, mismatch.actual, strict=True))),
        )
        return CheckError(*messages, details=(example,))

    def _describe_arguments(self, case: Case) -> Message:
        arguments = ", ".join(
            f"{name}.shape = {x.shape}" if isinstance(x, np.ndarray) else f"{name} = {x}"
            for name, x in zip(self.inputs, case, strict=True)
        )
        return Message(
            "call_arguments",
            "{name} was called with {arguments}.",
            name=self.name,
            arguments=arguments,
        )
