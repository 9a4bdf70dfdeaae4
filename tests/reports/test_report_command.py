"""`labcore report`, from a run of a workspace whose course has its own points, title and data."""

import io

import pytest
from bs4 import BeautifulSoup
from courses import generate_values, run_labcore, start_workspace, write_course
from nbformat.v4 import new_code_cell

from labcore.workbook.notebook_io import read_notebook
from labcore.workbook.pair_sync import save_pair

COURSE = """
exercises = [1]
[title]
institution = "Example University"
[points.01]
centre = 7.5
"""
PLOT = "figure, ax = plt.subplots(1, 2, layout='constrained')\nax[0].set_ylabel('y')\n"
FIGURE_COUNTS = {
    f"{PLOT}figure": 1,
    f"%matplotlib inline\n{PLOT}figure": 1,
    f"{PLOT}plt.show()\nfigure": 1,
    f"{PLOT}{PLOT}figure": 2,
    f"old = figure\n{PLOT}old": 2,
}


@pytest.fixture(scope="module")
def page(tmp_path_factory):
    directory = tmp_path_factory.mktemp("course")
    start_workspace(directory / "lab", write_course(directory, COURSE, [7]))
    path = directory / "lab/exercises/01_principal_factors.ipynb"
    notebook = read_notebook(path)
    path.with_name("helpers.py").write_text("import warnings\nwarnings.warn('from a module')")
    notebook.cells += map(new_code_cell, [*FIGURE_COUNTS, "import helpers"])
    save_pair(notebook, path)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("sys.stdin", io.StringIO("Typed department\n"))
        assert run_labcore("report", directory / "lab") == 0
    return BeautifulSoup((directory / "lab/report.html").read_bytes(), "html.parser")


def test_each_figure_appears_once(page):
    assert len(page.select("figure")) == sum(FIGURE_COUNTS.values())


def test_warning_has_no_path(page):
    assert page.select(".text-output")[-1].text.strip().startswith("UserWarning: from a module")


def test_report_follows_the_course(page):
    cover = page.select_one(".cover").text
    assert "Example University" in cover and "Typed department" in cover
    assert [h.text[0] for h in page.select("h1") if h.text[0].isdigit()] == ["1"]
    assert f"{generate_values(7)[0, 0]:.2f}" in page.table.text
    assert page.select("table")[-1].select_one("td:last-child").text == "0 / 7.5"
