"""Post-processing of pandoc's DOCX output, for what a reference document cannot express.

Lengths are in twips (1/20 point).
"""

import copy
import io
import zipfile
from pathlib import Path

import numpy as np
from lxml import etree

from labcore.rendering.docx_formulas import normalize_formulas
from labcore.rendering.ooxml import (
    Element,
    create_element,
    get_string,
    qualify_name,
    remove_nodes,
    select_nodes,
)
lazy from labcore.rendering.document import Document

LAST_MODIFIED_BY = "labcore"  # a word processor overwrites it on saving
MAX_UNSPLIT_ROW_COUNT = 14
MAX_WORD_LENGTH = 30  # characters; a longer word wraps within its column
_TABLE_STYLE_IDS = ("table-text", "table-text-small", "table-text-tiny")
_EDITED_PARTS = ("word/document.xml", "word/settings.xml", "docProps/core.xml")


def is_unmodified(path: Path) -> bool:
    """Return whether the existing file `path` is empty or was last saved by labcore."""
    try:
        with zipfile.ZipFile(path) as archive:
            properties = archive.read("docProps/core.xml")
    except zipfile.BadZipFile, KeyError:
        return path.stat().st_size == 0
    return f">{LAST_MODIFIED_BY}</cp:lastModifiedBy>".encode() in properties


def apply_docx_layout(content: bytes, document: Document) -> bytes:
    """Return the DOCX file `content` with metadata, contents fields and table widths.

    Args:
        content: Pandoc's conversion of `document`.
        document: Supplies the title and the author, and tells whether there is a cover.
    """
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    roots = {name: etree.fromstring(parts[name]) for name in _EDITED_PARTS}
    body, settings, properties = roots.values()
    styles = etree.fromstring(parts["word/styles.xml"])

    _set_properties(properties, document)
    if not document.has_cover:
        remove_nodes(body, ".//w:titlePg")
    _add_page_references(body, settings)
    _anchor_cover_frame(body, styles)
    normalize_formulas(body)
    text_width = _get_text_width(body)
    for table in select_nodes(body, "w:body/w:tbl"):
        _lay_out_table(table, styles, text_width, is_full_width=document.is_gost)

    if document.is_gost:
        roots["word/numbering.xml"] = numbering = etree.fromstring(parts["word/numbering.xml"])
        _replace_bullets_with_dashes(numbering)

    for name, root in roots.items():
        parts[name] = etree.tostring(root, encoding="UTF-8", standalone=True)
    with zipfile.ZipFile(stream := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, part in parts.items():
            archive.writestr(name, part)
    return stream.getvalue()


def _set_properties(properties: Element, document: Document) -> None:
    for tag, text in {
        "dc:title": document.title,
        "dc:creator": document.author,
        "cp:lastModifiedBy": LAST_MODIFIED_BY,
    }.items():
        remove_nodes(properties, tag)
        properties.append(create_element(tag, text=text[:255]))  # Word's limit


def _replace_bullets_with_dashes(numbering: Element) -> None:
    """Mark list items with a dash in the text font. A blank marker continues an item."""
    for level in select_nodes(
        numbering, ".//w:lvl[w:numFmt/@w:val = 'bullet' and w:lvlText/@w:val != ' ']"
    ):
        select_nodes(level, "w:lvlText")[0].set(qualify_name("w:val"), "–")
        remove_nodes(level, "w:rPr")


def _anchor_cover_frame(body: Element, styles: Element) -> None:
    """Copy the frame of the cover's last line from its style, where LibreOffice ignores it."""
    for frame in select_nodes(styles, "w:style[@w:styleId = 'cover-year']//w:framePr"):
        for style in select_nodes(body, ".//w:pStyle[@w:val = 'cover-year']"):
            style.addnext(copy.copy(frame))
            # A frame is on the page of the next paragraph.
            style.getparent().getparent().addnext(create_element("w:p"))


def _add_page_references(body: Element, settings: Element) -> None:
    """Append a page number field to each contents entry. The word processor computes its value."""
    entries = select_nodes(body, ".//w:p[starts-with(w:pPr/w:pStyle/@w:val, 'entry-')]")
    if not entries:
        return
    for entry in entries:
        remove_nodes(entry, ".//w:rStyle")
        instruction = f"PAGEREF {get_string(entry, 'w:hyperlink/@w:anchor')} \\h"
        placeholder = create_element("w:r", create_element("w:t", text=" "))
        entry.append(create_element("w:r", create_element("w:tab")))
        entry.append(create_element("w:fldSimple", placeholder, instr=instruction))
    for style in select_nodes(entries[-1], "following-sibling::w:p[1]/w:pPr/w:pStyle"):
        style.addnext(create_element("w:pageBreakBefore"))
    # The schema fixes the order of settings.
    successors = "w:footnotePr | w:endnotePr | w:compat | w:rsids | m:mathPr | w:themeFontLang"
    select_nodes(settings, successors)[0].addprevious(create_element("w:updateFields", val="true"))


def _get_text_width(body: Element) -> int:
    page_width, left_margin, right_margin = (
        int(get_string(body, f"w:body/w:sectPr/{xpath}"))
        for xpath in ("w:pgSz/@w:w", "w:pgMar/@w:left", "w:pgMar/@w:right")
    )
    return page_width - left_margin - right_margin


def _lay_out_table(table: Element, styles: Element, text_width: int, is_full_width: bool) -> None:
    """Fit `table` into `text_width` at the largest size, and keep it on one page if it is short."""
    rows, columns = select_nodes(table, "w:tr"), select_nodes(table, "w:tblGrid/w:gridCol")
    for style_id in _TABLE_STYLE_IDS:
        if style_id == _TABLE_STYLE_IDS[-1]:  # a name such as bill_length may then break
            for text in select_nodes(rows[0], ".//w:t[text()]"):
                text.text = text.text.replace("_", "_\u200b")
        font_size = int(get_string(styles, f"w:style[@w:styleId = '{style_id}']//w:sz/@w:val")) / 2
        min_widths, extra_widths = _measure_columns(rows, len(columns), font_size)
        if min_widths.sum() <= text_width:
            break
    fraction = np.clip((text_width - min_widths.sum()) / max(extra_widths.sum(), 1), 0, 1)
    widths = min_widths + fraction * extra_widths
    widths *= text_width / widths.sum() if is_full_width else min(1, text_width / widths.sum())
    for column, width in zip(columns, widths, strict=True):
        column.set(qualify_name("w:w"), str(round(width)))

    margins = (
        create_element(tag, w=round(7 * font_size), type="dxa") for tag in ("w:left", "w:right")
    )
    remove_nodes(table, "w:tblPr/w:jc | w:tblPr/w:tblLayout")
    successor = select_nodes(table, "w:tblPr/w:tblLook")[0]
    successor.addprevious(create_element("w:jc", val="center"))
    successor.addprevious(create_element("w:tblLayout", type="fixed"))
    successor.addprevious(create_element("w:tblCellMar", *margins))
    next_style = "following-sibling::*[1]/w:pPr[count(*) = 1]/w:pStyle"
    for style in select_nodes(table, f"{next_style}[not(starts-with(@w:val, 'Heading'))]"):
        style.addnext(create_element("w:spacing", before=200))
    for row in rows:
        for style in select_nodes(row, "w:tc/w:p/w:pPr/w:pStyle"):
            style.set(qualify_name("w:val"), style_id)
            if len(rows) <= MAX_UNSPLIT_ROW_COUNT and row is not rows[-1]:
                style.addnext(create_element("w:keepNext"))


def _measure_columns(
    rows: list[Element], column_count: int, font_size: float
) -> tuple[np.ndarray, np.ndarray]:
    """Return each column's width for its longest word, and what its longest text needs more."""
    min_lengths, max_lengths = np.ones((2, column_count))
    for row in rows:
        start = 0
        for cell in select_nodes(row, "w:tc"):
            span = int(get_string(cell, "w:tcPr/w:gridSpan/@w:val") or 1)
            text = get_string(cell, ".//w:t/text() | .//m:t/text()")
            word_length = min(
                max(map(len, text.replace("\u200b", " ").split()), default=0), MAX_WORD_LENGTH
            )
            columns = slice(start, start + span)
            min_lengths[columns] = np.maximum(min_lengths[columns], word_length / span)
            max_lengths[columns] = np.maximum(max_lengths[columns], len(text) / span)
            start += span
    character_ems = 0.61 if font_size > 8 else 0.55
    min_widths = 20 * font_size * (character_ems * min_lengths + 1)
    extra_widths = 20 * font_size * character_ems * (max_lengths - min_lengths)
    return min_widths, extra_widths
