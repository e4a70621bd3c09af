"""Arithmetic: folds constants, shares equal expressions, and moves invariant ones out of loops.

An integer is kept as a sum of multiples of steps, and costs nothing until something needs it in a register.
So the constant parts of an index end up in the address of a load, as they do on a device.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from itertools import count
from math import gcd
from typing import NamedTuple

from hetero_lab import ir
from hetero_lab.ir.builder import Builder, constant, signed_value
from hetero_lab.simulator.optimiser import recipes
from hetero_lab.simulator.optimiser.code import Kind, Place, Step, Target, Work

_MAX_TERMS = 5
_COMMUTATIVE = frozenset({"mul", "and", "or", "xor", "eq", "ne", "fadd", "fmul"})


class Sum(NamedTuple):
    """A value. A float is a constant's bits, or one step taken once."""

    constant: int = 0
    terms: tuple[tuple[Step, int], ...] = ()

    @staticmethod
    def of(step: Step) -> Sum:
        return Sum(0, ((step, 1),))

    def plus(self, other: Sum, factor: int = 1) -> Sum:
        terms = dict(self.terms)
        for step, times in other.terms:
            terms[step] = terms.get(step, 0) + times * factor
        kept = sorted((term for term in terms.items() if term[1]), key=_outermost_first)
        return Sum(self.constant + other.constant * factor, tuple(kept))

    @property
    def target(self) -> Target | None:
        return next((step.target for step, _ in self.terms if step.target and step.kind == "compute"), None)


def _outermost_first(term: tuple[Step, int]) -> tuple[int, int]:
    return term[0].place.depth, term[0].order


def words_of(kind: ir.Type) -> int:
    """A condition lives in a register of another sort."""
    return 0 if kind is ir.Type.I1 else -(-kind.size // 4)


def fold(op: ir.Op, numbers: list[int]) -> int | None:
    """The result of an operation on known integers, if it is one that this knows."""
    if any(each.type.is_float for each in (op.result, *op.operands)):
        return None
    operands = [constant(number, given.type) for number, given in zip(numbers, op.operands, strict=True)]
    if op.name in ("zext", "sext", "trunc"):
        number = operands[0].bits if op.name == "zext" else signed_value(operands[0])
        return signed_value(constant(number, op.result.type))
    result = Builder().op(op.name, *operands) if len(operands) == 2 else None
    return signed_value(result) if isinstance(result, ir.Constant) else None


class Values:
    """Emits steps into `place`."""

    def __init__(self, place: Place) -> None:
        self.first = self.place = place
        self.roots: list[Step] = []
        """Steps that stay even if nothing uses their result."""
        self._order = count()
        self._known: dict[Hashable, Step] = {}

    def emit(
        self,
        kind: Kind,
        name: str,
        work: Work,
        inputs: Iterable[Step | None] = (),
        words: int = 0,
        place: Place | None = None,
    ) -> Step:
        place, given = place or self.place, tuple(filter(None, inputs))
        step = Step(place, next(self._order), kind, name, work, given, words, uniform=False)
        place.steps.append(step)
        return step

    def given(self, key: Hashable, uniform: bool = True, target: Target | None = None) -> Sum:
        """Something that is there from the start, such as an argument or an id."""
        if key not in self._known:
            cost = recipes.FREE if target and target.allocation is not None else recipes.SIMPLE
            step = self._known[key] = self.emit("compute", "given", cost, (), int(not uniform), self.first)
            step.uniform, step.target = uniform, target
        return Sum.of(self._known[key])

    def outermost(self, inputs: Iterable[Step], past_writes: bool = True) -> Place:
        """The place before the outermost loop in which these inputs do not change."""
        place, depth = self.place, max((step.place.depth for step in inputs), default=0)
        while place.cycle and place.depth > depth and (past_writes or not place.cycle.writes):
            place = place.cycle.entry
        return place

    def pure(self, name: str, work: Work, operands: tuple[Step | int | None, ...], words: int = 1) -> Step:
        known = self._known.get((name, operands))
        if known and known.place.dominates(self.place):
            return known
        inputs = [operand for operand in operands if isinstance(operand, Step)]
        literal = all(step.literal for step in inputs)
        step = self.emit("compute", name, work, inputs, words, self.outermost(inputs))
        step.uniform, step.literal = all(given.uniform for given in inputs), literal
        if literal:
            step.work, step.words = recipes.FREE, 0
        self._known[name, operands] = step
        return step

    def register(self, value: Sum, words: int = 1) -> Step | None:
        """The step that computes a value. None for a constant, which is a part of whatever uses it."""
        work, total = recipes.times(recipes.SIMPLE, max(words, 1)), None
        for step, times in value.terms:
            if total is None and times == 1:
                total = step
            else:
                total = self.pure("sum", work, (total, step, times), words)
        if total and value.constant:
            total = self.pure("sum", work, (total, value.constant), words)
        return total

    def address(self, pointer: Sum) -> Step | None:
        """Leaves out the constant part, which the access itself adds. Arrays can share the index."""
        base = next((step for step, _ in pointer.terms if step.target and step.kind == "compute"), None)
        terms = [(step, times) for step, times in pointer.terms if step is not base]
        if not terms:
            return base
        scale = gcd(*(times for _, times in terms))
        index = self.register(Sum(0, tuple((step, times // scale) for step, times in terms)))
        words = 2 if base and base.target and base.target.space == "global" else 1
        return self.pure("address", recipes.SIMPLE, (base, index, scale), words)

    def merge(self, choices: list[Sum], kind: ir.Type) -> Sum:
        """What paths that join give a variable. Each writes the same register, unless it has a constant."""
        if all(choice == choices[0] for choice in choices):
            return choices[0]
        inputs = [self.register(choice, words_of(kind)) for choice in choices]
        work = recipes.FREE if all(inputs) or kind is ir.Type.I1 else recipes.SIMPLE
        step = self.emit("compute", "merge", work, inputs, words_of(kind))
        step.target = next(filter(None, (choice.target for choice in choices)), None)
        return Sum.of(step)

    def operation(self, op: ir.Op, operands: list[Sum], approximate: bool) -> Sum:
        known = not any(operand.terms for operand in operands)
        if known and (number := fold(op, [operand.constant for operand in operands])) is not None:
            return Sum(number)
        if (linear := self._linear(op, operands)) is not None:
            small = len(linear.terms) <= _MAX_TERMS and all(abs(times) < 2**24 for _, times in linear.terms)
            step = (
                None if small or op.result.type is ir.Type.PTR else self.register(linear._replace(constant=0))
            )
            # Left to grow, the constant of a loop that squares would double its digits in each round.
            wrapped = (linear.constant + 2**63) % 2**64 - 2**63
            return Sum(wrapped, ((step, 1),) if step else linear.terms)
        work, words = recipes.recipe(op, approximate), words_of(op.result.type)
        inputs: list[Step | int | None] = [
            self.register(operand, words_of(given.type)) or operand.constant
            for operand, given in zip(operands, op.operands, strict=True)
        ]
        if op.name in ("udiv", "sdiv", "urem", "srem"):
            if isinstance(divisor := inputs[1], Step):
                inputs.append(self.pure("reciprocal", recipes.RECIPROCAL, (divisor,)))
            else:
                work = recipes.times(recipes.by_constant(op.name, abs(operands[1].constant)), words)
        elif op.name == "fdiv" and not operands[1].terms and _is_power_of_two(op.operands[1]):
            work = recipes.recipe(ir.Op(op.result, "fmul", op.operands), False)
        elif op.name in _COMMUTATIVE:
            inputs.sort(key=lambda given: given.order if isinstance(given, Step) else -1)
        step = self.pure(op.name, work, tuple(inputs), words)
        step.source = step.source or op
        if op.result.type is ir.Type.PTR:
            step.target = next(filter(None, (operand.target for operand in operands)), None)
        return Sum.of(step)

    def _linear(self, op: ir.Op, operands: list[Sum]) -> Sum | None:
        match op.name, operands:
            case "add" | "sub", [a, b]:
                return a.plus(b, 1 if op.name == "add" else -1)
            case "zext" | "sext" | "trunc" | "bitcast", [a] if a.terms or op.name == "bitcast":
                return a
            case "shl", [a, Sum(shift, ())] if 0 <= shift < 64:
                return Sum().plus(a, 1 << shift)
            case ("mul", [a, Sum(factor, ())]) | ("mul", [Sum(factor, ()), a]):
                return Sum().plus(a, factor)
            case "mul", [a, b] if a.constant or b.constant:
                # (i + 1) * n is i * n + n, so the copies of an unrolled loop share one product.
                a, b = (a, b) if a.constant else (b, a)
                return self.operation(op, [a._replace(constant=0), b], False).plus(b, a.constant)
            case "select", [Sum(condition, ()), a, b]:
                return a if condition else b
            case "xor", [a, Sum(_, ())] if op.result.type is ir.Type.I1 and a.terms:
                return Sum.of(self.pure("not", recipes.FREE, (self.register(a),), 0))
        return None


def _is_power_of_two(number: ir.Operand) -> bool:
    fraction_bits = {ir.Type.F16: 10, ir.Type.F32: 23, ir.Type.F64: 52}[number.type]
    return isinstance(number, ir.Constant) and number.bits % (1 << fraction_bits) == 0
