import numpy as np


def inputs(rng, n):
    # No two are alike and none is 0, so that a wrong or a missing neighbour shows.
    x = (rng.permutation(n) - n // 3 + 0.5) * rng.uniform(0.1, 0.9)
    if n > 200:
        x[100] = 0  # but for this one, far from the ends
    return {"x": x.astype(np.float32)}


def reference(x):
    padded = np.pad(x, 1, mode="edge")
    return {"out": (padded[:-2] + x + padded[2:]) / 3}
