"""From `labcore start` to a passed exercise, in a real JupyterLab."""

import json
import os
import subprocess
import sys
import time
import urllib.error
import urllib.request
from pathlib import Path
from types import SimpleNamespace

import browser
import matplotlib
import psutil
import pytest

from labcore.workbook.blanks import PLACEHOLDER
from labcore.workbook.locations import SOLUTIONS
from labcore.workbook.notebook_io import read_notebook

NAME = "02_discriminant_factors.ipynb"

TYPE_ANSWERS = """answers => {
    const cells = [...jupyterapp.shell.currentWidget.content.model.cells];
    const stubs = cells.filter(cell => cell.sharedModel.source.includes("# your code"));
    stubs.forEach((cell, index) => cell.sharedModel.setSource(answers[index]));
}"""
SCROLL_TO_ANSWER = """async () => {
    const notebook = jupyterapp.shell.currentWidget.content;
    const cells = [...notebook.model.cells];
    await notebook.scrollToItem(cells.findIndex(c => c.sharedModel.source.includes("answer: ")));
}"""
OUTPUTS = """JSON.stringify(
    jupyterapp.shell.currentWidget.content.model.toJSON().cells.map(cell => cell.outputs))"""


SOURCES = """[...jupyterapp.shell.currentWidget.content.model.cells]
    .map(cell => cell.sharedModel.source).join()"""
APPEND_TEXT = """text => {
    const cell = jupyterapp.shell.currentWidget.content.model.cells.get(1).sharedModel;
    cell.setSource(cell.source + text);
}"""


def wait_for_file(directory, pattern):
    deadline = time.monotonic() + browser.TIMEOUT_SECONDS
    while not (paths := list(directory.glob(pattern))):
        assert time.monotonic() < deadline, pattern
        time.sleep(0.05)
    return paths[0]


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    """`labcore start` with no tty, under a user's configuration that disables the token."""
    home = tmp_path_factory.mktemp("home")
    port, workspace = browser.find_free_port(), home / "lab"
    (home / "jupyter_lab_config.py").write_text(
        f"c.ServerApp.port = {port}\nc.ServerApp.ip = '127.0.0.2'\n"
        "c.IdentityProvider.token = c.PasswordIdentityProvider.token = c.ServerApp.token = ''\n"
        "c.LabApp.open_browser = False\nc.LabApp.expose_app_in_browser = True\n"
        "import os; os.environ.pop('PYTEST_VERSION', None)\n",
    )
    (home / ".profile").write_text("PATH=/usr/bin:/bin\n")  # as Debian's /etc/profile does
    options = ["--name", "Student 01", "--variant", 17]
    command = [sys.executable, "-m", "labcore", "start", workspace, *options]
    settings = dict.fromkeys(("HOME", "JUPYTER_CONFIG_DIR", "JUPYTER_RUNTIME_DIR"), str(home))
    settings |= {"SHELL": "/bin/sh", "MPLCONFIGDIR": matplotlib.get_cachedir()}
    with (
        browser.launch_chromium() as chrome,
        browser.run_server(command, port, env=settings) as address,
    ):
        redirect_file = wait_for_file(workspace, ".labcore/*/open.html")
        page = browser.open_page(chrome)
        page.goto(redirect_file.as_uri())
        page.get_by_role("heading", name="How the workbook works").wait_for()
        yield SimpleNamespace(page=page, address=address, home=home, workspace=workspace)


def open_document(page, path, has_kernel=False):
    """Open `path` in a new tab of JupyterLab, and wait until it has loaded."""
    page.evaluate(
        """async ([path, shouldStart]) => {
            const options = {path, factory: "Notebook", kernelPreference: {shouldStart}};
            const widget = await jupyterapp.commands.execute("docmanager:open", options);
            await widget.context.ready;
            await widget.revealed;
            if (shouldStart) await widget.sessionContext.ready;
        }""",
        [path, has_kernel],
    )
    page.wait_for_function(
        "path => jupyterapp.shell.currentWidget?.context?.path == path", arg=path
    )


def replace_text(path, old, new, mtime):
    path.write_text(path.read_text().replace(old, new, 1))
    os.utime(path, (mtime, mtime))


def read_backups(lab):
    return "".join(path.read_text() for path in lab.workspace.glob("backups/*"))


def test_server_keeps_its_token_and_address_under_any_configuration(lab):
    with pytest.raises(urllib.error.HTTPError, match="403") as raised:
        urllib.request.build_opener(urllib.request.ProxyHandler({})).open(
            f"{lab.address}/api/contents"
        )
    raised.value.close()
    server = json.loads(next(lab.home.glob("jpserver-*.json")).read_bytes())
    assert server["hostname"] == browser.LOOPBACK
    assert server["token"] not in " ".join(psutil.Process(server["pid"]).cmdline())
    assert next(lab.workspace.glob(".labcore/server-*")).stat().st_mode & 0o077 == 0


def test_kernel_traffic_is_encrypted_and_no_news_is_offered(lab):
    lab.page.wait_for_function(
        "jupyterapp.shell.currentWidget.sessionContext.session?.kernel?.status == 'idle'"
    )
    assert "curve_publickey" in next(lab.home.glob("kernel-*.json")).read_text()
    assert "Jupyter news" not in lab.page.locator("body").inner_text()
    plugin = "@jupyterlab/apputils-extension:announcements"
    assert not lab.page.evaluate("id => jupyterapp.isPluginActivated(id)", plugin)


def test_terminal_finds_labcore_without_a_tty(lab):
    lab.page.evaluate(
        """async () => {
            const terminal = await jupyterapp.serviceManager.terminals.startNew();
            terminal.send({type: "stdin", content: ["command -v labcore >a; mv a found; exit\\r"]});
        }"""
    )
    assert Path(wait_for_file(lab.workspace, "found").read_text().strip()).name == "labcore"


def test_copied_notebook_opens_and_survives_a_save_whatever_its_date(lab):
    path = lab.workspace / "exercises/01_principal_factors.ipynb"
    path.write_bytes((SOLUTIONS / path.name).read_bytes())
    os.utime(path, (1e9, 1e9))
    open_document(lab.page, f"exercises/{path.name}")
    assert "BEGIN SOLUTION" in lab.page.evaluate(SOURCES)
    for text in ("  # first", "  # second"):  # a dialog about a changed file would block this
        lab.page.evaluate(APPEND_TEXT, text)
        browser.execute_command(lab.page, "docmanager:save")
    for half in (path, path.with_suffix(".py")):
        assert "BEGIN SOLUTION" in half.read_text() and "# first  # second" in half.read_text()
    assert "BEGIN SOLUTION" not in read_backups(lab)

    replace_text(path, "# second", "# elsewhere", time.time() + 3600)
    lab.page.evaluate("() => jupyterapp.shell.currentWidget.context.revert()")
    assert "# elsewhere" in lab.page.evaluate(SOURCES)

    replace_text(path.with_suffix(".py"), "# elsewhere", "# while open", 1e9)
    lab.page.evaluate("() => { jupyterapp.commands.execute('docmanager:save'); }")
    with lab.page.expect_response(
        lambda response: response.request.method == "PUT" and path.name in response.url
    ):
        lab.page.get_by_role("button", name="Overwrite").click()
    assert "# while open" in read_backups(lab)


def test_conflict_is_announced_in_the_notebook_and_both_versions_are_kept(lab):
    path = lab.workspace / "exercises/03_simulation.ipynb"
    replace_text(path, "return ...", "return in_notebook", 1e9)
    replace_text(path.with_suffix(".py"), "return ...", "return in_script", time.time())
    open_document(lab.page, f"exercises/{path.name}")
    lab.page.locator("code", has_text="backups/exercises_03_simulation_1.py").wait_for()
    assert "in_notebook" in lab.page.evaluate(SOURCES) and "in_script" in read_backups(lab)

    lab.page.evaluate("() => jupyterapp.shell.currentWidget.context.rename('mine.ipynb')")
    assert {half.name for half in path.parent.glob("mine.*")} == {"mine.ipynb", "mine.py"}


def test_tabs_tell_a_lesson_from_an_exercise(lab):
    open_document(lab.page, "exercises/04_classification.ipynb")
    labels = lab.page.locator("#jp-main-dock-panel .lm-TabBar-tabLabel").evaluate_all(
        "labels => labels.map(e => [e.textContent, getComputedStyle(e, '::before').content])"
    )
    assert ["00_start_here.ipynb", '"Lesson "'] in labels
    assert ["04_classification.ipynb", '"Exercise "'] in labels


def test_an_exercise_solved_in_jupyterlab_passes_nbval(lab):
    page, workspace = lab.page, lab.workspace
    answers = [c.source for c in read_notebook(SOLUTIONS / NAME).cells if "SOLUTION" in c.source]
    open_document(page, f"exercises/{NAME}", has_kernel=True)
    browser.run_all_cells(page)
    page.wait_for_function(f"{OUTPUTS}.includes('automatically: 0 of 11')")
    assert "traceback" not in page.evaluate(OUTPUTS)
    answer_cell = page.locator(".jp-RenderedMarkdown", has_text="Answer 2.8.")
    page.evaluate(SCROLL_TO_ANSWER)
    # A cell has no inner text until the browser has laid it out.
    page.wait_for_function(
        "cell => (cell.scrollIntoView(), cell.innerText)", arg=answer_cell.element_handle()
    )
    assert answer_cell.inner_text().split() == ["Answer", "2.8.", *str(PLACEHOLDER).split()]
    assert answer_cell.locator("em").inner_text() == str(PLACEHOLDER)
    rendered_texts = page.locator(".jp-RenderedMarkdown").all_inner_texts()
    assert not any("<!--" in text or "task:" in text for text in rendered_texts)

    page.evaluate(TYPE_ANSWERS, answers)
    browser.run_all_cells(page)
    page.wait_for_function(f"{OUTPUTS}.includes('automatically: 11 of 11')")
    browser.execute_command(page, "docmanager:save")

    script = (workspace / "exercises" / NAME).with_suffix(".py").read_text()
    assert "VARIANT = 17" in script and "solve_pencil(T, W)" in script
    subprocess.run(
        [sys.executable, "-m", "pytest", "--nbval-lax", f"exercises/{NAME}"],
        cwd=workspace,
        check=True,
    )
