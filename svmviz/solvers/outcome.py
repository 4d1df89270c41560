"""What Pegasos and the core vector machine return."""

from dataclasses import dataclass
from typing import Any

from svmviz.solvers.solution import Solution


@dataclass(frozen=True, eq=False)
class Outcome(Solution):
    """A solution with a trace of its own kind, whose ‖w‖² does not follow from the usual dual."""

    trace: Any = None
    squared_norm: float = 0.0
