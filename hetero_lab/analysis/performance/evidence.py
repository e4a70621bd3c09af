"""Joins the optimised code to what the simulator counted while it ran the source."""

from collections import defaultdict
from dataclasses import dataclass

from hetero_lab import ir
from hetero_lab.analysis.performance.memory import MemoryFlow, memory_flow
from hetero_lab.core.counters import Site
from hetero_lab.core.launch import Geometry
from hetero_lab.devices import DeviceModel
from hetero_lab.simulator import Outcome
from hetero_lab.simulator.optimiser import Place, Step, optimise
from hetero_lab.simulator.traffic import SiteTraffic


@dataclass
class Access:
    """What one of the source's loads, stores or atomics does on average, each time that a warp runs it."""

    global_passes: float = 0
    local_passes: float = 0
    ideal_local_passes: float = 0
    constant_passes: float = 0
    private_bytes: float = 0
    sectors: float = 0
    """In global memory."""
    in_global: float = 0
    """The share of its requests that go to global or private memory."""
    from_l2: float = 0
    """The share that wait for the L2 cache, or longer."""
    from_memory: float = 0


class Evidence:
    """Counts here are for the whole launch, even if only a sample of its groups ran."""

    def __init__(self, outcome: Outcome, kernel: ir.Kernel, geometry: Geometry, model: DeviceModel) -> None:
        self.outcome, self.kernel, self.model = outcome, kernel, model
        self.code, self.occupancy = optimise(kernel), outcome.occupancy
        self.groups = geometry.group_count
        self.scale = self.groups / outcome.groups_done
        self.memory: MemoryFlow = memory_flow(outcome, model, self.scale)
        self._sites: defaultdict[int, list[tuple[Site, SiteTraffic, float]]] = defaultdict(list)
        for index, info in enumerate(outcome.sites):
            site, traffic = outcome.profile.sites[index], outcome.traffic.sites[index]
            self._sites[id(info.instruction)].append((site, traffic, self.memory.real_misses[index]))
        units = model.compute_units
        self.on_busiest_unit = -(-self.groups // units)
        self.resident = min(self.occupancy.groups, self.on_busiest_unit)
        """The groups that share that unit."""
        private = self.code.private_bytes * self.resident * geometry.group_size
        self.private_misses = max(1 - model.l1_bytes / 2 / private, 0) if private else 0
        """Private arrays get about half of the L1 cache."""
        self._accesses: dict[int, Access] = {}

    def block_runs(self, block: int) -> float:
        return self.outcome.block_runs.get(block, (0, 0))[0] * self.scale

    def runs(self, place: Place) -> float:
        """By warps with at least one work-item that wants to."""
        return self.block_runs(place.block) * place.share

    def issues(self, place: Place) -> float:
        """By all warps. One goes through a predicated place even if all its work-items are idle."""
        while place.predicated and place.guard:
            place = place.guard
        return self.runs(place)

    def item_runs(self, place: Place) -> float:
        return self.outcome.block_runs.get(place.block, (0, 0))[1] * self.scale * place.share

    def access(self, step: Step) -> Access:
        if id(step.source) not in self._accesses:
            self._accesses[id(step.source)] = self._average(step.source)
        return self._accesses[id(step.source)]

    def _average(self, instruction: ir.Instruction | None) -> Access:
        access, sites = Access(), self._sites[id(instruction)]
        for site, traffic, real_misses in sites:
            c = site.counters
            local = c.local_load_requests + c.local_store_requests + c.local_atomic_requests
            if not (requests := traffic.requests + local + c.constant_load_requests + c.private_requests):
                continue
            wavefronts = c.local_load_wavefronts + c.local_store_wavefronts
            ideal = c.local_load_ideal_wavefronts + c.local_store_ideal_wavefronts + c.local_atomic_requests
            access.global_passes += (traffic.passes + c.private_requests) / requests
            access.local_passes += (wavefronts + traffic.local_turns) / requests
            access.ideal_local_passes += ideal / requests
            access.private_bytes += c.private_requests * site.size * self.model.warp_width / requests
            access.constant_passes += traffic.constant_passes / requests
            access.sectors += (
                c.global_load_sectors + c.global_store_sectors + c.global_atomic_sectors
            ) / requests
            access.in_global = (traffic.requests + c.private_requests) / requests
            access.from_l2 = max(
                access.from_l2,
                (sum(traffic.served[1:]) + c.private_requests * self.private_misses) / requests,
            )
            # Groups that all run at once all wait for the one that fetches what they share.
            waiting = traffic.served[2] * (1 if self.on_busiest_unit == self.resident else real_misses)
            access.from_memory = max(access.from_memory, waiting / requests)
        return access
