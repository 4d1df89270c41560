"""Which steps of a long film are kept in a file."""

from dataclasses import replace

import numpy as np

from svmviz.arrays import Ints
from svmviz.estimators.checks import check_whole
from svmviz.scenes.film import Timeline

_ALWAYS_KEPT = 50


def kept_steps(count: int, max_frames: int) -> Ints:
    """The start, the first 50 steps and the last; between them, ever longer strides.

    A solver does most of its visible work early. With under 100 frames, half go to the first steps.

    >>> kept_steps(1001, 8).tolist()
    [0, 1, 2, 3, 13, 55, 234, 1000]
    """
    check_whole("max_frames", max_frames, 2)
    if count <= max_frames:
        return np.arange(count)
    head = _ALWAYS_KEPT + 1 if max_frames > _ALWAYS_KEPT + 1 else max_frames // 2
    tail = np.geomspace(max(head - 1, 1), count - 1, max_frames - head + 1)[1:]
    # Where the strides would round to nothing, steps follow one by one.
    return np.append(
        np.arange(head), np.maximum(np.rint(tail).astype(int), np.arange(head, max_frames))
    )


def thinned(timeline: Timeline, steps: Ints) -> Timeline:
    """The timeline of just these steps, with a remark if any are left out."""
    if len(steps) == len(timeline.flags):
        return timeline
    unbroken = int(np.count_nonzero(steps == np.arange(len(steps)))) - 1
    remark = (
        f"Thinned to {len(steps):,} frames: the first {unbroken:,} steps, then a sample "
        f"of the rest up to the last, {steps[-1]:,}. {timeline.remark}"
    )
    flags = timeline.flags[steps]
    flags[1:] |= np.diff(steps) > 1  # something moved in a stride, whatever its last step did
    return replace(timeline, flags=flags, steps=steps, remark=remark.strip())
