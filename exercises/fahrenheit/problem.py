import numpy as np


def inputs(rng, n):
    celsius = rng.uniform(-30, 45, n).round(1)
    celsius[-6:] = 0, 100, -40, -17.8, -273.15, 5500
    return {"celsius": celsius.astype(np.float32)}


def reference(celsius):
    return {"out": 1.8 * celsius + 32}
