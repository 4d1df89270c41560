"""A model's support vectors: against the KKT conditions, and as pictures."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from sklearn.svm import NuSVR

from svmviz.arrays import Floats
from svmviz.estimators import CoreVectorSVC
from svmviz.plots.layout import Chart, axes_or_new
from svmviz.plots.painter import LITERAL, Painter
from svmviz.plots.view import show_panel
from svmviz.scenes.axis import Axis
from svmviz.scenes.data import Data
from svmviz.scenes.decision import data_for, past_steps, training_rows
from svmviz.scenes.machine import Machine, read_model
from svmviz.scenes.marks import Marks, Panel, Paths, Text, rectangle, segment
from svmviz.scenes.numbers import number
from svmviz.scenes.points import data_marks
from svmviz.scenes.standing import (
    BOUNDED,
    FREE,
    NOT_SUPPORT,
    ROLES,
    Standing,
    margin_name,
    measure,
    support_of,
)
from svmviz.scenes.style import marker_size

# More bounds than this come from sample weights, and their lines would hide the points.
_MOST_BOUNDS = 10


def plot_kkt(model: Any, X: Any, y: Any = None, *, ax: Axes | None = None) -> Chart:
    """Draw each point's λ against its y·f. At the optimum they all lie on one staircase.

    With more than two classes a point shows its largest λ and its smallest y·f. The squared
    slack of `CoreVectorSVC` makes the stair a ramp.

    Parameters
    ----------
    model : fitted SVM
        Or a Pipeline or fitted search that ends in one.
    X, y
        The data that it was fitted on.
    ax : matplotlib Axes, optional

    Returns
    -------
    Chart
        Its `table_` has each row's λ, y·f and role.

    Examples
    --------
    >>> import svmviz
    >>> X, y = [[0], [1], [3]], [0, 0, 1]
    >>> model = svmviz.SVC(kernel="linear").fit(X, y)
    >>> svmviz.plot_kkt(model, X, y).table_["λ"].round(3).tolist()
    [0.0, 0.5, 0.5]
    """
    machine, data, standing = _trained(*past_steps(read_model(model), X), y)
    epsilon = getattr(machine.estimator, "epsilon", 0.0)
    if isinstance(machine.estimator, NuSVR) and (standing.roles == FREE).any():
        # It finds its own ε, and keeps no record of it.
        epsilon = float(np.median(np.abs(standing.margins[standing.roles == FREE])))
    knees = {"classes": [1.0], "regression": [-epsilon, epsilon], "novelty": [0.0]}[data.task]
    x = Axis.around(np.append(standing.margins, [*knees, 0.0]), margin_name(data))
    top = float(standing.lambdas.max()) or 1.0
    up = Axis(-0.08 * top, 1.16 * top, "λ")
    is_squared = isinstance(machine.estimator, CoreVectorSVC)
    stairs = _ramps(machine.estimator, x) if is_squared else _staircase(standing, knees, x, up)
    marks: Marks = {"allowed": Paths(stairs, "rule", 7.0, label="KKT holds")}
    xy = np.column_stack([standing.margins, standing.lambdas])
    marks |= data_marks(data, xy, np.full(len(data), marker_size(len(data))))
    counts = np.bincount(standing.roles, minlength=3)
    free_at = (1 + standing.margins.min()) / 2 if is_squared else knees[-1]
    rest_at = 0.0 if data.task == "regression" else (knees[-1] + x.high) / 2
    for role, at, words, align, offset in (
        (NOT_SUPPORT, (rest_at, 0), "with λ = 0", "center", (0, 17)),
        (FREE, (free_at, top / 2), "free", "left", (14, 6)),
        (BOUNDED, (knees[0], top), "bounded", "center", (0, 17)),
    ):
        if counts[role]:
            marks[ROLES[role]] = Text(at, f"{counts[role]:,} {words}", "ink", align, offset)  # type: ignore[arg-type]
    panel = Panel(x, up, marks, "The KKT conditions", size=(500, 310))
    return Chart(**vars(show_panel(panel, ax)), table_=_table(data, standing))


def plot_support_images(
    model: Any,
    X: Any,
    y: Any = None,
    *,
    shape: Sequence[int] | None = None,
    per_class: int = 10,
    ax: Axes | None = None,
) -> Chart:
    """Draw each class's support vectors as pictures, the largest λ first.

    Parameters
    ----------
    model, X, y, ax
        As for `plot_kkt`. Each row of `X` holds the pixels of one picture.
    shape : (height, width) or (height, width, 3), optional
        By default the pictures are square and grey.
    per_class : int
        The most pictures in each class's row.

    Returns
    -------
    Chart
        Its `table_` has the rows of `X` that are shown, in reading order.

    Examples
    --------
    >>> import svmviz
    >>> X, y = svmviz.datasets.load("digits")
    >>> model = svmviz.SVC(gamma=0.001).fit(X, y)
    >>> len(svmviz.plot_support_images(model, X, y, per_class=4).table_)
    40
    """
    if not isinstance(per_class, int | np.integer) or per_class < 1:
        raise ValueError(f"per_class must be a whole number of at least 1, but is {per_class!r}.")
    _, data, standing = _trained(read_model(model), X, y)
    pictures = _pictures(data.X, shape)
    # Of those that share the largest λ, the one with the most slack comes first.
    order = np.lexsort((-standing.slack, -standing.lambdas))[: np.count_nonzero(standing.lambdas)]
    names = [str(label) for label in data.classes] or [""]
    groups = [order[data.codes[order] == code] for code in range(len(names))]
    columns, tall = min(per_class, max(map(len, groups))), pictures.shape[1] / pictures.shape[2]
    pitch = 0.84 * tall + 0.44

    ax = axes_or_new(ax, max(120 + 58 * columns, 420), 80 + 58 * pitch * len(groups))
    painter = Painter(ax)
    greys = LinearSegmentedColormap.from_list("ink", [painter.theme[n] for n in ("paper", "ink")])
    marks: Marks = {}
    frames: dict[int, list[Floats]] = {FREE: [], BOUNDED: []}
    images = {}
    for code, rows in enumerate(groups):
        for column, row in enumerate(rows[:columns].tolist()):
            top = -code * pitch - 0.06
            box = (column + 0.08, column + 0.92, top - 0.84 * tall, top)
            images[f"image {row}"] = ax.imshow(
                pictures[row], greys, vmin=0, vmax=1, extent=box, origin="upper"
            )
            frames[standing.roles[row]].append(rectangle(*box))
            caption = number(standing.lambdas[row], 3)
            marks[f"λ {row}"] = Text((column + 0.5, box[2] - 0.17), caption, size=11, halo=False)
    marks["bounded"] = Paths(frames[BOUNDED], "muted", 0.8, label="bounded SV")
    marks["free"] = Paths(frames[FREE], "ink", 1.9, label="free SV")
    ticks = tuple(
        (-code * pitch - 0.06 - 0.42 * tall, f"{name}\n{len(rows):,} SVs".strip())
        for code, (name, rows) in enumerate(zip(names, groups, strict=True))
    )
    x, up = Axis(0, columns, ticks=()), Axis(-pitch * len(groups), 0, ticks=ticks)
    panel = Panel(x, up, marks)
    painter.frame(panel)
    painter.paint(panel)
    ax.set_title("Support vectors, each over its λ", loc="left", fontsize="medium", **LITERAL)
    ax.spines[:].set_visible(False)
    ax.tick_params(length=0)
    legend = painter.legend(panel, loc="upper center", bbox_to_anchor=(0.5, 0), ncols=2)
    shown = _table(data, standing).iloc[np.concatenate([rows[:columns] for rows in groups])]
    return Chart(ax, ax.get_figure(root=True), painter.artists | images, legend, table_=shown)  # type: ignore[arg-type]


def _trained(machine: Machine, X: Any, y: Any) -> tuple[Machine, Data, Standing]:
    support = support_of(machine)
    if support is None or len(support.rows) == 0:
        raise ValueError(
            f"This {type(machine.estimator).__name__} has no support vectors to show. "
            'For a linear machine that keeps them, use SVC(kernel="linear").'
        )
    data = data_for(machine, X, y)
    rows = training_rows(machine, data)
    if rows is None:
        raise ValueError("X must be the data that the model was fitted on, in the same order.")
    return machine, data, measure(machine, data, rows)


def _table(data: Data, standing: Standing) -> pd.DataFrame:
    roles = np.array(ROLES)[standing.roles]
    return pd.DataFrame({"λ": standing.lambdas, margin_name(data): standing.margins, "role": roles})


def _staircase(standing: Standing, knees: list[float], x: Axis, up: Axis) -> list[Floats]:
    """λ = 0 on the safe side of a knee, any λ at it, and λ at its bound on the other side."""
    bounds = np.unique(standing.lambdas[standing.roles == BOUNDED])
    top = standing.lambdas.max() if len(bounds) else up.high
    outer = [x.low, x.high][: len(knees)]
    floor = (knees[0], knees[1] if len(knees) == 2 else x.high)
    lines = [segment((floor[0], 0), (floor[1], 0))]
    for knee, edge in zip(knees, outer, strict=True):
        lines.append(segment((knee, 0), (knee, top)))
        if len(bounds) <= _MOST_BOUNDS:
            lines += [segment((edge, bound), (knee, bound)) for bound in bounds]
    return lines


def _ramps(model: CoreVectorSVC, x: Axis) -> list[Floats]:
    """With squared slack λ has no bound: it is C times the slack."""
    slopes = np.unique(model.C * model.class_weight_)
    return [np.array([(x.low, slope * (1 - x.low)), (1, 0), (x.high, 0)]) for slope in slopes]


def _pictures(X: Floats, shape: Sequence[int] | None) -> Floats:
    """The rows as pictures, on one scale from 0 to 1."""
    pixels = X.shape[1]
    shape = (math.isqrt(pixels),) * 2 if shape is None else tuple(shape)
    if math.prod(shape) != pixels or not (len(shape) == 2 or shape[2:] == (3,)):
        raise ValueError(
            f"Rows of {pixels} features are not pictures of shape {shape}. "
            "Give shape=(height, width), or (height, width, 3) for colour."
        )
    return ((X - X.min()) / (np.ptp(X) or 1.0)).reshape(-1, *shape)
