"""Each limit from both sides, in a process with one core and 2 GB. Linux only.

python -m benchmarks.limits [NAME ...]
"""

import os
import resource
import subprocess
import sys
import time

from benchmarks.report import Report

SETUP = "import svmviz\nfrom tests.cases import moons\n"
# A program in terms of n, and the largest n that is admitted.
LIMITS = {
    "fit": ("assert svmviz.SVC().fit(*moons(n)).converged_", 200_000),
    "explore": ("svmviz.explore(*moons(n))._repr_mimebundle_()", 20_000),
    "step_through": ("svmviz.step_through(*moons(n)).figure(-1)", 20_000),
    "animate": ("svmviz.animate(*moons(n)).to_html()", 20_000),
    "race": ("svmviz.race(*moons(n)).figure(-1)", 20_000),
    "gram": ("svmviz.plot_gram('rbf', *moons(n)).figure_.canvas.draw()", 5_000),
    "grid": (
        "X, y = moons(200); svmviz.plot_decision(svmviz.SVC().fit(X, y), X, y, resolution=n)",
        4_000,
    ),
    "grid, ten classes": (
        "X, y = svmviz.datasets.load('digits')\n"
        "svmviz.plot_decision(svmviz.SVC().fit(X, y), X, y, plane=[20, 43], resolution=n)",
        4_000,
    ),
}
PAST_THE_RECORD = """
player = svmviz.step_through(*moons(200), kernel="linear", C=1e5, tol=1e-9, max_iter=2_100_000)
player.step = -1
assert player.model.trace_.truncated and "Only the first" in player.film.timeline.remark
assert "The record is full" in player.scene().notes[-1].text
"""


def confine():
    os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
    resource.setrlimit(resource.RLIMIT_DATA, (2 * 2**30, 2 * 2**30))


def attempt(program):
    """The last line that a program complained with, and its seconds from process start."""
    start = time.perf_counter()
    command = [sys.executable, "-c", SETUP + program]
    result = subprocess.run(command, preexec_fn=confine, capture_output=True, text=True)
    complaint = (result.stderr.splitlines() or ["killed"])[-1] if result.returncode else ""
    return complaint, time.perf_counter() - start


def main(names):
    report = Report()
    for name in names:
        program, most = LIMITS.get(name, (PAST_THE_RECORD, 2_000_000))
        complaint, seconds = attempt(f"n = {most}\n{program}")
        report.figure(f"{name} at {most:,}: {complaint or 'works'}", seconds, "s")
        report.status |= bool(complaint)
        if name in LIMITS:
            complaint, seconds = attempt(f"n = {most + 1}\n{program}")
            refused = complaint.startswith("ValueError") and f"{most:,}" in complaint
            report.figure(f"  one more: {'refused' if refused else 'NOT REFUSED'}", seconds, "s")
            report.status |= not refused
    return report.status


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:] or [*LIMITS, "record"]))
