"""OpenCL 1.2's atomic functions, and the C11 atomics of OpenCL 2.0."""

from hetero_lab import ir
from hetero_lab.compiler.builtins.call import Call, builtin
from hetero_lab.ir import Constant, Operand, Type
from hetero_lab.ir.builder import Operands, constant

# The numbers are those of headers/opencl/types.h. The simulator runs one access at a time, so that acq_rel is
# sequentially consistent too.
_ORDERS: dict[int, ir.Order] = {0: "relaxed", 2: "acquire", 3: "release"}
_SCOPES: dict[int, ir.Scope] = {0: "warp", 1: "group", 4: "warp"}
_UPDATES = ("add", "sub", "and", "or", "xor", "min", "max")


def order_of(operand: Operand | None) -> ir.Order:
    """One that is left out is the strongest. So is one known only at run time, to raise no false alarm."""
    return _ORDERS.get(operand.bits, "acq_rel") if isinstance(operand, Constant) else "acq_rel"


def scope_of(operand: Operand | None) -> ir.Scope:
    return _SCOPES.get(operand.bits, "device") if isinstance(operand, Constant) else "device"


def _operation(call: Call, name: str) -> str:
    return ("s" if call.signed() else "u") + name if name in ("min", "max") else name


@builtin(
    f"{prefix}_{name}"
    for prefix in ("atom", "atomic")
    for name in (*_UPDATES, "inc", "dec", "xchg", "cmpxchg")
)
def _relaxed(call: Call) -> Operand:
    name = call.name.partition("_")[2]
    address, *values = call.scalars
    renamed = {"inc": "add", "dec": "sub", "xchg": "exchange", "cmpxchg": "compare_exchange"}
    operands = values[::-1] or [constant(1, call.result[0])]
    return call.builder.define(
        call.result[0], ir.Atomic, _operation(call, renamed.get(name, name)), address, *operands
    )


def _c11(*names: str) -> list[str]:
    return [f"atomic_{name}{suffix}" for name in names for suffix in ("", "_explicit")]


def _ordered(call: Call, kind: Type, operation: str, operands: Operands, rest: Operands) -> Operand:
    """`rest` is what the call gives of an order and a scope."""
    given: list[Operand | None] = [*rest, None, None]
    order = order_of(given[0])
    if order == "acq_rel" and operation in ("load", "store"):
        order = "acquire" if operation == "load" else "release"
    return call.builder.define(
        kind, ir.Atomic, operation, call.scalars[0], *operands, order=order, scope=scope_of(given[1])
    )


@builtin("atomic_init")
def _initialise(call: Call) -> None:
    call.builder.store(call.scalars[0], call.arguments[1])


@builtin(_c11("load"))
def _load(call: Call) -> Operand:
    return _ordered(call, call.result[0], "load", (), call.scalars[1:])


@builtin(_c11("store", "exchange", *(f"fetch_{name}" for name in _UPDATES)))
def _update(call: Call) -> Operands:
    name = call.name.removesuffix("_explicit").rpartition("_")[2]
    value = call.scalars[1]
    before = _ordered(call, value.type, _operation(call, name), (value,), call.scalars[2:])
    return (before,) if call.result else ()


@builtin(_c11("compare_exchange_strong", "compare_exchange_weak"))
def _compare_exchange(call: Call) -> Operand:
    b = call.builder
    _, place, desired, *rest = call.scalars
    kind = Type.I64 if desired.type.bits == 64 else Type.I32  # Floats are compared bit for bit.
    (expected,) = b.load(place, kind)
    operands = b.convert("bitcast", desired, kind), expected
    before = _ordered(call, kind, "compare_exchange", operands, (*rest[:1], *rest[2:]))

    def tell_what_was_there() -> Operands:
        b.store(place, [before])
        return ()

    swapped = b.op("eq", before, expected)
    b.choose(swapped, tuple, tell_what_was_there)
    return swapped


@builtin(_c11("flag_test_and_set"))
def _test_and_set(call: Call) -> Operand:
    before = _ordered(call, Type.I32, "exchange", (constant(1, Type.I32),), call.scalars[1:])
    return call.builder.op("ne", before, 0)


@builtin(_c11("flag_clear"))
def _clear(call: Call) -> None:
    _ordered(call, Type.I32, "store", (constant(0, Type.I32),), call.scalars[1:])
