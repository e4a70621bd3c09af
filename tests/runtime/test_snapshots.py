import gc
import weakref

import numpy as np
import pytest

import hetero_lab as hl
from hetero_lab.core.errors import SnapshotGone
from hetero_lab.core.inside import inside
from hetero_lab.runtime import launching
from hetero_lab.runtime.snapshots import SnapshotStore


@pytest.fixture
def launch(monkeypatch):
    monkeypatch.setattr(launching, "STORE", SnapshotStore(capacity=3000))
    kernel = hl.compile("__kernel void k(__global uchar* x) { x[get_global_id(0)] += 1; }")["k"]
    return lambda size=1000: kernel(np.full(size, 5, np.uint8), global_size=64, local_size=32)


def replay(run):
    return inside(run).launches[0].inspect().replay


def kept(run):
    try:
        return replay(run).initial(0) is not None
    except SnapshotGone:
        return False


def test_every_replay_starts_from_the_inputs(launch):
    again = replay(launch())
    for group in (1, 0, 1):
        assert again.trace(group).group == group
        assert again.touches(0, 40, 1)[1] == 2
        assert len(again.survey()) == 2
        assert set(again.initial(0)) == {5}


def test_the_snapshot_unused_for_longest_goes_first(launch):
    runs = [launch() for _ in range(3)]
    replay(runs[0]).trace(0)
    runs.append(launch())
    assert [kept(run) for run in runs] == [True, False, True, True]
    assert runs[1].counters == runs[0].counters
    with pytest.raises(SnapshotGone, match="Run it again"):
        replay(runs[1]).trace(0)


def test_the_latest_is_kept_even_past_the_capacity(launch):
    assert [kept(run) for run in (launch(), launch(5000))] == [False, True]


def test_a_dropped_run_frees_its_room(launch):
    first = launch()
    buffer = weakref.ref(inside(launch()).launches[0].snapshot.peek().buffers[0])
    gc.collect()
    assert buffer() is None
    assert all(kept(run) for run in (first, launch(), launch()))
