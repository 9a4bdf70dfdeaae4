"""Export of a `Document` to an HTML, PDF or DOCX file."""

from html import escape
from pathlib import Path

from pygments.formatters import HtmlFormatter

from labcore.files import write_atomically
from labcore.locale import Message, format_text
from labcore.rendering import pandoc
from labcore.rendering.html_tables import fit_tables
from labcore.rendering.page_style import STYLE_DIRECTORY
lazy from labcore.rendering.document import Document
lazy from labcore.rendering.docx_layout import apply_docx_layout, is_unmodified

_PAGE_TEMPLATE = """\
<!DOCTYPE html>
<html lang="{language}">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
      content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<title>{title}</title>
<style>
{style}
</style>
</head>
<body>
{body}
</body>
</html>
"""


def validate_output_path(output: Path) -> None:
    """Check that a document can be written to `output`. Call it before running any notebook.

    Raises:
        ValueError: `output` has an unknown suffix, is a directory or an edited DOCX file, or its
            format needs pandoc, which is missing.
    """
    suffix = output.suffix.lower()
    if suffix not in (".html", ".pdf", ".docx"):
        raise ValueError(
            format_text(
                "The extension of {output} selects the format. Use .html, .pdf or .docx.",
                output=output,
            )
        )
    if output.is_dir():
        raise ValueError(format_text("{output} is a directory. Name a file.", output=output))
    if suffix != ".html":
        pandoc.find_pandoc()
    if suffix == ".docx" and output.exists() and not is_unmodified(output):
        raise ValueError(
            format_text(
                "{output} was saved by another program, and overwriting it would lose the "
                "changes made there. Choose another name, or move or delete that file.",
                output=output,
            )
        )


def export_document(document: Document, output: Path) -> list[Message]:
    """Write `document` atomically to `output`, in the format of its suffix.

    Returns:
        A warning for each formula that this format shows as source.

    Raises:
        ValueError: `output` is invalid or not writable, or the conversion failed.
    """
    validate_output_path(output)
    suffix = output.suffix.lower()
    warnings: list[Message] = []
    if suffix == ".html":
        content = _render_page(document).encode()
    else:
        html, warnings = pandoc.replace_unsupported_formulas(document.render_html())
        if suffix == ".pdf":
            content = pandoc.convert_to_pdf(html, document)
        else:
            content = apply_docx_layout(pandoc.convert_to_docx(html, document), document)
    try:
        write_atomically(output, content)
    except PermissionError:
        raise ValueError(
            format_text(
                "{output} cannot be written. Close it if it is open in another program, or choose "
                "another path.",
                output=output,
            )
        ) from None
    return warnings


def _render_page(document: Document) -> str:
    style = (STYLE_DIRECTORY / "page.css").read_text()
    if document.is_gost:
        style += (document.page_style.value / "page.css").read_text()
    else:
        style += "\n".join(HtmlFormatter(style="default").get_token_style_defs("pre.python"))
    if document.has_cover:
        style += "@page :first { @bottom-center { content: none } }"
    title = " · ".join(filter(None, [document.title, document.author]))
    body = fit_tables(document.render_html())
    return _PAGE_TEMPLATE.format(
        language=document.language, title=escape(title), style=style, body=body
    )
