"""One step of Pegasos in words, with its own numbers, so that it can be checked on paper."""

import numpy as np

from svmviz.notation import counted, number
from svmviz.scenes.marks import Note
from svmviz.solvers.pegasos_trace import PegasosStep, PegasosTrace


def narrate(trace: PegasosTrace, before: PegasosStep, now: PegasosStep) -> list[Note]:
    """What was drawn, how w shrank, how it was pushed, and what came of it."""
    if now.index == 0:
        return [Note("Start", _start(trace))]
    return [
        Note("Sample", _sample(trace, now)),
        Note("Shrink", _shrink(trace, now)),
        Note("Push", _push(trace, now)),
        Note("Result", _result(trace, before, now)),
    ]


def _start(trace: PegasosTrace) -> str:
    text = (
        f"w = 0, so f is flat, and ρ = 1/(nC) = {number(trace.rho)}. Each step will draw a sample, "
        "shrink w a little, and push it if the sample has y·f < 1."
    )
    centred = trace.problem.centre is not None
    return text + (" Here x is measured from the mean of the data." if centred else "")


def _sample(trace: PegasosTrace, now: PegasosStep) -> str:
    if len(now.sample) > 1:
        violators = np.count_nonzero(now.margins < 1)
        return f"{len(now.sample):,} points are drawn, with y·f < 1 for {violators:,} of them."
    (i,), (margin,) = now.sample, now.margins
    verdict = "below 1, so it violates its margin" if margin < 1 else "not below 1"
    return (
        f"Point {trace.rows[i]} is drawn, with y = {'+1' if trace.y[i] > 0 else '−1'}. "
        f"Its y·f = {number(margin)} is {verdict}."
    )


def _shrink(trace: PegasosTrace, now: PegasosStep) -> str:
    if trace.schedule == "inverse":
        rule = f"η = 1/(ρt) = 1/({number(trace.rho)} × {now.index})"
    elif now.shrink == 0:
        rule = "1/√t would shrink w to 0 or past it, so η = 1/ρ"
    else:
        rule = f"η = 1/√t = 1/√{now.index}"
    return f"{rule} = {number(now.eta)}. w is multiplied by 1 − ηρ = {number(now.shrink, 6)}."


def _push(trace: PegasosTrace, now: PegasosStep) -> str:
    pushes = now.pushes[now.pushes > 0]
    if len(pushes) == 0:
        return "There is no hinge loss to reduce, so nothing is added to w."
    centred = trace.problem.centre is not None
    feature, weighted = "x" if centred else "φ(x)", np.ptp(trace.C) > 0
    if len(now.sample) > 1:
        amount = "its weighted share of η" if weighted else f"its share of η, {number(pushes[0])},"
        return f"Each of {counted(len(pushes), 'violator')} adds {amount} times y{feature} to w."
    (i,), vector = now.sample, feature
    if centred and trace.problem.points.shape[1] <= 3:
        vector = f"({', '.join(number(value, 3) for value in trace.problem.points[i])})"
    return (
        f"w gains ηy{feature}{' times the point’s weight' if weighted else ''}: "
        f"{number(trace.y[i] * pushes[0])} × {vector}."
    )


def _result(trace: PegasosTrace, before: PegasosStep, now: PegasosStep) -> str:
    text = f"The objective goes from {number(before.primal, 5)} to {number(now.primal, 5)}."
    if now.index % trace.steps_per_epoch:
        return text
    last = now.index == len(trace) - 1 and not trace.truncated
    choice = "its best value" if last else "its best value plus the mean y of all violators so far"
    return f"Epoch {now.epoch:,} ends, and b is set to {choice}: {number(now.b)}. {text}"
