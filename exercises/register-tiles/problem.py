import numpy as np


def signed(rng, least, most, shape):
    """None is near 0, so none can be left out of a sum or counted twice unnoticed."""
    return (rng.uniform(least, most, shape) * rng.choice([-1, 1], shape)).astype(np.float32)


def inputs(rng, rows, columns, depth, zeros=0):
    a, b = signed(rng, 0.25, 1, (rows, depth)), signed(rng, 0.25, 1, (depth, columns))
    if zeros:
        a[::2, ::3] = b[::4, ::2] = 0
    return {"a": a, "b": b}


def reference(a, b):
    return {"c": a @ b}
