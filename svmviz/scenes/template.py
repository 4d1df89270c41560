"""The unfitted model that a widget or an animation trains."""

from collections.abc import Mapping, Sequence
from typing import Any

from sklearn.base import clone
from sklearn.pipeline import make_pipeline

from svmviz.estimators import SVC
from svmviz.scenes.machine import check_drawable, task_of, unwrap


def read_template(model: Any, params: Mapping[str, Any]) -> tuple[list[Any], Any]:
    """Fresh copies of a model's leading steps, and of its estimator with `params` set."""
    *steps, estimator = unwrap(SVC() if model is None else model)
    task_of(estimator)
    estimator = clone(estimator).set_params(**params)
    check_drawable(estimator)
    return [clone(step) for step in steps], estimator


def chain(steps: Sequence[Any], estimator: Any) -> Any:
    """The estimator alone, or a Pipeline if there are steps before it."""
    return make_pipeline(*steps, estimator) if steps else estimator


def fit_steps(steps: Sequence[Any], X: Any, y: Any) -> Any:
    """Fit the leading steps in place, and return the X that they hand to the estimator."""
    for step in steps:
        X = step.fit_transform(X, y)
    return X


def with_params(model: Any, params: Mapping[str, Any]) -> Any:
    """An unfitted copy of a model, with these parameters set on its last step."""
    return chain(*read_template(model, params))
