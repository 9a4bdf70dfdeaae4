"""The kinds of problem for each control question."""

from random import Random

from labcore.locale import format_text
from labcore.workbook.practice import discriminant, principal
from labcore.workbook.practice.problem import Problem

GENERATORS = frozendict(
    {
        1: (principal.generate_share_problem, principal.generate_axes_problem),
        2: (principal.generate_distances_problem, principal.generate_plane_problem),
        3: (discriminant.generate_direction_problem,),
        4: (principal.generate_correlation_problem, principal.generate_factor_problem),
        5: (discriminant.generate_second_axis_problem,),
        6: (discriminant.generate_threshold_problem, discriminant.generate_rule_problem),
    }
)


def generate_problem(question: int, rng: Random) -> Problem:
    """Return a random problem on the control question with the number `question`."""
    if question not in list(GENERATORS):
        raise ValueError(
            format_text(
                "question={question!r} is not a control question. Give a number from 1 to 6.",
                question=question,
            )
        )
    return rng.choice(GENERATORS[question])(rng)
