from collections import Counter

import numpy as np
import pytest

import hetero_lab as hl
from hetero_lab.core.trace import EventKind
from hetero_lab.views.launches.moments import moments
from hetero_lab.views.launches.timeline import timeline
from hetero_lab.views.launches.work_items_picture import states_at
from tests.views import launches
from tests.views.unpack import playback


def steps_on(shown, line, warp=0):
    events = shown.where(EventKind.LINE)
    own = [
        e for e in events if shown.warp[e] == warp and shown.trace.locations[shown.subject[e]].line == line
    ]
    return sorted({int(shown.step[event]) for event in own})


@pytest.mark.parametrize("width", [16, 32, 64])
def test_a_reduction_halves_its_active_threads(width):
    shown = playback(launches.reduce(backend=hl.device("h200", warp_width=width)))
    seen = [Counter(states_at(shown, step)) for step in steps_on(shown, 8)]
    assert [states["active"] for states in seen] == [128, 64, 32, 16, 8, 4, 2, 1]
    assert seen[-1] == {"active": 1, "masked off": width - 1, "waiting": 256 - width}
    assert set(states_at(shown, shown.steps)) == {"finished"}


def test_a_loops_test_shares_a_step_with_its_increment():
    shown = playback(launches.matmul(depth=8))
    assert len(steps_on(shown, 9)) == 9
    assert len(steps_on(shown, 10)) == 8


def test_nobody_leaves_a_barrier_before_the_last_arrives():
    shown = playback(launches.reduce())
    clock = shown.ticks
    assert len(shown.releases) == 9
    for first, stop in shown.releases:
        assert set(clock.end[first:stop]) == {clock.start[first:stop].max()}


def test_the_straggler_and_the_share_of_waiting():
    source = """__kernel void k(__global float* out) {
      float x = 1;
      if (get_local_id(0) / 32 == 2) for (int i = 0; i < 500; i++) x = x * 1.5f + 1;
      barrier(CLK_LOCAL_MEM_FENCE);
      out[get_local_id(0)] = x; }"""
    found = timeline(playback(hl.compile(source)["k"](launches.floats(128), global_size=128, local_size=128)))
    assert found.waiting[2] == 0
    assert min(found.waiting[warp] for warp in (0, 1, 3)) > 0.97
    share = f"{np.mean(found.waiting):.0%}"
    assert found.sentence == (
        f"Warps spend {share} of their time waiting, all at line 4. The straggler is warp 2."
    )


def test_a_warp_that_spins_waits_for_the_one_that_frees_it():
    source = """__global__ void k(int* flag) {
      if (threadIdx.x == 0) while (atomicAdd(flag, 0) == 0) {}
      if (threadIdx.x == 32) { int n = 0; for (int i = 0; i < 300; i++) n += i; atomicExch(flag, n); }
    }"""
    found = timeline(playback(hl.compile(source)["k"][1, 64](np.zeros(1, np.int32))))
    assert found.waiting[0] > 0.8
    assert found.waiting[1] == 0
    assert found.barriers == ()


def test_a_divergent_barrier_names_who_never_arrived():
    stall = timeline(playback(launches.faulty("split"))).stall
    assert (stall.arrived, stall.missing) == ((32, 16, 0, 0), (0, 16, 32, 32))
    assert (
        stall.sentence
        == "48 work-items wait at the barrier on line 12, but the other 80 (48 to 127) never arrive."
    )


def test_a_race_in_a_loop_is_shown_with_no_barrier_between():
    source = """__kernel void k(__global int* out) {
      __local int cell[1];
      int i = get_local_id(0);
      for (int round = 0; round < 4; round++) {
        if (i == 0) cell[0] = round;
        if (round != 2) barrier(CLK_LOCAL_MEM_FENCE);
        if (i == 40) out[round] = cell[0];
        barrier(CLK_LOCAL_MEM_FENCE);
      } }"""
    run = hl.compile(source)["k"](np.zeros(4, np.int32), global_size=64, local_size=64, raise_on_error=False)
    shown = playback(run)
    early, late = sorted(moment.tick for moment in moments(shown))
    opened = [release.tick for release in timeline(shown).releases]
    assert sum(tick < early for tick in opened) == sum(tick < late for tick in opened) == 4


def test_an_overrun_is_found_in_the_iteration_that_made_it():
    source = """__kernel void k(__global int* out) {
      for (int i = 0; i <= 5; i++)
        out[i] = i;
    }"""
    run = hl.compile(source)["k"](np.zeros(5, np.int32), global_size=1, local_size=1, raise_on_error=False)
    shown = playback(run)
    assert [moment.step for moment in moments(shown)] == steps_on(shown, 3)[5:]


@pytest.mark.parametrize(("value", "first"), [("1 << 12 * i", 3), ("1200000000 * i", 2)])
def test_an_undefined_result_is_found_in_the_iteration_that_made_it(value, first):
    source = f"""__global__ void k(int* out) {{
      for (int i = 0; i <= 5; i++) {{
        int v = {value};
        out[0] = v;
      }}
    }}"""
    shown = playback(hl.compile(source)["k"][1, 1](np.zeros(1, np.int32)))
    assert [moment.step for moment in moments(shown)] == [steps_on(shown, line)[first] for line in (4, 3)]


def test_each_side_of_a_race_between_groups_is_in_its_own_group():
    run = launches.faulty("clash")
    assert [[moment.evidence for moment in moments(playback(run, group))] for group in (0, 1)] == [[1], [0]]
