"""Queues for a backend that only knows how to launch: the simulator, or a plug-in.

Each command takes effect as it is queued. Its time is then placed at the first moment when the commands that
it follows have ended and the engine that it needs is free. The host takes no time, except to wait.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import cast

import numpy as np

from hetero_lab.backends.commands import (
    Activity,
    Bytes,
    Command,
    Completion,
    Interval,
    Job,
    Span,
    Stream,
    Witness,
    direction,
    filled_in,
    no_progress,
    partition,
)
from hetero_lab.backends.protocol import Backend, Progress
from hetero_lab.backends.sim import Simulator
from hetero_lab.core.errors import LaunchError
from hetero_lab.core.inside import inside
from hetero_lab.core.result import Result
from hetero_lab.devices.model import crossing_seconds, narrowed
from hetero_lab.runtime.footprint import mapped_sectors
from hetero_lab.runtime.queue_model.engines import Engine, reserve


@dataclass
class _Clock:
    now: float = 0.0


_host = _Clock()
"""One for all modelled devices, so that a job split across them has one timeline."""


@dataclass(frozen=True, eq=False)
class _Memory:
    data: Bytes
    mapped: bool

    def map(self) -> Bytes:
        return self.data

    def unmap(self) -> None:
        pass


def _bytes(span: Span) -> Bytes:
    return cast(_Memory, span.memory).data[span.offset : span.offset + span.nbytes]


@dataclass
class _Command:
    completion: Completion
    deliver: Callable[[], None] | None = None
    settled = True
    lost = False

    @property
    def end(self) -> float:
        return self.completion.intervals[-1].end

    def wait(self, progress: Progress = no_progress) -> Completion:
        _host.now = max(_host.now, self.end)
        # As on hardware, the host's array has its values only now.
        deliver, self.deliver = self.deliver, None
        if deliver:
            deliver()
        return self.completion


class ModelledDevice:
    measured = False

    def __init__(self, backend: Backend) -> None:
        self.backend = backend
        self.model = backend.model if isinstance(backend, Simulator) else None
        self.title = self.model.title if self.model else backend.name
        self.compute = Engine(self.model.compute_units if self.model else 1)
        engines = self.model.link.copy_engines if self.model else 0
        self._inward = Engine() if engines else self.compute
        self._outward = Engine() if engines > 1 else self._inward

    def allocate(self, nbytes: int, mapped: bool) -> _Memory:
        if (most := self.backend.limits.max_bytes) is not None and nbytes > most:
            raise LaunchError(
                f"an array of {nbytes:,} bytes is too large: {self.backend.name} takes {most:,}."
            )
        return _Memory(np.zeros(nbytes, np.uint8), mapped)

    def stream(self) -> Stream:
        return _Stream(self, self.backend, self.compute)

    def split(self, parts: int | tuple[int, ...]) -> list[Stream]:
        if self.model is None:
            raise LaunchError(
                f'{self.backend.name} has no sub-devices. The simulator has: use hl.Queue("sim").'
            )
        counts = partition(parts, self.model.compute_units, 1, self.backend.name)
        return [_Stream(self, Simulator(narrowed(self.model, count)), Engine(count)) for count in counts]

    def copy_cost(self, activity: Activity, nbytes: int) -> tuple[float, Engine]:
        """A plug-in says nothing about its link, so its copies take no time."""
        engine = {"to device": self._inward, "to host": self._outward}.get(activity, self.compute)
        if self.model is None:
            return 0.0, engine
        if activity == "on device":
            return self.model.link.latency + 2 * nbytes / self.model.memory_bandwidth, engine
        return crossing_seconds(self.model.link, nbytes), engine


class _Stream:
    def __init__(self, device: ModelledDevice, backend: Backend, compute: Engine) -> None:
        self._device, self._backend, self._compute = device, backend, compute
        self._free = 0.0
        self.compute_units = compute.units

    def _place(
        self,
        activity: Activity,
        seconds: float,
        nbytes: int,
        needs: Sequence[tuple[Engine, int]],
        after: Sequence[Command],
    ) -> Interval:
        ready = max(_host.now, self._free, *(cast(_Command, other).end for other in after))
        interval = Interval(activity, reserve(needs, ready, seconds, _host.now), seconds, nbytes)
        self._free = interval.end
        return interval

    def _transfer(self, activity: Activity, nbytes: int, after: Sequence[Command]) -> Interval:
        seconds, engine = self._device.copy_cost(activity, nbytes)
        return self._place(activity, seconds, nbytes, [(engine, engine.units)], after)

    def write(self, target: Span, data: Bytes, after: Sequence[Command]) -> Command:
        _bytes(target)[:] = data
        return _Command(Completion((self._transfer("to device", target.nbytes, after),)))

    def read(self, source: Span, deliver: Callable[[Bytes], None], after: Sequence[Command]) -> Command:
        data = _bytes(source).copy()
        return _Command(Completion((self._transfer("to host", source.nbytes, after),)), lambda: deliver(data))

    def copy(self, target: Span, source: Span, after: Sequence[Command]) -> Command:
        _bytes(target)[:] = _bytes(source)
        return _Command(Completion((self._transfer(direction(target, source), source.nbytes, after),)))

    def launch(
        self, job: Job, after: Sequence[Command], witness: Witness | None, progress: Progress
    ) -> Command:
        launch, spans = filled_in(job, lambda span: _bytes(span).copy())
        if witness:
            witness.before(self._backend, launch)
        result = self._backend.launch(job.kernel, launch, progress)

        sizes = {index: data.size for index, data in enumerate(job.launch.buffers) if data.size}
        inward, outward = (
            list(sizes.values()),
            [size for index, size in sizes.items() if index in job.outputs],
        )
        transfers = sum(self._device.copy_cost("to device", size)[0] for size in inward + outward)
        result = replace(across_link(self._backend, job, result), transfer_seconds=transfers)
        if witness:
            witness.after(result)

        for index, span in spans.items():
            _bytes(span)[:] = launch.buffers[index]
        units = min(launch.geometry.group_count, self.compute_units)
        needs = [(engine, units) for engine in {self._compute, self._device.compute}]
        intervals = [
            *(self._transfer("to device", size, after) for size in inward),
            self._place("kernel", result.seconds or 0.0, 0, needs, after),
            *(self._transfer("to host", size, after) for size in outward),
        ]
        return _Command(Completion(tuple(intervals)))


def across_link(backend: Backend, job: Job, result: Result) -> Result:
    """On a card with memory of its own, every access to a mapped array crosses the link, uncached."""
    profile = inside(result).profile
    if not isinstance(backend, Simulator) or backend.model.link.unified or profile is None:
        return result
    sectors = max(mapped_sectors(job, profile))  # the two directions run side by side
    crossing = crossing_seconds(backend.model.link, round(sectors * backend.model.sector_bytes))
    return replace(result, seconds=max(result.seconds or 0.0, crossing)) if sectors else result


def rehearse(backend: Backend, job: Job, progress: Progress) -> Result:
    """Run a launch outside any queue, and throw its writes away."""
    launch, _ = filled_in(job, _bytes)
    copy = replace(launch, buffers=tuple(buffer.copy() for buffer in launch.buffers))
    return across_link(backend, job, backend.launch(job.kernel, copy, progress))
