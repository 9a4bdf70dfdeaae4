"""Maintenance of gettext catalogues: extraction, merging, compilation and validation."""

import ast
import io
import re
from collections import Counter
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path

from babel.messages import Catalog
from babel.messages.extract import extract
from babel.messages.mofile import write_mo
from babel.messages.pofile import read_po, write_po

from labcore.locale import Message

type TextId = str | tuple[str, str]  # a text, or its singular and plural
type Sources = dict[TextId, str]  # the file that holds each text

_TEMPLATE_ARGUMENTS = {
    "format_text": slice(0, 1),
    "format_plural": slice(0, 2),
    "Message": slice(1, 2),
    "TableError": slice(1, 2),
    "PluralMessage": slice(1, 3),
}
_HEADER_DATE = datetime(2027, 1, 1, tzinfo=UTC)  # constant, so that a build is reproducible

_FORMULA = re.compile(r"\$\$.+?\$\$|\$[^$]+\$", re.DOTALL)
_IGNORED_IN_FORMULA = re.compile(r"\\text\{[^{}]*\}|\s")
_PLACEHOLDER = re.compile(r"\{[^{}\n]*\}|%\(\w+\)\w|%[sr]\b|\]\((?!#)[^)\s]+\)|<!--.*?-->")
_FENCED_CODE = re.compile(r"```.*?```", re.DOTALL)
_INLINE_CODE = re.compile(r"`[^`]*`")


def extract_texts(path: Path) -> Iterator[TextId]:
    """Yield the translatable texts of a Python module or a Jinja template."""
    if path.suffix != ".py":
        with path.open("rb") as file:
            for _, text, _, _ in extract("jinja2.ext:babel_extract", file, options={"silent": "0"}):
                yield text if isinstance(text, str) else (text[0], text[1])
        return
    # Babel's own extractor reads tokens, and misreads an f-string among the parameters.
    calls = (node for node in ast.walk(ast.parse(path.read_bytes())) if isinstance(node, ast.Call))
    for call in sorted(calls, key=lambda call: call.lineno):
        match call.args[_TEMPLATE_ARGUMENTS.get(getattr(call.func, "id", ""), slice(0))]:
            case [ast.Constant(str(template))] if template:
                yield template
            case [ast.Constant(str(singular)), ast.Constant(str(plural))]:
                yield singular, plural


def merge_catalogue(path: Path, language: str, sources: Sources) -> Catalog:
    """Return a catalogue of `sources` with the translations in `path`, which need not exist.

    A text that was reworded keeps its translation, marked as fuzzy.
    """
    template = Catalog(creation_date=_HEADER_DATE)
    for text, source in sources.items():
        template.add(text, locations=[(source, 0)])
    catalogue = Catalog(language, project="labcore", version="1", fuzzy=False, header_comment="")
    catalogue.last_translator = catalogue.language_team = catalogue.msgid_bugs_address = ""
    catalogue.creation_date = catalogue.revision_date = _HEADER_DATE
    if path.exists():
        for message in read_po(io.BytesIO(path.read_bytes()), abort_invalid=True):
            if message.id and any(message.string or ()):
                catalogue[message.id] = message
    catalogue.update(template)
    for message in catalogue:
        message.flags &= {"fuzzy"}  # Babel's guesses at a format are wrong for prose with a % sign
    return catalogue


def serialize_catalogue(catalogue: Catalog, suffix: str) -> bytes:
    """Return the content of the ".po" or ".mo" file. The latter omits fuzzy translations."""
    file = io.BytesIO()
    if suffix == ".mo":
        write_mo(file, catalogue)
    else:
        write_po(file, catalogue, width=100, ignore_obsolete=True, include_lineno=False)
    content = file.getvalue()
    return content if suffix == ".mo" else content.strip() + b"\n"


def get_translations(catalogue: Catalog) -> dict[str, str]:
    """Return the current translations of the texts that have no plural."""
    return {
        message.id: message.string
        for message in catalogue
        if isinstance(message.id, str) and isinstance(message.string, str)
        if message.id and message.string and not message.fuzzy
    }


def _get_invariants(text: str) -> tuple[Counter[str], set[str]]:
    """Return the formulas, and the placeholders, link targets and markers, of `text`."""
    text = _INLINE_CODE.sub(lambda code: code[0].replace("$", ""), _FENCED_CODE.sub("", text))
    formulas = (_IGNORED_IN_FORMULA.sub("", formula) for formula in _FORMULA.findall(text))
    placeholders = _PLACEHOLDER.findall(_FORMULA.sub("", text))
    return Counter(re.sub(r"[.,;](?=\$+$)", "", f) for f in formulas), set(placeholders)


def find_problems(catalogue: Catalog) -> Iterator[Message]:
    """Yield an error for each translation that is missing, outdated or inconsistent."""
    for message in catalogue:
        if not message.id:
            continue
        source = message.id if isinstance(message.id, str) else message.id[1]
        forms = [message.string] if isinstance(message.string, str) else message.string or [""]
        excerpt = source[:60]
        if not all(forms):
            yield Message("translation_missing", "No translation of {text!r}.", text=excerpt)
        elif message.fuzzy:
            yield Message(
                "translation_outdated",
                "The translation of {text!r} is marked fuzzy. Revise it, and remove the mark.",
                text=excerpt,
            )
        elif any(_get_invariants(form) != _get_invariants(source) for form in forms):
            yield Message(
                "translation_differs",
                "The translation of {text!r} differs in its placeholders, formulas or links.",
                text=excerpt,
            )
