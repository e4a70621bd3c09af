"""Adds up what a launch asks of each part of the device."""

from collections import defaultdict
from dataclasses import dataclass, field

from hetero_lab import ir
from hetero_lab.analysis.performance.evidence import Evidence
from hetero_lab.devices import DeviceModel
from hetero_lab.simulator.optimiser import Step

_FLOPS = {"fma": 2, "fadd": 1, "fsub": 1, "fmul": 1}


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


def local_passes(step: Step, passes: float, model: DeviceModel) -> float:
    """`passes` is for one of the source's accesses, and the step may stand for several neighbouring ones."""
    if is_float_atomic(step.source):
        return passes * model.delays.local_float_atomic * model.rates.passes
    return max(passes, step.merged / 2) if model.merges_passes and passes else passes * step.merged


def _add_access(demands: Demands, step: Step, runs: float, evidence: Evidence) -> None:
    access, model = evidence.access(step), evidence.model
    local = local_passes(step, access.local_passes, model)
    demands.passes += runs * (access.global_passes + local)
    if step.kind == "atomic":
        demands.atomic_passes += runs * max(local - access.ideal_local_passes, 0)
    elif model.banks:
        demands.conflict_passes += runs * (access.local_passes - access.ideal_local_passes)
    if not step.uniform:
        demands.constant_passes += runs * access.constant_passes
    private = runs * access.private_bytes * (evidence.private_misses if step.kind == "load" else 1)
    if not model.l2_bytes:
        demands.memory_bytes += runs * access.sectors * model.sector_bytes + private
    elif step.kind == "load":
        demands.l2_read_bytes += private
    else:
        demands.l2_written_bytes += private


def _add_caches(demands: Demands, evidence: Evidence) -> None:
    outcome, model, scale = evidence.outcome, evidence.model, evidence.scale
    for info, traffic in zip(outcome.sites, outcome.traffic.sites, strict=True):
        nbytes, lines = traffic.l2.sectors * model.sector_bytes * scale, traffic.l2.lines * scale
        if info.kind == "load":
            demands.l2_read_bytes += nbytes
            demands.l2_read_lines += lines
        else:
            demands.l2_written_bytes += nbytes
            demands.l2_written_lines += lines
    if model.l2_bytes:
        demands.memory_bytes, demands.memory_lines = evidence.memory.nbytes, evidence.memory.lines

    sites = zip(outcome.sites, outcome.traffic.sites, strict=True)
    floats = any(is_float_atomic(info.instruction) and traffic.requests for info, traffic in sites)
    queues = (
        (outcome.traffic.hottest_slice, model.delays.atomic),
        (outcome.traffic.hottest_sector, model.delays.float_atomic if floats else 0),
    )
    demands.atomic_cycles = max(spot.turns * (scale if spot.lasting else 1) * each for spot, each in queues)


def add_up(evidence: Evidence) -> Demands:
    demands = Demands()
    for place in evidence.code.places:
        issues, runs, items = evidence.issues(place), evidence.runs(place), evidence.item_runs(place)
        for step in place.steps:
            for pipe, count in step.work.items():
                demands.issued[pipe] += issues * count
                demands.computed[pipe] += items * count
            if step.kind in ("load", "store", "atomic"):
                _add_access(demands, step, runs, evidence)
            elif step.kind == "shuffle":
                demands.passes += runs * max(step.words, 1)
            elif step.kind in ("barrier", "grid barrier"):
                demands.barriers += runs
            elif isinstance(step.source, ir.Op) and step.name in _FLOPS and not step.literal:
                precision = {2: "half", 4: "single", 8: "double"}[step.source.result.type.size]
                demands.flops[precision] += items * _FLOPS[step.name]
    demands.issued["simple"] += demands.issued["multiply"] * (evidence.model.multiply_instructions - 1)
    _add_caches(demands, evidence)
    return demands
