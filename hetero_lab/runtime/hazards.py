"""Pending commands that touch the same bytes, and the report of two that nothing orders."""

import weakref
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hetero_lab.backends.commands import Memory, Rows, Span
from hetero_lab.core.findings import Evidence, Finding
from hetero_lab.runtime.footprint import Use
from hetero_lab.runtime.history import Race
from hetero_lab.runtime.ordering import Entry, Lane


@dataclass(frozen=True)
class _Noted:
    """A Use without its memory, which must be free to go when its array does."""

    entry: Entry
    start: int
    end: int
    writes: bool
    name: str
    rows: Rows | None
    atomic: bool

    def meets(self, span: Span) -> bool:
        if self.rows or span.rows:
            own, other = self.rows or Rows(self.end - self.start), span.rows or Rows(span.nbytes)
            return own.meets(self.start, other, span.offset)
        return max(self.start, span.offset) < min(self.end, span.offset + span.nbytes)


_noted: weakref.WeakKeyDictionary[Memory, dict[Lane, deque[_Noted]]] = weakref.WeakKeyDictionary()
_deliveries: list[tuple[weakref.ref[Entry], weakref.ref[NDArray[Any]]]] = []


def _drop_ended(uses: deque[_Noted]) -> None:
    while uses and uses[0].entry.command is None:
        uses.popleft()


def note(entry: Entry, uses: Iterable[Use]) -> None:
    for use in uses:
        span = use.span
        earlier = _noted.setdefault(span.memory, {}).setdefault(entry.lane, deque())
        _drop_ended(earlier)
        earlier.append(
            _Noted(entry, span.offset, span.offset + span.nbytes, use.writes, use.name, span.rows, use.atomic)
        )


def _conflicts(use: Use, entry: Entry | None = None) -> Iterator[_Noted]:
    """In each queue, the last pending use that clashes with this one and that `entry` does not follow."""
    span, lanes = use.span, _noted.get(use.span.memory, {})
    for lane, uses in list(lanes.items()):
        lane.drop_lost()
        _drop_ended(uses)
        if not uses:
            del lanes[lane]
        for other in reversed(uses):
            if entry and entry.follows(other.entry):
                break
            if (use.writes or other.writes) and not (use.atomic and other.atomic) and other.meets(span):
                yield other
                break


def users(span: Span, writing: bool) -> list[Entry]:
    """The commands that must end before these bytes are read, or written."""
    return [other.entry for other in _conflicts(Use(span, writing))]


def races(entry: Entry, uses: Iterable[Use]) -> list[Race]:
    found: dict[int, Race] = {}
    for use in uses:
        for other in _conflicts(use, entry):
            span = use.span
            first, last = max(other.start, span.offset), min(other.end, span.offset + span.nbytes) - 1
            sides = (entry, use.writes, use.name), (other.entry, other.writes, other.name)
            subject = use.name or other.name or "a device array"
            found.setdefault(
                other.entry.serial, _race(subject, sides, f"Both touch its bytes {first:,} to {last:,}. ")
            )
    return list(found.values())


def note_delivery(entry: Entry, array: NDArray[Any]) -> None:
    """The command keeps the array alive until it has filled it."""
    _deliveries.append((weakref.ref(entry), weakref.ref(array)))


def deliveries_to(array: NDArray[Any]) -> list[Entry]:
    """The pending copies into this host array."""
    pending = [
        (entry, target)
        for a, b in _deliveries
        if (entry := a()) and entry.command and (target := b()) is not None
    ]
    _deliveries[:] = [(weakref.ref(entry), weakref.ref(target)) for entry, target in pending]
    return [entry for entry, target in pending if np.shares_memory(array, target)]


def host_race(entry: Entry, writes: bool, other: Entry) -> Race:
    return _race("a NumPy array", ((entry, writes, ""), (other, True, "")), "")


def _race(subject: str, sides: tuple[tuple[Entry, bool, str], ...], overlap: str) -> Race:
    evidence = []
    for (entry, writes, name), where in zip(sides, ("one queue", "another"), strict=True):
        queue = f'the queue "{entry.lane.name}"' if entry.lane.name else where
        text = f"{entry.label or 'a copy'} on {queue} {'writes' if writes else 'reads'} {name or 'it'}"
        evidence.append(Evidence(text, entry.site.location, entry.site.code))
    advice = (
        f"{overlap}Nothing orders these two commands, so on a device either may come first.\n"
        "Keep the event that the earlier one returns, and give the later one after=[event]."
    )
    finding = Finding(
        "queue-race",
        "error",
        f"race between queues on {subject}",
        evidence[0].location,
        tuple(evidence),
        advice,
    )
    return Race(sides[1][0].serial, finding)
