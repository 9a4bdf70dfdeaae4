"""Parsing of localized numbers: 38.4, 38,4, 1 234,5, 1,234.5, −2, 1.0D+03."""

import re
from functools import lru_cache
from typing import NamedTuple, Self

from labcore.data.tables.cells import Cell

# In a text column "-" and "none" may be labels, so fewer strings denote a missing value there.
MISSING_LABELS = frozenset({"", "NA", "N/A", "#N/A", "#Н/Д", "NaN", "nan", "<NA>"})
MISSING_NUMBERS = frozenset(
    {word.lower() for word in MISSING_LABELS}
    | {"n.a.", "null", "none", "-", "--", "–", "—", "?", ".", "н/д", "нет данных"}
)

_PLAIN = re.compile(r"[+-]?(?:(?:\d+([.,])?\d*|([.,])\d+)(?:[eEdD][+-]\d+|[eE]\d+)?|[iI]nf)", re.A)
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}([ ',.])\d{3}(?:\1\d{3})*(?:(?!\1)([.,])\d*)?", re.A)
_AMBIGUOUS = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}", re.A)
_TO_ASCII = str.maketrans("−–\u00a0\u202f\u2009’Ее", "--   'Ee")  # the last two are Cyrillic
_MAX_NUMERAL_LENGTH = 400  # enough for 1e308 without an exponent


class Numeral(NamedTuple):
    """A parsed number and its separators. `ambiguous` is one that may have either role."""

    value: float
    decimal: str | None = None
    thousands: str | None = None
    ambiguous: str | None = None


type Numerals = dict[int, list[Numeral]]  # by column index


class NumberFormat(NamedTuple):
    """What a sample shows about the numbers that a library's parser may read."""

    plain_indices: list[int]  # the numeric columns whose cells have no unit
    decimal: str | None
    thousands: str | None
    missing: frozenset[str]

    @classmethod
    def infer(
        cls, columns: Numerals, sep: str | None, decimal: str | None, missing: frozenset[str]
    ) -> Self:
        """Return the format of the sampled numbers of `columns`."""
        numerals = [number for column in columns.values() for number in column]
        roles = infer_separator_roles(numerals, sep, decimal)
        # Of 2.5 and 2,5 in one file, pandas reads the first kind and `Column` the other.
        decimal = next((mark for mark, role in roles.items() if role == "decimal"), None)
        marks = {number.thousands for number in numerals} - {None, decimal}
        thousands = marks.pop() if len(marks) == 1 else None
        return cls([j for j in columns if columns[j]], decimal, thousands, missing)


@lru_cache(maxsize=2**14)  # header detection parses the same cells many times
def parse_numeral(cell: Cell) -> Numeral | None:
    """Return the number in `cell`, or None. An ambiguous separator is parsed as decimal."""
    if not isinstance(cell, str):
        return Numeral(cell)
    if len(cell) > _MAX_NUMERAL_LENGTH:
        return None
    text = cell if cell.isascii() else cell.translate(_TO_ASCII)
    if plain := _PLAIN.fullmatch(text):
        value = float(text.replace(",", ".").replace("D", "e").replace("d", "e"))
        mark, is_ambiguous = plain[1] or plain[2], _AMBIGUOUS.fullmatch(text)
        return Numeral(value, ambiguous=mark) if is_ambiguous else Numeral(value, mark)
    if grouped := _GROUPED.fullmatch(text):
        value = float(text.replace(grouped[1], "").replace(",", "."))
        return Numeral(value, decimal=grouped[2], thousands=grouped[1])
    return None


def is_number(cell: Cell) -> bool:
    """Return whether `cell` parses as a number."""
    return parse_numeral(cell) is not None


@lru_cache(maxsize=2**14)
def is_text(cell: Cell) -> bool:
    """Return whether `cell` is neither a number nor a missing value."""
    return not is_number(cell) and str(cell).lower() not in MISSING_NUMBERS


def infer_separator_roles(
    numerals: list[Numeral], sep: str | None, decimal: str | None
) -> dict[str, str]:
    """Map "." and "," to "decimal" or "thousands", omitting a separator whose role is unknown.

    The file's other numbers are the evidence: 38,4 shows a decimal comma, 1,234.5 a grouping one.
    """
    if decimal:
        return {separator: "decimal" if separator == decimal else "thousands" for separator in ".,"}
    decimals, grouping = {n.decimal for n in numerals}, {n.thousands for n in numerals}
    marks = decimals ^ grouping  # those with one role
    roles = {mark: "decimal" if mark in decimals else "thousands" for mark in ".," if mark in marks}
    if "," not in decimals and "." not in grouping:
        if sep != ";":  # locales with a decimal comma use semicolons
            roles["."] = "decimal"
        if sep == "," and "." in decimals:
            roles[","] = "thousands"
    return roles
