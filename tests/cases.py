"""Data that tests and benchmarks share."""

import numpy as np
from scipy import sparse
from sklearn.datasets import (
    load_breast_cancer,
    load_digits,
    make_blobs,
    make_circles,
    make_classification,
    make_moons,
)
from sklearn.preprocessing import scale


def overlap(n):
    return make_blobs(n, centers=[[0, 0], [2, 2]], random_state=0)


def apart(n):
    return make_blobs(n, centers=[[-3, -3], [3, 3]], random_state=0)


def moons(n):
    return make_moons(n, noise=0.3, random_state=0)


def circles(n):
    return make_circles(n, noise=0.2, factor=0.5, random_state=0)


def fifty():
    return make_blobs(50, centers=2, random_state=0, cluster_std=1.4)


def cancer():
    return load_breast_cancer(return_X_y=True)


def standardised(data):
    X, y = data
    return scale(X), y


def contradicted():
    """Two distant blobs, with five points repeated under the other label."""
    X, y = apart(100)
    return np.vstack([X, X[:5]]), np.concatenate([y, 1 - y[:5]])


def stretched(times=1.0, plus=0.0):
    """Overlapping blobs whose first column is in other units."""
    X, y = overlap(100)
    return X * [times, 1] + [plus, 0], y


def _power(degree, coef0=0, **others):
    return {"kernel": "poly", "degree": degree, "gamma": 1, "coef0": coef0, **others}


LINEAR = {"kernel": "linear"}

# Where libsvm hangs or is wrong: the data, the parameters, and the optimal primal value if known.
HARD = {
    "cancer, C=100": (cancer, {**LINEAR, "C": 100}, 2892.09),
    "cancer, C=1": (cancer, LINEAR, 48.8757),
    "moons, linear, C=1e5": (lambda: moons(2000), {**LINEAR, "C": 1e5}, None),
    "moons, degree 6, C=1e3": (lambda: moons(2000), _power(6, 1, C=1e3), None),
    "moons, RBF, C=1e6": (lambda: moons(500), {"gamma": 1, "C": 1e6}, None),
    "contradicted, C=1e6": (contradicted, {**LINEAR, "C": 1e6}, None),
    "offset 1e6": (lambda: stretched(plus=1e6), LINEAR, 18.9272),
    "offset 1e9": (lambda: stretched(plus=1e9), LINEAR, 18.9272),
    "times 1e4": (lambda: stretched(times=1e4), LINEAR, 18.1953),
    "time stamp": (lambda: stretched(86400, 1.7e9), LINEAR, 18.1953),
    "fifty, degree 5": (fifty, _power(5), 6.60683),
    "fifty, degree 6": (fifty, _power(6), 6.27854),
}

SWEEP_DATA = {"moons": moons, "circles": circles, "overlap": overlap}
SWEEP_C = [10.0**k for k in range(-3, 6)]
SWEEP_KERNELS = [
    LINEAR,
    *({"kernel": "rbf", "gamma": gamma} for gamma in (0.01, 0.1, 1, 10, 100)),
    *({"kernel": "poly", "degree": d, "coef0": c} for d in range(2, 8) for c in (0, 1)),
]


def digits(odd_against_even=False):
    X, y = load_digits(return_X_y=True)
    return X, y % 2 if odd_against_even else y


def synthetic(n, d):
    return make_classification(n, d, random_state=0)


def sparse_documents(n=5000, d=10_000):
    rng = np.random.default_rng(0)
    X = sparse.random(n, d, density=0.005, format="csr", random_state=rng)
    scores = X @ rng.normal(size=d)
    return X, (scores > np.median(scores)).astype(int)
