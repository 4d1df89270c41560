"""What the teaching widgets share: a strip of controls over a scene that follows them."""

from collections.abc import Callable
from typing import Any

import ipywidgets

from svmviz.scenes.marks import Scene
from svmviz.widgets.app import App
from svmviz.widgets.controls import box


class Exhibit(App):
    """A subclass makes its controls in `_furnish`, and says in `_drawing` what they show."""

    def __init__(self, **given: Any) -> None:
        super().__init__()
        with self._starting():
            self._furnish(**given)
            self.children = [box("strip", self.controls.values()), self.canvas]
            self._on(self._values(), self._redraw)
            self._redraw()

    def _furnish(self, *args: Any, **given: Any) -> None:
        """Put each control in `controls` as it is made, so that it is closed come what may."""
        raise NotImplementedError

    def _drawing(self) -> Callable[[], Scene]:
        """A function that makes the scene from a copy of the present state, on another thread."""
        raise NotImplementedError

    def _values(self) -> dict[str, Any]:
        return {
            name: control.value
            for name, control in self.controls.items()
            if not isinstance(control, ipywidgets.Button)
        }

    def _redraw(self) -> None:
        status = "Working… this picture is not final."
        self._runner.submit(self._drawing(), self.canvas.show, status=status)
