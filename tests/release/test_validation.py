"""`labcore release` refuses data on which a task has no well-defined answer."""

import itertools
from dataclasses import replace

import numpy as np
import pytest
from courses import generate_values, run_labcore, write_course, write_table

from labcore.release.validation import validate_course
from labcore.workbook.course_file import load_course

VALUES = generate_values(0)
CUBE = np.array(list(itertools.product([1.25, 3.75], repeat=3)))


@pytest.mark.parametrize(
    ("key", "values", "first_count", "expected_text"),
    [
        ("sample", VALUES[:, :1], None, "50 × 1"),
        ("sample", VALUES[:3], None, "3 × 3"),
        ("sample", generate_values(0, 2001), None, "2001 × 3"),
        ("sample", np.where(np.eye(50, 3, -5), np.nan, VALUES), None, "row 7"),
        ("sample", np.column_stack([VALUES, np.full(50, 2.5)]), None, "singular"),
        ("sample", np.column_stack([VALUES, VALUES.sum(axis=1)]), None, "singular"),
        ("sample", CUBE * [2, 1, 1], None, "eigenvalues"),
        ("pair", VALUES, None, "group"),
        ("pair", VALUES, 50, "two distinct"),
        ("pair", VALUES, 3, "3 × 3"),
        ("pair", np.column_stack([VALUES, (np.arange(50) < 20) / 2]), 20, "singular"),
        ("pair", np.vstack([VALUES, VALUES[::-1]]), 50, "same means"),
    ],
)
def test_degenerate_file_is_refused(tmp_path, capsys, key, values, first_count, expected_text):
    path = write_course(tmp_path, variants=[7, 8])
    write_table(tmp_path / f"data/{key}_8.csv", values, first_count)
    assert run_labcore("release", "--course", path, "--out", tmp_path / "lab.zip") == 1
    _, error = capsys.readouterr().err.splitlines()
    assert f"data.{key}" in error and f"{key}_8.csv" in error and expected_text in error
    assert not (tmp_path / "lab.zip").exists()


def test_model_solution_must_pass_every_marked_task(tmp_path):
    course = load_course(write_course(tmp_path, "exercises = [1]", [7]))
    exercise = course.get_exercise(1)
    unpassable = replace(exercise.get_task("variant").check, right=(lambda _: (None, None, 2.0),))
    points = {"variant": 0, "wine": 1}
    tasks = [
        replace(task, check=unpassable, points=points[task.key]) if task.key in points else task
        for task in exercise.tasks
    ]
    with pytest.raises(ValueError, match=r"sample_7\.csv.*points\.01\.wine"):
        validate_course(replace(course, exercises=(replace(exercise, tasks=tuple(tasks)),)))


def test_task_that_is_not_built_is_refused(tmp_path):
    course = load_course(write_course(tmp_path))
    exercise = course.get_exercise(1)
    tasks = (*exercise.tasks, replace(exercise.tasks[0], key="added"))
    with pytest.raises(ValueError, match="labcore build"):
        validate_course(replace(course, exercises=(replace(exercise, tasks=tasks),)))
