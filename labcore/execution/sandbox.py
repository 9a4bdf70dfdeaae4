"""The Linux sandbox of a student's kernel.

Landlock restricts file access. It does not cover UDP and Unix sockets, signals, file modes and
times, or new processes, depending on the Linux version. A seccomp filter blocks those by allowing
only the system calls that a Python kernel needs.
"""

import errno
import os
import site
import sys
import sysconfig
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path
lazy import fcntl
lazy import resource
lazy import socket
lazy import termios

lazy import psutil
lazy import pyseccomp
lazy from py_landlock import AccessFs, Landlock
lazy from pyseccomp import ALLOW, EQ, ERRNO, MASKED_EQ, Arg

from labcore.locale import format_text
from labcore.workbook.locations import PACKAGE_ROOT, SOLUTIONS

MAX_EXTRA_ADDRESS_SPACE = 4 * 2**30  # a fallback: the monitor kills a kernel at half of this
MAX_FILE_BYTES = 200 * 2**20

SYSTEM_PATHS = """
    /lib /lib64 /usr/lib /usr/lib64 /usr/local/lib /usr/share/fonts /usr/share/zoneinfo /nix/store
    /etc/ld.so.cache /etc/localtime /etc/mime.types /dev/urandom /dev/zero
    /proc/cpuinfo /proc/meminfo /proc/stat /sys/devices/system/cpu
"""
ALLOWED_SYSCALLS = """
    read write readv writev pread64 pwrite64 lseek close close_range dup dup2 dup3 pipe pipe2
    stat fstat lstat newfstatat statx statfs fstatfs access faccessat faccessat2 getdents getdents64
    readlink readlinkat getcwd chdir fchdir mkdir mkdirat rmdir unlink unlinkat
    rename renameat renameat2 ftruncate fsync fdatasync fadvise64 sendfile umask
    brk mmap munmap mremap mprotect madvise mbind msync membarrier
    futex set_robust_list set_tid_address rseq sched_yield sched_getaffinity getcpu exit exit_group
    sched_getparam sched_getscheduler sched_get_priority_min sched_get_priority_max
    rt_sigaction rt_sigprocmask rt_sigreturn rt_sigpending rt_sigsuspend rt_sigtimedwait
    sigaltstack restart_syscall pause alarm getitimer setitimer
    nanosleep clock_nanosleep clock_gettime clock_getres gettimeofday time times getrusage
    poll ppoll select pselect6 epoll_create epoll_create1 epoll_ctl epoll_wait epoll_pwait
    epoll_pwait2 eventfd eventfd2 bind listen accept accept4 shutdown sendto recvfrom
    getsockname getpeername getsockopt setsockopt
    getpid getppid gettid getpgrp getuid geteuid getgid getegid getrlimit getrandom sysinfo uname
"""
# These succeed without effect, because shutil.copy and ZeroMQ's threads fail on EPERM.
IGNORED_SYSCALLS = """
    chmod fchmod fchmodat utime utimes utimensat listxattr llistxattr flistxattr sched_setscheduler
"""
CLONE_THREAD = 0x10000


def _get_file_system_error() -> str | None:
    """Return the error for a path on a Windows drive in WSL, where Landlock's rules never match."""
    for mount in psutil.disk_partitions(all=True):
        if mount.fstype == "drvfs" or (mount.fstype == "9p" and "aname=drvfs" in mount.opts):
            for path in (*sorted(get_readable_paths()), Path(tempfile.gettempdir()).resolve()):
                if path.is_relative_to(mount.mountpoint):
                    return format_text(
                        "{path} is on the Windows drive {mount}, where Landlock does not work. "
                        "Keep labcore, its Python environment and TMPDIR in the Linux file "
                        "system, such as in your home directory.",
                        path=path,
                        mount=mount.mountpoint,
                    )
    return None


def get_sandbox_error() -> str | None:
    """Return why the sandbox is unavailable on this machine, or None if it is available."""
    if sys.platform != "linux" or not hasattr(os, "fork"):
        return format_text("The sandbox requires Linux. On Windows, install labcore in WSL2.")
    try:
        if Landlock().abi_version and pyseccomp.get_api():
            return _get_file_system_error()
    except Exception as error:  # each library has its own exceptions, raised on import too
        return format_text(
            "The sandbox requires Landlock (Linux 5.13 or later) and libseccomp: {error}.",
            error=error,
        )
    return format_text("This Linux kernel lacks Landlock or seccomp, which the sandbox requires.")


def get_readable_paths() -> set[Path]:
    """Return the resolved library paths that a sandboxed kernel may read.

    `sys.path` is not used, since it includes the whole checkout after `pip install -e`.
    """
    prefixes = [Path(prefix, "lib") for prefix in (sys.prefix, sys.base_prefix)]
    packages = [*site.getsitepackages(), site.getusersitepackages(), sysconfig.get_path("stdlib")]
    paths = [*prefixes, *map(Path, packages), PACKAGE_ROOT, *map(Path, SYSTEM_PATHS.split())]
    return {path.resolve() for path in paths if path.exists()}


def require_private_paths(paths: Iterable[Path]) -> None:
    """Raise a `ValueError` if a sandboxed kernel could read one of `paths`."""
    for path in paths:
        for library_path in sorted(get_readable_paths()):
            if path.resolve().is_relative_to(library_path):
                raise ValueError(
                    format_text(
                        "{path} is inside the library directory {library_path}, which students' "
                        "code can read. Use a directory outside it.",
                        path=path,
                        library_path=library_path,
                    )
                )


def list_paths_excluding(root: Path, excluded: Path) -> Iterator[Path]:
    """Yield paths that cover `root` except for `excluded`, since Landlock has no deny rules."""
    if not excluded.is_relative_to(root):
        yield root
    elif root != excluded:
        for child in root.iterdir():
            if not child.is_symlink():
                yield from list_paths_excluding(child, excluded)


class Sandbox:
    """Rules that the fork server builds once, and that each forked kernel applies to itself."""

    def __init__(self) -> None:
        self._landlock = Landlock(strict=False)
        for root in get_readable_paths():
            if root.is_dir():
                self._landlock.add_path_rule(root, access=AccessFs.READ_DIR)
            paths = list_paths_excluding(root, SOLUTIONS)
            self._landlock.add_path_rule(*paths, access=AccessFs.READ_FILE)
        self._landlock.add_path_rule(os.devnull, access=AccessFs.READ_FILE | AccessFs.WRITE_FILE)
        self._filter = pyseccomp.SyscallFilter(ERRNO(errno.EPERM))
        self._add_syscall_rules()

    def _add_syscall_rules(self) -> None:
        def add_rule(action: int, names: str, *conditions: Arg) -> None:
            for name in names.split():
                # Each architecture has its own set of system calls.
                if pyseccomp.resolve_syscall(pyseccomp.system_arch(), name) >= 0:
                    self._filter.add_rule(action, name, *conditions)

        add_rule(ALLOW, ALLOWED_SYSCALLS)
        add_rule(ERRNO(0), IGNORED_SYSCALLS)
        # Threads, but no processes. A filter cannot see clone3's flags; libc falls back to clone.
        add_rule(ALLOW, "clone", Arg(0, MASKED_EQ, CLONE_THREAD, CLONE_THREAD))
        add_rule(ERRNO(errno.ENOSYS), "clone3")
        # The kernel accepts the parent's connections on Unix sockets. `connect` stays blocked.
        stream = Arg(1, MASKED_EQ, 0xF, socket.SOCK_STREAM)
        add_rule(ALLOW, "socket socketpair", Arg(0, EQ, socket.AF_UNIX), stream)
        # ZeroMQ lists the network interfaces, and aborts on any other errno.
        add_rule(ERRNO(errno.EOPNOTSUPP), "socket", Arg(0, EQ, socket.AF_NETLINK))
        add_rule(ALLOW, "prlimit64", Arg(0, EQ, 0), Arg(2, EQ, 0))  # own limits, read-only
        # Before Linux 6.2, Landlock lets O_RDONLY | O_TRUNC truncate a read-only file.
        for name, flags in (("open", 1), ("openat", 2)):
            add_rule(ALLOW, name, Arg(flags, MASKED_EQ, os.O_TRUNC, 0))
            for mode in (os.O_WRONLY, os.O_RDWR):
                add_rule(ALLOW, name, Arg(flags, MASKED_EQ, os.O_ACCMODE, mode))
        # Other commands of these two can signal a process or change a file's attributes.
        for name in ("F_DUPFD", "F_DUPFD_CLOEXEC", "F_GETFD", "F_SETFD", "F_GETFL", "F_SETFL"):
            add_rule(ALLOW, "fcntl", Arg(1, EQ, getattr(fcntl, name)))
        for name in ("FIONBIO", "FIONREAD", "FIOCLEX", "FIONCLEX", "TCGETS", "TIOCGWINSZ"):
            add_rule(ALLOW, "ioctl", Arg(1, EQ, getattr(termios, name)))

    def restrict_process(self, *writable_directories: str) -> None:
        """Sandbox this process irreversibly. It must still be single-threaded."""
        limits = {
            resource.RLIMIT_AS: psutil.Process().memory_info().vms + MAX_EXTRA_ADDRESS_SPACE,
            resource.RLIMIT_FSIZE: MAX_FILE_BYTES,
            resource.RLIMIT_CORE: 0,
        }
        for kind, limit in limits.items():
            hard_limit = resource.getrlimit(kind)[1]
            limit = limit if hard_limit == resource.RLIM_INFINITY else min(limit, hard_limit)
            resource.setrlimit(kind, (limit, limit))

        # No symbolic links: the unsandboxed parent connects to sockets in these directories.
        access = AccessFs.READ_FILE | AccessFs.READ_DIR | AccessFs.WRITE_FILE | AccessFs.TRUNCATE
        access |= AccessFs.MAKE_REG | AccessFs.MAKE_DIR | AccessFs.MAKE_SOCK
        access |= AccessFs.REMOVE_FILE | AccessFs.REMOVE_DIR | AccessFs.REFER
        self._landlock.add_path_rule(*writable_directories, access=access)
        self._landlock.add_path_rule(
            "/proc/self/maps", access=AccessFs.READ_FILE
        )  # for scikit-learn
        self._landlock.apply()

        for name in ("kill", "tgkill"):
            self._filter.add_rule(ALLOW, name, Arg(0, EQ, os.getpid()))
        self._filter.load()
