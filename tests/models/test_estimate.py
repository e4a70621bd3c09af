"""`kernel.estimate`, and the modelled figures of a Run."""

import pickle
from dataclasses import astuple

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import hetero_lab as hl
from hetero_lab.analysis import sampling
from hetero_lab.analysis.performance.queueing import queued
from hetero_lab.core.inside import inside
from hetero_lab.core.launch import Geometry
from hetero_lab.devices.model import crossing_seconds
from hetero_lab.views.launches.performance import performance_html
from hetero_lab.views.launches.roofline import si
from tests.models import launches

SOURCE = """
#define GID (blockIdx.x * blockDim.x + threadIdx.x)
__global__ void nothing() {}
__global__ void work(float* x, int n) { for (int i = 0; i < n; i++) x[GID] = x[GID] * 0.5f + 1; }
__global__ void uneven(float* x, int n) {
  float v = x[GID];
  for (int i = 0; i < n * blockIdx.x / gridDim.x; i++) v = v * v + 0.1f;
  x[GID] = v;
}
__global__ void overrun(float* x) { x[GID + 1000000] = 1; }
__global__ void endless(int* x) { while (x[0] >= 0) x[1]++; }
__global__ void meet(int* arrived) {
  if (threadIdx.x == 0) { atomicAdd(arrived, 1); while (atomicAdd(arrived, 0) < gridDim.x) {} }
}
__global__ void count(int* bins, const int* at) { atomicAdd(bins + at[GID], 1); }
__global__ void count_in_one(int* bins, const int* at) { atomicAdd(bins, 1); }
"""


@pytest.fixture(scope="module")
def program():
    return hl.compile(SOURCE)


@pytest.fixture
def small_budget(monkeypatch):
    monkeypatch.setattr(sampling, "BUDGET", 400_000)


def ones(count):
    return np.ones(count, np.float32)


def test_a_small_estimate_is_the_launch_itself_and_changes_nothing(program):
    x = ones(4096)
    estimate = program["work"].estimate(x, 3, grid=64, block=64)
    assert (x == 1).all()
    run = program["work"](x, 3, grid=64, block=64)
    assert (estimate.counters, estimate.seconds, estimate.measured) == (run.counters, run.seconds, False)
    assert "sample" not in repr(estimate)


@pytest.mark.parametrize(("name", "n"), [("work", 8), ("uneven", 100)])
def test_a_sample_stands_for_the_whole(program, small_budget, name, n):
    arguments, sizes = (ones(1 << 19), n), {"grid": 4096, "block": 128}
    estimate, run = program[name].estimate(*arguments, **sizes), program[name](*arguments, **sizes)
    assert "modelled from a sample" in repr(estimate)
    assert astuple(estimate.counters) == pytest.approx(astuple(run.counters), rel=0.1)
    assert estimate.seconds == pytest.approx(run.seconds, rel=0.1)
    assert estimate.simulate().counters == run.counters


@pytest.mark.parametrize("kernel", ["jacobi", "transpose_reads", "grey"])
def test_a_launch_that_is_watched_in_spells_agrees_with_the_card(kernel):
    entry = next(entry for entry in launches.launches("practice") if entry["kernel"] == kernel)
    arguments = map(launches.argument, entry["args"])
    run = hl.compile(launches.source("practice"))[kernel][tuple(entry["grid"]), tuple(entry["block"])](
        *arguments
    )
    assert run.seconds * 1e6 == pytest.approx(entry["microseconds"], rel=0.25)


@given(st.tuples(st.integers(1, 40), st.integers(1, 12), st.integers(1, 5)), st.floats(0, 1))
def test_a_sample_is_of_distinct_groups_of_the_grid(grid, share):
    geometry = Geometry(grid, (1, 1, 1), 3)
    wanted = max(round(share * geometry.group_count), 1)
    chosen = sampling.choose(geometry, wanted)
    assert len(chosen) == wanted == len(set(chosen) & set(range(geometry.group_count)))


def test_groups_that_wait_for_each_other_all_run(program, small_budget):
    run = program["meet"].estimate(np.zeros(1, np.int32), grid=100, block=32)
    assert run.findings == ()
    assert "sample" not in repr(run)


def test_an_error_in_the_sample_raises(program):
    with pytest.raises(hl.KernelError, match=r"out.of.bounds"):
        program["overrun"].estimate(ones(1000), grid=100_000, block=256)


def test_an_endless_group_is_refused(program, monkeypatch):
    monkeypatch.setattr(sampling, "LIMIT", 100_000)
    with pytest.raises(hl.LaunchError, match="one block takes over 100,000 steps"):
        program["endless"].estimate(np.zeros(2, np.int32), grid=2, block=1)


def test_a_stopped_launch_has_no_time(program):
    run = program["endless"](np.zeros(2, np.int32), grid=1, block=1, max_steps=1000, raise_on_error=False)
    assert (run.seconds, run.joules, run.bottleneck, run.occupancy) == (None, None, None, None)
    assert "no modelled time" in performance_html(inside(run).launches[0].inspect())


def test_an_estimate_needs_a_model(program):
    with pytest.raises(hl.LaunchError, match='such as "sim:h200"'):
        program["nothing"].estimate(grid=1, block=1, backend="cuda")
    assert hl.compile(SOURCE, backend="cuda")["nothing"].estimate(grid=1, block=1).bottleneck == "launch"


def test_joules_add_up_and_say_that_they_are_modelled(program):
    first, second = (program["work"](ones(4096), n, grid=64, block=64) for n in (1, 50))
    joules = (first + second).joules
    assert joules == pytest.approx(first.joules + second.joules)
    assert joules == pytest.approx(sum(joules.by_cause.values()))
    assert joules.by_cause["base"] == pytest.approx(134 * (first + second).seconds)
    assert "modelled" in repr(joules)
    assert pickle.loads(pickle.dumps(joules)).by_cause == joules.by_cause


def test_only_arrays_that_may_be_written_come_back(program):
    bins, at, link = np.zeros(1000, np.int32), np.zeros(64, np.int32), hl.device().link
    run = program["count"](bins, at, grid=1, block=64)
    assert run.transfer_seconds == pytest.approx(
        2 * crossing_seconds(link, 4000) + crossing_seconds(link, 256)
    )


def test_fewer_units_take_longer_until_the_groups_run_out(program):
    def seconds(units):
        return program["uneven"](
            ones(4096), 2000, grid=8, block=512, backend=hl.device(compute_units=units)
        ).seconds

    assert seconds(1) > 1.5 * seconds(4)
    assert seconds(8) == seconds(16)


def test_a_warp_combines_atomics_only_on_an_address_that_the_compiler_knows(program):
    bins, at = np.zeros(1, np.int32), np.zeros(1 << 17, np.int32)
    unknown, known = (program[name](bins, at, grid=512, block=256) for name in ("count", "count_in_one"))
    assert unknown.bottleneck == "atomics"
    assert unknown.seconds > 10 * known.seconds


def test_one_customer_takes_its_own_time_and_many_take_the_busiest_servers():
    rounds = queued([3, 1], 9, 500)
    assert rounds[0] == 9
    assert rounds == sorted(rounds)
    assert rounds[-1] == pytest.approx(500 * 3, rel=0.01)


@pytest.mark.parametrize("name", ["h200", "t4", "g80", "mi300x", "mali-g78"])
def test_the_time_tab_says_what_it_rests_on(program, name):
    model = hl.device(name) if name == "h200" else hl.device(name, title="<b>ours</b>")
    run = program["work"](ones(4096), 3, grid=64, block=64, backend=model)
    html = performance_html(inside(run).launches[0].inspect())
    assert "modelled. Bottleneck: launch overhead" in html
    assert "flops a byte main memory sets the roof" in html
    assert ("never been compared" in html) == ("&lt;b&gt;ours" in html) == (name != "h200")


def test_prefixes():
    assert [si(n, "J") for n in (0, 0.99999, 0.0123, 4.45e12)] == ["0 J", "1 J", "12.3 mJ", "4.45 TJ"]
