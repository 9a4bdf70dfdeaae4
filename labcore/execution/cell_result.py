"""The typed outcome of running one cell."""

from dataclasses import dataclass, field
from enum import StrEnum, auto

from nbformat import NotebookNode

from labcore.locale import Message


class Failure(StrEnum):
    """Why a cell did not complete. The value is the id of the corresponding message."""

    EXCEPTION = auto()
    TIMEOUT = auto()
    NOTEBOOK_TIMEOUT = auto()
    INPUT_REQUESTED = auto()
    KERNEL_CRASH = auto()
    MEMORY_LIMIT = auto()
    MEMORY_ERROR = auto()
    DISK_LIMIT = auto()
    UNKNOWN_ERROR = auto()


@dataclass(frozen=True)
class CellError:
    """A failure with its parameters.

    Attributes:
        failure: The kind of failure.
        limit: The exceeded limit: seconds for a timeout, gigabytes for memory or disk.
        exception_name: The exception's class name, for `Failure.EXCEPTION`.
        exception_text: The exception's text, which may be empty.
    """

    failure: Failure
    limit: float = 0
    exception_name: str = ""
    exception_text: str = ""

    def to_message(self) -> Message:
        """Return the sentence that describes the failure to the student."""
        limit = self.limit
        match self.failure:
            case Failure.EXCEPTION:
                error = f"{self.exception_name}: {self.exception_text}".rstrip(": .")
                return Message("exception", "The code raised {error}.", error=error)
            case Failure.TIMEOUT:
                return Message("timeout", "The code did not finish in {limit:g} s.", limit=limit)
            case Failure.NOTEBOOK_TIMEOUT:
                return Message(
                    "notebook_timeout",
                    "The code was not run, because the notebook had used its {limit:g} s.",
                    limit=limit,
                )
            case Failure.INPUT_REQUESTED:
                return Message(
                    "input_requested", "The code asked for input, which nobody is there to type."
                )
            case Failure.KERNEL_CRASH:
                return Message("kernel_crash", "The code crashed the kernel.")
            case Failure.MEMORY_LIMIT:
                return Message(
                    "memory_limit", "The code took more than {limit:g} GB of memory.", limit=limit
                )
            case Failure.MEMORY_ERROR:
                return Message("memory_error", "The code ran out of memory.")
            case Failure.DISK_LIMIT:
                return Message(
                    "disk_limit", "The code wrote more than {limit:g} GB to disk.", limit=limit
                )
            case Failure.UNKNOWN_ERROR:
                return Message("unknown_error", "The code failed.")


@dataclass(frozen=True)
class CellResult:
    """The outcome of one cell.

    Attributes:
        outputs: The cell's outputs, in the notebook format.
        error: Why the cell did not complete, or None if it did.
        line: The line of the student's code that raised or was interrupted, or "".
    """

    outputs: list[NotebookNode] = field(default_factory=list)
    error: CellError | None = None
    line: str = ""
