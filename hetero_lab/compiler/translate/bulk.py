"""memcpy, memmove and memset: from the source, from initialisers, and from copies of large structs."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from math import gcd

from hetero_lab import ir
from hetero_lab.compiler.llvm.syntax import Statement
from hetero_lab.compiler.translate import memory
from hetero_lab.compiler.translate.context import Context
from hetero_lab.ir.builder import INTEGERS, Operands, constant

_CHUNK = 16
_MOST_UNROLLED = 512


def _in_chunks(context: Context, size: ir.Operand, move: Callable[[ir.Operand, int], Operands]) -> None:
    """Emits `move(offset, length)` for pieces that together make up `size` bytes."""
    builder, start = context.builder, constant(0, ir.Type.I64)
    if not isinstance(size, ir.Constant):
        builder.loop(start, size, 1, lambda offset: move(offset, 1))
        return
    looped = size.bits // _CHUNK * _CHUNK if size.bits > _MOST_UNROLLED else 0
    if looped:
        builder.loop(start, looped, _CHUNK, lambda offset: move(offset, _CHUNK))
    for at in range(looped, size.bits, _CHUNK):
        move(constant(at, ir.Type.I64), min(_CHUNK, size.bits - at))


def _at(context: Context, pointer: ir.Operand, offset: ir.Operand) -> ir.Operand:
    if isinstance(offset, ir.Constant):
        return context.advance(pointer, offset.bits)
    return context.builder.offset(pointer, offset)


def _is_mark(context: Context, target: ir.Operand, origin: ir.Operand) -> bool:
    """Handles the copies that we made up, for variables that SROA left in memory."""
    if not isinstance(target, ir.Address) or not isinstance(origin, ir.Address):
        return False
    if memory.undefined_variable(context, origin):
        context.builder.emit(ir.Forget(target.allocation))
        return True
    allocations = context.storage.allocations
    parameter = context.struct_parameters.get(origin.allocation)
    whole = allocations[target.allocation].size == allocations[origin.allocation].size
    if parameter is None or not whole or target.offset or origin.offset:
        return False
    allocations[target.allocation] = replace(allocations[target.allocation], parameter=parameter)
    return True


def copy(context: Context, statement: Statement, may_overlap: bool) -> None:
    builder = context.builder
    target, origin, size = map(context.scalar, statement.arguments[:3])
    size = builder.resize(size, ir.Type.I64)
    target_align, origin_align = (argument.align or 1 for argument in statement.arguments[:2])
    if _is_mark(context, target, origin):
        return

    def move(offset: ir.Operand, length: int) -> Operands:
        # Byte by byte, since nothing says where the padding is.
        leaves = [(i, ir.Type.I8) for i in range(length)]
        values = memory.load(context, _at(context, origin, offset), leaves, gcd(origin_align, length))
        builder.emit(
            ir.Store(values, _at(context, target, offset), gcd(target_align, length), partial_copy=True)
        )
        return ()

    def forwards() -> Operands:
        _in_chunks(context, size, move)
        return ()

    def backwards() -> Operands:
        last = builder.op("sub", size, 1)
        return builder.loop(
            constant(0, ir.Type.I64), size, 1, lambda done: move(builder.op("sub", last, done), 1)
        )

    builder.choose(
        builder.op("ule", target, origin) if may_overlap else constant(1, ir.Type.I1), forwards, backwards
    )


def fill(context: Context, statement: Statement) -> None:
    builder = context.builder
    target, byte, size = map(context.scalar, statement.arguments[:3])

    def move(offset: ir.Operand, length: int) -> Operands:
        align = gcd(statement.arguments[0].align or 1, length)
        unit = INTEGERS[8 * min(align, 4)]
        value = builder.op("mul", builder.resize(byte, unit), 0x01010101)
        builder.store(_at(context, target, offset), [value] * (length // unit.size), align)
        return ()

    _in_chunks(context, builder.resize(size, ir.Type.I64), move)
