"""What a forked kernel inherits from the server."""

import ast

import pytest
from classroom import COURSE

from labcore.data.variants import Variant
from labcore.execution.launcher import can_fork
from labcore.workbook.judge import build_requests
from labcore.workbook.locations import SOLUTIONS
from labcore.workbook.notebook_io import read_notebook

pytestmark = pytest.mark.skipif(not can_fork(), reason="requires fork")


@pytest.mark.parametrize("exercise", COURSE.exercises, ids=lambda exercise: exercise.name)
def test_solution_imports_no_large_package_after_the_fork(runner, exercise):
    runner.run_cell("import sys; preloaded = set(sys.modules)")
    for cell in read_notebook(SOLUTIONS / f"{exercise.name}.ipynb").cells:
        if cell.cell_type == "code":
            assert runner.run_cell(cell.source).error is None
    for task in exercise.automatic_tasks:
        assert runner.run_probe(build_requests(task, Variant(0), 0))[1].error is None
    output = runner.run_cell("print(*set(sys.modules) - preloaded)").outputs[0]
    imported = set(output.text.split()) - {"matplotlib.pyplot"}  # preloaded, but hidden
    packages = ("labcore", "numpy", "scipy", "pandas", "matplotlib", "ipywidgets", "nbformat")
    assert [name for name in imported if name.startswith(packages)] == []


def test_server_does_not_load_parent_libraries(runner):
    modules = runner.run_cell("import sys; print({name.split('.')[0] for name in sys.modules})")
    loaded = ast.literal_eval(modules.outputs[0].text)
    assert loaded & {"numpy", "nbformat", "nbval", "sklearn"} == {"numpy"}


def test_preloaded_pyplot_still_requires_an_import(runner):
    result = runner.run_cell("import matplotlib; matplotlib.pyplot")
    assert result.error.exception_name == "AttributeError"
    assert runner.run_cell("import matplotlib.pyplot; matplotlib.pyplot").error is None
