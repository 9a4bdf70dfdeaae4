"""Conversion of untrusted Markdown to HTML that runs no script and loads no resource."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from html import escape
from urllib.parse import unquote

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markdown_it.utils import EnvType

from labcore.locale import Message, format_text
from labcore.rendering.formulas import ENVIRONMENTS, FormulaConverter
from labcore.rendering.images import MimeBundle, render_image

type Attachments = Mapping[str, MimeBundle]

MAX_MARKDOWN_LENGTH = 60_000  # characters, about twenty pages

# As in JupyterLab, formulas are extracted before parsing, so Markdown never sees their _, * and |.
# mdit-py-plugins parses blocks first: it splits $|x|$ in a table, takes a formula's line "+ b"
# for a list, and misses \[x\] and \begin{align} inside a paragraph.
_IN_PARAGRAPH = r"(?:(?!\n[ \t]*\n)[\s\S])"
_BRACKET = r"\\\[(?!-?[\d.]{1,5}[a-z]{2}\])"  # but not the spacing in \\[2pt]
_BARE_ENVIRONMENTS = "|".join(
    [*ENVIRONMENTS, "aligned", "gathered", "cases", "array", "[pbBvV]?matrix"]
)
_FORMULA = re.compile(
    r"^[ \t]*(?P<fence>`{3,}(?![^\n]*`)|~{3,})[\s\S]*?(?:^[ \t]*(?P=fence)|\Z)"
    rf"|(?<!`)(?P<ticks>`{{1,3}})(?!`){_IN_PARAGRAPH}+?(?<!`)(?P=ticks)(?!`)"
    r"|\]\([^\s()$]*\)|https?://[^\s$]+"
    r"|\$\$(?P<display>(?:\\[\s\S]|(?!\$\$)[^\\`])+)\$\$"
    rf"|\\?{_BRACKET}(?P<bracketed>(?:(?!{_BRACKET}){_IN_PARAGRAPH})+?)\\?\\\]"
    rf"|\\?\\\((?P<parenthesized>(?:(?!\\\(){_IN_PARAGRAPH})+?)\\?\\\)"
    rf"|(?P<bare>\\begin\{{(?P<name>(?:{_BARE_ENVIRONMENTS})\*?)\}}"
    r"(?:(?!\\begin\{(?P=name)\})[\s\S])*?\\end\{(?P=name)\})"
    r"|\\[\\$]"
    r"|\$(?=\d[\d.,]*\s[^$\\^_=]*\s\$\d)"  # prices: $5 and $6
    rf"|\$(?P<inline>(?:\\.|(?![$`]){_IN_PARAGRAPH})++)\$",
    re.MULTILINE,
)
_PLACEHOLDER = re.compile("\ue000(\\d+)\ue001")
_UNPRINTABLE = re.compile("[\0-\x08\x0b-\x1f\x7f\ud800-\udfff\ue000\ue001\ufffe\uffff]")
_SIZED_ATTACHMENT = re.compile(r"""<img\s[^<>]*?src=["'](attachment:[^"'<>]+)["'][^<>]*>""")
_DATA_URL = re.compile(r"data:(image/\w+);base64,(.*)", re.DOTALL)


@dataclass
class RenderContext:
    """The state that the Markdown texts of one document share.

    Attributes:
        is_lesson: Whether headings stay headings. A student's would corrupt the outline of the
            enclosing page, so they become bold paragraphs.
        formula_converter: Holds the macros defined so far.
        warnings: Collects a message for each element that could not be rendered.
    """

    is_lesson: bool = False
    formula_converter: FormulaConverter = field(default_factory=FormulaConverter)
    warnings: list[Message] = field(default_factory=list)


def replace_unprintable(text: str) -> str:
    """Return `text` without ANSI escapes, and with U+FFFD for characters that XML forbids."""
    text = re.sub(r"\x1b\[[\d;]*[A-Za-z]", "", text)
    return _UNPRINTABLE.sub("\ufffd", re.sub(r"\r\n?", "\n", text))


def render_markdown(
    text: str, attachments: Attachments | None = None, context: RenderContext | None = None
) -> str:
    """Return `text` as safe HTML, with formulas in MathML.

    Raw HTML is escaped, an invalid formula shows its source, only HTTP and mailto URLs become
    links, and an external image is named but not loaded.

    Args:
        text: Untrusted Markdown. Above `MAX_MARKDOWN_LENGTH` it is shown verbatim.
        attachments: The cell's attachments by name, which are embedded where `text` uses them.
        context: The enclosing document's state, which receives the warnings.
    """
    text, context = replace_unprintable(text), context or RenderContext()
    if len(text) > MAX_MARKDOWN_LENGTH:
        return f"<pre>{escape(text)}</pre>"
    formulas: list[re.Match[str]] = []

    def extract_formula(match: re.Match[str]) -> str:
        if not _get_tex(match):
            return match[0]
        formulas.append(match)
        return f"\ue000{len(formulas) - 1}\ue001"

    # A character reference could otherwise produce a placeholder's delimiters.
    text = re.sub(r"&(?=#(?:0*5734[45]|[xX]0*[eE]00[01]);)", "&amp;", text)
    text = _FORMULA.sub(extract_formula, _SIZED_ATTACHMENT.sub(r"![](<\1>)", text))
    tokens = _MARKDOWN.parse(text)
    for token in [*tokens, *(child for parent in tokens for child in parent.children or ())]:
        if token.type != "text":  # code and alt text keep a formula's source
            token.content = _PLACEHOLDER.sub(lambda m: formulas[int(m[1])][0], token.content)
        if not re.fullmatch(r"[A-Za-z]+", token.info.strip()):  # a code block's language
            token.info = ""
        token.attrs.pop("title", None)
    env = {"attachments": attachments or {}, "context": context, "embedded_urls": set()}
    html = _MARKDOWN.renderer.render(tokens, _MARKDOWN.options, env)
    return _PLACEHOLDER.sub(lambda m: _render_formula(formulas[int(m[1])], context), html)


def _get_tex(match: re.Match[str]) -> str:
    """Return the TeX between the delimiters, or "" if `match` is not a formula."""
    if match["bracketed"] and re.fullmatch(r"[\w ,.–-]*", match["bracketed"]):
        return ""  # \[1\] is an escaped bracket
    groups = match.group("display", "bracketed", "parenthesized", "bare", "inline")
    return next(filter(None, groups), "")


def _render_formula(match: re.Match[str], context: RenderContext) -> str:
    tex = _get_tex(match)
    line_start = match.string.rfind("\n", 0, match.start()) + 1
    if "\n" in tex and match.string[line_start : line_start + 4].lstrip().startswith(">"):
        tex = re.sub(r"\n *>", "\n", tex)  # in a block quote
    is_inline = match["inline"] or match["parenthesized"]
    mathml = context.formula_converter.convert_tex(tex, display=not is_inline)
    if mathml is not None:
        return mathml
    source = " ".join(match[0].split())[:60]
    context.warnings.append(
        Message("invalid_formula", "A formula is shown as typed: {source}", source=source)
    )
    return f'<code class="formula">{escape(match[0])}</code>'


def _render_image_token(
    _renderer: object, tokens: Sequence[Token], index: int, _options: object, env: EnvType
) -> str:
    url, alt = replace_unprintable(unquote(str(tokens[index].attrs["src"]))), tokens[index].content
    if data_url := _DATA_URL.fullmatch(url):
        bundle, url = {data_url[1]: data_url[2]}, "data:…"
    elif url in env["embedded_urls"]:  # otherwise a short text could produce a huge page
        notice = format_text("[The same picture again: {name}]", name=alt or url)
        return f"<em>{escape(notice)}</em>"
    else:
        bundle = env["attachments"].get(url.removeprefix("attachment:"), {})
    if image := render_image(bundle, alt):
        env["embedded_urls"].add(url)
        return image
    env["context"].warnings.append(
        Message("image_omitted", "The picture {url} is left out. Paste it into the cell.", url=url)
    )
    notice = format_text("[Picture not included: {name}]", name=f"{alt} {url}".strip())
    return f"<em>{escape(notice)}</em>"


def _render_link_token(
    _renderer: object, tokens: Sequence[Token], index: int, _options: object, env: EnvType
) -> str:
    if is_opening := tokens[index].nesting == 1:
        env["link_url"] = str(tokens[index].attrs["href"])
    url = env["link_url"]
    if re.match(r"https?://|mailto:", url, re.IGNORECASE):
        return f'<a href="{escape(url)}" rel="noreferrer">' if is_opening else "</a>"
    if is_opening or env["context"].is_lesson:
        return ""
    return f" ({escape(replace_unprintable(unquote(url)))})"


def _render_heading_token(
    _renderer: object, tokens: Sequence[Token], index: int, _options: object, env: EnvType
) -> str:
    is_opening = tokens[index].nesting == 1
    if env["context"].is_lesson:  # the title is a separate block, so sections move up a level
        return f"<{'' if is_opening else '/'}h{max(1, int(tokens[index].tag[1]) - 1)}>"
    return "<p><strong>" if is_opening else "</strong></p>\n"


# Without "reference", a line such as `[1]: Fisher` is text and not a link definition.
_MARKDOWN = MarkdownIt("js-default", {"maxNesting": 30}).disable("reference")
_MARKDOWN.add_render_rule("image", _render_image_token)
for _suffix in ("open", "close"):
    _MARKDOWN.add_render_rule(f"link_{_suffix}", _render_link_token)
    _MARKDOWN.add_render_rule(f"heading_{_suffix}", _render_heading_token)
