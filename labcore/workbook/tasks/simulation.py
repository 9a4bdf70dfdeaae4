"""Exercise 03: two simulated samples and three views of them."""

from collections.abc import Callable
from itertools import product, starmap

import numpy as np

from labcore.data.variants import Variant
from labcore.locale import Message
from labcore.ports import modl
from labcore.workbook.checks.diagnosis import Mistake, Solution
from labcore.workbook.checks.expected import Expected, expect_shape, is_close, matches_expected
from labcore.workbook.checks.figure import Figure, View
from labcore.workbook.checks.function import Case, Function
from labcore.workbook.checks.normality import expect_normal_sample, has_moments
from labcore.workbook.checks.values import Values
from labcore.workbook.task import Exercise, Task
from labcore.workbook.tasks.cases import generate_spd_matrix
from labcore.workbook.tasks.principal import PAIR_VIEW_DESCRIPTION, build_principal_view
from labcore.workbook.tasks.scatter_forms import LAB_WEIGHTS, compute_total_spectrum

type _MatrixFunction = Callable[[np.ndarray], np.ndarray]

LARGE_SAMPLE_SIZE = 20_000  # detects a 7% error in a variance
SMALL_S = np.array([[4.0, 2], [2, 10]])

TRANSPOSED_ROOT_DIAGNOSIS = (
    "Your root is transposed: it has RRᵀ = S, as `np.linalg.cholesky` gives it. Observations are "
    "rows here, so the sample gets the covariance RᵀR."
)
MISSING_ROOT_DIAGNOSIS = (
    "You use S itself where its root is needed. Multiplying by a matrix scales the variance by its "
    "square, so the covariance would come out as S²."
)
ENTRYWISE_ROOT_DIAGNOSIS = (
    "`np.sqrt` takes the root of each entry, which is not a root of the matrix: the product RᵀR "
    "mixes the entries."
)


def _expect_root(S: np.ndarray, square: _MatrixFunction) -> Expected:
    return Expected(S.shape, lambda R, tolerance: is_close(square(R), S, tolerance))


def _build_covariance_cases(variant: Variant, rng: np.random.Generator) -> list[Case]:
    return [
        (S,)
        for S in (
            SMALL_S,
            variant.simulation.S_x,
            generate_spd_matrix(rng, 4),
            generate_spd_matrix(rng, 6),
        )
    ]


def _build_population_cases(variant: Variant, rng: np.random.Generator) -> list[Case]:
    """Return (a, S, n): a small case to display, large ones to test, and one repeated case."""
    a_x, S_x, *_ = variant.simulation
    repeated_case = (rng.uniform(5, 30, 5), generate_spd_matrix(rng, 5), 7)
    populations = [
        (np.array([10.0, -20]), SMALL_S),
        (a_x + 10, S_x),
        (rng.uniform(5, 30, 4), generate_spd_matrix(rng, 4)),
    ]
    return [
        (*populations[0], 3),
        *((a, S, LARGE_SAMPLE_SIZE) for a, S in populations),
        *[repeated_case] * 3,
    ]


def _build_sampler_solution(compute_root: _MatrixFunction) -> Solution:
    """Return the solution of `modl` that multiplies the noise by `compute_root(S)`."""

    def expect_sample(a: np.ndarray, S: np.ndarray, n: int) -> Expected:
        R = compute_root(S)
        if np.isnan(R).any():
            return Expected((n, len(a)), lambda X, tolerance: np.isnan(X).any())
        return expect_normal_sample(a, R.T @ R, n)

    return expect_sample


def _compute_symmetric_root(S: np.ndarray) -> np.ndarray:
    values, V = np.linalg.eigh(S)
    return V * np.sqrt(values) @ V.T


def _build_printed_solutions() -> list[Solution]:
    """Return the printed listing's solutions, which also scale the noise by the eigenvalues."""

    def build_solution(compute_values: _MatrixFunction, compute_root: _MatrixFunction) -> Solution:
        return _build_sampler_solution(lambda S: np.diag(compute_values(S)) @ compute_root(S))

    eigenvalue_functions = (
        np.linalg.eigvalsh,
        lambda S: np.linalg.eigvalsh(S)[::-1],
        lambda S: np.linalg.eigvals(S).real,
    )
    root_functions = (_compute_symmetric_root, lambda S: np.linalg.cholesky(S).T)
    return list(starmap(build_solution, product(eigenvalue_functions, root_functions)))


def _expect_uniform_sample(a: np.ndarray, S: np.ndarray, n: int) -> Expected:
    """Accept a sample from noise on [0, 1), which has variance 1/12 and shifts the mean."""
    return Expected((n, len(a)), lambda X, tolerance: has_moments(X, X.mean(axis=0), S / 12))


def _expect_affine_image(X: np.ndarray) -> Expected:
    """Accept an affine function of `X`, such as a sample from the same noise."""

    def is_match(Y: np.ndarray, tolerance: float) -> bool:
        predictors = np.column_stack([X, np.ones(len(X))])
        return is_close(predictors @ np.linalg.lstsq(predictors, Y)[0], Y, tolerance)

    return Expected(X.shape, is_match)


def _expect_sample_pair(variant: Variant, X: np.ndarray) -> tuple[Expected, Expected]:
    a_x, S_x, a_y, S_y, n = variant.simulation
    second = expect_normal_sample(a_y, S_y, n, alternative=S_x)
    independent = Expected(
        second.shape,
        lambda Y, tolerance: (
            matches_expected(second, Y, tolerance)
            and not matches_expected(_expect_affine_image(X), Y, tolerance)
        ),
    )
    return expect_normal_sample(a_x, S_x, n, alternative=S_y), independent


def _expect_swapped_covariances(variant: Variant) -> tuple[Expected, Expected]:
    a_x, S_x, a_y, S_y, n = variant.simulation
    return expect_normal_sample(a_x, S_y, n), expect_normal_sample(a_y, S_x, n)


def _compute_max_errors(
    variant: Variant,
    X: np.ndarray,
    transform: _MatrixFunction = np.abs,
    ddof: int = 1,
) -> tuple[float, float]:
    a, S, *_ = variant.simulation
    return transform(X.mean(axis=0) - a).max(), transform(np.cov(X.T, ddof=ddof) - S).max()


def _build_views(variant: Variant, X: np.ndarray, Y: np.ndarray) -> list[View]:
    if not (X.ndim == Y.ndim == 2 and X.shape[1] == Y.shape[1] == 3 and min(len(X), len(Y)) > 3):
        raise ValueError(f"X {X.shape} and Y {Y.shape} must be samples of three variables.")
    stacked = np.vstack([X, Y])
    # With equal sizes all the eigenvalues after the first tie, so the second factor is any
    # combination of their eigenvectors. The d of `discr1` is one of those.
    scores = stacked @ compute_total_spectrum(X, Y, LAB_WEIGHTS[0])[1]
    description = Message(
        "view_pair_discriminant", "X and Y on the plane of two discriminant factors"
    )
    return [
        View(Message("view_pair_3d", "X and Y in three dimensions"), [list(stacked.T)], len(X)),
        build_principal_view(stacked, PAIR_VIEW_DESCRIPTION, len(X)),
        View(description, [[scores[:, 0], scores[:, 1:]]], len(X)),
    ]


ROOT = Task(
    "matrix_root",
    "A square root of S",
    points=2,
    section="3.2",
    hints=(
        "A diagonal matrix has an obvious root, and eigenvectors make any symmetric matrix "
        "diagonal.",
        "If S = VΛVᵀ, then R = V√Λ Vᵀ has RᵀR = S. The transpose of the Cholesky factor will also "
        "do.",
        "`np.diag` turns a vector into a diagonal matrix. Test yourself by squaring:\n\n"
        "np.diag(np.sqrt([4, 9]))    # [[2, 0], [0, 3]]\nR.T @ R                     # S again?",
    ),
    check=Function(
        "matrix_root",
        ("S",),
        {"R": "a k × k matrix with R.T @ R = S"},
        _build_covariance_cases,
        right=(lambda S: _expect_root(S, lambda R: R.T @ R),),
        reference=lambda S: np.linalg.cholesky(S).T,
        mistakes=(
            Mistake(
                "transposed root",
                "3.2",
                TRANSPOSED_ROOT_DIAGNOSIS,
                lambda S: _expect_root(S, lambda R: R @ R.T),
            ),
            Mistake(
                "S for its root",
                "3.2",
                MISSING_ROOT_DIAGNOSIS,
                lambda S: _expect_root(S @ S, lambda R: R.T @ R),
            ),
            Mistake("root of each entry", "3.2", ENTRYWISE_ROOT_DIAGNOSIS, np.sqrt),
            Mistake(
                "eigenvectors not transposed",
                "3.2",
                "RᵀR has the right eigenvalues but the wrong axes. Look at where V and Vᵀ stand.",
                lambda S: Expected(
                    S.shape,
                    lambda R, tolerance: is_close(
                        np.linalg.eigvalsh(R.T @ R), np.linalg.eigvalsh(S), tolerance
                    ),
                ),
            ),
        ),
    ),
)

MODL = Task(
    "modl",
    "Draw from N(a, S)",
    points=2,
    section="3.3",
    hints=(
        "Start from a round cloud at the origin. Stretch it, then move it.",
        "X = a + ZR, where Z is n × k with independent standard normal entries and RᵀR = S.",
        "`default_rng` accepts a seed, a generator or None. The noise is:\n\n"
        "rng = np.random.default_rng(rng)\nZ = rng.standard_normal((n, len(a)))",
    ),
    check=Function(
        "modl",
        ("a", "S", "n"),
        {"X": "n independent normal rows with mean a and covariance S"},
        _build_population_cases,
        right=(expect_normal_sample,),
        mistakes=(
            Mistake(
                "transposed root",
                "3.2",
                TRANSPOSED_ROOT_DIAGNOSIS,
                _build_sampler_solution(np.linalg.cholesky),
                _build_sampler_solution(
                    lambda S: np.linalg.eigh(S)[1] * np.sqrt(np.linalg.eigvalsh(S))
                ),
            ),
            Mistake(
                "S for its root",
                "3.2",
                MISSING_ROOT_DIAGNOSIS,
                _build_sampler_solution(lambda S: S),
            ),
            Mistake(
                "root of each entry",
                "3.2",
                ENTRYWISE_ROOT_DIAGNOSIS,
                _build_sampler_solution(np.sqrt),
            ),
            Mistake(
                "printed modl",
                "3.5",
                "You have copied the slip of the printed listing: it scales the noise by the "
                "eigenvalues and then applies the root of S, so the cloud is stretched twice.",
                *_build_printed_solutions(),
            ),
            Mistake(
                "correlations lost",
                "3.2",
                "The variables are drawn without their correlations. The noise must be multiplied "
                "by a root of the whole matrix S.",
                _build_sampler_solution(lambda S: np.diag(np.sqrt(np.diag(S)))),
                _build_sampler_solution(lambda S: np.eye(len(S))),
            ),
            Mistake(
                "mean misplaced",
                "3.3",
                "The covariance is right, but the cloud is not centred at a. Add a last, after "
                "multiplying by the root.",
                lambda a, S, n: Expected(
                    (n, len(a)),
                    lambda X, _: n < LARGE_SAMPLE_SIZE or has_moments(X, X.mean(axis=0), S),
                ),
            ),
            Mistake(
                "uniform noise",
                "3.3",
                "Your noise is uniform between 0 and 1, as `random` and `rand` give it. Normal "
                "noise comes from `standard_normal`.",
                _expect_uniform_sample,
            ),
            Mistake(
                "observations in columns",
                "3.3",
                "Your sample is k × n. Each observation should be a row.",
                lambda a, S, n: expect_shape(len(a), n),
            ),
            Mistake(
                "* for @",
                "0.4",
                "`*` multiplies entry by entry. The noise and the root need the matrix product, "
                "`@`.",
                lambda a, S, n: np.empty((n, len(a))) * S,
            ),
        ),
        random=True,
        reference=modl,
    ),
    depends_on=("matrix_root",),
)

SAMPLES = Task(
    "samples",
    "Simulate your two samples",
    points=1,
    section="3.3",
    hints=(
        "Call your `modl` twice, once for each set of parameters.",
        "X is n draws from N(a_x, S_x) and Y is n draws from N(a_y, S_y).",
        "Pass the same generator `rng` to both calls. It moves on after the first, so the samples "
        "are independent; the same seed twice would give the same noise twice.",
    ),
    check=Values(
        {
            "X": "n rows drawn from N(a_x, S_x)",
            "Y": "n rows drawn from N(a_y, S_y), independently of X",
        },
        right=(_expect_sample_pair,),
        mistakes=(
            Mistake(
                "same noise twice",
                "3.3",
                "Y is X stretched and moved: both came from the same seed, so they are not "
                "independent. Pass one generator to both calls, not one seed.",
                lambda variant, X: (None, _expect_affine_image(X)),
            ),
            Mistake(
                "the other sample's covariance",
                "3.3",
                "A sample has the right centre but the other one's shape. Each has its own S.",
                lambda variant, X: (_expect_swapped_covariances(variant)[0], None),
                lambda variant, X: (None, _expect_swapped_covariances(variant)[1]),
            ),
        ),
        using=("X",),
    ),
    depends_on=("modl",),
)

VERIFY = Task(
    "verify",
    "Verify a sample",
    points=1,
    section="3.4",
    hints=(
        "Estimate the parameters back from X, and compare them with the ones you asked for.",
        "mean_error = max |x̄ − a_x| over k entries; cov_error = max |Σ̂ − S_x| over k² entries.",
        "The largest difference between two arrays, whatever its sign:\n\nnp.abs(A - B).max()",
    ),
    check=Values(
        {
            "mean_error": "the largest absolute difference between the means of X and `a_x`",
            "cov_error": "the largest absolute difference between the covariance of X and `S_x`",
        },
        right=(_compute_max_errors, lambda variant, X: _compute_max_errors(variant, X, ddof=0)),
        mistakes=(
            Mistake(
                "sign kept",
                "3.4",
                "You take the largest difference with its sign, which overlooks a large negative "
                "one. Take absolute values first.",
                lambda variant, X: _compute_max_errors(variant, X, np.positive),
                lambda variant, X: _compute_max_errors(variant, X, np.negative),
            ),
        ),
        using=("X",),
    ),
    depends_on=("samples",),
)

VIEWS = Task(
    "views",
    "Three views",
    points=3,
    section="3.6",
    hints=(
        "The two planes are drawn as in exercise 2. The 3-D panel takes the three columns as "
        "they are.",
        "Principal directions come from both samples stacked into one; discriminant directions "
        "from the two apart. A sample's coordinates on a plane are `X @ c` and `X @ d`.",
        "A 3-D panel as the first of three:\n\n"
        'ax = figure.add_subplot(1, 3, 1, projection="3d")\n'
        'ax.scatter(X[:, 0], X[:, 1], X[:, 2], marker="*")\n'
        'ax.set(xlabel="...", ylabel="...", zlabel="...")',
    ),
    check=Figure("figure", _build_views, using=("X", "Y")),
    depends_on=("samples",),
)

CONCLUSION = Task(
    "conclusion",
    "Conclusion on the three views",
    points=2,
    section="3.4",
    hints=(
        "Turn the cloud until the samples overlap most, then least. Which plane is which view?",
        "A sample mean is typically √(Sⱼⱼ / n) away from aⱼ, so errors shrink like 1 / √n.",
        "Your yardsticks, for each mean and for each variance:\n\n"
        "np.sqrt(np.diag(S_x) / n)\nnp.diag(S_x) * np.sqrt(2 / n)",
    ),
    figures_from=("views",),
)

EXERCISE = Exercise("03_simulation", "Simulation", (ROOT, MODL, SAMPLES, VERIFY, VIEWS, CONCLUSION))
