import numpy as np
import pytest

from tests.support.lesson_claims import run_lesson

MULTIPLICATIONS = 64**3 // 32


@pytest.fixture(scope="module")
def lesson(tmp_path_factory):
    return run_lesson(
        "09-matrix-product",
        tmp_path_factory.mktemp("lesson"),
        seconds="[run.seconds for run in estimates.values()]",
        waits_for="estimates['in registers'].bottleneck",
        damage="abs(damaged - A @ B).max()",
    )


def test_the_products_are_right_except_without_the_second_barrier(lesson):
    assert lesson.printed.count("Right answer: True") == 4
    assert lesson.faults == {"raced": "data-race"}
    assert lesson.values.damage > 0.1


def test_swapping_the_ids_turns_17_sectors_into_4(lesson):
    runs = lesson.runs.step1, lesson.runs.step2
    assert [run.global_load_sectors / MULTIPLICATIONS for run in runs] == [17, 4]
    assert runs[0].global_load_requests == runs[1].global_load_requests


def test_the_loads_for_each_multiplication(lesson):
    runs = lesson.runs.step2, lesson.runs.step3, lesson.runs.step4
    assert [run.global_load_requests / MULTIPLICATIONS for run in runs] == [2, 2 / 16, 2 / 64]
    none, tiled, in_registers = (run.local_load_requests / MULTIPLICATIONS for run in runs)
    assert (none, tiled) == (0, 1.25)
    assert 5 / 16 <= in_registers < 8 / 16


def test_copying_the_tiles_values_to_variables_saves_no_load(lesson):
    direct = "a[y + 16 * i][k] * b[k][x + 16 * j]"
    kernel = lesson.edited("in_registers", "my_a[i] * my_b[j]", direct, "#define EACH 4\n")
    run = kernel[(1, 1), (16, 16)](*np.ones((3, 64, 64), np.float32), 64)
    assert run.counters.local_load_requests <= lesson.runs.step4.local_load_requests


def test_each_doubling_of_the_tile_halves_the_requests_until_the_group_is_too_large(lesson):
    [bars] = lesson.cell("hl.sweep").outputs[0].data["application/vnd.plotly.v1+json"]["data"]
    assert bars["y"][:3] == [2048, 1024, 512]
    assert not bars["y"][3]


def test_every_step_pays_and_registers_gain_more_than_tiles(lesson):
    naive, coalesced, tiled, in_registers = lesson.values.seconds
    assert naive > coalesced
    assert lesson.values.waits_for == "l1"
    assert 1 < coalesced / tiled < min(tiled / in_registers, 4)
