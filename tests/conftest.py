"""Fixtures that several packages share. Tests draw off screen."""

import gc
import os
import signal
from pathlib import Path

import matplotlib
import pytest
from matplotlib import pyplot
from shared_launcher import share_fork_servers

import labcore
from labcore.execution import workspace_check
from labcore.execution.startup import GC_THRESHOLD
from labcore.locale import LANGUAGE_VARIABLE

STUBS = Path(__file__).with_name("stubs")

matplotlib.use("agg")
gc.set_threshold(GC_THRESHOLD)


@pytest.fixture(scope="session", autouse=True)
def configure_child_processes():
    """Give child processes the stubs, shared fork servers and the default action of SIGINT."""
    # A shell's background job ignores SIGINT. A server would inherit that, and never stop.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    with pytest.MonkeyPatch.context() as patch, share_fork_servers():
        patch.setenv("PYTHONPATH", str(STUBS), prepend=os.pathsep)
        yield


@pytest.fixture(autouse=True)
def close_figures():
    yield
    pyplot.close("all")


@pytest.fixture(autouse=True)
def restore_language():
    """Undo `set_language`, which a translated notebook or an example calls in this process."""
    yield
    os.environ.pop(LANGUAGE_VARIABLE, None)


@pytest.fixture(scope="session", autouse=True)
def trust_test_workspaces():
    """Where there is no sandbox, the tests' workspaces count as the user's own."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(workspace_check, "is_own_workspace", lambda directory: True)
        yield


@pytest.fixture(scope="session")
def penguins():
    return labcore.load_dataset("penguins")


@pytest.fixture(scope="session")
def pair(penguins):
    """The two species that overlap."""
    return penguins[penguins.species != "Gentoo"]
