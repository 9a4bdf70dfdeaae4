"""Conversion of delimited text to rows of cells."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import filterfalse

lazy import chardet

from labcore.data.tables.cells import Cell, Row, TableError, validate_shape
from labcore.data.tables.numerals import is_number

ENCODINGS = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"]
ENCODINGS += ["cp1250", "cp1251", "cp1252", "cp1253", "gb18030"]
# Added to chardet's confidence: in the lab's files, a lone "№" or "°С" is Russian.
PRIORS = frozendict({"Windows-1251": 0.005, "GB18030": -0.015})
WHITESPACE = " "  # as a separator: any run of spaces and tabs

_WORD = re.compile(rb"[A-Za-z\x80-\xff]+")
_QUOTED = re.compile(r'"[^"\n]*"')
_TOKEN = re.compile(r'(?=[^ \t])(?:"([^"]*)")?([^ \t]*)')
_MATLAB_SYNTAX = re.compile(r"^(\w+ *= *)?\[(?= *[-.\d]|$)|(?:(?<=\d)|^) ?\]?;?$")
_EXCEL_HINT = re.compile(r'"?sep=(.)"?[;,\t]*(?=\n)')


def detect_encoding(data: bytes) -> str:
    """Return the most likely of `ENCODINGS` for `data`."""
    # ASCII words show nothing, and a column of them would outweigh the letters of a header.
    size = 20_000
    start = next((i for i in range(0, len(data), size) if not data[i : i + size].isascii()), 0)
    lines = data[start : data.find(b"\n", start + 2 * size) + 1 or None].splitlines()
    words = _WORD.findall(b" ".join([*filterfalse(bytes.isascii, lines)][:200]))
    sample = b"".join(word + b"\n" for word in filterfalse(bytes.isascii, words))
    sample = data[:1000] if 0 in data[:1000] else sample  # UTF-16 is told by its zero bytes
    scores = dict(PRIORS)
    for guess in chardet.detect_all(sample, ignore_threshold=True, include_encodings=ENCODINGS):
        name = guess["encoding"] or "utf-8"
        scores[name] = guess["confidence"] + PRIORS.get(name, 0)
    return max(scores, key=scores.__getitem__)


def decode_text(data: bytes, encoding: str | None, newline: str | None = None) -> str:
    """Return the decoded text. `newline` is as in `open`: by default, each becomes "\\n"."""
    try:
        encoding = encoding or detect_encoding(data)
        text = io.TextIOWrapper(io.BytesIO(data), encoding, newline=newline).read()
    except (UnicodeError, LookupError) as error:
        raise TableError(
            "decoding_failed",
            "The file cannot be read as text ({cause}). Name its encoding, as in "
            "encoding='cp1251', or save it as CSV or xlsx.",
            cause=str(error),
        ) from None
    if "\0" in text:
        raise TableError(
            "not_text", "The file is not a table in plain text. Save it as CSV or xlsx."
        )
    if "#" in text and text.count("\n# name: ") > 1:
        raise TableError(
            "octave_text",
            "The file holds several Octave variables as text. Save them with `save -v7`.",
        )
    return text.lstrip("\ufeff").rstrip("\x1a")


def resolve_separator(text: str, sep: str | None, *, numeric: bool) -> tuple[str, str]:
    """Return the text and its separator. Excel's first line `sep=;` is applied and blanked."""
    sep = WHITESPACE if sep == r"\s+" else sep
    if sep is not None and (len(sep) != 1 or sep in '"\r\n'):
        raise TableError(
            "invalid_separator", "sep= must be one character, such as ';', not {sep!r}.", sep=sep
        )
    if hint := _EXCEL_HINT.match(text):
        return text[hint.end() :], sep or hint[1]
    return text, sep or _find_separator(text, numeric)


def _find_separator(text: str, numeric: bool) -> str:
    """Return the separator of most rows. Only a `numeric` table may be separated by spaces."""
    if not numeric:  # a list may have commas in its names, so the other separators come first
        lines = re.sub(r'"[^"]*"', "q", text[:1_000_000]).split("\n")
        counts = {sep: sum(sep in line for line in lines) for sep in ";\t|,"}
        return max(counts, key=counts.__getitem__)
    sample = text[:1_000_000].split("\n", 300)[:300]
    lines = [_QUOTED.sub("q", line) for line in sample if line.strip(" \t;,|")]
    data = [line for line in lines if re.search(r"\d", line) and line[0] != "#"] or lines
    data = data[len(data) // 3 :]  # titles are at the top
    for sep in ";\t|,":
        if 2 * sum(sep in line.strip().removesuffix(";") for line in data) >= max(len(data), 1):
            is_decimal = sep == "," and _are_commas_decimal(lines, data)
            if not is_decimal and not (sep == "\t" and _are_tabs_alignment(data)):
                return sep
    return WHITESPACE


def _are_tabs_alignment(data: list[str]) -> bool:
    """Return whether the lines have equal counts of values, which tabs alone do not separate."""
    fields = (line.split("\t")[0].strip() for line in data)
    is_spaced = all(
        len(words := field.split()) > 1 and all(map(is_number, words)) and not is_number(field)
        for field in fields
    )
    has_uneven_tabs = len({line.rstrip().count("\t") for line in data}) > 1
    return len({len(line.split()) for line in data}) == 1 and (has_uneven_tabs or is_spaced)


def _are_commas_decimal(lines: list[str], data: list[str]) -> bool:
    """Distinguish `38,4 2,47` from `38,4,2`. A header with as many commas means the latter."""
    numbers = [is_number(token) for line in data for token in line.split() if "," in token]
    if sum(numbers) < 0.8 * len(numbers):
        return False
    comma_count = Counter(line.count(",") for line in data).most_common(1)[0][0]
    headers = [line for line in lines if not any(map(is_number, re.split(r"[,\s]+", line)))]
    if headers and headers[-1].count(",") == comma_count and ", " not in headers[-1]:
        return False
    if all(len(line.split()) == 1 for line in data) and (not headers or "," in headers[-1]):
        raise TableError(
            "ambiguous_separator",
            "A row such as {line!r} may be one number or two. Pass sep=';' for one, or "
            "sep=',' for two.",
            line=data[0].strip(),
        )
    return True


def split_rows(text: str, sep: str, first_row_number: int = 1) -> list[Row]:
    """Return every row of `text`, with each cell stripped of whitespace."""
    lines, first = text.removesuffix("\n").split("\n"), first_row_number
    rows = [*(_split_words(lines, first) if sep == WHITESPACE else _split_csv(lines, sep, first))]
    validate_shape(len(rows), max((len(row.cells) for row in rows), default=0))
    return rows


def strip_matlab_syntax(line: str) -> str:
    """Return "1 2" for the line "X = [1 2;"."""
    return _MATLAB_SYNTAX.sub("", line.strip())


def _split_words(lines: list[str], first_row_number: int) -> Iterator[Row]:
    lines = [*map(strip_matlab_syntax, lines)]
    widths = Counter(len(_TOKEN.findall(line)) for line in lines[:300] if re.search(r"\d", line))
    modal_width = max(widths, key=widths.__getitem__, default=0)
    for number, line in enumerate(lines, first_row_number):
        cells: list[Cell] = [quoted + bare for quoted, bare in _TOKEN.findall(line)]
        if len(cells) > modal_width and not any(map(is_number, cells)):
            phrases = re.split(r"\s{2,}|\t", line)  # as in `bill length   bill depth`
            cells = list(phrases) if len(phrases) == modal_width else cells
        yield Row(number, cells)


def _split_csv(lines: list[str], sep: str, first_row_number: int) -> Iterator[Row]:
    reader = csv.reader((line + "\n" for line in lines), delimiter=sep, skipinitialspace=True)
    index = 0
    try:
        for cells in reader:
            if len(record := lines[index : reader.line_num]) > 1:
                # An unclosed quote leaves an odd count, or encloses rows of numbers.
                enclosed = (line.split(sep)[:2] for cell in cells for line in cell.split("\n")[1:])
                is_odd = "".join(record).count('"') % 2
                if is_odd or any(sum(map(is_number, pair)) == 2 for pair in enclosed):
                    raise csv.Error
            yield Row(first_row_number + index, [cell.strip() for cell in cells])
            index = reader.line_num
    except csv.Error:
        raise TableError(
            "unclosed_quote",
            "Row {row} opens a quotation mark and does not close it, or has a cell of "
            "over {max_length:,} characters. Correct that row.",
            row=first_row_number + index,
            max_length=csv.field_size_limit(),
        ) from None
