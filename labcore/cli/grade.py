"""`labcore grade`."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from labcore.cli.language import add_language_option
from labcore.cli.options import add_course_option, add_timeout_option
from labcore.locale import Message, format_text, set_language
lazy from labcore.execution.startup import tune_parent_process
lazy from labcore.grading import grade_class
lazy from labcore.grading.pipeline import find_results_language
lazy from labcore.workbook.course_file import load_course

SUMMARY = Message("grade_summary", "grade a class: a gradebook, feedback and a marking sheet")


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "source",
        type=Path,
        metavar="SOURCE",
        help=format_text("a directory, or a zip from Moodle or Canvas"),
    )
    add(
        "--out",
        type=Path,
        default=Path("grades"),
        metavar="DIR",
        help=format_text("default: grades"),
    )
    add(
        "--roster",
        type=Path,
        metavar="FILE",
        help=format_text("Moodle's grading worksheet, Canvas's gradebook, or a class list"),
    )
    add(
        "--exercises",
        metavar="LIST",
        help=format_text("those set so far, such as 1,2 (default: all begun)"),
    )
    add(
        "--unconfined",
        action="store_true",
        help=format_text("run students' code with all your own rights"),
    )
    add_course_option(parser)
    add_language_option(parser)
    add_timeout_option(parser)


def run_command(args: Namespace) -> int:
    tune_parent_process()
    exercises = args.exercises.split(",") if args.exercises else ()
    course = load_course(args.course) if args.course else None
    language = getattr(args, "language", None)
    set_language(language or find_results_language(args.out, course))
    options = args.roster, args.timeout, args.unconfined, exercises, course, language
    print(grade_class(args.source, args.out, *options))
    return 0
