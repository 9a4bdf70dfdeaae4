"""The server that shows the demos as a page without code, for a projector."""

import asyncio
import json
import secrets
import socket
import webbrowser
from contextlib import suppress
from pathlib import Path
from threading import Thread
from typing import Any

from jupyter_client.kernelspec import KernelSpecManager
from jupyter_core.paths import jupyter_runtime_dir, secure_write
from traitlets import Bool, default
from traitlets.config import Config
from voila.app import Voila

from labcore.demos.connection import TRANSPORT_ENCRYPTION, NoDelayConnection
from labcore.demos.page_handlers import PageHandler, StatusHandler, TabHandler
from labcore.locale import format_text, get_language

LOOPBACK = "127.0.0.1"
EXTENSIONS = [  # those that the demos need; others, such as jupytext's, fail to load in Voilà
    "@jupyter-widgets/jupyterlab-manager",
    "@voila-dashboards/widgets-manager8",
    "anywidget",
]


class NativeKernelSpecManager(KernelSpecManager):
    """Ignores installed kernels, so the kernel is this interpreter, which has labcore."""

    @default("kernel_dirs")
    def get_default_kernel_dirs(self) -> list[str]:
        return []


class DemoServer(Voila):
    """Voilà with a template that lays the demos out as slides and links to no other host."""

    should_open_browser = Bool()

    def setup_template_dirs(self) -> None:
        super().setup_template_dirs()
        self.template_paths.insert(0, str(Path(__file__).with_name("template")))

    def init_handlers(self) -> list[Any]:
        *handlers, fallback = super().init_handlers()
        *_, page_options = fallback
        return [
            ("/", PageHandler, page_options),
            ("/labcore/status", StatusHandler),
            ("/labcore/tab/(.+)", TabHandler),
            *handlers,
        ]

    def launch_browser(self) -> None:
        """Print the URL, and open it if requested. Voilà calls this once the port is listening."""
        url = f"{self.connection_url}?token={self.token}"
        print(format_text("The demos are at {url}  (Ctrl+C stops them)", url=url), flush=True)
        if self.should_open_browser:
            # Other users can read a browser's command line, so it gets a single-use key.
            self.app.settings["launch_key"] = key = secrets.token_hex(24)
            launch_url = f"{self.connection_url}?launch={key}"
            Thread(target=webbrowser.open, args=[launch_url], daemon=True).start()


def add_page_text(page_config: dict[str, Any], **_: object) -> dict[str, Any]:
    """Return `page_config` with the text that the template displays."""
    text = format_text("Reconnecting. If the command labcore demo has stopped, start it again.")
    return page_config | {"reconnectingText": text}


def select_port(port: int | None) -> int:
    """Return `port` after checking that it is free, or any free port if it is None."""
    if port is not None and not 0 <= port <= 65535:
        raise ValueError(
            format_text("--port={port} is not a port. Give a number from 1024 to 65535.", port=port)
        )
    try:
        with socket.create_server((LOOPBACK, port or 0)) as probe:
            return probe.getsockname()[1]
    except OSError as error:
        raise OSError(
            format_text(
                "Port {port} is in use or not allowed. Give another with --port, or omit it.",
                port=port,
            )
        ) from error


def restore_server_state(port: int | None) -> tuple[int, bytes]:
    """Return the port and the cookie secret, and store them for the next run.

    Both are those of the previous run where possible, so that its tabs reconnect.
    """
    path = Path(jupyter_runtime_dir(), "labcore_demo.json")
    secret = secrets.token_hex(32)
    with suppress(OSError, ValueError):  # the first run, or the previous port is in use
        previous_port, secret = json.loads(path.read_text())
        port = select_port(previous_port) if port is None else port
    port = select_port(port)
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with secure_write(str(path)) as file:
        json.dump([port, secret], file)
    return port, secret.encode()


def serve_demo_page(notebook: Path, port: int | None, open_browser: bool) -> int:
    """Serve a notebook on the loopback interface, with a token, until Ctrl+C.

    Args:
        notebook: Path of the `.ipynb` file with the demos.
        port: TCP port, or None for the previous run's, or otherwise any free one.
        open_browser: Whether to open the page in the default browser.

    Returns:
        The exit status.
    """
    if not notebook.is_file():
        raise ValueError(
            format_text("There is no notebook at {path}. Install labcore again.", path=notebook)
        )
    port, cookie_secret = restore_server_state(port)
    config = Config()
    config.HTMLExporter.language_code = get_language()
    # A restarted kernel would have no demos. `TabHandler` makes the page reload instead.
    config.KernelManager.update(autorestart=False, transport_encryption=TRANSPORT_ENCRYPTION)
    config.VoilaConfiguration.update(
        kernel_spec_manager_class=NativeKernelSpecManager,
        file_allowlist=[],
        extension_allowlist=EXTENSIONS,
        allow_template_override="NO",
        allow_theme_override="NO",
        show_tracebacks=True,
        page_config_hook=add_page_text,
    )
    server = DemoServer(
        config=config,
        config_file_paths=[],  # a user's voila.json could expose the page to the network
        kernel_websocket_connection_class=NoDelayConnection,
        notebook_path=str(notebook.resolve()),
        ip=LOOPBACK,
        port=port,
        token=secrets.token_hex(24),
        cookie_secret=cookie_secret,
        port_retries=0,
        open_browser=True,
        should_open_browser=open_browser,
        log_level="ERROR",
        tornado_settings={
            "render_lock": asyncio.Lock(),
            "open_tabs": set(),
            "log_function": lambda _handler: None,  # a request's URL can hold the token
            "allow_remote_access": False,  # checks the Host header, against DNS rebinding
            "local_hostnames": ["localhost"],
            "ws_ping_interval": 0,  # on loopback, a ping timeout could only drop a live connection
        },
    )
    server.initialize([])
    server.start()
    return 0
