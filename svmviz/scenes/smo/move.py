"""One SMO step in the classic form, with every number that a reader would work out by hand."""

from dataclasses import dataclass

import numpy as np

from svmviz.arrays import Floats
from svmviz.solvers import Step, Trace


@dataclass(frozen=True, eq=False)
class Move:
    """Each array holds the value for i and then for j. `errors` are those before the step."""

    pair: tuple[int, int]
    y: Floats
    C: Floats
    errors: Floats
    b: float
    kernel: Floats
    eta: float
    before: Floats
    after: Floats
    unclipped: Floats | None
    clipped: bool

    @classmethod
    def between(cls, trace: Trace, previous: Step, step: Step) -> "Move":
        assert step.pair is not None
        assert step.eta is not None
        pair = list(step.pair)
        return cls(
            step.pair,
            y=trace.y[pair],
            C=trace.C[pair],
            errors=errors_of(trace, previous)[pair],
            b=previous.b,
            kernel=trace.kernel_block(*pair),
            eta=step.eta,
            before=np.array(step.before),
            after=np.array(step.after),
            unclipped=None if step.unclipped is None else np.array(step.unclipped),
            clipped=step.clipped,
        )

    @property
    def limits(self) -> tuple[float, float]:
        """L and H: the range of λⱼ in which both multipliers stay inside the box."""
        (old_i, old_j), (C_i, C_j) = self.before, self.C
        if self.y[0] == self.y[1]:
            return max(0.0, old_i + old_j - C_i), min(C_j, old_i + old_j)
        return max(0.0, old_j - old_i), min(C_j, C_i + old_j - old_i)

    @property
    def slope(self) -> float:
        """How fast the dual rises with λⱼ at the start: yⱼ(Eᵢ − Eⱼ)."""
        return float(self.y[1] * (self.errors[0] - self.errors[1]))

    @property
    def change(self) -> float:
        """How far λⱼ went."""
        return float(self.after[1] - self.before[1])

    @property
    def gain(self) -> float:
        """How much the dual rose."""
        return self.slope * self.change - self.eta * self.change**2 / 2

    def on_line(self, lambda_j: Floats) -> Floats:
        """The points (λᵢ, λⱼ) with these λⱼ that keep Σλy as it is."""
        lambda_i = self.before[0] - self.y[0] * self.y[1] * (lambda_j - self.before[1])
        return np.column_stack([lambda_i, lambda_j])

    def gain_on_line(self, lambda_j: Floats) -> Floats:
        """The parabola that the dual follows along the constraint line."""
        change = lambda_j - self.before[1]
        return self.slope * change - self.eta * change**2 / 2

    def gain_anywhere(self, lambda_i: Floats, lambda_j: Floats) -> Floats:
        """The change in the dual if the pair could leave the line."""
        u, v = self.y[0] * (lambda_i - self.before[0]), self.y[1] * (lambda_j - self.before[1])
        (K_ii, K_ij), (_, K_jj) = self.kernel
        linear = (self.errors[0] - self.b) * u + (self.errors[1] - self.b) * v
        return -linear - (K_ii * u**2 + 2 * K_ij * u * v + K_jj * v**2) / 2


def errors_of(trace: Trace, step: Step) -> Floats:
    """Each variable's error after a step. For classes that is E = f(x) − y."""
    return step.scores + trace.y * trace.p
