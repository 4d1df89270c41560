"""What the solvers return."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from ..arrays import Floats
from .certificate import Certificate, measure
from .problem import DualProblem

if TYPE_CHECKING:
    from .trace import Trace


@dataclass(frozen=True, eq=False)
class Solution:
    """A solver's answer to a `DualProblem`.

    Attributes
    ----------
    lambdas : ndarray
        Feasible multipliers, exactly 0 or C where they are not free.
    b : float
        The intercept, in the user's coordinates.
    w : ndarray or None
        The weights, where the kernel has explicit features. Predict from these if they are given.
    errors : ndarray
        Each variable's error without b, in the solvers' coordinates.
    certificate : Certificate
    n_iter : int
        SMO's steps, plus the interior-point method's iterations.
    solver : "smo" or "interior_point"
    failure : str or None
        Why the solver did not converge, and what to do about it.
    trace : Trace or None
    """

    lambdas: Floats
    b: float
    w: Floats | None
    errors: Floats
    certificate: Certificate
    n_iter: int
    solver: str
    failure: str | None = None
    trace: Trace | None = None


def certified(
    problem: DualProblem,
    lambdas: Floats,
    errors: Floats,
    n_iter: int,
    solver: str,
    w: Floats | None = None,
) -> Solution:
    """Return the solution with these multipliers, whose errors were computed afresh.

    If `w` is given, the errors are those of w, and so is the primal value.
    """
    b, primal, dual, violation = measure(problem.y, problem.p, problem.C, lambdas, errors)
    summed = problem.w(lambdas)
    if w is None or summed is None:
        w = summed
    else:  # `measure` took ‖w‖² to be w·summed in both objectives.
        primal += float(w @ (w - summed)) / 2
        dual += float(summed @ (w - summed)) / 2
    certificate = Certificate.of(primal, dual, violation, problem.kernel.positive_semidefinite)
    return Solution(lambdas, problem.intercept(b, w), w, errors, certificate, n_iter, solver)
