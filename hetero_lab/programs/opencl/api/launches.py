"""clEnqueueNDRangeKernel."""

import math
from collections.abc import Sequence

import numpy as np

from hetero_lab.core.inside import inside
from hetero_lab.core.launch import Argument, ImageArgument
from hetero_lab.core.signature import Parameter
from hetero_lab.programs.arguments import HostArgument
from hetero_lab.programs.opencl.api.devices import capacities
from hetero_lab.programs.opencl.api.kernels import described, local_bytes
from hetero_lab.programs.opencl.constants import CommandType, MemoryType, Status
from hetero_lab.programs.opencl.functions import ClCall, Uint, WaitList, function
from hetero_lab.programs.opencl.objects import (
    ClError,
    ClKernel,
    ClMemory,
    ClQueue,
    ImageShape,
    KernelArgument,
    require,
)
from hetero_lab.programs.opencl.wording import SetArguments
from hetero_lab.runtime.allocations import Residence
from hetero_lab.runtime.arguments import Unchecked
from hetero_lab.runtime.memory import LaunchBuffers, Resident
from hetero_lab.runtime.options import LaunchOptions
from hetero_lab.runtime.ordering import Entry, Lane


class _ResidentImage(Resident):
    """An image, in the shape that its findings and pictures use."""

    def __init__(self, place: Residence, image: ImageShape) -> None:
        axes = {
            MemoryType.IMAGE1D: 1,
            MemoryType.IMAGE1D_BUFFER: 1,
            MemoryType.IMAGE2D: 2,
            MemoryType.IMAGE1D_ARRAY: 2,
        }
        shape = (*image.size[: axes.get(image.kind, 3)][::-1], image.format.order.stored)
        super().__init__(shape, np.dtype(image.format.type.dtype))
        self._inside, self._image = place, image

    def bind(self, parameter: Parameter, memory: LaunchBuffers) -> Argument:
        (x, y, z), form = self._image.size, self._image.format
        size = (x, 1, y) if self._image.kind == MemoryType.IMAGE1D_ARRAY else (x, y, z)
        return ImageArgument(memory.add(parameter.name, self), size, form.order.code, form.type.code)


def _for_runtime(argument: KernelArgument) -> HostArgument:
    if not isinstance(argument, ClMemory):
        return argument
    return (
        Unchecked(_ResidentImage(argument.place, argument.image).bind) if argument.image else argument.place
    )


def _arguments(call: ClCall, kernel: ClKernel) -> list[KernelArgument]:
    indices = range(len(kernel.signature.parameters))
    if missing := [index for index in indices if index not in kernel.arguments]:
        others = f", nor {'has' if len(missing) == 2 else 'have'} {', '.join(map(str, missing[1:]))}" * bool(
            missing[1:]
        )
        why = f"{described(kernel, missing[0])} has not been set{others}"
        advice = "Call clSetKernelArg for each, counting from 0."
        raise ClError(Status.INVALID_KERNEL_ARGS, why, advice, follows=kernel.refused.issuperset(missing))
    arguments = [kernel.arguments[index] for index in indices]
    for memory in arguments:
        if isinstance(memory, ClMemory):  # a kernel does not keep its arguments alive
            call.handles.find(memory.handle, ClMemory)
    return arguments


def _show(sizes: Sequence[int]) -> str:
    return " x ".join(f"{size:,}" for size in sizes)


def _check_group(kernel: ClKernel, total: Sequence[int], local: Sequence[int]) -> None:
    limits, required, wrong = (
        kernel.context.backend.limits,
        kernel.signature.required_local_size,
        Status.INVALID_WORK_GROUP_SIZE,
    )
    size = f"the local size is {_show(local)}"
    require(all(local), f"{size}. To let the driver choose one, pass NULL", wrong)
    if required and (*local, 1, 1)[:3] != required:
        raise ClError(wrong, f"{size}, but the kernel's reqd_work_group_size is {_show(required)}")
    if math.prod(local) > limits.max_group_size:
        why = f"{size}, and this device's work-groups have at most {limits.max_group_size:,} work-items"
        raise ClError(wrong, why, probe=True)
    if any(given > most for given, most in zip(local, limits.max_local_size, strict=False)):
        why = f"{size}, and this device's limits are {_show(limits.max_local_size)}"
        raise ClError(Status.INVALID_WORK_ITEM_SIZE, why, probe=True)
    if (rounded := [-(-length // each) * each for length, each in zip(total, local, strict=True)]) != total:
        advice = (
            f"The global size counts work-items, not groups. Round it up to {_show(rounded)}, and guard the "
            "kernel's body so that the extra work-items do nothing."
        )
        raise ClError(wrong, f"{size}, which does not divide the global size of {_show(total)}", advice)


def _launch(
    call: ClCall,
    queue: ClQueue,
    kernel: ClKernel,
    command: CommandType,
    waits: WaitList,
    offset: list[int] | None,
    total: list[int],
    local: list[int] | None,
) -> None:
    event = call.event(queue, command, waits, kernel)
    arguments, statics = _arguments(call, kernel), kernel.program.statics
    assert statics is not None
    if required := kernel.signature.required_local_size:
        local = local or list(required[: len(total)])
    if local and all(total):
        _check_group(kernel, total, local)
    require(max(offset or [0]) < 2**62, "the global offset is too large", Status.INVALID_GLOBAL_OFFSET)
    if (needed := local_bytes(kernel)) > (most := capacities(kernel.context.backend).local_bytes):
        why = f"{kernel.signature.name} needs {needed:,} bytes of local memory, and the device has {most:,}"
        raise ClError(Status.OUT_OF_RESOURCES, why, probe=True)
    options = LaunchOptions(global_size=total, local_size=local, global_offset=offset)

    def action(lane: Lane, after: Sequence[Entry]) -> Entry:
        variables = {name: statics.value(name) for name in statics.used_by(inside(kernel.compiled))}
        values = [_for_runtime(argument) for argument in arguments]
        call.state.usage.launching(SetArguments(kernel, arguments, total, local or ()))
        launched = call.program.launch(
            lane,
            kernel.compiled,
            values,
            options,
            after,
            variables=variables,
            statics=statics,
            backend=kernel.context.backend,
        )
        call.state.usage.launched(kernel, arguments, launched.record)
        call.state.usage.timers.launched(launched.entry)
        return launched.entry

    event.action = action if all(total) else None
    call.enqueue(event, waits)


@function
def clEnqueueNDRangeKernel(
    call: ClCall,
    queue: ClQueue,
    kernel: ClKernel,
    dimensions: Uint,
    offset: int,
    total: int,
    local: int,
    waits: WaitList,
) -> None:
    require(
        1 <= dimensions <= 3,
        f"a launch has 1 to 3 dimensions, not {dimensions:,}",
        Status.INVALID_WORK_DIMENSION,
    )
    origin, items, group = (
        call.words(it, dimensions, "a size") if it else None for it in (offset, total, local)
    )
    _launch(call, queue, kernel, CommandType.NDRANGE_KERNEL, waits, origin, items or [0] * dimensions, group)


@function
def clEnqueueTask(call: ClCall, queue: ClQueue, kernel: ClKernel, waits: WaitList) -> None:
    _launch(call, queue, kernel, CommandType.TASK, waits, None, [1], [1])
