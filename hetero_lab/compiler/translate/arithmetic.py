"""Instructions that only compute: arithmetic, comparisons, conversions, parts of vectors and structs."""

from __future__ import annotations

from collections.abc import Sequence

from hetero_lab import ir
from hetero_lab.compiler.llvm.hazards import CHECKED
from hetero_lab.compiler.llvm.syntax import BINARY, CASTS, Argument, Statement
from hetero_lab.compiler.refusal import Refusal
from hetero_lab.compiler.translate.context import Context, Handler
from hetero_lab.ir.builder import Builder, Operands, constant

_ZERO_BYTE = ir.Constant(0, ir.Type.I8)
_SIGNED = frozenset({"sdiv", "srem", "ashr", "sext", "sitofp", "slt", "sle", "sgt", "sge"})
_OPPOSITES = {
    "une": "oeq",
    "ueq": "one",
    "ult": "oge",
    "ule": "ogt",
    "ugt": "ole",
    "uge": "olt",
    "ord": "uno",
}


def _number(context: Context, argument: Argument, signed: bool) -> Operands:
    """The operands, with an integer of an odd width made into an I64."""
    values = context.operands(argument)
    if argument.shape.kind != "bytes":
        return values
    if len(values) > 8:
        raise Refusal(
            f"arithmetic on integers of {8 * len(values)} bits is not supported; use two 64-bit halves"
        )
    return context.recast(_extended(context.builder, values, 8, signed), [ir.Type.I64])


def _extended(builder: Builder, values: Operands, count: int, signed: bool) -> Operands:
    """An integer's bytes, cut or filled to `count` of them."""
    fill = builder.op("ashr", values[-1], 7) if signed and count > len(values) else _ZERO_BYTE
    return (*values, *(fill,) * count)[:count]


def _as_bytes(context: Context, values: Operands) -> Operands:
    return context.recast(values, [ir.Type.I8] * sum(value.type.size for value in values))


def _binary(context: Context, statement: Statement) -> Sequence[ir.Operand]:
    builder, name = context.builder, statement.opcode.replace("frem", "fmod")
    left, right = statement.arguments
    if left.shape.kind != "bytes" or name in ("and", "or", "xor"):
        make = builder.checked if CHECKED in statement.attachments else builder.op
        pairs = zip(context.operands(left), context.operands(right), strict=True)
        return [make(name, x, y) for x, y in pairs]
    count = left.shape.count
    if name in ("shl", "lshr") and right.kind == "bits" and right.value % 8 == 0:
        zeros, values = (_ZERO_BYTE,) * min(right.value // 8, count), context.operands(left)
        return (*zeros, *values)[:count] if name == "shl" else (*values, *zeros)[-count:]
    (x,), (y,) = (_number(context, side, name in _SIGNED) for side in (left, right))
    return _as_bytes(context, (builder.op(name, x, y),))[:count]


def _compare_integers(context: Context, statement: Statement) -> Sequence[ir.Operand]:
    name = statement.words[-1]
    left, right = (_number(context, side, name in _SIGNED) for side in statement.arguments)
    if name[1] == "g":
        name, left, right = name.replace("g", "l"), right, left
    return [context.builder.op(name, x, y) for x, y in zip(left, right, strict=True)]


def compare_floats(builder: Builder, name: str, x: ir.Operand, y: ir.Operand) -> ir.Operand:
    if name in _OPPOSITES:
        return builder.op("xor", compare_floats(builder, _OPPOSITES[name], x, y), 1)
    if name in ("true", "false"):
        return constant(name == "true", ir.Type.I1)
    if name == "one":
        return builder.op("or", builder.op("flt", x, y), builder.op("flt", y, x))
    if name[1] == "g":
        return builder.op(f"fl{name[2]}", y, x)
    return builder.op("funordered" if name == "uno" else f"f{name[1:]}", x, y)


def _compare_floats(context: Context, statement: Statement) -> Sequence[ir.Operand]:
    pairs = zip(*map(context.operands, statement.arguments), strict=True)
    return [compare_floats(context.builder, statement.words[-1], x, y) for x, y in pairs]


def _cast(context: Context, statement: Statement) -> Sequence[ir.Operand]:
    builder, name, target = context.builder, statement.opcode, statement.shape
    (argument,) = statement.arguments
    values = context.operands(argument)
    if name == "addrspacecast":
        return values
    if name == "bitcast":
        if ir.Type.I1 in (*target.types, *argument.shape.types):
            raise Refusal("vectors of bool are not supported")
        return context.recast(values, target.types)
    if name in ("trunc", "zext", "sext") and "bytes" in (argument.shape.kind, target.kind):
        if values[0].type is ir.Type.I1:
            values = (builder.resize(values[0], ir.Type.I8, name == "sext"),)
        size = sum(kind.size for kind in target.types)
        return context.recast(
            _extended(builder, _as_bytes(context, values), size, name == "sext"), target.types
        )
    if target.kind == "bytes":
        raise Refusal(f"conversion to an integer of {8 * target.count} bits is not supported")
    pairs = zip(_number(context, argument, name in _SIGNED), target.types, strict=True)
    if name == "ptrtoint":
        return [builder.resize(context.reinterpret(value, ir.Type.I64), kind) for value, kind in pairs]
    if name == "inttoptr":
        return [context.reinterpret(builder.resize(value, ir.Type.I64), kind) for value, kind in pairs]
    if name in ("fptosi", "fptoui") and target.types[0].bits < 32:
        # A card saturates to 32 bits and then cuts, so that (unsigned char)300.0f is 44.
        return [builder.resize(builder.convert(name, value, ir.Type.I32), kind) for value, kind in pairs]
    name = "fconvert" if name in ("fpext", "fptrunc") else name
    return [builder.convert(name, value, kind) for value, kind in pairs]


def _negate(context: Context, statement: Statement) -> Sequence[ir.Operand]:
    return [context.builder.op("fneg", value) for value in context.operands(statement.arguments[0])]


def _select(context: Context, statement: Statement) -> Sequence[ir.Operand]:
    conditions, if_true, if_false = map(context.operands, statement.arguments)
    conditions *= len(if_true) // len(conditions)
    return list(map(context.builder.select, conditions, if_true, if_false))


def _freeze(context: Context, statement: Statement) -> Sequence[ir.Operand]:
    return context.operands(statement.arguments[0])


def _check_component(context: Context, index: ir.Operand, count: int) -> None:
    builder = context.builder
    builder.check(
        builder.op("ult", index, count),
        "out-of-bounds",
        "out-of-bounds component of a vector",
        f"uses component {{}} of a vector that has {count}",
        f"Keep the index from 0 to {count - 1}.",
        (index,),
    )


def _extract_element(context: Context, statement: Statement) -> Sequence[ir.Operand]:
    (picked, *others), (index,) = map(context.operands, statement.arguments)
    _check_component(context, index, len(others) + 1)
    for i, other in enumerate(others, 1):
        picked = context.builder.select(context.builder.op("eq", index, i), other, picked)
    return (picked,)


def _insert_element(context: Context, statement: Statement) -> Sequence[ir.Operand]:
    builder = context.builder
    values, (new,), (index,) = map(context.operands, statement.arguments)
    _check_component(context, index, len(values))
    return [builder.select(builder.op("eq", index, i), new, old) for i, old in enumerate(values)]


def shuffle_mask(mask: Argument) -> list[int | None]:
    if mask.kind != "list":
        return [0 if mask.kind == "zero" else None] * mask.shape.count
    return [item.value if item.kind == "bits" else None for item in mask.value]


def _shuffle(context: Context, statement: Statement) -> Sequence[ir.Operand]:
    first, second, mask = statement.arguments
    both = (*context.operands(first), *context.operands(second))
    return [ir.Constant(0, both[0].type) if index is None else both[index] for index in shuffle_mask(mask)]


def _member(statement: Statement) -> slice:
    """Where the member that the indices name lies among the aggregate's scalars."""
    shape, start = statement.arguments[0].shape, 0
    for index in map(int, statement.words):
        start += sum(len(shape.member(earlier)[1].leaves) for earlier in range(index))
        shape = shape.member(index)[1]
    return slice(start, start + len(shape.leaves))


def _extract_value(context: Context, statement: Statement) -> Sequence[ir.Operand]:
    return context.operands(statement.arguments[0])[_member(statement)]


def _insert_value(context: Context, statement: Statement) -> Sequence[ir.Operand]:
    values = list(context.operands(statement.arguments[0]))
    values[_member(statement)] = context.operands(statement.arguments[1])
    return values


HANDLERS: dict[str, Handler] = {
    **dict.fromkeys(BINARY, _binary),
    **dict.fromkeys(CASTS, _cast),
    "icmp": _compare_integers,
    "fcmp": _compare_floats,
    "fneg": _negate,
    "select": _select,
    "freeze": _freeze,
    "extractelement": _extract_element,
    "insertelement": _insert_element,
    "shufflevector": _shuffle,
    "extractvalue": _extract_value,
    "insertvalue": _insert_value,
}
