import numpy as np


def inputs(rng, n):
    light = np.exp(rng.uniform(-6, 1, n))
    # The sun comes to each place in a vector of up to 16, and to the end, which may have its own code.
    light[: 16 * 17 : 17] = light[-1] = 60_000
    light[1:3] = 0, 1e-4
    return {"in": light.astype(np.float16), "gain": np.float32(rng.uniform(2, 4))}


def reference(gain, **values):
    v = gain * values["in"]
    return {"out": v / (1 + v)}
