import numpy as np


def inputs(rng, n, threshold=None):
    threshold = rng.randint(10, 30) if threshold is None else threshold
    at, over = threshold, min(threshold + 1, 255)
    change = rng.randint(-40, 41, n)
    # There are nine, so each comes to each of the four places in a vector.
    change[:36] = np.resize([at, -at, over, -over, 0, 255, -255, 128, -128], min(n, 36))
    # The pixels that fill no vector often have code of their own.
    change[n - n % 4 :] = [[], [255], [over, -at], [-over, at, -255]][n % 4]
    darker = (rng.rand(n) * (256 - abs(change))).astype(int)
    return {
        "frame": (darker + np.maximum(change, 0)).astype(np.uint8),
        "previous": (darker + np.maximum(-change, 0)).astype(np.uint8),
        "threshold": threshold,
    }


def reference(frame, previous, threshold):
    return {"moved": np.where(abs(frame.astype(int) - previous) > threshold, 255, 0), "previous": frame}
