"""The `labcore` command: arguments and printing only.

Each command is a module with `add_arguments` and `run_command`. Their imports are lazy, so that
`--help` loads no library.
"""

import argparse
import errno
import importlib.util
import io
import os
import sys
from collections.abc import Sequence

from labcore.cli.language import (
    add_language_option,
    localize_command,
    preparse_arguments,
    select_language,
)
from labcore.locale import format_text, get_language

COMMANDS = (
    "start",
    "reset",
    "check",
    "report",
    "submit",
    "release",
    "grade",
    "mark",
    "key",
    "demo",
    "handouts",
    "build",
)


def build_parser() -> argparse.ArgumentParser:
    """Return the parser of all commands."""
    parser = argparse.ArgumentParser(
        prog="labcore",
        description=format_text("A lab on principal components and discriminant analysis."),
    )
    add_language_option(parser)
    subparsers = parser.add_subparsers(
        title=format_text("commands"), dest="command", metavar="COMMAND", required=True
    )
    for name in COMMANDS:
        if not importlib.util.find_spec(f"labcore.cli.{name}"):
            continue  # a student edition lacks the instructor's commands
        module = importlib.import_module(f"labcore.cli.{name}")
        summary = str(module.SUMMARY)
        subparser = subparsers.add_parser(name, help=summary, description=summary)
        subparser.set_defaults(run_command=module.run_command)
        module.add_arguments(subparser)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command in `argv` (default: `sys.argv[1:]`), and return its exit code."""
    if argv is None and sys.getfilesystemencoding() != "utf-8":
        # Under LC_ALL=C PYTHONUTF8=0, a non-ASCII file name cannot be encoded.
        os.execv(
            sys.executable, [sys.executable, "-X", "utf8", "-P", "-m", "labcore", *sys.argv[1:]]
        )
    # jsonschema spends two seconds importing this optional checker of IRIs, which no notebook has.
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # PYTHONUTF8=0 may select an encoding without λ
    with localize_command():
        inherited_language = get_language()
        select_language(
            preparse_arguments(sys.argv[1:] if argv is None else argv), inherited_language
        )
        args = build_parser().parse_args(argv)
        select_language(args, inherited_language)
        return _run_command(args)


def _run_command(args: argparse.Namespace) -> int:
    try:
        return int(args.run_command(args))
    except BrokenPipeError:  # as in `labcore key 1-30 | head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except (ValueError, OSError) as error:
        if isinstance(error, OSError) and error.strerror:
            error.strerror = format_text(error.strerror)
        print(f"labcore: {error}", file=sys.stderr)
        if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
            advice = format_text("The disk is full. Free some space, and run the command again.")
            print(advice, file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("\n" + format_text("Stopped."), file=sys.stderr)
        return 130
