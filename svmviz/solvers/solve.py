"""From a dual problem to a certified solution, by SMO, the interior-point method, or both."""

from dataclasses import replace

import numpy as np

from .loop import OPTIMAL, STUCK, UNBOUNDED
from .problem import DualProblem, NotSeparableError
from .recording import Recording
from .second_road import by_interior_point, has_thin_features
from .smo import SMO, Selection
from .solution import Solution, certified
from .trace import Trace

MOST_STEPS = 10_000_000


def solve(
    problem: DualProblem,
    *,
    solver: str = "auto",
    selection: Selection = "second_order",
    tol: float = 1e-3,
    max_iter: int = -1,
    shrinking: bool = True,
    cache_size: float = 200,
    record: bool = False,
    seed: int = 0,
) -> Solution:
    """Solve a dual problem. The parameters are those of `svmviz.SVC`."""
    last_step = max_iter if max_iter >= 0 else MOST_STEPS
    if solver == "smo" or record or selection != "second_order":
        smo = SMO(problem, selection, cache_size, seed)
        if record:
            smo.recording = Recording.from_start(smo)
        status = smo.run(tol, last_step)
        smo.refresh()
        trace = Trace(smo, smo.recording, tol, last_step) if smo.recording else None
        return replace(certified(problem, smo.lambdas, smo.errors, smo.steps, "smo"), trace=trace)
    smo = SMO(problem, cache_size=cache_size)
    target = tol
    while True:
        status = smo.run(target, min(last_step, 10 * problem.n + 3000))
        smo.refresh()
        solution = certified(problem, smo.lambdas, smo.errors, smo.steps, "smo")
        if solution.certificate.meets(tol):
            return solution
        if status != OPTIMAL or target < 1e-14:
            break
        target /= 4
    solution = by_interior_point(problem, solution, tol, last_step, cache_size)
    return replace(solution, failure=None if solution.certificate.meets(tol) else "failed")
