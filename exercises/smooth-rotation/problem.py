import numpy as np


def inputs(rng, width, height, degrees):
    angle = np.radians(degrees)
    picture = rng.uniform(-0.5, 1, (height, width)).astype(np.float32)
    return {"in": picture, "c": np.float32(np.cos(angle)), "s": np.float32(np.sin(angle))}


def reference(width, height, c, s, **values):
    y, x = np.mgrid[:height, :width]
    cx, cy = (width - 1) / 2, (height - 1) / 2
    u, v = cx + c * (x - cx) + s * (y - cy), cy - s * (x - cx) + c * (y - cy)
    out = np.zeros((height, width))
    for column in (np.floor(u), np.floor(u) + 1):
        for row in (np.floor(v), np.floor(v) + 1):
            pixels = values["in"][row.clip(0, height - 1).astype(int), column.clip(0, width - 1).astype(int)]
            out += (1 - abs(u - column)) * (1 - abs(v - row)) * pixels
    return {"out": out}
