"""Which fences a flag or a lock lacks, to order two accesses."""

from collections.abc import Iterator

from hetero_lab.analysis.findings.control import Point
from hetero_lab.analysis.findings.scene import Scene
from hetero_lab.compiler import ir
from hetero_lab.core.source import Location
from hetero_lab.simulator import Fault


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
    exits = (control.blocks[block].end for block in loops[-1].blocks if control.ends_loop(block))
    deciding = control.sources(end.condition for end in exits if isinstance(end, ir.Branch))
    return any(made is scene.instruction(site) for made in deciding)


class Handover:
    """The flags that one side of a race sets after its access, and that the other tests before its own."""

    def __init__(self, scene: Scene, fault: Fault) -> None:
        self._scene, self._fault, control = scene, fault, scene.control
        self._first, self._second = scene.point(fault.other_site), scene.point(fault.site)
        ends = (block.end for block in control.blocks)
        deciding = set(map(id, control.sources(e.condition for e in ends if isinstance(e, ir.Branch))))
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

    def advice(self) -> str:
        say, places = self._scene.say, [self.acquire()] * self.lacks_acquire()
        if self._unfenced(self._sets, "release", self._scopes()):
            places.insert(0, self.release())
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


def missing_fence(scene: Scene, fault: Fault) -> str | None:
    """The remedy where the simulator saw a flag pass from one side to the other."""
    if not fault.reason.endswith(("release", "acquire", "acquire_nearby", "relay")):
        return None
    say, handover = scene.say, Handover(scene, fault)
    if fault.reason == "no_relay":
        return (
            f"A third {say.item} saw one flag and set the next, with no fence in between. Call "
            f"{say.device_fence} there, after its wait."
        )
    if fault.reason.startswith("no_acquire"):
        risk = "may still be served old data from its cache"
        if fault.reason == "no_acquire_nearby" or scene.writes(fault.site):
            risk = "only a fence keeps its access after that wait"
        return (
            f"The {say.item} waited for the other, but {risk}. Call {say.device_fence} {handover.acquire()}"
            f"{'' if scene.cuda else ', or wait with an acquiring atomic'}."
        )
    places = ", and ".join([handover.release(), *[handover.acquire()] * handover.lacks_acquire()])
    if fault.reason == "narrow_release":
        return (
            "A flag lies between them, but it or its fence does not reach as far as the other "
            f"{say.item}. Give the flag's atomics the whole device as their scope, and call "
            f"{say.device_fence} {places}."
        )
    return f"A flag lies between them, but it can be seen before the data. Call {say.device_fence} {places}."
