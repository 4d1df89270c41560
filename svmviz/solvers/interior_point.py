"""A primal-dual interior-point method (Mehrotra's predictor and corrector) for the dual problem.

At the optimum each margin m = Qλ + p + by splits into a surplus z ≥ 0 and a slack ξ ≥ 0, with

    m = z − ξ,   λz = 0,   (C − λ)ξ = 0.

The method asks for products of μ in place of 0, takes a Newton step, and lets μ fall. It needs a
few dozen iterations however large C is, and stays strictly inside the box until `_snap`.
"""

from typing import NamedTuple

import numpy as np

from ..arrays import Floats
from .certificate import measure
from .newton import Dense, LowRank
from .progress import checkpoint

System = LowRank | Dense
MOST_ITERATIONS = 150
_SIDES = np.array([[1.0], [-1.0]])  # How the distances to 0 and to C change with λ.


class Outcome(NamedTuple):
    """Multipliers that are exactly on their bounds, if any were found, and the cost."""

    lambdas: Floats | None
    theta: Floats
    iterations: int


@np.errstate(all="ignore")  # A breakdown shows as a μ that is not finite, and ends the loop.
def interior_point(
    system: System, C: Floats, tol: float, iterations: int, rest: float = 0.0
) -> Outcome:
    """Solve a problem with 0 < C < ∞, to well within `tol` if float64 allows.

    `rest` is the part of the dual value that lies outside this problem: the gap is relative to
    the whole.
    """
    p, theta = system.p, np.zeros(system.n_unknowns)
    room = np.array([C, C]) / 2  # λ and C − λ, each kept to its own precision.
    prices = np.maximum(_SIDES * p, 0) + 1.0  # z and ξ
    best, least_error, setbacks, taken = Outcome(None, theta, 0), np.inf, 0, 0

    while taken < min(iterations, MOST_ITERATIONS) and setbacks < 5:
        checkpoint(1)
        taken += 1
        lambdas, gap = room[0], np.vdot(room, prices)
        if not 0 < gap < np.inf:
            break
        margins, ratios = system.margins(lambdas, theta), prices / room
        D = ratios[0] + ratios[1]
        try:
            solve = system.factor(D, slice(None))
        except np.linalg.LinAlgError:
            break

        # Predictor: the Newton step to μ = 0.
        d_room = _SIDES * solve(lambdas, theta, -margins)[0]
        d_prices = -prices - ratios * d_room
        size = abs(rest - (lambdas @ (margins + p) - theta[-1] * system.delta) / 2)
        if gap <= min(1e-3 * tol, 1e-6) * size or gap <= 1e-16 * C.min() or taken == iterations:
            # A distance that this step would more than halve is on its way to 0.
            snapped = _snap(system, C, lambdas, theta, D, d_room < -room / 2)
            error = np.inf if snapped is None else _error(system, C, *snapped, size)
            setbacks += error >= least_error / 2 and gap <= 1e-11 * size
            if snapped is not None and error < least_error:
                best, least_error = Outcome(*snapped, 0), error
            if error <= tol / 100:
                break

        # Corrector: aim at a μ that is smaller the further the predictor got, and allow for the
        # product of its two changes, which Newton's method leaves out.
        length = _longest_step(room, d_room, prices, d_prices)
        reached = np.vdot(room + length * d_room, prices + length * d_prices)
        mu = (reached / gap) ** 3 * gap / room.size
        pull = (mu - d_room * d_prices) / room
        d_lambdas, d_theta = solve(lambdas, theta, pull[0] - pull[1] - margins)
        d_room = _SIDES * d_lambdas
        d_prices = pull - prices - ratios * d_room

        length = 0.99 * _longest_step(room, d_room, prices, d_prices)
        room, prices = room + length * d_room, prices + length * d_prices
        theta = theta + length * d_theta
    return best._replace(iterations=taken)


def _longest_step(room: Floats, d_room: Floats, prices: Floats, d_prices: Floats) -> float:
    """The largest share of a step, up to all of it, that leaves nothing negative."""
    return -1 / min((d_room / room).min(), (d_prices / prices).min(), -1.0)


def _snap(
    system: System, C: Floats, lambdas: Floats, theta: Floats, D: Floats, vanishing: np.ndarray
) -> tuple[Floats, Floats] | None:
    """Put multipliers on their bounds, and solve for the free ones, whose margins must be 0."""
    y = system.y
    lambdas = np.where(vanishing[0], 0.0, np.where(vanishing[1], C, lambdas))
    free = np.flatnonzero(~vanishing.any(axis=0))
    if len(free):
        try:
            solve = system.factor(D[free], free)
        except np.linalg.LinAlgError:
            return None
        for _ in range(3):
            change, d_theta = solve(lambdas, theta, -system.margins(lambdas, theta)[free])
            lambdas[free] += change
            theta = theta + d_theta
        lambdas = np.clip(lambdas, 0, C)
        rounding = 1e-13 * lambdas.max()
        lambdas[C - lambdas < 1e-13 * C] = C[C - lambdas < 1e-13 * C]
        # Whatever is left over of yᵀλ = Δ goes to those with the most room.
        room = np.minimum(lambdas, C - lambdas)
        excess = y @ lambdas - system.delta
        if room.sum() > max(abs(excess), rounding):
            lambdas -= y * room * (excess / room.sum())
    feasible = abs(y @ lambdas - system.delta) <= 1e-12 * lambdas.sum()
    return (lambdas, theta) if feasible else None


def _error(system: System, C: Floats, lambdas: Floats, theta: Floats, size: float) -> float:
    """The larger of the KKT violation and the relative gap."""
    errors = system.y * system.margins(lambdas, theta)
    _, primal, dual, violation = measure(system.y, system.p, C, lambdas, errors - theta[-1])
    return max(violation, (primal - dual + system.drift(lambdas, theta)) / size)
