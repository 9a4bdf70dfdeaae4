"""The intermediate document from which every output format is generated.

It is a small subset of HTML. A block's role is the class of its `<div>`, which `style/page.css`,
`style/page.typ` and `style/reference/` each map to a style, as do the files in `style/gost/`.
"""

import re
import textwrap
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from html import escape

from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from labcore.locale import Message, format_text, get_language
from labcore.rendering.markup import (
    Attachments,
    RenderContext,
    render_markdown,
    replace_unprintable,
)
from labcore.rendering.page_style import PageStyle
from labcore.workbook.inline_code import convert_backticks

MAX_LINES_KEPT_WITH_OUTPUT = 8
GOST_LINE_LENGTH = 64  # characters of a 12-point fixed-width font in 165 mm

# These match sanitised HTML only, in which a user's own < and " are escaped.
_TABLE_START = re.compile(r"<table>(?:\s*<caption>(.*?)</caption>)?", re.DOTALL)
_IMAGE = re.compile(r'<img src="[^"]*" alt="([^"]*)"[^>]*>')
_FILENAME = re.compile(r".*\.\w{3,4}")


def _render_text(text: str) -> str:
    return convert_backticks(replace_unprintable(text))


def _wrap_output_line(line: str) -> str:
    """Wrap `line` at spaces only. A word processor would also break it after a minus sign."""
    return textwrap.fill(line, GOST_LINE_LENGTH, subsequent_indent=" " * 7, break_on_hyphens=False)


class Document:
    """A builder of one document. Text arguments are plain text with code in backticks.

    Args:
        title: The title in the file's metadata.
        author: The author in the file's metadata.
        is_lesson: Whether Markdown headings stay headings.
        page_style: The layout. GOST also numbers every table and picture, and cites it in the text.

    Attributes:
        language: The language in which the document was created.
        has_cover: Whether the first page is a cover, which has no page number.
    """

    def __init__(
        self,
        title: str,
        author: str = "",
        is_lesson: bool = False,
        page_style: PageStyle = PageStyle.PLAIN,
    ) -> None:
        self.title, self.author = replace_unprintable(title), replace_unprintable(author)
        self.page_style, self.language = page_style, get_language()
        self.has_cover = False
        self._section_title = self.title
        self._context = RenderContext(is_lesson)
        self._fragments: list[str] = []
        self._contents_entries: list[str] = []
        self._contents_index: int | None = None
        self._figure_count = self._table_count = 0

    @property
    def is_gost(self) -> bool:
        """Whether the document follows GOST 7.32-2017."""
        return self.page_style is PageStyle.GOST

    def render_html(self) -> str:
        """Return the content of the page's `<body>`."""
        fragments = list(self._fragments)
        if self._contents_index is not None:
            fragments.insert(self._contents_index, "\n".join(self._contents_entries))
        return "\n".join(fragments)

    def add_warning(self, warning: Message) -> None:
        """Record that an element could not be rendered."""
        self._context.warnings.append(warning)

    def pop_warnings(self) -> list[Message]:
        """Return the distinct warnings recorded since the previous call."""
        warnings, self._context.warnings = self._context.warnings, []
        return list(dict.fromkeys(warnings))

    def add_html(self, html: str) -> None:
        """Append `html`, which the caller has already escaped or sanitised."""
        self._fragments.append(html)

    @contextmanager
    def open_block(self, role: str) -> Iterator[None]:
        """Wrap everything that the `with` statement appends in a block of this `role`."""
        self.add_html(f'<div class="{role}">')
        yield
        self.add_html("</div>")

    def add_paragraphs(self, *texts: str, role: str = "text") -> None:
        """Append a block of this `role`, with a paragraph for each non-empty text."""
        with self.open_block(role):
            self._fragments += [f"<p>{_render_text(text)}</p>" for text in texts if text]

    def add_contents(self) -> None:
        """Append the table of contents, which also lists the headings that are added later."""
        with self.open_block("contents"):
            self.add_paragraphs(format_text("Contents"), role="contents-title")
            self._contents_index = len(self._fragments)

    def add_heading(self, level: int, title: str, number: str = "") -> None:
        """Append a heading of `level` 1 or 2, and its entry in the table of contents."""
        self._section_title = title
        text, attributes = f"{number} {title}".strip(), ""
        if self.is_gost and level == 1 and not number:
            text, attributes = text.upper(), ' class="structural"'
        anchor = f"part-{len(self._contents_entries) + 1}"
        link = f'<p><a href="#{anchor}">{_render_text(text)}</a></p>'
        self._contents_entries.append(f'<div class="entry-{level}">{link}</div>')
        self.add_html(f'<h{level} id="{anchor}"{attributes}>{_render_text(text)}</h{level}>')

    def add_markdown(self, text: str, attachments: Attachments | None = None) -> None:
        """Append the untrusted Markdown `text`, with the images in `attachments` embedded."""
        html = render_markdown(text, attachments, self._context)
        if not self.is_gost:
            self.add_html(html)
            return
        figures = []

        def move_image(match: re.Match[str]) -> str:
            # JupyterLab gives a pasted picture its file name as alt text.
            alt = "" if _FILENAME.fullmatch(match[1]) else match[1]
            figures.append(self._render_figure(match[0], alt or _render_text(self._section_title)))
            return self._cite_figure()

        self.add_html(self._number_tables(_IMAGE.sub(move_image, html)))
        self._fragments += figures

    def add_result(self, html: str) -> None:
        """Append a cell's output of tables and text, which the caller has already sanitised."""
        with self.open_block("result"):
            self.add_html(self._number_tables(html) if self.is_gost else html)

    def add_code(self, source: str, has_output: bool = False) -> None:
        """Append highlighted Python. If `has_output`, short code stays on its output's page."""
        html = highlight(replace_unprintable(source), PythonLexer(), HtmlFormatter(nowrap=True))
        keep_with_next = has_output and source.count("\n") < MAX_LINES_KEPT_WITH_OUTPUT
        with self.open_block("code-with-output" if keep_with_next else "text"):
            self.add_html(f'<pre class="python"><code>{html.rstrip()}</code></pre>')

    def add_text_output(self, text: str) -> None:
        """Append `text` verbatim, in a fixed-width font."""
        text = replace_unprintable(text).expandtabs()
        if self.is_gost:
            text = "\n".join(map(_wrap_output_line, text.split("\n")))
        with self.open_block("text-output"):
            self.add_html(f"<pre><code>{escape(text)}</code></pre>")

    def add_figure(self, image_html: str, caption: str) -> None:
        """Append a numbered figure. `image_html` is a result of `images.render_image`."""
        figure_html = self._render_figure(image_html, _render_text(caption))
        if self.is_gost:
            self.add_html(f"<p>{self._cite_figure()}</p>")
        self.add_html(figure_html)

    def add_table(self, caption: str, rows: Sequence[Sequence[str]], alignments: str) -> None:
        """Append a numbered table.

        Args:
            caption: The text after the table's number.
            rows: The cells' texts. The first row is the header.
            alignments: "l" or "r" for each column.
        """
        body = "\n".join(_render_row(row, "td", alignments) for row in rows[1:])
        self.add_html(
            f"{self._render_table_start(_render_text(caption))}"
            f"<thead>{_render_row(rows[0], 'th', alignments)}</thead><tbody>{body}</tbody></table>"
        )

    def _cite_figure(self) -> str:
        return format_text("See Figure {number}.", number=self._figure_count)

    def _trim_caption(self, caption_html: str) -> str:
        return caption_html.rstrip(". ") if self.is_gost else caption_html

    def _render_figure(self, image_html: str, caption_html: str) -> str:
        self._figure_count += 1
        caption = format_text(
            "Figure {number}. {caption}",
            number=self._figure_count,
            caption=self._trim_caption(caption_html),
        )
        return f"<figure>{image_html}<figcaption>{caption}</figcaption></figure>"

    def _render_table_start(self, caption_html: str) -> str:
        """Return the next table's start tag and numbered caption, in GOST after a citation."""
        self._table_count += 1
        number = self._table_count
        caption = format_text(
            "Table {number}. {caption}", number=number, caption=self._trim_caption(caption_html)
        )
        citation = format_text("See Table {number}.", number=number)
        return f"<p>{citation}</p>" * self.is_gost + f"<table><caption>{caption}</caption>"

    def _number_tables(self, html: str) -> str:
        default_caption = _render_text(self._section_title)
        return _TABLE_START.sub(lambda m: self._render_table_start(m[1] or default_caption), html)


def _render_row(row: Sequence[str], tag: str, alignments: str) -> str:
    sides = ("left" if alignment == "l" else "right" for alignment in alignments)
    cells = (
        f'<{tag} style="text-align:{side}">{_render_text(text)}</{tag}>'
        for text, side in zip(row, sides, strict=True)
    )
    return f"<tr>{''.join(cells)}</tr>"
