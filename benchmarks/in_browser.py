"""What the browser benchmarks share: a JupyterLab to open notebooks in, and a stopwatch."""

import statistics
import tempfile
from contextlib import contextmanager
from pathlib import Path

from tests.jupyter import Notebook, Server, chromium

STOPWATCH = (Path(__file__).parent / "latency.js").read_text().rstrip().rstrip(";")
CANVAS = "[data-panel='data'] > canvas[data-area]"
#: Moves the slider for C one notch up, then down, and so on.
NUDGE_C = """k => {
  const label = [...document.querySelectorAll(".widget-label")].find((l) => l.textContent == "C");
  const key = k % 2 ? "ArrowLeft" : "ArrowRight";
  const handle = label.parentNode.querySelector(".noUi-handle");
  handle.dispatchEvent(new KeyboardEvent("keydown", { key }));
}"""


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


def latency(page, act, picture, repeats):
    """The median time in ms from the JavaScript `act` to new pixels in `picture`."""
    page.wait_for_selector(picture)
    page.wait_for_timeout(1000)
    times = page.evaluate(STOPWATCH, {"act": act, "picture": picture, "repeats": repeats})
    return statistics.median(times)
