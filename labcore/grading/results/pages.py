"""Each student's feedback page, and the class page."""

import base64
import re
import statistics
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cache, lru_cache, partial
from pathlib import Path

lazy from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined
lazy from markupsafe import Markup

from labcore.grading.figures import Figure
from labcore.grading.results.publisher import Publisher
from labcore.grading.rubrics import translate_rubric
from labcore.grading.runs import NO_VERSION
from labcore.grading.scoring import StudentGrades, TaskGrade, format_number, group_by_task
from labcore.locale import Message, format_plural, format_text, get_language, use_language
from labcore.submissions.models import SkippedFile
from labcore.workbook.digests import compute_digest
from labcore.workbook.feedback import STATUS_SIGNS
from labcore.workbook.inline_code import convert_backticks
from labcore.workbook.results import Status
from labcore.workbook.task import format_points
lazy from labcore.rendering.markup import render_markdown

BIN_COUNT = 10
MAX_TABLE_ROWS = 10


@dataclass(frozen=True)
class _TaskStatistics:
    label: str
    mean_fraction: float
    imperfect_count: int
    graded_count: int


def get_page_paths(students: list[StudentGrades]) -> dict[str, str]:
    """Return a unique and portable relative path for each feedback page, by student id."""
    stems = {s.id: re.sub(r"[^\w ()-]+", "_", s.record.name).strip()[:60] for s in students}
    stem_counts = Counter(stem.casefold() for stem in stems.values())
    paths = {}
    for student_id, stem in stems.items():
        is_reserved = re.fullmatch(r"(?i)con|prn|aux|nul|(com|lpt)\d|", stem)  # on Windows
        suffix = f" {student_id}" if is_reserved or stem_counts[stem.casefold()] > 1 else ""
        paths[student_id] = f"feedback/{stem}{suffix}.html"
    return paths


def render_answer(markdown: str) -> Markup:
    """Return untrusted `markdown` as safe HTML, without its attachments."""
    return _render_answer(markdown, get_language())


@lru_cache(maxsize=512)  # rubric items and comments recur
def _render_answer(markdown: str, _language: str) -> Markup:
    attachment = r"!\[[^\]\n]{0,200}\]\(attachment:[^)\n]{0,200}\)"  # shown below the text
    return Markup(render_markdown(re.sub(attachment, "", markdown)))


def _get_appearance(grade: TaskGrade) -> tuple[str, str]:
    """Return the task's sign and CSS class."""
    if grade.points is None:
        return STATUS_SIGNS[Status.PENDING], "pending"
    if grade.points == grade.task.points:
        return STATUS_SIGNS[Status.PASSED], "full"
    if not grade.run.is_started and not grade.mark.is_marked:
        return STATUS_SIGNS[Status.NOT_STARTED], "none"
    return ("◐" if grade.points else STATUS_SIGNS[Status.FAILED]), "lost"


@cache
def create_environment(package: str = "labcore.grading.results") -> Environment:
    """Return the Jinja environment of `package`'s templates, with translation and filters."""
    environment = Environment(
        loader=ChoiceLoader([PackageLoader(package), PackageLoader("labcore.grading.results")]),
        extensions=["jinja2.ext.i18n"],
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.install_gettext_callables(format_text, format_plural, newstyle=True)  # type: ignore[attr-defined]
    environment.globals["get_language"] = get_language
    environment.filters.update(
        translate=format_text,
        code=lambda text: Markup(convert_backticks(str(text))),
        answer=render_answer,
        appearance=_get_appearance,
        number=format_number,
        points=lambda value: format_points(round(value, 2)),
    )
    return environment


def _render_page(template: str, **context: object) -> bytes:
    return create_environment().get_template(template).render(context).encode(errors="replace")


def _compute_histogram(students: list[StudentGrades]) -> list[int]:
    """Return the number of scores in each tenth of the maximum. The last bin is closed."""
    counts = Counter(
        min(int(BIN_COUNT * student.score / student.max_score + 1e-9), BIN_COUNT - 1)
        for student in students
    )
    return [counts[index] for index in range(BIN_COUNT)]


def _find_hardest_tasks(students: list[StudentGrades]) -> list[_TaskStatistics]:
    """Rank the tasks by the fraction earned by the students who submitted the exercise."""
    tasks = []
    for column in group_by_task(students):
        submitted = [
            grade for _, grade in column if grade.run.version != NO_VERSION and not grade.is_excused
        ]
        points = [grade.points for grade in submitted if grade.points is not None]
        # While most answers are pending, the empty ones would dominate the mean.
        if 2 * len(points) > len(submitted):
            label, max_points = submitted[0].label, submitted[0].task.points
            if imperfect_count := sum(value != max_points for value in points):
                mean_fraction = statistics.fmean(points) / max_points
                tasks.append(_TaskStatistics(label, mean_fraction, imperfect_count, len(points)))
    return sorted(tasks, key=lambda task: task.mean_fraction)[:MAX_TABLE_ROWS]


def _find_common_mistakes(students: list[StudentGrades]) -> list[list[TaskGrade]]:
    """Group the grades by mistake. One that later tasks inherit counts where it was made."""
    grades_by_mistake = defaultdict(list)
    for exercise in (exercise for student in students for exercise in student.exercises):
        seen_diagnoses = set()
        for grade in exercise.tasks:
            result = grade.run.result
            if result.mistake and result.messages not in seen_diagnoses:
                grades_by_mistake[grade.key.task_id, result.mistake].append(grade)
                seen_diagnoses.add(result.messages)
    return sorted(grades_by_mistake.values(), key=len, reverse=True)[:MAX_TABLE_ROWS]


@contextmanager
def use_student_language(student: StudentGrades) -> Iterator[StudentGrades]:
    """Format text in the language of `student`, and yield their grades with rubrics in it."""
    language = student.record.language
    if language != get_language():

        def translate_grade(grade: TaskGrade) -> TaskGrade:
            rubric = translate_rubric(grade.exercise, grade.task, grade.rubric, language)
            return replace(grade, rubric=rubric)

        exercises = (
            replace(grades, tasks=tuple(map(translate_grade, grades.tasks)))
            for grades in student.exercises
        )
        student = replace(student, exercises=tuple(exercises))
    with use_language(language):
        yield student


def _render_feedback(student: StudentGrades, state_directory: Path) -> bytes:
    def encode_figure(figure: Figure) -> str:
        content = figure.get_path(state_directory).read_bytes()
        return f"data:image/png;base64,{base64.b64encode(content).decode()}"

    with use_student_language(student) as translated:
        return _render_page("feedback.html", student=translated, encode_figure=encode_figure)


def render_group_feedback(members: list[StudentGrades], state_directory: Path) -> bytes:
    """Return the page of a team's shared work, without any member's defence or corrections."""
    name = ", ".join(member.record.name for member in members)
    record = replace(members[0].record, name=name, flags=())
    return _render_feedback(StudentGrades("", record, members[0].exercises), state_directory)


def publish_feedback(
    publisher: Publisher, students: list[StudentGrades], page_paths: Mapping[str, str]
) -> list[str]:
    """Write each student's page at `page_paths[student.id]`. Return digests of their inputs."""
    digests = [compute_digest(repr(student)) for student in students]
    for student, digest in zip(students, digests, strict=True):
        render = partial(_render_feedback, student, publisher.state_directory)
        publisher.publish_file(page_paths[student.id], digest, render)
    return digests


def publish_class_page(
    publisher: Publisher,
    students: list[StudentGrades],
    page_paths: Mapping[str, str],
    page_digests: list[str],
    skipped_files: list[SkippedFile],
    omissions: Sequence[tuple[str, Message]],
) -> None:
    """Write `class.html`.

    Args:
        publisher: Writes the file.
        students: The result of `compute_scores`.
        page_paths: The feedback pages to link to, by student id.
        page_digests: The result of `publish_feedback`.
        skipped_files: The files that are attributed to nobody.
        omissions: The students who are left out of the LMS files, with the reasons.
    """

    def render_page() -> bytes:
        graded = [student for student in students if student.record.attempts and student.max_score]
        return _render_page(
            "class.html",
            students=students,
            page_paths=page_paths,
            graded_count=len(graded),
            median=statistics.median(student.score for student in graded) if graded else 0,
            pending_count=sum(len(student.pending_tasks) for student in students),
            histogram=_compute_histogram(graded),
            hardest_tasks=_find_hardest_tasks(students),
            common_mistakes=_find_common_mistakes(students),
            skipped_files=skipped_files,
            omissions=omissions,
        )

    publisher.publish_file("class.html", (page_digests, skipped_files, omissions), render_page)
