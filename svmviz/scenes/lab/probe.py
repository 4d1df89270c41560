"""Which support vectors make up f at a chosen place."""

from itertools import combinations

import numpy as np

from svmviz.arrays import Floats, dense
from svmviz.notation import counted, number
from svmviz.scenes.lab.problem import Fit
from svmviz.scenes.machine import Machine
from svmviz.scenes.marks import Marks, Note, Paths, Points, segment
from svmviz.scenes.plane import Plane
from svmviz.scenes.style import class_colour

_MOST_LINES, _MOST_NAMED = 24, 4


def probe(fit: Fit, plane: Plane, at: tuple[float, float]) -> tuple[Marks, Note]:
    """Lines to the support vectors, as thick as their terms λyK, and the sum in words."""
    machine, problem = fit.machine, fit.problem
    place = plane.features_at(*at)[None]
    scores = machine.scores(place)
    mix, name = _deciding_outputs(machine, scores)
    value = float(mix @ scores[:, 0])
    marks: Marks = {}
    words = f"{name} = {number(value)}"
    expansion, support = machine.expansion, getattr(machine.estimator, "support_", ())
    if expansion is not None and len(support) == expansion.points.shape[0] > 0:
        similarity = expansion.kernel(expansion.points, dense(machine.transform(place)))[:, 0]
        terms, bias = (expansion.weights @ mix) * similarity, float(expansion.bias @ mix)
        order = np.argsort(-np.abs(terms))[: np.count_nonzero(terms)]
        rows = problem.training_rows[support]
        for k in order[:_MOST_LINES][::-1]:
            share = abs(terms[k] / terms[order[0]])
            line = segment(at, plane.place(problem.shown.rows(rows[k : k + 1]))[0])
            code = problem.shown.codes[rows[k]] if machine.task == "classes" else int(terms[k] > 0)
            width, opacity = 0.5 + 4.5 * share, 0.25 + 0.6 * share
            marks[f"term {k}"] = Paths([line], class_colour(code), width, opacity=opacity)
        named = order[:_MOST_NAMED]
        parts = [(terms[k], f"point {problem.sheet.ids[rows[k]]}") for k in named]
        if others := len(order) - len(named):
            parts.append((value - bias - terms[named].sum(), counted(others, "other")))
        signed = (
            f"{'−' if t < 0 else '+'} {number(abs(t), 3)} ({who})"
            for t, who in [*parts, (bias, "b")]
        )
        words += " = " + " ".join(signed).removeprefix("+ ")
    marks["probe"] = Points(np.array([at]), "accent", "paper", "diamond", 14, 1.5)
    return marks, Note("Probe", words)


def _deciding_outputs(machine: Machine, scores: Floats) -> tuple[Floats, str]:
    """The mix of outputs that sets the predicted class against its closest rival."""
    if machine.layout == "signed":
        return np.ones(1), "f"
    count, winner = len(machine.classes), int(machine.winners(scores)[0])
    if machine.layout == "ovo":
        pairs = np.array(list(combinations(range(count), 2)))
        sides = (pairs[:, 0] == winner) * 1.0 - (pairs[:, 1] == winner)
        mixes = sides * (pairs[None] == np.arange(count)[:, None, None]).any(axis=2)
    else:
        mixes = np.eye(count)[winner] - np.eye(count)
    rival = min(set(range(count)) - {winner}, key=lambda k: mixes[k] @ scores[:, 0])
    return mixes[rival], f"f ({machine.classes[winner]} against {machine.classes[rival]})"
