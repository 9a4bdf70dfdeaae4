"""Stage 1: from SOURCE to a flat list of files, with every nested archive extracted."""

import stat
from collections import Counter, deque
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath

from labcore.locale import Message
from labcore.submissions.archives import (
    ArchiveError,
    extract_archive,
    is_lms_export,
    normalize_path,
)
from labcore.submissions.exclusions import (
    NOT_REGULAR,
    find_excluded_ancestor,
    find_exclusions,
    get_exclusion_reason,
)
from labcore.submissions.limits import CLASS_LIMIT, MAX_ARCHIVE_DEPTH, STUDENT_LIMIT
from labcore.submissions.lms import parse_lms_name
from labcore.submissions.models import SkippedFile, SourceFile

# What shares a size limit: a student's LMS id, a student's outermost zip, or None for the exports.
type QuotaKey = str | Path | None
type Listing = tuple[list[SourceFile], list[SkippedFile]]

UNSUPPORTED_SUFFIXES = frozenset({".rar", ".7z"})


@dataclass(frozen=True)
class _Nesting:
    """The archives around a file: their quota, and how many of them count against it."""

    quota_key: QuotaKey = None
    depth: int = 0


def unpack_source(
    source: Path, scratch_directory: Path, excluded_paths: Iterable[Path] = ()
) -> Listing:
    """Return the files in `source` followed by its archives' members, and the skipped entries.

    An archive that cannot be extracted has an `error` and no members.

    Args:
        source: A directory, an archive or one notebook.
        scratch_directory: An existing directory for the extracted files.
        excluded_paths: Files and directories in `source` to leave out.

    Raises:
        ValueError: `source` is an unreadable archive, or exceeds `CLASS_LIMIT`.
    """
    top_level_files, skipped_files = _list_source(source, scratch_directory, excluded_paths)
    queue = deque((file, _Nesting()) for file in top_level_files)
    used_bytes: Counter[QuotaKey] = Counter()
    member_count = 0
    files = []
    while queue:
        file, outer = queue.popleft()
        if not file.is_archive:
            files.append(file)
            continue
        file = replace(file, is_export=file.suffix == ".zip" and is_lms_export(file.path))
        nesting = _get_nesting(file, outer)
        # The members of a nested archive replace it in the quota.
        other_bytes = used_bytes[nesting.quota_key] - (file.size if nesting.depth > 1 else 0)
        try:
            members, skipped_members = _extract_nested_archive(
                file, nesting, other_bytes, scratch_directory
            )
        except ArchiveError as error:
            files.append(replace(file, error=error.message))
            continue
        files.append(file)
        skipped_files += skipped_members
        queue.extend((member, nesting) for member in members)
        used_bytes[nesting.quota_key] = other_bytes + sum(member.size for member in members)
        if nesting.quota_key is not None:
            member_count += len(members)
            _require_class_limit(file.name, member_count, used_bytes.total() - used_bytes[None])
    return files, skipped_files


def _get_nesting(archive: SourceFile, outer: _Nesting) -> _Nesting:
    """Return the nesting of the members of `archive`, which itself has the nesting `outer`."""
    if outer.quota_key is not None:
        return _Nesting(outer.quota_key, outer.depth + 1)
    if lms_name := next(filter(None, map(parse_lms_name, archive.name.parts)), None):
        return _Nesting(lms_name.lms_id, 1)
    if outer.depth < MAX_ARCHIVE_DEPTH and archive.is_export:
        return _Nesting(None, outer.depth + 1)
    return _Nesting(archive.path, 1)


def _extract_nested_archive(
    archive: SourceFile, nesting: _Nesting, used_bytes: int, scratch_directory: Path
) -> Listing:
    name = archive.name.name
    if archive.suffix in UNSUPPORTED_SUFFIXES:
        raise ArchiveError(
            Message(
                "archive_unsupported",
                "{name} is not a zip or tar archive. Unpack it, or send a zip.",
                name=name,
            )
        )
    if nesting.depth > MAX_ARCHIVE_DEPTH:
        raise ArchiveError(
            Message(
                "archive_too_deep",
                "{name} is nested inside {depth} other archives. Unpack it.",
                name=name,
                depth=MAX_ARCHIVE_DEPTH,
            )
        )
    limit = CLASS_LIMIT if nesting.quota_key is None else STUDENT_LIMIT
    return extract_archive(archive, scratch_directory, limit, used_bytes)


def _list_source(source: Path, scratch_directory: Path, excluded_paths: Iterable[Path]) -> Listing:
    if source.is_dir():
        return _list_directory(source.resolve(), {path.resolve() for path in excluded_paths})
    status, name = source.stat(), normalize_path([source.name])
    file = SourceFile(name, source, status.st_size, status.st_mtime, name)
    if not file.is_archive or file.suffix in UNSUPPORTED_SUFFIXES:
        return [file], []
    root = replace(file, location=PurePosixPath())
    members, skipped_files = extract_archive(root, scratch_directory, CLASS_LIMIT)
    return [replace(member, archive_path=None) for member in members], skipped_files


def _list_directory(root: Path, excluded_paths: set[Path]) -> Listing:
    """List the regular files. A symbolic link could point at any file of the instructor's."""
    files: list[SourceFile] = []
    reasons = {}

    def record_error(error: OSError) -> None:
        name = normalize_path(Path(error.filename).relative_to(root).parts)
        reasons[name] = Message(
            "skipped_unreadable", "It cannot be opened ({cause}).", cause=str(error.strerror)
        )

    for directory, directory_names, file_names in root.walk(on_error=record_error):
        parent = normalize_path(directory.relative_to(root).parts)
        if reason := get_exclusion_reason(parent, {*directory_names, *file_names}):
            reasons[parent] = reason
            directory_names.clear()
            continue
        directory_names[:] = sorted(
            name for name in directory_names if directory / name not in excluded_paths
        )
        for path in (directory / name for name in sorted(file_names)):
            status, name = path.lstat(), parent / normalize_path([path.name])
            if not stat.S_ISREG(status.st_mode):
                reasons[name] = NOT_REGULAR
            elif path not in excluded_paths:
                files.append(SourceFile(name, path, status.st_size, status.st_mtime, name))
        if len(files) > CLASS_LIMIT.file_count:  # a directory's size is not limited
            _require_class_limit(root, len(files), sum(file.size for file in files))
    reasons |= find_exclusions(file.name for file in files)
    skipped_files = [
        SkippedFile(str(name), reason)
        for name, reason in reasons.items()
        if find_excluded_ancestor(name, reasons) == name
    ]
    return [file for file in files if not find_excluded_ancestor(file.name, reasons)], skipped_files


def _require_class_limit(name: Path | PurePosixPath, file_count: int, byte_count: int) -> None:
    if message := CLASS_LIMIT.get_error(str(name), file_count, byte_count):
        raise ValueError(message)
