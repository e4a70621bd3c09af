import numpy as np


def inputs(rng, n, data="mixed"):
    # Up to 40,000 sixty-fourths of at most 400 add up exactly in a float, in any order. So the total needs no
    # tolerance, and no element can be left out or counted twice unnoticed.
    x = (rng.permutation(max(n, 400))[:n] % 400 + 1) / 64 * rng.choice([-1, 1, 1], n)
    if data == "none positive":
        x = -abs(x)
        x[::3] = 0
    return {"x": x.astype(np.float32)}


def reference(x):
    return {"total": x.sum()}
