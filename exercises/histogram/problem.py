import numpy as np

EDGES = [1000, 999, 998, 0, 1, 1001, 1024, 65536, 2**31 - 1]


def inputs(rng, n, same=None):
    # Every bin is used once n passes 1,009.
    delays = np.concatenate([EDGES, np.arange(1000), rng.lognormal(4.5, 1.2, n)])[:n]
    delays = rng.permutation(delays) if same is None else np.full(n, same)
    return {"delays": delays.astype(np.int32), "bins": np.zeros(1000, np.int32)}


def reference(delays):
    return {"bins": np.bincount(np.minimum(delays, 999), minlength=1000)}
