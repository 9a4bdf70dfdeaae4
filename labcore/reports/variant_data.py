"""The report's section on the data of the student's variant."""

from collections.abc import Iterable

import numpy as np

from labcore.data.variants import Population, Simulation
from labcore.locale import format_plural, format_text
from labcore.workbook.course import Course
lazy from labcore.rendering.document import Document

PREVIEW_ROW_COUNT = 3
MAX_VARIABLES_PER_TABLE = 6  # more do not fit the page at 12 points
_SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")


def add_variant_data(document: Document, course: Course, number: int) -> None:
    """Append the parameters and a summary of the samples that `course` uses in variant `number`."""
    variant = course.get_variant(number)
    if variant.given_digest:
        introduction = format_text("Variant {number} has the course's given data.", number=number)
    else:
        introduction = format_text(
            "Variant {number} has $k = {k}$ variables.", number=number, k=variant.k
        )
    explanation = format_text(
        "Each table gives the first rows of a sample, and the mean and standard deviation of all "
        "its rows."
    )
    document.add_markdown(f"{introduction} {explanation}")
    if course.uses_data("sample"):
        _add_sample(document, format_text("The sample for principal factors"), variant.sample)
    if course.uses_data("pair"):
        _add_sample(document, format_text("Sample X for discriminant factors"), variant.pair[0])
        _add_sample(document, format_text("Sample Y for discriminant factors"), variant.pair[1])
    if course.uses_data("simulation"):
        _add_simulation(document, variant.simulation)
    if course.uses_data("population"):
        _add_population(document, variant.population)
    if course.uses_data("training"):
        X, labels = variant.training
        _add_sample(document, format_text("The training sample of class +1"), X[labels == 1])
        _add_sample(document, format_text("The training sample of class −1"), X[labels == -1])


def _add_simulation(document: Document, simulation: Simulation) -> None:
    a_x, S_x, a_y, S_y, n = simulation
    document.add_markdown(
        format_text(
            "The simulation has three variables in every variant. It draws $n = {n}$ rows from "
            "each of $N(a_X, S_X)$ and $N(a_Y, S_Y)$, with\n\n"
            "$$a_X = {a_x}, \\qquad S_X = {S_x},$$\n\n"
            "$$a_Y = {a_y}, \\qquad S_Y = {S_y}.$$",
            n=n,
            a_x=_format_vector(a_x),
            S_x=_format_matrix(S_x),
            a_y=_format_vector(a_y),
            S_y=_format_matrix(S_y),
        )
    )


def _add_population(document: Document, population: Population) -> None:
    mu_plus, mu_minus, Sigma, p = population
    document.add_markdown(
        format_text(
            "The classes $+1$ and $-1$ have the prior $p = {p:g}$ for $+1$, the means "
            "$\\mu_+ = {mu_plus}$ and $\\mu_- = {mu_minus}$, and the covariance\n\n"
            "$$\\Sigma = {Sigma}.$$",
            p=p,
            mu_plus=_format_vector(mu_plus),
            mu_minus=_format_vector(mu_minus),
            Sigma=_format_matrix(Sigma),
        )
    )


def _add_sample(document: Document, title: str, X: np.ndarray) -> None:
    # Given data may be in any unit, so each column shows two digits of its standard deviation.
    deviations = X.std(axis=0, ddof=1)
    precisions = [max(2, 1 - int(np.floor(np.log10(s)))) if s else 2 for s in deviations]

    def format_row(label: str, values: np.ndarray) -> list[str]:
        texts = (f"{v:z.{precision}f}" for v, precision in zip(values, precisions, strict=True))
        return [label, *(text.replace("-", "−") for text in texts)]

    row_count, column_count = X.shape
    rows = [
        [format_text("Row"), *(f"x{j + 1}".translate(_SUBSCRIPTS) for j in range(column_count))],
        *(format_row(str(index + 1), X[index]) for index in range(PREVIEW_ROW_COUNT)),
        format_row(format_text("Mean"), X.mean(axis=0)),
        format_row(format_text("Standard deviation"), deviations),
    ]
    caption = format_plural("{title}, {count} row", "{title}, {count} rows", row_count, title=title)
    table_count = -(-column_count // MAX_VARIABLES_PER_TABLE)
    for indices in np.array_split(np.arange(1, column_count + 1), table_count):
        part = [[row[0], *(row[index] for index in indices)] for row in rows]
        part_caption = f"{caption} ({part[0][1]}–{part[0][-1]})" if table_count > 1 else caption
        document.add_table(part_caption, part, "l" + "r" * len(indices))


def _format_vector(values: Iterable[float]) -> str:
    return "(" + r",\ ".join(f"{{{value:zg}}}" for value in values) + ")"


def _format_matrix(matrix: np.ndarray) -> str:
    precision = 2 if np.allclose(matrix, matrix.round(2)) else 4
    rows = (" & ".join(f"{value:z.{precision}f}" for value in row) for row in matrix)
    return r"\begin{pmatrix}" + r" \\ ".join(rows) + r"\end{pmatrix}"
