"""Why several items come to one cell from one place: an id that the index lacks, or rows that overlap."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from hetero_lab import ir
from hetero_lab.analysis.findings.indices import Id, Index, Part, ids_in
from hetero_lab.analysis.findings.scene import Scene, counted
from hetero_lab.analysis.findings.updates import atomic_for
from hetero_lab.core.findings import Finding
from hetero_lab.ir.tidy import operands_of
from hetero_lab.simulator import EngineFault

_WITHOUT_EFFECT = ir.Op | ir.Offset | ir.Query | ir.Assign


def _listed(scene: Scene, what: str, axes: list[int], joint: str = " and ") -> str:
    return joint.join(scene.id(what, axis) for axis in axes)


def _spread(scene: Scene, what: str, used: set[Id]) -> list[int]:
    """The axes along which the launch has several values of an id that is not used."""
    geometry = scene.launch.geometry
    sizes = geometry.groups if what == "group_id" else geometry.local_size
    return [axis for axis in range(3) if sizes[axis] > 1 and (what, axis) not in used]


def _global_index(scene: Scene, axes: list[int]) -> str:
    return (
        f"{_listed(scene, 'local_id', axes)} count{'s' * (len(axes) == 1)} only within a {scene.say.group}. "
        f"A {scene.say.item}'s place in the whole {scene.say.range} is {_listed(scene, 'global_id', axes)}."
    )


def _never_used(scene: Scene, across_groups: bool) -> str | None:
    effects = (i for _, i in scene.control.instructions() if not isinstance(i, _WITHOUT_EFFECT))
    used = ids_in(scene.control.sources(operand for each in effects for operand in operands_of(each)))
    say = scene.say
    groups = _spread(scene, "group_id", used) if across_groups else []
    if local := [axis for axis in groups if ("local_id", axis) in used]:
        names = _listed(scene, "group_id", local, " or ")
        names += f" or {_listed(scene, 'global_id', local, ' or ')}" * scene.language.has_global_id
        repeats = f"The kernel never uses {names}, so its {say.group}s repeat each other's work."
        return f"{repeats} {_global_index(scene, local)}"
    for axis in sorted({*groups, *_spread(scene, "local_id", used)}) if used else ():
        size = scene.launch.geometry.global_size[axis]
        ids = [what for what in ("group_id", "local_id") if (what, axis) not in used]
        names = " or ".join(scene.id(what, axis) for what in ids)
        if scene.language.has_global_id and len(ids) == 2:
            names = scene.id("global_id", axis)
        return (
            f"The launch has {counted(size, say.item)} along {scene.axis(axis)}, but the kernel never uses "
            f"{names}, so they repeat each other's work. Check the ids in the index, and the launch's sizes."
        )
    return None


def _groups_overlap(scene: Scene, index: Index | None, axis: int) -> str:
    say = scene.say
    return (
        f"The index is {scene.formula(index)}, which is the same for {say.item}s of different "
        f"{say.group}s. A {say.item}'s place in the whole {say.range} is {scene.id('global_id', axis)}."
    )


def _tested_overlap(scene: Scene, fault: EngineFault) -> str | None:
    """A guard makes one part of an index, however wrongly that is made of its ids."""
    index = scene.index(fault)
    if not index or len(index.parts) != 1 or len(index.parts[0].terms) != 2:
        return None
    factors = dict(index.parts[0].terms)
    for axis, size in enumerate(scene.launch.geometry.local_size):
        ids = ("local_id", axis), ("group_id", axis)
        if factors.get(ids[0]) == 1 and 0 < factors.get(ids[1], 0) < size:
            step = index.parts[0].step
            parts = tuple(Part(frozenset({(each, 1)}), factors[each] * step, None, None) for each in ids)
            return _groups_overlap(scene, replace(index, parts=parts), axis)
    return None


def _overlap(scene: Scene, fault: EngineFault) -> str | None:
    index = scene.index(fault)
    for low, high in pairwise(index.parts if index else ()):
        if not (low.ids and high.ids and low.most and 0 < low.step <= high.step <= low.most * low.step):
            continue
        if [what for what, _ in sorted(low.ids | high.ids)] == ["group_id", "local_id"]:
            (_, axis), (_, other) = low.ids | high.ids
            if axis == other:
                return _groups_overlap(scene, index, axis)
        return (
            f"The index is {scene.formula(index)}, and {scene.name(low)} goes up to {low.most:,}, so one row "
            f"runs into the next. Check the length of a row, and that {scene.name(low)} stays below it."
        )
    return None


def _multiplied(scene: Scene, sources: list[ir.Instruction]) -> str | None:
    for made in (made for made in sources if isinstance(made, ir.Op) and made.name == "mul"):
        factors = {scene.indices.sum_of(operand).terms for operand in made.operands}
        for axis in range(3):
            if factors == {frozenset({((what, axis), 1)}) for what in ("local_id", "group_id")}:
                return (
                    f"The index multiplies {scene.id('group_id', axis)} by {scene.id('local_id', axis)}. A "
                    f"{scene.say.item}'s place in the whole {scene.say.range} is "
                    f"{scene.id('global_id', axis)}."
                )
    return None


def _flat_axis(scene: Scene, used: set[Id]) -> str | None:
    """For an index made of an id along an axis that the launch does not have."""
    sizes = scene.launch.geometry.global_size
    if (
        not used
        or any(sizes[axis] > 1 for _, axis in used)
        or not (wanted := _spread(scene, "local_id", used))
    ):
        return None
    return (
        f"The index depends only on ids that are 0 for every {scene.say.item} of this launch. The "
        f"{scene.say.item}s of a {scene.say.group} differ in {_listed(scene, 'local_id', wanted)}."
    )


def _loop_overlaps(scene: Scene, fault: EngineFault, used: set[Id]) -> str | None:
    """For an index that is a loop's counter, where the loops of several items cover the same cells."""
    index, say, geometry = scene.index(fault), scene.say, scene.launch.geometry
    if not index or len(index.parts) != 1 or not (counter := scene.indices.counter(index.parts[0].terms)):
        return None
    start, step = counter
    if not used and not ids_in(scene.control.sources(scene.stored(fault.site))):
        return (
            f"Every {say.item} runs the whole loop, over the same cells. Give each its own share, which "
            f"starts at {scene.id('global_id', 0)}."
        )
    for axis in range(3):
        for what, terms, size in (
            (say.range, scene.indices.global_id(axis).terms, geometry.global_size[axis]),
            (say.group, frozenset({(("local_id", axis), 1)}), geometry.local_size[axis]),
        ):
            if start.terms == terms and 0 < step < size:
                return (
                    f"The loop steps by {step:,}, but the {what} has {counted(size, say.item)} along "
                    f"{scene.axis(axis)}, so each comes to the cells of others. Step by that size."
                )
    return None


def shared_index(scene: Scene, faults: list[EngineFault], updates: bool) -> str | None:
    """For the races of one store with itself. With `updates`, it changes what it read."""
    fault, say = faults[0], scene.say
    sources = scene.control.sources([scene.access(fault.site).address])
    used = ids_in(sources)
    across = any(f.group != f.other_group for f in faults)
    if any(isinstance(made, ir.Atomic) for made in sources):
        return None
    atomic = (
        f" If they are meant to update the same cells, use {atomic_for(scene, fault)}." if updates else ""
    )
    index = scene.index(fault)
    if (
        updates
        and not (index and index.parts)
        and not ids_in(scene.control.sources(scene.stored(fault.site)))
    ):
        return None  # a tally, such as `*count += 1`, needs no id
    if never := _never_used(scene, across):
        return never + atomic * (not used)
    if any(isinstance(made, ir.Load | ir.Collective) for made in sources):
        return None
    if found := _flat_axis(scene, used) or _loop_overlaps(scene, fault, used):
        return found
    if across and (axes := _spread(scene, "group_id", used)):
        groups = _listed(scene, "group_id", axes, " or ")
        text = f"The index does not depend on {groups}, so different {say.group}s come to the same cell."
        if local := [axis for axis in axes if ("local_id", axis) in used]:
            return f"{text}{atomic}{' If not, the index is wrong.' * updates} {_global_index(scene, local)}"
        if all(f.item == f.other_item for f in faults) and not scene.stores_constant(fault.site):
            return f"{text} If each has a result of its own, put {groups} in the index.{atomic}"
    if found := _multiplied(scene, sources) or _overlap(scene, fault) or _tested_overlap(scene, fault):
        return found + atomic
    return None


def repeated_groups(scene: Scene) -> Iterator[Finding]:
    """A forgotten group id makes no race where the results go through atomics."""
    geometry = scene.launch.geometry
    sites = list(enumerate(scene.outcome.profile.sites))
    if geometry.group_count == 1 or not any(site.counters.global_atomic_requests for _, site in sites):
        return
    asked = ids_in(i for block in scene.kernel.blocks for i in block.body)
    if any(what == "group_id" and geometry.groups[axis] > 1 for what, axis in asked) or scene.faults("race"):
        return
    atomics = (site.instruction for site in scene.outcome.sites if isinstance(site.instruction, ir.Atomic))
    used = {
        operand
        for block in scene.kernel.blocks
        for i in (*block.phis, *block.body, block.end)
        for operand in operands_of(i)
    }
    if any(atomic.result in used for atomic in atomics):  # a ticket or a lock tells the groups apart
        return
    for number, site in (pair for pair in sites if pair[1].counters.global_load_requests):
        region = scene.regions[site.regions[0]]
        count, read = region.nbytes // region.element.size, (region.read or (0, 0))[1] // region.element.size
        # The launch was sized for this array, yet only the first group's share of it was read.
        fits = geometry.item_count - geometry.group_size < count <= geometry.item_count
        by_id = ids_in(scene.control.sources([scene.access(number).address]))
        if (
            fits
            and not region.written
            and (read == geometry.group_size or (read == 1 and by_id))
            and (advice := _never_used(scene, across_groups=True))
        ):
            text = f"every {scene.say.group} reads the first {read:,} of its {count:,} elements"
            yield Finding(
                "repeated-work",
                "warning",
                f"only the start of {region.name} is read",
                scene.at(number),
                (scene.quote(text, scene.at(number)),),
                advice,
            )
            return
