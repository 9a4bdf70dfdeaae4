"""Printable handouts, built from the outputs stored in the lessons' notebooks."""

import re
from pathlib import Path

lazy import nbformat

from labcore.rendering.document import Document
from labcore.rendering.export import export_document, validate_output_path
from labcore.reports.cells import add_cell
from labcore.workbook.languages import get_translated_path
from labcore.workbook.locations import LESSONS

_TITLE = re.compile(r"\A\s*# (.+)")
_SECTION_TITLE = re.compile(r"^##+ (?:[\d.]+ )?(.+)", re.MULTILINE)
_DETAILS_TAG = re.compile(r"</?details>|<summary>(?:<b>)?(.*?)(?:</b>)?</summary>")


def write_handouts(directory: Path, suffix: str) -> list[Path]:
    """Write one file for each lesson in the current language, and return their paths.

    Args:
        directory: The output directory, which is created if it is missing.
        suffix: ".html", ".pdf" or ".docx".

    Raises:
        ValueError: An output path is invalid (nothing is written), or a conversion failed.
    """
    lesson_paths = [get_translated_path(path) for path in sorted(LESSONS.glob("[0-9]*.ipynb"))]
    output_paths = [directory / f"{path.stem}{suffix}" for path in lesson_paths]
    for output_path in output_paths:
        validate_output_path(output_path)
    for lesson_path, output_path in zip(lesson_paths, output_paths, strict=True):
        export_document(build_handout(lesson_path), output_path)
    return output_paths


def build_handout(lesson_path: Path) -> Document:
    """Return the document of the `.ipynb` file `lesson_path`, with its `<details>` expanded."""
    cells = nbformat.read(lesson_path, as_version=4).cells
    title = match[1] if (match := _TITLE.match(cells[0].source)) else lesson_path.stem
    cells[0].source = _TITLE.sub("", cells[0].source)
    document = Document(title, is_lesson=True)
    document.add_paragraphs(title, role="lesson-title")
    section_title = title
    for cell in cells:
        if cell.cell_type == "markdown":
            section_title = [section_title, *_SECTION_TITLE.findall(cell.source)][-1]
            cell.source = _DETAILS_TAG.sub(lambda m: f"**{m[1]}** " if m[1] else "", cell.source)
        add_cell(document, cell, default_caption=section_title)
    return document
