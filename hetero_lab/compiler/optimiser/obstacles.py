"""Why an access stays. A reason is given only if LLVM, told to ignore it, does remove or move the access."""

from __future__ import annotations

from collections.abc import Iterator

from hetero_lab import ir
from hetero_lab.compiler.optimiser.fates import FateFinder, Survey
from hetero_lab.compiler.optimiser.running import through_llvm
from hetero_lab.core.fates import Obstacle, ObstacleKind
from hetero_lab.ir.flow import successors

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


def _between(survey: Survey, number: int, others: list[int]) -> list[ir.Instruction]:
    """What can run between an access and the one that could replace it, or else in its loop."""
    home, graph, blocks = survey.addresses.home, survey.addresses.graph, survey.addresses.kernel.blocks
    if not others:
        return [step for step in survey.steps if home[id(step)] in survey.loops(number)[-1].blocks]
    first, last = sorted(survey.rank[id(survey.accesses[it])] for it in (number, others[0]))
    after, before = {home[id(survey.steps[first])]}, {home[id(survey.steps[last])]}
    for index in graph.order:
        if not after.isdisjoint(graph.before[index]):
            after.add(index)
    for index in reversed(graph.order):
        if not before.isdisjoint(successors(blocks[index])):
            before.add(index)
    return [step for step in survey.steps[first + 1 : last] if home[id(step)] in after & before]


def _blame(survey: Survey, number: int, kind: ObstacleKind, others: list[int]) -> Obstacle | None:
    access, addresses = survey.accesses[number], survey.addresses
    if kind == "volatile":
        return Obstacle(kind) if getattr(access, "volatile", False) else None
    for step in _between(survey, number, others):
        if kind in _IN_THE_WAY:
            if isinstance(step, _IN_THE_WAY[kind]):
                return Obstacle(kind, step.at)
        elif isinstance(step, ir.Load | ir.Store | ir.Atomic) and addresses.may_alias(access, step):
            own, other = addresses.base(access.address), addresses.base(step.address)
            reads = isinstance(access, ir.Load) and isinstance(step, ir.Load)
            if isinstance(own, ir.Input) and isinstance(other, ir.Input) and own != other and not reads:
                parameters = addresses.kernel.signature.parameters
                return Obstacle(
                    kind, step.at, (parameters[own.parameter].name, parameters[other.parameter].name)
                )
    return None


def obstacles_in(kernel: ir.Kernel, warp_width: int) -> dict[int, Obstacle]:
    """By `ir.pieces`."""
    survey, found = Survey(kernel), dict[int, Obstacle]()
    if isinstance(made := through_llvm(kernel, warp_width), str):
        return found
    actual = FateFinder(survey, made)
    for kind in _kinds(survey):
        if isinstance(made := through_llvm(kernel, warp_width, ignored=kind), str):
            continue
        without = FateFinder(survey, made)
        for number, access in survey.accesses.items():
            if (
                number in found
                or isinstance(access, ir.Atomic)
                or without.weight(number) >= actual.weight(number)
            ):
                continue
            change, others = without.verdict(number)
            saved = change in ("repeated", "forwarded", "overwritten", "hoisted", "deferred")
            if saved and (obstacle := _blame(survey, number, kind, others)):
                found[number] = obstacle
    return found
