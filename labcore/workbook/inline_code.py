"""Conversion of a message's text to HTML."""

import re
from html import escape


def convert_backticks(text: str) -> str:
    """Return `text` escaped for HTML, with each span in backticks as a `<code>` element."""
    return re.sub(r"`([^`]+)`", r"<code>\1</code>", escape(text))
