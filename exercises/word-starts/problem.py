import numpy as np


def inputs(rng, pages, words, longest=12, shortest=1):
    # Unless shortest is 0, no word can be left out unnoticed.
    lengths = rng.randint(shortest, longest + 1, (pages, words))
    lengths[:, 1::7] = shortest
    return {"lengths": lengths.astype(np.int32)}


def reference(lengths):
    return {"starts": lengths.cumsum(axis=1) - lengths}
