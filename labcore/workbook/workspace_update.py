"""Installing a course, or a later release of it, in a workspace."""

import json
import shutil
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from labcore.files import write_atomically
from labcore.locale import Message, get_language, use_language
from labcore.workbook.backups import create_backup
from labcore.workbook.course import Course
from labcore.workbook.course_export import export_course
from labcore.workbook.editions import extract_edition
from labcore.workbook.languages import get_translated_path, read_workspace_text
from labcore.workbook.locations import LESSONS, WORKSPACE_COURSE
from labcore.workbook.markers import compute_checksum
from labcore.workbook.notebook_edition import apply_course, unlink_exercises
from labcore.workbook.notebook_update import compute_section_checksums, merge_release
from labcore.workbook.pair_selection import compute_content_digest, select_half
from labcore.workbook.pair_sync import save_pair, sync_pair
from labcore.workbook.parsing import read_language
from labcore.workbook.task import Exercise, Json
from labcore.workbook.workspace import create_blank

RECORD_PATH = WORKSPACE_COURSE.with_name("issued.json")  # what the last release wrote


def _read_record(directory: Path) -> Json:
    with suppress(FileNotFoundError, ValueError):  # without a record, no cell is replaced
        return json.loads((directory / RECORD_PATH).read_bytes())
    return {}


def _write_course(course: Course, record: Json, directory: Path) -> None:
    root = directory / WORKSPACE_COURSE.parent
    files = export_course(course) | {RECORD_PATH.name: json.dumps(record).encode()}
    for name, content in files.items():
        write_atomically(root / name, content)
    for path in root.glob("data-*"):
        if not any(name.startswith(f"{path.name}/") for name in files):
            shutil.rmtree(path)


def _update_lesson(
    course: Course, source: Path, path: Path, issued_digest: str | None
) -> tuple[str, list[Message]]:
    """Replace the lesson at `path` unless it was edited. Return its new digest and the news."""
    lesson = nbformat.reads(read_workspace_text(get_translated_path(source)), as_version=4)
    unedited_digests = (issued_digest, compute_content_digest(lesson))
    unlink_exercises(lesson, (exercise.name for exercise in course.exercises))
    digest, is_replaceable = compute_content_digest(lesson), False
    with suppress(ValueError):  # an unreadable lesson is left as it is
        selection = select_half(path)
        actual_digest = compute_content_digest(selection.notebook)
        is_replaceable = not selection.is_conflict and actual_digest in (*unedited_digests, digest)
        if is_replaceable and actual_digest != digest:
            save_pair(lesson, path)
    if issued_digest in (None, digest):
        return digest, []
    if is_replaceable:
        return digest, [Message("lesson_updated", "The lesson {name} is updated.", name=path.stem)]
    message = Message(
        "lesson_kept",
        "The lesson {name} has a new version. You have edited yours, so it is kept. To get the "
        "new one, move both of its files out of notebooks/ and start again.",
        name=path.stem,
    )
    return digest, [message]


def _update_exercise(
    course: Course, exercise: Exercise, variant: int, path: Path, blank: NotebookNode, issued: Json
) -> None:
    """Merge `blank` into the notebook at `path`, after a backup, if that changes it."""

    def merge_into(notebook: NotebookNode) -> bool:
        sources = [cell.source for cell in notebook.cells]
        merge_release(notebook, blank, exercise, issued.get("sections", {}))
        apply_course(notebook, exercise, course.get_variant(variant))
        return sources != [cell.source for cell in notebook.cells]

    if merge_into(select_half(path).notebook):
        notebook = sync_pair(path)  # unlike the selection, this has the outputs
        create_backup(path)
        merge_into(notebook)
        save_pair(notebook, path)


def _describe_exercise_changes(exercise: Exercise, old: Json, new: Json) -> Iterator[Message]:
    for task in exercise.tasks:
        number, title = exercise.get_task_number(task), Message("task_title", task.title)
        if task.key not in old["points"]:
            yield Message(
                "task_added", "Task {number} is new: {title}.", number=number, title=title
            )
            continue
        if old["points"][task.key] != task.points:
            yield Message(
                "points_changed",
                "The points of task {number} change from {old:g} to {new:g}.",
                number=number,
                old=old["points"][task.key],
                new=task.points,
            )
        is_reworded = old["statements"].get(task.key) != new["statements"].get(task.key)
        if is_reworded and old.get("language") == new["language"]:
            yield Message("task_reworded", "Task {number} is reworded.", number=number)
    for key in sorted(old["points"].keys() - new["points"].keys()):
        yield Message(
            "task_withdrawn",
            "The task `{key}` of {name} is withdrawn. Delete its `lab.check` if it remains.",
            key=key,
            name=exercise.name,
        )


def _describe_course_changes(course: Course, old: Json, new: Json) -> Iterator[Message]:
    for exercise in course.exercises:
        if (name := exercise.name) in old["exercises"]:
            records = old["exercises"][name], new["exercises"][name]
            yield from _describe_exercise_changes(exercise, *records)
        else:
            yield Message("exercise_added", "The exercise {name} is now set.", name=name)
    for name in sorted(old["exercises"].keys() - new["exercises"].keys()):
        yield Message(
            "exercise_withdrawn",
            "The exercise {name} is no longer set. Your notebook stays where it is.",
            name=name,
        )
    if old["data"] != new["data"]:
        yield Message(
            "data_changed",
            "Your data have changed. Run your notebooks again, and revise the numbers in your "
            "written answers.",
        )
    if old["due"] != new["due"]:
        yield (
            Message("deadline_changed", "The deadline is now {due}.", due=new["due"])
            if new["due"]
            else Message("deadline_removed", "There is no longer a deadline.")
        )


def _record_exercise(exercise: Exercise, blank: NotebookNode) -> Json:
    statements = extract_edition(cell.source for cell in blank.cells).texts
    return {
        "language": get_language(),
        "sections": compute_section_checksums(blank),
        "points": {task.key: task.points for task in exercise.tasks},
        "statements": {
            task.key: compute_checksum(statements.get(f"task:{task.key}", ""))
            for task in exercise.tasks
        },
    }


def update_workspace(course: Course, directory: Path, student: str, variant: int) -> list[Message]:
    """Copy `course` into a prepared workspace, and merge its release into the notebooks.

    No cell that the student wrote or edited changes. The default course changes nothing.

    Returns:
        What is new since the workspace's previous release, and the notebooks that were skipped.
    """
    if course.path is None:
        return []
    old = _read_record(directory)
    new: Json = {
        "data": course.get_variant(variant).given_digest,
        "due": course.deadline.format_due() if course.deadline else "",
        "language": get_language(),
        "exercises": {},
        "lessons": {},
    }
    notes = []
    for exercise in course.exercises:
        path, language = directory / "exercises" / f"{exercise.name}.ipynb", get_language()
        with suppress(ValueError):  # reported below
            language = read_language(select_half(path).notebook, exercise)
        with use_language(language):
            blank = create_blank(course, exercise, student, variant)
            record = new["exercises"][exercise.name] = _record_exercise(exercise, blank)
        issued = old.get("exercises", {}).get(exercise.name, {})
        try:
            with use_language(language):
                _update_exercise(course, exercise, variant, path, blank, issued)
        except ValueError as error:
            record["sections"] = issued.get("sections", {})  # the next start tries again
            notes.append(
                Message(
                    "update_skipped",
                    "{name} is not updated. {error}",
                    name=exercise.name,
                    error=str(error),
                )
            )
    for source in sorted(LESSONS.glob("*.ipynb")):
        path = directory / "notebooks" / source.name
        issued = old.get("lessons", {}) if old.get("language") == get_language() else {}
        digest, messages = _update_lesson(course, source, path, issued.get(source.stem))
        new["lessons"][source.stem] = digest
        notes += messages
    _write_course(course, new, directory)
    return [*(_describe_course_changes(course, old, new) if old else ()), *notes]
