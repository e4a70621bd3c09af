"""Estimates a kernel's registers, and what is spilled where they do not suffice.

The values that are alive at once set the least. A compiler spends more on starting loads early, but only up
to the next number at which fewer warps would fit on a compute unit. The weights here were fitted to what
NVRTC 13.0 gives the practice kernels of docs/devices.md.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import accumulate
from math import sqrt, tanh

from hetero_lab.devices import DeviceModel
from hetero_lab.ir.flow import Loop
from hetero_lab.simulator.device_code.records import MachineStep
from hetero_lab.simulator.device_code.scheduling import Straight, is_operand, is_wall, landing

_RESERVED = 4
"""The stack pointer, two that the hardware keeps, and one for moving values about."""
_FEWEST = 8
_FEWEST_LANDINGS, _MOST_LANDINGS = 4, 24
_KEPT_INDICES = 4
_CHEAP = {"simple", "integer", "multiply"}
_RELOADING = 8
"""The registers that spilled values pass through."""


@dataclass(frozen=True)
class Pressure:
    """The registers that one stretch needs at its fullest."""

    peak: int
    indices: int
    """Further ones for indices, which could be worked out again."""
    changed: int
    """Those that its loop writes."""
    read: int
    """Those that its loop only reads. The rest are kept for later."""


def _encloses(loop: Loop | None, step: MachineStep) -> bool:
    return not loop or step.block in loop.blocks


def _lifetimes(straights: list[Straight]) -> dict[MachineStep, tuple[int, int]]:
    """From each step to its last use, or to the end of a loop that uses it again."""
    positions: dict[MachineStep, int] = {}
    block_ends: dict[int, int] = {}
    loop_ends: dict[Loop, int] = {}
    loops: dict[int, Loop | None] = {}
    for straight in straights:
        for step in straight.steps:
            positions[step] = len(positions)
        block_ends.update(dict.fromkeys(straight.blocks, len(positions)))
        loops.update(dict.fromkeys(straight.blocks, loop := straight.loop))
        while loop:
            loop_ends[loop], loop = len(positions), loop.parent
    last = dict(positions)
    for user, position in positions.items():
        for index, given in enumerate(user.inputs):
            block = user.arrivals[index] if user.kind == "join" else user.block
            until, loop = position, loops[block]
            if user.kind == "join":
                closes = loop is not None and user.block == loop.header
                until = block_ends[block] if closes else min(position, block_ends[block])
            while loop and not _encloses(loop, given):
                until, loop = loop_ends[loop], loop.parent
            last[given] = max(last[given], until)
    return {step: (position, last[step]) for step, position in positions.items()}


def _temporaries(step: MachineStep) -> int:
    """Those inside a long operation."""
    instructions = sum(step.work.values()) if step.kind == "compute" else 0
    return round(min(instructions, 30) ** 0.5 * max(step.words, 1)) if instructions > 4 else 0


def _recomputable(steps: Iterable[MachineStep]) -> set[MachineStep]:
    """The integers that follow from ids and arguments alone. They are worked out again, not spilled."""
    found: set[MachineStep] = set()
    for step in steps:
        cheap = step.kind == "compute" and step.work.keys() <= _CHEAP and step.name not in ("clock", "vote")
        if cheap and found.issuperset(step.inputs):
            found.add(step)
    return found


def _alive(lifetimes: dict[MachineStep, tuple[int, int]], steps: Iterable[MachineStep]) -> list[int]:
    changes = [0] * (len(lifetimes) + 2)
    for step in steps:
        (start, end), inside = lifetimes[step], _temporaries(step)
        changes[start] += step.words + inside
        changes[start + 1] -= inside
        changes[end] -= step.words
    return list(accumulate(changes))


def pressures(straights: list[Straight]) -> list[Pressure]:
    lifetimes = _lifetimes(straights)
    cheap = _recomputable(lifetimes)
    needed, spare = _alive(lifetimes, lifetimes.keys() - cheap), _alive(lifetimes, cheap)
    found, start = [], 0
    for straight in straights:
        end = start + len(straight.steps)
        here = list(zip(needed[start:end], spare[start:end], strict=True))
        peak = max((hard + min(soft, _KEPT_INDICES) for hard, soft in here), default=0)
        earlier = {
            given for step in straight.steps for given in step.inputs if lifetimes[given][0] < start
        } - cheap
        joined = {given for step in straight.steps if step.kind == "join" for given in step.inputs}
        read = sum(given.words for given in earlier - joined if not _encloses(straight.loop, given))
        passing = needed[start - 1] - sum(given.words for given in earlier) if start else 0
        indices = max(map(sum, here), default=0) - peak
        found.append(
            Pressure(
                peak + _RESERVED,
                indices,
                max(max(needed[start:end], default=0) - read - max(passing, 0), 0),
                read,
            )
        )
        start = end
    return found


def _next_step(needed: int, model: DeviceModel) -> int:
    """The most registers with which as many warps fit as with `needed`."""
    granule, file = (
        model.register_granule,
        model.registers_per_unit // model.register_files // model.warp_width,
    )
    most_warps = max(model.items_per_unit // model.warp_width // model.register_files, 1)
    warps = min(max(file // (-(-needed // granule) * granule), 1), most_warps)
    return file // warps // granule * granule


def _widest(straight: Straight, far: bool) -> int:
    """The most words that could be on their way together, from far or from near."""
    levels, words, wall = defaultdict[MachineStep | None, int](int), Counter[int](), None
    for step in straight.steps[:-1] * (straight.copies - 1) + straight.steps:
        level = max(levels[given] for given in (*step.inputs, step.after, wall))
        counts = step.kind == "load" and step.reads_far == far and not is_operand(step)
        words[level] += landing(step) if counts else 0
        wall = step if is_wall(step) else wall
        levels[step] = level + counts + (wall is step)
    return max(words.values(), default=0)


def _instructions(steps: Iterable[MachineStep]) -> float:
    return sum(sum(step.work.values()) for step in steps)


def _extra(straight: Straight, need: Pressure, loop_instructions: float) -> float:
    """The registers that would go on starting everything in a stretch as early as it could."""
    steps, copies = straight.steps, straight.copies
    addresses = copies * sum(step.words for step in steps if step.name.endswith("address") and step.words > 1)
    wrapping = sum(step.name == "wrapping address" for step in steps)
    loads = 0.8 * _widest(straight, far=True) + 1.15 * _widest(straight, far=False)
    extra = (
        loads
        + 2 * need.indices
        + 0.4 * addresses
        + 0.85 * wrapping
        + 0.15 * sqrt(copies * _instructions(steps))
        - 0.5
    )
    if not straight.loop:
        return extra
    # A loop keeps its arrays' addresses at hand, and overlaps the updates of its variables.
    arrays = len(
        {given for step in steps for given in step.inputs if given.name == "argument" and given.pointee}
    )
    variables = sum(step.kind == "join" for step in steps)
    return extra + 2 * arrays + 5.2 * sqrt(variables) + 0.35 * sqrt(loop_instructions) - 6.5


def wanted(straights: list[Straight], needs: list[Pressure], model: DeviceModel) -> tuple[int, int]:
    """The registers that a compiler would use without a limit, and those that it would allow itself."""
    least = max(need.peak for need in needs)
    indices = max(need.peak + need.indices for need in needs) - least
    local = max(_widest(straight, far=False) for straight in straights)
    allowed = _next_step(int(least + 3 + 0.85 * min(indices, 19) + 0.12 * min(local, 128)), model)
    loops = defaultdict[Loop | None, float](float)
    for straight in straights:
        loops[straight.loop] += _instructions(straight.steps)
    eager = max(
        need.peak + _extra(it, need, loops[it.loop]) for it, need in zip(straights, needs, strict=True)
    )
    spare = max(allowed - least, 1)
    return max(round(least + spare * tanh(max(eager - least, 0) / spare)), _FEWEST), allowed


def room(need: Pressure, allowed: int) -> int:
    """The registers in which a stretch's loads can land."""
    return min(max(round(0.9 * (allowed - need.peak - 0.7 * need.indices)), _FEWEST_LANDINGS), _MOST_LANDINGS)


def spilled(straight: Straight, need: Pressure, limit: int) -> tuple[float, float]:
    """The words that are loaded and stored each time that a stretch runs. The idlest values go first."""
    excess = need.peak - limit
    if excess <= 0:
        return 0, 0
    active = max(need.changed + need.read + _RESERVED + min(excess / 2, _RELOADING) - limit, 0)
    # In an unrolled loop a sum is updated several times, and goes out and back each time.
    sums = sum(step.words for step in straight.steps if step.name in ("fma", "fadd", "fsub", "add"))
    updates = max(sums / (need.changed or 1), 1)
    return active * updates, max(active - need.read, 0) * updates
