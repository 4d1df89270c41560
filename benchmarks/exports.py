"""Saving 100 steps of SMO, beside matplotlib's FuncAnimation of the same steps.

python -m benchmarks.exports

The first peer is the animation that people write by hand: the data and the multipliers. The second
shows all of svmviz's panels, through a FuncAnimation that repaints svmviz's own figure.
"""

import sys
import tempfile
from functools import partial
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.animation import FuncAnimation

import svmviz
from benchmarks.report import Report, best_ms
from svmviz.plots.figure import SceneFigure
from svmviz.solvers.progress import watching
from tests.cases import moons

X, y = moons(200)
STEPS = 100


def by_hand(movie):
    trace = movie.model.trace_
    xs, ys = (np.linspace(column.min() - 0.3, column.max() + 0.3, 100) for column in X.T)
    nodes = np.stack(np.meshgrid(xs, ys), axis=-1).reshape(-1, 2)
    kernel = np.exp(-((nodes[:, None] - X) ** 2).sum(axis=2))
    figure, (left, right) = plt.subplots(1, 2, figsize=(8.5, 4))

    def update(k):
        step = trace[k]
        field = (kernel @ (step.lambdas * trace.y) + step.b).reshape(100, 100)
        left.clear()
        left.contourf(xs, ys, field, [-99, -1, 0, 1, 99], alpha=0.3)
        left.contour(xs, ys, field, [-1, 0, 1], colors="k")
        left.scatter(*X.T, c=y, s=15 + 4 * step.lambdas)
        for bar, height in zip(bars, step.lambdas, strict=True):
            bar.set_height(height)

    bars = right.bar(np.arange(len(y)), trace.C)
    return FuncAnimation(figure, update, STEPS + 1)


def all_panels(movie):
    sheet = SceneFigure(movie.film.scene(STEPS))
    return FuncAnimation(sheet.figure, lambda k: sheet.paint(movie.film.scene(k)), STEPS + 1)


def main():
    plt.switch_backend("agg")
    plt.rcParams["animation.embed_limit"] = 1000
    report = Report()
    for peer, panels in ((by_hand, ["data", "lambdas"]), (all_panels, None)):
        with watching(on_warning=lambda message: None):  # it is stopped early on purpose
            movie = svmviz.animate(X, y, C=10, gamma=1, max_iter=STEPS, panels=panels)
        with tempfile.TemporaryDirectory() as folder:
            page, gif = Path(folder, "a.html"), Path(folder, "a.gif")
            fast = best_ms(partial(movie.save, page), 1)
            theirs = []
            slow = best_ms(lambda: theirs.append(peer(movie).to_jshtml()))  # noqa: B023
            report.figure(f"{peer.__name__}: HTML", fast, "ms")
            report.ratio("  to_jshtml over it", slow / fast, at_least=20)
            report.figure(f"{peer.__name__}: HTML", page.stat().st_size / 1e6, "MB")
            report.ratio("  to_jshtml over it", len(theirs[0]) / page.stat().st_size, at_least=10)
            fast = best_ms(partial(movie.save, gif, progress=False))
            slow = best_ms(partial(peer(movie).save, gif, writer="pillow"))
            report.figure(f"{peer.__name__}: GIF", fast, "ms")
            report.ratio("  FuncAnimation over it", slow / fast, at_least=3)
    return report.status


if __name__ == "__main__":
    sys.exit(main())
