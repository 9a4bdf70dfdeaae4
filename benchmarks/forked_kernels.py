"""A pytest plugin that forks nbval's kernels from a process that has imported the libraries.

Each is an ordinary ipykernel. Starting 8,000 of them as new interpreters would take hours.
"""

import multiprocessing
import os
import sys

import psutil
from jupyter_client.provisioning import local_provisioner

PRELOADED_MODULES = """
    forked_kernels ipykernel.kernelapp ipykernel.debugger matplotlib.pyplot mpl_toolkits.mplot3d
    matplotlib.backends.backend_agg matplotlib_inline.backend_inline pandas scipy.linalg scipy.stats
    scipy.spatial.distance labcore.workbook.batch labcore.workbook.course_file labcore.ports
    labcore.workbook.tasks labcore.demos.rotating
"""
CONTEXT = multiprocessing.get_context("forkserver")


def run_kernel(connection_file, directory, environment):
    os.setsid()  # jupyter_client signals the process group
    os.chdir(directory)
    os.environ.update(environment)
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
    sys.modules["ipykernel.kernelapp"].launch_new_instance(["-f", connection_file])


class ForkedKernel(psutil.Process):
    """The part of `Popen` that jupyter_client uses."""

    stdin = stdout = stderr = None

    def __init__(self, command, *, cwd, env, **_):
        arguments = command[command.index("-f") + 1], cwd, env
        self._child = CONTEXT.Process(target=run_kernel, args=arguments)
        self._child.start()
        super().__init__(self._child.pid)
        while os.getpgid(self.pid) != self.pid:
            self._child.join(0.001)

    def poll(self):
        return self._child.exitcode

    def wait(self):
        self._child.join()
        return self._child.exitcode


def pytest_configure():
    CONTEXT.set_forkserver_preload(PRELOADED_MODULES.split())
    local_provisioner.launch_kernel = ForkedKernel
