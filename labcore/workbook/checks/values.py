"""Checks of the values that the student computed or chose, in the notebook's variables."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace

import numpy as np

from labcore.data.variants import Variant
from labcore.locale import Message, PluralMessage
from labcore.workbook.checks.credit import compute_output_credit
from labcore.workbook.checks.diagnosis import (
    Mistake,
    Solution,
    compute_outputs,
    describe_mismatch,
    find_mismatch,
    find_mistake,
)
from labcore.workbook.checks.errors import CheckError
from labcore.workbook.checks.expected import EXACT_TOLERANCE, VALUE_TOLERANCE, as_expected
from labcore.workbook.checks.formatting import format_arrays, format_names
from labcore.workbook.checks.function import Case, Function
from labcore.workbook.checks.replies import (
    parse_arrays,
    parse_single_reply,
    reject_invalid_dependencies,
    reject_malformed_reply,
)
from labcore.workbook.task import Check, Json


@dataclass(frozen=True)
class Values:
    """A `Check` that variables match one of the `right` solutions.

    Attributes:
        outputs: For each variable's name, a noun phrase that says what it must be.
        right: Solutions that take the variant, then the variables named in `using`.
        mistakes: Known mistakes, whose solutions take the same arguments.
        using: The student's own variables on which the answer depends.
    """

    outputs: Mapping[str, str]
    right: tuple[Solution, ...]
    mistakes: tuple[Mistake, ...] = ()
    using: tuple[str, ...] = ()

    @property
    def result_variables(self) -> tuple[str, ...]:
        return tuple(self.outputs)

    def build_requests(self, variant: Variant, rng: np.random.Generator) -> list[Json]:
        return [{"read": [*self.outputs, *self.using]}]

    def judge_replies(
        self, variant: Variant, rng: np.random.Generator, replies: list[Json]
    ) -> Message:
        names = self.result_variables
        arrays = parse_arrays(parse_single_reply(replies, names), names + tuple(self.using))
        actual, dependencies = arrays[: len(names)], arrays[len(names) :]
        inputs = (variant, *dependencies)
        with reject_invalid_dependencies(self.using):
            mismatch = find_mismatch(self.right, inputs, actual, VALUE_TOLERANCE)
            mistake = self._find_exact_mistake(inputs, actual)
        if mismatch is None and mistake is None:
            return PluralMessage(
                "values_passed",
                "{names} is right.",
                "{names} are right.",
                len(names),
                names=format_names(names),
            )
        tolerance = EXACT_TOLERANCE if mistake else VALUE_TOLERANCE
        fraction = compute_output_credit(self.right, [(inputs, actual)], tolerance)
        if mistake is not None:
            raise mistake.create_error(fraction=fraction)
        assert mismatch is not None
        if mistake := find_mistake(self.mistakes, [mismatch], VALUE_TOLERANCE):
            raise mistake.create_error(fraction=fraction)
        values = format_arrays({names[mismatch.index]: actual[mismatch.index]})
        details = (Message("actual_values", "You have\n{values}", values=values),)
        messages = describe_mismatch(mismatch, self.outputs)
        raise CheckError(*messages, details=details, fraction=fraction)

    def _find_exact_mistake(self, inputs: Case, actual: list[np.ndarray]) -> Mistake | None:
        """Return a mistake that gives `actual` exactly, even within `VALUE_TOLERANCE` of right."""
        mismatch = find_mismatch(self.right, inputs, actual, EXACT_TOLERANCE)
        if mismatch is None:
            return None
        mistake = find_mistake(self.mistakes, [mismatch], EXACT_TOLERANCE)
        example = as_expected(mismatch.expected).example
        if mistake is None or example is None:
            return mistake
        # A mistake that also accepts the right value, as with tied eigenvalues, proves nothing.
        corrected = [*actual[: mismatch.index], example, *actual[mismatch.index + 1 :]]
        is_vacuous = find_mistake([mistake], [replace(mismatch, actual=corrected)], EXACT_TOLERANCE)
        return None if is_vacuous else mistake

    def compute_answers(self, variant: Variant) -> dict[str, object]:
        if self.using:
            return {}
        examples = (as_expected(each).example for each in compute_outputs(self.right[0], [variant]))
        return dict(zip(self.outputs, examples, strict=True))


def derive_values_check(
    function: Check | None, get_inputs: Callable[[Variant], Case], *extra_mistakes: Mistake
) -> Values:
    """Return a check of an earlier task's function's outputs on the variant's data.

    Args:
        function: The earlier task's `Function`, whose solutions and mistakes are reused.
        get_inputs: Returns the function's arguments for a variant.
        *extra_mistakes: Mistakes to try first. Their solutions take the function's arguments.
    """
    if not isinstance(function, Function):
        raise TypeError(f"function must be a Function, not {type(function).__name__}.")

    def bind_inputs(solutions: Iterable[Solution]) -> tuple[Solution, ...]:
        return tuple(lambda variant, solve=each: solve(*get_inputs(variant)) for each in solutions)

    mistakes = tuple(
        Mistake(mistake.name, mistake.section, mistake.message, *bind_inputs(mistake.solutions))
        for mistake in (*extra_mistakes, *function.mistakes)
    )
    return Values(function.outputs, bind_inputs(function.right), mistakes)


@dataclass(frozen=True)
class Choice:
    """A `Check` that a variable holds the number of the right option.

    Attributes:
        name: The variable's name.
        right: The right option's number, counted from 1.
        options: The comment that the student reads after choosing each option.
    """

    name: str
    right: int
    options: tuple[str, ...]

    @property
    def result_variables(self) -> tuple[str, ...]:
        # Only the last assignment counts, so that a notebook cannot pass by trying every option.
        return ()

    def build_requests(self, variant: Variant, rng: np.random.Generator) -> list[Json]:
        return [{"read": [self.name]}]

    def judge_replies(
        self, variant: Variant, rng: np.random.Generator, replies: list[Json]
    ) -> Message:
        values = parse_single_reply(replies, [self.name])
        with reject_malformed_reply():
            text = values[0].get("text", "").strip(" .()")
        actual = text or parse_arrays(values, [self.name])[0].ravel().tolist()
        for number, comment in enumerate(self.options, start=1):
            if actual in (str(number), [number]):
                if number == self.right:
                    return Message("right_option", comment)
                raise CheckError(Message("wrong_option", comment), mistake=f"option {number}")
        raise CheckError(
            Message(
                "invalid_option",
                "`{name}` should be one number from 1 to {maximum}.",
                name=self.name,
                maximum=len(self.options),
            )
        )

    def compute_answers(self, variant: Variant) -> dict[str, object]:
        return {self.name: self.right}
