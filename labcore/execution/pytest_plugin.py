"""Makes `pytest --nbval-lax` give an exercise the verdict of `labcore check`.

pytest loads this module in every run, through the entry point in pyproject.toml.
"""

import warnings
from collections.abc import Generator

import pytest

lazy from labcore.execution.nbval_adapter import create_cell_item, is_cell_item

_TOLERATES_ERRORS = pytest.StashKey[bool]()  # set on each item of an exercise
_CALL = "__import__('labcore.workbook.batch').workbook.batch.{}()"  # binds no name
_FAILING_ERRORS = ("FailedCheckError", "KeyboardInterrupt")  # nbval interrupts on a timeout


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(
    collector: pytest.Collector,
) -> Generator[None, pytest.CollectReport, pytest.CollectReport]:
    """Put an exercise's cells between `begin_batch_run` and `end_batch_run`."""
    report = yield
    if collector.config.getoption("nbval_lax", False):
        cells = [item for item in report.result if is_cell_item(item)]
        if any("open_exercise(" in item.cell.source for item in cells):
            first = create_cell_item(collector, "Start", _CALL.format("begin_batch_run"))
            last = create_cell_item(
                collector, "All tasks", _CALL.format("end_batch_run"), len(cells)
            )
            first.stash[_TOLERATES_ERRORS] = last.stash[_TOLERATES_ERRORS] = False
            for item in cells:
                item.options["check_exception"] = item.stash[_TOLERATES_ERRORS] = True
            report.result = [first, *cells, last]
    return report


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item: pytest.Item) -> Generator[None]:
    """Fail an exercise's cell for a check or a timeout, and warn of any other error."""
    yield
    if _TOLERATES_ERRORS in item.stash and is_cell_item(item):
        for error in (output for output in item.test_outputs if output.output_type == "error"):
            if error.ename in _FAILING_ERRORS or not item.stash[_TOLERATES_ERRORS]:
                item.raise_cell_error(error.ename, error.evalue)
            text = f"{error.ename}: {error.evalue}"
            warnings.warn_explicit(text, pytest.PytestWarning, str(item.path), 0)
