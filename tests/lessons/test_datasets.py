"""The bundled data sets hold the published numbers."""

import subprocess
import sys

import numpy as np
import pytest
from sklearn import datasets

from labcore.data.datasets import NAMES, load_arrays, load_dataset


@pytest.mark.parametrize("name", ["iris", "wine", "breast_cancer"])
def test_uci_tables_equal_those_of_scikit_learn(name):
    published = getattr(datasets, f"load_{name}")()
    values, _, labels = load_arrays(name)
    np.testing.assert_array_equal(values, published.data)
    pairs = set(zip(labels, published.target, strict=True))
    assert len(pairs) == len(set(labels)) == len(published.target_names)


def test_penguins_has_the_rows_with_all_four_measurements():
    penguins = load_dataset("penguins")
    counts = penguins["species"].value_counts().to_dict()
    assert counts == {"Adelie": 151, "Chinstrap": 68, "Gentoo": 123}
    assert penguins.iloc[0].tolist() == [39.1, 18.7, 181, 3750, "Adelie"]
    assert not penguins.isna().any(axis=None)


@pytest.mark.parametrize(
    ("name", "group"),
    list(zip(NAMES, ["species", "cultivar", "diagnosis", "species"], strict=True)),
)
def test_table_and_arrays_agree_and_the_class_comes_last(name, group):
    table = load_dataset(name)
    values, columns, labels = load_arrays(name)
    assert list(table.columns) == [*columns, group]
    assert all(column.isidentifier() and column.islower() for column in columns)
    np.testing.assert_array_equal(table[columns], values)
    assert table[group].tolist() == labels.tolist()


def test_an_unknown_name_lists_the_choices():
    with pytest.raises(ValueError, match="iris, wine, breast_cancer, penguins.*read_table"):
        load_dataset("pinguins")


def test_arrays_load_without_pandas():
    code = (
        "from labcore.data.datasets import *; import sys; load_arrays('wine'); print(*sys.modules)"
    )
    modules = subprocess.check_output([sys.executable, "-c", code], encoding="utf-8").split()
    assert "numpy" in modules
    assert "pandas" not in modules
