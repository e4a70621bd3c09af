import numpy as np


def inputs(rng, rows, columns, data="plain"):
    x = rng.uniform(1, 49, (rows, columns))
    if data == "ties":
        x = 50.0 * (x > 25)
    # With 128 rows, every work-item holds the maximum once and the minimum once.
    row = np.arange(rows)
    x[row, (-1 - row) % columns] = 50
    x[row, -row % columns] = 0
    # Rows are all negative, all positive, mixed, or end at 0. So 0 will not do as a first guess.
    x += np.resize([-rng.uniform(60, 99), rng.uniform(1, 50), -rng.uniform(10, 40), -50, 0], rows)[:, None]
    if data == "extremes":  # nor will any other ordinary number
        x *= np.resize([1e-30, 1e30, 1], rows)[:, None]
        x[0] = -3.4e38 + 1e35 * rng.permutation(columns)
    return {"x": x.astype(np.float32)}


def reference(x):
    least, most = x.min(axis=1, keepdims=True), x.max(axis=1, keepdims=True)
    return {"out": (x - least) / (most - least)}
