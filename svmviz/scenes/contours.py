"""Level curves of values on a grid, and the areas between them."""

from functools import lru_cache

import numpy as np
from contourpy import FillType, LineType, SerialContourGenerator, ZInterp

from svmviz.arrays import Floats


class Contours:
    """The contours of `values`, whose rows run along `xs` and whose columns run along `ys`."""

    def __init__(self, xs: Floats, ys: Floats, values: Floats) -> None:
        mesh = (
            _mesh if values.size < 10**6 else _mesh.__wrapped__
        )  # a poster's is not worth keeping
        across, up = mesh(xs.tobytes(), ys.tobytes())
        # Made directly, as contour_generator's checks and copies take longer than the contours.
        self._generator = SerialContourGenerator(
            across,
            up,
            values,
            None,  # type: ignore[arg-type]
            corner_mask=False,
            line_type=LineType.Separate,
            fill_type=FillType.ChunkCombinedOffset,
            quad_as_tri=False,
            z_interp=ZInterp.Linear,
        )

    def lines(self, level: float) -> list[Floats]:
        """The curves on which the value is `level`; none if it never is."""
        return self._generator.lines(level)  # type: ignore[return-value]

    def between(self, low: float, high: float) -> list[Floats]:
        """The outlines and holes of the area where low < value ≤ high."""
        (vertices,), (offsets,) = self._generator.filled(low, high)[:2]
        return [] if vertices is None or offsets is None else np.split(vertices, offsets[1:-1])


@lru_cache(maxsize=2)
def _mesh(xs: bytes, ys: bytes) -> tuple[Floats, Floats]:
    """The coordinates of every node, which stay the same while a slider moves."""
    across, up = np.meshgrid(np.frombuffer(xs), np.frombuffer(ys))
    return across, up


def pin(values: Floats, xs: Floats, ys: Floats, points: Floats, level: float) -> None:
    """Make the contour at `level` reach points that are known to lie on it.

    Under a sharp kernel, f touches the margin at a free support vector in a peak that is narrower
    than a grid cell, and that no node sees. There the nearest node takes the point's value.
    """
    if len(points) == 0:
        return
    columns = np.rint((points[:, 0] - xs[0]) / (xs[1] - xs[0])).astype(int)
    rows = np.rint((points[:, 1] - ys[0]) / (ys[1] - ys[0])).astype(int)
    inside = (columns > 0) & (columns < len(xs) - 1) & (rows > 0) & (rows < len(ys) - 1)
    rows, columns, points = rows[inside], columns[inside], points[inside]
    # The cell that holds a point lies on the point's side of its nearest node.
    far_rows = rows + np.where(points[:, 1] > ys[rows], 1, -1)
    far_columns = columns + np.where(points[:, 0] > xs[columns], 1, -1)
    above = values[rows, columns] > level
    missed = (above == (values[far_rows, columns] > level)) & (
        above == (values[rows, far_columns] > level)
    )
    values[rows[missed], columns[missed]] = level + np.where(above[missed], -1e-6, 1e-6)
