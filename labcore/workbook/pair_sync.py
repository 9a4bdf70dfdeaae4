"""Writing a workspace's jupytext pairs, so that the halves agree and no version is lost."""

import re
from contextlib import suppress
from pathlib import Path

import jupytext
import nbformat
from jupytext.combine import combine_inputs_with_outputs
from nbformat import NotebookNode

from labcore.files import write_atomically
from labcore.locale import format_text
from labcore.workbook.backups import BACKUP_DIRECTORY, create_backup
from labcore.workbook.digests import NOTEBOOK_SUFFIXES
from labcore.workbook.markers import Marker, append_marker
from labcore.workbook.notebook_io import read_notebook
from labcore.workbook.pair_selection import (
    STAMP_KEY,
    compute_content_digest,
    get_record_path,
    select_half,
)
from labcore.workbook.pairs import create_paired_notebook, write_pair
from labcore.workbook.scripts import PERCENT_DELIMITER

PAIRING = re.compile(rb'^#? *"?formats"?: "?ipynb,py:percent\b', re.MULTILINE)
CONFLICT_MARKER = Marker("given", "pair_conflict")


def get_halves(path: Path) -> list[Path]:
    """Return the existing files of the pair that `path` names, the `.ipynb` first."""
    return [half for half in map(path.with_suffix, NOTEBOOK_SUFFIXES) if half.is_file()]


def list_pairs(directory: Path) -> list[Path]:
    """Return the `.ipynb` path of each notebook or script in `directory`, once for a pair."""
    files = (path for path in directory.glob("[!.]*") if path.is_file())
    return sorted(
        {path.with_suffix(".ipynb") for path in files if path.suffix in NOTEBOOK_SUFFIXES}
    )


def is_paired(path: Path) -> bool:
    """Return whether either half declares the pairing, which Colab drops from the other."""
    return path.suffix in NOTEBOOK_SUFFIXES and any(
        PAIRING.search(half.read_bytes()) for half in get_halves(path)
    )


def save_pair(notebook: NotebookNode, path: Path) -> None:
    """Write both halves of `path`, and record their content as the base of later comparisons.

    Args:
        notebook: The content. Its metadata receives the pairing and the stamp.
        path: Either half.
    """
    digest = compute_content_digest(notebook)
    defaults = create_paired_notebook([]).metadata
    notebook.metadata.setdefault("kernelspec", defaults.kernelspec)
    notebook.metadata.update({"jupytext": defaults.jupytext, STAMP_KEY: digest})
    notebook.metadata.jupytext.notebook_metadata_filter += f",{STAMP_KEY}"
    write_pair(notebook, path)
    _record_digest(path, digest)


def _record_digest(path: Path, digest: str) -> None:
    with suppress(OSError):  # a read-only workspace must still open
        write_atomically(get_record_path(path), digest.encode())


def record_pairs(directory: Path) -> None:
    """Record the base of each pair in `directory` that has none and whose halves agree."""
    for path in list_pairs(directory):
        if not get_record_path(path).exists() and is_paired(path):
            with suppress(ValueError):  # opening the notebook reports that it is unreadable
                if (selection := select_half(path)).is_in_sync:
                    _record_digest(path, compute_content_digest(selection.notebook))


def _read_half(path: Path) -> NotebookNode:
    """Return a readable half with its metadata and outputs, which `read_notebook` omits."""
    text = path.read_text(encoding="utf-8-sig")
    with suppress(Exception):  # nbformat and jupytext each have their own exception types
        if path.suffix == ".ipynb":
            return nbformat.reads(text, 4)
        if PERCENT_DELIMITER.search(text):
            return jupytext.reads(text, "py:percent")
    return read_notebook(path)


def _create_conflict_note(selected: Path, backup: Path) -> NotebookNode:
    text = format_text(
        "> **This notebook's two files disagreed, and both versions are kept.** You are looking "
        "at `{selected}`. The other is `{backup}` in your workspace. Copy from it what you need, "
        "then delete this cell.",
        selected=selected.name,
        backup=f"{BACKUP_DIRECTORY}/{backup.name}",
    )
    return nbformat.v4.new_markdown_cell(append_marker(text, CONFLICT_MARKER))


def sync_pair(path: Path) -> NotebookNode:
    """Make the halves of `path` agree, and return the notebook with its outputs.

    The half that `select_half` rejects is backed up first. After a conflict, the notebook's first
    cell names that backup. Halves that agree, and a lone half, are not written.

    Raises:
        ValueError: Neither half is readable.
    """
    selection = select_half(path)
    notebook = _read_half(selection.path)
    if selection.other_path is None:
        return notebook
    if selection.is_in_sync:
        _record_digest(path, compute_content_digest(selection.notebook))
        return notebook
    backup = create_backup(selection.other_path)
    if selection.path.suffix == ".py":
        with suppress(ValueError):  # an unreadable `.ipynb` has no outputs to keep
            read_notebook(selection.other_path)  # nor has one that is over the size limit
            notebook = combine_inputs_with_outputs(notebook, _read_half(selection.other_path))
    if selection.is_conflict:
        note = _create_conflict_note(selection.path, backup)
        if notebook.nbformat_minor < 5:  # the first version with cell ids
            del note["id"]
        notebook.cells.insert(0, note)
    save_pair(notebook, path)
    return notebook
