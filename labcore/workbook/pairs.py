"""A jupytext pair: the same cells as a `.py` script and as an `.ipynb` notebook."""

import copy
import re
from itertools import pairwise
from pathlib import Path

import jupytext
import nbformat
from nbformat import NotebookNode

from labcore.files import write_atomically

DEFINITION = re.compile(r"(#.*\n)*(def |class |@)")


def create_paired_notebook(cells: list[NotebookNode]) -> NotebookNode:
    """Return a paired notebook of `cells`, with cell ids that are the same in every build."""
    kernel = {"display_name": "Python 3 (ipykernel)", "language": "python", "name": "python3"}
    pairing = {
        "formats": "ipynb,py:percent",
        "cell_metadata_filter": "tags,-all",
        # Without this, each release of jupytext would rewrite every header.
        "notebook_metadata_filter": "-jupytext.text_representation.jupytext_version",
    }
    notebook = nbformat.v4.new_notebook(metadata={"jupytext": pairing, "kernelspec": kernel})
    for index, cell in enumerate(cells):
        tags = {"tags": cell.metadata["tags"]} if cell.metadata.get("tags") else {}
        notebook.cells.append(nbformat.from_dict({**cell, "id": f"cell-{index}", "metadata": tags}))
    return notebook


def _format_script(notebook: NotebookNode) -> str:
    """Return the percent script, spaced as `ruff format` requires."""
    notebook = copy.deepcopy(notebook)
    # jupytext leaves one blank line between Markdown and a definition, where PEP 8 has two.
    for cell, next_cell in pairwise(notebook.cells):
        if next_cell.cell_type == "code" and DEFINITION.match(next_cell.source):
            cell.metadata["lines_to_next_cell"] = 2
    return jupytext.writes(notebook, "py:percent")


def write_pair(notebook: NotebookNode, path: Path) -> None:
    """Write `notebook` to `path` with the suffixes `.ipynb` and `.py`."""
    # The script goes last: JupyterLab refuses to open a pair whose `.ipynb` is newer.
    contents = {
        ".ipynb": nbformat.writes(notebook) + "\n",
        ".py": _format_script(notebook),
    }
    for suffix, text in contents.items():
        write_atomically(path.with_suffix(suffix), text.encode())
