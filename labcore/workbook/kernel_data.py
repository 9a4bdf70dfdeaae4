"""Transfer of a variant's given data into a kernel, which may be unable to read the course."""

import numpy as np

from labcore.data.variants import Variant

type Rows = list[list[float]]

_received: dict[int, tuple[Rows | None, list[Rows] | None]] = {}


def build_setup_source(variant: Variant) -> str:
    """Return the code that makes `variant` available in a kernel, or "" for generated data."""
    if not variant.given_digest:
        return ""
    sample = None if variant.given_sample is None else variant.given_sample.tolist()
    pair = None if variant.given_pair is None else [X.tolist() for X in variant.given_pair]
    module = f"__import__('importlib').import_module({__name__!r})"  # binds no global name
    return f"{module}.receive_data({variant.number}, {sample!r}, {pair!r})"


def receive_data(number: int, sample: Rows | None, pair: list[Rows] | None) -> None:
    """Store the given samples of variant `number` in this process."""
    _received[number] = sample, pair


def create_received_variant(number: int) -> Variant | None:
    """Return a new `Variant` with the received samples, or None if there are none for `number`."""
    if number not in _received:
        return None
    sample, pair = _received[number]
    return Variant(
        number,
        None if sample is None else np.array(sample),
        None if pair is None else (np.array(pair[0]), np.array(pair[1])),
    )
