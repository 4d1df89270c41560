"""The explorer's scene: with a fit, while waiting for one, or with nothing to fit."""

from dataclasses import dataclass, replace

import numpy as np

from svmviz.scenes.decision import decision_panel
from svmviz.scenes.lab.probe import probe
from svmviz.scenes.lab.problem import Fit, Problem
from svmviz.scenes.lab.readout import readout
from svmviz.scenes.marks import Marks, Panel, Paths, Pointer, Points, Scene, Text
from svmviz.scenes.plane import Plane
from svmviz.scenes.points import data_marks
from svmviz.scenes.standing import details
from svmviz.scenes.style import marker_size


@dataclass(frozen=True, eq=False)
class Look:
    """Everything about the picture that does not change the model."""

    plane: Plane
    layers: frozenset[str]
    pointer: Pointer = "edit"
    pinned: Paths | None = None
    probe: tuple[float, float] | None = None


def fitted_scene(fit: Fit, look: Look) -> Scene:
    """The model over its points, with the kernel's formula and the read-out."""
    shown, ids = fit.problem.shown, fit.problem.sheet.ids
    panel = decision_panel(fit.machine, shown, look.plane, fit.standing, look.layers, ids=ids)
    marks, notes = dict(panel.marks), []
    if "bounded" in marks and getattr(fit.machine.estimator, "C", None) == np.inf:
        del marks["bounded"]
    if look.pinned is not None:
        marks["pinned"] = look.pinned
    if look.probe is not None:
        lines, note = probe(fit, look.plane, look.probe)
        marks |= lines
        notes.append(note)
    expansion = fit.machine.expansion
    title = "" if expansion is None else f"K(x, z) = {expansion.kernel.formula}"
    panel = replace(panel, marks=marks, title=title, pointer=look.pointer)
    return Scene({"data": panel}, "", readout(fit), notes, details(shown, fit.standing, ids))


def unfitted_scene(problem: Problem, look: Look, last: Scene | None) -> Scene:
    """The points as they now are: with a hint, or over the `last` surface for the time being."""
    plane, shown, sheet = look.plane, problem.shown, problem.sheet
    marks: Marks = {}
    title = "\xa0"  # keeps the panel from jumping when the formula goes
    if last is not None and not problem.hint and last.panels["data"].x is plane.x:
        old = last.panels["data"]
        marks = {name: mark for name, mark in old.marks.items() if not isinstance(mark, Points)}
        marks.pop("hint", None)
        title = old.title
    marks |= data_marks(
        shown, plane.place(shown), marker_size(len(shown)), sheet.held_out, sheet.ids
    )
    if problem.hint:
        at = (plane.x.low + plane.x.span / 2, plane.y.high)
        marks["hint"] = Text(at, problem.hint, "muted", offset=(0, -24), size=16)
    description = problem.hint or "The points, with no fit yet."
    panel = Panel(
        plane.x,
        plane.y,
        marks,
        title,
        description,
        keep_shape=plane.has_shape,
        pointer=look.pointer,
    )
    return Scene({"data": panel}, facts=() if last is None or problem.hint else last.facts)


def plane_for(problem: Problem, current: Plane | None) -> Plane:
    """The current plane, so that the axes stay still, unless some point has left it."""
    shown = problem.shown
    if current is not None and (np.abs(current.fraction(current.place(shown)) - 0.5) < 0.501).all():
        return current
    return Plane.around(shown)
