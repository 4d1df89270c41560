"""scikit-learn estimators: validation, labels and multiclass, on top of the solvers."""

from .core_vector import CoreVectorSVC
from .one_against_one import vote
from .one_class import OneClassSVM
from .pegasos import PegasosSVC
from .svc import SVC
from .svr import SVR
from .weston_watkins import WestonWatkinsSVC

__all__ = ["SVC", "SVR", "CoreVectorSVC", "OneClassSVM", "PegasosSVC", "WestonWatkinsSVC", "vote"]
