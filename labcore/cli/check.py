"""`labcore check`."""

import sys
from argparse import ArgumentParser, Namespace
from contextlib import suppress
from pathlib import Path

from labcore.cli.options import (
    add_course_option,
    add_timeout_option,
    resolve_course,
    resolve_existing_path,
)
from labcore.locale import Message, format_text
lazy from labcore.execution.ownership import is_own_workspace, record_own_workspace
lazy from labcore.execution.sandbox import get_sandbox_error
lazy from labcore.execution.startup import tune_parent_process
lazy from labcore.execution.workspace_check import check_workspace
lazy from labcore.execution.workspace_files import find_root
lazy from labcore.workbook.feedback import format_results

SUMMARY = Message("check_summary", "run your exercises from the top, as the grader will")


def add_unconfined_option(parser: ArgumentParser) -> None:
    """Add `--unconfined`."""
    description = format_text("run the notebooks' code with all your own rights")
    parser.add_argument("--unconfined", action="store_true", help=description)


def confirm_ownership(path: Path, unconfined: bool) -> None:
    """Where there is no sandbox, ask once whether an unrecorded workspace is the user's own."""
    root = find_root(path)
    if unconfined or not sys.stdin.isatty() or not get_sandbox_error() or is_own_workspace(root):
        return
    prompt = format_text(
        "The code in {path} would run with all your rights. Is it your own work? [y/N]", path=root
    )
    with suppress(EOFError):
        if input(f"{prompt} ").strip().casefold() in ("y", format_text("yes"), format_text("y")):
            record_own_workspace(root)


def add_arguments(parser: ArgumentParser) -> None:
    description = format_text(
        "a notebook or a workspace; default: the workspace you are in, or ./my-lab"
    )
    parser.add_argument("path", nargs="?", type=Path, metavar="PATH", help=description)
    add_timeout_option(parser)
    add_course_option(parser)
    add_unconfined_option(parser)


def run_command(args: Namespace) -> int:
    tune_parent_process()
    path = resolve_existing_path(args.path)
    confirm_ownership(path, args.unconfined)
    results = check_workspace(
        resolve_course(args.course, path), path, args.timeout, args.unconfined
    )
    print(format_results(results))
    return 0 if all(result.passed for result in results) else 1
