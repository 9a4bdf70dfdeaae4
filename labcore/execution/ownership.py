"""Which workspaces are the user's own, and may therefore run where there is no sandbox.

The record is in the user's data directory, since a student can forge anything in a workspace.
"""

import os
from pathlib import Path

lazy from jupyter_core.paths import jupyter_data_dir

from labcore.files import write_atomically
from labcore.workbook.digests import compute_digest


def _get_record_path(directory: Path) -> Path:
    digest = compute_digest(os.path.normcase(directory.resolve()))
    return Path(jupyter_data_dir(), "labcore", "workspaces", digest)


def record_own_workspace(directory: Path) -> None:
    """Record that the code in `directory` is the user's own."""
    write_atomically(_get_record_path(directory), os.fsencode(directory.resolve()))


def is_own_workspace(directory: Path) -> bool:
    """Return whether `record_own_workspace` was called for `directory`, not for a parent of it."""
    return _get_record_path(directory).exists()
