"""The markers of notebook format 2: HTML comments that give Markdown cells stable ids.

They are in the text because editors and exports drop metadata. A marker follows the given text
that it identifies, so whatever comes after it was typed by the student.
"""

import re
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, cast

NOTEBOOK_FORMAT = 2

type MarkerKind = Literal[
    "exercise", "edition", "part", "task", "answer", "rubric", "hint", "given"
]

# The closing delimiter is optional: left unmatched, the comment would hide the text after it.
MARKER = re.compile(
    r"<!-- ?(?P<kind>exercise|edition|part|task|answer|rubric|hint|given): (?P<id>\w+)"
    r"(?: (?:format|placeholder|tasks)=(?P<value>[\w,]{1,4000}))?(?: ?-->)?"
)
# These two match punctuation and digits only, so they hold in every language.
TASK_HEADING = re.compile(
    r"\A\s*### [^\s\d]+ (?P<number>[\d.]+) · (?P<title>.+?) \(\d[^()\n]{0,30}\)"
)
ANSWER_LABEL = re.compile(r"\A\s*\*\*(?P<word>[^*\d\n]{1,40}) (?P<number>\d+\.\d+)\.\*\*")


@dataclass(frozen=True)
class Marker:
    """One marker. `str(marker)` is its comment.

    Attributes:
        kind: The role of the text before it.
        id: The exercise's name, the task's key, or the id of an edition, a part or other text.
        value: The format version in an "exercise" marker, the task keys in an "edition" marker,
            and the checksum of the placeholder in an "answer" marker.
    """

    kind: MarkerKind
    id: str
    value: str = ""

    def __str__(self) -> str:
        name = {"exercise": "format", "edition": "tasks"}.get(self.kind, "placeholder")
        attribute = f" {name}={self.value}" if self.value else ""
        return f"<!-- {self.kind}: {self.id}{attribute} -->"


def split_at_markers(source: str) -> Iterator[tuple[str, Marker | None]]:
    """Yield each marker with the text before it, and then the remaining text with None."""
    start = 0
    for match in MARKER.finditer(source):
        marker = Marker(cast("MarkerKind", match["kind"]), match["id"], match["value"] or "")
        yield source[start : match.start()], marker
        start = match.end()
    yield source[start:], None


def find_markers(source: str) -> list[Marker]:
    """Return the markers in `source`, in order."""
    return [marker for _, marker in split_at_markers(source) if marker]


def strip_markers(source: str) -> str:
    """Return `source` without its markers and the whitespace around them."""
    return "\n\n".join(filter(None, (text.strip() for text, _ in split_at_markers(source))))


def append_marker(source: str, marker: Marker) -> str:
    """Return `source` with `marker` as its last paragraph."""
    return f"{source.rstrip()}\n\n{marker}"


def compute_checksum(text: str) -> str:
    """Return the CRC-32 of `text` without trailing spaces, which some editors add or remove."""
    lines = (line.rstrip() for line in text.strip().split("\n"))
    return f"{zlib.crc32('\n'.join(lines).encode(errors='surrogatepass')):08x}"
