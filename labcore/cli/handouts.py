"""`labcore handouts`."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from labcore.cli.language import add_language_option
from labcore.locale import Message, format_text
lazy from labcore.reports.handouts import write_handouts

SUMMARY = Message("handouts_summary", "export the lessons for printing")


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "directory",
        nargs="?",
        type=Path,
        default=Path("handouts"),
        metavar="DIR",
        help=format_text("default: handouts"),
    )
    add(
        "--format",
        choices=("html", "pdf", "docx"),
        default="html",
        help=format_text("default: html"),
    )
    add_language_option(parser)


def run_command(args: Namespace) -> int:
    for path in write_handouts(args.directory, f".{args.format}"):
        print(format_text("Wrote {path}", path=path))
    return 0
