"""Events: points in a stream, and the time between two."""

import time
from dataclasses import dataclass, field

import numpy as np

from hetero_lab.programs.cuda.calls.streams import is_ready
from hetero_lab.programs.cuda.context import Cuda, api
from hetero_lab.programs.cuda.errors import Refused
from hetero_lab.programs.cuda.lanes import Capture, CudaDevice, GraphNode, latest
from hetero_lab.programs.cuda.toolkit import CONSTANTS
from hetero_lab.runtime.ordering import Entry


@dataclass(frozen=True)
class EventMark:
    """One recording of an event."""

    after: list[Entry]
    moment: float
    """The host's, on the clock of the commands."""
    real: float
    following: list[Entry] = field(default_factory=list)
    """Gets the device's next command."""

    @property
    def reached(self) -> float:
        return max([self.moment, *(it.completion.intervals[-1].end for it in self.after if it.completion)])


@dataclass(eq=False)
class CudaEvent:
    device: CudaDevice
    flags: int
    mark: EventMark | None = None
    captured: tuple[Capture, tuple[GraphNode, ...]] | None = None


def _event(cuda: Cuda, handle: int) -> CudaEvent:
    return cuda.held(handle, CudaEvent, "an event")


@api
def cudaEventCreateWithFlags(cuda: Cuda, result: int, flags: int) -> None:
    if flags >= 8:
        raise Refused("InvalidValue", f"It does not take the flags {flags}.")
    cuda.hand_out(result, CudaEvent(cuda.device, flags))


@api
def cudaEventCreate(cuda: Cuda, result: int) -> None:
    cudaEventCreateWithFlags(cuda, result, 0)


@api
def cudaEventDestroy(cuda: Cuda, event: int) -> None:
    _event(cuda, event)
    cuda.destroy(event)


@api
def cudaEventRecord(cuda: Cuda, handle: int, stream_handle: int) -> None:
    event, stream = _event(cuda, handle), cuda.stream(stream_handle)
    if event.device is not stream.device:
        why = (
            f"The event is of device {event.device.number}, and the stream of device {stream.device.number}."
        )
        raise Refused("InvalidResourceHandle", why)
    event.captured = (stream.capture, stream.capture.tips[stream]) if stream.capture else None
    if not stream.capture:
        stream.tail = stream.after()
        event.mark = EventMark(stream.tail, cuda.program.now, time.perf_counter())
        stream.device.awaiting_command.append(event.mark.following)
        cuda.timers.timed_by_event()


@api
def cudaStreamWaitEvent(cuda: Cuda, stream_handle: int, handle: int, flags: int) -> None:
    event, stream = _event(cuda, handle), cuda.stream(stream_handle)
    if event.captured and event.captured[0].tips:
        capture, nodes = event.captured
        if stream.capture not in (None, capture):
            raise capture.spoil("StreamCaptureMerge", "Another capture cannot join in")
        if stream is stream.device.legacy:
            raise capture.spoil("StreamCaptureImplicit", "The default stream cannot be used")
        stream.capture = capture
        capture.tips[stream] = tuple(dict.fromkeys((*capture.tips.get(stream, ()), *nodes)))
    elif event.mark and stream.capture:
        raise stream.capture.spoil("StreamCaptureIsolation", "An event from outside cannot be waited for")
    elif event.mark:
        stream.tail = latest((*stream.after(), *event.mark.after))


def _before(cuda: Cuda, event: CudaEvent) -> list[Entry]:
    if event.captured and event.captured[0].tips:
        raise event.captured[0].spoil("CapturedEvent", "The event is only a part of the graph")
    return event.mark.after if event.mark else []


@api
def cudaEventSynchronize(cuda: Cuda, event: int) -> None:
    cuda.wait(_before(cuda, _event(cuda, event)))


@api
def cudaEventQuery(cuda: Cuda, event: int) -> str | None:
    return None if is_ready(cuda, _before(cuda, _event(cuda, event))) else "NotReady"


@api
def cudaEventElapsedTime(cuda: Cuda, milliseconds: int, first: int, second: int) -> None:
    events = _event(cuda, first), _event(cuda, second)
    start, end = (event.mark for event in events)
    if not milliseconds:
        raise Refused("InvalidValue", "The pointer for the time is null.")
    if not (start and end):
        raise Refused("InvalidResourceHandle", "Both events must have been recorded, with cudaEventRecord.")
    if any(event.flags & CONSTANTS["EventDisableTiming"] for event in events):
        raise Refused(
            "InvalidResourceHandle", "An event that was made with cudaEventDisableTiming has no time."
        )
    if events[0].device is not events[1].device:
        raise Refused("InvalidResourceHandle", "The events are of two devices.")
    cuda.results.timed = True
    if not is_ready(cuda, [*start.after, *end.after]):
        wait = f"cudaEventSynchronize({cuda.text(2) or 'event'})"
        raise Refused(
            "NotReady", f"The device has not yet reached the events, so there is no time. Call {wait} first."
        )
    cuda.put(milliseconds, _seconds(start, end, events[0].device) * 1e3, np.float32)


def _seconds(start: EventMark, end: EventMark, device: CudaDevice) -> float:
    if start.following == end.following and not start.after:
        return end.real - start.real  # no command lies between them: the program is timing its host
    first, last = (max((entry.serial for entry in mark.after), default=0) for mark in (start, end))
    kept = device.measured_commands
    if not (kept and start.following and kept[0].serial <= start.following[0].serial and first < last):
        return end.reached - start.reached
    # Hardware idles while Python handles a call or compiles a kernel, which a real program would not see.
    between = (it for it in kept if start.following[0].serial <= it.serial <= last and it.completion)
    busy, reached = 0.0, start.reached
    for began, ended in sorted((it.start, it.end) for entry in between for it in entry.wait().intervals):
        busy, reached = busy + max(ended - max(began, reached), 0), max(reached, ended)
    return busy
