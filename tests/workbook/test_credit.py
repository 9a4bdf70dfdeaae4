"""A failed task earns the fraction of its outputs that are right, and junk earns nothing."""

import numpy as np
import pytest
from students import TASKS, judge_namespace, judge_source
from wrong_answers import (
    CONVENTIONAL_W,
    PENCIL_EIGH,
    build_estimate,
    build_factor1,
    build_modl,
    build_rule,
    build_scatter_matrices,
)

from labcore.workbook.checks.function import Function
from labcore.workbook.checks.values import Values
from labcore.workbook.results import Status


@pytest.mark.parametrize(
    ("task_id", "source", "fraction"),
    [
        ("01.factor1", build_factor1(q="100 * w[:2].sum() / w.sum()"), 0.75),
        ("01.factor1", build_factor1(directions="V[0], V[1]"), 0.25),
        ("01.factor1", build_factor1(solve="np.linalg.eig"), 0),  # right on some inputs only
        ("01.variant", "c, d, q = factor1(data.sample)\nq = 100 * q", 0.75),
        ("01.wine", "q_raw, q_standard = 1, 0.5", 0),  # 0.9998 rounds to 1
        ("02.scatter_matrices", build_scatter_matrices(CONVENTIONAL_W), 0.5),
        ("02.solve_pencil", PENCIL_EIGH + "w[::-1], V[:, ::-1]", 0.5),
        ("03.modl", build_modl("a + np.random.randn(*Z.shape) @ matrix_root(S)"), 0.5),
        ("03.modl", build_modl("a + np.random.randn(*Z.shape) @ S"), 0),
        ("04.estimate", build_estimate("np.cov(X.T)"), 0.75),
        ("04.estimate", build_estimate("np.cov(X.T)", p="0.5"), 0.5),
        ("04.rule", build_rule(prior=""), 0.5),
    ],
)
def test_right_outputs_earn_their_fraction_with_any_seed(task_id, source, fraction):
    for seed in range(3):
        result = judge_source(task_id, source, seed=seed)
        assert (result.status, result.fraction) == (Status.FAILED, fraction)
        assert any(message.id == "partial_credit" for message in result.messages) == (fraction > 0)


@pytest.mark.parametrize("constant", [0, 1, -1, 0.001, 0.5, np.nan, np.inf])
def test_constants_earn_nothing(constant):
    for task_id, task in TASKS.items():
        check = task.check
        for shape in ((), (3,), (5,), (2, 2), (3, 3)):
            value = np.full(shape, constant)
            if isinstance(check, Function):
                outputs = [value] * len(check.outputs) if len(check.outputs) > 1 else value
                namespace = {check.name: lambda *_, outputs=outputs: outputs}
            elif isinstance(check, Values):
                namespace = dict.fromkeys([*check.outputs, *check.using], value)
            else:
                continue
            assert judge_namespace(task_id, namespace, variant=0).fraction == 0, (task_id, shape)
