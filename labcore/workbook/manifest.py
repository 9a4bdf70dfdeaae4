"""The manifest that `labcore submit` writes at the root of its archive."""

import json
from dataclasses import dataclass
from typing import Self

from labcore.locale import format_text
lazy from labcore.data.variants import parse_variant_number

MANIFEST_FILENAME = "labcore-manifest.json"
MANIFEST_FORMAT = 1
MAX_MANIFEST_BYTES = 2**16


@dataclass(frozen=True)
class Manifest:
    """The author and the contents of a submission.

    Attributes:
        student: The student's name.
        variant: The student's variant number.
        edition: `Course.edition` of the course that the work was checked with.
        notebooks: Each notebook's POSIX path, relative to the manifest, by exercise name.
    """

    student: str
    variant: int
    edition: str
    notebooks: frozendict[str, str]

    def to_bytes(self) -> bytes:
        """Return the file's content."""
        record = {"format": MANIFEST_FORMAT, **vars(self), "notebooks": dict(self.notebooks)}
        return f"{json.dumps(record, ensure_ascii=False, indent=2)}\n".encode()

    @classmethod
    def from_bytes(cls, content: bytes) -> Self:
        """Return the manifest in the untrusted `content`, or raise a `ValueError`."""
        try:
            record = json.loads(content) if len(content) <= MAX_MANIFEST_BYTES else None
        except ValueError, RecursionError:
            record = None
        match record:
            case {
                "format": version,
                "student": str(student),
                "variant": int(variant),
                "edition": str(edition),
                "notebooks": dict(notebooks),
            } if version == MANIFEST_FORMAT and all(isinstance(p, str) for p in notebooks.values()):
                return cls(student, parse_variant_number(variant), edition, frozendict(notebooks))
        raise ValueError(
            format_text(
                "{filename} is not a valid manifest. Run `labcore submit` again.",
                filename=MANIFEST_FILENAME,
            )
        )
