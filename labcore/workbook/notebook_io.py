"""Reading a notebook file of any supported form and format version."""

import json
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

lazy import nbformat
lazy from nbformat import NotebookNode

from labcore.locale import format_text
from labcore.workbook.editions import load_format1_editions, restore_markers
from labcore.workbook.markers import NOTEBOOK_FORMAT, TASK_HEADING, compute_checksum
from labcore.workbook.parsing import collect_markers, get_sources, match_exercise
from labcore.workbook.scripts import parse_script

MAX_NOTEBOOK_BYTES = 50 * 2**20  # a finished exercise takes under 1 MB

DATA_URI = re.compile(r"data:(image/(png|jpeg|gif|webp));base64,([A-Za-z0-9+/=]+)")


def read_notebook(path: Path) -> NotebookNode:
    """Read an `.ipynb` file, a jupytext script or a script from Jupyter, Colab or VS Code.

    Returns:
        A notebook in the current format, with only cell types, sources and attachments.

    Raises:
        ValueError: The file is too large, is not a notebook, or has a newer format.
    """
    if path.stat().st_size > MAX_NOTEBOOK_BYTES:
        raise ValueError(
            format_text(
                "{name} is over {limit} MB. Clear its outputs and save it again.",
                name=path.name,
                limit=MAX_NOTEBOOK_BYTES >> 20,
            )
        )
    try:
        text = path.read_text(encoding="utf-8-sig")
        records = parse_script(text) if path.suffix.lower() == ".py" else json.loads(text)["cells"]
        notebook = normalize_cells(records)
    except Exception as error:  # JSON, YAML and jupytext each have their own exception types
        raise ValueError(
            format_text(
                "{name} is not a readable notebook ({error}). "
                "Open it in JupyterLab and save it again.",
                name=path.name,
                error=type(error).__name__,
            )
        ) from error
    values = (marker.value for marker in collect_markers(notebook) if marker.kind == "exercise")
    version = max((int(value) for value in values if value.isdecimal()), default=1)
    if version > NOTEBOOK_FORMAT:
        raise ValueError(
            format_text(
                "{name} has notebook format {version}, but this labcore reads formats up to "
                "{supported}. Upgrade labcore.",
                name=path.name,
                version=version,
                supported=NOTEBOOK_FORMAT,
            )
        )
    if version == 1:
        _upgrade_format1(notebook)
    return notebook


def _upgrade_format1(notebook: NotebookNode) -> None:
    """Add markers in place, by the frozen titles of format 1. No other text changes."""
    editions = load_format1_editions()
    sources = get_sources(notebook, "markdown")
    titles = {heading["title"] for heading in filter(None, map(TASK_HEADING.match, sources))}
    name = match_exercise(
        notebook,
        {name: edition.task_keys.values() for name, edition in editions.items()},
        {
            name: {key for title, key in edition.task_keys.items() if title in titles}
            for name, edition in editions.items()
        },
    )
    if name is None:
        return
    cells = [cell for cell in notebook.cells if cell.cell_type == "markdown"]
    for cell, source in zip(cells, restore_markers(sources, [editions[name]]), strict=True):
        cell.source = source


def normalize_cells(records: Iterable[Mapping[str, Any]]) -> NotebookNode:
    """Return a notebook with only the types, sources and attachments of the cells `records`."""
    cells = [_normalize_cell(record, index) for index, record in enumerate(records)]
    return nbformat.from_dict({"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 5})


def _normalize_cell(record: Mapping[str, Any], index: int) -> dict[str, Any]:
    source = "".join(record.get("source", "")).replace("\r\n", "\n")
    cell = {"id": f"cell-{index}", "metadata": {}, "source": source}
    # VS Code stores a code cell whose language was switched to Markdown as code.
    language = (record.get("metadata") or {}).get("vscode", {}).get("languageId")
    if record["cell_type"] == "code" and language != "markdown":
        return {**cell, "cell_type": "code", "execution_count": None, "outputs": []}
    if record["cell_type"] not in ("markdown", "raw", "code"):
        raise ValueError(record["cell_type"])  # read as Markdown, its code would score 0
    attachments = dict(record.get("attachments") or {})

    def extract_image(match: re.Match[str]) -> str:
        name = f"image-{compute_checksum(match[3])}.{match[2]}"
        attachments[name] = {match[1]: match[3]}
        return f"attachment:{name}"

    cell["source"] = DATA_URI.sub(extract_image, source)  # Colab pastes images into the text
    if attachments:
        cell["attachments"] = attachments
    return {**cell, "cell_type": "markdown"}
