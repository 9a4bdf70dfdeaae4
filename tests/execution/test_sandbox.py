"""Student code against files, servers and a process that these tests set up themselves."""

import os
import socket
import subprocess
import sys
from contextlib import ExitStack
from types import SimpleNamespace

import psutil
import pytest
from classroom import (
    NotebookBuilder,
    get_automatic_points,
    read_gradebook,
    requires_sandbox,
    write_files,
)

from labcore.execution.launcher import Launcher
from labcore.execution.notebook_runner import NotebookRunner
from labcore.execution.sandbox import get_sandbox_error, list_paths_excluding
from labcore.grading import grade_class
from labcore.workbook.locations import PACKAGE_ROOT, SOLUTIONS

SECRET = "private content"


@pytest.fixture(scope="module")
def sandbox(tmp_path_factory):
    root = tmp_path_factory.mktemp("sandbox")
    write_files(root, {"secret.txt": SECRET, "own/data.csv": "1,2", "other/lab.ipynb": "{}"})
    with ExitStack() as stack:
        stack.enter_context(pytest.MonkeyPatch.context()).setenv("LAB_TEST_SECRET", SECRET)
        servers = {
            "tcp": (socket.AF_INET, socket.SOCK_STREAM, ("127.0.0.1", 0)),
            "udp": (socket.AF_INET, socket.SOCK_DGRAM, ("127.0.0.1", 0)),
            "unix": (socket.AF_UNIX, socket.SOCK_STREAM, str(root / "s")),
            "datagram": (socket.AF_UNIX, socket.SOCK_DGRAM, str(root / "d")),
        }
        addresses = {}
        for name, (family, kind, address) in servers.items():
            server = stack.enter_context(socket.socket(family, kind))
            server.bind(address)
            if kind == socket.SOCK_STREAM:
                server.listen()
            addresses[name] = server.getsockname()
        command = [sys.executable, "-c", "import sys; sys.stdin.read()"]
        other_process = stack.enter_context(subprocess.Popen(command, stdin=subprocess.PIPE))
        launcher = stack.enter_context(Launcher("sandboxed", "screen"))
        runner = stack.enter_context(NotebookRunner(launcher, root / "own", root / "own", 10))
        names = {
            **addresses,
            "root": str(root),
            "pid": other_process.pid,
            "solutions": str(SOLUTIONS),
        }
        setup = f"import os, resource, shutil, socket, subprocess\nglobals().update({names!r})"
        assert runner.run_cell(setup).error is None
        yield SimpleNamespace(root=root, run_cell=runner.run_cell, other_process=other_process)


@requires_sandbox
@pytest.mark.parametrize(
    "cell",
    [
        "open(root + '/secret.txt')",
        "open('../other/lab.ipynb')",
        "os.listdir(root)",
        "open(solutions + '/01_principal_factors.py')",
        "open(root + '/new.txt', 'w')",
        "os.truncate(root + '/secret.txt', 0)",
        "os.open('data.csv', os.O_RDONLY | os.O_TRUNC)",
        "os.remove(root + '/secret.txt')",
        "os.link(root + '/secret.txt', 'mine.txt')",
        "os.symlink(root + '/secret.txt', 'mine.txt')",
        "os.setxattr(root + '/secret.txt', 'user.pid_file', b'x')",
        "open(f'/proc/{pid}/environ')",
        "os.kill(pid, 15)",
        "resource.prlimit(pid, resource.RLIMIT_NOFILE, (1, 1))",
        "resource.prlimit(0, resource.RLIMIT_AS, (-1, -1))",
        "socket.socket().connect(tcp)",
        "socket.socket(socket.AF_INET, socket.SOCK_DGRAM).sendto(b'x', udp)",
        "socket.socket(socket.AF_UNIX).connect(unix)",
        "socket.socketpair(socket.AF_UNIX, socket.SOCK_DGRAM)[0].sendto(b'x', datagram)",
        "os.fork() or os._exit(0)",
        "subprocess.Popen(['true'], start_new_session=True)",
    ],
)
def test_operation_is_denied(sandbox, cell):
    assert sandbox.run_cell(cell).error.exception_name == "PermissionError"
    assert (sandbox.root / "secret.txt").read_text() == SECRET
    assert sandbox.other_process.poll() is None


@requires_sandbox
def test_mode_and_mtime_of_outside_files_are_unchanged(sandbox):
    before = (sandbox.root / "secret.txt").stat()
    sandbox.run_cell("os.chmod(root + '/secret.txt', 0)")
    sandbox.run_cell("os.utime(root + '/secret.txt', (0, 0))")
    after = (sandbox.root / "secret.txt").stat()
    assert (after.st_mode, after.st_mtime) == (before.st_mode, before.st_mtime)


@requires_sandbox
def test_the_environment_is_not_inherited(sandbox):
    # The process's initial environment block outlives os.environ.clear().
    pid = int(sandbox.run_cell("print(os.getpid())").outputs[0].text)
    assert "LAB_TEST_SECRET" not in psutil.Process(pid).environ()
    variables = sandbox.run_cell("print(dict(os.environ))").outputs[0].text
    assert "LABCORE_GRADING" in variables and "LAB_TEST_SECRET" not in variables


@requires_sandbox
@pytest.mark.parametrize(
    "cell",
    [
        "import pandas as pd; pd.read_csv('data.csv').to_excel('copy.xlsx')",
        "os.makedirs('a/b'); shutil.copy2('data.csv', 'a/b'); os.rename('a/b', 'a/c')",
        "import labcore; open('t.csv', 'w').write('a;b\\n1;2\\n3;4'); labcore.read_table('t.csv')",
        "import tempfile; tempfile.NamedTemporaryFile().write(b'x')",
        "open('helper.py', 'w').write('x = 1'); import helper",
        "import scipy.stats; scipy.stats.norm.cdf(1)",
        "from concurrent.futures import ThreadPoolExecutor as T; T().submit(int).result()",
        "import matplotlib.pyplot as plt; plt.title('Доля $q$'); plt.savefig('figure.pdf')",
    ],
)
def test_ordinary_operation_is_allowed(sandbox, cell):
    assert sandbox.run_cell(cell).error is None


def test_solutions_inside_a_readable_directory_are_excluded(tmp_path):
    write_files(tmp_path, {"numpy/a.py": "", "lab/b.py": "", "lab/course/solutions/c.py": ""})
    covered = set(list_paths_excluding(tmp_path, tmp_path / "lab/course/solutions"))
    assert covered == {tmp_path / "numpy", tmp_path / "lab/b.py"}


@requires_sandbox
def test_output_directory_readable_by_kernels_is_rejected(tmp_path):
    with pytest.raises(ValueError, match="students' code can read"):
        grade_class(tmp_path, PACKAGE_ROOT / "grades")
    assert not (PACKAGE_ROOT / "grades").exists()


def test_grading_without_a_sandbox_requires_unconfined_and_needs_no_fork(tmp_path, monkeypatch):
    monkeypatch.delattr(os, "fork", raising=False)
    assert get_sandbox_error()
    pid_file = tmp_path / "pid.txt"
    child = f"""
import subprocess, sys
child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(60)"])
open({str(pid_file)!r}, "w").write(str(child.pid))
"""
    notebook = NotebookBuilder().insert_cells("import os; os._exit(1)", child)
    source = write_files(tmp_path / "in", {"Student 01/lab.ipynb": notebook})
    with pytest.raises(ValueError, match="--unconfined"):
        grade_class(source, tmp_path / "out")
    grade_class(source, tmp_path / "out", unconfined=True)
    assert float(read_gradebook(tmp_path / "out")["Student 01"]["score"]) == get_automatic_points()
    assert not is_alive(int(pid_file.read_text()))


def is_alive(pid):
    return psutil.pid_exists(pid) and psutil.Process(pid).status() != psutil.STATUS_ZOMBIE


@requires_sandbox
def test_checkout_on_a_windows_drive_is_named_as_the_cause(monkeypatch):
    mount = SimpleNamespace(mountpoint="/no/such/drive", fstype="9p", opts="rw,aname=drvfs;path=C:")
    monkeypatch.setattr(psutil, "disk_partitions", lambda all: [mount])
    assert get_sandbox_error() is None
    mount.mountpoint = str(PACKAGE_ROOT)
    assert str(PACKAGE_ROOT) in get_sandbox_error()


@requires_sandbox
def test_run_that_the_backstop_ended_is_not_cached(tmp_path):
    notebook = NotebookBuilder(solved=False).insert_cells("import time; time.sleep(1000)")
    source = write_files(tmp_path / "in", {"A/a.ipynb": notebook})
    grade_class(source, tmp_path / "out", timeout=0.3)
    assert "timeout" in read_gradebook(tmp_path / "out")["A"]["status"]
    assert not list((tmp_path / "out").glob(".labcore/runs/*"))
