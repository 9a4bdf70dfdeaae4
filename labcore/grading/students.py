"""A student's record: the attempts that count, and the flags. Scoring needs nothing else."""

import time
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import reduce
from typing import Self

from labcore.grading.attempts import Attempt, get_recency
from labcore.grading.runs import NotebookRun, get_task_id
from labcore.grading.signatures import Signature
from labcore.locale import Message, Parameter, get_language
from labcore.submissions.models import StudentIdentity, StudentSubmission
from labcore.submissions.names import get_distinct_names
from labcore.workbook.course import Course
from labcore.workbook.results import TaskResult
from labcore.workbook.task import Exercise, Json

MAX_LISTED_ERRORS = 10


@dataclass(frozen=True)
class Flag:
    """An irregularity in a submission.

    Attributes:
        label: A few words for the gradebook's `status`. Its id is the kind of flag.
        notes: Explanations for the student and the instructor.
        instructor_notes: Explanations that may name other students.
    """

    label: Message
    notes: tuple[Message, ...] = ()
    instructor_notes: tuple[Message, ...] = ()

    def to_json(self) -> Json:
        """Return the JSON form that `from_json` reads."""
        return {
            "label": self.label.to_json(),
            "notes": [note.to_json() for note in self.notes],
            "instructor_notes": [note.to_json() for note in self.instructor_notes],
        }

    @classmethod
    def from_json(cls, record: Json) -> Self:
        """Return the flag that `to_json` serialised."""
        notes = (tuple(map(Message.from_json, record[k])) for k in ("notes", "instructor_notes"))
        return cls(Message.from_json(record["label"]), *notes)


@dataclass(frozen=True)
class SelectedAttempt:
    """The attempt that counts for an exercise.

    Attributes:
        run: The results.
        description: Names its file and any others.
        variant: The variant that it was judged on.
    """

    run: NotebookRun
    description: Message
    variant: int | None = None


@dataclass(frozen=True)
class StudentRecord:
    """What is stored of one student's submission.

    Attributes:
        identity: The student, as the files identify them.
        name: The name to show.
        variants: The variants that the work was judged on.
        attempts: The attempt that counts, by exercise name.
        flags: The irregularities, in the order of the gradebook's `status`.
        is_current: False if the student is in neither the latest SOURCE nor its roster.
        signature: The evidence of who the student is, from their latest work.
        team: The name of the group that handed in the work together, or "".
        submitted_time: The time in Moodle's worksheet: naive, in the deadline's zone.
        extended_due: The student's own deadline in that worksheet, naive too.
        is_lateness_unknown: Whether Canvas marked the work as late, or some of it bypassed the LMS.
    """

    identity: StudentIdentity
    name: str
    variants: tuple[int, ...] = ()
    attempts: dict[str, SelectedAttempt] = field(default_factory=dict)
    flags: tuple[Flag, ...] = ()
    is_current: bool = True
    signature: Signature = Signature()
    team: str = ""
    submitted_time: datetime | None = None
    extended_due: datetime | None = None
    is_lateness_unknown: bool = False

    @property
    def language(self) -> str:
        """The language of most of the student's work, or the current one if there is none."""
        task_counts: Counter[str] = Counter()
        for attempt in self.attempts.values():
            task_counts[attempt.run.language] += attempt.run.started_count
        return task_counts.most_common(1)[0][0] if task_counts else get_language()

    @property
    def answer_versions(self) -> set[tuple[str, str]]:
        """The task id and the version of each written answer."""
        return {
            (get_task_id(exercise_name, key), task.version)
            for exercise_name, attempt in self.attempts.items()
            for key, task in attempt.run.tasks.items()
            if task.answer
        }

    def to_json(self) -> Json:
        """Return the JSON form that `load_work` reads, without the fields that identify."""
        attempts = {
            name: [attempt.run.to_json(), attempt.description.to_json(), attempt.variant]
            for name, attempt in self.attempts.items()
        }
        flags = [flag.to_json() for flag in self.flags]
        times = self.submitted_time, self.extended_due
        lateness = [*(each and each.isoformat() for each in times), self.is_lateness_unknown]
        return {"variants": self.variants, "attempts": attempts, "flags": flags, "late": lateness}

    def load_work(self, record: Json) -> Self:
        """Return this student with the fields that `to_json` serialised as `record`."""
        attempts = {
            exercise: SelectedAttempt(
                NotebookRun.from_json(run), Message.from_json(description), variant
            )
            for exercise, (run, description, variant) in record["attempts"].items()
        }
        flags = tuple(map(Flag.from_json, record["flags"]))
        submitted_time, extended_due, is_lateness_unknown = record["late"]
        return replace(
            self,
            variants=tuple(record["variants"]),
            attempts=attempts,
            flags=flags,
            submitted_time=submitted_time and datetime.fromisoformat(submitted_time),
            extended_due=extended_due and datetime.fromisoformat(extended_due),
            is_lateness_unknown=is_lateness_unknown,
        )


def join_with_and(items: Iterable[Parameter]) -> Parameter:
    """Return the non-empty `items` as "a and b and c"."""
    return reduce(lambda a, b: Message("both", "{first} and {second}", first=a, second=b), items)


def _join_with_or(items: Iterable[Parameter]) -> Parameter:
    return reduce(lambda a, b: Message("either", "{first} or {second}", first=a, second=b), items)


def select_started_exercises(
    course: Course, student_runs: list[dict[Attempt, NotebookRun]]
) -> Course:
    """Return `course` with the exercises that any student has started, or has submitted alone.

    A zipped workspace also holds the exercises that were not set.

    Args:
        course: The exercises to select from.
        student_runs: Each student's attempts.
    """
    names: set[str] = set()
    for runs in student_runs:
        submitted = {attempt.notebook.exercise.name for attempt in runs}
        started = {a.notebook.exercise.name for a, run in runs.items() if run.started_count}
        names |= started or (submitted if len(submitted) == 1 else set())
    submitted = {attempt.notebook.exercise.name for runs in student_runs for attempt in runs}
    return course.select_exercises(names or submitted)


def _get_attempt_rank(attempt: Attempt, run: NotebookRun) -> tuple[object, ...]:
    tasks = attempt.notebook.exercise.tasks
    points = sum(task.points * run.tasks[task.key].result.fraction for task in tasks)
    figure_count = sum(len(task.figures) for task in run.tasks.values())
    is_named = bool(run.started_count or attempt.notebook.student_name)  # unlike a shipped blank
    recency = get_recency(attempt.notebook.file)
    return round(points, 6), run.started_count, is_named, figure_count, recency


def _describe_file(attempt: Attempt, attempts: Iterable[Attempt]) -> Message:
    """Name the file, with its time if another of `attempts` has the same name."""
    file = attempt.notebook.file
    if sum(other.notebook.file.name == file.name for other in attempts) == 1:
        return Message("file_name", "{name}", name=str(file.name))
    timestamp = time.strftime("%Y-%m-%d %H:%M", time.localtime(file.modified_time))
    return Message("dated_file_name", "{name} of {time}", name=str(file.name), time=timestamp)


def _select_attempt(runs: dict[Attempt, NotebookRun]) -> tuple[Attempt, Message, list[Flag]]:
    """Return the best of one exercise's `runs`, its description, and the flags for the choice."""
    best = max(runs, key=lambda attempt: _get_attempt_rank(attempt, runs[attempt]))
    # An untouched notebook, such as the blank in a checkout, is no second attempt.
    runs = {attempt: run for attempt, run in runs.items() if attempt is best or run.started_count}
    file = _describe_file(best, runs)
    if len(runs) == 1:
        return best, file, []
    description = Message(
        "attempt_selected",
        "Graded {file}, not {others}. The attempt with most automatic points counts; of equal "
        "ones, the fuller and then the later.",
        file=file,
        others=_join_with_or(_describe_file(other, runs) for other in runs if other is not best),
    )
    flags = [Flag(Message("several_attempts", "several attempts: graded {file}", file=file))]
    unanswered_keys = [key for key, task in runs[best].tasks.items() if not task.answer]
    if any(run.tasks[key].answer for run in runs.values() for key in unanswered_keys):
        flags.append(Flag(Message("answers_elsewhere", "written answers in another attempt")))
    return best, description, flags


def _review_empty_answers(attempt: Attempt, run: NotebookRun) -> NotebookRun:
    """Put the empty written answers up for review if the pair's other half may hold them."""
    if not (reason := attempt.notebook.pair_conflict):
        return run
    empty_tasks = {
        task.key: replace(run.tasks[task.key], result=TaskResult.for_review(reason))
        for task in attempt.notebook.exercise.tasks
        if task.is_manual and not run.tasks[task.key].answer
    }
    return replace(run, tasks=run.tasks | empty_tasks)


def _flag_missing_work(
    course: Course,
    submission: StudentSubmission,
    attempts: dict[str, SelectedAttempt],
) -> Iterator[Flag]:
    def join_numbers(exercises: Iterable[Exercise]) -> str:
        return ", ".join(str(exercise.number) for exercise in exercises)

    if errors := submission.errors:
        label = Message("unreadable_file", "corrupt or unreadable file")
        yield Flag(label, errors[:MAX_LISTED_ERRORS])
    if attempts:
        if numbers := join_numbers(e for e in course.exercises if e.name not in attempts):
            yield Flag(Message("missing_exercise", "missing exercise {numbers}", numbers=numbers))
        # An untouched notebook is often the wrong file, submitted in place of the finished one.
        untouched = (name for name, attempt in attempts.items() if not attempt.run.started_count)
        if numbers := join_numbers(map(course.get_exercise, untouched)):
            yield Flag(Message("untouched", "untouched exercise {numbers}", numbers=numbers))
    elif submission.is_empty:
        yield Flag(Message("nothing_submitted", "missing: nothing handed in"))
    elif not errors:
        note = Message(
            "no_exercise_note",
            "None of the files handed in is the notebook (.ipynb) of an exercise that counts.",
        )
        yield Flag(Message("no_exercise", "missing: no exercise in the files"), (note,))


def _flag_editions(course: Course, attempts: Mapping[str, SelectedAttempt]) -> Iterator[Flag]:
    for exercise in course.exercises:
        if (attempt := attempts.get(exercise.name)) and not attempt.run.is_current_edition:
            number = exercise.number
            note = Message(
                "other_edition_note",
                "The notebook of exercise {number} is from another edition of the course. A task "
                "that it never held is left out of the maximum.",
                number=number,
            )
            label = Message("other_edition", "another edition of exercise {number}", number=number)
            yield Flag(label, (note,))


def _flag_variants(variants: list[int], pinned: int | None, has_work: bool) -> Iterator[Flag]:
    if pinned is not None:
        if wrong_variants := [variant for variant in variants if variant != pinned]:
            values = {"actual": join_with_and(wrong_variants), "expected": pinned}
            label = Message(
                "wrong_variant", "wrong variant: {actual} instead of {expected}", **values
            )
            note = Message(
                "wrong_variant_note",
                "The work is on variant {actual}. It was graded on the roster's variant, "
                "{expected}.",
                **values,
            )
            yield Flag(label, (note,))
    elif len(variants) > 1:
        note = Message(
            "variants_differ_note",
            "The notebooks are on different variants. Each was graded on its own.",
        )
        yield Flag(Message("variants_differ", "variants differ"), (note,))
    elif has_work and not variants:
        yield Flag(Message("no_variant", "no variant"))


def build_student_record(
    course: Course,
    submission: StudentSubmission,
    all_runs: Mapping[Attempt, NotebookRun],
    has_roster: bool,
) -> StudentRecord:
    """Select the attempt that counts for each exercise of `course`, and flag irregularities.

    Args:
        course: The exercises that count.
        submission: The student's files.
        all_runs: The student's evaluated attempts.
        has_roster: Whether the submissions were matched with a roster.
    """
    notebooks, attempts, flags = [], {}, []
    for exercise in course.exercises:
        runs = {a: run for a, run in all_runs.items() if a.notebook.exercise.name == exercise.name}
        if runs:
            best, description, selection_flags = _select_attempt(runs)
            run = _review_empty_answers(best, runs[best])
            attempts[exercise.name] = SelectedAttempt(run, description, best.variant)
            notebooks.append(best.notebook)
            flags += selection_flags
    flags += _flag_missing_work(course, submission, attempts)
    if any(attempt.run.timed_out for attempt in attempts.values()):
        flags.append(Flag(Message("timeout", "timeout")))
    flags += _flag_editions(course, attempts)
    if submission.notes or submission.instructor_notes:
        label = Message("see_note", "see the note on the class page")
        flags.append(Flag(label, submission.notes, submission.instructor_notes))
    if has_roster and submission.roster_name is None:
        flags.append(Flag(Message("not_in_roster", "not in the roster")))
    # A blank's variant 0 is not the student's.
    notebooks = [
        each for each in notebooks if each.variant or attempts[each.exercise.name].run.started_count
    ] or notebooks
    variants = sorted({notebook.variant for notebook in notebooks if notebook.variant is not None})
    pinned = submission.identity.variant
    flags += _flag_variants(variants, pinned, has_work=bool(attempts))
    if len(names := get_distinct_names(notebook.student_name for notebook in notebooks)) > 1:
        note = Message(
            "names_differ_note", "The notebooks bear the names {names}.", names=join_with_and(names)
        )
        flags.append(Flag(Message("names_differ", "names differ"), instructor_notes=(note,)))
    return StudentRecord(
        submission.identity,
        submission.display_name,
        tuple(variants) if pinned is None else (pinned,),
        attempts,
        tuple(flags),
        signature=Signature.from_submission(submission),
        team=submission.team,
        submitted_time=submission.submitted_time,
        extended_due=submission.extended_due,
        is_lateness_unknown=bool(attempts) and (submission.is_late or submission.is_outside_lms),
    )
