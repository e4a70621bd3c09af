"""SYCL through libraries that DPC++ builds. Only the worker imports this."""

import ctypes
import time
import weakref
from collections.abc import Sequence
from ctypes import c_char, c_char_p, c_size_t, c_uint64, c_void_p
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from hetero_lab.backends.native import dpcpp_compiler
from hetero_lab.backends.native.driver import (
    Build,
    Bytes,
    DeviceAddress,
    DeviceFault,
    Driver,
    Facts,
    ImageFormat,
    Value,
    packed,
    pointer_to,
)
from hetero_lab.core.errors import LaunchError
from hetero_lab.core.launch import Geometry


class _DpcppFacts(ctypes.Structure):
    """As in dpcpp_runtime.cpp."""

    _fields_ = (
        ("title", c_char * 256),
        ("software", c_char * 256),
        ("device_count", c_size_t),
        ("compute_units", c_size_t),
        ("max_group_size", c_size_t),
        ("max_local_size", c_size_t * 3),
        ("warp_width", c_size_t),
        ("local_bytes", c_size_t),
        ("shares_memory", c_size_t),
    )


class _DpcppLaunch(ctypes.Structure):
    """As in dpcpp_entry.hpp. A ticket starts with the event that is timed."""

    _fields_ = (
        ("queue", c_void_p),
        ("groups", c_size_t * 3),
        ("local_size", c_size_t * 3),
        ("arguments", ctypes.POINTER(c_char_p)),
        ("ticket", c_void_p),
        ("error", c_char * 1024),
    )


@dataclass(eq=False)
class _Object:
    """A queue, a ticket or memory."""

    pointer: int
    keep: object = None
    submitted: float = 0.0


@dataclass(frozen=True)
class _DpcppKernel:
    name: str
    entry: Any


def open_driver(index: int) -> Driver:
    return _Dpcpp(index)


def _load(path: Path) -> ctypes.CDLL:
    try:
        return ctypes.CDLL(str(path))
    except OSError as error:
        raise LaunchError(
            f"what DPC++ built does not load: {error}. Activate its environment first."
        ) from None


class _Dpcpp:
    def __init__(self, index: int) -> None:
        self._compiler = dpcpp_compiler.find()
        text = Path(__file__).with_name("dpcpp_runtime.cpp").read_text("utf-8")
        self._runtime = _load(dpcpp_compiler.library(self._compiler, text, "the backend's own SYCL code"))
        self._found = found = _DpcppFacts()
        self._call("open", index, ctypes.addressof(found))
        if not found.device_count:
            raise LaunchError(
                "DPC++ finds no device. For the CPU, install intel-opencl-rt; sycl-ls lists devices."
            )
        if index >= found.device_count:
            raise LaunchError(f"there is no dpcpp:{index}. The last is dpcpp:{found.device_count - 1}.")
        x, y, z = found.max_local_size
        self.facts = Facts(
            title=found.title.decode(errors="replace").strip(),
            software=found.software.decode(errors="replace"),
            device_count=found.device_count,
            compute_units=found.compute_units,
            max_group_size=found.max_group_size,
            max_local_size=(x, y, z),
            warp_width=found.warp_width,
            alignment=1,
            partition_step=0,
            partition_units=0,
        )

    def _call(self, name: str, *words: int) -> None:
        """Every parameter of the runtime's functions is a pointer or a size_t."""
        function = getattr(self._runtime, f"hl_{name}")
        function.restype = c_char_p
        if error := function(*map(c_size_t, words)):
            raise DeviceFault(error.decode(errors="replace"))

    def _new(self, kind: str, *words: int) -> _Object:
        pointer = c_size_t()
        self._call(f"new_{kind}", ctypes.addressof(pointer), *words)
        made = _Object(pointer.value)
        weakref.finalize(made, self._call, f"free_{kind}", made.pointer).atexit = False
        return made

    def stream(self, counts: tuple[int, ...], index: int) -> _Object:
        return self._new("queue")

    def build(self, build: Build) -> _DpcppKernel:
        path = dpcpp_compiler.library(self._compiler, build.text, f"{build.name}, though the simulator does")
        entry = getattr(_load(path), build.entry)
        self._call("finish_build")
        return _DpcppKernel(build.name, entry)

    def beside(self, first: object, build: Build) -> object:
        return self.build(build)

    def allocate(self, nbytes: int, zeroed: bool) -> _Object:
        memory = self._new("memory", max(nbytes, 1), zeroed)
        if not memory.pointer:
            raise LaunchError(f"an array of {nbytes:,} bytes is too large for {self.facts.title}.")
        return memory

    def address(self, memory: _Object) -> int:
        return int(memory.pointer)

    def pin(self, host: Bytes) -> None:
        """SYCL copies from any host memory."""

    def wrap(self, host: Bytes) -> _Object:
        if not self._found.shares_memory:
            raise LaunchError(f"{self.facts.title} cannot use the host's memory in place. Use a plain array.")
        return _Object(host.ctypes.data, keep=host)

    def map(self, memory: _Object) -> None:
        """Both sides see the host's memory at all times."""

    def unmap(self, memory: _Object) -> None:
        pass

    def image(self, form: ImageFormat) -> None:
        raise LaunchError("images are OpenCL's. In SYCL, pass the pixels as an array.")

    def variable(self, kernel: _DpcppKernel, name: str, nbytes: int) -> None:
        raise LaunchError(f"a SYCL kernel cannot use the variable {name}. Pass it as an argument.")

    def _ticket(self, stream: _Object, after: Sequence[_Object]) -> _Object:
        earlier = (c_void_p * len(after))(*(ticket.pointer for ticket in after))
        ticket = self._new("ticket", stream.pointer, ctypes.addressof(earlier), len(after))
        ticket.submitted = time.perf_counter()
        return ticket

    def _copy(
        self, stream: _Object, target: int, source: int, size: int, after: Sequence[_Object]
    ) -> _Object:
        ticket = self._ticket(stream, after)
        self._call("copy", ticket.pointer, stream.pointer, target, source, size)
        return ticket

    def write(self, stream: _Object, target: DeviceAddress, host: Bytes, after: Sequence[_Object]) -> _Object:
        return self._copy(stream, pointer_to(target), host.ctypes.data, target.nbytes, after)

    def read(self, stream: _Object, source: DeviceAddress, host: Bytes, after: Sequence[_Object]) -> _Object:
        return self._copy(stream, host.ctypes.data, pointer_to(source), source.nbytes, after)

    def copy(
        self, stream: _Object, target: DeviceAddress, source: DeviceAddress, after: Sequence[_Object]
    ) -> _Object:
        return self._copy(stream, pointer_to(target), pointer_to(source), source.nbytes, after)

    def launch(
        self,
        stream: _Object,
        kernel: _DpcppKernel,
        geometry: Geometry,
        values: Sequence[Value],
        shared_bytes: int,
        after: Sequence[_Object],
    ) -> _Object:
        if shared_bytes > self._found.local_bytes:
            raise LaunchError(
                f"{kernel.name} needs {shared_bytes:,} bytes of local memory, "
                f"but {self.facts.title} has {self._found.local_bytes:,}."
            )
        ticket = self._ticket(stream, after)
        arguments = (c_char_p * len(values))(*map(packed, values))
        launch = _DpcppLaunch(stream.pointer, geometry.groups, geometry.local_size, arguments, ticket.pointer)
        if kernel.entry(ctypes.byref(launch)):
            raise LaunchError(f"SYCL refused {kernel.name}: {launch.error.decode(errors='replace')}")
        ticket.submitted = time.perf_counter()  # its accessors were set up first
        self._call("end_launch", ticket.pointer, stream.pointer)
        return ticket

    def wait(self, tickets: Sequence[_Object]) -> list[tuple[float, float]]:
        found, times = [], (c_uint64 * 3)()
        for ticket in tickets:
            self._call("wait", ticket.pointer, ctypes.addressof(times))
            submitted, start, end = times
            found.append((ticket.submitted + max(start - submitted, 0) * 1e-9, (end - start) * 1e-9))
        return found
