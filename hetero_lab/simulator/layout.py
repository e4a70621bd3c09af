"""Where a launch's memory lies, and what its first registers hold.

Regions are numbered as the kernel's allocations, followed by the arrays that the arguments name.
"""

from dataclasses import dataclass, replace
from math import prod
from typing import Any, get_args

import numpy as np
from numpy.typing import NDArray

from hetero_lab import ir
from hetero_lab.core import types
from hetero_lab.core.counters import Region
from hetero_lab.core.launch import ArrayArgument, ImageArgument, Launch, LocalArgument, ValueArgument
from hetero_lab.core.trace import POINTER_BITS, split_pointer
from hetero_lab.simulator.bytecode import Fact, Given
from hetero_lab.simulator.dataflow import Arrays
from hetero_lab.simulator.hazards import hazards_of

_STORAGE_ALIGNMENT = 256
"""What cudaMalloc guarantees."""
_REGION_ALIGNMENT = 16


@dataclass(frozen=True)
class Placed:
    region: Region
    storage: int
    start: int
    writable: bool
    image: ImageArgument | None = None
    tagged: bool = False
    promised: bool = False
    """Whether `restrict` or __ldg may make a promise about some of its bytes that the launch could break."""
    restricted: bool = False
    overlapped: bool = False

    def overlaps(self, other: "Placed") -> bool:
        if not {self.region.space, other.region.space} <= {"global", "constant"}:
            return False
        end = min(it.start + it.region.nbytes for it in (self, other))
        return self.storage == other.storage and max(self.start, other.start) < end

    def packed(self) -> tuple[Any, ...]:
        """As api.h's Region."""
        space, image = get_args(types.Space).index(self.region.space), self.image
        facts = (*image.size, image.channel_order, image.channel_type) if image else (0,) * 5
        watches = self.tagged, self.promised, self.restricted, self.overlapped
        return space, self.storage, self.writable, self.start, self.region.nbytes, (*facts, space), *watches


def pointer_to(region: int, offset: int = 0) -> int:
    return ((region + 1) << POINTER_BITS) + ((1 << POINTER_BITS - 1) + offset) % (1 << POINTER_BITS)


def _round_up(value: int, multiple: int) -> int:
    return -(-value // multiple) * multiple


def _cells(kind: types.Type) -> tuple[types.Type, tuple[int, ...]]:
    """The element type and shape of a declared type."""
    if not isinstance(kind, types.Array):
        return kind, ()
    element, shape = _cells(kind.element)
    return element, (kind.count, *shape)


def _cells_of_argument(
    target: types.Type, array: ArrayArgument | LocalArgument
) -> tuple[types.Type, tuple[int, ...]]:
    element, inner = _cells(target)
    if isinstance(element, types.Opaque) or not target.size:
        scalar = array.dtype if array.dtype.kind in "biuf" else np.dtype("u1")
        element, inner = types.Scalar(scalar.name, scalar.name), ()
    count = array.nbytes // element.size
    fitting = (shape for shape in (array.shape, array.shape[:-1]) if shape and prod(shape) == count)
    return element, next(fitting, (count // prod(inner), *inner))


def _pointer_field(kind: types.Type, offset: int) -> tuple[str, types.Type]:
    """The path to the pointer at this offset in a struct, and what it points to."""
    if isinstance(kind, types.Array):
        index, rest = divmod(offset, kind.element.size)
        path, target = _pointer_field(kind.element, rest)
        return f"[{index}]{path}", target
    for field in types.members(kind):
        if field.offset <= offset < field.offset + field.type.size:
            path, target = _pointer_field(field.type, offset - field.offset)
            return f".{field.name}{path}", target
    return "", kind.target if isinstance(kind, types.Pointer) else types.Opaque("void")


class Layout:
    def __init__(self, kernel: ir.Kernel, launch: Launch) -> None:
        self.launch = launch
        self.placed: list[Placed] = []
        self.storages: list[NDArray[np.uint8]] = []
        self.addresses: list[int] = []
        self.sizes = {"local": 0, "private": 0}
        self._dynamic: int | None = None
        for buffer in launch.buffers:
            self._add_storage(buffer)
        for allocation in kernel.allocations:
            self._declare(allocation)
        self.arguments = [self._pass(kernel, index) for index in range(len(launch.arguments))]
        """The bytes of each, with its pointers filled in."""
        self.private_image = np.zeros(self.sizes["private"], np.uint8)
        self.private_unset = np.full(self.sizes["private"], 0xFF, np.uint8)
        for allocation, placed in zip(kernel.allocations, self.placed, strict=False):
            self._initialise(allocation, placed)
        self._watch(kernel)

    def _watch(self, kernel: ir.Kernel) -> None:
        hazards, parameters = hazards_of(kernel), kernel.signature.parameters
        restricted = self._among(
            (frozenset(), frozenset(n for n, it in enumerate(parameters) if it.restrict))
        )
        promising = restricted | (cached := self._among(hazards.read_only))
        for index, placed in enumerate(self.placed):
            others = enumerate(self.placed) if promising or hazards.calls else ()
            beside = {number for number, other in others if number != index and placed.overlaps(other)}
            self.placed[index] = replace(
                placed,
                tagged=index in hazards.tagged,
                promised=index in cached or bool(beside and promising & {index, *beside}),
                restricted=index in restricted,
                overlapped=bool(beside),
            )

    def _among(self, arrays: Arrays) -> set[int]:
        return {
            index
            for index, placed in enumerate(self.placed)
            if arrays is None or index in arrays[0] or placed.region.parameter in arrays[1]
        }

    @property
    def regions(self) -> tuple[Region, ...]:
        return tuple(placed.region for placed in self.placed)

    @property
    def local_bytes(self) -> int:
        """What a device sets aside for a group, whether or not the kernel uses the dynamic part."""
        return self.sizes["local"] + (self.launch.shared_bytes if self._dynamic is None else 0)

    def _add_storage(self, data: NDArray[np.uint8]) -> int:
        end = self.addresses[-1] + self.storages[-1].size if self.storages else 0
        self.addresses.append(_round_up(end, _STORAGE_ALIGNMENT))
        self.storages.append(data)
        return len(self.storages) - 1

    def _reserve(self, space: str, size: int) -> int:
        start = _round_up(self.sizes[space], _REGION_ALIGNMENT)
        self.sizes[space] = start + size
        return start

    def _declare(self, allocation: ir.Allocation) -> None:
        element, shape = _cells(allocation.type)
        size, space, storage, start = allocation.size, allocation.space, 0, 0
        if size is None:
            size = self.launch.shared_bytes
            shape = (size // max(allocation.type.size, 1), *shape)
            # Every `extern __shared__` array is the same memory.
            start = self._dynamic = self._reserve(space, size) if self._dynamic is None else self._dynamic
        elif space in self.sizes:
            start = self._reserve(space, size)
        elif allocation.name in (kept := dict(self.launch.variables)):
            storage = kept[allocation.name]
        else:
            storage = self._add_storage(np.zeros(size, np.uint8))
            self.storages[storage][: len(allocation.initial or b"")] = np.frombuffer(
                allocation.initial or b"", np.uint8
            )
        address = start if space in self.sizes else self.addresses[storage]
        region = Region(allocation.name, space, size, element, shape, address, allocation.parameter)
        self.placed.append(Placed(region, storage, start, writable=space != "constant"))

    def _initialise(self, allocation: ir.Allocation, placed: Placed) -> None:
        private = allocation.space == "private"
        if allocation.parameter is not None:
            patches = [(0, self.arguments[allocation.parameter][: allocation.size])]
        else:
            patches = [(0, allocation.initial)] if private and allocation.initial else []
            patches += [
                (at, pointer_to(to.allocation, to.offset).to_bytes(8, "little"))
                for at, to in allocation.pointers
            ]
        for offset, data in patches:
            span = slice(placed.start + offset, placed.start + offset + len(data))
            (self.private_image if private else self.storages[placed.storage])[span] = np.frombuffer(
                data, np.uint8
            )
            if private:
                self.private_unset[span] = 0

    def _add_array(
        self,
        name: str,
        parameter: int,
        kind: types.Type,
        array: ArrayArgument | LocalArgument,
        image: ImageArgument | None = None,
    ) -> bytes:
        pointer = kind if isinstance(kind, types.Pointer) else types.Pointer("", types.Opaque("void"))
        element, shape = _cells_of_argument(pointer.target, array)
        extents = kind.extents(array.shape, array.nbytes) if isinstance(kind, types.Accessor) else b""
        region = Region(name, pointer.space, array.nbytes, element, shape, 0, parameter)
        region = replace(region, is_image=bool(image), is_accessor=len(extents) > 8)
        if isinstance(array, LocalArgument):
            start = self._reserve("local", array.nbytes)
            self.placed.append(Placed(replace(region, address=start), 0, start, True))
        else:
            region = replace(region, address=self.addresses[array.buffer] + array.offset)
            writable = array.writable and pointer.space != "constant"
            self.placed.append(Placed(region, array.buffer, array.offset, writable, image))
        return pointer_to(len(self.placed) - 1).to_bytes(8, "little") + extents

    def _pass(self, kernel: ir.Kernel, index: int) -> bytes:
        parameter = kernel.signature.parameters[index]
        match argument := self.launch.arguments[index]:
            case ArrayArgument() | LocalArgument():
                return self._add_array(parameter.name, index, parameter.type, argument)
            case ImageArgument():
                return self._add_array(parameter.name, index, parameter.type, argument.pixels, argument)
            case ValueArgument():
                data = bytearray(argument.data)
                for offset, array in argument.pointers:
                    path, target = _pointer_field(parameter.type, offset)
                    data[offset : offset + 8] = self._add_array(
                        parameter.name + path, index, types.Pointer("", target), array
                    )
                return bytes(data)
        return bytes(8)

    def changing_storages(self, written: Arrays) -> set[int]:
        """Those that the kernel may write, and so those in which a race is possible."""
        reached = (self.placed[index] for index in self._among(written))
        return {placed.storage for placed in reached if placed.region.space == "global"}

    def value(self, given: Given, warp_width: int) -> int:
        match given:
            case ir.Constant(bits):
                return bits
            case ir.Address(allocation, offset):
                return pointer_to(allocation, offset)
            case ir.Input(value, parameter, offset):
                data = self.arguments[parameter][offset : offset + value.type.size]
                return int.from_bytes(data, "little") % (1 << value.type.bits)
            case Fact(what, axis, kind):
                geometry = self.launch.geometry
                facts = {
                    "local_size": geometry.local_size[axis],
                    "group_count": geometry.groups[axis],
                    "global_size": geometry.global_size[axis],
                    "global_offset": geometry.offset[axis],
                    "dimensions": geometry.dimensions,
                    "warp_width": warp_width,
                    "shared_bytes": self.launch.shared_bytes,
                }
                return facts[what] % (1 << kind.bits)

    def string_at(self, pointer: int) -> str:
        """For `%s`. Only global and constant memory outlast the launch."""
        region, offset = split_pointer(pointer) or (len(self.placed), 0)
        if region >= len(self.placed) or self.placed[region].region.space in self.sizes or offset < 0:
            return "(null)" if pointer == 0 else "(not a string in global or constant memory)"
        placed = self.placed[region]
        data = self.storages[placed.storage][placed.start : placed.start + placed.region.nbytes]
        return data[offset : offset + 4096].tobytes().partition(b"\0")[0].decode(errors="replace")
