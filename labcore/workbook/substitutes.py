"""Right functions that stand in for a student's wrong ones, during a replay in the kernel."""

import contextlib
import copy
import inspect
from collections.abc import Callable
from typing import Any

import numpy as np
lazy import pandas as pd

from labcore.workbook.checks.diagnosis import compute_outputs
from labcore.workbook.checks.expected import as_expected, coerce_shape
from labcore.workbook.checks.function import Function
from labcore.workbook.course import load_default_course


def _bind_arguments(
    check: Function, original: Any, args: tuple[Any, ...], kwargs: dict[str, Any]
) -> list[Any]:
    """Return the arguments in order. The student's `original` may have renamed its parameters."""
    names = [*check.inputs, "rng"]
    with contextlib.suppress(TypeError, ValueError):
        parameters = inspect.signature(original).parameters.values()
        names = [
            each.name for each in parameters if each.kind is each.POSITIONAL_OR_KEYWORD
        ] or names
    return [*args, *(kwargs[name] for name in names[len(args) :] if name in kwargs)]


def _convert_argument(value: Any) -> Any:
    """Return `value` as the solutions expect it: a plain array, in which a column is a vector."""
    array = np.array(value)
    return (array.squeeze() if array.shape[-1:] == (1,) else array)[()]


def _imitate_type(value: Any, model: Any) -> Any:
    """Return `value` in the container and orientation of `model`, if the shapes are compatible."""
    if isinstance(value, tuple):
        return tuple(_imitate_type(*pair) for pair in zip(value, model, strict=True))
    if coerce_shape(np.asarray(model), np.shape(value)) is None:
        return value
    array = np.reshape(value, np.shape(model))
    match model:
        case list() | tuple():
            return array.tolist()
        case np.matrix():
            return array.view(np.matrix)
        case pd.DataFrame():
            return pd.DataFrame(array, model.index, model.columns)
        case pd.Series():
            return pd.Series(array, model.index, name=model.name)
    return array[()]


def create_substitute(
    exercise_name: str, key: str, original: Any, imitates_types: bool = False
) -> object:
    """Return a right function for a task, built from the first solution of its check.

    Args:
        exercise_name: The task's exercise.
        key: The key of a task whose check is a `Function`.
        original: The current value of the function's name, or None if it is undefined. Any other
            value that is not callable is returned unchanged, because the name has been reused.
        imitates_types: Whether to also call `original`, and return the same types as it does,
            such as a data frame or a column. The student's later code may rely on them.
    """
    if original is not None and not callable(original):
        return original
    check = load_default_course().get_exercise(exercise_name).get_task(key).check
    assert isinstance(check, Function)
    reference: Callable[..., Any] | None = check.reference

    def compute_result(*args: Any, **kwargs: Any) -> Any:
        arguments = _bind_arguments(check, original, args, kwargs)
        if reference:
            return reference(*arguments[: len(check.inputs) + check.random])
        inputs = [_convert_argument(x) for x in arguments[: len(check.inputs)]]
        outputs = [as_expected(each).example for each in compute_outputs(check.right[0], inputs)]
        values = tuple(np.array(output)[()] for output in outputs)
        return values if len(values) > 1 else values[0]

    def substitute(*args: Any, **kwargs: Any) -> Any:
        result = compute_result(*args, **kwargs)
        if imitates_types:
            with contextlib.suppress(Exception):  # `original` is wrong, and may raise
                return _imitate_type(
                    result, original(*copy.deepcopy(args), **copy.deepcopy(kwargs))
                )
        return result

    return substitute
