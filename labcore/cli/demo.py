"""`labcore demo`."""

from argparse import ArgumentParser, Namespace

from labcore.cli.language import add_language_option
from labcore.locale import Message, format_text
lazy from labcore.demos.page import serve_demo_page
lazy from labcore.workbook.languages import get_translated_path
lazy from labcore.workbook.locations import LESSONS

SUMMARY = Message("demo_summary", "serve the lecture demos as a page without code")


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--port",
        type=int,
        metavar="N",
        help=format_text("a port on this machine's loopback address"),
    )
    parser.add_argument(
        "--no-browser", action="store_true", help=format_text("only print the address")
    )
    add_language_option(parser)


def run_command(args: Namespace) -> int:
    return serve_demo_page(
        get_translated_path(LESSONS / "demos.ipynb"), args.port, not args.no_browser
    )
