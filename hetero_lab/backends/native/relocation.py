"""Pointers from one of a program's variables to another.

Python holds the variables' values, and so addresses that do not change. But the device has its own for the
copy that a kernel is loaded with. So these pointers are exchanged on the way in, and on the way out.
"""

from collections.abc import Iterable
from math import prod

import numpy as np

from hetero_lab.core import types
from hetero_lab.core.addresses import Bytes, MemoryOutline

Move = tuple[int, int, int]
"""An address, the one that takes its place, and the bytes that lie there."""


def pointer_slots(outline: MemoryOutline | None) -> list[int]:
    if outline is None:
        return []
    return types.pointer_offsets(types.Array("", outline.element, prod(outline.shape)))


def relocated(data: Bytes, outline: MemoryOutline | None, moves: Iterable[Move]) -> Bytes:
    if not (slots := pointer_slots(outline)):
        return data
    places = np.add.outer(slots, np.arange(8))
    old = data[places].view("<i8").ravel()
    new = old.copy()
    # The end of one array may be the start of another, which then comes later and wins.
    for source, target, nbytes in sorted(moves):
        within = (source <= old) & (old <= source + nbytes)
        new[within] = old[within] - source + target
    moved = data.copy()
    moved[places] = new.view(np.uint8).reshape(places.shape)
    return moved
