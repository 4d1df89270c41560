"""Solvers: arrays in, a certified solution and an optional trace out.

To learn how SMO works, read `problem`, `pair_step`, `rules` and `loop`, in that order.
"""

from .certificate import Certificate
from .custom_rule import SelectionState
from .problem import DualProblem
from .rules import REASONS, RULES
from .solution import Solution
from .solve import solve
from .trace import Step, Trace

__all__ = [
    "REASONS",
    "RULES",
    "Certificate",
    "DualProblem",
    "SelectionState",
    "Solution",
    "Step",
    "Trace",
    "solve",
]
