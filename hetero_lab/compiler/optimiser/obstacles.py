"""Why an access stays. A reason is given only if LLVM, told to ignore it, does remove or move the access.

The exceptions keep a store in its loop whatever else is known: an `if` around it, and `__ldg`.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from hetero_lab import ir
from hetero_lab.compiler.optimiser.addresses import Base
from hetero_lab.compiler.optimiser.fates import FateFinder, Survey, Weight
from hetero_lab.compiler.optimiser.running import through_llvm
from hetero_lab.compiler.optimiser.scopes import indices_by_array
from hetero_lab.core import types
from hetero_lab.core.fates import Obstacle, ObstacleKind

_IN_THE_WAY: dict[ObstacleKind, type] = {"barrier": ir.Barrier, "fence": ir.Fence, "atomic": ir.Atomic}


def _kinds(survey: Survey) -> Iterator[ObstacleKind]:
    """Those that the kernel has at all."""
    kernel = survey.addresses.kernel
    if any(getattr(access, "volatile", False) for access in survey.accesses.values()):
        yield "volatile"
    if any(it.value.type is ir.Type.PTR and not survey.addresses.is_restrict(it) for it in kernel.inputs):
        yield "alias"
    yield from (
        kind for kind, each in _IN_THE_WAY.items() if any(isinstance(it, each) for it in survey.steps)
    )
    if indices_by_array(survey.addresses):
        yield "index"


def _in_the_way(survey: Survey, number: int, others: list[int]) -> list[ir.Instruction]:
    """What can run between an access and the one that could replace it. Its own loop comes first."""
    loops, home = survey.loops(number), survey.addresses.home
    if others and (not loops or home[id(survey.accesses[others[0]])] in loops[-1].blocks):
        return survey.between(number, others[0])
    own = [step for step in survey.steps if home[id(step)] in loops[-1].blocks]
    return own + (survey.between(number, others[0]) if others else [])


def _name(kernel: ir.Kernel, base: Base | None) -> str:
    """Empty for a pointer that is a member of a struct, or that comes from memory."""
    if isinstance(base, ir.Input):
        parameter = kernel.signature.parameters[base.parameter]
        return parameter.name if isinstance(parameter.type, types.Pointer) else ""
    return "" if base is None else kernel.allocations[base].name


def _takes_restrict(kernel: ir.Kernel, base: Base | None) -> bool:
    kind = kernel.signature.parameters[base.parameter].type if isinstance(base, ir.Input) else None
    return isinstance(kind, types.Pointer) and not isinstance(kind, types.Accessor)


def _blame(survey: Survey, number: int, kind: ObstacleKind, others: list[int]) -> Obstacle | None:
    access, addresses = survey.accesses[number], survey.addresses
    if kind == "volatile":
        return Obstacle(kind) if getattr(access, "volatile", False) else None
    steps = _in_the_way(survey, number, others)
    if kind in _IN_THE_WAY:
        return next((Obstacle(kind, it.at) for it in steps if isinstance(it, _IN_THE_WAY[kind])), None)
    kernel, own = addresses.kernel, addresses.base(access.address)
    rivals = [(it, addresses.base(it.address)) for it in survey.rivals(number, steps)]
    if kind == "index":
        return next((Obstacle(kind, it.at) for it, base in rivals if base == own), None)
    if not (rivals := [(it, base) for it, base in rivals if base != own]):
        return None
    rival, other = rivals[0]
    names = _name(kernel, own), _name(kernel, other)
    restrictable = _takes_restrict(kernel, own) or all(_takes_restrict(kernel, base) for _, base in rivals)
    return Obstacle(kind, rival.at, names if all(names) else (), restrictable)


def _may_go(survey: Survey, number: int, kind: ObstacleKind) -> bool:
    """Whether the source has any way to save it in which such an obstacle lies. If not, LLVM is not asked."""
    access = survey.accesses[number]
    if isinstance(access, ir.Atomic):
        return False
    if survey.loops(number) and survey.is_invariant(number) and _blame(survey, number, kind, []):
        return True
    others = survey.earlier(number) if isinstance(access, ir.Load) else survey.later_stores(number)
    return any(_blame(survey, number, kind, [other]) for other in reversed(others))


def _keeps_in_its_loop(survey: Survey, number: int, weight: Weight) -> Obstacle | None:
    """For a loop's only store to one element, if it is still repeated and a variable could take its place."""
    store, loops, addresses = survey.accesses[number], survey.loops(number), survey.addresses
    if not isinstance(store, ir.Store) or store.volatile or not loops or not survey.is_invariant(number):
        return None
    graph, steps, place = addresses.graph, _in_the_way(survey, number, []), addresses.linear(store.address)
    own = addresses.base(store.address)
    if (
        (weight[0] < len(loops) and weight[1] == 1)
        or addresses.space(store.address) not in ("global", "local")
        or sum(isinstance(it, ir.Store) and addresses.linear(it.address) == place for it in steps) > 1
        or any(isinstance(it, tuple(_IN_THE_WAY.values())) for it in steps)
        or any(addresses.base(it.address) in (own, None) for it in survey.rivals(number, steps))
    ):
        return None
    latches = loops[-1].blocks.intersection(graph.before[loops[-1].header])
    if not all(graph.dominates(addresses.home[id(store)], latch) for latch in latches):
        return Obstacle("condition")
    cached = (it for it in steps if isinstance(it, ir.Load) and it.read_only)
    return next((Obstacle("read-only", it.at) for it in cached), None)


def obstacles_in(kernel: ir.Kernel, weights: Mapping[int, Weight], warp_width: int) -> dict[int, Obstacle]:
    """By `ir.pieces`. `weights` are those of the accesses that the compiled code still has."""
    survey, found = Survey(kernel), dict[int, Obstacle]()
    for kind in _kinds(survey):
        left = [number for number in weights if number not in found]
        if not any(_may_go(survey, number, kind) for number in left):
            continue
        if isinstance(made := through_llvm(kernel, warp_width, ignored=kind), str):
            continue
        without = FateFinder(survey, made)
        lighter = without.weights()
        for number in left:
            if isinstance(survey.accesses[number], ir.Atomic) or lighter.get(number, ()) >= weights[number]:
                continue
            change, others = without.verdict(number)
            saved = change in ("repeated", "forwarded", "overwritten", "hoisted", "deferred")
            if saved and (obstacle := _blame(survey, number, kind, others)):
                found[number] = obstacle
    kept = {number: _keeps_in_its_loop(survey, number, weight) for number, weight in weights.items()}
    return {number: obstacle for number, obstacle in kept.items() if obstacle} | found
