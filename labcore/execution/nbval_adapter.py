"""The adapter of nbval's undocumented classes. `test_nbval_adapter.py` tests its assumptions."""

import threading
from collections import defaultdict
from functools import cache
from pathlib import Path
from queue import Empty
from typing import Any, TypeIs

import pytest
from nbformat import NotebookNode
from nbval.kernel import RunningKernel
from nbval.plugin import IPyNbCell, IPyNbFile

lazy from labcore.execution.kernel_monitor import MonitoredKernel

_IDLE_MESSAGE = frozendict(msg_type="status", content={"execution_state": "idle"})
_PATH = Path(__file__)
_session_lock = threading.Lock()


class _KernelAdapter(RunningKernel):
    """Presents a `MonitoredKernel` to nbval, for the duration of one cell.

    nbval's own class buffers unlimited output until the reply arrives, waits for the full timeout
    on a dead kernel, and trusts every message. This one replays the monitor's sanitized copy.
    """

    def __init__(self, kernel: MonitoredKernel) -> None:
        self._kernel, self.kc = kernel, kernel.client

    def is_alive(self) -> bool:
        return self._kernel.exit_reason is None

    def await_reply(self, msg_id: str, timeout: float) -> None:
        self._parent_header = {"msg_id": msg_id}
        self._kernel.wait_for_reply(msg_id, timeout)
        if self._kernel.timed_out:
            raise Empty

    def interrupt(self) -> None:
        self._kernel.interrupt_cell()

    def get_message(self, stream: str, timeout: float | None = None) -> dict[str, Any]:
        messages = self._kernel.outputs.messages
        message = messages.pop(0) if messages else _IDLE_MESSAGE
        return {**message, "parent_header": self._parent_header}


@cache
def _create_pytest_session(cell_timeout: float) -> pytest.Session:
    """Return the parent node of nbval's items, with no other plugin and no user configuration."""
    options = ["-p", "nbval.plugin", "--nbval-lax", f"--nbval-cell-timeout={cell_timeout}"]
    options += ["--disable-plugin-autoload", "--noconftest", "--capture=no", "--assert=plain"]
    options += ["-c", str(_PATH.with_name("pytest.ini"))]
    return pytest.Session.from_config(pytest.Config.fromdictargs({}, options))


def is_cell_item(node: object) -> TypeIs[IPyNbCell]:
    """Return whether `node` is nbval's test item for a cell."""
    return isinstance(node, IPyNbCell)


def create_cell_item(collector: IPyNbFile, name: str, source: str, index: int = 0) -> IPyNbCell:
    """Return a test item that runs `source` in the kernel of `collector`, and allows errors."""
    cell = NotebookNode(source=source, execution_count=None, outputs=[])
    options = defaultdict(bool, check_exception=True)
    return IPyNbCell.from_parent(collector, name=name, cell_num=index, cell=cell, options=options)


def execute_cell(kernel: MonitoredKernel, source: str, timeout: float) -> list[NotebookNode]:
    """Run `source` as an nbval test item, and return its outputs.

    An exception in the cell, or an interrupt after `timeout` seconds, becomes an error output.
    """
    with _session_lock:
        collector = IPyNbFile.from_parent(
            _create_pytest_session(timeout), path=_PATH, name="notebook", nodeid="notebook"
        )
    collector.kernel = _KernelAdapter(kernel)
    # The student's stored outputs, tags and nbval markers must have no effect.
    item = create_cell_item(collector, "cell", source)
    item.runtest()
    return item.test_outputs
