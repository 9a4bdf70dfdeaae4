"""The kernel's side of `staging`: it redirects absolute paths, and records the opened files."""

import ast
import os
import re
import sys
from pathlib import Path, PureWindowsPath
from typing import Any

from labcore.execution.protocol import OPENED_FILES_LOG

# Not every "/": `directory + "/data.csv"` is no absolute path.
_ABSOLUTE_PATH = re.compile(
    r"(/(content|home|Users|kaggle|mnt|media|root)|~(?=[/\\])|[A-Za-z]:(?=[/\\]))([/\\].{0,250})?"
)
_COLAB_PATH = re.compile(r"/content(?P<drive>/g?drive/My ?Drive)?(?P<rest>/.*)?")


class PathRedirector(ast.NodeTransformer):
    """Points the string literals that are paths on the author's machine to `directory`."""

    def __init__(self, directory: Path) -> None:
        self._directory = directory

    def _find_target(self, text: str) -> Path | None:
        parts = PureWindowsPath(text).parts
        for start in range(1, len(parts)):
            if (target := self._directory.joinpath(*parts[start:])).exists():
                return target
        if not (colab := _COLAB_PATH.fullmatch(text)):
            return None
        rest = Path((colab["rest"] or "").lstrip("/"))
        if colab["drive"]:  # its directories were not handed in
            return self._directory / (rest.name if rest.suffix else "")
        return self._directory / rest

    def visit_Constant(self, node: ast.Constant) -> ast.Constant:
        text = node.value
        is_path = isinstance(text, str) and _ABSOLUTE_PATH.fullmatch(text)
        if is_path and (target := self._find_target(is_path[0])):
            node.value = str(target) + os.sep * is_path[0].endswith(("/", "\\"))
        return node


def record_opened_files(writable_directory: Path) -> None:
    """Log each file that is opened in `writable_directory`, if staging has created the log."""
    log_path = writable_directory / OPENED_FILES_LOG
    if not log_path.exists():  # an audit hook slows the interpreter, so `grade` has none
        return
    log = log_path.open("ab", buffering=0)
    prefix, logged_paths = os.fsencode(writable_directory), set()

    def log_path_once(event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open" and not isinstance(arguments[0], int):
            path = os.fsencode(Path(os.fsdecode(arguments[0])).resolve())
            if path.startswith(prefix) and path not in logged_paths:
                logged_paths.add(path)
                log.write(path + b"\0")

    sys.addaudithook(log_path_once)
