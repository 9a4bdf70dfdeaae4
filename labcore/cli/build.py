"""`labcore build`."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from labcore.locale import Message, format_text
lazy from labcore.workbook.build import build_notebooks, find_stale_files, find_translation_problems
lazy from labcore.workbook.course import load_default_course

SUMMARY = Message("build_summary", "regenerate exercises and pairs from their .py sources")


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "names",
        nargs="*",
        metavar="NAME",
        help=format_text("part of a source's path (default: all)"),
    )
    add("--check", action="store_true", help=format_text("change nothing; fail if a file is stale"))
    add(
        "--force",
        action="store_true",
        help=format_text("run notebooks even if their code is unchanged"),
    )


def run_command(args: Namespace) -> int:
    course = load_default_course()
    if not args.check:
        for path in build_notebooks(course, Path(), args.names, args.force):
            print(format_text("Built {path}", path=path.with_suffix("")), flush=True)
    for path, problem in find_translation_problems(course, Path(), args.names):
        print(f"{path}: {problem}")
    stale_paths = find_stale_files(course, Path(), args.names)
    for path in stale_paths:
        print(
            format_text(
                "Stale: {path}. Run `labcore build`, or delete the file if its source is gone.",
                path=path,
            )
        )
    return 1 if stale_paths else 0
