"""ipywidgets controls in one look, which never clip a value that is given in code."""

import math
from collections.abc import Iterable, Sequence
from typing import Any

import ipywidgets
import traitlets

from svmviz.notation import name_of

_LABEL = {"description_width": "84px"}
_WIDE = {"width": "286px"}


class LogSlider(ipywidgets.FloatLogSlider):
    """A slider over powers of ten that widens to hold any positive value."""

    min: float
    max: float

    @traitlets.validate("value")
    def _validate_value(self, proposal: Any) -> float:
        value = proposal["value"]
        if not 0 < value < math.inf:
            raise ValueError(f"{self.description} must be positive and finite, but is {value!r}.")
        # The page's arithmetic may overshoot an end by a rounding error.
        power = round(math.log10(value), 9)
        self.min, self.max = min(self.min, math.floor(power)), max(self.max, math.ceil(power))
        return value


def _widened(slider: Any, value: Any) -> Any:
    if not math.isfinite(value):
        raise ValueError(f"{slider.description} must be finite, but is {value!r}.")
    slider.min, slider.max = min(slider.min, value), max(slider.max, value)
    return value


class Slider(ipywidgets.FloatSlider):
    """A slider that widens to hold any value."""

    @traitlets.validate("value")
    def _validate_value(self, proposal: Any) -> float:
        return _widened(self, proposal["value"])


class WholeSlider(ipywidgets.IntSlider):
    """A slider over whole numbers that widens to hold any."""

    @traitlets.validate("value")
    def _validate_value(self, proposal: Any) -> int:
        return _widened(self, proposal["value"])


class Menu(ipywidgets.Dropdown):
    """A drop-down list that takes on any value that it is given and does not have."""

    options: Sequence[tuple[str, Any]]

    @traitlets.validate("value")
    def _validate_value(self, proposal: Any) -> Any:
        value = proposal["value"]
        if value is not None and value not in (known for _, known in self.options):
            # New options select the first of them, so that is where the value goes.
            self.options = [(name_of(value), value), *self.options]
        return value


def slider(kind: type, label: str, value: float, low: float, high: float, step: float) -> Any:
    """A slider of one of the kinds above. For a `LogSlider` the range is in powers of ten."""
    start = 10.0**low if kind is LogSlider else low
    digits = "d" if kind is WholeSlider else ".3g"
    control = kind(start, min=low, max=high, step=step, readout_format=digits, **_labelled(label))
    try:
        control.value = value
    except Exception:  # no app has the slider yet, so none would close it
        close_all([control])
        raise
    return control


def menu(label: str, options: Sequence[tuple[str, Any]], value: Any, open: bool = False) -> Any:
    """A drop-down list of (label, value) pairs. An `open` one accepts other values too."""
    control = (Menu if open else ipywidgets.Dropdown)(options=options, **_labelled(label))
    control.value = value
    return control


def switch(label: str, value: bool = False) -> Any:
    return ipywidgets.Checkbox(value, description=label, indent=False, layout={"width": "139px"})


def button(label: str, tooltip: str, toggles: bool = False) -> Any:
    kind = ipywidgets.ToggleButton if toggles else ipywidgets.Button
    return kind(description=label, tooltip=tooltip, layout={"width": "auto"})


def box(role: str, children: Iterable[Any], vertical: bool = False) -> Any:
    """A box that `canvas/js/style.css` lays out as `svmviz-<role>`."""
    kind = ipywidgets.VBox if vertical else ipywidgets.HBox
    return kind(list(children), _dom_classes=[f"svmviz-{role}"])


def heading(text: str) -> Any:
    return ipywidgets.Label(text, _dom_classes=["svmviz-heading"])


def set_shown(widget: Any, shown: bool) -> None:
    widget.layout.display = None if shown else "none"


def close_all(widgets: Iterable[Any]) -> None:
    """Close widgets with their children, layouts and styles, which ipywidgets would leave open."""
    for widget in widgets:
        parts = [getattr(widget, name) for name in ("layout", "style") if widget.has_trait(name)]
        widget.close()
        close_all([*getattr(widget, "children", ()), *parts])


def _labelled(label: str) -> dict[str, Any]:
    return {"description": label, "style": _LABEL, "layout": _WIDE}
