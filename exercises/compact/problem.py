import numpy as np


def inputs(rng, n, level=None, kept="some"):
    threshold = np.float32(rng.uniform(0.3, 1) if level is None else level)
    gap = rng.uniform(0.01, 2, n).astype(np.float32)
    loud = rng.permutation(n) % 4 == 0 if kept == "some" else np.full(n, kept == "all")
    if kept == "some":
        loud[256:512] = False  # a whole group keeps nothing
        loud[[0, -1]] = True
    x = np.where(loud, threshold + gap, threshold - gap)
    x[np.flatnonzero(~loud)[::3]] = threshold  # equal is not greater
    x[np.flatnonzero(loud)[1::5]] = threshold + max(abs(np.spacing(threshold)), 1e-30)  # only just greater
    if threshold < 0:
        x[np.flatnonzero(loud)[2::5]] = 0  # kept, so 0 cannot stand for "dropped"
    return {"x": x, "threshold": threshold, "count": np.zeros(1, np.int32)}


def reference(x, threshold):
    kept = x[x > threshold]
    out = kept if kept.size else np.ma.array([0.0], mask=True)  # a device has no empty arrays
    return {"out": out, "count": np.array([kept.size])}
