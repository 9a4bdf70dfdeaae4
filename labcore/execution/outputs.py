"""A cell's output messages, limited in size and reduced to the fields of the notebook format."""

from typing import Any

from labcore.execution.protocol import MAX_STREAM_LENGTH, REPLIES_MIME_TYPE, TRUNCATION_NOTICE

MAX_OUTPUT_COUNT = 100  # per cell
MAX_DISPLAY_LENGTH = 40 * 2**20  # characters of images and tables, per kernel
MIME_TYPES = ("text/plain", "text/html", "text/markdown", "text/latex", "image/png", "image/jpeg")


def sanitize_text(value: object, max_length: int) -> str:
    """Return `str(value)` cut to `max_length`, without lone surrogates, which UTF-8 rejects."""
    return str(value)[:max_length].encode(errors="replace").decode()


class OutputBuffer:
    """The outputs of one kernel's current cell.

    Attributes:
        messages: The retained IOPub messages, with the keys "msg_type" and "content".
        replies: The probe's replies as JSON text, or "".
    """

    def __init__(self) -> None:
        self._display_length = 0
        self.begin_cell()

    def begin_cell(self) -> None:
        """Discard the previous cell's outputs."""
        self.messages: list[dict[str, Any]] = []
        self.replies = ""
        self._stream_length = 0

    def add_message(self, kind: str, content: dict[str, Any]) -> None:
        """Retain the IOPub message of type `kind`, unless it is unknown or exceeds a limit."""
        if kind == "clear_output":
            self.messages.clear()
        elif REPLIES_MIME_TYPE in content.get("data", ()):
            self.replies = str(content["data"][REPLIES_MIME_TYPE])
        elif kind == "error":
            del self.messages[MAX_OUTPUT_COUNT:]  # an error is retained even beyond the limit
            self._append_message(
                kind,
                ename=sanitize_text(content["ename"], 100),
                evalue=sanitize_text(content["evalue"], 400),
                traceback=[sanitize_text(line, 500) for line in content["traceback"][:2]],
            )
        elif len(self.messages) >= MAX_OUTPUT_COUNT:
            return
        elif kind == "stream" and self._stream_length <= 2 * MAX_STREAM_LENGTH:
            max_length = MAX_STREAM_LENGTH + len(f"\n{TRUNCATION_NOTICE}\n")
            text = sanitize_text(content["text"], max_length)
            self._stream_length += len(text)
            name = "stderr" if content["name"] == "stderr" else "stdout"
            self._append_message(kind, name=name, text=text)
        elif kind in ("display_data", "execute_result"):
            self._add_display(kind, content)

    def _append_message(self, kind: str, **content: object) -> None:
        self.messages.append({"msg_type": kind, "content": content})

    def _add_display(self, kind: str, content: dict[str, Any]) -> None:
        if self._display_length >= MAX_DISPLAY_LENGTH:
            return
        data = {
            mime_type: sanitize_text(
                value, MAX_STREAM_LENGTH if mime_type == "text/plain" else MAX_DISPLAY_LENGTH
            )
            for mime_type, value in content["data"].items()
            if mime_type in MIME_TYPES
        }
        self._display_length += sum(map(len, data.values()))
        received = content["metadata"].get("image/png", {})
        retained: dict[str, object] = {}
        if "alt" in received:
            retained["alt"] = sanitize_text(received["alt"], 1000)
        for key in ("width", "figure_id"):
            if isinstance(received.get(key), int):
                retained[key] = received[key]
        metadata = {"image/png": retained} if retained else {}
        self._append_message(kind, data=data, metadata=metadata, execution_count=None)
