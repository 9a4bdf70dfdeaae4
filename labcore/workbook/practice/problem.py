"""A generated problem, and the formatting of its numbers."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from fractions import Fraction

from labcore.locale import Message

type Vector = tuple[int, ...]
type Matrix = tuple[Vector, ...]


@dataclass(frozen=True)
class Problem:
    """One problem with whole-number data.

    Attributes:
        statement: Markdown. Its id is the kind of problem.
        solution: The worked solution, in Markdown.
        data: The numbers in `statement`, by symbol.
        answers: The right answers by name, in the order that `statement` asks for them. A tuple
            is a direction, so any non-zero multiple of it is right.
    """

    statement: Message
    solution: Message
    data: Mapping[str, int | Vector | Matrix]
    answers: Mapping[str, float | Vector]


def format_vector(entries: Iterable[int]) -> str:
    """Return a row vector in TeX."""
    body = r",\ ".join(f"{{{entry}}}" for entry in entries)  # braces keep a minus unary
    return f"({body})"


def format_matrix(rows: Matrix) -> str:
    """Return a matrix in TeX."""
    body = r" \\ ".join(" & ".join(map(str, row)) for row in rows)
    return rf"\begin{{pmatrix}} {body} \end{{pmatrix}}"


def format_sum(terms: Iterable[int]) -> str:
    """Return the sum of `terms` in TeX, unevaluated."""
    return " + ".join(map(str, terms)).replace("+ -", "- ")


def format_quotient(numerator: int, denominator: int) -> str:
    """Return a fraction and its value to three decimals, in TeX."""
    value = Fraction(numerator, denominator)
    relation = "=" if (1000 * value).is_integer() else r"\approx"
    return rf"\frac{{{numerator}}}{{{denominator}}} {relation} {round(float(value), 3):g}"
