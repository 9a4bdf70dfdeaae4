"""Start one kernel through jupyter_client."""

import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil
import zmq
from jupyter_client.kernelspec import KernelSpec, KernelSpecManager
from jupyter_client.manager import KernelManager
from jupyter_client.provisioning import LocalProvisioner

from labcore.execution.launcher import Launcher

MAX_MESSAGE_BYTES = 32 * 2**20
LOG_NAME = "kernel.log"


def is_running(process: psutil.Process) -> bool:
    """Return whether `process` exists and is not a zombie."""
    try:
        return bool(process.is_running() and process.status() != psutil.STATUS_ZOMBIE)
    except psutil.Error:
        return False


class _ForkedProcess:
    """A child of the fork server, with the part of `Popen` that `LocalProvisioner` uses."""

    stdin = stdout = stderr = None

    def __init__(self, pid: int) -> None:
        self._process = psutil.Process(pid)

    def poll(self) -> int | None:
        return None if is_running(self._process) else 0

    def wait(self) -> int:
        while self.poll() is None:
            time.sleep(0.002)
        return 0

    def send_signal(self, number: int) -> None:
        with suppress(psutil.NoSuchProcess):
            self._process.send_signal(number)


class _ForkProvisioner(LocalProvisioner):
    """Requests a kernel from the fork server instead of starting a new interpreter."""

    launcher: Launcher
    writable_directory: Path

    async def launch_kernel(self, cmd: list[str], **kwargs: Any) -> Any:
        connection_file = self.parent.connection_file  # type: ignore[union-attr]
        self.pid = self.launcher.fork_kernel(
            connection_file=connection_file,
            log_file=str(Path(connection_file).with_name(LOG_NAME)),
            writable_directory=str(self.writable_directory),
            working_directory=kwargs["cwd"],
        )
        self.process = _ForkedProcess(self.pid)  # type: ignore[assignment]
        return self.connection_info


class _FixedSpecManager(KernelSpecManager):
    """Selects `kernel_app` in this interpreter, whichever kernels are installed."""

    def get_kernel_spec(self, kernel_name: str) -> KernelSpec:
        module = "labcore.execution.kernel_app"
        return KernelSpec(argv=[sys.executable, "-P", "-m", module, "{connection_file}"])


def start_kernel(
    launcher: Launcher, home: Path, writable_directory: Path, working_directory: Path
) -> KernelManager:
    """Start a kernel, which if sandboxed can write only in `home` and `writable_directory`."""
    context: zmq.Context = zmq.Context()
    context.setsockopt(zmq.RECONNECT_IVL, 5)  # the default delays each start by 100 ms
    context.setsockopt(zmq.MAXMSGSIZE, MAX_MESSAGE_BYTES)
    context.setsockopt(zmq.RCVHWM, 16)
    manager = KernelManager(
        kernel_spec_manager=_FixedSpecManager(),
        connection_file=str(home / "kernel.json"),
        context=context,
    )
    if launcher.mode != "spawned":
        manager.transport, manager.cache_ports = "ipc", False
        manager.ip = str(home / "k")
        provisioner = _ForkProvisioner(kernel_spec=manager.kernel_spec, parent=manager)
        provisioner.launcher, provisioner.writable_directory = launcher, writable_directory
        manager.provisioner = provisioner
    with (home / LOG_NAME).open("wb") as log:
        manager.start_kernel(
            extra_arguments=[launcher.figure_quality, str(writable_directory)],
            cwd=str(working_directory),
            env=launcher.build_environment(),
            stdout=log,
            stderr=log,
        )
    return manager
