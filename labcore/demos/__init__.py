"""Live demos for a lecture. Each is one call, as the last line of a notebook cell."""

lazy from labcore.demos.covariances import lda_against_qda
lazy from labcore.demos.few_rows import too_few_rows
lazy from labcore.demos.lab_figure import four_panels
lazy from labcore.demos.line import turn_the_line
lazy from labcore.demos.priors import priors_and_threshold
lazy from labcore.demos.rescaling import units
lazy from labcore.demos.rotating import rotating_clouds

__all__ = [
    "four_panels",
    "lda_against_qda",
    "priors_and_threshold",
    "rotating_clouds",
    "too_few_rows",
    "turn_the_line",
    "units",
]
