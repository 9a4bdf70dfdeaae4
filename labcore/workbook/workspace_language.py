"""Changing the language of an existing workspace."""

from contextlib import suppress
from pathlib import Path

from labcore.locale import SOURCE_LANGUAGE, get_language, use_language
from labcore.workbook.course import Course
from labcore.workbook.languages import read_selected_language
from labcore.workbook.locations import LESSONS
from labcore.workbook.pair_selection import compute_content_digest, select_half
from labcore.workbook.pair_sync import save_pair
from labcore.workbook.parsing import read_language
from labcore.workbook.workspace import create_blank, read_lesson, write_exercise


def translate_workspace(course: Course, directory: Path, student: str, variant: int) -> list[Path]:
    """Replace each unedited notebook with its version in the current language.

    Returns:
        The edited notebooks in another language, which are left as they are.
    """
    kept_paths = []
    for name in sorted(source.name for source in LESSONS.glob("*.ipynb")):
        with suppress(ValueError):  # an unreadable notebook is left as it is
            selection = select_half(path := directory / "notebooks" / name)
            language = read_selected_language(selection.notebook) or SOURCE_LANGUAGE
            if language == get_language():
                continue
            with use_language(language):
                issued_digest = compute_content_digest(read_lesson(course, name))
            if selection.is_conflict or compute_content_digest(selection.notebook) != issued_digest:
                kept_paths.append(path)
            else:
                save_pair(read_lesson(course, name), path)
    for exercise in course.exercises:
        with suppress(ValueError):
            selection = select_half(path := directory / "exercises" / f"{exercise.name}.ipynb")
            if (language := read_language(selection.notebook, exercise)) == get_language():
                continue
            with use_language(language):
                blank = create_blank(course, exercise, student, variant)
            is_edited = compute_content_digest(selection.notebook) != compute_content_digest(blank)
            if selection.is_conflict or is_edited:
                kept_paths.append(path)
            else:
                write_exercise(course, exercise, path, student, variant)
    return kept_paths
