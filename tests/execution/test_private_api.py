"""Each test fails when a dependency changes the private API that `private_api` uses."""

import numpy as np

from labcore.execution.notebook_runner import NotebookRunner


def test_unseeded_generators_repeat_between_kernels_but_not_within_one(launcher, tmp_path):
    source = "import numpy as np; print(*(np.random.default_rng().random() for _ in range(2)))"
    draws = []
    for _ in range(2):
        with NotebookRunner(launcher, tmp_path, tmp_path, timeout=30) as runner:
            draws.append(np.array(runner.run_cell(source).outputs[0].text.split(), float))
    np.testing.assert_array_equal(*draws)
    assert draws[0][0] != draws[0][1]


def test_error_output_has_the_student_line_and_the_exception(runner):
    (output,) = runner.run_cell("def f():\n    raise ValueError('text')\nf()").outputs
    assert (output.ename, output.evalue) == ("ValueError", "text")
    assert output.traceback == ["raise ValueError('text')", "ValueError: text"]


def test_usage_error_becomes_an_error_output(runner):
    assert runner.run_cell("%no_such_magic").error.exception_name == "UsageError"
