"""What the browser benchmarks share: a JupyterLab to open notebooks in, and a stopwatch."""

import random
import statistics
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

from tests.browser.driving import control
from tests.jupyter import Notebook, Server, chromium

STOPWATCH = (Path(__file__).parent / "latency.js").read_text().rstrip().rstrip(";")
CANVAS = "[data-panel='data'] > canvas[data-area]"


@contextmanager
def jupyterlab():
    """Gives a function that opens a notebook with a kernel of its own."""
    with tempfile.TemporaryDirectory() as folder, Server(folder) as server, chromium() as browser:

        @contextmanager
        def open_notebook(prepare=lambda page: None):
            with browser.new_context(viewport={"width": 1240, "height": 1000}) as context:
                prepare(page := context.new_page())
                with Notebook(server, page) as notebook:
                    notebook.ask(after=f"__import__('sys').path.insert(0, {str(Path.cwd())!r})")
                    yield notebook

        yield open_notebook


def latencies(page, act, event, picture, repeats):
    """The ms from each `event` that `act(k)` causes to new pixels in `picture`."""
    page.wait_for_selector(picture)
    times = []
    for k in range(repeats):
        page.evaluate(STOPWATCH, {"type": event, "picture": picture})
        time.sleep(random.uniform(0.04, 0.057))  # input must not keep time with the screen
        act(k)
        time.sleep(0.05)  # asking for the time at once would take the cores from what is timed
        times.append(page.evaluate("stopwatch"))
    return times


def medians(trials, rounds):
    """The median of each trial's latencies. Taking turns, all meet the same moods of the machine.

    A first round does not count: the browser compiles its scripts as they get hot.
    """
    times = {name: [] for name in trials}
    for turn in range(1 + rounds):
        for name, trial in trials.items():
            measured = trial()
            if turn:
                times[name] += measured
    return {name: statistics.median(values) for name, values in times.items()}


def drag_latencies(page, start, stops, picture, repeats):
    """Press the mouse at `start`, and move it from each of `stops` to the next."""
    page.mouse.move(*start)
    page.mouse.down()
    page.wait_for_timeout(300)
    times = latencies(
        page, lambda k: page.mouse.move(*stops[k % len(stops)]), "pointermove", picture, repeats
    )
    page.mouse.move(*start)
    page.mouse.up()
    page.wait_for_timeout(300 + times[-1])
    return times


def slider_latencies(page, label, picture, repeats, reach=8):
    """Drag a slider to and fro, `reach` pixels to either side."""
    handle = control(page, label).locator(".noUi-handle")
    page.wait_for_selector(picture)
    handle.hover()
    box = handle.bounding_box()
    x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    return drag_latencies(page, (x, y), [(x - reach, y), (x + reach, y)], picture, repeats)


def key_latencies(page, label, picture, repeats):
    """Move a slider a notch at a time with the arrow keys."""
    control(page, label).locator(".noUi-handle").focus()
    keys = ("ArrowLeft", "ArrowRight")
    return latencies(page, lambda k: page.keyboard.press(keys[k % 2]), "keydown", picture, repeats)
