"""One small table, which the tests of `read_table` save in many formats."""

from contextlib import contextmanager

import numpy as np
import pandas as pd
import pytest

from labcore.data.tables import TableError

NUMBERS = np.array(
    [
        [31.5, 2.75, 880.25],
        [33.25, 2.25, 901.5],
        [29.75, 3.5, 915.75],
        [35.0, 3.1, 870.0],
        [42.5, 1.8, 899.6],
        [44.1, 1.95, 905.3],
        [41.8, 2.3, 872.7],
        [45.4, 1.6, 911.1],
    ]
)
TABLE = pd.DataFrame(NUMBERS, columns=["length", "width", "mass"]).assign(group=[*"aaaabbbb"])
RUSSIAN = TABLE.replace({"a": "годен", "b": "брак"}).set_axis(
    ["Длина, мм", "Ширина, мм", "Масса, г", "Группа"], axis=1
)
CSV = TABLE.to_csv(index=False, lineterminator="\n")


def assert_equals_table(table):
    pd.testing.assert_frame_equal(table, TABLE, check_exact=True)


@contextmanager
def expect_table_error(error_id, pattern=None, **parameters):
    """Require a `TableError` with these parameters. `pattern` matches the remedy in its text."""
    with pytest.raises(TableError, match=pattern) as raised:
        yield
    message = raised.value.message
    assert message.id == error_id
    assert {name: message.parameters[name] for name in parameters} == parameters
