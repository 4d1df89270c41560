"""The explorer: sliders and editable points over a model that is refitted as they move."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import ipywidgets
import numpy as np

from svmviz.scenes.lab.picture import Look, fitted_scene, plane_for, unfitted_scene
from svmviz.scenes.lab.problem import Fit, Problem
from svmviz.scenes.lab.source import source_code
from svmviz.scenes.layers import LAYERS
from svmviz.scenes.marks import Paths, Scene
from svmviz.scenes.plane import Plane
from svmviz.widgets.app import App
from svmviz.widgets.arrangement import OFFERED, action_controls, arrange
from svmviz.widgets.canvas import Request
from svmviz.widgets.controls import close_all, set_shown, switch
from svmviz.widgets.data_controls import DataControls
from svmviz.widgets.editor import Editor
from svmviz.widgets.jobs import Runner
from svmviz.widgets.parameters import Parameters
from svmviz.widgets.player import Player
from svmviz.widgets.validation_map import ValidationMap


class Explorer(App):
    """A live SVM on editable points. Made by `explore`.

    A change flows one way: the points and the data controls make a `Problem`; that and the
    parameters make a `Fit`; that and the layers make the scene.
    """

    def __init__(
        self,
        start: Problem,
        estimator: Any,
        layers: frozenset[str],
        shown: Iterable[str] | None,
    ) -> None:
        super().__init__()
        self._problem = start
        self._plane: Plane | None = None
        self._pinned: Paths | None = None
        self._fitted: tuple[Fit, dict[str, Any]] | None = None
        self._opener = Runner(self.canvas.say)
        self.validation_map: ValidationMap | None = None
        self.player: Player | None = None
        with self._starting():
            self._parameters = Parameters(estimator, OFFERED, self.controls)
            self._data_controls = DataControls(start.sheet, start.standardize, self.controls)
            self._data_controls.match(start.sheet, start.columns)
            self._editor = Editor(start.sheet, self.controls)
            self.controls |= {name: switch(label, name in layers) for name, label in LAYERS.items()}
            set_shown(self.controls["errors"], start.data.task != "regression")
            self.controls |= action_controls(estimator, start.data.task)
            self._slots = arrange(self, shown)
            self._connect()
            self._pose(is_new=True)

    @property
    def model(self) -> Any:
        """The model for the current controls: a Pipeline when scaling or projecting."""
        self._runner.finish()
        if self._problem.hint or self._fitted is None:
            raise ValueError(f"There is no model yet. {self._problem.hint}")
        return self._fitted[0].model

    @property
    def X(self) -> Any:
        """A copy of the training points, with the columns that `model` takes."""
        return self._problem.data.rows(self._problem.training_rows).table()

    @property
    def y(self) -> np.ndarray:
        """A copy of the training points' labels or targets."""
        return self._problem.data.y[self._problem.training_rows]

    @property
    def held_out(self) -> tuple[Any, np.ndarray]:
        """The held-out points, as (X, y)."""
        data = self._problem.data.rows(self._problem.sheet.held_out)
        return data.table(), data.y

    def code(self) -> str:
        """Python source that rebuilds this explorer, with any points placed by hand."""
        return source_code(self._problem, self._parameters.estimator(), self._look().layers)

    def step_through(self) -> Player:
        """A player of SMO, or of the model's own solver, on exactly this problem."""
        problem, estimator = self._problem, self._parameters.estimator()
        if problem.hint:
            raise ValueError(f"There is nothing to step through yet. {problem.hint}")
        if getattr(estimator, "solver", None) == "interior_point":
            estimator.solver = "smo"
        return Player(problem.shown.rows(problem.training_rows), problem.later_steps, estimator)

    def close(self) -> None:
        if self.comm is not None:
            self._opener.cancel()
            if self.validation_map:
                self.validation_map.stop()
        super().close()

    def _connect(self) -> None:
        history = self._editor.history
        self._on(self._parameters.names, self._refit)
        self._on([*LAYERS, "tool"], self._refit)
        self._on(["dataset", "size", "noise"], self._load)
        self._on(["held_out"], self._pose)
        self._on(["x_column", "y_column", "standardize"], lambda: self._pose(is_new=True))
        for name, action in (
            ("undo", history.undo),
            ("redo", history.redo),
            ("clear", self._editor.clear),
        ):
            self._on([name], action)
            self._on([name], self._pose)
        self._on(["pin"], self._pin)
        self._on(["map"], self._toggle_map)
        self._on(["steps"], self._toggle_player)
        self._on(["code"], self._show_code)

    def _on_request(self, request: Request) -> None:
        self._editor.apply(request, self._problem)
        self._pose()

    def _load(self) -> None:
        history = self._editor.history
        old, new = history.sheet, self._data_controls.new_sheet(history.sheet)
        # Sliding the size leaves no trail to undo, but edits are never lost.
        history.record(new, amend=old.source.name == new.source.name and not old.is_edited)
        self._pose()

    def _pose(self, is_new: bool = False) -> None:
        """Make the problem anew. If it is another, and not just edited, start the view over."""
        history, share = self._editor.history, self.controls["held_out"].value
        if history.sheet.source.held_out != share:  # a setting, which undo leaves alone
            history.sheet = history.sheet.split(share)
        old, sheet = self._problem, history.sheet
        is_new = is_new or sheet.origin is not old.sheet.origin
        with self._quietly():
            self._data_controls.match(sheet)
            if is_new or sheet is not old.sheet:
                columns = self._data_controls.columns()
                standardize = self.controls["standardize"].value
                self._problem = Problem(sheet, columns, standardize, old.steps)
            if is_new:
                self._start_over(old)
            self._editor.show_history()
        self._plane = plane_for(self._problem, self._plane)
        self._refit()

    def _start_over(self, old: Problem) -> None:
        problem = self._problem
        self._editor.offer_classes(problem.data)
        self._parameters.offer_weights(problem.data.classes)
        self._parameters.follow(problem.gamma)
        # Standardising alone keeps the axes, and with them a boundary that was pinned to compare.
        same_axes = problem.columns is not None and problem.columns == old.columns
        if not same_axes or problem.sheet.origin is not old.sheet.origin:
            self._plane, self._editor.probe = None, None
        if not same_axes or problem.sheet.source.name != old.sheet.source.name:
            self._pinned, self.controls["pin"].value = None, False

    def _look(self) -> Look:
        assert self._plane is not None
        layers = frozenset(name for name in LAYERS if self.controls[name].value)
        probe = self._editor.probe if self._editor.pointer == "probe" else None
        return Look(self._plane, layers, self._editor.pointer, self._pinned, probe)

    def _refit(self) -> None:
        """Fit, unless only the look has changed, and show the result."""
        self._parameters.show_those_in_use()
        problem, values, look = self._problem, self._parameters.values(), self._look()
        estimator, fitted = self._parameters.estimator(), self._fitted
        is_known = fitted is not None and fitted[0].problem is problem and fitted[1] == values

        def work() -> tuple[Fit | None, Scene]:
            if problem.hint:
                return None, unfitted_scene(problem, look, None)
            # A fit that stopped short is made again, so that its warning stays on show.
            reuse = fitted and is_known and getattr(fitted[0].machine.estimator, "converged_", True)
            fit = fitted[0] if fitted and reuse else Fit.of(problem, estimator)
            return fit, fitted_scene(fit, look)

        def deliver(result: tuple[Fit | None, Scene]) -> None:
            fit, scene = result
            self.canvas.show(scene)
            self._fitted = None if fit is None else (fit, values)

        def meanwhile() -> None:
            """The last good picture stays, but under the points as they now are."""
            if fitted is None or fitted[0].problem is not problem:
                self.canvas.show(unfitted_scene(problem, look, self.canvas.scene))

        self._runner.submit(work, deliver, meanwhile)
        if self.validation_map and self.controls["map"].value:
            self.validation_map.follow(problem, self._parameters)
        if self.controls["code"].value:
            self._show_code()

    def _pin(self) -> None:
        scene, self._pinned = self.canvas.scene, None
        boundary = scene.panels["data"].marks.get("boundary") if scene else None
        if self.controls["pin"].value and isinstance(boundary, Paths):
            self._pinned = replace(boundary, stroke="accent", width=1.8, label="pinned")
        self._refit()

    def _toggle_map(self) -> None:
        if self.validation_map is None:
            self.validation_map = ValidationMap(self._runner, self._set_parameters)
            self._slots["map"].children = [self.validation_map.canvas]
        self.validation_map.stop()
        set_shown(self._slots["map"], self.controls["map"].value)
        self._refit()

    def _set_parameters(self, values: dict[str, Any]) -> None:
        with self._quietly():
            for name, value in (values | {"hard_margin": False}).items():
                if name in self.controls:
                    self.controls[name].value = value
        self._refit()

    def _toggle_player(self) -> None:
        def place(player: Player | None) -> None:
            old, self.player = self.player, player
            self._slots["steps"].children = [player] if player else []
            close_all([old] if old else [])

        self._opener.cancel()
        place(None)
        if self.controls["steps"].value:
            self._opener.submit(self.step_through, place, status="Recording the steps…")

    def _show_code(self) -> None:
        slot = self._slots["code"]
        if not slot.children:
            slot.children = [ipywidgets.Textarea(rows=12, layout={"width": "99%"})]
        set_shown(slot, self.controls["code"].value)
        if self.controls["code"].value:
            slot.children[0].value = self.code()
