"""The kernel's end of the Jupyter protocol, served from the thread that runs the cells.

ipykernel's application starts four threads, and passes each message between them. That takes longer
than most cells do, and it cannot be set up before a fork.
"""

import io
import json
import signal
import threading
from collections.abc import Callable
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import Any, NoReturn

import zmq
from jupyter_client.session import Session

from labcore.execution.protocol import MAX_STREAM_LENGTH, TRUNCATION_NOTICE

type Request = dict[str, Any]


class OutputSession(Session):
    """A session that sends whole messages from any thread, each after the text printed before it.

    Attributes:
        iopub_socket: The socket of the outputs.
        parent_header: The header of the request that is being served.
        printed: The stream name and the text of each write that has not been sent.
    """

    def __init__(self) -> None:
        super().__init__(check_pid=False)
        self.iopub_socket: zmq.Socket | None = None
        self.parent_header: dict[str, Any] = {}
        self.printed: list[tuple[str, str]] = []
        self._lock = threading.RLock()
        self._is_main_sending = self._is_interrupt_pending = False

    def handle_interrupt(self, *_: object) -> None:
        """Raise `KeyboardInterrupt`, but not between the frames of a message."""
        if not self._is_main_sending:
            raise KeyboardInterrupt
        self._is_interrupt_pending = True

    def send(self, *args: Any, **kwargs: Any) -> Any:
        with self._lock:
            self._is_main_sending = threading.current_thread() is threading.main_thread()
            try:
                printed, self.printed = self.printed, []
                for name, writes in groupby(printed, itemgetter(0)):
                    content = {"name": name, "text": "".join(text for _, text in writes)}
                    super().send(self.iopub_socket, "stream", content, self.parent_header)
                return super().send(*args, **kwargs)
            finally:
                self._is_main_sending = False
                if self._is_interrupt_pending:
                    self._is_interrupt_pending = False
                    raise KeyboardInterrupt


class TruncatingStream(io.TextIOBase):
    """Retains the first `MAX_STREAM_LENGTH` characters that a cell prints, and drops the rest."""

    encoding = "UTF-8"

    def __init__(self, session: OutputSession, name: str) -> None:
        self._session, self.name = session, name
        self.remaining_length = MAX_STREAM_LENGTH

    def writable(self) -> bool:
        return True

    def write(self, string: str) -> int:
        if string and self.remaining_length >= 0:
            notice = f"\n{TRUNCATION_NOTICE}\n" if len(string) > self.remaining_length else ""
            text = (string[: self.remaining_length] + notice).encode(errors="replace").decode()
            self._session.printed.append((self.name, text))
            self.remaining_length -= len(string)
        return len(string)


def bind_sockets(session: OutputSession, connection_file: Path) -> zmq.Socket:
    """Bind the channels of `connection_file`, wait for the parent, and return the shell socket."""
    connection = json.loads(connection_file.read_bytes())
    session.key = connection["key"].encode()
    separator = "-" if connection["transport"] == "ipc" else ":"
    address = f"{connection['transport']}://{connection['ip']}{separator}"
    context: zmq.Context = zmq.Context()
    shell_socket, iopub_socket = context.socket(zmq.ROUTER), context.socket(zmq.XPUB)
    iopub_socket.setsockopt(zmq.XPUB_NODROP, 1)  # a paused parent must not lose an output
    shell_socket.bind(f"{address}{connection['shell_port']}")
    iopub_socket.bind(f"{address}{connection['iopub_port']}")
    iopub_socket.recv()  # the parent's subscription
    session.iopub_socket = iopub_socket
    return shell_socket


def serve_cells(
    session: OutputSession, shell_socket: zmq.Socket, execute: Callable[[Request], bool]
) -> NoReturn:
    """Answer each request. `execute` runs a cell's request, and returns whether it succeeded."""
    while True:
        try:
            identities, request = session.recv(shell_socket, mode=0)
        except ValueError:  # on a TCP port, a message without the key
            continue
        assert request
        header = session.parent_header = request["header"]
        has_succeeded = True
        if header["msg_type"] == "execute_request":
            try:
                signal.signal(signal.SIGINT, session.handle_interrupt)
                has_succeeded = execute(request)
                signal.signal(signal.SIGINT, signal.SIG_IGN)
            except KeyboardInterrupt:  # just before or after the student's code
                signal.signal(signal.SIGINT, signal.SIG_IGN)
                has_succeeded = False
        reply_type = header["msg_type"].replace("_request", "_reply")
        content = {"status": "ok" if has_succeeded else "error"}
        session.send(session.iopub_socket, "status", {"execution_state": "idle"}, header)
        session.send(shell_socket, reply_type, content, header, identities)
