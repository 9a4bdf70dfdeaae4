"""How an error about a user's file appears in a notebook."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial


@contextmanager
def hide_traceback() -> Iterator[None]:
    """Make IPython show only the message of a `ValueError` or `OSError` raised in the block."""
    try:
        yield
    except (ValueError, OSError) as error:
        vars(error)["_render_traceback_"] = partial(str.splitlines, str(error))
        raise
