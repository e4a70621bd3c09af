"""A real device as a backend, and as a device for queues."""

import functools
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import cast

from hetero_lab.backends.commands import (
    Bytes,
    Command,
    QueuedLaunch,
    Span,
    Stream,
    Witness,
    direction,
    partition,
)
from hetero_lab.backends.native.driver import Facts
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
        command.write(address(target), data)
        return command

    def read(self, source: Span, deliver: Callable[[Bytes], None], after: Sequence[Command]) -> Command:
        command = self._command(after)
        command.read(address(source), deliver)
        return command

    def copy(self, target: Span, source: Span, after: Sequence[Command]) -> Command:
        command = self._command(after)
        command.copy(direction(target, source), address(target), address(source))
        return command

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
