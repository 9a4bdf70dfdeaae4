"""Conversion of a notebook's cells and their outputs to parts of a `Document`."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

import nh3
lazy from nbformat import NotebookNode

from labcore.locale import Message, format_plural, format_text
from labcore.rendering.images import MimeBundle, render_image
from labcore.rendering.markup import replace_unprintable
lazy from labcore.rendering.document import Document

HEAD_LINE_COUNT, TAIL_LINE_COUNT, MAX_LINE_LENGTH = 100, 20, 2000  # of one text output
MAX_ROW_COUNT, MAX_COLUMN_COUNT = 100, 15  # a larger table is shown in its text form

_TABLE_TAGS = {"table", "caption", "thead", "tbody", "tr", "th", "td"}
_TEXT_TAGS = {"p", "div", "br", "b", "strong", "i", "em", "sub", "sup", "code"}
_ATTRIBUTES = {"td": {"colspan", "rowspan"}, "th": {"colspan", "rowspan"}, "*": set()}
_WARNING_LOCATION = re.compile(r"^\S.*?:\d+: (?=\w*Warning: )", re.MULTILINE)
_ABSOLUTE_DIRECTORY = re.compile(r"""(?<![^\s'"(=])(?:[A-Za-z]:\\+|/)(?:[^\s/\\'"]+[/\\]+)+""")
# A figure's hidden alt text, and the output of `lab.hint` and `lab.check`.
_OMITTED_HTML_PREFIXES = ('<div class="labcore-alt"', '<div class="labcore-callout"')


def add_cell(document: Document, cell: NotebookNode, default_caption: str) -> None:
    """Append `cell` and its outputs to `document`, without widgets, hints and check results.

    Args:
        document: Receives the content, and a warning for each output that cannot be rendered.
        cell: A code or Markdown cell, whose content is untrusted.
        default_caption: The caption of a figure that has no alt text.
    """
    if cell["cell_type"] != "code":
        document.add_markdown(cell["source"], cell.get("attachments"))
    elif cell["source"].strip():
        stub_comment = rf"(?m) +(# your code|{re.escape(format_text('# your code'))})$"
        source = re.sub(stub_comment, "", cell["source"]).strip("\n")
        document.add_code(source, has_output=bool(cell.get("outputs")))
        is_widget = False
        for bundle, width in _read_outputs(_remove_repeated_figure(cell.get("outputs", []))):
            if not is_widget and not _is_omitted(bundle):
                _add_output(document, bundle, width, default_caption)
            # A demo's outputs are a static image, a style sheet with this class, and the widget.
            is_widget = "labcore-live" in bundle.get("text/html", "")


def _get_image_metadata(output: NotebookNode) -> dict[str, object]:
    return output.get("metadata", {}).get("image/png", {})


def _remove_repeated_figure(outputs: Sequence[NotebookNode]) -> list[NotebookNode]:
    """Keep the later rendering of a figure that is both the cell's value and shown by pyplot."""
    figure_ids = [_get_image_metadata(output).get("figure_id") for output in outputs]
    remaining = list(outputs)
    for output, figure_id in zip(outputs, figure_ids, strict=True):
        if output["output_type"] == "execute_result" and figure_id is not None:
            indices = [index for index, other in enumerate(figure_ids) if other == figure_id]
            if len(indices) > 1:
                del remaining[indices[-2]]
            break
    return remaining


def _remove_local_paths(text: str) -> str:
    """Return a warning or an error without its source location and absolute directories."""
    return _ABSOLUTE_DIRECTORY.sub("", _WARNING_LOCATION.sub("", text))


def _join_streams(outputs: Iterable[NotebookNode]) -> str:
    texts = []
    for name, chunks in groupby(outputs, lambda output: output.get("name")):
        text = "".join(chunk["text"] for chunk in chunks)
        texts.append(_remove_local_paths(text) if name == "stderr" else text)
    return "".join(texts)


def _read_outputs(outputs: Sequence[NotebookNode]) -> Iterator[tuple[MimeBundle, float | None]]:
    """Yield each output's data and image width. Adjacent chunks of a stream are concatenated."""
    for output_type, group in groupby(outputs, lambda output: output["output_type"]):
        if output_type == "stream":
            yield {"text/plain": _join_streams(group)}, None
        elif output_type == "error":
            for output in group:
                text = _remove_local_paths(f"{output['ename']}: {output['evalue']}")
                yield {"text/plain": text}, None
        else:
            for output in group:
                width = _get_image_metadata(output).get("width")
                yield output.get("data", {}), width if isinstance(width, int | float) else None


def _is_omitted(bundle: MimeBundle) -> bool:
    is_widget = "application/vnd.jupyter.widget-view+json" in bundle and "image/png" not in bundle
    return is_widget or bundle.get("text/html", "").startswith(_OMITTED_HTML_PREFIXES)


def _add_output(
    document: Document, bundle: MimeBundle, width: float | None, default_caption: str
) -> None:
    text, html = bundle.get("text/plain", ""), bundle.get("text/html", "")
    caption = default_caption if text.startswith("<") or not text else text
    if image_html := render_image(bundle, caption, width):
        document.add_figure(image_html, caption)
    elif markdown := bundle.get("text/markdown") or bundle.get("text/latex"):
        document.add_markdown(markdown)
    elif _is_small_table(html):
        document.add_result(_sanitize_tables(html))
    elif html and text.startswith("<IPython.core.display.HTML"):
        document.add_text_output(_truncate_text(html))
    elif text.startswith(("<Figure", "<IPython.")) or (not text and bundle.keys() - {"text/plain"}):
        document.add_warning(
            Message("unsupported_output", "An output cannot be printed. Draw it as a PNG figure.")
        )
        document.add_paragraphs(format_text("[An output that cannot be printed.]"))
    elif text.strip():
        document.add_text_output(_truncate_text(text))


def _is_small_table(html: str) -> bool:
    rows = html.split("<tr")[1:]
    column_count = max((len(re.findall(r"<t[dh][\s>]", row)) for row in rows), default=0)
    return 0 < column_count <= MAX_COLUMN_COUNT and len(rows) <= MAX_ROW_COUNT


def _sanitize_tables(html: str) -> str:
    """Keep only tables and text. An `<em>` directly before a table becomes its caption."""
    html = nh3.clean(replace_unprintable(html), _TABLE_TAGS | _TEXT_TAGS, attributes=_ATTRIBUTES)
    return re.sub(r"<em>([^<]*)</em><table>(?!<caption)", r"<table><caption>\1</caption>", html)


def _truncate_text(text: str) -> str:
    """Return the first and last lines of a long `text`, with the count of those omitted."""
    # A progress bar redraws its line after each carriage return.
    lines = [line.rstrip("\r").rpartition("\r")[2] for line in text.rstrip().split("\n")]
    if (omitted_count := len(lines) - HEAD_LINE_COUNT - TAIL_LINE_COUNT) > 1:
        lines[HEAD_LINE_COUNT:-TAIL_LINE_COUNT] = [
            format_plural(
                "[… {count} line left out …]", "[… {count} lines left out …]", omitted_count
            )
        ]
    return "\n".join(map(_truncate_line, lines))


def _truncate_line(line: str) -> str:
    if (omitted_count := len(line) - MAX_LINE_LENGTH) <= 0:
        return line
    return line[:MAX_LINE_LENGTH] + format_plural(
        "[… {count} character left out]", "[… {count} characters left out]", omitted_count
    )
