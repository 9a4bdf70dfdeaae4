"""Refusal to grade a class into the results of another."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from labcore.grading.cache import read_state
from labcore.grading.mark_store import STORE_FILE, open_mark_store
from labcore.grading.signatures import Signature
from labcore.locale import format_text
from labcore.submissions.models import STATE_DIRECTORY, StudentSubmission
from labcore.submissions.names import normalize_name
lazy from labcore.grading.results.gradebook import read_published_gradebook


def _read_known_signatures(output_directory: Path) -> list[Signature]:
    """Return the signature of everyone whose work was ever graded into `output_directory`."""
    state_directory = output_directory / STATE_DIRECTORY
    if (state_directory / STORE_FILE).exists():
        with open_mark_store(state_directory) as store:
            records = store.read_students(with_work=False).values()
        if signatures := [r.signature for r in records if r.signature.content_digests]:
            return signatures
    # The results are in format 1, or have lost their store.
    digests = read_state(state_directory / "students.json")
    return [
        Signature(
            (normalize_name(name),),
            variants=(int(row["variant"]),),
            content_digests=tuple(digests.get(name, ())),
        )
        for name, row in read_published_gradebook(output_directory).items()
        if row.get("variant", "").isdecimal()
    ]


def _list_keys(signature: Signature) -> Iterator[tuple[str, str]]:
    yield from (("name", name) for name in signature.labels)
    yield from (("name", normalize_name(name)) for name in signature.names)
    yield from (("notebook", digest) for digest in signature.content_digests)
    yield from (key for key in [("id", signature.lms_id), ("email", signature.email)] if key[1])


def require_same_class(
    submissions: list[StudentSubmission], source: Path, output_directory: Path
) -> None:
    """Raise a `ValueError` if `output_directory` holds the results of another class.

    Two classes differ if under half of the smaller one is in both. One student is not a class,
    unless a namesake has both another `NAME` and another `VARIANT`.
    """
    known = _read_known_signatures(output_directory)
    signatures = [Signature.from_submission(s) for s in submissions if s.notebooks]
    known_by_key = defaultdict(list)
    for signature in known:
        for key in _list_keys(signature):
            known_by_key[key].append(signature)
    shared_count, has_namesake = 0, False
    for new in signatures:
        candidates = [old for key in _list_keys(new) for old in known_by_key.get(key, ())]
        if not all(map(new.contradicts, candidates)):
            shared_count += 1
        elif any(
            new.compare_names(old) is new.compare_variants(old) is False for old in candidates
        ):
            has_namesake = True
    size = min(len(known), len(signatures))
    if 2 * shared_count < size and (size > 1 or has_namesake):
        raise ValueError(
            format_text(
                "{output_directory} holds the results of another class: it knows {shared} of the "
                "{total} students in {source}. Nothing was changed. Give each class its own --out. "
                "To add late work, put it in one directory with the earlier work, and grade that.",
                output_directory=output_directory,
                shared=shared_count,
                total=len(signatures),
                source=source,
            )
        )
