"""Parsing of the probe's replies, which come from the student's kernel and are not trusted."""

import contextlib
from collections.abc import Iterator, Sequence

import numpy as np

from labcore.locale import Message
from labcore.workbook.checks.advice import find_advice
from labcore.workbook.checks.errors import CheckError, NotStartedError, StudentCodeError
from labcore.workbook.checks.formatting import format_names
from labcore.workbook.probe import decode_array
from labcore.workbook.task import Json


@contextlib.contextmanager
def reject_malformed_reply() -> Iterator[None]:
    """Convert an exception from parsing a reply to a `CheckError`."""
    try:
        yield
    except AttributeError, LookupError, OverflowError, TypeError, ValueError:
        message = Message(
            "malformed_reply",
            "The check could not read your notebook's answer. Restart the kernel and run it again.",
        )
        raise CheckError(message) from None


@contextlib.contextmanager
def reject_invalid_dependencies(names: Sequence[str]) -> Iterator[None]:
    """Convert an exception caused by the student's variables `names` to a `CheckError`."""
    try:
        yield
    except IndexError, TypeError, ValueError:
        if not names:
            raise
        message = Message(
            "invalid_dependency",
            "This task builds on {names}: get those right first.",
            names=format_names(names),
        )
        raise CheckError(message) from None


def _parse_exception(exception: Json, names: Sequence[str]) -> StudentCodeError:
    type_name, text = str(exception["type"]), str(exception["text"])
    messages = [Message("exception", "{names} stopped with an error.", names=format_names(names))]
    if advice := find_advice(type_name, text):
        messages.append(advice)
    details = [
        Message("traceback_frame", "In {function}:\n    {line}", function=str(name), line=str(line))
        for name, line in exception["frames"]
    ]
    details.append(Message("exception_summary", "{type}: {text}", type=type_name, text=text))
    return StudentCodeError(*messages, details=tuple(details), exception_text=text)


def parse_reply(reply: Json, names: Sequence[str]) -> list[Json]:
    """Return the encoded values in `reply`.

    Args:
        reply: The probe's reply to one request.
        names: The function or variables that hold the answer, for the messages.

    Raises:
        CheckError: A name is undefined, the code raised an exception, a value is still `...`,
            or `reply` is malformed.
    """
    with reject_malformed_reply():
        if "undefined" in reply:
            raise CheckError(
                Message(
                    "undefined_name",
                    "`{name}` is not defined: its cell has not run, stopped at an error, or spells "
                    "the name differently.",
                    name=str(reply["undefined"]),
                )
            )
        if "error" in reply:
            raise _parse_exception(reply["error"], names)
        if any(value["type"] == "ellipsis" for value in reply["values"]):
            raise NotStartedError(
                Message(
                    "placeholder",
                    "There is still a `...` in {names}. Put your result in its place, and run that "
                    "cell.",
                    names=format_names(names),
                )
            )
        return list(reply["values"])


def parse_single_reply(replies: list[Json], names: Sequence[str]) -> list[Json]:
    """Return `parse_reply` of the one item in `replies`."""
    with reject_malformed_reply():
        (reply,) = replies
    return parse_reply(reply, names)


def _describe_non_numeric(value: Json, name: str) -> Iterator[Message]:
    if "size" in value:
        yield Message(
            "array_too_large",
            "`{name}` is far too large: its size is {size}.",
            name=name,
            size=int(value["size"]),
        )
        return
    type_name = "None" if value["type"] == "NoneType" else str(value["type"])
    yield Message(
        "not_numeric",
        "`{name}` should hold numbers, but it is `{type}`.",
        name=name,
        type=type_name,
    )
    if type_name == "tuple":
        yield Message("advice_tuple", "Does it hold several results? Pick one by its index.")


def parse_arrays(values: Sequence[Json], names: Sequence[str]) -> list[np.ndarray]:
    """Return the encoded `values` as arrays, or raise a `CheckError` if one is not numeric."""
    with reject_malformed_reply():
        for value, name in zip(values, names, strict=True):
            if "array" not in value:
                raise CheckError(*_describe_non_numeric(value, name))
        return [np.real_if_close(decode_array(value)) for value in values]
