import numpy as np


def inputs(rng, width, height, amount=None):
    amount = amount or rng.randint(20, 80)
    # Every grey occurs once there are 256 pixels.
    image = (rng.permutation(width * height) % 256).reshape(height, width)
    return {"image": image.astype(np.uint8), "amount": amount}


def reference(image, amount):
    return {"out": np.minimum(image.astype(int) + amount, 255)}
