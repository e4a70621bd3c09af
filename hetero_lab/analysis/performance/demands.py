"""Adds up what a launch asks of each part of the device."""

from collections import defaultdict
from dataclasses import dataclass, field

from hetero_lab import ir
from hetero_lab.analysis.performance.evidence import Observations
from hetero_lab.simulator.device_code import MachineStep, Stretch

_PRIVATE_LINE_COST = 1.5
"""A line of private memory that leaves the unit, beside one of global memory."""
_GATHERED_SHARE, _ATOMIC_SHARE = 0.5, 2 / 3
"""What a store that follows its neighbour, and an atomic, cost the L2 cache beside an ordinary store."""
_LEFT_DIRTY = 0.15
"""The share of the L2 cache that may still hold unwritten results when a launch ends."""


def _totals() -> defaultdict[str, float]:
    return defaultdict(float)


@dataclass
class Demands:
    issued: defaultdict[str, float] = field(default_factory=_totals)
    """Instructions of warps, by pipe."""
    computed: defaultdict[str, float] = field(default_factory=_totals)
    """Instructions of active work-items, by pipe."""
    flops: defaultdict[str, float] = field(default_factory=_totals)
    """By pipe."""
    barriers: float = 0
    passes: float = 0
    """Through the L1 cache and local memory, which share their banks."""
    conflict_passes: float = 0
    """Those of `passes` that bank conflicts in local memory cause."""
    atomic_passes: float = 0
    """Those that colliding atomics in local memory cause."""
    constant_passes: float = 0
    l2_read_bytes: float = 0
    l2_read_lines: float = 0
    l2_written_bytes: float = 0
    l2_written_lines: float = 0
    memory_bytes: float = 0
    memory_lines: float = 0
    atomic_cycles: float = 0
    """At the busiest place in global memory."""


def is_float_atomic(instruction: ir.Instruction | None) -> bool:
    return isinstance(instruction, ir.Atomic) and instruction.operation.startswith("f")


def _add_private(
    demands: Demands, evidence: Observations, stores: bool, sectors: float, lines: float
) -> None:
    """Stores go through to the L2 cache, even while the L1 cache holds the whole array."""
    share = 1 if stores else evidence.private_l1_misses
    nbytes, lines = share * sectors * evidence.model.sector_bytes, share * lines
    if stores:
        demands.l2_written_bytes += nbytes
        demands.l2_written_lines += lines * _PRIVATE_LINE_COST
    else:
        demands.l2_read_bytes += nbytes
        demands.l2_read_lines += lines
    demands.memory_bytes += nbytes * evidence.private_l2_misses
    demands.memory_lines += lines * evidence.private_l2_misses * _PRIVATE_LINE_COST


def _add_access(demands: Demands, step: MachineStep, evidence: Observations) -> None:
    requests, model, scale = evidence.requests(step), evidence.model, evidence.scale
    local = requests.local_passes
    if is_float_atomic(step.source):
        # A compare-and-swap is tried again more often where more lanes want the same word.
        rivalry = 1 + local / (requests.local or 1) / model.warp_width
        local *= rivalry * model.delays.local_float_atomic * model.rates.passes
    demands.passes += scale * (requests.far_passes + local)
    if step.kind == "atomic":
        demands.atomic_passes += scale * max(local - requests.ideal_local_passes, 0)
    elif model.banks:
        demands.conflict_passes += scale * (local - requests.ideal_local_passes)
    if not step.uniform:
        demands.constant_passes += scale * requests.constant_passes
    if not model.l2_bytes:
        demands.memory_bytes += scale * requests.global_sectors * model.sector_bytes
    if requests.private_lines:
        sectors, lines = scale * requests.private_sectors, scale * requests.private_lines
        _add_private(demands, evidence, step.kind != "load", sectors, lines)


def _add_spills(demands: Demands, stretch: Stretch, evidence: Observations) -> None:
    model, runs = evidence.model, evidence.runs(stretch.blocks[0])
    for stores, words in enumerate((stretch.spill_loads, stretch.spill_stores)):
        nbytes = runs * words * 4 * model.warp_width
        demands.issued["simple"] += runs * words
        demands.passes += runs * words
        _add_private(demands, evidence, bool(stores), nbytes / model.sector_bytes, nbytes / model.line_bytes)


def _add_caches(demands: Demands, evidence: Observations) -> None:
    outcome, model, scale = evidence.outcome, evidence.model, evidence.scale
    sites = [pair for pair in zip(outcome.sites, outcome.traffic.sites, strict=True) if pair[1].requests]
    for info, traffic in sites:
        nbytes, lines = traffic.l2.sectors * model.sector_bytes * scale, traffic.l2.lines * scale
        if info.kind == "load":
            demands.l2_read_bytes += nbytes
            demands.l2_read_lines += lines
        else:
            share = _GATHERED_SHARE if id(info.instruction) in evidence.code.gathered else 1
            share *= _ATOMIC_SHARE if info.kind == "atomic" else 1
            demands.l2_written_bytes += nbytes * share
            demands.l2_written_lines += lines * share
    if model.l2_bytes:
        memory = evidence.memory
        left = min(memory.written_bytes, model.l2_bytes * _LEFT_DIRTY)
        demands.memory_bytes += memory.nbytes - left
        demands.memory_lines += max(memory.lines - left / model.line_bytes, 0)
    # What comes in from the L2 cache takes its turn at the banks too.
    demands.passes += demands.l2_read_bytes / model.line_bytes

    floats = any(is_float_atomic(info.instruction) for info, _ in sites)
    queues = (
        (outcome.traffic.hottest_slice, model.delays.atomic),
        (outcome.traffic.hottest_sector, model.delays.float_atomic if floats else 0),
    )
    demands.atomic_cycles = max(spot.turns * (scale if spot.lasting else 1) * each for spot, each in queues)


def add_up(evidence: Observations) -> Demands:
    demands, issues = Demands(), dict[int, float]()
    for stretch in evidence.code.stretches:
        # A warp goes through a predicated block even if all its work-items are idle.
        for index in stretch.blocks:
            issues.setdefault(index, evidence.runs(stretch.blocks[0]))
        if saved := stretch.instructions - evidence.form(stretch).instructions:
            demands.issued["simple"] -= saved * evidence.runs(stretch.blocks[0])
        if stretch.spill_loads:
            _add_spills(demands, stretch, evidence)
    for index, block in evidence.code.blocks.items():
        runs, items = evidence.runs(index), evidence.item_runs(index)
        for pipe, count in block.work.items():
            demands.issued[pipe] += issues[index] * count
            demands.computed[pipe] += items * count
        for precision, count in block.flops.items():
            demands.flops[precision] += items * count
        demands.passes += runs * block.shuffles
        demands.barriers += runs * block.barriers
        for step in block.accesses if runs else ():
            _add_access(demands, step, evidence)
    demands.issued["simple"] += demands.issued["multiply"] * (evidence.model.multiply_instructions - 1)
    _add_caches(demands, evidence)
    return demands
