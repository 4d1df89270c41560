"""Plots that report their numbers, and figures of several panels."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine

from svmviz.plots.folding import LINE, extent
from svmviz.plots.painter import Painter
from svmviz.plots.view import View
from svmviz.scenes.marks import Marks, Panel, Points, legend_entries


@dataclass(eq=False, repr=False, kw_only=True)
class Chart(View):
    """A `View` with the numbers that it shows, as the data frame `table_`."""

    table_: pd.DataFrame


@dataclass(eq=False)
class Views:
    """A figure of several plots.

    Attributes
    ----------
    axes_ : array of matplotlib Axes
    figure_ : matplotlib Figure
    artists_ : list of dict
        Each plot's artists by name, in reading order.
    table_ : data frame
        The numbers that the figure shows.
    """

    axes_: np.ndarray
    figure_: Figure
    artists_: list[dict[str, Any]]
    table_: pd.DataFrame

    def __repr__(self) -> str:
        return "<svmviz.Views>"


def new_figure(width: float, height: float) -> Figure:
    """A pyplot figure of so many pixels, which makes room for whatever its labels need."""
    import matplotlib.pyplot as plt  # only here, as importing it chooses a back end

    layout = ConstrainedLayoutEngine(w_pad=0.07, h_pad=0.07)
    return plt.figure(figsize=(width / 100, height / 100), layout=layout)


def axes_or_new(ax: Axes | None, width: float, height: float) -> Axes:
    return new_figure(width, height).subplots() if ax is None else ax


def paint_row(axes: Iterable[Axes], panels: Sequence[Panel], legends: bool = False) -> list[Any]:
    """Paint each panel on its axes, with a legend under it if asked. Return their artists."""
    artists = []
    for ax, panel in zip(axes, panels, strict=True):
        painter = Painter(ax)
        painter.frame(panel)
        painter.paint(panel)
        if panel.keep_shape:
            ax.set_box_aspect(panel.size[1] / panel.size[0])
        if legends:
            _, tick_lines = extent(*(label.get_text() for label in ax.get_xticklabels()))
            drop = 0.17 + 0.08 * (tick_lines - 1 + ax.get_xlabel().count("\n"))
            place = {"loc": "upper center", "bbox_to_anchor": (0.5, -drop)}
            painter.legend(panel, ncols=_legend_columns(panel, panel.size[0] + 40), **place)
        artists.append(painter.artists)
    return artists


def with_smaller_markers(panel: Panel, share: float) -> Panel:
    """For a plot that is drawn at less than its natural size."""
    marks = {
        name: replace(mark, size=share * mark.size, width=share * mark.width)
        for name, mark in panel.marks.items()
        if isinstance(mark, Points)
    }
    return replace(panel, marks={**panel.marks, **marks})


def shared_legend(ax: Axes, panels: Sequence[Panel]) -> None:
    """One legend under the figure of `ax`, with each label of these panels once."""
    marks: Marks = {mark.label: mark for panel in panels for mark in legend_entries(panel)}
    everything = Panel(panels[0].x, panels[0].y, marks)
    columns = _legend_columns(everything, 100 * ax.figure.bbox.width / ax.figure.dpi)
    Painter(ax).legend(everything, ax.figure, loc="outside lower center", ncols=columns)
    # The figure grows by what long or many names take, so that the plots keep their size.
    figure: Any = ax.figure
    below, beside = ax.get_xlabel().count("\n"), ax.get_ylabel().count("\n")
    taller = 21 * (-(-len(marks) // columns) - 1) + LINE * below
    figure.set_size_inches(figure.get_size_inches() + np.array([LINE * beside, taller]) / 100)


def _legend_columns(panel: Panel, width: float) -> int:
    widths = [44 + 7.5 * len(mark.label) for mark in legend_entries(panel)] or [width]
    return len(widths) if sum(widths) <= width else max(1, int(width // max(widths)))
