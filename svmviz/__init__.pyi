from . import datasets as datasets
from . import kernels as kernels
from .estimators import SVC as SVC
from .plots.decision import plot_decision as plot_decision
