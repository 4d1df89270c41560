"""Step through a solver's run in a notebook."""

from collections.abc import Iterable, Sequence
from itertools import combinations
from typing import Any

import numpy as np

from svmviz.kernels.names import scale_gamma
from svmviz.scenes.data import Column, Data
from svmviz.scenes.film import Film
from svmviz.scenes.machine import task_of
from svmviz.scenes.recording import film_of, read_or_sample, record
from svmviz.scenes.smo.film import SMOFilm
from svmviz.scenes.template import chain, fit_steps, read_template
from svmviz.widgets.canvas import Request
from svmviz.widgets.controls import box, menu
from svmviz.widgets.parameters import Parameters
from svmviz.widgets.projector import Projector

_OFFERED = ("kernel", "C", "gamma", "degree", "coef0", "epsilon", "nu", "selection")


class Player(Projector):
    """One solver's run, with controls that record it again. Made by `step_through`."""

    def __init__(
        self,
        data: Data,
        steps: Sequence[Any],
        estimator: Any,
        classes: Sequence[Any] | None = None,
        panels: Iterable[str] | None = None,
    ) -> None:
        super().__init__()
        self._data, self._steps = data, steps
        self._panels = panels if panels is None or isinstance(panels, str) else list(panels)
        self._model: Any = None
        self._recorded_with: dict[str, Any] | None = None
        with self._starting():
            self._parameters = Parameters(estimator, _OFFERED, self.controls)
            copies, _ = read_template(chain(steps, estimator), {})
            X = fit_steps(copies, data.table(), data.y)
            self._parameters.follow(lambda rule: scale_gamma(X, rule))
            self._add_class_menu(classes)
            self.children = [box("strip", self.controls.values()), self.canvas]
            self._on(self.controls, self._record)
            self._record()

    @property
    def model(self) -> Any:
        """The model for the current controls, fitted with ``record=True``."""
        self._runner.finish()
        return self._model

    def choose(self, i: int, j: int) -> None:
        """Take the next step on points i and j, as two clicks do. The rule goes on from there."""
        self._choose(self.step, (i, j))
        self._runner.finish()

    def _choose(self, step: int, pair: tuple[int, int]) -> None:
        film = self.film
        if not isinstance(film, SMOFilm):
            raise ValueError("Only SMO works on pairs of points.")
        variables = film.variables(step, pair)
        self._runner.submit(
            lambda: film.branch(step, variables), lambda branch: self._load(branch, step + 1)
        )

    def _add_class_menu(self, classes: Sequence[Any] | None) -> None:
        labels = np.unique(self._data.y).tolist() if self._data.task == "classes" else []
        pairs = list(combinations(labels, 2))
        if classes is not None and tuple(sorted(classes)) not in pairs:
            raise ValueError(f"classes must be two of {labels}, but is {classes!r}.")
        if len(pairs) > 1:
            options = [(f"{a} against {b}", (a, b)) for a, b in pairs]
            self.controls["classes"] = menu("classes", options, tuple(sorted(classes or pairs[0])))

    def _record(self) -> None:
        self._parameters.show_those_in_use()
        values, estimator = self._parameters.values(), self._parameters.estimator()
        pair = self.controls["classes"].value if "classes" in self.controls else None
        # Another pair of classes needs no new fit: every pair was recorded.
        known = self._model if values == self._recorded_with else None

        def work() -> tuple[Any, Film]:
            model = record(self._data, self._steps, estimator) if known is None else known
            return model, film_of(model, self._data, pair, self._panels)

        def deliver(result: tuple[Any, Film]) -> None:
            model, film = result
            step, last = self.canvas.step, len(film) - 1
            was_at_end = self._reel is not None and 0 < step == len(self._reel[1]) - 1
            self._load(film, last if was_at_end else min(step, last))
            self._model, self._recorded_with = model, values

        self._runner.submit(work, deliver, status="Recording… these steps are the old ones.")

    def _on_request(self, request: Request) -> bytes | None:
        if request["type"] == "frames":
            return super()._on_request(request)
        self._choose(request["step"], tuple(request["pair"]))
        return None


def step_through(
    X: Any = None,
    y: Any = None,
    *,
    model: Any = None,
    features: Sequence[Column] | None = None,
    classes: Sequence[Any] | None = None,
    panels: Iterable[str] | None = None,
    **params: Any,
) -> Player:
    """Watch a solver take its steps, one by one, with each step's numbers.

    Parameters
    ----------
    X, y : array or data frame, and labels
        At most 20,000 rows. By default, 40 points in two moons.
    model : estimator, optional
        An unfitted svmviz estimator, or a Pipeline that ends in one. By default `SVC`.
    features : list of column names or positions, optional
        The columns to train on. With more than two, each point's y·f is shown in place of a plane.
    classes : two labels, optional
        With more than two classes, the pair to start on.
    panels : list of str, optional
        For SMO, any of "data", "box", "lambdas", "progress" and "narration".
    **params
        The model's parameters, such as ``kernel``, ``C`` and ``selection``.

    Examples
    --------
    >>> player = step_through(kernel="linear", C=10)
    >>> player.step = 3
    >>> player.scene().notes[0].label
    'Choose'
    """
    steps, estimator = read_template(model, params)
    data = read_or_sample(X, y, task_of(estimator), features)
    return Player(data, steps, estimator, classes, panels)
