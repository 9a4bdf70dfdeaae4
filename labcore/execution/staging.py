"""The private copy of one student's files that a kernel runs in, for `check` and `grade` alike."""

import errno
import os
import posixpath
import re
import shutil
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path, PurePosixPath, PureWindowsPath

lazy from nbformat import NotebookNode

from labcore.execution.protocol import OPENED_FILES_LOG
from labcore.locale import format_text

STUDENT_ROOT = "home/student/lab"  # nested, so that `../figures` is writable from any notebook
MIN_FREE_BYTES = 2**20

_QUOTED_PATH = re.compile(r"""["']([^"'\n]{1,250}\.\w{1,7})(?=["'])""")
_IMPORT_STATEMENT = re.compile(r"^[ \t]*(?:lazy )?(?:import|from|%run|%load) (.*)", re.MULTILINE)
_RESUBMISSION_SUFFIX = re.compile(r"-\d+$")  # Canvas renames a second data.csv to data-1.csv


@dataclass(frozen=True)
class StagedFiles:
    """The directories of one notebook's run.

    Attributes:
        writable_directory: The tree that a sandboxed kernel may read and write.
        working_directory: The kernel's working directory, inside `writable_directory`.
        sources: The original of each copy of a student's file.
    """

    writable_directory: Path
    working_directory: Path
    sources: Mapping[Path, Path]

    @contextmanager
    def record_used_files(self) -> Iterator[list[Path]]:
        """Yield a list that, on exit, holds the originals of the files that a kernel opened."""
        log_path = self.writable_directory / OPENED_FILES_LOG
        log_path.touch()
        used_files: list[Path] = []
        yield used_files
        with suppress(FileNotFoundError, IsADirectoryError):  # the student's code may remove it
            opened = {Path(os.fsdecode(path)) for path in log_path.read_bytes().split(b"\0")}
            used_files += sorted({self.sources[path] for path in opened & self.sources.keys()})


def require_free_space(directory: Path) -> None:
    """Raise an `OSError` if the disk of `directory` is full, which is no fault of a notebook."""
    if shutil.disk_usage(directory).free < MIN_FREE_BYTES:
        raise OSError(
            format_text(
                "The disk that holds {directory} is full. Free some space, or set TMPDIR to a "
                "directory on another disk, and run the command again.",
                directory=directory,
            )
        )


def _join_code(notebook: NotebookNode) -> str:
    return "\n".join(cell.source for cell in notebook.cells if cell.cell_type == "code")


def find_imported_names(notebook: NotebookNode) -> set[str]:
    """Return the identifiers in the import statements of `notebook`, its modules among them."""
    return set(re.findall(r"\w+", " ".join(_IMPORT_STATEMENT.findall(_join_code(notebook)))))


def find_quoted_paths(notebook: NotebookNode) -> list[PureWindowsPath]:
    """Return the string literals in `notebook` that could name a file, with either separator."""
    return [
        PureWindowsPath(text) for text in sorted(set(_QUOTED_PATH.findall(_join_code(notebook))))
    ]


def _map_files(
    notebook: NotebookNode, directory: PurePosixPath, files: Mapping[PurePosixPath, Path]
) -> dict[str, Path]:
    """Return `files` by staged path, with a copy of each where the code in `directory` expects it.

    An upload loses its directories, and an absolute path holds only on its author's machine.
    """
    layout = {f"{STUDENT_ROOT}/{name}": path for name, path in files.items()}
    by_name = {}
    for name, path in files.items():
        by_name[name.name] = by_name[_RESUBMISSION_SUFFIX.sub("", name.stem) + name.suffix] = path
    for quoted in find_quoted_paths(notebook):
        if quoted.name in by_name:
            is_absolute = quoted.anchor or quoted.parts[0] == "~"
            relative_path = quoted.name if is_absolute else quoted.as_posix()
            target = posixpath.normpath(directory / relative_path)
            if not target.startswith(".."):
                layout.setdefault(target, by_name[quoted.name])
    return layout


@contextmanager
def _skip_invalid_name() -> Iterator[None]:
    """Ignore a file whose name this file system rejects, but not a failure of the disk."""
    try:
        yield
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EIO):
            raise


@contextmanager
def stage_files(
    temporary_directory: Path,
    notebook: NotebookNode,
    notebook_name: PurePosixPath,
    files: Mapping[PurePosixPath, Path],
) -> Iterator[StagedFiles]:
    """Copy a student's files into a new directory, and remove it on exit.

    Args:
        temporary_directory: The parent of the new directory.
        notebook: The notebook to run.
        notebook_name: Its path, relative to the root of the student's files.
        files: The student's other files by relative path, oldest first.

    Raises:
        OSError: The disk is full.
    """
    require_free_space(temporary_directory)
    root = Path(tempfile.mkdtemp(dir=temporary_directory)).resolve()
    try:
        directory = STUDENT_ROOT / notebook_name.parent
        working_directory = root / STUDENT_ROOT
        working_directory.mkdir(parents=True)
        with _skip_invalid_name():
            (root / directory).mkdir(parents=True, exist_ok=True)
            working_directory = root / directory
        layout = _map_files(notebook, directory, files)
        for name, source in layout.items():
            with _skip_invalid_name():
                (root / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(source, root / name)
        sources = {root / name: source for name, source in layout.items()}
        yield StagedFiles(root, working_directory, sources)
        require_free_space(temporary_directory)  # a function may have failed for lack of it
    except OSError:
        require_free_space(temporary_directory)  # for its clearer message
        raise
    finally:
        with suppress(RecursionError):  # a student's directories may be nested to any depth
            shutil.rmtree(root, ignore_errors=True)
