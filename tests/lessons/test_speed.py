import numpy as np
import pytest

from hetero_lab.devices.lookup import find_model
from tests.support.lesson_claims import run_lesson


@pytest.fixture(scope="module")
def lesson(tmp_path_factory):
    sweeps = ("by_size", "by_room", "by_minutes", "by_count")
    return run_lesson(
        "05-speed",
        tmp_path_factory.mktemp("lesson"),
        **{name: f"[(key, run.seconds) for key, run in {name}.items()]" for name in sweeps},
        occupancy="[run.occupancy.fraction for run in (*by_room.values(), by_size[32])]",
        bottlenecks="[by_room[100].bottleneck, by_count[65_536].bottleneck]",
        job="[whole.seconds, whole.transfer_seconds]",
        roof="[bandwidth, peak]",
        share_of_roof="reached / np.minimum(bandwidth * intensity, peak)",
        flops="[run.counters.flops / (8 * n) for run in by_minutes.values()]",
    )


def test_the_figures_that_it_quotes_are_the_models(lesson):
    gpu = find_model("h200")
    assert (gpu.items_per_unit, gpu.groups_per_unit, gpu.registers_per_unit) == (2048, 32, 65536)
    assert (gpu.local_bytes_per_unit, gpu.reserved_local_bytes) == (228 * 1024, 1024)
    assert (round(gpu.delays.memory, -2), gpu.link.bandwidth) == (700, 48e9)
    assert round(gpu.compute_units * gpu.items_per_unit, -4) == 270_000
    peak = 2 * gpu.rates.single * gpu.compute_units * gpu.clock
    assert lesson.values.roof == pytest.approx([gpu.memory_bandwidth, peak], rel=0.01)
    assert lesson.faults == {}


def test_divergence_ends_all_at_once_at_the_width_of_a_warp(lesson):
    [bars] = lesson.cell('over="run"').outputs[0].data["application/vnd.plotly.v1+json"]["data"]
    assert [cost / bars["y"][-1] for cost in bars["y"]] == pytest.approx([2] * 5 + [1] * 3, rel=0.02)


def test_a_short_arm_has_no_branch(lesson):
    kernel = lesson.edited("cool", "out[i] = t;", "if (i % 2) t = -t; out[i] = t;")
    run = kernel[1, 32](*np.zeros((2, 32), np.float32), 1)
    assert (run.counters.divergent_branches, run.source_counters.divergent_branches) == (0, 1)


def test_small_groups_are_slow_and_large_ones_alike(lesson):
    seconds = dict(lesson.values.by_size)
    assert seconds[8] > 20 * seconds[256]
    assert [seconds[512], seconds[1024]] == pytest.approx([seconds[256]] * 2, rel=0.15)


def test_local_memory_is_free_until_it_lowers_the_occupancy(lesson):
    seconds = dict(lesson.values.by_room)
    assert lesson.values.occupancy == [1, 1, 0.75, 0.5, 0.25, 0.125, 0.5]
    assert seconds[16] == pytest.approx(seconds[1], rel=0.02)
    assert 2 < seconds[100] / seconds[1] < 3
    assert lesson.values.bottlenecks[0] == "latency"


def test_arithmetic_is_free_below_the_ridge(lesson):
    seconds = dict(lesson.values.by_minutes)
    assert lesson.values.flops == [minutes / 4 for minutes in seconds]
    assert seconds[16] < 1.1 * seconds[1] < seconds[64]
    assert 3.5 < seconds[1024] / seconds[256] < 4
    assert all(0.4 < share < 1 for share in lesson.values.share_of_roof)


def test_transfers_and_the_launch_dwarf_a_small_job(lesson):
    kernel, transfers = lesson.values.job
    assert [kernel, transfers] == pytest.approx([15e-6, 3 * 350e-6], rel=0.1)
    seconds = dict(lesson.values.by_count)
    assert 3e-6 < seconds[256] <= seconds[65_536] < 4e-6
    assert lesson.values.bottlenecks[1] == "launch"
