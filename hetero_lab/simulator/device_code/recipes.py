"""The machine instructions behind each operation.

The long ones are counted, to the nearest few, from what NVRTC 13.0 emits for the chains in
benchmarks/calibration/micro.cu. Functions that are not there borrow the recipe of one that is like them.
"""

from hetero_lab import ir
from hetero_lab.simulator.device_code.records import Work

FREE: Work = {}
SIMPLE: Work = {"simple": 1}
INTEGER: Work = {"integer": 1}
RECIPROCAL: Work = {"special": 3.5, "multiply": 2, "simple": 3.5}
"""The part of an integer division that depends on the divisor alone."""
LONG_DIVISION: Work = {"special": 3, "multiply": 34, "integer": 34, "simple": 12}
"""Of a 64-bit product. Other 64-bit numbers are taken to fit in 32 bits, for which there is a short cut."""
START_AND_END: Work = {"simple": 3}
COMBINED_ATOMIC: Work = {"simple": 3, "integer": 2, "special": 2}
DIVISIONS = ("udiv", "sdiv", "urem", "srem")


def _table(recipes: dict[str, Work]) -> dict[str, Work]:
    return {name: work for names, work in recipes.items() for name in names.split()}


_LOOK_ALIKES = "tan atan atan2 asin acos sinh cosh asinh acosh atanh erf erfc cbrt tanpi fmod remainder"
_SINGLE = _table(
    {
        "fadd fsub fmul fma": {"single": 1},
        "fneg fabs": FREE,  # modifiers on another instruction's operand
        "fmin fmax copysign feq flt fle funordered": INTEGER,
        "floor ceil ftrunc rint": {"special": 1},
        "round ldexp logb nextafter": {"special": 1, "single": 1, "integer": 2},
        "rsqrt exp2": {"special": 1, "single": 2, "integer": 1},
        "fdiv": {"special": 2, "single": 5, "simple": 3},
        "sqrt": {"special": 1, "single": 4, "integer": 2, "simple": 4},
        "exp exp10": {"special": 1, "single": 7, "simple": 2},
        "tanh expm1 hypot": {"special": 2, "single": 12, "integer": 4},
        "log log2 log10 log1p": {"single": 17, "integer": 6, "simple": 5},
        "sin cos sinpi cospi": {"special": 1, "single": 13, "integer": 7, "simple": 7},
        _LOOK_ALIKES: {"special": 2, "single": 18, "integer": 7, "simple": 5},
        "pow lgamma tgamma": {"special": 3, "single": 50, "integer": 16, "simple": 15},
    }
)
_APPROXIMATE = _table(
    {
        "sin cos exp exp2 exp10 log log2 log10 fdiv sqrt rsqrt": {"special": 1, "single": 1},
        "tan pow": {"special": 2, "single": 2},
    }
)
_DOUBLE = _table(
    {
        "fadd fsub fmul fma feq flt fle funordered": {"double": 1},
        "fneg fabs": FREE,
        "fmin fmax copysign": {"double": 1, "integer": 2},
        "floor ceil ftrunc rint round": {"special": 1},
        "fdiv sqrt rsqrt": {"special": 1, "double": 9, "integer": 5, "simple": 8},
        "exp exp2 exp10 expm1": {"double": 16, "integer": 4, "simple": 18},
        "pow lgamma tgamma": {"special": 2, "double": 85, "integer": 25, "simple": 50},
    }
)
_OTHER_DOUBLE: Work = {"special": 2, "double": 24, "integer": 10, "simple": 20}
_INTEGERS = _table(
    {
        "shl": SIMPLE,
        "mul umulhi smulhi": {"multiply": 1},
        "popcount clz ctz bitreverse": {"special": 1},
        "udiv urem": {"multiply": 2, "integer": 3, "simple": 3},
        "sdiv srem": {"multiply": 2, "integer": 7, "simple": 5},
    }
)
_BRANCHING = frozenset(
    ["fdiv", "sqrt", "sin", "cos", "pow", "lgamma", "tgamma", "tan", "atan2", "fmod", "remainder"]
)


def times(work: Work, factor: float) -> Work:
    return {pipe: count * factor for pipe, count in work.items()}


def branches(op: ir.Op, work: Work) -> bool:
    """Whether an operation has a branch for its rare cases, across which nothing is moved."""
    long = sum(work.values()) > 6 and not op.approximate
    return long and (op.name in _BRANCHING or op.result.type.size == 8)


def recipe(op: ir.Op) -> Work:
    name, given, result = op.name, op.operands[-1 if op.name == "select" else 0].type, op.result.type
    if name in ("sitofp", "uitofp", "fconvert", "fptosi", "fptoui"):
        quick = not name.startswith("fpto") and max(given.size, result.size) <= 4
        return INTEGER if quick else {"special": 1}
    if name in DIVISIONS and given.size == 8:
        return {"special": 3, "multiply": 4, "integer": 8, "simple": 10}
    if not given.is_float or name == "select":
        wide = 4 if "multiply" in _INTEGERS.get(name, ()) else 2
        return times(_INTEGERS.get(name, INTEGER), wide if given.size == 8 else 1)
    if given is ir.Type.F64:
        return _DOUBLE.get(name, _OTHER_DOUBLE)
    work = _APPROXIMATE[name] if op.approximate and name in _APPROXIMATE else _SINGLE[name]
    return {"half": 1} if given is ir.Type.F16 and work == {"single": 1} else work


def by_constant(name: str, divisor: int) -> Work:
    """Dividing by a known number takes shifts, or a multiplication by its reciprocal."""
    multiplies, signed = divisor & (divisor - 1) != 0, name.startswith("s")
    corrections = signed + (name.endswith("rem") and (multiplies or signed))
    return {"integer": 1, "multiply": multiplies, "simple": corrections}
