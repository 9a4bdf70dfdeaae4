"""The file and directory names in Moodle's and Canvas's exports."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import PurePosixPath

from labcore.submissions.names import remove_attempt_markers

# Full Name_123456_assignsubmission_file_, as a directory or as a prefix of the file name.
# Moodle's default group has no number.
MOODLE_NAME = re.compile(
    r"(?P<name>.+?)(?:_(?P<id>\d+))?_+assignsubmission_[a-z]+(?:_(?P<file>.*))?"
)
ANONYMOUS_NAME = re.compile(
    r"(?P<late>LATE_)?anon_(?P<id>[A-Za-z0-9]{5})_"
    r"(?:(?P<file_id>\d+)_|(?=(?:text|link)\.html\Z))(?P<file>.+)"
)
# lastfirst_LATE_1234_567890_name-1.ipynb: the user id, the file id, and the student's file name.
# A group's name may end in a number, so a file id of the usual length is tried first.
CANVAS_NAMES = tuple(
    re.compile(
        rf"(?P<name>\w*?)_(?P<late>LATE_|late_)?(?P<id>[1-9]\d*)_"
        rf"(?:(?P<file_id>{file_id})_|(?=(?:text|link)\.html\Z))(?P<file>.+)"
    )
    for file_id in (r"[1-9]\d{2,}", r"[1-9]\d?")
)


class Lms(StrEnum):
    """The system whose ids a name or a roster has."""

    MOODLE = "moodle"
    CANVAS = "canvas"
    ANONYMOUS_CANVAS = "anonymous_canvas"


@dataclass(frozen=True)
class LmsName:
    """The fields of one path component. The names of one submission's entries compare equal.

    Attributes:
        lms: The system that generated it.
        student_name: The student's or the group's name; "" if anonymous.
        lms_id: The student's or the group's id; "" for Moodle's default group.
        file_name: The student's own name for the file; "" for a directory.
        file_id: Canvas's id of the file.
        is_late: Whether it has Canvas's LATE.
    """

    lms: Lms
    student_name: str
    lms_id: str
    file_name: str = field(compare=False)
    file_id: str = field(default="", compare=False)
    is_late: bool = field(default=False, compare=False)


def parse_lms_name(component: str) -> LmsName | None:
    """Return the fields of a path `component`, or None if it does not have an LMS's form."""
    if match := MOODLE_NAME.fullmatch(component):
        return LmsName(Lms.MOODLE, match["name"].strip(), match["id"] or "", match["file"] or "")
    if match := ANONYMOUS_NAME.fullmatch(component):
        lms, name = Lms.ANONYMOUS_CANVAS, ""
    elif match := next(filter(None, (form.fullmatch(component) for form in CANVAS_NAMES)), None):
        lms, name = Lms.CANVAS, match["name"] or match["id"]
    if not match or name != name.lower():
        return None
    return LmsName(
        lms, name, match["id"], match["file"], match["file_id"] or "", bool(match["late"])
    )


def parse_lms_names(entry_names: Iterable[str]) -> dict[str, LmsName]:
    """Return the fields of those of one directory's `entry_names` that an LMS generated.

    A student's own name for a file, such as lr1_101_2026_Orlov, can have Canvas's form. In a real
    export, a file id denotes one file, a user id has one name, and some name is a person's.
    """
    parsed = {entry: name for entry in entry_names if (name := parse_lms_name(entry))}
    canvas = {entry: name for entry, name in parsed.items() if name.lms is Lms.CANVAS}
    files_by_id, names_by_id = defaultdict(set), defaultdict(set)
    for name in canvas.values():
        stem = remove_attempt_markers(PurePosixPath(name.file_name).stem)
        files_by_id[name.file_id].add((name.lms_id, stem))
        names_by_id[name.lms_id].add(name.student_name)
    has_person = any(remove_attempt_markers(name.student_name) for name in canvas.values())
    for entry, name in canvas.items():
        is_file_unique = not name.file_id or len(files_by_id[name.file_id]) == 1
        if not (has_person and is_file_unique and len(names_by_id[name.lms_id]) == 1):
            del parsed[entry]
    return parsed
