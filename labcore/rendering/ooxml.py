"""Namespace helpers for the XML parts of a DOCX file."""

from lxml import etree

type Element = etree.Element

NAMESPACES = {
    "w": "http://schemas.openxmlformats.org/wordprocessingml/2006/main",
    "m": "http://schemas.openxmlformats.org/officeDocument/2006/math",
    "cp": "http://schemas.openxmlformats.org/package/2006/metadata/core-properties",
    "dc": "http://purl.org/dc/elements/1.1/",
}


def qualify_name(name: str) -> str:
    """Return a prefixed `name`, such as "w:p", in lxml's "{namespace}p" notation."""
    prefix, local_name = name.split(":")
    return f"{{{NAMESPACES[prefix]}}}{local_name}"


def select_nodes(element: Element, xpath: str) -> list[Element]:
    """Return the nodes that `xpath` selects from `element`."""
    return element.xpath(xpath, namespaces=NAMESPACES)


def get_string(element: Element, xpath: str) -> str:
    """Return the concatenated text nodes or attribute values that `xpath` selects."""
    return "".join(element.xpath(xpath, namespaces=NAMESPACES))


def remove_nodes(element: Element, xpath: str) -> None:
    """Remove the elements that `xpath` selects from `element`."""
    for node in select_nodes(element, xpath):
        node.getparent().remove(node)


def create_element(
    tag: str, *children: Element, text: str | None = None, **attrs: object
) -> Element:
    """Return a new element with the prefixed `tag`. `attrs` get the same prefix."""
    prefix = tag.partition(":")[0]
    attributes = {qualify_name(f"{prefix}:{name}"): str(value) for name, value in attrs.items()}
    element = etree.Element(qualify_name(tag), attributes, nsmap={prefix: NAMESPACES[prefix]})
    element.text = text
    element.extend(children)
    return element
