"""Selection of a command's language, and translation of the standard library's own text."""

import argparse
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import chain
from pathlib import Path
lazy import json
lazy import tomllib

from labcore.locale import (
    LANGUAGE_VARIABLE,
    SOURCE_LANGUAGE,
    Message,
    format_text,
    list_languages,
    set_language,
)
from labcore.workbook.locations import COURSE_FILENAME, EDITION_COURSE, SETTINGS, find_workspace
lazy from labcore.workbook.languages import read_selected_language
lazy from labcore.workbook.notebook_io import read_notebook

INSTRUCTOR_COMMANDS = ("release", "grade", "mark", "key", "build")  # these ignore a workspace

# For extraction only: argparse and `OSError.strerror` supply these texts at run time.
STANDARD_LIBRARY_TEXTS = (
    Message("argparse", "usage: "),
    Message("argparse", "positional arguments"),
    Message("argparse", "options"),
    Message("argparse", "show this help message and exit"),
    Message("argparse", "%(prog)s: error: %(message)s\n"),
    Message("argparse", "argument %(argument_name)s: %(message)s"),
    Message("argparse", "the following arguments are required: %s"),
    Message("argparse", "unrecognized arguments: %s"),
    Message("argparse", "ambiguous option: %(option)s could match %(matches)s"),
    Message("argparse", "ignored explicit argument %r"),
    Message("argparse", "expected one argument"),
    Message("argparse", "invalid %(type)s value: %(value)r"),
    Message("argparse", "invalid choice: %(value)r (choose from %(choices)s)"),
    Message(
        "argparse",
        "invalid choice: %(value)r, maybe you meant %(closest)r? (choose from %(choices)s)",
    ),
    Message("strerror", "No such file or directory"),
    Message("strerror", "Permission denied"),
    Message("strerror", "File exists"),
    Message("strerror", "Is a directory"),
    Message("strerror", "Not a directory"),
    Message("strerror", "No space left on device"),
    Message("strerror", "Read-only file system"),
)


def add_language_option(parser: argparse.ArgumentParser) -> None:
    """Add `--language`. It has no default, so that it may precede or follow the command."""
    parser.add_argument(
        "--language",
        choices=list_languages(),
        default=argparse.SUPPRESS,
        help=format_text("default: the language used last time, or the course's"),
    )


def _iterate_languages(args: argparse.Namespace) -> Iterator[object]:
    """Yield the languages that `args` imply, by precedence. The command reports a bad file."""
    yield getattr(args, "language", None)
    if args.command not in INSTRUCTOR_COMMANDS:
        path = getattr(args, "directory", None) or getattr(args, "path", None)
        path = (path if path and args.command != "handouts" else find_workspace()).resolve()
        # `start` makes a new workspace even inside another.
        for directory in (path, *(() if args.command == "start" else path.parents)):
            with suppress(OSError, ValueError, AttributeError, RecursionError):
                content = (directory / SETTINGS).read_bytes()
                yield json.loads(content).get("language", SOURCE_LANGUAGE)
        with suppress(OSError, ValueError):
            if path.is_file():  # a notebook, which may be outside every workspace
                yield read_selected_language(read_notebook(path))
    course_path = Path(getattr(args, "course", None) or EDITION_COURSE)
    with suppress(OSError, ValueError, RecursionError):
        course_path = course_path / COURSE_FILENAME if course_path.is_dir() else course_path
        if course_path.is_file():
            with course_path.open(encoding="utf-8-sig") as file:
                yield tomllib.loads(file.read(2**20)).get("language", SOURCE_LANGUAGE)


def select_language(args: argparse.Namespace, default: str) -> None:
    """Set the language of `--language`, else of the workspace or notebook, else of the course."""
    available = list_languages()
    languages = chain(_iterate_languages(args), (default, SOURCE_LANGUAGE))
    set_language(next(str(language) for language in languages if language in available))


def preparse_arguments(argv: Sequence[str]) -> argparse.Namespace:
    """Return the arguments that select the language of `--help` and of a usage error."""
    parser = argparse.ArgumentParser(add_help=False, exit_on_error=False)
    parser.add_argument("command", nargs="?")
    for option in ("--language", "--course"):
        parser.add_argument(option, nargs="?")
    with suppress(argparse.ArgumentError):
        return parser.parse_known_args(argv)[0]
    return argparse.Namespace(command=None)


@contextmanager
def localize_command() -> Iterator[None]:
    """Translate argparse's text inside the block, and then restore the process's language."""
    # argparse binds gettext's global domain to this private name. A test fails if that changes.
    namespace, previous_language = vars(argparse), os.environ.get(LANGUAGE_VARIABLE)
    previous_gettext, namespace["_"] = namespace["_"], format_text
    try:
        yield
    finally:
        namespace["_"] = previous_gettext
        os.environ.pop(LANGUAGE_VARIABLE, None)
        if previous_language is not None:
            os.environ[LANGUAGE_VARIABLE] = previous_language
