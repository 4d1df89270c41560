"""A control for each parameter that an estimator has, shown only while it has an effect."""

import math
from collections.abc import Callable, Collection
from numbers import Real
from typing import Any

import numpy as np

from svmviz.estimators import SVC
from svmviz.kernels import KERNEL_NAMES
from svmviz.solvers import RULES
from svmviz.widgets.controls import LogSlider, Slider, WholeSlider, menu, set_shown, slider, switch

_SLIDERS = {
    "C": (LogSlider, -3, 5, 0.05),
    "gamma": (LogSlider, -2, 2, 0.025),
    "degree": (WholeSlider, 1, 7, 1),
    "coef0": (Slider, -2, 3, 0.1),
    "epsilon": (Slider, 0, 1, 0.01),
    "nu": (Slider, 0.01, 1, 0.01),
}
_KERNELS = {
    "linear": "linear",
    "poly": "polynomial",
    "rbf": "RBF",
    "sigmoid": "sigmoid",
    "laplacian": "Laplacian",
}
_EQUAL = "equal"


class Parameters:
    """The controls for those of `offered` that the unfitted `estimator` has."""

    def __init__(self, estimator: Any, offered: Collection[str], controls: dict[str, Any]) -> None:
        """Each control goes into `controls` as it is made, so that it is closed come what may."""
        self._kind, self._given = type(estimator), estimator.get_params(deep=False)
        self._controls = controls
        given = {name: value for name, value in self._given.items() if name in offered}
        is_ours = self._kind.__module__.startswith("svmviz.")
        before = set(controls)
        if "kernel" in given:
            names = [
                (label, name) for name, label in _KERNELS.items() if is_ours or name != "laplacian"
            ]
            controls["kernel"] = menu("kernel", names, given["kernel"], open=True)
        # Until the user moves it, gamma follows the data as "scale" or "auto" would.
        self._gamma_rule = given.get("gamma") if given.get("gamma") in ("scale", "auto") else None
        self._followed = 1.0
        is_hard = given.get("C") == math.inf
        unset = ["C"] * is_hard + ["gamma"] * bool(self._gamma_rule)
        for name, (kind, low, high, step) in _SLIDERS.items():
            if name in given:
                value = 1.0 if name in unset else _checked(name, given[name], kind)
                controls[name] = slider(kind, name, value, low, high, step)
        if "class_weight" in given:
            weights = given["class_weight"] or _EQUAL
            controls["class_weight"] = menu("class weight", _weightings(np.empty(0)), weights, True)
        if "selection" in given:
            rules = [(rule.replace("_", " "), rule) for rule in RULES]
            controls["selection"] = menu("rule", rules, given["selection"], open=True)
        if is_hard or ("hard_margin" in offered and self._kind is SVC):
            controls["hard_margin"] = switch("Hard margin", is_hard)
        self.names = [name for name in controls if name not in before]

    def values(self) -> dict[str, Any]:
        """The estimator's parameters, as the controls now stand."""
        values = {name: self._controls[name].value for name in self.names}
        if values.pop("hard_margin", False):
            values["C"] = math.inf
        if values.get("class_weight") == _EQUAL:
            values["class_weight"] = None
        return values

    def estimator(self) -> Any:
        """A new estimator with those parameters."""
        return self._kind(**self._given | self.values())

    def uses(self, name: str) -> bool:
        """Whether the chosen kernel, and the hard margin, leave this parameter any effect."""
        if name not in self.names:
            return False
        if name in ("gamma", "degree", "coef0") and "kernel" in self.names:
            kernel = self._controls["kernel"].value
            return isinstance(kernel, str) and name in KERNEL_NAMES.get(kernel, ())
        return name not in ("C", "class_weight") or self.values().get("C") != math.inf

    def show_those_in_use(self) -> None:
        for name in self.names:
            set_shown(self._controls[name], self.uses(name))

    def follow(self, gamma_for: Callable[[str], float]) -> None:
        """Set gamma for new data, unless the user has chosen it."""
        if self._gamma_rule and self._controls["gamma"].value == self._followed:
            self._controls["gamma"].value = self._followed = gamma_for(self._gamma_rule)

    def offer_weights(self, classes: np.ndarray) -> None:
        """Offer to favour these classes, and drop a weighting of classes that are gone."""
        if "class_weight" in self.names:
            control, labels = self._controls["class_weight"], classes.tolist()
            weights = control.value
            is_first_offer = len(control.options) <= 3
            fits = is_first_offer or isinstance(weights, str) or set(weights) <= set(labels)
            control.options = _weightings(classes)
            control.value = weights if fits else _EQUAL


def _weightings(classes: np.ndarray) -> list[tuple[str, Any]]:
    favoured = [
        (f"{label} × {times}", {label: times}) for label in classes.tolist() for times in (3, 10)
    ]
    return [(_EQUAL, _EQUAL), ("balanced", "balanced"), *favoured]


def _checked(name: str, value: Any, kind: type) -> Any:
    """A slider would quietly turn 2.5 into 2, and choke on a word."""
    if not isinstance(value, Real) or (kind is WholeSlider and value != int(value)):  # type: ignore[call-overload]
        wanted = "a whole number" if kind is WholeSlider else "a number"
        raise ValueError(f"{name} must be {wanted}, but is {value!r}.")
    return value
