"""scikit-learn estimators: validation, labels and multiclass, on top of the solvers."""

from .one_against_one import vote
from .one_class import OneClassSVM
from .pegasos import PegasosSVC
from .svc import SVC
from .svr import SVR

__all__ = ["SVC", "SVR", "OneClassSVM", "PegasosSVC", "vote"]
