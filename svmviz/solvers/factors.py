"""Thin matrices F with FFᵀ = K, on which the interior-point method runs."""

import numpy as np

from ..arrays import Floats, Points
from ..kernels import Kernel
from .progress import checkpoint


def pivoted_cholesky(
    kernel: Kernel, points: Points, diagonal: Floats, accuracy: float, most: int
) -> Floats | None:
    """Return F with no entry of K − FFᵀ above `accuracy`, or None if that needs over `most` columns.

    Each column makes F exact for the point that it describes worst so far. Only that point's row
    of K is ever computed.
    """
    gram, missing = kernel.against(points), diagonal.copy()
    columns = np.empty((most, len(diagonal)))
    accuracy = max(accuracy, 4e-15 * diagonal.max())
    for rank in range(most + 1):
        worst = int(missing.argmax())
        if missing[worst] <= accuracy:
            return columns[:rank].T
        if rank == most:
            break
        column = gram(points[worst : worst + 1])[0] - columns[:rank, worst] @ columns[:rank]
        columns[rank] = column / np.sqrt(missing[worst])
        missing -= columns[rank] ** 2
        missing[worst] = 0.0
        checkpoint()
    return None


def principal_axes(features: Floats) -> tuple[Floats, Floats]:
    """Return orthonormal axes along which the features are uncorrelated, and the spread on each.

    A rotation changes neither ‖w‖ nor the model. After it the columns differ only in scale, and to
    that a Cholesky factorisation is blind.
    """
    n, d = features.shape
    # Householder's QR keeps small columns accurate if the large ones come first.
    order = np.argsort(-np.abs(features).max(axis=0), kind="stable")
    triangle = np.empty((0, d))
    for start in range(0, n, height := max(2 * d, 2**28 // d**2)):
        stacked = np.vstack([triangle, features[start : start + height, order]])
        triangle = np.linalg.qr(stacked, mode="r")
        checkpoint()
    _, spread, rotation = np.linalg.svd(triangle, full_matrices=False)
    return rotation.T[np.argsort(order)], spread / np.sqrt(n)
