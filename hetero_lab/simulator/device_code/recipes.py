"""The machine instructions behind each operation.

They are what Nsight Compute counts on an H200 for the chains in tests/models/measured/operations.cu. An
instruction that holds the scheduler for several cycles counts as several.
"""

from collections import Counter
from typing import NamedTuple

from hetero_lab import ir
from hetero_lab.simulator.device_code.records import Work


def times(work: Work, factor: float) -> Work:
    return {pipe: count * factor for pipe, count in work.items()}


def plus(*parts: Work) -> Work:
    return dict(sum(map(Counter, parts), Counter()))


FREE: Work = {}
SIMPLE: Work = {"simple": 1}
INTEGER: Work = {"integer": 1}
SPECIAL: Work = {"special": 1}
MULTIPLY: Work = {"multiply": 1}
WIDE_PRODUCT: Work = {"multiply": 2, "simple": 2}
"""All 64 bits of the product of two words, or the upper 32."""
RECIPROCAL = plus(WIDE_PRODUCT, {"special": 3, "integer": 2, "simple": 4})
"""The part of an integer division that depends on the divisor alone."""
LONG_DIVISION = plus(times(WIDE_PRODUCT, 15), {"special": 3, "multiply": 8, "integer": 28, "simple": 19})
SHORT_DIVISION = plus(times(WIDE_PRODUCT, 2), {"special": 3, "multiply": 2, "integer": 8, "simple": 10})
"""Of 64-bit numbers that turn out to fit in 32 bits."""
START_AND_END: Work = {"simple": 3}
PARTING: Work = {"simple": 3}
"""A branch at which lanes may part, with the instructions that bring them together again."""
COMBINED_ATOMIC: Work = {"simple": 3, "integer": 2, "special": 2}
MATCH: Work = {"special": 4}
"""It takes a turn for each different value, of which there are taken to be four."""
DIVISIONS = ("udiv", "sdiv", "urem", "srem")


class _Routine(NamedTuple):
    """The usual way through a library function."""

    floats: int
    integer: int
    special: int
    simple: int
    depth: int
    """Its delay, in those of plain arithmetic."""


# Each has its single and its double form. Names after the first were not measured, but are like it.
_LIBRARY = {
    "fdiv": ((5, 0, 2, 3, 13), (8, 2, 1, 5, 27)),
    "by_known": ((5, 0, 1, 4, 11), (8, 2, 1, 7, 26)),
    "reciprocal": ((4, 2, 1, 3, 17), (5, 1, 1, 4, 16)),
    "sqrt": ((4, 2, 1, 3, 13), (8, 3, 1, 6, 20)),
    "rsqrt": ((2, 1, 1, 0, 9), (5, 2, 1, 6, 15)),
    "cbrt": ((9, 5, 2, 0, 17), (13, 12, 6, 11, 57)),
    "exp exp10": ((6, 1, 1, 0, 10), (15, 1, 0, 8, 33)),
    "exp2": ((2, 1, 1, 0, 9), (16, 1, 0, 8, 35)),
    "expm1": ((16, 10, 2, 0, 22), (19, 11, 0, 33, 49)),
    "log log2 log10": ((15, 10, 0, 0, 19), (30, 14, 1, 37, 65)),
    "log1p": ((15, 6, 0, 3, 20), (53, 17, 2, 61, 129)),
    "sin cos": ((13, 7, 1, 3, 25), (16, 4, 2, 19, 52)),
    "sinpi cospi": ((14, 4, 3, 0, 16), (15, 5, 3, 8, 42)),
    "tan tanpi": ((12, 5, 2, 3, 27), (31, 2, 3, 47, 78)),
    "asin": ((14, 7, 1, 0, 21), (42, 7, 1, 15, 76)),
    "acos": ((15, 7, 1, 0, 21), (43, 10, 1, 68, 90)),
    "atan": ((11, 6, 1, 0, 17), (24, 3, 0, 10, 51)),
    "atan2": ((18, 12, 2, 9, 47), (39, 15, 1, 55, 89)),
    "sinh": ((14, 6, 3, 0, 23), (9, 3, 0, 18, 30)),
    "cosh": ((8, 4, 3, 0, 21), (21, 6, 1, 31, 55)),
    "tanh": ((9, 4, 2, 0, 14), (34, 7, 6, 52, 94)),
    "asinh acosh": ((20, 11, 2, 3, 36), (66, 24, 4, 66, 162)),
    "atanh": ((19, 9, 1, 3, 30), (64, 21, 3, 66, 163)),
    "erf": ((10, 11, 1, 0, 15), (42, 17, 5, 19, 85)),
    "erfc": ((34, 7, 4, 0, 27), (62, 11, 2, 84, 89)),
    "lgamma": ((35, 17, 0, 11, 76), (70, 19, 1, 130, 180)),
    "tgamma": ((13, 10, 2, 5, 37), (32, 13, 1, 47, 100)),
    "pow": ((39, 22, 3, 8, 55), (85, 16, 1, 83, 170)),
    "hypot": ((10, 10, 1, 3, 24), (14, 17, 1, 7, 34)),
    "fmod": ((6, 9, 2, 9, 44), (4, 69, 0, 69, 161)),
    "remainder": ((9, 13, 3, 9, 50), (8, 71, 0, 67, 172)),
    "floor ceil ftrunc rint": ((0, 0, 1, 0, 4), (0, 0, 1, 0, 5)),
    "round logb nextafter": ((1, 1, 1, 0, 6), (1, 1, 1, 1, 8)),
    "ldexp": ((4, 0, 0, 0, 4), (4, 2, 0, 2, 8)),
    "fmin fmax": ((0, 1, 0, 0, 1), (1, 4, 0, 3, 6)),
    "copysign": ((0, 1, 0, 0, 1), (0, 1, 0, 0, 2)),
}
_ROUTINES = {
    (name, double): _Routine(*forms[double])
    for names, forms in _LIBRARY.items()
    for name in names.split()
    for double in (False, True)
}
_APPROXIMATE = {
    **dict.fromkeys(("sin", "cos", "tanh", "fdiv"), _Routine(1, 0, 1, 0, 5)),
    **dict.fromkeys(("exp", "exp10", "log", "log10"), _Routine(3, 1, 1, 0, 10)),
    **dict.fromkeys(("exp2", "log2", "sqrt", "rsqrt"), _Routine(2, 1, 1, 0, 9)),
    **dict.fromkeys(("pow", "tan"), _Routine(5, 2, 2, 0, 18)),
}
_QUOTIENT = plus(WIDE_PRODUCT, {"multiply": 1, "integer": 4, "simple": 3})
_SIGNED_QUOTIENT = plus(_QUOTIENT, {"integer": 2, "simple": 2})
_INTEGERS: dict[str, tuple[Work, Work]] = {
    "shl": (SIMPLE, times(INTEGER, 2)),
    "mul": (MULTIPLY, plus(WIDE_PRODUCT, {"multiply": 2, "simple": 1})),
    **dict.fromkeys(("umulhi", "smulhi"), (WIDE_PRODUCT, plus(times(WIDE_PRODUCT, 4), times(INTEGER, 2)))),
    **dict.fromkeys(("popcount", "clz", "bitreverse"), (SPECIAL, {"special": 2, "simple": 1})),
    "ctz": (times(SPECIAL, 2), {"special": 2, "integer": 3}),
    **dict.fromkeys(("udiv", "urem"), (_QUOTIENT, SHORT_DIVISION)),
    **dict.fromkeys(("sdiv", "srem"), (_SIGNED_QUOTIENT, SHORT_DIVISION)),
    **dict.fromkeys(("smin", "smax", "umin", "umax"), (INTEGER, times(INTEGER, 4))),
}
"""Of 32 bits, and of 64."""
_BRANCHING = frozenset(
    ["fdiv", "sqrt", "sin", "cos", "pow", "lgamma", "tgamma", "tan", "atan2", "fmod", "remainder"]
)
_ONES = (ir.Constant(0x3F800000, ir.Type.F32), ir.Constant(0x3FF << 52, ir.Type.F64))


def _routine(op: ir.Op) -> _Routine | None:
    name, double = op.name, op.operands[0].type is ir.Type.F64
    if op.approximate and not double and name in _APPROXIMATE:
        return _APPROXIMATE[name]
    if name == "fdiv" and isinstance(op.operands[1], ir.Constant):
        name = "by_known"
    elif name == "fdiv" and op.operands[0] in _ONES:
        name = "reciprocal"
    return _ROUTINES.get((name, double))


def depth(op: ir.Op) -> int:
    """The delay of a library function, in those of plain arithmetic. 0 for other operations."""
    routine = _routine(op)
    return routine.depth if routine else 0


def branches(op: ir.Op, work: Work) -> bool:
    """Whether an operation has a branch for its rare cases, across which nothing is moved."""
    if op.name in DIVISIONS:
        return work is LONG_DIVISION or work is SHORT_DIVISION
    if op.approximate or op.name not in _BRANCHING:
        return op.result.type is ir.Type.F64 and depth(op) > 10
    return True


def recipe(op: ir.Op) -> Work:
    name, given, result = op.name, op.operands[-1 if op.name == "select" else 0].type, op.result.type
    if name in ("sitofp", "uitofp", "fconvert", "fptosi", "fptoui"):
        quick = not name.startswith("fpto") and max(given.size, result.size) <= 4
        return INTEGER if quick else SPECIAL
    if not given.is_float or name == "select":
        wide = given.size == 8
        return _INTEGERS[name][wide] if name in _INTEGERS else times(INTEGER, 1 + wide)
    if name in ("fneg", "fabs"):
        return FREE  # modifiers on another instruction's operand
    if routine := _routine(op):
        floats: Work = {"double": routine.floats} if given is ir.Type.F64 else {"single": routine.floats}
        rest: Work = {"integer": routine.integer, "special": routine.special, "simple": routine.simple}
        return {pipe: count for pipe, count in {**floats, **rest}.items() if count}
    if given is ir.Type.F64:
        return {"double": 1}
    if result is ir.Type.I1:
        return INTEGER
    return {"half": 1} if given is ir.Type.F16 else {"single": 1}


def by_constant(name: str, divisor: int, words: int) -> Work:
    """Dividing by a known number takes shifts, or a multiplication by its reciprocal."""
    signed, rest = name.startswith("s"), name.endswith("rem")
    if divisor & (divisor - 1) == 0:
        return times(INTEGER, words * (1 + signed * (2 + rest)))
    back = times(_INTEGERS["mul"][words > 1], rest)
    return plus(_INTEGERS["umulhi"][words > 1], times(INTEGER, words * (1 + signed)), back)
