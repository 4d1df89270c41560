"""What surrounds a fit: surfaces, recording, reading a trace, cancelling, memory, compilation.

python -m benchmarks.solver_costs [surfaces recording reading slices memory compilation]
"""

import os
import pickle
import subprocess
import sys
import tempfile
import time
from functools import partial

import numpy as np
import sklearn.svm

from benchmarks.report import best_ms, heading, row
from svmviz import SVC
from svmviz.kernels import Grid
from svmviz.solvers.progress import watching
from tests import cases


def moons(n):
    return cases.standardised(cases.moons(n))


def surfaces():
    heading("300² surface", "n", "svmviz, ms", "libsvm, ms", "× libsvm")
    grid = Grid(np.linspace(-3, 3, 300), np.linspace(-3, 3, 300), (0, 1), np.zeros(2))
    for parameters in (cases.LINEAR, {"kernel": "poly"}, {"kernel": "sigmoid"}, {}, {"gamma": 100}):
        for n in (200, 2000):
            f = SVC(**parameters).fit(*moons(n)).expansion_
            theirs = sklearn.svm.SVC(**parameters).fit(*moons(n)).decision_function
            times = best_ms(partial(f.on_grid, grid)), best_ms(partial(theirs, grid.points()))
            row(f.kernel.formula, f"{n:,}", *times, times[1] / times[0])


def recording():
    heading("Moons, RBF", "C", "Steps", "Plain, ms", "Recorded, ms", "Added")
    for n, C in [(200, 1), (200, 1000), (2000, 1), (2000, 1000)]:
        data, models = moons(n), [SVC(C=C, solver="smo"), SVC(C=C, record=True)]
        plain, recorded = (best_ms(partial(model.fit, *data), 0.4) for model in models)
        steps = f"{models[0].n_iter_[0]:,}"
        row(f"n = {n:,}", C, steps, plain, recorded, f"{recorded / plain - 1:.0%}")


def reading():
    heading("Trace", "Steps", "Size, MB", "Next step, ms", "Random step, ms")
    for n, C in [(2000, 3000), (20_000, 10)]:
        trace = SVC(C=C, record=True).fit(*moons(n)).trace_
        orders = range(1000, 1200), np.random.default_rng(0).integers(len(trace), size=200)
        times = [best_ms(lambda t=trace, o=order: [t[k] for k in o]) / 200 for order in orders]
        row(f"n = {n:,}", f"{len(trace):,}", len(pickle.dumps(trace)) / 1e6, *times)


def slices():
    heading("Fit", "Whole, ms", "Longest slice, ms")
    for name, data, parameters in [
        ("moons 2,000, γ = 10, C = 1e5", moons(2000), {"gamma": 10, "C": 1e5}),
        ("moons 20,000, γ = 1, C = 1e5", moons(20_000), {"gamma": 1, "C": 1e5}),
        (
            "moons 20,000, degree 7, C = 1e5",
            moons(20_000),
            {"kernel": "poly", "degree": 7, "C": 1e5},
        ),
        ("moons 20,000, recorded", moons(20_000), {"record": True}),
        ("2,000 × 784", cases.synthetic(2000, 784), {}),
        ("sparse", cases.sparse_documents(), cases.LINEAR),
    ]:
        moments = [time.perf_counter()]
        with watching(lambda moments=moments: moments.append(time.perf_counter())):
            SVC(**parameters).fit(*data)
        lengths = 1e3 * np.diff([*moments, time.perf_counter()])
        row(name, lengths.sum(), lengths.max())


def in_new_process(code, **environment):
    command = [sys.executable, "-c", f"from svmviz import SVC\nfrom tests import cases\n{code}"]
    return float(subprocess.check_output(command, env=os.environ | environment))


def memory():
    heading("Fit", "Peak of the whole process, MB")
    peak = "print(open('/proc/self/status').read().split('VmHWM:')[1].split()[0])"
    for name, fit in [
        ("50 rows", "SVC().fit(*cases.fifty())"),
        ("50,000 × 20, C = 10", "SVC(C=10).fit(*cases.synthetic(50_000, 20))"),
        ("moons 50,000, solver='smo'", "SVC(solver='smo').fit(*cases.moons(50_000))"),
        ("moons 50,000, C = 1e5", "SVC(C=1e5).fit(*cases.moons(50_000))"),
    ]:
        row(name, in_new_process(f"{fit}\n{peak}") * 1024 / 1e6)


def compilation():
    heading("First fit of a process", "Seconds")
    code = (
        "import time; data = cases.moons(200); start = time.perf_counter()\n"
        "SVC().fit(*data); print(time.perf_counter() - start)"
    )
    with tempfile.TemporaryDirectory() as folder:
        for name in ("Empty numba cache", "Filled numba cache"):
            row(name, in_new_process(code, NUMBA_CACHE_DIR=folder))


if __name__ == "__main__":
    parts = [surfaces, recording, reading, slices, memory, compilation]
    SVC(C=1e5).fit(*moons(5000))
    for part in parts:
        if part.__name__ in sys.argv[1:] or len(sys.argv) == 1:
            part()
