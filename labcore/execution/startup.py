"""Interpreter settings that shorten the start of the parent process and of the fork server."""

import atexit
import gc
import importlib
import importlib.util
import os
import sys
from collections.abc import Iterable
from contextlib import suppress

from labcore.execution.protocol import THREAD_VARIABLES

GC_THRESHOLD = 50_000  # imports create many objects and few cycles


def defer_numpy_tools() -> None:
    """Load NumPy's test and build tools on first use, not when SciPy runs `from numpy import *`."""
    numpy = importlib.import_module("numpy")
    for name in ("testing", "f2py"):
        if name not in vars(numpy) and (spec := importlib.util.find_spec(f"numpy.{name}")):
            assert spec.loader
            spec.loader = importlib.util.LazyLoader(spec.loader)
            module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
            spec.loader.exec_module(module)
            setattr(numpy, name, module)


def preload_modules(names: Iterable[str]) -> None:
    """Import the modules `names`, if they exist. It is an optimisation only."""
    for name in names:
        with suppress(ImportError):
            importlib.import_module(name)


def tune_parent_process() -> None:
    """Configure the whole process for running notebooks. Only a command may call this."""
    for name in THREAD_VARIABLES:  # idle BLAS threads spin on the cores that the kernels need
        os.environ.setdefault(name, "1")
    gc.set_threshold(GC_THRESHOLD)
    atexit.register(gc.freeze)  # skips the collections of the interpreter's shutdown
