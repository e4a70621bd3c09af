"""Turns the engine's counts of blocks and sites into counters for each line."""

from collections import Counter, defaultdict
from dataclasses import fields, replace
from typing import Any

import numpy as np

from hetero_lab import ir
from hetero_lab.core.counters import Busiest, Counters, Line, Profile, Region, Site
from hetero_lab.core.source import Location
from hetero_lab.ir.flow import successors
from hetero_lab.simulator.bytecode import NONE
from hetero_lab.simulator.machine import Finished, copy_out
from hetero_lab.simulator.native import constant, engine

_NAMES = {field.name for field in fields(Counters)}
_NOTHING = Counters()


def _site_counts(kind: str, size: int, raw: Any) -> dict[str, int]:
    if kind == "branch":
        return {"branches": raw.branches, "divergent_branches": raw.divergent_branches}
    if kind not in ("load", "store", "atomic"):
        return {}
    counts = Counter[str]()
    for space, unit in (
        ("global", "sectors"),
        ("local", "wavefronts"),
        ("constant", "passes"),
        ("private", ""),
    ):
        traffic = raw.traffic[constant("SPACE", space)]
        if traffic.requests:
            counts["private_requests" if space == "private" else f"{space}_{kind}_requests"] = (
                traffic.requests
            )
            counts[f"{space}_{kind}_{unit}"] = traffic.units
            counts[f"{space}_{kind}_ideal_{unit}"] = traffic.ideal_units
            counts[f"{space}_{kind}_bytes"] = traffic.bytes
            # The bytes count each address of a request once, and a collision is each further lane there.
            counts[f"{space}_{kind}_operations"] = traffic.bytes // size + traffic.collisions
            counts["atomic_collisions"] += traffic.collisions
    return {name: count for name, count in counts.items() if name in _NAMES}


def _with_extents(region: Region, raw: Any) -> Region:
    read, written = ((extent.start, extent.end) if extent.end else None for extent in raw)
    return replace(region, read=read, written=written)


def _guards(kernel: ir.Kernel) -> dict[int, int]:
    """For each predicated block, the one whose branch it would otherwise be behind."""
    return {
        arm: index
        for index, block in enumerate(kernel.blocks if kernel.compiled else ())
        for arm in successors(block)
        if kernel.blocks[arm].predicated
    }


def count(
    run: Finished, kernel: ir.Kernel, block_runs: dict[int, tuple[int, int]]
) -> tuple[Counters, Profile]:
    guards = _guards(kernel)
    no_branches = {id(kernel.blocks[guard].end) for guard in guards.values()}
    bytecode, report, regions = run.bytecode, run.report, run.layout.regions
    lines: defaultdict[Location | None, Counter[str]] = defaultdict(Counter)
    collectives = Counter[int]()
    for index, segment in enumerate(bytecode.segments):
        warps, items = report.blocks[index].warps, report.blocks[index].items
        if segment.starts and segment.starts[0] in guards:
            warps = block_runs[guards[segment.starts[0]]][0]
        for location, tally in segment.tallies.items() if warps else ():
            line = lines[location]
            line["instructions"] += warps * tally.instructions
            line["item_instructions"] += items * tally.instructions
            line["flops"] += items * tally.flops
            line["barriers"] += warps * tally.barriers
        if warps:
            for site in {code.site for code in segment.code} - {NONE}:
                collectives[site] += warps * (bytecode.sites[site].kind == "collective")
    touched = copy_out(report.site_regions, len(bytecode.sites) * len(regions), np.bool_)
    sites = []
    for index, info in enumerate(bytecode.sites):
        predicated = id(info.instruction) in no_branches
        counts = {} if predicated else _site_counts(info.kind, info.size, report.sites[index])
        if collectives[index]:
            counts["collectives"] = collectives[index]
        if any(counts.values()):
            lines[Location(info.location.file, info.location.line)].update(counts)
        own = tuple(np.flatnonzero(touched[index * len(regions) : (index + 1) * len(regions)]).tolist())
        sites.append(
            Site(info.kind, info.location, Counters(**counts) if counts else _NOTHING, info.size, own)
        )
    in_global, in_local, instructions = (Busiest(warp.amount, warp.group) for warp in report.busiest)
    profile = Profile(
        lines=tuple(Line(at, Counters(**lines[at])) for at in sorted(filter(None, lines))),
        sites=tuple(sites),
        regions=tuple(_with_extents(region, report.extents[index]) for index, region in enumerate(regions)),
        steps=-(-report.ticks // engine().TICKS_PER_STEP),
        complete=run.complete,
        most_instructions=instructions,
        most_global_requests=in_global,
        most_local_requests=in_local,
    )
    return Counters(**sum(lines.values(), Counter())), profile
