"""`course.toml`: its keys, its errors, its given data and its exported copy."""

from dataclasses import replace
from datetime import UTC, datetime

import numpy as np
import pytest
from classroom import write_files
from courses import generate_values, run_labcore, start_workspace, write_course, write_table

from labcore.data.variants import Variant
from labcore.reports.title_page import TITLE_FIELDS
from labcore.workbook.course import TITLE_KEYS, Deadline, load_default_course
from labcore.workbook.course_export import export_course
from labcore.workbook.course_file import find_course, load_course
from labcore.workbook.locations import COURSE_ROOT
from labcore.workbook.manifest import Manifest

EXAMPLE_PATH = COURSE_ROOT / "docs/course.toml"


def test_empty_file_is_the_default_course(tmp_path):
    assert replace(load_course(write_course(tmp_path)), path=None) == load_default_course()


def test_example_sets_every_table():
    course = load_course(EXAMPLE_PATH)
    assert [exercise.number for exercise in course.exercises] == [1, 2, 3, 5]
    points = {task.key: task.points for task in course.get_exercise(1).tasks}
    assert (points["sorted_eigen"], points["wine"], points["centre"]) == (1.5, 0, 1)
    assert course.deadline == Deadline(datetime(2027, 3, 1, 15, tzinfo=UTC), 0.1, 0.5)
    assert (course.title["year"], course.defence_points) == ("2027", 10)
    assert set(TITLE_KEYS) == TITLE_FIELDS.keys() - {"student"}


@pytest.mark.parametrize(
    ("text", "expected_key"),
    [
        ("exercise = [1]", "exercise"),
        ("exercises = [1, 9]", "exercises"),
        ("exercises = []", "exercises"),
        ("exercises = 1", "exercises"),
        ("exercises = [true]", "exercises"),
        ('language = "fr"', "language"),
        ("language = [1]", "language"),
        ('title = "Lab"', "title"),
        ("[title]\nexercises = [1]", "title.exercises"),
        ("[title]\nlab = 3", "title.lab"),
        ("[points.09]\ncentre = 1", "points.09"),
        ("[points]\n01 = 2", "points.01"),
        ("[points.01]\ncenter = 1", "points.01.center"),
        ("[points.1]\ncentre = 1\n[points.01]\ncentre = 2", "points.1"),
        *((f"[points.01]\ncentre = {v}", "points.01.centre") for v in ("-1", "nan", "true", '"1"')),
        ("[deadline]\ndue = 2027-03-01", "deadline.due"),
        ("[deadline]\ndue = 2027-03-01T18:00:00", "deadline.due"),
        ("[deadline]\npenalty_per_day = 10", "deadline.penalty_per_day"),
        ('[data]\nsample = "absent_{variant}.csv"', "data.sample"),
        ('[data]\npair = ""', "data.pair"),
        ('[data]\nsample = "course.toml"\nsample_options.keep = [1]', "data.sample_options.keep"),
        ('[data]\npair = "course.toml"\npair_options.shet = "a"', "data.pair_options.shet"),
        ("[defence]\npoints = inf", "defence.points"),
        ("[points.01]\ncentre = 1,5", "line 2"),
    ],
)
def test_invalid_course_is_refused_by_key_before_any_write(tmp_path, capsys, text, expected_key):
    assert start_workspace(tmp_path / "lab", write_course(tmp_path, text)) == 1
    assert f" {expected_key}" in capsys.readouterr().err
    assert not (tmp_path / "lab").exists()


def test_given_data_replace_only_their_samples(tmp_path):
    course = load_course(write_course(tmp_path / "a [b]", variants=[7, 8]))
    variant = course.get_variant(7)
    np.testing.assert_array_equal(variant.sample, generate_values(7))
    np.testing.assert_array_equal(variant.pair[1], generate_values(107)[20:])
    np.testing.assert_array_equal(variant.training[0], Variant(7).training[0])
    assert len({variant.given_digest, course.get_variant(8).given_digest, ""}) == 3
    course.create_variant(7).sample[:] = 0
    np.testing.assert_array_equal(course.get_variant(7).sample, generate_values(7))


def test_variant_without_a_file_is_refused(tmp_path, capsys):
    path = write_course(tmp_path, variants=[7])
    assert start_workspace(tmp_path / "lab", path, variant=8) == 1
    assert run_labcore("key", "7-8", "--course", path) == 1
    output = capsys.readouterr()
    assert not output.out and output.err.count("data.sample") == 2
    assert not (tmp_path / "lab").exists()


@pytest.mark.parametrize(
    ("filename", "expected_key"), [("sample_8.csv", "data.pair"), ("pair_007.csv", "data.pair")]
)
def test_missing_or_duplicate_file_is_refused(tmp_path, filename, expected_key):
    path = write_course(tmp_path, variants=[7])
    write_table(tmp_path / "data" / filename, generate_values(1))
    with pytest.raises(ValueError, match=expected_key):
        load_course(path)


def test_key_has_the_answers_for_given_data_and_set_exercises_only(tmp_path, capsys):
    assert run_labcore("key", 7, "--course", write_course(tmp_path, "exercises = [1]", [7])) == 0
    variances = np.linalg.svd(generate_values(7) - generate_values(7).mean(axis=0)).S ** 2
    output = capsys.readouterr().out
    actual_share = float(output.partition("q = ")[2].split()[0])
    assert actual_share == pytest.approx(variances[:2].sum() / variances.sum(), abs=1e-3)
    assert "Task 2." not in output and "Sigma" not in output


def test_exported_course_is_equal_and_self_contained(tmp_path):
    write_table(tmp_path / "shared.csv", generate_values(1))
    write_table(tmp_path / "course/007/pair.csv", generate_values(2), 20)
    text = EXAMPLE_PATH.read_text().replace("Example", 'Ёж \\"\\\\ 😀')
    text = text.replace("[data]", '[data]\nsample = "../shared.csv"\npair = "{variant}/pair.csv"')
    text = text.replace("[defence]", '[data.sample_options]\nleave_out = ["v0"]\n[defence]')
    course = load_course(write_course(tmp_path / "course", text))
    np.testing.assert_array_equal(course.get_variant(7).sample, generate_values(1)[:, 1:])
    copy = load_course(write_files(tmp_path / "copy", export_course(course)))
    assert replace(copy, path=None, data=None) == replace(course, path=None, data=None)
    assert (copy.edition, copy.get_variant(7)) == (course.edition, course.get_variant(7))
    assert "# " not in copy.path.read_text()


def test_workspace_knows_its_course_after_the_file_is_gone(tmp_path):
    path = write_course(tmp_path / "course", "exercises = [2]", variants=[7])
    assert start_workspace(tmp_path / "lab", path) == 0
    path.parent.rename(tmp_path / "moved")
    assert run_labcore("start", tmp_path / "lab", "--no-launch") == 0
    assert {path.name[:2] for path in (tmp_path / "lab/exercises").iterdir()} == {"02"}
    course = find_course(tmp_path / "lab/exercises")
    np.testing.assert_array_equal(course.get_variant(7).sample, generate_values(7))
    assert find_course(tmp_path) == load_default_course()


@pytest.mark.parametrize(
    ("old", "new"), [(b"7", b"true"), (b"7", b"-7"), (b'"a"', b"1"), (b"1,", b"2,"), (b"{", b"[")]
)
def test_invalid_manifest_is_refused(old, new):
    manifest = Manifest("Студент", 7, "abc", frozendict(exercise="a"))
    assert Manifest.from_bytes(manifest.to_bytes()) == manifest
    with pytest.raises(ValueError):
        Manifest.from_bytes(manifest.to_bytes().replace(old, new))
