"""Where in a group's trace each finding happened."""

from dataclasses import dataclass

import numpy as np

from hetero_lab.core.findings import Evidence, Finding
from hetero_lab.core.inside import inside
from hetero_lab.core.trace import EventKind
from hetero_lab.views.launches.playback import Numbers, Playback


@dataclass(frozen=True)
class Moment:
    finding: int
    evidence: int
    item: int
    step: int
    tick: int


def moments(playback: Playback) -> tuple[Moment, ...]:
    """One for each piece of evidence that is in this group, and not beyond the end of a truncated trace."""
    found = []
    for number, finding in enumerate(playback.inspection.result.findings or ()):
        for index, event in _events(playback, finding).items():
            item = finding.evidence[index].item
            assert item is not None
            tick = playback.ticks.start[event] + playback.ticks.length[event] // 2
            found.append(Moment(number, index, item, max(int(playback.step[event]), 1), int(tick)))
    return tuple(found)


def _events(playback: Playback, finding: Finding) -> dict[int, int]:
    # What only another schedule shows may never happen in this trace, and then nothing stands in for it.
    find = _candidates if inside(finding).schedule is None else _accesses
    choices = {
        index: events
        for index, evidence in enumerate(finding.evidence)
        if evidence.group == playback.trace.group and len(events := find(playback, evidence))
    }
    chosen = {index: int(events[0]) for index, events in choices.items()}
    if finding.kind == "data-race" and len(choices) == 2:
        # In a loop each side happens many times. The pair that races has no barrier between.
        barriers = np.array([first for first, _ in playback.releases if _is_group_barrier(playback, first)])
        epochs = [np.searchsorted(barriers, events) for events in choices.values()]
        shared, *places = np.intersect1d(epochs[0], epochs[1], return_indices=True)
        if len(shared):
            chosen = {i: int(events[at[0]]) for (i, events), at in zip(choices.items(), places, strict=True)}
    if finding.kind in ("overflow", "invalid-shift") and 0 in chosen:
        chosen |= _use_and_mishap(playback, *finding.evidence[:2])
    return chosen


def _use_and_mishap(playback: Playback, use: Evidence, cause: Evidence) -> dict[int, int]:
    """The first use of a spoilt result, and the last time before it that the operation went wrong."""
    if use.item is None or cause.item is None:
        return {}
    uses = playback.involving(playback.where(EventKind.FAULT, inside(use).site), use.item)
    mishaps = playback.involving(playback.where(EventKind.MISHAP, inside(cause).site), cause.item)
    for event in uses[uses > mishaps.min(initial=len(playback.kind))][:1]:
        return {0: int(event), 1: int(mishaps[mishaps < event][-1])}
    return {}


def _is_group_barrier(playback: Playback, first: int) -> bool:
    following = playback.kind[first + 1 : first + 2].tolist()
    spans_warps = playback.warps == 1 or following == [EventKind.RESUME]
    return spans_warps and playback.profile.sites[int(playback.subject[first])].kind == "barrier"


def _candidates(playback: Playback, evidence: Evidence) -> Numbers:
    item = evidence.item
    if item is None:
        return np.empty(0, np.int64)
    if (site := inside(evidence).site) is not None:
        accesses = _accesses(playback, evidence)
        faults = playback.involving(playback.where(EventKind.FAULT, site), item)
        waits = playback.involving(playback.where(EventKind.WAIT, site), item)
        if len(refused := np.intersect1d(accesses, faults + 1)):
            return refused
        for events in (accesses, faults, waits[-1:]):
            if len(events):
                return events
    lines = playback.involving(playback.where(EventKind.LINE), item)
    if place := evidence.location:
        same = [(at.file, at.line) == (place.file, place.line) for at in playback.trace.locations]
        if len(there := lines[np.array(same, bool)[playback.subject[lines]]]):
            return np.asarray(there[-1:])
    return lines[:0] if playback.trace.truncated else lines[-1:]


def _accesses(playback: Playback, evidence: Evidence) -> Numbers:
    item = evidence.item
    spot = inside(evidence)
    if item is None or spot.site is None:
        return np.empty(0, np.int64)
    events = playback.involving(playback.where(EventKind.ACCESS, spot.site), item)
    if spot.offset is None or not len(events):
        return events
    earlier = playback.mask[events] & np.uint64((1 << item % playback.width) - 1)
    rank = np.unpackbits(earlier.view(np.uint8)).reshape(-1, 64).sum(axis=1, dtype=np.int64)
    records = playback.trace.lanes[playback.trace.events["first"][events] + rank]
    within = spot.offset - records["offset"]
    size = max(playback.profile.sites[spot.site].size, 1)
    return np.asarray(events[(within >= 0) & (within < size)])
