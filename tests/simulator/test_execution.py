"""Warp widths, shared arguments, schedules, limits and interrupts."""

import _thread
import threading

import numpy as np
import pytest

import hetero_lab as hl
from hetero_lab.simulator import machine

WIDTHS = [4, 16, 32, 64]


def only(source):
    return hl.compile(source)["k"]


def ints(count):
    return np.arange(count, dtype=np.int32)


@pytest.mark.parametrize("width", WIDTHS)
def test_warp_width_sets_requests_and_divergence(width):
    kernel = only("""__kernel void k(__global const int* in, __global int* out) {
      int i = get_global_id(0);
      if (i % 64 < 32) out[i] = in[i] + get_sub_group_size();
    }""")
    out = np.zeros(256, np.int32)
    counters = kernel[2, 128](ints(256), out, backend=hl.device("h200", warp_width=width)).source_counters
    assert out.tolist() == [(i + width) * (i % 64 < 32) for i in range(256)]
    assert counters.global_load_requests == 128 // min(width, 32)
    assert counters.global_load_sectors == 128 // min(width, 8)
    assert counters.divergent_branches == (4 if width == 64 else 0)


@pytest.mark.parametrize("width", WIDTHS)
def test_collectives_follow_the_warp_width(width):
    kernel = only("""__kernel void k(__global const int* in, __global int* sums, __global int* scans) {
      int i = get_global_id(0);
      sums[i] = sub_group_reduce_add(in[i]);
      scans[i] = work_group_scan_inclusive_add(in[i]);
    }""")
    sums, scans = ints(70), ints(70)
    kernel[1, 70](ints(70), sums, scans, backend=hl.device("h200", warp_width=width))
    assert sums.tolist() == [sum(range(70)[i - i % width :][:width]) for i in range(70)]
    assert scans.tolist() == ints(70).cumsum().tolist()


SHIFT = """__kernel void k(__global const int* in, __global int* out, int by) {
  int i = get_global_id(0);
  out[i] = in[i + by] * 2;
}"""


def test_one_array_passed_twice():
    data = ints(65)
    assert not only(SHIFT)[1, 64](data, data, 0).findings
    assert data.tolist() == [*range(0, 128, 2), 64]

    (finding,) = only(SHIFT)[1, 64](data, data, 1, raise_on_error=False).findings
    assert finding.kind == "data-race"
    assert "out and in are the same memory" in finding.message


def test_halves_of_one_array_keep_their_own_bounds():
    data = ints(128)
    assert not only(SHIFT)[1, 64](data[:64], data[64:], 0).findings
    assert data[64:].tolist() == list(range(0, 128, 2))
    with pytest.raises(hl.KernelError, match=r"reads in\[64\]"):
        only(SHIFT)[1, 64](data[:64], data[64:], 1)


def test_shuffled_schedule_shows_what_a_race_does():
    kernel = only("__kernel void k(__global int* count) { if (get_local_id(0) % 32 == 0) *count += 1; }")

    def count(**options):
        cell = np.zeros(1, np.int32)
        run = kernel[8, 128](cell, raise_on_error=False, **options)
        assert [finding.kind for finding in run.findings] == ["data-race"]
        return int(cell[0])

    shuffled = [count(schedule="shuffled", seed=seed) for seed in range(6)]
    assert count() == 32
    assert max(shuffled) < 32
    assert len(set(shuffled)) > 1
    assert shuffled == [count(schedule="shuffled", seed=seed) for seed in range(6)]


def test_every_item_runs_once_when_shuffled():
    kernel = only("""__global__ void k(int* visits) {
      int block = (blockIdx.z * 5 + blockIdx.y) * 6 + blockIdx.x;
      atomicAdd(&visits[block * 40 + threadIdx.y * 8 + threadIdx.x], 1);
    }""")
    for seed in range(5):
        visits = np.zeros(120 * 40, np.int32)
        kernel[(6, 5, 4), (8, 5)](visits, schedule="shuffled", seed=seed)
        assert set(visits) == {1}


def test_lanes_join_again_after_a_ragged_loop():
    kernel = only("""__global__ void k(unsigned* active) {
      for (int i = 0; i < threadIdx.x; i++) {
        if (i % 3 == threadIdx.x % 3) continue;
        if (i == 20) break;
        active[32 + threadIdx.x]++;
      }
      active[threadIdx.x] = __activemask();
    }""")
    active = np.zeros(64, np.uint32)
    kernel[1, 32](active)
    assert set(active[:32]) == {0xFFFFFFFF}


def test_loop_variables_that_swap():
    kernel = only("""__kernel void k(__global int* out) {
      int a = 0, b = 1, c = 2;
      for (int i = 0; i < get_global_id(0); i++) { int t = a; a = b; b = c; c = t + b; }
      out[get_global_id(0)] = a;
    }""")
    out, expected, (a, b, c) = ints(32), [], (0, 1, 2)
    for _ in range(32):
        expected.append(a)
        a, b, c = b, c, a + c
    kernel[1, 32](out)
    assert out.tolist() == expected


@pytest.mark.parametrize("divisor", [1, 2, 8, -8, 7, 2**30, -(2**31)])
def test_signed_division_by_a_constant(divisor):
    kernel = only(f"""__kernel void k(__global const int* in, __global int2* out) {{
      int i = get_global_id(0), d = {divisor}L;
      out[i] = (int2)(in[i] / d, in[i] % d);
    }}""")
    values = np.array([0, 1, -1, 7, -7, 8, -8, 9, -9, 2**31 - 1, -(2**31)], np.int32)
    out = np.zeros((values.size, 2), np.int32)
    kernel[1, values.size](values, out)
    assert out.tolist() == [[int(v / divisor), v - int(v / divisor) * divisor] for v in values.tolist()]


BUSY = "__kernel void k(__global int* out, int n) { for (int i = 0; i < n; i++) out[get_global_id(0)] += i; }"


def test_default_limit_spares_a_long_launch_whose_groups_finish(monkeypatch):
    monkeypatch.setattr(machine, "DEFAULT_MAX_STEPS", 20_000)
    out = np.zeros(64 * 32, np.int32)
    assert not only(BUSY)[64, 32](out, 100).findings
    with pytest.raises(hl.KernelError, match="step limit reached"):
        only(BUSY)[64, 32](out, 100_000)
    with pytest.raises(
        hl.KernelError, match=r"step limit reached.*\n.*\n.*with [1-9]\d? of 64 work-groups finished"
    ):
        only(BUSY)[64, 32](out, 100, max_steps=20_000)
    assert set(out) == {4950}


def test_an_interrupt_ends_an_endless_launch():
    kernel, out = only("__kernel void k(__global int* out) { for (;;) ++*out; }"), np.zeros(1, np.int32)
    kernel[1, 1](out.copy(), max_steps=10, raise_on_error=False)
    threading.Timer(0.5, _thread.interrupt_main).start()
    with pytest.raises(KeyboardInterrupt):
        kernel[1, 1](out, max_steps=10**10)
    assert out[0] == 0


def test_running_out_of_memory_is_a_launch_error(monkeypatch):
    monkeypatch.setattr(machine, "MAX_MEMORY", 1 << 20)
    out = np.zeros(1 << 20, np.int32)
    with pytest.raises(hl.LaunchError, match="needs more memory"):
        only(BUSY)[4, 32](out, 2)
    assert not out.any()


@pytest.mark.parametrize(
    ("declaration", "message"),
    [
        (
            "__shared__ int big[100000];",
            r"400,000 bytes of shared memory for each block \(big takes 400,000\)",
        ),
        ("int big[1 << 20];", "big takes 4,194,304 bytes of per-thread memory"),
    ],
)
def test_too_much_memory_is_named(declaration, message):
    with pytest.raises((hl.LaunchError, hl.CompileError), match=message):
        only(f"__global__ void k(int* out) {{ {declaration} big[*out] = 1; *out = big[out[1]]; }}")[1, 1](
            ints(2)
        )


def test_padding_may_be_left_unset():
    kernel = only("""
    struct Tagged { char tag; int value; };
    __global__ void k(Tagged* out) {
      __shared__ Tagged staged[32];
      staged[threadIdx.x].tag = 1;
      staged[threadIdx.x].value = 2;
      out[threadIdx.x] = staged[threadIdx.x];
    }""")
    out = np.zeros(32, np.dtype([("tag", "i1"), ("value", "i4")], align=True))
    assert not kernel[1, 32](out).findings
    assert set(out.tolist()) == {(1, 2)}


def test_a_read_only_array_is_not_written():
    out = ints(64)
    out.flags.writeable = False
    with pytest.raises(hl.KernelError, match="The array passed as out is read-only"):
        only(SHIFT)[1, 64](ints(64), out, 0)
