"""Where each point stands under a fitted model: its multiplier, role, margin and slack."""

from dataclasses import dataclass, replace

import numpy as np
from sklearn import svm

from svmviz.arrays import Bools, Floats, Ints, dense
from svmviz.scenes.data import Data
from svmviz.scenes.machine import LIBSVM, Machine
from svmviz.scenes.marks import Categories, Details

ROLES = ("not a support vector", "free support vector", "bounded support vector", "held out")
NOT_SUPPORT, FREE, BOUNDED, HELD_OUT = range(4)


@dataclass(frozen=True, eq=False)
class Standing:
    """One entry for each row.

    `margins` is y·f for classes, y − f for regression and f for novelty. `slack` is how far that
    falls short of what training asks. `wrong` marks errors, or outliers.
    """

    margins: Floats
    slack: Floats
    wrong: Bools
    lambdas: Floats
    roles: Ints


@dataclass(frozen=True, eq=False)
class Support:
    """A model's support vectors. `rows` is where they stood in its training data."""

    rows: Ints
    lambdas: Floats
    roles: Ints


def measure(machine: Machine, data: Data, trained_on: Ints | None) -> Standing:
    """Judge every row. `trained_on` lists the rows that the model was fitted on, if known."""
    scores = machine.scores(data.X)
    if data.task == "classes":
        # A class that has only held-out points is unknown to the model, which never predicts it.
        own = np.searchsorted(machine.classes, data.y).clip(max=len(machine.classes) - 1)
        known = machine.classes[own] == data.y
        margins = np.where(known, machine.leads(scores)[own, np.arange(len(data))], np.nan)
        slack, wrong = 1 - margins, ~known | (machine.winners(scores) != own)
    elif data.task == "regression":
        margins = data.y - scores[0]
        slack = np.abs(margins) - getattr(machine.estimator, "epsilon", 0.0)
        wrong = np.zeros(len(data), dtype=bool)
    else:
        margins = scores[0]
        slack, wrong = -margins, margins < -tolerance(machine)
    lambdas, roles = np.zeros(len(data)), np.full(len(data), NOT_SUPPORT)
    if trained_on is not None:
        roles[:] = HELD_OUT
        roles[trained_on] = NOT_SUPPORT
        if (support := support_of(machine)) is not None:
            rows = trained_on[support.rows]
            lambdas[rows], roles[rows] = support.lambdas, support.roles
    return Standing(margins, np.maximum(slack, 0.0), wrong, lambdas, roles)


def tolerance(machine: Machine) -> float:
    """How far from its margin the solver may have left a free support vector."""
    return float(getattr(machine.estimator, "tol", None) or 1e-3)


def support_of(machine: Machine) -> Support | None:
    """The support vectors, if the model has any. With many classes λ is a point's largest."""
    estimator = machine.estimator
    if not (hasattr(estimator, "support_") and hasattr(estimator, "dual_coef_")):
        return None
    coefficients = dense(estimator.dual_coef_)
    # A joint machine holds −λ for each rival, and their sum for a point's own class.
    sizes = -coefficients if machine.layout == "joint" else np.abs(coefficients)
    lambdas = sizes.max(axis=0, initial=0.0)
    bounded = estimator.bounded_ if hasattr(estimator, "bounded_") else _at_bound(machine, lambdas)
    return Support(estimator.support_, lambdas, np.where(bounded, BOUNDED, FREE))


def is_training_data(machine: Machine, data: Data, support: Support) -> bool:
    """Whether the support vectors are found in `data` just where the model left them."""
    if len(support.rows) == 0 or support.rows.max() >= len(data):
        return False
    stored = dense(machine.estimator.support_vectors_)
    if stored.size == 0:  # libsvm keeps no copy when the kernel is a function
        return machine.estimator.shape_fit_[0] == len(data)
    found = dense(machine.transform(data.X[support.rows]))
    # Loose enough for a model that was scaled in single precision.
    return bool((np.abs(found - stored) <= 1e-4 * np.ptp(stored, axis=0) + 1e-12).all())


def support_as_data(machine: Machine, like: Data) -> Data | None:
    """The support vectors in the user's units, where the model's steps can be undone."""
    X = dense(machine.estimator.support_vectors_)
    if X.size == 0 or X.shape[1] < 2 or not machine.only_scales:
        return None
    for step in reversed(machine.steps):
        X = dense(step.inverse_transform(X))
    return replace(like, X=X, y=np.zeros(len(X)))


def details(data: Data, standing: Standing, ids: Ints) -> Details:
    """The columns shown when the pointer rests on a point."""
    columns: Details = {"point": ids}
    if data.task == "classes":
        columns["class"] = Categories(data.codes, [str(label) for label in data.classes])
    return columns | {
        "λ": standing.lambdas,
        margin_name(data): standing.margins,
        "slack": standing.slack,
        "role": Categories(standing.roles, ROLES),
    }


def margin_name(data: Data) -> str:
    """What `Standing.margins` is called for this kind of data."""
    return {"classes": "y·f", "regression": "y − f", "novelty": "f"}[data.task]


def _at_bound(machine: Machine, lambdas: Floats) -> Bools:
    """scikit-learn keeps no record of each point's bound, so work it out."""
    estimator = machine.estimator
    if not isinstance(estimator, LIBSVM):
        return np.zeros(len(lambdas), dtype=bool)
    bound = 1.0 if isinstance(estimator, svm.OneClassSVM) else estimator.C
    if machine.task != "classes":
        return lambdas == bound
    owners = np.repeat(np.arange(len(machine.classes)), estimator.n_support_)
    at_bound = lambdas == bound * estimator.class_weight_[owners]
    if machine.expansion is None:
        return at_bound
    # Sample weights and NuSVC hide the bound, but by KKT only a bounded vector enters the margin.
    expansion = machine.expansion
    margins = np.sign(expansion.weights) * expansion(dense(estimator.support_vectors_))
    inside = (expansion.weights != 0) & (margins < 1 - 10 * tolerance(machine))
    return at_bound | inside.any(axis=1)
