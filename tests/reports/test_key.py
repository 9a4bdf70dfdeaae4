"""`labcore key`."""

import pytest

import labcore
from labcore.cli import main
from labcore.data.variants import Variant
from labcore.reports.answer_key import parse_variants


@pytest.mark.parametrize("text", ["3,5-7", "3, 5 - 7", "3 5–7", "3,5,-,7", "3;5;6;007"])
def test_variant_lists_are_parsed(text):
    assert parse_variants(text) == [3, 5, 6, 7]


@pytest.mark.parametrize(
    ("text", "expected_error"),
    [("", "whole number"), ("1-", "whole number"), ("9-2", "backwards"), ("1-99999999", "fewer")],
)
def test_an_invalid_list_is_rejected(text, expected_error):
    with pytest.raises(ValueError, match=expected_error):
        parse_variants(text)


def test_the_key_has_each_variants_parameters_and_answers(capsys):
    assert main(["key", "4-5"]) == 0
    keys = capsys.readouterr().out.split("VARIANT ")[1:]
    for number, key in zip((4, 5), keys, strict=True):
        variant = Variant(number)
        assert key.startswith(f"{number} ")
        assert f"n = {variant.simulation.n}\n" in key
        assert f"q = {round(labcore.factor1(variant.sample)[2], 4)}\n" in key
        assert f"r = {round(labcore.discr0(*variant.pair)[2], 4)}\n" in key
