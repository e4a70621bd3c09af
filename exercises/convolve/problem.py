import numpy as np


def signed(rng, least, most, shape):
    """None is near 0, so none can be left out of a sum or counted twice unnoticed."""
    return (rng.uniform(least, most, shape) * rng.choice([-1, 1], shape)).astype(np.float32)


def inputs(rng, width, height, zeros=0):
    picture, mask = signed(rng, 0.25, 1, (height, width)), signed(rng, 0.25, 1, 25)
    if zeros:
        picture[::2, ::3] = mask[::4] = 0
    return {"in": picture, "mask": mask}


def reference(mask, **values):
    windows = np.lib.stride_tricks.sliding_window_view(np.pad(values["in"], 2, mode="edge"), (5, 5))
    return {"out": (windows * mask.reshape(5, 5)).sum(axis=(2, 3))}
