"""Line breaking of long formulas. Browsers never break one, and clip it when printing."""

import math
import re
from xml.etree import ElementTree

LINE_WIDTH_EMS = 39
_TOKEN = re.compile(r"\\(?:left|right|begin|end)(?![a-z])|\\[A-Za-z]+|\\.|[{}+=-]")
_OPENING_TOKENS, _CLOSING_TOKENS = ("{", r"\left", r"\begin"), ("}", r"\right", r"\end")
_BREAK_TOKENS = ("+", "-", "=", r"\approx", r"\qquad", r"\quad")


def estimate_line_count(mathml: str) -> float:
    """Return the width of `mathml` in lines, estimated for the widest of the usual fonts."""
    # The XML parser does not know HTML's named entities.
    xml = re.sub(r"&\w+;", "?", mathml.replace("<mo>&ApplyFunction;</mo>", ""))
    return _estimate_width(ElementTree.fromstring(xml)) / LINE_WIDTH_EMS


def _estimate_width(node: ElementTree.Element) -> float:
    """Return the width of `node` in ems."""
    text, child_widths = node.text or "", [_estimate_width(child) for child in node]
    if node.tag in ("mi", "mn", "mtext"):
        return (0.48 if node.tag == "mtext" else 0.64) * len(text)
    if node.tag == "mo":
        return 0.5 if text in "()[]{}|‖,.;" else 1.25
    if node.tag == "mspace":
        return float(em[0]) if (em := re.match(r"\d+(?=em)", node.get("width", ""))) else 0.2
    if node.tag in ("msub", "msup", "msubsup"):
        return child_widths[0] + 0.75 * max(child_widths[1:])
    if node.tag in ("mfrac", "mtable", "mover", "munder", "munderover"):
        return max(child_widths, default=0)
    return sum(child_widths) + (0.6 if node.tag in ("mtd", "msqrt") else 0)


def insert_line_breaks(tex: str, line_count: float) -> str:
    """Return `tex` in about `line_count` similar lines, broken before top-level operators."""
    line_length = len(tex) / math.ceil(line_count * 1.1)
    offsets, depth = [0], 0
    for token in _TOKEN.finditer(tex):
        depth += (token[0] in _OPENING_TOKENS) - (token[0] in _CLOSING_TOKENS)
        is_script = tex[token.start() - 1] in "_^"
        can_break = not depth and token[0] in _BREAK_TOKENS and not is_script
        if can_break and token.start() >= len(offsets) * line_length:
            offsets.append(token.start())
    lines = (tex[start:end] for start, end in zip(offsets, [*offsets[1:], None], strict=True))
    return r"\begin{gathered}" + r" \\ {}".join(lines) + r"\end{gathered}" if offsets[1:] else tex
