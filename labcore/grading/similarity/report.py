"""The similarities in a class, which are stored until the work that they depend on changes."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

lazy import numpy as np

from labcore.grading.cache import compute_release_digest, read_state, write_state
from labcore.grading.marks import MarkKey
from labcore.grading.scoring import StudentGrades, TaskGrade
from labcore.workbook.digests import compute_digest
from labcore.workbook.results import Status
from labcore.workbook.task import Json
lazy from labcore.grading.similarity.comparison import (
    Kind,
    Work,
    compute_text_overlaps,
    find_code_matches,
    find_text_matches,
)
lazy from labcore.workbook.model_answers import get_model_code, list_model_answers

STATE_FILE = "similarity.json"
SOLUTIONS_NAME = "solutions"  # in similarity.csv
MAX_LISTED_SOURCES = 3


@dataclass(frozen=True)
class SimilarPair:
    """One flag.

    Attributes:
        student_id: A student.
        student_name: The name of that student.
        other_id: Another student, or None for the solutions.
        other_name: The name of that student, or `SOLUTIONS_NAME`.
        kind: What is similar.
        score: The weighted share that the similar exercises or answers have in common.
        task_ids: The similar tasks, with the strongest evidence first.
    """

    student_id: str
    student_name: str
    other_id: str | None
    other_name: str
    kind: Kind
    score: float
    task_ids: Sequence[str]


@dataclass(frozen=True)
class NearCopy:
    """The texts that an answer resembles.

    Attributes:
        overlaps: The closest, by student name. None is the model answer, and comes first.
        source_count: The number of all of them.
    """

    overlaps: Sequence[tuple[str | None, float]]
    source_count: int


@dataclass(frozen=True)
class SimilarityReport:
    """The flagged `pairs`, strongest first, and the `near_copies` among the written answers."""

    pairs: list[SimilarPair]
    near_copies: dict[MarkKey, NearCopy]

    @cached_property
    def _pairs_by_student(self) -> dict[str, list[SimilarPair]]:
        pairs: dict[str, list[SimilarPair]] = {}
        for pair in self.pairs:
            pairs.setdefault(pair.student_id, []).append(pair)
            if pair.other_id is not None:
                names = pair.other_id, pair.other_name, pair.student_id, pair.student_name
                mirrored = SimilarPair(*names, pair.kind, pair.score, pair.task_ids)
                pairs.setdefault(pair.other_id, []).append(mirrored)
        return pairs

    def get_pairs(self, student_id: str) -> list[SimilarPair]:
        """Return the flags of one student, each with that student first."""
        return self._pairs_by_student.get(student_id, [])


def get_mistake_id(grade: TaskGrade) -> str | None:
    """Return the name of a failed task's mistake, or else the id of its diagnosis."""
    result = grade.run.result
    return (result.mistake or result.message_id) if result.status is Status.FAILED else None


def _collect_work(student: StudentGrades) -> Json:
    """Return the fields of the student's `Work`."""
    grades = {grade.key.task_id: grade for grade in student.tasks if grade.run.is_started}
    return {
        "code": {id: g.run.code for id, g in grades.items() if not g.task.is_manual},
        "answers": {id: g.run.answer for id, g in grades.items() if g.run.answer},
        "mistakes": {id: mistake for id, g in grades.items() if (mistake := get_mistake_id(g))},
        "team": student.record.team,
    }


def _compare_class(students: Sequence[StudentGrades], records: Sequence[Json]) -> Json:
    """Return the stored form of the report on `students`, whose work is in `records`."""
    tasks = {grade.key.task_id: (grade.exercise, grade.task) for grade in students[0].tasks}
    answers = {id: list_model_answers(e, task) for id, (e, task) in tasks.items() if task.is_manual}
    solutions = Work(
        {id: get_model_code(e, task) for id, (e, task) in tasks.items() if not task.is_manual},
        {id: versions[0] for id, versions in answers.items()},
        translations={id: versions[1:] for id, versions in answers.items()},
    )
    works = [solutions, *(Work(**record) for record in records)]
    authors = [(None, SOLUTIONS_NAME), *((s.id, s.record.name) for s in students)]
    overlaps_by_task = compute_text_overlaps(works)
    pairs = []
    for match in find_code_matches(works) + find_text_matches(overlaps_by_task):
        first, second = (match.first, match.second) if match.first else (match.second, 0)
        score = round(min(match.score, 1), 2)
        pairs.append((*authors[first], *authors[second], match.kind, score, match.task_ids))
    near_copies, names = [], [None, *(student.record.name for student in students)]
    for task_id, matrix in overlaps_by_task.items():
        for student, overlaps in zip(students, matrix[1:], strict=True):
            if count := int(np.count_nonzero(overlaps)):
                indices = sorted(np.argsort(-overlaps, kind="stable")[:count].tolist(), key=bool)
                closest = [(names[i], float(overlaps[i])) for i in indices[:MAX_LISTED_SOURCES]]
                near_copies.append((student.id, task_id, closest, count))
    return {"pairs": pairs, "near_copies": near_copies}


def load_similarity_report(
    students: Sequence[StudentGrades], state_directory: Path
) -> SimilarityReport:
    """Return the report on `students`. It is computed only if their work has changed."""
    students = [student for student in students if student.record.attempts]
    if not students:
        return SimilarityReport([], {})
    records = [_collect_work(student) for student in students]
    authors = [(student.id, student.record.name) for student in students]
    digest = compute_digest(compute_release_digest(), authors, records)
    state = read_state(state_directory / STATE_FILE)
    if state.get("digest") != digest:
        write_state(
            state_directory / STATE_FILE, _compare_class(students, records) | {"digest": digest}
        )
        state = read_state(state_directory / STATE_FILE)
    pairs = [SimilarPair(*fields) for fields in state["pairs"]]
    pairs.sort(key=lambda pair: (pair.kind, -pair.score * len(pair.task_ids)))
    near_copies = {
        MarkKey(student_id, task_id): NearCopy(overlaps, count)
        for student_id, task_id, overlaps, count in state["near_copies"]
    }
    return SimilarityReport(pairs, near_copies)
