"""What can be known of a kernel's addresses before it runs."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property
from math import gcd

from hetero_lab import ir
from hetero_lab.core import types
from hetero_lab.ir.flow import Graph
from hetero_lab.ir.tidy import operands_of, results_of

AnyAccess = ir.Load | ir.Store | ir.Atomic
Base = ir.Input | int
"""What a pointer was made from: an argument, or the index of an allocation."""

MOST_LOCAL_IDS = 1 << 16

_MODULUS = 1 << 32
"""No array is half as large, so two valid addresses in one that agree modulo this are the same."""
_MOST_TERMS = 12


@dataclass(frozen=True, slots=True)
class Linear:
    """A constant plus multiples of unknown numbers, modulo 2^32."""

    terms: frozenset[tuple[int, int]] = frozenset()
    constant: int = 0

    def plus(self, other: Linear, factor: int = 1) -> Linear:
        terms = self.terms
        if other.terms:
            sums = dict(terms)
            for unknown, times in other.terms:
                sums[unknown] = (sums.get(unknown, 0) + times * factor) % _MODULUS
            terms = frozenset(term for term in sums.items() if term[1])
        constant = self.constant + other.constant * factor
        return Linear(terms, (constant + _MODULUS // 2) % _MODULUS - _MODULUS // 2)


def size_of(access: AnyAccess) -> int:
    values = ir.moved(access)
    return len(values) * values[0].type.size


def _copies(step: ir.Instruction | None) -> tuple[ir.Operand, ...] | None:
    """The pointers into whose arrays a pointer may point. None if it comes from memory or from a number."""
    if isinstance(step, ir.Offset):
        return (step.base,)
    if isinstance(step, ir.Phi):
        return tuple(step.incoming.values())
    return step.operands[1:] if isinstance(step, ir.Op) and step.name == "select" else None


class Addresses:
    """With `loads_repeat`, loads of one address count as one number, which only suits explanations."""

    def __init__(self, kernel: ir.Kernel, loads_repeat: bool = False) -> None:
        self.kernel, self.graph = kernel, Graph(kernel.blocks)
        self.made: dict[ir.Operand, ir.Instruction] = {}
        self.home: dict[int, int] = {}
        """The block of each instruction, by its identity."""
        self._loads_repeat = loads_repeat
        self._unknowns: dict[Hashable, Linear] = {}
        self._factors: list[int] = []
        """For each unknown, a power of two that it is a multiple of."""
        self._sums: dict[int, Linear] = {}
        for index in self.graph.order:
            for step in (*kernel.blocks[index].phis, *kernel.blocks[index].body):
                self.home[id(step)] = index
                self.made.update(dict.fromkeys(results_of(step), step))
        for value, step in self.made.items():
            if isinstance(value, ir.Value):
                self._sums[value.id] = self._compute(step, value)

    def _unknown(self, key: Hashable, factor: int = 1) -> Linear:
        if key not in self._unknowns:
            self._unknowns[key] = Linear(frozenset({(len(self._unknowns), 1)}))
            self._factors.append(factor)
        return self._unknowns[key]

    def linear(self, operand: ir.Operand) -> Linear:
        if isinstance(operand, ir.Value):
            return self._sums.get(operand.id) or self._unknown(operand)
        if isinstance(operand, ir.Address):
            return Linear(self._unknown(operand.allocation).terms, operand.offset)
        if isinstance(operand, ir.Constant):
            return Linear().plus(Linear(constant=operand.bits))
        return self._unknown(operand)

    def _exactly(self, operand: ir.Operand) -> Hashable:
        """Tells values apart by all their bits."""
        whole = isinstance(operand, ir.Value) and operand.type.bits <= 32
        return (self.linear(operand), operand.type) if whole or self._loads_repeat else operand

    def _factor(self, linear: Linear) -> int:
        """A power of two that divides all of its terms."""
        return gcd(_MODULUS, *(times * self._factors[unknown] for unknown, times in linear.terms))

    def _counter(self, phi: ir.Phi) -> Linear:
        """One that starts from a constant and goes up in steps keeps their common factor."""
        factor = _MODULUS
        for value in phi.incoming.values():
            step = self.made.get(value)
            if isinstance(step, ir.Op) and step.name == "add" and step.operands[0] == phi.result:
                value = step.operands[1]
            factor = gcd(factor, value.bits if isinstance(value, ir.Constant) else 1)
        return self._unknown(phi.result, factor)

    def _bitwise(self, op: ir.Op, x: Linear, y: Linear) -> Linear | None:
        """LLVM adds with `or` where no carry can arise, and makes `(i & ~7) + 7` into `i | 7`."""
        factor = min(self._factor(x), self._factor(y))
        if op.name == "or" and 0 <= x.constant < factor and 0 <= y.constant < factor:
            both = self._unknown(frozenset((x.terms, y.terms)), factor) if x.terms and y.terms else None
            return Linear(both.terms if both else x.terms | y.terms, x.constant | y.constant)
        is_id = getattr(self.made.get(op.operands[0]), "what", "") == "local_id"
        low = (y.constant if op.name == "or" else ~y.constant) % (MOST_LOCAL_IDS if is_id else _MODULUS)
        if y.terms or low & low + 1 or not 0 < low < 256 or (op.name == "or" and low != y.constant):
            return None
        return Linear(self._unknown((x, "rounded down", low), low + 1).terms, low if op.name == "or" else 0)

    def _compute(self, step: ir.Instruction, result: ir.Value) -> Linear:
        found = None
        if isinstance(step, ir.Phi):
            return self._counter(step)
        if isinstance(step, ir.Load) and self._loads_repeat:
            return self._unknown((self.linear(step.address), step.results.index(result), result.type))
        if isinstance(step, ir.Query) and step.what != "clock":
            return self._unknown((step.what, step.axis))
        if isinstance(step, ir.Offset):
            narrow = step.index.type.bits < 32
            index = self._unknown(("sext", self._exactly(step.index))) if narrow else self.linear(step.index)
            found = self.linear(step.base).plus(index, step.scale)
        elif isinstance(step, ir.Op):
            key = step.name, result.type, *map(self._exactly, step.operands)
            found = self._arithmetic(step) or self._unknown(key)
        return found if found and len(found.terms) <= _MOST_TERMS else self._unknown(result)

    def _arithmetic(self, op: ir.Op) -> Linear | None:
        first, last = op.operands[0], op.operands[-1]
        if min(op.result.type.bits, first.type.bits) < 32:
            return None
        x, y = self.linear(first), self.linear(last)
        if op.name in ("sext", "zext", "trunc"):
            return x
        if op.name in ("add", "sub"):
            return x.plus(y, 1 if op.name == "add" else -1)
        if op.name == "mul" and not (x.terms and y.terms):
            return Linear().plus(x, y.constant) if x.terms else Linear().plus(y, x.constant)
        if op.name == "shl" and isinstance(last, ir.Constant):
            return Linear().plus(x, 1 << min(last.bits, 32))
        return self._bitwise(op, x, y) if op.name in ("and", "or") else None

    @cached_property
    def _bases(self) -> dict[ir.Operand, set[Base | None]]:
        found = defaultdict[ir.Operand, set[Base | None]](set)
        users = defaultdict[ir.Operand, list[ir.Operand]](list)
        for given in self.kernel.inputs:
            found[given.value].add(given)
        for value, step in self.made.items():
            if value.type is ir.Type.PTR:
                if (copied := _copies(step)) is None:
                    found[value].add(None)
                for pointer in copied or ():
                    users[pointer].append(value)
                    if isinstance(pointer, ir.Address):
                        found[pointer].add(pointer.allocation)
        pending = list(found)
        while pending:
            pointer = pending.pop()
            for user in users[pointer]:
                if not found[pointer] <= found[user]:
                    found[user] |= found[pointer]
                    pending.append(user)
        return found

    def stands_for(self, new: ir.Operand, pointer: ir.Operand, offset: int) -> None:
        """Learns of a pointer that has been made since."""
        if isinstance(new, ir.Value) and new != pointer:
            self._sums[new.id] = self.linear(pointer).plus(Linear(constant=offset))
            self._bases[new] = self.bases(pointer)

    def bases(self, pointer: ir.Operand) -> set[Base | None]:
        """None among them stands for anything."""
        return {pointer.allocation} if isinstance(pointer, ir.Address) else self._bases.get(pointer) or {None}

    def base(self, pointer: ir.Operand) -> Base | None:
        """If there is only one."""
        bases = self.bases(pointer)
        return next(iter(bases)) if len(bases) == 1 else None

    def _space_of(self, base: Base | None) -> types.Space | None:
        if isinstance(base, ir.Input):
            kind = self.kernel.signature.parameters[base.parameter].type
            return kind.space if isinstance(kind, types.Pointer) else "global"
        return None if base is None else self.kernel.allocations[base].space

    def space(self, pointer: ir.Operand) -> types.Space | None:
        spaces = set(map(self._space_of, self.bases(pointer)))
        return spaces.pop() if len(spaces) == 1 else None

    def is_restrict(self, base: Base | None) -> bool:
        return isinstance(base, ir.Input) and self.kernel.signature.parameters[base.parameter].restrict

    def member(self, pointer: ir.Operand) -> tuple[str, int] | None:
        """The struct that a pointer argument points to, and where in one of those this address lies."""
        base = self.base(pointer)
        kind = self.kernel.signature.parameters[base.parameter].type if isinstance(base, ir.Input) else None
        if not isinstance(base, ir.Input) or not isinstance(kind, types.Pointer):
            return None
        if not isinstance(target := kind.target, types.Struct | types.Vector) or not target.size:
            return None
        within = self.linear(pointer).plus(self.linear(base.value), -1)
        if any(min(times, _MODULUS - times) % target.size for _, times in within.terms):
            return None
        return target.name, within.constant % target.size

    def may_alias(self, one: AnyAccess, other: AnyAccess) -> bool:
        """As nvcc has it, two different members of one kind of struct never do."""
        first, second = self.linear(one.address), self.linear(other.address)
        if first.terms == second.terms:
            return -size_of(other) < second.constant - first.constant < size_of(one)
        spaces = self.space(one.address), self.space(other.address)
        if all(spaces) and spaces[0] != spaces[1]:
            return False
        x, y = self.base(one.address), self.base(other.address)
        if x is not None and y is not None and x != y:
            declared = [self.kernel.allocations[it] for it in (x, y) if isinstance(it, int)]
            # Every `extern __shared__` array is the same memory.
            if self.is_restrict(x) or self.is_restrict(y) or (len(declared) == 2 and declared[0].size):
                return False
        here, there = self.member(one.address), self.member(other.address)
        if here and there and here[0] == there[0]:
            return -size_of(other) < there[1] - here[1] < size_of(one)
        return True

    def sources(self, operand: ir.Operand, through_phis: bool = False) -> list[ir.Instruction]:
        """The phis, loads and other instructions that a value is computed from by arithmetic."""
        seen, pending, found = {operand}, [operand], []
        while pending:
            step = self.made.get(pending.pop())
            if step and not isinstance(step, ir.Op | ir.Offset):
                found.append(step)
            if isinstance(step, ir.Op | ir.Offset) or (through_phis and isinstance(step, ir.Phi)):
                pending += (fresh := dict.fromkeys(it for it in operands_of(step) if it not in seen))
                seen.update(fresh)
        return found
