"""Classes that are stored without running a notebook."""

from dataclasses import replace

from classroom import COURSE, FIRST

from labcore.grading.identities import save_class
from labcore.grading.mark_store import open_mark_store
from labcore.grading.marks import MarkKey
from labcore.grading.runs import NotebookRun, TaskRun
from labcore.grading.signatures import Signature
from labcore.grading.students import SelectedAttempt, StudentRecord
from labcore.locale import Message
from labcore.submissions.models import StudentIdentity
from labcore.submissions.names import normalize_name
from labcore.workbook.results import Status, TaskResult

FIRST_COURSE = COURSE.select_exercises([1])
WRITTEN_ID = f"{FIRST}/conclusion"


def build_record(label, name="", variant=1, answer="Mine.", lms_id=None, results=(), **fields):
    """Return a student who passed exercise 1, except for `results` by task key."""
    passed = TaskResult(Status.PASSED, 1, (Message("right", "It is right."),))
    tasks = {
        task.key: TaskRun(TaskResult(Status.PENDING), answer, version=answer.replace("/", "")[:40])
        if task.is_manual
        else TaskRun(dict(results).get(task.key, passed), version="1", code=f"{task.key} = 1 < 2")
        for task in FIRST_COURSE.exercises[0].tasks
    }
    names, digest = (name,) * bool(name), f"{name} {variant} {answer}"
    signature = Signature((normalize_name(label),), lms_id or "", "", names, (variant,), (digest,))
    attempts = {FIRST: SelectedAttempt(NotebookRun(tasks), Message("file", "a.ipynb"), variant)}
    identity = StudentIdentity(label, lms_id)
    return StudentRecord(identity, label, (variant,), attempts, signature=signature, **fields)


def store_class(output_directory, records, **settings):
    """Store `records`, and return their ids by name."""
    with open_mark_store(output_directory / ".labcore") as store:
        ids = save_class(store, records, [FIRST], **settings)
    return dict(zip((record.name for record in records), ids, strict=True))


def update_mark(output_directory, student_id, task_id=WRITTEN_ID, **changes):
    """Change a mark as the marking page does: for the stored version of the work."""
    with open_mark_store(output_directory / ".labcore") as store:
        if (attempt := store.read_student(student_id).attempts.get(FIRST)) and FIRST in task_id:
            changes["version"] = attempt.run.tasks[task_id.split("/")[1]].version
        store.update_mark(MarkKey(student_id, task_id), "page", **changes)


def set_points(course=FIRST_COURSE, **points):
    (exercise,) = course.exercises
    tasks = tuple(replace(t, points=points.get(t.key, t.points)) for t in exercise.tasks)
    return replace(course, exercises=(replace(exercise, tasks=tasks),))
