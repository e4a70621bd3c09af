"""Takes each call from the channel, and ends it: with its wait, its status and any callbacks."""

from importlib import import_module
from pathlib import Path

from hetero_lab.core.errors import LaunchError
from hetero_lab.core.findings import Finding
from hetero_lab.programs.channel.calls import Calls, Fields, NotYet
from hetero_lab.programs.mistakes import finding
from hetero_lab.programs.opencl.commands import as_refusal
from hetero_lab.programs.opencl.constants import Status
from hetero_lab.programs.opencl.functions import FUNCTIONS, ClCall
from hetero_lab.programs.opencl.objects import ClError, ClEvent
from hetero_lab.programs.opencl.state import Blocked, ClState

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


def _wait(state: ClState, blocked: Blocked) -> None:
    if any(event.held_back for event in blocked.awaited):
        if state.program.host.is_alone():
            state.program.stop(_deadlock(state))
        state.blocked[state.program.host.thread] = blocked
        raise NotYet
    state.commands.wait(blocked.awaited)
    if blocked.fails_with_them and any(event.status < 0 for event in blocked.awaited):
        why = "a command or user event that it waits for has failed"
        raise ClError(Status.EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, why, probe=True)


@CALLS.handler
def opencl_call(state: ClState, fields: Fields) -> None:
    name = CALLS.ffi.string(fields.function).decode("latin-1")
    fields.status = Status.OUT_OF_HOST_MEMORY  # in case it is interrupted
    try:
        blocked = state.blocked.pop(state.program.host.thread, None) or _begin(state, name, fields)
        _wait(state, blocked)
        fields.made, fields.status = blocked.made, Status.SUCCESS
        state.refusals.succeeded(name)
    except (ClError, LaunchError) as error:
        refusal = as_refusal(error)
        fields.made, fields.status = refusal.made, refusal.status
        state.refusals.refused(name, refusal, name in FUNCTIONS and FUNCTIONS[name].makes)
    state.call_back()
