"""Simulated students: code that is judged as a notebook's would be, and solved workspaces."""

import json
import linecache
import re
import textwrap
from functools import cache

import jupytext
import nbformat
import numpy as np

from labcore.data.variants import Variant
from labcore.workbook import judge, probe
from labcore.workbook.course import load_default_course
from labcore.workbook.locations import SOLUTIONS
lazy from labcore.workbook.notebook_io import read_notebook
lazy from labcore.workbook.pairs import create_paired_notebook, write_pair

COURSE = load_default_course()
# Every task by its id in the course, such as "01.centre".
TASKS = {
    f"{exercise.number:02}.{task.key}": task
    for exercise in COURSE.exercises
    for task in exercise.tasks
}


def execute_cell(source, namespace):
    """Execute `source` in `namespace`. As in IPython, tracebacks can show its lines."""
    source, filename = textwrap.dedent(source), f"<cell {hash(source)}>"
    linecache.cache[filename] = (len(source), None, source.splitlines(keepends=True), filename)
    exec(compile(source, filename, "exec"), namespace)
    return namespace


@cache
def _read_model_functions():
    cells = [cell for path in sorted(SOLUTIONS.glob("*.py")) for cell in jupytext.read(path).cells]
    sources = [cell.source for cell in cells if re.match(r"def \w+\(.*\n    \"\"\"", cell.source)]
    return "\n".join(["import numpy as np, scipy.linalg, labcore", *sources])


def create_namespace(source, variant=7):
    """Return the globals after the model solutions' functions and `source`, with `data` set."""
    return execute_cell(source, execute_cell(_read_model_functions(), {"data": Variant(variant)}))


def judge_namespace(task_id, namespace, variant=7, seed=0):
    """Return the task's result, with requests and replies serialised as the grader does."""
    task, data = TASKS[task_id], COURSE.get_variant(variant)
    np.random.seed(seed)
    requests = json.loads(json.dumps(judge.build_requests(task, data, seed)))
    replies = json.loads(json.dumps(probe.answer_requests(namespace, requests)))
    return judge.judge_task(task, data, seed, replies)


def judge_source(task_id, source, variant=7, seed=0):
    """Return the task's result after `source` has run."""
    return judge_namespace(task_id, create_namespace(source, variant), variant, seed)


def write_solution(path, replacements=()):
    """Overwrite the exercise at `path` with the model solution, edited by (old, new) pairs."""
    identity_cell = next(c for c in read_notebook(path).cells if "\nVARIANT = " in c.source)
    cells = read_notebook(SOLUTIONS / path.name).cells
    for cell in cells:
        if "\nVARIANT = " in cell.source:
            cell.source = identity_cell.source
    for old, new in replacements:
        (cell,) = [cell for cell in cells if old in cell.source]
        cell.source = cell.source.replace(old, new)
    student_cells = [cell for cell in cells if not cell.source.startswith("**Rubric.**")]
    write_pair(create_paired_notebook(nbformat.from_dict(student_cells)), path)
    return path
