"""The two edits that a student can ask for in a workspace: a reset and a corrected identity."""

from contextlib import suppress
from pathlib import Path

from labcore.locale import format_text, use_language
from labcore.workbook.backups import create_backup
from labcore.workbook.course import Course
from labcore.workbook.identity import read_identity, write_identity
from labcore.workbook.notebook_edition import apply_course, read_edition
from labcore.workbook.pair_selection import select_half
from labcore.workbook.pair_sync import get_halves, list_pairs, save_pair, sync_pair
from labcore.workbook.parsing import identify_exercise, read_language
from labcore.workbook.workspace import read_settings, write_exercise
lazy from labcore.data.variants import parse_variant_number


def reset_exercise(course: Course, directory: Path, reference: str) -> list[Path]:
    """Replace one exercise with its blank, and return the backups of what it held.

    Args:
        course: The workspace's course.
        directory: The workspace.
        reference: The exercise's number, name or file.

    Raises:
        ValueError: `directory` is not a workspace, or `course` has no such exercise.
    """
    settings = read_settings(directory)
    if not {"student", "variant"} <= settings.keys():
        raise ValueError(
            format_text(
                "{directory} is not a workspace. Name yours, or run `labcore start` first.",
                directory=directory,
            )
        )
    exercise = course.get_exercise(Path(reference).name.removesuffix(".ipynb").removesuffix(".py"))
    variant = parse_variant_number(settings["variant"])
    path = directory / "exercises" / f"{exercise.name}.ipynb"
    halves = get_halves(path)
    with suppress(ValueError):  # unreadable halves are copied as they are
        halves = halves[:1] if halves and select_half(path).is_in_sync else halves
    backups = [create_backup(half) for half in halves]
    write_exercise(course, exercise, path, settings["student"], variant)
    return backups


def correct_identity(
    course: Course, directory: Path, student: str | None, variant: int | None
) -> tuple[list[Path], list[Path]]:
    """Set `NAME` and `VARIANT`, unless None, in each exercise notebook of the workspace.

    Returns:
        The notebooks that changed, and those that are unreadable or set the value in another way.
    """
    changed, failed = [], []
    for path in list_pairs(directory / "exercises"):
        try:
            content = select_half(path).notebook
        except ValueError:
            failed += [path] if path.is_file() else []
            continue
        exercise = identify_exercise(content, course)
        if exercise is None or _has_identity(read_identity(content), student, variant):
            continue
        notebook = sync_pair(path)
        write_identity(notebook, student, variant)
        if not _has_identity(read_identity(notebook), student, variant):
            failed.append(path)
            continue
        edition = read_edition(notebook)
        if variant is not None and edition.id and not edition.get_absent_keys(exercise):
            given_variant = course.get_variant(variant)
            with use_language(read_language(notebook, exercise)):
                apply_course(notebook, exercise, given_variant)
        save_pair(notebook, path)
        changed.append(path)
    return changed, failed


def _has_identity(actual: tuple[str, int | None], student: str | None, variant: int | None) -> bool:
    has_name = student is None or student.split() == actual[0].split()
    return has_name and variant in (None, actual[1])
