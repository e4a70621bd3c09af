"""Images and samplers. An image's pixels lie packed in device memory, as a buffer's bytes do."""

import struct
from dataclasses import replace

from hetero_lab.backends.commands import Rows
from hetero_lab.core.images import ORDERS, TYPES
from hetero_lab.core.launch import Triple
from hetero_lab.programs.opencl import transfers
from hetero_lab.programs.opencl.answers import Answers, numbered, u32, u64
from hetero_lab.programs.opencl.api import memory
from hetero_lab.programs.opencl.api.buffers import box_of, pitched
from hetero_lab.programs.opencl.api.devices import LARGEST_IMAGE, LARGEST_LINE, LARGEST_VOLUME
from hetero_lab.programs.opencl.constants import Cl, CommandType, MemoryType, Status
from hetero_lab.programs.opencl.functions import ClCall, Uint, WaitList, as_given, counted, function
from hetero_lab.programs.opencl.objects import (
    Box,
    ClContext,
    ClError,
    ClMemory,
    ClQueue,
    ClSampler,
    HostBox,
    ImageShape,
    require,
)
from hetero_lab.programs.opencl.pixels import FORMATS, PixelFormat

_DESCRIPTION = struct.Struct("<I4x6Q2IQ")
_LARGEST: dict[int, tuple[int, ...]] = {
    MemoryType.IMAGE1D: (LARGEST_IMAGE,),
    MemoryType.IMAGE1D_BUFFER: (LARGEST_LINE,),
    MemoryType.IMAGE1D_ARRAY: (LARGEST_IMAGE, LARGEST_VOLUME),
    MemoryType.IMAGE2D: (LARGEST_IMAGE, LARGEST_IMAGE),
    MemoryType.IMAGE2D_ARRAY: (LARGEST_IMAGE, LARGEST_IMAGE, LARGEST_VOLUME),
    MemoryType.IMAGE3D: (LARGEST_VOLUME,) * 3,
}
_ALL_ORDERS, _ALL_TYPES = range(0x10B0, 0x10C4), range(0x10D0, 0x10E1)

counted(ClSampler, "Sampler")


def _format(call: ClCall, address: int) -> PixelFormat:
    invalid = Status.INVALID_IMAGE_FORMAT_DESCRIPTOR
    require(address, "the format is NULL", invalid)
    order, kind = struct.unpack("<2I", call.read(address, 8, "the format"))
    if (order, kind) in FORMATS:
        return FORMATS[order, kind]
    require(order in _ALL_ORDERS and kind in _ALL_TYPES, f"({order:#x}, {kind:#x}) is no format", invalid)
    if any(it.code == order for it in ORDERS.values()) and any(it.code == kind for it in TYPES.values()):
        advice = "CL_RGBA goes with every type but the packed ones, and CL_RGB only with those."
        raise ClError(invalid, "that channel order does not go with that type", advice, probe=True)
    advice = "clGetSupportedImageFormats lists those that it has."
    raise ClError(Status.IMAGE_FORMAT_NOT_SUPPORTED, "the device lacks that format", advice, probe=True)


def _host_rows(kind: int, each: int, region: Triple, row_pitch: int, slice_pitch: int) -> Rows:
    if kind == MemoryType.IMAGE1D_ARRAY:
        row_pitch, slice_pitch = slice_pitch or row_pitch, 0
    return pitched((region[0] * each, *region[1:]), row_pitch, slice_pitch * (region[2] > 1))


def _create(
    call: ClCall, context: ClContext, flags: int, form: int, description: tuple[int, ...], address: int
) -> ClMemory:
    kind, width, height, depth, layers, row_pitch, slice_pitch, levels, samples, over = description
    memory.check_flags(flags)
    pixel, wrong = _format(call, form), Status.INVALID_IMAGE_DESCRIPTOR
    require(kind in _LARGEST and not (levels or samples), "its description is of no image", wrong)
    second = layers if kind == MemoryType.IMAGE1D_ARRAY else height
    given = (width, second, depth if kind == MemoryType.IMAGE3D else layers)[: len(_LARGEST[kind])]
    if not all(0 < size <= most for size, most in zip(given, _LARGEST[kind], strict=True)):
        why = f"its size is {given}, and each must be from 1 to {_LARGEST[kind]}"
        raise ClError(Status.INVALID_IMAGE_SIZE, why, probe=all(given))
    memory.check_host_pointer(flags, address)
    require(address or over or not (row_pitch or slice_pitch), "it has pitches, but no host memory", wrong)
    x, y, z = (*given, 1, 1)[:3]
    try:
        rows = _host_rows(kind, pixel.nbytes, (x, y, z), row_pitch, slice_pitch)
    except ClError as error:
        raise ClError(wrong, error.why) from None
    if kind == MemoryType.IMAGE1D_BUFFER:
        buffer = call.handles.find(over, ClMemory, wrong)
        require(not buffer.image and rows.size <= buffer.nbytes, f"{buffer.name} cannot hold it", wrong)
        place, flags = replace(buffer.place, nbytes=rows.size), memory.inherited(flags, buffer)
        image = call.handles.add(ClMemory(context, place, flags, buffer.host_pointer, buffer))
    else:
        require(not over, "only a 1D image can lie over a buffer here", Status.INVALID_OPERATION)
        image = memory.create(call, context, flags, rows, address, "image")
    image.image = ImageShape(MemoryType(kind), pixel, (x, y, z), rows)
    return image


@function
def clCreateImage(
    call: ClCall, context: ClContext, flags: int, form: int, description: int, address: int
) -> ClMemory:
    require(description, "the description is NULL", Status.INVALID_IMAGE_DESCRIPTOR)
    fields = _DESCRIPTION.unpack(call.read(description, _DESCRIPTION.size, "the description"))
    return _create(call, context, flags, form, fields, address)


@function
def clCreateImageWithProperties(
    call: ClCall, context: ClContext, properties: int, flags: int, form: int, description: int, address: int
) -> ClMemory:
    given = as_given(call.properties(properties, (), Status.INVALID_PROPERTY), properties)
    image = clCreateImage(call, context, flags, form, description, address)
    image.properties = given
    return image


@function
def clCreateImage2D(
    call: ClCall, context: ClContext, flags: int, form: int, width: int, height: int, pitch: int, address: int
) -> ClMemory:
    return _create(
        call, context, flags, form, (MemoryType.IMAGE2D, width, height, 0, 0, pitch, 0, 0, 0, 0), address
    )


@function
def clCreateImage3D(
    call: ClCall,
    context: ClContext,
    flags: int,
    form: int,
    width: int,
    height: int,
    depth: int,
    row_pitch: int,
    slice_pitch: int,
    address: int,
) -> ClMemory:
    description = MemoryType.IMAGE3D, width, height, depth, 0, row_pitch, slice_pitch, 0, 0, 0
    return _create(call, context, flags, form, description, address)


@function
def clGetSupportedImageFormats(
    call: ClCall, context: ClContext, flags: int, kind: Uint, room: Uint, address: int, count: int
) -> None:
    memory.check_flags(flags)
    require(kind in _LARGEST, f"{kind:#x} is no type of image")
    require(room or not address, "there is room for 0 formats")
    call.put(address, b"".join(u32(*pair) for pair in list(FORMATS)[:room]))
    call.put(count, u32(len(FORMATS)))


def shape_of(image: ClMemory) -> ImageShape:
    if image.image is None:
        raise ClError(Status.INVALID_MEM_OBJECT, f"it takes an image, but {image.name} is a buffer")
    return image.image


@function
def clGetImageInfo(call: ClCall, image: ClMemory) -> Answers:
    shape = shape_of(image)
    (width, second, third), kind, rows = shape.size, shape.kind, shape.host_rows
    lines, planes = kind == MemoryType.IMAGE1D_ARRAY, kind == MemoryType.IMAGE2D_ARRAY
    return numbered(
        0x1110,
        format=u32(shape.format.order.code, shape.format.type.code),
        element_size=u64(shape.format.nbytes),
        row_pitch=u64(rows.row_pitch),
        slice_pitch=u64(shape.slice_pitch(rows)),
        width=u64(width),
        height=u64(second if len(_LARGEST[kind]) > 1 and not lines else 0),
        depth=u64(third if kind == MemoryType.IMAGE3D else 0),
        array_size=u64(second * lines + third * planes),
        buffer=u64(image.parent.handle if image.parent else 0),
        num_mip_levels=u32(0),
        num_samples=u32(0),
    )


def pixels_of(call: ClCall, image: ClMemory, origin: int, region: int) -> Box:
    shape = shape_of(image)
    start, size = call.words(origin, 3, "the origin"), call.words(region, 3, "the region")
    each, (width, height, _) = shape.format.nbytes, shape.size
    if any(first + count > most for first, count, most in zip(start, size, shape.size, strict=True)):
        why = f"the region {tuple(size)} from {tuple(start)} leaves {image.name}, whose size is {shape.size}"
        advice = "An image's origin and region count pixels, not bytes."
        raise ClError(Status.INVALID_VALUE, why, advice)
    require(all(size), f"the region {tuple(size)} has a 0, where an unused dimension takes 1")
    rows = Rows(size[0] * each, size[1], width * each, size[2], width * each * height)
    return Box(image, start[0] * each + start[1] * rows.row_pitch + start[2] * rows.slice_pitch, rows)


def _with_host(reads: bool) -> None:
    move = transfers.read if reads else transfers.write

    def handler(
        call: ClCall,
        queue: ClQueue,
        image: ClMemory,
        blocking: Uint,
        origin: int,
        region: int,
        row_pitch: int,
        slice_pitch: int,
        address: int,
        waits: WaitList,
    ) -> None:
        box = pixels_of(call, image, origin, region)
        size = box.rows.width, box.rows.height, box.rows.depth
        host = HostBox(address, _host_rows(shape_of(image).kind, 1, size, row_pitch, slice_pitch))
        move(
            call,
            queue,
            CommandType.READ_IMAGE if reads else CommandType.WRITE_IMAGE,
            waits,
            box,
            host,
            blocking,
            7,
        )

    function(handler, "clEnqueueReadImage" if reads else "clEnqueueWriteImage")


_with_host(reads=True)
_with_host(reads=False)


@function
def clEnqueueCopyImage(
    call: ClCall,
    queue: ClQueue,
    source: ClMemory,
    target: ClMemory,
    source_origin: int,
    target_origin: int,
    region: int,
    waits: WaitList,
) -> None:
    same = shape_of(source).format == shape_of(target).format
    require(same, f"{source.name} and {target.name} have different formats", Status.IMAGE_FORMAT_MISMATCH)
    boxes = pixels_of(call, source, source_origin, region), pixels_of(call, target, target_origin, region)
    transfers.copy(call, queue, CommandType.COPY_IMAGE, waits, *boxes)


@function
def clEnqueueCopyImageToBuffer(
    call: ClCall,
    queue: ClQueue,
    image: ClMemory,
    buffer: ClMemory,
    origin: int,
    region: int,
    offset: int,
    waits: WaitList,
) -> None:
    source = pixels_of(call, image, origin, region)
    target = box_of(call, buffer, offset, Rows(source.rows.size))
    transfers.copy(call, queue, CommandType.COPY_IMAGE_TO_BUFFER, waits, source, target)


@function
def clEnqueueCopyBufferToImage(
    call: ClCall,
    queue: ClQueue,
    buffer: ClMemory,
    image: ClMemory,
    offset: int,
    origin: int,
    region: int,
    waits: WaitList,
) -> None:
    target = pixels_of(call, image, origin, region)
    source = box_of(call, buffer, offset, Rows(target.rows.size))
    transfers.copy(call, queue, CommandType.COPY_BUFFER_TO_IMAGE, waits, source, target)


@function
def clEnqueueFillImage(
    call: ClCall, queue: ClQueue, image: ClMemory, colour: int, origin: int, region: int, waits: WaitList
) -> None:
    pixel = shape_of(image).format.pixel(call.read(colour, 16, "the colour"))
    transfers.fill(call, queue, CommandType.FILL_IMAGE, waits, pixels_of(call, image, origin, region), pixel)


@function
def clCreateSampler(
    call: ClCall, context: ClContext, normalized: Uint, addressing: Uint, filtering: Uint
) -> ClSampler:
    require(
        Cl.ADDRESS_NONE <= addressing <= Cl.ADDRESS_MIRRORED_REPEAT, f"{addressing:#x} is no addressing mode"
    )
    require(filtering in (Cl.FILTER_NEAREST, Cl.FILTER_LINEAR), f"{filtering:#x} is no filter")
    require(normalized or addressing < Cl.ADDRESS_REPEAT, "repeating needs normalized coordinates")
    return call.handles.add(ClSampler(context, bool(normalized), addressing, filtering))


@function
def clCreateSamplerWithProperties(call: ClCall, context: ClContext, address: int) -> ClSampler:
    usual: dict[int, int] = {
        Cl.SAMPLER_NORMALIZED_COORDS: 1,
        Cl.SAMPLER_ADDRESSING_MODE: Cl.ADDRESS_CLAMP,
        Cl.SAMPLER_FILTER_MODE: Cl.FILTER_NEAREST,
    }
    properties = call.properties(address, list(usual), Status.INVALID_VALUE)
    sampler = clCreateSampler(call, context, *(usual | properties).values())
    sampler.properties = as_given(properties, address)
    return sampler


@function
def clGetSamplerInfo(call: ClCall, sampler: ClSampler) -> Answers:
    return numbered(
        0x1150,
        reference_count=u32(sampler.references),
        context=u64(sampler.context.handle),
        normalized_coords=u32(sampler.normalized),
        addressing_mode=u32(sampler.addressing),
        filter_mode=u32(sampler.filter),
    ) | numbered(0x1158, properties=u64(*sampler.properties))
