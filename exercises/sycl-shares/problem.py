import numpy as np


def inputs(rng, rows, width):
    # None is small beside its row's sum, so none can be left out of it unnoticed.
    x = rng.uniform(10, 100, (rows, width)) * np.resize([1, 1e-12, 1e12], (rows, 1))
    return {"x": x.astype(np.float32)}


def reference(x):
    return {"out": x / x.sum(axis=1, keepdims=True)}
