"""LLVM's arithmetic intrinsics, which come from `a * b + c` and from clang's `__builtin_` functions."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial

from hetero_lab import ir
from hetero_lab.compiler.llvm.syntax import Statement
from hetero_lab.compiler.translate.context import Context
from hetero_lab.ir.builder import INTEGERS, Builder

_SAME_NAME = (
    "fma fabs sqrt floor ceil rint round exp exp2 exp10 log log2 log10 sin cos tan asin acos atan atan2"
    " sinh cosh tanh pow copysign ldexp bitreverse smin smax umin umax"
)
_OPERATIONS = {
    **{name: name for name in _SAME_NAME.split()},
    "fmuladd": "fma",  # graphics cards fuse them
    "trunc": "ftrunc",
    "nearbyint": "rint",
    "roundeven": "rint",
    "minnum": "fmin",
    "maxnum": "fmax",
    "ctpop": "popcount",
}
_FRACTION_BITS = {ir.Type.F16: 10, ir.Type.F32: 23, ir.Type.F64: 52}


def _swap_bytes(builder: Builder, x: ir.Operand) -> ir.Operand:
    last = x.type.bits - 8
    moved = (
        builder.op("shl", builder.op("and", builder.op("lshr", x, i), 255), last - i)
        for i in range(0, last + 1, 8)
    )
    return builder.combine("or", moved)


def _funnel(builder: Builder, high: ir.Operand, low: ir.Operand, by: ir.Operand, left: bool) -> ir.Operand:
    by = builder.op("and", by, high.type.bits - 1)
    rest = builder.op("sub", high.type.bits, by)
    return builder.op(
        "or", builder.op("shl", high, by if left else rest), builder.op("lshr", low, rest if left else by)
    )


def _in_class(builder: Builder, x: ir.Operand, classes: ir.Operand) -> ir.Operand:
    """LLVM's bits are two kinds of NaN, and then the classes from negative to positive infinity."""
    assert isinstance(classes, ir.Constant)
    bits = builder.convert("bitcast", x, INTEGERS[x.type.bits])
    sign, normal = 1 << (x.type.bits - 1), 1 << _FRACTION_BITS[x.type]
    infinity = sign - normal
    starts = [0, 1, normal, infinity, infinity + 1, infinity + normal // 2, sign]
    numbers = {0: (5, 4, 3, 2, 0, 1), sign: (6, 7, 8, 9, 0, 1)}
    found: ir.Operand = ir.Constant(0, ir.Type.I1)
    for signed, order in numbers.items():
        for start, end, number in zip(starts, starts[1:], order, strict=False):
            if classes.bits >> number & 1:
                within = builder.op("ult", builder.op("sub", bits, (sign - signed) + start), end - start)
                found = builder.op("or", found, within)
    return found


def _overflows(builder: Builder, name: str, x: ir.Operand, y: ir.Operand) -> tuple[ir.Operand, ir.Operand]:
    """The result of "uadd", "smul" and the like, and whether it is wrong."""
    result = builder.op(name[1:], x, y)
    if name[1:] == "mul":
        expected = builder.op("ashr", result, x.type.bits - 1) if name[0] == "s" else 0
        return result, builder.op("ne", builder.op(f"{name}hi", x, y), expected)
    if name[0] == "u":
        return result, builder.op("ult", result, x) if name == "uadd" else builder.op("ult", x, y)
    other = builder.op("xor", y, result if name == "sadd" else x)
    return result, builder.op("slt", builder.op("and", builder.op("xor", x, result), other), 0)


def _saturated(name: str, builder: Builder, x: ir.Operand, y: ir.Operand) -> ir.Operand:
    result, wrong = _overflows(builder, name, x, y)
    if name[0] == "u":
        return builder.select(wrong, -1 if name == "uadd" else 0, result)
    top = x.type.bits - 1
    return builder.select(wrong, builder.op("xor", builder.op("ashr", x, top), (1 << top) - 1), result)


def _three_way(less: str, builder: Builder, x: ir.Operand, y: ir.Operand) -> ir.Operand:
    above, below = (builder.resize(builder.op(less, *pair), ir.Type.I8) for pair in ((y, x), (x, y)))
    return builder.op("sub", above, below)


_COMPOSED: dict[str, Callable[..., ir.Operand]] = {
    "ctlz": lambda builder, x, _: builder.op("clz", x),
    "cttz": lambda builder, x, _: builder.op("ctz", x),
    "abs": lambda builder, x, _: builder.op("smax", x, builder.checked("sub", 0, x)),
    "powi": lambda builder, x, n: builder.op("pow", x, builder.convert("sitofp", n, x.type)),
    "expect": lambda builder, x, *_: x,
    "is.constant": lambda builder, x: ir.Constant(int(isinstance(x, ir.Constant)), ir.Type.I1),
    "is.fpclass": _in_class,
    "scmp": partial(_three_way, "slt"),
    "ucmp": partial(_three_way, "ult"),
    "bswap": _swap_bytes,
    "fshl": partial(_funnel, left=True),
    "fshr": partial(_funnel, left=False),
    **{f"{name}.sat": partial(_saturated, name) for name in ("uadd", "usub", "sadd", "ssub")},
}


def expand(context: Context, symbol: str, statement: Statement) -> Sequence[ir.Operand] | None:
    """None for an intrinsic that is not known."""
    builder, kinds = context.builder, statement.shape.types
    if any(argument.shape.kind == "bytes" for argument in statement.arguments):
        return None
    _, name, detail, *_ = (*symbol.split("."), "")
    arguments = list(map(context.operands, statement.arguments))
    if symbol.startswith(f"llvm.{name}.with.overflow."):
        return _overflows(builder, name, arguments[0][0], arguments[1][0])
    # A flag or count that is one scalar applies to every component.
    rows = [[argument[i % len(argument)] for argument in arguments] for i in range(len(kinds))]
    if name in _OPERATIONS:
        return [builder.op(_OPERATIONS[name], *row) for row in rows]
    if name in ("lrint", "llrint", "lround", "llround"):
        return [builder.convert("fptosi", builder.op(name.lstrip("l"), *row), kinds[0]) for row in rows]
    if composed := _COMPOSED.get(name) or _COMPOSED.get(f"{name}.{detail}"):
        made = [composed(builder, *row) for row in rows]
        return [builder.resize(it, kinds[0], signed=True) for it in made] if name[1:] == "cmp" else made
    return None
