"""Stage 2: find the exercise notebooks. Results are cached by content, so a rerun parses none."""

import json
import re
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache

from labcore.execution.staging import find_imported_names
from labcore.locale import Message
from labcore.submissions.limits import MAX_CELL_COUNT
from labcore.submissions.models import SkippedFile, SourceFile, SubmittedNotebook
from labcore.submissions.pairs import select_halves
from labcore.workbook.course import Course
from labcore.workbook.digests import (
    NOTEBOOK_SUFFIXES,
    compute_digest,
    compute_file_digest,
    get_cell_texts,
    is_notebook_candidate,
)
from labcore.workbook.locations import LESSONS
from labcore.workbook.manifest import MANIFEST_FILENAME, MAX_MANIFEST_BYTES, Manifest
from labcore.workbook.task import Json
lazy from labcore.workbook.identity import read_identity
lazy from labcore.workbook.notebook_io import MAX_NOTEBOOK_BYTES, read_notebook
lazy from labcore.workbook.parsing import (
    collect_markers,
    get_sources,
    identify_exercise,
)

# Students rename files, and browsers append .json or .txt to a downloaded notebook.
CANDIDATE_SUFFIXES = (*NOTEBOOK_SUFFIXES, ".json", ".txt", "")
QUOTED_FILE_NAME = re.compile(r"[\"'/]([^\"'/\n]{1,100}\.\w{2,4})[\"']")
MAX_NAME_LENGTH = 100


def parse_notebooks(
    files: list[SourceFile], course: Course, cache: dict[str, Json]
) -> tuple[list[SourceFile], list[SkippedFile]]:
    """Return `files`, with `notebook` set on each exercise and `error` on each unreadable notebook.

    The half of a jupytext pair that does not count is returned as skipped instead.

    Args:
        files: The result of `unpack_source`.
        course: The exercises to recognise.
        cache: JSON records of an earlier call. On return it holds those of `files` only.
    """
    exercise_names = [exercise.name for exercise in course.exercises]
    used_keys = set()

    def get_record(key: str, compute_record: Callable[[], Json]) -> Json:
        if key not in cache:
            cache[key] = compute_record()
        used_keys.add(key)
        record: Json = cache[key]
        return record

    def parse_file(file: SourceFile) -> SourceFile:
        if file.size > MAX_NOTEBOOK_BYTES:
            is_notebook = is_notebook_candidate(file.path, file.suffix)
            return replace(file, error=_describe_oversized_file(file)) if is_notebook else file
        key = compute_digest(compute_file_digest(file.path), file.suffix, exercise_names)
        return _apply_record(file, get_record(key, lambda: _read_record(file, course)), course)

    parsed_files = []
    for file in files:
        try:
            parsed_files.append(parse_file(file) if file.suffix in CANDIDATE_SUFFIXES else file)
        except OSError as error:
            message = Message(
                "file_unreadable",
                "{name} cannot be opened ({cause}).",
                name=file.name.name,
                cause=str(error.strerror),
            )
            is_notebook = file.suffix in NOTEBOOK_SUFFIXES
            parsed_files.append(replace(file, error=message) if is_notebook else file)
    parsed_files = _apply_manifests(_unmark_imported_modules(parsed_files))
    selection = select_halves(parsed_files, get_record)
    for key in cache.keys() - used_keys:
        del cache[key]
    return selection


def _unmark_imported_modules(files: list[SourceFile]) -> list[SourceFile]:
    """Return `files` without the attempt in each plain script that a notebook beside it imports."""
    imports: dict[object, set[str]] = defaultdict(set)
    for file in files:
        imports[file.archive_path, file.name.parent] |= file.imported_modules

    def is_imported(file: SourceFile) -> bool:
        return any(file.stem in imports[file.archive_path, path] for path in file.name.parents)

    return [replace(f, notebook=None) if f.is_plain_script and is_imported(f) else f for f in files]


def _apply_manifests(files: list[SourceFile]) -> list[SourceFile]:
    """Give the notebooks that a manifest lists its name and edition, and its variant if need be."""
    manifests = {}
    for file in files:
        if file.name.name == MANIFEST_FILENAME and file.size <= MAX_MANIFEST_BYTES:
            with suppress(OSError, ValueError):  # the notebooks then identify the student
                manifest = Manifest.from_bytes(file.path.read_bytes())
                for path in map(file.name.parent.joinpath, manifest.notebooks.values()):
                    manifests[file.archive_path, path.with_suffix("")] = manifest

    def apply_manifest(file: SourceFile) -> SourceFile:
        notebook = file.notebook
        manifest = manifests.get((file.archive_path, file.name.with_suffix("")))
        if not (notebook and manifest):
            return file
        notebook = replace(
            notebook,
            student_name=_sanitize_name(manifest.student) or notebook.student_name,
            variant=manifest.variant if notebook.variant is None else notebook.variant,
            edition=manifest.edition,
        )
        return replace(file, notebook=notebook)

    return [apply_manifest(file) if file.notebook else file for file in files]


def _sanitize_name(name: str) -> str:
    return "".join(filter(str.isprintable, " ".join(name.split())))[:MAX_NAME_LENGTH]


@lru_cache
def _load_lesson_titles() -> frozenset[str]:
    first_cells = (json.loads(path.read_bytes())["cells"][0] for path in LESSONS.rglob("*.ipynb"))
    return frozenset("".join(cell["source"]).partition("\n")[0] for cell in first_cells)


def _read_record(file: SourceFile, course: Course) -> Json:
    """Return what follows from the content of `file`; {} for a lesson, a module or a table."""
    try:
        notebook = read_notebook(file.path)
    except ValueError as error:
        cause = type(error.__cause__ or error).__name__
        return {"error_cause": cause} if is_notebook_candidate(file.path, file.suffix) else {}
    if len(notebook.cells) > MAX_CELL_COUNT:
        return {"too_many_cells": True}
    exercise = identify_exercise(notebook, course)
    if exercise is None:
        return {}
    has_markers = bool(collect_markers(notebook))
    titles = {source.partition("\n")[0] for source in get_sources(notebook, "markdown")}
    if not has_markers and not titles.isdisjoint(_load_lesson_titles()):
        return {}  # a lesson in which the student has tried an exercise's functions
    student_name, variant = read_identity(notebook)
    code = "\n".join(cell.source for cell in notebook.cells if cell.cell_type == "code")
    attachments = [cell.attachments for cell in notebook.cells if "attachments" in cell]
    return {
        "exercise": exercise.name,
        "student_name": _sanitize_name(student_name),
        "variant": variant,
        "content_digest": compute_digest(get_cell_texts(notebook), attachments),
        "referenced_files": sorted(set(QUOTED_FILE_NAME.findall(code))),
        "imported_modules": sorted(find_imported_names(notebook)),
        "is_plain": not (has_markers or student_name or "open_exercise" in code),
    }


def _apply_record(file: SourceFile, record: Json, course: Course) -> SourceFile:
    if "error_cause" in record:
        error = Message(
            "notebook_unreadable",
            "{name} is not a readable notebook ({cause}). Open it in JupyterLab and save it again.",
            name=file.name.name,
            cause=record["error_cause"],
        )
        return replace(file, error=error)
    if "too_many_cells" in record:
        error = Message(
            "notebook_too_many_cells",
            "{name} has more than {max_cell_count} cells. Delete the unneeded ones.",
            name=file.name.name,
            max_cell_count=MAX_CELL_COUNT,
        )
        return replace(file, error=error)
    if not record:
        return file
    notebook = SubmittedNotebook(
        file,
        course.get_exercise(record["exercise"]),
        record["student_name"],
        record["variant"],
        record["content_digest"],
        tuple(record["referenced_files"]),
    )
    return replace(
        file,
        notebook=notebook,
        imported_modules=frozenset(record["imported_modules"]),
        is_plain_script=record["is_plain"] and file.suffix == ".py",
    )


def _describe_oversized_file(file: SourceFile) -> Message:
    return Message(
        "notebook_too_large",
        "{name} is over {max_megabytes} MB. Clear its outputs and save it again.",
        name=file.name.name,
        max_megabytes=MAX_NOTEBOOK_BYTES >> 20,
    )
