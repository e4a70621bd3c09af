"""Finds a kernel's loops, and an order of its blocks in which lanes that split join again soonest.

A warp runs its earliest block that has lanes ready. So every edge must lead forwards, except the one that
closes a loop, and each loop must be contiguous and end in a single latch, where its lanes gather.
"""

from __future__ import annotations

import heapq
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import reduce
from operator import and_

from hetero_lab import ir


@dataclass(eq=False)
class Loop:
    header: int
    blocks: frozenset[int]
    parent: Loop | None
    body: list[int | Loop] = field(default_factory=list)
    """In running order. The latch, which is no block of the kernel, comes after it."""


def successors(block: ir.Block) -> tuple[int, ...]:
    match block.end:
        case ir.Jump(target):
            return (target,)
        case ir.Branch(_, if_true, if_false):
            return if_true, if_false
    return ()


def _postorder(edges: dict[int, list[int]], roots: list[int], seen: set[int]) -> Iterator[int]:
    stack = [(-1, iter(roots))]
    while stack:
        node, rest = stack[-1]
        for following in rest:
            if following not in seen:
                seen.add(following)
                stack.append((following, iter(edges[following])))
                break
        else:
            stack.pop()
            if stack:
                yield node


def _components(edges: dict[int, list[int]], entry: int) -> list[list[int]]:
    """The strongly connected components, by Kosaraju's method. Each ends with the node that is entered
    first.
    """
    finished = list(_postorder(edges, [entry], set()))
    backwards: dict[int, list[int]] = {node: [] for node in finished}
    for node in finished:
        for following in edges[node]:
            backwards[following].append(node)
    seen: set[int] = set()
    return [list(_postorder(backwards, [node], seen)) for node in reversed(finished) if node not in seen]


def _in_order(components: list[list[int]], edges: dict[int, list[int]]) -> Iterator[list[int]]:
    """Sorted topologically, and otherwise as in the source."""
    owner = {node: index for index, nodes in enumerate(components) for node in nodes}
    later = [{owner[to] for node in nodes for to in edges[node]} - {i} for i, nodes in enumerate(components)]
    waits = [0] * len(components)
    for index in (index for indices in later for index in indices):
        waits[index] += 1
    ready = [(0, 0)]
    while ready:
        _, index = heapq.heappop(ready)
        yield components[index]
        for following in later[index]:
            waits[following] -= 1
            if not waits[following]:
                heapq.heappush(ready, (components[following][-1], following))


def arrange(blocks: tuple[ir.Block, ...], loop: Loop | None = None) -> list[int | Loop]:
    """The reachable blocks of a kernel or a loop, in running order. A loop that `goto` enters in the
    middle works.
    """
    inside = loop.blocks if loop else range(len(blocks))
    onwards = set(inside) - {loop.header} if loop else inside
    edges = {node: [to for to in successors(blocks[node]) if to in onwards] for node in inside}
    order: list[int | Loop] = []
    for nodes in _in_order(_components(edges, loop.header if loop else 0), edges):
        header = nodes[-1]
        if len(nodes) == 1 and header not in edges[header]:
            order.append(header)
        else:
            inner = Loop(header, frozenset(nodes), loop)
            inner.body = arrange(blocks, inner)
            order.append(inner)
    return order


def loops_in(order: list[int | Loop]) -> Iterator[Loop]:
    """Outer loops come before those inside them."""
    for entry in order:
        if isinstance(entry, Loop):
            yield entry
            yield from loops_in(entry.body)


def predecessors(blocks: Sequence[ir.Block]) -> list[list[int]]:
    before: list[list[int]] = [[] for _ in blocks]
    for index, block in enumerate(blocks):
        for following in successors(block):
            before[following].append(index)
    return before


class Graph:
    """A kernel's reachable blocks in running order, the loops around each, and which come before which."""

    def __init__(self, blocks: tuple[ir.Block, ...]) -> None:
        self.order: list[int] = []
        self.loops: list[Loop] = []
        self.around: dict[int, tuple[Loop, ...]] = {}
        """From the outermost loop inwards."""
        self._add(arrange(blocks), ())
        self.before = [[it for it in each if it in self.around] for each in predecessors(blocks)]
        self._dominators: dict[int, int] = {}
        for index in self.order:
            earlier = [self._dominators[it] for it in self.before[index] if it in self._dominators]
            self._dominators[index] = reduce(and_, earlier or [0]) | 1 << index

    def _add(self, order: list[int | Loop], around: tuple[Loop, ...]) -> None:
        for entry in order:
            if isinstance(entry, Loop):
                self.loops.append(entry)
                self._add(entry.body, (*around, entry))
            else:
                self.order.append(entry)
                self.around[entry] = around

    def dominates(self, first: int, second: int) -> bool:
        """Whether every way to `second` leads through `first`, leaving aside a `goto` into a loop."""
        return bool(self._dominators[second] >> first & 1)
