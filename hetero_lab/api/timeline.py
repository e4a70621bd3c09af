"""The timeline of queues."""

from collections.abc import Iterable, Iterator

from hetero_lab.api.event import Event
from hetero_lab.api.program_run import ProgramRun
from hetero_lab.api.queue import Queue
from hetero_lab.core.errors import LaunchError
from hetero_lab.core.inside import inside
from hetero_lab.runtime.ordering import Entry, Lane
from hetero_lab.runtime.queues import checks_races
from hetero_lab.views.queues.timeline import QueueTimeline


def timeline(*what: Queue | Event | ProgramRun | Iterable[Queue | Event]) -> QueueTimeline:
    """Wait for these queues, or for just these events, and show what ran when. Lists of them do as well.

    Given the Run of a program, it shows that program's queues and its host.
    """
    if len(what) == 1 and isinstance(what[0], ProgramRun):
        outcome = inside(what[0]).program
        assert outcome is not None
        return QueueTimeline(outcome.queues, outcome.steps)
    chosen: dict[Lane, dict[int, Entry]] = {}
    forgotten: dict[Lane, int] = {}
    for each in _flat(what):
        if isinstance(each, Queue):
            each.wait()
            lane, entries = inside(each), [entry for entry in inside(each).history if not entry.failure]
            forgotten[lane] = lane.count - len(lane.history)
        else:
            lane, entries = inside(each).lane, [inside(each)]
        chosen.setdefault(lane, {}).update((entry.serial, entry) for entry in entries)
    if not chosen:
        raise LaunchError("hl.timeline needs at least one queue or event, as in hl.timeline(q).")
    return QueueTimeline(
        [
            lane.record(
                f"queue {number}",
                checks_races(lane),
                [entries[serial].record() for serial in sorted(entries)],
                forgotten.get(lane, 0),
            )
            for number, (lane, entries) in enumerate(chosen.items())
        ]
    )


def _flat(what: Iterable[object]) -> Iterator[Queue | Event]:
    for item in what:
        for each in item if isinstance(item, Iterable) and not isinstance(item, str) else [item]:
            if not isinstance(each, Queue | Event):
                raise LaunchError(
                    f"hl.timeline takes queues and events, not a {type(each).__name__}. "
                    "For the warps of one launch, use run.timeline()."
                )
            yield each
