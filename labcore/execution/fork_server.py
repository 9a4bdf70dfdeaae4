"""A process that imports the libraries once, then forks a kernel for each request.

A kernel inherits this process's memory. The server therefore starts as a new interpreter and
receives only paths: no submission, test input or result passes through it.
"""

import contextlib
import gc
import json
import os
import signal
import sys
import tempfile
import traceback
from pathlib import Path
from typing import NoReturn

lazy import matplotlib.pyplot as plt

from labcore.execution.protocol import FIGURE_DPI, KERNEL_ENVIRONMENT
from labcore.execution.sandbox import Sandbox
from labcore.execution.startup import GC_THRESHOLD, defer_numpy_tools, preload_modules
lazy from labcore.data.datasets import NAMES as DATASET_NAMES
lazy from labcore.data.datasets import load_dataset
lazy from labcore.execution.figure_encoding import encode_figure
lazy from labcore.execution.kernel_app import GradingShell, create_shell, run_kernel
lazy from labcore.workbook.course import load_default_course

# A lazy import that is first resolved after the fork is paid for by every kernel.
PRELOADED_MODULES = """
    psutil resource zmq.utils.garbage
    matplotlib_inline.backend_inline scipy.linalg scipy.spatial.distance labcore.ports
    labcore.demos.rotating
"""


def preload_libraries() -> None:
    """Import what most notebooks use, and render a figure to fill the font and mathtext caches."""
    preload_modules(PRELOADED_MODULES.split())
    load_default_course()
    for name in DATASET_NAMES:
        load_dataset(name)
    figure = plt.figure(figsize=(3, 2))
    figure.add_subplot(projection="3d").scatter([0], [0], [0], marker="*", label="$x_1$")
    figure.legend()
    encode_figure(figure, FIGURE_DPI["screen"])
    plt.close(figure)


def _run_child(shell: GradingShell, request: dict[str, str], sandbox: Sandbox | None) -> NoReturn:
    try:
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)
        home = str(Path(request["connection_file"]).parent)
        # Close the pipes to the parent. Startup errors go to the log file.
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
        os.dup2(os.open(request["log_file"], os.O_WRONLY | os.O_CREAT), 2)
        os.chdir(request["working_directory"])
        if sandbox:
            os.environ.clear()
            os.environ.update(KERNEL_ENVIRONMENT, HOME=home, TMPDIR=home, LANG="C.UTF-8")
            tempfile.tempdir = home
            sandbox.restrict_process(request["writable_directory"], home)
        run_kernel(shell, Path(request["connection_file"]), Path(request["writable_directory"]))
    except BaseException:
        traceback.print_exc(file=sys.__stderr__)
    finally:
        os._exit(1)


def serve_requests(mode: str, figure_quality: str, temporary_directory: str) -> None:
    """Fork a kernel for each JSON line on stdin, and print its process id."""
    gc.disable()  # before the lazy imports
    with contextlib.redirect_stdout(sys.stderr):
        defer_numpy_tools()
        shell = create_shell(Path(temporary_directory), figure_quality)
        preload_libraries()
        shell.run_cell("pass")  # IPython imports and compiles on its first cell
    sandbox = Sandbox() if mode == "sandboxed" else None
    gc.freeze()  # or each kernel's first collection would copy every page
    gc.set_threshold(GC_THRESHOLD)  # a kernel is short-lived, and collecting often only slows it
    gc.enable()
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # reap the kernels automatically
    try:
        for line in sys.stdin:
            if (pid := os.fork()) == 0:
                _run_child(shell, json.loads(line), sandbox)
            print(pid, flush=True)
    finally:
        # stdin closes however the parent exits. The kernels are in this process group.
        os.killpg(os.getpid(), signal.SIGKILL)


if __name__ == "__main__":
    serve_requests(*sys.argv[1:])
