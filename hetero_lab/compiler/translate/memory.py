"""Addresses, loads, stores and atomics. One access in the source is one Load or Store."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from math import gcd
from typing import Any

from hetero_lab import ir
from hetero_lab.compiler.llvm.hazards import READ_ONLY, THROUGH
from hetero_lab.compiler.llvm.layout import Leaf, power_of_two_above
from hetero_lab.compiler.llvm.prepare import UNDEFINED
from hetero_lab.compiler.llvm.syntax import Statement
from hetero_lab.compiler.refusal import Refusal
from hetero_lab.compiler.translate import subscripts
from hetero_lab.compiler.translate.context import Context, Handler
from hetero_lab.core import types
from hetero_lab.ir.builder import INTEGERS, Operands, signed_value

WIDEST_ACCESS = 128

_ORDERS: dict[str, ir.Order] = {
    "unordered": "relaxed",
    "monotonic": "relaxed",
    "acquire": "acquire",
    "release": "release",
    "acq_rel": "acq_rel",
    "seq_cst": "acq_rel",
}
_OPERATIONS: dict[str, Any] = {
    **{name: name for name in ("add", "sub", "and", "or", "xor", "umin", "umax", "fadd", "fmin", "fmax")},
    "xchg": "exchange",
    "min": "smin",
    "max": "smax",
    "uinc_wrap": "inc",
    "udec_wrap": "dec",
}


def _alloca(context: Context, statement: Statement) -> Sequence[ir.Operand]:
    if statement.arguments:
        raise Refusal("an array whose size is not a constant is not supported")
    size = statement.shape.size
    allocation = ir.Allocation("a temporary", "private", types.Opaque("bytes", size), size, statement.align)
    return (context.storage.allocate(allocation),)


def _element_pointer(context: Context, statement: Statement) -> Sequence[ir.Operand]:
    pointer, *indices = map(context.scalar, statement.arguments)
    shape, offset = statement.shape, 0
    subscripts.note(context, statement)
    for position, index in enumerate(indices):
        if position and shape.kind == "struct":
            assert isinstance(index, ir.Constant)
            start, shape = shape.member(index.bits)
            offset += start
            continue
        shape = shape.parts[0] if position else shape
        if isinstance(index, ir.Constant):
            offset += signed_value(index) * shape.size
        else:
            pointer = context.builder.offset(pointer, index, shape.size)
    return (context.advance(pointer, offset),)


def _runs(leaves: Sequence[Leaf], wanted: set[int] | None) -> Iterator[range]:
    """The indices of scalars that lie side by side, and so can be one access."""
    start = None
    for i, (offset, kind) in enumerate(leaves):
        included = wanted is None or i in wanted
        if start is not None:
            adjacent = offset == leaves[i - 1][0] + leaves[i - 1][1].size
            if not (included and adjacent and offset + kind.size - leaves[start][0] <= WIDEST_ACCESS):
                yield range(start, i)
                start = None
        if included and start is None:
            start = i
    if start is not None:
        yield range(start, len(leaves))


def _units(kinds: Sequence[ir.Type]) -> list[ir.Type]:
    """An access has one type. The smallest keeps uninitialised padding apart from its neighbours."""
    if len(set(kinds)) == 1 and kinds[0] is not ir.Type.I1:
        return list(kinds)
    size = min(kind.size for kind in kinds)
    return [INTEGERS[8 * size]] * (sum(kind.size for kind in kinds) // size)


def _alignment(align: int, offset: int, units: Sequence[ir.Type]) -> int:
    """More than the access needs is kept up to 16, which shows the optimiser what it may merge."""
    return gcd(align, offset, max(power_of_two_above(len(units) * units[0].size), 16))


def undefined_variable(context: Context, pointer: ir.Operand) -> str | None:
    """The variable whose lack of a value the pointer stands for, if it is such a mark."""
    if isinstance(pointer, ir.Address):
        origin = context.storage.globals.get(pointer.allocation)
        if origin and origin.name.startswith(UNDEFINED):
            return origin.attachments["!hl.variable"]
    return None


def _known_contents(context: Context, pointer: ir.Operand, leaves: Sequence[Leaf]) -> Operands | None:
    """What a load gives from an argument or an array's initialiser, which are not the user's memory."""
    if not isinstance(pointer, ir.Address):
        return None
    places = [(pointer.offset + offset, kind) for offset, kind in leaves]
    if (parameter := context.struct_parameters.get(pointer.allocation)) is not None:
        return tuple(context.input(parameter, at, kind) for at, kind in places)
    if not (origin := context.storage.globals.get(pointer.allocation)):
        return None
    if origin.name == "@warpSize" and origin.initial is None:
        return (context.builder.define(ir.Type.I32, ir.Query, "warp_width"),)
    allocation = context.storage.allocations[pointer.allocation]
    if "private" in origin.words and not origin.name.startswith("@.str") and not allocation.pointers:
        data = allocation.initial or b""
        return tuple(
            ir.Constant(int.from_bytes(data[at : at + kind.size], "little"), kind) for at, kind in places
        )
    return None


def load(
    context: Context,
    pointer: ir.Operand,
    leaves: Sequence[Leaf],
    align: int,
    volatile: bool = False,
    wanted: set[int] | None = None,
    read_only: bool = False,
    through: ir.Through | None = None,
) -> Operands:
    if (known := _known_contents(context, pointer, leaves)) is not None:
        return known
    values: list[ir.Operand] = [ir.Constant(0, kind) for _, kind in leaves]
    for run in _runs(leaves, wanted):
        kinds, offset = [leaves[i][1] for i in run], leaves[run.start][0]
        units = _units(kinds)
        results = tuple(map(context.builder.value, units))
        address = context.advance(pointer, offset)
        context.builder.emit(
            ir.Load(results, address, _alignment(align, offset, units), volatile, read_only, through)
        )
        values[run.start : run.stop] = context.recast(results, kinds)
    return tuple(values)


def _through(context: Context, statement: Statement) -> ir.Through | None:
    storage, reference = context.storage, statement.attachments.get(THROUGH)
    if not reference or (variable := storage.variable(reference, statement.attachments.get("!dbg"))) is None:
        return None
    return ir.Through(variable, storage.types.is_restrict(context.debug.node(reference)["type"]))


def _ordering(statement: Statement) -> dict[str, Any]:
    scope = "".join(word for word in statement.words if word.startswith("syncscope"))
    return {
        "order": next(_ORDERS[word] for word in statement.words if word in _ORDERS),
        "scope": "group"
        if "block" in scope or "workgroup" in scope
        else "warp"
        if "subgroup" in scope
        else "device",
    }


def _atomic(context: Context, statement: Statement, kind: ir.Type | None, *fields: Any) -> ir.Operand:
    if kind is None:
        raise Refusal("an atomic operation on more than 64 bits is not supported")
    return context.builder.define(kind, ir.Atomic, *fields, **_ordering(statement))


def _load(context: Context, statement: Statement) -> Sequence[ir.Operand]:
    pointer, shape = context.scalar(statement.arguments[0]), statement.shape
    subscripts.check(context, statement.arguments[0])
    if "atomic" in statement.words:
        return (_atomic(context, statement, shape.scalar, "load", pointer),)
    if reference := undefined_variable(context, pointer):
        variable = context.storage.variable(reference, statement.attachments.get("!dbg"))
        return [ir.Undefined(kind, variable) for kind in shape.types]
    wanted = context.components.get(id(statement))
    volatile, read_only = "volatile" in statement.words, READ_ONLY in statement.attachments
    return load(
        context,
        pointer,
        shape.leaves,
        statement.align,
        volatile,
        wanted,
        read_only,
        _through(context, statement),
    )


def _store(context: Context, statement: Statement) -> Sequence[ir.Operand]:
    values, (pointer,) = map(context.operands, statement.arguments)
    shape = statement.arguments[0].shape
    subscripts.check(context, statement.arguments[1])
    if "atomic" in statement.words:
        _atomic(context, statement, shape.scalar, "store", pointer, values[0])
        return ()
    runs = list(_runs(shape.leaves, context.components.get(id(statement))))
    for run in runs:
        units, offset = _units(shape.types[run.start : run.stop]), shape.leaves[run.start][0]
        context.builder.emit(
            ir.Store(
                context.recast(values[run.start : run.stop], units),
                context.advance(pointer, offset),
                _alignment(statement.align, offset, units),
                "volatile" in statement.words,
                partial_copy=len(runs) > 1 and shape.kind != "vector",
                through=_through(context, statement),
            )
        )
    return ()


def _read_modify_write(context: Context, statement: Statement) -> Sequence[ir.Operand]:
    pointer, value = map(context.scalar, statement.arguments)
    name = next(word for word in statement.words if word != "volatile")
    if name == "fsub":
        name, value = "fadd", context.builder.op("fneg", value)
    if name not in _OPERATIONS:
        raise Refusal(f"the atomic operation '{name}' is not supported")
    return (
        _atomic(context, statement, statement.arguments[1].shape.scalar, _OPERATIONS[name], pointer, value),
    )


def _compare_exchange(context: Context, statement: Statement) -> Sequence[ir.Operand]:
    pointer, expected, value = map(context.scalar, statement.arguments)
    kind = statement.arguments[1].shape.scalar
    old = _atomic(context, statement, kind, "compare_exchange", pointer, value, expected)
    return old, context.builder.op("eq", old, expected)


def _fence(context: Context, statement: Statement) -> Sequence[ir.Operand]:
    context.builder.emit(ir.Fence(**_ordering(statement)))
    return ()


HANDLERS: dict[str, Handler] = {
    "alloca": _alloca,
    "getelementptr": _element_pointer,
    "load": _load,
    "store": _store,
    "atomicrmw": _read_modify_write,
    "cmpxchg": _compare_exchange,
    "fence": _fence,
}
