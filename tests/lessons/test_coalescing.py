import numpy as np
import pytest

from tests.support.lesson_claims import run_lesson


@pytest.fixture(scope="module")
def lesson(tmp_path_factory):
    return run_lesson(
        "03-coalescing",
        tmp_path_factory.mktemp("lesson"),
        seconds="{name: run.seconds for name, run in estimates.items()}",
        written="driven.source_counters.global_load_requests",
        by_start="[sectors_per_load(pick(sound, out, start, 1, **sizes)) for start in (7, 8)]",
    )


def test_every_answer_is_right(lesson):
    assert lesson.printed.count("Right answer: True") == 3
    assert lesson.faults == {}


def test_the_sectors_of_each_load(lesson):
    said = {"neat": 4, "every_other": 8, "shifted": 5, "mirrored": 4, "down": 32, "along": 4}
    said |= {"structs": 16, "arrays": 4, "floats": 16, "vectors": 16}
    runs = {name: getattr(lesson.runs, name) for name in said}
    assert {name: run.global_load_sectors / run.global_load_requests for name, run in runs.items()} == said
    assert lesson.values.by_start == [5, 4]


def test_the_totals(lesson):
    runs = lesson.runs
    assert runs.down.global_store_sectors == 8 * runs.along.global_store_sectors
    assert runs.structs.global_load_sectors == 4 * runs.arrays.global_load_sectors
    assert runs.floats.global_load_requests == 4 * runs.vectors.global_load_requests
    assert runs.vectors.global_load_sectors == runs.vectors.global_load_ideal_sectors


def test_the_compiler_saves_repeated_loads_but_no_store_that_may_alias(lesson):
    runs, warps = lesson.runs, 32
    assert (runs.driven.global_load_requests, lesson.values.written) == (warps, 4 * warps)
    assert (runs.careful.global_store_requests, runs.promised.global_store_requests) == (16 * warps, warps)
    assert "sound may point into out" in str(lesson.cell("careful.profile()").outputs)
    loop = "for (int k = 0; k < takes; k++) out[i] += sound[k * 1024 + i];"
    mended = f"float sum = out[i]; {loop.replace('out[i]', 'sum')} out[i] = sum;"
    run = lesson.edited("mix_takes", loop, mended)[1, 32](*np.zeros((2, 16 * 1024), np.float32), 16)
    assert run.counters.global_store_requests == 1


def test_the_cost_of_a_stride_levels_off_at_eight(lesson):
    [bars] = lesson.cell("hl.sweep(").outputs[0].data["application/vnd.plotly.v1+json"]["data"]
    assert [total / 32 for total in bars["y"]] == [1, 4, 8, 12, 16, 24, 32, 32, 32, 32]


def test_the_cache_hides_repeated_sectors_but_not_a_stride(lesson):
    seconds = lesson.values.seconds
    assert 2 < seconds["stride 8"] / seconds["stride 1"] < 8
    assert seconds["four floats"] == pytest.approx(seconds["one vector"], rel=0.1)


def test_the_answers_to_the_questions(lesson):
    indices = ["i + 8", "3 * i", "i / 2", "i * 1024 + 3", "3 * 1024 + i"]
    reads = " + ".join(f"(stride == {at} ? sound[{index}] : 0)" for at, index in enumerate(indices))
    pick = lesson.edited("pick", "sound[start + i * stride]", reads)
    sound, out = np.zeros(32 * 1024, np.float32), np.zeros(32, np.float32)
    runs = [pick(sound, out, 0, at, global_size=32) for at in range(5)]
    assert [run.counters.global_load_sectors for run in runs] == [4, 12, 2, 32, 4]
