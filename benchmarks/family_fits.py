"""SVR, OneClassSVM, Pegasos and Weston-Watkins, each beside scikit-learn.

python -m benchmarks.family_fits [svr | one_class | pegasos | weston_watkins ...]
"""

import sys
from functools import partial
from statistics import geometric_mean

from sklearn import datasets, svm
from sklearn.linear_model import SGDClassifier
from sklearn.preprocessing import scale

import svmviz
from benchmarks.report import Report, best_ms, heading, row

EPOCHS = 5


def wave(n):
    return svmviz.datasets.load("wave", n=n)


def moons(n):
    return datasets.make_moons(n, noise=0.3, random_state=0)


def friedman(n, d):
    return datasets.make_friedman1(n, d, noise=1.0, random_state=0)


def clusters(n, d):
    return datasets.make_classification(n, d, n_redundant=0, random_state=0)


def fit_and_predict(report, name, cases, settings):
    heading(
        name,
        "Setting",
        "Fit, ms",
        "libsvm, ms",
        "Speed-up",
        "Predict, ms",
        "libsvm, ms",
        "Speed-up",
    )
    fits, predictions = [], []
    for case, ((X, y), kernel) in cases.items():
        X, y = scale(X), scale(y)
        for params in settings:
            models = [getattr(module, name)(kernel=kernel, **params) for module in (svmviz, svm)]
            fit = [best_ms(partial(model.fit, X, y), 0.1) for model in models]
            predict = [best_ms(partial(model.predict, X), 0.05) for model in models]
            assert models[0].converged_
            fits.append(fit[1] / fit[0])
            predictions.append(predict[1] / predict[0])
            setting = ", ".join(f"{key} = {value}" for key, value in params.items())
            row(case, setting, *fit, fits[-1], *predict, predictions[-1])
    report.ratio(f"{name}: fit, geometric mean", geometric_mean(fits), at_least=3)
    report.ratio(f"{name}: predict, geometric mean", geometric_mean(predictions), at_least=10)


def svr(report):
    diabetes = datasets.load_diabetes(return_X_y=True)
    cases = {
        "wave 200": (wave(200), "rbf"),
        "wave 2,000": (wave(2000), "rbf"),
        "wave 10,000": (wave(10_000), "rbf"),
        "diabetes": (diabetes, "rbf"),
        "diabetes, linear": (diabetes, "linear"),
        "Friedman 5,000 × 10": (friedman(5000, 10), "rbf"),
        "Friedman 2,000 × 100": (friedman(2000, 100), "rbf"),
    }
    fit_and_predict(report, "SVR", cases, [{"C": 1}, {"C": 10}])


def one_class(report):
    cases = {
        "moons 200": (moons(200), "rbf"),
        "moons 2,000": (moons(2000), "rbf"),
        "moons 10,000": (moons(10_000), "rbf"),
        "breast cancer": (datasets.load_breast_cancer(return_X_y=True), "rbf"),
        "digits": (datasets.load_digits(return_X_y=True), "rbf"),
        "clusters 5,000 × 100": (clusters(5000, 100), "rbf"),
    }
    fit_and_predict(report, "OneClassSVM", cases, [{"nu": 0.1}, {"nu": 0.5}])


def pegasos(report):
    """A whole fit of five epochs, divided by five: checks and the certificate are included."""
    heading("Rows × features", "Pegasos, ms an epoch", "SGDClassifier, ms", "Speed-up")
    ratios, shared = [], {"max_iter": EPOCHS, "tol": None, "random_state": 0}
    for n in (1000, 10_000, 100_000, 1_000_000):
        for d in (2, 20, 100):
            X, y = clusters(n, d)
            ours = svmviz.PegasosSVC(kernel="linear", **shared)
            theirs = SGDClassifier(loss="hinge", alpha=1 / n, **shared)
            times = [best_ms(partial(model.fit, X, y), 0.1) / EPOCHS for model in (ours, theirs)]
            ratios.append(times[1] / times[0])
            row(f"{n:,} × {d}", *times, ratios[-1])
    report.ratio("Pegasos: an epoch, the least speed-up", min(ratios), at_least=1)


def weston_watkins(report):
    X, y = datasets.load_digits(return_X_y=True)
    heading("All ten digits", "C", "Weston-Watkins, ms", "libsvm's SVC, ms", "Times as long")
    ratios = []
    for name, points in (("raw", X), ("standardised", scale(X))):
        for kernel, C in (("rbf", 1), ("rbf", 10), ("poly", 1), ("linear", 1)):
            models = svmviz.WestonWatkinsSVC(kernel=kernel, C=C), svm.SVC(kernel=kernel, C=C)
            times = [best_ms(partial(model.fit, points, y)) for model in models]
            assert models[0].converged_
            ratios.append(times[0] / times[1])
            row(f"{name}, {kernel}", C, *times, ratios[-1])
    report.ratio("Weston-Watkins: the longest, against SVC", max(ratios), at_most=3)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (svr, one_class, pegasos, weston_watkins)}
    report = Report()
    svmviz.SVC(solver="interior_point").fit(*moons(200))  # Compile before the clock starts.
    for name in sys.argv[1:] or parts:
        parts[name](report)
    sys.exit(report.status)
