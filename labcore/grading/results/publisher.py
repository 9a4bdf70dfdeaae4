"""Atomic, incremental writes to the results directory, with backups of edited files."""

import sqlite3
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Self

from labcore.files import write_atomically
from labcore.grading.cache import read_state, write_state
from labcore.locale import Message, format_text
from labcore.submissions.models import STATE_DIRECTORY
from labcore.workbook.digests import compute_digest, compute_file_digest

LOCK_TIMEOUT = 600  # seconds
PER_CLASS_DIRECTORIES = ("feedback", "defence", "moodle", "canvas")  # whose files may become stale


@contextmanager
def lock_results(state_directory: Path) -> Iterator[None]:
    """Exclude other publishers, so that older scores never overwrite newer ones.

    The lock is an empty SQLite database: it is portable, and a kill releases it. It is separate
    from the mark store, which stays writable.
    """
    path = state_directory / "publish.lock"
    with closing(sqlite3.connect(path, timeout=LOCK_TIMEOUT, autocommit=True)) as connection:
        try:
            connection.execute("BEGIN EXCLUSIVE")
        except sqlite3.Error as error:
            raise ValueError(
                format_text(
                    "{path} cannot be locked ({error}). End any other labcore process that uses "
                    "these results, and run again.",
                    path=path,
                    error=error,
                )
            ) from error
        yield


class Publisher:
    """Writes result files. Used as a context manager, which saves the manifest of those files.

    Args:
        output_directory: The directory of results.
        context_digest: A digest of the inputs that all files share.
    """

    def __init__(self, output_directory: Path, context_digest: str) -> None:
        self.output_directory = output_directory
        self.state_directory = output_directory / STATE_DIRECTORY
        self.warnings: list[Message] = []
        self._context_digest = context_digest
        # By relative path: the digests of the file's inputs and of its content.
        self._manifest = read_state(self.state_directory / "published.json")
        self._current_names: set[str] = set()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        write_state(self.state_directory / "published.json", self._manifest)

    def publish_file(self, name: str, inputs: object, render: Callable[[], bytes]) -> bool:
        """Call `publish_stream` for a file whose content is `render()`."""
        return self.publish_stream(name, inputs, lambda path: path.write_bytes(render()))

    def publish_stream(self, name: str, inputs: object, write: Callable[[Path], object]) -> bool:
        """Replace `name` by `write(path)`, unless it is unedited and has the same `repr(inputs)`.

        Returns:
            False, with a warning, if the file is in use.
        """
        path = self.output_directory / name
        input_digest = compute_digest(self._context_digest, repr(inputs))
        self._current_names.add(name)
        new_digests = [input_digest]

        def write_and_hash(temporary_path: Path) -> None:
            write(temporary_path)
            new_digests.append(compute_file_digest(temporary_path))  # before anyone can edit it

        try:
            digests = [input_digest, compute_file_digest(path)] if path.exists() else []
            if digests != self._manifest.get(name):
                self._back_up_if_edited(name)
                write_atomically(path, write_and_hash)
                self._manifest[name] = new_digests
        except PermissionError:  # on Windows, Excel locks an open file
            self._warn_file_in_use(name)
            return False
        return True

    @property
    def content_digests(self) -> dict[str, str | None]:
        """The content digest of each file that this publisher has written or kept, by name."""
        return {name: self.get_content_digest(name) for name in self._current_names}

    def get_content_digest(self, name: str) -> str | None:
        """Return the digest of the file `name` as it was last published."""
        return self._manifest.get(name, [None])[-1]

    def remove_stale_files(self) -> None:
        """Remove the pages and LMS files that an earlier publisher wrote and this one did not."""
        for name in self._manifest.keys() - self._current_names:
            path = self.output_directory / name
            if str(Path(name).parent) in PER_CLASS_DIRECTORIES:
                try:
                    self._back_up_if_edited(name)
                    path.unlink(missing_ok=True)
                except PermissionError:
                    self._warn_file_in_use(name)
                    continue
                del self._manifest[name]
                with suppress(OSError):  # unless it is empty
                    path.parent.rmdir()

    def _warn_file_in_use(self, name: str) -> None:
        self.warnings.append(
            Message(
                "file_in_use",
                "{name} is in use and was not updated. Close it and run again.",
                name=name,
            )
        )

    def _back_up_if_edited(self, name: str) -> None:
        path = self.output_directory / name
        if path.exists() and compute_file_digest(path) not in self._manifest.get(name, ()):
            timestamp = time.strftime("%Y-%m-%d %H.%M.%S", time.localtime(path.stat().st_mtime))
            backup_path = self.state_directory / "backups" / f"{timestamp} {path.name}"
            write_atomically(backup_path, path.read_bytes())
