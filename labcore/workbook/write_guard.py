"""A guard against accidental changes to files. It is not a sandbox."""

import contextlib
import os
import sys
from collections.abc import Iterator
from contextvars import ContextVar
from functools import cache
from typing import Any

_MODIFYING_EVENTS = frozenset(
    {"os.remove", "os.rename", "os.rmdir", "os.system", "os.truncate", "subprocess.Popen"}
)
_is_active = ContextVar("is_active", default=False)


def _audit_event(event: str, arguments: tuple[Any, ...]) -> None:
    if _is_active.get():
        is_write = event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR)
        if is_write or event in _MODIFYING_EVENTS:
            raise PermissionError(event)


@cache
def _install_hook() -> None:
    sys.addaudithook(_audit_event)  # a hook cannot be removed


@contextlib.contextmanager
def forbid_writes() -> Iterator[None]:
    """Make writing, renaming or deleting a file, and starting a process, raise in this thread."""
    _install_hook()
    with _is_active.set(True):
        yield
