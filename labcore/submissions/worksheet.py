"""The format of Moodle's offline grading worksheet, in English and Russian."""

import re
import unicodedata
from collections.abc import Sequence
from datetime import datetime

# The headings by field, in lower case.
HEADINGS = frozendict(
    identifier=("identifier", "идентификатор"),
    name=("full name", "полное имя"),
    status=("status", "статус"),
    due_time=("due date", "последний срок сдачи", "крайний срок сдачи", "срок сдачи"),
    group=("group", "группы"),
    grade=("grade", "оценка"),
    max_grade=("maximum grade", "максимальная оценка"),
    submitted_time=("last modified (submission)", "последнее изменение (ответ)"),
    graded_time=("last modified (grade)", "последнее изменение (оценка)"),
    comment=("feedback comments", "отзыв в виде комментария"),
)
IDENTIFIER = re.compile(r"\D+(\d+)")
MONTH_PREFIXES = (
    *("jan|янв", "feb|фев", "mar|мар", "apr|апр", "may|ма[йя]", "jun|июн"),
    *("jul|июл", "aug|авг", "sep|сен", "oct|окт", "nov|ноя", "dec|дек"),
)
# "Friday, 18 December 2026, 9:15 AM", "Friday, December 18, 2026, …", "среда, 6 января 2027, 14:05"
TIME = re.compile(
    r"(?:\w+, )?(?P<date>\d\d? \w+|\w+ \d\d?),? (?P<year>\d{4})(?: г\.)?,? "
    r"(?P<hour>\d\d?):(?P<minute>\d\d) ?(?P<period>[ap]m)?"
)


def find_worksheet_columns(header: Sequence[str]) -> dict[str, int]:
    """Return the index of each field of `HEADINGS` in `header`; {} if it is not a worksheet's."""
    cells = (unicodedata.normalize("NFKC", cell).lower() for cell in header)
    indexes = {" ".join(cell.split()): index for index, cell in enumerate(cells)}
    columns = {
        field: indexes[heading]
        for field, headings in HEADINGS.items()
        for heading in headings
        if heading in indexes
    }
    return columns if columns.keys() >= {"identifier", "grade", "graded_time"} else {}


def parse_participant_id(identifier: str) -> str | None:
    """Return the number in "Participant 12" or "Участник12", or None for any other text."""
    match = IDENTIFIER.fullmatch(identifier.strip())
    return match[1] if match else None


def parse_worksheet_time(text: str) -> datetime | None:
    """Return the naive time in Moodle's or ISO 8601 form, or None for "-" and an empty cell.

    Raises:
        ValueError: `text` is in neither form.
    """
    text = " ".join(text.split())
    if text in ("", "-", "'-"):
        return None
    match = TIME.fullmatch(text.lower())
    if not match:
        return datetime.fromisoformat(text).replace(tzinfo=None)
    day, month_name = sorted(match["date"].split())
    (month,) = (i for i, prefix in enumerate(MONTH_PREFIXES, 1) if re.match(prefix, month_name))
    hour = int(match["hour"])
    if match["period"]:
        hour = hour % 12 + 12 * (match["period"] == "pm")
    return datetime(int(match["year"]), month, int(day), hour, int(match["minute"]))


def parse_extension_time(status: str) -> datetime | None:
    """Return the end of the extension in a `Status` cell, which holds no other date, or None.

    Raises:
        ValueError: The date has an unknown month.
    """
    match = TIME.search(" ".join(status.lower().split()))
    return parse_worksheet_time(match[0]) if match else None
