"""The warning for a copy to the host of bytes that were never set.

It is no error: an output that a kernel fills only in part, such as a compaction's, is rightly copied whole.
"""

from typing import Any

import numpy as np

from hetero_lab.core import types
from hetero_lab.core.findings import Evidence, Finding
from hetero_lab.runtime.allocations import Residence
from hetero_lab.runtime.queue_model.device import look


def unset_warning(place: Residence, dtype: np.dtype[Any]) -> Finding | None:
    """For an array on a modelled device. A struct's padding does not count."""
    if (unset := look(place.span()).unset) is None:
        return None
    element, array = types.of_dtype(dtype), place.allocation
    data = [offset for offset in range(dtype.itemsize) if types.holds_data(element, offset)]
    lacking = unset.reshape(-1, dtype.itemsize)[:, data].any(axis=1)
    if not (count := int(np.count_nonzero(lacking))):
        return None
    first = int(lacking.argmax())
    rows = [f"{count:,} of the {lacking.size:,} elements never got a value; the first is number {first:,}"]
    rows += [f"{array.name} was made in Python, by {array.made}"] * bool(array.made)
    return Finding(
        "uninitialized",
        "warning",
        f"copy of uninitialised {array.name} to the host",
        None,
        tuple(map(Evidence, rows)),
        "A device gives whatever was in that memory before, and the simulator gives NaN or -1. If the rest "
        f"is not needed, copy only the part that is set, as in {array.name}[:count].get().",
    )
