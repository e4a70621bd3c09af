"""OpenCL's work-item functions."""

from hetero_lab import ir
from hetero_lab.compiler.builtins.call import Call, builtin
from hetero_lab.compiler.builtins.primitives import query
from hetero_lab.ir import Operand, Type
from hetero_lab.ir.builder import Builder

_BY_AXIS = {
    "get_global_id": "global_id",
    "get_global_size": "global_size",
    "get_global_offset": "global_offset",
    "get_local_id": "local_id",
    "get_local_size": "local_size",
    "get_enqueued_local_size": "local_size",
    "get_group_id": "group_id",
    "get_num_groups": "group_count",
}
_PLAIN = {
    "get_work_dim": "dimensions",
    "get_sub_group_id": "warp",
    "get_sub_group_local_id": "lane",
}


def _axes(b: Builder, kind: Type, what: str) -> list[Operand]:
    return [b.define(kind, ir.Query, what, axis) for axis in range(3)]


def linear(b: Builder, indices: list[Operand], sizes: list[Operand]) -> Operand:
    """The position of up to three indices in a range whose first axis counts fastest."""
    position = indices[-1]
    for axis in reversed(range(len(indices) - 1)):
        position = b.op("add", b.op("mul", position, sizes[axis]), indices[axis])
    return position


def local_sizes(b: Builder, kind: Type) -> list[Operand]:
    return _axes(b, kind, "local_size")


def local_linear_id(b: Builder, kind: Type) -> Operand:
    return linear(b, _axes(b, kind, "local_id"), local_sizes(b, kind))


def group_size(b: Builder, kind: Type) -> Operand:
    x, y, z = local_sizes(b, kind)
    return b.op("mul", b.op("mul", x, y), z)


@builtin(_BY_AXIS)
def _by_axis(call: Call) -> Operand:
    return query(call.builder, call.result[0], _BY_AXIS[call.name], call.scalars[0])


@builtin(_PLAIN)
def _plain(call: Call) -> Operand:
    return call.builder.define(call.result[0], ir.Query, _PLAIN[call.name])


@builtin("get_local_linear_id")
def _local_linear_id(call: Call) -> Operand:
    return local_linear_id(call.builder, call.result[0])


@builtin("get_global_linear_id")
def _global_linear_id(call: Call) -> Operand:
    b, kind = call.builder, call.result[0]
    pairs = zip(_axes(b, kind, "global_id"), _axes(b, kind, "global_offset"), strict=True)
    return linear(b, [b.op("sub", *pair) for pair in pairs], _axes(b, kind, "global_size"))


@builtin("get_max_sub_group_size")
def _max_sub_group_size(call: Call) -> Operand:
    return call.builder.define(Type.I32, ir.Query, "warp_width")


@builtin("get_num_sub_groups get_enqueued_num_sub_groups")
def _sub_group_count(call: Call) -> Operand:
    b = call.builder
    width = b.define(Type.I32, ir.Query, "warp_width")
    return b.op("add", b.op("udiv", b.op("sub", group_size(b, Type.I32), 1), width), 1)


@builtin("get_sub_group_size")
def sub_group_size(call: Call) -> Operand:
    """The last sub-group of a work-group may be short."""
    b = call.builder
    width, warp = (b.define(Type.I32, ir.Query, what) for what in ("warp_width", "warp"))
    return b.op("umin", width, b.op("sub", group_size(b, Type.I32), b.op("mul", warp, width)))
