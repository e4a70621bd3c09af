"""Contexts."""

from hetero_lab.programs.opencl.answers import Answers, numbered, u32, u64
from hetero_lab.programs.opencl.api.devices import find_devices
from hetero_lab.programs.opencl.constants import Cl, Status
from hetero_lab.programs.opencl.functions import ClCall, Uint, as_given, counted, function
from hetero_lab.programs.opencl.objects import ClContext, ClDevice, ClObject, ClPlatform, require

counted(ClContext, "Context")


def check_callback(notify: int, data: int) -> None:
    require(notify or not data, "it has user_data, but no function to give that to")


def add_destructor(it: ClObject, notify: int, data: int) -> None:
    require(notify, "the function is NULL")
    it.destructors.append((notify, data))


def _create(call: ClCall, address: int, devices: list[ClDevice], notify: int, data: int) -> ClContext:
    check_callback(notify, data)
    same = all(device.lane is devices[0].lane for device in devices)
    require(same, "its devices do not share their memory", Status.INVALID_DEVICE)
    known = Cl.CONTEXT_PLATFORM, Cl.CONTEXT_INTEROP_USER_SYNC
    properties = call.properties(address, known, Status.INVALID_PROPERTY)
    if Cl.CONTEXT_PLATFORM in properties:
        call.handles.find(properties[Cl.CONTEXT_PLATFORM], ClPlatform)
    return call.handles.add(ClContext(list(dict.fromkeys(devices)), as_given(properties, address)))


@function
def clCreateContext(
    call: ClCall, properties: int, count: Uint, devices: int, notify: int, data: int
) -> ClContext:
    require(count, "it got no devices")
    return _create(call, properties, call.listed(ClDevice, count, devices), notify, data)


@function
def clCreateContextFromType(call: ClCall, properties: int, kinds: int, notify: int, data: int) -> ClContext:
    return _create(call, properties, [find_devices(call, kinds)], notify, data)


@function
def clGetContextInfo(call: ClCall, context: ClContext) -> Answers:
    return numbered(
        0x1080,
        reference_count=u32(context.references + context.holders),
        devices=u64(*(device.handle for device in context.devices)),
        properties=u64(*context.properties),
        num_devices=u32(len(context.devices)),
    )


@function
def clSetContextDestructorCallback(call: ClCall, context: ClContext, notify: int, data: int) -> None:
    add_destructor(context, notify, data)
