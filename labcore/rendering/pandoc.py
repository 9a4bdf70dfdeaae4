"""Conversion of a document's HTML to DOCX by pandoc, and to PDF by pandoc and Typst."""

import locale
import re
import shutil
import subprocess
import sys
import tempfile
from html import unescape
from importlib.resources import files
from pathlib import Path

lazy import typst

from labcore.locale import Message, format_text
from labcore.rendering.page_style import STYLE_DIRECTORY
lazy from labcore.rendering.document import Document
lazy from labcore.rendering.docx_reference import write_reference

MIN_VERSION = (3, 10)  # older versions write symbol names that Typst 0.15 has removed

_MATH = re.compile(r"<math\b.*?</math>", re.DOTALL)
_ANNOTATION = re.compile(r"<annotation\b[^>]*>(.*?)</annotation>", re.DOTALL)
_SEPARATOR = "NEXTFORMULA"
_FILTER_OPTION = f"--lua-filter={STYLE_DIRECTORY / 'roles.lua'}"


def find_pandoc() -> str:
    """Return the path of pandoc, from PATH or from this interpreter's conda environment.

    Raises:
        ValueError: No pandoc of at least `MIN_VERSION` is installed.
    """
    search_paths = (None, Path(sys.prefix, "bin"), Path(sys.prefix, "Library/bin"))
    error = format_text("PDF and DOCX need pandoc, which was not found.")
    for executable in filter(None, (shutil.which("pandoc", path=path) for path in search_paths)):
        stdout = subprocess.run([executable, "--version"], capture_output=True, timeout=60).stdout
        version = re.search(rb"(\d+)\.(\d+)", stdout)
        if version and (int(version[1]), int(version[2])) >= MIN_VERSION:
            return executable
        error = format_text(
            "PDF and DOCX need pandoc {version} or later, and {executable} is older.",
            version=".".join(map(str, MIN_VERSION)),
            executable=executable,
        )
    remedy = format_text(
        "Install it with `conda install -c conda-forge pandoc`, or from "
        "https://pandoc.org/installing.html. Or write an .html file, which needs no other program, "
        "and print it to PDF from your browser."
    )
    raise ValueError(f"{error} {remedy}")


def _run_pandoc(html: str, *options: str, working_directory: str | None = None) -> bytes:
    command = [find_pandoc(), "--from=html-auto_identifiers", "--wrap=none", "--output=-", *options]
    page = f"<html><body>{html}</body></html>".encode()
    process = subprocess.run(command, input=page, capture_output=True, cwd=working_directory)
    if process.returncode:
        raise ValueError(
            format_text(
                "pandoc failed with exit code {code}: {stderr}\nAn .html file does not need it.",
                code=process.returncode,
                stderr=process.stderr.decode(errors="replace").strip()[:500],
            )
        )
    return process.stdout


def replace_unsupported_formulas(html: str) -> tuple[str, list[Message]]:
    """Give each formula in `html` a form that converts, so that none is dropped or is fatal.

    Pandoc converts best from the TeX annotation, but supports fewer commands than math-core.
    The first fallback is the MathML alone, and the second is the TeX source as code.

    Returns:
        The new HTML, and a warning for each formula that became code.
    """
    formulas = list(dict.fromkeys(_MATH.findall(html)))
    replacements = _filter_convertible({formula: formula for formula in formulas})
    unsupported = [formula for formula in formulas if formula not in replacements]
    replacements |= _filter_convertible({key: _ANNOTATION.sub("", key) for key in unsupported})
    warnings = []
    for formula in unsupported:
        if formula not in replacements:
            source = _ANNOTATION.findall(formula)[0]
            replacements[formula] = f"<code>${source}$</code>"
            warnings.append(
                Message(
                    "unsupported_formula",
                    "A formula is shown as typed in this format: {source}",
                    source=unescape(source)[:60],
                )
            )
    return _MATH.sub(lambda match: replacements[match[0]], html), warnings


def _filter_convertible(candidates: dict[str, str]) -> dict[str, str]:
    """Return the entries whose value pandoc converts to a formula that Typst compiles."""
    if not candidates:
        return {}
    html = f"<p>{_SEPARATOR}</p>".join(f"<p>{mathml}</p>" for mathml in candidates.values())
    fragments = re.split(rf"(?m)^{_SEPARATOR}\r?$", _run_pandoc(html, "--to=typst").decode())
    sources = dict(zip(candidates, map(str.strip, fragments), strict=True))
    sources = {key: source for key, source in sources.items() if source.startswith("$")}
    with tempfile.TemporaryDirectory() as empty_directory:
        compiler = typst.Compiler(root=empty_directory, ignore_system_fonts=True)

        def can_compile(source: str) -> bool:
            try:
                return bool(compiler.compile(input=source.encode()))
            except typst.TypstError:
                return False

        all_compile = can_compile("\n\n".join(sources.values()))
        return {key: candidates[key] for key in sources if all_compile or can_compile(sources[key])}


def convert_to_pdf(html: str, document: Document) -> bytes:
    """Return `html` as a PDF file, with the page style and the metadata of `document`.

    Raises:
        ValueError: Pandoc or Typst failed.
    """
    options = ["--to=typst", "--extract-media=media", _FILTER_OPTION]
    metadata = {"title": document.title, "author": document.author, "language": document.language}
    # DejaVu for symbols, and STIXGeneral, a Times with Cyrillic.
    font_paths = [str(files("matplotlib") / "mpl-data" / "fonts" / "ttf")]
    style_paths = (STYLE_DIRECTORY / "common.typ", document.page_style.value / "page.typ")
    with tempfile.TemporaryDirectory() as root:
        body = _run_pandoc(html, *options, working_directory=root)
        source = Path(root, "main.typ")
        source.write_bytes(b"".join(map(Path.read_bytes, style_paths)) + body)
        try:
            return typst.compile(str(source), root=root, font_paths=font_paths, sys_inputs=metadata)
        except typst.TypstError as error:
            raise ValueError(
                format_text(
                    "Typst cannot compile the PDF: {error}. Write an .html or .docx file instead.",
                    error=error,
                )
            ) from None


def convert_to_docx(html: str, document: Document) -> bytes:
    """Return `html` as a DOCX file, with the page style and the language of `document`.

    Raises:
        ValueError: Pandoc failed.
    """
    # Word selects its dictionary by language and region, such as ru-RU.
    language_tag = locale.normalize(document.language).partition(".")[0].replace("_", "-")
    options = ["--to=docx", f"--metadata=lang:{language_tag}", _FILTER_OPTION]
    if document.is_gost:
        options.append("--syntax-highlighting=none")
    with tempfile.TemporaryDirectory() as directory:
        write_reference(reference := Path(directory, "reference.docx"), document.page_style)
        return _run_pandoc(html, *options, f"--reference-doc={reference}")
