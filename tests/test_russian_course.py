"""A Russian course, from `release` to `mark`, in which one student works in English."""

import csv
import os
import re
import signal
import subprocess
import sys
import time
import zipfile

import browser
import matplotlib
import nbformat
import pytest
from bs4 import BeautifulSoup
from classroom import CENTRING, FIRST, NotebookBuilder, read_gradebook, write_files
from courses import write_course

from labcore.locale import format_text, use_language
from labcore.workbook.course import load_default_course
from labcore.workbook.locations import COURSE_ROOT
from labcore.workbook.model_answers import get_model_answer, get_rubric

COURSE_FILE = 'language = "ru"\nexercises = [1]\n[defence]\npoints = 4'
EXERCISE = load_default_course().get_exercise(FIRST)
CONCLUSION = EXERCISE.get_task("conclusion")
MISTAKE = "return X - X.mean()"
CODE = re.compile(r"`[^`]*`|(python run\.py|labcore) [a-z]+|\S*[/_=\d]\S*|--\S+|\S+\.[a-z]+|et al")
LATIN_WORD_PAIR = re.compile(r"\b[A-Za-z][a-z]+,? [a-z]{2,}\b")
CODE_ELEMENTS = "script, style, pre, code, kbd, math, mjx-container, .cm-editor"
EDIT_EXERCISE = """mistake => {
    const cells = [...jupyterapp.shell.currentWidget.content.model.cells].map(c => c.sharedModel);
    const stub = cells.find(cell => cell.source.includes("def centre"));
    stub.setSource(stub.source.replace("return ...", mistake));
    const check = cells.find(cell => cell.source.includes('lab.check("centre")'));
    check.setSource('lab.check("centre")\\nlab.hint("centre")');
}"""
READ_OUTPUTS = "jupyterapp.shell.currentWidget.content.model.toJSON().cells.flatMap(c => c.outputs)"


def find_english(text):
    """Return the pairs of adjacent words in Latin letters, outside code, paths and commands."""
    return LATIN_WORD_PAIR.findall(CODE.sub("·", text))


def assert_russian(text):
    assert re.search("[а-я]{4}", text)
    assert find_english(text) == []


def extract_text(html):
    """Return the prose of a page, hidden or not, with its labels and alt texts."""
    soup = BeautifulSoup(html, "html.parser")
    for element in soup.select(CODE_ELEMENTS):
        element.replace_with("·")
    names = ("alt", "title", "placeholder", "aria-label")
    labels = [element[name] for name in names for element in soup.select(f"[{name}]")]
    return "\n".join([soup.get_text("\n"), *labels])


def run_command(directory, *arguments, stdin=""):
    """Return all that labcore prints. A student edition in `directory` takes precedence."""
    return subprocess.run(
        [sys.executable, "-m", "labcore", *map(str, arguments)],
        cwd=directory,
        env=os.environ | ({"PYTHONPATH": str(directory)} if directory.name == "lab" else {}),
        input=stdin,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    ).stdout


@pytest.fixture(scope="module")
def chrome():
    with browser.launch_chromium() as chrome:
        yield chrome


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    root = tmp_path_factory.mktemp("course")
    write_course(root, COURSE_FILE)
    assert_russian(run_command(root, "release", "--course", "course.toml"))
    with zipfile.ZipFile(root / "lab.zip") as archive:
        archive.extractall(root / "lab")
    assert_russian(run_command(root / "lab", "start", "--no-launch", stdin="Анна\n7\n"))
    return root


def test_english_is_detected_beside_code():
    assert find_english("Выполните labcore check в my-lab/exercises. Not yet right") == ["Not yet"]


@pytest.mark.parametrize(
    "path", sorted(COURSE_ROOT.glob("[ns]*s/ru/*.ipynb")), ids=lambda p: f"{p.parts[-3]}/{p.stem}"
)
def test_notebook_has_no_english_prose_or_output(path):
    for cell in nbformat.read(path, as_version=4).cells:
        texts = [output.get("text", "") for output in cell.get("outputs", ())]
        if cell.cell_type == "markdown":
            texts.append(re.sub(r"(?s)```.*?```|`[^`]*`|\$+[^$]+\$+|<[^>]*>", "·", cell.source))
        assert find_english("\n".join(texts)) == []


def test_edition_has_russian_readmes(root):
    for name in ("README.md", "README.ru.md"):
        assert_russian((root / "lab" / name).read_text())


def test_student_sees_russian_in_jupyterlab(root, chrome, tmp_path):
    port, edition = browser.find_free_port(), root / "lab"
    (tmp_path / "jupyter_lab_config.py").write_text(
        f"c.ServerApp.port = {port}\n"
        "c.LabApp.open_browser = False\nc.LabApp.expose_app_in_browser = True\n"
        "import os; os.environ.pop('PYTEST_VERSION', None)\n",
    )
    settings = dict.fromkeys(("HOME", "JUPYTER_CONFIG_DIR"), str(tmp_path))
    settings |= {"PYTHONPATH": str(edition), "MPLCONFIGDIR": matplotlib.get_cachedir()}
    command = [sys.executable, "-m", "labcore", "start"]
    with browser.run_server(command, port, cwd=edition, env=settings):
        deadline = time.monotonic() + browser.TIMEOUT_SECONDS
        while not (redirect_files := list(edition.glob("my-lab/.labcore/*/open.html"))):
            assert time.monotonic() < deadline
            time.sleep(0.05)
        page = browser.open_page(chrome)
        page.goto(redirect_files[0].as_uri())
        page.get_by_role("menuitem", name="Файл").wait_for()
        page.locator(".jp-RenderedMarkdown h1").wait_for()
        for cell in page.locator(".jp-RenderedMarkdown").all():
            assert find_english(extract_text(cell.inner_html())) == []

        page.evaluate(
            """async path => {
                const widget = await jupyterapp.commands.execute("docmanager:open", {path});
                await widget.context.ready;
                await widget.sessionContext.ready;
            }""",
            f"exercises/{FIRST}.ipynb",
        )
        labels = page.locator("#jp-main-dock-panel .lm-TabBar-tabLabel").evaluate_all(
            "labels => labels.map(label => getComputedStyle(label, '::before').content)"
        )
        assert {'"Урок "', '"Упражнение "'} <= set(labels)
        page.evaluate(EDIT_EXERCISE, MISTAKE)
        browser.run_all_cells(page)
        page.wait_for_function(f"JSON.stringify({READ_OUTPUTS}).includes('<table>')")
        outputs = [output for output in page.evaluate(READ_OUTPUTS) if output]
        browser.execute_command(page, "docmanager:save")
        page.close()
    texts = [output.get("text") or extract_text(output["data"]["text/html"]) for output in outputs]
    with use_language("ru"):
        hint = format_text(EXERCISE.get_task("centre").hints[0])
    assert any("✗" in text for text in texts) and any(hint[:20] in text for text in texts)
    assert_russian("\n".join(texts))


@pytest.fixture(scope="module")
def submission(root):
    """The zip of a student who has made one mistake."""
    script = root / f"lab/my-lab/exercises/{FIRST}.py"
    if MISTAKE not in (text := script.read_text()):  # the browser test has not run
        script.write_text(text.replace("return ...", MISTAKE, 1))
    assert_russian(run_command(root / "lab", "submit", "--unconfined", stdin="\n" * 20))
    return root / "lab/my-lab/submission.zip"


def test_student_sees_russian_in_the_terminal_and_the_report(root, submission):
    output = run_command(root / "lab", "check", "--unconfined")
    assert "✗" in output
    assert_russian(output)
    assert_russian(run_command(root / "lab", "report", "--unconfined"))
    report = (root / "lab/my-lab/report.html").read_text()
    assert_russian(extract_text(report))
    assert 'lang="ru"' in report and "set_language" not in report and "ваш код" not in report


@pytest.fixture(scope="module")
def results(root, submission):
    """Борис and Clara hand in the solution with the same mistake, each in their own language."""
    files = {"Анна/submission.zip": submission.read_bytes()}
    for name, language in (("Борис", "ru"), ("Clara", "en")):
        notebook = NotebookBuilder(name, 3, language=language).replace_text(CENTRING, MISTAKE)
        files[f"{name}/01.ipynb"] = notebook
    write_files(root / "class", files)
    assert_russian(run_command(root, "grade", "class", "--course", "course.toml", "--unconfined"))
    return root / "grades"


def test_marks_and_copies_are_the_same_in_both_languages(results):
    rows = read_gradebook(results)
    assert list(rows["Борис"].values())[1:] == list(rows["Clara"].values())[1:]
    assert float(rows["Борис"]["score"]) > 0 and float(rows["Анна"]["score"]) < 1
    assert_russian(" · ".join([*rows["Борис"], rows["Борис"]["status"]]))
    with (results / "similarity.csv").open(encoding="utf-8-sig") as file:
        flags = {tuple(row[:3]) for row in csv.reader(file)}
    assert {(name, "solutions", "text") for name in ("Борис", "Clara")} <= flags


def test_each_page_is_in_the_language_of_its_reader(results):
    names = ["class", "feedback/Анна", "feedback/Борис", "defence/Анна", "defence/Борис"]
    for name in names:
        html = (results / f"{name}.html").read_text()
        assert 'lang="ru"' in html
        assert_russian(extract_text(html))
    for name in ("feedback/Clara", "defence/Clara"):
        html = (results / f"{name}.html").read_text()
        assert 'lang="en"' in html and re.findall("[а-я]+", html.replace("Борис", "")) == []


def test_instructor_marks_in_russian_and_each_student_reads_their_own_rubric(results, chrome):
    command = [sys.executable, "-m", "labcore", "mark", results, "--no-browser", "--port=0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            output = process.stdout.readline()
            address = re.search(r"(http://\S+/)\?token=[\w-]+", output)
            page = browser.open_page(chrome)
            page.goto(address[0])
            texts = [extract_text(page.content())]
            for keys in (["Enter"], ["f", "Enter"], ["f"], ["s"], ["Enter"], ["y"], ["Enter"]):
                for key in keys:
                    page.keyboard.press(key)
                    page.wait_for_selector("body[aria-busy=false]")
                texts.append(extract_text(page.content()))
            assert page.locator("html").get_attribute("lang") == "ru"
            page.close()
        finally:
            process.send_signal(signal.SIGINT)
        assert_russian(output + process.stdout.read())
    english_answer = extract_text(get_model_answer(EXERCISE, CONCLUSION))
    assert set(find_english("\n".join(texts))) <= set(find_english(english_answer))  # Clara's
    for name, language in (("Борис", "ru"), ("Clara", "en")):
        with use_language(language):
            criterion = get_rubric(EXERCISE, CONCLUSION).items[0].text
        soup = BeautifulSoup((results / f"feedback/{name}.html").read_text(), "html.parser")
        assert criterion.partition("$")[0].strip() in soup.select_one(".rubric").get_text()
