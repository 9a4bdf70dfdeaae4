"""The time that a kernel has used, in measures that load, a pause or a suspend do not advance."""

import time
from contextlib import suppress
from dataclasses import dataclass
from typing import Self

import psutil

MAX_SAMPLE_SECONDS = 0.1  # a longer gap between samples means that this process was not running
BLOCKED_TIME_FACTOR = 3


@dataclass(frozen=True)
class Usage:
    """Seconds of a kernel's time.

    Attributes:
        cpu: CPU time, which the limits count.
        blocked: Wall-clock time in which it did not ask for a CPU, as in `sleep` or a deadlock.
    """

    cpu: float = 0
    blocked: float = 0

    def __add__(self, other: Self) -> Usage:
        return Usage(self.cpu + other.cpu, self.blocked + other.blocked)

    def __sub__(self, other: Self) -> Usage:
        return Usage(self.cpu - other.cpu, self.blocked - other.blocked)

    def exceeds_backstop(self, timeout: float) -> bool:
        """Return whether the blocked time is over the wall-clock backstop of `timeout`."""
        return self.blocked > BLOCKED_TIME_FACTOR * timeout

    def exceeds_timeout(self, timeout: float) -> bool:
        """Return whether the CPU time is over `timeout`, or the blocked time over its backstop."""
        return self.cpu > timeout or self.exceeds_backstop(timeout)


def _is_runnable(process: psutil.Process) -> bool:
    """Return whether a thread of the Linux `process` runs, or waits for a CPU or the disk."""
    states = (psutil.STATUS_RUNNING, psutil.STATUS_DISK_SLEEP)
    return process.status() in states or any(
        psutil.Process(thread.id).status() in states for thread in process.threads()
    )


class KernelClock:
    """Accumulates the `usage` of one kernel from samples."""

    def __init__(self) -> None:
        self.usage = Usage()
        self._cpu_seconds: dict[int, float] = {}  # by process id, retained after an exit
        self._sample_time = time.monotonic()

    def sample_cpu_time(self, processes: list[psutil.Process]) -> None:
        """Update the CPU time from the kernel's `processes`."""
        for process in processes:
            with suppress(psutil.Error):
                self._cpu_seconds[process.pid] = sum(process.cpu_times()[:2])
        self.usage = Usage(sum(self._cpu_seconds.values()), self.usage.blocked)

    def sample_processes(self, processes: list[psutil.Process]) -> None:
        """Update both times. Call it at least every `MAX_SAMPLE_SECONDS` while a request runs."""
        previous_cpu, previous_time = self.usage.cpu, self._sample_time
        self._sample_time = time.monotonic()
        self.sample_cpu_time(processes)
        with suppress(psutil.Error):
            # Other systems do not report whether a process sleeps.
            if psutil.LINUX:
                is_active = any(map(_is_runnable, processes))
            else:
                is_active = self.usage.cpu > previous_cpu
            if not is_active:
                elapsed = min(self._sample_time - previous_time, MAX_SAMPLE_SECONDS)
                self.usage += Usage(blocked=elapsed)
