import numpy as np


def inputs(rng, size):
    image, gain = rng.uniform(-1, 2, (size, size)), rng.permutation(np.linspace(0.5, 1.5, size))
    if size > 2:
        image[1, :3] = 0, 1e30, -1e-30
    return {"image": image.astype(np.float32), "gain": gain.astype(np.float32)}


def reference(image, gain):
    return {"out": image * gain}
