import numpy as np


def inputs(rng, n):
    # No two are alike, so that none can be misplaced unnoticed.
    return {"x": ((rng.permutation(n) - n // 2) * rng.uniform(0.1, 0.9)).astype(np.float32)}


def reference(x):
    return {"x": x[::-1]}
