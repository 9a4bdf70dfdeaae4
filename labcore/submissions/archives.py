"""Safe extraction of one zip or tar archive."""

import re
import shutil
import stat
import tarfile
import tempfile
import time
import unicodedata
import zipfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO

lazy import chardet

from labcore.locale import Message
from labcore.submissions.exclusions import NOT_REGULAR, find_excluded_ancestor, find_exclusions
from labcore.submissions.limits import CLASS_LIMIT, MAX_DIRECTORY_DEPTH, SizeLimit
from labcore.submissions.lms import parse_lms_names
from labcore.submissions.models import SkippedFile, SourceFile

UTF8_NAME_FLAG = 0x800
# macOS writes UTF-8 without setting the flag, and Windows writes its OEM code page.
NAME_ENCODINGS = ["utf-8", "cp866", "cp850"]
NON_ASCII_WORD = re.compile(rb"(?<![A-Za-z])[A-Za-z]*[\x80-\xff][A-Za-z\x80-\xff]*")


class ArchiveError(ValueError):
    """An archive is unreadable or exceeds a limit."""

    def __init__(self, message: Message) -> None:
        super().__init__(message)
        self.message = message


@dataclass(frozen=True)
class _Member:
    """An entry other than a directory. `open` is None for a link or a device."""

    name: PurePosixPath
    size: int
    modified_time: float
    open: Callable[[], IO[bytes] | None] | None


def normalize_path(components: Iterable[str]) -> PurePosixPath:
    """Return the path in printable characters and in NFC, since macOS decomposes й."""
    # Undecodable bytes stay distinct, so that two students' names do not become equal.
    path = re.sub("[\udc80-\udcff]", lambda c: f"%{ord(c[0]) & 0xFF:X}", "/".join(components))
    printable = "".join(c if c.isprintable() else " " for c in path)
    return PurePosixPath(unicodedata.normalize("NFC", printable))


def is_lms_export(path: Path) -> bool:
    """Return whether `path` is a zip with LMS names in its top two levels."""
    try:
        with _open_zip(path) as zip_file:
            names = zip_file.namelist()
    except zipfile.BadZipFile, OSError, ValueError, NotImplementedError:
        return False
    return bool(parse_lms_names({part for name in names for part in name.split("/")[:2]}))


def extract_archive(
    archive: SourceFile, scratch_directory: Path, limit: SizeLimit, used_bytes: int = 0
) -> tuple[list[SourceFile], list[SkippedFile]]:
    """Extract the regular files under numeric names, so that no member name is used as a path.

    Args:
        archive: The zip or tar.
        scratch_directory: Where to create the directory for the members.
        limit: The limit on the members, checked before any is extracted.
        used_bytes: How much of the size in `limit` other archives have used.

    Returns:
        The extracted files, and the entries that were skipped.

    Raises:
        ArchiveError: The archive is unreadable or exceeds `limit`. No extracted file remains.
        OSError: A system error, such as a full disk.
    """
    directory = Path(tempfile.mkdtemp(dir=scratch_directory))
    try:
        with (_list_zip if archive.suffix == ".zip" else _list_tar)(archive) as all_members:
            members, skipped_files = _select_members(all_members, archive.location)
            byte_count = used_bytes + sum(member.size for member in members)
            if message := limit.get_error(archive.name.name, len(members), byte_count):
                raise ArchiveError(message)
            files = [
                _extract_member(member, archive, directory / str(index))
                for index, member in enumerate(members)
            ]
    except Exception as error:  # each compression method has its own exception types
        shutil.rmtree(directory)
        if isinstance(error, ArchiveError) or getattr(error, "errno", None):
            raise
        raise ArchiveError(
            Message(
                "archive_unreadable",
                "{name} is not a readable zip or tar archive ({cause}). Get it again, with no "
                "password.",
                name=archive.name.name,
                cause=str(error).partition(":\n")[0],
            )
        ) from None
    return files, skipped_files


def _select_members(
    members: list[_Member], location: PurePosixPath
) -> tuple[list[_Member], list[SkippedFile]]:
    exclusions = find_exclusions(member.name for member in members)
    selected, reasons = [], {}
    for member in members:
        if path := find_excluded_ancestor(member.name, exclusions):
            reasons[path] = exclusions[path]
        elif member.open is None or not member.name.parts:
            reasons[member.name] = NOT_REGULAR
        else:
            selected.append(member)
    return selected, [SkippedFile(str(location / path), why) for path, why in reasons.items()]


def _extract_member(member: _Member, archive: SourceFile, path: Path) -> SourceFile:
    if member.name.suffix.lower() == ".py":  # `read_notebook` selects the format by the suffix
        path = path.with_suffix(".py")
    source = member.open() if member.open else None
    assert source is not None  # `_select_members` keeps regular files only
    with source, path.open("wb") as target:
        shutil.copyfileobj(source, target)  # reads at most the declared size
    location = archive.location / member.name
    return SourceFile(member.name, path, member.size, member.modified_time, location, archive.path)


def _normalize_member_name(name: str) -> PurePosixPath:
    parts = [part.replace(":", "_") for part in re.split(r"[/\\]", name) if part.strip(". ")]
    return normalize_path(parts[: MAX_DIRECTORY_DEPTH + 1])


def _open_zip(path: Path) -> zipfile.ZipFile:
    """Open the zip with one encoding for all the names that do not declare theirs."""
    with zipfile.ZipFile(path) as zip_file:
        members = (each for each in zip_file.infolist() if not each.flag_bits & UTF8_NAME_FLAG)
        names = "/".join(member.orig_filename for member in members).encode("cp437")
    # The ASCII words, such as an exercise's name, would outweigh a short Russian one.
    sample = b" ".join(dict.fromkeys(NON_ASCII_WORD.findall(names)))
    if not sample:
        return zipfile.ZipFile(path)
    detection = chardet.detect(sample, include_encodings=NAME_ENCODINGS, no_match_encoding="cp866")
    return zipfile.ZipFile(path, metadata_encoding=detection["encoding"])


@contextmanager
def _list_zip(archive: SourceFile) -> Iterator[list[_Member]]:
    with _open_zip(archive.path) as zip_file:
        yield [
            _Member(
                _normalize_member_name(entry.filename),
                entry.file_size,
                time.mktime((*entry.date_time, 0, 0, -1)),
                None if stat.S_ISLNK(entry.external_attr >> 16) else partial(zip_file.open, entry),
            )
            for entry in zip_file.infolist()
            if not entry.filename.endswith(("/", "\\"))
        ]


@contextmanager
def _list_tar(archive: SourceFile) -> Iterator[list[_Member]]:
    with tarfile.open(archive.path, encoding="utf-8") as tar_file:
        members, byte_count = [], 0
        for count, entry in enumerate(tar_file, start=1):
            # A tar has no index: listing it decompresses every entry, skipped ones included.
            byte_count += entry.size
            if message := CLASS_LIMIT.get_error(archive.name.name, count, byte_count):
                raise ArchiveError(message)
            if not entry.isdir():
                name = _normalize_member_name(entry.name)
                opener = partial(tar_file.extractfile, entry) if entry.isreg() else None
                members.append(_Member(name, entry.size, min(max(entry.mtime, 0), 2**32), opener))
        yield members
