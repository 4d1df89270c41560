"""Slider or dragged point to new pixels, in JupyterLab, beside the usual recipes.

python -m benchmarks.sliders [RECIPE ...]
"""

import sys

from benchmarks.in_browser import CANVAS, jupyterlab, latency, nudge
from benchmarks.report import Report
from tests.browser.driving import Picture

RECIPES = {
    "svmviz": ("svmviz_explorer({n})", CANVAS, 30),
    "floor": ("floor({n})", ".jp-OutputArea canvas", 30),
    "ipympl": ("ipympl({n})", ".jupyter-matplotlib-canvas-div canvas", 12),
    "interact": ("interact({n}, 100)", ".widget-output img", 12),
    "interact-300": ("interact({n}, 300)", ".widget-output img", 6),
}
# How many times slower than svmviz each must be, at n = 200 and at n = 2,000.
LEADS = {"ipympl": (None, None), "interact": (3.5, 5), "interact-300": (8, 20)}
ABOVE_FLOOR = (1.25, 1.6)


def dragged_point(notebook):
    """Hold a point on the right of the picture, and move it to and fro."""
    picture = Picture.of(notebook, "shown")
    x, y = notebook.ask("max(shown.X[shown.model.support_].tolist())")
    across, down = picture.on_page(x, y)
    notebook.page.mouse.move(across, down)
    notebook.page.mouse.down()
    act = f"""k => document.querySelector("{CANVAS}").dispatchEvent(new PointerEvent("pointermove",
        {{ isPrimary: true, clientX: {across} - 60, clientY: {down} + (k % 2 ? 40 : -90) }}))"""
    # The point itself moves at once. What counts is the next scene from the kernel.
    time = latency(notebook.page, act, ".svmviz-stage", 30)
    notebook.page.mouse.up()
    return time


def main(names):
    times = {}
    with jupyterlab() as open_notebook:
        for name in names:
            call, picture, repeats = RECIPES[name]
            with open_notebook() as notebook:
                for n in (200, 2000):
                    notebook.run(
                        f"from benchmarks.recipes import *\nshown = {call.format(n=n)}\nshown"
                    )
                    times[name, n] = latency(notebook.page, nudge("C"), picture, repeats)
                    if name == "svmviz":
                        times["svmviz, dragged point", n] = dragged_point(notebook)
    report = Report()
    for size, n in enumerate((200, 2000)):
        for name in (name for name, at in times if at == n):
            report.figure(f"n = {n}: {name}", times[name, n], "ms")
            if name in LEADS and "svmviz" in names:
                ratio = times[name, n] / times["svmviz", n]
                report.ratio("  over svmviz", ratio, at_least=LEADS[name][size])
            if name.startswith("svmviz") and "floor" in names:
                ratio = times[name, n] / times["floor", n]
                report.ratio("  over the floor", ratio, at_most=ABOVE_FLOOR[size])
    return report.status


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:] or list(RECIPES)))
