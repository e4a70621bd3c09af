"""The calls that every program makes: at its start, at a fault, and at its end."""

from hetero_lab.core.findings import Finding
from hetero_lab.programs.channel.calls import Fields
from hetero_lab.programs.channel.pipes import CALLS
from hetero_lab.programs.running import RunningProgram, Touch

__all__ = ["CALLS"]


@CALLS.handler
def program_starts(program: RunningProgram, call: Fields) -> None:
    program.slide = call.slide


@CALLS.handler
def program_faults(program: RunningProgram, call: Fields) -> None:
    wire = CALLS.constants
    if call.fault == wire.HL_BAD_ADDRESS:
        touch = Touch(call.address, None if call.touch == wire.HL_TOUCHES else call.touch == wire.HL_WRITES)
        for handler in program.on_fault:
            if isinstance(verdict := handler(touch), Finding):
                program.report(verdict)
                return
            if verdict:
                call.resume = True
                return
    row = program.evidence("the program crashes here")
    program.report(Finding("host-crash", "error", "crash in host code", row.location, (row,)))


@CALLS.handler
def program_ends(program: RunningProgram, call: Fields) -> None:
    for handler in program.on_end:
        handler()
