"""The report's title page, and the fields that the course or the student fills in."""

import re
from collections.abc import Mapping

from labcore.locale import Message, format_text, get_language
from labcore.rendering.page_style import PageStyle, select_report_style
lazy from labcore.rendering.document import Document

TITLE_FIELDS = frozendict(
    ministry=Message("title_ministry", "Ministry"),
    institution=Message("title_institution", "Institution"),
    department=Message("title_department", "Department"),
    discipline=Message("title_discipline", "Discipline"),
    lab=Message("title_lab", "Lab: its number, or its name (such as: Laboratory work 3)"),
    student=Message("title_student", "Your name"),
    group=Message("title_group", "Group"),
    instructor=Message("title_instructor", "Instructor"),
    city=Message("title_city", "City"),
    year=Message("title_year", "Year"),
)
_GOST_KEYS = ("ministry", "discipline", "city")
_SUBJECT = Message("report_subject", "Principal components and linear discriminant analysis")
_SIGNATURE_LINE = "_" * 20
# A `lab` value that starts with a number. The course's language may differ from the report's.
_NUMBERED_LAB = re.compile(
    r"(?:laboratory work|лабораторная работа)?\s*(?:№\s*)?(?P<number>\d+(?:[.: ].*)?)", re.I
)
_SPACE_BETWEEN_INITIALS = re.compile(r"(?<=\b\w\.) (?=\w\.)")


def list_prompted_keys() -> list[str]:
    """Return the keys of `TITLE_FIELDS` that a report in the current language asks for."""
    is_gost = select_report_style(get_language()) is PageStyle.GOST
    return [key for key in TITLE_FIELDS if is_gost or key not in _GOST_KEYS]


def format_report_title(details: Mapping[str, str]) -> str:
    """Return the lab's name from `details`, or the subject if it has none."""
    lab = details.get("lab", "")
    if match := _NUMBERED_LAB.fullmatch(lab):
        return format_text("Laboratory work {number}", number=match["number"])
    return lab or str(_SUBJECT)


def _join_initials(name: str) -> str:
    """Prevent a line break between the initials in `name`."""
    return _SPACE_BETWEEN_INITIALS.sub("\N{NO-BREAK SPACE}", name)


def add_title_page(document: Document, details: Mapping[str, str], variants: list[int]) -> None:
    """Append the title page, with a line for each non-empty value in `details`."""
    values = dict.fromkeys(TITLE_FIELDS, "") | dict(details)
    subject, variant_list = str(_SUBJECT), ", ".join(map(str, variants))
    discipline, group, instructor = values["discipline"], values["group"], values["instructor"]
    signature = format_text("Signature, date: {line}", line=_SIGNATURE_LINE) * document.is_gost
    if document.is_gost:  # the instructor signs, named or not
        instructor = instructor or _SIGNATURE_LINE
    title = document.title
    if document.is_gost and (match := _NUMBERED_LAB.fullmatch(values["lab"])):
        title = f"№ {match['number']}"  # continues the cover-kind line
    document.has_cover = True
    with document.open_block("cover"):
        document.add_paragraphs(
            *(values[key] for key in ("ministry", "institution", "department")),
            role="cover-institution",
        )
        document.add_paragraphs(format_text("Laboratory report"), role="cover-kind")
        document.add_paragraphs(title, role="cover-title")
        document.add_paragraphs(
            "" if document.title == subject else subject,
            discipline and format_text("Discipline: {name}", name=discipline),
            role="cover-subject",
        )
        document.add_paragraphs(
            document.author
            and format_text("Student: {name}", name=_join_initials(document.author)),
            group and format_text("Group: {group}", group=group),
            variant_list and format_text("Variant: {number}", number=variant_list),
            signature,
            instructor and format_text("Instructor: {name}", name=_join_initials(instructor)),
            signature,
            role="cover-people",
        )
        document.add_paragraphs(f"{values['city']} {values['year']}".strip(), role="cover-year")
