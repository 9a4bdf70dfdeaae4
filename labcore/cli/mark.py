"""`labcore mark`."""

import threading
from argparse import ArgumentParser, Namespace
from pathlib import Path
lazy import webbrowser

from labcore.locale import Message, format_text, set_language
lazy from labcore.grading.pipeline import find_results_language, republish_results
lazy from labcore.marking.server import serve_results

SUMMARY = Message("mark_summary", "mark the written answers in the browser, with a rubric")


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "directory",
        type=Path,
        nargs="?",
        default=Path("grades"),
        metavar="DIR",
        help=format_text("the results of labcore grade (default: grades)"),
    )
    add("--port", type=int, metavar="N", help=format_text("default: 8765, or any free port"))
    add("--no-browser", action="store_true", help=format_text("only print the address"))


def run_command(args: Namespace) -> int:
    def announce_address(address: str) -> None:
        print(format_text("The marking page is at {address}", address=address))
        print(format_text("Each mark is stored at once. Press Ctrl-C to stop."), flush=True)
        if not args.no_browser:  # a text browser would block the server
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()

    set_language(getattr(args, "language", None) or find_results_language(args.directory))
    if error := serve_results(args.directory, args.port, announce_address):
        raise ValueError(
            format_text("The marks are stored, but not yet in every file. {error}", error=error)
        )
    print(format_text("The results in {directory} are up to date.", directory=args.directory))
    for line in republish_results(args.directory).format_uploads():
        print(line)
    return 0
