"""Keep linear algebra to one thread while a widget works, or a solver alternates small products.

After each product, BLAS's helper threads spin for a while in case more work comes. On a small
machine that starves the browser, and a slider takes half as long again to answer. And numpy
and scipy each bring their own threads, which starve each other.
"""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache

from threadpoolctl import ThreadpoolController

_lock, _limit, _users = threading.Lock(), ExitStack(), 0
_controller = cache(ThreadpoolController)


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """The setting belongs to the whole process, so the last of overlapping users restores it."""
    global _users
    with _lock:
        if _users == 0:
            _limit.enter_context(_controller().limit(limits=1, user_api="blas"))
        _users += 1
    try:
        yield
    finally:
        with _lock:
            _users -= 1
            if _users == 0:
                _limit.close()
