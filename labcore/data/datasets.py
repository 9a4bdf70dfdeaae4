"""The bundled data sets. Their authors and licences are in `bundled/CREDITS.txt`."""

from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
lazy import pandas as pd

from labcore.locale import format_text

__all__ = ["NAMES", "dataset_path", "load_arrays", "load_dataset"]  # `import *` would load `pd`

NAMES = ("iris", "wine", "breast_cancer", "penguins")
DATASET_DIRECTORY = Path(__file__).parent / "bundled"


def load_arrays(name: str) -> tuple[NDArray[np.float64], list[str], NDArray[np.str_]]:
    """Load a bundled data set without importing pandas.

    Args:
        name: One of `NAMES`.

    Returns:
        The measurements of shape (n, k), the k column names, and the labels of shape (n,).

    Examples:
        >>> values, columns, labels = load_arrays("iris")
        >>> values.shape, columns[0], str(labels[0])
        ((150, 4), 'sepal_length', 'setosa')
    """
    header, rows = _read_csv(dataset_path(name))
    return rows[:, :-1].astype(float), header[:-1], rows[:, -1].copy()


def load_dataset(name: str) -> pd.DataFrame:
    """Load a bundled data set as a DataFrame.

    Args:
        name: "iris" or "penguins" (class column `species`), "wine" (`cultivar`) or
            "breast_cancer" (`diagnosis`).

    Returns:
        A table of shape (n, k + 1): a row for each observation, the class in the last column.

    Examples:
        >>> load_dataset("penguins").shape
        (342, 5)
    """
    header, rows = _read_csv(dataset_path(name))
    table = pd.DataFrame(rows[:, :-1].astype(float), columns=header[:-1])
    table[header[-1]] = rows[:, -1].tolist()
    return table


def dataset_path(name: str) -> Path:
    """Return the path of the CSV file of the data set `name`.

    Raises:
        ValueError: `name` is not in `NAMES`.
    """
    if name not in NAMES:
        raise ValueError(
            format_text(
                "There is no bundled data set called {name!r}. Choose one of {names}, or read a "
                "file of your own with labcore.read_table.",
                name=name,
                names=", ".join(NAMES),
            )
        )
    return DATASET_DIRECTORY / f"{name}.csv"


@cache
def _read_csv(path: Path) -> tuple[list[str], NDArray[np.str_]]:
    """Return the header and the rows of a bundled file, as strings. Callers copy them."""
    cells = np.loadtxt(path, dtype=str, delimiter=",")
    return cells[0].tolist(), cells[1:]
