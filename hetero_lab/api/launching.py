"""From a prepared launch to its Run, or to its Event on a queue."""

from hetero_lab.api import output
from hetero_lab.api.device_array import spans_of
from hetero_lab.api.event import Event
from hetero_lab.api.run import KernelError, Run
from hetero_lab.backends.commands import changeable
from hetero_lab.core.inside import inside
from hetero_lab.core.result import errors_in
from hetero_lab.runtime import hazards, queues
from hetero_lab.runtime.launching import Prepared
from hetero_lab.runtime.ordering import Entry
from hetero_lab.runtime.record import Record


def finish(prepared: Prepared, record: Record, raise_on_error: bool = True) -> Run:
    """Show what the kernel printed, and either raise its errors or give the caller its results."""
    run = report(record, raise_on_error)
    prepared.write_back()
    return run


def report(record: Record, raise_on_error: bool) -> Run:
    run = Run([record])
    output.sink.printed(run.stdout)
    if raise_on_error and run.findings:
        if errors_in(record.result):
            raise KernelError(run)
        output.sink.warned(inside(run))
    return run


def launch_and_wait(prepared: Prepared, raise_on_error: bool, snapshot: bool) -> Run:
    """A plain call with device arrays. It follows whatever any queue is doing with them."""
    written, first = changeable(prepared.kernel, prepared.launch), next(iter(prepared.residents.values()))
    after = [
        entry
        for buffer, span in spans_of(prepared).items()
        for entry in hazards.users(span, buffer in written)
    ]
    entry = Entry(first.allocation.home, prepared.kernel.signature.name, after)
    run = submit(entry, prepared, raise_on_error, snapshot).run
    assert run is not None
    return run


def submit(entry: Entry, prepared: Prepared, strict: bool, snapshot: bool) -> Event:
    record = queues.launch(
        entry, prepared, spans_of(prepared), lambda record: finish(prepared, record, strict), strict, snapshot
    )
    return Event(entry, record)
