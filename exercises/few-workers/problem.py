import numpy as np


def inputs(rng, n, limit=None):
    limit = np.float32(rng.uniform(0.4, 0.9) if limit is None else limit)
    edges = limit * np.array([2, 1, 1 + 2e-7, 1 - 2e-7, 0, 1e30])
    sound = np.concatenate([edges, -edges, limit * rng.normal(0, 1, n)])[:n]
    return {"sound": rng.permutation(sound).astype(np.float32), "limit": limit}


def reference(sound, limit):
    return {"out": np.clip(sound, -limit, limit)}
