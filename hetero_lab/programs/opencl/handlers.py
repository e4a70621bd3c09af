"""Takes each call from the channel, and ends it: with its wait, its status and any callbacks."""

from importlib import import_module
from pathlib import Path

from hetero_lab.core.errors import LaunchError
from hetero_lab.core.findings import Finding
from hetero_lab.programs.channel.calls import Calls, Fields
from hetero_lab.programs.mistakes import finding
from hetero_lab.programs.opencl.commands import as_refusal
from hetero_lab.programs.opencl.constants import Status
from hetero_lab.programs.opencl.functions import FUNCTIONS, ClCall
from hetero_lab.programs.opencl.objects import ClError, ClEvent
from hetero_lab.programs.opencl.state import Blocked, ClState
from hetero_lab.runtime.record import model_of

CALLS = Calls(Path(__file__).with_name("call.h"), ClState)

for _module in Path(__file__).with_name("api").glob("[a-z]*.py"):
    import_module(f"{__package__}.api.{_module.stem}")

_LACKING = {
    "SVM": "shared virtual memory",
    "ExecInfo": "shared virtual memory",
    "Pipe": "pipes",
    "GL": "sharing with OpenGL",
    "WithIL": "SPIR-V",
    "Specialization": "SPIR-V",
    "NativeKernel": "native kernels",
    "DefaultDevice": "queues on the device",
    "ReleaseCallback": "destructors of program scope",
    "QueueProperty": "way to change a queue",
}
"""By a part of their functions' names, the optional features that the platform does not offer."""


def lacking(name: str) -> ClError:
    feature = next((feature for part, feature in _LACKING.items() if part in name), name)
    return ClError(Status.INVALID_OPERATION, f"this platform has no {feature}")


def _begin(state: ClState, name: str, fields: Fields) -> Blocked:
    if not state.handles.dispatch:
        state.handles.dispatch = fields.dispatch
        state.handles.add(state.platform)
    if name not in FUNCTIONS:
        raise lacking(name)
    call = ClCall(state, name)
    made = FUNCTIONS[name](call, list(fields.words))
    return Blocked(call.awaited, made, call.fails_with_them)


def _deadlock(state: ClState) -> Finding:
    events = (it for it in state.handles.live.values() if isinstance(it, ClEvent))
    unset = [("a user event that is not set", it.made) for it in events if it.queue is None and it.held_back]
    advice = "The program has only one thread. Call clSetUserEventStatus before this wait."
    rows = ("the host waits", state.program.site), *unset[:3]
    return finding("deadlock", "error", "wait for a user event that nobody can set", *rows, advice=advice)


def _has_waited(state: ClState, blocked: Blocked) -> bool:
    if any(event.held_back for event in blocked.awaited):
        if state.program.host.is_alone():
            state.program.stop(_deadlock(state))
        return False
    state.commands.wait(blocked.awaited)
    if blocked.fails_with_them and any(event.status < 0 for event in blocked.awaited):
        why = "a command or user event that it waits for has failed"
        raise ClError(Status.EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, why, probe=True)
    return True


@CALLS.handler
def opencl_call(state: ClState, fields: Fields) -> None:
    program, name = state.program, CALLS.ffi.string(fields.function).decode("latin-1")
    blocked, began = state.blocked.pop(program.host.thread, None) if fields.again else None, program.now
    fields.status, fields.again = Status.OUT_OF_HOST_MEMORY, False  # in case it is interrupted
    state.usage.called(fields.clock_reads)
    try:
        blocked = blocked or _begin(state, name, fields)
        if _has_waited(state, blocked):
            fields.made, fields.status = blocked.made, Status.SUCCESS
            state.refusals.succeeded(name)
        else:
            state.blocked[program.host.thread], fields.again = blocked, True
    except (ClError, LaunchError) as error:
        refusal = as_refusal(error)
        fields.made, fields.status = refusal.made, refusal.status
        state.refusals.refused(name, refusal, name in FUNCTIONS and FUNCTIONS[name].makes)
    fields.waited = program.now - began if model_of(program.backend) else -1
    fields.watch_clock = state.usage.timers.watching
    state.call_back()
