"""DOCX as LibreOffice renders it, and HTML as Chromium prints it."""

import re

import pandas as pd
import pytest
from documents import (
    print_docx,
    print_html,
    read_words,
    requires_libreoffice,
    requires_pandoc,
    requires_poppler,
    run_program,
)

from labcore import load_dataset
from labcore.rendering.document import Document
from labcore.rendering.export import export_document
from labcore.reports.cells import add_cell

pytestmark = requires_poppler
INCOMPLETE_FORMULAS = [
    r"\lim_{n}",
    r"\begin{pmatrix} 1 & \\ & 2 \end{pmatrix}",
    r"\begin{aligned} a &= b + \\ &{} + c \\ & \end{aligned}",
    r"x = {}",
    r"{} = x",
    r"{}^T",
    r"\frac{}{2}",
    " = ".join(f"a_{{{index}}} x" for index in range(30)),  # is broken into lines
]


@pytest.fixture(scope="module")
def docx_pdf(tmp_path_factory):
    document = Document("Title")
    document.add_markdown(r"$\bar x$ $\bar{Y}$ $z̄$")
    document.add_markdown(r"\begin{align} w &= 111 + 2 + 3 + 4 + 5 \\ v &= 777 \end{align}")
    document.add_markdown("\n\n".join(f"$${tex}$$" for tex in INCOMPLETE_FORMULAS))
    document.add_markdown("| header |\n|---|\n| `code` text |")
    path = tmp_path_factory.mktemp("docx") / "r.docx"
    assert export_document(document, path) == []
    return print_docx(path)


@requires_pandoc
@requires_libreoffice
class TestLibreOffice:
    def test_bar_is_not_an_acute_accent(self, docx_pdf):
        text = "".join(word.text for word in read_words(docx_pdf)[0])
        assert set("xYz") <= set(text)
        assert not set("´\u0301") & set(text)

    def test_no_formula_has_an_error_mark(self, docx_pdf):
        text = "".join(word.text for page in read_words(docx_pdf) for word in page)
        assert "lim" in text and "29" in text
        assert not set("¿❑") & set(text)

    def test_lines_of_align_are_aligned(self, docx_pdf):
        words = read_words(docx_pdf)[0]
        first, second = (next(w for w in words if text in w.text) for text in ("111", "777"))
        assert first.top < second.top
        assert first.left == pytest.approx(second.left, abs=1)

    def test_code_keeps_its_font_in_tables(self, docx_pdf):
        fonts = run_program(docx_pdf.parent, "pdffonts", docx_pdf)
        assert re.search("Mono|Courier", fonts)
        assert re.search("Serif|Times", fonts)


def test_printed_html_breaks_no_name_within_a_word(tmp_path):
    document = Document("Title")
    wine = load_dataset("wine").head(2)
    names = pd.DataFrame([[1.5] * 8], columns=[f"measurement{letter}" for letter in "abcdefgh"])
    for frame in (wine, names):
        data = {"text/html": frame.to_html(), "text/plain": ""}
        outputs = [{"output_type": "display_data", "data": data}]
        add_cell(document, {"cell_type": "code", "source": "x", "outputs": outputs}, "")
    document.add_markdown(f"| a | b |\n|---|---|\n| `LinearDiscriminant` | {'word ' * 90} |")
    export_document(document, tmp_path / "r.html")
    (words,) = read_words(print_html(tmp_path / "r.html"))
    printed = {part for word in words for part in word.text.split("_")}
    expected = {part for name in [*wine, *names, "LinearDiscriminant"] for part in name.split("_")}
    assert expected <= printed
    assert max(word.right for word in words) < (210 - 20) * 72 / 25.4
