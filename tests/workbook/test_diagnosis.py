"""Wrong answers fail with the expected diagnosis."""

import re

import pytest
from students import COURSE, TASKS, create_namespace, execute_cell, judge_namespace, judge_source
from wrong_answers import RAISING_PAIRS, WRONG_ANSWERS, build_modl

from labcore.workbook import judge
from labcore.workbook.locations import LESSONS
from labcore.workbook.results import Status

MISTAKES = [
    (task_id, mistake)
    for task_id, task in TASKS.items()
    for mistake in getattr(task.check, "mistakes", ())
]


def get_message_ids(result):
    return [message.id for message in result.messages]


@pytest.mark.parametrize(
    ("task_id", "name", "source"),
    WRONG_ANSWERS,
    ids=[f"{task_id} {name}" for task_id, name, _ in WRONG_ANSWERS],
)
def test_a_known_mistake_is_named(task_id, name, source):
    if (task_id, name) in RAISING_PAIRS:
        namespace = create_namespace("")
        with pytest.raises(ValueError, match="broadcast"):
            execute_cell(source, namespace)
        assert judge_namespace(task_id, namespace).message_id == "undefined_name"
        return
    for variant in (0, 7, 123456):
        result = judge_source(task_id, source, variant, seed=variant)
        assert (result.status, result.mistake) == (Status.FAILED, name), variant
        assert result.fraction < 1
        reference = result.messages[-1]
        assert reference.id == "lesson_reference"
        assert re.fullmatch(
            rf"{reference.parameters['lesson']}\.\d", reference.parameters["section"]
        )


def test_every_known_mistake_is_tried():
    known_pairs = {(task_id, mistake.name) for task_id, mistake in MISTAKES}
    assert known_pairs - {(task_id, name) for task_id, name, _ in WRONG_ANSWERS} == set()


def test_every_section_cited_is_in_a_lesson():
    lessons = "".join(path.read_text() for path in LESSONS.glob("0*.py"))
    sections = {task.section for task in TASKS.values()} | {each.section for _, each in MISTAKES}
    assert sections <= set(re.findall(r"^# ## (\d\.\d) ", lessons, re.MULTILINE))


@pytest.mark.parametrize(
    ("task_id", "source"),
    [
        ("01.factor1", "def factor1(X): return X[0] * 0, X[0] * 0, 0"),
        ("01.factor1", "def factor1(X): return X[0] * np.nan, X[0] * np.nan, np.nan"),
        ("01.factor1", "fixed = factor1(data.sample)\ndef factor1(X): return fixed"),
        ("01.factor1", "right = factor1\ndef factor1(X): return right(X[:, :3])"),
        ("01.factor1", "right = factor1\ndef factor1(X): return right(X)[:2]"),
        ("01.factor1", "def factor1(X): return 'c', {}, None"),
        ("01.factor1", "def factor1(X): raise SystemExit"),
        ("01.factor1", "factor1 = 3"),
        ("01.sorted_eigen", "def sorted_eigen(S): return np.linalg.eigvalsh(S)[::-1], S * np.inf"),
        ("02.discr0", "right = discr0\ndef discr0(X, Y): return right(X[: len(Y)], Y[: len(X)])"),
        ("02.discr1", "right = discr1\ndef discr1(X, Y): return right(X, Y)[0], right(X, Y)[0]"),
        ("03.modl", "def modl(a, S, n): return a + np.random.randn(n, 3) @ matrix_root(S)"),
        ("03.modl", build_modl("a + 1.06 * Z @ matrix_root(S)")),
        ("03.modl", build_modl("a + (Z - 0.5) * 12**0.5 @ matrix_root(S)", noise="random")),
        ("03.modl", build_modl("a + np.sort(Z, axis=0) @ matrix_root(S)")),
        ("03.modl", build_modl("a + np.resize(Z[: n // 2 + 1], Z.shape) @ matrix_root(S)")),
        ("03.samples", "X = Y = 1"),
        ("03.verify", "X = mean_error = cov_error = 0"),
        ("03.views", "figure = X = Y = 0"),
        ("04.rule", "def rule(a, z, S, p): return 0 * a, 0"),
        ("04.leave_one_out_error", "def leave_one_out_error(X, y): return 1 / 3"),
        ("05.units", "units_choice = [1, 2, 3, 4]"),
        ("05.units", "units_choice = ''"),
    ],
)
def test_a_wrong_answer_fails(task_id, source):
    result = judge_source(task_id, source)
    assert result.status is Status.FAILED
    is_first_output_right = task_id in ("01.sorted_eigen", "02.discr1")
    assert result.fraction == (0.5 if is_first_output_right else 0)


def test_an_unknown_mistake_shows_the_input_the_output_and_the_property():
    result = judge_source("01.centre", "def centre(X): return X - X[0]")
    assert (result.mistake, result.message_id) == (None, "wrong_value")
    assert TASKS["01.centre"].check.outputs["Xc"] in result.format_messages()
    assert "X = [[ 1.,  4.,  7.]," in result.format_details()
    assert "Xc = [[ 0.,  0.,  0.]," in result.format_details()


def test_an_exception_shows_only_the_students_frames():
    source = "def helper(X):\n    return np.linalg.inv(X)\ndef centre(X):\n    return helper(X)"
    result = judge_source("01.centre", source)
    *frames, summary, _ = (message.parameters for message in result.details)
    assert frames == [
        {"function": "centre", "line": "return helper(X)"},
        {"function": "helper", "line": "return np.linalg.inv(X)"},
    ]
    assert summary["type"] == "LinAlgError"
    assert ".py" not in result.format_messages() + result.format_details()


@pytest.mark.parametrize(
    ("expression", "advice_id"),
    [
        ("np.linalg.eigh(np.eye(2), np.eye(2))", "advice_eigh"),
        ("scipy.linalg.eigh(np.eye(2), -np.eye(2))", "advice_positive_definite"),
        ("10 ^ -8 * X", "advice_array_power"),
        ("2.0 ^ 2", "advice_power"),
        ("np.ln(X)", "advice_logarithm"),
        ("np.random.default_rng().standard_normal(3, 2)", "advice_shape_argument"),
        ("np.random.default_rng().randn(3)", "advice_randn"),
        ("1 if X > 0 else -1", "advice_truth_value"),
        ("np.vstack(X, X)", "advice_stack"),
        ("np.delete(X, 0)[:, 0]", "advice_index_shape"),
        ("X[len(X)]", "advice_index_range"),
        ("X(1)", "advice_not_callable"),
        ("X @ X", "advice_matmul"),
        ("X + X.T", "advice_broadcast"),
        ("undefined(X)", "advice_undefined_name"),
    ],
)
def test_a_beginners_exception_gets_advice(expression, advice_id):
    result = judge_source("01.centre", f"def centre(X): return {expression}")
    assert get_message_ids(result) == ["exception", advice_id, "lesson_reference"]


def test_an_unfinished_earlier_task_is_reported():
    result = judge_source("01.covariance", "def centre(X): return ...")
    assert "advice_placeholder" in get_message_ids(result)


@pytest.mark.parametrize(("task_id", "name"), [("05.units", "units"), ("05.second_axis", "axis")])
def test_each_wrong_option_has_its_own_explanation(task_id, name):
    results = [judge_namespace(task_id, {f"{name}_choice": option}) for option in (1, 2, 3, 4)]
    assert sorted(result.fraction for result in results) == [0, 0, 0, 1]
    assert len({result.messages[0] for result in results}) == 4


@pytest.mark.parametrize(
    "reply",
    [
        None,
        {},
        {"values": 1},
        {"values": [1]},
        {"error": 1},
        {"values": [{"array": "!"}] * 3},
        {"values": [{"panels": [{"series": [{}]}]}] * 3},
        {"values": [{"text": 3}]},
        {"values": [{"type": "ndarray", "array": "!"}] * 3},
        {"values": [{"type": "Figure", "panels": [{"series": [{}]}]}] * 3},
        {"values": [{"type": "str", "text": 3}]},
    ],
)
def test_a_malformed_reply_fails_without_an_exception(reply):
    for task in (task for task in TASKS.values() if not task.is_manual):
        request_count = len(judge.build_requests(task, COURSE.get_variant(1), 0))
        for replies in ([reply] * request_count, [], reply):
            assert judge.judge_task(task, COURSE.get_variant(1), 0, replies).status is Status.FAILED


def test_the_seed_determines_the_inputs():
    first, repeated, other = (
        judge.build_requests(TASKS["02.discr0"], COURSE.get_variant(1), s) for s in (0, 0, 1)
    )
    assert first == repeated != other
