"""The shortcuts of `encode_figure` change no pixel."""

from contextlib import nullcontext

import pytest
from matplotlib import pyplot as plt
from matplotlib.axis import Axis

from labcore.execution import figure_encoding


def create_figure(layout):
    figure, (left, right) = plt.subplots(1, 2, figsize=(5, 2), layout=layout, sharex=True)
    figure.colorbar(left.scatter([1, 20], [1e6, 5e6], c=[0, 1]))
    left.set(title="left", xlabel="x")
    right.plot([1, 20], [0, 1])
    right.set_aspect("equal", adjustable="box")
    right.twinx().set(yscale="log", ylim=(1, 50))
    return figure


@pytest.mark.parametrize("layout", [None, "constrained"])
def test_memoized_ticks_give_the_same_image_with_fewer_updates(layout, monkeypatch):
    calls, update_ticks = [], Axis._update_ticks
    monkeypatch.setattr(Axis, "_update_ticks", lambda axis: calls.append(1) or update_ticks(axis))
    actual = figure_encoding.encode_figure(create_figure(layout), 80)
    memoized_count = len(calls)
    monkeypatch.setattr(figure_encoding, "memoize_ticks", nullcontext)
    assert actual == figure_encoding.encode_figure(create_figure(layout), 80)
    assert memoized_count < len(calls) - memoized_count
