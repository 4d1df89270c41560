"""Rows of the kernel matrix, computed when SMO asks and kept while there is room."""

from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ..arrays import Floats, Ints
from ..compiling import compiled, inner
from ..kernels.base import blocks
from ..kernels.vector import NO_FORM, Form, by_feature, fill_row
from .problem import DualProblem
from .progress import checkpoint

MISSING = -1


class Shelf(NamedTuple):
    """The cache as compiled code sees it."""

    table: Floats  # A kernel row in each slot.
    slot_of: Ints  # Each variable's slot, or MISSING.
    owner: Ints  # Each slot's variable, or MISSING.
    last_used: Ints  # When each slot was last read.
    filled: Ints  # One number: how many rows have been computed.
    form: Form  # With NO_FORM, rows come from `KernelCache.load`.
    points: Floats
    columns: Floats


@inner
def fetch(shelf: Shelf, i: int, now: int) -> int:
    """Return the slot that holds row i, or MISSING if only Python can compute the row."""
    slot = shelf.slot_of[i]
    if slot == MISSING:
        if shelf.form.kind == NO_FORM:
            return MISSING
        slot = shelf.filled[0]
        if slot >= len(shelf.table):  # Full: the least recently used row makes way.
            slot = 0
            for other in range(len(shelf.table)):
                if shelf.last_used[other] < shelf.last_used[slot]:
                    slot = other
            shelf.slot_of[shelf.owner[slot]] = MISSING
        fill_row(shelf.form, shelf.points[i], shelf.columns, shelf.table[slot])
        shelf.slot_of[i], shelf.owner[slot] = slot, i
        shelf.filled[0] += 1
    shelf.last_used[slot] = now
    return slot


@compiled(fastmath={"contract"})
def _add_rows(table: Floats, owner: Ints, weights: Floats, total: Floats) -> None:
    for slot in range(len(table)):
        if owner[slot] != MISSING and weights[owner[slot]] != 0:
            weight, row = weights[owner[slot]], table[slot]
            for t in range(len(total)):
                total[t] += weight * row[t]


class KernelCache:
    """At most `megabytes` of a problem's kernel rows.

    With few features, SMO's compiled loop computes a row itself. Otherwise it stops and asks for
    one, and `load` adds the rows likely to be wanted next, since a matrix product gives many rows
    for little more than the price of one.
    """

    def __init__(self, problem: DualProblem, megabytes: float) -> None:
        self.problem = problem
        n, points = problem.n, problem.points
        slots = int(min(n, max(4, megabytes * 2**20 // (8 * n))))
        inline = isinstance(points, np.ndarray) and (points.shape[1] <= 32)
        form = problem.kernel.form if inline else Form()
        points = np.array(points, order="C") if form.kind != NO_FORM else np.empty((0, 0))
        self.shelf = Shelf(
            table=np.empty((slots, n)),
            slot_of=np.full(n, MISSING),
            owner=np.full(slots, MISSING),
            last_used=np.full(slots, -1),
            filled=np.zeros(1, dtype=np.intp),
            form=form,
            points=points,
            columns=by_feature(points),
        )

    @cached_property
    def gram(self) -> Any:
        """The function from points to their kernel rows."""
        return self.problem.kernel.against(self.problem.points)

    def load(self, i: int, urgency: Floats, now: int) -> None:
        """Compute row i, and with it the missing rows that are most urgent."""
        shelf, n = self.shelf, self.problem.n
        slots, filled = len(shelf.table), int(shelf.filled[0])
        if slots == n <= 512 and not filled:
            wanted = np.arange(n)
        else:
            urgency = np.where(shelf.slot_of == MISSING, urgency, -np.inf)
            urgency[i] = np.inf
            count = max(1, min(64, slots // 4))
            wanted = np.argpartition(urgency, -count)[-count:]
            wanted = wanted[urgency[wanted] > -np.inf]
        if filled + len(wanted) <= slots:
            places = np.arange(filled, filled + len(wanted))
        else:
            places = np.argpartition(shelf.last_used, len(wanted))[: len(wanted)]
            evicted = shelf.owner[places]
            shelf.slot_of[evicted[evicted != MISSING]] = MISSING
        shelf.table[places] = self.gram(self.problem.points[wanted])
        shelf.slot_of[wanted], shelf.owner[places] = places, wanted
        shelf.last_used[places] = now
        shelf.filled[0] += len(wanted)

    def row(self, i: int) -> Floats:
        """Return a copy of row i."""
        slot = self.shelf.slot_of[i]
        if slot == MISSING:
            return self.gram(self.problem.points[[i]])[0]
        return self.shelf.table[slot].copy()

    def errors(self, lambdas: Floats) -> Floats:
        """Return `DualProblem.errors`, from the rows at hand as far as they go."""
        problem, shelf = self.problem, self.shelf
        if problem.features is not None:
            return problem.errors(lambdas)
        errors = problem.errors(np.where(shelf.slot_of == MISSING, lambdas, 0.0))
        for part in blocks(len(shelf.table), 2**24 // problem.n):
            _add_rows(shelf.table[part], shelf.owner[part], lambdas * problem.y, errors)
            checkpoint()
        return errors
