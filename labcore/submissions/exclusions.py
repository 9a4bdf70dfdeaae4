"""The paths in a directory or archive that are never a student's work."""

import re
from collections import defaultdict
from collections.abc import Iterable
from pathlib import PurePosixPath

from labcore.locale import Message
from labcore.submissions.limits import MAX_DIRECTORY_DEPTH
from labcore.submissions.models import STATE_DIRECTORY
from labcore.workbook.backups import BACKUP_DIRECTORY

IGNORED_NAMES = frozenset(
    {"__macosx", "__pycache__", "site-packages", "node_modules", "thumbs.db", "desktop.ini"}
)
WORKSPACE_ENTRIES = frozenset({"labcore.json", "exercises", "my-lab"})
CHECKOUT_DIRECTORIES = frozenset({"labcore", "solutions", "tests", "benchmarks", "docs"})
SOLUTION_NAME = re.compile(r"\d\d_.*\.(ipynb|py)")

HIDDEN = Message("skipped_hidden", "It is hidden, a cache or a system file.")
NOT_REGULAR = Message("skipped_link", "It is a link or a device, not a regular file.")
TOO_DEEP = Message(
    "skipped_too_deep", "It is over {depth} directories deep.", depth=MAX_DIRECTORY_DEPTH
)
ENVIRONMENT = Message("skipped_environment", "It is a virtual environment.")
RESULTS = Message("skipped_results", "It holds the results of labcore grade.")
BACKUPS = Message("skipped_backups", "It holds a workspace's backup copies.")
CHECKOUT = Message(
    "skipped_checkout", "It is part of a copy of labcore, and not the student's own work."
)


def get_exclusion_reason(path: PurePosixPath, entries: set[str] | None = None) -> Message | None:
    """Return why to skip the file `path`, or the directory `path` that holds `entries`."""
    if path.name.startswith((".", "~$")) or path.name.lower() in IGNORED_NAMES:
        return HIDDEN
    if entries is None or not path.parts:
        return None
    if len(path.parts) >= MAX_DIRECTORY_DEPTH:
        return TOO_DEEP
    if "pyvenv.cfg" in entries:
        return ENVIRONMENT
    # A workspace has a state directory of the same name.
    return RESULTS if STATE_DIRECTORY in entries and not entries & WORKSPACE_ENTRIES else None


def find_exclusions(names: Iterable[PurePosixPath]) -> dict[PurePosixPath, Message]:
    """Return the reason for each file or directory to skip, among the files `names` of one tree."""
    entries: dict[PurePosixPath, set[str]] = defaultdict(set)
    for name in names:
        for path in (name, *name.parents[:-1]):
            if path.name in entries[path.parent]:
                break
            entries[path.parent].add(path.name)
    exclusions = {}
    for directory, children in entries.items():
        is_checkout = "__init__.py" in entries.get(directory / "labcore", ())
        is_lab = is_checkout or bool(children & WORKSPACE_ENTRIES)
        for path in (directory / child for child in children):
            if is_checkout and path.name in CHECKOUT_DIRECTORIES:
                exclusions[path] = CHECKOUT
            elif is_lab and path.name == BACKUP_DIRECTORY:
                exclusions[path] = BACKUPS
            elif is_lab and path.name == "solutions":
                # The directory may be the student's own, so only the shipped names are skipped.
                for parent in (path, path / "ru"):
                    solutions = filter(SOLUTION_NAME.fullmatch, entries.get(parent, ()))
                    exclusions |= {parent / name: CHECKOUT for name in solutions}
            elif reason := get_exclusion_reason(path, entries.get(path)):
                exclusions[path] = reason
    return exclusions


def find_excluded_ancestor(
    name: PurePosixPath, exclusions: dict[PurePosixPath, Message]
) -> PurePosixPath | None:
    """Return the outermost key of `exclusions` that is `name` or contains it."""
    paths = (*reversed(name.parents), name) if exclusions else ()
    return next((path for path in paths if path in exclusions), None)
