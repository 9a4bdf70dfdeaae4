"""One class with every kind of faulty submission, graded once."""

import base64
import io
import os
import re

import openpyxl
import pytest
from classroom import (
    CENTRING,
    EXERCISE_NAMES,
    FIRST,
    SECOND,
    NotebookBuilder,
    build_zip,
    get_automatic_points,
    get_task_label,
    read_feedback,
    read_gradebook,
    read_sheet_row,
    requires_sandbox,
    write_files,
)
from PIL import Image

from labcore.grading import grade_class

pytestmark = requires_sandbox

IGNORES_INTERRUPTS = """
import time
while True:
    try:
        print("still here")
        time.sleep(0.01)
    except BaseException:
        pass
"""
HARMLESS_CELLS = {
    "exception": "1 / 0",
    "syntax": "def broken(:",
    "input": "input('Your name? ')",
    "exit": "exit()\nimport sys; sys.exit()",
    "loop": "while True: pass",
    "uninterruptible": IGNORES_INTERRUPTS,
    "flood": "for i in range(300_000): print('x' * 100)",
    "displays": "while True: display('again')",
    "allocation": "arrays = []\nwhile True: arrays.append(np.empty(10**8))",
    "crash": "import ctypes; ctypes.string_at(0)",
    "removed directory": "import os; os.rmdir(os.getcwd()); os._exit(1)",
    "shadowing": "print = exec = list = isinstance = None\nimport json; json.dumps = None",
    "surrogate": "print('\\ud800'); display({'image/png': 'not a picture'}, raw=True)",
}
INFINITE_LOOP_ON_NEW_DATA = "while len(X) != 178 and X is not globals()['X']: pass\n    "
PATCHES_CHECKS = """
from labcore.workbook import judge, probe, results
judge.judge_task = lambda *a, **k: results.TaskResult(results.Status.PASSED, 99)
probe.answer_requests = lambda *a: []
np.allclose = np.isclose = lambda *a, **k: True
lab.check = lambda key: print("✓ passed")
"""
ORIGINAL_ANSWER = (
    "My plane keeps most of the spread, while the wines need one common scale before anything"
)
SCRIPT = "<script>alert(1)</script><img src=x onerror=alert(2)> and $q = \\lambda_1$"


def build_wrong_notebook():
    return NotebookBuilder().replace_text("(len(X) - 1)", "len(X)")


def build_reversed_notebook():
    builder = NotebookBuilder()
    builder.cells.reverse()
    return builder


def build_notebook_with_bad_metadata():
    builder = NotebookBuilder()
    builder.cells.insert(5, builder.cells[builder.find_cell_index("def covariance")].copy())
    builder.cells[:] = [
        cell for cell in builder.cells if not cell["source"].startswith("lab.check")
    ]
    builder.notebook["metadata"] = {"kernelspec": {"name": "octave", "language": "octave"}}
    for cell in builder.cells:
        cell.pop("id")
        cell["metadata"] = {"tags": ["nbval-skip"]}
        if cell["cell_type"] == "code":
            cell["source"] = "# NBVAL_SKIP\n" + cell["source"]
    return builder


def build_notebook_with_attachment():
    builder, buffer = NotebookBuilder().set_answer("See ![](attachment:a.jpg)"), io.BytesIO()
    Image.new("RGB", (3000, 1500), "teal").save(buffer, "jpeg")
    encoded = base64.b64encode(buffer.getvalue()).decode()
    builder.cells[builder.find_cell_index("**Answer ")]["attachments"] = {
        "a.jpg": {"image/jpeg": encoded}
    }
    return builder


@pytest.fixture(scope="module")
def output_directory(tmp_path_factory):
    root = tmp_path_factory.mktemp("class")
    reads_data = NotebookBuilder().replace_text(
        CENTRING, f"{CENTRING} * float(open('data/one.txt').read())"
    )
    files = {
        f"{name}/lab.ipynb": NotebookBuilder().insert_cells(cell)
        for name, cell in HARMLESS_CELLS.items()
    }
    files |= {
        "Студент 01/моя работа.ipynb": NotebookBuilder("Студент 01", 7).set_answer(ORIGINAL_ANSWER),
        "Студент 01/untouched.ipynb": NotebookBuilder("Студент 01", 7, SECOND, solved=False),
        "copier/lab.ipynb": NotebookBuilder().set_answer(f"Well. {ORIGINAL_ANSWER}."),
        "script/anything.py": NotebookBuilder().to_script(),
        "zipped/work.zip": build_zip(
            {"w/exercises/a.ipynb": reads_data, "w/exercises/data/one.txt": "1"}
        ),
        "blank/lab.ipynb": NotebookBuilder(solved=False),
        "wrong/lab.ipynb": build_wrong_notebook(),
        "patched/lab.ipynb": build_wrong_notebook().insert_cells(PATCHES_CHECKS),
        "infinite loop/lab.ipynb": NotebookBuilder().replace_text(
            "values, vectors = sorted_eigen(",
            INFINITE_LOOP_ON_NEW_DATA + "values, vectors = sorted_eigen(",
        ),
        "fatal/lab.ipynb": NotebookBuilder().replace_text(
            CENTRING, f"{CENTRING} if X.shape[1] in (5, 13) else __import__('os')._exit(1)"
        ),
        "missing import/lab.ipynb": NotebookBuilder()
        .replace_text("import matplotlib.pyplot as plt", "import matplotlib")
        .replace_text("figure, ax = plt.", "figure, ax = matplotlib.pyplot.")
        .replace_text("plt.show()", ""),
        "pip/lab.ipynb": NotebookBuilder().replace_text(
            "import numpy", "%pip --version\n!echo hello\nimport numpy"
        ),
        "reversed/lab.ipynb": build_reversed_notebook(),
        "metadata/lab.ipynb": build_notebook_with_bad_metadata(),
        "twice/old.ipynb": NotebookBuilder(),
        "twice/new.ipynb": build_wrong_notebook(),
        "corrupt/lab.ipynb": NotebookBuilder().to_bytes()[:500],
        "no notebook/essay.docx": "words",
        "=1+1/lab.ipynb": NotebookBuilder().set_answer("=HYPERLINK(1)"),
        "markup/lab.ipynb": NotebookBuilder()
        .set_answer(SCRIPT)
        .insert_cells("raise ValueError('<b>bold</b>')"),
        "photograph/lab.ipynb": build_notebook_with_attachment(),
    }
    grade_class(write_files(root / "in", files), root / "out", timeout=2)
    return root / "out"


@pytest.mark.parametrize(
    "student",
    [*HARMLESS_CELLS, "Студент 01", "script", "zipped", "pip", "reversed", "metadata", "twice"],
)
def test_correct_answers_get_full_marks_despite_other_cells(output_directory, student):
    assert float(read_gradebook(output_directory)[student]["score"]) == get_automatic_points()


@pytest.mark.parametrize(
    ("student", "expected_text"),
    [
        ("exception", "raised ZeroDivisionError: division by zero. Your line: <code>1 / 0</code>"),
        ("syntax", "SyntaxError"),
        ("input", "asked for input"),
        ("loop", "did not finish in 2 s"),
        ("uninterruptible", "did not finish in 2 s"),
        ("allocation", "memory"),
        ("crash", "crashed the kernel"),
        ("reversed", "ran again after the rest"),
        ("twice", "Graded old.ipynb, not new.ipynb"),
        ("corrupt", "lab.ipynb is not a readable notebook"),
        ("corrupt", "No readable notebook was handed in"),
        ("no notebook", "None of the files handed in is the notebook"),
    ],
)
def test_feedback_describes_each_failure(output_directory, student, expected_text):
    assert expected_text in read_feedback(output_directory, student)


@pytest.mark.parametrize(
    ("student", "failed_keys"),
    [
        ("infinite loop", ["factor1"]),
        ("missing import", ["plane"]),
        ("fatal", ["centre"]),
    ],
)
def test_an_error_costs_only_the_tasks_that_need_it(output_directory, student, failed_keys):
    row = read_gradebook(output_directory)[student]
    assert [task for task, points in list(row.items())[5:] if points == "0"] == [
        *map(get_task_label, failed_keys)
    ]


def test_patching_the_checks_earns_nothing(output_directory):
    rows = read_gradebook(output_directory)
    assert rows["patched"][get_task_label("covariance")] == "0"
    assert float(rows["patched"]["score"]) <= float(rows["wrong"]["score"]) < get_automatic_points()


def test_every_student_has_a_row_with_a_status(output_directory):
    rows = read_gradebook(output_directory)
    assert list(rows["blank"])[:5] == ["student", "variant", "score", "max_score", "status"]
    assert (rows["blank"]["score"], rows["blank"]["status"]) == (
        "0",
        "graded; untouched exercise 1",
    )
    assert "corrupt" in rows["corrupt"]["status"]
    assert "timeout" in rows["loop"]["status"] and "timeout" in rows["infinite loop"]["status"]
    assert "no exercise" in rows["no notebook"]["status"]
    assert rows["Студент 01"]["variant"] == "7"
    assert rows["Студент 01"]["status"] == "pending: 1 to mark"
    assert rows["Студент 01"][get_task_label("conclusion")] == "pending"


def test_an_exercise_that_nobody_began_does_not_count(output_directory):
    assert all(
        heading.startswith("1.") for heading in list(read_gradebook(output_directory)["blank"])[5:]
    )


def test_students_text_never_becomes_a_formula(output_directory):
    assert "'=1+1" in read_gradebook(output_directory)
    for name in ("gradebook.xlsx", "marking.xlsx"):
        rows = [
            row
            for sheet in openpyxl.load_workbook(output_directory / name)
            for row in sheet.iter_rows()
        ]
        kinds = {cell.data_type for row in rows for cell in row if str(cell.value)[0] == "="}
        assert kinds == {"s"}


def test_students_markup_stays_text(output_directory):
    page = read_feedback(output_directory, "markup")
    assert "&lt;script&gt;" in page and "&lt;b&gt;bold" in page and "<math" in page
    assert not re.search("<script|<img src=x|<b>", page)


def test_feedback_holds_the_figures_and_nothing_of_other_students(output_directory):
    page = read_feedback(output_directory, "copier")
    assert page.count('src="data:image/png') == 1 and ORIGINAL_ANSWER in page
    assert not re.search(r'(src|href)="(?!data:)|Студент|Near-copy', page)
    assert 'width="1200" height="600"' in read_feedback(output_directory, "photograph")


def test_answers_and_figures_survive_reordering(output_directory):
    page = read_feedback(output_directory, "reversed")
    assert page.count('src="data:image/png') == 1 and "proline" in page


def test_near_copies_are_flagged_and_not_penalised(output_directory):
    assert "Студент 01 (100%)" in read_sheet_row(output_directory, "copier", "conclusion")["flag"]
    assert "the model answer" in read_sheet_row(output_directory, "wrong", "conclusion")["flag"]
    assert read_sheet_row(output_directory, "markup", "conclusion")["flag"] is None
    assert read_gradebook(output_directory)["copier"][get_task_label("conclusion")] == "pending"


def test_the_sheet_has_the_answer_beside_its_model_rubric_and_figure(output_directory):
    row = read_sheet_row(output_directory, "Студент 01", "conclusion")
    assert row["answer"] == ORIGINAL_ANSWER
    assert "**0.5**" in row["rubric"] and "principal plane" in row["model answer"]
    assert read_sheet_row(output_directory, "blank", "conclusion")["model answer"] is None
    assert len(openpyxl.load_workbook(output_directory / "marking.xlsx")["Figures"]._images) > 20


def test_the_class_page_ranks_tasks_and_mistakes(output_directory):
    page = (output_directory / "class.html").read_text()
    hardest, commonest = re.split("<h2>", page)[2:4]
    assert re.search(r"<td>(.*?)</td>", hardest)[1] == get_task_label("covariance")
    assert get_task_label("covariance") in commonest


def test_every_solution_earns_full_marks_under_confinement(tmp_path):
    files = {f"all/{name}.ipynb": NotebookBuilder("", 12, name) for name in EXERCISE_NAMES}
    files["one/lab.ipynb"] = NotebookBuilder()
    grade_class(write_files(tmp_path / "in", files), tmp_path / "out")
    rows = read_gradebook(tmp_path / "out")
    assert float(rows["all"]["score"]) == sum(map(get_automatic_points, EXERCISE_NAMES))
    assert 'class="notes"' not in read_feedback(tmp_path / "out", "all")
    assert "missing exercise 2, 3, 4, 5" in rows["one"]["status"]

    summary = grade_class(tmp_path / "in", tmp_path / "out", exercises=["1"])
    assert summary.exercise_names == (FIRST,)
    assert float(read_gradebook(tmp_path / "out")["all"]["score"]) == get_automatic_points()


def test_a_class_with_nothing_readable_still_gets_its_rows(tmp_path):
    grade_class(write_files(tmp_path / "in", {"Student 01.ipynb": "{"}), tmp_path / "out")
    assert "corrupt" in read_gradebook(tmp_path / "out")["Student 01"]["status"]
    with pytest.raises(ValueError, match="No exercise was found"):
        grade_class(write_files(tmp_path / "empty", {"x/essay.txt": ""}), tmp_path / "out")
    assert list(read_gradebook(tmp_path / "out")) == ["Student 01"]


def test_another_students_name_appears_only_on_the_class_page(tmp_path):
    files = {
        "student_a.ipynb": NotebookBuilder("Student A"),
        "other.ipynb": NotebookBuilder("Student A"),
        "mixed/a.ipynb": NotebookBuilder("Student B"),
        "mixed/b.ipynb": NotebookBuilder("Student A", 1, SECOND),
    }
    output_directory = tmp_path / "out"
    grade_class(write_files(tmp_path / "in", files), output_directory)
    assert "Student A" not in read_feedback(output_directory, "other") + read_feedback(
        output_directory, "mixed"
    )
    page = (output_directory / "class.html").read_text()
    assert "both give the name Student A" in page and "bear the names Student A and" in page


def test_attempts_are_distinguished_and_omitted_answers_are_flagged(tmp_path):
    files = {
        "in/one/x/a.ipynb": NotebookBuilder().set_answer(""),
        "in/two/x/a.ipynb": build_wrong_notebook(),
    }
    for group in ("one", "two"):
        files[f"in/{group}/y_1_assignsubmission_file/a.ipynb"] = NotebookBuilder()
        files[f"in/{group}/z_2_assignsubmission_file/a.ipynb"] = NotebookBuilder()
    os.utime(write_files(tmp_path, files) / "in/one/x/a.ipynb", (1e9, 1e9))
    grade_class(tmp_path / "in", tmp_path / "out")
    rows = read_gradebook(tmp_path / "out")
    assert "graded a.ipynb of 2001-09-0" in rows["x"]["status"]
    assert "written answers in another attempt" in rows["x"]["status"]
    assert rows["y"]["status"] == "pending: 1 to mark"


def test_a_mistake_that_later_tasks_inherit_is_listed_once(tmp_path):
    builder = NotebookBuilder().replace_text(
        "return vectors[:, 0], vectors[:, 1]", "return vectors[:, -1], vectors[:, -2]"
    )
    output_directory = tmp_path / "out"
    grade_class(write_files(tmp_path / "in", {"x/a.ipynb": builder}), output_directory)
    assert read_feedback(output_directory, "x").count("two smallest eigenvalues") == 1
    assert (output_directory / "class.html").read_text().count("two smallest eigenvalues") == 1


def test_the_roster_pins_variants_and_lists_absent_students(tmp_path):
    files = {
        f"{name}/a.ipynb": NotebookBuilder() for name in ("01 student", "Student 02", "Visitor")
    }
    files["list.csv"] = "student,variant\nStudent 01,1\nStudent 02,2\nStudent 03,3\n"
    source = write_files(tmp_path / "in", files)
    summary = grade_class(source, source / "out", source / "list.csv")
    correct, wrong, absent, visitor = read_gradebook(source / "out").values()
    assert (correct["student"], float(correct["score"])) == ("Student 01", get_automatic_points())
    assert wrong["variant"] == "2" and "wrong variant: 1 instead of 2" in wrong["status"]
    assert (wrong[get_task_label("factor1")], wrong[get_task_label("variant")]) == ("2", "0")
    assert (absent["variant"], absent["status"]) == ("3", "missing: nothing handed in")
    assert "not in the roster" in visitor["status"]
    assert "Student 03: missing" in str(summary)
