"""The notes that are taken while SMO runs, from which a `Trace` is made."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ..arrays import Floats
from .certificate import measure
from .loop import SAMPLE, STEP, Records

if TYPE_CHECKING:
    from .smo import SMO

MOST_STEPS = 2_000_000
_MOST_SAMPLES = 512  # 100, and then one for each 3% up to MOST_STEPS, is under 450.


class Snapshot(NamedTuple):
    """SMO's state after some step."""

    step: int
    lambdas: Floats
    errors: Floats


class Recording:
    """Every step's pair and numbers, samples of progress, and now and then the whole state.

    Snapshots are n/4 steps apart or more, so that they add at most 64 bytes to a step.
    """

    def __init__(self, smo: SMO, log: Records, samples: Records, snapshots: list[Snapshot]) -> None:
        """Record `smo` from where it stands, after the steps that are given."""
        self.log, self.snapshots = log, snapshots
        self.samples = np.empty(_MOST_SAMPLES, SAMPLE)
        self.samples[: len(samples)] = samples
        self.spacing = max(512, smo.problem.n // 4)
        smo.now["steps"], smo.now["dual"] = len(log) - 1, log["dual"][-1]
        smo.now["samples"], smo.now["next_sample"] = len(samples), len(log)

    @classmethod
    def from_start(cls, smo: SMO) -> Recording:
        """Record a run that has taken no step yet."""
        _, primal, dual, violation = smo.measure()
        log = np.array([(0, 0, 0, 0, np.nan, np.nan, dual, -1, -1, 0, False)], STEP)
        samples = np.array([(0, primal, dual, violation)], SAMPLE)
        return cls(smo, log, samples, [Snapshot(0, smo.lambdas.copy(), smo.errors.copy())])

    def prepare(self, smo: SMO, pause: int) -> int:
        """Make room for the steps up to `pause`, and return the step at which to pause."""
        if self.snapshots[-1].step >= MOST_STEPS:
            return pause
        if smo.steps >= min(self.snapshots[-1].step + self.spacing, MOST_STEPS):
            self.snapshots.append(Snapshot(smo.steps, smo.lambdas.copy(), smo.errors.copy()))
            return self.prepare(smo, pause)
        pause = min(pause, self.snapshots[-1].step + self.spacing, MOST_STEPS)
        if pause >= len(self.log):
            log = np.empty(min(4 * pause, MOST_STEPS) + 1, STEP)
            log.view(np.uint8)[: self.log.nbytes] = self.log.view(np.uint8)  # As bytes: quicker.
            self.log = log
        return pause

    def finish(self, smo: SMO) -> tuple[Records, Records, list[Snapshot]]:
        """Return the log, the samples and the snapshots, each ending at the last recorded step."""
        last = min(smo.steps, MOST_STEPS)
        snapshots = self.snapshots
        if smo.steps == last:
            earlier = [snapshot for snapshot in snapshots if snapshot.step < last]
            snapshots = [*earlier, Snapshot(last, smo.lambdas.copy(), smo.errors.copy())]
        state, count = smo.state, int(smo.now["samples"])
        count -= int(self.samples["step"][count - 1] == last)
        self.samples[count] = (last, *measure(state.y, state.p, state.C, *snapshots[-1][1:])[1:])
        log = self.log[: last + 1].view(np.uint8).copy().view(STEP)
        return log, self.samples[: count + 1], snapshots
