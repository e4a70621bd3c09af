import numpy as np


def inputs(rng, n):
    a, b = rng.uniform(-100, 100, (2, n)).astype(np.float32)
    if n > 8:
        a[2:7], b[2:7] = (0, 7, 0, 1e30, 1e-30), (5, -7, 0, 2e30, 3e-30)
    return {"a": a, "b": b}


def reference(a, b):
    return {"out": a + b}
