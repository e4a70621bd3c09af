"""OpenCL's integer functions, but for min, max and clamp, which take floats too."""

from hetero_lab.compiler.builtins.call import Call, componentwise
from hetero_lab.compiler.builtins.conversions import limits, saturate
from hetero_lab.ir import Operand, Type
from hetero_lab.ir.builder import INTEGERS, constant


def _op(call: Call, name: str, x: Operand, y: Operand) -> Operand:
    """The operation that suits the first argument's sign."""
    return call.builder.op(("s" if call.signed() else "u") + name, x, y)


def _halve(call: Call, x: Operand) -> Operand:
    return call.builder.op("ashr" if call.signed() else "lshr", x, 1)


def _signed_limit(call: Call, like: Operand) -> Operand:
    """The least number if `like` is negative, and otherwise the greatest."""
    least, greatest = limits(like.type, signed=True)
    return call.builder.select(call.builder.op("slt", like, 0), constant(least, like.type), greatest)


@componentwise("clz ctz popcount")
def _count_bits(call: Call, x: Operand) -> Operand:
    return call.builder.op(call.name, x)


@componentwise("abs")
def _abs(call: Call, x: Operand) -> Operand:
    b = call.builder
    return b.op("smax", x, b.op("sub", 0, x)) if call.signed() else x


@componentwise("abs_diff")
def _abs_diff(call: Call, x: Operand, y: Operand) -> Operand:
    return call.builder.op("sub", _op(call, "max", x, y), _op(call, "min", x, y))


@componentwise("add_sat")
def _add_sat(call: Call, x: Operand, y: Operand) -> Operand:
    b = call.builder
    total = b.op("add", x, y)
    if not call.signed():
        return b.select(b.op("ult", total, x), -1, total)
    overflows = b.op("slt", b.op("and", b.op("xor", total, x), b.op("xor", total, y)), 0)
    return b.select(overflows, _signed_limit(call, x), total)


@componentwise("sub_sat")
def _sub_sat(call: Call, x: Operand, y: Operand) -> Operand:
    b = call.builder
    if not call.signed():
        return b.op("sub", b.op("umax", x, y), y)
    difference = b.op("sub", x, y)
    overflows = b.op("slt", b.op("and", b.op("xor", difference, x), b.op("xor", x, y)), 0)
    return b.select(overflows, _signed_limit(call, x), difference)


@componentwise("hadd")
def _hadd(call: Call, x: Operand, y: Operand) -> Operand:
    b = call.builder
    return b.op("add", b.op("and", x, y), _halve(call, b.op("xor", x, y)))


@componentwise("rhadd")
def _rhadd(call: Call, x: Operand, y: Operand) -> Operand:
    b = call.builder
    return b.op("sub", b.op("or", x, y), _halve(call, b.op("xor", x, y)))


@componentwise("mul_hi mad_hi")
def _high_half(call: Call, x: Operand, y: Operand, *addend: Operand) -> Operand:
    return call.builder.combine("add", [_op(call, "mulhi", x, y), *addend])


@componentwise("mad_sat")
def _mad_sat(call: Call, x: Operand, y: Operand, z: Operand) -> Operand:
    b, signed = call.builder, call.signed()
    if x.type is not Type.I64:
        wide_x, wide_y, wide_z = (b.resize(operand, Type.I64, signed) for operand in (x, y, z))
        return saturate(b, b.op("add", b.op("mul", wide_x, wide_y), wide_z), signed, x.type, signed)
    low = b.op("add", b.op("mul", x, y), z)
    high = b.op("add", _op(call, "mulhi", x, y), b.resize(b.op("ult", low, z), Type.I64))
    if not signed:
        return b.select(b.op("eq", high, 0), low, -1)
    high = b.op("add", high, b.op("ashr", z, 63))
    return b.select(b.op("eq", high, b.op("ashr", low, 63)), low, _signed_limit(call, high))


@componentwise("mul24 mad24")
def _multiply_24_bits(call: Call, x: Operand, y: Operand, *addend: Operand) -> Operand:
    b, signed = call.builder, call.signed()
    biased = [b.op("add", factor, 1 << 23) if signed else factor for factor in (x, y)]
    b.check(
        b.op("ult", b.op("or", *biased), 1 << 24),
        "invalid-argument",
        f"{call.name} of a number that needs over 24 bits",
        "multiplies {} by {}",
        "Some devices drop the upper bits and some do not. Use * here.",
        tuple(b.resize(factor, Type.I64, signed) for factor in (x, y)),
        severity="warning",
    )
    return b.combine("add", [b.op("mul", x, y), *addend])


@componentwise("rotate")
def _rotate(call: Call, x: Operand, distance: Operand) -> Operand:
    b, bits = call.builder, x.type.bits
    left = b.op("and", distance, bits - 1)
    return b.op("or", b.op("shl", x, left), b.op("lshr", x, b.op("sub", bits, left)))


@componentwise("upsample")
def _upsample(call: Call, high: Operand, low: Operand) -> Operand:
    b, wide = call.builder, INTEGERS[2 * low.type.bits]
    return b.op("or", b.op("shl", b.resize(high, wide), low.type.bits), b.resize(low, wide))
