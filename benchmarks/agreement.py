"""Run the differently written right solutions through the four checkers, on a range of variants.

python benchmarks/agreement.py --first 0 --last 199 --seconds 0

Each variant has one notebook for each style and exercise. Exits with 1 if any loses a point.
To save start-up time, the runs of `check` share one fork server, and nbval's kernels are forked.
"""

import argparse
import os
import sys
import tempfile
import time
from contextlib import nullcontext
from itertools import batched
from pathlib import Path
from unittest.mock import patch

import matplotlib
import nbformat

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from checkers import run_check, run_grade, run_nbval, run_session
from right_solutions import STYLES, build_notebook
from students import COURSE

from labcore.execution import workspace_check
from labcore.execution.launcher import Launcher

CHECKERS = ("session", "check", "grade", "nbval")
BATCH_SIZE = 4  # variants in one run of a checker


def find_check_failures(directory: Path) -> list[str]:
    with (
        Launcher("sandboxed", "print") as launcher,
        patch.object(workspace_check, "Launcher", return_value=nullcontext(launcher)),
    ):
        results = {student.name: run_check(student) for student in sorted(directory.iterdir())}
    return [
        f"{name} {exercise.name}"
        for name, by_number in results.items()
        for exercise in COURSE.exercises
        if not by_number[exercise.number].passed
    ]


def find_failures(checker: str, directory: Path) -> list[str]:
    """Return a label for each notebook under `directory` that `checker` denies full marks."""
    paths = sorted(directory.glob("*/*.ipynb"))
    if checker == "nbval":
        import_paths = [str(Path(__file__).parent), *filter(None, [os.getenv("PYTHONPATH")])]
        with patch.dict(os.environ, PYTHONPATH=os.pathsep.join(import_paths)):
            failed_paths = run_nbval(paths, "-p", "forked_kernels")
        return [f"{path.parent.name} {path.stem}" for path in failed_paths]
    if checker == "check":
        return find_check_failures(directory)
    if checker == "grade":
        with tempfile.TemporaryDirectory() as output_directory:
            graded = run_grade(directory, Path(output_directory))
        rows = {path: [graded[path.parent.name][int(path.name[:2])]] for path in paths}
    else:
        notebooks = {path: nbformat.read(path, as_version=4) for path in paths}
        rows = {
            path: run_session([cell.source for cell in notebook.cells if cell.cell_type == "code"])
            for path, notebook in notebooks.items()
        }
    return [
        f"{path.parent.name} {path.stem} {fractions}"
        for path, row in rows.items()
        for fractions in row
        if set(fractions.values()) != {1}
    ]


def write_solutions(directory: Path, variant: int) -> None:
    for style in STYLES:
        (student := directory / f"{style} {variant}").mkdir()
        for exercise in COURSE.exercises:
            notebook = build_notebook(style, exercise.name, variant, student.name)
            nbformat.write(notebook, student / f"{exercise.name}.ipynb")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first", type=int, default=0, help="the first variant")
    parser.add_argument("--last", type=int, default=199, help="the last variant")
    parser.add_argument("--checkers", nargs="+", choices=CHECKERS, default=CHECKERS)
    parser.add_argument(
        "--seconds", type=float, default=60, help="start no batch after this time; 0 for no limit"
    )
    args = parser.parse_args()
    matplotlib.use("agg")
    start, variant_count, failure_count = time.monotonic(), 0, 0
    for variants in batched(range(args.first, args.last + 1), BATCH_SIZE, strict=False):
        if args.seconds and time.monotonic() - start > args.seconds:
            break
        with tempfile.TemporaryDirectory() as name:
            directory = Path(name).resolve()
            for variant in variants:
                write_solutions(directory, variant)
            for checker in args.checkers:
                for failure in find_failures(checker, directory):
                    print(f"{checker} fails {failure}", flush=True)
                    failure_count += 1
        variant_count += len(variants)
        print(f"Finished variant {variants[-1]}", flush=True)
    notebook_count = variant_count * len(STYLES) * len(COURSE.exercises)
    print(f"{', '.join(args.checkers)}: {variant_count} variants, {notebook_count} notebooks")
    print(f"{failure_count} failures in {time.monotonic() - start:.0f} s")
    return int(failure_count > 0)


if __name__ == "__main__":
    sys.exit(main())
