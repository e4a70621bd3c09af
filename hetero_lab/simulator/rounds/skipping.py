"""Rewrites a loop so that only some of its rounds run."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace

from hetero_lab import ir
from hetero_lab.ir.builder import constant
from hetero_lab.ir.tidy import unused_ids
from hetero_lab.simulator.rounds.control import Skeleton

_COUNT = ir.Type.I64


@dataclass(frozen=True)
class Spacing:
    """The first `burst` rounds of every `period` run, and so does the one that leaves the loop."""

    burst: int
    period: int


@dataclass(frozen=True)
class Shortened:
    kernel: ir.Kernel
    """Its blocks keep their indices, and two for each loop follow them."""
    original: ir.Kernel
    skips: tuple[tuple[Skeleton, int], ...]
    """Each loop, with the block that runs once for each round that is skipped."""

    def weights(self, runs: Callable[[int], int]) -> list[float]:
        """For each block, what its count must be multiplied by to stand for all the rounds."""
        added = len(self.kernel.blocks) - len(self.original.blocks)
        weights = [1.0] * len(self.original.blocks) + [0.0] * added
        for skeleton, skip in self.skips:
            loop, skipped = skeleton.loop, runs(skip)
            for index in loop.blocks if skipped else ():
                weights[index] *= 1 + skipped / runs(loop.header if index == loop.header else skeleton.latch)
        return weights


def _retargeted(end: ir.Terminator, old: int, new: int) -> ir.Terminator:
    if isinstance(end, ir.Branch):
        return replace(end, if_true=new) if end.if_true == old else replace(end, if_false=new)
    return ir.Jump(new, at=end.at)


def _add_skipping(blocks: list[ir.Block], skeleton: Skeleton, spacing: Spacing, ids: Iterator[int]) -> None:
    """Between a loop's latch and its header goes a small loop, which passes over the other rounds."""
    header, latch, turn, skip = skeleton.loop.header, skeleton.latch, len(blocks), len(blocks) + 1
    copies: dict[ir.Operand, ir.Operand] = {}
    body: list[ir.Instruction] = []

    def copy(value: ir.Value) -> ir.Value:
        copies[value] = fresh = ir.Value(next(ids), value.type)
        return fresh

    def now(operand: ir.Operand) -> ir.Operand:
        return copies.get(operand, operand)

    def op(name: str, kind: ir.Type, *operands: ir.Operand) -> ir.Value:
        body.append(ir.Op(result := ir.Value(next(ids), kind), name, operands))
        return result

    held = [copy(phi.result) for phi in skeleton.counters]
    for i in skeleton.arithmetic:
        if isinstance(i, ir.Op):
            i = replace(i, operands=tuple(map(now, i.operands)), checked=False)
        elif isinstance(i, ir.Offset):
            i = replace(i, base=now(i.base), index=now(i.index))
        body.append(replace(i, result=copy(i.result), at=None))
    last, before = ir.Value(next(ids), _COUNT), ir.Value(next(ids), _COUNT)
    # The place within the period is counted on, since a remainder would cost more than all the rest.
    onwards = op("add", _COUNT, before, constant(1, _COUNT))
    wraps = op("eq", ir.Type.I1, onwards, constant(spacing.period, _COUNT))
    place = op("select", _COUNT, wraps, constant(0, _COUNT), onwards)
    runs = op("ult", ir.Type.I1, place, constant(spacing.burst, _COUNT))
    for condition, leaves in skeleton.exits:
        runs = op("or", ir.Type.I1, runs, op("eq", ir.Type.I1, now(condition), constant(leaves, ir.Type.I1)))

    phis = [ir.Phi(before, {latch: last, skip: place})]
    for phi, value in zip(skeleton.counters, held, strict=True):
        phis.append(ir.Phi(value, {latch: phi.incoming[latch], skip: now(phi.incoming[latch])}))
    blocks += ir.Block(phis, body, ir.Branch(runs, header, skip)), ir.Block(end=ir.Jump(turn))
    blocks[latch] = replace(blocks[latch], end=_retargeted(blocks[latch].end, header, turn))

    entries = [index for index in blocks[header].phis[0].incoming if index != latch]
    phis = [ir.Phi(last, {**dict.fromkeys(entries, constant(0, _COUNT)), turn: place})]
    for phi in blocks[header].phis:
        incoming = {index: phi.incoming[index] for index in entries}
        phis.append(replace(phi, incoming={**incoming, turn: copies.get(phi.result, phi.incoming[latch])}))
    blocks[header] = replace(blocks[header], phis=phis)


def shortened(kernel: ir.Kernel, spacings: Iterable[tuple[Skeleton, Spacing]]) -> Shortened:
    blocks, skips = list(kernel.blocks), []
    ids = unused_ids(kernel)
    for skeleton, spacing in spacings:
        _add_skipping(blocks, skeleton, spacing, ids)
        skips.append((skeleton, len(blocks) - 1))
    return Shortened(replace(kernel, blocks=tuple(blocks)), kernel, tuple(skips))
