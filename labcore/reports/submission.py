"""`labcore submit`: the one archive that a student hands in."""

import re
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from urllib.parse import unquote

from labcore.execution.workspace_check import CheckedNotebook
from labcore.execution.workspace_files import find_root, list_workspace_files
from labcore.files import write_archive
from labcore.locale import format_text
from labcore.reports.lab_report import ReportWarning, write_report
from labcore.workbook.course import Course
from labcore.workbook.manifest import MANIFEST_FILENAME, Manifest
from labcore.workbook.pair_selection import select_half
from labcore.workbook.parsing import get_sources
from labcore.workbook.results import ExerciseResult, Status

REPORT_FILENAME = "report.html"
IMAGE_SOURCE = re.compile(r"""(?:!\[[^\]]*\]\(<?|<img [^>]*src=["'])([^)>"'\n]+)""")


def _find_variant(course: Course, results: Sequence[ExerciseResult]) -> int:
    """Return the variant that the work was checked on. An untouched notebook does not count."""
    started = [
        result
        for result in results
        if any(task.status is not Status.NOT_STARTED for task in result.task_results.values())
    ]
    variants = {result.exercise.name: result.variant for result in started or results}
    if len(set(variants.values())) > 1 or (variant := next(iter(variants.values()))) is None:
        raise ValueError(
            format_text(
                "The exercises must all name your variant, but they have {variants}. Set the same "
                "VARIANT in the first code cell of each, save, and submit again.",
                variants=", ".join(f"{name}: {number}" for name, number in variants.items()),
            )
        )
    course.validate_variant(variant)
    return variant


def _list_files(root: Path, checked: CheckedNotebook) -> Iterator[Path]:
    """Yield the notebook, the files that its run opened, and the images that its text shows."""
    path = checked.path.parent.resolve() / checked.path.name
    yield from (path, *checked.used_files)
    selection = select_half(path)
    if selection.is_conflict and selection.other_path:
        yield selection.other_path
    text = "\n".join(get_sources(selection.notebook, "markdown"))
    if names := {Path(unquote(source).strip()).name for source in IMAGE_SOURCE.findall(text)}:
        files = list_workspace_files(root, path, selection.notebook).values()
        yield from (file for file in files if file.name in names)


def write_submission(
    course: Course,
    directory: Path,
    notebooks: Sequence[CheckedNotebook],
    details: Mapping[str, str],
    output_path: Path,
) -> tuple[Manifest, list[str], list[ReportWarning]]:
    """Write a zip of the notebooks, the files that they use, a new report and the manifest.

    Args:
        course: The course that `notebooks` were checked with.
        directory: The workspace.
        notebooks: The result of `check_notebooks`.
        details: The workspace's settings, for the student's name and the title page.
        output_path: The zip to write.

    Returns:
        The manifest, the names of the zip's entries, and the unfinished work.

    Raises:
        ValueError: The student has no name, or the notebooks name no variant or several.
    """
    results, root = [checked.result for checked in notebooks], find_root(directory)
    student = details.get("student") or next((r.student for r in results if r.student), "")
    if not student:
        raise ValueError(
            format_text("No notebook has your name. Set NAME in the first code cell of each.")
        )

    def get_name(path: Path) -> str:
        return (path.parent.resolve() / path.name).relative_to(root).as_posix()

    names = frozendict({each.result.exercise.name: get_name(each.path) for each in notebooks})
    manifest = Manifest(student, _find_variant(course, results), course.edition, names)
    files = {get_name(p): p.read_bytes() for each in notebooks for p in _list_files(root, each)}
    with tempfile.TemporaryDirectory() as temporary_directory:
        report_path = Path(temporary_directory, REPORT_FILENAME)
        unfinished = write_report(course, results, details, report_path)
        files |= {REPORT_FILENAME: report_path.read_bytes(), MANIFEST_FILENAME: manifest.to_bytes()}
    write_archive(output_path, files)
    return manifest, list(files), unfinished
