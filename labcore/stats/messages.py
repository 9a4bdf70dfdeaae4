"""The package's warning category, and the formatting of lists in messages."""

import inspect
import warnings
from collections.abc import Iterable

from labcore.locale import format_text


class LabcoreWarning(UserWarning):
    """A property of the data, such as a constant column, that affects a valid result."""


def emit_warning(message: str) -> None:
    """Issue a `LabcoreWarning` attributed to the first stack frame outside labcore."""
    frame, level = inspect.currentframe(), 1
    while frame and frame.f_globals.get("__name__", "").partition(".")[0] == "labcore":
        frame, level = frame.f_back, level + 1
    warnings.warn(message, LabcoreWarning, stacklevel=level)


def format_list(items: Iterable[object], max_count: int = 8) -> str:
    """Join the first `max_count` of `items` with commas, and append the count of the others."""
    texts = [str(item) for item in items]
    joined = ", ".join(texts[:max_count])
    if len(texts) <= max_count:
        return joined
    return format_text("{items} and {count} more", items=joined, count=len(texts) - max_count)


def format_quoted_list(items: Iterable[object]) -> str:
    """Return `format_list` of the names or labels in `items`, each in quotes."""
    return format_list(repr(str(item)) for item in items)
