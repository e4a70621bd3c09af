"""Finds the part of an answer that made a measure too large, for a sentence and a picture."""

from collections import Counter, defaultdict
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from hetero_lab.core.counters import Busiest, Counters, Profile, Site
from hetero_lab.core.errors import SnapshotGone
from hetero_lab.core.inside import inside
from hetero_lab.core.languages import words
from hetero_lab.core.source import Location
from hetero_lab.core.trace import EventKind
from hetero_lab.grading import measures
from hetero_lab.grading.launches import Trial
from hetero_lab.grading.spec import View
from hetero_lab.runtime.record import Record

_ACCESSES = {"load": "loads from", "store": "stores to", "atomic": "atomics on"}
_STANDS_FOR = {
    "global_efficiency": "global_sectors",
    "local_efficiency": "local_wavefronts",
    "branch_efficiency": "divergent_branches",
}
_PARTS_NAMED = 4
_GROUPS_TRIED = 4
_TELLING_WASTE = 0.1
"""With a smaller share of waste than this, the fault is in how much is asked for, and not in the pattern."""


@dataclass(frozen=True)
class Blame:
    text: str = ""
    view: View = "profile"
    launch: int = 0
    group: int = 0
    line: int | None = None
    site: int | None = None


@dataclass(frozen=True)
class _Share:
    """What one access in one launch adds to a measure."""

    launch: int
    site: int
    location: Location
    part: str
    amount: float
    waste: float


def _waste(counters: Counters, measure: str) -> float:
    """The sectors or wavefronts that a better pattern would not have needed."""
    space, *kinds, unit = measure.split("_")
    if unit not in ("sectors", "wavefronts"):
        return 0
    return sum(
        measures.counted(counters, f"{space}_{kind}_{unit}")
        - measures.counted(counters, f"{space}_{kind}_ideal_{unit}")
        for kind in ("load", "store")
        if kinds in ([], [kind])
    )


def _part(site: Site, profile: Profile) -> str:
    return f"{_ACCESSES[site.kind]} {' or '.join(profile.regions[index].name for index in site.regions)}"


def _profiles(trial: Trial) -> dict[int, Profile]:
    profiles = (inside(it.result).profile for it in trial.records)
    return {launch: profile for launch, profile in enumerate(profiles) if profile}


def _shares(profiles: dict[int, Profile], measure: str) -> list[_Share]:
    return [
        _Share(launch, index, site.location, _part(site, profile), amount, _waste(site.counters, measure))
        for launch, profile in profiles.items()
        for index, site in enumerate(profile.sites)
        if site.kind in _ACCESSES and (amount := measures.counted(site.counters, measure))
    ]


def _place(location: Location) -> str:
    """An answer under a harness is an included file, whose name its student has never seen."""
    return f"line {location.line}"


def _group_running(record: Record, site: int, measure: str) -> int:
    """The busiest group that makes this access. The first one may be at an edge, or have nothing to do."""
    with suppress(SnapshotGone):
        replay = record.inspect().replay
        work = replay.survey()["wavefronts" if measure.startswith("local") else "sectors"]
        _, firsts = np.unique(work, return_index=True)
        for group in firsts[::-1][:_GROUPS_TRIED].tolist():
            events = replay.trace(group).events
            if ((events["kind"] == EventKind.ACCESS) & (events["subject"] == site)).any():
                return int(group)
    return 0


def _own(shares: list[_Share], harnessed: bool) -> list[_Share]:
    return [share for share in shares if share.location.file or not harnessed]


def _of_accesses(trial: Trial, shares: list[_Share], measure: str, harnessed: bool) -> Blame:
    wasteful = sum(it.waste for it in shares) > _TELLING_WASTE * sum(it.amount for it in shares)

    def weight(*some: _Share) -> tuple[float, float]:
        return sum(it.waste for it in some) * wasteful, sum(it.amount for it in some)

    parts = defaultdict(list)
    for share in shares:
        parts[share.part].append(share)
    ranked = sorted(parts.values(), key=lambda part: weight(*part), reverse=True)
    said = []
    for part in ranked[:_PARTS_NAMED]:
        waste, amount = weight(*part)
        said.append(
            f"{part[0].part} take {amount:,.0f}" + f" where {amount - waste:,.0f} would do" * (waste > 0)
        )
    text = f"Of the {measure}, {', '.join(said)}{', and so on' * (len(ranked) > len(said))}."
    own = next(filter(None, (_own(part, harnessed) for part in ranked)), None)
    if own is None:
        return Blame(text)
    worst = max(own, key=weight)
    text += f" Look at the {worst.part} on {_place(worst.location)}."
    group = _group_running(trial.records[worst.launch], worst.site, measure)
    return Blame(text, "memory", worst.launch, group, worst.location.line, worst.site)


def _of_lines(trial: Trial, measure: str, harnessed: bool) -> Blame:
    by_line: defaultdict[Location, dict[int, float]] = defaultdict(dict)
    for launch, profile in _profiles(trial).items():
        for line in profile.lines:
            if (line.location.file or not harnessed) and (amount := measures.counted(line.counters, measure)):
                by_line[line.location][launch] = amount
    view: View = "timeline" if measure == "barriers" else "profile"
    if not by_line:
        return Blame(view=view)
    location, amounts = max(by_line.items(), key=lambda entry: sum(entry[1].values()))
    text = f"Of the {measure}, {_place(location)} has the most: {sum(amounts.values()):,.0f}."
    return Blame(text, view, max(amounts, key=amounts.__getitem__))


def _requests_of(record: Record, warp: Busiest, shares: list[_Share]) -> Counter[int] | None:
    """That warp's requests at each site. None if a trace cannot hold them all."""
    with suppress(SnapshotGone):
        events = record.inspect().replay.trace(warp.group).events
        counted = np.isin(events["subject"], [share.site for share in shares])
        events = events[counted & (events["kind"] == EventKind.ACCESS)]
        longest = np.bincount(events["warp"], minlength=1).argmax()
        requests = Counter(events["subject"][events["warp"] == longest].tolist())
        if requests.total() == warp.amount:
            return requests
    return None


def _of_longest_warp(trial: Trial, measure: str, harnessed: bool) -> Blame:
    warps = {launch: measures.longest_warp(it, measure) for launch, it in _profiles(trial).items()}
    launch = max(warps, key=lambda launch: warps[launch].amount)
    record, warp, unit = trial.records[launch], warps[launch], measures.OF_LONGEST_WARP[measure]
    assert record.result.source_counters is not None
    assert record.model is not None
    geometry, said = record.geometry, words(record.signature.language)
    count = geometry.group_count * -(-geometry.group_size // record.model.warp_width)
    group = geometry.as_written(geometry.group_id(warp.group)) if geometry.dimensions > 1 else warp.group
    start = "One"
    if len(warps) > 1:
        start = f"It adds up the longest {said.warp}s of {len(warps)} launches. In launch {launch + 1}, one"
    text = (
        f"{start} {said.warp} of {said.group} {group} has {warp.amount:,} of the launch's "
        f"{measures.counted(record.result.source_counters, unit):,.0f} {unit}, "
        f"and the launch has {count:,} {said.warp}{'s' * (count > 1)}."
    )
    shares = _shares({launch: _profiles(trial)[launch]}, unit) if unit != "instructions" else []
    own = _own(shares, harnessed)
    requests = _requests_of(record, warp, shares) if own else None
    if requests and (made := [share for share in own if requests[share.site]]):
        # What every warp does alike is not why this one is the longest, however much of it there is.
        worst = max(made, key=lambda it: (requests[it.site] - it.amount / count, it.amount))
        text += f" Look at the {worst.part} on {_place(worst.location)}, "
        text += f"where that {said.warp} makes {requests[worst.site]:,}."
    elif own:
        worst = max(own, key=lambda share: share.amount)
        text += f" In the whole launch, {worst.part} on {_place(worst.location)} take {worst.amount:,.0f}."
    else:
        return Blame(text, "work_items", launch, warp.group)
    return Blame(text, "work_items", launch, warp.group, worst.location.line, worst.site)


def blame(trial: Trial, measure: str | None, harnessed: bool) -> Blame:
    """With `harnessed`, the teacher's kernel is not blamed."""
    if measure is None or not trial.records:
        return Blame()
    if measure in measures.OF_LONGEST_WARP:
        return _of_longest_warp(trial, measure, harnessed)
    measure = _STANDS_FOR.get(measure, measure)
    if measure != "private_requests" and (shares := _shares(_profiles(trial), measure)):
        return _of_accesses(trial, shares, measure, harnessed)
    return _of_lines(trial, measure, harnessed)
