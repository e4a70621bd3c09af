"""Signed overflows and oversized shifts whose result is used."""

import re
from collections import defaultdict
from collections.abc import Iterator

from hetero_lab import ir
from hetero_lab.analysis.findings.scene import Scene
from hetero_lab.core.findings import Evidence, Finding, pinned
from hetero_lab.ir.tidy import operands_of, results_of
from hetero_lab.simulator import EngineFault

_SIGNS = {
    "add": "+",
    "sub": "-",
    "mul": "*",
    "sdiv": "/",
    "srem": "%",
    "shl": "<<",
    "lshr": ">>",
    "ashr": ">>",
}
_USES = {
    "address": "indexes with the result",
    "branch": "branches on the result",
    "atomic": "makes an atomic update with the result",
    "output": "stores the result",
    "print": "prints the result",
}
"""The most telling first."""
_MIXING = ("and", "xor", "lshr", "urem", "srem", "trunc")
"""What a hash goes through on its way to an index."""
_LEFT = re.compile(r"(?<![\w.>])\w[\w.]*\s*$")
_RIGHT = re.compile(r"(\s*)([\w.]+)(?![\w.(\[]|->|::|<)")


def _operation(scene: Scene, fault: EngineFault) -> ir.Op:
    op = scene.instruction(fault.other_site)
    assert isinstance(op, ir.Op)
    return op


def _signed(value: int, kind: ir.Type) -> int:
    half = 1 << kind.bits - 1
    return (value + half) % (2 * half) - half


def _use(scene: Scene, fault: EngineFault) -> Evidence:
    row = scene.did(fault, _USES[fault.reason])
    if fault.reason != "output" or fault.site is None:
        return row
    return pinned(row, region=scene.outcome.profile.sites[fault.site].regions[0])


def _spoils_index(scene: Scene, fault: EngineFault) -> bool:
    """Whether it is divided on its way to an index, which no wrapping undoes, and not mixed as a hash is."""
    if fault.reason != "address":
        return False
    users = defaultdict(list)
    for made in scene.control.sources([scene.access(fault.site).address]):
        for operand in operands_of(made):
            users[operand].append(made)
    names, pending = set(), [_operation(scene, fault).result]
    while pending:
        for user in users.pop(pending.pop(), ()):
            names.add(getattr(user, "name", ""))
            pending += results_of(user)
    return "sdiv" in names and names.isdisjoint(_MIXING)


def _widening(scene: Scene, fault: EngineFault, wide: str) -> str:
    at, sign = scene.at(fault.other_site), _SIGNS[_operation(scene, fault).name]
    line = scene.kernel.listing.text_at(at)
    before, rest = line[: max(at.column - 1, 0)], line[max(at.column - 1, 0) :]
    if rest.startswith((f"{sign}=", sign * 2)):
        return f"Declare the variable that it updates as {wide}."
    keep = f"and keep the result in a {wide} for as long as it is that large."
    left, right = _LEFT.search(before), _RIGHT.match(rest, 1)
    if rest.startswith(sign) and left and right:
        return f"Work in 64 bits: write `{left[0]}{sign}{right[1]}({wide}){right[2]}`, {keep}"
    if rest.startswith(sign):
        return f"Work in 64 bits: put ({wide}) in front of the operand after that {sign}, {keep}"
    return f"Work in 64 bits: cast an operand to {wide} before the operation, {keep}"


def _overflow(scene: Scene, fault: EngineFault) -> tuple[str, str]:
    """What was computed, and the advice."""
    op = _operation(scene, fault)
    kind, sign = op.result.type, _SIGNS[op.name]
    x, y = (_signed(value, kind) for value in fault.values[:2])
    exact = {"add": x + y, "sub": x - y, "mul": x * y}.get(op.name, -x)
    text = f"negates {y}" if op.name == "sub" and not x else f"computes {x} {sign} {y}"
    wide = scene.say.long
    name = "an int" if kind is ir.Type.I32 else f"a {wide}"
    advice = f"The {'quotient' if op.name == 'srem' else 'result'}, {exact:,}, does not fit in {name}. "
    if op.name != "srem":
        advice += (
            f"Here it wraps to {_signed(exact, kind):,}, but a compiler may assume that this never happens. "
        )
    unsigned = "unsigned int" if kind is ir.Type.I32 else f"unsigned {wide}"
    for operand, value in zip(op.operands, (x, y), strict=True):
        # Widening what a shift has already made negative would only hide the fault.
        if value < 0 and getattr(scene.control.flow.definition(operand), "name", "") == "shl":
            return text, f"{advice}{value:,} comes from a left shift. To work with bits, shift an {unsigned}."
    if kind is ir.Type.I32:
        advice += _widening(scene, fault, wide)
    else:
        advice += "No integer type is wider: keep the numbers smaller, or use double."
    if op.name in ("add", "sub", "mul") and x and not _spoils_index(scene, fault):
        advice += f" If it is meant to wrap, as in a hash, use {unsigned}."
    return text, advice


def _shift(scene: Scene, fault: EngineFault) -> tuple[str, str]:
    op = _operation(scene, fault)
    bits, count = op.result.type.bits, _signed(fault.values[1], op.result.type)
    value = _signed(fault.values[0], op.result.type) if op.name == "ashr" else fault.values[0] % (1 << bits)
    advice = (
        f"The count must be from 0 to {bits - 1} for a number of {bits} bits. NVIDIA's cards shift "
        "everything out, other devices use only the count's low bits, and a compiler may do either. "
    )
    if count < 0:
        advice += "A negative count does not shift the other way: test its sign first."
    elif count < 64:
        advice += "Test the count first, or cast the left operand to unsigned long long."
    else:
        advice += "Test the count first."
    return f"computes {value} {_SIGNS[op.name]} {count}", advice


def undefined_results(scene: Scene) -> Iterator[Finding]:
    """A warning, since wrapping is often what was meant. One that leads to an error becomes an error too."""

    def place(fault: EngineFault) -> object:
        return scene.line(fault.other_site), _operation(scene, fault).name in ir.SHIFTS

    for same in scene.places(scene.faults("arithmetic"), place):
        fault = min(same, key=lambda it: (not _spoils_index(scene, it), list(_USES).index(it.reason)))
        shifts = _operation(scene, fault).name in ir.SHIFTS
        text, advice = (_shift if shifts else _overflow)(scene, fault)
        yield Finding(
            "invalid-shift" if shifts else "overflow",
            "error" if not shifts and _spoils_index(scene, fault) else "warning",
            "shift count out of range" if shifts else "signed integer overflow",
            scene.at(fault.other_site),
            (_use(scene, fault), scene.other_did(fault, text)),
            advice,
            sum(it.count for it in same if it.reason == fault.reason),
        )
