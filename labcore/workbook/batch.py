"""The kernel's part of a run from the top, in which a failing statement costs only itself."""

from typing import Any

from IPython.core.getipython import get_ipython

from labcore.locale import format_text
from labcore.workbook.history import record_history
from labcore.workbook.session import LATEST_LAB_KEY, FailedCheckError

_undefined_names: list[str] = []


def is_fatal_error(error: BaseException | None) -> bool:
    """Return whether a statement's `error` must end its cell."""
    return isinstance(error, MemoryError) or not isinstance(error, Exception)


def begin_batch_run() -> None:
    """Make the current shell continue a cell after a failing statement, as the grader's does."""
    shell: Any = get_ipython()
    run_code = shell.run_code

    async def run_statement(code: Any, result: Any = None, *, async_: bool = False) -> bool:
        if not await run_code(code, result, async_=async_):
            return False
        error = getattr(result, "error_in_exec", None)
        if isinstance(error, NameError) and error.name:
            _undefined_names.append(error.name)
        return is_fatal_error(error)

    shell.run_code = run_statement
    record_history(shell, "")  # the cells above `open_exercise` count too


def end_batch_run() -> None:
    """Judge every task, whichever check cells the notebook has retained.

    Raises:
        FailedCheckError: `labcore check` would exit with 1.
    """
    shell: Any = get_ipython()
    if (lab := shell.meta.get(LATEST_LAB_KEY)) is None:
        raise FailedCheckError(
            format_text("`open_exercise` has not run. Correct the error in its cell.")
        )
    lab.progress()
    for name in _undefined_names:
        if name in shell.user_ns:
            raise FailedCheckError(
                format_text(
                    "A cell needs `{name}`, which is defined further down. Put the cells in the "
                    "order in which they must run.",
                    name=name,
                )
            )
