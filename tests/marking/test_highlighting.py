"""Which numbers of an answer are attributed to which variant."""

import numpy as np
import pytest
from bs4 import BeautifulSoup

from labcore.data.variants import Variant
from labcore.marking.highlighting import highlight_numbers
from labcore.marking.reference_values import compute_reference_values
from labcore.rendering.markup import render_markdown
from labcore.workbook.course import load_default_course
from labcore.workbook.model_answers import get_model_answer

VARIANTS = {
    number: {"q": np.array(q), "c": np.array(c)}
    for number, q, c in [
        (0, 0.9, [0.11, 0.62]),
        (1, 0.8463, [-0.7307, 0.3]),
        (2, 0.771, [0.4, 0.57]),
    ]
}
WRITTEN_TASKS = [
    (exercise, task)
    for exercise in load_default_course().exercises
    for task in exercise.tasks
    if task.is_manual
]


def find_highlights(text, variant=1, variants=VARIANTS):
    html = highlight_numbers(render_markdown(text), variant, variants).html
    elements = BeautifulSoup(html, "html.parser").select(".own, .foreign")
    return {element.text: element["class"][0] for element in elements}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("q is 0.85.", {"0.85": "own"}),
        ("84,6 % and 84%, so 15% is lost", {"84,6 %": "own", "84%": "own", "15%": "own"}),
        (r"$q = 0{,}846 = 84.6\%$", {"0,846": "own", "84.6": "own"}),
        ("(0.73,0.30)", {"0.73": "own", "0.30": "own"}),
        ("q is 77%, or $0.771$", {"77%": "foreign", "0.771": "foreign"}),
        ("90% with the weights 0.62", {"90%": "foreign", "0.62": "foreign"}),
        ("2 factors, x0.85, 0.85.1, 0.52 and 73%", {}),
        ("[a link](https://example.com/0.85) &amp; `&#85;`", {}),
    ],
)
def test_numbers_are_attributed(text, expected):
    assert find_highlights(text) == expected


def test_highlighting_changes_no_text():
    html = render_markdown(r'"0.85" <b title="0.85"> & $\text{0.85} \frac{0.85}{0.771}$ `0.85`')
    before, after = (
        BeautifulSoup(each, "html.parser")
        for each in (html, highlight_numbers(html, 1, VARIANTS).html)
    )
    assert after.select(".own") and after.text == before.text and not after.select("b")


def test_a_component_that_fits_one_of_many_variants_by_chance_is_not_foreign():
    rng = np.random.default_rng(0)
    variants = {number: {"c": rng.uniform(0.1, 1, 10)} for number in range(1, 601)}
    variants[1] = {"c": np.full(10, 0.05)}
    assert find_highlights("0.42 and 0.66", 1, variants) == {}
    copied = [f"{value:.4f}" for value in variants[77]["c"][:3]]
    assert find_highlights(" ".join(copied), 1, variants) == dict.fromkeys(copied, "foreign")


@pytest.mark.parametrize(("exercise", "task"), [WRITTEN_TASKS[index] for index in (0, 1, 3)])
def test_a_model_answer_is_own_only_on_variant_0(exercise, task):
    variants = {n: compute_reference_values(exercise, task, Variant(n)) for n in (0, 3)}
    answer = get_model_answer(exercise, task)
    assert set(find_highlights(answer, 0, variants).values()) == {"own"}
    assert "foreign" in find_highlights(answer, 3, variants).values()


def test_every_written_task_has_reference_values():
    assert all(compute_reference_values(*pair, Variant(1)) for pair in WRITTEN_TASKS)
