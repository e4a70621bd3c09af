"""One command of a queue."""

from dataclasses import replace
from functools import cached_property

from hetero_lab.api.run import Run
from hetero_lab.core.findings import Finding
from hetero_lab.runtime import queues
from hetero_lab.runtime.ordering import Entry
from hetero_lab.runtime.record import Record


class Event:
    """What `Queue.copy` and `Queue.launch` return. Give it to another command's `after=`.

    Asking for a time or for `run` waits for the command.
    """

    def __init__(self, entry: Entry, record: Record | None = None) -> None:
        self._inside, self._record = entry, record

    def wait(self) -> None:
        """Return when this command has ended, and with it every command that it follows."""
        self._inside.wait()

    @property
    def start(self) -> float:
        """In seconds. Only differences count: all measured events share a clock, as do all modelled."""
        return self._inside.record().start

    @property
    def end(self) -> float:
        return self._inside.record().end

    @property
    def seconds(self) -> float:
        """The time of the copy, or of the kernel alone."""
        intervals = self._inside.wait().intervals
        return sum(part.seconds for part in intervals if part.activity == "kernel" or self._record is None)

    @property
    def measured(self) -> bool:
        """Whether the times came from a device's clock, and not from a model."""
        return self._inside.lane.device.measured

    @cached_property
    def run(self) -> Run | None:
        """A launch's Run. None for a copy."""
        result = self._inside.wait().result
        return Run([replace(self._record, result=result or self._record.result)]) if self._record else None

    @property
    def findings(self) -> tuple[Finding, ...] | None:
        """Its races with earlier commands, and its own faults. None except on the simulator."""
        if not queues.checks_races(self._inside.lane):
            return None
        own = self._record.result.findings if self._record else None
        return (*(race.finding for race in self._inside.races), *self._inside.warnings, *(own or ()))

    def __repr__(self) -> str:
        from hetero_lab.views.queues.words import event_text

        entry = self._inside
        return event_text(entry.label, entry.completion, entry.failure, self.measured)
