"""Several solvers on one timeline, with their distance from the optimum."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from svmviz.notation import number
from svmviz.scenes.axis import Axis
from svmviz.scenes.charts import curve, log_axis
from svmviz.scenes.film import Timeline
from svmviz.scenes.marks import Mark, Marks, Note, Panel, Paths, Points, Scene, segment
from svmviz.scenes.style import DASHED, DOTTED, class_colour
from svmviz.scenes.trace_film import TraceFilm

# Distances below this are lost in the accuracy of the optimum itself.
_CLOSEST = 1e-8
_CHART_SIZE = (440, 200)


class Race:
    """A film of runs side by side. One that has finished keeps its last picture."""

    def __init__(self, runs: Mapping[str, TraceFilm]) -> None:
        self._runs = dict(runs)
        self._courses = {name: run.course for name, run in runs.items()}
        self._distances = {}
        for name, run in runs.items():
            best = run.optimum()
            distances = np.abs(self._courses[name].objective - best) / (abs(best) or 1.0)
            self._distances[name] = np.maximum(distances, _CLOSEST)
        finishes = np.zeros(len(self), dtype=bool)
        finishes[[len(run) - 1 for run in runs.values()]] = True
        moved = np.zeros(len(self), dtype=bool)
        for run in runs.values():
            moved[: len(run)] |= (run.timeline.flags & 1).astype(bool)
        self.timeline = Timeline.of(moved, {"Next finish": finishes})
        self._charts = {
            "steps": self._chart(0, "steps"),
            "work": self._chart(1, "kernel evaluations"),
        }

    def __len__(self) -> int:
        return max(len(run) for run in self._runs.values())

    def scene(self, step: int) -> Scene:
        across = len(self._runs) if len(self._runs) <= 5 else 4
        width = min(1020 // across - 22, 380)
        panels, facts = {}, []
        for place, (name, run) in enumerate(self._runs.items()):
            reached = min(step, len(run) - 1)
            panel = run.data_panel(reached)
            marks = {
                key: _in_miniature(mark, width / panel.size[0]) for key, mark in panel.marks.items()
            }
            title = f"{name}: {reached:,} steps" if reached == len(run) - 1 else name
            x, y = (replace(axis, label="", ticks=()) for axis in (panel.x, panel.y))
            size = (width, width * 3 // 4)
            panels[f"run {place}"] = replace(panel, x=x, y=y, marks=marks, title=title, size=size)
            distance = number(self._place(name, reached, 0)[0, 1], 2)
            facts.append(Note(name, f"{distance} off"))
        for cost, (key, chart) in enumerate(self._charts.items()):
            panels[key] = replace(chart, marks={**chart.marks, **self._cursor(chart, step, cost)})
        return Scene(panels, facts=facts)

    def _chart(self, cost: int, label: str) -> Panel:
        """Distance against a column of the courses: 0 for steps, 1 for kernel evaluations."""
        distances = np.concatenate(list(self._distances.values()))
        spent = np.concatenate([course[cost] for course in self._courses.values()])
        first = float(spent[spent > 0].min(initial=max(spent.max(), 1)))
        x = Axis(first / 1.5, 1.5 * max(float(spent.max()), 10 * first), label, log=True)
        y = log_axis(distances, float(distances.min()), "relative distance")
        marks: Marks = {}
        for place, (name, course) in enumerate(self._courses.items()):
            line = curve(np.maximum(course[cost], x.low), self._distances[name], y)
            dash = ((), DASHED, DOTTED)[place % 3]
            marks[f"run {place}"] = Paths([line], _colour(place), 2.0, dash, label=name)
        title = f"Distance from the optimum, by {label}"
        return Panel(
            x,
            y,
            marks,
            title,
            title,
            _CHART_SIZE,
            pointer="none" if cost else "seek",
            starts_row=not cost,
        )

    def _cursor(self, chart: Panel, step: int, cost: int) -> Marks:
        marks: Marks = {}
        if cost == 0:
            at = max(step, chart.x.low)
            marks["cursor"] = Paths([segment((at, chart.y.low), (at, chart.y.high))], "accent", 1.6)
        for place, (name, run) in enumerate(self._runs.items()):
            dot = np.maximum(self._place(name, min(step, len(run) - 1), cost), [chart.x.low, 0])
            marks[f"now {place}"] = Points(dot, _colour(place), "paper", size=10)
        return marks

    def _place(self, name: str, step: int, cost: int) -> np.ndarray:
        """Where a run is on its curve, which is straight between samples."""
        course = self._courses[name]
        spent = np.interp(step, course.steps, course[cost])
        distance = np.exp(np.interp(step, course.steps, np.log(self._distances[name])))
        return np.array([[spent, distance]])


def _in_miniature(mark: Mark, scale: float) -> Mark:
    """A mark for a smaller panel with no legend."""
    if isinstance(mark, Points):
        return replace(mark, label="", size=mark.size * min(scale, 1.0) ** 0.7)
    return replace(mark, label="")


def _colour(place: int) -> str:
    """The first two colours are left to the classes."""
    return class_colour((2, 3, 6, 5, 4, 7, 8, 9)[place % 8])
