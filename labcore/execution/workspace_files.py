"""The files on disk that belong to a notebook's author, and that `check` therefore stages."""

from collections.abc import Iterator
from pathlib import Path, PurePosixPath

lazy from nbformat import NotebookNode

from labcore.execution.staging import find_quoted_paths
from labcore.workbook.digests import is_notebook_candidate
from labcore.workbook.workspace import SETTINGS

MAX_FILE_COUNT = 2000  # as in a submission
MAX_TOTAL_BYTES = 200 * 2**20


def is_workspace(directory: Path) -> bool:
    """Return whether `directory` has the settings or the layout of one student's workspace."""
    return (directory / SETTINGS).is_file() or (directory / "exercises").is_dir()


def find_root(path: Path) -> Path:
    """Return the workspace of the notebook or directory at `path`, or else its own directory."""
    directory = (path if path.is_dir() else path.parent).resolve()
    # Only exercises/: any other subdirectory of a workspace may hold someone else's work.
    return directory.parent if directory.name == "exercises" else directory


def _is_data_file(path: Path, root: Path) -> bool:
    """Return whether `path` is a regular file that is in `root` by no link, and is no notebook."""
    try:
        is_inside = path.is_file() and path.resolve().is_relative_to(root)
        return is_inside and not is_notebook_candidate(path, path.suffix.lower())
    except OSError, ValueError:  # a string literal that is no valid path
        return False


def _walk_files(root: Path) -> Iterator[Path]:
    for directory, directory_names, file_names in root.walk():
        directory_names[:] = [
            name
            for name in directory_names
            if not name.startswith((".", "__pycache__"))
            and not (directory / name / "pyvenv.cfg").exists()
            and not is_workspace(directory / name)
        ]
        yield from (directory / name for name in file_names if not name.startswith("."))


def _list_all_files(root: Path) -> list[Path] | None:
    """Return the data files in `root`, or None if they exceed the limits."""
    paths, byte_count = [], 0
    for path in _walk_files(root):
        if _is_data_file(path, root):
            paths.append(path)
            byte_count += path.stat().st_size
            if len(paths) > MAX_FILE_COUNT or byte_count > MAX_TOTAL_BYTES:
                return None
    return paths


def _list_named_files(root: Path, directory: Path, notebook: NotebookNode) -> list[Path]:
    """Return the modules in `directory`, and the files that the code of `notebook` names."""
    candidates = set(directory.glob("*.py"))
    for quoted in find_quoted_paths(notebook):
        candidates.add(directory / quoted.name)
        if not quoted.anchor:
            candidates.add(directory / quoted.as_posix())
    return list({path.resolve() for path in candidates if _is_data_file(path, root)})


def list_workspace_files(
    root: Path, path: Path, notebook: NotebookNode
) -> dict[PurePosixPath, Path]:
    """Return the files to stage for the `notebook` at `path`, by name in `root`, oldest first.

    These are all files of a workspace. Any other directory, such as Downloads, holds unrelated
    files, and gives only those that the notebook names.
    """
    paths = _list_all_files(root) if is_workspace(root) else None
    if paths is None:
        paths = _list_named_files(root, path.parent.resolve(), notebook)
    paths.sort(key=lambda file: (file.stat().st_mtime, file))
    return {PurePosixPath(file.relative_to(root).as_posix()): file for file in paths}
