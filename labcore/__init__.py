"""Principal components and discriminant analysis for a university lab.

Each public name loads on first use, so a computation imports neither matplotlib nor pandas.
"""

lazy from labcore.data.datasets import load_dataset
lazy from labcore.data.tables import read_table
lazy from labcore.locale import set_language
lazy from labcore.plots.panels import modelir
lazy from labcore.ports import discr0, discr1, factor1, modl, standardize
lazy from labcore.stats.distances import mds
lazy from labcore.stats.evaluation import confusion_matrix, roc_curve
lazy from labcore.stats.factors import factor_analysis
lazy from labcore.stats.gaussian import bayes_error, bayes_rule
lazy from labcore.stats.inference import box_m
lazy from labcore.stats.linear import lda
lazy from labcore.stats.messages import LabcoreWarning
lazy from labcore.stats.principal import pca
lazy from labcore.stats.quadratic import qda
lazy from labcore.stats.validation import leave_one_out
lazy from labcore.workbook.practice.rehearsal import practice
lazy from labcore.workbook.session import open_exercise

lazy from . import as_printed, demos, plots, ports

__all__ = [
    "LabcoreWarning",
    "as_printed",
    "bayes_error",
    "bayes_rule",
    "box_m",
    "confusion_matrix",
    "demos",
    "discr0",
    "discr1",
    "factor1",
    "factor_analysis",
    "lda",
    "leave_one_out",
    "load_dataset",
    "mds",
    "modelir",
    "modl",
    "open_exercise",
    "pca",
    "plots",
    "ports",
    "practice",
    "qda",
    "read_table",
    "roc_curve",
    "set_language",
    "standardize",
]
