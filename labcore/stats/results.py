"""Frozen results that display as labelled tables, in HTML and in plain text.

Displayed values are rounded identically on every platform. Attributes keep full precision.
"""

import math
from collections.abc import Sequence
from html import escape
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from labcore.locale import format_text

MAX_ROWS, MAX_COLUMNS = 15, 8


class Table(NamedTuple):
    """One table of a summary. `scale`, broadcast against `values`, determines the decimals."""

    caption: str
    rows: Sequence[str] | np.ndarray
    columns: Sequence[str] | np.ndarray
    values: ArrayLike
    scale: ArrayLike = 1.0

    def format_cells(self) -> list[list[str]]:
        """Return the header and body as strings, truncated to `MAX_ROWS` and `MAX_COLUMNS`."""
        values = np.asarray(self.values)
        scales = np.broadcast_to(self.scale, values.shape)
        cells = [["", *map(str, self.columns[:MAX_COLUMNS])]]
        for i, label in enumerate(self.rows[:MAX_ROWS]):
            row = map(format_number, values[i, :MAX_COLUMNS], scales[i, :MAX_COLUMNS], strict=True)
            cells.append([str(label), *row])
        return cells

    def format_caption(self) -> str:
        """Return the caption, with a note for each truncated axis."""
        notes = []
        if len(self.rows) > MAX_ROWS:
            notes.append(
                format_text("first {limit} of {count} rows", limit=MAX_ROWS, count=len(self.rows))
            )
        if len(self.columns) > MAX_COLUMNS:
            notes.append(
                format_text(
                    "first {limit} of {count} columns", limit=MAX_COLUMNS, count=len(self.columns)
                )
            )
        return f"{self.caption} ({', '.join(notes)})" if notes else self.caption

    def format_plain(self) -> str:
        """Return the table as aligned plain text."""
        cells = self.format_cells()
        label_width, *widths = (max(map(len, column)) for column in zip(*cells, strict=True))
        lines = [
            "  ".join([row[0].ljust(label_width), *map(str.rjust, row[1:], widths, strict=True)])
            for row in cells
        ]
        return "\n".join([self.format_caption(), *lines])

    def format_html(self) -> str:
        """Return the table as an HTML fragment, with all text escaped."""
        header, *body = ([escape(cell) for cell in row] for row in self.format_cells())
        head = "".join(f'<th scope="col">{cell}</th>' for cell in header)
        rows = "".join(
            f'<tr><th scope="row">{label}</th><td>{"</td><td>".join(row)}</td></tr>'
            for label, *row in body
        )
        return (
            f'<div style="margin: 0.5em 2em 0 0"><em>{escape(self.format_caption())}</em>'
            '<table style="margin: 0; text-align: right">'
            f"<thead><tr>{head}</tr></thead><tbody>{rows}</tbody></table></div>"
        )


class Summary(NamedTuple):
    """The displayed form of a result: a title, tables, and lines of text after them."""

    title: str
    tables: Sequence[Table] = ()
    notes: Sequence[str] = ()


class Result:
    """Base class of the frozen result dataclasses. It makes their arrays read-only."""

    def __post_init__(self) -> None:
        for value in vars(self).values():
            if isinstance(value, np.ndarray):
                value.setflags(write=False)

    def _build_summary(self) -> Summary:
        raise NotImplementedError

    def __repr__(self) -> str:
        title, tables, notes = self._build_summary()
        parts = [title, *(table.format_plain() for table in tables), "\n".join(notes)]
        return ("\n\n" if tables else "\n").join(part for part in parts if part)

    def _repr_html_(self) -> str:
        # No colours, so the page's theme applies. The CSS classes stop MathJax parsing a $.
        title, tables, notes = self._build_summary()
        return (
            f'<div class="tex2jax_ignore mathjax_ignore"><strong>{escape(title)}</strong>'
            '<div style="display: flex; flex-wrap: wrap; align-items: flex-start">'
            f"{''.join(table.format_html() for table in tables)}</div>"
            f'<div style="margin-top: 0.5em">{"<br>".join(map(escape, notes))}</div></div>'
        )


def format_number(value: float, scale: float = 1.0) -> str:
    """Format `value` with the decimals that suit quantities of the magnitude `scale`."""
    if isinstance(value, int | np.integer):
        return str(value)
    if math.isnan(value):
        return "-"
    # Rounding to 10 digits first makes 0.1235 ± 1e-17 round identically on every platform.
    value, scale = (float(f"{x:.9e}") for x in (value, scale))
    if not 0 < scale < math.inf:
        scale = 1.0
    if 1e-4 <= scale < 1e7 and abs(value) < 1e12:
        magnitude = math.floor(math.log10(scale))
        return f"{value:z.{max(3 - magnitude, 0) if magnitude >= 0 else 2 - magnitude}f}"
    return f"{value:.3e}" if abs(value) > 1e-6 * scale else "0"


def format_p_value(p_value: float) -> str:
    """Format `p_value` as "p = 0.0123" or "p < 0.0001"."""
    return "p < 0.0001" if p_value < 1e-4 else f"p = {format_number(p_value, 0.01)}"


def format_percent(fraction: float) -> str:
    """Format `fraction` as a percentage with two decimals."""
    return f"{format_number(100 * fraction, 10)}%"


def make_labels(prefix: str, count: int) -> list[str]:
    """Return `count` numbered labels, such as PC1, PC2, PC3 for the `prefix` "PC"."""
    return [f"{prefix}{j + 1}" for j in range(count)]
