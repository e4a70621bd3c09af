import numpy as np


def signed(rng, least, most, shape):
    """None is near 0, so none can be left out of a sum or counted twice unnoticed."""
    return (rng.uniform(least, most, shape) * rng.choice([-1, 1], shape)).astype(np.float32)


def inputs(rng, n):
    bodies = np.column_stack([signed(rng, 1, 40, (n, 3)), rng.uniform(1, 9, n)])
    if n > 3:
        bodies[1, :3] = bodies[2, 3] = 0  # one is at rest, and one has no mass
    return {"bodies": bodies.astype(np.float32)}


def reference(bodies):
    return {"out": 0.5 * bodies[:, 3] * (bodies[:, :3] ** 2).sum(axis=1)}
