"""An array that stays on a device."""

import contextlib
import operator
from collections.abc import Iterator
from dataclasses import dataclass, replace
from math import prod
from typing import Any, NoReturn

import numpy as np
from numpy.typing import DTypeLike, NDArray

from hetero_lab.backends.commands import Bytes, Job, Memory, Span, filled_in
from hetero_lab.backends.protocol import Backend
from hetero_lab.core.errors import LaunchError
from hetero_lab.core.inside import inside
from hetero_lab.runtime import hazards, queues
from hetero_lab.runtime.launching import Prepared
from hetero_lab.runtime.memory import Resident
from hetero_lab.runtime.ordering import Lane


@dataclass
class Storage:
    """What an array shares with its slices."""

    memory: Memory
    backend: Backend
    home: Lane
    """The queue that made it, which also serves `get` and plain launches."""
    host_has_it: bool = False


@dataclass(frozen=True)
class Residence:
    """Where a DeviceArray lies."""

    storage: Storage
    offset: int
    nbytes: int

    def span(self) -> Span:
        if self.storage.host_has_it:
            raise LaunchError(
                "the host still has this array mapped. Use it after the `with array.map()` block."
            )
        return Span(self.storage.memory, self.offset, self.nbytes)


class DeviceArray(Resident):
    """Made by `Queue.array` or `Queue.zeros`. Any queue of the same device may use it.

    `array[3]` and `array[10:20]` are views along the first axis.
    """

    def __init__(self, storage: Storage, offset: int, shape: tuple[int, ...], dtype: np.dtype[Any]) -> None:
        super().__init__(shape, dtype)
        self._inside = Residence(storage, offset, self.nbytes)

    @property
    def size(self) -> int:
        return prod(self.shape)

    @property
    def nbytes(self) -> int:
        return self.size * self.dtype.itemsize

    def get(self) -> NDArray[Any]:
        """Wait for the commands that write it, on every queue, and give a copy on the host."""
        host, span = np.empty(self.shape, self.dtype), self._inside.span()
        queues.copy(self._inside.storage.home, host, span, hazards.users(span, writing=False)).wait()
        return host

    @contextlib.contextmanager
    def map(self) -> Iterator[NDArray[Any]]:
        """`with array.map() as host:` gives a mapped array's own memory, to read and write with no copy.

        It first waits for the commands that use the array.
        """
        storage, span = self._inside.storage, self._inside.span()
        if not storage.memory.mapped:
            raise LaunchError(
                "this array is in the device's own memory. Make it with mapped=True, or use .get()."
            )
        # OpenCL hands over the whole of it, so commands on other slices count too.
        for entry in hazards.users(Span(storage.memory, 0, 1 << 62), writing=True):
            entry.wait()
        data = storage.memory.map()[span.offset : span.offset + span.nbytes]
        host = data.view(self.dtype).reshape(self.shape)
        storage.host_has_it = True
        try:
            yield host
        finally:
            host.flags.writeable = storage.host_has_it = False
            storage.memory.unmap()

    def __getitem__(self, index: int | slice) -> "DeviceArray":
        rows = range(len(self))
        if isinstance(index, slice) and index.step in (None, 1):
            start, shape = rows[index].start, (len(rows[index]), *self.shape[1:])
        elif isinstance(index, int | np.integer):
            if not -len(rows) <= index < len(rows):
                raise IndexError(f"index {index} is outside a device array of length {len(rows)}")
            start, shape = rows[operator.index(index)], self.shape[1:]
        else:
            raise LaunchError(
                "a device array gives only contiguous views, as in array[3] or array[10:20]. "
                "For anything else, index array.get()."
            )
        row_bytes = prod(self.shape[1:]) * self.dtype.itemsize
        return DeviceArray(self._inside.storage, self._inside.offset + start * row_bytes, shape, self.dtype)

    def __setitem__(self, index: object, value: object) -> NoReturn:
        raise LaunchError("a device array is filled by a copy, as in q.copy(array[10:20], values).")

    def __len__(self) -> int:
        if not self.shape:
            raise TypeError("a device array with no dimensions has no length")
        return self.shape[0]

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        if copy is False:
            raise ValueError("a device array reaches the host only as a copy")
        return np.asarray(self.get(), dtype)

    def __repr__(self) -> str:
        kind = "mapped" if self._inside.storage.memory.mapped else "device"
        return f"<{kind} array of {self.dtype}, shape {self.shape}, on {self._inside.storage.backend.name}>"


def spans_of(prepared: Prepared) -> dict[int, Span]:
    spans = {}
    for buffer, array in prepared.residents.items():
        assert isinstance(array, DeviceArray)
        if inside(array).storage.home.device is not queues.device_of(prepared.backend):
            raise LaunchError(
                f"{prepared.kernel.signature.name} is to run on {prepared.backend.name}, "
                f"but was given {array!r}, "
                "which is another device. Copy it over first, with q.array(it)."
            )
        spans[buffer] = inside(array).span()
    return spans


def fetched(prepared: Prepared) -> Prepared:
    """The launch with copies of its device arrays as ordinary buffers, for uses that change no array."""
    arrays = {buffer: array for buffer, array in prepared.residents.items() if isinstance(array, DeviceArray)}
    storages = {id(inside(array).storage.memory): inside(array).storage for array in arrays.values()}

    def fetch(span: Span) -> Bytes:
        return DeviceArray(storages[id(span.memory)], span.offset, (span.nbytes,), np.dtype(np.uint8)).get()

    job = Job(
        prepared.kernel, prepared.launch, {buffer: inside(array).span() for buffer, array in arrays.items()}
    )
    return replace(prepared, launch=filled_in(job, fetch)[0])
