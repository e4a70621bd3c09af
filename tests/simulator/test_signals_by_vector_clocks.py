"""Release and acquire, which the engine follows with logs, against plain vector clocks."""

from collections import defaultdict
from functools import cache
from random import Random

import numpy as np

import hetero_lab as hl

GROUPS, SIZE, STEPS = 2, 2, 10
GROUP, DEVICE = 0, 1
NOTHING, READ, WRITE, FENCE, LOAD, STORE, ADD = range(7)

# Each item follows a script. An entry is what to do, the cell or flag, whether it orders, and its scope.
SOURCE = """
#define FOR_EACH(action, order) \\
  if (entry.z && entry.w) { action(order, memory_scope_device); } \\
  else if (entry.z) { action(order, memory_scope_work_group); } \\
  else if (entry.w) { action(memory_order_relaxed, memory_scope_device); } \\
  else { action(memory_order_relaxed, memory_scope_work_group); }
#define LOAD(order, scope) seen += atomic_load_explicit(flags + entry.y, order, scope)
#define STORE(order, scope) atomic_store_explicit(flags + entry.y, fresh << 8, order, scope)
#define ADD(order, scope) seen += atomic_fetch_add_explicit(flags + entry.y, 1, order, scope)
#define FENCE(order, scope) atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, order, scope)

kernel void follow(global const int4* script, global atomic_int* flags, global int* data, global int* out,
                   int steps) {
  int seen = 0;
  for (int step = 0; step < steps; step++) {
    int fresh = get_global_id(0) * steps + step + 1;
    int4 entry = script[fresh - 1];
    if (entry.x == 1) seen += data[entry.y];
    if (entry.x == 2) data[entry.y] = fresh;
    if (entry.x == 3) { FOR_EACH(FENCE, memory_order_acq_rel) }
    if (entry.x == 4) { FOR_EACH(LOAD, memory_order_acquire) }
    if (entry.x == 5) { FOR_EACH(STORE, memory_order_release) }
    if (entry.x == 6) { FOR_EACH(ADD, memory_order_acq_rel) }
  }
  out[get_global_id(0)] = seen;
}"""


@cache
def kernel():
    return hl.compile(SOURCE)["follow"]


def has_race(scripts):
    """The items run one after another, the last first. A clock is the set of accesses that come before."""
    releases, last_writer, accesses = defaultdict(list), {}, []
    for item in reversed(range(len(scripts))):
        group, before, pending, fenced = item // SIZE, set(), [], []
        for kind, cell, ordered, scope in scripts[item]:

            def holds(other_group, widest, scope=scope, group=group):
                return other_group == group or min(widest, scope) == DEVICE

            if kind in (READ, WRITE):
                if any(
                    at == cell and WRITE in (kind, did) and n not in before
                    for n, (did, at) in enumerate(accesses)
                ):
                    return True
                before.add(len(accesses))
                accesses.append((kind, cell))
            if kind == FENCE and ordered:
                before.update(*(clock for clock, by, widest in pending if holds(by, widest)))
                fenced.append((set(before), scope))
            if kind in (LOAD, ADD):
                read = [(clock, by, min(widest, scope)) for clock, by, widest in releases[cell]]
                pending += read
                before.update(*(clock for clock, by, widest in read if ordered and holds(by, widest)))
            if kind in (STORE, ADD):
                if kind == STORE and last_writer.get(cell) != item:
                    releases[cell] = []
                last_writer[cell] = item
                own = [*fenced, (set(before), scope)] if ordered else fenced
                releases[cell] += [(clock, group, min(widest, scope)) for clock, widest in own]
    return False


def link(random):
    """Shaped as a link of a chain, since nearly every script of no shape has a race."""

    def some(*kinds):
        return [
            (
                random.choice(kinds),
                random.choice([0, 0, 1]),
                random.random() < 0.6,
                random.choice([DEVICE, DEVICE, GROUP]),
            )
            for _ in range(random.randint(2, 4))
        ]

    access = (random.choice([NOTHING, READ, WRITE, WRITE]), random.choice([0, 0, 1]), 0, 0)
    return [*some(LOAD, ADD, FENCE), access, *some(STORE, ADD, FENCE)]


def kinds_found(scripts):
    script = np.zeros((GROUPS * SIZE, STEPS, 4), np.int32)
    for item, entries in enumerate(scripts):
        script[item, : len(entries)] = entries
    run = kernel()[GROUPS, SIZE](
        script,
        *np.zeros((3, 4), np.int32),
        STEPS,
        backend=hl.device("h200", warp_width=1),
        schedule="contended",
        seed=1,
        allow_races="flags",
        raise_on_error=False,
    )
    return {finding.kind for finding in run.findings}


def test_same_verdict():
    random, races, ordered = Random(1), 0, 0
    for _ in range(200):
        scripts = [link(random) for _ in range(GROUPS * SIZE)]
        expected = has_race(scripts)
        assert kinds_found(scripts) == ({"data-race"} if expected else set()), scripts
        races += expected
        ordered += not expected and has_race([[e for e in script if e[0] <= WRITE] for script in scripts])
    assert min(races, ordered) > 20
