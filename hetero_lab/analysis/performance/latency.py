"""How long one group would take with a compute unit to itself.

Its slowest warp goes through the code a stretch at a time. Within a stretch, each step starts once its inputs
are ready, so independent loads overlap. A branch or a barrier holds back everything that follows it.
"""

from collections import defaultdict
from collections.abc import Iterator
from math import isclose, log2

from hetero_lab import ir
from hetero_lab.analysis.performance.demands import local_passes
from hetero_lab.analysis.performance.evidence import Evidence
from hetero_lab.simulator.optimiser import Cycle, Place, Step

_DEPENDENT_SHARE = 0.8
"""Of the instructions within a long operation, such as a sine, those that wait for the one before."""
_LANDING_SHARE, _FEWEST_LANDINGS = 0.4, 4
"""The registers that are free for loads on their way. It is an assumption."""
_SMALLEST_ROUND = 4
_SPREAD = 0.15
"""Delays vary, so the slowest of twice as many loads takes this much longer. It is an assumption."""


def _stretches(places: tuple[Place, ...]) -> Iterator[list[Place]]:
    """Places that a warp goes through one after another, whatever its data."""
    stretch = [places[0]]
    for place in places[1:]:
        head = stretch[0]
        if place.cycle is head.cycle and head.dominates(place) and (place.predicated or not place.guard):
            stretch.append(place)
        else:
            yield stretch
            stretch = [place]
    yield stretch


class Path:
    """The way of a group's slowest warp."""

    def __init__(self, evidence: Evidence) -> None:
        self._evidence, self._model = evidence, evidence.model
        self._rounds: dict[Cycle, float] = {}
        self._cycles = 0.0
        for stretch in _stretches(evidence.code.places):
            if times := self._times(stretch[0]):
                steps = [step for place in stretch if evidence.runs(place) for step in place.steps]
                self._cycles += times * self._duration(steps)

    def _times(self, place: Place) -> float:
        """How often the slowest warp runs a place."""
        evidence, cycle = self._evidence, place.cycle
        if not cycle or cycle.meets:
            # All the warps wait for whichever one has something to do.
            return min(evidence.runs(place) / evidence.groups, self._loop_rounds(cycle) if cycle else 1)
        return self._loop_rounds(cycle) * min(evidence.runs(place) / (self._iterations(cycle) or 1), 1)

    def _iterations(self, cycle: Cycle) -> float:
        """Of all warps, in one copy of the loop."""
        evidence = self._evidence
        return sum(map(evidence.block_runs, cycle.latches)) * cycle.share

    def _loop_rounds(self, cycle: Cycle) -> float:
        if cycle not in self._rounds:
            rounds = self._iterations(cycle) / (self._evidence.runs(cycle.entry) or 1)
            self._rounds[cycle] = self._times(cycle.entry) * (rounds + self._leftovers(cycle, rounds))
        return self._rounds[cycle]

    def _leftovers(self, cycle: Cycle, rounds: float) -> float:
        """The iterations that do not fill a round of an unrolled loop wait for their loads one by one."""
        steps = (step for place in self._evidence.code.places if place.cycle is cycle for step in place.steps)
        if cycle.unrolled == 1 or not any(map(self._goes_far, steps)):
            return 0
        trips = rounds * cycle.unrolled
        left = round(trips) % _SMALLEST_ROUND if isclose(trips, round(trips)) else min(trips, 1.5)
        whole = trips - left
        return left + max(whole / cycle.unrolled, min(whole / _SMALLEST_ROUND, 1)) - rounds

    def _duration(self, steps: list[Step]) -> float:
        blockers = self._blockers(steps)
        model, memory_delays = self._model, self._memory_delays(steps, blockers)
        starts: dict[Step, float] = {}
        ends: dict[Step, float] = {}
        floor = last = 0.0
        for step in steps:
            inputs = (ends.get(given, 0) for given in (*step.inputs, blockers.get(step, step)))
            start = max(floor, *inputs, starts.get(step.after or step, 0))
            if step.kind in ("barrier", "grid barrier", "fence"):
                start = max(start, last)
            starts[step], ends[step] = start, start + (memory_delays.get(step) or self._delay(step))
            last = max(last, ends[step])
            if step.kind in ("barrier", "grid barrier", "fence", "branch"):
                floor = ends[step]
        # A warp has only one of the unit's schedulers, each of which has a register file.
        instructions = sum(sum(step.work.values()) for step in steps)
        return max(last, instructions * model.warp_width * model.register_files / model.rates.issue)

    def _delay(self, step: Step) -> float:
        model, delays = self._model, self._model.delays
        match step.kind:
            case "branch":
                return delays.branch
            case "barrier":
                return (
                    delays.barrier
                    + self._evidence.occupancy.warps_per_group * model.warp_width / model.rates.barrier
                )
            case "grid barrier":
                return max(delays.grid_barrier, self._evidence.groups * delays.float_atomic)
            case "fence":
                return delays.l2
            case "shuffle":
                return delays.local
            case "load" | "atomic" if step.used:
                return self._on_chip_delay(step)
        each = (
            count * (delays.special if pipe == "special" else delays.arithmetic)
            for pipe, count in step.work.items()
        )
        return sum(each) * (_DEPENDENT_SHARE if len(step.work) > 1 else 1)

    def _on_chip_delay(self, step: Step) -> float:
        access, model = self._evidence.access(step), self._model
        passes = local_passes(step, access.local_passes, model) + access.global_passes
        first = model.delays.local if access.local_passes else model.delays.l1
        return first + max(passes - 1, 0) / model.rates.passes

    def _goes_far(self, step: Step) -> bool:
        return step.kind in ("load", "atomic") and step.used and self._evidence.access(step).in_global > 0

    def _blockers(self, steps: list[Step]) -> dict[Step, Step]:
        """A load needs registers to land in, so it may have to wait until an earlier one has come back."""
        room = max(round(self._evidence.occupancy.registers * _LANDING_SHARE), _FEWEST_LANDINGS)
        landings: list[Step] = []
        blockers = {}
        for step in filter(self._goes_far, steps):
            results = step.source.results if isinstance(step.source, ir.Load) else ()
            landings += [step] * max(sum(result.type.size for result in results) // 4, 1)
            if len(landings) > room:
                blockers[step] = landings[-room - 1]
        return blockers

    def _memory_delays(self, steps: list[Step], blockers: dict[Step, Step]) -> dict[Step, float]:
        """Loads that are on their way together are only as quick as the slowest of them."""
        depths: dict[Step | None, int] = {}
        flights: defaultdict[int, list[Step]] = defaultdict(list)
        for step in steps:
            depths[step] = max(
                depths.get(given, 0) for given in (*step.inputs, step.after, blockers.get(step))
            )
            if self._goes_far(step):
                depths[step] += 1
                flights[depths[step]].append(step)
        delays, found = self._model.delays, {}
        for flight in flights.values():
            accesses = [self._evidence.access(step) for step in flight]
            from_l2 = min(sum(access.from_l2 for access in accesses), 1)
            from_memory = min(sum(access.from_memory for access in accesses), 1)
            beyond = from_l2 * (delays.l2 - delays.l1) + from_memory * (delays.memory - delays.l2)
            beyond *= 1 + _SPREAD * log2(max(sum(access.from_l2 for access in accesses), 1))
            found.update({step: self._on_chip_delay(step) + beyond for step in flight})
        return found

    def _stretched(self, instructions: float) -> float:
        """The cycles for a warp that runs this many of the source's instructions."""
        evidence, places = self._evidence, self._evidence.code.places
        usual = sum(self._times(place) * place.written for place in places)
        total = sum(evidence.runs(place) * place.written for place in places)
        share = instructions / max(evidence.outcome.counters.instructions * evidence.scale, 1)
        return self._model.delays.group + self._cycles * max(share * total / (usual or 1), 1)

    @property
    def usual(self) -> float:
        """In cycles. A group keeps its place until its last warp has finished."""
        return self._stretched(self._evidence.outcome.traffic.slowest_warp)

    @property
    def longest(self) -> float:
        return self._stretched(self._evidence.outcome.traffic.longest_warp)
