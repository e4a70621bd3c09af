"""Goes through a kernel's blocks in running order, and through an unrolled loop's once for each copy."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cache, reduce
from math import gcd
from operator import and_

from hetero_lab import ir
from hetero_lab.core import types
from hetero_lab.ir.builder import signed_value
from hetero_lab.ir.flow import Loop, arrange
from hetero_lab.simulator.dataflow import Dataflow
from hetero_lab.simulator.optimiser import recipes, tidy, unrolling
from hetero_lab.simulator.optimiser.code import Code, Cycle, Kind, Place, Step, Target
from hetero_lab.simulator.optimiser.memory import Memory
from hetero_lab.simulator.optimiser.values import Sum, Values, words_of

_BUDGET = 12_000
"""Instructions after which no loop is partly unrolled, so that a first launch is not kept waiting. Full
unrolling, which keeps arrays in registers, goes on three times as long."""
_OVERHEAD = recipes.times(recipes.SIMPLE, 3)
_SHUFFLES = {"warp": 5, "group": 10}
"""In a reduction or a scan."""


@dataclass(frozen=True)
class _Edge:
    origin: Place
    arguments: list[Sum]
    """For the target's phis."""
    certain: bool
    leaves_loop: bool = False
    """Whether the branch is a loop's test."""


class _Walk:
    def __init__(self, kernel: ir.Kernel, indexed: frozenset[int]) -> None:
        self.kernel, self.flow = kernel, Dataflow(kernel)
        self.places = [Place(0, None, 0, 1, 1)]
        self.values = Values(self.places[0])
        self.memory = Memory(kernel, self.values, indexed)
        self.known: dict[int, Sum] = {}
        self.edges: defaultdict[int, list[_Edge]] = defaultdict(list)
        self.edges[0].append(_Edge(self.places[0], [], certain=True))
        self.copies = Counter[int]()
        self.cycle: Cycle | None = None
        self.budget = _BUDGET
        self._lines = cache(kernel.listing.lines)
        self.values.roots.append(self.values.emit("compute", "start and end", _OVERHEAD))
        for given in kernel.inputs:
            kind = kernel.signature.parameters[given.parameter].type
            space = kind.space if isinstance(kind, types.Pointer) else "global"
            target = Target(space, parameter=given.parameter) if given.value.type is ir.Type.PTR else None
            self.known[given.value.id] = self.values.given(given, target=target)

    def value(self, operand: ir.Operand) -> Sum:
        match operand:
            case ir.Value():
                return self.known.get(operand.id) or self.values.given(operand)
            case ir.Constant():
                return Sum(signed_value(operand))
            case ir.Address(allocation, offset):
                target = Target(self.kernel.allocations[allocation].space, allocation)
                return self.values.given(target, target=target)._replace(constant=offset)
        return self.values.given("undefined")

    def _number(self, value: ir.Value) -> int | None:
        known = self.known.get(value.id)
        return known.constant if known and not known.terms else None

    def body(self, order: list[int | Loop], loop: Loop | None, skips_test: bool = False) -> None:
        for entry in order:
            if isinstance(entry, Loop):
                self._loop(entry)
            elif self._enter(entry):
                self._block(entry, loop, skips_test and loop is not None and entry == loop.header)

    def _new_place(self, block: int, edges: list[_Edge]) -> None:
        bit, depth = 1 << len(self.places), self.cycle.entry.depth + 1 if self.cycle else 0
        dominators = reduce(and_, (edge.origin.dominators for edge in edges)) | bit
        guarded = len(edges) == 1 and not edges[0].certain and not edges[0].leaves_loop
        self.places.append(
            Place(block, self.cycle, depth, bit, dominators, edges[0].origin if guarded else None)
        )
        self.values.place = self.places[-1]

    def _enter(self, block: int) -> bool:
        """False if no path leads there."""
        if not (edges := self.edges.pop(block, None)):
            return False
        first = edges[0]
        if len(edges) > 1 or not first.certain or first.origin.cycle is not self.cycle:
            self._new_place(block, edges)
        else:
            self.values.place = first.origin
        for index, phi in enumerate(self.kernel.blocks[block].phis):
            choices = [edge.arguments[index] for edge in edges]
            self.known[phi.result.id] = self.values.merge(choices, phi.result.type)
        return True

    def _block(self, index: int, loop: Loop | None, skips_test: bool) -> None:
        block = self.kernel.blocks[index]
        self.copies[index] += 1
        for instruction in block.body:
            if not isinstance(instruction, ir.Assign | ir.Check | ir.Mark):
                self.budget -= 1
                self.values.place.written += 1
                self._instruction(instruction)
        match block.end:
            case ir.Jump(target):
                self._edge(index, target, certain=True)
            case ir.Branch(condition, if_true, if_false):
                decision = self.value(condition)
                inside = [to for to in (if_true, if_false) if not loop or to in loop.blocks]
                if skips_test:
                    self._edge(index, inside[0], certain=True)
                elif not decision.terms:
                    self._edge(index, if_true if decision.constant else if_false, certain=True)
                else:
                    tests = len(inside) < 2
                    self._root("branch", "loop" if tests else "if", [self.values.register(decision)])
                    self._edge(index, if_true, False, tests)
                    self._edge(index, if_false, False, tests)

    def _edge(self, source: int, target: int, certain: bool, leaves_loop: bool = False) -> None:
        arguments = [self.value(phi.incoming[source]) for phi in self.kernel.blocks[target].phis]
        self.edges[target].append(_Edge(self.values.place, arguments, certain, leaves_loop))

    def _loop(self, loop: Loop) -> None:
        if not self.edges.get(loop.header):
            return
        count = unrolling.fully(self.flow, loop, self._number) if self.budget > -2 * _BUDGET else None
        if count is None:
            self._cycle(loop)
            return
        for _ in range(count + 1):
            self.body(loop.body, loop)
        self.edges.pop(loop.header, None)

    def _cycle(self, loop: Loop) -> None:
        flow, values, cells, phis = (
            self.flow,
            self.values,
            self.memory.cells,
            self.kernel.blocks[loop.header].phis,
        )
        edges, inside = self.edges.pop(loop.header), list(unrolling.instructions(flow, loop))
        copies = unrolling.partly(flow, loop, self._number) if self.budget > 0 else 1
        latches = unrolling.latches(flow, loop)
        writes = any(isinstance(i, ir.Store | ir.Atomic | ir.Barrier | ir.Fence) for i in inside)
        starts = [[edge.arguments[index] for edge in edges] for index in range(len(phis))]
        values.place = edges[0].origin
        initial = [[values.register(start) for start in choices] for choices in starts]
        carried = {cell: values.register(start) for cell, start in cells.items()} if writes else {}
        outer, self.cycle = (
            self.cycle,
            Cycle(
                entry=values.place,
                latches=latches,
                unrolled=copies,
                meets=any(isinstance(i, ir.Barrier) and i.scope != "warp" for i in inside),
                writes=writes,
            ),
        )
        self._new_place(loop.header, [_Edge(edge.origin, [], certain=True) for edge in edges])
        if writes:
            self.memory.forget()

        variables = []
        for phi, choices, inputs in zip(phis, starts, initial, strict=True):
            step = values.emit("compute", "variable", recipes.FREE, inputs, words_of(phi.result.type))
            step.target = choices[0].target
            if stride := unrolling.stride(flow, loop, phi):
                step.uniform = all(given.uniform for given in step.inputs)
                step.multiple = 1 if step.inputs else gcd(stride * copies, *(c.constant for c in choices))
            variables.append(step)
        held = {
            cell: values.emit("compute", "variable", recipes.FREE, [was], 1) for cell, was in carried.items()
        }
        cells.update({cell: Sum.of(step) for cell, step in held.items()})

        self.edges[loop.header] = [_Edge(values.place, list(map(Sum.of, variables)), certain=True)]
        for copy in range(copies):
            self.body(loop.body, loop, skips_test=copy > 0)
        for edge in self.edges.pop(loop.header, ()):
            values.place = edge.origin
            ends = [*edge.arguments, *(cells[cell] for cell in held)]
            for step, end in zip((*variables, *held.values()), ends, strict=True):
                step.inputs += tuple(filter(None, [values.register(end, step.words)]))
        self.known.update({phi.result.id: Sum.of(step) for phi, step in zip(phis, variables, strict=True)})
        cells.update({cell: Sum.of(step) for cell, step in held.items()})
        self.cycle = outer

    def _root(self, kind: Kind, name: str, inputs: list[Step | None]) -> Step:
        self.values.roots.append(self.values.emit(kind, name, recipes.SIMPLE, inputs))
        return self.values.roots[-1]

    def _text_at(self, instruction: ir.Instruction) -> str:
        at = instruction.at
        return self._lines(at.file).get(at.line, "")[max(at.column - 1, 0) :] if at else ""

    def _instruction(self, i: ir.Instruction) -> None:
        values, known = self.values, self.known
        match i:
            case ir.Op():
                approximate = i.result.type.is_float and recipes.is_approximate(self._text_at(i))
                known[i.result.id] = values.operation(i, list(map(self.value, i.operands)), approximate)
            case ir.Offset():
                known[i.result.id] = self.value(i.base).plus(self.value(i.index), i.scale)
            case ir.Query(what="clock"):
                known[i.result.id] = Sum.of(self._root("compute", "clock", []))
            case ir.Query(what="global_offset"):
                known[i.result.id] = Sum()
            case ir.Query():
                known[i.result.id] = values.given(
                    (i.what, i.axis), i.what not in ("local_id", "global_id", "lane")
                )
            case ir.Describe():
                known[i.result.id] = values.given((i.what, i.pointer))
            case ir.Load():
                loaded = self.memory.load(i, self.value(i.address))
                known.update({result.id: value for result, value in zip(i.results, loaded, strict=True)})
            case ir.Store():
                self.memory.store(i, self.value(i.address), list(map(self.value, i.values)))
            case ir.Atomic():
                operands = [self.value(operand) for operand in (i.value, i.expected) if operand]
                known[i.result.id] = self.memory.atomic(i, self.value(i.address), operands)
            case ir.Collective():
                known[i.result.id] = Sum.of(self._collective(i))
            case ir.Barrier() | ir.Fence():
                self.memory.forget()
                self._root(_waits(i), "wait", [])
            case ir.Print():
                self._root("compute", "print", [values.register(self.value(given)) for given in i.operands])

    def _collective(self, i: ir.Collective) -> Step:
        """A shuffle works out the other lane by itself, so the arithmetic for `argument` is dropped."""
        values, words = self.values, words_of(i.result.type)
        step = values.register(self.value(i.value)) if i.value else None
        for _ in range(2 if i.scope == "group" else 0):
            self._root("barrier", "wait", [step])
        if i.kind in ("ballot", "match", "active"):
            return values.emit("compute", i.kind, recipes.INTEGER, [step], 1)
        moves = recipes.times(recipes.SIMPLE, max(words, 1))
        for _ in range(_SHUFFLES[i.scope] if i.combine else 0):
            step = values.emit(
                "compute", "combine", moves, [values.emit("shuffle", "", moves, [step], words)], words
            )
        return step if i.combine and step else values.emit("shuffle", "", moves, [step], words)


def _waits(i: ir.Barrier | ir.Fence) -> Kind:
    if isinstance(i, ir.Fence):
        return "fence" if i.scope == "device" else "compute"
    return "compute" if i.scope == "warp" else "barrier" if i.scope == "group" else "grid barrier"


def translate(kernel: ir.Kernel) -> Code:
    """Supposes that every private array fits in registers, and starts again without those that did not."""
    order, indexed = arrange(kernel.blocks), frozenset[int]()
    while True:
        walk = _Walk(kernel, indexed)
        walk.body(order, None)
        if walk.memory.indexed == indexed:
            break
        indexed = frozenset(walk.memory.indexed)
    for place in walk.places:
        place.share = 1 / walk.copies[place.block]
        if place.cycle:
            place.cycle.share = 1 / max(*(walk.copies[latch] for latch in place.cycle.latches), 1)
    tidy.tidy(walk.places, walk.values.roots)
    private = sum(kernel.allocations[index].size or 0 for index in indexed)
    return Code(tuple(walk.places), *tidy.registers(walk.places), private, frozenset(walk.memory.combined))
