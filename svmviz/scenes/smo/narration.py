"""One SMO step in words, with its own numbers, so that it can be checked on paper."""

import numpy as np

from svmviz.notation import number, operand
from svmviz.scenes.marks import Note
from svmviz.scenes.smo.move import Move
from svmviz.solvers import Step, Trace

_PLATT_SWEEPS = {"all": "all points", "free": "the free points"}
_PLATT_PARTNERS = {
    "largest": "the free point with the largest |Eᵢ − Eⱼ|",
    "free": "the first free point that lets the pair move, as the largest |Eᵢ − Eⱼ| did not",
    "any": "the first point that lets the pair move, as no free point did",
}


def narrate(trace: Trace, step: Step, move: Move | None) -> list[Note]:
    """Why this pair, how far it could go, where it went, and what came of it."""
    if move is None:
        notes = [Note("Start", _start(trace, step))]
    else:
        notes = [
            Note("Choose", _choice(trace, step, move)),
            Note("Measure", _measurement(move)),
            Note("Move", _movement(move)),
            Note("Result", _result(trace, move)),
        ]
    if step.index == len(trace) - 1:
        notes.append(Note("End", _ending(trace, step)))
    return notes


def _name(trace: Trace, variable: int) -> str:
    """Regression gives each point two multipliers: one pulls f up to it, and one down."""
    row = trace.rows[variable]
    if np.count_nonzero(trace.rows == row) == 1:
        return f"point {row}"
    return f"point {row} (pulling f {'up' if trace.y[variable] > 0 else 'down'})"


def _start(trace: Trace, step: Step) -> str:
    state = "Every λ is 0, so f is flat." if not step.lambdas.any() else "The λ start out feasible."
    return (
        f"{state} Of the {len(trace.y):,} multipliers, {step.violators.sum():,} violate "
        "the KKT conditions. Each step will change two of them, in a way that keeps Σλy as it is "
        "and raises the dual as far as those two can."
    )


def _choice(trace: Trace, step: Step, move: Move) -> str:
    i, j = (_name(trace, variable) for variable in move.pair)
    if step.reason == "chosen":
        return f"You chose i = {i} and j = {j}, and gained {number(move.gain)}. " + _rival(
            trace, step
        )
    lowest = f"Of the points where f may rise, i = {i} has the lowest error."
    if trace.selection == "second_order":
        promise = number(move.slope**2 / (2 * move.eta)) if move.eta > 0 else "∞"
        return (
            f"{lowest} Of those where it may fall, j = {j} promises the largest gain, "
            f"(Eᵢ − Eⱼ)²/2η = {promise}."
        )
    if trace.selection == "max_violating":
        return f"{lowest} Of those where it may fall, j = {j} has the highest."
    if trace.selection == "platt":
        sweep, partner = step.reason.split(":")
        return (
            f"In a sweep over {_PLATT_SWEEPS[sweep]}, i = {i} is the next to violate KKT; "
            f"j = {j} is {_PLATT_PARTNERS[partner]}."
        )
    if trace.selection == "simplified":
        return f"In the sweep, i = {i} is the next to violate KKT; j = {j} is drawn at random."
    if trace.selection == "random":
        return f"It is the turn of i = {i}; j = {j} is drawn at random."
    return f"The rule {trace.selection} returned i = {i} and j = {j}."


def _rival(trace: Trace, step: Step) -> str:
    pair, gain = trace.best_gain(step.index - 1)
    if pair is None:
        return "No pair could have gained anything."
    i, j = (_name(trace, variable) for variable in pair)
    return f"The second-order rule would have chosen {i} and {j}, and gained {number(gain)}."


def _measurement(move: Move) -> str:
    (K_ii, K_ij), (_, K_jj) = move.kernel
    y_i, y_j = ("+1" if sign > 0 else "−1" for sign in move.y)
    return (
        f"yᵢ = {y_i}, yⱼ = {y_j}; Eᵢ = {number(move.errors[0])}, Eⱼ = {number(move.errors[1])}; "
        f"η = Kᵢᵢ + Kⱼⱼ − 2Kᵢⱼ = {number(K_ii)} + {operand(K_jj)} − 2 × {operand(K_ij)} = "
        f"{number(move.eta)}."
    )


def _movement(move: Move) -> str:
    low, high = move.limits
    box = f"The box allows L = {_lambda(low, move)} to H = {_lambda(high, move)}"
    end = "H" if (move.change or move.slope) > 0 else "L"
    if move.unclipped is None:
        outcome = f"λⱼ goes to the better end, {end}" if move.change else "no end is any better"
        return f"As η ≤ 0, the parabola has no top. {box}, and {outcome}."
    shift = move.slope / move.eta
    top = (
        f"The top is at λⱼ + yⱼ(Eᵢ − Eⱼ)/η = {_lambda(move.before[1], move)} "
        f"{'−' if shift < 0 else '+'} {number(abs(shift))} = {_lambda(move.unclipped[1], move)}."
    )
    return f"{top} {box}, so it is " + (f"clipped to {end}." if move.clipped else "not clipped.")


def _result(trace: Trace, move: Move) -> str:
    if (move.before == move.after).all():
        return "Nothing moves."
    changes = [
        f"{symbol} goes from {_lambda(old, move)} to {_lambda(new, move)}"
        for symbol, old, new in zip(("λᵢ", "λⱼ"), move.before, move.after, strict=True)
    ]
    sentences = [f"{changes[1]}, so {changes[0]}.", f"The dual rises by {number(move.gain)}."]
    for variable, old, new, C in zip(move.pair, move.before, move.after, move.C, strict=True):
        if _role(old, C) != _role(new, C):
            sentences.append(f"{_name(trace, variable).capitalize()} is {_role(new, C)}.")
    return " ".join(sentences)


def _lambda(value: float, move: Move) -> str:
    """A multiplier, with enough digits for a small step to show."""
    lost = np.log10(abs(value / move.change)) if value and move.change else 0
    return number(value, int(np.clip(lost + 3, 4, 15)))


def _role(value: float, C: float) -> str:
    if value == 0:
        return "no longer a support vector"
    return "now bounded" if value == C else "now free"


def _ending(trace: Trace, step: Step) -> str:
    violation, tol = number(step.kkt_violation), number(trace.tol)
    if trace.truncated:
        return f"The record is full after {step.index:,} steps. The fit went on without it."
    if step.kkt_violation <= trace.tol:
        return f"The largest KKT violation, {violation}, is within tol = {tol}, so SMO stops."
    return f"SMO was stopped with a KKT violation of {violation}, still above tol = {tol}."
