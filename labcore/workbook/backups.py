"""Copies of notebooks that are about to be replaced."""

import itertools
import json
from contextlib import suppress
from pathlib import Path

from labcore.files import write_atomically
from labcore.workbook.locations import find_workspace_root

BACKUP_DIRECTORY = "backups"


def create_backup(path: Path) -> Path:
    """Copy `path` into its workspace's backup directory, unless an equal copy is there.

    Returns:
        The copy, named like `exercises_01_principal_factors_2.ipynb`. No other copy is replaced.
    """
    content = path.read_bytes()
    if path.suffix == ".ipynb":
        with suppress(ValueError, LookupError, TypeError, AttributeError):  # copied as it is
            record = json.loads(content)
            record["metadata"].pop("jupytext")  # opening the copy must not create a script
            content = json.dumps(record, indent=1).encode()
    directory = find_workspace_root(path) / BACKUP_DIRECTORY
    stem = f"{path.absolute().parent.name}_{path.stem}"
    candidates = (directory / f"{stem}_{number}{path.suffix}" for number in itertools.count(1))
    backup = next(each for each in candidates if not each.exists() or each.read_bytes() == content)
    write_atomically(backup, content)
    return backup
