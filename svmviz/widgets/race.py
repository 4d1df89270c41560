"""Race solvers against each other in a notebook."""

from collections.abc import Mapping, Sequence
from typing import Any

from svmviz.estimators import SVC
from svmviz.scenes.data import Column, Data, as_frame
from svmviz.scenes.machine import task_of
from svmviz.scenes.race import Race
from svmviz.scenes.recording import film_of, read_or_sample, record
from svmviz.scenes.template import read_template
from svmviz.solvers import RULES
from svmviz.widgets.projector import Projector

_MOST_WORK = 500_000_000


class RacePlayer(Projector):
    """Several runs on one timeline. Made by `race`; `models` holds each one, fitted."""

    def __init__(
        self, data: Data, templates: Mapping[str, Any], classes: Sequence[Any] | None
    ) -> None:
        super().__init__()
        self.models: dict[str, Any] = {}

        def work() -> Race:
            for name, template in templates.items():
                self.models[name] = record(data, *template)
            return Race(
                {name: film_of(model, data, classes) for name, model in self.models.items()}
            )

        with self._starting():
            self._runner.submit(work, lambda film: self._load(film, 0))


def race(
    X: Any = None,
    y: Any = None,
    *,
    models: Mapping[str, Any] | None = None,
    features: Sequence[Column] | None = None,
    classes: Sequence[Any] | None = None,
    **params: Any,
) -> RacePlayer:
    """Run several solvers or selection rules side by side.

    Each is measured against the optimum of its own problem, by steps and by kernel evaluations.

    Parameters
    ----------
    X, y, features, classes
        As for `step_through`.
    models : dict, optional
        Unfitted estimators by name. By default, `SVC` under each of its five rules, which
        are stopped after 5·10⁸/n steps.
    **params
        Parameters to set on every model.

    Examples
    --------
    >>> from svmviz import SVC
    >>> contest = race(models={"greedy": SVC(), "Platt": SVC(selection="platt", random_state=0)})
    >>> contest.models["greedy"].n_iter_[0] < contest.models["Platt"].n_iter_[0]
    np.True_
    """
    if models is None:
        # A step costs time in proportion to n, and on many rows the blind rules need millions.
        limit = -1 if X is None else _MOST_WORK // max(len(as_frame(X)), 100)
        models = {
            rule.replace("_", " "): SVC(selection=rule, max_iter=limit, random_state=0)
            for rule in RULES
        }
    if not isinstance(models, Mapping) or not models:
        raise ValueError(f"models must be a dict of estimators by name, but is {models!r}.")
    templates = {str(name): read_template(model, params) for name, model in models.items()}
    tasks = {task_of(estimator) for _, estimator in templates.values()}
    if len(tasks) > 1:
        raise ValueError(f"The models must be of one kind, but these are for {sorted(tasks)}.")
    return RacePlayer(read_or_sample(X, y, tasks.pop(), features), templates, classes)
