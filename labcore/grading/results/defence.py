"""The sheet for each student's oral defence."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache, partial
from pathlib import PurePosixPath
from random import Random

from labcore.grading.results.pages import create_environment, render_answer, use_student_language
from labcore.grading.results.publisher import Publisher
from labcore.grading.scoring import StudentGrades, TaskGrade
from labcore.grading.similarity.report import SimilarityReport, SimilarPair
from labcore.locale import get_language
from labcore.workbook.course import load_default_course
from labcore.workbook.digests import derive_seed
lazy from labcore.workbook.model_answers import get_model_code, get_rubric, get_statement
lazy from labcore.workbook.practice.generator import GENERATORS, generate_problem
lazy from labcore.workbook.practice.problem import Problem

DEFENCE_DIRECTORY = "defence"
QUESTIONS_EXERCISE_NUMBER = 5
CODE_CANDIDATE_COUNT = 4
MAX_CODE_LINE_COUNT = 40  # so that the questions fit on one page


@dataclass(frozen=True)
class ControlQuestion:
    """A control question's number and statement, and what a full answer holds, in Markdown."""

    number: int
    statement: str
    criteria: str


@dataclass(frozen=True)
class DefenceSheet:
    """What one student is asked.

    Attributes:
        student: The results.
        pairs: The student's similarity flags.
        code_grade: The task whose code is to be explained, or None if the student wrote no code.
        questions: Two control questions.
        problems: A problem on each of two other control questions.
    """

    student: StudentGrades
    pairs: Sequence[SimilarPair]
    code_grade: TaskGrade | None
    questions: Sequence[ControlQuestion]
    problems: Sequence[Problem]

    @property
    def code(self) -> str:
        """The code to explain, cut to `MAX_CODE_LINE_COUNT` lines."""
        lines = _list_code_lines(self.code_grade) if self.code_grade else []
        return "\n".join(lines[:MAX_CODE_LINE_COUNT] + ["…"] * (len(lines) > MAX_CODE_LINE_COUNT))

    @property
    def model_code(self) -> str:
        """The solution of the task that `code` answers."""
        grade = self.code_grade
        return get_model_code(grade.exercise, grade.task) if grade else ""

    @property
    def mistakes(self) -> list[TaskGrade]:
        """The attempted tasks that lost points."""
        grades = (g for g in self.student.tasks if g.run.is_started or g.mark.is_marked)
        return [g for g in grades if g.points is not None and g.points < g.max_points]


def _list_code_lines(grade: TaskGrade) -> list[str]:
    """Return the task's lines of code, without comment lines that would explain it."""
    lines = grade.run.code.splitlines()
    return [line for line in lines if line.strip() and not line.lstrip().startswith("#")]


@cache
def _load_question(number: int, _language: str) -> ControlQuestion:
    """Return a control question, whether or not the course sets the exercise that holds it."""
    (exercise,) = load_default_course().select_exercises([QUESTIONS_EXERCISE_NUMBER]).exercises
    task = exercise.get_task(f"question_{number}")
    rubric = get_rubric(exercise, task)
    criteria = " ".join([*(item.text for item in rubric.items), rubric.notes])
    return ControlQuestion(number, get_statement(exercise, task), criteria)


def prerender_questions() -> None:
    """Fill the caches of the control questions, which every class's sheets show."""
    for question in (_load_question(number, get_language()) for number in GENERATORS):
        render_answer(question.statement)
        render_answer(question.criteria)


def _select_code(
    student: StudentGrades, pairs: Sequence[SimilarPair], rng: Random
) -> TaskGrade | None:
    """Return one of the longest pieces of code: flagged if possible, and not a figure."""
    flagged_ids = {id for pair in pairs if pair.kind == "code" for id in pair.task_ids}
    figure_keys = {(g.exercise.name, key) for g in student.tasks for key in g.task.figures_from}
    grades = [g for g in student.tasks if g.run.is_started and g.run.code and not g.task.is_manual]
    grades = [g for g in grades if g.key.task_id in flagged_ids] or grades
    grades = [g for g in grades if (g.exercise.name, g.task.key) not in figure_keys] or grades
    grades = [g for g in grades if g.task.check and not g.task.check.result_variables] or grades
    grades.sort(key=lambda grade: -len(_list_code_lines(grade)))
    return rng.choice(grades[:CODE_CANDIDATE_COUNT]) if grades else None


def build_defence_sheet(
    student: StudentGrades, pairs: Sequence[SimilarPair], draw_index: int = 0
) -> DefenceSheet:
    """Return the sheet of `student`. Its questions and problems do not change with the marks.

    Args:
        student: The results.
        pairs: The student's similarity flags.
        draw_index: 0 for the printed sheet. Any other gives other questions, for a retake.
    """
    rng = Random(derive_seed(DEFENCE_DIRECTORY, student.id, draw_index))
    numbers = rng.sample(list(GENERATORS), 4)
    questions = [_load_question(number, get_language()) for number in sorted(numbers[:2])]
    problems = [generate_problem(number, rng) for number in sorted(numbers[2:])]
    return DefenceSheet(student, pairs, _select_code(student, pairs, rng), questions, problems)


def _render_sheet(student: StudentGrades, pairs: Sequence[SimilarPair]) -> bytes:
    template = create_environment().get_template("defence.html")
    with use_student_language(student) as translated:
        sheet = build_defence_sheet(translated, pairs)
        return template.render(sheet=sheet).encode(errors="replace")


def publish_defence_sheets(
    publisher: Publisher,
    students: Sequence[StudentGrades],
    page_paths: Mapping[str, str],
    page_digests: Sequence[str],
    similarity: SimilarityReport,
) -> None:
    """Write the sheet of each student who handed in work, named like the feedback page.

    Args:
        publisher: Writes the files.
        students: The result of `compute_scores`.
        page_paths: The feedback pages by student id.
        page_digests: The result of `publish_feedback`.
        similarity: The class's flags.
    """
    for student, digest in zip(students, page_digests, strict=True):
        if student.record.attempts:
            name = f"{DEFENCE_DIRECTORY}/{PurePosixPath(page_paths[student.id]).name}"
            pairs = similarity.get_pairs(student.id)
            publisher.publish_file(name, (digest, pairs), partial(_render_sheet, student, pairs))
