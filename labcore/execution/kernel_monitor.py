"""The parent's handle on a kernel: it collects sanitized output and enforces resource limits."""

import shutil
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil
import zmq

from labcore.execution.cell_result import CellError, Failure
from labcore.execution.kernel_clock import KernelClock, Usage
from labcore.execution.launcher import Launcher, RunCancelled, create_startup_error
from labcore.execution.outputs import OutputBuffer
from labcore.execution.provisioner import LOG_NAME, is_running, start_kernel
from labcore.execution.staging import require_free_space

MAX_MEMORY_BYTES = 2 * 2**30
MAX_WRITTEN_BYTES = 2**30
STARTUP_TIMEOUT = 120  # CPU seconds; the first start compiles bytecode and builds the font cache
INTERRUPT_TIMEOUT = 1  # CPU seconds
POLL_INTERVAL = 0.05  # seconds

_CRASH = CellError(Failure.KERNEL_CRASH)


class MonitoredKernel:
    """A running kernel that is not trusted.

    Attributes:
        client: Sends requests to the kernel.
        outputs: The outputs of the last request.
        clock: The time that the kernel has used since it started.
        request_usage: The time that the last request used.
        timed_out: Whether the last request exceeded its timeout.
        request_failed: Whether the kernel reported an error for the last request.
        exit_reason: Why the kernel's process ended, or None while it runs.
    """

    def __init__(
        self, launcher: Launcher, writable_directory: Path, working_directory: Path
    ) -> None:
        self._launcher = launcher
        self._home = Path(tempfile.mkdtemp(dir=launcher.temporary_directory))
        self._manager = start_kernel(launcher, self._home, writable_directory, working_directory)
        self._process = psutil.Process(self._manager.provisioner.pid)  # type: ignore[union-attr]
        self.client = self._manager.client(context=self._manager.context)
        self.client.start_channels(stdin=False, hb=False, control=False)
        self._poller = zmq.Poller()
        for channel in (self.client.shell_channel, self.client.iopub_channel):
            self._poller.register(channel.socket, zmq.POLLIN)
        self.exit_reason: CellError | None = None
        self.outputs = OutputBuffer()
        self.clock, self.request_usage = KernelClock(), Usage()
        try:
            self._wait_for_startup()
        except BaseException:
            self.close()
            raise

    def _wait_for_startup(self) -> None:
        self._begin_request(self.client.kernel_info())
        self._receive_messages(STARTUP_TIMEOUT)
        if self._has_replied:
            self._initial_virtual_size = self._process.memory_info().vms
            return
        require_free_space(self._home)
        raise create_startup_error(self._home / LOG_NAME)

    def _begin_request(self, request_id: str) -> None:
        self._request_id = request_id
        self._has_replied = self._is_idle = self.timed_out = self.request_failed = False
        self.outputs.begin_cell()

    def _receive_message(self, socket: zmq.Socket) -> None:
        frames = socket.recv_multipart()
        with suppress(Exception):  # the student's code can send arbitrary bytes
            session = self.client.session
            _, parts = session.feed_identities(frames)
            # The signature is not verified, since the student's code has the key.
            header, parent_header, _, content = map(session.unpack, parts[1:5])
            if parent_header.get("msg_id") != self._request_id:
                return
            if socket is self.client.shell_channel.socket:
                self._has_replied, self.request_failed = True, content["status"] != "ok"
            elif header["msg_type"] == "status":
                self._is_idle = content["execution_state"] == "idle"
            else:
                self.outputs.add_message(header["msg_type"], content)

    def _receive_messages(self, timeout: float) -> Usage:
        """Receive until the request completes, the kernel exits or it has used `timeout` seconds.

        Returns:
            The time that the kernel used meanwhile.
        """
        clock, sample_time = self.clock, time.monotonic()
        start = clock.usage
        while not (self._has_replied and self._is_idle) and not self.exit_reason:
            if (clock.usage - start).exceeds_timeout(timeout):
                break
            if time.monotonic() >= sample_time + POLL_INTERVAL:
                clock.sample_processes(self._list_processes())
                self._enforce_resource_limits()
                sample_time = time.monotonic()
            for socket, _ in self._poller.poll(int(1000 * POLL_INTERVAL)):
                self._receive_message(socket)
        clock.sample_cpu_time([self._process])  # listing its children takes longer than a cell
        return clock.usage - start

    def _list_processes(self) -> list[psutil.Process]:
        processes = [self._process]
        if self._launcher.mode != "sandboxed":  # the sandbox forbids child processes
            with suppress(psutil.Error):
                processes += self._process.children(recursive=True)
        return processes

    def _enforce_resource_limits(self) -> None:
        if self._launcher.stop_event.is_set():
            raise RunCancelled
        if not is_running(self._process):
            self.exit_reason = _CRASH
        with suppress(psutil.Error):
            if self._process.status() == psutil.STATUS_STOPPED:  # its clock would never advance
                self._process.resume()
            resident_size = sum(process.memory_info().rss for process in self._list_processes())
            if resident_size > MAX_MEMORY_BYTES:
                self.kill_processes(CellError(Failure.MEMORY_LIMIT, MAX_MEMORY_BYTES / 2**30))
            elif psutil.LINUX and self._process.io_counters().write_chars > MAX_WRITTEN_BYTES:
                self.kill_processes(CellError(Failure.DISK_LIMIT, MAX_WRITTEN_BYTES / 2**30))

    def wait_for_reply(self, request_id: str, timeout: float) -> None:
        """Collect the outputs of the request for at most `timeout` seconds of CPU time."""
        self._begin_request(request_id)
        self.request_usage = self._receive_messages(timeout)
        self.timed_out = not (self._has_replied or self.exit_reason)

    def interrupt_cell(self) -> None:
        """Interrupt the running cell, and kill the kernel if the cell does not stop."""
        self._manager.interrupt_kernel()
        self._receive_messages(INTERRUPT_TIMEOUT)
        if not self._has_replied:
            self.kill_processes()

    def is_low_on_memory(self) -> bool:
        """Return whether the kernel has grown so much that a correct cell could hit the limit."""
        with suppress(psutil.Error):
            growth = self._process.memory_info().vms - self._initial_virtual_size
            return bool(growth > MAX_MEMORY_BYTES / 2)
        return False

    def kill_processes(self, reason: CellError = _CRASH) -> None:
        """Kill the kernel and its children. The first `reason` becomes `exit_reason`."""
        self.exit_reason = self.exit_reason or reason
        for process in self._list_processes():
            with suppress(psutil.Error):
                process.kill()

    def close(self) -> None:
        """Kill the kernel, and release its sockets and home directory."""
        self.kill_processes()
        self._manager.provisioner.process.wait()  # type: ignore[union-attr]
        self.client.stop_channels()
        self._manager.shutdown_kernel(now=True)
        self._manager.context.destroy(linger=0)
        with suppress(RecursionError):
            shutil.rmtree(self._home, ignore_errors=True)
