import numpy as np


def inputs(rng, n):
    samples = 0.8 * np.sin(np.arange(n) * rng.uniform(0.02, 0.2)) + rng.uniform(-0.2, 0.2, n)
    samples[1:4] = -1, 0, 1
    return {"in": samples.astype(np.float32)}


def reference(**values):
    v = values["in"]
    return {"out": v * (1.5 - 0.5 * v * v)}
