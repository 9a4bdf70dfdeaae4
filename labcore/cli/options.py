"""Arguments that several commands share."""

from argparse import ArgumentParser, ArgumentTypeError
from pathlib import Path

from labcore.locale import format_text
from labcore.workbook.locations import find_workspace
lazy from labcore.workbook.course import Course
lazy from labcore.workbook.course_file import find_course, load_course

MAX_TIMEOUT_SECONDS = 3600


def parse_timeout(text: str) -> float:
    """Return the seconds in `text`, or raise an error that argparse reports."""
    try:
        if 0 < (seconds := float(text)) <= MAX_TIMEOUT_SECONDS:
            return seconds
    except ValueError:
        pass
    raise ArgumentTypeError(
        format_text(
            "{text!r} must be a number of seconds above 0 and up to {maximum}.",
            text=text,
            maximum=MAX_TIMEOUT_SECONDS,
        )
    )


def add_timeout_option(parser: ArgumentParser) -> None:
    """Add `--timeout`."""
    description = format_text("seconds of CPU time allowed for one cell (default: 30)")
    parser.add_argument("--timeout", type=parse_timeout, default=30, metavar="S", help=description)


def add_course_option(parser: ArgumentParser) -> None:
    """Add `--course`."""
    description = format_text("a course.toml: the exercises, points, deadline and given data")
    parser.add_argument("--course", type=Path, metavar="FILE", help=description)


def resolve_course(course_path: Path | None, workspace: Path | None = None) -> Course:
    """Return the course of `--course`, else that of `workspace` or of the student edition."""
    return load_course(course_path) if course_path else find_course(workspace)


def validate_archive_path(path: Path, option: str) -> None:
    """Raise a `ValueError` unless `path`, the value of `option`, can name a zip file."""
    if path.suffix.lower() != ".zip" or path.is_dir():
        raise ValueError(
            format_text(
                "{option}={path} must name a file that ends in .zip.", option=option, path=path
            )
        )


def add_workspace_argument(parser: ArgumentParser) -> None:
    """Add the optional positional argument `directory`."""
    description = format_text("default: the workspace you are in, or ./my-lab")
    parser.add_argument("directory", nargs="?", type=Path, metavar="DIR", help=description)


def resolve_existing_path(path: Path | None) -> Path:
    """Return `path`, or the current workspace if it is None. Raise if that does not exist."""
    path = path or find_workspace()
    if not path.exists():
        raise ValueError(
            format_text(
                "{path} does not exist. Name your workspace, or run `labcore start` first.",
                path=path,
            )
        )
    return path


def resolve_workspace(path: Path | None) -> Path:
    """Return the result of `resolve_existing_path`. Raise if it is not a directory."""
    directory = resolve_existing_path(path)
    if not directory.is_dir():
        raise ValueError(
            format_text(
                "DIR={path} is a file. Name the workspace, the directory with exercises/.",
                path=directory,
            )
        )
    return directory
