"""Limits on the number and size of submitted files. docs/submissions.md lists them."""

from dataclasses import dataclass

from labcore.locale import Message

MAX_ARCHIVE_DEPTH = 3
MAX_GROUP_DEPTH = 6  # directories and archives of several students, one inside another
MAX_DIRECTORY_DEPTH = 30
MAX_CELL_COUNT = 2000  # an exercise has about fifty


@dataclass(frozen=True)
class SizeLimit:
    """The maximum total size and number of a set of files."""

    megabytes: int
    file_count: int

    def get_error(self, name: str, file_count: int, byte_count: int) -> Message | None:
        """Return the error for the directory or archive `name`, or None if it is within limits."""
        if file_count <= self.file_count and byte_count <= self.megabytes * 2**20:
            return None
        return Message(
            "size_limit_exceeded",
            "{name} brings the total to {file_count:,} files of {megabytes:,} MB, and the limit is "
            "{max_file_count:,} files and {max_megabytes:,} MB. Remove the unneeded files.",
            name=name,
            file_count=file_count,
            megabytes=byte_count >> 20,
            max_file_count=self.file_count,
            max_megabytes=self.megabytes,
        )


CLASS_LIMIT = SizeLimit(megabytes=4096, file_count=100_000)
STUDENT_LIMIT = SizeLimit(megabytes=200, file_count=2000)
