"""What the browser benchmarks share: a JupyterLab to open notebooks in, and a stopwatch."""

import statistics
import tempfile
from contextlib import contextmanager
from pathlib import Path

from tests.jupyter import Notebook, Server, chromium

STOPWATCH = (Path(__file__).parent / "latency.js").read_text().rstrip().rstrip(";")
CANVAS = "[data-panel='data'] > canvas[data-area]"


def nudge(label):
    """JavaScript that moves a slider one notch down, then up, and so on."""
    return f"""k => {{
      const labels = [...document.querySelectorAll(".widget-label")];
      const slider = labels.find((node) => node.textContent == "{label}").parentNode;
      const key = k % 2 ? "ArrowRight" : "ArrowLeft";
      slider.querySelector(".noUi-handle").dispatchEvent(new KeyboardEvent("keydown", {{ key }}));
    }}"""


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
