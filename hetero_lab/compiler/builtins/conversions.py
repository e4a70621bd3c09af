"""OpenCL's convert_ functions, and vload and vstore."""

from itertools import product

from hetero_lab import ir
from hetero_lab.compiler.builtins.call import Call, builtin, componentwise
from hetero_lab.ir import Operand, Type
from hetero_lab.ir.builder import Builder, Operands

_WIDTHS = ("", "2", "3", "4", "8", "16")
_TYPES = ("char", "uchar", "short", "ushort", "int", "uint", "long", "ulong", "half", "float", "double")
_ROUNDINGS: dict[str, ir.Rounding] = {"_rte": "nearest", "_rtz": "zero", "_rtp": "up", "_rtn": "down"}
_TO_WHOLE = {"nearest": "rint", "up": "ceil", "down": "floor"}


def _names(*parts: tuple[str, ...]) -> list[str]:
    return ["".join(choice) for choice in product(*parts)]


def limits(kind: Type, signed: bool) -> tuple[int, int]:
    least = -(1 << (kind.bits - 1)) if signed else 0
    return least, least + (1 << kind.bits) - 1


def saturate(b: Builder, x: Operand, signed: bool, kind: Type, to_signed: bool) -> Operand:
    """The integer of another type that is nearest to `x`."""
    (least, greatest), (low, high) = limits(x.type, signed), limits(kind, to_signed)
    if least < low:
        x = b.op("smax", x, low)
    if greatest > high:
        x = b.op("smin" if signed else "umin", x, high)
    return b.resize(x, kind, signed)


@componentwise(_names(("convert_",), _TYPES, _WIDTHS, ("", "_sat"), ("", *_ROUNDINGS)))
def _convert(call: Call, x: Operand) -> Operand:
    b, kind = call.builder, call.result[0]
    rounding = _ROUNDINGS.get(call.name[-4:], "nearest" if kind.is_float else "zero")
    to_signed = not call.name.startswith("convert_u")
    if kind.is_float:
        name = "fconvert" if x.type.is_float else "sitofp" if call.signed() else "uitofp"
        return b.convert(name, x, kind, rounding)
    if x.type.is_float:
        whole = b.op(_TO_WHOLE[rounding], x) if rounding in _TO_WHOLE else x
        return b.convert("fptosi" if to_signed else "fptoui", whole, kind)
    if "_sat" in call.name:
        return saturate(b, x, call.signed(), kind, to_signed)
    return b.resize(x, kind, call.signed())


def _place(call: Call, stored: Type, count: int) -> tuple[Operand, int]:
    """The address and its alignment. Only vloada and vstorea promise more than that of one component."""
    (index,), (base,) = call.arguments[-2:]
    aligned = "a_half" in call.name
    step = stored.size * (4 if aligned and count == 3 else count)
    return call.builder.offset(base, index, step), step if aligned else stored.size


@builtin(_names(("vload", "vload_half", "vloada_half"), _WIDTHS))
def _vload(call: Call) -> Operands:
    b, kind, count = call.builder, call.result[0], len(call.result)
    stored = Type.F16 if "half" in call.name else kind
    address, align = _place(call, stored, count)
    return tuple(b.convert("fconvert", x, kind) for x in b.load(address, stored, count, align))


@builtin(_names(("vstore",), _WIDTHS) + _names(("vstore_half", "vstorea_half"), _WIDTHS, ("", *_ROUNDINGS)))
def _vstore(call: Call) -> None:
    b, values = call.builder, call.arguments[0]
    stored = Type.F16 if "half" in call.name else values[0].type
    address, align = _place(call, stored, len(values))
    rounding = _ROUNDINGS.get(call.name[-4:], "nearest")
    b.store(address, [b.convert("fconvert", x, stored, rounding) for x in values], align)
