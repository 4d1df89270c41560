"""Three ways to fit 200,000 rows of moons, each in a process of its own so that memory is its own.

python -m benchmarks.family_large [exact | core_vector | nystrom | libsvm ...]
"""

import resource
import sys
import time
from concurrent.futures import ProcessPoolExecutor

from sklearn import svm
from sklearn.datasets import make_moons
from sklearn.kernel_approximation import Nystroem
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import scale

import svmviz
from benchmarks.report import Report, heading, row

ROWS, HELD_OUT, GAMMA = 200_000, 20_000, 0.5
MODELS = {
    "exact": lambda: svmviz.SVC(gamma=GAMMA),
    "core_vector": lambda: svmviz.CoreVectorSVC(gamma=GAMMA),
    "nystrom": lambda: make_pipeline(
        Nystroem(gamma=GAMMA, n_components=100, random_state=0),
        svmviz.PegasosSVC(kernel="linear", random_state=0),
    ),
    "libsvm": lambda: svm.SVC(gamma=GAMMA),  # It takes minutes, so it runs only when named.
}


def measure(name):
    """Return the seconds to fit, the held-out accuracy in percent, and the peak memory in MB."""
    X, y = make_moons(ROWS + HELD_OUT, noise=0.3, random_state=0)
    X, model = scale(X), MODELS[name]()
    model.fit(X[:3000], y[:3000])  # Compile before the clock starts.
    start = time.perf_counter()
    model.fit(X[:ROWS], y[:ROWS])
    seconds = time.perf_counter() - start
    accuracy = 100 * model.score(X[ROWS:], y[ROWS:])
    return seconds, accuracy, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


if __name__ == "__main__":
    heading("Route", "Fit, s", "Accuracy, %", "Peak memory, MB")
    results, report = {}, Report()
    for name in sys.argv[1:] or ["exact", "core_vector", "nystrom"]:
        with ProcessPoolExecutor(1) as pool:
            seconds, accuracy, memory = results[name] = pool.submit(measure, name).result()
        row(name, seconds, f"{accuracy:.2f}", memory)
    for name in ("core_vector", "nystrom"):
        if name in results and "exact" in results:
            (seconds, accuracy, memory), exact = results[name], results["exact"]
            report.figure(f"{name}: accuracy lost", exact[1] - accuracy, "points", at_most=1)
            report.figure(f"{name}: memory", memory, "MB", at_most=2000)
            report.ratio(f"{name}: speed against the exact fit", exact[0] / seconds)
    sys.exit(report.status)
