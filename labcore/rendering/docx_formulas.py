"""Normalisation of Word's formulas (OMML), so that LibreOffice renders them too.

LibreOffice parses a formula's characters as an expression. It shows a red ¿ for the + of μ₊ or the
bars of |x|, parses & as "and", and drops spaces. A run marked as normal text is not parsed.
"""

import unicodedata

from labcore.rendering.ooxml import (
    Element,
    create_element,
    get_string,
    qualify_name,
    remove_nodes,
    select_nodes,
)

_LITERAL_SYMBOLS = set("|‖∥()[]⟨⟩#&^_'′\\~`:⊤⊺⊥")
_NULLARY_SYMBOLS = set("∞∂∇∅…⋯′")
_UNARY_OPERATORS = set("+−-±")
_ZERO_WIDTH_SPACE = "\u200b"
# Arguments that LibreOffice requires. It shows a red ¿ or a box for an empty one.
_ARGUMENTS = (
    ".//m:e | .//m:num | .//m:den | .//m:lim | .//m:sub[not(../m:naryPr)] "
    "| .//m:sup[not(../m:naryPr)]"
)


def normalize_formulas(body: Element) -> None:
    """Rewrite every formula under `body` in place."""
    for array in select_nodes(body, ".//m:eqArr"):
        _convert_to_matrix(array)
    for accent in select_nodes(body, ".//m:accPr/m:chr[@m:val = '\u203e' or @m:val = '\u0304']"):
        accent.set(qualify_name("m:val"), "\u0305")  # any other bar becomes an acute accent
    remove_nodes(body, f".//m:r[m:t = '' or m:t = '{_ZERO_WIDTH_SPACE}']")  # not an operand
    for fraction_type in select_nodes(body, ".//m:fPr/m:type[@m:val = 'lin']"):
        fraction_type.set(qualify_name("m:val"), "bar")  # ½(x − μ) is not 1/2(x − μ)
    for space in select_nodes(body, ".//m:t[starts-with(., '\u2001')]"):  # \quad would shrink
        space.text = space.text.replace("\u2001", "\u00a0" * 4)
    for limit in select_nodes(body, ".//m:lim[m:r/m:t = '⏟' or m:r/m:t = '⏞']"):
        _convert_brace(limit)
    for run in select_nodes(body, ".//m:r"):
        text = _get_text(run)
        is_word = len(text) > 1 and text.isalpha()  # it may be a keyword, such as lim
        if is_word or text.isspace() or text in _LITERAL_SYMBOLS or _lacks_operand(run):
            remove_nodes(run, "m:rPr")
            run.insert(0, create_element("m:rPr", create_element("m:nor")))
    # LibreOffice ignores a column's justification, but left-aligns a cell that starts with text.
    for row in select_nodes(body, ".//m:m/m:mr"):
        sides = select_nodes(row, "../m:mPr//m:mcJc/@m:val")
        for cell, side in zip(row, sides, strict=False):
            if side == "left":
                cell.insert(0, _create_empty_text())
    for argument in select_nodes(body, _ARGUMENTS):
        if not len(argument):
            argument.append(_create_empty_text())


def _create_empty_text() -> Element:
    properties = create_element("m:rPr", create_element("m:nor"))
    return create_element("m:r", properties, create_element("m:t", text=_ZERO_WIDTH_SPACE))


def _convert_to_matrix(array: Element) -> None:
    """Replace an equation array, whose alignment points LibreOffice lacks, by a matrix."""
    rows = []
    for line in select_nodes(array, "m:e"):
        rows.append(row := create_element("m:mr", create_element("m:e")))
        for node in list(line):
            if _get_text(node) == "&" and not select_nodes(node, "m:rPr/m:nor"):
                row.append(create_element("m:e"))
            else:
                row[-1].append(node)
    column_count = max(map(len, rows))
    for row in rows:
        row.extend(create_element("m:e") for _ in range(column_count - len(row)))
    columns = create_element("m:mcs")
    for index in range(column_count):
        side = create_element("m:mcJc", val="left" if index % 2 else "right")
        properties = create_element("m:mcPr", create_element("m:count", val=1), side)
        columns.append(create_element("m:mc", properties))
    gap = create_element("m:cGpRule", val=3), create_element("m:cGp", val=60)  # exact, in twips
    properties = create_element("m:mPr", create_element("m:plcHide", val="on"), *gap, columns)
    array.getparent().replace(array, create_element("m:m", properties, *rows))


def _convert_brace(limit: Element) -> None:
    """Replace pandoc's brace, a limit that LibreOffice cannot parse, by a group character."""
    group, brace = limit.getparent(), _get_text(limit[0])
    group.tag = qualify_name("m:groupChr")
    group.remove(limit)
    position = create_element("m:pos", val="bot" if brace == "⏟" else "top")
    group.insert(0, create_element("m:groupChrPr", create_element("m:chr", val=brace), position))


def _lacks_operand(run: Element) -> bool:
    if not _is_operator(run):
        return False
    left, right = run.getprevious(), run.getnext()
    lacks_left = _get_text(run) not in _UNARY_OPERATORS and (left is None or _is_operator(left))
    lacks_right = right is None or (
        _is_operator(right) and _get_text(right) not in _UNARY_OPERATORS
    )
    return lacks_left or lacks_right


def _get_text(run: Element) -> str:
    return get_string(run, "m:t/text()")


def _is_operator(run: Element) -> bool:
    text = _get_text(run)
    if len(text) != 1 or text in _NULLARY_SYMBOLS | _LITERAL_SYMBOLS:
        return False
    return text in "*/-·" or unicodedata.category(text) == "Sm"
