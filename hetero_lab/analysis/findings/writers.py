"""Races in which several items write one cell from one place, which no barrier between lines can mend."""

from dataclasses import replace

from hetero_lab import ir
from hetero_lab.analysis.findings.fences import Handover
from hetero_lab.analysis.findings.indices import ids_in
from hetero_lab.analysis.findings.scene import Scene
from hetero_lab.analysis.findings.sharing import shared_index
from hetero_lab.analysis.findings.updates import atomic_for, is_update, tested_first
from hetero_lab.simulator import EngineFault


def with_itself(scene: Scene, faults: list[EngineFault]) -> list[EngineFault]:
    """Where several items write one cell from one place."""
    own = (f for f in faults if scene.instruction(f.site) is scene.instruction(f.other_site))
    return [fault for fault in own if isinstance(scene.instruction(fault.site), ir.Store)]


def _as_store_with_itself(scene: Scene, fault: EngineFault) -> EngineFault | None:
    """A later access to the same cell can hide that every group makes a store, and at the same index."""
    sites = fault.site, fault.other_site
    store = next((site for site in sites if scene.stored(site)), None)
    if store is None or fault.group == fault.other_group or fault.item != fault.other_item:
        return None
    tests = (test.condition for site in sites for test, _ in scene.control.tests_before(scene.point(site)[0]))
    chosen = scene.control.sources(tests)
    one, other = (scene.indices.sum_of(scene.access(site).address) for site in sites)
    if one != other or not one.terms or any(isinstance(made, ir.Atomic) for made in chosen):
        return None
    if any(what == "group_id" for what, _ in ids_in(chosen)) or Handover(scene, fault):
        return None
    return replace(fault, site=store, other_site=store)


def hidden_writers(scene: Scene, fault: EngineFault) -> str | None:
    twin = _as_store_with_itself(scene, fault)
    return shared_index(scene, [twin], is_update(scene, twin)) if twin else None


def many_writers(scene: Scene, own: list[EngineFault]) -> str:
    say, updates = scene.say, is_update(scene, own[0])
    if found := shared_index(scene, own, updates):
        return found
    if updates:
        return (
            "Both can read the old value before either writes, and then an update is lost. "
            f"Use {atomic_for(scene, own[0])}, or give each {say.item} a cell of its own."
        )
    if scene.stores_constant(own[0].site):
        return same_value(scene, own[0])
    if found := tested_first(scene, own[0]):
        return found
    if all(fault.reason == "same_value" for fault in own):
        return same_value(scene, own[0])
    region = scene.regions[own[0].region or 0]
    if region.space == "local" and not region.shape and say.local_keyword:
        return (
            f"The whole {say.group} has one {region.name}, and whichever writes last wins. If each "
            f"{say.item} needs its own, declare it without {say.local_keyword}. If "
            "not, let only one of them write, or combine their values with an atomic."
        )
    return (
        f"Whichever writes last wins. Give each {say.item} a cell of its own, or let only one of them write. "
        "To combine their values, use an atomic."
    )


def same_value(scene: Scene, fault: EngineFault) -> str:
    if scene.stores_constant(fault.site) and scene.stores_constant(fault.other_site):
        return (
            "Both write the same constant. If they are meant to share this cell, one write is enough. If "
            "not, check the index."
        )
    return (
        "With these inputs both write the same value. If that is always so, it is enough for one "
        f"{scene.say.item} to write it. If not, whichever writes last wins: give each a cell of its own, or "
        "combine their values with an atomic."
    )
