"""Warns of a deadlock that only the estimated registers would bring about.

The checked run lets in as many groups as everything but registers allows, so that no error rests on a guess.
"""

from collections.abc import Iterator
from dataclasses import replace

from hetero_lab import ir
from hetero_lab.core.findings import Finding
from hetero_lab.core.languages import words
from hetero_lab.core.launch import Launch
from hetero_lab.core.performance import Occupancy
from hetero_lab.devices import DeviceModel
from hetero_lab.simulator import Outcome, machine
from hetero_lab.simulator.faults import read_faults

_SLOWER, _SPARE_STEPS = 4, 1_000_000


def _may_wait(outcome: Outcome) -> bool:
    whole = (
        getattr(site.instruction, "scope", "") == "device" for site in outcome.sites if site.kind == "barrier"
    )
    return any(whole) or any(site.kind == "loop" for site in outcome.sites)


def crowded_out(
    checked: Outcome, kernel: ir.Kernel, launch: Launch, model: DeviceModel, fit: Occupancy
) -> Iterator[Finding]:
    """Runs the launch again with the groups that `fit` allows, if those may wait for the rest."""
    held, total = fit.groups * model.compute_units, launch.geometry.group_count
    if checked.sample or held >= min(checked.resident_groups, total) or not _may_wait(checked):
        return
    bounded = replace(launch, max_steps=_SLOWER * checked.profile.steps + _SPARE_STEPS)
    with machine.run(
        kernel, bounded, model, mode=machine.Mode(checked=False, registers=fit.registers)
    ) as run:
        stuck = [fault for fault in read_faults(run) if fault.kind in ("deadlock", "step_limit")]
        if not stuck or run.report.groups_started == total:
            return
    say, site = words(kernel.signature.language), stuck[0].site
    advice = (
        f"This rests on an estimate: about {fit.registers} registers for each {say.item}, which only the "
        f"device's own compiler knows. With those the device holds {held:,} of the launch's {total:,} "
        f"{say.group}s, and they wait for one that never starts. Launch at most {held:,} and loop over the "
        "data, or split the kernel into two launches."
    )
    at = stuck[0].loop if site is None else checked.sites[site].location
    yield Finding("deadlock", "warning", "possible deadlock", at, (), advice)
