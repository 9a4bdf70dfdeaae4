"""One document of edge cases, exported to each format and read back."""

import base64
import errno
import io
import re
import sys
import zipfile
from pathlib import Path

import docx
import pandas as pd
import pytest
from bs4 import BeautifulSoup
from documents import requires_pandoc, requires_poppler, run_program
from PIL import Image

from labcore.rendering import pandoc
from labcore.rendering.document import Document
from labcore.rendering.export import export_document, validate_output_path
from labcore.rendering.page_style import STYLE_DIRECTORY
from labcore.reports.cells import add_cell

EXPECTED_TEXTS = [
    "объяснённой дисперсии",
    "η διακύμανση",
    "ошибка",
    "иначе",
    r"$\frac{1}{BROKEN$",
    '<script>alert("HTML")</script>',
    "<!-- COMMENT -->",
    '#read("secret.txt") #pagebreak() @label <label>',
    r"\input{secret} \newpage // slashes /* stars */ ] = end",
    '#panic("RAW")',
    "https://example.org/a.png",
    "1000.014",
    "[1]: Fisher",
    "ABCDEFGHIJ" * 11 + "END",
    "ValueError: <b>",
    "880 lines left out",
    "123.25",
]


def remove_whitespace(text):
    return re.sub(r"[\s\u200b]", "", text)


def assert_contains_expected_texts(text):
    assert [
        expected
        for expected in EXPECTED_TEXTS
        if remove_whitespace(expected) not in remove_whitespace(text)
    ] == []


@pytest.fixture(scope="module")
def document():
    Image.radial_gradient("L").save(stream := io.BytesIO(), "png")
    attachments = {"image.png": {"image/png": base64.b64encode(stream.getvalue()).decode()}}
    document = Document('A "title" #with <marks>', "Студент 01")
    document.add_contents()
    document.add_heading(1, "Answer")
    document.add_markdown(Path(__file__).with_name("edge_cases.md").read_text(), attachments)
    table = pd.DataFrame({"mass": [123.25]}).to_html() + "<img src='a.png'><script>x</script>"
    outputs = [
        {"output_type": "stream", "text": "\x1b[31mred\0\n" * 1000},
        {"output_type": "execute_result", "data": {"text/html": table, "text/plain": ""}},
        {"output_type": "error", "ename": "ValueError", "evalue": "<b>"},
    ]
    add_cell(document, {"cell_type": "code", "source": "x = '```'", "outputs": outputs}, "")
    return document


def test_html_is_one_file(document, tmp_path):
    assert export_document(document, tmp_path / "new directory" / "r.HTML") == []
    page = BeautifulSoup((tmp_path / "new directory" / "r.HTML").read_bytes(), "html.parser")
    assert_contains_expected_texts(page.body.text)
    assert not page.select("script, link")
    assert [tag["src"][:15] for tag in page.select("[src]")] == ["data:image/png;"]
    assert "url(" not in page.style.text


@requires_pandoc
@requires_poppler
def test_pdf_has_all_content_within_margins(document, tmp_path):
    assert export_document(document, tmp_path / "r.pdf") == []
    text = run_program(tmp_path, "pdftotext", "-raw", "-enc", "UTF-8", "r.pdf", "-")
    assert_contains_expected_texts(text)
    assert "𝑊=(𝑛1−𝑘)Σ1" in remove_whitespace(text)
    assert "‖𝑥‖" in remove_whitespace(text)
    assert (
        len(re.findall(r"image +256 +256", run_program(tmp_path, "pdfimages", "-list", "r.pdf")))
        == 1
    )
    right_edges = re.findall(
        r'xMax="([\d.]+)"', run_program(tmp_path, "pdftotext", "-bbox", "r.pdf", "-")
    )
    assert max(map(float, right_edges)) < (210 - 18) * 72 / 25.4


@requires_pandoc
def test_docx_has_all_content_and_native_formulas(document, tmp_path):
    assert export_document(document, tmp_path / "r.docx") == []
    file = docx.Document(tmp_path / "r.docx")
    body = file.element.body
    assert_contains_expected_texts("".join(body.xpath(".//w:t/text() | .//m:t/text()")))
    assert len(body.xpath(".//m:oMath")) == document.render_html().count("<math")
    assert len(file.inline_shapes) == 1
    assert round(file.sections[0].page_width.mm) == 210
    (anchor,) = body.xpath(".//w:hyperlink/@w:anchor")
    assert anchor in body.xpath(".//w:bookmarkStart/@w:name")
    # LibreOffice would show these signs as errors, were they not marked as text.
    assert not body.xpath(".//m:r[not(m:rPr/m:nor)][m:t = '|' or m:t = '&']")
    assert body.xpath(".//m:sub/m:r[m:rPr/m:nor][m:t = '+']")


@requires_pandoc
def test_symbols_that_typst_has_renamed_are_set(tmp_path):
    document = Document("Title")
    for tex in (r"\cap", r"\otimes", r"\oplus", r"\odot", r"\bigcap", r"\hbar", r"\partial"):
        document.add_markdown(f"$a {tex} b$ and $\\langle a, b \\rangle$")
    assert export_document(document, tmp_path / "r.pdf") == []


@pytest.mark.skipif(sys.platform == "win32", reason="the mock is a shell script")
@pytest.mark.parametrize("version", ["3.6", "3.9.0.2"])
def test_pandoc_that_writes_removed_symbols_is_rejected(version, monkeypatch, tmp_path):
    (tmp_path / "pandoc").write_text(f"#!/bin/sh\necho pandoc {version}")
    (tmp_path / "pandoc").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(sys, "prefix", str(tmp_path))
    with pytest.raises(ValueError, match=r"3\.10 or later"):
        validate_output_path(Path("report.pdf"))


@requires_pandoc
def test_formula_unsupported_by_pandoc_shows_source():
    formula = r"<math><nosuch/><annotation encoding='application/x-tex'>\odd</annotation></math>"
    html, warnings = pandoc.replace_unsupported_formulas(f"<p>{formula}</p>")
    assert html == r"<p><code>$\odd$</code></p>"
    assert [warning.id for warning in warnings] == ["unsupported_formula"]


@requires_pandoc
def test_docx_is_replaced_unless_edited(tmp_path):
    path = tmp_path / "r.docx"
    export_document(Document("first"), path)
    export_document(Document("second"), path)
    edited = docx.Document(path)
    assert edited.core_properties.title == "second"
    edited.core_properties.last_modified_by = "Student 01"
    edited.save(path)
    with pytest.raises(ValueError, match="lose the changes"):
        export_document(Document("third"), path)
    assert b"second" in zipfile.Path(path, "docProps/core.xml").read_bytes()


def test_unknown_suffix_is_rejected():
    with pytest.raises(ValueError, match=r"\.html, \.pdf or \.docx"):
        validate_output_path(Path("report.doc"))


def test_missing_pandoc_is_reported(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(sys, "prefix", str(tmp_path))
    validate_output_path(Path("report.html"))
    with pytest.raises(ValueError, match="not found.*conda install -c conda-forge pandoc"):
        validate_output_path(Path("report.pdf"))


@requires_pandoc
def test_outdated_pandoc_is_reported(monkeypatch):
    monkeypatch.setattr(pandoc, "MIN_VERSION", (99, 0))
    with pytest.raises(ValueError, match="99.0 or later"):
        validate_output_path(Path("report.docx"))


@requires_pandoc
@pytest.mark.parametrize("has_cover", [False, True])
def test_docx_page_setup_and_fields(has_cover, tmp_path):
    document = Document("Title", "Author")
    document.has_cover = has_cover
    if has_cover:
        document.add_contents()
    document.add_heading(1, "First")
    export_document(document, tmp_path / "r.docx")
    file = docx.Document(tmp_path / "r.docx")
    (section,) = file.sections
    assert section.different_first_page_header_footer == has_cover
    assert b'w:instr="PAGE"' in section.footer.part.blob
    assert file.core_properties.author == "Author"
    anchors = file.element.xpath(".//w:hyperlink/@w:anchor")
    assert len(anchors) == len(file.settings.element.xpath("w:updateFields")) == has_cover
    fields = file.element.xpath(".//w:fldSimple/@w:instr")
    assert fields == [f"PAGEREF {anchor} \\h" for anchor in anchors]
    assert bool(file.paragraphs[-1].paragraph_format.page_break_before) == has_cover


@requires_pandoc
def test_docx_uses_reference_styles_and_tables_fit(document, tmp_path):
    export_document(document, tmp_path / "r.docx")
    file = docx.Document(tmp_path / "r.docx")
    reference = (STYLE_DIRECTORY / "reference/word/styles.xml").read_text()
    defined_ids = set(re.findall(r'w:styleId="([^"]+)"', reference))
    assert set(file.element.xpath(".//w:pStyle/@w:val")) <= defined_ids
    assert file.styles["Heading 1"].font.size.pt == 16
    widths = [sum(column.width.mm for column in table.columns) for table in file.tables]
    assert max(widths) == pytest.approx(165, abs=0.2)
    font_sizes = [table.cell(1, 1).paragraphs[0].style.font.size.pt for table in file.tables]
    assert font_sizes == [10, 6.5, 10]


@requires_pandoc
def test_docx_column_widths_account_for_merged_cells(tmp_path):
    document = Document("Title")
    rows = f'<tr><td colspan="2">a</td><td>{"b" * 20}</td></tr><tr>{"<td>c</td>" * 3}</tr>'
    document.add_html(f"<table>{rows}</table>")
    export_document(document, tmp_path / "r.docx")
    (table,) = docx.Document(tmp_path / "r.docx").tables
    first, second, third = (column.width for column in table.columns)
    assert first == second < third / 5


def test_permission_error_keeps_previous_file(monkeypatch, tmp_path):
    def deny_replace(*_):
        raise PermissionError(errno.EACCES, "denied")

    output = tmp_path / "r.html"
    output.write_text("previous")
    monkeypatch.setattr(Path, "replace", deny_replace)
    with pytest.raises(ValueError, match=re.escape(str(output))):
        export_document(Document("Title"), output)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["previous"]
