"""Which half of each submitted jupytext pair counts."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from pathlib import PurePosixPath

from labcore.locale import Message
from labcore.submissions.lms import parse_lms_name
from labcore.submissions.models import SkippedFile, SourceFile
from labcore.submissions.names import are_different_names
from labcore.workbook.digests import compute_digest, compute_file_digest
from labcore.workbook.task import Json
lazy from labcore.workbook.pair_selection import select_half

type CacheLookup = Callable[[str, Callable[[], Json]], Json]  # of a key, and its computation


def select_halves(
    files: list[SourceFile], get_record: CacheLookup
) -> tuple[list[SourceFile], list[SkippedFile]]:
    """Return `files` with only the half that counts of each pair whose halves differ."""
    candidates: dict[object, dict[str, SourceFile]] = defaultdict(dict)
    for file in files:
        if file.notebook:
            lms_name = parse_lms_name(file.name.name)  # Canvas gives each half its own file id
            stem = PurePosixPath(lms_name.file_name if lms_name else file.name.name).stem
            key = file.archive_path, file.name.parent, lms_name, stem, file.notebook.exercise.name
            candidates[key][file.suffix] = file
    files_by_path, skipped_files = {file.path: file for file in files}, []
    for halves in candidates.values():
        if halves.keys() >= {".ipynb", ".py"} and _are_diverged(halves[".ipynb"], halves[".py"]):
            selected, skipped_file = _select_file(halves[".ipynb"], halves[".py"], get_record)
            del files_by_path[halves[".py" if selected.suffix == ".ipynb" else ".ipynb"].path]
            files_by_path[selected.path] = selected
            skipped_files.append(skipped_file)
    return list(files_by_path.values()), skipped_files


def _are_diverged(first: SourceFile, second: SourceFile) -> bool:
    """Return whether the files differ, and are not the work of two students."""
    assert first.notebook and second.notebook
    return first.notebook.content_digest != second.notebook.content_digest and not (
        are_different_names(first.notebook.student_name, second.notebook.student_name)
    )


def _select_file(
    notebook: SourceFile, script: SourceFile, get_record: CacheLookup
) -> tuple[SourceFile, SkippedFile]:
    def compare_halves() -> Json:
        selection = select_half(notebook.path, script.path)
        return {"is_script": selection.path == script.path, "is_conflict": selection.is_conflict}

    key = compute_digest(compute_file_digest(notebook.path), compute_file_digest(script.path))
    record = get_record(key, compare_halves)
    selected, other = (script, notebook) if record["is_script"] else (notebook, script)
    if not record["is_conflict"]:
        reason = Message(
            "skipped_outdated_half", "It is an earlier state of {file}.", file=selected.name.name
        )
        return selected, SkippedFile(str(other.location), reason)
    reason = Message(
        "pair_conflict",
        "{file} and {other} have both changed, and only {file} is graded. {other} may hold work "
        "that it lacks.",
        file=selected.name.name,
        other=other.name.name,
    )
    assert selected.notebook
    selected = replace(selected, notebook=replace(selected.notebook, pair_conflict=reason))
    return selected, SkippedFile(str(other.location), reason)
