"""From a class's submissions to a gradebook, feedback pages and a marking sheet."""

lazy from labcore.grading.pipeline import grade_class, republish_results
lazy from labcore.grading.summary import Summary

__all__ = ["Summary", "grade_class", "republish_results"]
