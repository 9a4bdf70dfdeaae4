"""The page's actions and screens, without a server."""

from dataclasses import replace

import pytest
from bs4 import BeautifulSoup
from classroom import FIRST

from labcore.grading import grade_class
from labcore.locale import Message
from labcore.marking.actions import ACTIONS, ActionRequest
from labcore.marking.screens import SCREENS
from labcore.marking.state import ClassState
from labcore.marking.templating import ScreenRequest, render_template
from labcore.workbook.results import TaskResult

QUESTION, CENTRE = f"{FIRST}/conclusion", f"{FIRST}/centre"


class Tab:
    """Posts actions as one tab does, with its own copy of the state."""

    def __init__(self, output_directory, source="page:1"):
        self.state, self.source = ClassState(output_directory), source
        self.ids = {student.record.name: id for id, student in self.state.students.items()}

    def get_grade(self, name="Ann", task=QUESTION):
        self.state.refresh()
        return self.state.get_grade(self.ids[name], task)

    def post_action(self, action, name="Ann", task=QUESTION, **fields):
        version = self.get_grade(name, task).run.version
        fields = {"student": self.ids[name], "task": task, "version": version} | fields
        with self.state.open_transaction() as store:
            ACTIONS[action](ActionRequest(self.state, store, self.source, fields))
        return self.get_grade(name, task)

    def render_screen(self, name, **parameters):
        request, screen = ScreenRequest(self.state, name, parameters), SCREENS[name]
        context = screen.build_context(request) | {"revision": "", "tabs": []}
        return BeautifulSoup(render_template(screen.template, request, context), "html.parser")

    def replace_task_run(self, name, key, **changes):
        """Store other work for a student, as a concurrent `grade` does."""
        with self.state.open_transaction() as store:
            students = store.read_students()
            tasks = students[self.ids[name]].attempts[FIRST].run.tasks
            tasks[key] = replace(tasks[key], **changes)
            store.write_class(students, {})
        self.state.refresh()


@pytest.fixture
def tab(copy_results):
    return Tab(copy_results())


def test_two_tabs_keep_both_items_and_both_comments_and_undo_only_their_own(tab):
    other = Tab(tab.state.output_directory, "page:2")
    tab.post_action("select_item", item="weights", selected="1")
    assert other.post_action("select_item", item="raw_share", selected="1").points == 1
    tab.post_action("set_comment", "Bob", comment="First.", base="")
    grade = other.post_action("set_comment", "Bob", comment="Second.", base="")
    assert grade.mark.comment == "First.\n\nSecond."
    other.post_action("undo_change")
    assert other.post_action("undo_change").mark.items == ("weights",)
    assert other.post_action("undo_change").mark.items == ("weights",)
    assert tab.get_grade("Bob").mark.comment == "First."


def test_zero_is_a_mark_and_clear_is_none(tab):
    assert tab.post_action("give_zero").points == 0
    assert tab.post_action("clear_mark").points is None


def test_added_items_count_and_full_marks_select_no_more_than_they_need(tab):
    tab.post_action("save_item", text="Another route.", points="1")
    *_, bonus, deduction = tab.post_action("save_item", text="No labels.", points="−0,25").rubric
    grade = tab.post_action("give_full_marks")
    assert grade.points == 2 and {bonus.id, deduction.id}.isdisjoint(grade.mark.items)
    assert tab.post_action("select_item", "Bob", item=deduction.id, selected="1").points == 1.75
    tab.post_action("remove_item", item=deduction.id)
    assert tab.get_grade("Bob").points == 2
    tab.post_action("undo_change")
    assert tab.get_grade("Bob").points == 1.75


def test_a_deduction_from_a_task_without_items_starts_from_full_marks(tab):
    (item,) = tab.post_action("save_item", task=CENTRE, text="A loop.", points="-0.25").rubric
    assert tab.post_action("select_item", task=CENTRE, item=item.id, selected="1").points == 0.75
    with pytest.raises(ValueError):  # the mark would count up from 0
        tab.post_action("save_item", task=CENTRE, text="Works.", points="1")
    assert tab.get_grade(task=CENTRE).points == 0.75


@pytest.mark.parametrize(
    ("action", "fields"),
    [
        *(("set_points", {"points": text}) for text in ("2.5", "-1", "nan", "1e0", "=1")),
        ("set_defence", {"points": "5"}),
        ("set_adjustment", {"points": "1", "reason": " "}),
        ("save_item", {"text": "", "points": "1"}),
        ("save_item", {"text": "Item.", "points": ""}),
        ("select_item", {"item": "absent", "selected": "1"}),
        ("set_comment", {"comment": "x" * 10_001}),
        ("give_zero", {"student": "absent"}),
    ],
)
def test_invalid_input_is_refused_and_stores_nothing(tab, action, fields):
    change_count = tab.state.change_count
    with pytest.raises(ValueError):
        tab.post_action(action, **fields)
    tab.state.refresh()
    assert tab.state.change_count == change_count


def test_a_mark_for_work_that_was_replaced_meanwhile_needs_a_recheck(tab):
    shown_version = tab.get_grade().run.version
    tab.replace_task_run("Ann", "conclusion", answer="New text.", version="changed")
    assert tab.post_action("give_full_marks", version=shown_version).needs_recheck
    assert tab.render_screen("answer", task=QUESTION, student=tab.ids["Ann"]).select("[data-key=K]")
    grade = tab.post_action("keep_mark")
    assert grade.points == 2 and not grade.needs_recheck


def test_a_task_up_for_review_opens_with_its_code_and_reason(tab):
    result = TaskResult.for_review(Message("missing_package", "It needs `torch`."))
    tab.replace_task_run("Bob", "centre", result=result)
    assert tab.render_screen("").select(f"tr:has([href$='{CENTRE}']) .badge")[0].text == "1"
    page = tab.render_screen("answer", task=CENTRE)
    assert tab.ids["Bob"] in page.select_one("#screen")["data-url"]
    assert "def centre" in page.select_one("#answer").text
    assert page.select_one("#diagnosis code").text == "torch"
    assert tab.post_action("give_full_marks", "Bob", CENTRE).points == 1


def test_the_order_survives_marking_and_a_restart_and_differs_between_tasks(tab):
    def list_students(state, task=QUESTION):
        return [grade.key.student_id for grade in state.list_answers(task)]

    expected = list_students(tab.state)
    tab.post_action("give_full_marks")
    assert list_students(tab.state) == list_students(ClassState(tab.state.output_directory))
    assert list_students(tab.state) == expected
    for task in tab.state.list_task_ids():
        for name in tab.ids:
            tab.post_action("give_zero", name, task)
    assert len({tuple(list_students(tab.state, t)) for t in tab.state.list_task_ids()}) > 2


def test_names_are_sent_only_when_asked_for(tab):
    parameters = {"task": QUESTION, "student": tab.ids["Bob"]}
    assert "Bob" not in str(tab.render_screen("answer", **parameters)) + str(tab.render_screen(""))
    assert tab.render_screen("answer", **parameters, names="1").select_one("#author").text == "Bob"


def test_a_directory_without_results_is_refused_and_left_empty(tmp_path):
    with pytest.raises(ValueError, match="labcore grade"):
        ClassState(tmp_path)
    assert list(tmp_path.iterdir()) == []


COPIED_ANSWER = (
    "Proline <script>alert(1)</script> shouts while zinc whispers, so rescaled wines merit ink."
)


@pytest.fixture(scope="module")
def copied_tab(copy_results):
    """All have copied the solutions' code, and Ann and Bob share an answer."""
    copied_tab = Tab(copy_results())
    copied_tab.replace_task_run("Ann", "conclusion", answer=COPIED_ANSWER)
    copied_tab.replace_task_run("Bob", "conclusion", answer=f"Well. {COPIED_ANSWER}")
    return copied_tab


def test_a_text_pair_is_listed_and_shown_as_text(copied_tab):
    links = [link["href"] for link in copied_tab.render_screen("similarity").select("[data-row]")]
    assert sum("kind=text" in link for link in links) == 1
    page = copied_tab.render_screen(
        "pair", student=copied_tab.ids["Bob"], other=copied_tab.ids["Ann"], kind="text"
    )
    left, right = page.select(".sides > p")
    assert (left.text, right.text) == (COPIED_ANSWER, f"Well. {COPIED_ANSWER}")
    assert left.mark.text == right.mark.text == COPIED_ANSWER[:-1] and not page.main.script


def test_code_is_shown_beside_the_solutions(copied_tab):
    page = copied_tab.render_screen("pair", student=copied_tab.ids["Ann"], kind="code")
    for left, right in (sides.select("pre") for sides in page.select(".sides")):
        assert left.mark and right.mark
    assert "def sorted_eigen" in page.main.text and not page.select("main script, main img")


def test_an_unflagged_pair_is_refused(copied_tab):
    with pytest.raises(ValueError, match="not flagged"):
        copied_tab.render_screen(
            "pair", student=copied_tab.ids["Eve"], other=copied_tab.ids["Ann"], kind="text"
        )


def test_the_sheet_is_beside_its_mark_and_can_be_redrawn(copied_tab):
    first, again, redrawn = (
        copied_tab.render_screen(
            "student", student=copied_tab.ids["Ann"], view="defence", draw=draw
        )
        for draw in ("", "", "1")
    )
    assert first.select_one("#defence-points") and first.select_one("dialog#answers math")
    assert first.select(".problem") == again.select(".problem") != redrawn.select(".problem")
    assert any("kind=text" in link["href"] for link in first.select("#flags a"))


def test_typed_days_late_replace_the_worksheets(tab):
    def get_penalty_rate():
        return tab.state.get_student(tab.ids["Bob"]).penalty_rate

    tab.post_action("set_days_late", "Bob", days="1")
    assert get_penalty_rate() == 0.1
    assert tab.render_screen("student", student=tab.ids["Bob"]).find(id="days-late")["value"] == "1"
    with pytest.raises(ValueError, match="whole number"):
        tab.post_action("set_days_late", "Bob", days="1.5")
    tab.post_action("undo_change")
    assert get_penalty_rate() == 0.2


def test_a_mark_reaches_the_group_and_a_students_own_marks_do_not(tab):
    with tab.state.open_transaction() as store:
        students = store.read_students()
        work = students[tab.ids["Ann"]].attempts
        for name in ("Ann", "Bob"):
            students[tab.ids[name]] = replace(students[tab.ids[name]], team="A", attempts=work)
        store.write_class(students, {})

    def list_points():
        return [tab.get_grade(name).points for name in ("Ann", "Bob", "Eve")]

    tab.post_action("give_full_marks")
    tab.post_action("set_comment", "Bob", comment="Good.", base="")
    assert list_points() == [2, 2, None] and tab.get_grade().mark.comment == "Good."
    tab.post_action("set_defence", points="3")
    assert [student.defence_points for student in tab.state.students.values()] == [3, None, None]
    tab.post_action("set_points", "Bob", points="1")
    assert list_points() == [1, 1, None]
    for expected in ([2, 2, None], [2, 2, None], [2, 2, None], [None] * 3):
        tab.post_action("undo_change")
        assert list_points() == expected


def test_a_regrade_without_the_worksheet_is_refused(tab):
    source = tab.state.course.path.with_name("class")
    with pytest.raises(ValueError, match="--roster"):
        grade_class(source, tab.state.output_directory, unconfined=True)
    tab.state.refresh()
    assert tab.state.get_student(tab.ids["Bob"]).days_late == 2
