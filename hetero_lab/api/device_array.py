"""An array that stays on a device."""

import contextlib
import operator
from collections.abc import Iterator
from dataclasses import replace
from math import prod
from typing import Any, NoReturn

import numpy as np
from numpy.typing import DTypeLike, NDArray

from hetero_lab.api import output
from hetero_lab.backends.commands import QueuedLaunch, Span, filled_in
from hetero_lab.core.addresses import Contents
from hetero_lab.core.errors import LaunchError
from hetero_lab.core.inside import inside
from hetero_lab.runtime import hazards, queues, reach
from hetero_lab.runtime.allocations import DeviceAllocation, Residence
from hetero_lab.runtime.launching import Prepared
from hetero_lab.runtime.memory import Resident
from hetero_lab.runtime.ordering import Entry
from hetero_lab.runtime.queue_model.device import look
from hetero_lab.runtime.unset_copies import unset_warning


class DeviceArray(Resident):
    """Made by `Queue.array`, `Queue.zeros` or `Queue.empty`. Any queue of the same device may use it.

    `array[3]` and `array[10:20]` are views along the first axis.
    """

    def __init__(
        self, allocation: DeviceAllocation, offset: int, shape: tuple[int, ...], dtype: np.dtype[Any]
    ) -> None:
        super().__init__(shape, dtype)
        self._inside = Residence(allocation, offset, self.nbytes)

    @property
    def name(self) -> str:
        """What findings call it where a kernel reaches it through a stored pointer. Its views share it."""
        return self._inside.allocation.name

    @property
    def address(self) -> int:
        """That of its first byte on the device, for tables of pointers. It does not keep the array alive."""
        allocation = self._inside.allocation
        if not reach.has_addresses(allocation.backend):
            raise LaunchError(
                f"an array on {allocation.backend.name} has no address that lasts. {reach.INSTEAD}"
            )
        return allocation.take_address() + self._inside.offset

    @property
    def size(self) -> int:
        return prod(self.shape)

    @property
    def nbytes(self) -> int:
        return self.size * self.dtype.itemsize

    def get(self) -> NDArray[Any]:
        """Wait for the commands that write it, on every queue, and give a copy on the host."""
        host, span = np.empty(self.shape, self.dtype), self._inside.span()
        entry = queues.copy(self._inside.allocation.home, host, span, hazards.users(span, writing=False))
        warn_of_unset(self, entry, aloud=True)
        entry.wait()
        return host

    def free(self) -> None:
        """Wait for the commands that use it, and give its memory back. That ends its views too.

        An array is also freed when Python drops the last reference to it and to its views.
        """
        allocation = self._inside.allocation
        if self.nbytes != allocation.nbytes:
            raise LaunchError(f"this is a view of {allocation.name}, which can only be freed as a whole.")
        allocation.free()

    @contextlib.contextmanager
    def map(self) -> Iterator[NDArray[Any]]:
        """`with array.map() as host:` gives a mapped array's own memory, to read and write with no copy.

        It first waits for the commands that use the array.
        """
        allocation, span = self._inside.allocation, self._inside.span()
        if not allocation.mapped:
            raise LaunchError(
                "this array is in the device's own memory. Make it with mapped=True, or use .get()."
            )
        allocation.wait()  # OpenCL hands over the whole of it, so commands on other slices count too
        host = span.memory.map(span.offset, span.nbytes).view(self.dtype).reshape(self.shape)
        allocation.host_has_it = True
        try:
            yield host
        finally:
            host.flags.writeable = allocation.host_has_it = False
            span.memory.unmap()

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
        return DeviceArray(
            self._inside.allocation, self._inside.offset + start * row_bytes, shape, self.dtype
        )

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
        allocation = self._inside.allocation
        kind = "freed" if allocation.freed else "mapped" if allocation.mapped else "device"
        return f"<{kind} array of {self.dtype}, shape {self.shape}, on {allocation.backend.name}>"


def warn_of_unset(source: DeviceArray, entry: Entry, aloud: bool) -> None:
    """For a copy to the host. An array is spoken of only once, since copies come in loops."""
    place = inside(source)
    if not place.allocation.home.device.measured and (finding := unset_warning(place, source.dtype)):
        entry.warnings.append(finding)
        if aloud and not place.allocation.warned:
            place.allocation.warned = True
            output.sink.cautioned(finding)


def spans_of(prepared: Prepared) -> dict[int, Span]:
    device = queues.device_of(prepared.backend)
    for allocation in (place.allocation for place in prepared.residents.values()):
        if allocation.home.device is not device:
            raise LaunchError(
                f"{prepared.kernel.signature.name} is to run on {prepared.backend.name}, but was given "
                f"{allocation.name}, an array on {allocation.backend.name}, which is another device. "
                "Copy it over first, with q.array(it)."
            )
    return {buffer: place.span() for buffer, place in prepared.residents.items()}


def fetched(prepared: Prepared) -> Prepared:
    """The launch with copies of its device arrays as ordinary buffers, for uses that change no array."""
    spans = {buffer: place.span() for buffer, place in prepared.residents.items()}
    allocations = {place.allocation.memory: place.allocation for place in prepared.residents.values()}

    def fetch(span: Span) -> Contents:
        allocation = allocations[span.memory]
        if not allocation.home.device.measured:
            return look(span).copy()
        return Contents(DeviceArray(allocation, span.offset, (span.nbytes,), np.dtype(np.uint8)).get())

    return replace(prepared, launch=filled_in(QueuedLaunch(prepared.kernel, prepared.launch, spans), fetch))
