"""`labcore build`: each `.ipynb` is generated from its `.py`, and each exercise from its solution.

Translated notebooks are generated from the English ones and their catalogues.
Files are compared by content, because a checkout gives them arbitrary modification times.
"""

import hashlib
import os
from collections.abc import Iterator, Sequence
from pathlib import Path

import jupytext
import nbformat
from babel.messages import Catalog
from nbformat import NotebookNode
lazy from nbclient import NotebookClient
lazy from nbclient.exceptions import CellExecutionError

from labcore.files import write_atomically
from labcore.locale import (
    LANGUAGE_VARIABLE,
    SOURCE_LANGUAGE,
    Message,
    format_text,
    load_translations,
    use_language,
)
from labcore.locale.catalogues import (
    find_problems,
    get_translations,
    merge_catalogue,
    serialize_catalogue,
)
from labcore.workbook.blanks import annotate_solution, create_blank_cells
from labcore.workbook.course import Course
from labcore.workbook.model_answers import parse_rubric
from labcore.workbook.pairs import create_paired_notebook, write_pair
from labcore.workbook.parsing import parse_sections
from labcore.workbook.translation import (
    collect_notebook_texts,
    collect_package_texts,
    translate_notebook,
)


def _hash_cells(cells: list[NotebookNode]) -> str:
    content = repr([(cell.cell_type, cell.source) for cell in cells])
    return hashlib.sha256(content.encode()).hexdigest()[:16]


def _get_code_cells(notebook: NotebookNode) -> list[NotebookNode]:
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


def _compute_build_hashes(notebook: NotebookNode) -> dict[str, str]:
    """Return the `.ipynb` metadata that records its source cells, and the code of its outputs."""
    return {"cells": _hash_cells(notebook.cells), "code": _hash_cells(_get_code_cells(notebook))}


def _read_sources(
    course: Course, root: Path, names: Sequence[str]
) -> Iterator[tuple[Path, NotebookNode]]:
    """Yield the path and the notebook of each English lesson and annotated solution."""
    scripts = [
        script
        for script in sorted([*root.glob("notebooks/*.py"), *root.glob("solutions/*.py")])
        if not names or any(name in script.relative_to(root).as_posix() for name in names)
    ]
    if not scripts:
        raise ValueError(
            format_text(
                "No such notebook in {lessons} or {solutions}. "
                "Run `labcore build` at the top of the checkout, with part of a .py file's path.",
                lessons=root / "notebooks",
                solutions=root / "solutions",
            )
        )
    exercises = {exercise.name: exercise for exercise in course.exercises}
    for script in scripts:
        notebook = create_paired_notebook(jupytext.read(script, fmt="py:percent").cells)
        if script.parent.name == "solutions":
            if script.stem not in exercises:
                raise ValueError(
                    format_text(
                        "{name} has no tasks: list them in workbook/course.py.", name=script.name
                    )
                )
            with use_language(SOURCE_LANGUAGE):
                annotate_solution(notebook, exercises[script.stem])
        yield script, notebook


def _list_translated_languages(root: Path) -> list[str]:
    return sorted(path.name for path in root.glob("labcore/locale/*") if path.name.isalpha())


def _merge_notebook_catalogues(
    root: Path, script: Path, notebook: NotebookNode
) -> Iterator[tuple[Path, Catalog]]:
    texts = collect_notebook_texts(notebook, script.name)
    for language in _list_translated_languages(root):
        path = script.parent / language / f"{script.stem}.po"
        yield path, merge_catalogue(path, language, texts)


def _merge_catalogues(
    course: Course, root: Path, names: Sequence[str]
) -> Iterator[tuple[Path, Catalog]]:
    """Yield the path and the expected content of each catalogue."""
    if not (languages := _list_translated_languages(root)):
        return
    for name, texts in collect_package_texts(root / "labcore", course).items():
        for language in languages:
            path = root / "labcore/locale" / language / f"{name}.po"
            yield path, merge_catalogue(path, language, texts)
    for script, notebook in _read_sources(course, root, names):
        yield from _merge_notebook_catalogues(root, script, notebook)


def _find_stale_catalogues(
    course: Course, root: Path, names: Sequence[str]
) -> Iterator[tuple[Path, bytes]]:
    """Yield each stale catalogue file with its new content. The package's are compiled."""
    for po_path, catalogue in _merge_catalogues(course, root, names):
        for suffix in (".po", ".mo") if po_path.is_relative_to(root / "labcore") else (".po",):
            path, content = po_path.with_suffix(suffix), serialize_catalogue(catalogue, suffix)
            if not path.exists() or path.read_bytes() != content:
                yield path, content


def find_translation_problems(
    course: Course, root: Path, names: Sequence[str] = ()
) -> list[tuple[Path, Message]]:
    """Return each missing, outdated or inconsistent translation, with its catalogue's path."""
    catalogues = _merge_catalogues(course, root, names)
    return [
        (path, problem) for path, catalogue in catalogues for problem in find_problems(catalogue)
    ]


def _generate_targets(
    course: Course, root: Path, names: Sequence[str]
) -> Iterator[tuple[Path, NotebookNode]]:
    """Yield each pair's script path, and its expected notebook without outputs."""
    for source, english in _read_sources(course, root, names):
        versions = {SOURCE_LANGUAGE: (source, english)}
        for path, catalogue in _merge_notebook_catalogues(root, source, english):
            language = path.parent.name
            translated = translate_notebook(english, get_translations(catalogue), language)
            versions[language] = path.with_suffix(".py"), translated
        for language, (script, notebook) in versions.items():
            if source.parent.name == "solutions":
                exercise = course.get_exercise(script.stem)
                with use_language(language):
                    annotate_solution(notebook, exercise)
                    blank = create_paired_notebook(create_blank_cells(notebook))
                for section in parse_sections(notebook, exercise).values():
                    parse_rubric(section.rubric, section.task.points)  # refuses a malformed item
                yield root / "exercises" / script.relative_to(source.parent), blank
            yield script, notebook


def _is_blank_exercise(script: Path, root: Path) -> bool:
    return script.is_relative_to(root / "exercises")


def _read_paired_notebook(script: Path) -> NotebookNode:
    path = script.with_suffix(".ipynb")
    return nbformat.read(path, as_version=4) if path.exists() else create_paired_notebook([])


def _is_up_to_date(script: Path, root: Path, expected: NotebookNode) -> bool:
    if not script.exists():
        return False
    source, stored = jupytext.read(script, fmt="py:percent"), _read_paired_notebook(script)
    executed = [cell.execution_count is not None for cell in _get_code_cells(stored)]
    return (
        "formats" in source.metadata.get("jupytext", {})
        # Cells, not text: releases of jupytext differ in the blank lines between cells.
        and _hash_cells(source.cells) == _hash_cells(expected.cells)
        and stored.metadata.get("labcore")
        == _compute_build_hashes(stored)
        == _compute_build_hashes(expected)
        and (not any(executed) if _is_blank_exercise(script, root) else all(executed))
    )


def _execute_notebook(script: Path, notebook: NotebookNode) -> None:
    client = NotebookClient(
        notebook,
        resources={"metadata": {"path": script.parent}},
        record_timing=False,
        store_widget_state=False,
        coalesce_streams=True,
    )
    try:
        client.execute(env=os.environ | {LANGUAGE_VARIABLE: SOURCE_LANGUAGE})
    except CellExecutionError as error:
        raise ValueError(
            format_text(
                "A cell of {script} failed. Fix it and build again.\n{error}",
                script=script,
                error=error,
            )
        ) from None
    notebook.metadata.pop("language_info", None)


def _fill_outputs(script: Path, notebook: NotebookNode, force: bool) -> None:
    """Copy the stored outputs into `notebook`, or execute it if its code has changed."""
    stored = _read_paired_notebook(script)
    build_hashes = stored.metadata.get("labcore", {})
    source = jupytext.read(script, fmt="py:percent") if script.exists() else notebook
    unedited_hashes = (build_hashes.get("cells"), _hash_cells(source.cells))
    if stored.cells and _hash_cells(stored.cells) not in unedited_hashes and not force:
        raise ValueError(
            format_text(
                "{notebook} has edits that {script} lacks. Keep them with `jupytext --to "
                "py:percent` on the notebook, or drop them with `labcore build --force`.",
                notebook=script.with_suffix(".ipynb"),
                script=script.name,
            )
        )
    stored_cells, new_cells = _get_code_cells(stored), _get_code_cells(notebook)
    is_executed = all(cell.execution_count is not None for cell in stored_cells)
    is_same_code = build_hashes.get("code") == _hash_cells(stored_cells) == _hash_cells(new_cells)
    if force or not (is_executed and is_same_code):
        _execute_notebook(script, notebook)
        return
    for new, old in zip(new_cells, stored_cells, strict=True):
        new.outputs, new.execution_count = old.outputs, old.execution_count


def find_stale_files(course: Course, root: Path, names: Sequence[str] = ()) -> list[Path]:
    """Return the scripts that `build_notebooks` would rewrite, and the files without a source.

    The arguments are those of `build_notebooks`.
    """
    targets = dict(_generate_targets(course, root, names))
    patterns = (
        "exercises/**/*.py",
        "*/??/*.po",
        "exercises/**/*.ipynb",
        "notebooks/**/*.ipynb",
        "solutions/**/*.ipynb",
    )
    files = [
        path
        for pattern in patterns
        for path in root.glob(pattern)
        if ".ipynb_checkpoints" not in path.parts
    ]
    orphans = [] if names else [path for path in files if path.with_suffix(".py") not in targets]
    return [
        *(path for path, _ in _find_stale_catalogues(course, root, names)),
        *(path for path, target in targets.items() if not _is_up_to_date(path, root, target)),
        *orphans,
    ]


def build_notebooks(
    course: Course, root: Path, names: Sequence[str] = (), force: bool = False
) -> Iterator[Path]:
    """Rewrite the stale catalogues and pairs, and yield the script path of each pair.

    Args:
        course: The tasks of each solution.
        root: The directory that holds `notebooks/` and `solutions/`.
        names: Substrings of the source paths to build. Empty selects all.
        force: Execute notebooks whose code is unchanged, and discard edits to an `.ipynb`.

    Raises:
        ValueError: A source is invalid, a cell fails, or an `.ipynb` has edits of its own.
    """
    for path, content in _find_stale_catalogues(course, root, names):
        write_atomically(path, content)
    load_translations.cache_clear()
    for script, notebook in _generate_targets(course, root, names):
        if not force and _is_up_to_date(script, root, notebook):
            continue
        if not _is_blank_exercise(script, root):
            _fill_outputs(script, notebook, force)
        notebook.metadata["labcore"] = _compute_build_hashes(notebook)
        write_pair(notebook, script)
        yield script
