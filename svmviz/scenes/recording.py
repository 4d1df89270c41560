"""From the user's data and an unfitted model to the film of its training."""

from collections.abc import Iterable, Sequence
from typing import Any

from svmviz import datasets
from svmviz.scenes.data import Column, Data, Task, check_live_rows, read_data
from svmviz.scenes.film import Run
from svmviz.scenes.machine import read_model
from svmviz.scenes.smo.film import SMOFilm
from svmviz.scenes.template import chain, with_params


def read_or_sample(X: Any, y: Any, task: Task, features: Sequence[Column] | None) -> Data:
    """The user's data or, given none, few enough points to follow one by one."""
    if X is None and y is None:
        X, y = datasets.load("wave" if task == "regression" else "moons", n=40)
    data = read_data(X, y, task, features)
    check_live_rows(len(data))
    return data


def record(data: Data, steps: Sequence[Any], estimator: Any) -> Any:
    """Fit a copy of the model, keeping every step."""
    if "record" not in estimator.get_params():
        name = f"{type(estimator).__module__.split('.')[0]}'s {type(estimator).__name__}"
        raise ValueError(f"{name} cannot record its steps. Use svmviz.SVC or one of its kin.")
    return with_params(chain(steps, estimator), {"record": True}).fit(data.table(), data.y)


def recorded_pairs(model: Any) -> list[tuple[Any, Any]]:
    """The pairs of classes that have a trace of their own, if there is more than one."""
    pairs = list(getattr(read_model(model).estimator, "traces_", ()))
    return pairs if len(pairs) > 1 else []


def film_of(
    model: Any,
    data: Data,
    classes: Sequence[Any] | None = None,
    panels: Iterable[str] | None = None,
) -> Run:
    """The film of a model that was fitted on `data` with ``record=True``."""
    machine = read_model(model)
    traces = getattr(machine.estimator, "traces_", {})
    if not traces and not hasattr(machine.estimator, "trace_"):
        raise ValueError("This model kept no steps. Fit it with record=True.")
    if classes is None:
        trace = next(iter(traces.values())) if traces else machine.estimator.trace_
    elif (pair := tuple(sorted(classes))) in traces:
        trace = traces[pair]
    else:
        raise ValueError(f"classes must be two of {data.classes.tolist()}, but is {classes!r}.")
    return SMOFilm(machine, trace, data, panels)
