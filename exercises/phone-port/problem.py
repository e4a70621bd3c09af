import numpy as np


def signed(rng, least, most, shape):
    """None is near 0, so none can be left out of a sum or counted twice unnoticed."""
    return (rng.uniform(least, most, shape) * rng.choice([-1, 1], shape)).astype(np.float32)


def inputs(rng, n, zeros=0):
    values = signed(rng, 0.25, 1, n + 4)
    if zeros:
        values[::3] = 0
    return {"in": values}


def reference(**values):
    return {"out": np.convolve(values["in"], np.full(5, 0.2), mode="valid")}
