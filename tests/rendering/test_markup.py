"""Untrusted Markdown: formulas are converted, no text is lost, and no content is active."""

import base64
import html
import io
import re

import pytest
from bs4 import BeautifulSoup
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from labcore.rendering.markup import MAX_MARKDOWN_LENGTH, RenderContext, render_markdown


def render_page(text, attachments=None):
    return BeautifulSoup(render_markdown(text, attachments), "html.parser")


def extract_tex(text):
    return [
        re.sub(r"\s", "", annotation.text)
        for annotation in render_page(text).select("math annotation")
    ]


def encode_image(image_format, size=(40, 20)):
    Image.new("RGB", size, "teal").save(stream := io.BytesIO(), image_format)
    return base64.b64encode(stream.getvalue()).decode()


@pytest.mark.parametrize(
    ("source", "tex"),
    [
        ("so $ x $ is", "x"),
        (r"\(a_1 * b_1 * c\)", "a_1*b_1*c"),
        (r"\\[x^2\\]", "x^2"),
        (r"so \[x^2\] is", "x^2"),
        (r"so \begin{align} a&=b \end{align} is", r"\begin{aligned}a&=b\end{aligned}"),
        ("text\n$$\na\n+ b\n=\nc\n$$", "a+b=c"),
        ("> $$a\n> = b$$", "a=b"),
        ("| h |\n|---|\n| $|x|$ |", "|x|"),
        (r"\begin{align} a&=b \\ c&=d \\ \end{align}", r"\begin{aligned}a&=b\\c&=d\end{aligned}"),
        (r"\begin{eqnarray*} a &=& b \end{eqnarray*}", r"\begin{aligned}a&=b\end{aligned}"),
        (r"\begin{equation} a \label{e} \tag{2} \end{equation}", r"a\qquad\text{(2)}"),
        (r"$$a \\ b$$", r"\begin{gathered}a\\b\end{gathered}"),
        (r"$\|x\| \left\|y\right\|$", r"\lVertx\rVert\left\|y\right\|"),
        ("$q = 85% + 1$", r"q=85\%+1"),
        ("$S_{вн}$", r"S_{{\text{вн}}}"),
        ("$x̄₁²$", r"\bar{x}_{1}^{2}"),
        (r"$$\text{if $x>0$}$$", r"\text{if}{x>0}\text{}"),
        (r"$\newcommand{\R}[1]{\mathbb R^{#1}}$ and $\R k$", r"{\mathbbR^{k}}"),
        (r"$\DeclareMathOperator{\tr}{tr} \tr A$", r"{\operatorname{tr}}A"),
    ],
)  # fmt: skip
def test_formula_is_normalized(source, tex):
    assert extract_tex(source) == [tex]


@pytest.mark.parametrize(
    "source", ["`$x$`", "```\n$x$\n```", "    $x$", r"\$x\$", "$5 and $6", r"\[1\]", "$a\n\nb$"]
)
def test_literal_delimiters_are_not_formulas(source):
    assert not extract_tex(source)
    assert render_page(source).text.count("$") == source.count("$")


@pytest.mark.parametrize(
    "source",
    [
        r"$\frac{1}{x$",
        r"$\nosuch x$",
        r"$\href{javascript:alert(1)}{x}$",
        r"$\def\a#1{\a{#1#1}}\a x$",
        "$" + "{" * 500 + "x" + "}" * 500 + "$",
    ],
    ids=["unclosed", "unknown", "link", "recursive macro", "too deep"],
)
def test_invalid_formula_shows_source_and_warns(source):
    context = RenderContext()
    assert html.escape(source) in render_markdown(source, context=context)
    assert [warning.id for warning in context.warnings] == ["invalid_formula"]


def test_long_formula_is_broken_into_lines_with_every_term():
    page = render_page("$$y = " + " + ".join(f"a_{{{i}}} x" for i in range(40)) + "$$")
    assert len(page.select("mtr")) > 2
    assert [number.text for number in page.select("mn")] == [str(i) for i in range(40)]


FRAGMENTS = [
    *"$`*_[]()<>\"'\\{}|!#\n ",
    *["<script>", "<img src=x onerror=y>", "](javascript:a)", "](http://a.b/", "![", "$x$"],
    *[r"\text{", r"\color{", "```", "&#xE000;0&#xE001;", "\ue0000\ue001", "%EE%80%800%EE%80%81"],
]


@settings(max_examples=300, derandomize=True, deadline=None, database=None)
@given(st.lists(st.sampled_from(FRAGMENTS), max_size=15).map("".join))
def test_no_text_becomes_active_content(text):
    for tag in render_page(text).find_all():
        assert tag.name not in ("script", "img", "style", "iframe")
        assert not [name for name in tag.attrs if name.startswith("on") or name == "src"]
        assert tag.get("href", "http://").startswith("http://")


@pytest.mark.parametrize(
    "source",
    [
        "<script>alert(1)</script>",
        "a <!-- note --> b",
        "[x](javascript:alert(1))",
        "[1]: Fisher",
        "a<b and c>d",
    ],
)
def test_html_stays_text(source):
    assert render_page(source).text.strip() == source


def test_only_http_urls_become_links():
    page = render_page("[a](https://example.org) [b](file.txt) [c](//host/x)")
    assert [link["href"] for link in page.select("a")] == ["https://example.org"]
    assert "b (file.txt)" in page.text


def test_heading_becomes_bold_paragraph():
    assert render_page("# Title").select_one("p strong").text == "Title"


@pytest.mark.parametrize("image_format", ["png", "jpeg", "gif", "webp"])
@pytest.mark.parametrize(
    "source", ["![](<attachment:мой 1>)", '<img src="attachment:мой 1" width=9>']
)
def test_attached_image_is_embedded(image_format, source):
    data_url = render_page(
        source, {"мой 1": {f"image/{image_format}": encode_image(image_format)}}
    ).img["src"]
    image = Image.open(io.BytesIO(base64.b64decode(data_url.partition(",")[2])))
    assert (image.size, image.format) == ((40, 20), "JPEG" if image_format == "jpeg" else "PNG")


@pytest.mark.parametrize("url", ["https://example.org/a.png", "a.png", "attachment:truncated"])
def test_external_or_truncated_image_is_named_but_not_loaded(url):
    page = render_page(f"![plot]({url})", {"truncated": {"image/png": encode_image("png")[:60]}})
    assert not page.img
    assert f"plot {url}" in page.text


def test_text_above_length_limit_is_verbatim():
    text = "<$x$" * MAX_MARKDOWN_LENGTH
    assert render_page(text).pre.text == text
