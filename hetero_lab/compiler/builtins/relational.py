"""OpenCL's relational functions, and the shuffles of a vector's components."""

import math
from collections.abc import Callable, Sequence

from hetero_lab.compiler.builtins.call import Call, builtin, componentwise
from hetero_lab.ir import Operand, Type
from hetero_lab.ir.builder import INTEGERS, Builder

_SMALLEST_NORMAL = {Type.F16: 2.0**-14, Type.F32: 2.0**-126, Type.F64: 2.0**-1022}


def as_integer(b: Builder, x: Operand) -> Operand:
    return b.convert("bitcast", x, INTEGERS[x.type.bits])


def sign_bit(b: Builder, x: Operand) -> Operand:
    return b.op("slt", as_integer(b, x), 0)


def is_nan(b: Builder, x: Operand) -> Operand:
    return b.op("funordered", x, x)


def is_infinite(b: Builder, x: Operand) -> Operand:
    return b.op("feq", b.op("fabs", x), math.inf)


def is_finite(b: Builder, x: Operand) -> Operand:
    return b.op("flt", b.op("fabs", x), math.inf)


_TESTS: dict[str, Callable[..., Operand]] = {
    "isequal": lambda b, x, y: b.op("feq", x, y),
    "isnotequal": lambda b, x, y: b.op("xor", b.op("feq", x, y), 1),
    "isgreater": lambda b, x, y: b.op("flt", y, x),
    "isgreaterequal": lambda b, x, y: b.op("fle", y, x),
    "isless": lambda b, x, y: b.op("flt", x, y),
    "islessequal": lambda b, x, y: b.op("fle", x, y),
    "islessgreater": lambda b, x, y: b.op("or", b.op("flt", x, y), b.op("flt", y, x)),
    "isordered": lambda b, x, y: b.op("xor", b.op("funordered", x, y), 1),
    "isunordered": lambda b, x, y: b.op("funordered", x, y),
    "isnormal": lambda b, x: b.op(
        "and", is_finite(b, x), b.op("fle", _SMALLEST_NORMAL[x.type], b.op("fabs", x))
    ),
    "isfinite": is_finite,
    "isinf": is_infinite,
    "isnan": is_nan,
    "signbit": sign_bit,
}


@componentwise(_TESTS)
def _test(call: Call, *operands: Operand) -> Operand:
    """True is 1 in a scalar, but all ones in a vector."""
    truth = _TESTS[call.name](call.builder, *operands)
    return call.builder.resize(truth, call.result[0], signed=len(call.result) > 1)


@builtin("any all")
def _any_or_all(call: Call) -> Operand:
    b = call.builder
    merged = b.combine("or" if call.name == "any" else "and", call.arguments[0])
    return b.resize(sign_bit(b, merged), Type.I32)


@componentwise("select")
def _select(call: Call, if_false: Operand, if_true: Operand, condition: Operand) -> Operand:
    b = call.builder
    return b.select(b.op("slt" if len(call.result) > 1 else "ne", condition, 0), if_true, if_false)


@componentwise("bitselect")
def _bitselect(call: Call, *operands: Operand) -> Operand:
    b = call.builder
    if_clear, if_set, mask = (as_integer(b, operand) for operand in operands)
    bits = b.op("or", b.op("and", if_clear, b.op("xor", mask, -1)), b.op("and", if_set, mask))
    return b.convert("bitcast", bits, call.result[0])


def _pick(b: Builder, choices: Sequence[Operand], index: Operand) -> Operand:
    bit = 1
    while len(choices) > 1:
        is_set = b.op("ne", b.op("and", index, bit), 0)
        choices = [b.select(is_set, odd, even) for even, odd in zip(choices[::2], choices[1::2], strict=True)]
        bit *= 2
    return choices[0]


@builtin("shuffle shuffle2")
def _shuffle(call: Call) -> list[Operand]:
    *vectors, mask = call.arguments
    choices = [component for vector in vectors for component in vector]
    return [_pick(call.builder, choices, index) for index in mask]
