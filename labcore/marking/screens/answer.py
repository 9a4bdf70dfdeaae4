"""One student's answer to one task, with everything that is needed to mark it."""

from collections import Counter
from dataclasses import dataclass

from markupsafe import Markup

from labcore.grading.scoring import TaskGrade
from labcore.marking.actions import split_paragraphs
from labcore.marking.highlighting import Highlights, highlight_numbers
from labcore.marking.reference_values import get_value_table, list_source_tasks
from labcore.marking.state import needs_marking
from labcore.marking.templating import ScreenRequest, render_text
from labcore.workbook.model_answers import (
    get_model_answer,
    get_model_code,
    get_rubric,
    get_statement,
)

KEYED_COMMENT_COUNT = 9
MAX_LISTED_COMMENTS = 100


@dataclass(frozen=True)
class ReusableComment:
    """A paragraph of the task's comments. `digit` selects it with Shift, and may be None."""

    text: str
    use_count: int
    digit: int | None


def _list_comments(request: ScreenRequest, task_id: str) -> list[ReusableComment]:
    """Return the most used paragraphs. Those with a digit stay in their order of first use."""
    marks = (mark for key, mark in request.state.marks.items() if key.task_id == task_id)
    counts = Counter(text for mark in marks for text in split_paragraphs(mark.comment))
    ranking = sorted(counts, key=counts.__getitem__)[::-1][:MAX_LISTED_COMMENTS]  # ties: newest
    keyed = [text for text in counts if text in ranking[:KEYED_COMMENT_COUNT]]
    return [
        *(ReusableComment(text, counts[text], digit) for digit, text in enumerate(keyed, 1)),
        *(ReusableComment(text, counts[text], None) for text in ranking[KEYED_COMMENT_COUNT:]),
    ]


def _build_navigation(request: ScreenRequest, answers: list[TaskGrade], index: int) -> dict:
    """Return the neighbours' URLs. Enter skips what is marked, and ends on the first screen."""

    def build_url(grade: TaskGrade | None) -> str:
        if grade is None:
            return request.build_url("")
        return request.build_url("answer", task=grade.key.task_id, student=grade.key.student_id)

    following = answers[index + 1 :]
    next_pending = next(filter(needs_marking, following + answers[:index]), None)
    if next_pending is None and not answers[index].task.is_manual:
        next_pending = next(iter(following), None)
    return {
        "own_url": build_url(answers[index]),
        "previous_url": build_url(answers[index - 1]),
        "following_url": build_url(answers[(index + 1) % len(answers)]),
        "next_url": build_url(next_pending),
        "is_last": next_pending is None,
    }


def _build_numbers(request: ScreenRequest, grade: TaskGrade, variant: int | None) -> dict:
    table = get_value_table(request.state, grade)
    highlights = Highlights(render_text(grade.run.answer))
    values = {} if variant is None else table.get_values(variant)
    if variant is not None and values and grade.task.is_manual:
        table.get_values(0)
        request.complete_table(table)
        highlights = highlight_numbers(str(highlights.html), variant, table.values)
    return {
        "variant": variant,
        "values": values,
        "highlights": highlights,
        "answer_html": Markup(highlights.html),
        "is_comparing": bool(values and grade.task.is_manual and table.missing_numbers),
    }


def _load_guidance(grade: TaskGrade) -> dict[str, str]:
    exercise, task = grade.exercise, grade.task
    return {
        "statement": get_statement(exercise, task),
        "model_answer": get_model_answer(exercise, task),
        "model_code": get_model_code(exercise, task),
        "rubric_notes": get_rubric(exercise, task).notes,
    }


def build_context(request: ScreenRequest) -> dict[str, object]:
    """Return the variables of `answer.html`.

    The parameters are `task` and `student`. Without `student`, the first unmarked answer is shown.
    """
    state, task_id = request.state, request.parameters.get("task", "")
    answers = state.list_answers(task_id, student_id := request.parameters.get("student"))
    if student_id:
        grade = state.get_grade(student_id, task_id)
    else:
        answers = answers or list(state.get_grades(task_id).values())[:1]
        grade = next(filter(needs_marking, answers), answers[0])
    student = state.get_student(grade.key.student_id)
    index = [answer.key for answer in answers].index(grade.key)
    attempt = student.record.attempts.get(grade.exercise.name)
    source_tasks = list_source_tasks(grade.exercise, grade.task)
    source_keys = {t.key for t in (source_tasks if grade.task.is_manual else grade.exercise.tasks)}
    return {
        "grade": grade,
        "student": student,
        "position": index + 1,
        "answer_count": len(answers),
        "pending_count": sum(map(needs_marking, answers)),
        "item_counts": Counter(id for answer in answers for id in answer.mark.items or ()),
        "item_total": round(sum(item.points for item in grade.rubric if item.points > 0), 6),
        "comments": _list_comments(request, task_id),
        "own_comments": split_paragraphs(grade.mark.comment),
        "problems": attempt.run.problems if attempt else (),
        "source_grades": [
            other
            for other in student.tasks
            if other.exercise.name == grade.exercise.name and other.task.key in source_keys
            if not other.task.is_manual
        ],
        **state.get_cached(("guidance", task_id), lambda: _load_guidance(grade)),
        **_build_navigation(request, answers, index),
        **_build_numbers(request, grade, attempt.variant if attempt else None),
    }
