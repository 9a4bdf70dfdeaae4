"""A mark never reaches another person, and one results directory holds one class."""

import random
import shutil

import pytest
from classroom import NotebookBuilder, edit_sheet_row, write_files
from stored_class import FIRST_COURSE, build_record, store_class

from labcore.grading import grade_class, republish_results
from labcore.grading.mark_store import open_mark_store
from labcore.grading.publication import score_class
from labcore.grading.sheet_import import import_rows, read_sheet

FIRST_NAMES = ["Ann", "Boris", "Carl", "Dina", "Emil", "Fay", "Gleb", "Hana"]


@pytest.mark.parametrize("seed", range(10))
def test_an_id_stays_with_one_person_through_renames_and_namesakes(tmp_path, seed):
    rng, owners, previous = random.Random(seed), {}, {}
    for _ in range(5):
        people = rng.sample(range(len(FIRST_NAMES)), 5)
        labels = rng.sample([f"Directory {number}" for number in range(6)], 5)
        records = [  # everyone has copied the same answer
            build_record(label, f"{FIRST_NAMES[person]} Lee", variant=person)
            for person, label in zip(people, labels, strict=True)
        ]
        for person, id in zip(people, store_class(tmp_path, records).values(), strict=True):
            assert owners.setdefault(id, person) == person
            assert previous.setdefault(person, id) == id


@pytest.mark.parametrize(
    ("later", "is_same"),
    [
        (build_record("Lee", "Ann Lee", 2, "New."), True),
        (build_record("Lee", "Энн Ли", 1), True),
        (build_record("Lee", "Bob Lee", 1, "New."), False),
        (build_record("Lee", "Bob Lee", 2), False),
        (build_record("Copier", "Bob Lee", 1), False),
    ],
    ids=["variant corrected", "name respelt", "namesake", "copying namesake", "copier"],
)
def test_only_the_same_person_keeps_an_id(tmp_path, later, is_same):
    (original_id,) = store_class(tmp_path, [build_record("Lee", "Ann Lee", 1)]).values()
    assert (store_class(tmp_path, [later])[later.name] == original_id) is is_same


@pytest.mark.parametrize("has_store", [True, False])
def test_another_class_is_refused_before_anything_is_written(tmp_path, has_store):
    out = tmp_path / "out"
    store_class(out, [build_record("Lee", "Ann Lee", 1), build_record("Roe", "Jo Roe", 2)])
    republish_results(out)
    if not has_store:
        shutil.rmtree(out / ".labcore")
    files = {"Lee/a.ipynb": NotebookBuilder("Bob Lee", 3), "Poe/a.ipynb": NotebookBuilder("Poe", 2)}
    before = {path: path.is_file() and path.read_bytes() for path in out.rglob("*")}
    with pytest.raises(ValueError, match="another class"):
        grade_class(write_files(tmp_path / "in", files), out, unconfined=True)
    assert {path: path.is_file() and path.read_bytes() for path in out.rglob("*")} == before


@pytest.mark.parametrize("has_store", [True, False])
def test_the_sheet_of_another_class_gives_a_namesake_no_mark(tmp_path, has_store):
    first, second = tmp_path / "a", tmp_path / "b"
    store_class(first, [build_record("Lee", "Ann Lee", 1)])
    republish_results(first)
    edit_sheet_row(first, "Lee", "conclusion", mark=1)
    namesake = build_record("Lee", "Bob Lee", 2)
    if has_store:
        store_class(second, [namesake])
        shutil.copy(first / "marking.xlsx", second)
        with pytest.raises(ValueError, match="other results"):
            republish_results(second)
        (second / "marking.xlsx").unlink()
    else:
        second.mkdir()
        with open_mark_store(second / ".labcore") as store:
            import_rows(store, read_sheet(first / "marking.xlsx"))
        store_class(second, [namesake])
    with open_mark_store(second / ".labcore") as store:
        row = score_class(store, FIRST_COURSE, store.read_students())[0]
    assert (row.record.signature, row.tasks[-1].points) == (namesake.signature, None)
