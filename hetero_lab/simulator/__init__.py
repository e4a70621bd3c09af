"""Runs a kernel with every check on: Python lowers the IR to bytecode, and the C engine interprets it."""

from hetero_lab.simulator.exploring import contended, copy_of, with_hidden_races
from hetero_lab.simulator.faults import Fault
from hetero_lab.simulator.machine import DEFAULT_MAX_STEPS, MAX_BYTES, changing_buffers
from hetero_lab.simulator.simulation import (
    Outcome,
    grid_trace,
    local_bytes,
    simulate,
    survey,
    touches,
    trace,
)

__all__ = [
    "DEFAULT_MAX_STEPS",
    "MAX_BYTES",
    "Fault",
    "Outcome",
    "changing_buffers",
    "contended",
    "copy_of",
    "grid_trace",
    "local_bytes",
    "simulate",
    "survey",
    "touches",
    "trace",
    "with_hidden_races",
]
