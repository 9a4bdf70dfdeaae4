"""Conversion of TeX, as JupyterLab's MathJax accepts it, to MathML.

A formula is first normalised to the subset of TeX that math-core and pandoc parse identically.
"""

import re
import unicodedata
from itertools import cycle

from math_core import LatexError, LatexToMathML

from labcore.rendering.line_breaking import estimate_line_count, insert_line_breaks

MAX_FORMULA_LENGTH = 5000  # characters
MAX_BRACE_DEPTH = 40
MAX_MACRO_EXPANSIONS = 200

# Numbered environments lose their numbers, which JupyterLab does not show either.
ENVIRONMENTS = {
    **dict.fromkeys(["align", "alignat", "flalign", "eqnarray", "split"], "aligned"),
    **dict.fromkeys(["gather", "multline"], "gathered"),
    **dict.fromkeys(["equation", "displaymath"], ""),
}

_GROUP = r"\{((?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*)\}"  # braces, up to three deep
_DEFINITION = re.compile(
    r"\\(?P<command>(?:re)?newcommand|def|DeclareMathOperator)\*?\s*\{?\\(?P<name>[A-Za-z]+)\}?"
    r"(?:\[\d\]|(?:#\d)*)\s*" + _GROUP
)
_UNSUPPORTED_DEFINITION = re.compile(
    r"\\([egx]?def|(future)?let|\w*command|\w*environment)(?![A-Za-z])"
)
_ARGUMENT = re.compile(rf"\s*(?:{_GROUP}|(\\[A-Za-z]+|\S))")
_TEXT = re.compile(r"(\\(?:text[a-z]*|operatorname\*?)\s*\{[^{}]*\})")
_TEXT_WITH_MATHS = re.compile(r"\\text\s*" + _GROUP)
_NORM_BAR = re.compile(r"\\\\|\\(?:left|right|middle|[bB]igg?[lr]?)\s*\\\||(\\\|)")
_SUBSTITUTIONS = [
    (r"(?<!\\)%", r"\\%"),  # 85% is far more common than a comment
    (r"\\(mbox|hbox)\b", r"\\text"),
    (r"\{\s*\\(rm|bf|it|sf|cal)\b([^{}]*)\}", r"{\\math\1{\2}}"),
    (r"\\label\{[^{}]*\}|\\(nonumber|notag)\b", ""),
    (r"\\tag\*?\s*\{([^{}]*)\}", r"\\qquad\\text{(\1)}"),
    (r"(\\begin\{alignat\*?\})\{\d\}", r"\1"),
    (r"&\s*(=|<|>|\\approx|\\[lg]eq?)\s*&(?=(?:(?!\\begin)[\s\S])*\\end\{eqnarray)", r"&\1 "),
    (r"\\\\\s*(?=\\end\{|\Z)", ""),
]
_CYRILLIC_WORDS = (
    r"((?<=[\w,)}]) )?[А-яЁё]+( +[А-яЁё]+)*( (?=[\w(\\]))?"  # with spaces between words
)
_ACCENTS = {"\u0302": "hat", "\u0304": "bar", "\u0305": "bar", "\u0303": "tilde"}


class FormulaConverter:
    """Converts the formulas of one document, and stores the macros that they define."""

    def __init__(self) -> None:
        self._macros: dict[str, str] = {}
        self._converter = LatexToMathML(annotation=True, allow_unreliable_rendering=True)

    def convert_tex(self, tex: str, display: bool) -> str | None:
        """Return `tex` as a `<math>` element: a block if `display`, otherwise inline.

        Returns "" if `tex` only defines macros, and None if it is invalid or exceeds a limit.
        """
        try:
            tex = _normalize_tex(self._expand_macros(_validate_size(tex)))
            return tex and self._convert_to_page_width(tex, display)
        except LatexError, ValueError, RecursionError:
            return None

    def _convert_to_page_width(self, tex: str, display: bool) -> str:
        """Convert `tex`. If it is wider than the page, break it into lines, then scale it down."""
        convert = self._converter.convert_with_local_state
        mathml = convert(tex, displaystyle=display)
        if (line_count := estimate_line_count(mathml)) > 1.15:
            mathml = convert(insert_line_breaks(tex, line_count), displaystyle=True)
            line_count = estimate_line_count(mathml)
        style = f' style="font-size:{1 / line_count:.0%}"' if line_count > 1 else ""
        return mathml.replace("<math", f"<math{style}", 1)

    def _define_macro(self, match: re.Match[str]) -> str:
        is_operator = match["command"] == "DeclareMathOperator"
        self._macros[match["name"]] = rf"\operatorname{{{match[3]}}}" if is_operator else match[3]
        return ""

    def _expand_macros(self, tex: str) -> str:
        """Expand macros before conversion, so that recursion and output size are bounded."""
        tex = _DEFINITION.sub(self._define_macro, tex)
        for _ in range(MAX_MACRO_EXPANSIONS):
            commands = re.finditer(r"\\([A-Za-z]+|.)", tex)
            call = next((match for match in commands if match[1] in self._macros), None)
            if call is None:
                if _UNSUPPORTED_DEFINITION.search(tex):
                    raise ValueError("tex has an unsupported macro definition.")
                return tex
            body, end = self._macros[call[1]], call.end()
            arguments: list[str] = []
            for _ in range(max(map(int, re.findall(r"#([1-9])", body)), default=0)):
                if not (argument := _ARGUMENT.match(tex, end)):
                    raise ValueError(f"Macro {call[0]} lacks argument {len(arguments) + 1}.")
                arguments.append(argument[2] or argument[1])
                end = argument.end()
            parts = re.split(r"#([1-9])", body)
            parts[1::2] = [f" {arguments[int(digit) - 1]} " for digit in parts[1::2]]
            tex = _validate_size(f"{tex[: call.start()]}{{{''.join(parts)}}}{tex[end:]}")
        raise ValueError(f"tex exceeds {MAX_MACRO_EXPANSIONS=}.")


def _validate_size(tex: str) -> str:
    if len(tex) > MAX_FORMULA_LENGTH:
        raise ValueError(f"{len(tex)=} exceeds {MAX_FORMULA_LENGTH=}.")
    depth = 0
    for bracket in re.findall(r"[{}]", tex):
        depth += 1 if bracket == "{" else -1
        if depth > MAX_BRACE_DEPTH:
            raise ValueError(f"tex exceeds {MAX_BRACE_DEPTH=}.")
    return tex


def _normalize_tex(tex: str) -> str:
    for pattern, replacement in _SUBSTITUTIONS:
        tex = re.sub(pattern, replacement, tex)
    tex = _TEXT_WITH_MATHS.sub(_split_text_command, tex)
    tex = re.sub(r"\\(begin|end)\{(\w+)\*?\}", _replace_environment, tex)
    if len([bar for bar in _NORM_BAR.findall(tex) if bar]) % 2 == 0:
        sides = cycle([r"\lVert ", r"\rVert "])  # pandoc parses \| as "is parallel to"
        tex = _NORM_BAR.sub(lambda bar: next(sides) if bar[1] else bar[0], tex)
    parts = _TEXT.split(tex)
    parts[::2] = map(_replace_unicode, parts[::2])
    tex = "".join(parts).strip()
    top_level = re.sub(r"\\begin\{(\w+)\}.*?\\end\{\1\}|\\substack" + _GROUP, "", tex, flags=re.S)
    if r"\\" in top_level:
        environment = "aligned" if "&" in top_level else "gathered"
        return rf"\begin{{{environment}}}{tex}\end{{{environment}}}"
    return tex


def _split_text_command(match: re.Match[str]) -> str:
    """Move a nested formula, such as $x > 0$, out of the text command that contains it."""
    parts = re.split(r"(?<!\\)\$", match[1])
    return "".join(f"{{{part}}}" if i % 2 else rf"\text{{{part}}}" for i, part in enumerate(parts))


def _replace_environment(match: re.Match[str]) -> str:
    if match[2] not in ENVIRONMENTS:
        return match[0]
    return ENVIRONMENTS[match[2]] and rf"\{match[1]}{{{ENVIRONMENTS[match[2]]}}}"


def _replace_unicode(tex: str) -> str:
    """Replace Cyrillic words, combining accents (x̄) and scripts (λ₁, R²) by TeX commands."""

    def format_script(operator: str, match: re.Match[str]) -> str:
        return f"{operator}{{{unicodedata.normalize('NFKC', match[0])}}}"

    tex = re.sub(_CYRILLIC_WORDS, lambda words: rf"{{\text{{{words[0]}}}}}", tex)
    tex = re.sub(r"(\w)([\u0302-\u0305])", lambda m: rf"\{_ACCENTS[m[2]]}{{{m[1]}}}", tex)
    tex = re.sub("[₀-₋ᵢⱼₖₙ]+", lambda match: format_script("_", match), tex)
    return re.sub("[⁰¹²³⁴-⁻ⁿᵀ]+", lambda match: format_script("^", match), tex)
