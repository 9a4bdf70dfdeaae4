"""The cost of follow-through marks: a solved class against one with a slip in every first task.

    python benchmarks/grading_slips.py [--submissions 30] [--repeats 3]

Each submission is one exercise, and the exercises alternate. The best time of each class counts.
"""

import argparse
import sys
import tempfile
from pathlib import Path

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

SLIPS = {  # by exercise number: the right code of its first task, and the wrong code
    1: ("X - X.mean(axis=0)", "X - X.mean()"),
    2: ("(n - k) * np.cov", "(n - 1) * np.cov"),
    3: ("np.diag(np.sqrt(values))", "np.diag(values)"),
    4: ("deviations / len(X),", "deviations / (len(X) - 1),"),
    5: ("np.cov(scores, rowvar=False)", "np.corrcoef(scores, rowvar=False)"),
}


def write_class(directory: Path, submissions: dict[int, str], has_slips: bool) -> None:
    for number, exercise in submissions.items():
        notebook = personalise_notebook(read_solution(exercise), number)
        if has_slips:
            right, wrong = SLIPS[COURSE.get_exercise(exercise).number]
            cell = next(c for c in notebook.cells if c.cell_type == "code" and right in c.source)
            cell.source = cell.source.replace(right, wrong)
        write_notebook(notebook, directory / f"Student {number:03}/{exercise}.ipynb")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--submissions", type=int, default=30)
    parser.add_argument("--repeats", type=int, default=3)
    args = parser.parse_args()
    submissions = assign_exercises(args.submissions)
    maximum = sum(map(get_automatic_points, submissions.values()))
    seconds: dict[str, list[float]] = {"solved": [], "slips": []}
    with tempfile.TemporaryDirectory() as temporary_directory:
        root = Path(temporary_directory)
        for name in seconds:
            write_class(root / name, submissions, has_slips=name == "slips")
        for repeat in range(args.repeats):
            for name, times in seconds.items():
                command = [*LABCORE, "grade", name, "--out", f"{name}-{repeat}"]
                times.append(measure_wall_time(command, cwd=root))
        scores = {name: read_total_score(root / f"{name}-0") for name in seconds}
    # A slip costs at most the points of its own task.
    first_tasks = (COURSE.get_exercise(name).automatic_tasks[0] for name in submissions.values())
    minimum = maximum - sum(task.points for task in first_tasks)
    if scores["solved"] != maximum or not minimum <= scores["slips"] < maximum:
        sys.exit(f"Expected {maximum} points, and at least {minimum} with slips; got {scores}.")

    print(f"| {len(submissions)} submissions | Points | Wall time, s | Ratio |\n|---|---|---|---|")
    for name, times in seconds.items():
        ratio = min(times) / min(seconds["solved"])
        print(f"| {name} | {scores[name]:g} | {min(times):.1f} | {ratio:.2f} |")


if __name__ == "__main__":
    main()
