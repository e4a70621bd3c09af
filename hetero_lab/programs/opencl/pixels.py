"""The formats of images, and a colour as the bytes of one pixel."""

from dataclasses import dataclass

import numpy as np

from hetero_lab.core.images import ORDERS, TYPES, ChannelOrder, ChannelType

_WIDTHS = {"565": (5, 6, 5), "555": (5, 5, 5), "101010": (10, 10, 10)}


@dataclass(frozen=True)
class PixelFormat:
    order: ChannelOrder
    type: ChannelType

    @property
    def nbytes(self) -> int:
        return self.order.stored * np.dtype(self.type.dtype).itemsize

    def pixel(self, colour: bytes) -> bytes:
        """`colour` is four floats, ints or unsigned ints, whichever a kernel would write."""
        kind, dtype = self.type, np.dtype(self.type.dtype)
        rgba = np.frombuffer(colour, {"f": "f4", "i": "i4", "ui": "u4"}[kind.access]).astype(np.float64)
        if kind.packed:
            bits = 0
            for value, width in zip(np.nan_to_num(rgba).clip(0, 1), _WIDTHS[kind.packed], strict=False):
                bits = bits << width | round(value * (2**width - 1))
            return bits.to_bytes(dtype.itemsize, "little")
        stored = rgba[[self.order.reads.index(str(channel)) for channel in range(self.order.stored)]]
        if dtype.kind != "f":
            limits = np.iinfo(dtype)
            if kind.normalized:
                stored = np.rint(
                    np.nan_to_num(stored).clip(-2, 2).astype(np.float32) * np.float32(limits.max)
                )
            stored = stored.clip(limits.min, limits.max)
        with np.errstate(over="ignore"):
            return stored.astype(dtype).tobytes()


def _go_together(order: str, kind: ChannelType) -> bool:
    if order == "RGB" or kind.packed:
        return order == "RGB" and bool(kind.packed)
    if order in ("BGRA", "ARGB"):
        return np.dtype(kind.dtype).itemsize == 1
    return kind.access == "f" or order not in ("INTENSITY", "LUMINANCE")


FORMATS = {
    (order.code, kind.code): PixelFormat(order, kind)
    for name, order in ORDERS.items()
    for kind in TYPES.values()
    if _go_together(name, kind)
}
"""All that the specification allows of the orders and types that kernels can use."""
