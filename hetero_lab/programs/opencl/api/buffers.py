"""Buffers and sub-buffers, and the commands that move their bytes."""

from collections.abc import Sequence

from hetero_lab.backends.commands import Rows
from hetero_lab.programs.mistakes.sizes import Size
from hetero_lab.programs.opencl import transfers
from hetero_lab.programs.opencl.api import memory
from hetero_lab.programs.opencl.api.devices import alignment, capacities
from hetero_lab.programs.opencl.constants import Cl, CommandType, Status
from hetero_lab.programs.opencl.functions import ClCall, Uint, WaitList, as_given, function
from hetero_lab.programs.opencl.objects import Box, ClContext, ClError, ClMemory, ClQueue, HostBox, require
from hetero_lab.runtime.allocations import Residence

_LARGEST_PATTERN = 128


@function
def clCreateBuffer(call: ClCall, context: ClContext, flags: int, nbytes: int, address: int) -> ClMemory:
    memory.check_flags(flags)
    require(nbytes, "a buffer cannot have 0 bytes", Status.INVALID_BUFFER_SIZE)
    if nbytes > (most := capacities(context.backend).buffer_bytes):
        why = f"it asks for {nbytes:,} bytes, and this device's largest buffer has {most:,}"
        raise ClError(Status.INVALID_BUFFER_SIZE, why, probe=True)
    memory.check_host_pointer(flags, address)
    buffer = memory.create(call, context, flags, Rows(nbytes), address, "buffer")
    buffer.size = call.size(2 + call.name.endswith("Properties"), nbytes)
    return buffer


@function
def clCreateBufferWithProperties(
    call: ClCall, context: ClContext, properties: int, flags: int, nbytes: int, address: int
) -> ClMemory:
    given = as_given(call.properties(properties, (), Status.INVALID_PROPERTY), properties)
    buffer = clCreateBuffer(call, context, flags, nbytes, address)
    buffer.properties = given
    return buffer


@function
def clCreateSubBuffer(call: ClCall, buffer: ClMemory, flags: int, kind: Uint, region: int) -> ClMemory:
    whole = not (buffer.parent or buffer.image)
    require(whole, f"{buffer.name} is a sub-buffer or an image", Status.INVALID_MEM_OBJECT)
    flags = memory.inherited(flags, buffer)
    require(kind == Cl.BUFFER_CREATE_TYPE_REGION, "its type must be CL_BUFFER_CREATE_TYPE_REGION")
    origin, nbytes = call.words(region, 2, "the region")
    require(nbytes, "a sub-buffer cannot have 0 bytes", Status.INVALID_BUFFER_SIZE)
    box_of(call, buffer, origin, Rows(nbytes))
    if origin % (step := alignment(buffer.context.backend)):
        advice = "CL_DEVICE_MEM_BASE_ADDR_ALIGN gives that step, in bits."
        why = f"it starts at byte {origin:,}, which is not a multiple of {step}"
        raise ClError(Status.MISALIGNED_SUB_BUFFER_OFFSET, why, advice)
    place, pointer = Residence(buffer.place.allocation, origin, nbytes), buffer.host_pointer
    return call.handles.add(ClMemory(buffer.context, place, flags, pointer and pointer + origin, buffer))


def box_of(call: ClCall, buffer: ClMemory, offset: int, rows: Rows, size: Size | None = None) -> Box:
    require(not buffer.image, f"it takes a buffer, but {buffer.name} is an image", Status.INVALID_MEM_OBJECT)
    if offset + rows.extent > buffer.nbytes:
        raise call.state.usage.overrun(
            call.name, buffer, offset, size or call.state.usage.size("", rows.extent)
        )
    return Box(buffer, offset, rows)


def _host_line(call: ClCall, box: Box, address: int) -> HostBox:
    call.state.usage.fits_host(call.name, call.text(5), call.size(4, box.rows.size))
    return HostBox(address, box.rows)


def line_of(call: ClCall, buffer: ClMemory, offset: int, nbytes: int, at: int, writes: bool = False) -> Box:
    """`at` is the position of the size among the call's arguments."""
    require(nbytes, "its size is 0 bytes")
    box = box_of(call, buffer, offset, Rows(nbytes), size := call.size(at, nbytes))
    if not offset:
        call.state.usage.sized(call.name, buffer, size, writes)
    return box


@function
def clEnqueueReadBuffer(
    call: ClCall,
    queue: ClQueue,
    buffer: ClMemory,
    blocking: Uint,
    offset: int,
    nbytes: int,
    address: int,
    waits: WaitList,
) -> None:
    box = line_of(call, buffer, offset, nbytes, 4)
    transfers.read(
        call, queue, CommandType.READ_BUFFER, waits, box, _host_line(call, box, address), blocking, 5
    )


@function
def clEnqueueWriteBuffer(
    call: ClCall,
    queue: ClQueue,
    buffer: ClMemory,
    blocking: Uint,
    offset: int,
    nbytes: int,
    address: int,
    waits: WaitList,
) -> None:
    box = line_of(call, buffer, offset, nbytes, 4, writes=True)
    transfers.write(
        call, queue, CommandType.WRITE_BUFFER, waits, box, _host_line(call, box, address), blocking, 5
    )


@function
def clEnqueueCopyBuffer(
    call: ClCall,
    queue: ClQueue,
    source: ClMemory,
    target: ClMemory,
    source_offset: int,
    target_offset: int,
    nbytes: int,
    waits: WaitList,
) -> None:
    boxes = line_of(call, source, source_offset, nbytes, 5), box_of(call, target, target_offset, Rows(nbytes))
    transfers.copy(call, queue, CommandType.COPY_BUFFER, waits, *boxes)


@function
def clEnqueueFillBuffer(
    call: ClCall,
    queue: ClQueue,
    buffer: ClMemory,
    pattern: int,
    each: int,
    offset: int,
    nbytes: int,
    waits: WaitList,
) -> None:
    fits = each.bit_count() == 1 and each <= _LARGEST_PATTERN
    require(fits, f"a pattern's size is a power of two up to {_LARGEST_PATTERN}, not {each:,}")
    require(not (offset % each or nbytes % each), f"its offset and size must be multiples of {each} bytes")
    box = box_of(call, buffer, offset, Rows(nbytes), call.size(5, nbytes))
    transfers.fill(call, queue, CommandType.FILL_BUFFER, waits, box, call.read(pattern, each, "the pattern"))


def pitched(region: Sequence[int], row_pitch: int, slice_pitch: int) -> Rows:
    """A pitch of 0 leaves no gaps."""
    width, height, depth = region
    require(all(region), f"the region {tuple(region)} has a 0, where an unused dimension takes 1")
    row_pitch = row_pitch or width
    slice_pitch = slice_pitch or row_pitch * height
    require(row_pitch >= width, f"rows of {width:,} bytes do not fit a row pitch of {row_pitch:,}")
    least = row_pitch * height
    require(slice_pitch >= least, f"slices of {least:,} bytes do not fit a slice pitch of {slice_pitch:,}")
    return Rows(width, height, row_pitch, depth, slice_pitch)


def _rectangle(call: ClCall, origin: int, region: int, row_pitch: int, slice_pitch: int) -> tuple[int, Rows]:
    rows = pitched(call.words(region, 3, "the region"), row_pitch, slice_pitch)
    require(not rows.slice_pitch % rows.row_pitch, "the slice pitch is not a multiple of the row pitch")
    x, y, z = call.words(origin, 3, "an origin")
    return x + y * rows.row_pitch + z * rows.slice_pitch, rows


def _with_host(reads: bool) -> None:
    move = transfers.read if reads else transfers.write
    command = CommandType.READ_BUFFER_RECT if reads else CommandType.WRITE_BUFFER_RECT

    def handler(
        call: ClCall,
        queue: ClQueue,
        buffer: ClMemory,
        blocking: Uint,
        origin: int,
        host_origin: int,
        region: int,
        row_pitch: int,
        slice_pitch: int,
        host_row_pitch: int,
        host_slice_pitch: int,
        address: int,
        waits: WaitList,
    ) -> None:
        box = box_of(call, buffer, *_rectangle(call, origin, region, row_pitch, slice_pitch))
        offset, rows = _rectangle(call, host_origin, region, host_row_pitch, host_slice_pitch)
        move(call, queue, command, waits, box, HostBox(address and address + offset, rows), blocking, 10)

    function(handler, "clEnqueueReadBufferRect" if reads else "clEnqueueWriteBufferRect")


_with_host(reads=True)
_with_host(reads=False)


@function
def clEnqueueCopyBufferRect(
    call: ClCall,
    queue: ClQueue,
    source: ClMemory,
    target: ClMemory,
    source_origin: int,
    target_origin: int,
    region: int,
    source_row_pitch: int,
    source_slice_pitch: int,
    target_row_pitch: int,
    target_slice_pitch: int,
    waits: WaitList,
) -> None:
    first = box_of(
        call, source, *_rectangle(call, source_origin, region, source_row_pitch, source_slice_pitch)
    )
    second = box_of(
        call, target, *_rectangle(call, target_origin, region, target_row_pitch, target_slice_pitch)
    )
    transfers.copy(call, queue, CommandType.COPY_BUFFER_RECT, waits, first, second)
