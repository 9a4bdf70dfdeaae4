"""`lab.check`, `labcore check`, plain nbval and `labcore grade` give a notebook the same marks."""

import base64
import io
import re

import numpy as np
import pytest
from checkers import (
    get_fractions,
    run_check,
    run_grade,
    run_nbval,
    run_session,
    write_code_notebook,
)
from classroom import CENTRING, FIRST, NotebookBuilder, requires_sandbox, write_files
from kernel_session import read_code_cells
from PIL import Image
from rewrites import rewrite_cells
from right_solutions import STYLES, build_notebook
from students import COURSE

from labcore.execution.evaluation import RunConfig, evaluate_notebook
from labcore.execution.notebook_runner import NotebookRunner
from labcore.workbook.feedback import format_results
from labcore.workbook.notebook_io import read_notebook
from labcore.workbook.parsing import get_sources
from labcore.workbook.results import Status

# By exercise number: the key of an early task, and an edit that makes its answer wrong.
SLIPS = {
    1: ("centre", (CENTRING, "return X - X.mean()")),
    2: ("scatter_matrices", ("(n - k) * np.cov", "(n - 1) * np.cov")),
    3: ("matrix_root", ("np.sqrt(values)", "values")),
    4: ("rule", ("(1 - p) / p", "p / (1 - p)")),
    5: ("units", ("units_choice = 3", "units_choice = 1")),
}


@pytest.fixture
def evaluate_path(launcher, tmp_path):
    def evaluate_path(path, number=1, variant=7, seed=0):
        config = RunConfig(tmp_path, tmp_path, variant, seed, 30)
        return evaluate_notebook(launcher, read_notebook(path), COURSE.get_exercise(number), config)

    return evaluate_path


@pytest.fixture
def evaluate_cells(evaluate_path, tmp_path):
    return lambda cells, **options: evaluate_path(
        write_code_notebook(cells, tmp_path / "a.ipynb"), **options
    )


def get_charged_keys(fractions):
    return [key for key, fraction in fractions.items() if fraction < 1]


def get_automatic_fractions(result):
    tasks = result.exercise.automatic_tasks
    return get_fractions({task.key: result.task_results[task.key] for task in tasks})


@pytest.mark.parametrize("seed", range(5))
def test_rewriting_a_solution_changes_no_mark(evaluate_cells, seed):
    number, has_slip = seed % 5 + 1, seed % 2 == 1
    key, slip = SLIPS[number]
    cells = read_code_cells(number, *[slip] * has_slip)
    cells = rewrite_cells(cells, np.random.default_rng(seed))
    result = evaluate_cells(cells, number=number)
    check_fractions, progress_fractions = run_session(cells)
    assert get_automatic_fractions(result) == progress_fractions
    assert check_fractions.items() <= progress_fractions.items()
    assert get_charged_keys(progress_fractions) == [key] * has_slip
    assert result.passed != has_slip


@requires_sandbox
def test_the_commands_agree_with_plain_nbval(tmp_path):
    name = 'NAME = ""', 'NAME = "Student"'
    notebooks = {1: read_code_cells(1, name, SLIPS[1][1]), 4: read_code_cells(4, name)}
    directory, paths = tmp_path / "class" / "student", []
    for number, cells in notebooks.items():
        cells = rewrite_cells(cells, np.random.default_rng(number))
        paths.append(write_code_notebook(cells, directory / f"{number}.ipynb"))
    results = run_check(directory)
    (graded,) = run_grade(directory.parent, tmp_path / "out").values()
    for number in notebooks:
        assert get_automatic_fractions(results[number]) == graded[number]
    assert (results[1].passed, results[4].passed) == (False, True)
    assert run_nbval(paths) == {paths[0]}


def test_plain_nbval_fails_the_notebooks_that_check_fails(evaluate_path, tmp_path):
    setup, *cells = read_code_cells(1)
    unchecked = [
        re.sub(r"(?m)^lab\.(check|progress).*", "", c) for c in read_code_cells(1, SLIPS[1][1])
    ]
    notebooks = {
        "unneeded": [f"import absent\n{setup}", "1 +", *cells, "lab = None\nassert False"],
        "unchecked": unchecked,
        "unordered": ["print(later)", setup, *cells, "later = 1"],
        "unopened": [f"{setup}\n1 +"],
    }
    paths = [write_code_notebook(c, tmp_path / f"{name}.ipynb") for name, c in notebooks.items()]
    assert [evaluate_path(path).passed for path in paths] == [True, False, False, False]
    assert run_nbval(paths) == set(paths[1:])


def test_plain_nbval_fails_on_a_timeout_and_on_an_error_outside_an_exercise(tmp_path):
    notebooks = {"loop": ["# open_exercise(\nwhile True: pass"], "lesson": ["import absent"]}
    paths = [write_code_notebook(c, tmp_path / f"{name}.ipynb") for name, c in notebooks.items()]
    assert run_nbval(paths, "--nbval-cell-timeout=1", "-k", "Cell") == set(paths)


@pytest.mark.parametrize("index", [2, 7])
def test_a_differently_written_solution_passes_in_the_session_and_the_grader(evaluate_cells, index):
    exercise = COURSE.exercises[index // 2]
    cells = get_sources(build_notebook(STYLES[index], exercise.name, variant=index), "code")
    assert evaluate_cells(cells, number=exercise.number, variant=index).passed
    assert [get_charged_keys(fractions) for fractions in run_session(cells)] == [[], []]


def test_a_failing_line_in_the_setup_cell_costs_nothing_in_one_round_trip(
    evaluate_cells, monkeypatch
):
    batches, run_probe = [], NotebookRunner.run_probe
    monkeypatch.setattr(
        NotebookRunner, "run_probe", lambda *args: batches.append(args) or run_probe(*args)
    )
    setup, *cells = read_code_cells(1)
    result = evaluate_cells([f"from absent.colab import drive\ndrive.mount('a')\n{setup}", *cells])
    assert result.passed and len(batches) == 1


def test_the_figure_survives_an_unneeded_failing_line_in_a_function(evaluate_cells):
    result = evaluate_cells(read_code_cells(1, (CENTRING, f"import absent\n    {CENTRING}")))
    (cell,) = [cell for cell in result.notebook.cells if "plt.subplots" in cell.source]
    assert result.passed and result.problems
    assert [output.output_type for output in cell.outputs] == ["display_data"]


def test_a_figure_that_passes_by_follow_through_is_shown(evaluate_cells):
    result = evaluate_cells(read_code_cells(1, (CENTRING, "import absent\n    return absent.f(X)")))
    (cell,) = [cell for cell in result.notebook.cells if "plt.subplots" in cell.source]
    (image,) = [output.data["image/png"] for output in cell.outputs if "data" in output]
    pixels = np.asarray(Image.open(io.BytesIO(base64.b64decode(image))).convert("RGB"), int)
    assert result.task_results["plane"].follow_through == ("centre",)
    assert np.ptp(pixels, axis=2).max() > 50  # empty axes are grey


def test_memorised_outputs_are_up_for_review_and_nothing_else_depends_on_files(
    evaluate_cells, tmp_path
):
    # The function is the same in both runs, and is right only on the inputs in the file.
    body = """with open("seen.txt", "a+") as file:
        file.seek(0)
        text, key = file.read(), f"{X.sum():.9g};"
        file.write("" if "frozen" in text else key)
    return X - X.mean(axis=0) * (key in text or "frozen" not in text)"""
    cells = read_code_cells(1, (CENTRING, body))
    assert evaluate_cells(cells).passed
    (path := tmp_path / "seen.txt").write_text(f"{path.read_text()}frozen")
    results = evaluate_cells(cells, seed=1).task_results
    assert results["centre"].review_reason.id == "fails_on_other_inputs"
    assert results["sorted_eigen"].is_right and results["variant"].is_right


def test_cells_in_reverse_order_get_follow_through(evaluate_cells):
    result = evaluate_cells(read_code_cells(1, SLIPS[1][1])[::-1])
    assert get_charged_keys(get_automatic_fractions(result)) == ["centre"]


def test_an_unreadable_variant_puts_the_tasks_that_need_it_up_for_review(evaluate_cells):
    result = evaluate_cells(read_code_cells(1, variant="3 + 4"), variant=None)
    reasons = {key: each.review_reason for key, each in result.task_results.items()}
    keys = [key for key, reason in reasons.items() if reason and reason.id == "variant_unreadable"]
    assert keys == get_charged_keys(get_automatic_fractions(result)) == ["variant", "plane"]
    assert not result.passed


def test_check_warns_of_an_unlocated_answer_and_of_an_extra_package(evaluate_path, tmp_path):
    builder = NotebookBuilder(variant=7).replace_text(CENTRING, f"yaml.dump(0)\n    {CENTRING}")
    builder.insert_cells("import yaml", "import attrs", before="def centre")
    del builder.cells[builder.find_cell_index("**Answer ")]
    result = evaluate_path(write_files(tmp_path, {f"{FIRST}.ipynb": builder}) / f"{FIRST}.ipynb")
    assert [problem.parameters["package"] for problem in result.problems] == ["yaml"]
    conclusion = result.task_results["conclusion"]
    assert (conclusion.status, conclusion.message_id) == (Status.PENDING, "answer_not_located")
    assert str(conclusion.review_reason)[:40] in format_results([result])
