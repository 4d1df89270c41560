"""Checks of parameters and data that all estimators share."""

from collections.abc import Collection
from numbers import Integral, Real
from typing import Any

import numpy as np
from sklearn.utils import check_array
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import validate_data

from svmviz.arrays import Floats, Ints, Points

MOST_ROWS = 200_000
_AS_POINTS = {"accept_sparse": "csr", "dtype": np.float64, "order": "C"}


def check_positive(name: str, value: Any, *, zero: bool = False, infinite: bool = False) -> None:
    """Raise a ValueError unless a parameter is above 0, or is 0 or infinite where allowed."""
    number = float(value) if isinstance(value, Real) else np.nan
    if not (0 < number < np.inf or (zero and number == 0) or (infinite and number == np.inf)):
        kind = "a number of at least 0" if zero else "a positive number"
        raise ValueError(f"{name} must be {kind}{', or inf' if infinite else ''}; got {value!r}.")


def check_whole(name: str, value: Any, minimum: int) -> None:
    """Raise a ValueError unless a parameter is a whole number, at least `minimum`."""
    if not (isinstance(value, Integral) and int(value) >= minimum):
        raise ValueError(f"{name} must be a whole number of at least {minimum}; got {value!r}.")


def check_choice(name: str, value: Any, choices: Collection[Any], otherwise: str = "") -> None:
    """Raise a ValueError unless a parameter is one of the choices."""
    if not (isinstance(value, str | Integral | np.bool_) and value in choices):
        allowed = ", ".join(map(repr, choices)) + (f", or {otherwise}" if otherwise else "")
        raise ValueError(f"{name} must be one of {allowed}; got {value!r}.")


def _is_ready(X: Any) -> bool:
    """Whether X needs no conversion. scikit-learn takes longer to see so than a small fit takes."""
    plain = type(X) is np.ndarray and X.dtype == np.float64 and X.ndim == 2
    return plain and X.size > 0 and X.flags.c_contiguous and bool(np.isfinite(X).all())


def checked_points(estimator: Any, X: Any, *, reset: bool) -> Points:
    """Return X as float64 rows, and note or compare its number of features and their names."""
    if _is_ready(X) and not hasattr(estimator, "feature_names_in_"):
        if reset:
            estimator.n_features_in_ = X.shape[1]
        if X.shape[1] == estimator.n_features_in_:
            return X
    return validate_data(estimator, X, reset=reset, **_AS_POINTS)


def checked_data(estimator: Any, X: Any, y: Any, *, y_numeric: bool = False) -> tuple[Points, Any]:
    """Return the training data as float64 rows and a flat array of targets."""
    if type(y) is np.ndarray and y.dtype.kind in "biuU" and _is_ready(X) and y.shape == (len(X),):
        return checked_points(estimator, X, reset=True), y
    return validate_data(estimator, X, y, y_numeric=y_numeric, **_AS_POINTS)


def checked_classes(y: Any) -> tuple[Any, Ints]:
    """Return the sorted classes, and each row's index among them."""
    if y.dtype.kind not in "biuU":
        check_classification_targets(y)
    classes = np.unique(y)
    if len(classes) < 2:
        raise ValueError(
            f"A classifier needs two classes or more; y has one class, {classes.tolist()[0]!r}."
        )
    return classes, np.searchsorted(classes, y)


def checked_weights(sample_weight: Any, n: int) -> Floats:
    """Return one finite, non-negative weight for each of n rows."""
    if sample_weight is None:
        return np.ones(n)
    if isinstance(sample_weight, Real):
        sample_weight = np.full(n, sample_weight)
    weights = check_array(
        sample_weight, ensure_2d=False, dtype=np.float64, copy=True, input_name="sample_weight"
    )
    if weights.shape != (n,):
        raise ValueError(f"sample_weight must have shape ({n},), like y; got {weights.shape}.")
    if weights.min() < 0:
        raise ValueError(f"sample_weight must not be negative; got {weights.min():g}.")
    if not weights.any():
        raise ValueError("Every sample_weight is zero: at least one weight must be positive.")
    return weights


def check_size(X: Points) -> None:
    """Raise a ValueError if X has too many rows for an exact kernel fit."""
    if X.shape[0] > MOST_ROWS:
        raise ValueError(
            f"An exact kernel fit takes at most {MOST_ROWS:,} rows; got {X.shape[0]:,}. Fit a "
            "sample, or a linear model on the features of sklearn.kernel_approximation.Nystroem."
        )
