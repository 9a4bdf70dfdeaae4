"""Detection of the header rows and of the first data row."""

import re
from collections import Counter
from itertools import zip_longest

import numpy as np

from labcore.data.tables.cells import Row, TableError, count_nonempty, format_cell
from labcore.data.tables.columns import split_unit
from labcore.data.tables.numerals import is_number, is_text, parse_numeral
from labcore.data.tables.sampling import NumericColumns, get_modal_width, has_row_names
from labcore.data.tables.text import WHITESPACE

_UNIT = re.compile(
    r"[(\[].*[)\]]|[%°].?|([mckµμnd]?(m|g|s|l)|in|ft|lb|min|h|[мск]?(м|г|с|л)|мин|ч|шт|руб)\.?[²³23]?(/\w+)?"
)


def locate_header(rows: list[Row], header: int | bool) -> tuple[int, int]:
    """Return the range of indices in `rows` that an explicit `header` argument selects."""
    if isinstance(header, bool):
        return 0, int(header)
    for index, row in enumerate(rows):
        if row.number == header:
            return index, index + 1
    raise TableError(
        "invalid_header",
        "header={row} is not the number of a non-empty row. Row numbers start at 1, "
        "and header=False means that there is no header.",
        row=int(header),
    )


def find_header(rows: list[Row], numeric: NumericColumns, sep: str | None) -> tuple[int, int]:
    """Return the range of the header's indices, which may be empty. The data start at its end."""
    sizes = [count_nonempty(row.cells) for row in rows]
    if not numeric:  # in a text-only table, the first full-width row is the header
        index = int(np.argmax(sizes >= np.median(sizes)))
        return index, index + 1
    number_counts, text_counts = zip(*map(numeric.count_types, rows), strict=True)
    start = next(i for i, count in enumerate(number_counts) if 2 * count > max(number_counts))
    width, size = get_modal_width(rows[start:]), int(np.median(sizes[start:]))
    observations = (rows[i] for i in range(start, len(rows)) if number_counts[i])
    labels = {cell for row in observations for cell in row.cells if is_text(cell)}
    has_units = [any(map(split_unit, row.cells)) for row in rows[:start]]
    is_unit_row = [
        2 * sum(bool(_UNIT.fullmatch(str(cell))) for cell in rows[i].cells) > sizes[i]
        for i in range(start)
    ]

    def is_candidate(i: int) -> bool:
        cells = rows[i].cells
        if sep == WHITESPACE and len(cells) != width:
            return len(cells) == width - 1 and has_row_names(rows[start:], sep)
        is_data = labels & {c for j, c in enumerate(cells) if j > min(numeric) and j not in numeric}
        return text_counts[i] > 0 and not is_data and 2 * sizes[i] >= size + (size > 2)

    def rank_candidate(i: int) -> tuple[int, ...]:
        return not is_unit_row[i], count_nonempty(rows[i].cells[:width]), not has_units[i], i

    def is_title(i: int) -> bool:
        cells = [cell for cell in rows[i].cells if cell != ""]
        is_narrow = len(rows[i].cells) != width if sep == WHITESPACE else sizes[i] < size
        is_prose = is_text(cells[0]) and (text_counts[i] > 0 or not number_counts[i])
        return is_narrow and is_prose and sum(map(is_number, cells)) < max(size - 1, 2)

    if candidates := [i for i in range(start) if not number_counts[i] and is_candidate(i)]:
        end = (index := max(candidates, key=rank_candidate)) + 1
        while end < start and (is_unit_row[end] or (end in candidates and not has_units[end])):
            end += 1
        _reject_column_numbers(rows[end])
        return index, end
    while start and not is_title(start - 1):  # the rows above the first full one are data too
        start -= 1
    if _has_empty_corner(rows[start:], width):
        return start, start + 1
    if len(rows) - start > 3 and _is_first_row_atypical(rows[start:], numeric):
        raise TableError(
            "ambiguous_header",
            "Row {row} may hold the column names or an observation. Pass header={row} "
            "for names, or header=False for an observation.",
            row=rows[start].number,
        )
    return start, start


def _has_empty_corner(rows: list[Row], width: int) -> bool:
    """Return whether the first row heads a table with row names, although it holds numbers."""
    corner, *names = rows[0].cells
    row_names = [row.cells[0] for row in rows[1:]]
    are_names = len(set(row_names)) == len(row_names) > 1 and all(map(is_text, row_names))
    are_default = names == [*map(str, range(width - 1))]  # pandas' default column names
    return corner == "" and (are_default or (count_nonempty(names) == width - 1 and are_names))


def _reject_column_numbers(row: Row) -> None:
    texts = [format_cell(cell) for cell in row.cells if cell != ""]
    if len(texts) > 3 and texts == [str(j + 1) for j in range(len(texts))]:
        raise TableError(
            "ambiguous_column_numbers",
            "Row {row} (1, 2, 3, …) may only number the columns. Pass skip=[{row}] to "
            "omit it, or the header's row number as header= to keep it.",
            row=row.number,
        )


def _is_first_row_atypical(rows: list[Row], numeric: NumericColumns) -> bool:
    """Return whether the first row may be names, such as years or wavelengths."""
    columns = []
    for j, cells in enumerate(zip_longest(*(row.cells for row in rows), fillvalue="")):
        first_count, *other_counts = Counter(cells).values()
        if j in numeric:
            columns.append([n.value if (n := parse_numeral(cell)) else np.nan for cell in cells])
        elif is_text(cells[0]) and first_count == 1 and min(other_counts) > 1:
            return True  # a unique string above labels that all repeat is that column's name
    values = np.array(columns)
    values = values[np.isfinite(values[:, 0]) & np.isfinite(values[:, 1:]).any(axis=1)]
    first, rest, steps = values[:, 0], values[:, 1:], np.diff(values[:, 0])
    low, high = np.nanmin(rest, axis=1), np.nanmax(rest, axis=1)
    is_outlier = (first < 2 * low - high) | (first > 2 * high - low)
    is_only_integer = (first % 1 == 0) & (np.mean(rest != np.round(rest), axis=1) > 0.7)
    is_monotonic = len(first) > 1 and abs(np.sign(steps).sum()) == len(steps)
    are_years = len(first) > 2 and (steps == 1).all() and 1800 < first[0] < 2100
    return bool(are_years or (is_monotonic and (is_outlier | is_only_integer).all()))
