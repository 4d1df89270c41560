"""Slider or dragged point to new pixels, in JupyterLab, beside the usual recipes.

python -m benchmarks.sliders [RECIPE ...]
"""

import sys
import time

from benchmarks.in_browser import CANVAS, drag_latency, jupyterlab, key_latency, slider_latency
from benchmarks.report import Report
from tests.browser.driving import Picture, control, drag_slider

RECIPES = {
    "svmviz": ("svmviz_explorer({n})", CANVAS, 50),
    "floor": ("floor({n})", ".jp-OutputArea canvas", 50),
    "ipympl": ("ipympl({n})", ".jupyter-matplotlib-canvas-div canvas", 20),
    "interact": ("interact({n}, 100)", ".widget-output img", 20),
    "interact-300": ("interact({n}, 300)", ".widget-output img", 6),
}
# How many times slower than svmviz each must be, at n = 200 and at n = 2,000.
LEADS = {"ipympl": (None, None), "interact": (3.5, 5), "interact-300": (8, 20)}
ABOVE_FLOOR = (1.25, 1.6)
WATCH = """() => {
  document.addEventListener("pointerup", () => (window.released = performance.now()), true);
  document.addEventListener("svmviz-painted", () => (window.painted = performance.now()));
}"""


def dragged_point(notebook):
    """Hold a support vector, and move it to and fro."""
    picture = Picture.of(notebook, "shown")
    x, y = picture.on_page(*notebook.ask("max(shown.X[shown.model.support_].tolist())"))
    stops = [(x - 60, y - 90), (x - 60, y + 40)]
    # The point itself moves at once. What counts is the next scene from the kernel.
    return drag_latency(notebook.page, (x, y), stops, ".svmviz-stage", 50)


def compare(names, report):
    times = {200: {}, 2000: {}}
    with jupyterlab() as open_notebook:
        for name in names:
            call, picture, repeats = RECIPES[name]
            with open_notebook() as notebook:
                for n, row in times.items():
                    notebook.run(
                        f"from benchmarks.recipes import *\nshown = {call.format(n=n)}\nshown"
                    )
                    row[name] = slider_latency(notebook.page, "C", picture, repeats)
                    if name in ("svmviz", "floor"):
                        row[f"{name}, keys"] = key_latency(notebook.page, "C", picture, repeats)
                    if name == "svmviz":
                        row["svmviz, dragged point"] = dragged_point(notebook)
    for size, (n, row) in enumerate(times.items()):
        for name, ms in row.items():
            report.figure(f"n = {n}: {name}", ms, "ms")
            if name in LEADS and "svmviz" in row:
                report.ratio("  over svmviz", ms / row["svmviz"], at_least=LEADS[name][size])
            elif name == "svmviz, keys" and "floor" in row:
                report.ratio("  over the floor's", ms / row["floor, keys"])
            elif name.startswith("svmviz") and "floor" in row:
                report.ratio("  over the floor", ms / row["floor"], at_most=ABOVE_FLOOR[size])


def under_strain(report):
    """After a long quick drag, and from the worst position at the most rows."""
    with jupyterlab() as open_notebook, open_notebook() as notebook:
        page = notebook.page
        notebook.run("from benchmarks.recipes import *\nshown = svmviz_explorer(2000)\nshown")
        Picture(page)
        page.evaluate(WATCH)
        drag_slider(page, "C", 0.5, steps=120)
        page.wait_for_timeout(1500)
        released, painted = page.evaluate("[released, painted]")
        report.figure(
            "n = 2000: release of a 120-move drag to the last paint",
            max(painted - released, 0),
            "ms",
        )

        notebook.run("shown = svmviz_explorer(20_000)\nshown")
        easy = slider_latency(page, "C", CANVAS, 4, reach=3)
        report.figure("n = 20000: an easy position", easy, "ms")
        times = []
        for _ in range(3):
            notebook.ask(
                after="shown.controls['gamma'].value, shown.controls['C'].value = 100, 1e5"
            )
            page.wait_for_selector(".svmviz-status:has-text('not final')")
            page.wait_for_timeout(1500)
            start = time.perf_counter()
            control(page, "kernel").locator("select").select_option("linear")
            page.wait_for_function(
                "document.querySelector('figcaption').textContent.endsWith('x·z')"
            )
            times.append(time.perf_counter() - start)
            control(page, "kernel").locator("select").select_option("RBF")
        report.figure(
            "n = 20000: from mid-fit at the worst position to a linear fit", 1000 * max(times), "ms"
        )


if __name__ == "__main__":
    names, report = sys.argv[1:] or [*RECIPES, "strain"], Report()
    if recipes := [name for name in names if name != "strain"]:
        compare(recipes, report)
    if "strain" in names:
        under_strain(report)
    sys.exit(report.status)
