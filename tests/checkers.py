"""The four checkers, each as a function from notebooks to the marks that it gives."""

import re
import subprocess
import sys

import nbformat
from classroom import read_gradebook
from kernel_session import open_kernel_session
from students import COURSE

from labcore.execution.workspace_check import check_workspace
from labcore.grading import grade_class


def write_code_notebook(cells, path):
    """Write a notebook whose code cells are `cells`, and return `path`."""
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(cell) for cell in cells])
    notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python 3"}
    path.parent.mkdir(parents=True, exist_ok=True)
    nbformat.write(notebook, path)
    return path


def get_fractions(results):
    """Return the share of its points that each task earned, by key."""
    return {key: result.fraction for key, result in results.items()}


def run_session(cells):
    """Return the fractions of `lab.check`, for the tasks that `cells` check, and of `progress`."""
    with open_kernel_session() as kernel:
        kernel.run_cells(cells)
        if not kernel.progress_results:  # a failing line above it stopped its cell
            kernel.run_cell("lab.progress()", "progress")
    return get_fractions(kernel.check_results), get_fractions(kernel.progress_results)


def run_nbval(paths, *extra_options):
    """Return the `paths` that plain nbval fails."""
    options = ["--nbval-lax", "-q", "--tb=no", "-rfE", "-p", "no:cacheprovider", *extra_options]
    command = [sys.executable, "-m", "pytest", *options, *map(str, paths)]
    process = subprocess.run(command, capture_output=True, text=True, cwd=paths[0].parent)
    assert process.returncode in (0, 1), process.stdout
    names = re.findall(r"(?m)^(?:FAILED|ERROR) (.+?\.ipynb)", process.stdout)
    return {(paths[0].parent / name).resolve() for name in names}


def run_check(directory):
    """Return the results of `labcore check` in `directory`, by exercise number."""
    return {result.exercise.number: result for result in check_workspace(COURSE, directory)}


def run_grade(source, output_directory):
    """Return the fractions of `labcore grade`, by student directory, exercise number and key."""
    grade_class(source, output_directory)

    def read_fractions(row, exercise):
        labels = [(t, f"{exercise.get_task_number(t)} {t.title}") for t in exercise.automatic_tasks]
        return {t.key: float(row[label]) / t.points for t, label in labels if row.get(label)}

    return {
        student: {exercise.number: read_fractions(row, exercise) for exercise in COURSE.exercises}
        for student, row in read_gradebook(output_directory).items()
    }
