"""Statistics of a sample of rows, against which titles, headers and footers are detected."""

from collections import Counter
from itertools import zip_longest

from labcore.data.tables.cells import Cell, Row
from labcore.data.tables.columns import split_unit
from labcore.data.tables.numerals import is_number, is_text


def _is_quantity(cell: Cell, has_unit: bool = True) -> bool:
    return is_number(cell) or (has_unit and split_unit(cell) is not None)


class NumericColumns(dict[int, bool]):
    """The columns of `rows` that are at least half numbers, by index: whether these have a unit."""

    def __init__(self, rows: list[Row]) -> None:
        starts = (i for i, row in enumerate(rows) if any(map(_is_quantity, row.cells)))
        start = next(starts, len(rows))
        lower_rows = rows[start + (len(rows) - start) // 3 :]
        for j, cells in enumerate(zip_longest(*(row.cells for row in lower_rows), fillvalue="")):
            texts = [cell for cell in cells if is_text(cell)]
            plain_count, unit_count = sum(map(is_number, cells)), sum(map(_is_quantity, texts))
            if plain_count + unit_count >= max(len(texts) - unit_count, 1):
                self[j] = unit_count > plain_count

    def count_types(self, row: Row) -> tuple[int, int]:
        """Count the numbers and texts of `row` in them. Above plain numbers, "1 year" is text."""
        cells = [(row.cells[j], has_unit) for j, has_unit in self.items() if j < len(row.cells)]
        others = [cell for cell, has_unit in cells if not _is_quantity(cell, has_unit)]
        return len(cells) - len(others), sum(map(is_text, others))


def get_modal_width(rows: list[Row]) -> int:
    """Return the most frequent row length, or the largest of equally frequent ones."""
    widths = Counter(len(row.cells) for row in rows)
    return max(widths, key=lambda width: (widths[width], width))


def has_row_names(body: list[Row], sep: str | None) -> bool:
    """Return whether the first column holds unique strings or integers, as R's row names do."""
    cells = [str(row.cells[0]) for row in body]
    if sep == "," and all(map(is_number, cells)):  # 38,4 is not a row name and a 4
        return cells == [str(i + 1) for i in range(len(cells))]
    has_points = any("." in str(c) and is_number(c) for row in body for c in row.cells)
    if sep != " " and all(map(is_text, cells)) and (sep != "," or has_points):
        return True  # labels, unless a decimal comma split a cell
    return len(set(cells)) == len(cells) and all(c.isdigit() or is_text(c) for c in cells)
