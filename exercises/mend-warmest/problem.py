import numpy as np


def inputs(rng, days, mean):
    # Each hour in turn is the first of the warmest, and some others are only a little cooler.
    day, hour = np.arange(days)[:, None], np.arange(24)
    first = (day + rng.randint(24)) % 24
    below = rng.choice([0.001, 0.4, 1, 3, 6], (days, 24))
    # On one day in five every later hour ties with it, and on another a few do.
    ties = (day % 5 == 1) | ((day % 5 == 3) & (rng.rand(days, 24) < 0.3))
    below[(hour == first) | ((hour > first) & ties)] = 0
    high = mean + np.resize([0, 0.5, -2, 3.25, -0.5, 1, 2], (days, 1))
    return {"readings": (high - below).astype(np.float32)}


def reference(readings):
    return {"out": readings.argmax(axis=1)}
