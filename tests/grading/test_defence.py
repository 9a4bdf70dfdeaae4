"""The printable sheets for the oral defence."""

from bs4 import BeautifulSoup
from stored_class import build_record, store_class, update_mark

from labcore.grading.pipeline import republish_results
from labcore.locale import Message
from labcore.workbook.results import Status, TaskResult


def read_sheet(output_directory, name):
    html = (output_directory / "defence" / f"{name}.html").read_text()
    page = BeautifulSoup(html, "html.parser")
    return page.select_one("#questions"), page.select_one("#examiner")


def test_a_sheet_keeps_its_questions_apart_from_results_and_answers(tmp_path):
    failed = TaskResult(Status.FAILED, messages=(Message("wrong", "It divides by <n>."),))
    records = [build_record("Ann", results={"covariance": failed}), build_record("Bob")]
    ids = store_class(tmp_path, records)
    republish_results(tmp_path)
    questions, examiner = read_sheet(tmp_path, "Ann")
    assert len(questions.select("h3")) == 5 and len(questions.select(".problem")) == 2
    assert questions.pre.text.endswith(" = 1 < 2") and examiner.pre.text.startswith("def ")
    assert "It divides by <n>." in examiner.text and "It divides" not in questions.text
    assert questions.select(".problem") != read_sheet(tmp_path, "Bob")[0].select(".problem")

    update_mark(tmp_path, ids["Ann"], items=(), comment="Ask about proline.")
    republish_results(tmp_path)
    new_questions, new_examiner = read_sheet(tmp_path, "Ann")
    assert new_questions == questions
    assert "Ask about proline." in new_examiner.text and "✗" in new_examiner.text


def test_the_sheet_of_a_removed_student_is_removed(tmp_path):
    store_class(tmp_path, [build_record("Ann"), build_record("Bob")])
    republish_results(tmp_path)
    store_class(tmp_path, [build_record("Ann")])
    republish_results(tmp_path)
    assert [path.name for path in (tmp_path / "defence").iterdir()] == ["Ann.html"]
