"""Eight model-written right solutions of every exercise, which differ in method and in style.

`STYLE.txt` holds each task's code under a line such as `# %% 01.centre`. The files are not `.py`,
so that the formatter leaves their differences in place.
"""

import contextlib
import io
import re
import warnings
from copy import deepcopy
from functools import cache, partial
from pathlib import Path
from types import SimpleNamespace

import matplotlib.pyplot as plt
import numpy as np

from labcore.workbook import probe
from labcore.workbook.assessment import Assessment
from labcore.workbook.checks.errors import CheckError
from labcore.workbook.locations import SOLUTIONS
from labcore.workbook.markers import find_markers
from labcore.workbook.notebook_io import read_notebook
from labcore.workbook.program import Cell, Program

DIRECTORY = Path(__file__).parent
STYLES = tuple(sorted(path.stem for path in DIRECTORY.glob("*.txt")))
STUB_LINE = re.compile(r"^(?P<indent> *).*  # your code$", re.MULTILINE)


@cache
def get_task_sources(style):
    """Return the code of each automatically checked task, by an id such as "01.centre"."""
    _, *parts = re.split(r"^# %% (\S+)\n", (DIRECTORY / f"{style}.txt").read_text(), flags=re.M)
    return dict(zip(parts[::2], map(str.strip, parts[1::2]), strict=True))


@cache
def _read_blank(exercise_name):
    return read_notebook(SOLUTIONS.parent / "exercises" / f"{exercise_name}.ipynb")


def build_notebook(style, exercise_name, variant, name=""):
    """Return the exercise's notebook solved in `style`, with a sentence in each written answer."""
    notebook = deepcopy(_read_blank(exercise_name))
    task_id = None
    for cell in notebook.cells:
        for marker in find_markers(cell.source) if cell.cell_type == "markdown" else ():
            if marker.kind == "task":
                task_id = f"{exercise_name[:2]}.{marker.id}"
            if marker.kind == "answer":
                label = cell.source.rpartition("\n")[0]
                cell.source = f"{label}\nThe {style} solution's answer to {task_id}."
        if cell.cell_type != "code":
            continue
        cell.source = cell.source.replace('NAME = ""', f"NAME = {name!r}")
        cell.source = cell.source.replace("VARIANT = 0", f"VARIANT = {variant}")
        if stub := STUB_LINE.search(cell.source):
            source = get_task_sources(style)[task_id]
            before, after = cell.source[: stub.start()], cell.source[stub.end() :]
            # An indented stub is in a function, whose whole cell `source` replaces.
            cell.source = source if stub["indent"] else before + source + after
    return notebook


@cache
def _list_sources(style, exercise_name):
    """Return the code cells up to the last check, without the call of `open_exercise`."""
    cells = build_notebook(style, exercise_name, 0).cells
    sources = [cell.source for cell in cells if cell.cell_type == "code"]
    last_index = max(index for index, source in enumerate(sources) if "lab.check(" in source)
    return [re.sub(r"(?m)^lab = .*", "", source) for source in sources[: last_index + 1]]


def _run_sources(sources, namespace, variant, check_task):
    namespace["lab"] = SimpleNamespace(data=variant, check=check_task, show=lambda **values: None)
    with contextlib.redirect_stdout(io.StringIO()), warnings.catch_warnings(action="ignore"):
        for source in sources:
            exec(source, namespace)
    plt.close("all")


def assess_solution(style, exercise, variant, replacements=()):
    """Run a solution in this process, and return its results with replays, as the grader does."""
    sources, namespace = _list_sources(style, exercise.name), {}
    for old, new in replacements:
        sources = [source.replace(old, new) for source in sources]
    _run_sources(sources, namespace, variant, lambda key: None)
    program = Program([Cell(source) for source in sources])
    return Assessment(
        exercise, variant, program, partial(probe.answer_requests, namespace)
    ).assess_tasks()


def find_failures(style, exercise, variant, seeds):
    """Run a solution in this process, and return (task key, seed, diagnosis) of each failed check.

    Args:
        style: One of `STYLES`.
        exercise: The `Exercise` to run.
        variant: A `Variant`, which may hold given data.
        seeds: The seeds with which each function is checked.
    """
    failures, namespace = [], {}

    def check_task(key):
        check = exercise.get_task(key).check
        for seed in seeds[:1] if check.result_variables else seeds:
            requests = check.build_requests(variant, np.random.default_rng([seed, variant.number]))
            replies = probe.answer_requests(namespace, requests)
            try:
                with np.errstate(all="ignore"):
                    rng = np.random.default_rng([seed, variant.number])
                    check.judge_replies(variant, rng, replies)
            except CheckError as error:
                failures.append((key, seed, str(error.messages[0])))

    _run_sources(_list_sources(style, exercise.name), namespace, variant, check_task)
    return failures
