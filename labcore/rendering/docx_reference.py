"""Pandoc's reference document, built from the XML parts in `style/reference/`."""

import zipfile
from pathlib import Path

from lxml import etree

from labcore.rendering.ooxml import get_string, remove_nodes, select_nodes
from labcore.rendering.page_style import PageStyle

_STYLES_PART = "word/styles.xml"


def write_reference(path: Path, page_style: PageStyle) -> None:
    """Write the reference document of `page_style` to `path`.

    Its parts and Word styles replace the plain ones of the same name. Pandoc takes any other part
    from its default reference document.
    """
    parts = _read_parts(PageStyle.PLAIN)
    if page_style is not PageStyle.PLAIN:
        styles = etree.fromstring(parts[_STYLES_PART])
        parts |= _read_parts(page_style)
        for style in select_nodes(etree.fromstring(parts[_STYLES_PART]), "w:style"):
            remove_nodes(styles, f"w:style[@w:styleId = '{get_string(style, '@w:styleId')}']")
            styles.append(style)
        parts[_STYLES_PART] = etree.tostring(styles, encoding="UTF-8")
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in parts.items():
            archive.writestr(name, content)


def _read_parts(page_style: PageStyle) -> dict[str, bytes]:
    directory = page_style.value / "reference"
    return {p.relative_to(directory).as_posix(): p.read_bytes() for p in directory.rglob("*.*")}
