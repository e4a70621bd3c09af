"""OpenCL's and SYCL's asynchronous copies.

The work-items share out the copy at the call, and the wait is a barrier, so that touching either side in
between is an ordinary race. An event is one bit of a hidden private word that lists the copies under way.
"""

from hetero_lab import ir
from hetero_lab.compiler.builtins.call import Call, Unsupported, builtin
from hetero_lab.compiler.builtins.workitems import group_size, local_linear_id
from hetero_lab.core.types import Scalar
from hetero_lab.ir import Operand, Type
from hetero_lab.ir.builder import INTEGERS, Builder, Operands, constant

_BITS = {
    "c": 8,
    "a": 8,
    "h": 8,
    "s": 16,
    "t": 16,
    "Dh": 16,
    "i": 32,
    "j": 32,
    "f": 32,
    "l": 64,
    "m": 64,
    "d": 64,
}
_PENDING = ir.Allocation("copies under way", "private", Scalar("ulong", "uint64"), 8, 8)
_LARGEST_ELEMENT = 128
_IN_SYCL = {
    "__hl_copy_in": "async_work_group_copy",
    "__hl_copy_out": "async_work_group_copy",
    "__hl_copy_wait": "wait_for",
    "__hl_matrix_mad": "matrix_mad_16x16",
}
_ZERO = constant(0, Type.I64)


def _pending(b: Builder) -> ir.Address:
    if _PENDING not in b.allocations:
        b.allocations.append(_PENDING)
        b.blocks[0].body.insert(0, ir.Store((_ZERO,), ir.Address(len(b.allocations) - 1), 8, at=b.at))
    return ir.Address(b.allocations.index(_PENDING))


def require_uniform(call: Call, values: Operands) -> None:
    """The exchange also finds a call that only some of the work-items reach."""
    b = call.builder
    agreements = []
    for value in values:
        bits = b.convert("bitcast", value, Type.I64) if value.type is Type.PTR else value
        first = b.define(bits.type, ir.Collective, "shuffle", "group", bits, constant(0, Type.I32))
        agreements.append(b.op("eq", bits, first))
    b.check(
        b.combine("and", agreements),
        "barrier-divergence",
        f"{_IN_SYCL.get(call.name, call.name)} with arguments that differ between work-items",
        "passes other arguments than the group's first work-item",
        "The whole group makes one call together. Work out its arguments from the group's id, not from an id"
        " of the work-item.",
    )


@builtin("async_work_group_copy async_work_group_strided_copy")
def _copy(call: Call) -> Operand:
    target, source, count, *stride, event = call.scalars
    code, width = call.parameters[0]
    kind, width = INTEGERS[_BITS[code]], 4 if width == 3 else width
    to_local = "PU3AS3" in call.symbol.partition("PU3AS1")[0]
    call.builder.emit(ir.Mark("begin"))
    require_uniform(call, call.scalars)
    return _start(call, target, source, count, stride, event, kind, width, to_local)


@builtin("__hl_copy_in __hl_copy_out")
def _copy_for_sycl(call: Call) -> Operand:
    target, source, count, stride, size, align = call.scalars
    assert isinstance(size, ir.Constant)
    assert isinstance(align, ir.Constant)
    if size.bits > _LARGEST_ELEMENT or size.bits & (size.bits - 1) or align.bits < min(size.bits, 64):
        raise Unsupported("async_work_group_copy copies numbers or vectors, and no structs")
    kind = INTEGERS[8 * min(size.bits, 8)]
    strides = [stride] * (stride != constant(1, Type.I64))
    call.builder.emit(ir.Mark("begin"))
    require_uniform(call, (target, source, count, *strides))
    event, width = ir.Constant(0, Type.PTR), size.bits // kind.size
    return _start(call, target, source, count, strides, event, kind, width, call.name == "__hl_copy_in")


def _start(
    call: Call,
    target: Operand,
    source: Operand,
    count: Operand,
    stride: list[Operand],
    event: Operand,
    kind: Type,
    width: int,
    to_local: bool,
) -> Operand:
    """An element is `width` values of `kind`. `stride` is empty for a contiguous copy."""
    b, size = call.builder, kind.size * width

    def move(index: Operand) -> Operands:
        in_global = b.combine("mul", [index, *stride])
        read, written = (in_global, index) if to_local else (index, in_global)
        b.store(
            b.offset(target, written, size), b.load(b.offset(source, read, size), kind, width, size), size
        )
        return ()

    # If each work-item copied the element with its own id, the usual early read would not be a race.
    items = group_size(b, Type.I64)
    start = b.op("urem", b.op("add", local_linear_id(b, Type.I64), b.op("lshr", items, 1)), items)
    b.loop(start, count, items, move)

    (pending,) = b.load(_pending(b), Type.I64)
    lowest_clear = b.op("and", b.op("xor", pending, -1), b.op("add", pending, 1))
    fresh = b.select(b.op("eq", lowest_clear, 0), 1, lowest_clear)
    given = b.convert("bitcast", event, Type.I64)
    bit = b.select(b.op("eq", given, 0), fresh, given)
    b.store(_pending(b), [b.op("or", pending, bit)])
    one = constant(1, Type.I64)
    strides = (one, *(stride or [one]))[:: 1 if to_local else -1]
    b.emit(ir.Mark("copy", (target, strides[0], source, strides[1], count, constant(size, Type.I64), bit)))
    return b.convert("bitcast", bit, call.result[0])


@builtin("wait_group_events __hl_copy_wait")
def _wait(call: Call) -> None:
    b = call.builder
    count, events = call.scalars
    b.emit(ir.Mark("begin"))
    (pending,) = b.load(_pending(b), Type.I64)

    def gather(index: Operand, awaited: Operand) -> Operands:
        (event,) = b.load(b.offset(events, index, 8), Type.I64)
        b.check(
            b.op("ne", b.op("and", event, pending), 0),
            "invalid-argument",
            "wait for an event that no copy is using",
            "waits for event {} of its list",
            "Pass what async_work_group_copy returned, and wait for it only once.",
            (index,),
            severity="warning",
        )
        return (b.op("or", awaited, event),)

    (awaited,) = b.loop(constant(0, count.type), count, 1, gather, _ZERO)
    b.emit(ir.Barrier("group", constant(ir.LOCAL_FENCE | ir.GLOBAL_FENCE, Type.I32)))
    require_uniform(call, (awaited,))
    b.store(_pending(b), [b.op("and", pending, b.op("xor", awaited, -1))])
    b.emit(ir.Mark("wait", (awaited,)))


@builtin("prefetch")
def _prefetch(call: Call) -> None:
    """A hint, which changes no result and cannot be out of bounds."""


def require_copies_finished(b: Builder) -> None:
    """Adds a check wherever a kernel that copies ends."""
    if _PENDING not in b.allocations:
        return
    copy_at = next(
        store.at for store in b.blocks[0].body if isinstance(store, ir.Store) and store.address == _pending(b)
    )
    for index, block in enumerate(b.blocks):
        if isinstance(block.end, ir.Return):
            b.current, b.at = index, copy_at
            b.check(
                b.op("eq", b.load(_pending(b), Type.I64)[0], 0),
                "unfinished-copy",
                "asynchronous copy that is never waited for",
                "ends while a copy is still under way",
                "Wait for the event of every copy before the kernel ends.",
            )
