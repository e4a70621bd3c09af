import numpy as np


def inputs(rng, rows, columns, data="mixed"):
    # Close scores have like shares of their row's sum, so that none can be left out of it unnoticed.
    scores = rng.uniform(-0.5, 0.5, (rows, columns))
    if data == "towers":
        # One score towers over each row, so that nothing but the true maximum prevents an overflow.
        # It comes to each work-item in turn, and to the first and the last column.
        row = np.arange(rows)
        scores += rng.uniform(-900, 700, (rows, 1))
        scores[row, (row - 1) % columns] += 200
    elif data == "mixed":
        scores[1] -= 999.5
        scores[2] += 999.5
        scores[3:] *= 16
        scores[3, [0, -1]] = -1000, 1000
        scores[4:, ::2] = 9  # many share the maximum
    else:
        scores[1] *= 8
    return {"scores": scores.clip(-1000, 1000).astype(np.float32)}


def reference(scores):
    powers = np.exp(scores - scores.max(axis=1, keepdims=True))
    return {"out": powers / powers.sum(axis=1, keepdims=True)}


def scale(scores):
    """A float near 1,000 is coarse, and an answer may round there, as `exp(score - (m + log(sum)))` does."""
    return {"out": reference(scores)["out"] * (1 + abs(scores.max(axis=1, keepdims=True)) / 150)}
