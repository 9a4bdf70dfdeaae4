"""Which submitted notebooks are run, and with which data files."""

from classroom import COURSE, FIRST, SECOND, NotebookBuilder, write_files

from labcore.execution.staging import stage_files
from labcore.grading.attempts import list_attempts
from labcore.grading.runs import NotebookRun, TaskRun
from labcore.grading.students import build_student_record
from labcore.submissions.reader import read_submissions
from labcore.workbook.notebook_io import read_notebook
from labcore.workbook.results import Status, TaskResult


def read_attempts(directory, files):
    (directory / "scratch").mkdir()
    source = write_files(directory / "in", files)
    submissions = read_submissions(source, COURSE, directory / "scratch").students
    return {submission.identity.name: list_attempts(submission) for submission in submissions}


def test_a_data_file_that_canvas_renamed_gets_its_original_name(tmp_path):
    notebook = NotebookBuilder().insert_cells("'data.csv'")
    files = {"s_1_9001_a.ipynb": notebook, "s_1_9002_data-1.csv": "1"}
    (attempt,) = read_attempts(tmp_path, files)["s"]
    file = attempt.notebook.file
    with stage_files(tmp_path, read_notebook(file.path), file.name, attempt.data_files) as staged:
        assert (staged.working_directory / "data.csv").read_text() == "1"


def test_a_jupytext_pair_is_one_attempt_and_another_script_is_a_second(tmp_path):
    first, second = NotebookBuilder("Student A", 1), NotebookBuilder("Student A", 2)
    files = {"x/a.ipynb": first, "x/a.py": first.to_script()}
    files |= {"y/a.ipynb": first, "y/b.py": second.to_script()}
    attempts = read_attempts(tmp_path, files)
    assert [str(attempt.notebook.file.name) for attempt in attempts["x"]] == ["a.ipynb"]
    assert len(attempts["y"]) == 2


def test_an_untouched_notebook_is_no_second_attempt_and_gives_no_variant(tmp_path):
    files = {
        f"x/my-lab/exercises/{FIRST}.ipynb": NotebookBuilder("Ann", 3),
        f"x/exercises/{FIRST}.ipynb": NotebookBuilder("", 0, solved=False),
        f"x/exercises/{SECOND}.ipynb": NotebookBuilder("", 0, SECOND, solved=False),
    }
    (submission,) = read_submissions(write_files(tmp_path, files), COURSE, tmp_path).students

    def create_run(attempt):
        task_run = TaskRun(TaskResult(Status.FAILED if attempt.variant else Status.NOT_STARTED))
        return NotebookRun({task.key: task_run for task in attempt.notebook.exercise.tasks})

    runs = {attempt: create_run(attempt) for attempt in list_attempts(submission)}
    record = build_student_record(COURSE.select_exercises([1, 2]), submission, runs, False)
    assert (len(runs), record.variants) == (3, (3,))
    assert [flag.label.id for flag in record.flags] == ["untouched"]
