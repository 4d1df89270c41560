"""Solvers: arrays in, a certified solution and an optional trace out.

To learn how SMO works, read `problem`, `pair_step`, `rules` and `loop`, in that order.
"""

from svmviz.solvers.certificate import Certificate
from svmviz.solvers.custom_rule import SelectionState
from svmviz.solvers.problem import DualProblem
from svmviz.solvers.rules import REASONS, RULES
from svmviz.solvers.solution import Solution
from svmviz.solvers.solve import solve
from svmviz.solvers.trace import Step, Trace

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
