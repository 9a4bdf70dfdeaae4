"""Reuse of one frame's artists in the next, because creating one costs more than rendering it."""

from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, cast
from weakref import WeakKeyDictionary

from matplotlib.artist import Artist
from matplotlib.axes import Axes

_pools: dict[Axes, deque[Artist]] = {}
_signatures: WeakKeyDictionary[Artist, tuple[type, dict[str, Any]]] = WeakKeyDictionary()


@contextmanager
def pool_artists(artists_by_axes: Mapping[Axes, Sequence[Artist]]) -> Iterator[None]:
    """Let `acquire_artist` reuse these artists within the block, then remove the unused ones."""
    _pools.update({ax: deque(artists) for ax, artists in artists_by_axes.items()})
    try:
        yield
    finally:
        for ax in artists_by_axes:
            for artist in _pools.pop(ax):
                artist.remove()


def acquire_artist[T: Artist](ax: Axes, artist_type: type[T], *args: Any, **properties: Any) -> T:
    """Return a pooled artist with these `properties`, or add `artist_type(*args, **properties)`.

    The caller sets the artist's data, because `args` are not compared.
    """
    pool = _pools.get(ax, deque())
    # Only the head of the queue is reusable: any other artist would change the drawing order.
    if pool and _signatures.get(pool[0]) == (artist_type, properties):
        return cast(T, pool.popleft())
    while pool:
        pool.pop().remove()
    artist = artist_type(*args, **properties)
    ax.add_artist(artist)
    if ax in _pools:
        _signatures[artist] = artist_type, properties
    return artist
