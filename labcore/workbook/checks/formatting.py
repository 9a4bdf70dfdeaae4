"""Variable names and arrays as text."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np


def format_names(names: Iterable[str]) -> str:
    """Return `names` in backticks, separated by commas."""
    return ", ".join(f"`{name}`" for name in names)


def format_arrays(arrays: Mapping[str, Any]) -> str:
    """Return an indented `name = value` for each numeric array, rounded to 4 decimals."""
    lines = []
    for name, array in arrays.items():
        prefix = f"  {name} = "
        rounded = np.round(array, 4) + 0  # adding 0 turns -0.0 into 0.0
        text = np.array2string(
            rounded, separator=", ", prefix=prefix, threshold=40, suppress_small=True
        )
        lines.append(prefix + text)
    return "\n".join(lines)
