"""Keeps the result files up to date from a child process, so that no key waits for them.

The child watches the store, the course and the sheet, and reports each attempt as a line of JSON.
When its standard input closes, because the server has ended or was killed, it publishes once
more.
"""

import json
import math
import os
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import psutil

from labcore.grading.mark_store import open_mark_store
from labcore.grading.pipeline import read_results_course, republish_results
from labcore.grading.sheet_import import SHEET_FILE
from labcore.locale import format_text
from labcore.marking.state import read_modified_time
from labcore.submissions.models import STATE_DIRECTORY
from labcore.workbook.digests import compute_file_digest

POLL_SECONDS = 0.3
MAX_DELAY_SECONDS = 10  # of a publication, while changes keep arriving
RETRY_SECONDS = 5  # after an error, or while a file is in use
LARGE_CLASS_SIZE = 100  # from which the sheet waits for a pause in the marking
SHEET_DELAY_SECONDS = 30


@dataclass(frozen=True)
class Publication:
    """One attempt: the change count and course time that it covers, and why files are stale."""

    change_count: int | None = None
    error: str = ""
    warnings: tuple[str, ...] = ()
    course_time: int = 0


class Republisher:
    """The server's handle of the child process. `publication` is its latest report."""

    def __init__(self, output_directory: Path) -> None:
        self.publication = Publication()
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__, output_directory],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            start_new_session=True,  # closing the terminal does not end the last publication
        )
        self._reader = threading.Thread(target=self._read_reports, daemon=True)
        self._reader.start()

    def _read_reports(self) -> None:
        for line in self._process.stdout or ():
            self.publication = Publication(**json.loads(line))
        if self._process.wait():
            error = format_text("The result files are no longer updated. Restart labcore mark.")
            self.publication = Publication(error=error)

    def close(self) -> None:
        """Wait until the last change is published."""
        with self._process:
            if self._process.stdin:
                self._process.stdin.close()
            self._reader.join()


class _Inputs(NamedTuple):
    """Identifies the state of everything that the result files are computed from."""

    change_count: int
    course_time: int
    sheet_time: int


def _read_inputs(output_directory: Path, course_path: Path | None) -> _Inputs:
    with open_mark_store(output_directory / STATE_DIRECTORY) as store:
        change_count = store.read_change_count()
    times = map(read_modified_time, (course_path, output_directory / SHEET_FILE))
    return _Inputs(change_count, *times)


def _read_exported_sheet_time(output_directory: Path) -> int | None:
    """Return the sheet's modification time, unless it was saved since the latest export."""
    path = output_directory / SHEET_FILE
    with open_mark_store(output_directory / STATE_DIRECTORY) as store:
        modified_time, digest = read_modified_time(path), store.read_sheet_digest()
    return modified_time if modified_time and compute_file_digest(path) == digest else None


def _watch_results(output_directory: Path, is_closing: threading.Event) -> None:
    published = previous = course_path = None
    retry_time, deadline, student_count = math.inf, 0.0, 0
    while True:
        is_last, publication, now = is_closing.is_set(), None, time.monotonic()
        skips_sheet = student_count >= LARGE_CLASS_SIZE and not (is_last or now > retry_time)
        try:
            inputs = _read_inputs(output_directory, course_path)
            is_stale = (
                inputs != published or now > retry_time or (is_last and retry_time < math.inf)
            )
            if not is_stale:
                deadline = now + MAX_DELAY_SECONDS
            elif inputs == previous or now > deadline or is_last:
                course_path = read_results_course(output_directory).path
                published = _read_inputs(output_directory, course_path)
                summary = republish_results(output_directory, skips_sheet=skips_sheet)
                warnings, student_count = summary.warnings, summary.student_count
                if sheet_time := _read_exported_sheet_time(output_directory):
                    published = published._replace(sheet_time=sheet_time)
                error = " ".join(str(each) for each in warnings if each.id == "file_in_use")
                texts = tuple(map(str, warnings))
                publication = Publication(
                    published.change_count, error, texts, published.course_time
                )
            previous = inputs
        except (ValueError, OSError) as exception:
            publication = Publication(error=str(exception))
        if publication:
            sheet_delay = SHEET_DELAY_SECONDS if skips_sheet else math.inf
            retry_time = time.monotonic() + (RETRY_SECONDS if publication.error else sheet_delay)
            deadline = time.monotonic() + MAX_DELAY_SECONDS
            with suppress(OSError):  # the server was killed
                os.write(sys.stdout.fileno(), json.dumps(vars(publication)).encode() + b"\n")
        if is_last:
            return
        is_closing.wait(POLL_SECONDS)


def _run_child(output_directory: Path) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the server ends this process, through stdin
    with suppress(psutil.AccessDenied):  # the priority is lower already
        psutil.Process().nice(getattr(psutil, "BELOW_NORMAL_PRIORITY_CLASS", 10))
    is_closing = threading.Event()

    def wait_for_server_exit() -> None:
        os.read(sys.stdin.fileno(), 1)
        is_closing.set()

    threading.Thread(target=wait_for_server_exit, daemon=True).start()
    _watch_results(output_directory, is_closing)


if __name__ == "__main__":
    _run_child(Path(sys.argv[1]))
