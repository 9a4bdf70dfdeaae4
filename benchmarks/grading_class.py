"""A synthetic class for the grading benchmarks: the solutions, on each student's own variant."""

import copy
import csv
import re
import subprocess
import sys
import time
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import nbformat
import psutil

from labcore.workbook.blanks import RUBRIC_LABEL
from labcore.workbook.course import load_default_course
from labcore.workbook.locations import SOLUTIONS

COURSE = load_default_course()
EXERCISE_NAMES = tuple(exercise.name for exercise in COURSE.exercises)
LABCORE = [sys.executable, "-m", "labcore"]


def assign_exercises(student_count: int, names: Sequence[str] = EXERCISE_NAMES) -> dict[int, str]:
    """Return one exercise for each student's number, alternating through `names`."""
    return {number: names[number % len(names)] for number in range(1, student_count + 1)}


@cache
def read_solution(exercise: str) -> nbformat.NotebookNode:
    notebook = nbformat.read(SOLUTIONS / f"{exercise}.ipynb", as_version=4)
    notebook.cells = [cell for cell in notebook.cells if not cell.source.startswith(RUBRIC_LABEL)]
    notebook.metadata.pop("jupytext", None)
    return notebook


def personalise_notebook(notebook: nbformat.NotebookNode, number: int) -> nbformat.NotebookNode:
    """Return a copy with its own name and variant, so that no cached result applies to it."""
    personalised = copy.deepcopy(notebook)
    for cell in personalised.cells:
        cell.source = re.sub(r"(?m)^NAME = .*", f'NAME = "Student {number:03}"', cell.source)
        cell.source = re.sub(r"(?m)^VARIANT = .*", f"VARIANT = {number}", cell.source)
    return personalised


def write_notebook(notebook: nbformat.NotebookNode, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(nbformat.v4.writes(notebook))


def measure_wall_time(command: list, **options) -> float:
    """Return the wall time of `command` in seconds, or exit if it fails."""
    start = time.perf_counter()
    process = subprocess.run(command, capture_output=True, text=True, **options)
    if process.returncode:
        sys.exit(f"{command} failed:\n{process.stdout[-3000:]}\n{process.stderr[-3000:]}")
    return time.perf_counter() - start


def measure_time_and_memory(command: list) -> tuple[float, float]:
    """Return the wall time in seconds, and the process tree's peak proportional set size in MB."""
    start, peak = time.perf_counter(), 0
    process = psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    while True:
        try:
            processes = [process, *process.children(recursive=True)]
            peak = max(peak, sum(member.memory_full_info().pss for member in processes))
        except psutil.Error:  # a kernel exited during the sample
            pass
        try:
            if process.wait(timeout=1):
                sys.exit(f"{command} failed")
            return time.perf_counter() - start, peak / 2**20
        except psutil.TimeoutExpired:
            continue


def get_automatic_points(exercise: str) -> float:
    return sum(task.points for task in COURSE.get_exercise(exercise).automatic_tasks)


def read_total_score(output_directory: Path) -> float:
    with (output_directory / "gradebook.csv").open(encoding="utf-8-sig", newline="") as file:
        return sum(float(row["score"]) for row in csv.DictReader(file))
