"""The Russian report against GOST 7.32-2017, measured on the printed pages of each format."""

import base64
import io
import json
import re
from dataclasses import replace
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import docx
import nbformat
import pytest
import typst
from bs4 import BeautifulSoup
from documents import (
    print_docx,
    print_html,
    read_words,
    requires_libreoffice,
    requires_pandoc,
    requires_poppler,
    run_program,
)
from lxml import etree
from PIL import Image

from labcore.cli.report import prompt_title_details
from labcore.locale import format_text, use_language
from labcore.reports.lab_report import write_report
from labcore.reports.title_page import TITLE_FIELDS
from labcore.workbook.course import load_default_course
from labcore.workbook.locations import BLANK_EXERCISES
from labcore.workbook.results import ExerciseResult, Status, TaskResult

MM = 72 / 25.4  # points
LEFT, RIGHT, TOP, BOTTOM = 30 * MM, (210 - 15) * MM, 20 * MM, (297 - 20) * MM
CENTRE = (LEFT + RIGHT) / 2
DETAILS = {key: f"Поле{index}" for index, key in enumerate(TITLE_FIELDS)} | {"lab": "31"}
ANSWER = (
    f"Начало {'абв где ' * 300}\n\n![Схема.](attachment:a.png)\n\n| Мера |\n|---|\n| `код` |\n\n"
    "[ссылка](https://example.org)\n\n- пункт"
)
COURSE = load_default_course().select_exercises([1])


class PrintedReport(NamedTuple):
    path: object
    pdf_path: object
    pages: list


@pytest.fixture(autouse=True)
def russian():
    with use_language("ru"):
        yield


def build_result():
    exercise = COURSE.exercises[0]
    notebook = nbformat.read(BLANK_EXERCISES / f"{exercise.name}.ipynb", as_version=4)
    cell = next(cell for cell in notebook.cells if "<!-- answer: conclusion" in cell.source)
    cell.source = f"{cell.source.rpartition('\n')[0]}\n{ANSWER}"
    Image.new("L", (200, 100)).save(stream := io.BytesIO(), "png")
    cell.attachments = {"a.png": {"image/png": base64.b64encode(stream.getvalue()).decode()}}
    notebook.cells.append(nbformat.v4.new_code_cell("def f(): return 'строка'  # примечание"))
    results = {task.key: TaskResult(Status.NOT_STARTED) for task in exercise.tasks}
    return ExerciseResult(exercise, "Студент 01", 7, notebook, results)


def render_page(directory, results, course=COURSE):
    warnings = write_report(course, results, DETAILS, directory / "r.html")
    return BeautifulSoup((directory / "r.html").read_bytes(), "html.parser"), warnings


@pytest.fixture(
    scope="module",
    params=[
        pytest.param("pdf", marks=[requires_poppler, requires_pandoc]),
        pytest.param("docx", marks=[requires_poppler, requires_pandoc, requires_libreoffice]),
        pytest.param("html", marks=requires_poppler),
    ],
)
def report(request, tmp_path_factory):
    path = tmp_path_factory.mktemp("gost") / f"report.{request.param}"
    with use_language("ru"), pytest.MonkeyPatch.context() as patch:
        # As on a machine with no fonts installed.
        patch.setattr(typst, "compile", partial(typst.compile, ignore_system_fonts=True))
        write_report(COURSE, [build_result()], DETAILS, path)
    pdf_path = {"docx": print_docx, "html": print_html}.get(request.param, lambda p: p)(path)
    return PrintedReport(path, pdf_path, read_words(pdf_path))


def find_line(report, text):
    """Return the page index and the words of the last line that equals `text`."""
    for index, page in reversed(list(enumerate(report.pages))):
        for first in page:
            line = [word for word in page if abs(word.bottom - first.bottom) < 3]
            if [word.text for word in line] == text.split():
                return index, line
    pytest.fail(f"No line equals {text!r}.")


def read_layout(report):
    command = ("pdftohtml", "-xml", "-zoom", "1", "-stdout", "-q", report.pdf_path)
    xml = run_program(report.path.parent, *command)
    return etree.fromstring(xml.encode(), etree.XMLParser(recover=True))


def test_page_size_and_margins(report):
    info = run_program(report.path.parent, "pdfinfo", report.pdf_path)
    size = re.search(r"Page size: +([\d.]+) x ([\d.]+)", info).groups()
    assert list(map(float, size)) == pytest.approx([210 * MM, 297 * MM], abs=1)
    words = [word for page in report.pages for word in page if not word.text.isdigit()]
    assert min(word.left for word in words) == pytest.approx(LEFT, abs=1)
    assert max(word.right for word in words) == pytest.approx(RIGHT, abs=1)
    # A word's box includes the font's ascent and descent, and excludes the line spacing.
    assert min(word.top for word in words) == pytest.approx(TOP, abs=4)
    assert BOTTOM - 12 < max(word.bottom for word in words) < BOTTOM + 4


def test_type_is_black_times_of_12_points(report):
    layout = read_layout(report)
    fonts = {font.get("id"): font.attrib for font in layout.iter("fontspec")}
    texts = [("".join(text.itertext()), fonts[text.get("font")]) for text in layout.iter("text")]
    assert {font["color"] for _, font in texts} == {"#000000"}
    # Shorter texts include a formula's subscripts.
    assert min(int(font["size"]) for text, font in texts if re.search(r"\w{4}", text)) == 12
    (family,) = {font["family"] for text, font in texts if "абв" in text}
    assert re.search("Times|LiberationSerif|STIXGeneral", family)


def test_line_spacing_and_first_line_indent(report):
    page = next(page for page in report.pages if any(word.text == "Начало" for word in page))
    first = next(word for word in page if word.text == "Начало")
    assert first.left == pytest.approx(LEFT + 12.5 * MM, abs=1)
    tops = sorted({word.top for word in page if word.text == "абв"})
    assert len(tops) > 10
    for upper, lower in pairwise(tops):  # single spacing of Times is 1.15 em
        assert lower - upper == pytest.approx(1.5 * 1.15 * 12, abs=0.7)


def test_pages_after_the_first_are_numbered_at_the_foot(report):
    footers = [[word for word in page if word.top > BOTTOM] for page in report.pages]
    expected = [[], *([str(number)] for number in range(2, len(footers) + 1))]
    assert [[word.text for word in footer] for footer in footers] == expected
    for (word,) in footers[1:]:
        assert (word.left + word.right) / 2 == pytest.approx(CENTRE, abs=1)


def test_document_language(report):
    if report.path.suffix == ".docx":
        styles = docx.Document(report.path).styles.element
        assert styles.xpath("w:docDefaults//w:lang/@w:val") == ["ru-RU"]
    else:
        assert re.search(rb"/Lang ?\(ru\)", report.pdf_path.read_bytes())


def test_title_page_has_every_field(report):
    words = {word.text: word for word in report.pages[0]}
    assert all(any(value in text for text in words) for value in [*DETAILS.values(), "7"])
    assert sum("____" in word.text for word in report.pages[0]) == 2
    assert words[DETAILS["year"]].bottom > BOTTOM - 20
    assert find_line(report, format_text("Contents").upper())[0] == 1


@pytest.mark.parametrize(
    ("lab", "cover_title", "metadata_title"),
    [
        ("3", "№ 3", "Лабораторная работа № 3"),
        ("Лабораторная работа №3", "№ 3", "Лабораторная работа № 3"),
        ("Laboratory work 3. PCA", "№ 3. PCA", "Лабораторная работа № 3. PCA"),
        ("3D-облака", "3D-облака", "3D-облака"),
    ],
)
def test_title_page_names_the_lab_once(tmp_path, lab, cover_title, metadata_title):
    details = {"lab": lab, "instructor": "Фамилия И. О."}
    write_report(COURSE, [build_result()], details, tmp_path / "r.html")
    page = BeautifulSoup((tmp_path / "r.html").read_bytes(), "html.parser")
    assert page.select_one(".cover-title p").text == cover_title
    assert page.title.text.startswith(f"{metadata_title} · ")
    assert "И.\N{NO-BREAK SPACE}О." in page.select_one(".cover-people").text


def test_list_marker_is_a_dash(report):
    find_line(report, "– пункт")


def test_figure_caption_is_centred_below(report):
    caption = format_text("Figure {number}. {caption}", number=1, caption="Схема")
    page_index, line = find_line(report, caption)
    assert (line[0].left + line[-1].right) / 2 == pytest.approx(CENTRE, abs=2)
    (image,) = read_layout(report).findall("page")[page_index].iter("image")
    assert 0 < line[0].bottom - int(image.get("top")) - int(image.get("height")) < 35


def test_table_caption_is_at_the_left_above(report):
    caption = format_text("Table {number}. {caption}", number=3, caption=format_text("Conclusions"))
    (page_index, line), (header_page_index, header) = (
        find_line(report, text) for text in (caption, "Мера")
    )
    assert line[0].left == pytest.approx(LEFT, abs=1.5)
    assert page_index == header_page_index and 0 < header[0].top - line[0].top < 35


def test_sections_start_pages_in_order(report):
    titles = [
        format_text(title).upper()
        for title in ("Contents", "Aim", "The work", "Conclusions", "List of sources")
    ]
    indices, lines = zip(*(find_line(report, title) for title in titles), strict=True)
    assert list(indices) == sorted(set(indices))
    for title, index, line in zip(titles, indices, lines, strict=True):
        assert line[0].top < TOP + 10
        assert (line[0].left + line[-1].right) / 2 == pytest.approx(CENTRE, abs=2)
        if index > 1 and report.path.suffix != ".html":  # a browser cannot number the contents
            command = ("pdftotext", "-layout", "-f", "2", "-l", "2", report.pdf_path, "-")
            contents = run_program(report.path.parent, *command)
            assert re.search(rf"{title.replace(' ', ' +')}[. \u2060]+{index + 1}\b", contents)


def test_conclusion_appears_once_and_each_source_is_cited(tmp_path):
    page, _ = render_page(tmp_path, [build_result()])
    assert page.text.count("Начало") == 1
    heading = page.find(string=re.compile("Начало")).find_previous("h1")
    assert heading.text == format_text("Conclusions").upper()
    sources = page.select("h1")[-1].find_all_next("p")
    assert [source.text[0] for source in sources] == re.findall(r"\[(\d)\]", page.text)
    assert "Forina" in sources[-1].text and "Fisher R." not in page.text


def test_conclusion_of_missing_notebook_is_unfinished(tmp_path):
    _, warnings = render_page(tmp_path, [])
    expected = ["no_variant", "notebook_missing", "answer_missing"]
    assert [warning.reason.id for warning in warnings] == expected


def test_another_language_gets_the_plain_style(tmp_path):
    with use_language("el"):
        page, _ = render_page(tmp_path, [build_result()])
    assert page.html["lang"] == "el"
    assert not page.select(".structural") and "GOST" not in page.style.text


@pytest.mark.parametrize(("language", "skipped"), [("ru", []), ("en", ["ministry", "discipline"])])
def test_only_missing_title_fields_are_prompted(language, skipped, tmp_path, monkeypatch):
    course = replace(COURSE, title=frozendict(city="Город", institution=""))
    monkeypatch.setattr("builtins.input", lambda _: "typed")
    with use_language(language):
        prompt_title_details(course, tmp_path)
    stored = json.loads((tmp_path / "labcore.json").read_text())
    assert stored.keys() - {"format"} == TITLE_FIELDS.keys() - {*course.title, *skipped}
