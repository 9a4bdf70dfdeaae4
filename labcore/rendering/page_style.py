"""The page styles, and the one that a report in each language takes."""

from enum import Enum
from pathlib import Path

STYLE_DIRECTORY = Path(__file__).with_name("style")


class PageStyle(Enum):
    """A document's layout. The value is the directory of its style sheets."""

    PLAIN = STYLE_DIRECTORY
    GOST = STYLE_DIRECTORY / "gost"  # GOST 7.32-2017


def select_report_style(language: str) -> PageStyle:
    """Return the page style of a lab report in `language`, such as "ru"."""
    return PageStyle.GOST if language == "ru" else PageStyle.PLAIN
