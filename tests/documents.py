"""Helpers for the tests of rendered documents."""

import shutil
import subprocess
from typing import NamedTuple

import browser
import pytest
from lxml import etree

from labcore.rendering.pandoc import find_pandoc


def _has_pandoc():
    try:
        return bool(find_pandoc())
    except ValueError:
        return False


requires_pandoc = pytest.mark.skipif(not _has_pandoc(), reason="PDF and DOCX need a recent pandoc")
requires_poppler = pytest.mark.skipif(
    not shutil.which("pdftotext"), reason="reading PDF needs poppler"
)
requires_libreoffice = pytest.mark.skipif(
    not shutil.which("soffice"), reason="rendering DOCX needs LibreOffice"
)


class Word(NamedTuple):
    """A word of a PDF page, with its bounding box in points from the top left corner."""

    text: str
    left: float
    top: float
    right: float
    bottom: float


def run_program(directory, *command):
    return subprocess.run(command, cwd=directory, capture_output=True, check=True).stdout.decode()


def print_docx(path):
    """Convert `path` with LibreOffice, and return the path of the PDF."""
    profile_option = f"-env:UserInstallation={(path.parent / 'profile').as_uri()}"
    run_program(path.parent, "soffice", profile_option, "--headless", "--convert-to", "pdf", path)
    return path.with_suffix(".pdf")


def print_html(path):
    """Print `path` with Chromium, and return the path of the PDF."""
    with browser.launch_chromium() as chrome:
        page = chrome.new_page()
        page.goto(path.as_uri())
        page.pdf(path=path.with_suffix(".pdf"), prefer_css_page_size=True, tagged=True)
    return path.with_suffix(".pdf")


def read_words(path):
    """Return a list of `Word` for each page of the PDF file `path`."""
    xml = run_program(path.parent, "pdftotext", "-bbox", "-enc", "UTF-8", path, "-")
    root = etree.fromstring(xml.encode(), etree.XMLParser(recover=True))
    keys = ("xMin", "yMin", "xMax", "yMax")
    return [
        [Word(word.text or "", *(float(word.get(key)) for key in keys)) for word in page]
        for page in root.iter("{*}page")
    ]


def count_figures(cells):
    outputs = [output for cell in cells for output in cell.get("outputs", [])]
    return sum("image/png" in output.get("data", {}) for output in outputs)
