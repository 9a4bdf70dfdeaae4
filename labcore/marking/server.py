"""The HTTP server: authentication, routing, and the lifetime of the background work."""

import asyncio
import gc
import secrets
import socket
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import Any

from tornado.httpserver import HTTPServer
from tornado.netutil import bind_sockets
from tornado.web import Application, HTTPError, RequestHandler, StaticFileHandler

from labcore.locale import format_text
from labcore.marking.actions import ACTIONS, ActionRequest, ActionResult
from labcore.marking.reference_values import ValueTable
from labcore.marking.republisher import Republisher
from labcore.marking.screens import SCREENS, list_tabs
from labcore.marking.state import ClassState, read_modified_time
from labcore.marking.templating import ScreenRequest, render_template

LOOPBACK = "127.0.0.1"
DEFAULT_PORT = 8765  # a restart on the same port reconnects the open tabs, with their drafts
MAX_BODY_BYTES = 1_000_000
# Style attributes align the rows of a formula. With img-src restricted, they can load nothing.
CONTENT_SECURITY_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; style-src-attr 'unsafe-inline'; "
    "img-src 'self' data:; connect-src 'self'; form-action 'none'; base-uri 'none'; "
    "frame-ancestors 'none'"
)


class MarkingApplication(Application):
    """The routes, and the objects that the handlers share."""

    def __init__(self, state: ClassState, republisher: Republisher, port: int) -> None:
        self.state, self.republisher = state, republisher
        self.token = secrets.token_urlsafe(24)
        self.cookie_name = f"labcore-mark-{port}"  # a browser shares cookies between ports
        self._value_task: asyncio.Task[None] | None = None
        self._completed_table_count = 0
        self._value_table: ValueTable | None = None
        routes: list[Any] = [
            (r"/static/(.+)", _FileHandler, {"path": Path(__file__).with_name("static")}),
            (r"/figures/(\w+\.png)", _FileHandler, {"path": state.state_directory / "figures"}),
            (r"/status", _StatusHandler),
            (r"/actions/(\w+)", _ActionHandler),
            (r"/(\w*)", _ScreenHandler),
        ]
        super().__init__(routes, log_function=lambda _: None)  # a logged URL may hold the token

    @property
    def revision(self) -> str:
        """A value that changes whenever a screen may have changed."""
        return (
            f"{self.state.class_revision} {self.state.change_count} {self._completed_table_count}"
        )

    def complete_table(self, table: ValueTable) -> None:
        """Compute the missing variants of `table` between requests, instead of any other's."""

        async def compute_values() -> None:
            await asyncio.sleep(0.05)
            for _ in table.iterate_missing():
                await asyncio.sleep(0.004)  # a request needs several turns of the event loop
            self._completed_table_count += 1

        if table is not self._value_table:
            if self._value_task:
                self._value_task.cancel()
            self._value_table, self._value_task = table, asyncio.create_task(compute_values())


class _AuthenticatedHandler(RequestHandler):
    application: MarkingApplication

    def set_default_headers(self) -> None:
        self.set_header("Content-Security-Policy", CONTENT_SECURITY_POLICY)
        self.set_header("Cross-Origin-Resource-Policy", "same-origin")
        self.set_header("X-Content-Type-Options", "nosniff")
        self.set_header("Referrer-Policy", "same-origin")
        self.set_header("Cache-Control", "no-store")

    def prepare(self) -> None:
        name, query_token = self.application.cookie_name, self.get_query_argument("token", "")
        token = query_token or self.get_cookie(name) or ""
        if not secrets.compare_digest(token.encode(), self.application.token.encode()):
            raise HTTPError(403)
        # SameSite does not separate the ports of one host.
        own_origin = f"http://{self.request.host}"
        if self.request.method == "POST" and self.request.headers.get("Origin") != own_origin:
            raise HTTPError(403)
        if query_token:
            self.set_cookie(name, token, httponly=True, samesite="Strict")

    def write_error(self, status_code: int, **kwargs: Any) -> None:
        self.set_header("Content-Type", "text/plain; charset=utf-8")
        if status_code == 403:
            self.finish(format_text("Open the address that labcore mark printed, with its token."))
        else:
            self.finish(
                format_text(
                    "The request failed with status {status}. See the terminal of labcore mark.",
                    status=status_code,
                )
            )


class _FileHandler(_AuthenticatedHandler, StaticFileHandler):
    def set_extra_headers(self, path: str) -> None:
        if path.endswith(".png"):  # named by its content
            self.set_header("Cache-Control", "private, max-age=86400, immutable")

    def get_content_type(self) -> str:
        # On Windows, mimetypes reads the registry, where .js is often text/plain.
        types = {".js": "text/javascript", ".css": "text/css", ".png": "image/png"}
        return types[Path(self.path).suffix]


class _ScreenHandler(_AuthenticatedHandler):
    def get(self, name: str) -> None:
        if (screen := SCREENS.get(name)) is None:
            raise HTTPError(404)
        application, names = self.application, self.request.query_arguments.keys() - {"token"}
        request = ScreenRequest(
            application.state,
            name,
            {key: self.get_query_argument(key) for key in sorted(names)},
            application.republisher.publication.warnings,
            application.complete_table,
        )
        try:
            application.state.refresh()
            template, context = screen.template, screen.build_context(request)
        except ValueError as error:
            template, context = "error.html", {"error": str(error)}
        context |= {"revision": application.revision, "tabs": list_tabs()}
        self.finish(render_template(template, request, context))


class _ActionHandler(_AuthenticatedHandler):
    def post(self, name: str) -> None:
        if (action := ACTIONS.get(name)) is None:
            raise HTTPError(404)
        state = self.application.state
        fields = {k: self.get_body_argument(k, strip=False) for k in self.request.body_arguments}
        source = f"page:{fields.get('tab', '')[:40]}"
        try:
            with state.open_transaction() as store:
                result = action(ActionRequest(state, store, source, fields)) or ActionResult()
        except ValueError as error:
            self.set_status(422)
            self.finish(str(error))
            return
        url = None
        if result.screen:
            request = ScreenRequest(state, "", {"names": fields.get("names", "")})
            url = request.build_url(result.screen[0], **result.screen[1])
        self.finish({"notice": result.notice, "url": url})


class _StatusHandler(_AuthenticatedHandler):
    def get(self) -> None:
        application = self.application
        publication = application.republisher.publication
        error = publication.error
        try:
            application.state.refresh()
        except ValueError as store_error:
            error = str(store_error)
        inputs = application.state.change_count, read_modified_time(application.state.course.path)
        is_published = (publication.change_count, publication.course_time) == inputs
        status = {"revision": application.revision, "isPublished": is_published, "error": error}
        self.finish(status)


def _bind_port(port: int | None) -> list[socket.socket]:
    try:
        return bind_sockets(DEFAULT_PORT if port is None else port, LOOPBACK)
    except (OSError, OverflowError) as error:
        if port is None:
            return bind_sockets(0, LOOPBACK)
        raise ValueError(
            format_text(
                "--port={port} cannot be used ({error}). Choose another, or omit the option.",
                port=port,
                error=error,
            )
        ) from error


def serve_results(output_directory: Path, port: int | None, on_ready: Callable[[str], None]) -> str:
    """Serve the marking page on loopback until Ctrl-C, and then publish the last changes.

    Args:
        output_directory: The `out` of an earlier `grade_class`.
        port: The port, or None for `DEFAULT_PORT` if it is free, and otherwise any.
        on_ready: Receives the page's address, with its token.

    Returns:
        The reason why the result files are not up to date, or "".

    Raises:
        ValueError: The directory holds no results, or `port` cannot be used.
    """
    state, sockets = ClassState(output_directory.resolve()), _bind_port(port)
    bound_port = sockets[0].getsockname()[1]
    gc.freeze()  # a full collection of a large class would delay a key

    async def serve_forever(republisher: Republisher) -> None:
        application = MarkingApplication(state, republisher, bound_port)
        HTTPServer(application, max_body_size=MAX_BODY_BYTES).add_sockets(sockets)
        on_ready(f"http://{LOOPBACK}:{bound_port}/?token={application.token}")
        await asyncio.Event().wait()

    with closing(Republisher(state.output_directory)) as republisher:
        try:
            asyncio.run(serve_forever(republisher))
        except KeyboardInterrupt:
            for listener in sockets:  # so that the page shows the lost server at once
                listener.close()
    return republisher.publication.error
