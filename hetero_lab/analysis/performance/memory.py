"""The traffic to main memory.

Where only a part of a launch was watched, that part was the first to touch much that its neighbours share.
Scaled up, those misses would read an array many times over. So first touches are cut back to the size of the
array, unless the accesses are scattered over more than the L2 cache holds.
"""

from collections import defaultdict
from dataclasses import dataclass

from hetero_lab.core.counters import Site
from hetero_lab.devices import DeviceModel
from hetero_lab.simulator import Outcome
from hetero_lab.simulator.traffic import SiteTraffic, TrafficFlow


@dataclass(frozen=True)
class MemoryFlow:
    nbytes: float
    written_bytes: float
    """A part of `nbytes`."""
    lines: float
    real_misses: tuple[float, ...]
    """For each site, the share of its misses that the whole launch would also have."""


def _real_share(flows: list[TrafficFlow], array_sectors: float, unshared: float) -> float:
    new, old = sum(flow.new_sectors for flow in flows), sum(flow.old_sectors for flow in flows)
    return 1 - max(new - array_sectors, 0) * (1 - unshared) / (new + old) if new else 1


def _array_flow(
    sites: list[tuple[Site, SiteTraffic]], size: int, model: DeviceModel, scale: float
) -> tuple[float, float, float, float]:
    """Sectors, those of them that are written, lines, and the real share of the misses."""
    seen = [traffic for _, traffic in sites]
    scatter = (
        sum(traffic.lines for traffic in seen) / sum(traffic.requests for traffic in seen) / model.warp_width
    )
    partial = scale > 1 or any(traffic.partial for traffic in seen)
    unshared = min(scatter, 1) * max(1 - model.l2_bytes / max(size, 1), 0) if partial else 1
    fetched, dirtied = [traffic.fetched for traffic in seen], [traffic.dirtied for traffic in seen]
    read, written = (
        _real_share(flows, size / model.sector_bytes / scale, unshared) for flows in (fetched, dirtied)
    )
    read_sectors, read_lines = read * sum(f.sectors for f in fetched), read * sum(f.lines for f in fetched)
    dirty_sectors, dirty_lines = (
        written * sum(f.sectors for f in dirtied),
        written * sum(f.lines for f in dirtied),
    )

    # Memory cannot write a part of a sector, so the rest of it must be read first.
    stored = sum(site.counters.global_store_bytes for site, _ in sites) / model.sector_bytes
    unfilled = written * sum(traffic.unfilled_sectors for traffic in seen)
    holes = min(2 * (1 - stored / dirty_sectors), 1) * unfilled if dirty_sectors > stored else 0
    # Sectors that are written one by one leave the cache a line at a time, if the cache can gather them.
    # It cannot where each was fetched by itself first.
    again = written * sum(flow.old_sectors for flow in dirtied)
    gathered = max(
        dirty_sectors * model.sector_bytes / model.line_bytes, min(holes + again + read_lines, dirty_lines)
    )
    return (
        read_sectors + dirty_sectors + holes,
        dirty_sectors,
        read_lines + gathered + min(holes, gathered),
        read,
    )


def memory_flow(outcome: Outcome, model: DeviceModel, scale: float) -> MemoryFlow:
    profile, traffic = outcome.profile, outcome.traffic.sites
    arrays: defaultdict[tuple[int, ...], list[int]] = defaultdict(list)
    for index, site in enumerate(profile.sites):
        if traffic[index].requests:
            arrays[site.regions].append(index)
    sectors = written = lines = 0.0
    real_misses = [1.0] * len(traffic)
    for regions, indices in arrays.items():
        size = sum(profile.regions[region].nbytes for region in regions)
        sites = [(profile.sites[index], traffic[index]) for index in indices]
        more_sectors, more_written, more_lines, share = _array_flow(sites, size, model, scale)
        sectors, written, lines = sectors + more_sectors, written + more_written, lines + more_lines
        for index in indices:
            real_misses[index] = share if model.l2_bytes else 1
    each = scale * model.sector_bytes
    return MemoryFlow(sectors * each, written * each, lines * scale, tuple(real_misses))
