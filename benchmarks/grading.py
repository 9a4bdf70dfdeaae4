"""`labcore grade` compared with nbgrader and one plain nbval run, on the same submissions.

    pip install nbgrader
    python benchmarks/grading.py [--submissions 30] [--exercises 1 2] [--nbgrader PATH] [--no-nbval]

Each submission is one solved exercise, and the exercises alternate. Each tool is timed as one
command from a cold start, with its default settings; labcore's kernels are sandboxed. nbgrader's
tests are the notebooks' own check cells, and its preparation is not timed.
"""

import argparse
import os
import shutil
import sqlite3
import sys
import tempfile
from contextlib import closing
from pathlib import Path

import nbformat
from grading_class import (
    COURSE,
    LABCORE,
    assign_exercises,
    get_automatic_points,
    measure_wall_time,
    personalise_notebook,
    read_solution,
    read_total_score,
    write_notebook,
)


def run_nbgrader(program: str, command: str, course_directory: Path) -> float:
    path = f"{os.environ['PATH']}{os.pathsep}{Path(program).parent}"  # it calls alembic
    # Under PYTEST_VERSION a failed check raises, which is the only failure that nbgrader sees.
    environment = {**os.environ, "PATH": path, "PYTEST_VERSION": "benchmark"}
    return measure_wall_time([program, command, "lab"], cwd=course_directory, env=environment)


def build_nbgrader_notebook(exercise: str) -> nbformat.NotebookNode:
    """Return the solution with nbgrader metadata that makes each check cell a graded test."""
    notebook = personalise_notebook(read_solution(exercise), 0)
    for index, cell in enumerate(notebook.cells):
        if cell.cell_type != "code":
            continue
        cell.source = cell.source.replace(" SOLUTION", " ANSWER")  # not nbgrader's own markers
        is_test = cell.source.startswith("lab.check(")
        metadata = {"grade": is_test, "solution": not is_test, "locked": is_test, "task": False}
        if is_test:
            key = cell.source.split('"')[1]
            metadata["points"] = COURSE.get_exercise(exercise).get_task(key).points
        cell.metadata["nbgrader"] = {**metadata, "grade_id": f"cell{index}", "schema_version": 3}
    return notebook


def prepare_nbgrader(program: str, course_directory: Path, submissions: dict[int, str]) -> None:
    for exercise in set(submissions.values()):
        write_notebook(
            build_nbgrader_notebook(exercise), course_directory / "source/lab" / f"{exercise}.ipynb"
        )
    settings = 'c = get_config()\nc.CourseDirectory.course_id = "lab"\n'
    (course_directory / "nbgrader_config.py").write_text(settings)
    run_nbgrader(program, "generate_assignment", course_directory)
    for number, exercise in submissions.items():
        submission = nbformat.read(
            course_directory / "release/lab" / f"{exercise}.ipynb", as_version=4
        )
        solved = personalise_notebook(build_nbgrader_notebook(exercise), number)
        for cell, answer in zip(submission.cells, solved.cells, strict=True):
            cell.source = answer.source
        write_notebook(
            submission, course_directory / f"submitted/student{number:03}/lab/{exercise}.ipynb"
        )


def read_nbgrader_score(course_directory: Path) -> float:
    with closing(sqlite3.connect(course_directory / "gradebook.db")) as connection:
        return connection.execute("select sum(auto_score) from grade").fetchone()[0]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--submissions", type=int, default=30)
    parser.add_argument(
        "--exercises",
        type=int,
        nargs="+",
        default=[exercise.number for exercise in COURSE.exercises],
    )
    parser.add_argument(
        "--nbgrader",
        default=shutil.which(
            "nbgrader",
            path=os.pathsep.join([str(Path(sys.executable).parent), *os.get_exec_path()]),
        ),
    )
    parser.add_argument("--no-nbval", action="store_true", help="skip the plain nbval run")
    args = parser.parse_args()
    if not args.nbgrader:
        parser.error("install nbgrader, or name its program with --nbgrader")
    names = [COURSE.get_exercise(number).name for number in args.exercises]
    submissions = assign_exercises(args.submissions, names)
    expected = sum(map(get_automatic_points, submissions.values()))

    with tempfile.TemporaryDirectory() as temporary_directory:
        root = Path(temporary_directory)
        for number, exercise in submissions.items():
            notebook = personalise_notebook(read_solution(exercise), number)
            write_notebook(notebook, root / f"class/Student {number:03}/{exercise}.ipynb")
        prepare_nbgrader(args.nbgrader, root / "course", submissions)
        nbval = [sys.executable, "-m", "pytest", "--nbval-lax", "--nbval-current-env", "class"]
        seconds = {
            "`labcore grade`": measure_wall_time(
                [*LABCORE, "grade", "class", "--out", "grades"], cwd=root
            ),
        }
        if not args.no_nbval:
            seconds["`pytest --nbval-lax`"] = measure_wall_time(nbval, cwd=root)
        seconds["`nbgrader autograde`"] = run_nbgrader(args.nbgrader, "autograde", root / "course")
        actual = read_total_score(root / "grades"), read_nbgrader_score(root / "course")
        if actual != (expected, expected):
            sys.exit(f"Expected {expected} points, got {actual} from labcore and nbgrader.")

    labcore_seconds = seconds["`labcore grade`"]
    print(f"| {len(submissions)} submissions | Wall time, s | Ratio to labcore |\n|---|---|---|")
    for tool, wall_time in seconds.items():
        print(f"| {tool} | {wall_time:.1f} | {wall_time / labcore_seconds:.1f} |")


if __name__ == "__main__":
    main()
