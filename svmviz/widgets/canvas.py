"""The anywidget that hosts the JavaScript painter."""

from collections.abc import Callable
from typing import Any

import anywidget
import traitlets

from svmviz.canvas.assets import script, style_sheet
from svmviz.canvas.encoding import encode
from svmviz.one_thread import one_blas_thread
from svmviz.scenes.marks import Scene
from svmviz.widgets.jobs import describe

Request = dict[str, Any]


class Canvas(anywidget.AnyWidget):
    """Shows a scene, or with `plays` a film, and passes the page's requests to `on_request`.

    A request is a `Gesture` of `canvas/js/types.js`, or a player's call for frames. What the
    handler returns goes back to the page.
    """

    _esm = traitlets.Unicode(script("widget.js")).tag(sync=True)
    _css = traitlets.Unicode(style_sheet()).tag(sync=True)

    picture = traitlets.Bytes(encode(Scene({}))).tag(sync=True)
    status = traitlets.Unicode().tag(sync=True)
    error = traitlets.Unicode().tag(sync=True)
    plays = traitlets.Bool().tag(sync=True)
    step = traitlets.Int().tag(sync=True)

    def __init__(self, on_request: Callable[[Request], bytes | None], plays: bool = False) -> None:
        super().__init__(plays=plays)
        self.on_request = on_request
        #: The scene on show, where the canvas does not play.
        self.scene: Scene | None = None
        self.on_msg(self._answer)

    def show(self, scene: Scene) -> None:
        self.scene, self.picture = scene, encode(scene)

    def say(self, status: str, error: str) -> None:
        self.status, self.error = status, error

    def _answer(self, _widget: Any, request: Request, _buffers: Any) -> None:
        """Always answer, because the page sends nothing more until it has heard back."""
        answer = None
        try:
            with one_blas_thread():
                answer = self.on_request(request)
        except Exception as error:  # Jupyter would bury it in a log that nobody opens
            self.error = describe(error)
        finally:
            self.send({"answers": request.get("sender")}, None if answer is None else [answer])
