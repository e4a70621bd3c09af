import numpy as np
import pytest

import hetero_lab as hl
from hetero_lab.core.inside import inside
from hetero_lab.views.launches.answers import Answers
from tests.views import launches
from tests.views.unpack import ask, shapes, unpack


def test_lanes_carry_the_offsets_and_values_of_any_group():
    lanes = ask(launches.gather(3, shift=1), "lanes", 0, 1, -1)
    loads = (lanes["access"] == 1) & (lanes["region"] == 0)
    expected = 3 * np.arange(32, 64) + 1
    assert lanes["offset"][loads].tolist() == (4 * expected).tolist()
    values = lanes["data"].reshape(-1, lanes["width"])[loads, :4].copy().view(np.float32)
    assert values.ravel().tolist() == expected.tolist()


def test_who_touched_a_global_cell_covers_every_group():
    answer = ask(launches.matmul(), "touches", 0, 0, 0, 2 * 8 + 5)
    assert (answer["total"], answer["before"]) == (16, "21.0")
    assert {(group, item) for group, item, _ in answer["touches"]} == {
        (g, 16 + x) for g in (0, 1) for x in range(8)
    }


def test_who_touched_a_local_cell():
    run = launches.transpose("tiled")
    tile = [region["name"] for region in ask(run, "launch", 0)["regions"]].index("tile")
    answer = ask(run, "touches", 0, 3, tile, 2 * 32 + 7)
    assert [touch[:2] for touch in answer["touches"]] == [[3, 2 * 32 + 7], [3, 7 * 32 + 2]]


@pytest.mark.parametrize("reads", [1, 16, 300])
def test_no_crowd_of_readers_hides_a_writer(reads):
    run = launches.crowd(reads)
    sites, answer = ask(run, "launch", 0)["sites"], ask(run, "touches", 0, 0, 0, 0)
    counted = zip(answer["touches"], answer["times"], strict=True)
    assert [(item, times) for (_, item, site), times in counted if sites[site]["kind"] == "store"] == [
        (77, 3)
    ]
    assert answer["total"] == 2 * 128 * reads + 3


@pytest.mark.parametrize("groups", [1, 64, 65, 1000])
def test_the_last_write_is_the_one_that_stays_however_many_there_are(groups):
    source = """__global__ void k(int* cell) {
      int i = blockIdx.x * blockDim.x + threadIdx.x;
      if (i == gridDim.x * 32) atomicMax(cell, -1);
      atomicExch(cell, i);
    }"""
    cell = np.zeros(1, np.int32)
    run = hl.compile(source)["k"][groups, 64](cell)
    sites, answer = ask(run, "launch", 0)["sites"], ask(run, "touches", 0, 0, 0, 0)
    group, item, _ = answer["touches"][-1]
    assert (64 * group + item, answer["total"]) == (cell[0], 64 * groups + 1)
    assert [64 * g + i for g, i, site in answer["touches"] if sites[site]["line"] == 3] == [32 * groups]
    assert len(answer["touches"]) < 10_000


def test_survey_shades_the_busiest_group_darkest():
    survey = ask(launches.faulty("overrun"), "survey", 0)
    assert survey["faults"].tolist() == [0, 0, 0, 15]
    assert survey["spans"]["sectors"] == [1, 8]


def test_a_trace_that_will_not_compress_is_cut_short_and_says_so():
    source = """__kernel void k(__global const uint* in, __global uint* out) {
      uint x = in[get_local_id(0)];
      for (int i = 0; i < 20000; i++) x = x * 1664525u + in[x >> 16];
      out[get_local_id(0)] = x; }"""
    data = np.random.default_rng(0).integers(0, 2**32, 2**16, np.uint32)
    run = hl.compile(source)["k"](data, np.zeros(32, np.uint32), global_size=32, local_size=32)
    answers = Answers(inside(run))
    group, lanes = answers.answer(["group", 0, 0]), answers.answer(["lanes", 0, 0, 0])
    assert len(group) + len(lanes) < 1_700_000
    assert 1000 < unpack(lanes)["steps"] < unpack(group)["steps"]
    assert unpack(lanes)["step"].max() <= unpack(lanes)["steps"]


def test_source_shows_this_kernel_and_not_its_neighbours():
    lines = [line["line"] for line in ask(launches.transpose("tiled"), "launch", 0)["source"]]
    assert lines == list(range(8, 16))


def test_cuda_is_described_in_cudas_words():
    run = launches.reduce()
    assert ask(run, "job")["tabs"][0] == ["work_items", "Threads"]
    assert "4 blocks of 256 threads" in repr(run)
    assert "shared memory 100%" in repr(run)


def test_the_grid_shows_each_group_in_its_wave():
    grid = ask(launches.meeting(20), "grid", 0)
    assert grid["sentence"] == "20 blocks in 3 waves, on a device that holds 8 at once."
    bars = {int(stay.get("data-group")): stay[0] for stay in shapes(grid["svg"], "stay")}
    assert sorted(bars) == list(range(20))
    assert len({bar.get("y") for bar in bars.values()}) == 8
    # Block 0 is among the shortest, so block 8 takes its place.
    assert bars[8].get("y") == bars[0].get("y")
    assert float(bars[8].get("x")) >= float(bars[0].get("x")) + float(bars[0].get("width"))


def test_the_grid_tells_a_barrier_from_spinning():
    for how, kind, other in ((1, "stalled", "spinning"), (2, "spinning", "stalled")):
        grid = ask(launches.meeting(8, how), "grid", 0)
        assert "of their time waiting" in grid["sentence"]
        assert len(shapes(grid["svg"], kind)) > len(shapes(grid["svg"], other)) == 0


def test_the_grid_of_a_large_launch_stays_small():
    grid = ask(launches.gather(1, n=2**19), "grid", 0)
    assert grid["sentence"] == "16,384 work-groups in 4 waves, on a device that holds 4,224 at once."
    assert len(grid["svg"]) < 100_000
    assert "compute_units=2" in grid["note"]
