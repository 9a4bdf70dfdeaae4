"""The kernel's uses of private NumPy, ipykernel and matplotlib APIs. Each has a test."""

import random
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from typing import Any

import numpy as np
from ipykernel.zmqshell import ZMQInteractiveShell
from matplotlib.axis import XAxis, YAxis
from matplotlib.figure import Figure


def seed_numpy_entropy(seed: int) -> None:
    """Make `default_rng()` without a seed reproducible, by replacing its entropy source."""
    np.random.bit_generator.randbits = random.Random(seed).getrandbits  # type: ignore[attr-defined]


def publish_error(shell: ZMQInteractiveShell, kind: type, text: str, traceback: list[str]) -> None:
    """Send an error output with this `traceback`, bypassing IPython's slow formatter."""
    shell._showtraceback(kind, text, traceback)


def _memoize_while_unmoved(axis: XAxis | YAxis, method: Callable[..., Any]) -> Callable[..., Any]:
    last_geometry = result = None

    @wraps(method)
    def call_method(*args: Any) -> Any:
        nonlocal last_geometry, result
        geometry = axis.axes.bbox.bounds, axis.axes.viewLim.bounds
        if geometry != last_geometry:
            last_geometry, result = geometry, method(*args)
        return result

    return call_method


@contextmanager
def memoize_ticks(figure: Figure) -> Iterator[None]:
    """Compute the ticks of each plain 2-D axis, and their extents, once for each position.

    matplotlib repeats both for the axis label, the title and each spine, in every pass.
    """
    names = ("_update_ticks", "_get_ticklabel_bboxes")
    axis_list = [
        axis for ax in figure.axes if ax.name == "rectilinear" for axis in (ax.xaxis, ax.yaxis)
    ]
    for axis in axis_list:
        for name in names:
            setattr(axis, name, _memoize_while_unmoved(axis, getattr(axis, name)))
    try:
        yield
    finally:
        for axis in axis_list:
            for name in names:
                delattr(axis, name)
