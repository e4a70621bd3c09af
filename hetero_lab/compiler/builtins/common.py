"""OpenCL's common and geometric functions."""

import math
from collections.abc import Sequence

from hetero_lab.compiler.builtins.call import Call, builtin, componentwise
from hetero_lab.compiler.builtins.maths import in_float_if_half, widen_half
from hetero_lab.compiler.builtins.relational import is_infinite, is_nan
from hetero_lab.ir import Constant, Operand, Type
from hetero_lab.ir.builder import Builder, Operands, constant

_RESCUE_FACTORS = {Type.F32: (2.0**100, 2.0**-65), Type.F64: (2.0**800, 2.0**-513)}
"""For a vector whose squares underflow, and one whose squares overflow. Shrinking more would lose bits."""


def _prefix(call: Call) -> str:
    return "f" if call.result[0].is_float else "s" if call.signed() else "u"


@componentwise("min max")
def _min_or_max(call: Call, x: Operand, y: Operand) -> Operand:
    return call.builder.op(_prefix(call) + call.name, x, y)


def _in_order(b: Builder, prefix: str, low: Operand, high: Operand) -> Operand:
    if prefix == "f" and low == constant(0, low.type) and isinstance(high, Constant):
        # The builder folds no floats, and this is by far the most common clamp.
        return constant(high.bits >> (high.type.bits - 1) == 0, Type.I1)
    return b.op("xor", b.op(f"{prefix}lt", high, low), 1)


@builtin("clamp")
def _clamp(call: Call) -> list[Operand]:
    b, prefix = call.builder, _prefix(call)
    bounds = dict.fromkeys((low, high) for _, low, high in call.components())
    b.check(
        b.combine("and", [_in_order(b, prefix, low, high) for low, high in bounds]),
        "invalid-argument",
        "clamp with its bounds in the wrong order",
        "gives a lower bound that is above the upper bound",
        "The result is undefined. The order is clamp(value, lowest, highest).",
        severity="warning",
    )
    return [b.op(f"{prefix}min", b.op(f"{prefix}max", x, low), high) for x, low, high in call.components()]


@componentwise("degrees radians")
@in_float_if_half
def _angle(call: Call, x: Operand) -> Operand:
    return call.builder.op("fmul", x, 180 / math.pi if call.name == "degrees" else math.pi / 180)


@componentwise("mix")
def _mix(call: Call, x: Operand, y: Operand, weight: Operand) -> Operand:
    b = call.builder
    return b.op("fma", b.op("fsub", y, x), weight, x)


@componentwise("step")
def _step(call: Call, edge: Operand, x: Operand) -> Operand:
    b = call.builder
    return b.select(b.op("flt", x, edge), constant(0, x.type), 1)


@componentwise("smoothstep")
@in_float_if_half
def _smoothstep(call: Call, start: Operand, end: Operand, x: Operand) -> Operand:
    b = call.builder
    position = b.op("fdiv", b.op("fsub", x, start), b.op("fsub", end, start))
    t = b.op("fmin", b.op("fmax", position, 0), 1)
    return b.op("fmul", b.op("fmul", t, t), b.op("fma", t, -2, 3))


@componentwise("sign")
def _sign(call: Call, x: Operand) -> Operand:
    b = call.builder
    return b.select(is_nan(b, x), 0, b.select(b.op("feq", x, 0), x, b.op("copysign", 1, x)))


def _dot(b: Builder, xs: Sequence[Operand], ys: Sequence[Operand]) -> Operand:
    total = b.op("fmul", xs[0], ys[0])
    for x, y in zip(xs[1:], ys[1:], strict=True):
        total = b.op("fma", x, y, total)
    return total


def _vectors(call: Call) -> list[Operands]:
    return [tuple(widen_half(call.builder, x) for x in argument) for argument in call.arguments]


def _narrow(call: Call, values: Sequence[Operand]) -> list[Operand]:
    return [call.builder.convert("fconvert", value, call.result[0]) for value in values]


def _rescued(b: Builder, vector: Operands) -> tuple[Operands, Operand]:
    """The vector times a power of two, such that its squares can be summed; and that power."""
    square = _dot(b, vector, vector)
    grow, shrink = _RESCUE_FACTORS[square.type]
    scale = b.select(b.op("flt", square, 1 / grow), constant(grow, square.type), 1)
    scale = b.select(b.op("feq", square, math.inf), shrink, scale)
    return tuple(b.op("fmul", x, scale) for x in vector), scale


@builtin("dot")
def _dot_product(call: Call) -> list[Operand]:
    return _narrow(call, [_dot(call.builder, *_vectors(call))])


@builtin("cross")
def _cross(call: Call) -> list[Operand]:
    # An fma here would leave a rounding error in cross(v, v), which must be zero.
    b, (x, y) = call.builder, _vectors(call)
    product = [
        b.op("fsub", b.op("fmul", x[i], y[j]), b.op("fmul", x[j], y[i])) for i, j in ((1, 2), (2, 0), (0, 1))
    ]
    return [*_narrow(call, product), constant(0, call.result[0])][: len(x)]


@builtin("length distance fast_length fast_distance")
def _length(call: Call) -> list[Operand]:
    b = call.builder
    vector = tuple(b.combine("fsub", operands) for operands in zip(*_vectors(call), strict=True))
    if call.name.startswith("fast"):
        return _narrow(call, [b.approximate("sqrt", _dot(b, vector, vector))])
    vector, scale = _rescued(b, vector)
    return _narrow(call, [b.op("fdiv", b.op("sqrt", _dot(b, vector, vector)), scale)])


def _unit(b: Builder, vector: Operands, square: Operand) -> Operands:
    inverse = b.select(b.op("feq", square, 0), 1, b.op("rsqrt", square))
    return tuple(b.op("fmul", x, inverse) for x in vector)


@builtin("normalize fast_normalize")
def _normalize(call: Call) -> list[Operand]:
    b, (vector,) = call.builder, _vectors(call)
    if call.name == "normalize":
        scaled, _ = _rescued(b, vector)

        def towards_infinity() -> Operands:
            return tuple(
                b.select(is_infinite(b, x), b.op("copysign", 1, x), b.op("fmul", x, 0)) for x in scaled
            )

        vector = b.choose(b.op("feq", _dot(b, scaled, scaled), math.inf), towards_infinity, lambda: scaled)
    return _narrow(call, _unit(b, vector, _dot(b, vector, vector)))
