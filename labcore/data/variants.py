"""Deterministic generation of a student's data from a variant number.

The generated values must never change, or submitted work would stop matching its variant. So this
module draws only from `RandomState`, whose stream NumPy has frozen, rounds every value that it
returns, and shares no code with `labcore.stats`.
"""

import hashlib
import re
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.random import RandomState
from numpy.typing import NDArray

from labcore.locale import format_text

MAX_VARIANT_DIGITS = 15  # the precision of a spreadsheet's numbers
TRAINING_ROW_COUNT, FRESH_ROW_COUNT = 60, 5000

type FloatArray = NDArray[np.floating]
type LabelledSample = tuple[FloatArray, NDArray[np.int64]]  # X (n, k) and labels y (n,) of ±1


class Simulation(NamedTuple):
    """Parameters of two samples of n rows each, from N(a_x, S_x) and N(a_y, S_y)."""

    a_x: FloatArray
    S_x: FloatArray
    a_y: FloatArray
    S_y: FloatArray
    n: int


class Population(NamedTuple):
    """Classes +1 and −1, with a common covariance and prior p for +1."""

    mu_plus: FloatArray
    mu_minus: FloatArray
    Sigma: FloatArray
    p: float


def parse_variant_number(value: object) -> int:
    """Return the variant number in `value`, such as 7, "7" or "007".

    Raises:
        ValueError: `value` is not a non-negative integer of at most `MAX_VARIANT_DIGITS` digits.
    """
    text = str(value).strip()
    if not re.fullmatch(rf"[0-9]{{1,{MAX_VARIANT_DIGITS}}}", text):
        raise ValueError(
            format_text(
                "A variant is a whole number of up to {max_digits} digits, not {text!r}. "
                "Use your number in the group list, or the digits of your record-book number.",
                max_digits=MAX_VARIANT_DIGITS,
                text=text[:40],
            )
        )
    return int(text)


def _draw_integers(rng: RandomState, low: int, high: int, *shape: int) -> NDArray[np.int64]:
    # The dtype is explicit, because the default, and with it the stream, differs on Windows.
    return rng.randint(low, high + 1, size=shape, dtype=np.int64)


def _draw_covariance_root(rng: RandomState, k: int) -> FloatArray:
    """Return R (k + 2, k), in multiples of 0.1, for a covariance RᵀR with two major axes."""
    major_axes = _draw_integers(rng, -18, 18, 2, k)
    return np.vstack([major_axes, np.diag(_draw_integers(rng, 4, 10, k))]) / 10


def _draw_sample(
    rng: RandomState, mean: NDArray[np.number], root: FloatArray, n: int
) -> FloatArray:
    return np.round(mean + rng.standard_normal((n, len(root))) @ root, 2)


def _is_moderately_separated(difference: FloatArray, within: FloatArray) -> bool:
    """Return whether the Mahalanobis distance between the means is between 3 and 4.5."""
    return bool(3**2 < difference @ np.linalg.solve(within, difference) < 4.5**2)


def _overlaps_on_principal_plane(
    difference: FloatArray, within: FloatArray, total: FloatArray
) -> bool:
    """Return whether the principal plane is well defined and does not separate the classes."""
    variances, axes = np.linalg.eigh(total)
    plane, direction = axes[:, -2:], np.linalg.solve(within, difference)
    projected = difference @ plane
    return bool(
        variances[-1] > 1.2 * variances[-2] > 1.2 * 1.4 * variances[-3]
        and np.linalg.norm(direction @ plane) < 0.5 * np.linalg.norm(direction)
        and projected @ np.linalg.solve(plane.T @ within @ plane, projected) < 1
    )


def _are_covariances_distinct(S: FloatArray, R: FloatArray) -> bool:
    """Return whether the Kullback–Leibler divergence, both ways, is detectable in 100 rows."""
    ratios = np.linalg.eigvals(np.linalg.solve(S, R)).real
    return all(np.sum(r - 1 - np.log(r)) > 1.2 for r in (ratios, 1 / ratios))


def _draw_mean_difference(rng: RandomState, within: FloatArray) -> FloatArray | None:
    """Return a difference of means that the principal plane does not show, or None in 30 draws."""
    for difference in _draw_integers(rng, -25, 25, 30, len(within)) / 10:
        if _is_moderately_separated(difference, within) and _overlaps_on_principal_plane(
            difference, within, within + np.outer(difference, difference) / 4
        ):
            return difference
    return None


def _compute_error_rate(training: LabelledSample, test: LabelledSample) -> float:
    """Return the error rate on `test` of the linear rule fitted to `training`."""
    X, y = training
    mean_plus, mean_minus = X[y == 1].mean(axis=0), X[y == -1].mean(axis=0)
    residuals = X - np.where(y[:, None] == 1, mean_plus, mean_minus)
    b = np.linalg.solve(np.cov(residuals.T, ddof=0), mean_plus - mean_minus)
    prior_log_odds = np.log(np.sum(y == 1) / np.sum(y == -1))
    log_odds = (test[0] - (mean_plus + mean_minus) / 2) @ b + prior_log_odds
    return float(np.mean(np.sign(log_odds) != test[1]))


def _get_lab_simulation() -> Simulation:
    """Return the values of `ports.lab_parameters`, fixed to 12 decimal places."""
    S_x = [
        [1.301044417037, -0.510037957817, -0.230541610101],
        [-0.510037957817, 0.709179054427, 0.70716310237],
        [-0.230541610101, 0.70716310237, 1.089776528535],
    ]
    S_y = [
        [0.681336494332, -0.230812807544, -0.432578454375],
        [-0.230812807544, 1.002724912551, -0.726169363554],
        [-0.432578454375, -0.726169363554, 1.415938593117],
    ]
    centre = np.array([0.0, 2.0, 0.0])
    return Simulation(0 - centre, np.array(S_x), centre, np.array(S_y), 100)


@dataclass(frozen=True)
class Variant:
    """A student's data. Each property is drawn on first access, by rejection sampling.

    Attributes:
        number: The seed of all the generated data.
        given_sample: A course's own data, which replaces the generated `sample`.
        given_pair: A course's own data, which replaces the generated `pair`.
        given_digest: A hash of the given data, or "" if there is none.
    """

    number: int
    given_sample: FloatArray | None = field(default=None, compare=False, repr=False)
    given_pair: tuple[FloatArray, FloatArray] | None = field(
        default=None, compare=False, repr=False
    )
    given_digest: str = field(default="", init=False, repr=False)

    def __post_init__(self) -> None:
        arrays = (self.given_sample, *(self.given_pair or (None, None)))
        if any(X is not None for X in arrays):
            content = repr([None if X is None else X.tolist() for X in arrays])
            vars(self)["given_digest"] = hashlib.sha256(content.encode()).hexdigest()[:24]

    def _create_random_state(self, stream_index: int) -> RandomState:
        return RandomState([stream_index, *divmod(self.number, 2**32)])

    @cached_property
    def k(self) -> int:
        """The number of variables in the generated data: 4, 5 or 6."""
        return int(_draw_integers(self._create_random_state(0), 4, 6))

    @cached_property
    def sample(self) -> FloatArray:
        """X (n, k) for principal factors. Two factors explain 75% to 92% of the variance."""
        if self.given_sample is not None:
            return self.given_sample
        rng = self._create_random_state(1)
        while True:
            mean, n = _draw_integers(rng, 10, 40, self.k), int(_draw_integers(rng, 60, 120))
            X = _draw_sample(rng, mean, _draw_covariance_root(rng, self.k), n)
            third, second, first = (variances := np.linalg.eigvalsh(np.cov(X.T)))[-3:]
            explained_ratio = (first + second) / variances.sum()
            if 0.75 < explained_ratio < 0.92 and first > 1.4 * second and second > 2 * third:
                return X

    @cached_property
    def pair(self) -> tuple[FloatArray, FloatArray]:
        """X (n, k) and Y (m, k) for discriminant factors. They overlap on the principal plane."""
        if self.given_pair is not None:
            return self.given_pair
        rng = self._create_random_state(2)
        while True:
            mean, root = _draw_integers(rng, 10, 40, self.k), _draw_covariance_root(rng, self.k)
            if (difference := _draw_mean_difference(rng, root.T @ root)) is None:
                continue
            scales = _draw_integers(rng, 7, 14, len(root), 1) / 10
            X = _draw_sample(rng, mean, root, int(_draw_integers(rng, 35, 55)))
            Y = _draw_sample(
                rng, mean + difference, scales * root, int(_draw_integers(rng, 65, 90))
            )
            estimates = Y.mean(axis=0) - X.mean(axis=0), (np.cov(X.T) + np.cov(Y.T)) / 2
            if _is_moderately_separated(*estimates) and _overlaps_on_principal_plane(
                *estimates, np.cov(np.vstack([X, Y]).T)
            ):
                return X, Y

    @cached_property
    def simulation(self) -> Simulation:
        """The parameters of two normal samples in 3-D. Variant 0 has the lab's own."""
        if self.number == 0:
            return _get_lab_simulation()
        rng = self._create_random_state(3)
        while True:
            a_x, root_x = _draw_integers(rng, -30, 30, 3) / 10, _draw_covariance_root(rng, 3)
            root_y = root_x + _draw_integers(rng, -7, 7, *root_x.shape) / 10
            S_x, S_y = np.round(root_x.T @ root_x, 2) + 0, np.round(root_y.T @ root_y, 2) + 0
            is_well_conditioned = min(np.linalg.eigvalsh([S_x, S_y])[:, 0]) > 0.1001
            if (
                is_well_conditioned
                and _are_covariances_distinct(S_x, S_y)
                and (difference := _draw_mean_difference(rng, (S_x + S_y) / 2)) is not None
            ):
                n = 10 * int(_draw_integers(rng, 10, 15))
                return Simulation(a_x, S_x, np.round(a_x + difference, 1) + 0, S_y, n)

    @cached_property
    def _population_and_root(self) -> tuple[Population, FloatArray]:
        rng = self._create_random_state(4)
        while True:
            mean, difference = (
                _draw_integers(rng, 5, 20, self.k),
                _draw_integers(rng, -15, 15, self.k) / 10,
            )
            root = _draw_covariance_root(rng, self.k)
            Sigma, p = np.round(root.T @ root, 2) + 0, int(_draw_integers(rng, 5, 7)) / 20
            if 1.9**2 < difference @ np.linalg.solve(Sigma, difference) < 2.6**2:
                return Population(
                    np.round(mean + difference, 1), mean.astype(float), Sigma, p
                ), root

    @property
    def population(self) -> Population:
        """Two overlapping classes for classification, so that every rule makes errors."""
        return self._population_and_root[0]

    def _draw_labelled_sample(self, rng: RandomState, n: int) -> LabelledSample:
        (mu_plus, mu_minus, _, p), root = self._population_and_root
        is_plus = np.argsort(rng.random_sample(n)) < round(p * n)
        means = np.where(is_plus[:, None], mu_plus, mu_minus)
        return _draw_sample(rng, means, root, n), np.where(is_plus, 1, -1)

    @cached_property
    def training(self) -> LabelledSample:
        """X (60, k) and y (60,) from `population`, with an optimistic training error."""
        rng = self._create_random_state(5)
        while True:
            sample = self._draw_labelled_sample(rng, TRAINING_ROW_COUNT)
            training_error = _compute_error_rate(sample, sample)
            # The margin's last digit rules out a tie, which rounding would decide.
            if 0 < training_error < _compute_error_rate(sample, self.fresh) - 0.0251:
                return sample

    @cached_property
    def fresh(self) -> LabelledSample:
        """The test set from `population`: X (5000, k) and y (5000,)."""
        return self._draw_labelled_sample(self._create_random_state(6), FRESH_ROW_COUNT)
