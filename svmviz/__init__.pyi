from . import kernels as kernels
from .estimators import SVC as SVC
