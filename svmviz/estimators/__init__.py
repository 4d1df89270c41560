"""scikit-learn estimators: validation, labels and multiclass, on top of the solvers."""

from .one_against_one import vote
from .svc import SVC

__all__ = ["SVC", "vote"]
