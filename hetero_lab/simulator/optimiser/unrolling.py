"""Decides how far to unroll a loop."""

from collections.abc import Callable, Iterator

from hetero_lab import ir
from hetero_lab.ir.builder import signed_value
from hetero_lab.ir.flow import Loop, loops_in, successors
from hetero_lab.simulator.dataflow import Dataflow
from hetero_lab.simulator.optimiser.values import fold

Lookup = Callable[[ir.Value], int | None]
"""Gives the value of something from outside the loop, if it is a known integer."""

_MAX_TRIPS = 64
_MAX_SIZE = 3000
"""Of a fully unrolled loop, in the IR's instructions, of which about one in five survives."""
_PARTLY = ((12, 16), (24, 8), (750, 4))
"""A counted loop of up to this size gets this many copies of its body."""
_MAX_CHAIN = 12


def instructions(flow: Dataflow, loop: Loop) -> Iterator[ir.Instruction]:
    return (i for i in flow.instructions(loop.blocks) if not isinstance(i, ir.Assign | ir.Check | ir.Mark))


def latches(flow: Dataflow, loop: Loop) -> tuple[int, ...]:
    return tuple(block for block in sorted(loop.blocks) if loop.header in successors(flow.blocks[block]))


def _test(flow: Dataflow, loop: Loop) -> ir.Branch | None:
    """The branch at the top of a `for` or a `while` that has one way round."""
    end = flow.blocks[loop.header].end
    leaves = isinstance(end, ir.Branch) and not loop.blocks.issuperset((end.if_true, end.if_false))
    return end if isinstance(end, ir.Branch) and leaves and len(latches(flow, loop)) == 1 else None


def trips(flow: Dataflow, loop: Loop, outside: Lookup) -> int | None:
    """How often the body runs, if the compiler can count that."""
    if not (test := _test(flow, loop)):
        return None
    phis, (latch,) = flow.blocks[loop.header].phis, latches(flow, loop)
    state: dict[ir.Value, int | None] = {}

    def value(operand: ir.Operand, depth: int = 0) -> int | None:
        if not isinstance(operand, ir.Value) or operand.type.is_float:
            return signed_value(operand) if isinstance(operand, ir.Constant) else None
        made, block = flow.definitions.get(operand.id, (None, None))
        if block not in loop.blocks:
            return outside(operand)
        if not isinstance(made, ir.Op) or depth > _MAX_CHAIN:
            return state.get(operand)
        numbers: list[int] = []
        for given in made.operands:
            if (number := value(given, depth + 1)) is None:
                return None
            numbers.append(number)
        return fold(made, numbers)

    for phi in phis:
        starts = {value(given) for source, given in phi.incoming.items() if source != latch}
        state[phi.result] = starts.pop() if len(starts) == 1 else None
    for done in range(_MAX_TRIPS + 1):
        if (condition := value(test.condition)) is None:
            return None
        if (test.if_true if condition else test.if_false) not in loop.blocks:
            return done
        state = {phi.result: value(phi.incoming[latch]) for phi in phis}
    return None


def size(flow: Dataflow, loop: Loop, outside: Lookup) -> int:
    """Of one iteration, once the loops inside it have been unrolled."""
    total = sum(1 for _ in instructions(flow, loop))
    for inner in (entry for entry in loop.body if isinstance(entry, Loop)):
        each, count = size(flow, inner, outside), trips(flow, inner, outside) or 1
        total += each * (count if each * count <= _MAX_SIZE else 1) - sum(
            1 for _ in instructions(flow, inner)
        )
    return total


def fully(flow: Dataflow, loop: Loop, outside: Lookup) -> int | None:
    count = trips(flow, loop, outside)
    return count if count is not None and count * size(flow, loop, outside) <= _MAX_SIZE else None


def stride(flow: Dataflow, loop: Loop, phi: ir.Phi) -> int | None:
    """What each iteration adds to a counter, if that is a constant."""
    match [flow.definition(given) for source, given in phi.incoming.items() if source in loop.blocks]:
        case [ir.Op(name="add" | "sub", operands=(phi.result, ir.Constant() as step))]:
            return signed_value(step)
    return None


def _strides_by_variable(flow: Dataflow, loop: Loop, phi: ir.Phi) -> bool:
    match [flow.definition(given) for source, given in phi.incoming.items() if source in loop.blocks]:
        case [ir.Op(name="add", operands=(phi.result, ir.Value() as step))]:
            return flow.definitions.get(step.id, (None, None))[1] not in loop.blocks
    return False


def partly(flow: Dataflow, loop: Loop, outside: Lookup) -> int:
    """Only an innermost loop that counts in equal steps, and neither waits nor breaks, has copies."""
    test = _test(flow, loop)
    comparison = flow.definition(test.condition) if test else None
    if not isinstance(comparison, ir.Op):
        return 1
    counters = [phi for phi in flow.blocks[loop.header].phis if phi.result in comparison.operands]
    by_constant = any(stride(flow, loop, phi) for phi in counters)
    # An unsigned counter may wrap round, so the compiler cannot tell how far a variable stride takes it.
    by_variable = comparison.name[0] == "s" and any(_strides_by_variable(flow, loop, p) for p in counters)
    others = loop.blocks - {loop.header}
    if (
        not (by_constant or by_variable)
        or any(not loop.blocks.issuperset(successors(flow.blocks[block])) for block in others)
        or any(isinstance(i, ir.Barrier | ir.Print) for i in instructions(flow, loop))
        or any(trips(flow, inner, outside) is None for inner in loops_in(loop.body))
    ):
        return 1
    own = size(flow, loop, outside)
    return next((copies for most, copies in _PARTLY[0 if by_constant else -1 :] if own <= most), 1)
