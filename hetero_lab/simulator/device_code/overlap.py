"""The registers that a stretch takes when an assembler with some to spare orders it for speed."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from heapq import heappop, heappush
from operator import attrgetter

from hetero_lab import ir
from hetero_lab.simulator.device_code.recipes import DIVISIONS
from hetero_lab.simulator.device_code.records import MachineStep
from hetero_lab.simulator.device_code.scheduling import Straight, is_operand, is_wall, landing, may_unroll

_FAR, _NEAR, _ARITHMETIC = 100, 20, 5
"""The cycles that the assembler allows for a result."""
_REACH = 30
"""How many instructions a step may overtake, unless it leads to a far load that no store holds up."""
_FAR_WORD, _NEAR_WORD = 1.6, 2
"""What a loaded word takes. Most go to odd registers, away from sums in the even ones, and leave gaps."""
_ACCESSES = ("load", "store", "atomic")
_LINEAR = ("add", "sub", "shl", "address")
_SHORT_LOOP, _LONG_LOOP = 60, 120
"""In instructions: the longest that are unrolled further, if the lanes' rounds differ or are known."""

_NARROW = {"fdiv": 7, "sqrt": 4, "pow": 9, "atan2": 11, "sdiv": 6, "srem": 6, "udiv": 4, "urem": 4}
_NARROW |= dict.fromkeys(("sin", "cos", "tan"), 13)
_NARROW |= dict.fromkeys(("fmod", "remainder", "lgamma", "tgamma", "hypot"), 6)
_WIDE = {"fdiv": 14, "sqrt": 9, "rsqrt": 4, "exp": 4, "exp2": 4, "log": 11, "pow": 17, "atan2": 15}
_WIDE |= dict.fromkeys(("sin", "cos", "tan"), 16) | dict.fromkeys(DIVISIONS, 14)
"""About what NVRTC 13.0 gives a kernel of one such operation beyond one of an addition."""


def temporaries(step: MachineStep) -> int:
    """The registers inside a long operation. Most are for its rare cases, such as the sine of 1e30."""
    if len(step.work) < 2 or step.instructions <= 4:
        return 0
    if step.kind == "atomic":
        return 6 if step.users else 3
    if not isinstance(step.source, ir.Op):
        return 4
    by_constant = len(step.inputs) < 2
    if step.source.approximate or (step.name in DIVISIONS and by_constant):
        return 2 * step.words
    if step.source.result.type.size == 8:
        return _WIDE.get(step.name, 9 if step.instructions > 20 else 4)
    return _NARROW.get(step.name, 2) - (step.name == "fdiv" and by_constant)


def is_scaled_address(step: MachineStep) -> bool:
    """Whether one multiplication makes a global address, for which the pointer must be in registers."""
    return step.name.endswith("address") and step.words > step.instructions


@dataclass(eq=False, repr=False, slots=True)
class _Copy:
    """A step in one round of its loop."""

    step: MachineStep
    inputs: list[_Copy]
    words: float
    start: float = 0
    end: float = 0
    uses: int = 0


def _words(step: MachineStep) -> float:
    if step.kind == "load":
        return 0 if is_operand(step) else max(landing(step), _FAR_WORD if step.reads_far else _NEAR_WORD)
    if step.words or step.space != "global":
        return step.words
    # The warp's own registers cannot be multiplied into an address, nor can an access take one from them.
    return 2 * any(user.kind in _ACCESSES or is_scaled_address(user) for user in step.users)


def _counters(steps: list[MachineStep]) -> dict[MachineStep, MachineStep]:
    """The joins that go up by a known amount in each round, each with its next value."""
    joins = (step for step in steps if step.kind == "join")
    return {join: it for join in joins for it in join.inputs if it.name == "add" and it.inputs == (join,)}


def _rounds(straight: Straight) -> int:
    """How many are overlapped. Unrolled code takes its registers even if no launch has the rounds for it."""
    steps = straight.steps
    if not may_unroll(straight) or not steps or not steps[-1].inputs:
        return 1
    tested = steps[-1].inputs[0].inputs
    counter = next((pair[0] for pair in _counters(steps).items() if not set(pair).isdisjoint(tested)), None)
    if not counter:
        return straight.copies
    size = sum(step.instructions for step in steps)
    if not counter.uniform:
        guarded = any(step.kind == "atomic" or step.name == "branch" for step in steps[:-1])
        return 1 if guarded or size >= _SHORT_LOOP else 4
    return max(straight.copies, 2 if len(tested) == 1 and size < _LONG_LOOP else 1)


def _stepped(steps: list[MachineStep]) -> set[MachineStep]:
    """The indices and addresses that differ by a constant from round to round, so that rounds share them."""
    own, found = set(steps), set(_counters(steps))
    for step in steps:
        linear = step.name in _LINEAR or (step.name == "mul" and len(step.inputs) == 1)
        if linear and found.issuperset(own.intersection(step.inputs)):
            found.add(step)
    return found


def _unrolled(straight: Straight, latest: dict[MachineStep, _Copy]) -> Iterator[_Copy]:
    """`latest` has the newest copy of each step, and starts with values from before the stretch."""
    steps, rounds = straight.steps, _rounds(straight)
    joins = [it for it in steps if it.kind == "join" and straight.loop and it.block == straight.loop.header]
    shared = _stepped(steps).union(joins) if rounds > 1 else set()
    for number in range(rounds):
        if number:
            latest |= {join: latest[it] for join in joins for it in join.inputs if it in latest}
        for step in steps if number == rounds - 1 else steps[:-1]:
            if step.name == "part" and step.inputs[0] in latest:
                latest[step] = latest[step.inputs[0]]
            elif step not in latest or step not in shared:
                latest[step] = _Copy(step, [latest[it] for it in step.inputs if it in latest], _words(step))
                yield latest[step]


def _by_start(straight: Straight, latest: dict[MachineStep, _Copy]) -> list[_Copy]:
    """Each step starts as soon as its inputs, earlier stores and its reach allow."""
    urgent: set[MachineStep] = set()
    for step in reversed(straight.steps):
        if step in urgent or (step.reads_far and not step.after):
            urgent.update(step.inputs, [step])
    copies, recent = [], deque([0.0], maxlen=_REACH)
    wall = stored = last = 0.0
    for copy in _unrolled(straight, latest):
        step = copy.step
        start = wall if step in urgent else max(wall, recent[0])
        for given in copy.inputs:
            start = max(start, given.end)
        if step.after and step.after in latest:
            start = max(start, latest[step.after].start)
        if step.kind in ("store", "atomic"):
            start = stored = max(start, stored)
        elif is_wall(step):
            start = wall = max(start, last)
        if step.kind in ("load", "atomic", "shuffle") and not is_operand(step):
            copy.end = start + (_FAR if step.reads_far else _NEAR)
        else:
            copy.end = start + _ARITHMETIC * step.instructions
        copy.start, last = start, max(last, start)
        if step.work:
            recent.append(last)
        copies.append(copy)
    return sorted(copies, key=attrgetter("start"))


def surge(straight: Straight, outliving: set[MachineStep]) -> float:
    """The most registers in use at once, beyond those at the start. `outliving` are needed after the end."""
    own = set(straight.steps)
    ending = {given for step in own for given in step.inputs} - own - outliving
    latest = {step: _Copy(step, [], step.words) for step in ending}
    copies = _by_start(straight, latest)
    for step in own & outliving:
        latest[step].uses += 1
    for copy in copies:
        for given in copy.inputs:
            given.uses += 1
    busy: list[_Copy] = []
    working: list[tuple[float, float]] = []
    now = most = 0.0
    for copy in copies:
        done = copy.inputs
        if copy.step.kind in _ACCESSES and not is_operand(copy.step):
            # An access reads its registers late, so they are not used again before the next one.
            done, busy = busy, done
        for given in done:
            given.uses -= 1
            now -= 0 if given.uses else given.words
        while working and working[0][0] <= copy.start:
            now -= heappop(working)[1]
        inside = max(temporaries(copy.step) - copy.words, 0)
        most = max(most, now + copy.words + inside)
        if inside and not is_wall(copy.step):  # long operations without a branch are interleaved
            heappush(working, (copy.end, inside / 2))
            now += inside / 2
        now += copy.words if copy.uses else 0
    return most
