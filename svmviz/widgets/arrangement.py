"""Where the explorer's controls go, and which of them a lesson shows."""

from collections.abc import Iterable
from typing import Any

from svmviz.scenes.choices import chosen
from svmviz.scenes.data import Task
from svmviz.scenes.layers import LAYERS
from svmviz.widgets.app import App
from svmviz.widgets.controls import box, button, heading, set_shown
from svmviz.widgets.data_controls import DataControls
from svmviz.widgets.editor import Editor

OFFERED = (
    "kernel",
    "C",
    "gamma",
    "degree",
    "coef0",
    "epsilon",
    "nu",
    "class_weight",
    "hard_margin",
)
GROUPS = {
    "model": OFFERED,
    "data": DataControls.NAMES,
    "layers": tuple(LAYERS),
    "edit": Editor.NAMES,
    "actions": ("pin", "map", "steps", "code"),
}


def action_controls(estimator: Any, task: Task) -> dict[str, Any]:
    """The buttons under the picture, as far as they apply to this model."""
    params = estimator.get_params()
    actions = {
        "pin": button("Pin boundary", "Keep this boundary, to compare it with the next", True)
    }
    if "C" in params and task != "novelty":
        actions["map"] = button("C × γ map", "Cross-validate over C and gamma", True)
    if "record" in params:
        actions["steps"] = button("Step through", "Watch the solver work on this problem", True)
    actions["code"] = button("Code", "Python that rebuilds this view, points and all", True)
    return actions


def arrange(app: App, shown: Iterable[str] | None) -> dict[str, Any]:
    """Lay out the controls and groups named in `shown`. Return the boxes that the actions fill."""
    everything = [name for names in GROUPS.values() for name in names]
    wanted = everything if shown is None else chosen("controls", shown, [*GROUPS, *everything])
    members = {
        group: [app.controls[n] for n in names if n in app.controls and {n, group} & set(wanted)]
        for group, names in GROUPS.items()
    }
    slots = {name: box(name, [], vertical=True) for name in ("map", "code", "steps")}
    main = [box("row", members["edit"]), app.canvas, box("row", members["actions"]), slots["map"]]
    side = []
    for group, title in (("model", "Model"), ("data", "Data"), ("layers", "Show")):
        if members[group]:
            side += [heading(title), box("row", members[group])]
    columns = [box("main", main, vertical=True), box("side", side, vertical=True)]
    set_shown(columns[1], bool(side))
    app.children = [box("columns", columns), slots["code"], slots["steps"]]
    return slots
