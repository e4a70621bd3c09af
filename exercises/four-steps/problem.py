import numpy as np


def signed(rng, least, most, shape):
    """None is near 0, so none can be left out of a sum or counted twice unnoticed."""
    return (rng.uniform(least, most, shape) * rng.choice([-1, 1], shape)).astype(np.float32)


def inputs(rng, n, zeros=0, launches=2):
    start = signed(rng, 20, 400, n)
    if zeros:
        start[::3] = 0
    return {"start": start, "launches": launches}


def reference(start, launches):
    heat = start
    for _ in range(4 * launches):
        heat = 0.25 * np.roll(heat, 1) + 0.5 * heat + 0.25 * np.roll(heat, -1)
    return {"end": heat}
