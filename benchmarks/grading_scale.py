"""How `labcore grade` scales with the class size.

    python benchmarks/grading_scale.py [STUDENTS ...] [--all-exercises]       # default: 60 600

Each student submits one exercise, and the exercises alternate, unless --all-exercises is given.
Memory is the peak over all processes (Linux's proportional set size).
"""

import argparse
import sys
import tempfile
from pathlib import Path

from grading_class import (
    EXERCISE_NAMES,
    LABCORE,
    assign_exercises,
    get_automatic_points,
    measure_time_and_memory,
    personalise_notebook,
    read_solution,
    read_total_score,
    write_notebook,
)


def measure_class(student_count: int, has_all_exercises: bool, root: Path) -> str:
    submissions = [
        (number, exercise)
        for number, assigned in assign_exercises(student_count).items()
        for exercise in (EXERCISE_NAMES if has_all_exercises else [assigned])
    ]
    for number, exercise in submissions:
        notebook = personalise_notebook(read_solution(exercise), number)
        write_notebook(notebook, root / f"class/Student {number:03}/{exercise}.ipynb")
    command = [*LABCORE, "grade", root / "class", "--out", root / "grades"]
    first_seconds, memory = measure_time_and_memory(command)
    rerun_seconds, _ = measure_time_and_memory(command)
    expected = sum(get_automatic_points(exercise) for _, exercise in submissions)
    if (actual := read_total_score(root / "grades")) != expected:
        sys.exit(f"Expected {expected} points, got {actual}.")
    notebook_count = len(submissions)
    return (
        f"| {student_count} | {notebook_count} | {first_seconds:.1f} "
        f"| {first_seconds / notebook_count:.2f} | {memory:.0f} | {rerun_seconds:.1f} |"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", type=int, nargs="*", default=[60, 600])
    parser.add_argument("--all-exercises", action="store_true")
    args = parser.parse_args()
    print(
        "| Students | Notebooks | Wall time, s | s per notebook | Memory, MB | Unchanged rerun, s |"
    )
    print("|---|---|---|---|---|---|")
    for student_count in args.sizes:
        with tempfile.TemporaryDirectory() as temporary_directory:
            print(
                measure_class(student_count, args.all_exercises, Path(temporary_directory)),
                flush=True,
            )


if __name__ == "__main__":
    main()
