"""Partial credit: the fraction of its points that a failed task earns."""

from collections.abc import Iterable, Sequence

import numpy as np

from labcore.workbook.checks.diagnosis import Solution, compute_outputs
from labcore.workbook.checks.expected import compare_outputs

CREDIT_STEP = 0.25

# The arguments of a right solution, and the student's outputs for them.
type Answer = tuple[Sequence[object], list[np.ndarray]]


def round_credit(fraction: float) -> float:
    """Return the multiple of `CREDIT_STEP` below 1 that is nearest to `fraction`."""
    return min(round(fraction / CREDIT_STEP) * CREDIT_STEP, 1 - CREDIT_STEP)


def compute_output_credit(
    solutions: Iterable[Solution], answers: Sequence[Answer], tolerance: float
) -> float:
    """Return the rounded fraction of the outputs that match one solution in all of `answers`.

    An output whose entries are all 0 or ±1 does not count, because a constant can match it.
    """
    outputs = zip(*(actual for _, actual in answers), strict=True)
    is_trivial = [all(np.isin(each, (-1, 0, 1)).all() for each in output) for output in outputs]

    def compute_fraction(solution: Solution) -> float:
        matches = [
            compare_outputs(compute_outputs(solution, inputs), actual, tolerance)
            for inputs, actual in answers
        ]
        return float(np.mean(np.all(matches, axis=0) & np.logical_not(is_trivial)))

    return round_credit(max(map(compute_fraction, solutions)))
