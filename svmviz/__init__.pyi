from . import datasets as datasets
from . import kernels as kernels
from .estimators import SVC as SVC
from .estimators import SVR as SVR
from .estimators import OneClassSVM as OneClassSVM
from .plots.decision import plot_decision as plot_decision
