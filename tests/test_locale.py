import json

import pytest

from labcore.locale import Message, PluralMessage, format_text, use_language


def test_message_survives_json_with_a_nested_message():
    message = PluralMessage(
        "rows",
        "{count} row of {table}",
        "{count} rows of {table}",
        2,
        table=Message("title", "Iris"),
    )
    restored = Message.from_json(json.loads(json.dumps(message.to_json())))
    assert restored == message
    assert str(restored) == "2 rows of Iris"


@pytest.mark.parametrize(
    ("count", "expected"), [(1, "1 point"), (1.5, "1.5 points"), (0, "0 points")]
)
def test_plural_agrees_with_count(count, expected):
    assert str(PluralMessage("points", "{count:g} point", "{count:g} points", count)) == expected


@pytest.mark.parametrize(("language", "expected"), [("en", "10,000"), ("ru", "10\xa0000")])
def test_digit_groups_cannot_be_read_as_a_decimal_comma(language, expected):
    with use_language(language):
        assert format_text("{count:,}", count=10_000) == expected


def test_braces_in_text_and_parameters_stay_verbatim():
    assert format_text("the pencil {A, B}") == "the pencil {A, B}"
    assert format_text("column {name}", name="{0.__class__}") == "column {0.__class__}"
