"""One model fitted at many settings: small multiples, and a map of cross-validated scores."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from numbers import Integral, Real
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import PowerNorm
from matplotlib.patches import Rectangle
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import Pipeline
from sklearn.utils.parallel import Parallel, delayed

from svmviz.kernels import KERNEL_NAMES
from svmviz.kernels.names import scale_gamma
from svmviz.plots.heat import heat_map
from svmviz.plots.layout import (
    Chart,
    Views,
    axes_or_new,
    new_figure,
    paint_row,
    shared_legend,
    with_smaller_markers,
)
from svmviz.plots.painter import LITERAL, theme_of
from svmviz.scenes.data import Column, Data, read_data
from svmviz.scenes.decision import fitted_panel
from svmviz.scenes.layers import DEFAULT_LAYERS, read_layers
from svmviz.scenes.machine import task_of, unwrap
from svmviz.scenes.marks import Panel
from svmviz.scenes.numbers import number, percent, power_of_ten
from svmviz.scenes.template import chain, read_template, with_params
from svmviz.scenes.validation import folds_of

Sweeps = dict[str, list[Any]]
_SYMBOLS = {"gamma": "γ", "epsilon": "ε", "nu": "ν"}
_MOST_PLOTS = 64


def plot_grid(
    X: Any,
    y: Any = None,
    *,
    model: Any = None,
    features: Sequence[Column] | None = None,
    layers: Iterable[str] = DEFAULT_LAYERS,
    resolution: int = 150,
    n_jobs: int | None = None,
    **params: Any,
) -> Views:
    """Draw a small decision picture for each setting of one or two parameters.

    Parameters
    ----------
    X, y : array or data frame, and labels
    model : estimator, optional
        An SVM, or a Pipeline or fitted search that ends in one. It is cloned. By default `SVC`.
    features : list of column names or positions, optional
        The columns to train on.
    layers, resolution
        As for `plot_decision`.
    n_jobs : int, optional
        How many fits joblib runs at once.
    **params
        The SVM's parameters. Give one or two as lists: the first runs across, the second down.
        With no list, C and gamma take three values each.

    Returns
    -------
    Views
        Its `table_` has each plot's setting, training score, support vectors and fitted model.

    Examples
    --------
    >>> import svmviz
    >>> views = svmviz.plot_grid(*svmviz.datasets.load("moons"), C=[0.1, 10], gamma=[0.1, 1, 10])
    >>> views.axes_.shape
    (3, 2)
    """
    layers = read_layers(layers)
    model, data, sweeps = _read_sweep(X, y, model, features, params, (-1, 1, 3), (-1, 0, 1))
    across, *down = sweeps.items()
    rows = [{name: value} for name, values in down for value in values] or [{}]
    settings = [{across[0]: value} | row for row in rows for value in across[1]]
    if len(settings) > _MOST_PLOTS:
        raise ValueError(
            f"plot_grid draws at most {_MOST_PLOTS} plots, but these lists make {len(settings)}. "
            "Shorten them, or use plot_validation_map."
        )
    cells = Parallel(n_jobs)(delayed(_cell)(model, s, data, layers, resolution) for s in settings)
    panels, records = zip(*cells, strict=True)

    count = len(panels)
    columns = len(across[1]) if down else math.ceil(count / math.ceil(count / 4))
    height = math.ceil(count / columns)
    figure = new_figure(max(70 + 250 * columns, 480), 85 + 238 * height)
    axes = figure.subplots(height, columns, sharex=True, sharey=True, squeeze=False)
    artists = paint_row(axes.ravel()[:count], panels)
    for k, ax in enumerate(axes.flat):
        ax.set_visible(k < count)
        is_lowest = k + columns >= count
        ax.tick_params(labelbottom=is_lowest, labelsize="small")
        ax.xaxis.label.set_visible(is_lowest)
        ax.yaxis.label.set_visible(k % columns == 0)
    shared_legend(axes[0, 0], panels)
    if data.X.shape[1] > 2:
        caption = f"Slices through {data.X.shape[1]} features, with the others at their medians"
        figure.suptitle(caption, fontsize="medium", **LITERAL)
    return Views(axes, figure, artists, pd.DataFrame(list(records)))


def plot_validation_map(
    X: Any,
    y: Any,
    *,
    model: Any = None,
    features: Sequence[Column] | None = None,
    cv: Any = 5,
    scoring: Any = None,
    n_jobs: int | None = None,
    ax: Axes | None = None,
    **params: Any,
) -> Chart:
    """Draw cross-validated scores over one or two parameters, and frame the best.

    Parameters
    ----------
    X, y, model, features, n_jobs, **params
        As for `plot_grid`. With no list, C and gamma run over powers of ten.
    cv : int or splitter
        A number of shuffled, seeded folds, or anything that `GridSearchCV` takes.
    scoring : str or callable, optional
        As for `GridSearchCV`. By default accuracy, or R² for regression.
    ax : matplotlib Axes, optional

    Returns
    -------
    Chart
        Its `table_` holds the mean scores.

    Examples
    --------
    >>> import svmviz
    >>> X, y = svmviz.datasets.load("circles")
    >>> svmviz.plot_validation_map(X, y, C=[1, 10], gamma=[0.001, 1]).table_.shape
    (2, 2)
    """
    model, data, sweeps = _read_sweep(X, y, model, features, params, range(-2, 5), range(-2, 3))
    if data.task == "novelty":
        raise ValueError("A one-class model has no labels to be scored against.")
    model = model if isinstance(model, Pipeline) else Pipeline([("svm", model)])
    (_, across), *down = sweeps.items()
    last = model.steps[-1][0]
    rows = [{f"{last}__{name}": [value]} for name, values in down for value in values] or [{}]
    # A grid for each row keeps the results in reading order.
    grids = [row | {f"{last}__{next(iter(sweeps))}": across} for row in rows]
    folds = folds_of(data, int(cv)) if isinstance(cv, Integral) else cv
    search = GridSearchCV(
        model, grids, scoring=scoring, cv=folds, n_jobs=n_jobs, refit=False, error_score="raise"
    )
    scores = search.fit(data.table(), data.y).cv_results_["mean_test_score"].reshape(len(rows), -1)
    labels = [
        pd.Index([_written(value) for value in values], name=_SYMBOLS.get(name, name))
        for name, values in sweeps.items()
    ]
    table = pd.DataFrame(scores, labels[1] if down else [""], labels[0])

    usual = "accuracy" if data.task == "classes" else "R²"
    measure = getattr(scoring, "__name__", "score") if callable(scoring) else scoring or usual
    texts = np.vectorize(lambda s: f"{s:.3f}".replace("-", "−") if abs(s) < 10 else number(s, 3))
    # Cubing spends the colour on the differences among good settings.
    worst = max(scores.min(), 0.0) if scores.max() > 0 else scores.min()
    norm = PowerNorm(3, worst, scores.max(), clip=True)
    ax = axes_or_new(ax, max(130 + 62 * len(across), 330), 90 + 46 * len(rows))
    chart = heat_map(ax, table, texts(scores), norm, f"Cross-validated {measure}")
    ax.invert_yaxis()
    row, column = divmod(int(np.nanargmax(scores)), len(across))
    frame = Rectangle((column, row), 1, 1, fill=False, lw=2, ec=theme_of(ax)["ink"], clip_on=False)
    chart.artists_["best"] = ax.add_patch(frame)
    return chart


def _read_sweep(
    X: Any,
    y: Any,
    model: Any,
    features: Sequence[Column] | None,
    params: Mapping[str, Any],
    C_powers: Sequence[int],
    gamma_powers: Sequence[int],
) -> tuple[Any, Data, Sweeps]:
    """The template with its fixed parameters, the data, and the lists to sweep."""
    lists = list | tuple | range | np.ndarray | pd.Series
    sweeps = {name: list(value) for name, value in params.items() if isinstance(value, lists)}
    steps, estimator = read_template(model, {k: v for k, v in params.items() if k not in sweeps})
    data = read_data(X, y, task_of(estimator), features)
    if not sweeps:
        free = estimator.get_params().keys() - params.keys()
        if "C" in free:
            sweeps["C"] = [10.0**power for power in C_powers]
        if "gamma" in free and "gamma" in KERNEL_NAMES.get(getattr(estimator, "kernel", ""), ()):
            seen = (
                chain(steps[:-1], steps[-1]).fit_transform(data.table(), data.y)
                if steps
                else data.X
            )
            usual = round(math.log10(scale_gamma(seen)))
            sweeps["gamma"] = [10.0 ** (usual + power) for power in gamma_powers]
    if not 1 <= len(sweeps) <= 2 or not all(sweeps.values()):
        raise ValueError(
            f"Give one or two parameters as lists of values, such as C=[1, 10]; got {sweeps}."
        )
    return chain(steps, estimator), data, sweeps


def _cell(
    model: Any, setting: dict[str, Any], data: Data, layers: frozenset[str], resolution: int
) -> tuple[Panel, dict[str, Any]]:
    """One fit and its picture, which a worker can make without matplotlib."""
    X, y = data.table(), pd.Series(data.y, name=data.target_name)
    fitted = with_params(model, setting).fit(X, y)
    panel = fitted_panel(fitted, X, y, None, layers, resolution)
    record, facts = dict(setting), []
    if data.task != "novelty":
        score = record["score"] = fitted.score(X, y)
        facts.append(
            f"{percent(score)} right" if data.task == "classes" else f"R² {number(score, 2)}"
        )
    if (support := getattr(unwrap(fitted)[-1], "support_", None)) is not None:
        record["support vectors"] = len(support)
        facts.append(f"{len(support):,} SVs")
    names = ", ".join(f"{_SYMBOLS.get(k, k)} = {_written(v)}" for k, v in setting.items())
    title = f"{names}\n{', '.join(facts)}"
    return replace(with_smaller_markers(panel, 0.62), title=title), record | {"model": fitted}


def _written(value: Any) -> str:
    if isinstance(value, bool) or not isinstance(value, Real):
        return getattr(value, "formula", None) or getattr(value, "__name__", None) or str(value)
    power = math.log10(value) if 0 < float(value) < math.inf else 0.5
    return power_of_ten(round(power)) if abs(power - round(power)) < 1e-9 else number(float(value))
