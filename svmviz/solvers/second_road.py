"""The interior-point method, applied to a dual problem of any size and rank.

With few explicit features it solves the whole problem at once. Otherwise it solves for a working
set with all other multipliers held, checks every point again, and repeats. Where the kernel
matrix has low rank, the working set is everything.
"""

from dataclasses import replace

import numpy as np
from scipy import sparse

from ..arrays import Floats, Ints
from ..kernels.base import dense
from .certificate import measure, movable
from .factors import pivoted_cholesky, principal_axes
from .interior_point import interior_point
from .newton import Dense, LowRank
from .problem import DualProblem, NotSeparableError
from .solution import Solution, certified

_MOST_ROUNDS = 60
_HARD = 1e12  # With λK beyond this, float64 cannot tell a margin of 1 from none.
DEBUG = False


def has_thin_features(problem: DualProblem) -> bool:
    """Whether the problem has explicit features that are few enough to solve for."""
    if problem.features is None:
        return False
    n, d = problem.features.shape
    return min(n, d) <= 1000 and (n * d <= 2**23 or not sparse.issparse(problem.features))


def by_interior_point(
    problem: DualProblem, start: Solution, tol: float, last_step: int, megabytes: float
) -> Solution:
    """Improve on `start` until the certificate meets `tol`, or nothing more can be gained."""
    if has_thin_features(problem):
        return _with_features(problem, start, tol, last_step)
    return _with_working_sets(problem, start, tol, last_step, max(megabytes, 8) * 2**20 / 8)


def shortfall(solution: Solution) -> float:
    """The larger of a solution's KKT violation and its gap."""
    return float(np.fmax(solution.certificate.kkt_violation, solution.certificate.gap))


def _with_features(problem: DualProblem, start: Solution, tol: float, last_step: int) -> Solution:
    used = np.flatnonzero(problem.C)
    y, features = problem.y[used], dense(problem.features[used])  # type: ignore[index]
    # With φ = φ̃ + mean, w = Σλyφ̃ + Δ · mean, and the second part is a constant.
    mean = features.mean(axis=0)
    features -= mean
    axes, spread = principal_axes(features)
    p = problem.p[used] + problem.delta * y * (features @ mean)
    thinnest = spread[spread > 1e-13 * spread[0]].min(initial=np.inf)
    C = _finite(problem.C[used], min(thinnest**2, 1e300) if spread[0] else 1.0)
    system = LowRank(features @ axes, y, p, problem.delta)
    rest = -((problem.delta * np.linalg.norm(mean)) ** 2) / 2
    found, theta, taken = interior_point(system, C, tol, last_step - start.n_iter, float(rest))

    start = replace(start, n_iter=start.n_iter + taken)
    _check_separated(problem.C[used], C, found, start.n_iter < last_step)
    if found is None:
        return start
    lambdas, w = np.zeros(problem.n), axes @ theta[:-1] + problem.delta * mean
    lambdas[used] = found
    errors = problem.features @ w + problem.y * problem.p  # type: ignore[operator]
    solution = certified(problem, lambdas, errors, start.n_iter, "interior_point", w)
    return min(solution, start, key=shortfall)


def _finite(C: Floats, scale: float) -> Floats:
    """Stand in for a hard margin with a bound that no separable problem reaches."""
    return np.where(C == np.inf, _HARD / scale, C)


def _check_separated(C: Floats, stand_in: Floats, found: Floats | None, finished: bool) -> None:
    hard = C == np.inf
    if finished and hard.any() and (found is None or (found > stand_in / 2)[hard].any()):
        raise NotSeparableError


def _with_working_sets(
    problem: DualProblem, start: Solution, tol: float, last_step: int, entries: float
) -> Solution:
    y, p, n_iter = problem.y, problem.p, start.n_iter
    C = _finite(problem.C, problem.diagonal.max() or 1.0)
    accuracy = tol / (30 * C.max() * np.sqrt(problem.n))
    best = now = start
    everything, stalls = np.flatnonzero(C), 0

    def factor(chosen: Ints, most: float) -> Floats | None:
        points, most = problem.points[chosen], min(most, entries / (3 * len(chosen)))
        return pivoted_cholesky(problem.kernel, points, problem.diagonal[chosen], accuracy, int(most))

    # Is one solve for all points cheaper than a few for the support vectors?
    largest = int(np.sqrt(entries / 4))
    size = min(len(_working_set(problem, start, largest)), largest)
    whole = None
    if len(everything) > 300:
        whole = factor(everything, min(np.sqrt(size**3 / len(everything)) + 60, size / 2))
    all_at_once = whole is not None or len(everything) <= min(1.5 * size + 100, largest)

    for _ in range(_MOST_ROUNDS):
        if best.certificate.meets(tol) or n_iter >= last_step or stalls >= 2:
            break
        chosen = everything if all_at_once else _working_set(problem, now, largest)
        thin = whole if all_at_once else factor(chosen, len(chosen) / 3 * (len(chosen) > 900))
        own, signs = now.lambdas[chosen], y[chosen]
        # The held multipliers, and whatever the factor leaves out of K, join the linear term.
        gradient, delta = signs * now.errors[chosen], float(signs @ own)
        system: LowRank | Dense
        if thin is None:
            Q = problem.kernel(problem.points[chosen]) * signs * signs[:, None]
            system = Dense(Q, signs, gradient - Q @ own, delta)
        else:
            system = LowRank(thin, signs, gradient - signs * (thin @ (signs * own @ thin)), delta)
        rest = now.certificate.dual + float(own @ (gradient + system.p)) / 2
        found, _, taken = interior_point(system, C[chosen], tol, last_step - n_iter, rest)
        n_iter += taken
        _check_separated(problem.C[chosen], C[chosen], found, n_iter < last_step)
        if found is None:
            break
        lambdas = now.lambdas.copy()
        lambdas[chosen] = found
        before, now = now, certified(problem, lambdas, problem.errors(lambdas), 0, "interior_point")
        if DEBUG: print("  round", len(chosen), None if thin is None else thin.shape[1], taken, now.certificate)
        gain = now.certificate.dual - before.certificate.dual
        stalled = gain <= 1e-12 * abs(now.certificate.dual) and shortfall(now) > shortfall(best) / 2
        stalls += stalled or (all_at_once and shortfall(now) > shortfall(best) / 2)
        best = min(now, best, key=shortfall)
    return replace(best, n_iter=n_iter)


def _working_set(problem: DualProblem, solution: Solution, largest: int) -> Ints:
    """Choose the free variables, the violators, and then those nearest to violating."""
    y, C, lambdas = problem.y, problem.C, solution.lambdas
    can_rise, can_fall = movable(y, C, lambdas)
    excess = solution.errors + measure(y, problem.p, C, lambdas, solution.errors)[0]
    urgency = np.where(can_rise, -excess, excess)
    urgency[can_rise & can_fall] = np.inf
    count = min(int(1.3 * np.count_nonzero(urgency > 0)) + 100, largest)
    # Taking turns between the two directions leaves every variable some partner.
    turn = np.full(problem.n, np.inf)
    for side, sign in ((can_rise, 1), (can_fall, -1)):
        members = np.flatnonzero(side)
        ranked = members[np.argsort(sign * excess[members], kind="stable")]
        urgency[ranked[: count // 8]] = np.finfo(float).max
    urgency[C == 0] = -np.inf
    order = np.lexsort((-np.abs(excess), -np.minimum(urgency, np.finfo(float).max)))
    return np.sort(order[: min(count, np.count_nonzero(C))])
