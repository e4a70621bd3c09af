"""Runs a launch again in other orders, for the races that its own order happens to keep apart.

A lock that forgot its loop works as long as nobody comes while it is held, and then the race check, which
judges the run that it sees, has nothing to say.
"""

from collections.abc import Iterable
from dataclasses import replace

from hetero_lab import ir
from hetero_lab.core.counters import Profile
from hetero_lab.core.launch import Launch
from hetero_lab.devices import DeviceModel
from hetero_lab.simulator import machine
from hetero_lab.simulator.faults import EngineFault, read_faults
from hetero_lab.simulator.lowering import lower
from hetero_lab.simulator.simulation import Outcome

_SEEDS = (7, 1, 0, 6, 4, 5, 2, 3, *range(8, 32))
"""The first, with its long delays, finds the most by itself."""
_UNFENCED_RUNS = 6
_STEPS = 2_000_000
"""About what the other orders may take together. One is always tried for a kernel that has fences."""
_STEPS_TO_START = 50_000
_SPARE_STEPS = 1_000_000
HARMLESS = ("same_value", "no_acquire_by_habit", "no_relay")


def contended(launch: Launch, seed: int, profile: Profile) -> Launch:
    """The launch in another order. `profile` is from its own order, and bounds the steps of this one."""
    return replace(launch, schedule="contended", seed=seed, max_steps=2 * profile.steps + _SPARE_STEPS)


def _has_race(faults: Iterable[EngineFault]) -> bool:
    return any(fault.kind == "race" and fault.reason not in HARMLESS for fault in faults)


def _shares_plain_data(profile: Profile) -> bool:
    """Whether any load or store went to memory that was written, as one side of every race does."""
    plain = {index for site in profile.sites if site.kind in ("load", "store") for index in site.regions}
    return any(
        profile.regions[index].written and profile.regions[index].space != "private" for index in plain
    )


def with_hidden_races(outcome: Outcome, kernel: ir.Kernel, launch: Launch, model: DeviceModel) -> Outcome:
    profile = outcome.profile
    if launch.schedule != "ordered" or not lower(kernel).signalling.steers or not profile.complete:
        return outcome
    if _has_race(outcome.faults) or not _shares_plain_data(profile):
        return outcome
    return replace(outcome, faults=(*_hidden_races(outcome, kernel, launch, model), *outcome.faults))


def _hidden_races(
    outcome: Outcome, kernel: ir.Kernel, launch: Launch, model: DeviceModel
) -> tuple[EngineFault, ...]:
    profile, found = outcome.profile, outcome.faults
    count = _STEPS // (profile.steps + _STEPS_TO_START)
    count = max(count, 1) if lower(kernel).signalling.orders else min(count, _UNFENCED_RUNS)
    known = {frozenset((fault.site, fault.other_site)) for fault in found if fault.kind == "race"}
    hidden: list[EngineFault] = []
    for seed in _SEEDS[:count]:
        with machine.run(kernel, contended(launch, seed, profile), model) as run:
            races = [fault for fault in read_faults(run) if fault.kind == "race"]
        if _has_race(races):
            return tuple(replace(fault, seed=seed) for fault in races if fault.reason != "same_value")
        new = [fault for fault in races if frozenset((fault.site, fault.other_site)) not in known]
        hidden = hidden or [replace(fault, seed=seed) for fault in new if fault.reason != "same_value"]
    return tuple(hidden)
