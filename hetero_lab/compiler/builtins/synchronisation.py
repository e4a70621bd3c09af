"""OpenCL's barriers and fences, and the functions that ask which memory a generic pointer names."""

from typing import get_args

from hetero_lab import ir
from hetero_lab.compiler.builtins.atomics import order_of, scope_of
from hetero_lab.compiler.builtins.call import Call, builtin
from hetero_lab.core.types import Space
from hetero_lab.ir import Constant, Operand, Type
from hetero_lab.ir.builder import constant

_IMAGE_FENCE = 4
_OLD_FENCES: dict[str, ir.Order] = {
    "mem_fence": "acq_rel",
    "read_mem_fence": "acquire",
    "write_mem_fence": "release",
}


def _fences(call: Call) -> Operand:
    """The call's flags as the IR has them, where images are global memory."""
    b, flags = call.builder, call.scalars[0]
    images = b.select(
        b.op("ne", b.op("and", flags, _IMAGE_FENCE), 0), constant(ir.GLOBAL_FENCE, flags.type), 0
    )
    return b.op("or", b.op("and", flags, ir.LOCAL_FENCE | ir.GLOBAL_FENCE), images)


def _fence(call: Call, order: ir.Order, scope: ir.Scope) -> None:
    fences = _fences(call)
    flags = fences.bits if isinstance(fences, Constant) else ir.LOCAL_FENCE | ir.GLOBAL_FENCE
    if scope == "device" and not flags & ir.GLOBAL_FENCE:
        scope = "group"
    if flags and order != "relaxed":
        call.builder.emit(ir.Fence(order, scope, flags))


@builtin("barrier work_group_barrier sub_group_barrier")
def _barrier(call: Call) -> None:
    waits: ir.Scope = "warp" if call.name == "sub_group_barrier" else "group"
    reach = scope_of(call.scalars[1]) if len(call.scalars) > 1 else waits
    reaches_further = get_args(ir.Scope).index(reach) > get_args(ir.Scope).index(waits)
    if reaches_further:
        _fence(call, "acq_rel", reach)
    call.builder.emit(ir.Barrier(waits, _fences(call)))
    if reaches_further:
        _fence(call, "acq_rel", reach)


@builtin(_OLD_FENCES)
def _old_fence(call: Call) -> None:
    # OpenCL 1.2 has no other fence with which to publish to another group, and promises that earlier accesses
    # are "committed to memory", so it reaches the whole device.
    _fence(call, _OLD_FENCES[call.name], "device")


@builtin("atomic_work_item_fence")
def _scoped_fence(call: Call) -> None:
    _, order, scope = call.scalars
    _fence(call, order_of(order), scope_of(scope))


def _points_into(call: Call, space: str) -> Operand:
    b = call.builder
    return b.op("eq", b.define(Type.I32, ir.Describe, call.scalars[0], "space"), get_args(Space).index(space))


@builtin("__to_global __to_local __to_private")
def _to_space(call: Call) -> Operand:
    return call.builder.select(_points_into(call, call.name.removeprefix("__to_")), call.scalars[0], 0)


@builtin("get_fence")
def _get_fence(call: Call) -> Operand:
    return call.builder.select(
        _points_into(call, "local"), constant(ir.LOCAL_FENCE, Type.I32), ir.GLOBAL_FENCE
    )
