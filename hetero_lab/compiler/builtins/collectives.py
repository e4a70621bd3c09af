"""OpenCL's work-group and sub-group functions. A sub-group is a warp."""

import math

from hetero_lab import ir
from hetero_lab.compiler.builtins.call import Call, builtin
from hetero_lab.compiler.builtins.conversions import limits
from hetero_lab.compiler.builtins.workitems import linear, local_sizes, sub_group_size
from hetero_lab.ir import Operand, Type
from hetero_lab.ir.builder import Operands, constant


def _names(*endings: str) -> list[str]:
    return [f"{scope}_group_{ending}" for scope in ("work", "sub") for ending in endings]


def _collective(
    call: Call, kind: str, value: Operand, argument: Operand | None, combine: str | None
) -> Operand:
    scope = "warp" if call.name.startswith("sub") else "group"
    return call.builder.define(value.type, ir.Collective, kind, scope, value, argument, combine)


def _shuffle(call: Call, source: Operand) -> Operands:
    return tuple(_collective(call, "shuffle", value, source, None) for value in call.arguments[0])


@builtin(_names("all", "any"))
def _vote(call: Call) -> Operand:
    b = call.builder
    vote = b.resize(b.op("ne", call.scalars[0], 0), Type.I32)
    return _collective(call, "reduce", vote, None, "and" if call.name.endswith("all") else "or")


@builtin(
    _names(
        *(
            f"{kind}_{name}"
            for kind in ("reduce", "scan_inclusive", "scan_exclusive")
            for name in ("add", "min", "max")
        )
    )
)
def _reduce_or_scan(call: Call) -> Operand:
    *_, kind, name = call.name.split("_")
    (value,) = call.scalars
    least, greatest = (-math.inf, math.inf) if value.type.is_float else limits(value.type, call.signed())
    identity = constant({"add": 0, "min": greatest, "max": least}[name], value.type)
    prefix = "f" if value.type.is_float else "" if name == "add" else "s" if call.signed() else "u"
    return _collective(call, kind, value, identity if kind == "exclusive" else None, prefix + name)


def _source(call: Call, name: str, ids: list[Operand], sizes: list[Operand]) -> Operand:
    """The linear id that a broadcast reads from, once it is known to be one work-item of the group."""
    b = call.builder
    inside = b.combine("and", [b.op("ult", index, size) for index, size in zip(ids, sizes, strict=False)])
    b.check(
        inside,
        "invalid-argument",
        f"{name} from a work-item that does not exist",
        f"asks for the value of work-item ({', '.join('{}' for _ in ids)})",
        "The id counts from 0 within the group: it is not a global id.",
        tuple(ids),
    )
    source = b.resize(b.select(inside, linear(b, ids, sizes), 0), Type.I32)
    if not isinstance(source, ir.Constant):
        first = _collective(call, "shuffle", source, constant(0, Type.I32), None)
        b.check(
            b.op("or", b.op("eq", source, first), b.op("xor", inside, 1)),
            "invalid-argument",
            f"{name} from several work-items at once",
            "asks for the value of work-item {}, but the group's first work-item asks for that of {}",
            "Every work-item must pass the same id.",
            (source, first),
        )
    return source


@builtin(_names("broadcast"))
def _broadcast(call: Call) -> Operands:
    ids = list(call.scalars[1:])
    sizes = [sub_group_size(call)] if call.name.startswith("sub") else local_sizes(call.builder, ids[0].type)
    return _shuffle(call, _source(call, call.name, ids, sizes))


@builtin(_names("broadcast_source"))
def _source_for_sycl(call: Call) -> Operand:
    """SYCL's header moves the value itself, since that may be of any type."""
    index, size = call.scalars
    return _source(call, "group_broadcast", [index], [size])


@builtin("sub_group_shuffle sub_group_shuffle_xor sub_group_shuffle_up sub_group_shuffle_down")
def _sub_group_shuffle(call: Call) -> Operands:
    b, source = call.builder, call.scalars[1]
    if operation := {"xor": "xor", "up": "sub", "down": "add"}.get(call.name.rpartition("_")[2]):
        source = b.op(operation, b.define(Type.I32, ir.Query, "lane"), source)
    # Scans ask for lanes past the end and then ignore the answer, which is undefined but not an error.
    inside = b.op("ult", source, sub_group_size(call))
    values = _shuffle(call, b.select(inside, source, b.define(Type.I32, ir.Query, "lane")))
    return tuple(b.select(inside, value, ir.Undefined(value.type)) for value in values)
