"""The content of the handouts."""

import nbformat
import pytest
from documents import count_figures

from labcore.reports.handouts import build_handout, write_handouts
from labcore.workbook.locations import LESSONS

LESSON_NAMES = sorted(path.stem for path in LESSONS.glob("0*.py"))


@pytest.mark.parametrize("name", LESSON_NAMES)
def test_handout_has_every_figure_and_formula(name):
    path = LESSONS / f"{name}.ipynb"
    document = build_handout(path)
    assert document.pop_warnings() == []
    html = document.render_html()
    assert html.count("<figure>") == count_figures(nbformat.read(path, 4).cells)
    assert "&lt;details" not in html
    assert "labcore-alt" not in html


def test_each_lesson_is_written(tmp_path):
    paths = write_handouts(tmp_path / "handouts", ".html")
    assert [path.stem for path in paths] == LESSON_NAMES
    assert "1.2 Centring</h1>" in paths[1].read_text()


def test_nothing_is_written_if_one_output_path_is_invalid(tmp_path):
    (directory := tmp_path / f"{LESSON_NAMES[-1]}.html").mkdir()
    with pytest.raises(ValueError, match=directory.name):
        write_handouts(tmp_path, ".html")
    assert list(tmp_path.iterdir()) == [directory]
