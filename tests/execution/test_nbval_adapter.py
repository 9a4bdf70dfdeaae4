"""The assumptions that `nbval_adapter` makes about nbval, against a mock kernel."""

import inspect
from unittest.mock import Mock, call

import pytest
from nbval.kernel import RunningKernel

from labcore.execution.nbval_adapter import _KernelAdapter, execute_cell

STREAM = {"name": "stdout", "text": "1\n"}
ERROR = {"ename": "ValueError", "evalue": "text", "traceback": ["line"]}


def create_mock_kernel(timed_out=False, **contents):
    kernel = Mock(exit_reason=None, timed_out=timed_out)
    kernel.client.execute.return_value = "request"
    kernel.outputs.messages = [{"msg_type": key, "content": contents[key]} for key in contents]
    return kernel


@pytest.mark.parametrize("name", ["is_alive", "await_reply", "interrupt", "get_message"])
def test_overrides_match_nbval_methods(name):
    expected = inspect.signature(getattr(RunningKernel, name)).parameters
    assert list(inspect.signature(vars(_KernelAdapter)[name]).parameters) == list(expected)


def test_nbval_sends_one_request_and_returns_errors_as_outputs():
    kernel = create_mock_kernel(stream=STREAM, error=ERROR)
    source = "# NBVAL_SKIP\nx"
    outputs = execute_cell(kernel, source, timeout=7.5)
    assert outputs == [{"output_type": "stream", **STREAM}, {"output_type": "error", **ERROR}]
    assert kernel.mock_calls == [
        call.client.execute(source, store_history=False, allow_stdin=False, stop_on_error=False),
        call.wait_for_reply("request", 7.5),
    ]


def test_nbval_interrupts_on_timeout_and_keeps_the_outputs():
    kernel = create_mock_kernel(timed_out=True, stream=STREAM)
    assert execute_cell(kernel, "x", timeout=1) == [{"output_type": "stream", **STREAM}]
    kernel.interrupt_cell.assert_called_once_with()
