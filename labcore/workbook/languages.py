"""The shipped notebooks in the current language, and the language of a student's notebook."""

import re
from pathlib import Path

lazy from nbformat import NotebookNode

from labcore.locale import get_language, list_languages

_LANGUAGE_CALL = re.compile(r"^(?:\w+\.)?set_language\(\s*[\"'](\w+)", re.MULTILINE)
_TRANSLATED_LINK = re.compile(r"\]\(\.\./\.\./(notebooks|exercises)/[a-z]+/")


def get_translated_path(path: Path) -> Path:
    """Return the current language's version of the shipped notebook `path`, or else `path`."""
    translated_path = path.parent / get_language() / path.name
    return translated_path if translated_path.exists() else path


def read_workspace_text(path: Path) -> str:
    """Return a shipped notebook's text, with links for a workspace, which has one language."""
    return _TRANSLATED_LINK.sub(r"](../\1/", path.read_text())


def read_selected_language(notebook: NotebookNode) -> str | None:
    """Return the available language that the code of `notebook` selects last, or None."""
    code = "\n".join(cell.source for cell in notebook.cells if cell.cell_type == "code")
    languages = reversed(_LANGUAGE_CALL.findall(code))
    return next((language for language in languages if language in list_languages()), None)
