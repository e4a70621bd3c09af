import pytest

import hetero_lab as hl
from tests.support.lesson_claims import run_lesson


@pytest.fixture(scope="module")
def lesson(tmp_path_factory):
    return run_lesson(
        "15-mobile",
        tmp_path_factory.mktemp("lesson"),
        causes="two_kernels.joules.by_cause",
        joules="[run.joules for run in ladder.values()]",
        seconds="[run.seconds for run in ladder.values()]",
        requests="[run.counters.global_load_requests for run in ladder.values()]",
        worst="worst",
        sums="sums",
        copies="[copying.seconds, mapped.seconds]",
        lost="[run.seconds - ladder[name].seconds for name, run in crowded.items()]",
        blurs="[(run.seconds, run.joules) for run in blurs.values()]",
        fits="[(fit.registers > 32, fit.fraction) for fit in fits.values()]",
    )


def test_memory_takes_the_energy(lesson):
    causes, prices = lesson.values.causes, hl.device("mali-g78").energy
    assert causes["arithmetic"] < 0.1 * sum(causes.values()) < 0.2 * causes["memory"]
    assert 4 * prices.memory_byte / prices.single == pytest.approx(90, rel=0.05)


def test_each_step_of_the_ladder_saves_what_it_says(lesson):
    two, fused, halves, vectors = lesson.values.joules
    assert fused / two == pytest.approx(0.5, abs=0.05)
    assert halves < 0.7 * fused
    assert vectors / halves == pytest.approx(0.9, abs=0.04)
    assert vectors < two / 3
    assert lesson.values.seconds[3] == pytest.approx(lesson.values.seconds[2], rel=0.03)
    assert lesson.values.requests[2] == 4 * lesson.values.requests[3]


def test_half_serves_for_pixels_but_not_for_sums(lesson):
    assert 0 < lesson.values.worst < 0.2
    assert lesson.values.sums == [1024, 2048]


def test_one_memory_saves_copies_and_shares_bandwidth(lesson):
    assert lesson.printed.count("Right answer: True") == 1
    copying, mapped = lesson.values.copies
    assert copying > 2 * mapped
    floats, halves = lesson.values.lost
    assert 2 <= floats / halves < 3


def test_desktop_habits_hurt(lesson):
    (seconds, joules), (staged_seconds, staged_joules) = lesson.values.blurs
    assert staged_seconds > 0.99 * seconds
    assert staged_joules > 1.05 * joules
    assert lesson.values.fits == [[False, 1]] * 2 + [[True, 0.5]] * 2
