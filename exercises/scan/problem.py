import numpy as np


def inputs(rng, n, most=99, zeros=0):
    # None is 0 unless it is asked for, so that none can be left out unnoticed.
    x = rng.randint(most // 2, most + 1, n) * rng.permutation(np.resize([1, -1, 1, 1], n))
    if zeros:
        x[::3] = 0
    return {"x": x.astype(np.int32)}


def reference(x):
    return {"totals": np.cumsum(x)}
