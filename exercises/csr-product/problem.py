import numpy as np


def signed(rng, least, most, shape):
    """None is near 0, so none can be left out of a sum or counted twice unnoticed."""
    return (rng.uniform(least, most, shape) * rng.choice([-1, 1], shape)).astype(np.float32)


def inputs(rng, rows, longest, zeros=0):
    lengths = rng.permutation(np.linspace(0, longest, rows).round().astype(int))
    # Empty rows, and rows about as long as a team, come first. The last row is the longest, or empty.
    edges = np.minimum([0, 1, 7, 8, 9, 0, longest], longest)[:rows]
    lengths[: len(edges)] = edges
    lengths[-1] = 0 if zeros else longest
    entries = int(lengths.sum())
    columns, values = rng.permutation(entries) % rows, signed(rng, 0.5, 2, entries)
    x = signed(rng, 0.5, 2, rows)
    if zeros:
        values[::3] = x[::5] = 0
    return {
        "starts": np.concatenate([[0], lengths.cumsum()]).astype(np.int32),
        "columns": columns.astype(np.int32),
        "values": values,
        "x": x,
        "entries": entries,
    }


def reference(starts, columns, values, x, rows):
    owners = np.repeat(np.arange(rows), np.diff(starts))
    return {"y": np.bincount(owners, values * x[columns], rows)}
