"""Samples such as a course may give in place of a variant's own."""

import numpy as np

from labcore.data.variants import Variant
from right_solutions import STYLES

GIVEN_EXERCISES = (1, 2, 5)
# Three decimals lose a direction's small components, which only `assess_solution` restores.
GIVEN_STYLES = tuple(style for style in STYLES if style != "rounded_results")


def generate_given_variant(number):
    """Return a variant with 3 to 9 variables in units from 0.001 to 1000, far from the origin.

    An even `number` gives two samples of equal sizes, whose later eigenvalues tie.
    """
    rng = np.random.default_rng(number)
    k = 3 + number % 7
    units, offsets = 10 ** rng.uniform(-3, 3, k), rng.uniform(-1000, 1000, k)
    root = rng.standard_normal((k + 2, k))

    def draw_sample(row_count, shift=0):
        return (rng.standard_normal((row_count, k + 2)) @ root + shift + offsets).round(1) * units

    sizes = rng.integers(k + 3, 80, 3)
    second_size = sizes[2] if number % 2 else sizes[1]
    pair = draw_sample(sizes[1]), draw_sample(second_size, rng.standard_normal(k))
    return Variant(number, given_sample=draw_sample(sizes[0]), given_pair=pair)
