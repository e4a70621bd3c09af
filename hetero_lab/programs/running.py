"""A program while it runs: what the handlers of every door work with."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from importlib import import_module
from typing import Any, Protocol, TypeVar

import numpy as np
from numpy.typing import DTypeLike, NDArray

from hetero_lab.backends.commands import Span, Stream
from hetero_lab.backends.protocol import Backend, CompiledKernel
from hetero_lab.core.findings import Evidence, Finding
from hetero_lab.core.source import Listing, Location
from hetero_lab.programs.arguments import HostArgument, Placed, unchecked
from hetero_lab.programs.channel.calls import BrokenChannel, Calls
from hetero_lab.programs.channel.host import Host
from hetero_lab.runtime import queues
from hetero_lab.runtime.allocations import DeviceAllocation, Residence
from hetero_lab.runtime.history import HOST_CALL, CallSite
from hetero_lab.runtime.launching import prepare
from hetero_lab.runtime.options import LaunchOptions
from hetero_lab.runtime.ordering import Entry, Lane
from hetero_lab.runtime.queue_model.device import host_time
from hetero_lab.runtime.record import Record
from hetero_lab.runtime.statics import Statics

State = TypeVar("State")

DOORS = {
    "program": "hetero_lab.programs.lifetime",
    "cuda": "hetero_lab.programs.cuda.handlers",
    "opencl": "hetero_lab.programs.opencl.handlers",
}
"""By the first word of a call's name, the module that has its `CALLS`."""

NOWHERE = CallSite("", 0, "")


class Lines(Protocol):
    @property
    def listing(self) -> Listing: ...

    def locate(self, address: int) -> Location | None: ...


@dataclass(frozen=True)
class Touch:
    """The host's access to an address that does not allow it."""

    address: int
    writes: bool | None
    """None where the processor does not say."""


@dataclass(frozen=True)
class Launched:
    entry: Entry
    record: Record
    """On hardware it has no times and no output yet."""


Revise = Callable[[Finding], Finding | None]


class RunningProgram:
    host: Host

    def __init__(self, backend: Backend, built: Any = None) -> None:
        self.backend, self.built = backend, built
        """`built` is None for a program that another compiler made."""
        self.slide = 0
        self.on_fault: list[Callable[[Touch], bool | Finding]] = []
        """Each gives True if the access will work now, a finding if it knows the cause, or else False."""
        self.on_end: list[Callable[[], None]] = []
        """Called when the program exits, while its memory is still there. Not after a crash."""
        self.revise: Revise = lambda finding: finding
        """Puts a finding of the runtime's into the door's words, or drops it."""
        self.records: list[Record] = []
        self._findings: dict[object, Finding] = {}
        self._states: dict[Calls[Any], Any] = {}
        self._doors: dict[str, Calls[Any]] = {}
        self._frames = b""
        self._site: CallSite | None = None
        self._sites: dict[bytes, CallSite] = {}
        self._unprinted: list[Launched] = []
        self._origin = host_time()

    def dispatch(self, name: str, fields: bytearray, frames: bytes) -> None:
        calls = self._doors.get(name) or self._door_of(name)
        outer, token = (self._frames, self._site), HOST_CALL.set(lambda: self.site)
        self._frames, self._site = frames, None
        try:
            calls.handle(self.state(calls), name, fields)
        finally:
            self._frames, self._site = outer
            HOST_CALL.reset(token)

    def _door_of(self, name: str) -> Calls[Any]:
        if (module := DOORS.get(name.partition("_")[0])) is None:
            raise BrokenChannel(f"the program made the call {name!r}, which this release does not have.")
        calls: Calls[Any] = import_module(module).CALLS
        self._doors[name] = calls
        return calls

    def state(self, calls: Calls[State]) -> State:
        if calls not in self._states:
            self._states[calls] = calls.begin(self)
        state: State = self._states[calls]
        return state

    @property
    def site(self) -> CallSite:
        """The user's line that led to the current call. A door that knows better may set it."""
        if self._site is None:
            self._site = self._sites.get(self._frames) or next(iter(self.stack()), NOWHERE)
            self._sites[self._frames] = self._site
        return self._site

    @site.setter
    def site(self, site: CallSite) -> None:
        self._site = site

    def stack(self) -> list[CallSite]:
        """The user's lines that led to the current call, from the innermost."""
        addresses = np.frombuffer(self._frames, np.uint64).tolist() if self.built else ()
        places = (
            self.built.locate(address - self.slide - 1) for address in addresses if address > self.slide
        )
        return [
            CallSite(it.file, it.line, self.built.listing.text_at(it).strip(), it.column)
            for it in places
            if it
        ]

    def evidence(self, text: str, site: CallSite | None = None) -> Evidence:
        """A row that quotes the current call, or another."""
        site = site or self.site
        return Evidence(text, site.location, site.code)

    def report(self, finding: Finding) -> None:
        """One with the same kind, title and place as an earlier one only adds to its count."""
        key = finding.kind, finding.title, finding.location
        known = self._findings.get(key)
        self._findings[key] = replace(known, count=known.count + finding.count) if known else finding

    @property
    def findings(self) -> tuple[Finding, ...]:
        return tuple(self._findings.values())

    @property
    def now(self) -> float:
        """The modelled clock of `entry.record().start`. A command has ended if it ends by now."""
        return host_time()

    def lane(
        self, name: str | None = None, backend: Backend | None = None, part: Stream | None = None
    ) -> Lane:
        """`part` is a stream of a sub-device."""
        device = queues.device_of(backend or self.backend)
        return Lane(device, part.another() if part else device.stream(), name, bool(part))

    def allocate(
        self,
        lane: Lane,
        nbytes: int,
        name: str,
        *,
        dtype: DTypeLike = np.uint8,
        mapped: bool = False,
        zeroed: bool = False,
        backend: Backend | None = None,
    ) -> DeviceAllocation:
        """`backend` is the lane's. Raises LaunchError if there is no room."""
        memory = lane.device.allocate(nbytes, mapped, zeroed)
        return DeviceAllocation(backend or self.backend, lane, memory, nbytes, np.dtype(dtype), name)

    def free(self, allocation: DeviceAllocation) -> None:
        """It waits for the commands that use it."""
        allocation.free()

    def copy(
        self,
        lane: Lane,
        target: Span | NDArray[Any],
        source: Span | NDArray[Any],
        after: Sequence[Entry] = (),
        name: str = "",
    ) -> Entry:
        """A NumPy target is filled once the entry has been waited for. `name` says what is copied."""
        entry = queues.copy(lane, target, source, after, strict=False)
        self._tell(race.finding for race in entry.races)
        return entry

    def fill(
        self, lane: Lane, target: Span, pattern: bytes, after: Sequence[Entry] = (), name: str = ""
    ) -> Entry:
        entry = queues.fill(lane, target, pattern, after, strict=False)
        self._tell(race.finding for race in entry.races)
        return entry

    def launch(
        self,
        lane: Lane,
        kernel: CompiledKernel,
        arguments: Sequence[HostArgument],
        options: LaunchOptions,
        after: Sequence[Entry] = (),
        *,
        variables: Mapping[str, Residence | NDArray[Any]] | None = None,
        statics: Statics | None = None,
        backend: Backend | None = None,
    ) -> Launched:
        """Raises LaunchError if it cannot start. A kernel's faults are reported, and its writes stand."""
        named = {
            name: Placed(it) if isinstance(it, Residence) else it for name, it in (variables or {}).items()
        }
        values = [unchecked(argument) for argument in arguments]
        prepared = prepare(kernel, values, options, backend or self.backend, named, statics)
        entry = Entry(lane, kernel.signature.name, after)
        spans = {buffer: place.span() for buffer, place in prepared.residents.items()}
        record = queues.launch(entry, prepared, spans, lambda record: prepared.write_back(), False, False)
        self._tell((*(race.finding for race in entry.races), *(record.result.findings or ())))
        self.records.append(record)
        self._unprinted.append(Launched(entry, record))
        return self._unprinted[-1]

    def _tell(self, findings: Iterable[Finding]) -> None:
        for finding in filter(None, map(self.revise, findings)):
            self.report(finding)

    def wait(self, awaited: Iterable[Entry | Lane]) -> None:
        """The host waits, as the timeline will show. Then what the ended kernels printed appears."""
        for each in awaited:
            each.wait()
        pending = []
        for launched in self._unprinted:
            if completion := launched.entry.completion:
                self.host.print((completion.result or launched.record.result).stdout)
            elif not launched.entry.failure:
                pending.append(launched)
        self._unprinted = pending
