"""The columns of the marking sheet, and the geometry of its rows."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from labcore.grading.figures import Figure
from labcore.grading.results.gradebook import Cell

# For each sheet, the headings and their widths in characters.
_KEY = {"question": 13, "student": 15}
_WIDE_KEY = {"question": 36, "student": 24}
_MARK = {"mark": 7, "max": 6, "comment": 20, "flag": 14}
_GUIDE = {"rubric": 34, "model answer": 56}
_STATE = {"recheck": 24, "id": 8}
COLUMN_WIDTHS = {
    "Figures": {**_KEY, "figures": 56, "answer": 44, **_MARK, **_GUIDE, **_STATE},
    "Answers": {**_KEY, "answer": 60, **_MARK, **_GUIDE, **_STATE},
    "Automatic": {**_WIDE_KEY, "diagnosis": 64, "automatic": 12, **_MARK, **_STATE},
    "Students": {**_WIDE_KEY, "instruction": 76, "mark": 7, "max": 6, "comment": 40, "id": 8},
}
_CHARACTER_PIXELS, _LINE_PIXELS = 7, 20
_MAX_ROW_PIXELS = 540  # Excel allows 545


@dataclass(frozen=True)
class Row:
    """A row's cells by heading, its figures, and the page that its `student` cell links to."""

    cells: dict[str, Cell]
    figures: tuple[Figure, ...]
    page_path: str | None


class Placement(NamedTuple):
    """A figure in the cell under `heading`, `y_offset` pixels from its top."""

    figure: Figure
    heading: str
    scale: float
    y_offset: int


def _estimate_height(row: Row, widths: Mapping[str, int]) -> int:
    """Return the height in pixels of the text in the columns of `widths`."""
    line_counts = (
        sum(math.ceil(len(line) / width) or 1 for line in text.split("\n"))
        for heading, width in widths.items()
        if heading != "id" and (text := row.cells.get(heading)) and isinstance(text, str)
    )
    return min(_LINE_PIXELS * max(line_counts, default=1) + 4, _MAX_ROW_PIXELS)


def compute_row_layout(row: Row, widths: Mapping[str, int]) -> tuple[int, list[Placement]]:
    """Return the row's height in pixels, and its figures stacked in one cell, for sorting."""
    height, heading, y_offset, placements = _estimate_height(row, widths), "figures", 0, []
    if row.figures and heading not in widths:
        heading = "answer"
        y_offset = min(_estimate_height(row, {heading: widths[heading]}), _MAX_ROW_PIXELS // 2)
    max_height = (_MAX_ROW_PIXELS - y_offset) / max(len(row.figures), 1) - 6
    for figure in row.figures:
        max_width = widths[heading] * _CHARACTER_PIXELS - 8
        scale = min(max_width / figure.width, max_height / figure.height, 1)
        placements.append(Placement(figure, heading, scale, y_offset + 3))
        y_offset += math.ceil(scale * figure.height) + 6
    return min(max(height, y_offset), _MAX_ROW_PIXELS), placements
