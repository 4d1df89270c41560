"""Load libraries without the garbage collector looking on."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

_A_LIBRARY = 20_000  # objects


@contextmanager
def collector_paused() -> Iterator[None]:
    """Imports make no garbage, yet searching them for it takes a fifth of their time."""
    was_running = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if gc.get_count()[0] > _A_LIBRARY:
            # Count the new objects as old, or each would yet be searched once in each generation.
            gc.freeze()
            gc.unfreeze()
        if was_running:
            gc.enable()
