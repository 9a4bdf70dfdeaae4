"""Content hashes, for use where file names and modification times are unreliable."""

import hashlib
import json
from pathlib import Path

lazy from nbformat import NotebookNode

from labcore.workbook.markers import MARKER

NOTEBOOK_SUFFIXES = (".ipynb", ".py")


def compute_digest(*parts: object) -> str:
    """Return a hash of the JSON form of `parts`."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:24]


def compute_file_digest(path: Path) -> str:
    """Return a hash of the file's bytes."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:24]


def get_cell_texts(
    notebook: NotebookNode, kinds: tuple[str, ...] = ("code", "markdown")
) -> list[list[str]]:
    """Return the lines of each cell whose type is in `kinds`, without blank lines and markers.

    The result is the same for both files of a jupytext pair, and for every notebook format.
    """
    cells = (
        (MARKER.sub("", cell.source) if cell.cell_type == "markdown" else cell.source).splitlines()
        for cell in notebook.cells
        if cell.cell_type in kinds
    )
    texts = ([line.rstrip() for line in lines if line.strip()] for lines in cells)
    return [text for text in texts if text]


def is_notebook_candidate(path: Path, suffix: str) -> bool:
    """Return whether a file that cannot be read as a notebook was meant to be one."""
    if suffix != ".py":
        return suffix == ".ipynb"
    with path.open("rb") as file:
        return b"open_exercise" in file.read(2**20)


def derive_seed(*parts: object) -> int:
    """Return a seed as a hash of `parts`, so that outputs stored in them cannot match it."""
    return int(compute_digest(*parts), 16) % 2**32
