"""Queues, events, markers, barriers and profiling."""

from hetero_lab.programs.opencl.answers import Answers, numbered, u32, u64
from hetero_lab.programs.opencl.api.devices import nanoseconds
from hetero_lab.programs.opencl.constants import Cl, CommandType, Execution, QueueFlag, Status
from hetero_lab.programs.opencl.functions import (
    ClCall,
    Int,
    Uint,
    WaitList,
    answer,
    as_given,
    counted,
    function,
)
from hetero_lab.programs.opencl.objects import ClContext, ClDevice, ClError, ClEvent, ClQueue, require

counted(ClQueue, "CommandQueue")
counted(ClEvent, "Event")


@function
def clCreateCommandQueue(call: ClCall, context: ClContext, device: ClDevice, flags: int) -> ClQueue:
    require(context.has(device), f"{device.name} is not in {context.name}", Status.INVALID_DEVICE)
    require(flags <= sum(QueueFlag), f"{flags:#x} is no set of a queue's properties")
    if flags >= QueueFlag.ON_DEVICE:
        raise ClError(Status.INVALID_QUEUE_PROPERTIES, "this platform has no queues on the device")
    return call.handles.add(ClQueue(context, device, flags))


@function
def clCreateCommandQueueWithProperties(
    call: ClCall, context: ClContext, device: ClDevice, address: int
) -> ClQueue:
    properties = call.properties(address, (Cl.QUEUE_PROPERTIES, Cl.QUEUE_SIZE), Status.INVALID_VALUE)
    queue = clCreateCommandQueue(call, context, device, properties.get(Cl.QUEUE_PROPERTIES, 0))
    queue.properties = as_given(properties, address)
    return queue


@function
def clGetCommandQueueInfo(call: ClCall, queue: ClQueue) -> Answers:
    return (
        numbered(
            0x1090,
            context=u64(queue.context.handle),
            device=u64(queue.device.handle),
            reference_count=u32(queue.references),
            properties=u64(queue.flags),
        )
        | numbered(0x1095, device_default=u64(0))
        | numbered(0x1098, properties_array=u64(*queue.properties))
    )


@function
def clFlush(call: ClCall, queue: ClQueue) -> None:
    """Commands are submitted as they are queued."""


@function
def clFinish(call: ClCall, queue: ClQueue) -> None:
    call.awaited, call.fails_with_them = list(queue.pending), False


def _events(call: ClCall, count: int, address: int) -> list[ClEvent]:
    require(count and address, "it got no events")
    events = call.listed(ClEvent, count, address)
    same = all(event.context is events[0].context for event in events)
    require(same, "the events belong to different contexts", Status.INVALID_CONTEXT)
    return events


@function
def clWaitForEvents(call: ClCall, count: Uint, address: int) -> None:
    call.awaited = _events(call, count, address)


def _mark(call: ClCall, queue: ClQueue, command: CommandType, waits: WaitList) -> None:
    event = call.event(queue, command, waits)
    if not (waits.events or queue.in_order):
        event.waits = list(queue.pending)
    call.enqueue(event, waits, barrier=command == CommandType.BARRIER)


@function
def clEnqueueMarkerWithWaitList(call: ClCall, queue: ClQueue, waits: WaitList) -> None:
    _mark(call, queue, CommandType.MARKER, waits)


@function
def clEnqueueBarrierWithWaitList(call: ClCall, queue: ClQueue, waits: WaitList) -> None:
    _mark(call, queue, CommandType.BARRIER, waits)


@function
def clEnqueueMarker(call: ClCall, queue: ClQueue, address: int) -> None:
    require(address, "the event's address is NULL")
    _mark(call, queue, CommandType.MARKER, WaitList([], address))


@function
def clEnqueueBarrier(call: ClCall, queue: ClQueue) -> None:
    _mark(call, queue, CommandType.BARRIER, WaitList([], 0))


@function
def clEnqueueWaitForEvents(call: ClCall, queue: ClQueue, count: Uint, address: int) -> None:
    _mark(call, queue, CommandType.BARRIER, WaitList(_events(call, count, address), 0))


@function
def clCreateUserEvent(call: ClCall, context: ClContext) -> ClEvent:
    return call.handles.add(ClEvent(context, None, CommandType.USER))


@function
def clSetUserEventStatus(call: ClCall, event: ClEvent, status: Int) -> None:
    require(event.queue is None, "that is a command's event, not a user event", Status.INVALID_EVENT)
    require(status <= Execution.COMPLETE, f"the status must be CL_COMPLETE or negative, not {status}")
    require(event.held_back, "its status has been set before", Status.INVALID_OPERATION)
    call.state.commands.set_user_event(event, status)


@function
def clSetEventCallback(call: ClCall, event: ClEvent, status: Int, notify: int, data: int) -> None:
    """The host may do nothing more until it is called back, so it waits here."""
    require(notify, "the function is NULL")
    require(Execution.COMPLETE <= status < Execution.QUEUED, f"there is no callback for the status {status}")
    event.callbacks.append((status, (notify, data)))
    event.holders += 1
    if not event.held_back:
        call.state.commands.wait([event])
        call.state.commands.call_back(event)


@function
def clGetEventInfo(call: ClCall, event: ClEvent, name: Uint) -> bytes:
    # A host that polls takes no modelled time, so its second question waits for the answer to change.
    if name == Cl.EVENT_COMMAND_EXECUTION_STATUS and not event.held_back:
        call.state.commands.wait([event] * event.polled)
        event.polled = True
    answers = numbered(
        0x11D0,
        command_queue=u64(event.queue.handle if event.queue else 0),
        command_type=u32(event.command),
        reference_count=u32(event.references),
        command_execution_status=u32(event.status if event.queue else min(event.status, Execution.SUBMITTED)),
        context=u64(event.context.handle),
    )
    return answer(answers, name)


@function
def clGetEventProfilingInfo(call: ClCall, event: ClEvent) -> Answers:
    missing = Status.PROFILING_INFO_NOT_AVAILABLE
    if event.queue is None or not event.queue.flags & QueueFlag.PROFILING_ENABLE:
        advice = "Create the queue with CL_QUEUE_PROFILING_ENABLE."
        raise ClError(missing, "the event is not from a queue that keeps times", advice, probe=True)
    if event.status != Execution.COMPLETE:
        advice = "Wait for it first, with clWaitForEvents or clFinish."
        raise ClError(missing, "the command may not have ended yet", advice, probe=True)
    call.state.usage.timed()
    start = end = event.ended
    if event.entry and event.entry.completion:
        intervals = event.entry.completion.intervals
        timed = [it for it in intervals if it.activity == "kernel"] or intervals
        start, end = timed[0].start, timed[-1].end
    return numbered(
        0x1280,
        queued=nanoseconds(min(event.queued, start)),
        submit=nanoseconds(min(event.submitted, start)),
        start=nanoseconds(start),
        end=nanoseconds(end),
        complete=nanoseconds(end),
    )
