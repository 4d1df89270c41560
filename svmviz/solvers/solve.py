"""From a dual problem to a certified solution."""

from dataclasses import dataclass

from ..arrays import Floats
from .certificate import Certificate, certify
from .loop import OPTIMAL, UNBOUNDED
from .problem import DualProblem
from .recording import Recording
from .smo import SMO, Selection
from .trace import Trace


@dataclass(frozen=True, eq=False)
class Solution:
    """What a solver found."""

    lambdas: Floats
    b: float
    w: Floats | None
    certificate: Certificate
    n_iter: int
    solver: str
    failure: str | None = None
    trace: Trace | None = None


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
    """Solve a dual problem."""
    smo = SMO(problem, selection, cache_size, seed)
    if record:
        smo.recording = Recording.from_start(smo)
    last_step = max_iter if max_iter >= 0 else 10_000_000
    status = smo.run(tol, last_step)
    if status == UNBOUNDED:
        raise ValueError("The classes cannot be separated by this kernel.")
    smo.refresh()
    b, certificate = certify(problem, smo.lambdas, smo.errors)
    w = problem.w(smo.lambdas)
    trace = Trace(smo, smo.recording, tol, last_step) if smo.recording else None
    failure = None if status == OPTIMAL else "SMO did not converge."
    return Solution(
        smo.lambdas, problem.intercept(b, w), w, certificate, smo.steps, "smo", failure, trace
    )
