"""The given text of an exercise, in one language and one release.

Markers assign cells to tasks. The wording is needed only to restore a deleted marker, and to
extract text that was typed between the lines of given text.
"""

import json
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from labcore.locale import SOURCE_LANGUAGE
from labcore.workbook.languages import read_workspace_text
from labcore.workbook.locations import BLANK_EXERCISES
from labcore.workbook.markers import (
    ANSWER_LABEL,
    MARKER,
    TASK_HEADING,
    Marker,
    append_marker,
    compute_checksum,
    split_at_markers,
    strip_markers,
)

HEADING = re.compile(r"^ {0,3}#{1,6} .*", re.MULTILINE)
HEADING_WITH_POINTS = re.compile(r"^ {0,3}#{1,6} .*? \(\d+(\.\d+)? [^()\n]{1,20}\)", re.MULTILINE)


@dataclass
class Edition:
    """The given text of one blank exercise.

    Attributes:
        task_keys: Task keys by title.
        task_numbers: Task keys by number, such as "1.8".
        part_ids: Part ids by heading line.
        texts: The given text below its heading, by "kind:id" of its marker.
        checksums: Checksums of the given cells, without markers.
        answer_word: The word in an answer's label.
        placeholder: The text that an answer replaces.
        language: The language of the text.
    """

    task_keys: dict[str, str] = field(default_factory=dict)
    task_numbers: dict[str, str] = field(default_factory=dict)
    part_ids: dict[str, str] = field(default_factory=dict)
    texts: dict[str, str] = field(default_factory=dict)
    checksums: list[str] = field(default_factory=list)
    answer_word: str = ""
    placeholder: str = ""
    language: str = SOURCE_LANGUAGE


def split_at_heading(text: str, marker: Marker) -> tuple[str, str]:
    """Return the text before and after the heading that `marker` identifies, if it has one."""
    if marker.kind not in ("exercise", "part", "task"):
        return "", text
    match = HEADING_WITH_POINTS.search(text) or HEADING.search(text)
    return (text[: match.start()], text[match.end() :]) if match else ("", text)


def extract_edition(sources: Iterable[str]) -> Edition:
    """Return the edition of a blank exercise whose cells have these `sources`."""
    edition = Edition()
    for source in sources:
        edition.checksums.append(compute_checksum(strip_markers(source)))
        (text, marker), *remainder = split_at_markers(source)
        if marker is None:
            continue
        if marker.kind == "answer" and (label := ANSWER_LABEL.match(text)):
            edition.answer_word, edition.placeholder = label["word"], remainder[0][0].strip()
            continue
        edition.texts[f"{marker.kind}:{marker.id}"] = split_at_heading(text, marker)[1].strip()
        if marker.kind == "part":
            edition.part_ids[text.partition("\n")[0]] = marker.id
        elif heading := TASK_HEADING.match(text):
            edition.task_keys[heading["title"]] = marker.id
            edition.task_numbers[heading["number"]] = marker.id
    return edition


@cache
def load_format1_editions() -> dict[str, Edition]:
    """Return the frozen editions of notebook format 1, by exercise name."""
    records = json.loads(Path(__file__).with_name("format1.json").read_bytes())
    return {name: Edition(**record) for name, record in records.items()}


@cache
def load_editions(exercise_name: str) -> tuple[Edition, ...]:
    """Return the known editions: the shipped one, its translations, and that of format 1."""
    filename = f"{exercise_name}.ipynb"
    paths = [*BLANK_EXERCISES.glob(filename), *sorted(BLANK_EXERCISES.glob(f"??/{filename}"))]
    editions = []
    for path in paths:
        cells = json.loads(read_workspace_text(path))["cells"]
        editions.append(extract_edition("".join(cell["source"]) for cell in cells))
        if path.parent != BLANK_EXERCISES:
            editions[-1].language = path.parent.name
    format1_edition = load_format1_editions().get(exercise_name)
    return (*editions, format1_edition) if format1_edition else tuple(editions)


def restore_markers(sources: Sequence[str], editions: Sequence[Edition]) -> list[str]:
    """Return the Markdown `sources`, with a marker on each heading and label of `editions`.

    A source that already has a marker is unchanged.
    """
    task_keys: dict[str, str] = {}
    task_numbers: dict[str, str] = {}
    part_ids: dict[str, str] = {}
    for edition in reversed(editions):
        task_keys |= edition.task_keys
        task_numbers |= edition.task_numbers
        part_ids |= edition.part_ids
    answer_words = {edition.answer_word for edition in editions}
    # The notebook's own numbering takes precedence: a later release may have inserted a task.
    for heading in filter(None, map(TASK_HEADING.match, sources)):
        if heading["title"] in task_keys:
            task_numbers[heading["number"]] = task_keys[heading["title"]]

    def infer_marker(source: str) -> Marker | None:
        if (heading := TASK_HEADING.match(source)) and heading["title"] in task_keys:
            return Marker("task", task_keys[heading["title"]])
        label = ANSWER_LABEL.match(source)
        if label and label["word"] in answer_words and label["number"] in task_numbers:
            return Marker("answer", task_numbers[label["number"]])
        part_id = part_ids.get(source.strip().partition("\n")[0].rstrip())
        return Marker("part", part_id) if part_id else None

    return [
        append_marker(source, marker)
        if not MARKER.search(source) and (marker := infer_marker(source))
        else source
        for source in sources
    ]
