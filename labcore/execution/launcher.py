"""The fork server's client and the worker threads of one run.

This module has no heavy imports, so the server loads its libraries while the parent loads its own.
"""

import json
import os
import signal
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import suppress
from pathlib import Path
from typing import Literal, Self

from labcore.execution.protocol import KERNEL_ENVIRONMENT, FigureQuality
from labcore.locale import format_text

type LaunchMode = Literal["sandboxed", "forked", "spawned"]

# Python and matplotlib locate their files by these. A sandboxed kernel clears them after the fork.
INHERITED_VARIABLES = """
    HOME XDG_CACHE_HOME MPLCONFIGDIR PYTHONHOME PYTHONPATH PYTHONUSERBASE PYTHONNOUSERSITE
    LD_LIBRARY_PATH
"""
MAX_TEMPORARY_PATH_LENGTH = 60  # a Unix socket's full path must fit in 107 bytes


class RunCancelled(BaseException):
    """Raised in a worker thread once `Launcher.stop_event` is set, such as after Ctrl-C."""


def can_fork() -> bool:
    """Return whether kernels can be forked. macOS has `fork`, but it is unsafe there."""
    return sys.platform == "linux" and hasattr(os, "fork")


def create_startup_error(log_path: Path) -> OSError:
    """Return the error for a process that failed to start, with the end of its log."""
    log = log_path.read_text(errors="replace")[-2000:]
    return OSError(
        format_text("The Python kernel failed to start. Check the installation.\n{log}", log=log)
    )


class Launcher:
    """A context manager that owns the fork server and a temporary directory.

    Attributes:
        mode: "forked" kernels come from the fork server, and "sandboxed" ones then enter the
            sandbox. Each "spawned" kernel is a new interpreter.
        figure_quality: The resolution of the kernels' figures.
        temporary_directory: Removed on exit.
        stop_event: Set to cancel the running jobs.
    """

    def __init__(self, mode: LaunchMode, figure_quality: FigureQuality) -> None:
        self.mode, self.figure_quality = mode, figure_quality
        is_too_long = len(os.fsencode(tempfile.gettempdir())) > MAX_TEMPORARY_PATH_LENGTH
        self._directory = tempfile.TemporaryDirectory(
            prefix="labcore-",
            dir="/tmp" if is_too_long and mode != "spawned" else None,
            ignore_cleanup_errors=True,
        )
        self.temporary_directory = Path(self._directory.name)
        self.stop_event = threading.Event()
        self._log_path = self.temporary_directory / "fork_server.log"
        self._lock = threading.Lock()
        self._server: subprocess.Popen[str] | None = None

    def build_environment(self) -> dict[str, str]:
        """Return the environment variables of the fork server or of a spawned kernel."""
        if self.mode != "sandboxed":
            return {**os.environ, **KERNEL_ENVIRONMENT}
        names = INHERITED_VARIABLES.split()
        inherited = {name: os.environ[name] for name in names if name in os.environ}
        return {**inherited, **KERNEL_ENVIRONMENT, "LANG": "C.UTF-8", "PATH": os.defpath}

    def start_fork_server(self) -> None:
        """Start the server, if the mode has one, without waiting for it to load its libraries."""
        if self._server or self.mode == "spawned":
            return
        arguments = self.mode, self.figure_quality, str(self.temporary_directory)
        with self._log_path.open("wb") as log:
            self._server = subprocess.Popen(
                [sys.executable, "-P", "-m", "labcore.execution.fork_server", *arguments],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                text=True,
                env=self.build_environment(),
                start_new_session=True,
            )

    def fork_kernel(self, **paths: str) -> int:
        """Return the process id of a new kernel. `fork_server` defines the keys of `paths`."""
        request = json.dumps(paths)
        with self._lock:
            for _ in range(2):  # the system or unsandboxed code may have killed the server
                if self.stop_event.is_set():
                    raise RunCancelled
                self.start_fork_server()
                assert self._server and self._server.stdin and self._server.stdout
                with suppress(BrokenPipeError, ValueError):
                    print(request, file=self._server.stdin, flush=True)
                    return int(self._server.stdout.readline())
                self._stop_fork_server()
            raise create_startup_error(self._log_path)

    def _stop_fork_server(self) -> None:
        if self._server:
            with suppress(ProcessLookupError):
                os.killpg(self._server.pid, signal.SIGKILL)
            with suppress(BrokenPipeError), self._server:  # closes the pipes and waits
                self._server = None

    def run_jobs[Job, Result](
        self, function: Callable[[Job], Result], jobs: Iterable[Job]
    ) -> Generator[Result]:
        """Call `function` on each job, in threads, and yield the results as they complete."""
        # The extra kernel uses a core while another starts, exits or waits for this process.
        with ThreadPoolExecutor((os.process_cpu_count() or 1) + 1) as pool:
            try:
                for future in as_completed([pool.submit(function, job) for job in jobs]):
                    yield future.result()
            except BaseException:
                self.stop_event.set()
                pool.shutdown(cancel_futures=True)
                raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop_event.set()
        self._stop_fork_server()
        with suppress(RecursionError):  # a student's directories may be nested to any depth
            self._directory.cleanup()
