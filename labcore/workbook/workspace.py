"""A student's workspace: the lessons, the exercises with their variant, and a settings file."""

import json
from collections.abc import Mapping
from pathlib import Path

lazy import nbformat
lazy from nbformat import NotebookNode

from labcore.files import write_atomically
from labcore.locale import SOURCE_LANGUAGE, format_text, get_language
from labcore.workbook.languages import get_translated_path, read_workspace_text
from labcore.workbook.locations import (
    BLANK_EXERCISES,
    COURSE_ROOT,
    DEFAULT_DIRECTORY,
    LESSONS,
    SETTINGS,
)
from labcore.workbook.task import Exercise
lazy from labcore.workbook.course import Course
lazy from labcore.workbook.identity import write_identity
lazy from labcore.workbook.notebook_edition import apply_course, unlink_exercises
lazy from labcore.workbook.pair_sync import record_pairs, save_pair
lazy from labcore.workbook.pairs import create_paired_notebook

SETTINGS_FORMAT = 1
FIRST_LESSON = "notebooks/00_start_here.ipynb"


def read_settings(directory: Path) -> dict[str, str]:
    """Return `student`, `variant`, any `language` and the title details; {} for a new workspace.

    Raises:
        ValueError: The settings file is not a JSON object.
    """
    path = directory / SETTINGS
    if not path.exists():
        return {}
    try:
        stored = json.loads(path.read_bytes())
        return {key: str(value) for key, value in stored.items() if key != "format"}
    except (ValueError, AttributeError) as error:
        raise ValueError(
            format_text(
                "{path} cannot be read ({error}). Fix it, or delete it and run `labcore start` "
                "again: your notebooks will stay as they are.",
                path=path,
                error=error,
            )
        ) from None


def save_settings(directory: Path, settings: Mapping[str, str]) -> None:
    """Replace the settings file of the workspace in `directory`."""
    text = json.dumps({"format": SETTINGS_FORMAT, **settings}, ensure_ascii=False, indent=2)
    write_atomically(directory / SETTINGS, f"{text}\n".encode())


def _pair_exists(path: Path) -> bool:
    return any(path.with_suffix(suffix).exists() for suffix in (".py", ".ipynb"))


def _read_shipped_notebook(path: Path) -> NotebookNode:
    return nbformat.reads(read_workspace_text(get_translated_path(path)), as_version=4)


def read_lesson(course: Course, filename: str) -> NotebookNode:
    """Return a lesson in the current language, without links to exercises that are not set."""
    lesson = _read_shipped_notebook(LESSONS / filename)
    unlink_exercises(lesson, (exercise.name for exercise in course.exercises))
    return lesson


def create_blank(course: Course, exercise: Exercise, student: str, variant: int) -> NotebookNode:
    """Return the blank `exercise` in the current language, with `NAME` and `VARIANT` filled in."""
    blank = _read_shipped_notebook(BLANK_EXERCISES / f"{exercise.name}.ipynb")
    notebook = create_paired_notebook(blank.cells)
    apply_course(notebook, exercise, course.get_variant(variant))
    write_identity(notebook, student, variant)
    return notebook


def write_exercise(
    course: Course, exercise: Exercise, path: Path, student: str, variant: int
) -> None:
    """Write the result of `create_blank` to both halves of `path`."""
    save_pair(create_blank(course, exercise, student, variant), path)


def prepare_workspace(course: Course, directory: Path, student: str, variant: int) -> None:
    """Create a workspace, or add the missing notebooks to one. No notebook is overwritten.

    The notebooks are in the current language, which the settings record unless it is English.

    Args:
        course: The exercises to write. Every lesson is copied.
        directory: The workspace.
        student: The value of `NAME` in each exercise.
        variant: The value of `VARIANT` in each exercise.

    Raises:
        ValueError: `directory` is the checkout, or has both another name and another variant.
    """
    if directory.resolve() == COURSE_ROOT:
        raise ValueError(
            format_text(
                "{directory} holds labcore's own sources. Name another directory, or leave it "
                "out to use {default}.",
                directory=directory,
                default=DEFAULT_DIRECTORY,
            )
        )
    settings = read_settings(directory)
    has_other_variant = settings.get("variant", str(variant)) != str(variant)
    if has_other_variant and settings.get("student", student) != student:
        raise ValueError(
            format_text(
                "{directory} belongs to {student}, variant {variant}. Start in a new directory "
                "or, if it is yours, correct --name and --variant one at a time.",
                directory=directory,
                student=settings["student"],
                variant=settings["variant"],
            )
        )
    course.get_variant(variant)  # a missing or invalid data file is refused before any write
    settings.pop("language", None)
    if get_language() != SOURCE_LANGUAGE:
        settings["language"] = get_language()
    # First, since the settings file is how a pair finds its workspace.
    save_settings(directory, settings | {"student": student, "variant": str(variant)})
    for lesson in sorted(LESSONS.glob("*.ipynb")):
        if not _pair_exists(path := directory / "notebooks" / lesson.name):
            for suffix in (".ipynb", ".py"):  # the script last, as in `write_pair`
                text = read_workspace_text(get_translated_path(lesson.with_suffix(suffix)))
                write_atomically(path.with_suffix(suffix), text.encode())
    for exercise in course.exercises:
        if not _pair_exists(path := directory / "exercises" / f"{exercise.name}.ipynb"):
            write_exercise(course, exercise, path, student, variant)
    for name in ("notebooks", "exercises"):
        record_pairs(directory / name)
