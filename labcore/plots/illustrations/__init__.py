"""The lessons' figures, defined here so that the lessons contain no plotting code."""

lazy from labcore.plots.illustrations.basics import broadcasting, show
lazy from labcore.plots.illustrations.classification import (
    labelled_sample,
    learning_curves,
    linear_and_quadratic,
    three_errors,
    two_densities,
)
lazy from labcore.plots.illustrations.discriminant import (
    planes,
    shadows,
    touching_curves,
    two_projections,
)
lazy from labcore.plots.illustrations.principal import (
    all_pairs,
    centring,
    principal_axes,
    projections,
    scores_by_group,
    variance_by_angle,
)
lazy from labcore.plots.illustrations.questions import (
    error_by_threshold,
    maps,
    random_planes,
    three_methods,
)
lazy from labcore.plots.illustrations.simulation import (
    against_ellipse,
    error_by_size,
    stretch_and_turn,
)

__all__ = [
    "against_ellipse",
    "all_pairs",
    "broadcasting",
    "centring",
    "error_by_size",
    "error_by_threshold",
    "labelled_sample",
    "learning_curves",
    "linear_and_quadratic",
    "maps",
    "planes",
    "principal_axes",
    "projections",
    "random_planes",
    "scores_by_group",
    "shadows",
    "show",
    "stretch_and_turn",
    "three_errors",
    "three_methods",
    "touching_curves",
    "two_densities",
    "two_projections",
    "variance_by_angle",
]
