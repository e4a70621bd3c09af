"""The caller's arrays, copied into a launch's buffers and back.

A backend never sees the caller's own memory, so a launch that fails leaves it as it was.
"""

from dataclasses import dataclass
from itertools import combinations
from math import prod
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hetero_lab.core.errors import LaunchError, MachineError
from hetero_lab.core.launch import ArrayArgument

_VECTOR_ALIGNMENT = 16
_OVERLAP_EFFORT: Any = 100_000  # the stubs of some NumPy versions allow only 0 and -1


class Resident:
    """The base of arrays that stay on a device. They are checked like NumPy's, but not copied."""

    def __init__(self, shape: tuple[int, ...], dtype: np.dtype[Any]) -> None:
        self._shape, self._dtype = shape, dtype

    @property
    def shape(self) -> tuple[int, ...]:
        return self._shape

    @property
    def dtype(self) -> np.dtype[Any]:
        return self._dtype


Array = NDArray[Any] | Resident


@dataclass(frozen=True)
class _View:
    """One of the caller's arrays, and its place in a buffer."""

    name: str
    array: NDArray[Any]
    argument: ArrayArgument


def _address(array: NDArray[Any]) -> int:
    return int(array.__array_interface__["data"][0])


def _writable(array: NDArray[Any]) -> bool:
    repeats = any(step == 0 and length > 1 for step, length in zip(array.strides, array.shape, strict=True))
    return array.size == 0 or (not repeats and array.flags.writeable)


def _opaque(array: NDArray[Any]) -> NDArray[np.void]:
    """The same elements as raw bytes, so that copies keep a struct's padding and comparisons see NaNs."""
    return array.view(np.dtype((np.void, array.itemsize)))


def _overlap(a: NDArray[Any], b: NDArray[Any]) -> bool:
    try:
        return bool(np.shares_memory(a, b, max_work=_OVERLAP_EFFORT))
    except np.exceptions.TooHardError:
        return True


def _clusters(arrays: dict[int, NDArray[Any]]) -> list[list[int]]:
    """The arrays that can share a buffer: contiguous ones that overlap, and identical strided ones."""
    contiguous: list[list[int]] = []
    strided: dict[object, list[int]] = {}
    end = 0
    for slot, array in sorted(arrays.items(), key=lambda item: _address(item[1])):
        start = _address(array)
        if array.size == 0:
            strided[slot] = [slot]
        elif not array.flags.c_contiguous:
            strided.setdefault((start, array.shape, array.strides, array.itemsize), []).append(slot)
        else:
            if start >= end:
                contiguous.append([])
            contiguous[-1].append(slot)
            end = max(end, start + array.nbytes)
    # By slot, never by address, so that a launch is the same on every run.
    return sorted([*contiguous, *strided.values()], key=min)


class Memory:
    """Collects a launch's arrays with `add`, gives them buffers with `place`, and ends with `write_back`."""

    def __init__(self) -> None:
        self._given: list[tuple[str, Array]] = []
        self._views: list[_View] = []
        self.buffers: list[NDArray[np.uint8]] = []
        self.residents: dict[int, Resident] = {}

    def add(self, name: str, array: Array) -> ArrayArgument:
        """A stand-in, whose `buffer` is an index into what `place` returns."""
        self._given.append((name, array if isinstance(array, Resident) else np.asarray(array)))
        return ArrayArgument(len(self._given) - 1, 0, array.shape, array.dtype)

    def place(self, max_bytes: int | None) -> dict[int, ArrayArgument]:
        arrays = {slot: array for slot, (_, array) in enumerate(self._given) if isinstance(array, np.ndarray)}
        placed: dict[int, ArrayArgument] = {}
        sizes = []
        for buffer, cluster in enumerate(_clusters(arrays)):
            starts = {_address(arrays[slot]) for slot in cluster}
            # Views at different places keep the alignment that they have in the caller's memory.
            origin = min(starts) - (min(starts) % _VECTOR_ALIGNMENT if len(starts) > 1 else 0)
            for slot in cluster:
                array = arrays[slot]
                offset = _address(array) - origin
                placed[slot] = ArrayArgument(buffer, offset, array.shape, array.dtype, _writable(array))
                self._views.append(_View(self._given[slot][0], array, placed[slot]))
            sizes.append(max(placed[slot].offset + placed[slot].nbytes for slot in cluster))
        self._allocate(sizes, max_bytes)
        for view in self._views:
            self._copy_of(view)[...] = _opaque(view.array)
        for slot, (_, given) in enumerate(self._given):
            if isinstance(given, Resident):
                placed[slot] = ArrayArgument(self._buffer_of(given), 0, given.shape, given.dtype)
        return placed

    def write_back(self) -> None:
        """Give the caller the results: all of them or, with a LaunchError, none."""
        self._refuse_lost_writes()
        try:
            self._copy_out()
        except KeyboardInterrupt:
            self._copy_out()
            raise

    def _allocate(self, sizes: list[int], max_bytes: int | None) -> None:
        total = f"the launch's arrays take {sum(sizes) / 2**20:,.0f} MiB"
        if max_bytes is not None and sum(sizes) > max_bytes:
            largest = max(self._views, key=lambda view: view.array.nbytes)
            raise LaunchError(
                f"{total}, and this backend's limit is {max_bytes >> 20:,} MiB. The largest is "
                f"{largest.name}, with {prod(largest.array.shape):,} elements. Use a smaller problem."
            )
        try:
            self.buffers = [np.zeros(size, np.uint8) for size in sizes]
        except MemoryError:
            raise MachineError(
                f"{total}, and there is no memory for a copy. Use a smaller problem."
            ) from None

    def _buffer_of(self, resident: Resident) -> int:
        for buffer, known in self.residents.items():
            if known is resident:
                return buffer
        self.residents[len(self.buffers)] = resident
        self.buffers.append(np.zeros(0, np.uint8))
        return len(self.buffers) - 1

    def _copy_of(self, view: _View) -> NDArray[np.void]:
        place = view.argument
        data = self.buffers[place.buffer][place.offset : place.offset + place.nbytes]
        return data.view(np.dtype((np.void, place.dtype.itemsize))).reshape(place.shape)

    def _changed(self, view: _View) -> bool:
        return self._copy_of(view).tobytes() != _opaque(view.array).tobytes()

    def _refuse_lost_writes(self) -> None:
        for a, b in combinations(self._views, 2):
            apart = a.argument.buffer != b.argument.buffer
            if apart and _overlap(a.array, b.array) and (self._changed(a) or self._changed(b)):
                strided = b if a.array.flags.c_contiguous else a
                raise LaunchError(
                    f"{a.name} and {b.name} are views of the same memory in different orders, which one "
                    "buffer on a device cannot be, and the kernel writes to one of them. "
                    f"Pass a .copy() as {strided.name}."
                )
        writable = {view.argument.buffer for view in self._views if view.argument.writable}
        for view in self._views:
            if view.argument.buffer not in writable and self._changed(view):
                raise LaunchError(
                    f"the kernel writes to {view.name}, a read-only array. Pass a .copy() of it."
                )

    def _copy_out(self) -> None:
        for view in self._views:
            if view.argument.writable and view.array.size:
                _opaque(view.array)[...] = self._copy_of(view)
