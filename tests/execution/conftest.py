import pytest

from labcore.execution.launcher import Launcher, can_fork
from labcore.execution.notebook_runner import NotebookRunner


@pytest.fixture(scope="package")
def launcher():
    with Launcher("forked" if can_fork() else "spawned", "screen") as launcher:
        yield launcher


@pytest.fixture
def runner(launcher, tmp_path):
    with NotebookRunner(launcher, tmp_path, tmp_path, timeout=30) as runner:
        yield runner
