"""Stage 4: one submission for each student, from the files that `grouping` has attributed."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product

from labcore.locale import Message
from labcore.submissions.limits import STUDENT_LIMIT
from labcore.submissions.lms import Lms
from labcore.submissions.models import (
    Attribution,
    SkippedFile,
    SourceFile,
    StudentIdentity,
    StudentSubmission,
    SubmittedNotebook,
)
from labcore.submissions.names import (
    are_different_names,
    are_respellings,
    are_similar_names,
    remove_attempt_markers,
)


def are_different_authors(first: SubmittedNotebook, second: SubmittedNotebook) -> bool:
    """Return whether the notebooks disagree on both name and variant."""
    return (
        first.variant != second.variant
        and None not in (first.variant, second.variant)
        and are_different_names(first.student_name, second.student_name)
    )


def build_submissions(
    attributions: list[Attribution], roster_names: Sequence[str] = ()
) -> tuple[list[StudentSubmission], list[SkippedFile]]:
    """Return a submission for each student under a unique name, and the data past the limit."""
    parts = [part for attribution in attributions for part in _split_authors(attribution)]
    students = _join_abbreviated_names(_join_equal_names(parts), roster_names)
    id_counts = Counter(_get_lms_id(student) for student in students)
    has_lms = any(student.lms_names for student in students)
    submissions, skipped_files = [], []
    for name, student in zip(_get_unique_names(students), students, strict=True):
        lms_id = _get_lms_id(student)
        identity = StudentIdentity(name, lms_id if id_counts[lms_id] == 1 else None)
        submission, skipped_data = _build_submission(identity, student)
        is_outside_lms = has_lms and (student.has_direct_work or not student.lms_names)
        submissions.append(replace(submission, is_outside_lms=is_outside_lms))
        skipped_files += skipped_data
    return submissions, skipped_files


def _get_lms_id(student: Attribution) -> str | None:
    return next((name.lms_id for name in student.lms_names if name.lms_id), None)


def _split_authors(attribution: Attribution) -> Iterator[Attribution]:
    """Yield the student's own files, and then the notebooks of each other author among them."""

    def get_rank(file: SourceFile) -> tuple[bool, bool]:
        name = file.notebook.student_name if file.notebook else ""
        return not are_respellings(name, attribution.name), not name

    clusters: list[Attribution] = []
    for file in sorted(attribution.files, key=get_rank):
        for cluster in clusters:
            if not (notebook := file.notebook) or not any(
                are_different_authors(notebook, other) for other in cluster.notebooks
            ):
                cluster.files.append(file)
                break
        else:
            clusters.append(replace(attribution, files=[file]))
    if len(clusters) < 2:
        yield attribution
        return
    foreign_paths = {file.path for cluster in clusters[1:] for file in cluster.files}
    yield replace(attribution, files=[f for f in attribution.files if f.path not in foreign_paths])
    for cluster in clusters[1:]:
        note = Message(
            "foreign_notebook",
            "{file} is among the files of {student}, but gives another name and variant, so it "
            "has a row of its own. Move it to its author's directory, or delete it.",
            file=str(cluster.files[0].location),
            student=attribution.name,
        )
        name = f"{attribution.name} ({cluster.notebooks[0].student_name})"
        yield Attribution(
            name, cluster.files, attribution.origin, instructor_notes=(note,), is_foreign=True
        )


def _merge_attributions(first: Attribution, second: Attribution) -> Attribution:
    return replace(
        first,
        files=first.files + second.files,
        lms_names=first.lms_names + second.lms_names,
        instructor_notes=first.instructor_notes + second.instructor_notes,
        has_direct_work=first.has_direct_work or not second.lms_names,
    )


def _are_namesakes(first: Attribution, second: Attribution) -> bool:
    """Return whether two attributions with one name belong to two students."""
    pairs = list(product(first.notebooks, second.notebooks))
    if first.is_foreign or second.is_foreign or any(are_different_authors(*p) for p in pairs):
        return True
    if first.lms_names and second.lms_names:
        if set(first.lms_names) & set(second.lms_names):
            return False
        # Only Moodle gives a student a new id in each assignment, and so in another export.
        if first.origin == second.origin or first.lms_names[0].lms is not Lms.MOODLE:
            return True
    elif _are_nested(first.origin, second.origin):
        return False  # late work, which may correct the name or the variant
    # In two groups, one disagreement is enough. Variant 0 is the blank's, and tells nothing.
    return any(
        are_different_names(a.student_name, b.student_name)
        or len({a.variant, b.variant} - {0, None}) > 1
        for a, b in pairs
    )


def _are_nested(first: tuple[str, ...], second: tuple[str, ...]) -> bool:
    """Return whether one origin contains the other. A directory such as "late" is no group."""
    paths = (filter(remove_attempt_markers, origin) for origin in (first, second))
    return all(a == b for a, b in zip(*paths, strict=False))


def _have_one_author(first: Attribution, second: Attribution) -> bool:
    """Return whether a notebook of each gives the same name and variant."""
    return any(
        a.variant == b.variant
        and a.student_name
        and are_similar_names(a.student_name, b.student_name)
        for a, b in product(first.notebooks, second.notebooks)
    )


def _join_equal_names(parts: list[Attribution]) -> list[Attribution]:
    students: list[Attribution] = []
    indexes_by_name: dict[str, list[int]] = defaultdict(list)
    for part in sorted(parts, key=lambda part: not part.lms_names):
        indexes = [i for i in indexes_by_name[part.name] if not _are_namesakes(students[i], part)]
        if len(indexes) > 1:
            indexes = [i for i in indexes if set(students[i].lms_names) & set(part.lms_names)] or [
                i for i in indexes if _have_one_author(students[i], part)
            ]
        if len(indexes) == 1:
            students[indexes[0]] = _merge_attributions(students[indexes[0]], part)
            continue
        indexes_by_name[part.name].append(len(students))
        if lms_id := _get_lms_id(part):  # a namesake's late directory is named like their row
            indexes_by_name[f"{part.name} ({lms_id})"].append(len(students))
        students.append(part)
    return students


def _may_be_late_work(late: Attribution, student: Attribution) -> bool:
    """Return whether `late` has `student`'s notebooks, under a name that resembles theirs."""
    if not _have_one_author(late, student) or _are_namesakes(late, student):
        return False
    name, typed_names = remove_attempt_markers(late.name), _list_typed_names(student)
    if student.lms_names:
        return any(are_respellings(name, other) for other in (student.name, *typed_names))
    return are_similar_names(late.name, student.name) and all(
        any(are_similar_names(name, typed_name) for typed_name in typed_names)
        for name in (late.name, student.name)
    )


def _list_typed_names(student: Attribution) -> list[str]:
    return [notebook.student_name for notebook in student.notebooks if notebook.student_name]


def _is_late_work(late: Attribution, student: Attribution, roster_names: Sequence[str]) -> bool:
    """Return whether `late`, which passes `_may_be_late_work`, cannot be a classmate's copy.

    A copy has the same `NAME` and `VARIANT`, and one letter may tell two surnames apart.
    """
    name = remove_attempt_markers(late.name) or late.name
    own_names = student.name, *_list_typed_names(student)
    digests = {notebook.content_digest for notebook in student.notebooks}
    return (
        not all(are_different_names(name, other) for other in own_names)
        and sum(not are_different_names(name, other) for other in roster_names) < 2
        and any(notebook.content_digest not in digests for notebook in late.notebooks)
    )


def _add_note(part: Attribution, note: Message) -> Attribution:
    return replace(part, instructor_notes=(*part.instructor_notes, note))


def _join_abbreviated_names(
    parts: list[Attribution], roster_names: Sequence[str]
) -> list[Attribution]:
    students: list[Attribution] = []
    indexes_by_variant: dict[int | None, set[int]] = defaultdict(set)
    # The earliest work keeps its name, and with it the stored marks.
    for part in sorted(parts, key=lambda part: (not part.lms_names, part.modified_time)):
        variants = {notebook.variant for notebook in part.notebooks if notebook.student_name}
        candidates = {i for v in variants for i in indexes_by_variant[v] if not part.lms_names}
        if indexes := sorted(i for i in candidates if _may_be_late_work(part, students[i])):
            student = students[indexes[0]]
            names = {"name": part.name, "student": student.name}
            if len(indexes) == 1 and _is_late_work(part, student, roster_names):
                note = Message(
                    "late_work_joined",
                    "The files of {name} count as work of {student}, whose name and variant they "
                    "give. If they are another student's, give their directory the full name.",
                    **names,
                )
                students[indexes[0]] = _add_note(_merge_attributions(student, part), note)
                continue
            note = Message(
                "late_work_separate",
                "The notebooks of {name} give the name and variant of {student}, and may be a "
                "copy. If they are that student's own, put them in a directory named {student}.",
                **names,
            )
            part = _add_note(part, note)
        for variant in variants:
            indexes_by_variant[variant].add(len(students))
        students.append(part)
    return students


def _get_unique_names(students: list[Attribution]) -> list[str]:
    """Return the names, with the LMS id, the group's directory or the variant added to namesakes'.

    No namesake keeps the bare name: the marks stored under it may be the other's.
    """
    counts = Counter(student.name for student in students)
    names: dict[str, None] = {}
    for student in students:
        name = student.name
        if counts[name] > 1:
            variants = (str(each.variant) for each in student.notebooks if each.variant is not None)
            suffix = _get_lms_id(student) or "/".join(student.origin) or min(variants, default="0")
            while name in names or name in counts:
                name = f"{name} ({suffix})"
        names[name] = None
    return list(names)


def _is_module(file: SourceFile, files: list[SourceFile]) -> bool:
    """Return whether `file` is a script of functions beside the notebook of their exercise."""
    return file.is_plain_script and any(
        other.notebook.exercise is file.notebook.exercise
        for other in files
        if other.notebook and file.notebook and not other.is_plain_script
    )


def _build_submission(
    identity: StudentIdentity, student: Attribution
) -> tuple[StudentSubmission, list[SkippedFile]]:
    files = list({file.path: file for file in student.files}.values())
    files = [replace(file, notebook=None) if _is_module(file, files) else file for file in files]
    notebooks = tuple(replace(file.notebook, file=file) for file in files if file.notebook)
    data_files = [f for f in files if not (f.notebook or f.error or f.is_other_notebook)]
    notes = [notebook.pair_conflict for notebook in notebooks if notebook.pair_conflict]
    skipped_files = []
    size = sum(file.size for file in data_files)
    if error := STUDENT_LIMIT.get_error(identity.name, len(data_files), size):
        note = Message(
            "data_limit_exceeded",
            "The data files are {file_count:,} files of {megabytes:,} MB, and the limit is "
            "{max_file_count:,} files and {max_megabytes:,} MB. The notebooks ran without them.",
            **error.parameters,
        )
        skipped_files = [SkippedFile(str(file.location), note) for file in data_files]
        data_files, notes = [], [*notes, note]
    submission = StudentSubmission(
        identity,
        notebooks=notebooks,
        data_files=tuple(data_files),
        errors=tuple(file.error for file in files if file.error),
        notes=tuple(notes),
        instructor_notes=student.instructor_notes,
        other_notebooks=tuple(file for file in files if file.is_other_notebook),
        is_late=any(name.is_late for name in student.lms_names),
        lms_names=tuple(dict.fromkeys(student.lms_names)),
        is_foreign=student.is_foreign,
    )
    return submission, skipped_files
