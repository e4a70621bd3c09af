"""Spares a long launch most of its second run, where a sample of its groups shows what the rest would count.

That takes groups whose work-items all go the same ways. Elsewhere a compiler's changes can show in groups
outside the sample alone, as when it moves a load into a branch that only the last group skips.

The exception is a kernel whose loops only compute, for which a second run would cost as much as the first.
Its accesses are still known, since each work-item makes each once. Its other counts are marked as estimates.
"""

from collections import defaultdict
from collections.abc import Sequence
from operator import attrgetter

import numpy as np
from numpy.typing import NDArray

from hetero_lab import ir
from hetero_lab.core.counters import NAMES, Busiest, Counters, Line, Profile, counters_of
from hetero_lab.core.records import altered
from hetero_lab.core.source import Location
from hetero_lab.ir.flow import Graph
from hetero_lab.simulator.simulation import Outcome

Table = NDArray[np.int64]
"""A row for each site or line, and a column for each counter."""

_ESTIMATED = ("instructions", "item_instructions", "flops", "branches", "divergent_branches")
_OF_LINES = np.isin(NAMES, ("instructions", "item_instructions", "flops", "barriers"))
_LONG_STEPS, _SHARE, _FEWEST_GROUPS = 400_000, 32, 2
_TOLERANCE = 0.05
"""How far the sample's instructions, scaled up, may be from the launch's."""
_row = attrgetter(*NAMES)


def _table(counters: Sequence[Counters]) -> Table:
    return np.array(list(map(_row, counters)), np.int64).reshape(-1, len(NAMES))


def _sites(profile: Profile) -> Table:
    return _table([site.counters for site in profile.sites])


def sample_size(whole: Outcome) -> int:
    """0 where the second run is short anyway, or where one warp did so much that the time hangs on it."""
    groups, profile = whole.groups_done, whole.profile
    if whole.sample or profile.steps < _LONG_STEPS or groups < _SHARE * _FEWEST_GROUPS:
        return 0
    is_even = profile.most_instructions.amount * whole.block_runs[0][0] <= 2 * whole.counters.instructions
    return groups // _SHARE if is_even else 0


def _groups_agree(whole: Outcome) -> bool:
    """Whether each block ran a whole number of times for each group, as it does if they all go one way."""
    return not any(count % whole.groups_done for counts in whole.block_runs.values() for count in counts)


def _only_computes_in_loops(kernel: ir.Kernel) -> bool:
    """Whether it has loops, but makes every access, barrier and exchange once in each work-item."""
    blocks, graph = kernel.blocks, Graph(kernel.blocks)
    ends = [index for index in graph.order if isinstance(blocks[index].end, ir.Return)]
    return bool(graph.loops) and all(
        not graph.around[index] and all(graph.dominates(index, end) for end in ends)
        for index in graph.order
        if any(isinstance(step, ir.Access | ir.Barrier | ir.Collective) for step in blocks[index].body)
    )


def may_serve(whole: Outcome, source: ir.Kernel, compiled: ir.Kernel) -> bool:
    """Whether a sample is worth running."""
    return _groups_agree(whole) or all(map(_only_computes_in_loops, (source, compiled)))


def _goes_alike(whole: Outcome, part: Outcome) -> bool:
    """Whether the sample has exactly its share of each block's warps and work-items, and of each branch."""
    counts = [
        [*(count for both in it.block_runs.values() for count in both), it.counters.divergent_branches]
        for it in (whole, part)
    ]
    return all(x * part.groups_done == y * whole.groups_done for x, y in zip(*counts, strict=True))


def is_typical(whole: Outcome, part: Outcome) -> bool:
    if part.faults or _groups_agree(whole):
        return not part.faults and _goes_alike(whole, part)
    expected = part.counters.instructions * whole.groups_done / part.groups_done
    return abs(expected - whole.counters.instructions) <= _TOLERANCE * expected


def _shared_out(total: Table, parts: Table) -> Table:
    """The total, divided as the rows of `parts` are."""
    so_far = np.rint(parts.cumsum(0) / np.maximum(parts.sum(0), 1) * total).astype(np.int64)
    shares: Table = np.diff(so_far, axis=0, prepend=0)
    return shares


def _accesses(whole: Outcome, part: Outcome, made: Profile, table: Table) -> bool:
    """Scales up the rows of `table` that are accesses, if all of them can be known."""
    full, seen, scale = _sites(whole.profile), _sites(part.profile), whole.groups_done / part.groups_done
    accesses = [bool(site.size) for site in whole.profile.sites]
    uniform = (full * part.groups_done == seen * whole.groups_done)[accesses].all()
    copies = defaultdict[tuple[int, ...], list[int]](list)
    for index, site in enumerate(made.sites):
        if site.size:
            copies[site.origins].append(index)
    for origins, rows in copies.items():
        if uniform:
            table[rows] = np.rint(table[rows] * scale)
        elif len(origins) == 1 and seen[origins[0]].any() and (table[rows].sum(0) == seen[origins[0]]).all():
            table[rows] = _shared_out(full[origins[0]], table[rows])
        else:
            return False
    return True


def _busiest(whole: Busiest, part: Busiest, made: Busiest) -> Busiest:
    return Busiest(round(made.amount * whole.amount / max(part.amount, 1)), whole.group)


def scaled_up(whole: Outcome, part: Outcome, made: Profile) -> tuple[Counters, Profile] | None:
    """`whole` and `part` are the source's runs, and `made` is the compiled code's profile on the sample."""
    scale = whole.groups_done / part.groups_done
    if not _accesses(whole, part, made, sites := _sites(made)):
        return None
    full, seen = _table([whole.counters, part.counters])
    ratios = np.where(seen, full / np.maximum(seen, 1), scale)
    others = [not site.size for site in made.sites]
    sites[others] = np.rint(sites[others] * ratios)
    tallies = np.rint(_table([line.counters for line in made.lines]) * ratios * _OF_LINES).astype(np.int64)
    rows = {line.location: row for row, line in enumerate(made.lines)}
    for site, counts in zip(made.sites, sites, strict=True):
        if (row := rows.get(Location(site.location.file, site.location.line))) is not None:
            tallies[row] += counts
    most = {
        name: _busiest(*(getattr(profile, name) for profile in (whole.profile, part.profile, made)))
        for name in ("most_instructions", "most_flops", "most_global_requests", "most_local_requests")
    }
    profile = altered(
        made,
        estimated=() if _groups_agree(whole) else _ESTIMATED,
        lines=tuple(Line(at, counters_of(row)) for at, row in zip(rows, tallies.tolist(), strict=True)),
        sites=tuple(
            altered(it, counters=counters_of(row)) for it, row in zip(made.sites, sites.tolist(), strict=True)
        ),
        **most,
    )
    return counters_of(tallies.sum(0).tolist()), profile
