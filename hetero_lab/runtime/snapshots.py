"""The inputs of recent launches, kept so that any part of them can be simulated again."""

import threading
import weakref
from collections import OrderedDict
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from hetero_lab import simulator
from hetero_lab.backends.protocol import CompiledKernel
from hetero_lab.core.counters import Profile, Region
from hetero_lab.core.errors import SnapshotGone
from hetero_lab.core.inside import inside
from hetero_lab.core.launch import ArrayArgument, ImageArgument, Launch
from hetero_lab.core.trace import GridTrace, Trace
from hetero_lab.devices import DeviceModel
from hetero_lab.simulator import MAX_BYTES

CAPACITY = 256 << 20


def _copy(launch: Launch) -> Launch:
    return replace(launch, buffers=tuple(buffer.copy() for buffer in launch.buffers))


class Snapshot:
    """A launch as it was before it ran. It lasts until its Run is dropped or the store needs the room."""

    def __init__(self, store: "Store", launch: Launch | None, nbytes: int) -> None:
        self.store = store
        self._launch = launch
        self.nbytes = nbytes

    def __reduce__(self) -> tuple[object, ...]:
        """A Run that is pickled, as by a process pool, keeps its figures but not its inputs."""
        return _forgotten, (self.nbytes,)

    @property
    def held(self) -> bool:
        return self._launch is not None

    def forget(self) -> None:
        self._launch = None

    def peek(self) -> Launch:
        """The launch itself, whose buffers must not be changed."""
        launch = self._launch
        if launch is not None:
            self.store.touch(self)
            return launch
        if self.nbytes > MAX_BYTES:
            raise SnapshotGone(
                f"this launch's arrays take {self.nbytes >> 20:,} MiB, and the simulator's limit is "
                f"{MAX_BYTES >> 20:,} MiB. Run it again on a smaller problem."
            )
        raise SnapshotGone("the inputs of this launch are no longer kept: only the latest are. Run it again.")

    def restore(self) -> Launch:
        """A copy, for a backend to run."""
        return _copy(self.peek())


class Reordered(Snapshot):
    """The inputs of another snapshot, launched under a contended schedule."""

    def __init__(self, original: Snapshot, seed: int, profile: Profile) -> None:
        super().__init__(original.store, None, original.nbytes)
        self._original, self._seed, self._profile = original, seed, profile

    def peek(self) -> Launch:
        return simulator.contended(self._original.peek(), self._seed, self._profile)


class Store:
    """Holds `capacity` bytes, or one snapshot if that is larger. The one unused for longest goes first."""

    def __init__(self, capacity: int = CAPACITY) -> None:
        self.capacity = capacity
        self._kept: OrderedDict[weakref.ref[Snapshot], int] = OrderedDict()
        self._dropped: list[weakref.ref[Snapshot]] = []
        self._nbytes = 0
        self._lock = threading.Lock()

    def keep(self, launch: Launch) -> Snapshot:
        nbytes = sum(buffer.nbytes for buffer in launch.buffers)
        if nbytes > MAX_BYTES:
            return Snapshot(self, None, nbytes)
        with self._lock:
            # The collector may run at any moment, so its callback only makes a note.
            while self._dropped:
                self._nbytes -= self._kept.pop(self._dropped.pop(), 0)
            while self._kept and self._nbytes + nbytes > self.capacity:
                reference, size = self._kept.popitem(last=False)
                self._nbytes -= size
                if oldest := reference():
                    oldest.forget()
            snapshot = Snapshot(self, _copy(launch), nbytes)
            self._kept[weakref.ref(snapshot, self._dropped.append)] = nbytes
            self._nbytes += nbytes
        return snapshot

    def touch(self, snapshot: Snapshot) -> None:
        with self._lock:
            if snapshot.held:
                self._kept.move_to_end(weakref.ref(snapshot))


STORE = Store()


def _forgotten(nbytes: int) -> Snapshot:
    return Snapshot(STORE, None, nbytes)


@dataclass(frozen=True)
class SnapshotReplay:
    """The views' `Replay`. Execution is deterministic, so each answer agrees with the first run."""

    kernel: CompiledKernel
    snapshot: Snapshot
    model: DeviceModel
    regions: tuple[Region, ...]

    def trace(self, group: int) -> Trace:
        return simulator.trace(inside(self.kernel), self.snapshot.restore(), self.model, group)

    def touches(self, region: int, offset: int, size: int) -> tuple[NDArray[np.void], int]:
        return simulator.touches(
            inside(self.kernel), self.snapshot.restore(), self.model, region, offset, size
        )

    def survey(self) -> NDArray[np.void]:
        return simulator.survey(inside(self.kernel), self.snapshot.restore(), self.model)

    def grid(self) -> GridTrace:
        return simulator.grid_trace(inside(self.kernel), self.snapshot.restore(), self.model)

    def initial(self, region: int) -> NDArray[np.uint8] | None:
        launch, parameter = self.snapshot.peek(), self.regions[region].parameter
        argument = None if parameter is None else launch.arguments[parameter]
        if isinstance(argument, ImageArgument):
            argument = argument.pixels
        if not isinstance(argument, ArrayArgument):
            return None
        data = launch.buffers[argument.buffer][argument.offset : argument.offset + argument.nbytes]
        data.flags.writeable = False
        return data
