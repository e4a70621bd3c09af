import numpy as np


def signed(rng, least, most, shape):
    return (rng.uniform(least, most, shape) * rng.choice([-1, 1], shape)).astype(np.float32)


def inputs(rng, size):
    a, b = signed(rng, 1, 9, (2, size))
    if size > 64:
        a[1] = b[2] = 0
    return {"a": a, "b": b}


def reference(a, b):
    return {"out": np.outer(a, b)}
