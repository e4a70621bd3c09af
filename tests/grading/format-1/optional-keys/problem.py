import numpy as np


def inputs(rng, n):
    return {
        "x": np.arange(n, dtype=np.int32),
        "most": np.zeros(1, np.int32),
        "any_high": np.zeros(1, np.int32),
    }


def reference(x):
    return {"most": [x.max()], "any_high": [1]}
