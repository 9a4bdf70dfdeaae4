"""The features that the lessons, hints and blank exercises show to every student."""

import json
import re
from functools import cache

from labcore.grading.similarity.features import extract_code_features, extract_text_features
from labcore.locale import list_translations
from labcore.workbook.course import load_default_course
from labcore.workbook.locations import BLANK_EXERCISES, LESSONS


@cache
def _read_sources() -> tuple[list[str], list[str]]:
    """Return the code and the prose of the course's material, with its translations."""
    code: list[str] = []
    prose: list[str] = []
    for directory in (LESSONS, BLANK_EXERCISES):
        for path in [*directory.glob("*.ipynb"), *directory.glob("??/*.ipynb")]:
            for cell in json.loads(path.read_bytes())["cells"]:
                (code if cell["cell_type"] == "code" else prose).append("".join(cell["source"]))
    tasks = (task for exercise in load_default_course().exercises for task in exercise.tasks)
    hints = (text for task in tasks for hint in task.hints for text in list_translations(hint))
    for hint in hints:
        paragraph, _, hint_code = hint.partition("\n\n")
        prose.append(paragraph)
        code.append(hint_code)
    inline_code = {span for text in prose for span in re.findall(r"`([^`]*[(\[@][^`]*)`", text)}
    return [*code, *inline_code], prose


@cache
def load_given_code_features() -> frozenset[int]:
    """Return the features of the given code, which students apply to variables of their own."""
    return frozenset(
        feature
        for source in _read_sources()[0]
        for follows_variables in (True, False)
        for feature in extract_code_features(source, follows_variables)
    )


@cache
def load_given_text_features() -> frozenset[str]:
    """Return the features of the given prose and formulas."""
    return frozenset().union(*map(extract_text_features, _read_sources()[1]))
