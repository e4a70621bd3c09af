"""OpenCL through pyopencl. Only the worker imports this."""

import functools
import math
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, ParamSpec, TypeVar

import numpy as np
import pyopencl

from hetero_lab.backends.native.driver import (
    Build,
    Bytes,
    Capacities,
    DeviceAddress,
    DeviceFault,
    Driver,
    Facts,
    ImageFormat,
    LocalBytes,
    Patched,
    SamplerBits,
    Value,
)
from hetero_lab.backends.native.opencl_compiler import BuiltKernel, Compiler
from hetero_lab.core.errors import LaunchError
from hetero_lab.core.launch import Geometry

cl: Any = pyopencl  # its annotations differ from release to release
P = ParamSpec("P")
T = TypeVar("T")

_HOW_TO_GET = (
    'For a GPU, install its maker\'s driver. For the CPU, install PoCL: pip install "pyopencl[pocl]" on'
    " x86-64 Linux (hetero-lab's extra [pocl]), apt install pocl-opencl-icd, "
    "or conda install -c conda-forge pocl."
)
_CLOCK_TRUSTED_SECONDS = 10.0


def _refusing(what: str) -> Callable[[Callable[P, T]], Callable[P, T]]:
    """Sort OpenCL's errors. The INVALID_* ones, and a lack of memory, are given before anything has run."""

    def decorate(method: Callable[P, T]) -> Callable[P, T]:
        @functools.wraps(method)
        def checked(*arguments: P.args, **keywords: P.kwargs) -> T:
            try:
                return method(*arguments, **keywords)
            except (cl.LogicError, cl.MemoryError) as error:
                raise LaunchError(f"the OpenCL device refused {what}: {error}.") from None
            except cl.Error as error:
                raise DeviceFault(f"OpenCL reported {error}") from None

        return checked

    return decorate


@dataclass
class _Buffer:
    object: Any
    on_host: bool = False
    mapping: Any = None
    """Set while the host has it."""


@dataclass(frozen=True)
class _OpenclImage:
    object: Any
    region: tuple[int, ...]


@dataclass(frozen=True)
class _OpenclVariable:
    """OpenCL gives the host no way to a program-scope variable, so a generated kernel carries its bytes."""

    carrier: Any
    object: Any


@dataclass(frozen=True)
class _OpenclTicket:
    event: Any
    asked: float
    """The host's time just before it was queued."""
    keep: Any = None
    last: Any = None
    """An event that ends the command, if that is not the one that times it."""


def _devices() -> list[Any]:
    """Those of every platform, GPUs first."""
    found = []
    try:
        platforms = cl.get_platforms()
    except cl.Error:
        return []
    for platform in platforms:
        try:
            found += platform.get_devices()
        except cl.Error:  # a driver whose hardware is absent
            continue
    return sorted(found, key=lambda device: not device.type & cl.device_type.GPU)


def open_driver(index: int) -> Driver:
    devices = _devices()
    if not devices:
        raise LaunchError(f"no OpenCL device is installed. {_HOW_TO_GET}")
    if index >= len(devices):
        listed = ", ".join(
            f"opencl:{number} ({device.name.strip()})" for number, device in enumerate(devices)
        )
        raise LaunchError(f"there is no opencl:{index}. This machine has {listed}.")
    return _OpenCL(devices[index], len(devices))


class _OpenCL:
    @_refusing("to start")
    def __init__(self, device: Any, device_count: int) -> None:
        self._device = device
        self._context = cl.Context([device])
        self._chores = cl.CommandQueue(self._context)
        self._parts: dict[tuple[int, ...], list[Any]] = {}
        self._clock_offset, self._clock_set = 0.0, -math.inf
        x, y, z = device.max_work_item_sizes[:3]
        self.facts = Facts(
            has_addresses=False,
            title=device.name.strip(),
            software=" ".join(device.platform.version.split()[:4]),
            device_count=device_count,
            compute_units=device.max_compute_units,
            max_group_size=device.max_work_group_size,
            max_local_size=(x, y, z),
            warp_width=32 if device.type & cl.device_type.GPU else 1,
            alignment=device.mem_base_addr_align // 8,
            partition_step=int(cl.device_partition_property.BY_COUNTS in device.partition_properties),
            partition_units=device.max_compute_units,
            capacities=Capacities(
                device.global_mem_size,
                device.max_mem_alloc_size,
                device.local_mem_size,
                device.max_constant_buffer_size,
                device.max_clock_frequency * 1e6,
                tuple(device.extensions.split()),
            ),
        )
        self._compiler = Compiler(self._chores, self.facts)

    @_refusing("a queue")
    def stream(self, counts: tuple[int, ...], index: int) -> Any:
        if counts and counts not in self._parts:
            how = cl.device_partition_property
            self._parts[counts] = self._device.create_sub_devices(
                [how.BY_COUNTS, *counts, how.BY_COUNTS_LIST_END]
            )
        device = self._parts[counts][index] if counts else self._device
        return cl.CommandQueue(self._context, device, cl.command_queue_properties.PROFILING_ENABLE)

    @_refusing("the kernel")
    def build(self, build: Build) -> BuiltKernel:
        return self._compiler.build(build)

    @_refusing("the memory")
    def beside(self, first: object, build: Build) -> object:
        return self.build(build)

    def allocate(self, nbytes: int, zeroed: bool) -> _Buffer:
        self._check_size(nbytes)
        # It is filled or written before any launch. NVIDIA's driver would otherwise give each of its
        # overlapping sub-buffers a copy of its own.
        buffer = cl.Buffer(self._context, cl.mem_flags.READ_WRITE, max(nbytes, 1))
        if zeroed:
            cl.enqueue_fill_buffer(self._chores, buffer, np.uint8(0), 0, buffer.size).wait()
        return _Buffer(buffer)

    def _check_size(self, nbytes: int) -> None:
        if nbytes > (most := self._device.max_mem_alloc_size):
            raise LaunchError(
                f"an array of {nbytes:,} bytes is too large: {self.facts.title} takes {most:,}."
            )

    def address(self, memory: _Buffer) -> int:
        raise LaunchError("an OpenCL buffer has no address that lasts.")

    def pin(self, host: Bytes) -> None:
        """OpenCL cannot pin memory that it did not allocate."""

    @_refusing("the mapped memory")
    def wrap(self, host: Bytes) -> _Buffer:
        self._check_size(host.size)
        return _Buffer(
            cl.Buffer(self._context, cl.mem_flags.READ_WRITE | cl.mem_flags.USE_HOST_PTR, hostbuf=host), True
        )

    @_refusing("to map the memory")
    def map(self, memory: _Buffer) -> None:
        flags = cl.map_flags.READ | cl.map_flags.WRITE
        memory.mapping, _ = cl.enqueue_map_buffer(
            self._chores, memory.object, flags, 0, memory.object.size, np.uint8
        )

    @_refusing("to unmap the memory")
    def unmap(self, memory: _Buffer) -> None:
        memory.mapping.base.release(self._chores).wait()
        memory.mapping = None

    def image(self, form: ImageFormat) -> _OpenclImage:
        if not self._device.image_support:
            raise LaunchError(f"{self.facts.title} has no images.")
        region = (*form.size[: form.dimensions], *form.size[2:] * form.layered)
        description = cl.ImageDescriptor()
        description.image_type = getattr(
            cl.mem_object_type, f"IMAGE{form.dimensions}D" + "_ARRAY" * form.layered
        )
        description.shape = form.size
        description.array_size = region[-1] if form.layered else 0
        description.pitches = (0, 0)
        description.num_mip_levels = description.num_samples = 0
        description.buffer = None
        pixel = cl.ImageFormat(form.channel_order, form.channel_type)
        try:
            return _OpenclImage(
                cl.Image(self._context, cl.mem_flags.READ_WRITE, pixel, desc=description), region
            )
        except cl.Error as error:
            size = " x ".join(map(str, region))
            raise LaunchError(
                f"{self.facts.title} has no {size} image of {pixel} ({error}). Every device has RGBA images."
            ) from None

    @_refusing("the variable")
    def variable(self, kernel: BuiltKernel, name: str, nbytes: int) -> _OpenclVariable:
        return _OpenclVariable(
            cl.Kernel(kernel.program, f"hl_carry_{name}"), self.allocate(nbytes, False).object
        )

    @_refusing("the copy")
    def write(
        self, stream: Any, target: DeviceAddress, host: Bytes, after: Sequence[_OpenclTicket]
    ) -> _OpenclTicket:
        asked, memory = time.perf_counter(), target.memory
        event = _transfer(stream, target, host, True, after)
        if isinstance(memory, _OpenclVariable):
            memory.carrier(stream, (target.nbytes,), None, memory.object, np.int32(1))
        return _sent(stream, event, asked)

    @_refusing("the copy")
    def read(
        self, stream: Any, source: DeviceAddress, host: Bytes, after: Sequence[_OpenclTicket]
    ) -> _OpenclTicket:
        asked, memory = time.perf_counter(), source.memory
        if isinstance(memory, _OpenclVariable):
            memory.carrier(stream, (source.nbytes,), None, memory.object, np.int32(0))
        return _sent(
            stream,
            _transfer(stream, source, host, False, after),
            asked,
        )

    @_refusing("the copy")
    def copy(
        self, stream: Any, target: DeviceAddress, source: DeviceAddress, after: Sequence[_OpenclTicket]
    ) -> _OpenclTicket:
        asked = time.perf_counter()
        if not source.nbytes:
            return _sent(stream, cl.enqueue_marker(stream, _events(after)), asked)
        if isinstance(target.memory, _OpenclImage) or isinstance(source.memory, _OpenclImage):
            return _sent(stream, _copy_pixels(stream, target, source, after), asked)
        if target.memory.on_host != source.memory.on_host:
            event, unmapped = _across_link(stream, target, source, after)
            return replace(_sent(stream, event, asked), last=unmapped)
        where = {"dst_offset": target.offset, "src_offset": source.offset, "byte_count": source.nbytes}
        event = cl.enqueue_copy(
            stream, target.memory.object, source.memory.object, wait_for=_events(after), **where
        )
        return _sent(stream, event, asked)

    @_refusing("the launch")
    def launch(
        self,
        stream: Any,
        kernel: BuiltKernel,
        geometry: Geometry,
        values: Sequence[Value],
        shared_bytes: int,
        after: Sequence[_OpenclTicket],
    ) -> _OpenclTicket:
        # PoCL aborts the process when local memory is short.
        local = kernel.local_bytes + sum(value.nbytes for value in values if isinstance(value, LocalBytes))
        if local > (most := self._device.local_mem_size):
            raise LaunchError(
                f"{kernel.build.name} needs {local:,} bytes of local memory, "
                f"but {self.facts.title} has {most:,}."
            )
        made: dict[tuple[int, int, int], Any] = {}
        arguments = [self._argument(value, made) for value in values]
        for position, argument in enumerate(arguments):
            kernel.object.set_arg(position, argument)
        sizes = [
            size[: geometry.dimensions]
            for size in (geometry.global_size, geometry.local_size, geometry.offset)
        ]
        asked = time.perf_counter()
        try:
            event = cl.enqueue_nd_range_kernel(stream, kernel.object, *sizes, _events(after))
        except cl.Error as error:
            # NVIDIA's driver understates this limit, so only a refusal shows that it has been passed.
            if geometry.group_size <= kernel.max_group_size:
                raise
            raise LaunchError(
                f"{self.facts.title} refused {kernel.build.name} in work-groups of {geometry.group_size}"
                f" ({error}). A local size of at most {kernel.max_group_size} work-items fits this kernel."
            ) from None
        return _sent(stream, event, asked, arguments)

    def _argument(self, value: Value, made: dict[tuple[int, int, int], Any]) -> Any:
        match value:
            case LocalBytes():
                return cl.LocalMemory(max(value.nbytes, 1))
            case SamplerBits(bits=bits):
                addressing = cl.addressing_mode.NONE + (bits >> 1 & 7)
                filtering = cl.filter_mode.LINEAR if bits & 0x20 else cl.filter_mode.NEAREST
                return cl.Sampler(self._context, bool(bits & 1), addressing, filtering)
            case DeviceAddress(memory=memory, offset=offset, nbytes=nbytes):
                if isinstance(memory, _OpenclImage) or nbytes == memory.object.size:
                    return memory.object
                key = (id(memory), offset, nbytes)
                if key not in made:
                    made[key] = memory.object.get_sub_region(offset, nbytes)
                return made[key]
            case Patched():
                raise LaunchError(
                    "OpenCL cannot pass a pointer inside a struct. Give it a parameter of its own."
                )
            case _:
                return value

    def wait(self, tickets: Sequence[_OpenclTicket]) -> list[tuple[float, float]]:
        try:
            cl.wait_for_events(_events(tickets))
            return [self._times(ticket) for ticket in tickets]
        except cl.Error as error:
            raise DeviceFault(f"OpenCL reported {error}") from None

    def _times(self, ticket: _OpenclTicket) -> tuple[float, float]:
        profile = ticket.event.profile
        # One offset serves many commands, so that their gaps are the device's own. It is renewed because
        # the clocks drift, or when a command shows that the host was held up as the offset was taken.
        offset = ticket.asked - profile.queued * 1e-9
        if ticket.asked - self._clock_set > _CLOCK_TRUSTED_SECONDS or offset > self._clock_offset + 1e-3:
            self._clock_offset, self._clock_set = offset, ticket.asked
        return profile.start * 1e-9 + self._clock_offset, (profile.end - profile.start) * 1e-9


def _events(tickets: Sequence[_OpenclTicket]) -> list[Any]:
    return [ticket.last or ticket.event for ticket in tickets]


def _sent(stream: Any, event: Any, asked: float, keep: Any = None) -> _OpenclTicket:
    stream.flush()
    return _OpenclTicket(event, asked, keep)


def _transfer(
    stream: Any, device: DeviceAddress, host: Bytes, inward: bool, after: Sequence[_OpenclTicket]
) -> Any:
    memory, host = device.memory, host[: device.nbytes]
    how = {"wait_for": _events(after), "is_blocking": False}
    if not device.nbytes:
        return cl.enqueue_marker(stream, _events(after))
    if isinstance(memory, _OpenclImage):  # enqueue_copy knows no one-dimensional images
        enqueue = cl._cl._enqueue_write_image if inward else cl._cl._enqueue_read_image  # noqa: SLF001
        return enqueue(stream, memory.object, (0, 0, 0), memory.region, host, **how)
    if inward:
        return cl.enqueue_copy(stream, memory.object, host, dst_offset=device.offset, **how)
    return cl.enqueue_copy(stream, host, memory.object, src_offset=device.offset, **how)


def _copy_pixels(
    stream: Any, target: DeviceAddress, source: DeviceAddress, after: Sequence[_OpenclTicket]
) -> Any:
    """A whole image, from or to a buffer."""
    image, buffer = (target, source) if isinstance(target.memory, _OpenclImage) else (source, target)
    where = {"offset": buffer.offset, "origin": (0, 0, 0), "region": image.memory.region}
    raw = cl._cl  # noqa: SLF001
    enqueue = raw._enqueue_copy_buffer_to_image if image is target else raw._enqueue_copy_image_to_buffer  # noqa: SLF001
    return enqueue(stream, source.memory.object, target.memory.object, wait_for=_events(after), **where)


def _across_link(
    stream: Any, target: DeviceAddress, source: DeviceAddress, after: Sequence[_OpenclTicket]
) -> Any:
    """A copy from buffer to buffer would first move the mapped one to the device, unseen by any event."""
    inward = source.memory.on_host
    host, device = (source, target) if inward else (target, source)
    flags = cl.map_flags.READ if inward else cl.map_flags.WRITE_INVALIDATE_REGION
    place = host.memory.object, flags, host.offset, host.nbytes, np.uint8
    mapping, _ = cl.enqueue_map_buffer(stream, *place, wait_for=_events(after), is_blocking=False)
    event = _transfer(stream, device, mapping, inward, ())
    return event, mapping.base.release(stream)
