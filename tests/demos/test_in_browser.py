"""The figures and demos in a browser: in JupyterLab, and on the demo page."""

import json
import re
import socket
import sys
import time
from contextlib import ExitStack, suppress
from pathlib import Path
from urllib.parse import urlsplit

import browser
import jupytext
import nbformat
import psutil
import pytest

from labcore.demos import page as demo_page
from labcore.demos import rotating_clouds

expect = pytest.importorskip("playwright.sync_api", reason="browser tests need Playwright").expect
PlaywrightError = pytest.importorskip("playwright.sync_api").Error

SOURCE = Path(__file__).parents[2] / "notebooks" / "demos.py"
CELLS = [
    "import labcore\nfit = labcore.pca([[2, 0], [-2, 0], [0, 1], [0, -1]])\n"
    "labcore.plots.scree(fit)",
    "labcore.demos.turn_the_line()",
    "labcore.demos.rotating_clouds()",
    "figure, ax = labcore.plots.style.subplots(alt='<b>First</b> & \"$x$\"', size=(2, 1))\n"
    "import matplotlib.pyplot as plt\nlabcore.plots.scree(fit, ax=plt.subplots()[1])",
    "plt.subplots(figsize=(2, 1))\nfigure = labcore.modelir(rng=0)",
]

SESSION_JS = "jupyterapp.shell.currentWidget.sessionContext"
# Sends 121 slider events that end at the minimum, and counts the frames until that one is shown.
COUNT_DRAG_FRAMES_JS = """async demo => {
    const image = demo.querySelector("img"), range = demo.querySelector("[type=range]");
    const frames = [];
    const moveSlider = value => (range.value = value, range.dispatchEvent(new Event("input")));
    const waitForDraft = () => new Promise((resolve, reject) => {
        image.onload = () => image.src.startsWith("data:image/jpeg") && resolve(image.src);
        setTimeout(reject, 60000, "timed out waiting for a frame");
    });
    moveSlider(0);
    const first = await waitForDraft();
    for (let value = 120; value >= 0; value--) moveSlider(value);
    do frames.push(await waitForDraft()); while (frames.at(-1) != first);
    return frames.length;
}"""
IS_FULL_RESOLUTION_JS = """image => image.src.startsWith("data:image/png")
    && image.naturalWidth == image.width && image.naturalHeight == image.height"""


@pytest.fixture(scope="module")
def chrome():
    with browser.launch_chromium() as launched:
        yield launched


def list_kernels(argument):
    """Return the kernels that descend from this process and have `argument` in their command."""
    kernels = []
    for process in psutil.Process().children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            command = " ".join(process.cmdline())
            if "ipykernel_launcher" in command and argument in command:
                kernels.append(process)
    return kernels


def drag_element(page, target, x_offset, steps=4):
    target.hover()
    box = target.bounding_box()
    page.mouse.down()
    page.mouse.move(
        box["x"] + box["width"] / 2 + x_offset, box["y"] + box["height"] / 2, steps=steps
    )
    page.mouse.up()


def wait_for_new_frame(image, action):
    """Call `action` once `image` has its full resolution, and wait for the next such frame."""
    image.scroll_into_view_if_needed()
    image.page.wait_for_function(IS_FULL_RESOLUTION_JS, arg=image.element_handle())
    before = image.get_attribute("src")
    action()
    expect(image).not_to_have_attribute("src", before)
    image.page.wait_for_function(IS_FULL_RESOLUTION_JS, arg=image.element_handle())
    assert image.get_attribute("src") != before


def check_slider(page, demo):
    slider = demo.locator("[type=range]").first
    # The drag starts at the centre. It must not end on the current value.
    x_offset = slider.evaluate("range => 2 * range.value > +range.min + +range.max ? -30 : 30")
    wait_for_new_frame(demo.locator("img"), lambda: drag_element(page, slider, x_offset, steps=1))


def check_rotation(page):
    canvas = page.locator(".labcore-clouds canvas")
    canvas.hover()
    page.wait_for_function("c => c.width > 300", arg=canvas.element_handle())
    before = canvas.evaluate("c => c.toDataURL()")
    drag_element(page, canvas, 80)
    page.wait_for_function(
        "([c, old]) => c.toDataURL() != old", arg=[canvas.element_handle(), before]
    )


class TestJupyterLab:
    @pytest.fixture(scope="class")
    @classmethod
    def lab(cls, chrome, tmp_path_factory):
        path = tmp_path_factory.mktemp("lab") / "figures.ipynb"
        notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, CELLS)))
        notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python 3"}
        nbformat.write(notebook, path)
        with browser.run_jupyterlab(path.parent) as address:
            page = browser.open_notebook(
                chrome, address, path.name, {"width": 1280, "height": 3600}
            )
            browser.run_all_cells(page)
            expect(page.locator(".labcore-live")).to_have_count(2)
            yield page, path
            page.close()

    def test_each_figure_shows_once_and_in_order_with_its_alt_text(self, lab):
        page, _ = lab
        images = page.locator(".jp-RenderedImage img:visible")
        expect(images).to_have_count(5)
        expect(images.last).to_have_attribute("alt", re.compile("in four panels"))
        scree = "Scree plot: the leading components hold 80%, 20% of the variance."
        alts = [image.get_attribute("alt") for image in images.all()]
        assert alts[:3] == [scree, '<b>First</b> & "$x$"', scree]
        expect(page.locator(".jp-OutputArea .jp-RenderedText")).to_have_count(0)

    def test_the_slider_changes_the_frame_and_the_cloud_rotates(self, lab):
        page, _ = lab
        check_slider(page, page.locator(".labcore-demo"))
        check_rotation(page)

    def test_the_view_buttons_have_labels_and_rotate_the_clouds(self, lab):
        page, _ = lab
        scene = rotating_clouds().scene
        buttons = page.locator(".labcore-clouds button")
        labels = [plane["buttonLabel"] for plane in scene["planes"]]
        expect(buttons).to_have_text([*labels, scene["resetLabel"]])
        canvas = page.locator(".labcore-clouds canvas").element_handle()
        for action in (lambda: canvas.press("ArrowUp"), buttons.first.click):
            before = canvas.evaluate("c => c.toDataURL()")
            action()
            page.wait_for_function("([c, old]) => c.toDataURL() != old", arg=[canvas, before])

    def test_enter_submits_a_typed_value(self, lab):
        page, _ = lab
        field = page.locator(".labcore-demo [type=text]")
        image = page.locator(".labcore-demo img")
        wait_for_new_frame(image, lambda: (field.fill("12,34"), field.press("Enter")))
        expect(field).to_have_value("12.34")

    def test_an_unanswered_request_covers_the_picture_until_the_answer(self, lab):
        page, _ = lab
        (kernel,) = list_kernels(page.evaluate(f"{SESSION_JS}.session.kernel.id"))
        demo = page.locator(".labcore-demo")
        kernel.suspend()
        try:
            demo.locator("[type=range]").press("ArrowLeft")
            expect(demo).to_have_attribute("data-status", "waiting")
            expect(demo.get_by_role("status")).to_be_visible()
        finally:
            kernel.resume()
        expect(demo.get_by_role("status")).to_be_hidden()

    def test_a_kernel_restart_disables_the_demo(self, lab):
        page, _ = lab
        page.evaluate(f"{SESSION_JS}.restartKernel()")
        demo = page.locator(".labcore-demo")
        expect(demo).to_have_attribute("data-status", "disconnected")
        expect(demo.get_by_role("status")).to_be_visible()
        expect(demo.locator("[type=range]")).to_be_disabled()

    def test_reopened_without_its_kernel_a_notebook_shows_the_snapshots(self, lab):
        page, path = lab
        browser.execute_command(page, "docmanager:save")
        saved = nbformat.read(path, as_version=4)
        for cell in saved.cells[:3]:
            assert (
                cell.outputs[0].metadata["image/png"]["alt"] == cell.outputs[0].data["text/plain"]
            )
            assert len(json.dumps(cell.outputs)) < 60_000
        page.evaluate(f"{SESSION_JS}.shutdown()")
        page.reload()
        errors = page.get_by_text("Error displaying widget")
        expect(errors).to_have_count(2)
        expect(errors.filter(visible=True)).to_have_count(0)
        expect(page.locator(".jp-RenderedImage img:visible")).to_have_count(7)


class DemoPage:
    """A demo server next to configuration files that it must ignore, and one tab of its page."""

    def __init__(self, chrome, directory):
        self.directory, self.port = directory, browser.find_free_port()
        self.servers, self.requests, self.problems = ExitStack(), [], []
        jupytext.write(jupytext.read(SOURCE), directory / "demos.ipynb")
        (directory / "private.png").write_bytes(b"private")
        settings = {"Voila": {"base_url": "/moved/", "ip": "localhost", "token": ""}}
        (directory / "voila.json").write_text(json.dumps(settings))
        (directory / "kernels" / "python3").mkdir(parents=True)
        kernel_spec = {"argv": ["no-such-python"], "display_name": "Other", "language": "python"}
        (directory / "kernels/python3/kernel.json").write_text(json.dumps(kernel_spec))
        self.page = page = browser.open_page(chrome)
        page.on("request", lambda request: self.requests.append(request.url))
        page.on("websocket", lambda ws: self.requests.append(ws.url.replace("ws", "http", 1)))
        page.on("pageerror", self.problems.append)
        page.on("console", self._record_problem)

    def _record_problem(self, message):
        if message.type in ("warning", "error"):
            self.problems.append(message.text)

    def start_server(self, port):
        """Start the server, whose `webbrowser.open` writes its URL to the file `launch_url`."""
        code = (
            "from labcore.demos.page import *; webbrowser.open = Path('launch_url').write_text; "
            f"serve_demo_page(Path('demos.ipynb'), {port}, True)"
        )
        variables = ("JUPYTER_PATH", "JUPYTER_CONFIG_DIR", "JUPYTER_RUNTIME_DIR", "TMPDIR")
        env = dict.fromkeys(variables, str(self.directory)) | {"JUPYTER_TOKEN": ""}
        server = browser.run_server([sys.executable, "-c", code], self.port, self.directory, env)
        self.address = self.servers.enter_context(server)

    def read_launch_url(self):
        path = self.directory / "launch_url"
        self.wait_until(lambda: path.exists() and path.read_text())
        return path.read_text()

    def list_kernels(self):
        return list_kernels(str(self.directory))

    def wait_until(self, condition):
        deadline = time.monotonic() + browser.TIMEOUT_SECONDS
        while not condition():
            assert time.monotonic() < deadline
            self.page.wait_for_timeout(100)

    def wait_for_demos(self):
        expect(self.page.locator("#reconnecting")).to_have_count(0)
        expect(self.page.locator(".labcore-live")).to_have_count(7)

    def show_demo(self, index):
        """Scroll to the demo at `index`, and return its locator."""
        self.page.locator("h2").nth(index).evaluate("heading => heading.scrollIntoView()")
        demo = self.page.locator(".labcore-live").nth(index)
        expect(demo.locator(":focus")).to_have_count(1)
        return demo


class TestDemoPage:
    """The tests share one tab. Those that reload it or stop its server come last."""

    @pytest.fixture(scope="class")
    @classmethod
    def tab(cls, chrome, tmp_path_factory):
        tab = DemoPage(chrome, tmp_path_factory.mktemp("page"))
        with tab.servers:
            tab.start_server(tab.port)
            tab.page.goto(tab.read_launch_url())
            tab.wait_for_demos()
            yield tab
            tab.page.close()

    @pytest.fixture
    def demo_server(self, tab):
        return tab.page, tab.address, tab.requests

    def test_each_demo_fills_one_screen_and_responds_to_its_slider(self, demo_server):
        page, *_ = demo_server
        for heading, demo in zip(
            page.locator("h2").all(), page.locator(".labcore-live").all(), strict=True
        ):
            page.keyboard.press("PageDown")
            expect(heading).to_be_in_viewport(ratio=0.99)
            expect(demo).to_be_in_viewport(ratio=1)
            if demo.locator("canvas").count():
                check_rotation(page)
            else:
                check_slider(page, demo)

    def test_no_code_notes_or_snapshots_are_shown(self, demo_server):
        page, *_ = demo_server
        assert "demos." not in page.inner_text("body").replace("between the demos.", "")
        assert "For lesson" not in page.inner_text("body")
        expect(page.locator("img:visible")).to_have_count(6)

    def test_a_fast_drag_drops_intermediate_frames(self, demo_server):
        page, *_ = demo_server
        demo = page.locator(".labcore-demo").first
        assert demo.evaluate(COUNT_DRAG_FRAMES_JS) <= 5

    def test_no_request_goes_to_another_host(self, demo_server):
        _, address, requests = demo_server
        assert len(requests) > 10
        assert [url for url in requests if not url.startswith((address, "blob:", "data:"))] == []

    def test_it_listens_on_loopback_and_serves_no_other_file(self, demo_server):
        page, address, _ = demo_server
        port = urlsplit(address).port
        sockets = [s for child in psutil.Process().children() for s in child.net_connections()]
        assert {s.laddr.ip for s in sockets if s.laddr.port == port} == {"127.0.0.1"}
        for path in ("private.png", "voila/files/private.png", "voila/files/demos.ipynb"):
            assert page.request.get(f"{address}/{path}").status in (403, 404)
        assert page.request.get(address, headers={"Host": "lab.invalid"}).status == 403

    @pytest.mark.parametrize(("width", "height"), [(1920, 1080), (1024, 768)])
    def test_a_resting_frame_has_its_displayed_size_and_longer_labels_fit(self, tab, width, height):
        tab.show_demo(1)
        tab.page.set_viewport_size({"width": width, "height": height})
        demo = tab.page.locator(".labcore-live").nth(1)
        expect(demo).to_be_in_viewport(ratio=1)
        image = demo.locator("img")
        tab.page.wait_for_function(IS_FULL_RESOLUTION_JS, arg=image.element_handle())
        box = image.bounding_box()
        assert box["width"] * box["height"] > 0.5 * width * height
        if width == 1920:
            demo.locator("p, button, label > span").evaluate_all(
                "all => all.forEach(e => e.append(e.innerText.slice(0, 0.35 * e.innerText.length)))"
            )
        for button in demo.locator("button").all():
            expect(button).to_be_in_viewport(ratio=1)

    @pytest.mark.parametrize(
        ("index", "name", "text", "expected"),
        [
            (2, "p", "0,25", "0.25"),
            (2, "offset", " −1.234 ", "-1.234"),
            (4, "factor", "25.4", "25.4"),
            (1, "n1", "123", "123"),
        ],
    )
    def test_a_typed_value_is_taken_exactly(self, tab, index, name, text, expected):
        demo = tab.show_demo(index)
        image, field = demo.locator("img"), demo.locator(f"[data-name={name}] [type=text]")
        wait_for_new_frame(image, lambda: (field.fill(text), field.press("Enter")))
        expect(field).to_have_value(expected)  # the kernel's value, which came with the frame

    @pytest.mark.parametrize(
        ("index", "name", "text"),
        [
            *((5, "n", text) for text in ("12.5", "151", "", "12abc", "0x10")),
            (4, "factor", "1,000"),
        ],
    )
    def test_an_invalid_value_is_refused_visibly(self, tab, index, name, text):
        row = tab.show_demo(index).locator(f"[data-name={name}]")
        field = row.locator("[type=text]")
        previous_value = field.input_value()
        field.click()
        expect(row.get_by_role("alert")).to_be_hidden()
        field.fill(text)
        field.press("Enter")
        expect(row.get_by_role("alert")).to_be_visible()
        expect(field).to_have_value(previous_value)

    def test_a_preset_sets_the_controls(self, tab):
        demo = tab.show_demo(5)
        demo.locator("[type=checkbox]").check()
        demo.locator("[name=pure_noise]").click()
        expect(demo.locator("[data-name=k] [type=text]")).to_have_value("35")
        expect(demo.locator("[type=checkbox]")).not_to_be_checked()

    def test_arrow_keys_change_only_the_visible_demo(self, tab):
        previous_field = tab.show_demo(2).locator("[type=text]").first
        previous_value = previous_field.input_value()
        tab.page.keyboard.press("PageDown")
        field = tab.page.locator("[data-name=stretch] [type=text]")
        expected = f"{float(field.input_value()) - 0.1:.1f}"
        tab.page.keyboard.press("ArrowLeft")
        expect(field).to_have_value(expected)
        expect(previous_field).to_have_value(previous_value)

    def test_without_the_token_no_kernel_starts(self, tab, chrome):
        assert tab.page.url == f"{tab.address}/"
        with chrome.new_context() as context:  # has no cookie
            for url in (tab.address, f"{tab.address}/?token=", tab.read_launch_url()):
                assert context.request.get(url).status == 403
            assert context.request.get(f"{tab.address}/labcore/tab/any").status == 403
        assert len(tab.list_kernels()) == 1

    def test_kernel_traffic_is_encrypted(self, tab):
        (connection_file,) = tab.directory.glob("voila_*/kernel-*.json")
        assert json.loads(connection_file.read_text())["curve_secretkey"]

    def test_the_tab_title_is_the_heading(self, tab):
        assert tab.page.title() == tab.page.locator("h1").text_content().removesuffix("¶")

    def test_the_console_has_no_warning_or_error(self, tab):
        assert tab.problems == []

    def test_the_connection_to_the_kernel_is_kept(self, demo_server):
        """A reconnection disables a slider that is being dragged. Jupyter pings every 30 s."""
        page, _, requests = demo_server
        page.wait_for_function("performance.now() > 40000")
        assert sum("/channels" in url for url in requests) == 1

    def test_twenty_reloads_leave_one_kernel_and_the_same_demo(self, tab):
        tab.show_demo(3)
        (first_kernel,) = tab.list_kernels()
        session = tab.page.context.new_cdp_session(tab.page)

        def start_reload():  # unlike `page.reload`, this does not wait for the response
            with suppress(PlaywrightError):  # Chromium refuses while it commits a navigation
                session.send("Page.reload")
                return True
            return False

        for _ in range(19):
            tab.wait_until(start_reload)
            tab.page.wait_for_timeout(50)
        tab.page.reload()
        tab.wait_for_demos()
        tab.wait_until(lambda: len(tab.list_kernels()) == 1)
        assert not first_kernel.is_running()
        demo = tab.page.locator(".labcore-live").nth(3)
        expect(demo).to_be_in_viewport(ratio=1)
        check_slider(tab.page, demo)
        assert tab.problems == []

    @pytest.mark.parametrize("stopped_process", ["kernel", "server"])
    def test_the_page_reconnects_by_itself(self, tab, stopped_process):
        demo = tab.show_demo(2)
        with tab.page.expect_navigation():
            if stopped_process == "kernel":
                tab.list_kernels()[0].kill()
            else:
                tab.servers.close()
                expect(tab.page.locator("#reconnecting")).to_be_visible()
                tab.start_server(port=None)
        tab.wait_for_demos()
        expect(demo).to_be_in_viewport(ratio=1)
        check_slider(tab.page, demo)
        assert len(tab.list_kernels()) == 1

    def test_leaving_the_page_shuts_its_kernel_down(self, tab):
        assert tab.list_kernels()
        tab.page.goto("about:blank")
        tab.wait_until(lambda: not tab.list_kernels())


def test_a_port_in_use_is_refused_with_a_remedy(monkeypatch, tmp_path):
    monkeypatch.setenv("JUPYTER_RUNTIME_DIR", str(tmp_path))
    with (
        socket.create_server((browser.LOOPBACK, 0)) as listener,
        pytest.raises(OSError, match="--port"),
    ):
        demo_page.serve_demo_page(SOURCE, listener.getsockname()[1], open_browser=False)
