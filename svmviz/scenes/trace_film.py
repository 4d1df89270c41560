"""What the films of Pegasos and the core vector machine share."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import replace
from functools import lru_cache
from typing import Any, ClassVar

import numpy as np

from svmviz.arrays import Bools, Floats, Ints
from svmviz.scenes.data import Data
from svmviz.scenes.layers import chosen
from svmviz.scenes.machine import Machine
from svmviz.scenes.marks import Marks, Note, Panel, Points, Scene
from svmviz.scenes.standing import FREE, NOT_SUPPORT, Standing, details
from svmviz.scenes.training import Moment, TrainingView


def unlabelled(marks: Marks) -> Marks:
    """The marks, for a panel whose neighbour already has them in its legend."""
    return {name: replace(mark, label="") for name, mark in marks.items()}


class ReplayFilm(ABC):
    """A trace of two classes, shown over the `data` that its `machine` was fitted on."""

    PANELS: ClassVar[tuple[str, ...]]

    def __init__(
        self, machine: Machine, trace: Any, data: Data, panels: Iterable[str] | None = None
    ) -> None:
        self.panels = self.PANELS if panels is None else chosen("panels", panels, self.PANELS)
        if not set(self.panels) - {"narration"}:
            pictures = list(self.PANELS[:-1])
            raise ValueError(f"panels must hold a picture: one or more of {pictures}.")
        self.trace, self._data = trace, data.rows(trace.rows)
        classes = data.classes[np.unique(self._data.codes)]
        self._machine = replace(machine, classes=classes, layout="signed")
        self._step = lru_cache(maxsize=4)(trace.__getitem__)
        self._view = TrainingView(self._data, trace.rows, self._moment, len(trace) - 1)

    def __len__(self) -> int:
        return len(self.trace)

    def scene(self, step: int) -> Scene:
        # The step before comes first: a trace goes forward more cheaply than back.
        before, now = self._step(max(step - 1, 0)), self._step(step)
        panels: dict[str, Panel] = {}
        for name in (name for name in self.PANELS[:-1] if name in self.panels):
            panels |= (
                {name: self.data_panel(step)} if name == "data" else self._panels(name, before, now)
            )
        columns = details(self._data, self._standing(now), self.trace.rows)
        del columns["role"]
        if "narration" not in self.panels:
            return Scene(panels, details=columns)
        notes = self._narrate(before, now)
        return Scene(panels, facts=self._facts(now), notes=notes, details=columns)

    @abstractmethod
    def data_panel(self, step: int) -> Panel: ...

    @abstractmethod
    def _panels(self, name: str, before: Any, now: Any) -> dict[str, Panel]:
        """The panels that one entry of `PANELS` stands for."""

    @abstractmethod
    def _facts(self, now: Any) -> list[Note]: ...

    @abstractmethod
    def _narrate(self, before: Any, now: Any) -> list[Note]: ...

    def _standing(self, now: Any) -> Standing:
        margins, roles = self.trace.y * now.scores, np.where(now.lambdas > 0, FREE, NOT_SUPPORT)
        return Standing(margins, np.maximum(1 - margins, 0.0), margins <= 0, now.lambdas, roles)

    def _moment(self, step: int) -> Moment:
        now = self._step(step)
        machine = replace(self._machine, expansion=self.trace.expansion(now))
        return Moment(machine if now.lambdas.any() else None, self._standing(now), {})

    def _markers(self, panel: Panel, which: Ints | Bools) -> tuple[Floats, Floats]:
        """Where some of the trace's points are drawn in a panel, and how large."""
        xy, sizes = np.empty((len(self._data), 2)), np.empty(len(self._data))
        for mark in panel.marks.values():
            if isinstance(mark, Points) and mark.ids is not None:
                places = np.searchsorted(self.trace.rows, mark.ids)
                xy[places], sizes[places] = mark.xy, mark.size
        return xy[which], sizes[which]

    def _spotlight(self, panel: Panel, which: Ints, label: str) -> Points:
        """Rings round the points that a step worked on."""
        xy, sizes = self._markers(panel, which)
        room, width = (9, 2.6) if len(which) <= 4 else (4, 1.2)
        return Points(xy, None, "accent", size=1.3 * sizes + room, width=width, label=label)
