"""Exercise 01: two principal factors and their share."""

from collections.abc import Callable

import numpy as np

from labcore.data.datasets import load_arrays
from labcore.data.variants import Variant
from labcore.locale import Message
from labcore.ports import factor1, standardize
from labcore.workbook.checks.diagnosis import Mistake
from labcore.workbook.checks.expected import Expected, expect_shape, is_close
from labcore.workbook.checks.figure import Figure, View
from labcore.workbook.checks.function import Case, Function
from labcore.workbook.checks.values import Values, derive_values_check
from labcore.workbook.task import Exercise, Task
from labcore.workbook.tasks.cases import (
    UNSORTED_X,
    generate_rotation,
    generate_spd_matrix,
    one_sample,
)
from labcore.workbook.tasks.spectra import (
    Spectrum,
    build_factor_mistakes,
    build_sorting_mistakes,
    compute_spectrum,
    expect_directions,
    expect_eigenpairs,
    expect_factors,
    project_on_plane,
)

SAMPLE_VIEW_DESCRIPTION = Message(
    "view_sample_principal", "your sample on the plane of two principal factors"
)
PAIR_VIEW_DESCRIPTION = Message(
    "view_pair_principal", "X and Y on the plane of two principal factors"
)


def _centre_columns(X: np.ndarray) -> np.ndarray:
    return X - X.mean(axis=0)


def compute_principal_spectrum(X: np.ndarray) -> Spectrum:
    """Return the spectrum of the covariance matrix of `X` (n, k)."""
    return compute_spectrum(np.cov(X.T))


def _build_covariance_mistakes(
    expect_outputs: Callable[[np.ndarray], object],
) -> tuple[Mistake, ...]:
    """Return the mistakes in a covariance matrix, which `expect_outputs` maps to the outputs."""
    return (
        Mistake(
            "not centred",
            "1.2",
            "The data are not centred, so you measure spread about the origin and not about the "
            "mean. Subtract the column means first.",
            lambda X: expect_outputs(X.T @ X / (len(X) - 1)),
            lambda X: expect_outputs(X.T @ X / len(X)),
        ),
        Mistake(
            "correlation for covariance",
            "1.7",
            "You used the correlation matrix, which gives every variable a variance of 1. This "
            "task keeps the units: do not divide by the standard deviations.",
            lambda X: expect_outputs(np.corrcoef(X.T)),
        ),
        Mistake(
            "* for @",
            "0.4",
            "`*` multiplies entry by entry. The matrix product, MATLAB's `*`, is `@`.",
            lambda X: expect_outputs(X.T * X),
        ),
    )


def _build_transpose_mistake(expect_outputs: Callable[[int], object]) -> Mistake:
    return Mistake(
        "covariance of the transpose",
        "0.5",
        "Your covariance matrix is n × n: it compares observations, not variables. `np.cov` takes "
        "each row for a variable unless told otherwise, and in a product the transpose goes first.",
        lambda X: expect_outputs(len(X)),
    )


def _build_symmetric_cases(variant: Variant, rng: np.random.Generator) -> list[Case]:
    axes = generate_rotation(rng, 4)
    tied = axes @ np.diag([5.0, 2, 2, 1]) @ axes.T
    small_matrix = np.array([[2.0, 1, 0], [1, 5, 2], [0, 2, 3]])
    matrices = [
        small_matrix,
        np.cov(UNSORTED_X.T),
        generate_spd_matrix(rng, 2),
        generate_spd_matrix(rng, 7),
    ]
    return [(S,) for S in (*matrices, (tied + tied.T) / 2)]


def _compute_wine_shares(
    scale: Callable[[np.ndarray], np.ndarray], multiplier: float = 1
) -> tuple[float, float]:
    wine = load_arrays("wine")[0]
    return multiplier * factor1(wine)[2], multiplier * factor1(scale(wine))[2]


def build_principal_view(X: np.ndarray, description: Message, first_size: int = 0) -> View:
    """Return the `View` of `X` (n, k) on the plane of its two leading principal factors."""
    return View(description, [project_on_plane(X, compute_principal_spectrum(X))], first_size)


CENTRE = Task(
    "centre",
    "Centre the data",
    points=1,
    section="1.2",
    hints=(
        "Each variable is a column, and each column needs its own mean.",
        "Entry (i, j) of the result is X[i, j] minus the mean of column j.",
        "`axis=0` runs down the rows and leaves one number for each column. NumPy subtracts such "
        "a row from every row of a matrix.\n\n"
        "A = np.array([[1, 10], [3, 30]])\nA.mean(axis=0)    # [2, 20]",
    ),
    check=Function(
        "centre",
        ("X",),
        {"Xc": "X moved, without stretching, so that every column has mean 0"},
        one_sample,
        right=(_centre_columns,),
        mistakes=(
            Mistake(
                "one mean for all",
                "1.2",
                "You subtract one mean of the whole table. Each column needs its own: tell `mean` "
                "which axis to run along.",
                lambda X: X - X.mean(),
            ),
            Mistake(
                "means of rows",
                "1.2",
                "You take the mean of each row, which mixes different variables. The means must "
                "run down the columns.",
                lambda X: X - X.mean(axis=1, keepdims=True),
                lambda X: X - X.mean(axis=1),
            ),
            Mistake(
                "standardised, not centred",
                "1.7",
                "You also divide by the standard deviations. Centring only moves the cloud.",
                lambda X: _centre_columns(X) / X.std(axis=0),
                lambda X: _centre_columns(X) / X.std(axis=0, ddof=1),
            ),
        ),
    ),
)

COVARIANCE = Task(
    "covariance",
    "The covariance matrix",
    points=1,
    section="1.3",
    hints=(
        "One matrix product of the centred data with itself holds every sum of products you need.",
        "Σ̂ = XcᵀXc / (n − 1), where Xc is the centred sample and n is its number of rows.",
        "`A.T` transposes, `@` multiplies matrices and `len(A)` counts rows. For the centred "
        "sample below the answer is [[2, 20], [20, 200]].\n\nXc = np.array([[-1, -10], [1, 10]])",
    ),
    check=Function(
        "covariance",
        ("X",),
        {"Sigma": "k × k, with the covariance of columns i and j, over n − 1, in entry (i, j)"},
        one_sample,
        right=(lambda X: np.cov(X.T),),
        mistakes=(
            *_build_covariance_mistakes(lambda S: S),
            _build_transpose_mistake(lambda n: expect_shape(n, n)),
            Mistake(
                "divided by n",
                "1.3",
                "You divide by n. The lab's covariance divides by n − 1, because estimating the "
                "mean has used up one degree of freedom.",
                lambda X: np.cov(X.T, ddof=0),
            ),
            Mistake(
                "wrong divisor",
                "1.3",
                "Look at the divisor. It is the number of rows of the `X` passed in, less one, "
                "with brackets round the subtraction.",
                lambda X: Expected(
                    (X.shape[1],) * 2,
                    lambda actual, tolerance: is_close(
                        actual / actual[0, 0] * X[:, 0].var(ddof=1), np.cov(X.T), tolerance
                    ),
                ),
                lambda X: np.cov(X.T, ddof=0) - 1,
            ),
        ),
    ),
    depends_on=("centre",),
)

SORTED_EIGEN = Task(
    "sorted_eigen",
    "Eigenvalues in falling order",
    points=2,
    section="1.4",
    hints=(
        "NumPy solves the eigenproblem of a symmetric matrix for you; your part is the order.",
        "`np.linalg.eigh(S)` gives rising eigenvalues, and a matrix whose column j belongs to "
        "eigenvalue j. Both must be turned round in the same way.",
        "The slice `::-1` reverses. In a matrix, say which axis:\n\n"
        "A[::-1]       # the rows in reverse\nA[:, ::-1]    # the columns in reverse",
    ),
    check=Function(
        "sorted_eigen",
        ("S",),
        {
            "values": "all the eigenvalues of S, largest first",
            "vectors": "a matrix of unit columns with S @ vectors[:, j] = "
            "values[j] * vectors[:, j]",
        },
        _build_symmetric_cases,
        right=(lambda S: expect_eigenpairs(compute_spectrum(S)),),
        mistakes=build_sorting_mistakes(compute_spectrum),
    ),
)

FACTOR1 = Task(
    "factor1",
    "Two principal factors",
    points=2,
    section="1.5",
    hints=(
        "Chain your last two functions, then pick from what they return.",
        "c and d are the eigenvectors of Σ̂ for λ₁ and λ₂, and q = (λ₁ + λ₂) / (λ₁ + … + λₖ).",
        "Eigenvalues 6, 3 and 1 give q = 9 / 10. You will need these two kinds of slice:\n\n"
        "vectors[:, 0]     # the first column\nvalues[:2]        # the first two entries",
    ),
    check=Function(
        "factor1",
        ("X",),
        {
            "c": "the eigenvector of the covariance matrix with the largest eigenvalue",
            "d": "the eigenvector of the covariance matrix with the second largest eigenvalue",
            "q": "the two largest eigenvalues over the sum of all, a number between 0 and 1",
        },
        one_sample,
        right=(lambda X: expect_factors(compute_principal_spectrum(X)),),
        mistakes=(
            *_build_covariance_mistakes(lambda S: expect_directions(compute_spectrum(S))),
            _build_transpose_mistake(lambda n: (expect_shape(n), expect_shape(n), None)),
            *build_factor_mistakes("1.5", compute_principal_spectrum),
        ),
        distinct=2,
    ),
    depends_on=("covariance", "sorted_eigen"),
)

VARIANT = Task(
    "variant",
    "The factors of your sample",
    points=1,
    section="1.5",
    hints=(
        "The work is done: call your own function on your own sample.",
        "`factor1` returns three values, and the sample is in `X`.",
        "Several names on the left unpack several values:\n\nlow, high = np.sort([7, 2])",
    ),
    check=derive_values_check(FACTOR1.check, lambda variant: (variant.sample,)),
    depends_on=("factor1",),
)

PLANE = Task(
    "plane",
    "Your sample on the principal plane",
    points=1,
    section="1.5",
    hints=(
        "Each observation becomes one point, whose coordinates are its two scores.",
        "The scores on the first factor are the centred sample times c, and likewise for d.",
        "For two vectors u and v of coordinates:\n\nfigure, ax = plt.subplots()\n"
        'ax.scatter(u, v)\nax.set(xlabel="...", ylabel="...", aspect="equal")',
    ),
    check=Figure(
        "figure", lambda variant: [build_principal_view(variant.sample, SAMPLE_VIEW_DESCRIPTION)]
    ),
    depends_on=("variant",),
)

WINE = Task(
    "wine",
    "Units in the wine data",
    points=1,
    section="1.7",
    hints=(
        "Call `factor1` twice, on two versions of the table, and keep the third value each time.",
        "To standardise, divide each column by its own standard deviation.",
        "`axis=0` gives one number for each column, and `[2]` picks a function's third value:\n\n"
        "wine.std(axis=0, ddof=1)\nfactor1(wine)[2]",
    ),
    check=Values(
        {
            "q_raw": "the share of two factors of `wine` as measured",
            "q_standard": "the share of two factors once each column has standard deviation 1",
        },
        right=(lambda _: _compute_wine_shares(standardize),),
        mistakes=(
            Mistake(
                "one scale for all",
                "1.7",
                "The two shares are equal, so the columns' relative scales have not changed. "
                "Divide each column by its own standard deviation, not the whole table by one "
                "number.",
                lambda _: _compute_wine_shares(lambda X: X),
            ),
            Mistake(
                "divided by the variance",
                "1.7",
                "You divide by the variances, which leaves each column with a unit. Divide by the "
                "standard deviations.",
                lambda _: _compute_wine_shares(lambda X: X / X.var(axis=0)),
            ),
            Mistake(
                "share as a percentage",
                "1.5",
                "Give both shares as fractions between 0 and 1, not in per cent.",
                lambda _: _compute_wine_shares(standardize, multiplier=100),
            ),
        ),
    ),
    depends_on=("factor1",),
)

CONCLUSION = Task(
    "conclusion",
    "Conclusion on principal factors",
    points=2,
    section="1.7",
    hints=(
        "Write for a reader who has not seen your numbers: quote each, then say what it means.",
        "q is the part of the total variance that the plane keeps, and 1 − q is what it loses.",
        "Compare `wine.std(axis=0)` with the entries of the first direction of the raw wine data.",
    ),
    figures_from=("plane",),
)

EXERCISE = Exercise(
    "01_principal_factors",
    "Principal factors",
    (CENTRE, COVARIANCE, SORTED_EIGEN, FACTOR1, VARIANT, PLANE, WINE, CONCLUSION),
)
