from itertools import pairwise

import pytest

from tests.support.lesson_claims import run_lesson


@pytest.fixture(scope="module")
def lesson(tmp_path_factory):
    wanted = {name: name for name in ("ours", "harris", "h200", "by_groups")}
    wanted["splits"] = "step1.source_counters.divergent_branches"
    return run_lesson("06-reduction", tmp_path_factory.mktemp("lesson"), **wanted)


def test_every_sum_is_right_and_only_the_lockstep_trick_races(lesson):
    assert lesson.printed.count("Right answer: True") == 9
    assert lesson.faults == {"today": "data-race"}


def test_the_first_steps_trade_divergence_for_conflicts_and_then_remove_those(lesson):
    modulo, strided, folded = lesson.runs.step1, lesson.runs.step2, lesson.runs.step3
    assert lesson.values.splits > 10 * modulo.divergent_branches == 10 * 32  # only the last line's is left
    assert modulo.local_load_requests > 2 * strided.local_load_requests
    passes = [run.local_load_wavefronts + run.local_store_wavefronts for run in (modulo, strided, folded)]
    assert passes[0] == passes[1] > 2.5 * passes[2]
    assert strided.local_load_wavefronts > 2 * strided.local_load_ideal_wavefronts
    assert all(run.local_load_wavefronts == run.local_load_ideal_wavefronts for run in (modulo, folded))


def test_unrolling_saves_instructions_and_no_traffic(lesson):
    runs = [getattr(lesson.runs, f"step{number}") for number in range(1, 8)]
    assert {run.global_load_sectors for run in runs} == {4096 // 8}
    assert runs[4].barriers < runs[3].barriers < runs[2].barriers
    assert runs[4].instructions < runs[3].instructions


def test_the_ladder_on_g80_follows_harris_down_to_the_floor(lesson):
    ours, floor = lesson.values.ours, 1e3 * 4 * 2**22 / 86.4e9
    assert all(slower > faster for slower, faster in pairwise(ours))
    assert all(0.5 < mine / his < 2 for mine, his in zip(ours, lesson.values.harris, strict=True))
    assert floor < ours[-1] < 1.5 * floor


def test_many_numbers_each_wins_today_if_the_device_is_full(lesson):
    h200, by_groups = lesson.values.h200, lesson.values.by_groups
    assert min(h200, key=h200.get) == "portable"
    assert min(by_groups, key=by_groups.get) == "2048"
