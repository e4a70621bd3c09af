"""Memory: keeps private arrays in registers, reuses what was loaded or stored, and widens local loads."""

from collections import deque
from dataclasses import dataclass

from hetero_lab import ir
from hetero_lab.simulator.optimiser import recipes
from hetero_lab.simulator.optimiser.code import Kind, Place, Step, Target
from hetero_lab.simulator.optimiser.values import Sum, Values, words_of

_WIDEST = 16
_REMEMBERED = 64

Cell = tuple[int, int]
"""A private allocation and a byte offset in it."""


@dataclass(frozen=True)
class _Seen:
    place: Place
    values: tuple[Sum, ...]


class Memory:
    def __init__(self, kernel: ir.Kernel, values: Values, indexed: frozenset[int]) -> None:
        self.values = values
        self.indexed = set(indexed)
        """The private allocations that need an address, because some index is not known."""
        self.cells: dict[Cell, Sum] = {}
        self.combined: set[int] = set()
        # The IR does not say which pointers are restricted, and those who restrict one restrict them all.
        self._restricted = "restrict" in kernel.listing.source.text
        self._seen: dict[tuple[Sum, int], _Seen] = {}
        self._chunks: dict[Sum, Step] = {}
        self._stores: deque[tuple[Sum, int, Step]] = deque(maxlen=_REMEMBERED)

    def forget(self) -> None:
        """After this, other work-items or later iterations may have written anything."""
        self._seen.clear()
        self._chunks.clear()

    def _cell(self, pointer: Sum) -> Cell | None:
        target = pointer.target
        if not target or target.space != "private" or target.allocation is None:
            return None
        if len(pointer.terms) > 1 or pointer.terms[0][0].name != "given":
            self.indexed.add(target.allocation)
        return None if target.allocation in self.indexed else (target.allocation, pointer.constant)

    def _overlap(self, a: Sum, a_size: int, b: Sum, b_size: int) -> bool:
        if a.terms == b.terms:
            return a.constant < b.constant + b_size and b.constant < a.constant + a_size
        first, second = a.target, b.target
        if not first or not second or first == second:
            return True
        arguments = first.parameter is not None and second.parameter is not None
        return arguments and first.space == second.space and not self._restricted

    def _access(self, kind: Kind, source: ir.Instruction, pointer: Sum, size: int, *given: Sum) -> Step:
        values, address = self.values, self.values.address(pointer)
        inputs = [address, *map(values.register, given)]
        movable = isinstance(source, ir.Load) and not source.volatile
        place = values.outermost(filter(None, inputs), past_writes=False) if movable else None
        requests = recipes.times(recipes.SIMPLE, -(-size // _WIDEST))
        step = values.emit(kind, kind, requests, inputs, 0, place)
        step.source, step.target = source, pointer.target or Target("global")
        earlier = (store for at, n, store in reversed(self._stores) if self._overlap(pointer, size, at, n))
        step.after = next(earlier, None)
        if not movable:
            values.roots.append(step)
        if kind != "load":
            self._stores.append((pointer, size, step))
            kept = [key for key in self._seen if not self._overlap(pointer, size, *key)]
            self._seen = {key: self._seen[key] for key in kept[-_REMEMBERED:]}
            self._chunks.clear()
        return step

    def _part(self, step: Step, kind: ir.Type) -> Sum:
        part = self.values.emit("compute", "part", recipes.FREE, [step], words_of(kind), step.place)
        part.uniform = step.uniform
        return Sum.of(part)

    def load(self, load: ir.Load, pointer: Sum) -> tuple[Sum, ...]:
        kind, count = load.results[0].type, len(load.results)
        offsets, size = range(0, count * kind.size, kind.size), count * kind.size
        if cell := self._cell(pointer):
            cells = ((cell[0], cell[1] + offset) for offset in offsets)
            return tuple(self.cells.get(each) or self.values.given(each) for each in cells)
        if pointer.target and pointer.target.space == "constant" and len(pointer.terms) == 1:
            return tuple(self.values.given(pointer.plus(Sum(offset))) for offset in offsets)
        seen = self._seen.get((pointer, size))
        if (
            seen
            and not load.volatile
            and seen.place.dominates(self.values.place)
            and len(seen.values) == count
        ):
            return seen.values
        chunk = self._chunk(pointer) if size < _WIDEST and not load.volatile else None
        if chunk and (step := self._chunks.get(chunk)) and step.place is self.values.place:
            step.merged += 1
        else:
            step = self._access("load", load, pointer, size)
            step.uniform = all(given.uniform for given in step.inputs) and not load.volatile
            if chunk:
                self._chunks[chunk] = step
        results = tuple(self._part(step, kind) for _ in range(count))
        self._seen[pointer, size] = _Seen(step.place, results)
        return results

    def _chunk(self, pointer: Sum) -> Sum | None:
        """The aligned 16 bytes of a local array that an address lies in, if the compiler can tell."""
        aligned = all(step.target or times * step.multiple % _WIDEST == 0 for step, times in pointer.terms)
        declared = pointer.target and pointer.target.space == "local" and pointer.target.parameter is None
        return Sum(pointer.constant // _WIDEST, pointer.terms) if aligned and declared else None

    def store(self, store: ir.Store, pointer: Sum, stored: list[Sum]) -> None:
        kind, place = store.values[0].type, self.values.place
        if cell := self._cell(pointer):
            for index, value in enumerate(stored):
                key = cell[0], cell[1] + index * kind.size
                perhaps = place.guard and key in self.cells
                self.cells[key] = self.values.merge([self.cells[key], value], kind) if perhaps else value
            return
        self._access("store", store, pointer, len(stored) * kind.size, *stored)
        self._seen[pointer, len(stored) * kind.size] = _Seen(place, tuple(stored))

    def atomic(self, atomic: ir.Atomic, pointer: Sum, operands: list[Sum]) -> Sum:
        step = self._access("atomic", atomic, pointer, atomic.result.type.size, *operands)
        alike = all(term.uniform for term, _ in pointer.terms)
        integer = atomic.operation in ("add", "sub", "and", "or", "xor", "smin", "smax", "umin", "umax")
        if alike and integer:
            step.work = {"simple": 3, "integer": 2, "special": 2}
            self.combined.add(id(atomic))
        elif integer and operands == [Sum(1)] and step.target and step.target.space == "local":
            self.combined.add(id(atomic))
        return self._part(step, atomic.result.type)
