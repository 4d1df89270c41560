"""A table of numbers as a seaborn heat map, in the colours of the axes' theme."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap, Normalize, to_rgb

from svmviz.plots.folding import extent, folded_tick
from svmviz.plots.layout import Chart
from svmviz.plots.painter import LITERAL, theme_of
from svmviz.scenes.style import class_colour


def heat_map(
    ax: Axes, table: pd.DataFrame, texts: np.ndarray, norm: Normalize, title: str
) -> Chart:
    """Each cell shows its text, so no colour bar is needed. `texts` is shaped like `table`."""
    import seaborn as sns  # only here, as it takes longer to import than most plots take to draw

    theme = theme_of(ax)
    paper, green = np.array(to_rgb(theme["paper"])), np.array(to_rgb(class_colour(2)))
    # Never so deep that the theme's ink is hard to read on it.
    ends = [paper + share * (green - paper) for share in (0.05, 0.78)]
    size = float(np.clip(130 / max(table.shape), 5, 11))
    sns.heatmap(
        table.to_numpy(),
        ax=ax,
        cmap=LinearSegmentedColormap.from_list("svmviz", ends),
        norm=norm,
        annot=texts,
        fmt="",
        annot_kws={"color": theme["ink"], "size": size},
        linewidths=1,
        linecolor=theme["paper"],
        cbar=False,
        xticklabels=False,
        yticklabels=False,
    )
    for axis, index in ((ax.xaxis, table.columns), (ax.yaxis, table.index)):
        axis.set_ticks(np.arange(len(index)) + 0.5, list(map(folded_tick, index)), **LITERAL)
        axis.set_label_text(index.name or "", **LITERAL)
    if extent(*map(folded_tick, table.columns))[0] * len(table.columns) > 54:
        for label in ax.get_xticklabels():
            label.set(rotation=40, ha="right", rotation_mode="anchor")
    ax.tick_params(length=0)
    ax.set_title(title, fontsize="medium", **LITERAL)
    return Chart(ax, ax.get_figure(root=True), {"cells": ax.collections[-1]}, table_=table)  # type: ignore[arg-type]
