import numpy as np


def signed(rng, least, most, shape):
    """None is near 0, so none can be left out of a sum or counted twice unnoticed."""
    return (rng.uniform(least, most, shape) * rng.choice([-1, 1], shape)).astype(np.float32)


def inputs(rng, height, width, depth, lift=0):
    a, b = signed(rng, 0.25, 1, (height, depth)), signed(rng, 0.125, 0.5, (depth, width))
    # A sum that is cut off hides its mistakes. With a lift, none is.
    bias = signed(rng, 0.25, 1, width) + lift
    if not lift:
        a[1, :] = 0  # this row of c is the bias, cut off
        bias[:2] = abs(bias[:2]) * [1, -1]
    return {"a": a.astype(np.float16), "b": b.astype(np.float16), "bias": bias}


def reference(a, b, bias):
    return {"c": np.maximum(a @ b + bias, 0)}
