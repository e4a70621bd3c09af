"""The 16 x 16 x 16 matrix call, an extension that stands for a matrix unit.

The group makes the call together, with a barrier on either side, and its work-items share out the result.
"""

from hetero_lab import ir
from hetero_lab.compiler.builtins.call import Call, builtin
from hetero_lab.compiler.builtins.copies import require_uniform
from hetero_lab.compiler.builtins.workitems import group_size, local_linear_id
from hetero_lab.ir import Operand, Type
from hetero_lab.ir.builder import Operands, constant

_SIDE = 16
_PIECE = 8
"""Neighbouring results that one work-item takes, so that a load of halves is 16 bytes."""
_LOCAL_SPACE = 1


@builtin("matrix_mad_16x16 __hl_matrix_mad")
def _matrix_mad(call: Call) -> None:
    b = call.builder
    sums, left, right = tiles = call.scalars
    fences = constant(ir.LOCAL_FENCE, Type.I32)
    b.emit(ir.Mark("begin"))
    require_uniform(call, tiles)
    spaces = (b.define(Type.I32, ir.Describe, tile, "space") for tile in tiles)
    b.check(
        b.combine("and", [b.op("eq", space, _LOCAL_SPACE) for space in spaces]),
        "invalid-argument",
        "matrix_mad_16x16 on a tile outside local memory",
        "passes a tile that is not in local memory",
        "Copy each tile into local memory first.",
    )

    def widened(address: Operand, count: int) -> list[Operand]:
        return [b.convert("fconvert", half, Type.F32) for half in b.load(address, Type.F16, count, 2 * count)]

    def piece(first: Operand) -> Operands:
        column = b.op("and", first, _SIDE - 1)
        row = b.offset(left, b.op("sub", first, column), 2)

        def term(k: Operand, *totals: Operand) -> Operands:
            (factor,) = widened(b.offset(row, k, 2), 1)
            others = widened(b.offset(right, b.op("add", b.op("mul", k, _SIDE), column), 2), _PIECE)
            return tuple(b.op("fma", factor, *pair) for pair in zip(others, totals, strict=True))

        at = b.offset(sums, first, 4)
        b.store(at, b.loop(constant(0, Type.I32), _SIDE, 1, term, *b.load(at, Type.F32, _PIECE, 16)), 16)
        return ()

    b.emit(ir.Barrier("group", fences))
    first, step = (b.op("mul", ask(b, Type.I32), _PIECE) for ask in (local_linear_id, group_size))
    b.loop(first, _SIDE * _SIDE, step, piece)
    b.emit(ir.Barrier("group", fences))
    b.emit(ir.Mark("matrix", tiles))
