"""Tells engine/caches.c how a launch shares the caches, and reads back what it saw."""

from dataclasses import dataclass
from typing import Any

from hetero_lab.core.launch import Geometry
from hetero_lab.core.performance import Occupancy
from hetero_lab.devices import DeviceModel
from hetero_lab.simulator.bytecode import Bytecode
from hetero_lab.simulator.device_code import DeviceCode
from hetero_lab.simulator.native import constant, ffi

SLICE_LINES = 4
"""Neighbouring lines that one slice of the L2 cache holds, and whose atomics therefore queue together."""
_FEWEST_SHARERS = 8
_USABLE = 0.85
"""The share of the L1 cache that data can fill before it starts to be lost."""


@dataclass(frozen=True)
class TrafficFlow:
    lines: float
    new_sectors: float
    old_sectors: float
    """Those that had been in the L2 cache before."""

    @property
    def sectors(self) -> float:
        return self.new_sectors + self.old_sectors


@dataclass(frozen=True)
class SiteTraffic:
    """Scaled up from the requests that were watched to all of the site's."""

    requests: int
    """To global memory, as are the next seven."""
    passes: float
    lines: float
    served: tuple[float, ...]
    """The requests that wait for the L1 cache, the L2 cache and main memory."""
    l2: TrafficFlow
    fetched: TrafficFlow
    dirtied: TrafficFlow
    unfilled_sectors: float
    local_turns: float
    """The passes that its atomics on local memory take."""
    constant_passes: int
    private_passes: float
    private_lines: float
    private_sectors: float
    partial: bool
    """Whether some requests went unwatched."""


@dataclass(frozen=True)
class Hotspot:
    """The longest queue of atomic operations."""

    turns: float
    lasting: bool
    """Whether groups from all over the grid join it, so that more groups would make it longer."""


@dataclass(frozen=True)
class Traffic:
    sites: tuple[SiteTraffic, ...]
    hottest_sector: Hotspot
    hottest_slice: Hotspot
    atomic_turns: float
    """At all the slices together."""
    longest_warp: int
    """In the source's instructions."""
    slowest_warp: float
    """The same for each group's longest warp, on average."""


_NO_FLOW = TrafficFlow(0, 0, 0)
_NO_ACCESS = SiteTraffic(0, 0, 0, (0, 0, 0), _NO_FLOW, _NO_FLOW, _NO_FLOW, 0, 0, 0, 0, 0, 0, False)
NO_TRAFFIC = Traffic((), Hotspot(0, False), Hotspot(0, False), 0, 0, 0)


def rules(
    model: DeviceModel,
    geometry: Geometry,
    fit: Occupancy,
    code: DeviceCode,
    bytecode: Bytecode,
    sampled: int | None,
) -> tuple[Any, Any]:
    """api.h's CacheRules, and what it points to."""
    groups, units = geometry.group_count, model.compute_units
    on_unit = min(fit.groups, -(-groups // units))
    l1_bytes = max(model.l1_bytes - model.l1_holds_local * on_unit * fit.local_bytes, 0)
    sharers = units if not sampled or groups <= units else max(units * sampled // groups, _FEWEST_SHARERS)
    combined = ffi.new("uint8_t[]", [id(site.instruction) in code.combined for site in bytecode.sites])
    figures = {
        "line_bytes": model.line_bytes,
        "burst_bytes": min(model.burst_bytes, model.line_bytes),
        "slice_bytes": model.line_bytes * SLICE_LINES,
        "l1_lines": int(l1_bytes * _USABLE) // model.line_bytes,
        "unit_warps": on_unit * fit.warps_per_group,
        "l2_bytes": model.l2_bytes,
        "all_warps": min(groups, fit.groups * units) * fit.warps_per_group,
        "sharers": min(sharers + 1, 255),
        "together": groups <= fit.groups * units,
        "combined": combined,
    }
    return ffi.new("CacheRules *", figures), combined


def _site(seen: Any, counted: Any) -> SiteTraffic:
    requests, local, constants, private = (
        counted[constant("SPACE", space)] for space in ("global", "local", "constant", "private")
    )
    if not (requests.requests or constants.requests or private.requests or seen.local_atomics):
        return _NO_ACCESS
    private_scale = private.requests / max(seen.private_requests, 1)
    scale = requests.requests / max(seen.requests, 1)
    # The requests that were watched may have had more lanes than the rest.
    moved = min(scale, requests.units / max(seen.l2.new_sectors, 1)) if scale > 1 else scale
    l2, fetched, dirtied = (
        TrafficFlow(flow.lines * moved, flow.new_sectors * moved, flow.old_sectors * moved)
        for flow in (seen.l2, seen.fetched, seen.dirtied)
    )
    return SiteTraffic(
        requests=requests.requests,
        passes=seen.passes * scale,
        lines=seen.lines * scale,
        served=tuple(count * scale for count in seen.served),
        l2=l2,
        fetched=fetched,
        dirtied=dirtied,
        unfilled_sectors=seen.unfilled_sectors * moved,
        local_turns=seen.local_turns * local.requests / max(seen.local_atomics, 1),
        constant_passes=constants.units,
        private_passes=seen.private_passes * private_scale,
        private_lines=seen.private_lines * private_scale,
        private_sectors=seen.private_sectors * private_scale,
        partial=scale > 1,
    )


def read(report: Any, bytecode: Bytecode) -> Traffic:
    sites = [
        _site(report.cache_counts[i], report.sites[i].traffic) if site.size else _NO_ACCESS
        for i, site in enumerate(bytecode.sites)
    ]
    atomics = [i for i, site in enumerate(bytecode.sites) if site.kind == "atomic"]
    watched = sum(report.cache_counts[i].l2.new_sectors for i in atomics)
    scale = sum(sites[i].l2.sectors for i in atomics) / max(watched, 1)
    hotspots = []
    for spot in report.hotspots:
        lasting = 2 * spot.span >= report.hotspots[2].span
        hotspots.append(Hotspot(spot.turns * (scale if lasting else 1), lasting))
    return Traffic(
        tuple(sites),
        hotspots[0],
        hotspots[1],
        hotspots[2].turns,
        report.longest_warp,
        report.slowest_warps / max(report.groups_done, 1),
    )
