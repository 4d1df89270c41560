"""What all of svmviz's widgets share: a canvas, a runner, controls, and a still picture."""

import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import ipywidgets
from matplotlib.figure import Figure

from svmviz.plots.figure import SceneFigure, png
from svmviz.scenes.marks import Scene
from svmviz.widgets.canvas import Canvas, Request
from svmviz.widgets.controls import close_all
from svmviz.widgets.jobs import COMPILING, Runner, describe


class App(ipywidgets.VBox):
    """The outermost box of a widget.

    Attributes
    ----------
    controls : dict
        The ipywidgets controls by name. Setting one's ``value`` is the same as moving it.
    canvas : Canvas
        Its ``status`` and ``error`` hold what the widget is telling the user.
    """

    def __init__(self, plays: bool = False) -> None:
        super().__init__(_dom_classes=["svmviz-app"])
        self.controls: dict[str, Any] = {}
        self.canvas = Canvas(self._on_request, plays)
        self._runner = Runner(self.canvas.say)
        self._is_quiet = False

    def scene(self) -> Scene:
        """What is on show, once any work in hand is done."""
        self._runner.finish()
        assert self.canvas.scene is not None
        return self.canvas.scene

    def figure(self) -> Figure:
        """The view as a matplotlib figure, which pyplot does not hold on to."""
        return SceneFigure(self.scene()).figure

    def close(self) -> None:
        """Stop all work, and remove the widget and its parts from the page."""
        if self.comm is not None:
            self._runner.cancel()
            close_all([*self.children, *self.controls.values(), self.canvas, self.layout])
        super().close()

    def __repr__(self) -> str:
        return f"<svmviz.{type(self).__name__}>"

    def _repr_mimebundle_(self, **kwargs: Any) -> dict[str, Any]:
        """With a picture for viewers that run no JavaScript, such as GitHub."""
        bundle = super()._repr_mimebundle_(**kwargs)
        if not self.canvas.status and not self._runner.has_failed:
            bundle["image/png"] = png(self.figure())
        return bundle

    def _on_request(self, request: Request) -> bytes | None:
        return None

    @contextmanager
    def _starting(self) -> Iterator[None]:
        """Wait for the first picture, so that bad input raises, and leaves no widgets behind."""
        try:
            yield
            self._runner.finish(on_compile=lambda: print(COMPILING, file=sys.stderr))
        except BaseException:
            self.close()
            raise

    @contextmanager
    def _quietly(self) -> Iterator[None]:
        """Set controls without their handlers firing."""
        was_quiet, self._is_quiet = self._is_quiet, True
        try:
            yield
        finally:
            self._is_quiet = was_quiet

    def _on(self, names: Iterable[str], handler: Callable[[], None]) -> None:
        """Call `handler` when one of these controls is used, and show any error in the widget."""

        def guarded(_: Any) -> None:
            if self._is_quiet:
                return
            try:
                handler()
            except Exception as error:
                self.canvas.error = describe(error)

        for control in (self.controls[name] for name in names if name in self.controls):
            if isinstance(control, ipywidgets.Button):
                control.on_click(guarded)
            else:
                control.observe(guarded, "value")
