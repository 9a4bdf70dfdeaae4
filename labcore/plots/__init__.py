"""Figures of fitted results and of two samples."""

lazy from labcore.plots.classifiers import (
    decision_regions,
    discriminant_plane,
    projection_histograms,
)
lazy from labcore.plots.evaluation import confusion, outcomes, roc
lazy from labcore.plots.principal import biplot, scree
lazy from labcore.plots.samples import clouds, plane

lazy from . import style

__all__ = [
    "biplot",
    "clouds",
    "confusion",
    "decision_regions",
    "discriminant_plane",
    "outcomes",
    "plane",
    "projection_histograms",
    "roc",
    "scree",
    "style",
]
