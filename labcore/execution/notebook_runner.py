"""Run a notebook's cells so that a failure affects only the failing cell.

If a cell kills its kernel, a new kernel replays the preceding cells and continues after it.
"""

import json
from functools import partial
from pathlib import Path
from typing import Any, Self

from jupyter_core.utils import ensure_event_loop

from labcore.execution.cell_result import CellError, CellResult, Failure
from labcore.execution.kernel_clock import Usage
from labcore.execution.kernel_monitor import MonitoredKernel
from labcore.execution.launcher import Launcher
from labcore.execution.nbval_adapter import execute_cell
from labcore.execution.protocol import PROBE_MAGIC
from labcore.execution.staging import require_free_space

MAX_FULL_TIMEOUTS = 3  # after this many timeouts, later cells get a shorter one


def get_notebook_timeout(cell_timeout: float) -> float:
    """Return the CPU seconds allowed for all of a notebook's cells, and again for its checks."""
    return 10 * cell_timeout + 30


class NotebookRunner:
    """A context manager that holds one notebook's kernel, and restarts it when it dies.

    Args:
        launcher: Starts the kernels.
        writable_directory: The directory tree that a sandboxed kernel may read and write.
        working_directory: The kernel's working directory, inside `writable_directory`.
        timeout: Seconds of CPU time allowed per cell.

    Attributes:
        is_reproducible: False once the wall-clock backstop or a failed restart has cost a cell.
    """

    def __init__(
        self, launcher: Launcher, writable_directory: Path, working_directory: Path, timeout: float
    ) -> None:
        self._start_kernel = partial(
            MonitoredKernel, launcher, writable_directory, working_directory
        )
        self._working_directory, self._timeout = working_directory, timeout
        self._history: list[str] = []
        self._timeout_count = 0
        self._temporary_directory = launcher.temporary_directory
        self.is_reproducible = True
        self._kernel = self._start_kernel()
        self.reset_deadline()

    def reset_deadline(self) -> None:
        """Restart the notebook's overall timeout."""
        self._usage, self._notebook_timeout = Usage(), get_notebook_timeout(self._timeout)

    def _is_past_deadline(self) -> bool:
        self.is_reproducible &= not self._usage.exceeds_backstop(self._notebook_timeout)
        return self._usage.exceeds_timeout(self._notebook_timeout)

    def _get_cell_timeout(self) -> float:
        # Many cells may call the same infinite loop, and must not use up the notebook's timeout.
        if self._timeout_count < MAX_FULL_TIMEOUTS:
            return self._timeout
        return min(self._timeout, max(self._timeout / 5, 2))

    def _execute_cell(self, source: str, timeout: float) -> CellResult:
        kernel = self._kernel
        outputs = execute_cell(kernel, source, timeout)
        self._usage += kernel.request_usage
        if kernel.request_failed or kernel.exit_reason:
            require_free_space(self._temporary_directory)
        name = text = line = ""
        if errors := [output for output in outputs if output.output_type == "error"]:
            # A cell continues after an exception. Its first is the cause, unless one ended it.
            has_ended = kernel.timed_out or errors[-1].ename == "MemoryError"
            output = errors[-1 if has_ended else 0]
            name, text, line = output.ename, output.evalue, next(iter(output.traceback), "")
        if (name == "MemoryError" or kernel.timed_out) and kernel.is_low_on_memory():
            kernel.kill_processes(CellError(Failure.MEMORY_ERROR))
        if kernel.timed_out:
            self._timeout_count += 1
            self.is_reproducible &= not kernel.request_usage.exceeds_backstop(timeout)
            return CellResult(outputs, CellError(Failure.TIMEOUT, timeout), line)
        if kernel.exit_reason:
            return CellResult(outputs, kernel.exit_reason)
        if name == "StdinNotImplementedError":
            return CellResult(outputs, CellError(Failure.INPUT_REQUESTED), line)
        if kernel.request_failed:
            failure = Failure.EXCEPTION if name else Failure.UNKNOWN_ERROR
            error = CellError(failure, exception_name=name, exception_text=text)
            return CellResult(outputs, error, line)
        return CellResult(outputs)

    def _restart_dead_kernel(self) -> None:
        """Replay the history in a new kernel, dropping each cell that now kills or blocks it."""
        while self._kernel.exit_reason and not self._is_past_deadline():
            try:
                self._working_directory.mkdir(parents=True, exist_ok=True)  # a cell may remove it
                new_kernel = self._start_kernel()
            except OSError:
                require_free_space(self._temporary_directory)
                self.is_reproducible, self._notebook_timeout = False, -1
                return
            self._kernel.close()
            self._kernel = new_kernel
            for index, source in enumerate(self._history):
                self._execute_cell(source, self._timeout)
                if new_kernel.exit_reason or new_kernel.timed_out:
                    del self._history[index]
                elif not self._is_past_deadline():
                    continue
                new_kernel.kill_processes()
                break

    def run_cell(self, source: str, store_history: bool = True) -> CellResult:
        """Run `source`. With `store_history`, a restarted kernel replays it."""
        self._restart_dead_kernel()
        if self._is_past_deadline() or self._kernel.exit_reason:
            limit = get_notebook_timeout(self._timeout)
            return CellResult(error=CellError(Failure.NOTEBOOK_TIMEOUT, limit))
        result = self._execute_cell(source, self._get_cell_timeout())
        if store_history and not (self._kernel.exit_reason or self._kernel.timed_out):
            self._history.append(source)
        return result

    def run_probe(self, requests: list[dict[str, Any]]) -> tuple[Any, CellResult]:
        """Return the kernel's untrusted JSON replies to `requests`, and the probe cell's result."""
        result = self.run_cell(f"%%{PROBE_MAGIC}\n{json.dumps(requests)}", store_history=False)
        try:
            return json.loads(self._kernel.outputs.replies), result
        except ValueError, RecursionError:
            return [], result

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._kernel.close()
        ensure_event_loop().close()  # jupyter_client opens one per thread, and never closes it
