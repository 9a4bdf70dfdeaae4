"""Helpers that run a local server and drive its pages in headless Chromium.

    with browser.launch_chromium() as chrome, browser.run_jupyterlab(directory) as address:
        page = browser.open_notebook(chrome, address, "lesson.ipynb")
        browser.run_all_cells(page)

`launch_chromium()` skips the test, with the reason, where there is no browser. CI sets
LABCORE_REQUIRE_BROWSER=1, which turns that skip into a failure.
"""

import contextlib
import importlib.util
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil
import pytest
lazy from playwright.sync_api import expect, sync_playwright

LOOPBACK = "127.0.0.1"
PROJECTOR_VIEWPORT = {"width": 1280, "height": 720}
TIMEOUT_SECONDS = 120  # only a failing test waits this long
CHROMIUM_EXECUTABLES = ("chromium", "chromium-browser", "google-chrome", "chrome")
# The first line halves the CPU time of a new page. The option replaces Playwright's own list, so
# the other lines repeat its features that delay input or send requests to the internet.
DISABLED_FEATURES = """
    WebUIOmniboxPopup WebUIOmniboxAimPopup WebUIOmniboxFullPopup SpareRendererForSitePerProcess
    AvoidUnnecessaryBeforeUnloadCheckSync AvoidCorsURLLoaderRestartOnRedirect PaintHolding
    DestroyProfileOnBrowserClose ThirdPartyStoragePartitioning SuppressFullscreenFromUnfocusedView
    HttpsUpgrades HttpsFirstBalancedModeAutoEnable LensOverlay MediaRouter OptimizationHints
    NetworkTimeServiceQuerying AimEnabled PreconnectToSearch
"""


def _skip_or_fail(reason):
    (pytest.fail if os.environ.get("LABCORE_REQUIRE_BROWSER") else pytest.skip)(reason)


@contextlib.contextmanager
def launch_chromium():
    """Yield headless Chromium: the executable on PATH, or otherwise Playwright's."""
    if importlib.util.find_spec("playwright") is None:
        _skip_or_fail("browser tests need Playwright: pip install playwright")
    expect.set_options(timeout=TIMEOUT_SECONDS * 1000)
    with sync_playwright() as playwright:
        candidates = (*CHROMIUM_EXECUTABLES, playwright.chromium.executable_path)
        executable = next(filter(None, map(shutil.which, candidates)), None)
        if executable is None:
            _skip_or_fail(
                "browser tests need Chromium: put it on PATH, or run `playwright install`"
            )
        features = ",".join(DISABLED_FEATURES.split())
        flags = ["--disable-gpu", "--disable-quic", f"--disable-features={features}"]
        with playwright.chromium.launch(executable_path=executable, args=flags) as chrome:
            yield chrome


def open_page(chrome, viewport=PROJECTOR_VIEWPORT):
    page = chrome.new_page(viewport=viewport)
    page.set_default_timeout(TIMEOUT_SECONDS * 1000)
    return page


def find_free_port():
    with socket.create_server((LOOPBACK, 0)) as probe:
        return probe.getsockname()[1]


def _is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex((LOOPBACK, port)) == 0


def _kill_process_tree(process):
    """Kill a server and the kernels that it started."""
    with contextlib.suppress(psutil.NoSuchProcess):
        root = psutil.Process(process.pid)
        for descendant in [root, *root.children(recursive=True)]:
            with contextlib.suppress(psutil.NoSuchProcess):
                descendant.kill()
    process.wait()


@contextlib.contextmanager
def run_server(command, port, cwd=None, env=None):
    """Run `command` until the block ends, and yield its address once it listens on `port`.

    The server's Jupyter and IPython directories are temporary, not the user's.
    """
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
        variables = ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR")
        isolated_paths = {name: str(Path(home, name)) for name in variables}
        log = Path(home, "log")
        with log.open("wb") as output:
            process = subprocess.Popen(
                [str(argument) for argument in command],
                cwd=cwd,
                env=os.environ | isolated_paths | (env or {}),
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
            )
        try:
            deadline = time.monotonic() + TIMEOUT_SECONDS
            while not _is_listening(port):
                if process.poll() is not None or time.monotonic() > deadline:
                    log_text = log.read_text(errors="replace")
                    raise RuntimeError(f"The server did not start:\n{log_text}")
                time.sleep(0.05)
            yield f"http://{LOOPBACK}:{port}"
        finally:
            _kill_process_tree(process)


def run_jupyterlab(directory):
    """Run JupyterLab on `directory`, on loopback, with its internet requests disabled."""
    port = find_free_port()
    options = [
        *("--no-browser", "--allow-root", "--expose-app-in-browser"),
        f"--ip={LOOPBACK}",
        f"--port={port}",
        "--ServerApp.port_retries=0",
        "--IdentityProvider.token=",
        "--LabApp.news_url=None",
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
        "--LabApp.extension_manager=readonly",
        # As in `labcore start`.
        "--ServerApp.kernel_websocket_connection_class=labcore.demos.connection.NoDelayConnection",
    ]
    return run_server([sys.executable, "-m", "jupyterlab", *options], port, cwd=directory)


def execute_command(page, name):
    """Run a JupyterLab command, such as "docmanager:save", and wait for it to complete."""
    page.evaluate("async name => { await jupyterapp.commands.execute(name); }", name)


def open_notebook(chrome, address, path, viewport=PROJECTOR_VIEWPORT):
    """Return a JupyterLab page with the notebook at `path` open and its kernel idle."""
    page = open_page(chrome, viewport)
    page.goto(f"{address}/lab/tree/{path}?reset")
    page.wait_for_function(
        "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel?.status == 'idle'"
    )
    return page


def run_all_cells(page):
    execute_command(page, "notebook:run-all-cells")
