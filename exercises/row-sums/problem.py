import numpy as np


def signed(rng, least, most, shape):
    """None is near 0, so none can be left out of a sum or counted twice unnoticed."""
    return (rng.uniform(least, most, shape) * rng.choice([-1, 1], shape)).astype(np.float32)


def inputs(rng, rows, columns):
    x = signed(rng, 1, 2, (rows, columns))
    if rows > 4:
        x[1], x[2, ::2], x[3] = -abs(x[1]), 0, 0
    return {"x": x}


def reference(x):
    return {"out": x.sum(axis=1)}
