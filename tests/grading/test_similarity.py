"""Similar code and text, in memory and in the published results."""

import csv
from dataclasses import replace

import pytest
from classroom import COURSE, FIRST
from right_solutions import STYLES, get_task_sources
from stored_class import build_record, store_class, update_mark

from labcore.grading.pipeline import republish_results
from labcore.grading.similarity import report
from labcore.grading.similarity.comparison import (
    MAX_PAIRS_PER_STUDENT,
    Work,
    compute_code_evidence,
    compute_text_overlaps,
    find_code_matches,
    find_text_matches,
)
from labcore.grading.similarity.course_material import load_given_code_features
from labcore.grading.similarity.features import extract_code_features
from labcore.workbook.model_answers import get_model_code

SOLUTIONS = Work(
    {
        f"{exercise.name[:2]}/{task.key}": get_model_code(exercise, task)
        for exercise in COURSE.exercises
        for task in exercise.automatic_tasks
    }
)
ANSWER = (
    "My cloud resembles a flattened loaf, so little hides behind its photograph. Proline shouts "
    "while magnesium whispers, hence rescaled wines deserve printing instead."
)


def build_work(style, exercise_numbers="12345", **fields):
    sources = get_task_sources(style).items()
    return Work(
        {id.replace(".", "/"): s for id, s in sources if id[1] in exercise_numbers}, **fields
    )


def find_pairs(*works):
    return {(match.first, match.second) for match in find_code_matches([SOLUTIONS, *works])}


@pytest.mark.parametrize(
    "disguised",
    [
        'def g(A):\n    """Mine."""\n    # note\n    return (\n A-A.mean(axis=0))[::-1] * 2',
        "def f(X):\n    m = X.mean(axis=0)\n    print(m)\n    Z = X - m\n    return Z[::-1] * 2",
        "%time 1\ndef f(X: np.ndarray) -> float:\n    return 2 * (X - np.mean(X, axis=0))[::-1]",
        "import numpy as n\nresult = (X - n.mean(X, axis=0))[::-1] * 2\nbroken = (",
    ],
    ids=["names and layout", "variables and prints", "equivalent forms", "syntax error"],
)
def test_a_disguise_leaves_the_features(disguised):
    expected = extract_code_features("def f(X):\n    return (X - X.mean(axis=0))[::-1] * 2")
    assert extract_code_features(disguised) == expected
    assert extract_code_features("def f(X):\n    return (X - X.std(axis=1))[1:]") != expected


@pytest.mark.parametrize(
    "source",
    ["x = " + "1 + " * 4000 + "1", "(" * 5000, "a\0b", "x = 0x" + "f" * 9000, "'\ud800'", "'\\d'"],
    ids=["deep", "unclosed", "null", "long integer", "surrogate", "escape"],
)
def test_unusual_code_does_not_hide_the_rest(source):
    expected = extract_code_features("y = f(x) @ x.T")
    assert expected <= extract_code_features(f"y = f(x) @ x.T\n{source}")


def test_hints_and_lessons_are_discounted():
    given = load_given_code_features()
    assert extract_code_features("s = np.vstack([P, Q]).std(axis=0, ddof=1)") <= given
    assert not extract_code_features("s = np.hypot.reduce(np.r_[P, Q])") <= given


def test_only_copies_are_flagged_among_independent_solutions():
    works = [build_work(style) for style in STYLES]
    assert find_pairs(*works) == set()
    partial_copy = build_work(STYLES[2], "124")
    assert find_pairs(*works, partial_copy, SOLUTIONS) == {(3, 9), (0, 10)}


def test_one_verbatim_exercise_is_flagged():
    first = Work({id: code for id, code in SOLUTIONS.code.items() if id.startswith("01")})
    assert find_pairs(first, build_work("loops")) == {(0, 1)}


def test_a_source_that_many_copy_is_still_found():
    pairs = find_pairs(*[SOLUTIONS] * 15, *[build_work("loops")] * 25)
    assert {pair for pair in pairs if pair[0] < 16} == {(0, index) for index in range(1, 16)}
    assert {index for pair in pairs for index in pair} == set(range(41))
    assert len(pairs) <= 15 + 25 * MAX_PAIRS_PER_STUDENT


def test_teammates_are_not_compared():
    works = [build_work("loops", answers={"01/a": ANSWER}, team=team) for team in ("A", "A", "B")]
    assert find_pairs(*works) == {(1, 3), (2, 3)}
    matches = find_text_matches(compute_text_overlaps([SOLUTIONS, *works]))
    assert [(match.first, match.second) for match in matches] == [(1, 3), (2, 3)]


def test_a_shared_mistake_adds_evidence_unless_it_is_common():
    def compute_evidence(own_mistakes, class_mistakes):
        others = [build_work(style, "1", mistakes=class_mistakes) for style in STYLES[1:]]
        pair = [build_work(STYLES[0], "1", mistakes=own_mistakes)] * 2
        return compute_code_evidence([SOLUTIONS, *pair, *others])[0][1, 2]

    mistakes = {"01/covariance": "divides_by_n"}
    rare, common = compute_evidence(mistakes, {}), compute_evidence(mistakes, mistakes)
    assert rare > common > compute_evidence({}, {})


def test_the_lessons_formulas_are_no_near_copy():
    formulas = (
        r"$\hat\Sigma = \frac{1}{n-1}\,X_c^{\mathsf T} X_c$, $\hat\Sigma v = \lambda v$, "
        r"$q = \frac{\lambda_1 + \lambda_2}{\lambda_1 + \dots + \lambda_k}$"
    )
    works = [SOLUTIONS, *[Work(answers={"05/question_1": formulas})] * 2]
    assert find_text_matches(compute_text_overlaps(works)) == []


def build_student(name, code, answer):
    record = build_record(name, answer=answer)
    tasks = record.attempts[FIRST].run.tasks
    for key in tasks:
        tasks[key] = replace(tasks[key], code=code.get(f"01/{key}", ""))
    return record


def test_flags_are_published_once_and_cost_nothing(tmp_path, monkeypatch):
    loops, other = build_work("loops").code, build_work("one_liners").code
    records = [
        build_student("Ann", loops, ANSWER),
        build_student("=Bob", loops, "Mine."),
        build_student("Eve", other, f"{ANSWER} It is 0.7."),
    ]
    ids = store_class(tmp_path, records)
    assert republish_results(tmp_path).similar_pair_count == 2
    monkeypatch.delattr(report, "_compare_class")
    update_mark(tmp_path, ids["Ann"], text="1", out_of=2)
    republish_results(tmp_path)
    with (tmp_path / "similarity.csv").open(encoding="utf-8-sig") as file:
        header, *rows = csv.reader(file)
    assert header == ["student", "other", "kind", "score"]
    assert [({*row[:2]}, row[2], float(row[3])) for row in rows] == [
        ({"Ann", "'=Bob"}, "code", 1),
        ({"Ann", "Eve"}, "text", 1),
    ]
    with (tmp_path / "gradebook.csv").open(encoding="utf-8-sig") as file:
        scores = {row["student"]: row["score"] for row in csv.DictReader(file)}
    assert scores["'=Bob"] == scores["Eve"]
    assert "Bob" in (tmp_path / "defence/Ann.html").read_text()
    assert "Bob" not in (tmp_path / "feedback/Ann.html").read_text()
