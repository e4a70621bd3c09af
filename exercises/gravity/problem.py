import numpy as np


def inputs(rng, n, crowded=0):
    # The bodies keep their distance, so that the pull of the nearest does not hide that of the farthest.
    side = int(np.ceil(np.sqrt(n)))
    places = np.array(np.divmod(rng.permutation(side * side)[:n], side)) - side / 2
    x, y = (0.2 * places + rng.uniform(-0.04, 0.04, (2, n))).astype(np.float32)
    mass = rng.uniform(1, 2, n).astype(np.float32)
    if crowded:  # some share a place, some share only x or y, and some weigh nothing
        x[::4] = y[::6] = mass[1::5] = 0
    return {"x": x, "y": y, "mass": mass}


def pulls(x, y, mass, first, count):
    dx, dy = x - x[first : first + count, None], y - y[first : first + count, None]
    pull = mass / (dx**2 + dy**2 + 0.01) ** 1.5
    return {"ax": pull * dx, "ay": pull * dy}


def reference(x, y, mass, first, count):
    return {name: terms.sum(axis=1) for name, terms in pulls(x, y, mass, first, count).items()}


def scale(x, y, mass, first, count):
    return {name: abs(terms).sum(axis=1) for name, terms in pulls(x, y, mass, first, count).items()}
