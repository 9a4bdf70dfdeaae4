"""Results, hints and progress as plain text and as HTML.

A sign and a label convey each status. Colour, from the Jupyter theme, is redundant.
"""

import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from html import escape

from labcore.locale import Message, format_plural, format_text
from labcore.workbook.inline_code import convert_backticks
from labcore.workbook.results import ExerciseResult, Status, TaskResult
from labcore.workbook.task import Exercise, Task

STATUS_SIGNS = frozendict(
    {Status.PASSED: "✓", Status.FAILED: "✗", Status.NOT_STARTED: "○", Status.PENDING: "✎"}
)
_STATUS_LABELS = {
    Status.PASSED: Message("status_passed", "passed"),
    Status.FAILED: Message("status_failed", "not yet right"),
    Status.NOT_STARTED: Message("status_not_started", "not started"),
    Status.PENDING: Message("status_pending", "written"),
}
_STATUS_COLORS = {
    Status.PASSED: "var(--jp-success-color1, green)",
    Status.FAILED: "var(--jp-warn-color1, darkorange)",
}
_HINT_COLOR = "var(--jp-info-color1, steelblue)"
_LINE_WIDTH = 88

type _Row = tuple[str, str, str]


@dataclass(frozen=True)
class RichOutput:
    """A notebook output, as plain `text` and as `html`."""

    text: str
    html: str

    def __repr__(self) -> str:
        return self.text

    def _repr_html_(self) -> str:
        return self.html


def format_status(status: Status) -> str:
    """Return the label of `status`, without its sign."""
    return str(_STATUS_LABELS[status])


def _format_result_status(result: TaskResult) -> str:
    if result.review_reason:
        return format_text("up for review")
    if result.follow_through and result.status is Status.PASSED:
        return format_text("follow-through")
    return format_status(result.status)


def _format_body(paragraph: str, preformatted: str, indent: int) -> str:
    wrapped = textwrap.fill(paragraph, _LINE_WIDTH - indent, break_on_hyphens=False)
    return textwrap.indent(f"{wrapped}\n{preformatted}".rstrip(), " " * indent)


def _render_callout(heading: str, paragraph: str, preformatted: str, color: str) -> RichOutput:
    body = convert_backticks(paragraph)
    if preformatted:
        body += f'<pre style="margin:.5em 0 0">{escape(preformatted)}</pre>'
    style = f"border-left:4px solid {color};padding:.3em .8em;max-width:55em;line-height:1.5"
    content = f"<strong>{escape(heading)}</strong><br>{body}"
    html = f'<div class="labcore-callout" style="{style}">{content}</div>'
    return RichOutput(f"{heading}\n{_format_body(paragraph, preformatted, indent=2)}", html)


def render_result(exercise: Exercise, task: Task, result: TaskResult) -> RichOutput:
    """Return the output of `lab.check` for the `result` of `task`."""
    heading = format_plural(
        "Task {number}: {status} ({earned:g} of {count:g} point)",
        "Task {number}: {status} ({earned:g} of {count:g} points)",
        task.points,
        number=exercise.get_task_number(task),
        status=_format_result_status(result),
        earned=result.fraction * task.points,
    )
    return _render_callout(
        f"{STATUS_SIGNS[result.status]} {heading}",
        result.format_messages(),
        result.format_details(),
        _STATUS_COLORS.get(result.status, "gray"),
    )


def render_hint(exercise: Exercise, task: Task, index: int) -> RichOutput:
    """Return the output of `lab.hint` for `task.hints[index]`."""
    number = exercise.get_task_number(task)
    headings = (
        format_text("Task {number}, hint 1 of 3: a nudge (run again for more)", number=number),
        format_text("Task {number}, hint 2 of 3: the formula (run again for more)", number=number),
        format_text(
            "Task {number}, hint 3 of 3: a worked step "
            "(more in lesson {lesson}, section {section})",
            number=number,
            lesson=task.section.partition(".")[0],
            section=task.section,
        ),
    )
    paragraph, _, code = str(Message("hint", task.hints[index])).partition("\n\n")
    return _render_callout(headings[index], paragraph, code, _HINT_COLOR)


def _build_row(exercise: Exercise, task: Task, result: TaskResult | None) -> _Row:
    title = f"{exercise.get_task_number(task)} {Message('task_title', task.title)}"
    if result:
        status = f"{STATUS_SIGNS[result.status]} {_format_result_status(result)}"
    else:
        status = f"{STATUS_SIGNS[Status.PENDING]} {format_text('for the marker')}"
    earned = f"{result.fraction * task.points:g}" if result and not task.is_manual else "–"
    return title, status, f"{earned} / {task.points:g}"


def _align_rows(rows: Sequence[_Row]) -> list[str]:
    width = max([50, *(len(title) for title, _, _ in rows)])
    return [f"{title:<{width}}  {status:<18}{points:>7}" for title, status, points in rows]


def _format_html_row(row: _Row, tag: str) -> str:
    cells = (f'<{tag} style="text-align:left">{escape(text)}</{tag}>' for text in row)
    return f"<tr>{''.join(cells)}</tr>"


def _format_total(task_results: Sequence[tuple[Task, TaskResult | None]]) -> str:
    automatic = [(task, result) for task, result in task_results if not task.is_manual]
    return format_plural(
        "Checked automatically: {earned:g} of {count:g} point. "
        "Your instructor marks the written answers, for {manual:g} more.",
        "Checked automatically: {earned:g} of {count:g} points. "
        "Your instructor marks the written answers, for {manual:g} more.",
        sum(task.points for task, _ in automatic),
        earned=sum(result.fraction * task.points for task, result in automatic if result),
        manual=sum(task.points for task, _ in task_results if task.is_manual),
    )


def render_progress(exercise: Exercise, results: Mapping[str, TaskResult]) -> RichOutput:
    """Return the table of `lab.progress`. `results` has the automatic tasks' results, by key."""
    task_results = [(task, results.get(task.key)) for task in exercise.tasks]
    rows = [_build_row(exercise, task, result) for task, result in task_results]
    header = format_text("Task"), format_text("Status"), format_text("Points")
    total = _format_total(task_results)
    html = (
        f"<table><thead>{_format_html_row(header, 'th')}</thead>"
        f"<tbody>{''.join(_format_html_row(row, 'td') for row in rows)}</tbody></table>"
        f"<p><strong>{escape(total)}</strong></p>"
    )
    return RichOutput("\n".join([*_align_rows(rows), total]), html)


def _format_exercise(result: ExerciseResult) -> list[str]:
    exercise = result.exercise
    if result.variant is None:
        heading = format_text("{name} (no variant)", name=exercise.name)
    else:
        heading = format_text(
            "{name} (variant {number})", name=exercise.name, number=result.variant
        )
    lines = [heading]
    lines += [f"  ! {_format_body(str(each), '', indent=4).lstrip()}" for each in result.problems]
    task_results = [result.task_results[task.key] for task in exercise.tasks]
    rows = [_build_row(exercise, *pair) for pair in zip(exercise.tasks, task_results, strict=True)]
    for row, task_result in zip(_align_rows(rows), task_results, strict=True):
        lines.append(f"  {row}")
        if (
            task_result.status is Status.FAILED
            or task_result.review_reason
            or task_result.follow_through
        ):
            paragraph, details = task_result.format_messages(), task_result.format_details()
            lines.append(_format_body(paragraph, details, indent=6))
    return [*lines, ""]


def format_results(results: Sequence[ExerciseResult]) -> str:
    """Return the text that `labcore check` prints for the notebooks' `results`."""
    lines, task_results, empty_numbers = [], [], []
    for result in results:
        lines += _format_exercise(result)
        for task in result.exercise.tasks:
            task_result = result.task_results[task.key]
            task_results.append((task, task_result))
            if task.is_manual and task.is_marked and task_result.status is Status.NOT_STARTED:
                empty_numbers.append(result.exercise.get_task_number(task))
    if empty_numbers:
        numbers = ", ".join(empty_numbers)
        lines.append(format_text("Written answers still empty: {numbers}.", numbers=numbers))
    return "\n".join([*lines, _format_total(task_results)])
