"""`labcore release`."""

from argparse import ArgumentParser, Namespace
from dataclasses import replace
from pathlib import Path

from labcore.cli.options import add_course_option, resolve_course, validate_archive_path
from labcore.locale import Message, format_plural, format_text, get_language
lazy from labcore.files import write_archive
lazy from labcore.release.edition import collect_edition_files
lazy from labcore.release.validation import describe_data, validate_course

SUMMARY = Message("release_summary", "write the student edition, which holds no solutions")


def add_arguments(parser: ArgumentParser) -> None:
    add_course_option(parser)
    description = format_text("default: lab.zip")
    parser.add_argument(
        "--out", type=Path, default=Path("lab.zip"), metavar="FILE", help=description
    )


def run_command(args: Namespace) -> int:
    validate_archive_path(args.out, "--out")
    course = replace(resolve_course(args.course), language=get_language())
    if course.data:
        print(format_text("Trying the model solutions on every file of given data…"), flush=True)
    validate_course(course)
    for line in describe_data(course):
        print(line)
    write_archive(args.out, collect_edition_files(course))
    print(
        format_plural(
            "Wrote {path}: edition {edition}, exercises {numbers}, {count:g} point.",
            "Wrote {path}: edition {edition}, exercises {numbers}, {count:g} points.",
            sum(task.points for exercise in course.exercises for task in exercise.tasks),
            path=args.out,
            edition=course.edition,
            numbers=", ".join(str(exercise.number) for exercise in course.exercises),
        )
    )
    print(format_text("A student unpacks it and runs `python run.py start`."))
    return 0
