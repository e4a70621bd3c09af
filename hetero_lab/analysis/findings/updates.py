"""Stores that depend on what their cell held, and the atomic that does the same in one step."""

from hetero_lab import ir
from hetero_lab.analysis.findings.scene import Scene
from hetero_lab.simulator import EngineFault

_CONVERSIONS = ("trunc", "sext", "zext", "fconvert")
_OPERATIONS = {
    **dict.fromkeys(("add", "sub", "fadd", "fsub", "fma"), "add"),
    **{kind + end: end for kind in "suf" for end in ("min", "max")},
    **{name: name for name in ("and", "or", "xor")},
}


def _old_values(scene: Scene, store: EngineFault, operands: list[ir.Operand]) -> list[ir.Instruction]:
    """The reads of a store's own cell, among those that some operands are computed from."""
    address = scene.indices.sum_of(scene.access(store.site).address)
    sources = set(map(id, scene.control.sources(operands)))
    sites = enumerate(scene.outcome.profile.sites)
    # A race from another schedule may be on a line that this run never came to, and whose arrays are unknown.
    loads = (
        index
        for index, site in sites
        if site.kind == "load" and (store.region in site.regions or not site.regions)
    )
    return [
        scene.access(load)
        for load in loads
        if id(scene.instruction(load)) in sources
        and (
            scene.line(load) == scene.line(store.site)
            or scene.indices.sum_of(scene.access(load).address) == address
        )
    ]


def is_update(scene: Scene, store: EngineFault) -> bool:
    return bool(_old_values(scene, store, list(scene.stored(store.site))))


def _made(scene: Scene, operand: ir.Operand) -> ir.Instruction | None:
    made = scene.control.flow.definition(operand)
    while isinstance(made, ir.Op) and made.name in _CONVERSIONS:
        made = scene.control.flow.definition(made.operands[0])
    return made


def _operation(scene: Scene, store: EngineFault) -> str | None:
    """What combines the old value with the rest. None where no one atomic does, as in `2 * old + x`."""
    value = scene.stored(store.site)[0]
    old, names = set(map(id, _old_values(scene, store, [value]))), set[str | None]()
    while id(made := _made(scene, value)) not in old:
        if not isinstance(made, ir.Op):
            return None
        holding = [n for n, operand in enumerate(made.operands) if _old_values(scene, store, [operand])]
        if len(holding) != 1 or holding[0] != {"sub": 0, "fsub": 0, "fma": 2}.get(made.name, holding[0]):
            return None
        names.add(_OPERATIONS.get(made.name))
        value = made.operands[holding[0]]
    return names.pop() if len(names) == 1 else None


def _atomic(scene: Scene, store: EngineFault, operation: str | None) -> str:
    kind, atomics = scene.stored(store.site)[0].type, scene.language.atomics
    narrow = kind.size < 4 and not (kind.is_float and atomics.adds_halves and operation == "add")
    exists = operation in atomics.float_operations if kind.is_float else atomics.wide or kind.size <= 4
    text = f"an atomic, which here is a loop around a compare-and-swap ({atomics.swap})"
    if operation and exists:
        text = f"an atomic such as {atomics.update.format(operation=operation, Operation=operation.title())}"
    return f"an array of a wider type, with {text}" if narrow else text


def atomic_for(scene: Scene, store: EngineFault) -> str:
    return _atomic(scene, store, _operation(scene, store))


def tested_first(scene: Scene, store: EngineFault) -> str | None:
    """The remedy for `if (v > *best) *best = v`, or for taking a slot that looked free."""
    for branch, way in scene.control.tests_before(scene.point(store.site)[0]):
        if not (old := _old_values(scene, store, [branch.condition])):
            continue
        comparison, operation = scene.control.flow.definition(branch.condition), None
        if isinstance(comparison, ir.Op) and comparison.name[-2:] in ("lt", "le"):
            sides = comparison.operands if way else comparison.operands[::-1]
            small, large, new = (_made(scene, each) for each in (*sides, scene.stored(store.site)[0]))
            for name, held, other in (("max", small, large), ("min", large, small)):
                if held is old[0] and _same_value(scene, other, new):
                    operation = name
        return (
            f"Both can pass the test on {branch.at} before either writes. Make the test and the write one "
            f"step: use {_atomic(scene, store, operation)}."
        )
    return None


def _same_value(scene: Scene, one: ir.Instruction | None, other: ir.Instruction | None) -> bool:
    if not isinstance(one, ir.Load) or not isinstance(other, ir.Load):
        return one is not None and one is other
    arrays = [
        {
            region
            for n, site in enumerate(scene.outcome.profile.sites)
            if scene.instruction(n) is load
            for region in site.regions
        }
        for load in (one, other)
    ]
    return arrays[0] == arrays[1] and scene.indices.sum_of(one.address) == scene.indices.sum_of(other.address)
