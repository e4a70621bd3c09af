import numpy as np


def inputs(rng, width, height):
    # No two are alike, so that none can be misplaced unnoticed. One is 0.
    count = width * height
    values = (rng.permutation(count) - count // 2) * rng.uniform(0.01, 0.09)
    return {"in": values.reshape(height, width).astype(np.float32)}


def reference(**values):
    return {"out": values["in"].T}
