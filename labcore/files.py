"""Atomic file replacement."""

import io
import os
import time
import uuid
from collections.abc import Callable, Mapping
from pathlib import Path
lazy import zipfile


def write_atomically(path: Path, content: bytes | Callable[[Path], object]) -> None:
    """Replace `path` with `content`, creating its parent directories.

    `content` may also be a function that writes the file at the path that it is given.

    After an error or a kill, `path` holds either its old content or all of the new.

    Raises:
        OSError: The write failed. `filename` is `path`, not the temporary file.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary_path = path.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        if callable(content):
            content(temporary_path)
        else:
            temporary_path.write_bytes(content)
        temporary_path.replace(path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, os.fspath(path)) from None
    finally:
        temporary_path.unlink(missing_ok=True)


def write_archive(path: Path, files: Mapping[str, bytes]) -> None:
    """Replace `path` with a zip of `files`, which holds each entry's content by its POSIX path."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in files.items():
            entry = zipfile.ZipInfo(name, time.localtime()[:6])
            entry.external_attr = 0o100644 << 16  # a regular file that all may read
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
    write_atomically(path, buffer.getvalue())
