"""The exceptions with which a check rejects an answer."""

from labcore.locale import Message


class CheckError(Exception):
    """The student's answer is wrong.

    Attributes:
        messages: Whole sentences, of which the first is the diagnosis.
        details: Blocks to show below them in a fixed-width font.
        mistake: The name of the recognised mistake, if any.
        section: The lesson's section to cite, if it differs from the task's.
        fraction: The partial credit, from 0 to below 1.
    """

    def __init__(
        self,
        *messages: Message,
        details: tuple[Message, ...] = (),
        mistake: str | None = None,
        section: str | None = None,
        fraction: float = 0,
    ) -> None:
        super().__init__(*messages)
        self.messages, self.details = messages, details
        self.mistake, self.section, self.fraction = mistake, section, fraction


class NotStartedError(CheckError):
    """The answer still holds the placeholder `...`."""


class StudentCodeError(CheckError):
    """The student's code raised an exception, whose `str` is `exception_text`."""

    def __init__(
        self, *messages: Message, details: tuple[Message, ...], exception_text: str
    ) -> None:
        super().__init__(*messages, details=details)
        self.exception_text = exception_text
