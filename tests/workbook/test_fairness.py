"""Every mathematically right answer passes."""

import numpy as np
import pytest
from right_answers import RIGHT_ANSWERS
from right_solutions import STYLES, assess_solution, find_failures
from right_solutions.given_data import GIVEN_EXERCISES, GIVEN_STYLES, generate_given_variant
from sklearn.datasets import load_wine
from students import COURSE, TASKS, create_namespace, judge_namespace, judge_source
from wrong_answers import build_errors

from labcore.data.variants import Variant
from labcore.workbook import judge, probe
from labcore.workbook.checks.function import Function
from labcore.workbook.results import Status


def test_each_function_has_three_other_right_solutions():
    task_ids = {task_id for task_id, task in TASKS.items() if isinstance(task.check, Function)}
    assert task_ids == {task_id for task_id, sources in RIGHT_ANSWERS.items() if len(sources) >= 3}


@pytest.mark.parametrize("task_id", RIGHT_ANSWERS)
def test_right_functions_pass_on_a_sample_of_variants(task_id):
    """`benchmarks/fairness.py` sweeps 200."""
    task, namespaces = TASKS[task_id], [create_namespace(each) for each in RIGHT_ANSWERS[task_id]]
    np.random.seed(0)
    for variant in range(0, 200, 10):
        requests = judge.build_requests(task, COURSE.get_variant(variant), seed=variant)
        for index, namespace in enumerate(namespaces):
            replies = probe.answer_requests(namespace, requests)
            result = judge.judge_task(task, COURSE.get_variant(variant), variant, replies)
            assert result.status is Status.PASSED, (index, variant, result.format_messages())


@pytest.mark.parametrize("literal", ["3", "'3'", "3.0", "' 3. '", "[3]"])
def test_a_choice_may_be_a_number_a_string_or_a_list(literal):
    assert judge_source("05.units", f"units_choice = {literal}").fraction == 1


def test_values_may_be_rounded_negated_and_scaled():
    source = "c, d, q = factor1(data.sample)\nc, d, q = -c.round(4), list(5 * d), round(q, 4)"
    assert judge_source("01.variant", source).fraction == 1


@pytest.mark.parametrize(("number", "style"), list(enumerate(STYLES, start=20)))
def test_eight_different_solutions_pass_every_task(number, style):
    assert len(STYLES) == 8
    for exercise in COURSE.exercises:
        assert find_failures(style, exercise, COURSE.get_variant(number), [number]) == []


@pytest.mark.parametrize(("number", "style"), list(enumerate(GIVEN_STYLES)))
def test_right_solutions_pass_on_given_data(number, style):
    variant = generate_given_variant(number)
    for exercise in map(COURSE.get_exercise, GIVEN_EXERCISES):
        assert find_failures(style, exercise, variant, [0]) == []


def test_rounded_results_pass_on_raw_wine():
    X, y = load_wine(return_X_y=True)
    variant = Variant(1, given_sample=X, given_pair=(X[y == 0], X[y == 1]))
    for exercise in map(COURSE.get_exercise, GIVEN_EXERCISES):
        results = assess_solution("rounded_results", exercise, variant)
        assert [key for key, result in results.items() if not result.is_right] == []


@pytest.mark.parametrize("number", [0, 3])
def test_rounded_directions_pass_in_extreme_units_but_rounded_points_do_not(number):
    """The scores are near 0.001, so that three decimals collapse the cloud into stripes."""
    exercise, variant = COURSE.get_exercise(2), generate_given_variant(number)
    exact_points = "(pts @ c).round(3), (pts @ d).round(3)", "pts @ c, pts @ d"
    for replacements, expected in [((), ["planes"]), ([exact_points], [])]:
        results = assess_solution("rounded_results", exercise, variant, replacements)
        assert [key for key, result in results.items() if not result.is_right] == expected


@pytest.mark.parametrize(
    "tied_vectors", [lambda V: V[:, [1, 1]] / np.sqrt(2), lambda V: V[:, 1:3] @ [[1, 1], [1j, -1j]]]
)
def test_conjugate_eigenvectors_of_a_repeated_eigenvalue_pass(tied_vectors):
    """`eig` returns these on some inputs, which differ between platforms."""
    namespace = create_namespace("")
    solve_pencil = namespace["solve_pencil"]

    def solve_with_conjugates(B, A):
        values, V = solve_pencil(B, A)
        if len(values) > 2 and np.isclose(values[1], values[2]):
            V = np.column_stack([V[:, 0], tied_vectors(V), V[:, 3:]])
        return values, V

    namespace["solve_pencil"] = solve_with_conjugates
    assert judge_namespace("02.solve_pencil", namespace).status is Status.PASSED


@pytest.mark.parametrize(("decimals", "status"), [(3, Status.PASSED), (2, Status.FAILED)])
def test_values_need_three_decimals(decimals, status):
    source = build_errors() + f"training_error = round(training_error, {decimals})"
    assert judge_source("04.errors", source, variant=0).status is status  # 2 errors in 60
