"""The film of an SMO run: for each step, its panels, figures and narration."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property, lru_cache

import numpy as np

from svmviz.scenes.charts import with_cursor
from svmviz.scenes.data import Data
from svmviz.scenes.film import Course, Timeline
from svmviz.scenes.layers import chosen
from svmviz.scenes.machine import Machine
from svmviz.scenes.marks import Note, Panel, Pointer, Scene
from svmviz.scenes.numbers import number
from svmviz.scenes.smo.box import box_panel, parabola_panel
from svmviz.scenes.smo.lambdas import LambdaChart
from svmviz.scenes.smo.move import Move, errors_of
from svmviz.scenes.smo.narration import narrate
from svmviz.scenes.smo.progress import objectives_panel, violation_panel
from svmviz.scenes.standing import BOUNDED, FREE, NOT_SUPPORT, Standing, details
from svmviz.scenes.style import class_colour
from svmviz.scenes.training import Moment, TrainingView
from svmviz.solvers import Step, Trace, solve

PANELS = ("data", "box", "lambdas", "progress", "narration")


class SMOFilm:
    """A trace, shown over the `data` that its `machine` was fitted on."""

    def __init__(
        self, machine: Machine, trace: Trace, data: Data, panels: Iterable[str] | None = None
    ) -> None:
        self.panels = PANELS if panels is None else chosen("panels", panels, PANELS)
        if not set(self.panels) - {"narration"}:
            raise ValueError(f"panels must hold a picture: one or more of {list(PANELS[:-1])}.")
        self.trace, self._source = trace, (machine, data)
        self.pointer: Pointer = "none"
        # With many classes a trace covers only some rows; in regression it covers each twice.
        self._ids, self._first, self._row = np.unique(
            trace.rows, return_index=True, return_inverse=True
        )
        self._data = data.rows(self._ids)
        codes = np.unique(self._data.codes) if data.task == "classes" else np.array([0, 1])
        codes = codes[::-1] if data.task == "novelty" else codes
        classes = data.classes[codes] if data.task == "classes" else machine.classes
        self._machine = replace(machine, classes=classes, layout="signed")
        # Consecutive frames share a step: each needs its own and the one before.
        self._step = lru_cache(maxsize=4)(trace.__getitem__)
        final = self._step(len(trace) - 1)
        self._chart = LambdaChart(trace, final.lambdas, [class_colour(code) for code in codes])
        self._view = TrainingView(self._data, self._ids, self._moment, len(trace) - 1)

    def __len__(self) -> int:
        return len(self.trace)

    @cached_property
    def timeline(self) -> Timeline:
        trace = self.trace
        jumps = {"Next clipped step": trace.clipped, "Next change of role": trace.role_changed}
        remark = (
            f"Only the first {len(trace) - 1:,} steps were recorded." if trace.truncated else ""
        )
        return Timeline.of(trace.moved, jumps, remark)

    def scene(self, step: int) -> Scene:
        panels: dict[str, Panel] = {}
        for name in (name for name in PANELS if name in self.panels):
            panels |= self.panels_named(name, step)
        now = self._step(step)
        columns = details(self._data, self._standing(now), self._ids)
        if len(self._ids) == len(self.trace.y):
            columns["error E"] = errors_of(self.trace, now)
        del columns["slack"]
        if "narration" not in self.panels:
            return Scene(panels, details=columns)
        notes = narrate(self.trace, now, self._move(step))
        return Scene(panels, facts=self._facts(now), notes=notes, details=columns)

    def panels_named(self, name: str, step: int) -> dict[str, Panel]:
        """The panels that one entry of `PANELS` stands for."""
        if name == "data":
            return {"data": replace(self.data_panel(step), pointer=self.pointer)}
        if name == "box":
            move = self._move(step)
            return {"box": box_panel(move, self.trace.C.max()), "parabola": parabola_panel(move)}
        now = self._step(step)
        if name == "lambdas":
            bars = self._chart.panel(now.lambdas, self._move(step))
            return {"lambdas": replace(bars, pointer=self.pointer)}
        if name == "progress":
            objectives, violation = self._progress
            values = {"primal": now.primal, "dual": now.dual}
            return {
                "objectives": with_cursor(objectives, step, values),
                "violation": with_cursor(violation, step, {"violation": now.kkt_violation}),
            }
        return {}

    def data_panel(self, step: int) -> Panel:
        return self._view.panel(step)

    @property
    def course(self) -> Course:
        steps, _, dual, _ = self.trace.progress
        return Course(steps, self.trace.kernel_evaluations[steps], dual)

    def optimum(self) -> float:
        solution = solve(self.trace.problem, tol=min(1e-7, self.trace.tol))
        return max(solution.certificate.dual, float(self.trace.duals[-1]))

    def variables(self, step: int, rows: tuple[int, int]) -> tuple[int, int]:
        """The multipliers that a learner means by picking these two points."""
        if rows[0] == rows[1]:
            raise ValueError(f"A pair is two different points, but both are {rows[0]!r}.")
        trace, now = self.trace, self._step(step)
        pair = []
        for row in rows:
            variables = np.flatnonzero(trace.rows == row)
            if len(variables) == 0:
                raise ValueError(f"There is no point {row!r} in this problem.")
            # Of a point's two multipliers in regression: the one in use, or on the point's side.
            pull = -(trace.y * errors_of(trace, now))[variables]
            pair.append(int(variables[np.lexsort((pull, now.lambdas[variables]))[-1]]))
        return pair[0], pair[1]

    def branch(self, step: int, pair: tuple[int, int]) -> "SMOFilm":
        """The film in which this pair follows `step`, and the rule goes on from there."""
        machine, data = self._source
        return SMOFilm(machine, self.trace.branch(step, pair), data, self.panels)

    @cached_property
    def _progress(self) -> tuple[Panel, Panel]:
        return objectives_panel(self.trace), violation_panel(self.trace)

    def _move(self, step: int) -> Move | None:
        return Move.between(self.trace, self._step(step - 1), self._step(step)) if step else None

    def _standing(self, now: Step) -> Standing:
        trace, data = self.trace, self._data
        scores = now.scores[self._first]
        margins = data.y - scores if data.task == "regression" else trace.y * scores
        roles = np.where(
            now.lambdas == 0, NOT_SUPPORT, np.where(now.lambdas == trace.C, BOUNDED, FREE)
        )
        lambdas = np.bincount(self._row, now.lambdas).astype(float)
        roles = np.minimum(np.bincount(self._row, roles), BOUNDED).astype(int)
        unused = np.zeros(len(data))
        return Standing(margins, unused, unused > 0, lambdas, roles)

    def _moment(self, step: int) -> Moment:
        now = self._step(step)
        machine = replace(self._machine, expansion=self.trace.expansion(now))
        pair = {} if now.pair is None else dict(zip("ij", self._row[list(now.pair)], strict=True))
        violators = np.bincount(self._row, now.violators) > 0
        return Moment(machine if now.lambdas.any() else None, self._standing(now), pair, violators)

    def _facts(self, now: Step) -> list[Note]:
        facts = [Note("dual", number(now.dual, 6))]
        if self.trace.kernel.positive_semidefinite and np.isfinite(now.primal):
            facts.append(Note("primal", number(now.primal, 6)))
        bounded = np.count_nonzero((now.lambdas == self.trace.C) & (now.lambdas > 0))
        return [
            *facts,
            Note("KKT violation", number(now.kkt_violation)),
            Note("b", number(now.b)),
            Note("free", f"{np.count_nonzero(now.lambdas) - bounded:,}"),
            Note("bounded", f"{bounded:,}"),
        ]
