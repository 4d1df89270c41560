"""Probabilities from an SVM: how they are fitted, how true they are, and where they lie."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.patheffects import withStroke
from sklearn.calibration import CalibratedClassifierCV

from svmviz.arrays import Bools, Floats
from svmviz.plots.layout import Views, axes_or_new, new_figure, paint_row, shared_legend
from svmviz.plots.painter import LITERAL, theme_of
from svmviz.plots.scores import judged
from svmviz.plots.view import View, show_panel
from svmviz.scenes.axis import Axis
from svmviz.scenes.contours import Contours
from svmviz.scenes.data import Column
from svmviz.scenes.decision import data_for, fitted_panel, plane_columns
from svmviz.scenes.machine import read_model, unwrap
from svmviz.scenes.marks import Marks, Panel, Paths, Points, segment
from svmviz.scenes.numbers import number
from svmviz.scenes.plane import Plane
from svmviz.scenes.shading import tint
from svmviz.scenes.style import DOTTED, class_colour, class_shape, marker_size

_CALIBRATE = "Wrap the SVM in scikit-learn's CalibratedClassifierCV, and fit that."
_LEVELS = (0.75, 0.95)


def plot_calibration(model: Any, X: Any, y: Any, *, bins: int = 10) -> Views:
    """Draw the sigmoid that turns f into a probability, beside a reliability curve.

    Parameters
    ----------
    model : fitted CalibratedClassifierCV
        With the sigmoid or the isotonic method. An ensemble has a curve for each fold. With more
        than two classes, each is shown against the rest.
    X, y
        Points to judge it on, which should not be its training data.
    bins : int
        The reliability curve cuts 0 to 1 into this many equal parts. A larger marker stands for
        more points.

    Returns
    -------
    Views
        Its `table_` has, for each class and bin, the mean probability, the share that truly is of
        that class, and the number of points.

    Examples
    --------
    >>> import svmviz
    >>> X, y = svmviz.datasets.load("overlapping", n=600)
    >>> model = CalibratedClassifierCV(svmviz.SVC(), ensemble=False).fit(X[:300], y[:300])
    >>> int(svmviz.plot_calibration(model, X[300:], y[300:]).table_["points"].sum())
    300
    """
    *steps, calibrated = unwrap(model)
    if not isinstance(calibrated, CalibratedClassifierCV):
        raise ValueError(f"This model is not calibrated. {_CALIBRATE}")
    if calibrated.method not in ("sigmoid", "isotonic"):
        raise ValueError(f"method={calibrated.method!r} fits no curve to f. Use 'sigmoid'.")
    if calibrated.estimator is not None and not hasattr(calibrated.estimator, "decision_function"):
        raise ValueError("The calibrated estimator must have a decision_function, as an SVM does.")
    if not isinstance(bins, int | np.integer) or bins < 1:
        raise ValueError(f"bins must be a whole number of at least 1, but is {bins!r}.")
    classes, truth, _ = judged(model, X, y)
    probabilities = model.predict_proba(X)
    for step in steps:
        X = step.transform(X)
    codes = [1] if len(classes) == 2 else list(range(len(classes)))
    tables = {classes[k]: _binned(probabilities[:, k], truth == k, bins) for k in codes}
    brier = np.mean([(probabilities[:, k] - (truth == k)) ** 2 for k in codes])
    panels = [
        _sigmoid_panel(calibrated, X, truth, classes, codes),
        _reliability_panel(dict(zip(codes, tables.values(), strict=True)), classes, float(brier)),
    ]
    figure = new_figure(900, 400)
    axes = figure.subplots(1, 2, width_ratios=[4, 3])
    artists = paint_row(axes, panels)
    shared_legend(axes[0], panels)
    return Views(axes, figure, artists, pd.concat(tables, names=["class", "bin"]))


def plot_probability(
    model: Any,
    X: Any,
    y: Any,
    *,
    ax: Axes | None = None,
    plane: Sequence[Column] | None = None,
    resolution: int = 200,
) -> View:
    """Shade the plane by the probability of the likeliest class, with a key and level curves.

    The model is any fitted classifier that gives probabilities in place of margins, such as a
    ``CalibratedClassifierCV``. The other parameters are those of `plot_decision`.

    Examples
    --------
    >>> import svmviz
    >>> X, y = svmviz.datasets.load("moons")
    >>> view = svmviz.plot_probability(CalibratedClassifierCV(svmviz.SVC()).fit(X, y), X, y)
    """
    machine = read_model(model)
    if machine.layout != "labels" or not hasattr(machine.estimator, "predict_proba"):
        raise ValueError(f"This model gives scores, not probabilities. {_CALIBRATE}")
    panel = fitted_panel(model, X, y, plane, ["shading"], resolution)
    data = data_for(machine, X, y)
    grid = Plane.around(data, plane_columns(plane, data)).grid(resolution)
    fields = machine.call("predict_proba", grid.points()).T.reshape(-1, *grid.shape)
    if len(grid.ys) > 1:  # probabilities place the boundary more finely than labels do
        leads = machine.leads(fields)[1:]
        lines = [line for lead in leads for line in Contours(grid.xs, grid.ys, lead).lines(0)]
        boundary = Paths(lines, width=2.0, label="boundary")
        panel = replace(panel, marks={**panel.marks, "boundary": boundary})
    is_new, count = ax is None, len(machine.classes)
    ax = axes_or_new(ax, 650 + (0 if count == 2 else 16 * count), 480)
    view = show_panel(panel, ax, legend=not is_new)
    if is_new:
        shared_legend(ax, [panel])
    likeliest = fields.max(axis=0)
    levels = [level for level in _LEVELS if likeliest.min() < level < likeliest.max()]
    if levels and len(grid.ys) > 1:
        style: dict[str, Any] = {"colors": theme_of(ax)["ink"], "linewidths": 0.6, "zorder": 1.1}
        curves = view.artists_["levels"] = ax.contour(grid.xs, grid.ys, likeliest, levels, **style)
        for label in ax.clabel(curves, fmt=lambda level: f"{level:.0%}", fontsize="small"):
            label.set(path_effects=[withStroke(linewidth=2, foreground=theme_of(ax)["paper"])])
    view.artists_["key"] = _key(ax, machine.classes)
    return view


def _key(ax: Axes, classes: np.ndarray) -> Axes:
    """A strip for each class, in the very colours of the shading."""
    count = len(classes)
    key = ax.inset_axes((1.03, 0, min(0.035 * count, 0.25), 1))
    depth = np.tile(np.linspace(0, 1, 128)[:, None], count)
    extent = (-0.5, count - 0.5, 1 / count, 1)
    strips = tint(np.tile(np.arange(count), (128, 1)), depth)
    key.imshow(strips, extent=extent, origin="lower", aspect="auto", interpolation="nearest")
    names = [str(label) for label in classes]
    if max(map(len, names)) > 12:  # no room: the legend tells which colour is which
        names = [""] * count
    key.set_xticks(range(count), names, rotation=90 * (max(map(len, names)) > 1), **LITERAL)
    key.yaxis.set(ticks_position="right", label_position="right", major_formatter="{x:.0%}")
    key.set_ylabel("probability of the likeliest class")
    key.grid(False)
    return key


def _binned(probabilities: Floats, happened: Bools, bins: int) -> pd.DataFrame:
    places = np.searchsorted(np.linspace(0, 1, bins + 1)[1:-1], probabilities)
    groups = pd.DataFrame({"predicted": probabilities, "observed": happened}).groupby(places)
    return groups.mean().assign(points=groups.size())


def _sigmoid_panel(
    calibrated: Any, X: Any, truth: np.ndarray, classes: list[Any], codes: list[int]
) -> Panel:
    members = calibrated.calibrated_classifiers_
    scores = np.mean([member.estimator.decision_function(X) for member in members], axis=0)
    scores = scores.reshape(len(truth), -1)
    x = Axis.around(scores.ravel(), "f" if len(members) == 1 else "f, averaged over the folds")
    fs = np.linspace(x.low, x.high, 300)
    marks: Marks = {}
    for column, code in enumerate(codes):
        curves = [np.column_stack([fs, m.calibrators[column].predict(fs)]) for m in members]
        colour, width = "ink" if len(codes) == 1 else class_colour(code), 2.2 / len(members) ** 0.4
        marks[f"curve {code}"] = Paths(curves, colour, width)
    title = f"The fitted {'sigmoid' if calibrated.method == 'sigmoid' else 'isotonic curve'}"
    title += "s" * (len(members) * len(codes) > 1)
    if len(codes) > 1:
        return Panel(x, Axis(-0.04, 1.04, "probability, before normalising"), marks, title)
    # The points lie at 0 and at 1, scattered a little so that their density shows.
    heights = truth + (2 * truth - 1) * np.random.default_rng(0).uniform(0.02, 0.09, len(truth))
    for code, label in enumerate(classes):
        xy, size = (
            np.column_stack([scores, heights])[truth == code],
            np.full(len(truth), 0.8 * marker_size(len(truth))),
        )
        marks[f"points {code}"] = Points(
            xy,
            class_colour(code),
            None,
            class_shape(code),
            size[: len(xy)],
            opacity=0.6,
            label=str(label),
        )
    if len(members) == 1 and calibrated.method == "sigmoid":
        slope, shift = -members[0].calibrators[0].a_, -members[0].calibrators[0].b_
        title += f": σ({number(slope, 3)} f {'−' if shift < 0 else '+'} {number(abs(shift), 3)})"
    return Panel(x, Axis(-0.12, 1.12, f"probability of {classes[1]}"), marks, title)


def _reliability_panel(tables: dict[int, pd.DataFrame], classes: list[Any], brier: float) -> Panel:
    marks: Marks = {"ideal": Paths([segment((0, 0), (1, 1))], "muted", 1.3, DOTTED, label="ideal")}
    most = max(table["points"].max() for table in tables.values())
    for code, table in tables.items():
        xy, colour = table[["predicted", "observed"]].to_numpy(), class_colour(code)
        sizes = 5 + 11 * np.sqrt(table["points"].to_numpy() / most)
        marks[f"curve {code}"] = Paths([xy], colour, 1.6)
        marks[f"bins {code}"] = Points(
            xy, colour, "paper", class_shape(code), sizes, label=str(classes[code])
        )
    x = Axis(-0.04, 1.04, "predicted probability")
    title = f"Reliability: Brier score {number(brier, 3)}"
    return Panel(x, Axis(-0.04, 1.04, "observed share"), marks, title)
