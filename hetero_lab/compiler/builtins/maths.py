"""OpenCL's maths functions. Those that C's library lacks are built from those that it has."""

import math
from collections.abc import Callable
from functools import wraps

from hetero_lab import ir
from hetero_lab.compiler.builtins.call import Call, Component, builtin, componentwise
from hetero_lab.compiler.builtins.relational import is_finite, is_infinite, is_nan, sign_bit
from hetero_lab.ir import Operand, Type
from hetero_lab.ir.builder import INTEGERS, Builder, constant

_INT_MAX = 2**31 - 1
_ONLY_IN_THE_IR = {"fneg", "ftrunc", "fadd", "fsub", "fmul", "fdiv"}
_APPROXIMATE = ("cos", "exp", "exp2", "exp10", "log", "log2", "log10", "rsqrt", "sin", "sqrt", "tan")
_OPERATIONS = {
    **{name: name for names in ir.FLOAT_OPS.values() for name in set(names.split()) - _ONLY_IN_THE_IR},
    **{f"{prefix}_{name}": name for prefix in ("native", "half") for name in _APPROXIMATE},
    "trunc": "ftrunc",
    "mad": "fma",
    "native_divide": "fdiv",
    "half_divide": "fdiv",
    "native_powr": "pow",
    "native_tanh": "tanh",  # only CUDA has it
}


def widen_half(b: Builder, x: Operand) -> Operand:
    return b.convert("fconvert", x, Type.F32) if x.type is Type.F16 else x


def in_float_if_half(function: Component) -> Component:
    """Rounding each step to half would break the error bounds, so only the result is rounded."""

    @wraps(function)
    def widened(call: Call, *operands: Operand) -> Operand:
        result = function(call, *(widen_half(call.builder, operand) for operand in operands))
        return call.builder.convert("fconvert", result, call.result[0])

    return widened


@componentwise(_OPERATIONS)
def _operation(call: Call, *operands: Operand) -> Operand:
    if call.name.startswith(("native_", "half_")):
        return call.builder.approximate(_OPERATIONS[call.name], *operands)
    return call.builder.op(_OPERATIONS[call.name], *operands)


@componentwise("native_recip half_recip")
def _reciprocal(call: Call, x: Operand) -> Operand:
    return call.builder.approximate("fdiv", 1, x)


@componentwise("acospi asinpi atanpi atan2pi")
@in_float_if_half
def _in_half_turns(call: Call, *operands: Operand) -> Operand:
    b = call.builder
    return b.op("fdiv", b.op(call.name.removesuffix("pi"), *operands), math.pi)


@componentwise("fdim")
def _fdim(call: Call, x: Operand, y: Operand) -> Operand:
    b = call.builder
    return b.select(b.op("fle", x, y), 0, b.op("fsub", x, y))


@componentwise("maxmag minmag")
def _by_magnitude(call: Call, x: Operand, y: Operand) -> Operand:
    b = call.builder
    size_x, size_y = b.op("fabs", x), b.op("fabs", y)
    if_x_less, if_y_less = (y, x) if call.name == "maxmag" else (x, y)
    tie = b.op(f"f{call.name[:3]}", x, y)
    return b.select(
        b.op("flt", size_x, size_y), if_x_less, b.select(b.op("flt", size_y, size_x), if_y_less, tie)
    )


@componentwise("nan")
def _nan(call: Call, code: Operand) -> Operand:
    b, kind = call.builder, call.result[0]
    quiet = constant(math.nan, kind).bits
    payload = b.op("and", b.resize(code, INTEGERS[kind.bits]), (quiet & -quiet) - 1)
    return b.convert("bitcast", b.op("or", payload, quiet), kind)


@componentwise("ilogb")
def _ilogb(call: Call, x: Operand) -> Operand:
    # Saturation turns the infinite logb of 0 and of infinity into FP_ILOGB0 and INT_MAX.
    b = call.builder
    return b.select(is_nan(b, x), _INT_MAX, b.convert("fptosi", widen_half(b, b.op("logb", x)), Type.I32))


@componentwise("powr half_powr")
def _powr(call: Call, x: Operand, y: Operand) -> Operand:
    # exp(y * log(x)) is NaN in just the cases where powr is, but it is not accurate enough to be the answer.
    b = call.builder
    undefined = is_nan(b, b.op("fmul", y, b.op("log", x)))
    return b.select(undefined, math.nan, b.op("pow", b.op("fabs", x), y))


@componentwise("pown")
def _pown(call: Call, x: Operand, n: Operand) -> Operand:
    # Only a double holds every int.
    b = call.builder
    power = b.op("pow", b.convert("fconvert", x, Type.F64), b.convert("sitofp", n, Type.F64))
    return b.convert("fconvert", power, x.type)


@componentwise("rootn")
def _rootn(call: Call, x: Operand, n: Operand) -> Operand:
    b = call.builder
    value, degree = b.convert("fconvert", x, Type.F64), b.convert("sitofp", n, Type.F64)
    size, exponent = b.op("fabs", value), b.op("fdiv", 1, degree)
    root = b.op("pow", size, exponent)
    if x.type is Type.F64:
        # pow magnifies the rounding of 1 / n by log(x), to hundreds of ulps.
        lost = b.op("fdiv", b.op("fma", b.op("fneg", exponent), degree, 1), degree)
        mended = b.op("fma", root, b.op("fmul", lost, b.op("log", size)), root)
        root = b.select(is_finite(b, mended), mended, root)
    even = b.select(b.op("or", b.op("eq", n, 0), b.op("flt", value, 0)), math.nan, root)
    odd = b.op("copysign", root, value)
    return b.convert("fconvert", b.select(b.convert("trunc", n, Type.I1), odd, even), x.type)


TwoResults = Callable[..., tuple[Operand, Operand]]


def _with_output(name: str) -> Callable[[TwoResults], TwoResults]:
    """Registers `function(builder, *scalars)`, whose second result goes through the last argument."""

    def register(function: TwoResults) -> TwoResults:
        @builtin(name)
        def expand(call: Call) -> list[Operand]:
            pairs = [function(call.builder, *scalars) for scalars in call.components(-1)]
            outputs = [output for _, output in pairs]
            align = outputs[0].type.size * (4 if len(outputs) == 3 else len(outputs))
            call.builder.store(call.arguments[-1][0], outputs, align)
            return [result for result, _ in pairs]

        return function

    return register


@_with_output("sincos")
def _sincos(b: Builder, x: Operand) -> tuple[Operand, Operand]:
    return b.op("sin", x), b.op("cos", x)


@_with_output("modf")
def _modf(b: Builder, x: Operand) -> tuple[Operand, Operand]:
    whole = b.op("ftrunc", x)
    return b.op("copysign", b.select(is_infinite(b, x), 0, b.op("fsub", x, whole)), x), whole


@_with_output("fract")
def _fract(b: Builder, x: Operand) -> tuple[Operand, Operand]:
    whole = b.op("floor", x)
    below_one = ir.Constant(constant(1, x.type).bits - 1, x.type)
    part = b.op("fmin", b.op("fsub", x, whole), below_one)
    signed_zero = b.op("or", is_infinite(b, x), b.op("feq", x, 0))
    return b.select(signed_zero, b.op("copysign", 0, x), b.select(is_nan(b, x), x, part)), whole


@_with_output("frexp")
def _frexp(b: Builder, x: Operand) -> tuple[Operand, Operand]:
    logarithm = b.op("logb", x)
    exponent = b.op("add", b.convert("fptosi", logarithm, Type.I32), 1)
    exponent = b.select(is_finite(b, logarithm), exponent, 0)
    return b.op("ldexp", x, b.op("sub", 0, exponent)), exponent


@_with_output("lgamma_r")
def _lgamma_r(b: Builder, x: Operand) -> tuple[Operand, Operand]:
    whole = b.op("floor", x)
    pole = b.op("and", b.op("fle", x, 0), b.op("feq", x, whole))
    negative = b.op("flt", b.op("fmod", whole, 2), 0)
    return b.op("lgamma", x), b.select(pole, 0, b.select(negative, constant(-1, Type.I32), 1))


@_with_output("remquo")
def _remquo(b: Builder, x: Operand, y: Operand) -> tuple[Operand, Operand]:
    # Only the quotient's low 7 bits are asked for, and fmod by 128 * y drops the others exactly.
    size_x, size_y = (b.op("fabs", widen_half(b, operand)) for operand in (x, y))
    reduced = b.op("fmod", size_x, b.op("fmul", size_y, 128))
    left_over = b.op("remainder", reduced, size_y)
    quotient = b.op("rint", b.op("fsub", b.op("fdiv", reduced, size_y), b.op("fdiv", left_over, size_y)))
    bits = b.op("and", b.convert("fptosi", quotient, Type.I32), 127)
    negative = b.op("xor", sign_bit(b, x), sign_bit(b, y))
    return b.op("remainder", x, y), b.select(negative, b.op("sub", 0, bits), bits)
