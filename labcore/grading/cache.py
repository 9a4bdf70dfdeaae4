"""State that can be computed again, as JSON files in the results' state directory."""

import json
from functools import cache
from pathlib import Path

import numpy as np

from labcore.files import write_atomically
from labcore.workbook.digests import compute_digest, compute_file_digest
from labcore.workbook.locations import BLANK_EXERCISES, PACKAGE_ROOT, SOLUTIONS
from labcore.workbook.task import Json


@cache
def compute_release_digest() -> str:
    """Return a digest of labcore's code and tasks, so that no other release's result is reused."""
    paths = [*PACKAGE_ROOT.rglob("*.py"), *PACKAGE_ROOT.glob("grading/results/templates/*")]
    paths += [*BLANK_EXERCISES.glob("*.py"), *SOLUTIONS.glob("*.py")]
    paths += [*PACKAGE_ROOT.glob("locale/*/*.mo"), *SOLUTIONS.glob("??/*.py")]
    return compute_digest([compute_file_digest(path) for path in sorted(paths)], np.__version__)


def write_state(path: Path, state: Json) -> None:
    """Replace the file at `path` with `state`."""
    write_atomically(path, json.dumps(state).encode())


def read_state(path: Path) -> Json:
    """Return what `write_state` wrote to `path`, or {} if the file is missing or corrupt."""
    try:
        return dict(json.loads(path.read_bytes()))
    except OSError, ValueError, TypeError:
        return {}
