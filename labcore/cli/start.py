"""`labcore start`."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from labcore.cli.language import add_language_option
from labcore.cli.options import add_course_option, add_workspace_argument, resolve_course
from labcore.locale import SOURCE_LANGUAGE, Message, format_text, get_language
from labcore.workbook.locations import EDITION_COURSE, find_workspace
lazy from labcore.data.variants import parse_variant_number
lazy from labcore.execution.ownership import record_own_workspace
lazy from labcore.execution.sandbox import get_sandbox_error
lazy from labcore.workbook.corrections import correct_identity
lazy from labcore.workbook.launch import open_jupyterlab
lazy from labcore.workbook.workspace import prepare_workspace, read_settings
lazy from labcore.workbook.workspace_language import translate_workspace
lazy from labcore.workbook.workspace_update import update_workspace

SUMMARY = Message("start_summary", "make or reopen your workspace and open JupyterLab")


def add_arguments(parser: ArgumentParser) -> None:
    add_workspace_argument(parser)
    add = parser.add_argument
    add(
        "--variant",
        metavar="N",
        help=format_text("your number in the group list, or record-book number"),
    )
    add("--name", metavar="TEXT", help=format_text("your name, as the report should show it"))
    add("--no-launch", action="store_true", help=format_text("do not open JupyterLab"))
    add_course_option(parser)
    add_language_option(parser)


def _prompt_value(prompt: str, option: str) -> str:
    """Prompt until the reply is not empty."""
    try:
        while not (reply := input(f"{prompt}: ").strip()):
            pass
    except EOFError:
        raise ValueError(
            format_text(
                "Standard input ended at the prompt “{prompt}”. Pass {option}.",
                prompt=prompt,
                option=option,
            )
        ) from None
    return reply


def _print_corrections(changed: list[Path], failed: list[Path]) -> None:
    for path in changed:
        print(
            format_text("Corrected {path}. Reload it if it is open, and run it again.", path=path)
        )
    for path in failed:
        print(format_text("Could not correct {path}. Edit its NAME and VARIANT.", path=path))


def _print_kept_notebooks(paths: list[Path]) -> None:
    if paths:
        heading = format_text(
            "You have edited these notebooks, so they keep their language. `labcore reset` gives "
            "a blank exercise in the new one."
        )
        print(heading, *paths, sep="\n  ")


def run_command(args: Namespace) -> int:
    directory = args.directory or find_workspace()
    # The release that is being run replaces the workspace's copy of the course.
    course = resolve_course(args.course, None if EDITION_COURSE.is_file() else directory)
    settings = read_settings(directory)
    student = (
        (args.name or "").strip()
        or settings.get("student")
        or _prompt_value(format_text("Your name"), "--name")
    )
    prompt = format_text("Your variant (number in the group list, or record-book number)")
    variant = parse_variant_number(
        args.variant or settings.get("variant") or _prompt_value(prompt, "--variant")
    )
    is_new = not (directory / "exercises").exists()
    prepare_workspace(course, directory, student, variant)
    if is_new and get_sandbox_error():
        record_own_workspace(directory)
    if settings and (args.name or args.variant):
        name, number = student if args.name else None, variant if args.variant else None
        _print_corrections(*correct_identity(course, directory, name, number))
    if not is_new and settings.get("language", SOURCE_LANGUAGE) != get_language():
        _print_kept_notebooks(translate_workspace(course, directory, student, variant))
    if news := update_workspace(course, directory, student, variant):
        print(format_text("What is new:"), *news, sep="\n  ")
    print(
        format_text(
            "Workspace of {student}, variant {variant}: {directory}",
            student=student,
            variant=variant,
            directory=directory,
        ),
        flush=True,
    )
    if args.no_launch:
        return 0
    print(
        format_text("Opening JupyterLab. Keep this window open while you work; Ctrl-C stops it."),
        flush=True,
    )
    return open_jupyterlab(directory)
