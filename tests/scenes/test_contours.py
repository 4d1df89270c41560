"""Curves and areas, against contourpy's."""

import contourpy
import numpy as np
import pytest
from matplotlib.path import Path
from scipy.ndimage import gaussian_filter

from svmviz.scenes.contours import Contours


def field(seed):
    """From a single cell to many, and from smooth to full of saddles, on uneven rulers."""
    rng = np.random.default_rng(seed)
    xs, ys = (np.cumsum(rng.uniform(0.1, 1, rng.choice([2, 3, 9, 40]))) for _ in "xy")
    values = gaussian_filter(rng.normal(size=(len(ys), len(xs))), rng.choice([0, 0.5, 3]))
    return xs, ys, (values - values.mean()) / values.std()


def segments(lines):
    ends = [np.stack([line[:-1], line[1:]], axis=1).round(9).tolist() for line in lines]
    return sorted(sorted(pair) for line in ends for pair in line)


def signed_area(rings):
    return sum(x[:-1] @ y[1:] - x[1:] @ y[:-1] for x, y in (ring.T for ring in rings)) / 2


@pytest.mark.parametrize("seed", range(40))
def test_curves_and_areas_agree_with_contourpy(seed):
    xs, ys, values = field(seed)
    ours, theirs = Contours(xs, ys, values), contourpy.contour_generator(xs, ys, values)
    for level in (-9, -1, 0, 0.3, 9):
        assert len(ours.lines(level)) == len(theirs.lines(level))
        assert segments(ours.lines(level)) == segments(theirs.lines(level))
    for low, high in ((-np.inf, 0), (-1, 1), (0.3, np.inf), (-np.inf, np.inf), (9, np.inf)):
        parts = zip(*theirs.filled(max(low, -99), min(high, 99)), strict=True)
        rings = [ring for points, offsets in parts for ring in np.split(points, offsets[1:-1])]
        assert signed_area(ours.between(low, high)) == pytest.approx(signed_area(rings), abs=1e-9)


def test_a_value_equal_to_the_level_is_not_above_it():
    ruler = np.arange(5.0)
    assert Contours(ruler, ruler, np.ones((5, 5))).lines(1) == []
    assert Contours(ruler, ruler, np.ones((5, 5))).between(1, np.inf) == []
    (ring,) = Contours(ruler, ruler, np.tile(ruler, (5, 1))).between(2, np.inf)
    assert Path(ring).get_extents().extents.tolist() == [2, 0, 4, 4]
