"""An in-process IPython shell that runs cells as a notebook's frontend does."""

import atexit
import contextlib
import json
import os
from unittest.mock import DEFAULT, patch

from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.capture import capture_output
from matplotlib import pyplot
from students import COURSE
from traitlets.config import Config

from labcore.workbook import session
from labcore.workbook.locations import SOLUTIONS


def read_code_cells(number, *replacements, variant=7):
    """Return the code cells of solution `number`, edited by (old, new) pairs that must occur."""
    path = SOLUTIONS / f"{COURSE.get_exercise(number).name}.ipynb"
    cells = json.loads(path.read_bytes())["cells"]
    sources = ["".join(cell["source"]) for cell in cells if cell["cell_type"] == "code"]
    for old, new in [("VARIANT = 0", f"VARIANT = {variant}"), *replacements]:
        (index,) = [index for index, source in enumerate(sources) if old in source]
        sources[index] = sources[index].replace(old, new)
    return sources


class KernelSession:
    """Records the results that `lab.check` and `lab.progress` last displayed, by task key."""

    def __init__(self, shell):
        self.shell, self.check_results, self.progress_results = shell, {}, {}

    def run_cell(self, source, cell_id=None):
        with capture_output():
            self.shell.run_cell(source, cell_id=cell_id)
        pyplot.close("all")  # as the inline backend does

    def run_cells(self, sources):
        for index, source in enumerate(sources):
            self.run_cell(source, f"cell {index}")
        return self


@contextlib.contextmanager
def open_kernel_session():
    """Yield a `KernelSession` on a new shell, which is run by neither nbval nor the grader."""
    shell = InteractiveShell.instance(config=Config(HistoryManager={"enabled": False}))
    shell.showtraceback = lambda *args, **kwargs: None  # formatting one is slow
    kernel = KernelSession(shell)
    with (
        patch.dict(os.environ),
        patch.object(pyplot, "show"),
        patch.object(session, "display"),
        patch.object(session, "render_result", wraps=session.render_result) as render_result,
        patch.object(session, "render_progress", wraps=session.render_progress) as render_progress,
    ):
        os.environ.pop("PYTEST_VERSION", None)

        def record_result(exercise, task, result):
            kernel.check_results[task.key] = result
            return DEFAULT

        def record_progress(exercise, results):
            kernel.progress_results = results
            return DEFAULT

        render_result.side_effect, render_progress.side_effect = record_result, record_progress
        try:
            yield kernel
        finally:
            shell.restore_sys_module_state()
            atexit.unregister(shell.atexit_operations)
            InteractiveShell.clear_instance()
