"""Fitting of HTML tables to the printed page, without breaking a word."""

import re
from html import unescape
from itertools import zip_longest

TEXT_WIDTH_POINTS = 465  # 165 mm, less the borders
CELL_PADDING_EMS = 0.9  # as in page.css
CHARACTER_EMS = 0.58
MIN_UNBROKEN_FONT_SIZE = 8  # points; below it, a name may break at its separators

_TABLE = re.compile(r"<table>(.*?)</table>", re.DOTALL)
_CELL = re.compile(r"<t[dh]\b[^>]*>(.*?)</t[dh]>", re.DOTALL)
_TAG_OR_FORMULA = re.compile(r"(<math\b.*?</math>|<[^>]*>)", re.DOTALL)
# After a separator in a name, such as bill_length or np.cov(X), or inside a very long token.
_BREAK_POSITION = re.compile(r"[_./(](?=[^\W\d])|[^\s&;_./(]{30}")


def fit_tables(html: str) -> str:
    """Give each table in `html` the CSS variable `--max-size`: the largest font size that fits."""

    def fit_table(match: re.Match[str]) -> str:
        content = match[1]
        if _compute_max_font_size(content) < MIN_UNBROKEN_FONT_SIZE:
            parts = _TAG_OR_FORMULA.split(content)
            parts[::2] = (_BREAK_POSITION.sub(r"\g<0><wbr>", text) for text in parts[::2])
            content = "".join(parts)
        font_size = _compute_max_font_size(content)
        return f'<table style="--max-size:{font_size:.1f}pt">{content}</table>'

    return _TABLE.sub(fit_table, html)


def _compute_max_font_size(content: str) -> float:
    """Return the size in points at which each column's longest word fits on one line."""

    def get_max_word_length(cell: str) -> int:
        words = unescape(_TAG_OR_FORMULA.sub(" ", cell)).split()
        return max(map(len, words), default=0)

    rows = (map(get_max_word_length, _CELL.findall(row)) for row in content.split("<tr"))
    lengths = map(max, zip_longest(*rows, fillvalue=0))
    width_ems = sum(CHARACTER_EMS * length + CELL_PADDING_EMS for length in lengths)
    return TEXT_WIDTH_POINTS / max(width_ems, 1)
