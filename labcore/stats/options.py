"""Validation of scalar options."""

from numbers import Real

from labcore.locale import format_text
from labcore.stats.messages import format_list


def as_count(value: object, argument_name: str, minimum: int = 1) -> int:
    """Return `value` as an int of at least `minimum`. An integral float such as 100.0 is valid."""
    if isinstance(value, bool) or not isinstance(value, Real) or not float(value).is_integer():
        raise ValueError(
            format_text(
                "{name} must be an integer, not {value!r}.",
                name=argument_name,
                value=value,
            )
        )
    if value < minimum:
        raise ValueError(
            format_text(
                "{name} must be at least {minimum}, not {value}.",
                name=argument_name,
                minimum=minimum,
                value=value,
            )
        )
    return int(float(value))


def require_choice(value: object, argument_name: str, *choices: str | None) -> None:
    """Raise a ValueError unless `value` is one of `choices`, of which there are two or more."""
    if not isinstance(value, str | None) or value not in choices:
        raise ValueError(
            format_text(
                "{name} must be {choices} or {last_choice!r}, not {value!r}.",
                name=argument_name,
                choices=format_list(map(repr, choices[:-1])),
                last_choice=choices[-1],
                value=value,
            )
        )
