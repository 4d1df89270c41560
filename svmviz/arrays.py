"""Names for the array types that appear in annotations."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.intp]
Bools = NDArray[np.bool_]

# Points, one to a row: a float64 array, or a scipy CSR matrix.
Points = Any
