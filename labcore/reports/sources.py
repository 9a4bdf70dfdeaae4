"""The report's list of sources: the workbook, and the data sets that the exercises use."""

from labcore.locale import format_text
from labcore.workbook.course import Course
lazy from labcore.rendering.document import Document

# By exercise number. A description stays in its source's language. docs/data.md has the credits.
_DATA_SOURCES = frozendict(
    {
        1: "Forina M. et al. Wine // UCI Machine Learning Repository.",
        2: "Fisher R. A. The use of multiple measurements in taxonomic problems // Annals of "
        "Eugenics. — 1936. — Vol. 7, no. 2. — P. 179–188.",
    }
)


def _list_exercise_numbers(course: Course) -> list[int]:
    return [exercise.number for exercise in course.exercises if exercise.number in _DATA_SOURCES]


def add_citations(document: Document, course: Course) -> None:
    """Append a paragraph that cites each source, in the order of `add_sources`."""
    sentences = [format_text("The work was done in Python, following the workbook [1].")]
    sentences += (
        format_text("Section {section} also uses data from [{index}].", section=number, index=index)
        for index, number in enumerate(_list_exercise_numbers(course), start=2)
    )
    document.add_paragraphs(" ".join(sentences))


def add_sources(document: Document, course: Course) -> None:
    """Append the numbered list of the sources that `course` uses."""
    sources = [
        format_text(
            "labcore: a Jupyter workbook on principal components and linear discriminant analysis."
        ),
        *(_DATA_SOURCES[number] for number in _list_exercise_numbers(course)),
    ]
    document.add_heading(1, format_text("List of sources"))
    document.add_paragraphs(*(f"{index} {text}" for index, text in enumerate(sources, start=1)))
