"""The content of the lab report, and the order of its sections."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from labcore.locale import Message, format_plural, format_text, get_language
from labcore.rendering.document import Document
from labcore.rendering.export import export_document
from labcore.rendering.page_style import select_report_style
from labcore.reports.cells import add_cell
from labcore.reports.sources import add_citations, add_sources
from labcore.reports.title_page import add_title_page, format_report_title
from labcore.reports.variant_data import add_variant_data
from labcore.workbook.course import Course
from labcore.workbook.feedback import format_status
from labcore.workbook.parsing import (
    Section,
    find_edited_setup_cells,
    find_further_cells,
    parse_sections,
)
from labcore.workbook.results import ExerciseResult, Status, TaskResult
from labcore.workbook.task import Exercise, Task

CONCLUSION_KEY = "conclusion"  # the task whose answer a GOST report moves to its conclusions
_AIM = Message(
    "report_aim",
    "To learn how a sample with many variables is shown on a plane, and how two classes are told "
    "apart.",
)
_AIMS = {  # by exercise number
    1: Message(
        "aim_principal",
        "For a $k$-dimensional sample, find the coefficients of the two principal factors and the "
        "share of information that they explain.",
    ),
    2: Message(
        "aim_discriminant",
        "For two $k$-dimensional samples, find the two leading discriminant factors from the "
        "scatter matrices, and the share that they explain.",
    ),
    3: Message(
        "aim_simulation",
        "Simulate two independent three-dimensional samples with given parameters, and show them "
        "in space, on the principal plane and on the discriminant plane.",
    ),
    4: Message(
        "aim_classification",
        "Build the Gaussian classifier for two classes, and estimate its error.",
    ),
}


@dataclass(frozen=True)
class ReportWarning:
    """Unfinished work, or content that could not be rendered. `str(warning)` is one line.

    Attributes:
        location: The task, exercise or file that it concerns.
        reason: What is missing or invalid.
    """

    location: Message
    reason: Message

    def __str__(self) -> str:
        return format_text("{location}: {reason}", location=self.location, reason=self.reason)


def write_report(
    course: Course, results: Sequence[ExerciseResult], details: Mapping[str, str], output: Path
) -> list[ReportWarning]:
    """Write the lab report in the current language's page style, with unfinished work marked.

    Args:
        course: The exercises to report on. One without a result is marked as missing.
        results: The evaluated notebooks.
        details: The title page's values, by the keys of `TITLE_FIELDS`. Each is optional,
            and the course's own take precedence.
        output: An .html, .pdf or .docx path, which selects the format.

    Returns:
        The warnings, in the report's order.

    Raises:
        ValueError: `output` is invalid or not writable, or the conversion failed.
    """
    details = {**details, **course.title}
    student = details.get("student") or next((r.student for r in results if r.student), "")
    variants = sorted({result.variant for result in results if result.variant is not None})
    results_by_name = {result.exercise.name: result for result in results}

    page_style = select_report_style(get_language())
    document = Document(format_report_title(details), student, page_style=page_style)
    add_title_page(document, details, variants)
    document.add_contents()
    document.add_heading(1, format_text("Aim"))
    _add_aim(document, course)
    if document.is_gost:
        document.add_heading(1, format_text("The work"))
        add_citations(document, course)
    warnings = _add_variants(document, course, variants)
    for exercise in course.exercises:
        warnings += _add_exercise(document, exercise, results_by_name.get(exercise.name))
    _add_results_table(document, course, results_by_name)
    if document.is_gost:
        warnings += _add_conclusions(document, course, results_by_name)
        add_sources(document, course)

    location = Message("file_location", "{name}", name=output.name)
    return warnings + [ReportWarning(location, each) for each in export_document(document, output)]


def _add_aim(document: Document, course: Course) -> None:
    aims = [_AIMS[exercise.number] for exercise in course.exercises if exercise.number in _AIMS]
    items = "\n".join(f"{number}. {aim}" for number, aim in enumerate(aims, start=1))
    document.add_markdown(f"{_AIM}\n\n{items}")


def _mark_unfinished(
    document: Document, location: Message, reason: Message, diagnosis: str = ""
) -> ReportWarning:
    """Append a notice with `reason` and `diagnosis` to `document`, and return its warning."""
    notice = format_text("Unfinished: {reason}", reason=reason)
    document.add_paragraphs(f"{notice} {diagnosis}".strip(), role="unfinished")
    return ReportWarning(location, reason)


def _pop_warnings(document: Document, location: Message) -> list[ReportWarning]:
    return [ReportWarning(location, reason) for reason in document.pop_warnings()]


def _add_variants(document: Document, course: Course, variants: list[int]) -> list[ReportWarning]:
    document.add_heading(2 if document.is_gost else 1, format_text("The data of the variant"))
    location, warnings = Message("variant_location", "Variant"), []
    if not variants:
        reason = Message("no_variant", "The exercises name no variant. Set VARIANT in each.")
        warnings.append(_mark_unfinished(document, location, reason))
    elif len(variants) > 1:
        reason = Message(
            "conflicting_variants",
            "The exercises name variants {numbers}. Set the same VARIANT in each.",
            numbers=", ".join(map(str, variants)),
        )
        warnings.append(_mark_unfinished(document, location, reason))
    for number in filter(course.has_variant, variants):
        add_variant_data(document, course, number)
    return warnings


def _add_exercise(
    document: Document, exercise: Exercise, result: ExerciseResult | None
) -> list[ReportWarning]:
    title = Message("exercise_title", exercise.title)
    location = Message("exercise_location", "Exercise {number:02}", number=exercise.number)
    document.add_heading(1, str(title), str(exercise.number))
    if result is None:
        reason = Message(
            "notebook_missing", "The notebook is missing. `labcore start` gives you a new one."
        )
        return [_mark_unfinished(document, location, reason)]
    warnings = [_mark_unfinished(document, location, problem) for problem in result.problems]
    if setup_cells := find_edited_setup_cells(result.notebook, exercise):
        document.add_heading(2, format_text("Setup and helper code"))
        for cell in setup_cells:
            add_cell(document, cell, default_caption=str(title))
        warnings += _pop_warnings(document, location)
    sections = parse_sections(result.notebook, exercise)
    for task in exercise.tasks:
        number = exercise.get_task_number(task)
        document.add_heading(2, str(_get_title(task)), number)
        with document.open_block("statement"):
            document.add_markdown(sections[task.key].statement)
        if document.is_gost and task.key == CONCLUSION_KEY:
            document.add_paragraphs(format_text("The answer is given in the conclusions."))
            continue
        if sections[task.key].answer:
            document.add_paragraphs(format_text("Answer"), role="label")
        warnings += _add_work(document, number, sections[task.key], result.task_results[task.key])
    if further_cells := find_further_cells(result.notebook, exercise):
        document.add_heading(2, format_text("Further work"))
        for cell in further_cells:
            add_cell(document, cell, default_caption=str(title))
    return warnings + _pop_warnings(document, location)


def _add_conclusions(
    document: Document, course: Course, results_by_name: Mapping[str, ExerciseResult]
) -> list[ReportWarning]:
    tasks = [(e, task) for e in course.exercises for task in e.tasks if task.key == CONCLUSION_KEY]
    if tasks:
        document.add_heading(1, format_text("Conclusions"))
    warnings = []
    for exercise, task in tasks:
        if result := results_by_name.get(exercise.name):
            section = parse_sections(result.notebook, exercise)[task.key]
            task_result = result.task_results[task.key]
        else:
            section, task_result = Section(task, ""), TaskResult(Status.NOT_STARTED)
        document.add_paragraphs(str(_get_title(task)), role="label")
        warnings += _add_work(document, exercise.get_task_number(task), section, task_result)
    return warnings


def _add_work(
    document: Document, number: str, section: Section, result: TaskResult
) -> list[ReportWarning]:
    """Append the student's answer and cells of one task, and a notice if it is unfinished."""
    title = _get_title(section.task)
    location = Message("task_location", "Task {number} {title}", number=number, title=title)
    if section.answer:
        document.add_markdown(section.answer, section.attachments)
    for cell in section.cells:
        add_cell(document, cell, default_caption=str(title))

    warnings = []
    if reason := _get_unfinished_reason(section, result):
        diagnosis = result.format_messages() if result.status is Status.FAILED else ""
        warnings.append(_mark_unfinished(document, location, reason, diagnosis))
    return warnings + _pop_warnings(document, location)


def _get_title(task: Task) -> Message:
    return Message("task_title", task.title)


def _get_unfinished_reason(section: Section, result: TaskResult) -> Message | None:
    if not section.task.is_marked:
        return None
    if result.review_reason:
        return result.review_reason
    if section.task.is_manual:
        return None if section.answer else Message("answer_missing", "No answer is written.")
    if result.status is Status.NOT_STARTED:
        return Message("task_not_started", "The task is not started.")
    if result.status is Status.FAILED:
        return Message("check_failed", "The check does not pass.")
    return None


def _add_results_table(
    document: Document, course: Course, results_by_name: Mapping[str, ExerciseResult]
) -> None:
    rows = [[format_text("No."), format_text("Task"), format_text("Result"), format_text("Points")]]
    earned_points = automatic_points = manual_points = 0.0
    for exercise in course.exercises:
        exercise_result = results_by_name.get(exercise.name)
        task_results = exercise_result.task_results if exercise_result else {}
        for task in exercise.tasks:
            result = task_results.get(task.key, TaskResult(Status.NOT_STARTED))
            points = result.fraction * task.points
            is_pending = task.is_manual or result.status is Status.PENDING
            if is_pending:
                manual_points += task.points
            else:
                earned_points += points
                automatic_points += task.points
            score = f"{'–' if is_pending else f'{points:g}'} / {task.points:g}"
            number = exercise.get_task_number(task)
            rows.append([number, str(_get_title(task)), format_status(result.status), score])
    # In GOST, every heading of level 1 starts a page.
    with document.open_block("text" if document.is_gost else "new-page"):
        document.add_heading(1, format_text("Checks"))
    document.add_paragraphs(
        format_plural(
            "The notebooks were run from the top for this report. The automatic checks give "
            "{earned:g} of {count:g} point. The instructor marks the written answers, for "
            "{manual:g} more.",
            "The notebooks were run from the top for this report. The automatic checks give "
            "{earned:g} of {count:g} points. The instructor marks the written answers, for "
            "{manual:g} more.",
            automatic_points,
            earned=earned_points,
            manual=manual_points,
        )
    )
    document.add_table(format_text("The result of each task"), rows, "lllr")
