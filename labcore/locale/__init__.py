"""User-facing text, as whole-sentence templates with named parameters.

Every template is a string literal in a call of `Message`, `PluralMessage`, `format_text` or
`format_plural`, so that a catalogue can be extracted from the source. Each subdirectory holds the
gettext catalogues of one language.
"""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any
lazy import gettext

CATALOGUE_ROOT = Path(__file__).parent
SOURCE_LANGUAGE = "en"
LANGUAGE_VARIABLE = "LABCORE_LANGUAGE"  # in the environment, so that kernels inherit it

type Parameter = str | int | float | Message

_language_override: ContextVar[str | None] = ContextVar("language", default=None)


def list_languages() -> list[str]:
    """Return English, and the code of each language that has a directory of catalogues."""
    codes = (path.name for path in CATALOGUE_ROOT.iterdir() if path.name.isalpha())
    return [SOURCE_LANGUAGE, *sorted(codes)]


def validate_language(language: str) -> str:
    """Return `language`, or raise a `ValueError` if it is not one of `list_languages()`."""
    if language not in list_languages():
        raise ValueError(
            format_text(
                "language={language!r} is not available. Choose one of: {codes}.",
                language=language,
                codes=", ".join(list_languages()),
            )
        )
    return language


def get_language() -> str:
    """Return the code of the language in which text is formatted now."""
    return _language_override.get() or os.environ.get(LANGUAGE_VARIABLE) or SOURCE_LANGUAGE


def set_language(language: str) -> None:
    """Show labcore's text in `language`, such as "ru", in this process and those that it starts."""
    os.environ[LANGUAGE_VARIABLE] = validate_language(language)


@contextmanager
def use_language(language: str) -> Iterator[None]:
    """Format text in `language` inside the block, in this thread only."""
    with _language_override.set(language):
        yield


@cache
def load_translations(language: str) -> gettext.NullTranslations:
    """Return the compiled catalogues of `language` as one. A missing text stays in English."""
    translations = gettext.NullTranslations()
    for path in sorted((CATALOGUE_ROOT / language).glob("*.mo")):
        with path.open("rb") as file:
            translations.add_fallback(gettext.GNUTranslations(file))
    return translations


def format_count(count: float) -> str:
    """Return `count` with its digits in groups. Outside English, a comma is a decimal sign."""
    separator = "," if get_language() == SOURCE_LANGUAGE else "\N{NO-BREAK SPACE}"
    return f"{count:,}".replace(",", separator)


def _substitute_parameters(template: str, parameters: dict[str, Any]) -> str:
    """Call `template.format`, with `format_count` for each field of the form `{name:,}`."""
    if ":,}" in template:
        for name, value in parameters.items():
            if (field := f"{{{name}:,}}") in template:
                template = template.replace(field, format_count(value))
    return template.format(**parameters)


def format_text(template: str, /, **parameters: object) -> str:
    """Return the translation of `template`, with `parameters` substituted by `str.format`.

    A template without parameters is returned verbatim, so its braces need no escaping.
    """
    if template and (language := get_language()) != SOURCE_LANGUAGE:
        template = load_translations(language).gettext(template)
    return _substitute_parameters(template, parameters) if parameters else template


def list_translations(template: str) -> list[str]:
    """Return `template`, which has no parameters, in each available language."""
    return [load_translations(language).gettext(template) for language in list_languages()]


def format_plural(singular: str, plural: str, /, count: float, **parameters: object) -> str:
    """Return the form that agrees with `count`, which is also the parameter `{count}`."""
    template = singular if count == 1 else plural
    if (language := get_language()) != SOURCE_LANGUAGE:
        # gettext takes integers only. A fraction agrees as 2 does, in Russian as in English.
        number = int(count) if count % 1 == 0 else 2
        template = load_translations(language).ngettext(singular, plural, number)
    return _substitute_parameters(template, {"count": count, **parameters})


@dataclass(frozen=True, init=False)
class Message:
    """Text that is stored or compared before it is shown. `str(message)` formats it.

    Attributes:
        id: Stable snake_case identifier. Code and tests branch on it, never on the text.
        template: English text, with code in backticks and `str.format` fields.
        parameters: Values of the fields. A nested `Message` is a title or a whole sentence.
    """

    id: str
    template: str
    parameters: frozendict[str, Parameter]

    def __init__(self, id: str, template: str, /, **parameters: Parameter) -> None:
        vars(self).update(id=id, template=template, parameters=frozendict(parameters))

    def __str__(self) -> str:
        return format_text(self.template, **self.parameters)

    def to_json(self) -> dict[str, Any]:
        """Return the JSON form that `from_json` reads."""
        parameters = {
            name: value.to_json() if isinstance(value, Message) else value
            for name, value in self.parameters.items()
        }
        return {**vars(self), "parameters": parameters}

    @staticmethod
    def from_json(record: Mapping[str, Any]) -> Message:
        """Return the `Message` or `PluralMessage` that `to_json` serialised."""
        parameters: dict[str, Any] = {
            name: Message.from_json(value) if isinstance(value, dict) else value
            for name, value in record["parameters"].items()
        }
        if "plural" in record:
            return PluralMessage(record["id"], record["template"], record["plural"], **parameters)
        return Message(record["id"], record["template"], **parameters)


@dataclass(frozen=True, init=False)
class PluralMessage(Message):
    """A message whose form agrees with its parameter `count`. `template` is the singular."""

    plural: str

    def __init__(
        self, id: str, singular: str, plural: str, /, count: float, **parameters: Parameter
    ) -> None:
        super().__init__(id, singular, count=count, **parameters)
        vars(self)["plural"] = plural

    def __str__(self) -> str:
        parameters: dict[str, Any] = dict(self.parameters)
        return format_plural(self.template, self.plural, **parameters)
