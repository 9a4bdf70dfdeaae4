"""`labcore report`."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from labcore.cli.check import add_unconfined_option, confirm_ownership
from labcore.cli.options import (
    add_course_option,
    add_timeout_option,
    add_workspace_argument,
    resolve_course,
    resolve_workspace,
)
from labcore.locale import Message, format_text
lazy from labcore.execution.startup import tune_parent_process
lazy from labcore.execution.workspace_check import check_workspace
lazy from labcore.rendering.export import validate_output_path
lazy from labcore.reports.lab_report import write_report
lazy from labcore.reports.title_page import TITLE_FIELDS, list_prompted_keys
lazy from labcore.workbook import workspace
lazy from labcore.workbook.course import Course

SUMMARY = Message("report_summary", "write your lab report")


def add_arguments(parser: ArgumentParser) -> None:
    add_workspace_argument(parser)
    description = format_text(".html, .pdf or .docx (default: report.html)")
    parser.add_argument("--output", type=Path, metavar="FILE", help=description)
    add_timeout_option(parser)
    add_course_option(parser)
    add_unconfined_option(parser)


def prompt_title_details(course: Course, directory: Path) -> dict[str, str]:
    """Return the workspace's settings, after prompting for the missing title fields."""
    details = workspace.read_settings(directory)
    missing_keys = [key for key in list_prompted_keys() if key not in {**details, **course.title}]
    if missing_keys:
        print(
            format_text(
                "Title page. Enter leaves a line out; {path} keeps these.",
                path=directory / workspace.SETTINGS,
            )
        )
    for key in missing_keys:
        try:
            details[key] = input(f"{TITLE_FIELDS[key]}: ").strip()
        except EOFError:  # not interactive: the next run prompts again
            print()
            break
        workspace.save_settings(directory, details)
    return details


def run_command(args: Namespace) -> int:
    tune_parent_process()
    directory = resolve_workspace(args.directory)
    output_path = args.output or directory / "report.html"
    validate_output_path(output_path)
    course = resolve_course(args.course, directory)
    details = prompt_title_details(course, directory)
    confirm_ownership(directory, args.unconfined)
    results = check_workspace(course, directory, args.timeout, args.unconfined)
    if unfinished := write_report(course, results, details, output_path):
        print(format_text("Marked as unfinished in the report:"), *unfinished, sep="\n  ")
    print(format_text("Wrote {path}", path=output_path))
    return 0
