"""Stage 3: attribute the files to students, with no I/O. docs/submissions.md states the rules."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import combinations
from pathlib import Path, PurePosixPath

from labcore.submissions.limits import MAX_GROUP_DEPTH
from labcore.submissions.lms import Lms, LmsName, parse_lms_names
from labcore.submissions.loose_files import assign_loose_files, get_notebook_fields
from labcore.submissions.merging import are_different_authors
from labcore.submissions.models import Attribution, SourceFile
from labcore.submissions.names import (
    are_respellings,
    are_similar_names,
    extract_student_name,
    get_distinct_names,
    normalize_name,
    remove_attempt_markers,
)
from labcore.workbook.course import Course

WORKSPACE_DIRECTORIES = frozenset({"exercises", "notebooks"})
WORKSPACE_ARCHIVE_PREFIXES = ("my-lab", "exercises")

type MemberIndex = dict[Path | None, list[SourceFile]]  # by `archive_path`


@dataclass(frozen=True)
class _Group:
    """A directory or archive of several students. The files' names are relative to it."""

    name: str
    files: list[SourceFile]
    origin: tuple[str, ...] = ()

    def create_subgroup(self, name: str, files: list[SourceFile]) -> _Group:
        return _Group(name, files, (*self.origin, name))


def group_files(files: list[SourceFile], course: Course, source_name: str) -> list[Attribution]:
    """Return the files of each student's directory, archive, LMS entry or loose notebook.

    Args:
        files: The result of `parse_notebooks`.
        course: Its exercises' names are removed from file names.
        source_name: The stem of SOURCE.
    """
    members: MemberIndex = defaultdict(list)
    for file in files:
        members[file.archive_path].append(file)
    return list(_assign_files(_Group(source_name, members[None]), members, course))


def _assign_files(group: _Group, members: MemberIndex, course: Course) -> Iterator[Attribution]:
    """Apply the rule for each kind of entry in `group`, and descend into its subgroups."""
    lms_files, directories, loose_files = _partition_files(group.files)
    for lms_name, files in lms_files.items():
        files = _expand_archives(files, members)
        name = lms_name.student_name or next(iter(_get_student_names(files)), lms_name.lms_id)
        yield Attribution(name, files, group.origin, (lms_name,))

    if not lms_files and _is_workspace(group.files):
        (name,) = _get_student_names(group.files)
        yield Attribution(name, group.files, group.origin)
        return
    archives = [file for file in loose_files if file.is_archive]
    has_other_work = lms_files or any(file.is_attempt for file in loose_files)
    is_only_entry = len(directories) + len(archives) == 1 and not has_other_work
    can_descend = len(group.origin) < MAX_GROUP_DEPTH
    subgroups = [group.create_subgroup(name, files) for name, files in directories.items()]
    group_names = {
        each.name
        for each in subgroups
        if _is_group_directory(each, members, course, is_only_entry, each.name == group.name)
    }
    for subgroup in subgroups:
        is_group = subgroup.name in group_names or (
            group_names and _count_student_directories(subgroup, members) == 1
        )
        if can_descend and is_group:
            yield from _assign_files(subgroup, members, course)
        else:
            files = _expand_archives(subgroup.files, members)
            yield Attribution(subgroup.name, files, group.origin)

    archive_files = {archive.path: _expand_archives([archive], members) for archive in archives}
    author_counts = Counter(name for f in archive_files.values() for name in _get_manifest_names(f))
    for archive in archives:
        files = archive_files[archive.path]
        work = group.create_subgroup(archive.stem, members[archive.path])
        if can_descend and _has_lms_entries(archive, members):
            yield from _assign_files(work, members, course)
        elif can_descend and _has_several_students(work, members, is_only_entry):
            work = replace(work, files=[f for f in work.files if not f.is_other_notebook])
            yield from _assign_readable_files_first(work, members, course)
        else:
            name = _name_archive(archive, files, course, author_counts)
            yield Attribution(name, files, group.origin)

    # A typed name may vary in case and word order. A directory's name takes precedence.
    names = [*directories, *(lms_name.student_name for lms_name in lms_files)]
    spellings = {normalize_name(name): name for name in names}
    is_only_student = not (names or archives)
    for attribution in assign_loose_files(loose_files, course, is_only_student):
        name = spellings.setdefault(normalize_name(attribution.name), attribution.name)
        yield replace(attribution, name=name, origin=group.origin)


def _assign_readable_files_first(
    group: _Group, members: MemberIndex, course: Course
) -> Iterator[Attribution]:
    """Assign the files so that an unreadable one does not change the other students' names."""
    readable_files = [file for file in group.files if not file.error]
    yield from _assign_files(replace(group, files=readable_files), members, course)
    if len(readable_files) < len(group.files):
        for attribution in _assign_files(group, members, course):
            if unreadable_files := [file for file in attribution.files if file.error]:
                yield replace(attribution, files=unreadable_files)


def _find_lms_entries(files: list[SourceFile]) -> dict[str, LmsName]:
    """Return the LMS's fields of the top-level entries, less those that only resemble Canvas's."""
    names = parse_lms_names({file.name.parts[0] for file in files})
    canvas_files = [f for f in files if (n := names.get(f.name.parts[0])) and n.lms is Lms.CANVAS]
    has_work = any(f.is_attempt or f.is_archive or f.suffix == ".html" for f in canvas_files)
    has_one_id = len({names[file.name.parts[0]] for file in canvas_files}) == 1
    if has_work and not (has_one_id and _has_different_authors(canvas_files)):
        return names
    return {entry: name for entry, name in names.items() if name.lms is not Lms.CANVAS}


def _has_lms_entries(archive: SourceFile, members: MemberIndex) -> bool:
    """Return whether `archive` is an export, perhaps inside one directory."""
    if not archive.is_export:
        return False
    lms_files, directories, _ = _partition_files(members[archive.path])
    return bool(lms_files) or any(map(_find_lms_entries, directories.values()))


def _partition_files(
    files: list[SourceFile],
) -> tuple[dict[LmsName, list[SourceFile]], dict[str, list[SourceFile]], list[SourceFile]]:
    """Return the files by LMS submission, the files by subdirectory, and the loose files."""
    lms_files, directories, loose_files = defaultdict(list), defaultdict(list), []
    lms_names = _find_lms_entries(files)
    for file in files:
        first, *rest = file.name.parts
        if (lms_name := lms_names.get(first)) and (rest or lms_name.file_name):
            renamed = replace(file, name=PurePosixPath(*(rest or [lms_name.file_name])))
            lms_files[lms_name].append(renamed)
        elif rest and first not in WORKSPACE_DIRECTORIES:
            directories[first].append(replace(file, name=PurePosixPath(*rest)))
        else:
            loose_files.append(file)
    return lms_files, directories, loose_files


def _expand_archives(files: list[SourceFile], members: MemberIndex) -> list[SourceFile]:
    """Replace each readable archive by its members, named as if it were extracted in place."""
    expanded = [file for file in files if not file.is_unpacked]
    for archive in (file for file in files if file.is_unpacked):
        parent = archive.name.parent
        renamed = [replace(file, name=parent / file.name) for file in members[archive.path]]
        expanded += _expand_archives(renamed, members)
    return expanded


def _get_student_names(files: Iterable[SourceFile]) -> list[str]:
    return get_distinct_names(file.notebook.student_name for file in files if file.notebook)


def _get_manifest_names(files: list[SourceFile]) -> list[str]:
    return _get_student_names(file for file in files if file.notebook and file.notebook.edition)


def _has_different_authors(files: list[SourceFile]) -> bool:
    notebooks = {(n.student_name, n.variant): n for file in files if (n := file.notebook)}
    return any(are_different_authors(*pair) for pair in combinations(notebooks.values(), 2))


def _is_workspace(files: list[SourceFile]) -> bool:
    """Return whether `files` are one named student's workspace, with its data directories."""
    directories = {f.name.parts[0] for f in files if f.is_attempt or f.is_archive}
    return directories == {"exercises"} and len(_get_student_names(files)) == 1


def _count_student_directories(group: _Group, members: MemberIndex) -> int:
    """Return how many entries of `group`, unlike `group` itself, are named after their author."""
    entries = defaultdict(list)
    for file in group.files:
        if file.is_archive or len(file.name.parts) > 1:
            entries[file.name.parts[0] if len(file.name.parts) > 1 else file.stem].append(file)
    authors = [
        author
        for name, files in entries.items()
        for author in _get_student_names(_expand_archives(files, members))
        if are_respellings(name, author) and not are_respellings(group.name, author)
    ]
    return len(get_distinct_names(authors))


def _has_several_students(group: _Group, members: MemberIndex, is_only_entry: bool) -> bool:
    """Return whether the names in the notebooks show that `group` is not one student's."""
    files = _expand_archives(group.files, members)
    names = _get_student_names(files)
    if len(names) < 2:
        return False
    if len(names) == 2 and sum(are_respellings(group.name, name) for name in names) == 1:
        return False  # a student with a classmate's notebook, which `merging` separates
    return (
        is_only_entry
        or len(names) > 2
        or len(_get_manifest_names(files)) > 1
        or _has_different_authors(files)
        or _count_student_directories(group, members) > 1
    )


def _is_group_directory(
    group: _Group, members: MemberIndex, course: Course, is_only_entry: bool, has_parent_name: bool
) -> bool:
    """Return whether the directory `group` has the work of several students."""
    files = group.files
    entry_names = {file.name.parts[0] for file in files}
    if lms_names := set(_find_lms_entries(files).values()):
        return is_only_entry or len(lms_names) > 1 or not remove_attempt_markers(group.name)
    if entry_names & WORKSPACE_DIRECTORIES:
        return False
    if any(_has_lms_entries(file, members) for file in files):
        return True
    if _has_several_students(group, members, is_only_entry):
        return True
    attempts = [file for file in files if file.is_attempt]
    subdirectories = {file.name.parts[0] for file in attempts if len(file.name.parts) > 1}
    are_students = all(extract_student_name(name, course) for name in subdirectories)
    student_names = _get_student_names(files)
    if not remove_attempt_markers(group.name) and _count_student_directories(group, members):
        return True  # such as late/Ann Lee
    if not is_only_entry:
        # Unnamed notebooks of one exercise, in subdirectories, on different variants.
        variants: dict[str, dict[str, int]] = defaultdict(dict)
        for file in attempts:
            _, exercise_name, variant = get_notebook_fields(file)
            if variant and len(file.name.parts) > 1:
                variants[exercise_name][file.name.parts[0]] = variant
        has_two_variants = any(len(set(each.values())) > 1 for each in variants.values())
        return has_two_variants and are_students and len(student_names) != 1
    if not student_names:
        signatures = {
            (extract_student_name(file.name.stem, course), *get_notebook_fields(file))
            for file in attempts
        }
        exercise_counts = Counter(exercise_name for _, _, exercise_name, _ in signatures)
        variant_count = len({file.notebook.variant for file in files if file.notebook})
        if max(exercise_counts.values(), default=0) >= 3 or variant_count > 1:
            return True
    archive_count = sum(file.is_archive and len(file.name.parts) == 1 for file in files)
    return (len(subdirectories) + archive_count > 1 and are_students) or (
        has_parent_name and len(attempts) > 1
    )


def _name_archive(
    archive: SourceFile, files: list[SourceFile], course: Course, author_counts: Counter[str]
) -> str:
    """Return the student's name from the manifest, the archive's name, or the notebooks.

    Args:
        archive: One student's archive.
        files: Its members.
        course: Its exercises' names are removed from the archive's name.
        author_counts: How many archives in the same directory have each name in their manifest.
    """
    stem = archive.stem
    if archive.is_export and archive.error:
        return stem
    name, student_names = extract_student_name(stem, course), _get_student_names(files)
    is_generic = stem.startswith(WORKSPACE_ARCHIVE_PREFIXES) or not name
    for author in _get_manifest_names(files):
        # A classmate's copy of the archive keeps its own row.
        if is_generic or author_counts[author] == 1 or are_similar_names(name, author):
            return author
    return student_names[0] if len(student_names) == 1 and is_generic else name or stem
