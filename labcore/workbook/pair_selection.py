"""Which half of a jupytext pair counts. Content decides, never a modification time.

The base of the comparison is the content at which the halves last agreed. Its digest is stamped
into both halves, which tells an edited half from the two files alone, and is recorded in the
workspace, which tells a half that was replaced together with its stamp.
"""

import platform
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import product
from pathlib import Path

lazy import jupytext
lazy from nbformat import NotebookNode

from labcore.locale import Message
from labcore.workbook.digests import compute_digest, get_cell_texts
from labcore.workbook.editions import load_editions
from labcore.workbook.locations import WORKSPACE_STATE, find_workspace_root
from labcore.workbook.markers import MARKER, compute_checksum, find_markers, strip_markers
lazy from labcore.workbook.notebook_io import normalize_cells, read_notebook
lazy from labcore.workbook.parsing import find_exercise_names

STAMP_KEY = "labcore_synced"  # in the notebook's metadata, and so in the script's header
STAMP = re.compile(rb'^(?:# +| *")labcore_synced"?: \W?([0-9a-f]{24})', re.MULTILINE)
SCRIPT_SYNTAX = re.compile(r"^#( %%( .*)?| *)$", re.MULTILINE)

type _Notebook = NotebookNode  # in a dataclass field, the name itself would resolve the import


@dataclass(frozen=True)
class PairSelection:
    """The half that counts.

    Attributes:
        path: Its file. Of equal halves, this is the `.ipynb`.
        notebook: Its content, from `read_notebook`.
        other_path: The other half, if there is one.
        is_conflict: Whether `other_path` may hold changes that `path` lacks.
        problem: What to tell the student of a conflict.
        is_in_sync: Whether there is no other half, or one with the same text.
    """

    path: Path
    notebook: _Notebook
    other_path: Path | None = None
    is_conflict: bool = False
    problem: Message | None = None
    is_in_sync: bool = False


def compute_content_digest(notebook: NotebookNode) -> str:
    """Return a hash of the cells' text that is the same for both halves of a pair."""
    # As read back from a script, which splits a cell at `# %%`, and joins all the cells after
    # an unclosed string. Their delimiters and markers then count as code, and are removed here.
    script = jupytext.writes(normalize_cells(notebook.cells), "py:percent")
    cells = jupytext.reads(script, "py:percent").cells
    for cell in cells:
        cell.source = SCRIPT_SYNTAX.sub("", MARKER.sub("", cell.source))
    return compute_digest(get_cell_texts(normalize_cells(cells)))


def get_record_path(path: Path) -> Path:
    """Return the file that holds the content digest of the pair `path` at its last sync."""
    root = find_workspace_root(path)
    # One record per computer: another's may arrive by git or a synced drive before its notebook.
    directory = root / WORKSPACE_STATE / "pairs" / compute_digest(platform.node())[:8]
    return directory / path.absolute().relative_to(root).with_suffix(".txt")


def _iterate_base_digests(paths: list[Path]) -> Iterator[str]:
    """Yield the stamp that both halves share, if they do, and then the recorded digest."""
    first, second = (STAMP.findall(path.read_bytes()) for path in paths)
    if first and first == second:
        yield first[-1].decode()
    with suppress(OSError, UnicodeError):
        yield get_record_path(paths[0]).read_text()


def collect_own_cells(notebook: NotebookNode) -> set[str]:
    """Return checksums of the cells that differ from the blank exercise in more than identity."""
    given_checksums = {
        checksum
        for name in find_exercise_names(notebook)
        for edition in load_editions(name)
        for checksum in edition.checksums
    }
    checksums = set()
    for cell in notebook.cells:
        text = strip_markers(cell.source)
        if cell.cell_type == "code":
            text = re.sub(r"(?m)^NAME = .*", 'NAME = ""', text)
            text = re.sub(r"(?m)^VARIANT = .*", "VARIANT = 0", text)
        elif markers := find_markers(cell.source):
            # A course rewrites the points in headings. Typed text follows the marker.
            is_given = cell.source.rstrip().endswith(str(markers[-1]))
            text = "" if is_given and all(each.kind != "answer" for each in markers) else text
        if text:
            checksums.add(compute_checksum(text))
    return checksums - given_checksums


def _find_changed_half(notebooks: dict[Path, NotebookNode]) -> Path | None:
    """Return the only one of two different `notebooks` that has changed, or None."""
    own_cells = {path: collect_own_cells(notebook) for path, notebook in notebooks.items()}
    first, second = notebooks
    orders = ((first, second), (second, first))
    for path, other in orders:
        if own_cells[path] and not own_cells[other]:  # a blank never replaces work
            return path
    for base_digest, (path, other) in product(_iterate_base_digests([first, second]), orders):
        if compute_content_digest(notebooks[other]) == base_digest:
            return path
    return next((path for path, other in orders if own_cells[path] > own_cells[other]), None)


def select_half(path: Path, other_path: Path | None = None) -> PairSelection:
    """Return the half of a pair that has changed. No file is written.

    If both have changed, the one with more of the student's cells counts, or else the `.ipynb`.

    Args:
        path: Either half, or a notebook without a twin.
        other_path: The other half, if it differs from `path` in more than its suffix.

    Raises:
        ValueError: Neither half is a readable notebook.
    """
    if other_path is None:
        twin = path.with_suffix(".ipynb" if path.suffix.lower() == ".py" else ".py")
        if path.suffix.lower() not in (".py", ".ipynb") or not twin.is_file():
            return PairSelection(path, read_notebook(path), is_in_sync=True)
        if not path.exists():
            return select_half(twin)
        other_path = twin
    paths = sorted([path, other_path], key=lambda each: each.suffix.lower() == ".py")
    notebooks, errors = {}, {}
    for each in paths:
        try:
            notebooks[each] = read_notebook(each)
        except ValueError as error:
            errors[each] = error
    if not notebooks:
        raise errors[paths[0]]
    if errors:
        [(selected, notebook)], [(other, cause)] = notebooks.items(), errors.items()
        problem = Message("unreadable_file", "{error}", error=str(cause))
        return PairSelection(selected, notebook, other, True, problem)
    first, second = notebooks.values()
    has_equal_cells = get_cell_texts(first) == get_cell_texts(second)  # the fast, usual case
    if has_equal_cells or compute_content_digest(first) == compute_content_digest(second):
        return PairSelection(paths[0], notebooks[paths[0]], paths[1], is_in_sync=True)
    changed = _find_changed_half(notebooks)
    selected = changed or max(paths, key=lambda each: len(collect_own_cells(notebooks[each])))
    other = paths[selected == paths[0]]
    if changed:
        return PairSelection(selected, notebooks[selected], other)
    problem = Message(
        "versions_differ",
        "{file} and {others} have both changed, and only {file} counts. Open it through "
        "`labcore start`, which keeps both versions, or delete the one that you do not need.",
        file=selected.name,
        others=other.name,
    )
    return PairSelection(selected, notebooks[selected], other, True, problem)
