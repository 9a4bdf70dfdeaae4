"""`labcore key`."""

from argparse import ArgumentParser, Namespace

from labcore.cli.options import add_course_option, resolve_course
from labcore.locale import Message, format_text
lazy from labcore.reports.answer_key import format_answer_key, parse_variants

SUMMARY = Message("key_summary", "print the parameters and right answers of some variants")


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "variants", nargs="+", metavar="VARIANTS", help=format_text("such as 7, 1-30 or 3,5,20-24")
    )
    add_course_option(parser)


def run_command(args: Namespace) -> int:
    course = resolve_course(args.course)
    numbers = parse_variants(",".join(args.variants))
    for number in numbers:
        course.validate_variant(number)
    for number in numbers:
        print(format_answer_key(course, number))
    return 0
