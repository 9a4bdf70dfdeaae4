"""Each way in which a cell can fail, and the state that the later cells see."""

import itertools
import time
from types import SimpleNamespace

import psutil
import pytest

from labcore.execution import kernel_clock, kernel_monitor, notebook_runner
from labcore.execution.cell_result import CellError, Failure
from labcore.execution.launcher import can_fork
from labcore.execution.notebook_runner import NotebookRunner
from labcore.execution.protocol import MAX_STREAM_LENGTH, TRUNCATION_NOTICE

IGNORE_INTERRUPT = "import signal; signal.signal(signal.SIGINT, signal.SIG_IGN)"
SPIN = """import time
def spin(seconds):
    end = time.process_time() + seconds
    while time.process_time() < end: pass
"""


@pytest.mark.parametrize("failure", Failure)
def test_message_id_is_the_failure(failure):
    message = CellError(failure, 2, "ValueError", "{text}").to_message()
    assert message.id == failure
    assert str(message).endswith(".")


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("raise KeyError(1)", CellError(Failure.EXCEPTION, 0, "KeyError", "1")),
        ("input()", CellError(Failure.INPUT_REQUESTED)),
        ("import os; os._exit(1)", CellError(Failure.KERNEL_CRASH)),
        ("while True: pass", CellError(Failure.TIMEOUT, 2)),
        (f"{IGNORE_INTERRUPT}\nwhile True: pass", CellError(Failure.TIMEOUT, 2)),
        ("exit()", None),
    ],
)
def test_failure_is_typed_and_preserves_earlier_state(launcher, tmp_path, source, expected):
    with NotebookRunner(launcher, tmp_path, tmp_path, timeout=2) as runner:
        runner.run_cell("x = 1")
        assert runner.run_cell(source).error == expected
        assert runner.run_cell("print(x)").outputs[0].text == "1\n"


def test_memory_limit_kills_the_kernel(runner, monkeypatch):
    monkeypatch.setattr(kernel_monitor, "MAX_MEMORY_BYTES", 2**20)
    result = runner.run_cell("import time; time.sleep(20)")
    assert result.error == CellError(Failure.MEMORY_LIMIT, 2**-10)


def test_cell_that_crashes_on_replay_is_dropped(runner):
    runner.run_cell("import os")
    runner.run_cell("os.path.exists('marker') and os._exit(1); open('marker', 'w').close()")
    runner.run_cell("x = 1")
    runner.run_cell("os._exit(1)")
    assert runner.run_cell("print(x)").outputs[0].text == "1\n"


def test_long_output_is_truncated(runner):
    (output,) = runner.run_cell("print('x' * 10**6)").outputs
    assert output.text == "x" * MAX_STREAM_LENGTH + f"\n{TRUNCATION_NOTICE}\n"


def test_notebook_timeout_skips_cells_until_it_is_reset(runner, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(notebook_runner, "get_notebook_timeout", lambda timeout: 0.5)
        runner.reset_deadline()
        assert runner.run_cell(f"{SPIN}spin(0.6); x = 1").error is None
        assert runner.run_cell("x = 2").error == CellError(Failure.NOTEBOOK_TIMEOUT, 0.5)
    runner.reset_deadline()
    assert runner.run_cell("print(x)").outputs[0].text == "1\n"


@pytest.mark.skipif(not can_fork(), reason="requires SIGSTOP, and a kernel that is forked")
def test_pause_of_the_parent_and_its_kernel_costs_no_time(launcher, tmp_path, monkeypatch):
    with NotebookRunner(launcher, tmp_path, tmp_path, timeout=1) as runner:
        kernel = psutil.Process(
            int(runner.run_cell("import os; print(os.getpid())").outputs[0].text)
        )
        kernel.suspend()
        # After each poll, the parent's clock has jumped as it does during a pause.
        clock = SimpleNamespace(monotonic=itertools.count(time.monotonic(), 1000).__next__)
        monkeypatch.setattr(kernel_monitor, "time", clock)
        monkeypatch.setattr(kernel_clock, "time", clock)
        assert runner.run_cell(f"{SPIN}spin(0.2)").error is None
        assert runner.run_cell("x = 1").error is None
        assert runner.is_reproducible


def test_only_the_backstop_ends_a_sleeping_cell(launcher, tmp_path):
    with NotebookRunner(launcher, tmp_path, tmp_path, timeout=0.3) as runner:
        assert runner.run_cell("import time; time.sleep(0.5)").error is None
        assert runner.run_cell("while True: pass").error.failure is Failure.TIMEOUT
        assert runner.is_reproducible
        assert runner.run_cell("time.sleep(1000)").error.failure is Failure.TIMEOUT
        assert not runner.is_reproducible


def test_cell_continues_after_an_exception_and_reports_the_first(runner):
    result = runner.run_cell("print(1)\nimport no_such_package\n1 / 0\nprint(2)")
    assert result.error.exception_name == "ModuleNotFoundError"
    kinds = [output.output_type for output in result.outputs]
    assert kinds.count("error") == 2
    assert "".join(output.get("text", "") for output in result.outputs) == "1\n2\n"


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("import asyncio\nawait asyncio.sleep(0)\nprint(1)", "1\n"),
        ("import threading as t; w = t.Thread(target=print, args=[1]); w.start(); w.join()", "1\n"),
        ("%%capture\nprint(0)", ""),
        ("%matplotlib widget\n%config InlineBackend.figure_format = 'retina'\n%cd -q .", ""),
        ("import ipywidgets; ipywidgets.interact(lambda x: print(x), x=(1, 1));", "1\n"),
        ("print(chr(0xD800))", "?\n"),
    ],
)
def test_notebook_features_work_without_the_kernel_application(runner, source, expected):
    result = runner.run_cell(source)
    assert result.error is None
    assert "".join(output.get("text", "") for output in result.outputs).endswith(expected)
