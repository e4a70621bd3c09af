"""How long atomic operations queue, and stores to one address."""

from math import ceil, sqrt

from hetero_lab import ir
from hetero_lab.analysis.performance.evidence import Observations, Requests
from hetero_lab.devices import DeviceModel
from hetero_lab.simulator.traffic import SLICE_LINES

_WHOLE_LINES = 0.78
"""A turn of a request for whole lines, beside one of a scattered request."""
_CONVOY = 0.6
"""Warps that add floats to the same few words fall into step, and keep a slice this much longer."""
_STRADDLED = 1.5
"""The slices that a moving hot spot covers, beyond its own length."""
_FIRST_TRY, _RETRIES = 0.52, 0.38
"""A compare-and-swap loop's turn takes this share of `local_float_atomic`, times this power of the turns."""
_USUAL_WARPS, _RIVAL_WARP = 8, 0.087
"""That is in a group of the first. Each further warp that wants the same word adds the second."""
_MERGED = 0.3
"""The share of the stores to a flag that leave the unit, where a group's warps make them at the same time."""


def _is_float(atomic: ir.Instruction | None) -> bool:
    return isinstance(atomic, ir.Atomic) and atomic.operation.startswith("f")


def local_passes(atomic: ir.Atomic, requests: Requests, evidence: Observations) -> float:
    """Local memory has no atomics for floats or for 64 bits, so those take a compare-and-swap loop."""
    model, wide = evidence.model, atomic.result.type.size == 8
    native = atomic.operation in ("load", "store", "exchange", "compare_exchange")
    if native or not requests.local or not (wide or _is_float(atomic)):
        return requests.local_passes
    tries = _FIRST_TRY * float((requests.local_passes / requests.local) ** _RETRIES)
    colliding = requests.collisions / requests.local / model.warp_width
    rivals = _RIVAL_WARP * (evidence.occupancy.warps_per_group - _USUAL_WARPS)
    tries *= (1 + wide * colliding) * (1 + rivals * colliding)
    return requests.local_passes * tries * model.delays.local_float_atomic * model.rates.passes


def flag_cycles(evidence: Observations) -> float:
    """Stores such as `*changed = 1` take turns, and hold up all else that their slice of the L2 cache has."""
    outcome, model, stores = evidence.outcome, evidence.model, 0
    for site in outcome.profile.sites if model.l2_bytes and evidence.groups > 1 else ():
        regions = (outcome.profile.regions[region] for region in site.regions)
        if site.counters.global_store_requests and all(it.nbytes <= model.sector_bytes for it in regions):
            stores += site.counters.global_store_requests
    drifting = any(stretch.loop for stretch in evidence.code.stretches)
    return stores * evidence.scale * model.delays.float_atomic * (1 if drifting else _MERGED)


def _at_busiest_slice(turns: float, places: float, model: DeviceModel) -> float:
    """A hash deals the places out among the slices, so some slices get more than their share."""
    each = places * model.clock / model.l2_lines
    return turns / places * max(0.7 + each + 0.7 * sqrt(each), 1)


def global_cycles(evidence: Observations) -> float:
    """At the busiest place in global memory."""
    outcome, model, scale, traffic = (
        evidence.outcome,
        evidence.model,
        evidence.scale,
        evidence.outcome.traffic,
    )
    if not traffic.atomic_turns:
        return 0
    every = zip(outcome.sites, outcome.profile.sites, traffic.sites, strict=True)
    sites = [(info, site, seen) for info, site, seen in every if info.kind == "atomic" and seen.requests]
    places = traffic.atomic_turns / traffic.hottest_slice.turns
    if not traffic.hottest_slice.lasting:
        # The groups work their way through the arrays, and only those that are resident can spread the load.
        regions = {region for _, site, _ in sites for region in site.regions}
        extents = filter(None, (outcome.profile.regions[region].written for region in regions))
        length = sum(end - start for start, end in extents) / (SLICE_LINES * model.line_bytes)
        waves = ceil(evidence.on_busiest_unit / evidence.resident)
        places = min(places * scale, length / waves + _STRADDLED)
    slices = _at_busiest_slice(traffic.atomic_turns * scale, places, model) * model.delays.atomic
    sector, floats = traffic.hottest_sector, any(_is_float(info.instruction) for info, *_ in sites)
    collisions = sum(site.counters.atomic_collisions for _, site, _ in sites)
    if not collisions and traffic.atomic_turns > 3 * sum(seen.lines for *_, seen in sites):
        slices *= _WHOLE_LINES
    elif floats and sector.lasting:
        slices *= 1 + _CONVOY * collisions / sum(seen.requests for *_, seen in sites) / model.warp_width
    return max(slices, floats * sector.turns * (scale if sector.lasting else 1) * model.delays.float_atomic)
