"""`labcore reset`."""

from argparse import ArgumentParser, Namespace

from labcore.cli.options import add_workspace_argument, resolve_course, resolve_existing_path
from labcore.locale import Message, format_text
lazy from labcore.workbook.corrections import reset_exercise

SUMMARY = Message("reset_summary", "start one exercise afresh, keeping the old copy")


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("exercise", metavar="EXERCISE", help=format_text("its number, such as 2"))
    add_workspace_argument(parser)


def run_command(args: Namespace) -> int:
    directory = resolve_existing_path(args.directory)
    for backup in reset_exercise(resolve_course(None, directory), directory, args.exercise):
        print(format_text("The old copy is {path}", path=backup))
    print(
        format_text(
            "The exercise is blank again. If it is open, choose File > Reload Notebook from Disk."
        )
    )
    return 0
