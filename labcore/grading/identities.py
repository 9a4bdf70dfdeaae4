"""Assignment of stable ids to students, so that marks follow a student whose name changes."""

import secrets
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping
from itertools import product

from labcore.grading.mark_store import MarkStore
from labcore.grading.marks import SIGNATURE_ID, Mark, MarkKey
from labcore.grading.students import StudentRecord
from labcore.submissions.names import normalize_name
from labcore.workbook.digests import compute_digest

type _Pairs = Iterable[tuple[int, str]]  # an index in the new class, and a stored id
type _Versions = Mapping[str, set[tuple[str, str]]]  # `MarkStore.read_work_versions()`


def _derive_id(student: StudentRecord) -> str:
    """Return the id of a new student. It is deterministic, so a sheet can restore a lost store."""
    return compute_digest(student.identity.name)[:10]


def _keep_unambiguous(pairs: _Pairs) -> dict[int, str]:
    pairs = list(pairs)
    counts = Counter(member for pair in pairs for member in pair)
    return {index: id for index, id in pairs if counts[index] == counts[id] == 1}


def _is_other_person(
    student: StudentRecord, stored: StudentRecord, versions: set[tuple[str, str]]
) -> bool:
    """Return whether the evidence tells `student` from `stored`, whose work had `versions`."""
    if not stored.identity.name:  # only a marking sheet knows `stored`
        digests = {version for task_id, version in versions if task_id == SIGNATURE_ID}
        return bool(digests and student.signature.digest not in {"", *digests})
    return student.signature.contradicts(stored.signature, bool(student.answer_versions & versions))


def _is_renamed(
    student: StudentRecord,
    answers: set[tuple[str, str]],
    stored: StudentRecord,
    versions: set[tuple[str, str]],
) -> bool:
    """Return whether `student`, with `answers`, has the work of `stored` under another label."""
    new, old = student.signature, stored.signature
    if not (answers <= versions if answers else new.names and new.shares_notebook(old)):
        return False
    # Equal answers alone prove nothing: they may be copies.
    comparisons = new.compare_names(old), new.compare_variants(old)
    has_other_id = new.lms_id and old.lms_id and new.lms_id != old.lms_id
    if has_other_id and set(new.labels).isdisjoint(old.labels):
        return False
    return False not in comparisons and not _is_other_person(student, stored, versions)


def _match_by_identity(
    students: Mapping[int, StudentRecord], stored: Mapping[str, StudentRecord], versions: _Versions
) -> dict[int, str]:
    """Match by e-mail, LMS id, submitted name and displayed name, unless the evidence differs."""

    def is_possible(index: int, id: str) -> bool:
        return not _is_other_person(students[index], stored[id], versions.get(id, set()))

    # A student known only from a marking sheet has an id, but no submitted name.
    matches = {
        index: id
        for index, student in students.items()
        if (id := _derive_id(student)) in stored and not stored[id].identity.name
        if is_possible(index, id)
    }
    key_functions: tuple[Callable[[StudentRecord], str | None], ...] = (
        lambda student: student.identity.email.casefold(),
        lambda student: student.identity.lms_id,
        lambda student: student.identity.name,
        lambda student: normalize_name(student.name),
    )
    # The latest class comes first: a former student may have had the same name.
    current_ids = {id for id, student in stored.items() if student.is_current}
    for get_key, candidate_ids in product(key_functions, (current_ids, set(stored))):
        ids_by_key = defaultdict(list)
        for id in candidate_ids.difference(matches.values()):
            ids_by_key[get_key(stored[id])].append(id)
        keys = {index: get_key(students[index]) for index in students.keys() - matches.keys()}
        matches |= _keep_unambiguous(
            (index, id)
            for index, key in keys.items()
            if key
            for id in ids_by_key[key]
            if is_possible(index, id)
        )
    return matches


def _move_marks(store: MarkStore, old_id: str, new_id: str) -> None:
    """Move the marks of `old_id` to those tasks of `new_id` that have none."""
    for key, mark in store.read_marks().items():
        new_key = MarkKey(new_id, key.task_id)
        if key.student_id == old_id and not mark.is_empty and store.read_mark(new_key).is_empty:
            for target, value in ((new_key, mark), (key, Mark())):
                fields = {name: field for name, field in vars(value).items() if name != "revision"}
                store.update_own_mark(target, "rename", **fields)


def save_class(
    store: MarkStore, students: list[StudentRecord], exercise_names: list[str], **settings: object
) -> list[str]:
    """Store `students` as the latest class, each under their stored id or a new one.

    A student without earlier work takes the id of one whose work is gone, if that work includes
    all of their written answers, `NAME` and `VARIANT` agree, and the match is unique.

    Args:
        store: The mark store.
        students: The class.
        exercise_names: The exercises that count.
        **settings: JSON values to store with the class.

    Returns:
        The ids of `students`.
    """
    with store.begin_transaction():
        stored, versions = store.read_students(with_work=False), store.read_work_versions()
        ids = _match_by_identity(dict(enumerate(students)), stored, versions)
        vacated_ids = versions.keys() - {id for i, id in ids.items() if students[i].attempts}
        renamed = _keep_unambiguous(
            (index, id)
            for index, student in enumerate(students)
            if ids.get(index) not in versions and student.attempts
            for answers in [student.answer_versions]
            for id in vacated_ids
            if _is_renamed(student, answers, stored[id], versions[id])
        )
        for index in renamed.keys() & ids.keys():  # such as the roster's row of an absent student
            _move_marks(store, ids[index], renamed[index])
        ids = {index: id for index, id in ids.items() if id not in renamed.values()} | renamed
        students_by_id = {}
        for index, student in enumerate(students):
            id = ids.get(index, _derive_id(student))
            if index not in ids and (id in stored or id in students_by_id):
                id = secrets.token_hex(5)
            students_by_id[id] = student
        store.write_class(students_by_id, {"exercises": exercise_names, **settings})
    return list(students_by_id)
