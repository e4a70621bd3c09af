import numpy as np


def inputs(rng, groups):
    # The second launch has votes and an output of its own, so it cannot live on what the first one left.
    votes, recount = rng.randint(100, 900, (2, groups, 64)).astype(np.int32)
    out, again = np.zeros((2, groups), np.float32)
    return {"votes": votes, "recount": recount, "tickets": np.zeros(1, np.int32), "out": out, "again": again}


def reference(votes, recount):
    out, again = (it.sum(axis=1) / it.sum() for it in (votes, recount))
    return {"out": out, "again": again, "tickets": np.zeros(1)}
