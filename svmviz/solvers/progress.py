"""How a caller follows a fit, and cancels it.

Solvers work in slices of a few milliseconds and call `checkpoint` between them. That is also
where Python sees Ctrl-C.
"""

import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, NamedTuple

from numba.core import event
from sklearn.exceptions import ConvergenceWarning
from tqdm import tqdm


class _Watcher(NamedTuple):
    on_slice: Callable[[], object] | None = None
    on_warning: Callable[[str], object] | None = None
    on_compile: Callable[[], object] | None = None


_watcher: ContextVar[_Watcher] = ContextVar("watcher", default=_Watcher())  # noqa: B039
_bar: ContextVar[Any] = ContextVar("bar", default=None)


@contextmanager
def _holding(variable: ContextVar[Any], value: Any) -> Iterator[None]:
    token = variable.set(value)
    try:
        yield
    finally:
        variable.reset(token)


def watching(
    on_slice: Callable[[], object] | None = None,
    on_warning: Callable[[str], object] | None = None,
    on_compile: Callable[[], object] | None = None,
) -> Any:
    """Follow the fits that this thread makes inside a ``with`` block.

    Parameters
    ----------
    on_slice : callable, optional
        Called between slices of work. It cancels the fit by raising.
    on_warning : callable, optional
        Receives the message of a fit that did not converge, in place of a ConvergenceWarning.
    on_compile : callable, optional
        Called whenever numba starts to compile a function, which takes seconds on first use.

    Examples
    --------
    >>> from svmviz import SVC
    >>> messages = []
    >>> with watching(on_warning=messages.append):
    ...     model = SVC(max_iter=1).fit([[0], [1], [2], [3]], [0, 1, 0, 1])
    >>> len(messages), model.converged_
    (1, False)
    """
    return _holding(_watcher, _Watcher(on_slice, on_warning, on_compile))


@contextmanager
def progress_bar(shown: bool, description: str) -> Iterator[None]:
    """Count the steps of the fits inside a ``with`` block on a tqdm bar, if `shown`."""
    if not shown:
        yield
        return
    with tqdm(desc=description, unit=" steps") as bar, _holding(_bar, bar):
        yield


def checkpoint(steps: int = 0, violation: float | None = None) -> None:
    """End a slice of work that took so many steps and left that KKT violation."""
    if (bar := _bar.get()) is not None:
        if violation is not None:
            bar.set_postfix_str(f"KKT violation {violation:.1e}", refresh=False)
        bar.update(steps)
    if on_slice := _watcher.get().on_slice:
        on_slice()


def warn_unconverged(message: str) -> None:
    """Tell the watcher, or else the caller of ``fit``, why a fit did not converge."""
    if on_warning := _watcher.get().on_warning:
        on_warning(message)
    else:
        warnings.warn(message, ConvergenceWarning, stacklevel=4)


class _CompileListener(event.Listener):
    def on_start(self, event: Any) -> None:
        if on_compile := _watcher.get().on_compile:
            on_compile()

    def on_end(self, event: Any) -> None:
        pass


event.register("numba:compile", _CompileListener())
