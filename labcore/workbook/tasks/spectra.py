"""Right and mistaken answers to an eigenproblem, shared by principal and discriminant factors."""

from collections.abc import Callable
from typing import Any

import numpy as np

from labcore.stats.pencil import compute_matrix_root, solve_pencil
from labcore.workbook.checks.diagnosis import Mistake
from labcore.workbook.checks.expected import (
    Expected,
    along,
    expect_shape,
    is_close,
    matches_expected,
)

# Eigenvalues (k,) in descending order, and a matrix (k, k) of eigenvectors in columns.
type Spectrum = tuple[np.ndarray, np.ndarray]

TIE_TOLERANCE = 1e-6  # relative difference below which eigenvalues are equal

ROWS_REORDERED_DIAGNOSIS = (
    "You reordered the rows of the eigenvector matrix, which shuffles the entries of every vector. "
    "The eigenvectors are the columns: `V[:, order]`, not `V[order]`."
)


def compute_spectrum(B: np.ndarray, A: np.ndarray | None = None) -> Spectrum:
    """Return the spectrum of Bv = λAv, with vᵀAv = 1 as in `eigh`.

    `B` is positive semi-definite, in any units. `A` defaults to the identity.
    """
    whitener = np.eye(len(B)) if A is None else np.linalg.inv(np.linalg.cholesky(A)).T
    roots, vectors = solve_pencil(compute_matrix_root(B), whitener)
    return roots**2, vectors


def compute_signed_spectrum(B: np.ndarray, A: np.ndarray | None = None) -> Spectrum:
    """Return `compute_spectrum(B, A)` for a symmetric `B` that may have negative eigenvalues."""
    whitener = np.eye(len(B)) if A is None else np.linalg.inv(np.linalg.cholesky(A)).T
    values, vectors = np.linalg.eigh(whitener.T @ B @ whitener)
    return _reverse_spectrum((values, whitener @ vectors))


def _reverse_spectrum(spectrum: Spectrum) -> Spectrum:
    return spectrum[0][::-1], spectrum[1][:, ::-1]


def get_eigenspace(
    spectrum: Spectrum, index: int, tie_tolerance: float = TIE_TOLERANCE
) -> np.ndarray:
    """Return the eigenvectors (k, m) whose eigenvalues equal eigenvalue `index`."""
    values, vectors = spectrum
    return vectors[:, np.abs(values - values[index]) <= tie_tolerance * abs(values[index])]


def project_on_plane(X: np.ndarray, spectrum: Spectrum) -> list[np.ndarray]:
    """Return the scores of `X` (n, k) on the eigenspaces of the two leading eigenvalues."""
    return [(X - X.mean(axis=0)) @ get_eigenspace(spectrum, index) for index in (0, 1)]


def expect_eigenvector(
    spectrum: Spectrum, index: int, tie_tolerance: float = TIE_TOLERANCE, slack: float = 0
) -> Expected:
    """Accept any vector in the eigenspace of eigenvalue `index`. `slack` is as in `along`."""
    return along(get_eigenspace(spectrum, index, tie_tolerance), slack)


def _compute_share(values: np.ndarray) -> float:
    return float(values[:2].sum() / values.sum())


def expect_factors(spectrum: Spectrum) -> tuple[Expected, Expected, float]:
    """Accept the two leading eigenvectors and their eigenvalues' share of the sum."""
    return (
        expect_eigenvector(spectrum, 0),
        expect_eigenvector(spectrum, 1),
        _compute_share(spectrum[0]),
    )


def expect_directions(spectrum: Spectrum) -> tuple[Expected, Expected, None]:
    """Accept the two leading eigenvectors and any share."""
    return expect_eigenvector(spectrum, 0), expect_eigenvector(spectrum, 1), None


def _find_simple_eigenvalues(values: np.ndarray) -> np.ndarray:
    """Return the mask of the `values` that equal no other."""
    return np.isclose(values, values[:, None], rtol=TIE_TOLERANCE, atol=0).sum(axis=0) == 1


def _expect_eigenbasis(spectrum: Spectrum, is_unit: bool = True) -> Expected:
    """Accept eigenvectors in columns, in the order of `spectrum`, of length 1 if `is_unit`.

    For a repeated eigenvalue `eig` may return complex conjugate vectors, whose real parts are
    equal and shorter than 1. So such a column need only lie in its eigenspace.
    """
    values, vectors = spectrum
    spaces = [expect_eigenvector(spectrum, index) for index in range(len(values))]

    def is_match(V: np.ndarray, tolerance: float) -> bool:
        lengths = np.linalg.norm(V[:, _find_simple_eigenvalues(values)], axis=0)
        if is_unit and not np.all(np.abs(lengths - 1) <= tolerance):
            return False
        columns = zip(spaces, V.T, strict=True)
        return all(matches_expected(space, v, tolerance) for space, v in columns)

    return Expected(vectors.shape, is_match, vectors / np.linalg.norm(vectors, axis=0))


def expect_eigenpairs(spectrum: Spectrum) -> tuple[np.ndarray, Expected]:
    """Accept the eigenvalues and corresponding unit eigenvectors."""
    return spectrum[0], _expect_eigenbasis(spectrum)


def _expect_permuted_eigenvector(spectrum: Spectrum) -> Expected:
    """Accept an eigenvector with its entries in any order, or anything if eigenvalues tie."""
    values, vectors = spectrum
    if not _find_simple_eigenvalues(values).all():
        return expect_shape(*values.shape)
    return _expect_any_permutation(vectors.T)


def _expect_any_permutation(rows: np.ndarray) -> Expected:
    """Accept a multiple of one of `rows`, with its entries in any order and of any signs."""
    directions = [along(row) for row in np.sort(np.abs(rows))]
    return Expected(
        rows[0].shape,
        lambda actual, tolerance: any(
            matches_expected(direction, np.sort(abs(actual)), tolerance) for direction in directions
        ),
    )


def _expect_columns(column: Expected) -> Expected:
    """Accept a square matrix whose every column `column` accepts."""
    return Expected(
        column.shape * 2,
        lambda V, tolerance: all(matches_expected(column, v, tolerance) for v in V.T),
    )


def _expect_any_eigenvector(spectrum: Spectrum, indices: slice = slice(None)) -> Expected:
    spaces = [expect_eigenvector(spectrum, index) for index in range(len(spectrum[0]))[indices]]
    return Expected(
        spectrum[0].shape,
        lambda v, tolerance: any(matches_expected(space, v, tolerance) for space in spaces),
    )


def _expect_transposed(expected: Expected) -> Expected:
    return Expected(expected.shape[::-1], lambda V, tolerance: expected.predicate(V.T, tolerance))


def _expect_permutation(values: np.ndarray) -> Expected:
    return Expected(
        values.shape,
        lambda actual, tolerance: is_close(np.sort(actual), np.sort(values), tolerance),
    )


def _expect_any_row(spectrum: Spectrum) -> Expected:
    """Accept a row of the eigenvector matrix, for any order, signs and scaling of its columns."""
    values, V = spectrum
    if np.isclose(values[-1], values[-2], rtol=TIE_TOLERANCE):  # arbitrary eigenvectors
        return expect_shape(*values.shape)
    return _expect_any_permutation(np.vstack([V, V / np.linalg.norm(V, axis=0)]))


def build_sorting_mistakes(solve: Callable[..., Spectrum]) -> tuple[Mistake, ...]:
    """Return the mistakes of a function that should return the spectrum `solve(*inputs)`."""

    def build_mistake(
        name: str, message: str, expect_outputs: Callable[[Spectrum], Any]
    ) -> Mistake:
        return Mistake(name, "0.5", message, lambda *inputs: expect_outputs(solve(*inputs)))

    return (
        build_mistake(
            "not unit length",
            "The directions are right, but the columns are not of length 1. Divide each by its "
            "own length, `np.linalg.norm(V, axis=0)`.",
            lambda spectrum: (None, _expect_eigenbasis(spectrum, is_unit=False)),
        ),
        build_mistake(
            "rising order",
            "Your eigenvalues rise, which is the order that `eigh` gives. The largest must come "
            "first, and the eigenvectors must move with them.",
            lambda spectrum: (spectrum[0][::-1], None),
        ),
        build_mistake(
            "unsorted eigenvalues",
            "These are the right eigenvalues, but not in falling order. `eig` promises no order "
            "at all: sort with `argsort`, and reorder the eigenvectors by the same indices.",
            lambda spectrum: (_expect_permutation(spectrum[0]), None),
        ),
        build_mistake(
            "eigenvectors not reordered",
            "You sorted the eigenvalues but left the eigenvectors where they were, so they no "
            "longer pair up. Reorder the columns in the same way.",
            lambda spectrum: (None, _expect_columns(_expect_any_eigenvector(spectrum))),
        ),
        build_mistake(
            "eigenvectors in rows",
            "Your eigenvectors are the rows of the matrix; they should be its columns.",
            lambda spectrum: (
                None,
                _expect_transposed(_expect_columns(_expect_any_eigenvector(spectrum))),
            ),
        ),
        build_mistake(
            "rows reordered",
            ROWS_REORDERED_DIAGNOSIS,
            lambda spectrum: (None, _expect_columns(_expect_permuted_eigenvector(spectrum))),
        ),
    )


def build_factor_mistakes(section: str, *solvers: Callable[..., Spectrum]) -> tuple[Mistake, ...]:
    """Return the mistakes of a function that should return two directions and their share.

    Args:
        section: The lesson's section that defines the share.
        *solvers: Each returns an acceptable spectrum for the function's arguments.
    """

    def build_mistake(
        name: str, mistake_section: str, message: str, expect_outputs: Callable[[Spectrum], Any]
    ) -> Mistake:
        solutions = (
            lambda *inputs, solve=solve: expect_outputs(solve(*inputs)) for solve in solvers
        )
        return Mistake(name, mistake_section, message, *solutions)

    return (
        build_mistake(
            "smallest eigenvalues",
            "0.5",
            "These directions belong to the two smallest eigenvalues. `eigh` lists them in rising "
            "order, and the leading factors are those of the largest.",
            lambda spectrum: expect_directions(_reverse_spectrum(spectrum)),
        ),
        build_mistake(
            "counting from 1",
            "0.3",
            "These are the second and third eigenvectors. NumPy counts from 0.",
            lambda spectrum: (
                expect_eigenvector(spectrum, 1),
                _expect_any_eigenvector(spectrum, indices=slice(2, 3)),
                None,
            ),
        ),
        build_mistake(
            "unsorted eigenvalues",
            "0.5",
            "These are eigenvectors, but not those of the largest and second largest eigenvalue, "
            "in that order. `eig` promises no order: sort before you pick.",
            lambda spectrum: (
                _expect_any_eigenvector(spectrum),
                _expect_any_eigenvector(spectrum),
                None,
            ),
        ),
        build_mistake(
            "rows reordered",
            "0.5",
            ROWS_REORDERED_DIAGNOSIS,
            lambda spectrum: (*[_expect_permuted_eigenvector(spectrum)] * 2, None),
        ),
        build_mistake(
            "rows of the eigenvector matrix",
            "0.5",
            "You took rows of the eigenvector matrix. The eigenvectors are its columns: `V[0]` is "
            "a row, and `V[:, 0]` is a column.",
            lambda spectrum: (_expect_any_row(spectrum), _expect_any_row(spectrum), None),
        ),
        build_mistake(
            "share as a percentage",
            section,
            "The share is right, but given in per cent. Give it as a fraction between 0 and 1.",
            lambda spectrum: (None, None, 100 * _compute_share(spectrum[0])),
        ),
        build_mistake(
            "share from singular values",
            section,
            "Your share adds up square roots of the eigenvalues, such as singular values or "
            "standard deviations. Only their squares, the variances, add up to a whole.",
            lambda spectrum: (None, None, _compute_share(np.sqrt(spectrum[0]))),
        ),
        build_mistake(
            "share of one factor",
            section,
            "This is the share of the first factor alone. Count two: a slice stops before its "
            "end, so `[:2]` holds the first two entries.",
            lambda spectrum: (None, None, spectrum[0][0] / spectrum[0].sum()),
        ),
        build_mistake(
            "share of the smallest",
            section,
            "The directions are right, but the share is that of the two smallest eigenvalues.",
            lambda spectrum: (None, None, _compute_share(spectrum[0][::-1])),
        ),
    )
