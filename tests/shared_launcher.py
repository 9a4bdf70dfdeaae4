"""One fork server per configuration for all in-process commands, since each takes 2 s to start."""

import contextlib

import pytest

from labcore.execution import workspace_check
from labcore.execution.launcher import Launcher, RunCancelled
from labcore.grading import pipeline
from labcore.release import validation


@contextlib.contextmanager
def share_fork_servers():
    """Make `grade`, `check` and `release` fork their kernels from servers that outlive them."""
    owners = {}

    class SharingLauncher(Launcher):
        def _get_owner(self):
            environment = self.build_environment()
            environment.pop("PYTEST_CURRENT_TEST", None)
            key = self.mode, self.figure_quality, frozendict(environment)
            if key not in owners:
                owners[key] = stack.enter_context(Launcher(self.mode, self.figure_quality))
            return owners[key]

        def __enter__(self):
            self._owner = self._get_owner()
            return self

        def start_fork_server(self):
            self._owner.start_fork_server()

        def fork_kernel(self, **paths):
            if self.stop_event.is_set():
                raise RunCancelled
            return self._owner.fork_kernel(**paths)

    with contextlib.ExitStack() as stack, pytest.MonkeyPatch.context() as patch:
        for module in (pipeline, validation, workspace_check):
            patch.setattr(module, "Launcher", SharingLauncher)
        yield
