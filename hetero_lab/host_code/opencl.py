"""The values for opencl.py.jinja."""

from typing import Any

import numpy as np

from hetero_lab.backends.native.text import standalone_source
from hetero_lab.backends.opencl import carriers
from hetero_lab.backends.protocol import CompiledKernel
from hetero_lab.core import images
from hetero_lab.core.launch import (
    Argument,
    ArrayArgument,
    ImageArgument,
    Launch,
    LocalArgument,
    ValueArgument,
)
from hetero_lab.core.signature import Parameter
from hetero_lab.core.types import ImageType, SamplerType, Scalar, numpy_dtype
from hetero_lab.host_code.data import HostBuffer, blocks, numbers, plain, source_text


def _dtype(dtype: np.dtype[Any]) -> str:
    return "np.bool_" if dtype.kind == "b" else f"np.{dtype.name}"


def _listed(values: np.ndarray[Any, Any]) -> str:
    return f"[{', '.join(numbers(values, 'np.nan', 'np.inf'))}]"


def _array(block: HostBuffer) -> str:
    dtype, shape, size = _dtype(block.values.dtype), block.values.shape, block.values.size
    whole = shape if len(shape) > 1 else size
    if block.form == "same":
        return f"np.full({whole}, {_listed(block.listed)[1:-1]}, {dtype})"
    if block.form == "sampled":
        return f"np.resize(np.array({_listed(block.listed)}, {dtype}), {whole})"
    flat = (
        f"np.arange({size}).astype({dtype})"
        if block.form == "count"
        else f"np.array({_listed(block.listed)}, {dtype})"
    )
    return f"{flat}.reshape{shape}" if len(shape) > 1 else flat


def _argument(parameter: Parameter, argument: Argument, found: dict[int, HostBuffer]) -> str:
    match argument, parameter.type:
        case ValueArgument(data=data), SamplerType():
            bits = int.from_bytes(data, "little")
            addressing = next(
                name for name, value in images.ADDRESSING.items() if value == bits & 0xE
            ).upper()
            filtering = "LINEAR" if bits & images.FILTERS["linear"] else "NEAREST"
            normalized = bool(bits & images.NORMALIZED_COORDINATES)
            modes = f"cl.addressing_mode.{addressing}, cl.filter_mode.{filtering}"
            return f"cl.Sampler(context, {normalized}, {modes})"
        case ValueArgument(data=data), kind:
            dtype = plain(numpy_dtype(kind))
            listed = _listed(np.frombuffer(data, dtype))
            return (
                f"{_dtype(dtype)}({listed[1:-1]})"
                if isinstance(kind, Scalar)
                else f"np.array({listed}, {_dtype(dtype)})"
            )
        case ArrayArgument(buffer=buffer, offset=offset, nbytes=nbytes), _ if nbytes:
            whole = nbytes == found[buffer].values.nbytes
            return f"{found[buffer].name}_device" + ("" if whole else f".get_sub_region({offset}, {nbytes})")
        case ImageArgument(pixels=pixels), _:
            return f"{found[pixels.buffer].name}_device"
        case LocalArgument(nbytes=nbytes), _:
            return f"cl.LocalMemory({nbytes})"
    return "None"


def _image(image: ImageArgument, kind: ImageType) -> dict[str, object]:
    order = next(name for name, it in images.ORDERS.items() if it.code == image.channel_order)
    channel_type = next(name for name, it in images.TYPES.items() if it.code == image.channel_type)
    region = (*image.size[: kind.dimensions], *image.size[2:] * kind.layered)
    return {
        "order": order,
        "type": channel_type,
        "region": region,
        "layered": kind.layered,
        "flat": kind.dimensions == 1,
    }


def _literal(text: str) -> str:
    if '"""' not in text:
        return f'r"""\n{text}\n"""'
    return '"""\n{}\n"""'.format(text.replace("\\", "\\\\").replace('"', '\\"'))


def values(kernel: CompiledKernel, launch: Launch) -> dict[str, object]:
    found, geometry = blocks(kernel, launch), launch.geometry
    pairs = list(zip(kernel.signature.parameters, launch.arguments, strict=True))
    pictures = {
        found[argument.pixels.buffer].name: _image(argument, parameter.type)
        for parameter, argument in pairs
        if isinstance(argument, ImageArgument) and isinstance(parameter.type, ImageType)
    }
    text = standalone_source(kernel, numbered=False) + carriers(tuple(name for name, _ in launch.variables))
    return {
        "name": kernel.signature.name,
        "source": _literal(source_text(text)),
        "blocks": list(found.values()),
        "array": _array,
        "images": pictures,
        "arguments": [(_argument(*pair, found), f"{pair[0].type.name} {pair[0].name}") for pair in pairs],
        "global_size": geometry.global_size[: geometry.dimensions],
        "local_size": geometry.local_size[: geometry.dimensions],
        "offset": geometry.offset[: geometry.dimensions] if any(geometry.offset) else None,
    }
