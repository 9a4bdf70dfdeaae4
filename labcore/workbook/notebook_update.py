"""Merging a later release of an exercise into a student's notebook.

A section is the cells from one exercise, part or task marker up to the next. Only cells that are
still as they were issued are replaced or removed.
"""

import uuid
from collections.abc import Mapping, Sequence

lazy from nbformat import NotebookNode

from labcore.workbook.editions import load_editions, restore_markers
from labcore.workbook.markers import compute_checksum, find_markers
from labcore.workbook.notebook_edition import read_edition
from labcore.workbook.task import Exercise

type Checksums = Mapping[str, Sequence[str]]  # of each section's cells, by "kind:id" of its marker


def _split_sections(notebook: NotebookNode) -> list[tuple[str, list[NotebookNode]]]:
    """Return (id, cells) for each section. The cells before the first marker have the id ""."""
    sections: list[tuple[str, list[NotebookNode]]] = [("", [])]
    for cell in notebook.cells:
        for marker in find_markers(cell.source)[:1] if cell.cell_type == "markdown" else ():
            if marker.kind in ("exercise", "part", "task"):
                sections.append((f"{marker.kind}:{marker.id}", []))
        sections[-1][1].append(cell)
    return sections


def _compute_checksums(cells: list[NotebookNode]) -> list[str]:
    return [compute_checksum(cell.source) for cell in cells]


def compute_section_checksums(blank: NotebookNode) -> Checksums:
    """Return the record of `blank` that `merge_release` takes as `issued`."""
    return {key: _compute_checksums(cells) for key, cells in _split_sections(blank) if key}


def _copy_cells(cells: list[NotebookNode]) -> list[NotebookNode]:
    return [NotebookNode(cell, id=uuid.uuid4().hex[:8]) for cell in cells]


def merge_release(
    notebook: NotebookNode, blank: NotebookNode, exercise: Exercise, issued: Checksums
) -> None:
    """Update the given text of `notebook`, and insert the tasks that it never held, in place.

    Args:
        notebook: The student's notebook.
        blank: The student's blank exercise in the new release.
        exercise: The exercise in the new release.
        issued: The record of the blank in the previous release, or {} if there is none.
    """
    markdown_cells = [cell for cell in notebook.cells if cell.cell_type == "markdown"]
    sources = restore_markers(
        [cell.source for cell in markdown_cells], load_editions(exercise.name)
    )
    for cell, source in zip(markdown_cells, sources, strict=True):
        cell.source = source
    absent_keys = {f"task:{key}" for key in read_edition(notebook).get_absent_keys(exercise)}
    released = dict(_split_sections(blank)[1:])
    sections = []
    for key, cells in _split_sections(notebook):
        new_cells = released.get(key, [])
        if key in issued and issued[key] != _compute_checksums(new_cells):
            if _compute_checksums(cells) == issued[key]:
                cells = _copy_cells(new_cells)
            elif new_cells and compute_checksum(cells[0].source) == issued[key][0]:
                cells[0].source = new_cells[0].source
        sections.append((key, cells))
    index = len(sections)
    for key in reversed(released):  # a new section goes before the one that follows it
        keys = [existing_key for existing_key, _ in sections]
        if key in keys:
            index = keys.index(key)
        elif key in absent_keys or (issued and key not in issued):
            sections.insert(index, (key, _copy_cells(released[key])))
    notebook.cells = [cell for _, cells in sections for cell in cells]
