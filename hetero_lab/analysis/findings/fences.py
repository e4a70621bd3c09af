"""Which fences a flag or a lock lacks, to order two accesses."""

from collections.abc import Iterator

from hetero_lab import ir
from hetero_lab.analysis.findings.control import Point
from hetero_lab.analysis.findings.scene import Scene
from hetero_lab.core.counters import Region
from hetero_lab.core.source import Location
from hetero_lab.simulator import EngineFault


def _flag_accesses(scene: Scene) -> Iterator[tuple[int, ir.Load | ir.Store | ir.Atomic]]:
    for index, site in enumerate(scene.outcome.sites):
        access = site.instruction
        if isinstance(access, ir.Atomic) or (isinstance(access, ir.Load | ir.Store) and access.volatile):
            yield index, access


def is_awaited(scene: Scene, site: int | None) -> bool:
    """Whether an access is the read that a spin waits on."""
    control = scene.control
    spins = {info.location for info in scene.outcome.sites if info.kind == "loop"}
    loops = control.loops_around(scene.point(site)[0])
    if not loops or scene.statements.place_of(loops[-1]) not in spins:
        return False
    if any(isinstance(i, ir.Barrier) for block in loops[-1].blocks for i in control.blocks[block].body):
        return False
    exits = (control.blocks[block].end for block in loops[-1].blocks if control.ends_loop(block))
    deciding = control.sources(end.condition for end in exits if isinstance(end, ir.Branch))
    return any(made is scene.instruction(site) for made in deciding)


def _deciding(scene: Scene, access: Point) -> set[int]:
    """The identities of the instructions that decide a branch.

    One item may also tell its group, through a cell in local memory, whether to make the access.
    """
    control, sites = scene.control, list(enumerate(scene.outcome.profile.sites))
    guards = set(map(id, control.sources(test.condition for test, _ in control.tests_before(access[0]))))
    read = (region for n, site in sites if id(scene.instruction(n)) in guards for region in site.regions)
    cells = {region for region in read if scene.regions[region].space == "local"}
    told = (value for n, site in sites if cells.intersection(site.regions) for value in scene.stored(n))
    tests = (block.end.condition for block in control.blocks if isinstance(block.end, ir.Branch))
    return set(map(id, control.sources([*tests, *told])))


class Handover:
    """The flags that one side of a race sets after its access, and that the other tests before its own."""

    def __init__(self, scene: Scene, fault: EngineFault) -> None:
        self._scene, self._fault, control = scene, fault, scene.control
        self._first, self._second = scene.point(fault.other_site), scene.point(fault.site)
        deciding = _deciding(scene, self._second)
        flags = [
            (site, access)
            for site, access in _flag_accesses(scene)
            if scene.point(site) not in (self._first, self._second)
        ]
        earlier = [(s, id(i) in deciding) for s, i in flags if control.way(scene.point(s), self._second)]
        waits, self._untested = ([s for s, tested in earlier if tested == way] for way in (True, False))
        self._later = sets = [
            s for s, _ in flags if scene.writes(s) and control.way(self._first, scene.point(s))
        ]
        self._tested = waits
        self._waits = [wait for wait in waits if any(self._share_memory(wait, other) for other in sets)]
        self._sets = [other for other in sets if any(self._share_memory(wait, other) for wait in waits)]

    def __bool__(self) -> bool:
        return bool(self._waits)

    def _share_memory(self, one: int, other: int) -> bool:
        sites = self._scene.outcome.profile.sites
        return not set(sites[one].regions).isdisjoint(sites[other].regions)

    def _fences(self, order: ir.Order) -> dict[Point, ir.Fence]:
        found = self._scene.control.instructions()
        return {at: i for at, i in found if isinstance(i, ir.Fence) and i.order in (order, "acq_rel")}

    def _unfenced(self, flags: list[int], order: ir.Order, scopes: tuple[ir.Scope, ...]) -> list[Location]:
        scene, found = self._scene, []
        closed = [point for point, fence in self._fences(order).items() if fence.scope in scopes]
        for site in flags:
            flag, point = scene.instruction(site), scene.point(site)
            ends = (self._first, point) if order == "release" else (point, self._second)
            ordered = isinstance(flag, ir.Atomic) and flag.order in (order, "acq_rel")
            if not ordered and scene.control.way(*ends, closed):
                found.append(scene.at(site))
        return found

    def untaken_lock(self) -> str | None:
        """For an attempt to take a lock whose result nothing looks at."""
        scene = self._scene
        for site in () if self._waits else self._untested:
            attempt = scene.access(site)
            if not isinstance(attempt, ir.Atomic) or not attempt.operation.endswith("exchange"):
                continue
            if not scene.control.way(scene.point(site), self._first):
                continue
            releases = (other for other in self._later if other != site and self._share_memory(site, other))
            lock = scene.indices.sum_of(attempt.address)
            if any(scene.indices.sum_of(scene.access(other).address) == lock for other in releases):
                return (
                    f"On {scene.line(site)} another {scene.say.item} may hold the lock, and this one goes on "
                    "all the same. Repeat that atomic in a loop, until the value that it gives back shows "
                    "that the lock was free."
                )
        return None

    def _array(self, site: int) -> Region | None:
        regions = self._scene.outcome.profile.sites[site].regions
        return self._scene.regions[regions[0]] if regions else None

    def outside_lock(self) -> str | None:
        """For an access that is made before a lock is taken, or after it is released."""
        scene, control = self._scene, self._scene.control
        flags = list(_flag_accesses(scene))
        swaps = (s for s, i in flags if isinstance(i, ir.Atomic) and i.operation.endswith("exchange"))
        takes = [site for site in swaps if is_awaited(scene, site)]
        releases = [
            scene.point(site)
            for site, _ in flags
            if site not in takes
            and scene.writes(site)
            and any(
                self._share_memory(t, site) and control.way(scene.point(t), scene.point(site)) for t in takes
            )
        ]
        # Readers may take the same lock in another way.
        waits = [s for s, _ in flags if is_awaited(scene, s) and any(self._share_memory(s, t) for t in takes)]
        outside = [
            site
            for site in (self._fault.site, self._fault.other_site)
            if not any(control.way(scene.point(wait), scene.point(site), releases) for wait in waits)
        ]
        if not releases or len(outside) != 1 or scene.stores_constant(outside[0]):
            return None
        return (
            f"The access on {scene.line(outside[0])} is made without the lock that {scene.line(takes[0])} "
            "takes. Move it to where the lock is held, between its fences."
        )

    def wrong_flag(self) -> str | None:
        """For a wait that cannot tell of the other side, wherever the fences are."""
        scene, say = self._scene, self._scene.say
        spins = [site for site in self._tested if is_awaited(scene, site)]
        arrays = [array for array in map(self._array, spins) if array]
        if not arrays:
            return None
        if self._fault.group != self._fault.other_group and all(a.space == "local" for a in arrays):
            return (
                f"Each {say.group} has its own {arrays[0].name}, so the wait on {scene.line(spins[0])} does "
                f"not wait for other {say.group}s. Keep that flag or lock in global memory, and use "
                f"{say.device_fence} with it."
            )
        if not self and self._later and scene.writes(self._fault.other_site):
            return (
                f"The wait on {scene.line(spins[0])} can end too soon: it watches {arrays[0].name}, which "
                f"the other {say.item} does not change after {scene.line(self._fault.other_site)}. Wait for "
                "a flag that is set after the data."
            )
        return None

    def weak_barrier(self) -> str | None:
        """Where one item signals or waits for its group, through a barrier that leaves out global memory."""
        scene, control = self._scene, self._scene.control
        found = {at: i for at, i in control.instructions() if isinstance(i, ir.Barrier)}
        flags = {at: i.fences.bits for at, i in found.items() if isinstance(i.fences, ir.Constant)}
        weak = [at for at, bits in flags.items() if not bits & ir.GLOBAL_FENCE]
        ways = [(self._first, scene.point(site)) for site in self._sets]
        ways += [(scene.point(site), self._second) for site in self._waits]
        for start, end in ways if scene.regions[self._fault.region or 0].space != "local" else ():
            if control.way(start, end, found.keys() - weak) and not control.way(start, end, found):
                at = next(at for at in weak if control.way(start, at) and control.way(at, end))
                return (
                    f"The barrier on {found[at].at} passes the flag on within the {scene.say.group}, but "
                    f"does not cover global memory. Write it as {scene.say.full_barrier}."
                )
        return None

    def _scopes(self) -> tuple[ir.Scope, ...]:
        return ("device",) if self._fault.group != self._fault.other_group else ("device", "group")

    def release(self) -> str:
        return (
            f"after {self._scene.line(self._fault.other_site)}, before the flag is set or the lock released"
        )

    def acquire(self) -> str:
        return f"between the wait and {self._scene.line(self._fault.site)}"

    def lacks_acquire(self) -> bool:
        return bool(self._unfenced(self._waits, "acquire", self._scopes()))

    def _lacks_release(self) -> bool:
        return bool(self._unfenced(self._sets, "release", self._scopes()))

    def has_fences(self) -> bool:
        return not self._lacks_release() and not self.lacks_acquire()

    def advice(self) -> str:
        say, places = self._scene.say, [self.acquire()] * self.lacks_acquire()
        if self._lacks_release():
            places.insert(0, self.release())
        if not places and (weak := self.weak_barrier()):
            return weak
        if not places:
            leader = (
                f" Where one {say.item} signals or waits for its {say.group}, the others need a barrier "
                "with it."
            )
            return (
                f"The fences are in place, but no flag or lock made one {say.item} wait for the other. Check "
                "what is waited for, and that both use the same flag or lock."
            ) + leader * (self._scene.launch.geometry.group_size > 1)
        return f"If a flag or a lock is meant to order them, call {say.device_fence} {', and '.join(places)}."


def missing_fence(scene: Scene, fault: EngineFault) -> str | None:
    """The remedy where the simulator saw a flag pass from one side to the other."""
    if not fault.reason.endswith(("release", "acquire", "acquire_by_habit", "relay")):
        return None
    say, handover = scene.say, Handover(scene, fault)
    if fault.reason == "no_relay":
        return (
            f"A third {say.item} saw one flag and set the next, with no fence in between. Call "
            f"{say.device_fence} there, after its wait."
        )
    if fault.reason.startswith("no_acquire"):
        if not handover.lacks_acquire() and (weak := handover.weak_barrier()):
            return weak
        risk = "may still be served old data from its cache"
        if fault.reason == "no_acquire_by_habit" or scene.writes(fault.site):
            risk = "only a fence keeps its access after that wait"
        return (
            f"The {say.item} waited for the other, but {risk}. Call {say.device_fence} {handover.acquire()}"
            f"{', or wait with an acquiring atomic' * scene.language.atomics.acquire}."
        )
    places = ", and ".join([handover.release(), *[handover.acquire()] * handover.lacks_acquire()])
    if fault.reason == "narrow_release":
        return (
            "A flag lies between them, but it or its fence does not reach as far as the other "
            f"{say.item}. Give the flag's atomics the whole device as their scope, and call "
            f"{say.device_fence} {places}."
        )
    return f"A flag lies between them, but it can be seen before the data. Call {say.device_fence} {places}."
