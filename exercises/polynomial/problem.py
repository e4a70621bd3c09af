import numpy as np


def signed(rng, least, most, shape):
    """None is near 0, so none can be left out of a sum or counted twice unnoticed."""
    return (rng.uniform(least, most, shape) * rng.choice([-1, 1], shape)).astype(np.float32)


def inputs(rng, n, terms, zeros=0):
    # Near 1 and -1, the highest power and the lowest both count.
    x, c = signed(rng, 0.8, 1.25, n), signed(rng, 0.5, 2, terms)
    if zeros:
        x[:6] = 0, 1, -1, 1e-3, 10, -10
        c[::3] = 0
    return {"x": x, "c": c}


def reference(x, c):
    return {"out": np.polyval(c, x)}
