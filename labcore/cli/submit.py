"""`labcore submit`."""

from argparse import ArgumentParser, Namespace
from datetime import UTC, datetime
from pathlib import Path

from labcore.cli.check import add_unconfined_option, confirm_ownership
from labcore.cli.options import (
    add_course_option,
    add_timeout_option,
    add_workspace_argument,
    resolve_course,
    resolve_workspace,
    validate_archive_path,
)
from labcore.cli.report import prompt_title_details
from labcore.locale import Message, format_text
lazy from labcore.execution.startup import tune_parent_process
lazy from labcore.execution.workspace_check import check_notebooks
lazy from labcore.reports.submission import write_submission
lazy from labcore.workbook.feedback import format_results

SUMMARY = Message("submit_summary", "check your work and write the zip to hand in")
DEFAULT_FILENAME = "submission.zip"


def add_arguments(parser: ArgumentParser) -> None:
    add_workspace_argument(parser)
    description = format_text("default: {filename} in the workspace", filename=DEFAULT_FILENAME)
    parser.add_argument("--output", type=Path, metavar="FILE", help=description)
    add_timeout_option(parser)
    add_course_option(parser)
    add_unconfined_option(parser)


def run_command(args: Namespace) -> int:
    tune_parent_process()
    directory = resolve_workspace(args.directory)
    output_path = args.output or directory / DEFAULT_FILENAME
    validate_archive_path(output_path, "--output")
    course = resolve_course(args.course, directory)
    details = prompt_title_details(course, directory)
    confirm_ownership(directory, args.unconfined)
    notebooks = check_notebooks(course, directory, args.timeout, args.unconfined)
    print(format_results([checked.result for checked in notebooks]), end="\n\n", flush=True)
    manifest, names, unfinished = write_submission(
        course, directory, notebooks, details, output_path
    )
    print(format_text("In the archive:"), *names, sep="\n  ")
    if unfinished:
        print(format_text("Unfinished:"), *unfinished, sep="\n  ")
    if course.deadline and course.deadline.due and course.deadline.due < datetime.now(UTC):
        print(format_text("The deadline was {due}.", due=course.deadline.format_due()))
    print(
        format_text(
            "Wrote {path} for {student}, variant {variant}. Nothing has been sent: hand in that "
            "file.",
            path=output_path,
            student=manifest.student,
            variant=manifest.variant,
        )
    )
    return 0
