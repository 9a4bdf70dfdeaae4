"""A delimited text file: a sample of its rows for the layout, and its body through pandas."""

import io
import os
import warnings
from collections.abc import Callable, Collection
from concurrent.futures import ThreadPoolExecutor
from functools import partial, reduce

import numpy as np
lazy import pandas as pd

from labcore.data.tables import text
from labcore.data.tables.cells import IrregularRowsError, Row, validate_shape
from labcore.data.tables.layout import HEAD_ROW_COUNT, TAIL_ROW_COUNT, Layout, is_ignorable
from labcore.data.tables.numerals import MISSING_LABELS, MISSING_NUMBERS, NumberFormat

MAX_INDENT = 64  # a line with more leading punctuation is examined in Python
MIN_CHUNK_BYTES = 2**20  # of the part that one thread parses


class DelimitedFile:
    """The lines of a text file. `sample` holds the first and last rows, or all if `sample_all`."""

    def __init__(
        self, data: bytes, encoding: str | None, sep: str | None, sample_all: bool
    ) -> None:
        encoding = encoding or text.detect_encoding(data)
        is_long = not sample_all and data.count(b"\n", 0, 200_000) >= 3 * HEAD_ROW_COUNT
        if not (is_long and encoding == "utf-8"):
            data = text.decode_text(data, encoding, "\n" if is_long else None).encode()
        self._set_data(data)
        count = self._line_count
        self._is_complete = sample_all or count < 3 * HEAD_ROW_COUNT
        head = self._decode_lines(0, count if self._is_complete else HEAD_ROW_COUNT)
        head, self.sep = text.resolve_separator(head, sep, numeric=True)
        if self._is_complete:
            self.sample = text.split_rows(head, self.sep)
        else:
            self.sample = self._split_head_and_tail(head)
        if self.sep == text.WHITESPACE and any(mark in self._data for mark in b";[]"):
            lines = map(text.strip_matlab_syntax, self._decode_lines(0, count).split("\n"))
            self._set_data("\n".join(lines).encode())

    def _split_head_and_tail(self, head: str) -> list[Row]:
        start = self._line_count - TAIL_ROW_COUNT
        tail = self._decode_lines(start, self._line_count)
        if head.count('"') % 2 or tail.count('"') % 2:  # a quoted cell may cross the edge
            raise IrregularRowsError
        rows = text.split_rows(head, self.sep)
        if rows[-1].number != HEAD_ROW_COUNT:
            raise IrregularRowsError
        return rows + text.split_rows(tail, self.sep, start + 1)

    def _set_data(self, data: bytes) -> None:
        self._data = data if data.endswith(b"\n") else data + b"\n"
        self._bytes = np.frombuffer(self._data, np.uint8)
        self._chunk_count = min(os.process_cpu_count() or 1, len(data) // MIN_CHUNK_BYTES or 1)
        line_ends = _map_chunks(self._find_line_ends, len(self._data), self._chunk_count)
        self._offsets = np.concatenate([[0], *line_ends])
        self._line_count = len(self._offsets) - 1

    def _find_line_ends(self, start: int, stop: int) -> np.ndarray:
        return np.flatnonzero(self._bytes[start:stop] == ord("\n")) + (start + 1)

    def _decode_lines(self, start: int, stop: int) -> str:
        return text.decode_text(self._data[self._offsets[start] : self._offsets[stop]], "utf-8")

    def _select_lines(self, layout: Layout, skip: Collection[int]) -> np.ndarray:
        """Return the mask of the lines that belong to the body."""
        selected, body = np.ones(self._line_count, bool), {row.number for row in layout.body}
        ends = [*(row.number - 1 for row in self.sample[1:]), self._line_count]
        for (number, _), end in zip(self.sample, ends, strict=True):
            is_last_of_head = number == HEAD_ROW_COUNT and not self._is_complete
            selected[number - 1 : number if is_last_of_head else end] = number in body
        if self._is_complete:
            return selected
        if selected[:HEAD_ROW_COUNT].sum() < HEAD_ROW_COUNT // 4:
            raise IrregularRowsError
        selected[[number - 1 for number in skip if 0 < number <= self._line_count]] = False
        for i in self._find_unusual_lines().tolist():
            line = self._decode_lines(i, i + 1)
            if line.count('"') % 2 and not line.startswith(("#", "%")):
                raise IrregularRowsError
            selected[i] &= not is_ignorable(text.split_rows(line, self.sep)[0])
        return selected

    def _find_unusual_lines(self) -> np.ndarray:
        """Return the indices of the unsampled lines that may be empty, a rule or a comment."""
        is_punctuation, is_end = np.zeros((2, 256), bool)
        is_punctuation[[*f'{self.sep} \t\r"-–—:=_'.encode()]] = is_end[[*b"#%\n"]] = True
        starts = self._offsets[HEAD_ROW_COUNT : self._line_count - TAIL_ROW_COUNT]
        codes, depth = self._bytes.take(starts), 0  # each line's first byte after punctuation
        active = np.flatnonzero(is_punctuation.take(codes))
        while len(active) and (depth := depth + 1) <= MAX_INDENT:
            codes[active] = self._bytes.take(starts[active] + depth)
            active = active[is_punctuation.take(codes[active])]
        return np.flatnonzero((is_punctuation | is_end).take(codes)) + HEAD_ROW_COUNT

    def read_columns(
        self, layout: Layout, skip: Collection[int], number_format: NumberFormat
    ) -> tuple[list[pd.Series], np.ndarray]:
        """Return the body's columns, as numbers where all are plain, and its row numbers."""
        selected = self._select_lines(layout, skip)
        numbers, chunk_count = np.flatnonzero(selected) + 1, self._chunk_count
        if self._is_complete:  # a quoted cell may span lines
            numbers, chunk_count = np.array([row.number for row in layout.body]), 1
        validate_shape(len(numbers), layout.width)
        parse_lines = partial(self._parse_lines, selected, layout.width, number_format)
        try:
            with warnings.catch_warnings(action="error", category=pd.errors.ParserWarning):
                chunks = _map_chunks(parse_lines, self._line_count, chunk_count)
        except ValueError, pd.errors.ParserWarning:  # it warns that it drops cells
            raise IrregularRowsError from None
        frame = _concatenate_chunks(chunks)
        columns = [frame[j] for j in frame]
        # With whitespace as the separator, a short row does not show which value is missing.
        is_short = self.sep == text.WHITESPACE and columns[layout.width - 1].isin([""]).any()
        is_long = any(str(cell).strip() for c in columns[layout.width :] for cell in c.unique())
        if is_long or (is_short and not self._is_complete):
            raise IrregularRowsError
        if len(frame) != len(numbers):
            numbers = self._find_first_lines(frame, numbers)
        return columns[: layout.width], numbers

    def _find_first_lines(self, frame: pd.DataFrame, line_numbers: np.ndarray) -> np.ndarray:
        """Return the number of each row of `frame`, whose quoted cells may span lines."""
        labels = [frame[j].astype("category") for j in frame.select_dtypes(["category", "str"])]
        breaks = sum((cells.str.count("\n").fillna(0) for cells in labels), np.zeros(len(frame)))
        ends = np.cumsum(np.asarray(breaks, int) + 1)
        if self._is_complete or ends[-1] != len(line_numbers):
            raise IrregularRowsError
        firsts, lasts = line_numbers[np.append(0, ends[:-1])], line_numbers[ends - 1]
        if (lasts - firsts != breaks).any():  # a line of a cell was taken for an empty row
            raise IrregularRowsError
        for first, last in np.column_stack([firsts, lasts])[firsts < lasts].tolist():
            text.split_rows(self._decode_lines(first - 1, last), self.sep, first)  # checks quotes
        return firsts

    def _parse_lines(
        self, selected: np.ndarray, width: int, number_format: NumberFormat, start: int, stop: int
    ) -> pd.DataFrame:
        changes = np.flatnonzero(np.diff(selected[start:stop], prepend=False, append=False))
        bounds = self._offsets[start + changes].reshape(-1, 2).tolist()
        body = b"".join(memoryview(self._data)[first:end] for first, end in bounds)
        plain_indices, decimal, thousands, missing = number_format
        # pandas drops a thousands separator wherever it stands, so it would read 38,4 as 384.
        if thousands and not _is_grouping(body, thousands, self.sep):
            thousands = None
        is_spaced = self.sep == text.WHITESPACE
        na_values = {*MISSING_NUMBERS, *MISSING_LABELS, *missing} - ({""} if is_spaced else set())
        indices = range(max(width, *(len(row.cells) for row in self.sample)))
        return pd.read_csv(
            io.BytesIO(body),
            engine="c",
            sep=r"\s+" if is_spaced else self.sep,
            decimal=decimal or "\1",  # if it is unknown, pandas parses only integers
            thousands=thousands,
            names=indices,
            index_col=False,
            dtype={j: "category" for j in indices if j not in plain_indices},
            na_values=dict.fromkeys(plain_indices, na_values),
            keep_default_na=False,
            skip_blank_lines=False,
            skipinitialspace=not is_spaced and b" " in body,  # it slows the parser by a quarter
            low_memory=False,
        )


def _map_chunks[T](function: Callable[[int, int], T], length: int, chunk_count: int) -> list[T]:
    """Call `function(start, stop)` on `chunk_count` equal parts of `range(length)`, in threads."""
    edges = [length * index // chunk_count for index in range(chunk_count + 1)]
    with ThreadPoolExecutor(chunk_count) as pool:
        others = pool.map(function, edges[1:], edges[2:])
        return [function(0, edges[1]), *others]


def _concatenate_chunks(chunks: list[pd.DataFrame]) -> pd.DataFrame:
    if len(chunks) == 1:
        return chunks[0]
    for j in chunks[0].select_dtypes("category"):
        categories = reduce(pd.Index.union, (chunk[j].cat.categories for chunk in chunks))
        for chunk in chunks:  # or `concat` would convert the column to strings
            chunk[j] = chunk[j].cat.set_categories(categories)
    return pd.concat(chunks, ignore_index=True)


def _is_grouping(body: bytes, mark: str, sep: str) -> bool:
    """Return whether `mark` groups thousands wherever it follows a digit."""
    codes = np.frombuffer(body, np.uint8)
    is_mark = codes == ord(mark)
    if mark == sep:  # then only those between quotes are in a cell
        lengths = np.diff(np.flatnonzero(codes == ord('"')), prepend=0, append=len(codes))
        is_mark &= np.repeat(np.arange(len(lengths)) % 2 == 1, lengths)
    positions = np.flatnonzero(is_mark)
    around = np.array([codes.take(positions + offset, mode="clip") for offset in range(-4, 5)])
    is_digit = around - ord("0") < 10
    is_fraction = is_digit[:4].all(axis=0) | ((around[3] == ord("0")) & ~is_digit[2])  # 0,125
    return not (is_digit[3] & (is_fraction | is_digit[8] | ~is_digit[5:8].all(axis=0))).any()
