"""The stopwatch that the solver's benchmarks share."""

import time


def best_ms(action, seconds=0.2):
    """Return the best time of an action, repeated for about so many seconds, in milliseconds."""
    times = []
    while sum(times) < seconds or (len(times) < 2 and times[0] < 5 * seconds):
        start = time.perf_counter()
        action()
        times.append(time.perf_counter() - start)
    return 1e3 * min(times)


def row(*cells):
    """Print one row of a Markdown table. Numbers get three significant digits."""
    texts = (f"{float(f'{cell:.3g}'):,g}" if isinstance(cell, float) else cell for cell in cells)
    print("|", " | ".join(map(str, texts)), "|", flush=True)


def heading(*names):
    """Print the head of a Markdown table."""
    print()
    row(*names)
    print("|" + "---|" * len(names))
