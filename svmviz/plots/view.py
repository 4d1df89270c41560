"""What a plotting function returns, and how a single panel gets its figure."""

import math
from dataclasses import dataclass

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.legend import Legend

from svmviz.plots.folding import extent, folded_tick, label_room
from svmviz.plots.painter import Painter
from svmviz.scenes.marks import Panel, legend_entries


@dataclass(eq=False)
class View:
    """A drawn plot.

    Attributes
    ----------
    ax_ : matplotlib Axes
    figure_ : matplotlib Figure
    artists_ : dict
        The artists by name, such as "boundary", "margins", "free" and "points 0".
    legend_ : matplotlib Legend or None
    """

    ax_: Axes
    figure_: Figure
    artists_: dict[str, Artist]
    legend_: Legend | None = None

    def __repr__(self) -> str:
        return "<svmviz.View>"


def show_panel(panel: Panel, ax: Axes | None = None, legend: bool = True) -> View:
    """Paint a panel on `ax`, or on a new pyplot figure with the legend beside it."""
    placement = {"loc": _emptiest_corner(panel), "frameon": True, "fontsize": "x-small"}
    entries = legend_entries(panel) if legend else []
    columns = math.ceil(len(entries) / 16)
    if ax is None:
        longest = max((len(mark.label) for mark in entries), default=0)
        ax = _new_axes(panel, legend_width=columns * (50 + 8 * longest))
        placement = {"loc": "upper left", "bbox_to_anchor": (1.01, 1), "borderaxespad": 0}
    painter = Painter(ax)
    painter.frame(panel)
    painter.paint(panel)
    drawn = painter.legend(panel, ncols=columns, **placement) if entries else None
    return View(ax, ax.get_figure(root=True), painter.artists, drawn)  # type: ignore[arg-type]


def _emptiest_corner(panel: Panel) -> str:
    """matplotlib's own choice would count the regions' outlines as things to keep clear of."""
    xy = np.vstack([np.empty((0, 2)), *(m.xy for m in panel.marks.values() if hasattr(m, "xy"))])
    across, up = panel.x.fraction(xy[:, 0]), panel.y.fraction(xy[:, 1])
    covered = {
        f"{level} {side}": np.count_nonzero(near_level & near_side)
        for level, near_level in (("upper", up > 0.6), ("lower", up < 0.4))
        for side, near_side in (("right", across > 0.7), ("left", across < 0.3))
    }
    return min(covered, key=covered.__getitem__)


def _new_axes(panel: Panel, legend_width: int) -> Axes:
    """Margins are set by hand: a layout engine would take longer than the whole picture."""
    import matplotlib.pyplot as plt  # only here, as importing it chooses a back end

    widest_tick, _ = extent(*(folded_tick(text) for _, text in panel.ticks[1]))
    below, beside = label_room(panel)
    left, bottom, top = 44 + 9 * max(widest_tick, 4) + beside, 56 + below, 34
    width = left + panel.size[0] + legend_width + 20
    height = bottom + panel.size[1] + top
    figure = plt.figure(figsize=(width / 100, height / 100), layout="none")
    margins = {"left": left / width, "right": (left + panel.size[0]) / width}
    return figure.subplots(
        gridspec_kw=margins | {"bottom": bottom / height, "top": 1 - top / height}
    )
