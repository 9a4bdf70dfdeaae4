"""The list of students, and one student's marks, penalty, adjustment and defence."""

from labcore.grading.results.defence import build_defence_sheet
from labcore.marking.screens.similarity import get_similarity_report
from labcore.marking.templating import ScreenRequest


def build_list_context(request: ScreenRequest) -> dict[str, object]:
    """Return the variables of `students.html`."""
    return {"students": list(request.state.students.values())}


def build_student_context(request: ScreenRequest) -> dict[str, object]:
    """Return the variables of `student.html`, for the parameters `student`, `view` and `draw`."""
    state = request.state
    student, student_ids = (
        state.get_student(request.parameters.get("student", "")),
        [*state.students],
    )
    index = student_ids.index(student.id)
    pairs = get_similarity_report(state).get_pairs(student.id)
    shows_sheet = request.parameters.get("view") == "defence"
    draw_index = int(request.parameters.get("draw") or 0)
    return {
        "student": student,
        "pairs": pairs,
        "sheet": build_defence_sheet(student, pairs, draw_index) if shows_sheet else None,
        "next_draw": draw_index + 1,
        "previous_id": student_ids[index - 1],
        "next_id": student_ids[(index + 1) % len(student_ids)],
    }
