"""A model's surface over a plane: regions, boundary and margins, or a curve and its tube."""

from collections.abc import Collection
from dataclasses import dataclass, field

import numpy as np
from scipy.ndimage import uniform_filter

from svmviz.arrays import Floats
from svmviz.kernels import Grid
from svmviz.scenes.contours import Contours, pin
from svmviz.scenes.data import Data
from svmviz.scenes.machine import Machine
from svmviz.scenes.marks import Image, Marks, Paths, Polygons
from svmviz.scenes.plane import Plane
from svmviz.scenes.shading import class_shading, value_shading
from svmviz.scenes.style import DASHED, class_colour

REGION_OPACITY = 0.24


@dataclass(eq=False)
class Surface:
    """Areas and lines in the plane. `margins` holds each class's margin, by the class's code."""

    areas: Marks = field(default_factory=dict)
    boundary: list[Floats] = field(default_factory=list)
    margins: dict[int, list[Floats]] = field(default_factory=dict)
    names: tuple[str, str] = ("boundary", "margin")

    @property
    def marks(self) -> Marks:
        marks = dict(self.areas)
        if self.margins:
            lines = [line for lines in self.margins.values() for line in lines]
            marks["margins"] = Paths(
                lines, width=1.1, dash=DASHED, opacity=0.8, label=self.names[1]
            )
        marks["boundary"] = Paths(self.boundary, width=2.0, label=self.names[0])
        return marks


def surface_of(
    machine: Machine,
    data: Data,
    plane: Plane,
    layers: Collection[str],
    resolution: int,
    on_margin: Data | None = None,
) -> Surface:
    """Evaluate a model over a plane. `on_margin` holds points that its margins pass through."""
    grid = plane.grid(resolution)
    scores = machine.field(grid)
    if not np.isfinite(scores).all():
        raise ValueError("The model's scores overflow in this view. Standardise the features.")
    if data.task == "regression":
        return _regression(machine, data, grid, scores[0], layers)
    ys = grid.ys
    if len(ys) == 1:  # one feature: the regions are upright stripes
        ys, scores = np.array([plane.y.low, plane.y.high]), np.repeat(scores, 2, axis=1)
    if data.task == "novelty":
        return _enclosure(grid.xs, ys, scores[0], layers)

    codes = np.searchsorted(data.classes, machine.classes).tolist()
    leads = _signed_leads(machine, scores)
    if on_margin is not None and machine.has_margins and not plane.is_slice:
        places = plane.place(on_margin)
        for lead, code in zip(leads, codes, strict=True):
            pin(lead, grid.xs, ys, places[on_margin.codes == code], 1.0)
    surface = _regions(machine, grid.xs, ys, leads, codes, layers)
    if "shading" in layers and (image := class_shading(machine, grid, leads, codes)) is not None:
        surface.areas = {"shading": Image(image)}
    return surface


def _signed_leads(machine: Machine, scores: Floats) -> Floats:
    """For each class, a smooth field that is positive exactly where that class is predicted."""
    leads = machine.leads(scores)
    if machine.layout == "signed":
        # Where f is exactly zero the first class is predicted, and there is no boundary to draw.
        leads[0][leads[0] == 0] = 1e-300
        return leads
    if machine.layout == "labels":  # no scores to interpolate: round off the grid's staircase
        leads = uniform_filter(leads, size=(1, 3, 3), mode="nearest")
    won = machine.winners(scores) == np.arange(len(leads))[:, None, None]
    # A class that wins only on a tie-break is inside its margin, however far behind a rival.
    return np.where(won, np.where(leads > 0, leads, np.clip(-leads, 1e-9, 0.5)), -np.abs(leads))


def _regions(
    machine: Machine,
    xs: Floats,
    ys: Floats,
    leads: Floats,
    codes: list[int],
    layers: Collection[str],
) -> Surface:
    surface = Surface()
    for place, (lead, code) in enumerate(zip(leads, codes, strict=True)):
        contours = Contours(xs, ys, lead)
        region = contours.between(0, np.inf)
        surface.areas[f"region {code}"] = Polygons(region, class_colour(code), REGION_OPACITY)
        if place > 0:  # every border of the first class is another's too
            surface.boundary += contours.lines(0)
        if machine.has_margins:
            surface.margins[code] = contours.lines(1)
    if machine.has_margins and "band" in layers:
        band = Contours(xs, ys, leads.max(axis=0)).between(-np.inf, 1)
        surface.areas["band"] = Polygons(band, "paper", 0.6)
    return surface


def _enclosure(xs: Floats, ys: Floats, scores: Floats, layers: Collection[str]) -> Surface:
    contours = Contours(xs, ys, scores)
    areas: Marks = {"region 0": Polygons(contours.between(0, np.inf), class_colour(0), 0.2)}
    if "shading" in layers:
        areas = {"shading": Image(value_shading(-scores, -np.abs(scores).max(), 0.0))}
    return Surface(areas, contours.lines(0))


def _regression(
    machine: Machine, data: Data, grid: Grid, values: Floats, layers: Collection[str]
) -> Surface:
    if len(grid.ys) > 1:
        low, high = float(data.y.min()), float(data.y.max())
        contours = Contours(grid.xs, grid.ys, values)
        levels = np.linspace(low, high, 6)[1:-1]
        areas: Marks = {"shading": Image(value_shading(values, low, (low + high) / 2))}
        lines = [line for level in levels for line in contours.lines(level)]
        return Surface(areas, lines, names=("level curve of f", ""))
    curve = np.column_stack([grid.xs, values[0]])
    surface = Surface(boundary=[curve], names=("f(x)", "ε tube"))
    if (epsilon := getattr(machine.estimator, "epsilon", None)) is not None:
        above, below = curve + np.array([0, epsilon]), curve - np.array([0, epsilon])
        surface.margins = {0: [above, below]}
        if "band" in layers:
            surface.areas["band"] = Polygons(
                [np.vstack([above, below[::-1]])], class_colour(0), 0.2
            )
    return surface
