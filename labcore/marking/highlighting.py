"""Highlighting of the numbers in a rendered answer, by the variant that they belong to."""

import math
import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from html import escape

import numpy as np

from labcore.locale import format_plural, format_text
from labcore.marking.reference_values import Values

MAX_NUMBER_COUNT = 200  # distinct numbers compared in one answer
# The expected number of variants whose vectors fit by chance, above which a fit is ignored.
MAX_CHANCE_MATCHES = 0.2

_DIGITS = r"\d{1,15}(?:\.\d{1,15}|,\d{1,15}(?![.,]\d))?"
# The input is render_markdown's output, in which every literal "<" and ">" is escaped.
_TOKEN = re.compile(
    r"<annotation.*?</annotation>"
    r"|<mn>(?P<math>\d{1,15}(?:\.\d{1,15}|</mn><mo[^>]*>,</mo><mn>\d{1,15}(?!\.))?)</mn>"
    r"(?=(?P<math_percent>(?:<mspace[^>]*>(?:</mspace>)?)*<m[io]>%)?)"
    r"|<mn>.*?</mn>|<mtext.*?</mtext>|<[^>]*>|&#?\w+;"
    rf"|(?<![\w.])(?P<text>{_DIGITS})(?![\w]|\.\d)(?P<percent>\s?%)?",
    re.DOTALL | re.ASCII,
)


@dataclass(frozen=True)
class _Number:
    """A quoted magnitude. `unit` is the value of its last digit, so 85% is (0.85, 0.01)."""

    value: float
    unit: float
    is_percentage: bool
    text: str

    def fits(self, magnitudes: np.ndarray, *, is_truncated: bool = False) -> np.ndarray:
        """Return whether each magnitude gives this number when it is rounded, or truncated."""
        offsets = (magnitudes - self.value) / self.unit
        return (offsets >= 0) & (offsets < 1) if is_truncated else np.abs(offsets) < 0.5 + 1e-6

    @property
    def is_precise(self) -> bool:
        """Whether there are at least two significant digits."""
        return round(self.value / self.unit) > 9


@dataclass(frozen=True)
class _ForeignMatch:
    """The variable that a number fits, and the variants where it does, the likeliest first."""

    name: str
    variants: tuple[int, ...]
    is_significant: bool


@dataclass
class Highlights:
    """The result of `highlight_numbers`.

    Attributes:
        html: The answer, with the CSS class "own" or "foreign" on each recognised number.
        quoted_indices: For each of the student's own variables, the flat indices that are quoted.
        foreign_notes: Sentences that say which other variants the "foreign" numbers fit.
    """

    html: str = ""
    quoted_indices: dict[str, set[int]] = field(default_factory=dict)
    foreign_notes: list[str] = field(default_factory=list)


def _parse_number(match: re.Match[str]) -> _Number | None:
    if not (text := re.sub(r"<[^>]*>", "", match["math"] or match["text"] or "")):
        return None
    digits, is_percentage = text.replace(",", "."), bool(match["percent"] or match["math_percent"])
    scale = 0.01 if is_percentage else 1
    unit = scale / 10 ** len(digits.partition(".")[2])
    return _Number(float(digits) * scale, unit, is_percentage, text + "%" * is_percentage)


def _find_own_matches(number: _Number, values: Values, is_truncated: bool) -> dict[str, list[int]]:
    """Return the flat indices that `number` quotes, with either sign, by variable name."""
    matches: dict[str, list[int]] = {}
    is_whole = number.unit == 1
    if not number.is_precise and (is_whole or is_truncated):
        return matches  # a single digit counts variables and factors
    for name, array in values.items():
        if array.size > 1 and (is_whole or number.is_percentage or not number.is_precise):
            continue
        magnitudes = np.abs(array).ravel()
        if (is_quoted := number.fits(magnitudes, is_truncated=is_truncated)).any():
            matches[name] = np.flatnonzero(is_quoted).tolist()
        elif array.size == 1 and 0.5 < magnitudes[0] < 1 and number.fits(1 - magnitudes).any():
            matches[f"1 − {name}"] = []  # the share that is lost
    return matches


def _find_foreign_matches(
    numbers: list[_Number], variants: Mapping[int, Values]
) -> dict[_Number, _ForeignMatch]:
    """Return the matches of those `numbers` that fit any of `variants`.

    A scalar counts alone. Among many variants any two digits fit some vector's component, so
    components count only for the variant that fits best, and only if chance does not explain them.
    """
    rows = [(n, name, array) for n, values in variants.items() for name, array in values.items()]
    if not (rows and numbers):
        return {}
    magnitudes = np.abs(np.concatenate([array.ravel() for *_, array in rows]))
    row_indices = np.repeat(np.arange(len(rows)), [array.size for *_, array in rows])
    names: dict[int, dict[_Number, str]] = defaultdict(dict)
    scalar_names: dict[_Number, dict[int, str]] = defaultdict(dict)
    for number in numbers:
        for index in np.unique(row_indices[number.fits(magnitudes)]):
            variant, name, array = rows[index]
            if array.size == 1:
                names[variant][number] = scalar_names[number][variant] = name
            elif not number.is_percentage:
                names[variant].setdefault(number, name)
    size = len(magnitudes) / len(variants)
    chance_matches = {
        # Variant 0 is not one of many: the solutions and the lessons quote it.
        variant: (len(variants) if variant else 1)
        * math.prod(min(1, size * number.unit / max(number.value, 1)) for number in fitting)
        for variant, fitting in sorted(names.items())
    }
    matches = {}
    for number, fitting_names in scalar_names.items():
        ranking = tuple(sorted(fitting_names, key=chance_matches.__getitem__))
        matches[number] = _ForeignMatch(fitting_names[ranking[0]], ranking, False)
    best = min(chance_matches, key=chance_matches.__getitem__, default=None)
    if best is not None and chance_matches[best] < MAX_CHANCE_MATCHES:
        is_significant = len(names[best]) > 1
        for number, name in names[best].items():
            if is_significant or number not in matches:
                matches[number] = _ForeignMatch(name, (best,), is_significant)
    return matches


def _describe_foreign(variants: tuple[int, ...], numbers: list[str]) -> str:
    values = {"numbers": "; ".join(numbers), "variant": variants[0]}
    if len(variants) == 1:
        return format_text("As in variant {variant}: {numbers}", **values)
    return format_plural(
        "As in variant {variant} and {count} other: {numbers}",
        "As in variant {variant} and {count} others: {numbers}",
        len(variants) - 1,
        **values,
    )


def highlight_numbers(html: str, variant: int, variants: Mapping[int, Values]) -> Highlights:
    """Highlight the numbers in an answer's text and formulas.

    Args:
        html: The output of `render_markdown`.
        variant: The student's variant, which is a key of `variants`.
        variants: The reference values by variant number.
    """
    parsed = dict.fromkeys(filter(None, map(_parse_number, _TOKEN.finditer(html))))
    numbers = [number for number in parsed if number.value][:MAX_NUMBER_COUNT]
    own = {number: _find_own_matches(number, variants[variant], False) for number in numbers}
    foreign = _find_foreign_matches(
        [number for number in numbers if not own[number] and number.unit < 1 and number.is_precise],
        {other: values for other, values in variants.items() if other != variant},
    )
    highlights, styles, foreign_numbers = Highlights(), {}, defaultdict(list)
    for number in numbers:
        match = foreign.get(number)
        if not (own[number] or (match and match.is_significant)):
            own[number] = _find_own_matches(number, variants[variant], True)
        for name, indices in own[number].items():
            highlights.quoted_indices.setdefault(name, set()).update(indices)
        if own[number]:
            styles[number] = ("own", ", ".join(own[number]))
        elif match:
            label = f"{number.text} ({match.name})"
            foreign_numbers[match.variants].append(label)
            styles[number] = ("foreign", _describe_foreign(match.variants, [label]))

    def format_token(token: re.Match[str]) -> str:
        if (number := _parse_number(token)) is None or number not in styles:
            return token[0]
        attributes = 'class="{}" title="{}"'.format(*map(escape, styles[number]))
        if token["math"]:
            return f"<mn {attributes}>{number.text.removesuffix('%')}</mn>"
        return f"<mark {attributes}>{token[0]}</mark>"

    highlights.html = _TOKEN.sub(format_token, html)
    highlights.foreign_notes = [_describe_foreign(*entry) for entry in foreign_numbers.items()]
    return highlights
