"""The numbers that the model answers quote are those of variant 0."""

import numpy as np
import pytest

import labcore
from labcore.data.variants import Variant
from labcore.workbook.course import load_default_course
from labcore.workbook.model_answers import (
    Rubric,
    RubricItem,
    get_model_answer,
    get_rubric,
    parse_rubric,
)
from labcore.workbook.tasks.classification import compute_error_estimates

COURSE = load_default_course()
DATA = Variant(0)


def assert_quotes(name, key, *phrases):
    exercise = COURSE.get_exercise(name)
    answer = get_model_answer(exercise, exercise.get_task(key)).replace("−", "-")
    assert [phrase for phrase in phrases if phrase not in answer] == []


def test_principal_factors():
    c, d, q = labcore.factor1(DATA.sample)
    wine = labcore.load_dataset("wine").drop(columns="cultivar")
    raw, standard = (labcore.factor1(table)[2] for table in (wine, labcore.standardize(wine)))
    weights = f"5 counts most ({c[4]:.2f})", f"4 ({d[3]:.2f})", f"2 ({d[1]:.2f})"
    shares = f"keeps {q:.0%}", f"is {raw:.2%}", f"keep {standard:.0%}"
    assert_quotes("01_principal_factors", "conclusion", *weights, *shares)


def test_discriminant_factors():
    (X, Y), iris = DATA.pair, labcore.load_dataset("iris").set_index("species")
    c, d, r = labcore.discr0(X, Y)
    m = Y.mean(axis=0) - X.mean(axis=0)
    assert max(np.std(X @ c, ddof=1), np.std(Y @ c, ddof=1)) < 0.8 and abs(m @ d) < 0.01
    w = labcore.discr0(*labcore.standardize(iris.loc["versicolor"], iris.loc["virginica"]))[0]
    phrases = f"{m @ c:.1f} apart", f"r = {r:.2f}", f"length ({w[2]:.2f})", f"width ({w[3]:.2f})"
    assert_quotes("02_discriminant_factors", "conclusion", *phrases)


def test_classification():
    errors = [*compute_error_estimates(DATA), labcore.bayes_error(*DATA.population)]
    assert_quotes("04_classification", "conclusion", *(f"({error:.1%})" for error in errors))
    assert_quotes("05_control_questions", "question_6", f"p = {DATA.population.p}")


def test_every_written_task_has_a_model_answer_and_a_rubric():
    for exercise in COURSE.exercises:
        for task in (task for task in exercise.tasks if task.is_manual):
            answer, rubric = get_model_answer(exercise, task), get_rubric(exercise, task)
            assert len(answer) > 200 and "<!--" not in answer + rubric.notes
            assert sum(item.points for item in rubric.items) == task.points
            assert 2 <= len(rubric.items) <= 4  # any subset then takes at most three keys


def test_translated_items_keep_their_ids_and_are_scaled_to_the_task():
    source = (
        "- **0,5** Доля $q$\n  названа. <!-- item: share -->\n"
        "- **1,5** Веса. <!-- item: weights -->\n"
        "- **−0,25** Нет подписей. <!-- item: labels -->\n\nПримечание."
    )
    expected_items = (
        RubricItem("share", 1, "Доля $q$ названа."),
        RubricItem("weights", 3, "Веса."),
        RubricItem("labels", -0.5, "Нет подписей."),
    )
    assert parse_rubric(source, 4) == Rubric(expected_items, "Примечание.")


def test_a_free_text_rubric_has_only_notes():
    source = "1 point: the scores.\n\n- **1** for the share"
    assert parse_rubric(source, 2) == Rubric((), source)


@pytest.mark.parametrize(
    "second", ["- **1** B <!-- item: a -->", "- B <!-- item: b -->", "- **1** B"]
)
def test_a_repeated_id_or_an_item_without_points_or_id_is_refused(second):
    with pytest.raises(ValueError, match="unique_id"):
        parse_rubric(f"- **1** A <!-- item: a -->\n{second}", 2)
