"""The screens. To add one, write its `build_context` and its template, and list it in `SCREENS`.

A template extends `base.html`, and needs no script: `static/app.js` documents the attributes that
bind keys, post actions and keep drafts.
"""

from collections.abc import Callable
from dataclasses import dataclass

from labcore.locale import Message
from labcore.marking.screens import answer, questions, similarity, students
from labcore.marking.templating import ScreenRequest


@dataclass(frozen=True)
class Screen:
    """One page of the application.

    Attributes:
        template: A file in `templates/`.
        build_context: Returns the template's variables. A `ValueError` is shown to the user.
        tab: The label and the key of the screen's link in the header, if it has one.
    """

    template: str
    build_context: Callable[[ScreenRequest], dict[str, object]]
    tab: tuple[Message, str] | None = None


SCREENS = {  # by the URL's path
    "": Screen(
        "questions.html", questions.build_context, (Message("questions_tab", "Questions"), "H")
    ),
    "answer": Screen("answer.html", answer.build_context),
    "students": Screen(
        "students.html", students.build_list_context, (Message("students_tab", "Students"), "S")
    ),
    "student": Screen("student.html", students.build_student_context),
    "similarity": Screen(
        "similarity.html",
        similarity.build_list_context,
        (Message("similarity_tab", "Similarity"), "Y"),
    ),
    "pair": Screen("pair.html", similarity.build_pair_context),
}


def list_tabs() -> list[tuple[str, Message, str]]:
    """Return the screen's name, the label and the key of each link in the header."""
    return [(name, *screen.tab) for name, screen in SCREENS.items() if screen.tab]
