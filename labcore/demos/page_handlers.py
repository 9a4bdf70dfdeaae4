"""The request handlers of the demo page, which keep one kernel for each open tab.

Each handler authenticates by itself, to answer 403 where Jupyter would redirect to a login form.
"""

from secrets import compare_digest
from typing import Any

from jupyter_server.auth.decorator import allow_unauthenticated
from jupyter_server.base.handlers import JupyterHandler
from tornado.ioloop import IOLoop, PeriodicCallback
from tornado.web import HTTPError
from tornado.websocket import WebSocketHandler
from voila.tornado.handler import TornadoVoilaHandler

from labcore.locale import format_text

TAB_CONNECT_TIMEOUT_SECONDS = 20  # from the end of the page's response
KERNEL_POLL_INTERVAL_MS = 1000


async def shut_down_unused_kernel(settings: dict[str, Any], kernel_id: str) -> None:
    """Shut the kernel down unless a tab is connected to it."""
    if kernel_id in settings["kernel_manager"] and kernel_id not in settings["open_tabs"]:
        await settings["kernel_manager"].shutdown_kernel(kernel_id, now=True)


class PageHandler(TornadoVoilaHandler):
    """Starts a kernel and renders the page, for one request at a time."""

    is_aborted = False

    def on_connection_close(self) -> None:
        self.is_aborted = True

    @allow_unauthenticated
    async def get(self, path: str | None = None) -> None:
        launch_key = self.settings.get("launch_key")
        if launch_key and compare_digest(
            self.get_argument("launch", "").encode(), launch_key.encode()
        ):
            del self.settings["launch_key"]
            self.redirect(f"/?token={self.identity_provider.token}")
        elif not self.current_user:
            self.set_status(403)
            self.set_header("Content-Type", "text/plain; charset=utf-8")
            self.write(format_text("Open the whole address that labcore demo printed."))
        else:
            # With the lock, a burst of reloads starts kernels only for its first and last requests.
            async with self.settings["render_lock"]:
                if not self.is_aborted:
                    await self._render_page()

    async def _render_page(self) -> None:
        previous_ids = set(self.kernel_manager.list_kernel_ids())
        try:
            await super().get()
        finally:
            delay = 0 if self.is_aborted else TAB_CONNECT_TIMEOUT_SECONDS
            for kernel_id in set(self.kernel_manager.list_kernel_ids()) - previous_ids:
                IOLoop.current().call_later(
                    delay, shut_down_unused_kernel, self.settings, kernel_id
                )


class StatusHandler(JupyterHandler):
    """Tells a disconnected tab whether a reload would succeed."""

    @allow_unauthenticated
    def get(self) -> None:
        self.set_status(204 if self.current_user else 403)


class TabHandler(JupyterHandler, WebSocketHandler):
    """A WebSocket that lasts as long as both its tab and the tab's kernel.

    Unlike a request on unload, its closing also reports a tab that has crashed.
    """

    @allow_unauthenticated
    async def get(self, kernel_id: str) -> None:
        if not self.current_user:
            raise HTTPError(403)
        await super().get(kernel_id)

    def check_origin(self, origin: str = "") -> bool:
        return WebSocketHandler.check_origin(self, origin)

    def open(self, *args: str, **kwargs: str) -> None:
        (self.kernel_id,) = args
        self.settings["open_tabs"].add(self.kernel_id)
        self.poller = PeriodicCallback(self._close_if_kernel_is_dead, KERNEL_POLL_INTERVAL_MS)
        self.poller.start()

    async def _close_if_kernel_is_dead(self) -> None:
        kernels: Any = self.kernel_manager
        if self.kernel_id not in kernels or not await kernels.get_kernel(self.kernel_id).is_alive():
            self.close()

    def on_close(self) -> None:
        self.poller.stop()
        self.settings["open_tabs"].discard(self.kernel_id)
        IOLoop.current().add_callback(shut_down_unused_kernel, self.settings, self.kernel_id)
