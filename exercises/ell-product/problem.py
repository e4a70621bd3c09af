import numpy as np


def signed(rng, least, most, shape):
    """None is near 0, so none can be left out of a sum or counted twice unnoticed."""
    return (rng.uniform(least, most, shape) * rng.choice([-1, 1], shape)).astype(np.float32)


def inputs(rng, rows, slots, zeros=0):
    lengths = rng.permutation(rows) % (min(slots, 6) + 1)  # from empty to short
    lengths[0 if zeros else -1] = slots
    used = np.arange(slots)[:, None] < lengths
    columns, values = np.full(used.shape, -1, np.int32), np.zeros(used.shape, np.float32)
    columns[used] = rng.permutation(used.sum()) % rows
    values[used] = signed(rng, 0.5, 2, used.sum())
    x = signed(rng, 0.5, 2, rows)
    if zeros:  # an entry whose value is 0 does not end its row
        values[1::3] = x[::5] = 0
    return {"columns": columns, "values": values, "x": x}


def reference(columns, values, x):
    return {"y": (values * x[columns]).sum(axis=0)}
