"""Commands that run while Python goes on."""

from collections.abc import Callable, Iterable, Sequence
from math import prod
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from hetero_lab.api.device_array import DeviceArray, warn_of_unset
from hetero_lab.api.event import Event
from hetero_lab.api.kernel import Kernel, unbracketed
from hetero_lab.api.launching import submit
from hetero_lab.api.program import Template, how_to_launch
from hetero_lab.api.run import Run
from hetero_lab.backends.commands import Span
from hetero_lab.core.errors import LaunchError
from hetero_lab.core.inside import inside
from hetero_lab.runtime import hazards, queues, registry
from hetero_lab.runtime.allocations import DeviceAllocation
from hetero_lab.runtime.options import bounded, checked_dtype, checked_shape
from hetero_lab.runtime.ordering import Entry, Lane

After = Event | Iterable[Event | None] | None


class Queue:
    """Runs its commands in order, on one device. Commands of different queues overlap where the device can.

        q = hl.Queue("sim")
        d = q.array(x)
        event = q.launch(kernel, d, global_size=1024)
        q.copy(x, d)
        q.wait()

    `name` labels it in timelines and messages.
    """

    def __init__(self, backend: registry.Choice | None = None, *, name: str | None = None) -> None:
        self._backend = registry.resolve(backend)
        device = queues.device_of(self._backend)
        self._inside = Lane(device, device.stream(), None if name is None else str(name))

    @property
    def compute_units(self) -> int:
        """Those of its device or sub-device."""
        return self._inside.stream.compute_units

    def array(
        self,
        values: ArrayLike,
        dtype: DTypeLike | None = None,
        *,
        mapped: bool = False,
        name: str | None = None,
    ) -> DeviceArray:
        """A copy on the device, ready for any queue: this waits for it.

        A `mapped` array stays in the host's memory, where kernels reach it with no copy. `name` is what
        findings call it.
        """
        kind = None if dtype is None else checked_dtype(dtype, "q.array(values, np.float32)")
        if kind is not None and kind == np.uint64 and _lists_others(values, kind):
            raise LaunchError(
                f"this would turn the values of these device arrays into {kind}. For a table of pointers, "
                "write q.array([row.address for row in rows], np.uint64)."
            )
        try:
            host = np.asarray(values, kind)
        except (TypeError, ValueError, OverflowError) as error:
            raise LaunchError(f"these values do not make an array: {error}") from None
        array = self.zeros(host.shape, host.dtype, mapped=mapped, name=name)
        if mapped:
            with array.map() as view:
                view[...] = host
        else:
            self.copy(array, host).wait()
        return array

    def zeros(
        self, shape: int | Sequence[int], dtype: DTypeLike, *, mapped: bool = False, name: str | None = None
    ) -> DeviceArray:
        """A new array, with nothing copied."""
        return self._allocate(shape, checked_dtype(dtype, "q.zeros(1024, np.float32)"), mapped, name, True)

    def empty(
        self, shape: int | Sequence[int], dtype: DTypeLike, *, mapped: bool = False, name: str | None = None
    ) -> DeviceArray:
        """A new array with no values, as from cudaMalloc. The simulator finds reads of what was never set."""
        return self._allocate(shape, checked_dtype(dtype, "q.empty(1024, np.float32)"), mapped, name, False)

    def _allocate(
        self, shape: int | Sequence[int], kind: np.dtype[Any], mapped: bool, name: str | None, zeroed: bool
    ) -> DeviceArray:
        lengths = (*checked_shape("a device array's shape", shape, 0, 2**62), *kind.shape)
        if kind.hasobject or kind.base.kind in "USMm" or not kind.itemsize:
            raise LaunchError(f"a device array holds numbers or structs of numbers, not {kind}.")
        if (nbytes := prod(lengths) * kind.base.itemsize) >= 2**62:
            raise LaunchError(f"an array of {nbytes:,} bytes is too large for any device.")
        memory = self._inside.device.allocate(nbytes, bool(mapped), zeroed)
        allocation = DeviceAllocation(self._backend, self._inside, memory, nbytes, kind.base, name)
        return DeviceArray(allocation, 0, lengths, kind.base)

    def copy(
        self,
        target: DeviceArray | NDArray[Any],
        source: DeviceArray | NDArray[Any],
        *,
        after: After = None,
        raise_on_error: bool = True,
    ) -> Event:
        """Queue `target[...] = source`. A NumPy target has its values once the event has been waited for."""
        _check_copy(target, source)
        entries, lane = _entries(after), self._inside
        here = [side for side in (target, source) if isinstance(side, DeviceArray) and self._reaches(side)]
        if isinstance(target, np.ndarray) and isinstance(source, np.ndarray):
            raise LaunchError("both sides of this copy are NumPy arrays. q.array(x) makes one on the device.")
        if not here:
            raise LaunchError(
                f"this queue is on {self._backend.name}, "
                f"but neither {_sketch(target)} nor {_sketch(source)} is. "
                "Use a queue of a device that holds one of them."
            )
        # Between two devices the bytes pass through the host, which waits for the first half.
        if isinstance(source, DeviceArray) and not self._reaches(source):
            for entry in entries:
                entry.wait()
            source = source.get()
        if isinstance(target, DeviceArray) and not self._reaches(target):
            passing = np.empty(target.shape, target.dtype)
            self.copy(
                passing, source, after=[Event(entry) for entry in entries], raise_on_error=raise_on_error
            ).wait()
            source, lane, entries = (
                passing,
                inside(target).allocation.home,
                hazards.users(inside(target).span(), writing=True),
            )
        entry = queues.copy(lane, _side(target), _side(source), entries, raise_on_error)
        if isinstance(source, DeviceArray) and isinstance(target, np.ndarray):
            warn_of_unset(source, entry, aloud=raise_on_error)
        return Event(entry)

    def launch(
        self,
        kernel: Kernel | Callable[..., Run],
        /,
        *arguments: Any,
        after: After = None,
        snapshot: bool = False,
        raise_on_error: bool = True,
        **keywords: Any,
    ) -> Event:
        """Queue a kernel, with the arguments and keywords of a plain launch.

        On hardware, `snapshot=True` copies the device arrays back first, so that the Run can be simulated.
        """
        kernel, keywords = unbracketed(kernel, keywords)
        if isinstance(kernel, Template):
            raise LaunchError(how_to_launch(kernel))
        if not isinstance(kernel, Kernel):
            raise LaunchError(
                "launch takes the kernel and then its arguments, as in q.launch(saxpy, 2.0, x, y, "
                "global_size=1024), "
                f"but got {_sketch(kernel)} first."
            )
        entry = Entry(self._inside, inside(kernel).compiled.signature.name, _entries(after))
        for argument in arguments:
            if isinstance(argument, np.ndarray):
                queues.settle_host(entry, argument, False, raise_on_error)
        prepared = inside(kernel).prepare(
            arguments, keywords, self._backend, ("after", "snapshot", "raise_on_error")
        )
        if queues.device_of(prepared.backend) is not self._inside.device:
            raise LaunchError(f"this queue is on {self._backend.name}, so leave out backend=.")
        return submit(entry, prepared, raise_on_error, snapshot)

    def wait(self) -> None:
        """Return when all its commands have ended."""
        self._inside.wait()

    def split(self, parts: int | Sequence[int]) -> list["Queue"]:
        """A queue on each of `parts` equal sub-devices, or of ones with these numbers of compute units.

        They share the device's arrays.
        """
        if self._inside.part:
            raise LaunchError(
                "this queue is on a sub-device already. Split the whole device's queue instead."
            )
        wanted: int | tuple[int, ...]
        if isinstance(parts, Iterable) and (counts := tuple(parts)):
            wanted = tuple(bounded("a sub-device's compute units", count, 1, 2**20) for count in counts)
        else:
            wanted = bounded("the number of sub-devices", parts, 1, 2**20)
        made = []
        for number, stream in enumerate(self._inside.device.split(wanted)):
            queue = object.__new__(Queue)
            queue._backend = self._backend
            queue._inside = Lane(
                self._inside.device, stream, f"{self._inside.name or 'part'} {number}", part=True
            )
            made.append(queue)
        return made

    def __repr__(self) -> str:
        lane = self._inside
        name, part = (
            f' "{lane.name}"' * bool(lane.name),
            f"{self.compute_units} compute units of " * lane.part,
        )
        return (
            f"<queue{name} on {part}{self._backend.name} ({lane.device.title}), {len(lane.pending)} pending>"
        )

    def _reaches(self, array: DeviceArray) -> bool:
        return inside(array).allocation.home.device is self._inside.device


def _entries(after: After) -> list[Entry]:
    """None stands for no event, as in the first round of a pipeline."""
    given = list(after) if isinstance(after, Iterable) and not isinstance(after, DeviceArray) else [after]
    for event in given:
        if event is not None and not isinstance(event, Event):
            raise LaunchError(f"after= takes the events that copy and launch return, not {_sketch(event)}.")
    return [inside(event) for event in given if isinstance(event, Event)]


def _lists_others(values: object, kind: np.dtype[Any]) -> bool:
    """Whether it is a list of device arrays of another dtype."""
    first = values[0] if isinstance(values, list | tuple) and values else None
    return isinstance(first, DeviceArray) and first.dtype != kind


def _side(array: DeviceArray | NDArray[Any]) -> Span | NDArray[Any]:
    return inside(array).span() if isinstance(array, DeviceArray) else array


def _sketch(value: object) -> str:
    if isinstance(value, np.ndarray):
        return f"a NumPy array of shape {value.shape}"
    return (
        repr(value) if isinstance(value, DeviceArray | Queue) else f"a value of type {type(value).__name__}"
    )


def _check_copy(target: DeviceArray | NDArray[Any], source: DeviceArray | NDArray[Any]) -> None:
    for role, side in (("target", target), ("source", source)):
        if not isinstance(side, DeviceArray | np.ndarray):
            raise LaunchError(
                f"the {role} of copy(target, source) must be a NumPy or device array, not {_sketch(side)}."
            )
    if target.dtype != source.dtype:
        raise LaunchError(
            f"a copy moves bytes and converts nothing, but the target holds {target.dtype} and the source "
            f"{source.dtype}. Convert on the host, with .astype."
        )
    flat = min(len(target.shape), len(source.shape)) <= 1
    if target.shape != source.shape and not (flat and target.size == source.size):
        raise LaunchError(
            f"the copy's target has shape {target.shape}, but its source has {source.shape}. "
            "Slice the larger one."
        )
    if isinstance(target, np.ndarray) and not target.flags.writeable:
        raise LaunchError("the copy's target is a read-only array. The order is copy(target, source).")
    if isinstance(target, DeviceArray) and isinstance(source, DeviceArray):
        a, b = inside(target).span(), inside(source).span()
        if a.memory is b.memory and abs(a.offset - b.offset) < a.nbytes:
            raise LaunchError("the copy's target and source overlap. Copy through a second array.")
