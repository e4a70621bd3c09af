import numpy as np


def inputs(rng, races):
    # Every other race has no tie, so that each runner counts once for all the slower ones.
    ranks = np.array([rng.permutation(64) for _ in range(races)])
    ranks[::2] //= 3
    times = rng.uniform(200, 250, (races, 1)) + 0.3 * ranks
    if races > 5:
        times[2] = times[2, 0]  # all tie
        times[3] = 240 + ranks[3] * np.spacing(np.float32(240))  # as close as floats can be
        times[4], times[5] = np.arange(64), 1e6 - np.arange(64)  # in order from 0, and in reverse
    return {"times": times.astype(np.float32)}


def reference(times):
    return {"place": 1 + (times[:, None, :] < times[:, :, None]).sum(axis=2)}
