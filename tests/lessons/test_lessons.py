"""The lessons have the required sections, and their prose agrees with their stored outputs.

nbval verifies the stored outputs, so a number that is found in them has been computed.
"""

import json
import re
from pathlib import Path

import pytest

NOTEBOOKS = Path(__file__).parents[2] / "notebooks"
LESSONS = sorted(NOTEBOOKS.glob("0*.ipynb"))
DEMOS = {
    "turn_the_line": "02",
    "four_panels": "03",
    "rotating_clouds": "03",
    "priors_and_threshold": "04",
    "lda_against_qda": "04",
    "too_few_rows": "04",
    "units": "01",
}
# Quoted in a lesson and printed by no cell beside it. test_claims.py checks those that are results.
NOT_PRINTED = {
    "00": {"1%"},  # a format, ".1%"
    "01": {"12%", "50%"},
    "02": set(),
    "03": {"95%"},
    "04": {"1.71%", "0.565", "0.500", "1.9"},  # the last three: the article's sample, a version
    "05": set(),
}

parametrize_lessons = pytest.mark.parametrize("lesson", LESSONS, ids=lambda path: path.stem)


def read_cells(lesson):
    return json.loads(lesson.read_text(encoding="utf-8"))["cells"]


def get_source(cell):
    return "".join(cell["source"])


def read_prose(lesson):
    return "\n".join(
        get_source(cell) for cell in read_cells(lesson) if cell["cell_type"] == "markdown"
    )


def find_section_numbers(lesson):
    return re.findall(r"^## (\d\.\d) ", read_prose(lesson), flags=re.MULTILINE)


def extract_numbers(cell):
    """Return the numbers in a code cell and in its text outputs, with percentages as fractions."""
    outputs = [out.get("text") or out["data"].get("text/plain", "") for out in cell["outputs"]]
    text = " ".join([get_source(cell), *("".join(lines) for lines in outputs)])
    return [
        float(n) / (100 if percent else 1) for n, percent in re.findall(r"(\d+\.?\d*)(%?)", text)
    ]


def matches_rounded(value, quoted):
    digits = quoted.rstrip("%")
    scale = 100 if quoted.endswith("%") else 1
    return abs(value * scale - float(digits)) <= 0.5 * 10 ** -len(digits.partition(".")[2])


def test_there_are_six_lessons():
    assert [lesson.stem[:2] for lesson in LESSONS] == list(NOT_PRINTED)


@parametrize_lessons
def test_quoted_numbers_are_computed_beside_the_read_prose(lesson):
    references = {number for other in LESSONS for number in find_section_numbers(other)}
    all_cells, unsupported = read_cells(lesson), set()
    for index, cell in enumerate(all_cells):
        if cell["cell_type"] == "markdown":
            nearby_cells = [c for c in all_cells[max(index - 3, 0) : index + 4] if "outputs" in c]
            computed = [number for code in nearby_cells for number in extract_numbers(code)]
            quoted = set(re.findall(r"\d+(?:\.\d+)?%|\d+\.\d+", get_source(cell))) - references
            unsupported |= {
                q for q in quoted if not any(matches_rounded(value, q) for value in computed)
            }
    assert unsupported == NOT_PRINTED[lesson.stem[:2]]


@parametrize_lessons
def test_required_sections_are_present(lesson):
    text = read_prose(lesson)
    for part in ["**Goals.**", "**Time:**", "**Steps:**", "## Summary", "## Notation", "**Next:**"]:
        assert part in text
    assert find_section_numbers(lesson) == [
        f"{lesson.stem[1]}.{i + 1}" for i in range(len(find_section_numbers(lesson)))
    ]
    assert lesson == LESSONS[0] or f"(../exercises/{lesson.name})" in text


@parametrize_lessons
def test_links_stay_within_a_workspace(lesson):
    targets = [
        (NOTEBOOKS / link).resolve() for link in re.findall(r"\]\((\S+?)\)", read_prose(lesson))
    ]
    assert targets
    for target in targets:
        assert target.is_file()
        assert target.parent.name in {"notebooks", "exercises"}


@parametrize_lessons
def test_every_figure_has_alt_text_and_no_cell_warns(lesson):
    outputs = [output for cell in read_cells(lesson) for output in cell.get("outputs", [])]
    figures = [output for output in outputs if "image/png" in output.get("data", {})]
    assert figures
    assert all(len(figure["metadata"]["image/png"]["alt"]) > 20 for figure in figures)
    assert not [output for output in outputs if output.get("name") == "stderr"]


@pytest.mark.parametrize(("demo", "number"), DEMOS.items())
def test_each_demo_follows_a_question_in_its_lesson(demo, number):
    texts = [get_source(cell) for cell in read_cells(LESSONS[int(number)])]
    (index,) = [i for i, text in enumerate(texts) if f"demos.{demo}(" in text]
    assert "?" in texts[index - 1].partition("**Try it.**")[2]
