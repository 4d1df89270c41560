"""A fitted model, reduced to what a picture needs: its scores, anywhere, as fast as can be."""

from dataclasses import dataclass
from itertools import combinations
from typing import Any, Literal

import numpy as np
import pandas as pd
from sklearn import preprocessing, svm
from sklearn.base import is_classifier, is_outlier_detector, is_regressor
from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import check_is_fitted

from svmviz.arrays import Floats, Ints, dense
from svmviz.estimators import WestonWatkinsSVC, vote
from svmviz.kernels import Expansion, Grid, Linear, named_kernel
from svmviz.scenes.data import Task
from svmviz.scenes.plane import strips

# How to read the columns of scores: one signed score; one for each pair of classes; one for each
# class, trained against the rest or jointly; or 1 for the predicted class and 0 for the others.
Layout = Literal["signed", "ovo", "ovr", "joint", "labels"]

LIBSVM = (svm.SVC, svm.NuSVC, svm.SVR, svm.NuSVR, svm.OneClassSVM)
# These treat each column alone, so they map a grid to a grid.
SCALERS = (
    preprocessing.MaxAbsScaler,
    preprocessing.MinMaxScaler,
    preprocessing.PowerTransformer,
    preprocessing.QuantileTransformer,
    preprocessing.RobustScaler,
    preprocessing.StandardScaler,
)


@dataclass(frozen=True, eq=False)
class Machine:
    """The last estimator of a model, the `steps` that lead to it, and its kernel expansion."""

    estimator: Any
    steps: tuple[Any, ...]
    expansion: Expansion | None
    task: Task
    classes: np.ndarray
    layout: Layout

    @property
    def has_margins(self) -> bool:
        return self.task == "classes" and self.layout in ("signed", "ovo", "joint")

    @property
    def only_scales(self) -> bool:
        return all(isinstance(step, SCALERS) for step in self.steps)

    def transform(self, X: Floats) -> Any:
        """The user's features as the estimator sees them."""
        for step in self.steps:
            X = step.transform(_as_fitted(step, X))
        return X

    def call(self, method: str, X: Floats) -> np.ndarray:
        """One of the estimator's own methods, on the user's features."""
        return getattr(self.estimator, method)(_as_fitted(self.estimator, self.transform(X)))

    def scores(self, X: Floats) -> Floats:
        """The scores of these rows, shaped (outputs, rows)."""
        if self.expansion is not None:
            return self.expansion(dense(self.transform(X))).T
        if self.layout == "labels":
            return (self.classes[:, None] == self.call("predict", X)).astype(float)
        method = "predict" if self.task == "regression" else "decision_function"
        return self.call(method, X).reshape(1, -1)

    def field(self, grid: Grid) -> Floats:
        """The scores on a grid, shaped (outputs, rows of the grid, columns of the grid)."""
        if self.expansion is not None and self.only_scales:
            return self.expansion.on_grid(self._scaled(grid))
        blocks = [self.scores(strip.points()) for strip in strips(grid, max(len(grid.base), 40))]
        return np.hstack(blocks).reshape(-1, len(grid.ys), len(grid.xs))

    def leads(self, scores: Floats) -> Floats:
        """For each class, its score against its closest rival: y·f, were a point of that class."""
        count = len(self.classes)
        if self.layout == "signed":
            return np.concatenate([-scores, scores])
        if self.layout == "ovo":
            leads = np.full((count, *scores.shape[1:]), np.inf)
            for score, (a, b) in zip(scores, combinations(range(count), 2), strict=True):
                np.minimum(leads[a], score, out=leads[a])
                np.minimum(leads[b], -score, out=leads[b])
            return leads
        second, best = np.partition(scores, -2, axis=0)[-2:]
        return scores - np.where(scores == best, second, best)

    def winners(self, scores: Floats) -> Ints:
        """The place in `classes` of the class that the model predicts."""
        if self.layout == "signed":
            # These two give a score of exactly 0 to the first class, and libsvm to the second.
            is_strict = isinstance(self.estimator, svm.LinearSVC | WestonWatkinsSVC)
            return (scores[0] > 0 if is_strict else scores[0] >= 0).astype(np.intp)
        if self.layout == "ovo":
            break_ties = getattr(self.estimator, "break_ties", False)
            return vote(np.moveaxis(scores, 0, -1), len(self.classes), break_ties)
        return scores.argmax(axis=0)

    def _scaled(self, grid: Grid) -> Grid:
        if not self.steps:
            return grid
        across, up = grid.columns
        # The last row is the base; the others carry the grid's two rulers through the scalers.
        width, height = len(grid.xs), len(grid.ys)
        rulers = np.tile(grid.base, (max(width, height) + 1, 1))
        rulers[:width, across] = grid.xs
        if up is not None:
            rulers[:height, up] = grid.ys
        rulers = dense(self.transform(rulers))
        ys = grid.ys if up is None else rulers[:height, up].copy()
        return Grid(rulers[:width, across].copy(), ys, grid.columns, rulers[-1])


def read_model(model: Any) -> Machine:
    """Look through searches and pipelines to the fitted estimator inside."""
    check_is_fitted(model)
    *steps, estimator = unwrap(model)
    check_drawable(estimator)
    task = task_of(estimator)
    classes = np.asarray(estimator.classes_) if task == "classes" else np.empty(0)
    expansion = _expansion(estimator)
    layout: Layout
    if task != "classes":
        layout = "signed"
    elif expansion is None:
        layout = "signed" if isinstance(estimator, LIBSVM) and len(classes) == 2 else "labels"
    elif len(expansion.bias) == 1:
        layout = "signed"
    elif isinstance(estimator, svm.LinearSVC):
        layout = "ovr"
    else:
        layout = getattr(estimator, "score_layout", "ovo")
    return Machine(estimator, tuple(steps), expansion, task, classes, layout)


def unwrap(model: Any) -> list[Any]:
    """The chain of transformers that a model applies, and last its estimator."""
    if hasattr(model, "best_estimator_"):
        return unwrap(model.best_estimator_)
    if isinstance(model, FrozenEstimator):
        return unwrap(model.estimator)
    if not isinstance(model, Pipeline):
        return [model]
    # Resamplers, which some pipelines hold, act only while fitting.
    active = [step for _, step in model.steps[:-1] if hasattr(step, "transform")]
    return [part for step in [*active, model.steps[-1][1]] for part in unwrap(step)]


def check_drawable(estimator: Any) -> None:
    if getattr(estimator, "kernel", None) == "precomputed":
        raise ValueError("A precomputed kernel has no value between the points: nothing to draw.")


def task_of(model: Any) -> Task:
    """Whether a model tells classes apart, predicts a number or encloses its data."""
    if hasattr(model, "__sklearn_tags__"):
        if is_classifier(model):
            return "classes"
        if is_regressor(model):
            return "regression"
        if is_outlier_detector(model):
            return "novelty"
    raise ValueError(f"model must be a classifier, a regressor or an outlier detector: {model!r}")


def _as_fitted(step: Any, X: Any) -> Any:
    """scikit-learn wants column names exactly when it was fitted with them."""
    if hasattr(step, "feature_names_in_") and isinstance(X, np.ndarray):
        return pd.DataFrame(X, columns=step.feature_names_in_)
    return X


def _expansion(estimator: Any) -> Expansion | None:
    if hasattr(estimator, "expansion_"):
        return estimator.expansion_
    if isinstance(estimator, svm.LinearSVC):
        w = dense(estimator.coef_)
        return Expansion(Linear(), w, np.eye(len(w)), estimator.intercept_ + np.zeros(len(w)))
    if not isinstance(estimator, LIBSVM) or callable(estimator.kernel):
        return None
    # What gamma="scale" came to has no public name.
    kernel = named_kernel(
        estimator.kernel, gamma=estimator._gamma, degree=estimator.degree, coef0=estimator.coef0
    )
    coefficients = dense(estimator.dual_coef_)
    if len(coefficients) > 1:
        coefficients = _by_pair(coefficients, estimator.n_support_)
    points = dense(estimator.support_vectors_)
    return Expansion(kernel, points, coefficients.T.copy(), estimator.intercept_)


def _by_pair(dual_coef: Floats, counts: Ints) -> Floats:
    """Unpack libsvm's multiclass coefficients into one row for each pair of classes."""
    owners = np.repeat(np.arange(len(counts)), counts)
    return np.array(
        [
            dual_coef[b - 1] * (owners == a) + dual_coef[a] * (owners == b)
            for a, b in combinations(range(len(counts)), 2)
        ]
    )
