"""Exercise 02: two discriminant factors, by both of the lab's approaches."""

from collections.abc import Callable, Sequence
from itertools import product

import numpy as np

from labcore.data.datasets import load_arrays
from labcore.data.variants import Variant
from labcore.locale import Message
from labcore.ports import discr0, standardize
from labcore.workbook.checks.diagnosis import Mistake, Solution
from labcore.workbook.checks.expected import Expected, along
from labcore.workbook.checks.figure import Figure, View
from labcore.workbook.checks.function import Case, Function
from labcore.workbook.checks.values import Values, derive_values_check
from labcore.workbook.task import Exercise, Task
from labcore.workbook.tasks.cases import build_two_sample_cases, generate_spd_matrix
from labcore.workbook.tasks.principal import PAIR_VIEW_DESCRIPTION, build_principal_view
from labcore.workbook.tasks.scatter_forms import (
    ANGLE_TOLERANCE,
    Weight,
    bind_lab_weights,
    build_weight_mistakes,
    compute_mean_difference,
    compute_total_scatter,
    compute_total_spectrum,
    compute_within_scatter,
    expect_limit_factors,
    expect_orthogonal_vector,
)
from labcore.workbook.tasks.spectra import (
    Spectrum,
    build_factor_mistakes,
    build_sorting_mistakes,
    compute_signed_spectrum,
    compute_spectrum,
    expect_directions,
    expect_eigenpairs,
    expect_eigenvector,
    expect_factors,
    project_on_plane,
)

PCA_DIAGNOSIS = (
    "This is the direction of greatest total variance, the first principal factor, which ignores "
    "who is in which sample. The discriminant divides by the scatter within the samples, W."
)


def _build_pencil_mistakes(
    get_pencils: Callable[..., list[tuple[np.ndarray, np.ndarray]]],
    expect_outputs: Callable[[Spectrum], object],
) -> tuple[Mistake, ...]:
    """Return the mistakes in solving a pencil.

    Args:
        get_pencils: Returns one or two acceptable pencils (B, A) for the function's arguments.
        expect_outputs: Maps the mistaken spectrum to the function's outputs.
    """

    def build_solutions(solve: Callable[[np.ndarray, np.ndarray], Spectrum]) -> list[Solution]:
        return [lambda *x, i=i: expect_outputs(solve(*get_pencils(*x)[i])) for i in (0, -1)]

    def solve_lower_triangle(M: np.ndarray) -> Spectrum:
        values, vectors = np.linalg.eigh(M)
        return values[::-1], vectors[:, ::-1]

    def solve_reversed(B: np.ndarray, A: np.ndarray) -> Spectrum:
        values, vectors = compute_signed_spectrum(B, A)
        order = np.argsort(-1 / values)
        return 1 / values[order], vectors[:, order]

    return (
        Mistake(
            "pencil the wrong way round",
            "2.3",
            "The two matrices of the pencil have changed places, so each eigenvalue is the "
            "reciprocal of what it should be and the worst direction comes first.",
            *build_solutions(solve_reversed),
        ),
        Mistake(
            "eigh of a non-symmetric matrix",
            "2.3",
            "The inverse of one symmetric matrix times another is not symmetric, and `eigh` reads "
            "only half of it. Give `scipy.linalg.eigh` both matrices, or use `np.linalg.eig`.",
            *build_solutions(lambda B, A: solve_lower_triangle(np.linalg.solve(A, B))),
        ),
        Mistake(
            "* for @",
            "0.4",
            "You combine the two matrices entry by entry, with `*` or `/`. A matrix product is "
            "`@`, and dividing by a matrix is `np.linalg.solve`.",
            *build_solutions(lambda B, A: solve_lower_triangle(np.linalg.inv(A) * B)),
            *build_solutions(lambda B, A: solve_lower_triangle(B / A)),
        ),
    )


def _build_pencil_cases(variant: Variant, rng: np.random.Generator) -> list[Case]:
    small_case = (
        np.array([[6.0, 2, 1], [2, 5, 3], [1, 3, 9]]),
        np.array([[3.0, 1, 1], [1, 2, 1], [1, 1, 4]]),
    )
    A, m = generate_spd_matrix(rng, 4), rng.uniform(1, 2, 4)
    tied_case = A + np.outer(m, m), A
    # The eigenvalue of the largest magnitude is negative.
    indefinite_case = np.array([[-9.0, 2, 1], [2, 3, 1], [1, 1, 2]]), small_case[1]
    return [
        small_case,
        *((generate_spd_matrix(rng, k), generate_spd_matrix(rng, k)) for k in (2, 5, 7)),
        tied_case,
        indefinite_case,
    ]


def _build_discr0_cases(variant: Variant, rng: np.random.Generator) -> list[Case]:
    """Add a pair whose W and T are diagonal, so that `eig` lists the largest eigenvalue third."""
    signs = np.array(list(product((-1.0, 1), repeat=3)))
    X, Y = signs * [5, 10, 2] + 10, np.tile(signs, (3, 1)) * [1, 30, 2] + [10, 10, 18]
    return [*build_two_sample_cases(variant, rng), (X, Y)]


def _sort_by_magnitude(B: np.ndarray, A: np.ndarray) -> np.ndarray:
    values = compute_signed_spectrum(B, A)[0]
    return values[np.argsort(-np.abs(values))]


def _compute_equally_weighted_scatters(
    X: np.ndarray, Y: np.ndarray, weight: Weight
) -> tuple[np.ndarray, np.ndarray]:
    return compute_within_scatter(X, Y, weight), compute_total_scatter(X, Y, weight)


def _compute_lab_scatters(
    X: np.ndarray, Y: np.ndarray, weight: Weight
) -> tuple[np.ndarray, np.ndarray]:
    return compute_within_scatter(X, Y, weight), compute_total_scatter(X, Y)


def _expect_total_factors(X: np.ndarray, Y: np.ndarray, weight: Weight) -> tuple[object, ...]:
    return expect_factors(compute_total_spectrum(X, Y, weight))


def _expect_standardised_factors(
    X: np.ndarray, Y: np.ndarray, weight: Weight
) -> tuple[object, ...]:
    X, Y = standardize(X, Y)
    return _expect_total_factors(X, Y, weight)


def _expect_centre_factors(
    X: np.ndarray, Y: np.ndarray, weight: Weight
) -> tuple[Expected, Expected]:
    return expect_limit_factors(compute_mean_difference(X, Y), compute_within_scatter(X, Y, weight))


def _build_first_factor_solutions(
    get_direction: Callable[[np.ndarray, np.ndarray], np.ndarray],
) -> tuple[Solution, ...]:
    """Return the solutions of `discr1` whose c is `get_direction(m, W)`."""
    return bind_lab_weights(
        lambda X, Y, weight: (
            along(
                get_direction(compute_mean_difference(X, Y), compute_within_scatter(X, Y, weight)),
                ANGLE_TOLERANCE,
            ),
            None,
        )
    )


def _solve_entrywise_square(m: np.ndarray, W: np.ndarray) -> np.ndarray:
    """Return the leading direction when `m * m` fills each row and `eigh` reads one triangle."""
    H = np.linalg.inv(np.linalg.cholesky(W)).T
    index = np.arange(len(m))
    return H @ np.linalg.eigh(H.T @ (m * m)[np.minimum.outer(index, index)] @ H)[1][:, -1]


def _expect_iris_direction(scale: Callable[..., Sequence[np.ndarray]]) -> Expected:
    values, _, species = load_arrays("iris")
    X, Y = scale(values[species == "versicolor"], values[species == "virginica"])
    return along(discr0(X, Y)[0])


def _build_plane_views(variant: Variant) -> list[View]:
    stacked, first_size = np.vstack(variant.pair), len(variant.pair[0])
    spectra = [solve(*variant.pair) for solve in bind_lab_weights(compute_total_spectrum)]
    description = Message("view_pair_discr0", "X and Y on the plane of `discr0`")
    return [
        build_principal_view(stacked, PAIR_VIEW_DESCRIPTION, first_size),
        View(description, [project_on_plane(stacked, each) for each in spectra], first_size),
    ]


SCATTER = Task(
    "scatter_matrices",
    "The scatter matrices",
    points=2,
    section="2.2",
    hints=(
        "You need three covariance matrices: of X, of Y, and of all the rows together.",
        "W = (n₁ − k) Σ̂₁ + (n₂ − k) Σ̂₂, and T = (n₁ + n₂ − k) Σ̂ of both samples together.",
        "These three lines give the pieces:\n\nn1, k = X.shape\n"
        "np.cov(X, rowvar=False)    # k × k\nnp.vstack([X, Y])          # the rows of X, then of Y",
    ),
    check=Function(
        "scatter_matrices",
        ("X", "Y"),
        {
            "W": "the covariance matrix of X times n₁ − k, plus that of Y times n₂ − k",
            "T": "the covariance matrix of all the rows together, times n₁ + n₂ − k",
        },
        build_two_sample_cases,
        right=(
            *bind_lab_weights(_compute_lab_scatters),
            bind_lab_weights(_compute_equally_weighted_scatters)[1],
        ),
        mistakes=(
            *build_weight_mistakes(
                lambda X, Y, weight: (compute_within_scatter(X, Y, weight), None)
            ),
            Mistake(
                "W and T swapped",
                "2.2",
                "Both matrices are right, but in the other order: return W first.",
                *bind_lab_weights(lambda X, Y, weight: _compute_lab_scatters(X, Y, weight)[::-1]),
            ),
            Mistake(
                "wrong weight in T",
                "2.2",
                "T has the wrong factor. Both samples together are one sample of n₁ + n₂ rows, so "
                "k is subtracted once.",
                lambda X, Y: (None, compute_total_scatter(X, Y, lambda n, k: n - 2 * k)),
                lambda X, Y: (None, compute_total_scatter(X, Y, lambda n, k: n - 1)),
                lambda X, Y: (None, compute_total_scatter(X, Y, lambda n, k: 1)),
            ),
        ),
    ),
)

PENCIL = Task(
    "solve_pencil",
    "Solve a pencil",
    points=2,
    section="2.3",
    hints=(
        "This is `sorted_eigen` of exercise 1 with a second matrix, and SciPy has a solver for it.",
        "Bv = λAv. `scipy.linalg.eigh(B, A)` solves it, with rising eigenvalues and vᵀAv = 1, so "
        "both the order and the lengths need mending.",
        "With B = diag(6, 2) and A = diag(3, 4) the eigenvalues are 6/3 and 2/4. To give every "
        "column unit length:\n\nV / np.linalg.norm(V, axis=0)",
    ),
    check=Function(
        "solve_pencil",
        ("B", "A"),
        {
            "values": "all the λ with Bv = λAv, largest first",
            "vectors": "a matrix of unit columns with B @ vectors[:, j] = "
            "values[j] * A @ vectors[:, j]",
        },
        _build_pencil_cases,
        right=(lambda B, A: expect_eigenpairs(compute_signed_spectrum(B, A)),),
        mistakes=(
            Mistake(
                "sorted by magnitude",
                "2.3",
                "You order the eigenvalues by their absolute values, as an SVD does. B need not be "
                "positive definite, so λ can be negative, and then it is small: sort λ with its "
                "sign.",
                lambda B, A: (_sort_by_magnitude(B, A), None),
                lambda B, A: (np.abs(_sort_by_magnitude(B, A)), None),
            ),
            *build_sorting_mistakes(compute_signed_spectrum),
            *_build_pencil_mistakes(lambda B, A: [(B, A)], lambda spectrum: (spectrum[0], None)),
            Mistake(
                "second matrix ignored",
                "2.3",
                "These are the eigenvalues of B alone. `np.linalg.eigh` takes one matrix; it is "
                "`scipy.linalg.eigh` that takes two.",
                lambda B, A: (compute_signed_spectrum(B)[0], None),
            ),
        ),
    ),
)

DISCR0 = Task(
    "discr0",
    "Discriminant factors from total scatter",
    points=2,
    section="2.5",
    hints=(
        "Chain your last two functions. Which matrix should be large along c, and which small?",
        "c and d are the eigenvectors of Tv = λWv for λ₁ and λ₂, and "
        "r = (λ₁ + λ₂) / (λ₁ + … + λₖ).",
        "`solve_pencil(B, A)` puts first the direction that makes vᵀBv / vᵀAv largest. From "
        "there on, the code is that of `factor1`.",
    ),
    check=Function(
        "discr0",
        ("X", "Y"),
        {
            "c": "the vector with Tc = λWc for the largest λ",
            "d": "a vector with Td = λWd for the second largest λ",
            "r": "the two largest eigenvalues of the pencil over the sum of all",
        },
        _build_discr0_cases,
        right=bind_lab_weights(_expect_total_factors),
        mistakes=(
            *build_weight_mistakes(_expect_total_factors),
            *_build_pencil_mistakes(
                lambda X, Y: [
                    compute(X, Y)[::-1] for compute in bind_lab_weights(_compute_lab_scatters)
                ],
                expect_factors,
            ),
            Mistake(
                "PCA for the discriminant",
                "2.1",
                PCA_DIAGNOSIS,
                lambda X, Y: expect_directions(compute_spectrum(compute_total_scatter(X, Y))),
            ),
            *build_factor_mistakes("2.5", *bind_lab_weights(compute_total_spectrum)),
        ),
        distinct=2,
    ),
    depends_on=("scatter_matrices", "solve_pencil"),
)

DISCR1 = Task(
    "discr1",
    "Discriminant factors from the centres",
    points=2,
    section="2.4",
    hints=(
        "It is the same pencil solver and the same W. Only the matrix to be made large is new.",
        "With m = ȳ − x̄, solve (mmᵀ + εI)v = λWv for a small ε, such as 1e-8 times mᵀm.",
        "m has one axis, so `m.T` changes nothing and `m @ m` is a number. The pieces are:\n\n"
        "np.outer(m, m)    # mmᵀ, k × k\nnp.eye(len(m))    # I",
    ),
    check=Function(
        "discr1",
        ("X", "Y"),
        {
            "c": "parallel to W⁻¹m, where m is the difference of the means",
            "d": "the direction of least scatter dᵀWd / dᵀd among those orthogonal to m",
        },
        build_two_sample_cases,
        right=bind_lab_weights(_expect_centre_factors),
        mistakes=(
            Mistake(
                "printed discr1",
                "2.8",
                "You have copied the slip of the printed listing, which multiplies each mean by "
                "its sample size. The result then depends on the origin: use the plain difference.",
                *bind_lab_weights(
                    lambda X, Y, weight: (
                        expect_limit_factors(
                            X.sum(axis=0) - Y.sum(axis=0), compute_within_scatter(X, Y, weight)
                        )[0],
                        None,
                    )
                ),
            ),
            Mistake(
                "mean difference without W⁻¹",
                "2.4",
                "Your c simply joins the two centres. That is best only for round clouds: the "
                "scatter W has to turn it.",
                *_build_first_factor_solutions(lambda m, W: m),
            ),
            Mistake(
                "W for its inverse",
                "2.4",
                "You multiply m by W, which turns c towards the clouds' long axis. It should turn "
                "away from it: solve a linear system with W.",
                *_build_first_factor_solutions(lambda m, W: W @ m),
            ),
            Mistake(
                "inner for outer product",
                "0.4",
                "For a vector with one axis, `.T` does nothing: `m @ m.T` is a number, and `m * "
                "m.T` a vector. The matrix mmᵀ is `np.outer(m, m)`.",
                *_build_first_factor_solutions(lambda m, W: np.linalg.solve(W, np.ones_like(m))),
                *_build_first_factor_solutions(_solve_entrywise_square),
            ),
            Mistake(
                "PCA for the discriminant",
                "2.1",
                PCA_DIAGNOSIS,
                lambda X, Y: (
                    expect_eigenvector(compute_spectrum(compute_total_scatter(X, Y)), 0),
                    None,
                ),
            ),
            Mistake(
                "no regulariser",
                "2.4",
                "c is right, but d is an arbitrary vector orthogonal to m. mmᵀ has rank 1, so all "
                "its other eigenvalues tie at 0: add εI, small but well above rounding error.",
                lambda X, Y: (None, expect_orthogonal_vector(compute_mean_difference(X, Y))),
            ),
            *build_weight_mistakes(_expect_centre_factors),
            Mistake(
                "discr0 for discr1",
                "2.4",
                "These are the factors of total scatter, as in `discr0`. Here the matrix to be "
                "made large comes from the distance between the centres.",
                *bind_lab_weights(lambda X, Y, weight: _expect_total_factors(X, Y, weight)[:2]),
            ),
        ),
    ),
    depends_on=("scatter_matrices", "solve_pencil"),
)

VARIANT = Task(
    "variant",
    "The factors of your two samples",
    points=1,
    section="2.5",
    hints=(
        "Call your own function on your own samples.",
        "The assignment asks for the factors from the scatter matrices: that is `discr0`.",
        "Use `X` and `Y` as they are, not standardised, and unpack three values.",
    ),
    check=derive_values_check(
        DISCR0.check,
        lambda variant: variant.pair,
        Mistake(
            "standardised unasked",
            "2.6",
            "These are the factors of the standardised samples. This task keeps the units.",
            *bind_lab_weights(_expect_standardised_factors),
        ),
    ),
    depends_on=("discr0",),
)

PLANES = Task(
    "planes",
    "Principal plane against discriminant plane",
    points=1,
    section="2.7",
    hints=(
        "Each panel is one pair of directions. Both samples are projected on the same pair.",
        "A sample's coordinates on the plane of c and d are `X @ c` and `X @ d`. The principal "
        "pair comes from both samples stacked into one.",
        "One panel, for one pair of directions u and v:\n\n"
        'left.scatter(X @ u, X @ v, marker="*", label="X")\n'
        'left.scatter(Y @ u, Y @ v, marker="s", label="Y")',
    ),
    check=Figure("figure", _build_plane_views),
    depends_on=("variant", "discr1"),
)

IRIS = Task(
    "iris",
    "Weights in the iris data",
    points=1,
    section="2.6",
    hints=(
        "Weights can be compared only when the variables have lost their units.",
        "Divide both samples by the same k numbers: the standard deviations of all rows together.",
        "One scale for both:\n\nscale = np.vstack([versicolor, virginica]).std(axis=0, ddof=1)",
    ),
    check=Values(
        {"weights": "the c of `discr0` once both species are divided by their joint deviations"},
        right=(lambda _: _expect_iris_direction(standardize),),
        mistakes=(
            Mistake(
                "not standardised",
                "2.6",
                "These coefficients are per centimetre, so a variable that varies little gets a "
                "large one. Standardise first.",
                lambda _: _expect_iris_direction(lambda X, Y: (X, Y)),
            ),
            Mistake(
                "a scale for each sample",
                "2.6",
                "You scale each species by its own standard deviations, which moves the two clouds "
                "against each other. Both must be divided by the same numbers.",
                lambda _: _expect_iris_direction(
                    lambda X, Y: (X / X.std(axis=0), Y / Y.std(axis=0))
                ),
            ),
        ),
    ),
    depends_on=("discr0", "discr1"),
)

CONCLUSION = Task(
    "conclusion",
    "Conclusion on discriminant factors",
    points=2,
    section="2.7",
    hints=(
        "Start from your figure: along which of its four axes do the samples come apart?",
        "r compares eigenvalues of Tv = λWv, and an eigenvalue near 1 means no separation at all.",
        "Compare the gap between the projected centres on the two axes:\n\n"
        "m = Y.mean(axis=0) - X.mean(axis=0)\nm @ c, m @ d",
    ),
    figures_from=("planes",),
)

EXERCISE = Exercise(
    "02_discriminant_factors",
    "Discriminant factors",
    (SCATTER, PENCIL, DISCR0, DISCR1, VARIANT, PLANES, IRIS, CONCLUSION),
)
