"""Follow-through, reused names, typed values and review, as `lab.progress` sees them."""

import sys

import numpy as np
import pytest
from kernel_session import open_kernel_session, read_code_cells
from students import COURSE, create_namespace, judge_namespace

from labcore.workbook.checks.function import Function
from labcore.workbook.results import Status
from labcore.workbook.session import Lab
from labcore.workbook.substitutes import create_substitute

CENTRING = "return X - X.mean(axis=0)"
GRAND_MEAN = CENTRING, "return X - X.mean()"
EIGENPAIRS = "values, vectors = sorted_eigen(covariance(X))"
FACTORS = "c, d, q = factor1(X)"
SHARES = "q_standard = factor1(wine / wine.std(axis=0, ddof=1))[2]"
SCATTER = "ax.scatter(centre(X) @ c, centre(X) @ d, s=16)"
KEY = COURSE.get_exercise(1).get_task("variant").check.compute_answers(COURSE.get_variant(7))
C, D, Q = (np.round(value, 4).tolist() for value in KEY.values())


@pytest.fixture
def kernel():
    with open_kernel_session() as kernel:
        yield kernel


@pytest.fixture
def run_solution(kernel, monkeypatch):
    """Run an edited solution, and return the results of `progress`, which repeats each `check`."""
    monkeypatch.setattr(Lab, "check", lambda self, key: None)

    def run_solution(number, *replacements):
        return kernel.run_cells(read_code_cells(number, *replacements)).progress_results

    return run_solution


def get_unpassed_keys(results):
    return [key for key, result in results.items() if result.status is not Status.PASSED]


def test_dependencies_are_earlier_automatic_tasks():
    for exercise in COURSE.exercises:
        keys = [task.key for task in exercise.automatic_tasks]
        for index, task in enumerate(exercise.automatic_tasks):
            assert set(task.depends_on) <= set(keys[:index])


@pytest.mark.parametrize("exercise", COURSE.exercises[:4], ids=lambda exercise: exercise.name)
def test_each_substitute_passes_its_own_check(exercise):
    for task in exercise.automatic_tasks:
        if isinstance(task.check, Function):
            namespace = {task.check.name: create_substitute(exercise.name, task.key, None)}
            assert judge_namespace(f"{exercise.number:02}.{task.key}", namespace).is_right, task.key


def test_a_substitute_takes_the_keywords_of_the_function_that_it_replaces():
    original = create_namespace("def solve_pencil(top, bottom): ...")["solve_pencil"]
    substitute = create_substitute("02_discriminant_factors", "solve_pencil", original)
    assert substitute(bottom=np.eye(2), top=np.diag([1, 4]))[0] == pytest.approx([4, 1])


@pytest.mark.parametrize(
    ("number", "slip", "key", "dependent_keys"),
    [
        (1, GRAND_MEAN, "centre", ["covariance", "factor1", "variant", "plane", "wine"]),
        (1, (CENTRING, "return X - X.mean(axis=0"), "centre", ["covariance", "plane"]),
        (1, (FACTORS, "c, d, q = factor1(X**2)"), "variant", ["plane"]),
        (2, ("(n - k) * np.cov", "(n - 1) * np.cov"), "scatter_matrices", ["discr0", "variant"]),
        (3, ("np.sqrt(values)", "values"), "matrix_root", ["modl", "samples"]),
        (4, ("(1 - p) / p", "p / (1 - p)"), "rule", ["variant", "leave_one_out_error"]),
    ],
)
def test_one_slip_is_charged_once(run_solution, number, slip, key, dependent_keys):
    results = run_solution(number, slip)
    assert get_unpassed_keys(results) == [key]
    for dependent in map(results.get, dependent_keys):
        assert (dependent.follow_through, dependent.message_id) == ((key,), "follow_through")


def test_a_substitute_returns_the_types_that_the_students_code_relies_on(run_solution):
    as_frame = CENTRING, "import pandas\n    return pandas.DataFrame(X - X.mean())"
    results = run_solution(1, as_frame, ("Xc = centre(X)", "Xc = centre(X).to_numpy()"))
    assert get_unpassed_keys(results) == ["centre"]


def test_missing_axis_labels_cost_part_of_one_task(run_solution):
    results = run_solution(3, ('xlabel="first factor", ylabel="second factor", ', ""))
    assert get_unpassed_keys(results) == ["views"]
    assert 0 < results["views"].fraction < 1


def test_a_second_slip_still_costs_and_gets_its_own_diagnosis(run_solution):
    results = run_solution(1, GRAND_MEAN, ("(len(X) - 1)", "len(X)"))
    assert get_unpassed_keys(results) == ["centre", "covariance"]
    assert results["covariance"].message_id == "known_mistake"
    assert results["variant"].follow_through == ("centre", "covariance")


@pytest.mark.parametrize("body", ["return ...", "pass", "return 0", "raise NotImplementedError"])
def test_a_blank_function_costs_only_its_own_task(run_solution, body):
    results = run_solution(1, (CENTRING, body))
    assert get_unpassed_keys(results) == ["centre"] and not results["centre"].fraction
    assert results["covariance"].follow_through == ("centre",)


def test_a_deleted_function_costs_only_its_own_task(run_solution):
    assert get_unpassed_keys(run_solution(1, ("def centre(", "def unused("))) == ["centre"]


def test_a_mere_call_of_a_blank_function_earns_nothing(run_solution):
    results = run_solution(1, ("def factor1(X):", "def factor1(X): return ...\ndef unused(X):"))
    assert [results[key].fraction for key in ("factor1", "variant", "wine")] == [0] * 3


def test_a_replay_changes_no_variable_and_no_file(run_solution, kernel, tmp_path):
    saving = f"{FACTORS}\nnp.savetxt({str(tmp_path / 'c.txt')!r}, c)"
    assert run_solution(1, GRAND_MEAN, (FACTORS, saving))["variant"].follow_through
    assert np.loadtxt(tmp_path / "c.txt") == pytest.approx(kernel.shell.user_ns["c"])
    assert np.abs(kernel.shell.user_ns["c"]) != pytest.approx(np.abs(C), abs=0.01)


@pytest.mark.parametrize(
    "replacement",
    [
        (SHARES, f"{SHARES}\ncovariance = covariance(wine)\nlen = 3\nq = figure = None"),
        (CENTRING, f"lab.show(n=len(X), k=lab.data.k)\n    {CENTRING}"),
        (CENTRING, f"print(X[:, 99], labcore.factor1(X))\n    {CENTRING}"),
        (CENTRING, f"import absent_package\n    {CENTRING}"),
        (FACTORS, f"import absent_package as ap\nap.set_theme()\n{FACTORS}"),
        (FACTORS, "c, d, q = (np.round(value, 4) for value in factor1(X))"),
        (FACTORS, f"print(factor1(X))\nc, d, q = np.array({C}), np.array({D}), {Q}"),
    ],
    ids=["reuse", "show", "failing print", "nested import", "failing lines", "rounded", "copied"],
)
def test_right_work_passes(run_solution, replacement):
    assert all(result.is_right for result in run_solution(1, replacement).values())


@pytest.mark.parametrize(
    "source",
    [
        f"c, d, q = np.array({C}), np.array({D}), {Q}",
        f"key = [{C}, {D}, {Q * 100} / 100]\nc, d = np.array(key[:2])\nq = float(key[2])",
        f"def solve(X): return np.array({C}), np.array({D}), {Q} + 0 * X.sum()\nc, d, q = solve(X)",
        f"c, d, q = np.array({C}), np.array({D}), {Q}\nc = c / np.sqrt(c @ c)",
    ],
    ids=["literals", "indirect", "function", "normalised"],
)
def test_values_pasted_from_the_key_earn_nothing(run_solution, source):
    result = run_solution(1, (FACTORS, source))["variant"]
    assert (result.message_id, result.fraction) == ("typed_values", 0)


def test_only_the_pasted_value_loses_its_credit(run_solution):
    result = run_solution(1, (FACTORS, f"c, d = factor1(X)[:2]\nq = {Q}"))["variant"]
    assert result.messages[0].parameters["names"] == "`q`"
    assert 0 < result.fraction < 1


@pytest.mark.parametrize("imported", ["{name}", "*"])
def test_follow_through_reaches_into_the_students_module(
    run_solution, tmp_path, monkeypatch, imported
):
    source = "def centre(X): return X - X.mean()\n"
    source += "def covariance(X): return centre(X).T @ centre(X) / (len(X) - 1)"
    (tmp_path / "own_functions.py").write_text(source)
    monkeypatch.syspath_prepend(tmp_path)
    names = "centre", "covariance"
    line = f"from own_functions import {imported}\ndef unused("
    imports = ((f"def {name}(", line.format(name=name)) for name in names)
    results = run_solution(1, *imports)
    assert get_unpassed_keys(results) == ["centre"]
    assert sys.modules.pop("own_functions").centre(np.array([[0, 2]])).tolist() == [[-1, 1]]


def test_a_reused_input_costs_nothing_without_the_check_cell(kernel):
    sources = [source for source in read_code_cells(3) if "lab.check" not in source]
    kernel.run_cells([*sources[:-1], "X = 3", sources[-1]])
    assert not get_unpassed_keys(kernel.progress_results)


def test_rounding_in_a_right_function_costs_no_later_task(run_solution):
    pencil = "return values[::-1], vectors[:, ::-1]"
    results = run_solution(
        2,
        (pencil, "return values[::-1].round(3), vectors[:, ::-1].round(3)"),
        (
            "return (n - k) * np.cov(sample, rowvar=False)",
            "return ((n - k) * np.cov(sample.T)).round(3)",
        ),
    )
    assert all(result.is_right for result in results.values())


@pytest.mark.parametrize(
    "source",
    [
        "return labcore.factor1(X)",
        f"from labcore import estimators\n    estimators.PCA().fit(X)\n    {EIGENPAIRS}",
    ],
    ids=["ports", "estimators"],
)
def test_delegation_earns_nothing(run_solution, source):
    results = run_solution(1, (EIGENPAIRS, source))
    assert (results["factor1"].mistake, results["factor1"].fraction) == ("delegated", 0)


@pytest.mark.parametrize(
    ("replacement", "key"),
    [
        ((SCATTER, "import absent_package as ap\nap.scatter(X @ c, X @ d, ax=ax)"), "plane"),
        ((CENTRING, "from absent_package import scale\n    return scale(X)"), "centre"),
    ],
)
def test_a_needed_package_puts_only_its_task_up_for_review(run_solution, replacement, key):
    results = run_solution(1, replacement)
    assert get_unpassed_keys(results) == [key]
    assert results[key].status is Status.PENDING
    assert results[key].review_reason.parameters == {"package": "absent_package"}


@pytest.mark.parametrize(
    ("old", "new", "key"),
    [
        (FACTORS, "c, d, q = factor1(X**2)", "variant"),
        (FACTORS, "", "variant"),
        (FACTORS, "c, d, q = misspelt(X)", "variant"),
        (CENTRING, "return (", "centre"),
        (SCATTER, "", "plane"),
        (CENTRING, "return ...", "variant"),
    ],
)
def test_progress_follows_an_edited_cell(run_solution, kernel, old, new, key):
    sources = read_code_cells(1)
    assert run_solution(1)[key].is_right
    (index,) = [index for index, source in enumerate(sources) if old in source]
    for source, is_right in [(sources[index].replace(old, new), False), (sources[index], True)]:
        kernel.run_cell(source, f"cell {index}")
        kernel.run_cell("lab.progress()", "progress")
        assert kernel.progress_results[key].is_right == is_right


def test_progress_without_cell_ids_keeps_a_reused_name_and_follows_a_new_answer(kernel):
    for source in [*read_code_cells(1), "q = 0", "lab.progress()"]:
        kernel.run_cell(source)
    assert not get_unpassed_keys(kernel.progress_results)
    for source in ["def sorted_eigen(S): return ...", "lab.progress()"]:
        kernel.run_cell(source)
    assert get_unpassed_keys(kernel.progress_results) == ["sorted_eigen"]
    assert kernel.progress_results["factor1"].follow_through == ("sorted_eigen",)
    assert not kernel.progress_results["variant"].is_right
