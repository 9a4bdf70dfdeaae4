"""`labcore mark` as a process, driven in Chromium by keyboard alone."""

import csv
import signal
import subprocess
import sys
from contextlib import closing
from http.client import HTTPConnection

import browser
import pytest
from classroom import FIRST, edit_sheet_row, get_task_label, read_feedback, read_gradebook
lazy from playwright.sync_api import expect

from labcore.grading.mark_store import open_mark_store
from labcore.grading.marks import Mark
from labcore.marking.state import ClassState

QUESTION, COLUMN = f"{FIRST}/conclusion", get_task_label("conclusion")


class MarkingServer:
    def __init__(self, output_directory):
        self.output_directory, self.port = output_directory, browser.find_free_port()
        self.origin = f"http://{browser.LOOPBACK}:{self.port}"
        self.start_process()

    def start_process(self):
        command = [sys.executable, "-m", "labcore", "mark", self.output_directory, "--no-browser"]
        self.process = subprocess.Popen(
            [*command, f"--port={self.port}"], stdout=subprocess.PIPE, text=True
        )
        self.address = self.process.stdout.readline().split()[-1]

    def stop_process(self, signal_number):
        self.process.send_signal(signal_number)
        self.output, _ = self.process.communicate()
        return self.process.returncode

    def read_marks(self):
        """Return the stored marks of the question, in the order of the page."""
        return [grade.mark for grade in ClassState(self.output_directory).list_answers(QUESTION)]


@pytest.fixture(scope="module")
def chrome():
    with browser.launch_chromium() as chrome:
        yield chrome


@pytest.fixture(scope="module")
def server(copy_results):
    server = MarkingServer(copy_results())
    yield server
    assert server.stop_process(signal.SIGINT) == 0
    assert "Bob" in server.output  # who is left out of the LMS files


@pytest.fixture
def page(chrome, server):
    """The first screen of an unmarked class. A script error or a CSP violation fails the test."""
    with open_mark_store(server.output_directory / ".labcore") as store:
        for key in store.read_marks():
            store.update_mark(key, "test", **vars(Mark()))
    errors = []
    with chrome.new_context(viewport={"width": 1366, "height": 768}) as context:
        context.set_default_timeout(browser.TIMEOUT_SECONDS * 1000)
        context.on("weberror", lambda error: errors.append(error.error))
        context.on("console", lambda m: "Content Security" in m.text and errors.append(m.text))
        yield open_tab(context, server.address)
    assert errors == []


def open_tab(context, address):
    page = context.new_page()
    page.goto(address)
    return press_keys(page)


def press_keys(page, *keys):
    """Press the named keys and type the other strings, with no pause, and wait for the result."""
    for key in keys:
        is_named = key.startswith(("Enter", "Arrow", "Escape", "Shift+", "Control+"))
        (page.keyboard.press if is_named else page.keyboard.type)(key)
    page.wait_for_selector("body[aria-busy=false]")
    return page


def open_student(page, name):
    return press_keys(page, "s", name, "Enter")


def wait_until_published(page):
    page.wait_for_selector("body[data-status=saved]")


def read_moodle_grades(output_directory):
    with (output_directory / "moodle/grades.csv").open(encoding="utf-8-sig", newline="") as file:
        return {row["Full name"]: float(row["Grade"]) for row in csv.DictReader(file)}


def test_a_class_is_marked_and_repriced_and_reaches_the_gradebook_and_moodle(page, server):
    output_directory = server.output_directory
    eve_automatic = float(read_gradebook(output_directory)["Eve"]["score"])
    press_keys(page, "Enter", "n")
    for _ in range(3):  # two keys for full marks, and three for any other selection
        keys = {"Ann": "f", "Bob": "f2", "Eve": "13"}[page.inner_text("#author")]
        press_keys(page, keys, "Enter")
    expect(page.locator("[data-progress]")).to_have_text("3 / 3")
    press_keys(page, "Enter", "e", "ArrowDown", "0,25", "Enter")  # only Ann has item 2
    for name, points in {"Ann": "4", "Bob": "2,5", "Eve": "1"}.items():
        press_keys(open_student(page, name), "d", points, "Enter")
    press_keys(page, "a", "-0.5", "Enter", "Missed the lab", "Enter")
    wait_until_published(page)
    scores = {"Ann": 9 + 1.75 + 4, "Bob": (9 + 1.5 + 2.5) * 0.8, "Eve": eve_automatic + 1 + 1 - 0.5}
    gradebook = read_gradebook(output_directory)
    assert {name: float(row["score"]) for name, row in gradebook.items()} == pytest.approx(scores)
    expected = {name: score * 30 / 15 for name, score in scores.items()}
    assert read_moodle_grades(output_directory) == pytest.approx(expected)
    assert "Missed the lab" in read_feedback(output_directory, "Eve")

    press_keys(open_student(page, "Bob"), "w")
    expect(page.locator("#score")).to_have_text("13")
    wait_until_published(page)
    assert read_moodle_grades(output_directory)["Bob"] == 26

    press_keys(page, "uuuuu", "Control+z")  # the waiver, adjustment, defences and the new price
    wait_until_published(page)
    assert float(read_gradebook(output_directory)["Ann"][COLUMN]) == 2


def test_a_killed_server_is_shown_and_loses_nothing(page, server):
    press_keys(page, "Enter", "f", "Enter", "1")
    server.stop_process(signal.SIGKILL)
    press_keys(page, "2", "Enter")
    expect(page.locator("#offline")).to_be_visible()
    assert page.inner_text("#points") == "0.5"
    assert page.locator("#rubric [aria-pressed=true]").count() == 1
    press_keys(page, "c", "Typed while offline", "Enter")
    assert page.get_attribute("body", "data-status") == "offline"

    server.start_process()
    open_tab(page.context, server.address).close()
    expect(page.locator("#offline")).to_be_hidden()
    page.reload()
    expect(page.locator("#comment.draft")).to_have_value("Typed while offline")
    press_keys(page, "c", "Enter", "2")
    first, second, third = server.read_marks()
    assert (len(first.items), len(second.items), third.items) == (4, 2, None)
    assert second.comment == "Typed while offline"


def test_comments_are_typeset_and_reused(page, server):
    comment = r"Quote $\frac{a}{b}$ <b>here</b>"
    press_keys(page, "Enter", "0", "c", comment, "Enter")
    expect(page.locator("#comment-preview mfrac")).to_be_visible()
    assert page.locator("#comments b").count() == 0
    press_keys(page, "Enter", "Shift+Digit1", "ArrowRight", "c", "quo", "ArrowDown", "Enter")
    press_keys(page, "c", " Discarded", "Escape")
    assert [mark.comment for mark in server.read_marks()] == [comment] * 3


def test_a_second_tab_the_sheet_and_a_regrade_work_beside_the_page(
    page, server, grade_moodle_class
):
    press_keys(open_student(page, "Ann"), *["ArrowDown"] * 8, "Enter", "1")
    other = press_keys(open_tab(page.context, page.url), "2")
    expect(page.locator("#points")).to_have_text("1")
    other.close()
    wait_until_published(page)
    edit_sheet_row(server.output_directory, "Ann", "conclusion", comment="From the sheet")
    expect(page.locator("#comment-preview")).to_have_text("From the sheet")
    grade_moodle_class(server.output_directory)
    wait_until_published(press_keys(page, "3"))
    assert float(read_gradebook(server.output_directory)["Ann"][COLUMN]) == 1.5
    assert "From the sheet" in read_feedback(server.output_directory, "Ann")


def test_the_page_and_the_files_follow_an_edit_of_the_course(page, server):
    path = ClassState(server.output_directory).course.path
    original = path.read_text()
    wait_until_published(press_keys(open_student(page, "Ann"), *["ArrowDown"] * 8, "Enter", "f"))
    try:
        path.write_text(f"{original}\n[points.01]\nconclusion = -1\n")
        expect(page.locator("footer")).to_contain_text("conclusion")
        path.write_text(f"{original}\n[points.01]\nconclusion = 6\n")
        expect(page.locator("#points")).to_have_text("6")
        wait_until_published(page)
        assert read_gradebook(server.output_directory)["Ann"][COLUMN] == "6"
    finally:
        path.write_text(original)
    expect(page.locator("#points")).to_have_text("2")


def test_one_screen_holds_the_answer_figure_rubric_and_numbers(page):
    press_keys(open_student(page, "Bob"), *["ArrowDown"] * 8, "Enter")
    expect(page.locator("#answer .foreign")).to_have_text("84.6%")  # the q of Ann's variant
    for selector in ("#answer-text", ".figures img", ".items", "#numbers dl", "#comment"):
        expect(page.locator(selector)).to_be_in_viewport(ratio=1)
    expect(press_keys(page, "d").locator("#code")).to_be_visible()
    expect(press_keys(page, "m").locator("#model")).to_be_visible()
    # The key F of a Russian layout.
    page.dispatch_event("body", "keydown", {"key": "а", "code": "KeyF"})
    expect(page.locator("#points")).to_have_text("2")


def test_a_disputed_task_is_overridden_and_markup_stays_text(page, server):
    press_keys(open_student(page, "Eve"), "ArrowDown", "Enter")
    assert "<script>" in page.inner_text("#answer") and "mean" in page.inner_text("#diagnosis")
    press_keys(page, "p", "7", "Enter")
    expect(page.locator("#notice.error")).to_be_visible()
    press_keys(page, "Escape", "p", "0,75", "Enter", "o", *["ArrowDown"] * 8, "Enter")
    assert "<script>" in page.inner_text("#answer")
    assert page.locator("main script, main [onerror]").count() == 0 and page.title() != "run"
    wait_until_published(page)
    assert float(read_gradebook(server.output_directory)["Eve"][get_task_label("centre")]) == 0.75


def test_requests_need_the_token_and_posts_the_own_origin(server):
    def send_request(method, path, **headers):
        with closing(HTTPConnection(browser.LOOPBACK, server.port)) as connection:
            connection.request(method, path, headers=headers)
            return connection.getresponse()

    query = "?" + server.address.partition("?")[2]
    figure = next((server.output_directory / ".labcore/figures").iterdir()).name
    for path in ("/", "/status", "/students", "/static/app.js", f"/figures/{figure}"):
        assert [send_request("GET", path + q).status for q in ("", "?token=x", query)] == [
            403,
            403,
            200,
        ]
    policy = send_request("GET", f"/{query}").headers["Content-Security-Policy"]
    assert "default-src 'none'; script-src 'self';" in policy
    path = f"/actions/undo_change{query}"
    assert send_request("POST", path, Origin=f"http://{browser.LOOPBACK}:1").status == 403
    assert send_request("POST", path, Origin=server.origin).status == 200


def test_a_flag_leads_to_the_defence_sheet_and_its_mark_to_the_gradebook(page, server):
    press_keys(page, "y", "Enter")
    expect(page.locator(".sides mark").first).to_be_visible()
    press_keys(page, "1", "m")
    expect(page.locator("#answers")).to_be_visible()
    press_keys(page, "m", "d", "3", "Enter")
    wait_until_published(page)
    expect(page.locator("#sheet")).to_be_visible()
    name = page.inner_text("#header h1")
    assert float(read_gradebook(server.output_directory)[name]["defence"]) == 3
