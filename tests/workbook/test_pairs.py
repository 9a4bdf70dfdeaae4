"""Which half of a pair counts, and what a sync keeps."""

import os
import shutil
import zipfile
from pathlib import Path

import nbformat
import pytest

from labcore.workbook.course import load_default_course
from labcore.workbook.pair_selection import select_half
from labcore.workbook.pair_sync import is_paired, record_pairs, save_pair, sync_pair
from labcore.workbook.parsing import find_further_cells
from labcore.workbook.workspace import save_settings, write_exercise

COURSE = load_default_course()
EXERCISE = COURSE.get_exercise(3)
RELEASED = Path(__file__).parents[1] / "released/340089e.zip"
OTHER_SUFFIX = {".py": ".ipynb", ".ipynb": ".py"}
each_suffix = pytest.mark.parametrize("suffix", OTHER_SUFFIX)


def create_pair(directory):
    save_settings(directory, {})
    path = directory / "exercises/03_simulation.ipynb"
    write_exercise(COURSE, EXERCISE, path, "Student 01", 7)
    return path


def edit_half(path, old, new, mtime=1e9):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new, 1))
    os.utime(path, (mtime, mtime))


@pytest.fixture
def path(tmp_path):
    """A pair whose halves agree, with one task begun."""
    path = create_pair(tmp_path)
    edit_half(path, "return ...", "return first_try")
    sync_pair(path)
    shutil.rmtree(tmp_path / "backups")
    return path


@each_suffix
@pytest.mark.parametrize("mtime", [1e9, 2e9])
def test_edited_half_counts_at_any_date_and_from_the_two_files_alone(path, suffix, mtime):
    edit_half(path.with_suffix(suffix), "first_try", "second_try", mtime)
    shutil.rmtree(path.parents[1] / ".labcore")
    selection = select_half(path)
    assert (selection.path.suffix, selection.is_conflict) == (suffix, False)
    sync_pair(path)
    assert select_half(path).is_in_sync
    assert "second_try" in path.with_suffix(OTHER_SUFFIX[suffix]).read_text()


@each_suffix
def test_half_that_was_replaced_with_its_stamp_counts(path, tmp_path, suffix):
    other = create_pair(tmp_path / "other_computer")
    edit_half(other, "return ...", "return copied")
    sync_pair(other)
    shutil.copy(other.with_suffix(suffix), path.with_suffix(suffix))
    selection = select_half(path)
    assert (selection.path.suffix, selection.is_conflict) == (suffix, False)
    sync_pair(path)
    assert "first_try" in next(tmp_path.glob("backups/*")).read_text()


def test_record_of_another_computer_does_not_revert_its_notebook(path, monkeypatch):
    old_script = path.with_suffix(".py").read_bytes()
    with monkeypatch.context() as patch:
        patch.setattr("platform.node", lambda: "other computer")
        edit_half(path, "first_try", "second_try")
        sync_pair(path)
    path.with_suffix(".py").write_bytes(old_script)  # the drive has not yet synced the script
    selection = select_half(path)
    assert (selection.path, selection.is_conflict) == (path, False)


@each_suffix
def test_blank_never_replaces_work(path, tmp_path, suffix):
    shutil.copy(create_pair(tmp_path / "new").with_suffix(suffix), path.with_suffix(suffix))
    assert select_half(path).path.suffix == OTHER_SUFFIX[suffix]


def test_conflict_keeps_both_versions_and_its_note_is_not_the_students_text(path, tmp_path):
    edit_half(path, "first_try", "in_notebook")
    edit_half(path.with_suffix(".py"), "first_try", "in_script", 2e9)
    assert select_half(path).problem.id == "versions_differ"
    notebook = sync_pair(path)
    [backup] = tmp_path.glob("backups/*")
    assert "in_script" in backup.read_text() and "in_notebook" in path.read_text()
    assert backup.name in notebook.cells[0].source
    assert find_further_cells(select_half(path).notebook, EXERCISE) == []


def test_truncated_notebook_is_backed_up_and_rebuilt_from_the_script(path, tmp_path):
    path.write_bytes(truncated := path.read_bytes()[:500])
    assert select_half(path).is_conflict
    sync_pair(path)
    assert "first_try" in path.read_text()
    assert [backup.read_bytes() for backup in tmp_path.glob("backups/*")] == [truncated]


def test_script_edit_keeps_outputs_and_pasted_images(path):
    notebook = sync_pair(path)
    notebook.cells[0].attachments = {"a.png": {"image/png": "AAAA"}}
    notebook.cells[1].outputs = [nbformat.v4.new_output("stream", text="printed")]
    save_pair(notebook, path)
    edit_half(path.with_suffix(".py"), "first_try", "second_try")
    cells = sync_pair(path).cells
    assert cells[0].attachments and cells[1].outputs[0].text == "printed"


@each_suffix
def test_workspace_of_format1_is_decided_by_content(tmp_path, suffix):
    with zipfile.ZipFile(RELEASED) as archive:
        archive.extractall(tmp_path)
    half = (tmp_path / "my-lab/exercises/03_simulation").with_suffix(suffix)
    edit_half(half, "return ...", "return first_try")
    selection = select_half(half)
    assert (selection.path, selection.is_conflict) == (half, False)

    edit_half(half.with_suffix(OTHER_SUFFIX[suffix]), "return ...", "return first_try")
    record_pairs(half.parent)
    edit_half(half, "first_try", "second_try")
    selection = select_half(half)
    assert (selection.path, selection.is_conflict) == (half, False)


def test_module_and_notebook_that_only_share_a_name_are_not_a_pair(path):
    path.with_name("helpers.py").write_text("x = 1\n")
    nbformat.write(nbformat.v4.new_notebook(), path.with_name("helpers.ipynb"))
    assert is_paired(path) and not is_paired(path.with_name("helpers.ipynb"))


@pytest.mark.parametrize(
    "source",
    ["x = 1\n# %% title\ny = 2", "%%time\nx = 1", "# %matplotlib inline", "len?", "a = '''"],
)
def test_cell_that_a_script_cannot_hold_exactly_is_not_a_change(path, source):
    notebook = sync_pair(path)
    notebook.cells.insert(2, nbformat.v4.new_code_cell(source))
    save_pair(notebook, path)
    assert select_half(path).is_in_sync
    assert sync_pair(path).cells[2].source == source
    edit_half(path, "first_try", "second_try")
    selection = select_half(path)
    assert (selection.path, selection.is_conflict) == (path, False)
