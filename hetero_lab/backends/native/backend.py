"""A real device as a backend, and as a device for queues."""

import functools
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import cast

from hetero_lab.backends.commands import (
    Activity,
    Bytes,
    Command,
    QueuedLaunch,
    Span,
    Stream,
    Witness,
    direction,
    partition,
    repeated,
)
from hetero_lab.backends.native.driver import DeviceAddress, Facts
from hetero_lab.backends.native.launches import Describe, Launcher
from hetero_lab.backends.native.session import Handle, Session
from hetero_lab.backends.native.transfers import NativeCommand, NativeMemory, address
from hetero_lab.backends.protocol import CompiledKernel, Limits, Progress
from hetero_lab.core.errors import LaunchError
from hetero_lab.core.inside import inside
from hetero_lab.core.launch import Launch
from hetero_lab.core.result import Result
from hetero_lab.core.source import Language


@dataclass(frozen=True)
class Runtime:
    """OpenCL, CUDA or DPC++."""

    name: str
    languages: tuple[Language, ...]
    module: str
    """Has `open_driver(index)`."""
    describe: Describe
    environment: Callable[[], dict[str, str]] = dict
    """Gives the variables that its worker needs."""


class NativeDevice:
    """Outlives its sessions: when one ends, the next command starts another."""

    measured = True

    def __init__(self, runtime: Runtime, index: int) -> None:
        self.name = f"{runtime.name}:{index}"
        self._runtime, self._index = runtime, index
        self._current: tuple[Session, Launcher] | None = None

    def current(self) -> tuple[Session, Launcher]:
        if self._current and self._current[0].pid is None and not self._current[0].in_flight:
            self._current[0].close("its worker process had ended")
        if self._current is None or self._current[0].ending:
            session = Session(self.name, self._runtime.module, self._index, self._runtime.environment())
            self._current = session, Launcher(session, self._runtime.describe)
        return self._current

    @property
    def session(self) -> Session:
        return self.current()[0]

    @functools.cached_property
    def facts(self) -> Facts:
        return self.session.facts

    @property
    def title(self) -> str:
        return self.facts.title

    def close(self, why: str) -> None:
        if self._current:
            self._current[0].close(why)

    def allocate(self, nbytes: int, mapped: bool, zeroed: bool = True) -> NativeMemory:
        session = self.session
        if not mapped:
            return NativeMemory(session, session.make("allocate", nbytes, zeroed))
        host, remote = session.share(nbytes)
        return NativeMemory(session, session.make("wrap", remote), host)

    def stream(self) -> "NativeStream":
        return NativeStream(self, (), 0)

    def split(self, parts: int | tuple[int, ...]) -> list[Stream]:
        if not self.facts.partition_step:
            raise LaunchError(
                f'{self.name} ({self.title}) has no sub-devices. The simulator has: use hl.Queue("sim").'
            )
        counts = partition(parts, self.facts.partition_units, self.facts.partition_step, self.name)
        return [NativeStream(self, counts, index) for index in range(len(counts))]


def _rows_of(span: Span) -> list[DeviceAddress]:
    whole, rows = address(span), span.rows
    if rows is None:
        return [whole]
    return [DeviceAddress(whole.memory, span.offset + start, rows.width) for start in rows.starts.tolist()]


def _copy_rows(
    command: NativeCommand, activity: Activity, targets: list[DeviceAddress], sources: list[DeviceAddress]
) -> None:
    """Either side may be one piece, which is then cut as the other is."""
    width = min(targets[0].nbytes, sources[0].nbytes)
    count = max(len(targets), len(sources))

    def cut(side: list[DeviceAddress]) -> list[DeviceAddress]:
        first = side[0]
        pieces = (DeviceAddress(first.memory, first.offset + row * width, width) for row in range(count))
        return side if len(side) == count else list(pieces)

    for target, source in zip(cut(targets), cut(sources), strict=True):
        command.copy(activity, target, source)


class NativeStream:
    def __init__(self, device: NativeDevice, counts: tuple[int, ...], index: int) -> None:
        self._device, self._counts, self._index = device, counts, index
        self._opened: tuple[Session, Handle] | None = None
        self._open()

    @property
    def compute_units(self) -> int:
        return self._counts[self._index] if self._counts else self._device.facts.compute_units

    def _open(self) -> tuple[Session, Handle]:
        session = self._device.session
        if self._opened is None or self._opened[0] is not session:
            self._opened = session, session.make("stream", self._counts, self._index)
        return self._opened

    def _command(self, after: Sequence[Command]) -> NativeCommand:
        return NativeCommand(*self._open(), cast(Sequence[NativeCommand], after))

    def write(self, target: Span, data: Bytes, after: Sequence[Command]) -> Command:
        command = self._command(after)
        if target.rows:
            packed = self._packed(target.size)
            command.write(packed, data)
            _copy_rows(command, "on device", _rows_of(target), [packed])
        else:
            command.write(address(target), data)
        return command

    def read(self, source: Span, deliver: Callable[[Bytes], None], after: Sequence[Command]) -> Command:
        command = self._command(after)
        rows = source.rows
        command.read(address(source), (lambda data: deliver(rows.within(data).ravel())) if rows else deliver)
        return command

    def copy(self, target: Span, source: Span, after: Sequence[Command]) -> Command:
        command = self._command(after)
        _copy_rows(command, direction(target, source), _rows_of(target), _rows_of(source))
        return command

    def fill(self, target: Span, pattern: Bytes, after: Sequence[Command]) -> Command:
        return self.write(target, repeated(pattern, target.size), after)

    def another(self) -> Stream:
        return NativeStream(self._device, self._counts, self._index)

    def _packed(self, nbytes: int) -> DeviceAddress:
        return DeviceAddress(self._device.session.make("allocate", nbytes, False), 0, nbytes)

    def launch(
        self, job: QueuedLaunch, after: Sequence[Command], witness: Witness | None, progress: Progress
    ) -> Command:
        session, launcher = self._device.current()
        built = launcher.built(job.kernel, job.launch)
        command = self._command(after)
        command.timeout = job.launch.timeout or command.timeout
        command.result = Result(self._device.name, self._device.title, measured=True)
        try:
            launcher.submit(job, built, command)
        except LaunchError:
            if command in session.in_flight:
                command.wait()  # the copies that were made before the refusal
            raise
        # All kernels print to one place, so only by waiting can we tell whose output it is.
        if built.prints:
            command.wait(progress)
        return command


class NativeBackend:
    """Plain launches have a worker of their own, so that a faulty one cannot cost the queues their arrays."""

    def __init__(self, runtime: Runtime, index: int) -> None:
        self.scratch = NativeDevice(runtime, index)
        self.device = NativeDevice(runtime, index)
        self.name = self.device.name
        self.languages = runtime.languages
        self.facts = facts = self.device.facts = self.scratch.facts
        self.limits = Limits(facts.max_group_size, facts.max_local_size, facts.warp_width)
        self.lock = threading.RLock()
        """Held by whoever uses `scratch`."""

    def launch(self, kernel: CompiledKernel, launch: Launch, progress: Progress) -> Result:
        job = QueuedLaunch(kernel, launch, outputs=frozenset(range(len(launch.buffers))))
        # An address holds in only one worker.
        device = self.device if inside(launch).memory.program else self.scratch
        with self.lock:
            try:
                stream = device.stream()
            except LaunchError:  # the worker died just now, through no fault of this kernel
                stream = device.stream()
            try:
                result = stream.launch(job, (), None, progress).wait(progress).result
            except KeyboardInterrupt:
                device.close("a launch was interrupted")
                raise
            device.session.tidy()
        assert result is not None
        return result


_opened: dict[tuple[str, int], NativeBackend] = {}
_opening = threading.Lock()


def open_native(runtime: Runtime, number: str | None) -> NativeBackend:
    if number and not (number.isascii() and number.isdecimal() and len(number) < 6):
        raise LaunchError(
            f'a number follows "{runtime.name}:", as in "{runtime.name}:0", not {number!r}. '
            "%backend lists the devices."
        )
    key = runtime.name, int(number or 0)
    with _opening:
        if key not in _opened:
            _opened[key] = NativeBackend(runtime, key[1])
    return _opened[key]
