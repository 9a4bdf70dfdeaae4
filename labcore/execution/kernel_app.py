"""The kernel that runs a student's cells: ipykernel's shell without its interactive features.

It starts by `python -m`, or by `run_kernel` in a child of the fork server.
"""

import builtins
import getpass
import importlib.util
import itertools
import json
import linecache
import os
import random
import sys
import traceback
from functools import partial
from pathlib import Path
from types import ModuleType
from typing import Any, NoReturn

import numpy as np
from ipykernel.zmqshell import ZMQInteractiveShell
from IPython.core.error import StdinNotImplementedError
from matplotlib.figure import Figure
from traitlets.config import Config
lazy from ipykernel.parentpoller import ParentPollerUnix, ParentPollerWindows

from labcore.execution import private_api
from labcore.execution.figure_encoding import encode_figure
from labcore.execution.kernel_channels import (
    OutputSession,
    Request,
    TruncatingStream,
    bind_sockets,
    serve_cells,
)
from labcore.execution.kernel_files import PathRedirector, record_opened_files
from labcore.execution.protocol import (
    FIGURE_DPI,
    MAX_STREAM_LENGTH,
    PROBE_MAGIC,
    REPLIES_MIME_TYPE,
)
from labcore.locale import format_text
from labcore.plots import display
from labcore.workbook.batch import is_fatal_error  # also loads `session` before any timeout runs
from labcore.workbook.locations import PACKAGE_ROOT

PROBE_CODE = compile((PACKAGE_ROOT / "workbook/probe.py").read_bytes(), "<probe>", "exec")


class GradingShell(ZMQInteractiveShell):
    probe_requests = ""  # the JSON text of the last probe cell
    _has_display_error = False

    def execute_request(self, request: Request) -> bool:
        """Run the cell of an `execute_request`, and return whether it raised no error."""
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, TruncatingStream):
                stream.remaining_length = MAX_STREAM_LENGTH
        self.set_parent(request)
        self._has_display_error = False
        source = request["content"]["code"]
        if source.startswith(f"%%{PROBE_MAGIC}\n"):  # tokenizing its arrays would take long
            self.probe_requests = source.partition("\n")[2]
            source = f"%{PROBE_MAGIC}"
        return self.run_cell(source).success and not self._has_display_error

    def should_run_async(self, raw_cell: str, **kwargs: Any) -> bool:
        """Skip the trial compilation of a cell that has no asynchronous keyword."""
        has_keyword = "await" in raw_cell or "async" in raw_cell
        return has_keyword and super().should_run_async(raw_cell, **kwargs)

    async def run_code(self, code_obj: Any, result: Any = None, *, async_: bool = False) -> bool:
        """Run a top-level statement, and return whether to skip the rest of its cell.

        An exception, such as from an unused import, costs only its own statement.
        """
        has_raised = await super().run_code(code_obj, result, async_=async_)
        return has_raised and is_fatal_error(getattr(result, "error_in_exec", None))

    def showtraceback(self, exc_tuple: Any = None, *args: Any, **kwargs: Any) -> None:
        """Publish a two-line traceback: the student's innermost line, then the error."""
        _, error, trace = exc_tuple or sys.exc_info()
        kind = type(error)
        self._has_display_error |= self.displayhook.is_active
        line = (error.text or "") if isinstance(error, SyntaxError) else ""
        for frame, number in traceback.walk_tb(trace):
            if frame.f_globals is self.user_ns:
                line = linecache.getline(frame.f_code.co_filename, number)
        if line.lstrip().startswith("get_ipython()."):  # IPython's translation of a magic
            line = ""
        text = error.msg if isinstance(error, SyntaxError) else str(error)
        private_api.publish_error(self, kind, text, [line.strip(), f"{kind.__name__}: {text}"])

    def showsyntaxerror(self, *args: Any, **kwargs: Any) -> None:
        self.showtraceback()

    def show_usage_error(self, exc: Exception) -> None:
        private_api.publish_error(self, type(exc), str(exc), ["", str(exc)])

    def ask_exit(self) -> None:
        """Ignore `exit()`, so that the later cells still run."""

    def enable_matplotlib(self, gui: str | None = None) -> Any:
        """Use the inline backend, whichever `gui` is requested."""
        return super().enable_matplotlib("inline")

    def enable_gui(self, gui: Any = None) -> None:
        """Start no event loop."""


class HiddenModuleFinder:
    """An import hook that hides a preloaded submodule until it is imported, as in JupyterLab.

    Otherwise `import matplotlib` alone would make `matplotlib.pyplot` work.
    """

    def __init__(self, name: str) -> None:
        package, _, attribute = name.rpartition(".")
        self.name, self.module = name, sys.modules.pop(name)
        delattr(sys.modules[package], attribute)

    def find_spec(self, name: str, *_: object) -> Any:
        return importlib.util.spec_from_loader(name, self) if name == self.name else None  # type: ignore[arg-type]

    def create_module(self, _: object) -> ModuleType:
        return self.module

    def exec_module(self, _: ModuleType) -> None:
        """Do nothing, since the module has already been executed."""


def _seed_generators() -> None:
    """Make unseeded draws reproducible, so that regrading gives the same marks."""
    random.seed(0)
    np.random.seed(0)
    private_api.seed_numpy_entropy(0)


def _configure_screen_figures(shell: Any, dpi: int) -> None:
    """Render figures at `dpi`, and skip widgets, which are not the student's work."""
    display.STORED_DPI = dpi
    formatter = shell.display_formatter
    formatter.formatters["image/png"].for_type(Figure, partial(encode_figure, dpi=dpi))
    widget = "ipywidgets.widgets.widget.Widget"
    formatter.ipython_display_formatter.for_type(widget, lambda _: None)


def _record_figure_ids(shell: Any) -> None:
    """Add a `figure_id` to each image's metadata, since two renderings of a figure can differ."""
    formatter, figure_ids = shell.display_formatter.formatters["image/png"], itertools.count()
    encode = formatter.lookup_by_type(Figure)

    def format_figure(figure: Figure) -> tuple[object, dict[str, int]] | None:
        figure_id = vars(figure).setdefault("_labcore_id", next(figure_ids))
        return (png, {"figure_id": figure_id}) if (png := encode(figure)) else None

    formatter.for_type(Figure, format_figure)


def _register_probe_magic(shell: GradingShell) -> None:
    # Bound now, since the student's code may patch these.
    publish, loads, dumps = shell.display_pub.publish, json.loads, json.dumps

    def run_probe(_: str) -> None:
        requests = shell.probe_requests
        namespace: dict[str, Any] = {"__name__": "probe"}
        exec(PROBE_CODE, namespace)
        publish(
            {REPLIES_MIME_TYPE: dumps(namespace["answer_requests"](shell.user_ns, loads(requests)))}
        )

    shell.register_magic_function(run_probe, "line", PROBE_MAGIC)


def _skip_shell_command(command: str) -> None:
    print(format_text("Not run while checking: {command}", command=command))


def _refuse_input(*args: object, **kwargs: object) -> NoReturn:
    raise StdinNotImplementedError


def create_shell(ipython_directory: Path, figure_quality: str) -> GradingShell:
    """Return the shell, which has no thread and no socket, so that kernels can be forked from it.

    The user's IPython configuration is not read, since it would make results machine-dependent.
    """
    dpi = FIGURE_DPI[figure_quality]
    config = Config()
    config.HistoryManager.enabled = False
    config.InlineBackend.print_figure_kwargs = {"bbox_inches": "tight", "dpi": dpi}
    shell = GradingShell.instance(config=config, ipython_dir=str(ipython_directory))
    shell.db = {}  # `%cd` and `%store` would write to the directory that all kernels share
    shell.display_pub.session = shell.displayhook.session = OutputSession()
    # A `!pip install` at the top of a cell must neither run nor stop the imports below it.
    shell.system = _skip_shell_command  # type: ignore[method-assign]
    shell.enable_matplotlib()
    if figure_quality == "screen":
        _configure_screen_figures(shell, dpi)
    _record_figure_ids(shell)
    _register_probe_magic(shell)
    builtins.input = getpass.getpass = _refuse_input
    return shell


def run_kernel(shell: GradingShell, connection_file: Path, writable_directory: Path) -> NoReturn:
    """Serve requests on the sockets of `connection_file` until the process is killed."""
    output_session = shell.display_pub.session
    shell_socket = bind_sockets(output_session, connection_file)
    shell.display_pub.pub_socket = shell.displayhook.pub_socket = output_session.iopub_socket
    sys.stdout, sys.stderr = (
        TruncatingStream(output_session, name) for name in ("stdout", "stderr")
    )
    shell.ast_transformers.append(PathRedirector(Path.cwd()))
    record_opened_files(writable_directory)
    _seed_generators()
    sys.meta_path.insert(0, HiddenModuleFinder("matplotlib.pyplot"))
    sys.path.append("")  # last, so that the student's modules cannot shadow a library
    serve_cells(output_session, shell_socket, shell.execute_request)


def _run_spawned_kernel(connection_file: str, figure_quality: str, writable_directory: str) -> None:
    # These end the kernel with its parent. On Windows, an interrupt also arrives by the poller.
    parent = int(os.environ["JPY_PARENT_PID"])
    if sys.platform == "win32":
        ParentPollerWindows(int(os.environ["JPY_INTERRUPT_EVENT"]), parent).start()
    else:
        ParentPollerUnix(parent).start()
    shell = create_shell(Path(connection_file).parent, figure_quality)
    run_kernel(shell, Path(connection_file), Path(writable_directory))


if __name__ == "__main__":
    _run_spawned_kernel(*sys.argv[1:])
