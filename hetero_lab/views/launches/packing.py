"""An answer for the browser as one compressed buffer: JSON, then columns of numbers. data.js reads it."""

import json
import struct
import zlib
from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

import numpy as np
from numpy.typing import NDArray

Columns = Mapping[str, NDArray[Any]]


def pack(
    values: Mapping[str, object], columns: Columns | None = None, rising: Columns | None = None
) -> bytes:
    """`rising` columns are sent as differences, which in a loop repeat and so compress to almost nothing."""
    arrays = {name: np.ascontiguousarray(column) for name, column in (columns or {}).items()}
    for name, column in (rising or {}).items():
        arrays[name] = np.diff(column.astype(np.float64), prepend=0.0)
    layout = [(name, array.dtype.name, array.size, name in (rising or {})) for name, array in arrays.items()]
    header = json.dumps({"values": values, "columns": layout}, default=asdict, separators=(",", ":")).encode()
    squeezer = zlib.compressobj(3)
    chunks = [squeezer.compress(struct.pack("<Q", len(header)))]
    for part in (header, *(array.tobytes() for array in arrays.values())):
        # A typed array must start at a multiple of its element's size.
        chunks += [squeezer.compress(part), squeezer.compress(bytes(-len(part) % 8))]
    return b"".join([*chunks, squeezer.flush()])
