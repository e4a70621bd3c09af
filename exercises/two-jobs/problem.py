import numpy as np


def inputs(rng, n):
    x = rng.uniform(-0.3, 4, n)
    if n > 8:
        x[2:8] = 0, 0, -0.3, -0.3, 40, 40
    return {"x": x.astype(np.float32)}


def reference(x):
    even = odd = x
    for _ in range(40):
        even, odd = 0.99 * even + 0.01, odd - 0.02 * odd * odd
    return {"out": np.where(np.arange(len(x)) % 2 == 0, even, odd)}
