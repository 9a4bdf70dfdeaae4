"""A course's given data: the files that replace the variants' generated samples."""

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

from labcore.locale import format_text
lazy from labcore.data.variants import Variant
lazy from labcore.workbook.given import read_sample, read_samples


@dataclass(frozen=True)
class DataFile:
    """One file of given data. `digest` is a hash of its content when the course was loaded."""

    path: Path
    digest: str


@dataclass(frozen=True)
class DataSource:
    """The files of one key of `[data]`.

    Attributes:
        key: "sample" or "pair".
        pattern: The key's value.
        files: The files by variant number. The key None holds a file common to all variants.
        options: The keyword arguments of `read_sample` or `read_samples`.
    """

    key: str
    pattern: str
    files: frozendict[int | None, DataFile]
    options: frozendict[str, Any] = frozendict()

    def find_file(self, number: int) -> DataFile | None:
        """Return the file of variant `number`, if there is one."""
        return self.files.get(number) or self.files.get(None)

    def format_error(self, number: int, error: str) -> str:
        """Return `error` after the key and the path of the file of variant `number`."""
        path = self.require_file(number).path
        return format_text("data.{key}, {path}: {error}", key=self.key, path=path, error=error)

    def read_file(self, number: int, verbose: bool = False) -> Any:
        """Return variant `number`'s X (n, k) for the key "sample", or its (X, Y) for "pair"."""
        path, read = (
            self.require_file(number).path,
            read_sample if self.key == "sample" else read_samples,
        )
        try:
            return read(path, verbose=verbose, **self.options)
        except ValueError as error:
            message = format_text(
                "{error} (In a course, GROUP is data.group_column, and an option goes in the "
                'table [data.{key}_options], as in leave_out = ["id"].)',
                error=error,
                key=self.key,
            )
            raise ValueError(self.format_error(number, message)) from None

    def require_file(self, number: int) -> DataFile:
        """Return the file of variant `number`, or raise a `ValueError`."""
        if file := self.find_file(number):
            return file
        raise ValueError(
            format_text(
                "The course has no data for variant {number}: data.{key} = {pattern!r} has files "
                "for the variants {numbers}. Use one of those, or have the file added.",
                number=number,
                key=self.key,
                pattern=self.pattern,
                numbers=", ".join(map(str, self.files)),
            )
        )


@dataclass(frozen=True)
class GivenData:
    """The table `[data]`.

    Attributes:
        sources: The keys that are set. The variant generates the samples of the others.
    """

    sources: tuple[DataSource, ...]

    @property
    def variant_numbers(self) -> list[int]:
        """The numbers that occur in the file names, in order."""
        return sorted({n for source in self.sources for n in source.files if n is not None})


def read_variant(data: GivenData | None, number: int) -> Variant:
    """Return a new `Variant` with the samples that `data` has for `number`.

    Raises:
        ValueError: A file of the variant is missing, or cannot be read.
    """
    samples = {source.key: source.read_file(number) for source in data.sources} if data else {}
    return Variant(number, samples.get("sample"), samples.get("pair"))


read_shared_variant = lru_cache(maxsize=64)(read_variant)
